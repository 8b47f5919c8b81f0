//! Modules mean in one scope what they would mean apart.

use crate::{Files, GAME, assert_has, build, play, rules, simulate, tick};

#[track_caller]
fn check(imports: &str, expression: &str, others: Files, expected: &str) {
    let rules = rules(imports, expression);
    assert_eq!(play(&[&[("rules.ts", rules.as_str())], others].concat()), expected);
}

#[test]
fn resolves_paths_as_typescript_does() {
    let files = [
        ("a.ts", "export default 1;"),
        ("b.ts", "export default 2;"),
        ("c/index.ts", "export { default } from '../d.mjs';"),
        ("d.mjs", "export default 3;"),
        ("e.json", "\u{feff}{ \"n\": 4 }"),
        ("mes règles/é.ts", "\u{feff}const text = `a\r\nb`;\r\nexport default text.length;\r\n"),
    ];
    let imports = "import a from './a'; import b from './b.js'; import c from './c';
        import e from './e.json' with { type: 'json' }; import f from './mes règles/é.ts';";
    check(imports, "[a, b, c, e.n, f]", &files, "[1,2,3,4,3]");
}

#[test]
fn takes_the_es_module_of_a_package_and_never_an_installed_sdk() {
    let files = [
        (
            "node_modules/a/package.json",
            r#"{ "exports": { "require": "./a.cjs", "import": "./a.js" } }"#,
        ),
        ("node_modules/a/a.js", "export { b as a } from 'b';"),
        ("node_modules/b/package.json", r#"{ "main": "old.js", "module": "new.js" }"#),
        ("node_modules/b/new.js", "export var b = 2;"),
        ("node_modules/tickroom/index.js", "export const vec = null;"),
    ];
    let imports = "import { a } from 'a'; import { vec } from 'tickroom';";
    check(imports, "[a, vec.length({ x: 3, y: 4 })]", &files, "[2,5]");
}

#[test]
fn cycles_see_hoisted_functions() {
    let files = [
        (
            "even.ts",
            "import { odd } from './odd'; export default function (n) { return !n || odd(n - 1); }",
        ),
        (
            "odd.ts",
            "import even from './even'; export const zero = even(0);
                    export const odd = (n) => n > 0 && even(n - 1);",
        ),
    ];
    check(
        "import even from './even'; import { zero } from './odd';",
        "[even(4), zero]",
        &files,
        "[true,true]",
    );
}

#[test]
fn modules_run_once_and_in_order() {
    let files = [
        ("order.ts", "export const order = [];"),
        ("a.ts", "import { order } from './order'; order.push('a');"),
        ("b.ts", "import './a'; import { order } from './order'; order.push('b');"),
    ];
    let imports = "import './b'; import './a'; import { order } from './order';";
    check(imports, "order", &files, r#"["a","b"]"#);
}

#[test]
fn follows_re_exports() {
    let files = [
        (
            "all.ts",
            "export * from './more'; export * as inner from './leaf'; export const own = 1;
                    import { a } from './leaf'; export { a as 'the a' }; export type { T } \
                     from './types';",
        ),
        ("more.ts", "export * from './all'; export * from './leaf'; export const own = 9;"),
        ("leaf.ts", "export const { a, b: [b] } = { a: 2, b: [3] }; export default class {}"),
    ];
    let imports = "import { own, b, inner, 'the a' as a } from './all';";
    check(imports, "[own, a, b, inner.a, typeof inner.default]", &files, r#"[1,2,3,2,"function"]"#);
}

#[test]
fn a_namespace_is_an_object_only_when_used_as_one() {
    let files = [
        ("n.ts", "export const b = 2, a = 1; export * as deep from './m';"),
        ("m.ts", "export const c = 3;"),
    ];
    check(
        "import * as n from './n';",
        "[n, n['a'], n.none]",
        &files,
        r#"[{"a":1,"b":2,"deep":{"c":3}},1,null]"#,
    );

    let direct = rules("import * as n from './n';", "n.deep.c");
    let build = build(&[files[0], files[1], ("rules.ts", &direct)]).unwrap();
    assert_has(&build.host_script, &["$$jsonStringify(c)"]);
}

#[test]
fn clashing_names_stay_apart() {
    let files = [
        ("a.ts", "const n = 1, Map = 5; export const a = () => ({ n, Map }); export const x = 7;"),
        (
            "b.ts",
            "let n; ({ n } = { n: 2 }); export const b = () => ({ n, size: new Map().size });",
        ),
    ];
    let imports =
        "import { a } from './a'; import { b } from './b'; const n = 3, units = 4, begin = 5;";
    let expected = r#"[{"n":1,"Map":5},{"n":2,"size":0},3,4,5]"#;
    check(imports, "[a(), b(), n, units, begin]", &files, expected);
}

#[test]
fn locals_do_not_capture_imports() {
    let files = [("a.ts", "export const x = 7;")];
    check(
        "import { x as y } from './a'; const f = (x) => ({ x, y });",
        "f(1)",
        &files,
        r#"{"x":1,"y":7}"#,
    );
    check("import * as a from './a'; const f = ({ x }) => x + a.x;", "f({ x: 1 })", &files, "8");
    check("import * as a from './a'; const f = (a) => a.x;", "[f({ x: 1 }), a.x]", &files, "[1,7]");
}

#[test]
fn a_script_is_ordinary_text_whatever_its_strings_hold() {
    check("const odd = 'a\\0\\u2028\\ud800`${`';", "odd.length", &[], "8");
    check("const odd = `a\0b`;", "odd.length", &[], "3");
}

#[test]
fn classes_keep_their_names() {
    check(
        "class World {} class Entity {}",
        "[World.name, Entity.name]",
        &[],
        r#"["World","Entity"]"#,
    );
}

#[test]
fn bad_imports_are_build_errors() {
    let files = [
        ("a.ts", "export let a = 1; export * from './b'; export * from './c';"),
        ("b.ts", "export const both = 1;"),
        ("c.ts", "export const both = 2;"),
        ("look.css", ""),
        ("node_modules/old/index.js", "module.exports = 1;"),
    ];
    let cases = [
        ("import x from './none';", "cannot find `./none`"),
        ("import x from 'none';", "install the package"),
        ("import x from 'node:fs';", "cannot find `node:fs`"),
        ("import x from 'runtime:link';", "cannot find `runtime:link`"),
        ("import x from 'old';", "CommonJS"),
        ("import x from './look.css';", "not a script"),
        ("import x from './a';", "a.ts does not export `default`"),
        ("import { both as x } from './a';", "a.ts does not export `both`"),
        ("import { a as x } from './a'; x = 2;", "assigned"),
        ("import { openRoom as x } from 'tickroom/client';", "it is for views"),
    ];
    for (import, message) in cases {
        let rules = rules(&format!("\n{import}"), "x");
        let error = play(&[&[("rules.ts", rules.as_str())], &files[..]].concat());
        assert_has(&error, &["rules.ts:2:", message]);
    }
}

#[test]
fn browsers_get_nothing_of_the_rules() {
    let first =
        build(&[("rules.ts", &rules("// A secret.\nconst game = 'a secret';", "game"))]).unwrap();
    let second = build(&[("rules.ts", &rules("import { vec } from 'tickroom';", "vec"))]).unwrap();
    assert!(!first.game_module([0; 8], true).contains("secret"));
    assert_eq!(first.steps_script, second.steps_script);

    let error = play(&[
        ("rules.ts", "export const cheat = 1; export default {};"),
        ("steps.ts", "export { default } from './helper';"),
        ("helper.ts", "\nimport { cheat } from './rules'; export default { cheat };"),
    ]);
    assert_has(&error, &["helper.ts:2:23", "cannot import rules.ts"]);
}

#[test]
fn browsers_get_only_the_library_that_steps_use() {
    let has_vec3 =
        |steps| build(&[("steps.ts", steps)]).unwrap().steps_script.contains("fromAngles");
    assert!(has_vec3("import { vec3 } from 'tickroom'; const up = vec3.flat; export default {};"));
    assert!(!has_vec3("import { vec } from 'tickroom'; const up = vec.add; export default {};"));
}

#[test]
fn a_folder_builds_as_its_files_do() {
    let folder = tempfile::Builder::new().prefix("mon jeu é#").tempdir().unwrap();
    let rules = rules("import n from './é n';", "n");
    let files = [("game.ts", GAME), ("rules.ts", &rules), ("é n.ts", "export default 3;")];
    for (name, text) in files {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let loaded = tickroom_rules::Build::load(folder.path()).unwrap();
    assert_eq!(tick(&mut simulate(&loaded)), "3");
    assert_eq!(
        loaded.game_module([0; 8], false),
        build(&files).unwrap().game_module([0; 8], false)
    );
}
