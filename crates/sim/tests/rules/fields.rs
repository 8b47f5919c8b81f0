//! Every field type: its first value, and what a write makes of a value.

use crate::harness::Game;

#[test]
fn numbers_round_and_clamp_wherever_they_are_stored() {
    let writes = [
        ("u8", "[2.5, 2.4, 300, -1, NaN]", "[3,2,255,0,0]"),
        ("u16", "[65535.4, 1e9, -Infinity]", "[65535,65535,0]"),
        ("u32", "[2 ** 31, Infinity, -5]", "[2147483648,4294967295,0]"),
        ("tick", "[7.6, Infinity, -5]", "[8,4294967295,0]"),
        ("i8", "[-1.6, -200, 200]", "[-2,-128,127]"),
        ("i16", "[-1, -1e9, 1e9]", "[-1,-32768,32767]"),
        ("i32", "[-1, -1e12, 1e12]", "[-1,-2147483648,2147483647]"),
        ("fix", "[0.1 + 0.2, -1.23456, 1e9]", "[0.3,-1.235,2147483.647]"),
        ("f32", "[0.5, 0.1, Infinity]", "[0.5,0.10000000149011612,3.4028234663852886e+38]"),
        (
            "angle",
            "[Math.PI, 2.5 * Math.PI, Infinity]",
            "[-3.141592653589793,1.5707963267948966,0]",
        ),
    ];
    for (name, values, expected) in writes {
        let declares = &format!(
            "kinds: {{ thing: {{ fields: {{ n: f.{name}() }} }} }},
             seat: {{ n: f.{name}() }},
             shared: {{ n: f.{name}(), list: f.list(f.struct({{ n: f.{name}() }}), 9) }},"
        );
        let written = |owner: &str| {
            format!("const owner = {owner}; {values}.map((n) => ((owner.n = n), owner.n))")
        };
        Game { declares, ..Game::default() }.check(&[
            (&written("world.spawn('thing')"), expected),
            (&written("seat"), expected),
            (&written("shared"), expected),
            (&format!("shared.list.push({{}}); {}", written("shared.list[0]")), expected),
            (
                &format!(
                    "shared.list = {values}.map((n) => ({{ n }})); shared.list.map((o) => o.n)"
                ),
                expected,
            ),
            ("shared.n = 1; shared.n = NaN; 1 / shared.n", "Infinity"),
            ("shared.n = 1; shared.n = -0; 1 / shared.n", "Infinity"),
            ("shared.n = -1e-60; 1 / shared.n", "Infinity"),
            ("seat.n = '1'", "throws `n` takes a number, not '1'"),
            ("shared.n = undefined", "throws `n` takes a number, not undefined"),
        ]);
    }
}

