//! Errors name the author's own line.

use crate::{Files, assert_has, evaluate, play};

#[track_caller]
fn check(files: Files, expected: &[&str]) {
    assert_has(&play(files), expected);
}

#[test]
fn a_build_error_has_a_place_an_excerpt_and_a_remedy() {
    assert_eq!(
        evaluate("type N = number;\r\n\tconst é: N = Date.now();", "0"),
        "rules.ts:2:15: rules cannot use `Date`: a clock reads differently on every machine
  2 |  const é: N = Date.now();
    |               ^^^^
help: count time in ticks: world.tick, world.dt and world.ticks(seconds)"
    );
}

#[test]
fn syntax_errors_and_missing_parts() {
    check(&[("rules.ts", "\nconst a = ;")], &["rules.ts:2:11", "2 | const a = ;"]);
    check(&[("rules.ts", "let a;\nlet a;")], &["rules.ts:2:5", "already been declared"]);
    check(&[("rules.ts", "export const rules = {};")], &["rules.ts:1:1", "export default"]);
    check(&[("game.ts", "")], &["game.ts:1:1", "does not export `game`"]);
    let files = [("rules.ts", "export { default } from './a.json';"), ("a.json", "{\n  oops }")];
    check(&files, &["a.json:2:3", "invalid JSON"]);
    let error = tickroom_rules::Build::from_files(&[]).unwrap_err();
    assert_has(&error.render_plain(), &["no game.ts", "tickroom new"]);
}

#[test]
fn a_throw_shows_the_typescript_lines_and_no_runtime() {
    let rules = "import { deal } from './cards/deck';
interface Unused { a: number }

export default {
  start(): void {
    [1].sort().forEach(() => deal('é'));
  },
};";
    let deck = "enum Suit { Clubs }\n\n\
     export function deal(to: string): Suit {\n  throw new RangeError(`no cards for ${to}`);\n}";
    let fault = play(&[("rules.ts", rules), ("cards/deck.ts", deck)]);
    let lines: Vec<_> = fault.lines().collect();
    assert_eq!(lines[0], "rules.start threw at tick 1: RangeError: no cards for é");
    assert_has(lines[1], &["at cards/deck.ts:4:"]);
    assert_has(lines[2], &["at rules.ts:6:"]);
    assert_eq!(lines[3], "  4 |   throw new RangeError(`no cards for ${to}`);");
}

#[test]
fn every_kind_of_throw_has_its_line() {
    let cases = [
        ("world.none.x;", "TypeError: cannot read property"),
        ("world.none.x = 1;", "TypeError"),
        ("const { x } = world.none;", "TypeError"),
        ("world.none();", "TypeError"),
        ("const [first] = undefined;", "TypeError"),
        ("for (const each of null) {}", "TypeError"),
        ("const early = late; const late = 1;", "ReferenceError"),
        ("const sum = 1n + 1;", "TypeError"),
        ("const all = [...world];", "TypeError"),
        ("return world.none[0];", "TypeError"),
        ("if ('a' in 1) {}", "TypeError"),
        ("new world.none();", "TypeError"),
        ("Object.freeze({ n: 1 }).n++;", "TypeError"),
        ("throw 'plain text';", "plain text"),
        ("throw { code: 1 };", "not an Error"),
        ("vec.add(null, null);", "TypeError"),
        ("world.spots('none');", "none"),
        ("try { null.x; } catch (error) { throw error; }", "cannot read property"),
        ("try { null.x; } finally { world.tick; }", "cannot read property"),
        ("const text = 'éééééééé😀'; world.none.x;", "TypeError"),
    ];
    for (line, message) in cases {
        let rules = format!(
            "import {{ vec }} from 'tickroom';\nexport default {{ start(world) {{\n\
             world.ticks(1);\n{line}\nworld.ticks(2);\n}} }};"
        );
        check(&[("rules.ts", &rules)], &[message, "at rules.ts:4:", &format!("4 | {line}")]);
    }
}

#[test]
fn a_throw_while_loading_is_a_build_error() {
    let error = evaluate("const sizes = {};\nconst big = sizes.big.width;", "0");
    assert_has(&error, &["rules.ts:2:", "while loading", "2 | const big"]);
}

fn game(declarations: &str) -> String {
    format!("import {{ defineGame, f }} from 'tickroom';\n{declarations}")
}

#[test]
fn a_bad_declaration_points_at_its_key() {
    let cases = [
        "export const game = defineGame({\n  seats: 0,\n});",
        "export const game = defineGame({ seats: 1, \
         kinds: { coin: { fields: {\n  name: f.text(0),\n} } } });",
        "export const game = defineGame({ seats: 1, \
         shared: { all: f.list(f.struct({\n  name: f.text(0),\n}), 3) } });",
        "const base = {\n  tickRate: 1000,\n} \
         as const;\nexport const game = defineGame({ ...base, seats: 1 });",
        "export const game = defineGame({ seats: 1,\n  map: './none.json',\n});",
    ];
    for declarations in cases {
        check(&[("game.ts", &game(declarations))], &["game.ts:3:3: "]);
    }
}

#[test]
fn a_bad_handler_points_at_its_key() {
    let rules = "import { game } \
     from './game';\nexport default game.rules({ kinds: {\n  ghost: { tick() {} },\n} });";
    check(&[("rules.ts", rules)], &["rules.ts:3:3: ", "ghost"]);
    let steps = "const steps = {\n  ghost() {},\n};\nexport default steps;";
    check(&[("steps.ts", steps)], &["steps.ts:2:3: ", "ghost"]);
}

#[test]
fn a_bad_map_points_into_its_json() {
    let game = game("export const game = defineGame({ seats: 1, map: './maps/one.json' });");
    let map = "{ \"circles\": [\n{ \"at\": [0, 0], \"radius\": 1 },\n{ \"at\": [0, 0], \
     \"radius\": \"big\" }\n] }";
    check(&[("game.ts", &game), ("maps/one.json", map)], &["maps/one.json:3:17: "]);
    check(&[("game.ts", &game), ("maps/one.json", "{\n  oops }")], &["maps/one.json:2:3: "]);
}
