//! A room saved under one build and opened under another.

use tickroom_engine::RestoreError;
use tickroom_sim::{Conditions, Sim};

use crate::harness::{Game, Room};

const PERSISTENT: &str = "lifetime: 'persistent',";

/// A room that has run one tick, with Ada in it.
fn played(declares: &str, rules: &str) -> Room {
    let mut room = Game { declares, rules, ..Game::default() }.open();
    room.join(0, "Ada").expect(&[]);
    room
}

fn carry(room: &Room, declares: &str, rules: &str) -> Result<Room, RestoreError> {
    room.restored(&Game { declares, rules, ..Game::default() }.build())
}

/// A field's old type, its value, its new type, and how it then prints.
type Case<'a> = (&'a str, &'a str, &'a str, &'a str);

/// Each case is a field of `shared`, named `f0`, `f1` and so on.
fn fields<'a>(cases: &[Case<'a>], part: impl Fn(&Case<'a>) -> &'a str) -> Vec<String> {
    cases.iter().enumerate().map(|(at, case)| format!("f{at}: {}", part(case))).collect()
}

fn stored(cases: &[Case], lifetime: &str) -> Room {
    let (types, values) = (fields(cases, |case| case.0), fields(cases, |case| case.1));
    played(
        &format!("{lifetime} shared: {{ {} }},", types.join(", ")),
        &format!("start(world) {{ Object.assign(world.shared, {{ {} }}); }}", values.join(", ")),
    )
}

/// The new build has the fields in the opposite order, and prints each in every tick.
fn changed(room: &Room, cases: &[Case], migrate: &str) -> Result<Room, RestoreError> {
    let mut types = fields(cases, |case| case.2);
    types.retain(|field| !field.ends_with(": "));
    types.reverse();
    let count = cases.len();
    let print = format!("for (let n = 0; n < {count}; n++) console.log(world.shared['f' + n]);");
    let declares = format!("shared: {{ {} }},", types.join(", "));
    carry(room, &declares, &format!("{migrate} tick(world) {{ {print} }}"))
}

fn printed<'a>(cases: &[Case<'a>]) -> Vec<&'a str> {
    cases.iter().map(|case| case.3).collect()
}