#[test]
fn other_types_keep_what_fits_and_refuse_the_rest() {
    let declares = "
        kinds: { thing: {} },
        shared: {
          on: f.bit(), at: f.vec(), aim: f.dir(), owner: f.ref(), word: f.text(3),
          suit: f.oneOf('clubs', 'hearts'),
        },";
    Game { declares, ..Game::default() }.check(&[
        (
            "shared",
            r#"{"on":false,"at":{"x":0,"y":0},"aim":{"x":0,"y":0},"owner":null,"word":"","suit":"clubs"}"#,
        ),
        ("shared.on = true; shared.on", "true"),
        ("shared.at = { x: 1.5, y: NaN }; shared.at", r#"{"x":1.5,"y":0}"#),
        ("shared.at = { x: -0, y: 0 }; 1 / shared.at.x", "Infinity"),
        ("shared.at = [1, 2]", "throws `at` takes a vector such as { x: 1, y: 0 }, not an array"),
        ("shared.at.x = 1", "throws TypeError"),
        ("const before = shared.at; shared.at = { x: 1, y: 1 }; before.x", "0"),
        ("shared.aim = { x: 0, y: -9 }; shared.aim", r#"{"x":0,"y":-1}"#),
        ("shared.aim = { x: 3, y: 4 }; shared.aim.x === Math.fround(0.6)", "true"),
        ("shared.aim = { x: 0, y: 0 }; shared.aim", r#"{"x":0,"y":0}"#),
        ("const it = world.spawn('thing'); shared.owner = it; shared.owner === it.id", "true"),
        ("shared.owner = world.spawn('thing').id; shared.owner = null; shared.owner", "null"),
        ("shared.owner = 'me'", "throws `owner` takes an entity or its id, not 'me'"),
        ("shared.word = 'é😀字'; shared.word", "é😀字"),
        (
            "shared.word = 'four'",
            "throws `word` holds at most 3 characters, and this would make it 4",
        ),
        ("shared.word = 4", "throws `word` takes a string, not 4"),
        ("shared.suit = 'hearts'; shared.suit", "hearts"),
        ("shared.suit = 'stars'", "throws `suit` takes one of 'clubs', 'hearts', not 'stars'"),
        ("const it = world.spawn('thing', { x: 2e6, y: NaN }); it.pos", r#"{"x":1000000,"y":0}"#),
        (
            "const it = world.spawn('thing'); it.vel = { x: 1, y: -2e6 }; it.vel",
            r#"{"x":1,"y":-1000000}"#,
        ),
        (
            "const it = world.spawn('thing'); it.heading = 1.5 * Math.PI; it.heading / Math.PI",
            "-0.5",
        ),
    ]);
}

#[test]
fn a_field_starts_at_its_init_and_so_does_a_member_that_is_left_out() {
    let declares = "
        shared: {
          number: f.i8({ init: -3 }),
          on: f.bit({ init: true }),
          aim: f.dir({ init: { x: 0, y: 5 } }),
          suit: f.oneOf(['clubs', 'hearts'], { init: 'hearts' }),
          word: f.text(5, { init: 'hi😀' }),
          grid: f.list(f.list(f.u8(), 2), 2, { init: [[1], [2, 3]] }),
          bag: f.map(f.u8(), 5, { init: { b: 2, a: 1 } }),
          box: f.map(f.u8(), 5, { init: new Map([['k', 4]]) }),
          size: f.struct({ w: f.u8({ init: 1 }), h: f.u8({ init: 2 }) }, { init: { w: 9 } }),
          deck: f.list(f.struct({ rank: f.u8({ init: 7 }), tags: f.list(f.u8(), 2, { init: [4] }) }), 3, {
            init: [{ rank: 1 }],
          }),
        },";
    Game { declares, ..Game::default() }.check(&[
        ("[shared.number, shared.on, shared.suit, shared.word]", r#"[-3,true,"hearts","hi😀"]"#),
        ("shared.aim", r#"{"x":0,"y":1}"#),
        ("shared.grid", "[[1],[2,3]]"),
        ("[shared.bag, shared.box]", r#"[{"a":1,"b":2},{"k":4}]"#),
        ("shared.size", r#"{"w":9,"h":2}"#),
        ("shared.size = { h: 5 }; shared.size", r#"{"w":9,"h":5}"#),
        (
            "shared.deck.push({ tags: [] }, {}); shared.deck",
            r#"[{"rank":1,"tags":[4]},{"rank":7,"tags":[]},{"rank":7,"tags":[4]}]"#,
        ),
    ]);
}

#[test]
fn a_step_reads_each_type_of_input_and_neutral_input_when_there_is_none() {
    let mut room = Game {
        declares: "kinds: { hero: { player: true, input: {
          go: f.held(), fire: f.press(), gear: f.u8({ init: 1 }), aim: f.dir(), tool: f.oneOf('axe', 'bow'),
        } } },",
        steps: "hero(self, input) { console.log(input); }",
        rules: "join: () => ({ kind: 'hero' })",
        ..Game::default()
    }
    .open();
    let neutral = r#"{"go":0,"fire":false,"gear":1,"aim":{"x":0,"y":0},"tool":"axe"}"#;
    room.join(0, "Ada").expect(&[neutral]);
    room.input(0, &[-1.0, 1.0, 3.0, 2.0, 0.0, 1.0])
        .expect(&[r#"{"go":-1,"fire":true,"gear":3,"aim":{"x":1,"y":0},"tool":"bow"}"#]);
    room.expect(&[neutral]);
}