const LOSSLESS: &[Case] = &[
    ("f.u8()", "200", "f.i32()", "200"),
    ("f.i32()", "100", "f.u8()", "100"),
    ("f.i16()", "-7", "f.fix()", "-7"),
    ("f.fix()", "1.5", "f.f32()", "1.5"),
    ("f.f32()", "0.1", "f.fix()", "0.1"),
    ("f.bit()", "true", "f.u8()", "1"),
    ("f.u8({ init: 1 })", "1", "f.u8({ init: 2 })", "1"),
    ("f.u8({ init: 1 })", "1", "", "undefined"),
    ("f.dir()", "{ x: 0, y: 5 }", "f.vec()", r#"{"x":0,"y":1}"#),
    ("f.oneOf('a', 'b', 'c')", "'c'", "f.oneOf('c', 'z')", "c"),
    ("f.text(9)", "'hé😀'", "f.text(3)", "hé😀"),
    ("f.list(f.u8(), 2)", "[1, 2]", "f.list(f.f32(), 9)", "[1,2]"),
    ("f.list(f.u8(), 2)", "[]", "f.text(9, { init: 'new' })", "new"),
    (
        "f.map(f.list(f.struct({ a: f.u8(), b: f.text(4) }), 2), 2)",
        "{ k: [{ a: 1, b: 'x' }] }",
        "f.map(f.list(f.struct({ c: f.u8({ init: 9 }), b: f.text(4), a: f.u16() }), 2), 2)",
        r#"{"k":[{"c":9,"b":"x","a":1}]}"#,
    ),
];

const LOSSY: &[Case] = &[
    ("f.u8()", "5", "", "undefined"),
    ("f.u16()", "300", "f.u8()", "255"),
    ("f.f32()", "2.25", "f.i8()", "2"),
    ("f.vec()", "{ x: 0, y: 5 }", "f.dir()", r#"{"x":0,"y":1}"#),
    ("f.oneOf('a', 'b')", "'b'", "f.oneOf(['a', 'z'], { init: 'z' })", "z"),
    ("f.text(9)", "'hello'", "f.text(2)", "he"),
    ("f.map(f.u8(), 2)", "{ b: 1, a: 2 }", "f.map(f.u8(), 1)", r#"{"a":2}"#),
    (
        "f.list(f.struct({ a: f.u8(), b: f.u8() }), 2)",
        "[{ a: 1, b: 2 }]",
        "f.list(f.struct({ a: f.u8() }), 2)",
        r#"[{"a":1}]"#,
    ),
];

const RETYPED: &[Case] = &[
    ("f.u8()", "5", "f.text(9)", ""),
    ("f.u8()", "5", "f.ref()", "null"),
    ("f.oneOf('a', 'b')", "'b'", "f.u8()", "0"),
    ("f.vec()", "{ x: 1, y: 2 }", "f.f32()", "0"),
    ("f.list(f.u8(), 2)", "[1]", "f.map(f.u8(), 2)", "{}"),
    ("f.list(f.u8(), 2)", "[1]", "f.list(f.struct({ n: f.u8() }), 2)", r#"[{"n":0}]"#),
];

/// Checks that each case alone is refused by name, and that `old.drop` lets it through.
fn check_refusals(cases: &[Case], lifetime: &str, error: fn(String) -> RestoreError) {
    let room = stored(cases, lifetime);
    let dropping = |except: usize| {
        let others = (0..cases.len()).filter(|at| *at != except);
        let drops: String = others.map(|at| format!("old.drop('shared.f{at}');")).collect();
        format!("migrate(world, old) {{ {drops} }},")
    };
    for at in 0..cases.len() {
        let refusal = changed(&room, cases, &dropping(at)).err();
        assert_eq!(refusal, Some(error(format!("shared.f{at}"))), "{:?}", cases[at]);
    }
    changed(&room, cases, &dropping(cases.len())).unwrap().expect(&printed(cases));
}

#[test]
fn values_follow_their_names_into_any_type_that_holds_them() {
    changed(&stored(LOSSLESS, PERSISTENT), LOSSLESS, "").unwrap().expect(&printed(LOSSLESS));
}

#[test]
fn a_match_goes_on_with_what_fits_and_a_persistent_room_refuses_to_lose_anything() {
    changed(&stored(LOSSY, ""), LOSSY, "").unwrap().expect(&printed(LOSSY));
    check_refusals(LOSSY, PERSISTENT, RestoreError::Dropped);
}

#[test]
fn even_a_match_needs_migrate_for_values_that_do_not_convert() {
    check_refusals(RETYPED, "", RestoreError::Retyped);
}

#[test]
fn migrate_runs_when_nothing_but_a_size_has_changed() {
    let cases = [("f.list(f.u8(), 3)", "[1, 2, 3]", "f.list(f.u8(), 2)", "[2,3]")];
    let room = stored(&cases, PERSISTENT);
    let rules = "
        migrate(world, old) { world.shared.f0 = old.get('shared', 'f0').slice(-2); },
        tick(world) { console.log(world.shared.f0); }";
    let declares = format!("{PERSISTENT} shared: {{ f0: f.list(f.u8(), 2) }},");
    carry(&room, &declares, rules).unwrap().expect(&["[2,3]"]);
}

#[test]
fn old_reads_every_type_as_rules_did() {
    let cases = [
        ("f.i8()", "-3", "", "-3"),
        ("f.u32()", "4e9", "", "4000000000"),
        ("f.fix()", "1.25", "", "1.25"),
        ("f.f32()", "0.5", "", "0.5"),
        ("f.tick()", "7", "", "7"),
        ("f.angle()", "Math.PI / 2", "", "1.5707963267948966"),
        ("f.bit()", "true", "", "true"),
        ("f.ref()", "null", "", "null"),
        ("f.ref()", "4097", "", "4097"),
        ("f.vec()", "{ x: 1, y: 2 }", "", r#"{"x":1,"y":2}"#),
        ("f.dir()", "{ x: -3, y: 0 }", "", r#"{"x":-1,"y":0}"#),
        ("f.oneOf('a', 'b')", "'b'", "", "b"),
        ("f.text(400)", "'é'.repeat(300) + '😀'", "", &("é".repeat(300) + "😀")),
        ("f.list(f.list(f.vec(), 2), 2)", "[[], [{ x: 1, y: 2 }]]", "", r#"[[],[{"x":1,"y":2}]]"#),
        ("f.map(f.text(2), 2)", "{ b: 'x', a: '' }", "", r#"{"a":"","b":"x"}"#),
        (
            "f.struct({ at: f.struct({ n: f.u8() }), bag: f.map(f.struct({ on: f.bit() }), 2) })",
            "{ at: { n: 1 }, bag: { k: { on: true } } }",
            "",
            r#"{"at":{"n":1},"bag":{"k":{"on":true}}}"#,
        ),
    ];
    let rules = "migrate(world, old) {
      for (let n = 0; old.has('shared.f' + n); n++) console.log(old.get('shared', 'f' + n));
    }";
    carry(&stored(&cases, PERSISTENT), "", rules).unwrap().expect(&printed(&cases));
}

const HEROES: (&str, &str) = (
    "lifetime: 'persistent', seat: { gold: f.u8() },
    kinds: { hero: { player: true, fields: { hp: f.u8() } }, coin: { fields: { worth: f.u8() } } },",
    "join(seat, world) {
      seat.gold = 4;
      world.spawn('coin', { x: 1, y: 2 }, { worth: 5 });
      return { kind: 'hero', at: { x: 3, y: 0 }, fields: { hp: 6 } };
    }",
);

#[test]
fn migrate_renames_kinds_and_fields() {
    let room = played(HEROES.0, HEROES.1);
    let declares = "seat: { purse: f.u8() },
        kinds: { gem: { fields: { worth: f.u8() } }, hero: { player: true, fields: { health: f.u8() } } },";
    let rules = "
        migrate(world, old) {
          for (const seat of world.seats) seat.purse = old.get(seat, 'gold');
          for (const hero of world.all('hero')) hero.health = old.get(hero, 'hp');
          for (const coin of old.all('coin')) world.spawn('gem', coin.pos, { worth: old.get(coin, 'worth') });
          console.log(['coin', 'gem', 'hero.hp', 'hero.health', 'seat.gold'].map(old.has));
        },
        tick(world) {
          const [[{ name, purse, body }], [gem]] = [world.seats, world.all('gem')];
          console.log(name, purse, body.health, body.pos, gem.worth, gem.pos);
        }";
    carry(&room, declares, rules)
        .unwrap()
        .expect(&["[true,false,true,false,true]", r#"Ada 4 6 {"x":3,"y":0} 5 {"x":1,"y":2}"#]);
}

#[test]
fn a_kind_that_has_gone_is_a_loss_and_a_players_kind_needs_migrate() {
    let room = played(HEROES.0, HEROES.1);
    let coinless = HEROES.0.replace("coin:", "gem:");
    assert_eq!(carry(&room, &coinless, "").err(), Some(RestoreError::Dropped("coin".into())));
    let in_match = played(&HEROES.0.replace(PERSISTENT, ""), HEROES.1);
    assert!(carry(&in_match, &coinless.replace(PERSISTENT, ""), "").is_ok());

    let knights = HEROES.0.replace("hero:", "knight:").replace(PERSISTENT, "");
    assert_eq!(carry(&in_match, &knights, "").err(), Some(RestoreError::Retyped("hero".into())));
    let rules = "
        migrate(world, old) {
          for (const hero of old.all('hero')) world.embody(hero.seat, 'knight', hero.pos);
        },
        tick(world) { console.log(world.seats[0].body.kind, world.seats[0].body.pos.x); }";
    carry(&in_match, &knights, rules).unwrap().expect(&["knight 3"]);
}

#[test]
fn a_migrate_that_fails_refuses_the_save_and_one_with_nothing_to_do_does_not_run() {
    let room = played(HEROES.0, HEROES.1);
    let cases = [
        ("throw new Error('not ready')", "rules.migrate threw at tick 1: Error: not ready"),
        ("for (;;) Array(1e6)", "rules.migrate was stopped"),
        ("old.get('shared', 'typo')", "had no field `shared.typo`"),
    ];
    for (body, expected) in cases {
        let rules = format!("migrate(world, old) {{ {body}; }}");
        let error = carry(&room, &format!("{} tickRate: 30,", HEROES.0), &rules).err().unwrap();
        assert!(error.to_string().contains(expected), "{error}");
    }
    let same = format!("{} tune: {{ speed: 2 }}, holdSeconds: 5,", HEROES.0);
    assert!(carry(&room, &same, "migrate() { throw new Error('ran'); }").is_ok());
}

#[test]
fn seats_keep_their_teams_by_name_and_bots_give_up_seats_that_have_gone() {
    let room = played("seats: 6, teams: ['a', 'b', 'c'], bots: { keep: 6 },", "");
    let cases = [
        ("seats: 6, teams: ['c', 'b', 'a'],", "a b c b c a"),
        ("seats: 6, teams: ['a', 'z', 'c'],", "a z c z c a"),
        ("seats: 6, teams: ['b', 'c'],", "b b c b c c"),
        ("seats: 2,", " "),
    ];
    let rules = "tick(world) { console.log(world.seats.map((seat) => seat.team).join(' ')); }";
    for (declares, expected) in cases {
        carry(&room, declares, rules).unwrap().expect(&[expected]);
    }
    let mut room = played("", "");
    room.join(3, "Bo").expect(&[]);
    carry(&room, "teams: ['x', 'y'],", rules).unwrap().expect(&["x y"]);
    assert_eq!(carry(&room, "seats: 3,", rules).err(), Some(RestoreError::SeatGone(3)));
}

#[test]
fn timers_keep_their_names_and_their_time_in_seconds() {
    let room = played(
        "lifetime: 'persistent', rounds: { seconds: 2 }, shared: { at: f.tick(), never: f.tick() },
        events: { gone: {}, ring: { n: f.u8() } },",
        "start(world) {
          world.shared.at = world.tick + world.ticks(1);
          world.after(1, 'room', 'ring', { n: 7 });
          world.after(1, 'room', 'gone');
        }",
    );
    let declares =
        "tickRate: 40, rounds: { seconds: 2 }, shared: { at: f.tick(), never: f.tick() },
        events: { ring: { loud: f.bit({ init: true }), n: f.u16() } },";
    assert_eq!(carry(&room, declares, "").err(), Some(RestoreError::Dropped("events.gone".into())));
    let rules = "
        migrate(world, old) { old.drop('events.gone'); },
        roundOver() { console.log('over'); },
        on: { ring(payload, { shared }) { console.log(payload, shared.at, shared.never); } }";
    let expected = [r#"41: {"loud":true,"n":7} 41 0"#, "81: over"];
    carry(&room, declares, rules).unwrap().expect_until(90, &expected);
}

#[test]
fn a_round_gains_or_loses_its_timer_with_the_declaration() {
    let (timed, rules) = ("rounds: { seconds: 1 },", "roundOver() { console.log('over'); }");
    carry(&played("", ""), timed, rules).unwrap().expect_until(30, &["21: over"]);
    carry(&played(timed, ""), "", rules).unwrap().expect_until(30, &[]);
}

#[test]
fn players_come_back_to_a_migrated_match_and_see_what_migrate_did() {
    let game = Game {
        declares: "kinds: { hero: { player: true } },",
        rules: "
            join: (seat, world) => ({ kind: 'hero', at: world.spots('start')[0] }),
            migrate(world) { for (const hero of world.all('hero')) world.place(hero, world.spots('start')[0]); }",
        map: r#"{ "spots": { "start": [[1, 0]] } }"#,
        ..Game::default()
    };
    let (before, after) = (game.build(), Game { map: &game.map.replace('1', "8"), ..game }.build());
    let mut sim = Sim::new(&before, 1);
    let [ada, bob] = [(); 2].map(|()| sim.join(Conditions::round_trip(40)));
    sim.run_ms(500);
    let body = sim.body(ada);
    sim.restart(&after, &sim.save()).unwrap();
    sim.run_ms(1000);
    assert_eq!((sim.body(ada), sim.drawn(bob, body, "pos.x")), (body, 8.0));
}
