//! What an author is told about a mistake in a declaration, a handler's name or a map.

use serde_json::{Value, json};
use tickroom_engine::{DeclareError, Schema, Source, declare};

/// Declares a game of four seats with these keys, handlers and map.
fn game(keys: &Value, handlers: &[&str], map: Option<&str>) -> Result<Schema, DeclareError> {
    let mut declarations = json!({ "seats": 4 });
    declarations.as_object_mut().unwrap().extend(keys.as_object().unwrap().clone());
    let handlers: Vec<Vec<_>> = handlers.iter().map(|path| path.split('.').collect()).collect();
    let described = json!({ "declarations": declarations, "handlers": handlers });
    declare(&described.to_string(), map).map(|declared| declared.schema)
}

/// `expected` starts with the key path in backticks, as the message does.
#[track_caller]
fn assert_refused(result: Result<Schema, DeclareError>, source: Source, expected: &str) {
    let Err(error) = result else { panic!("accepted, but expected: {expected}") };
    assert!(error.message.starts_with(expected), "{}\nexpected: {expected}", error.message);
    assert_eq!(Some(&*error.path.join(".")), expected.split('`').nth(1));
    assert_eq!(error.source, source, "{expected}");
}

fn of(type_name: &str) -> Value {
    json!({ "type": type_name })
}

#[test]
fn mistakes_in_a_game() {
    let score = |type_name| json!({ "type": type_name, "score": true });
    let saved = |type_name| json!({ "type": type_name, "saved": true });
    let scorer = |type_name| json!({ "player": true, "fields": { "n": score(type_name) } });
    let steered = |field| json!({ "player": true, "input": { "x": field } });
    let cases = [
        (json!({ "seats": null }), "`seats` is missing: it must be a whole number from 1 to 4096"),
        (json!({ "seats": 2.5 }), "`seats` must be a whole number from 1 to 4096, not 2.5"),
        (json!({ "tickRate": 61 }), "`tickRate` must be a whole number from 1 to 60, not 61"),
        (json!({ "tickrate": 30 }), "`tickrate` is not known here; choose from: seats, dimen"),
        (json!({ "holdSeconds": -1 }), "`holdSeconds` must be a number from 0 to 86400, not -1"),
        (json!({ "teams": ["a", "a"] }), "`teams.1` repeats \"a\""),
        (json!({ "seats": 1, "teams": ["a", "b"] }), "`teams` has more teams than the room"),
        (json!({ "tune": { "speed": "5" } }), "`tune.speed` must be a finite number, not \"5\""),
        (json!({ "view": 40 }), "`view` must be an object, not 40"),
        (json!({ "view": {} }), "`view.radius` is missing: it must be a number from 1 to"),
        (json!({ "view": { "radius": 9, "bytesPerSecond": 5 } }), "`view.bytesPerSecond` must be"),
        (json!({ "view": { "radius": 9 } }), "`view` needs a kind with `player: true`"),
        (json!({ "kinds": { "a": { "seen": "near" } } }), "`kinds.a.seen` needs a `view: {"),
        (json!({ "kinds": { "a": { "seen": true } } }), "`kinds.a.seen` must be 'near' or 'al"),
        (json!({ "effects": { "leave": {} } }), "`effects.leave` is built in"),
        (json!({ "guests": 5 }), "`guests` must be a whole number from 0 to 4"),
        (json!({ "reservedNames": "boss" }), "`reservedNames` must be"),
        (json!({ "records": true }), "`records` needs `rounds`"),
        (
            json!({ "rounds": {}, "records": { "keep": 0 } }),
            "`records.keep` must be a whole number",
        ),
        (json!({ "rounds": {}, "records": { "last": 5 } }), "`records.last` is not known here"),
        (json!({ "mergeSaves": { "a*b": "sum" } }), "`mergeSaves.a*b` may have a `*` only at"),
        (json!({ "mergeStats": { "a": "max" } }), "`mergeStats.a` must be 'account', 'guest', "),
        (json!({ "shared": { "a": saved("u8") } }), "`shared.a` cannot be `saved`: only a field"),
        (json!({ "seat": { "a": saved("ref") } }), "`seat.a` cannot be `saved`: an f.ref() or"),
        (json!({ "seat": { "a": saved("tick") } }), "`seat.a` cannot be `saved`: an f.ref() or"),
        (
            json!({ "seat": { "a": { "type": "struct", "fields": { "b": saved("u8") } } } }),
            "`seat.a.fields.b` cannot be `saved`: only a field directly under `seat` can",
        ),
        (
            json!({ "seat": Value::from_iter((0..65).map(|at| (format!("a{at}"), saved("u8")))) }),
            "`seat.a64` is one too many",
        ),
        (json!({ "rounds": 60 }), "`rounds` must be an object, not 60"),
        (json!({ "rounds": { "seconds": 0 } }), "`rounds.seconds` must be a number from 0.1"),
        (json!({ "rounds": { "minPlayers": 5 } }), "`rounds.minPlayers` must be a whole number"),
        (json!({ "rounds": { "start": "now" } }), "`rounds.start` must be 'auto' or 'manual'"),
        (json!({ "bots": { "keep": 5 } }), "`bots.keep` must be a whole number from 0 to 4"),
        (json!({ "bots": { "keep": 1, "names": [""] } }), "`bots.names.0` must have from 1 to 24"),
        (json!({ "kinds": { "$a": {} } }), "`kinds.$a` is a name that the engine keeps"),
        (json!({ "kinds": { "a": { "input": {} } } }), "`kinds.a.input` needs `player: true`"),
        (
            json!({ "kinds": { "a": { "body": { "circle": 1, "box": [1, 1] } } } }),
            "`kinds.a.body` must be a circle or a box, not both",
        ),
        (
            json!({ "kinds": { "a": { "body": { "box": 1 } } } }),
            "`kinds.a.body.box` must be [x, y] or { x, y }, not 1",
        ),
        (
            json!({ "kinds": { "a": { "fields": { "pos": of("vec") } } } }),
            "`kinds.a.fields.pos` is built in; give the field another name",
        ),
        (
            json!({ "seat": { "n": { "type": "u8", "score": true, "visibility": "owner" } } }),
            "`seat.n` is the score, which a round's results show to everyone",
        ),
        (json!({ "seat": { "name": of("u8") } }), "`seat.name` is built in"),
        (json!({ "effects": { "pop": { "at": of("vec") } } }), "`effects.pop.at` is built in"),
        (
            json!({ "kinds": { "a": steered(of("held")), "b": steered(of("bit")) } }),
            "`kinds.b.input.x` must be declared as in the other kind that has this input",
        ),
        (
            json!({ "kinds": { "a": steered(json!({ "type": "text", "max": 5 })) } }),
            "`kinds.a.input.x` cannot be input; send it with a command",
        ),
        (
            json!({ "kinds": { "a": steered(json!({ "type": "held", "init": 1 })) } }),
            "`kinds.a.input.x.init` cannot be set: a control at rest is always zero",
        ),
        (
            json!({ "seat": { "a": score("u8"), "b": score("u8") } }),
            "`seat.b` is a second score; `a` is the first",
        ),
        (
            json!({ "seat": { "a": score("u8") }, "kinds": { "b": scorer("u8") } }),
            "`kinds.b.fields.n` is a second score; `seat` has the first",
        ),
        (
            json!({ "kinds": { "a": scorer("u8"), "b": scorer("fix") } }),
            "`kinds.b.fields.n` must be \"u8\", as the other kinds' score is",
        ),
    ];
    for (keys, expected) in cases {
        assert_refused(game(&keys, &[], None), Source::Game, expected);
    }
}

#[test]
fn mistakes_in_a_body() {
    let cases = [
        (2, json!({ "sphere": 1 }), ".sphere` needs `dimensions: 3`; in 2D, write `circle`"),
        (3, json!({ "circle": 1 }), ".circle` is for 2D games; write `sphere`"),
        (3, json!({ "box": [1, 1] }), ".box` must be [x, y, z]"),
        (
            3,
            json!({ "capsule": { "radius": 1, "height": 1 } }),
            ".capsule.height` includes both caps",
        ),
        (3, json!({ "solid": true }), ".solid` needs a shape"),
        (2, json!({ "character": true }), ".character` must say which way is up in 2D"),
        (3, json!({ "character": { "maxSlope": 45 } }), ".character.maxSlope` must be radians"),
        (3, json!({ "regions": { "head": { "at": [0, 1, 0] } } }), ".regions.head` needs a shape"),
        (2, json!({ "move": "owner" }), ".maxSpeed` is missing"),
        (2, json!({ "maxSpeed": 5 }), ".maxSpeed` needs `move: 'owner'`"),
    ];
    for (dimensions, body, expected) in cases {
        let keys =
            json!({ "dimensions": dimensions, "kinds": { "a": { "player": true, "body": body } } });
        assert_refused(game(&keys, &[], None), Source::Game, &format!("`kinds.a.body{expected}"));
    }
}

#[test]
fn mistakes_in_a_field() {
    let init = |type_name, init: Value| json!({ "type": type_name, "init": init });
    let list = |of: Value, init: Value| json!({ "type": "list", "of": of, "max": 2, "init": init });
    let card = json!({ "type": "struct", "fields": { "rank": of("u8") } });
    let cases = [
        (json!(5), "` must be a field type, such as f.u8() or f.text(20), not 5"),
        (of("u64"), "` has the unknown type `u64`"),
        (of("press"), "` is f.press(), which only `input` can hold"),
        (of("oneOf"), "` must list from 1 to 1024 values"),
        (of("text"), "` needs a largest size from 1 to 65536"),
        (json!({ "type": "map", "of": of("u8"), "max": 1_000_001 }), "` needs a largest size"),
        (json!({ "type": "list", "max": 2 }), ".of` is missing: it must be a field type"),
        (json!({ "type": "u8", "inti": 1 }), ".inti` is not known here"),
        (json!({ "type": "u8", "score": true }), "` cannot be the score"),
        (json!({ "type": "bit", "smooth": true }), "` cannot be `smooth`"),
        (list(json!({ "type": "f32", "smooth": true }), json!([])), ".of` cannot be `smooth`"),
        (init("u8", json!(256)), ".init` is 256, which does not fit in u8"),
        (init("u8", json!("3")), ".init` must be a number, not \"3\""),
        (init("bit", json!(1)), ".init` must be true or false, not 1"),
        (init("ref", json!(7)), ".init` cannot be set: no entity exists yet"),
        (init("vec", json!({ "x": 1 })), ".init.y` is missing"),
        (json!({ "type": "oneOf", "values": ["a"], "init": "b" }), ".init` must be one of [\"a\"]"),
        (list(of("u8"), json!([1, 2, 3])), ".init` does not fit: `a` holds at most 2 items"),
        (list(card, json!([{ "rnak": 1 }])), ".init.0.rnak` is not known here; choose from: rank"),
        (
            (0..9).fold(of("u8"), |item, _| list(item, Value::Null)),
            ".of.of.of.of.of.of.of.of` is nested in more than 8 lists",
        ),
    ];
    for (field, expected) in cases {
        let declared = game(&json!({ "shared": { "a": field } }), &[], None);
        assert_refused(declared, Source::Game, &format!("`shared.a{expected}"));
    }
}

#[test]
fn mistakes_in_the_name_of_a_handler() {
    let keys =
        json!({ "kinds": { "hero": { "player": true }, "coin": {} }, "events": { "hit": {} } });
    let cases = [
        ("steps.heor", "`heor` is not known here; choose from: hero, coin"),
        ("rules.kinds.coin.commands.any", "`kinds.coin.commands.any` needs `player: true`"),
        ("steps.hero.tick", "`hero` must be a function"),
        ("rules.onJoin", "`onJoin` is not known here; choose from: start, join, leave"),
        ("rules.think", "`think` is not known here"),
        ("rules.tick.hero", "`tick` must be a function"),
        ("rules.on", "`on` must be an object of handlers"),
        ("rules.on.hti", "`on.hti` is not known here; choose from: hit"),
        ("rules.commands.buy", "`commands.buy` is not declared in game.ts"),
        ("rules.kinds.hero", "`kinds.hero` must be an object of handlers"),
        ("rules.kinds.$seat.tick", "`kinds.$seat` is not known here"),
        ("rules.kinds.hero.join", "`kinds.hero.join` is not known here; choose from: tick, think"),
        ("rules.kinds.coin.think", "`kinds.coin.think` needs `player: true`"),
        ("rules.kinds.coin.commands.buy", "`kinds.coin.commands.buy` needs `player: true`"),
    ];
    for (handler, expected) in cases {
        let source = if handler.starts_with("steps") { Source::Steps } else { Source::Rules };
        assert_refused(game(&keys, &[handler], None), source, expected);
    }
}

#[test]
fn mistakes_in_a_map() {
    let cases = [
        (json!({ "walls": [] }), "`walls` is not known here; choose from: bounds, boxes"),
        (json!({ "bounds": { "min": [0, 0] } }), "`bounds.max` is missing: it must be [x, y]"),
        (json!({ "bounds": { "min": [0, 2], "max": [1, 2] } }), "`bounds` must have `min` below"),
        (json!({ "boxes": {} }), "`boxes` must be an array"),
        (json!({ "boxes": [{ "at": [0, 0], "size": [1, 0] }] }), "`boxes.0.size.1` must be a num"),
        (json!({ "boxes": [{ "at": [0, 0, 0], "size": [1, 1] }] }), "`boxes.0.at` must be [x, y]"),
        (json!({ "circles": [{ "at": [2e6, 0], "radius": 1 }] }), "`circles.0.at.0` must be a num"),
        (json!({ "circles": [{ "at": [0, 0], "r": 1 }] }), "`circles.0.r` is not known here"),
        (
            json!({ "boxes": [{ "at": [0, 0], "size": [1, 1], "angle": 45 }] }),
            "`boxes.0.angle` is more than a whole turn; give radians",
        ),
        (json!({ "spheres": [] }), "`spheres` needs `dimensions: 3`"),
        (
            json!({ "polygons": [{ "points": [[0, 0], [0, 0], [1, 1]] }] }),
            "`polygons.0.points` must be a list of at least 3",
        ),
        (
            json!({ "polygons": [{ "points": [[0, 0], [1, 1], [2, 2]] }] }),
            "`polygons.0` must enclose an area",
        ),
        (
            json!({ "polygons": [{ "points": [[0, 0], [3, 3], [3, 0], [0, 2]] }] }),
            "`polygons.0` must enclose an area, and must not cross itself",
        ),
        (
            json!({ "zones": { "goal": { "at": [0, 0] } } }),
            "`zones.goal.at` is not known here; choose from: boxes",
        ),
        (json!({ "spots": { "start": [1, 2] } }), "`spots.start` must be a list of points"),
    ];
    for (map, expected) in cases {
        assert_refused(game(&json!({}), &[], Some(&map.to_string())), Source::Map, expected);
    }
}

#[test]
fn mistakes_in_a_map_in_three_dimensions() {
    let points = json!([[0, 0, 0], [1, 0, 0], [0, 0, 1]]);
    let cases = [
        (
            json!({ "circles": [] }),
            "`circles` is not known here; choose from: bounds, boxes, spheres",
        ),
        (
            json!({ "polylines": [{ "points": [[0, 0], [1, 1]] }] }),
            "`polylines.0.bottom` is missing",
        ),
        (json!({ "polygons": [{ "points": points }] }), "`polygons.0.points.0` must be [x, z]"),
        (
            json!({ "meshes": [{ "points": points, "triangles": [0, 1, 2] }] }),
            "`meshes.0.triangles.0` must be three positions",
        ),
        (
            json!({ "meshes": [{ "points": points, "triangles": [[0, 1, 3]] }] }),
            "`meshes.0.triangles.0.2` must be a whole number from 0 to 2",
        ),
        (
            json!({ "meshes": [{ "points": points, "triangles": vec![0; 500_001] }] }),
            "`meshes.0` is too much: a map holds at most 500000",
        ),
    ];
    for (map, expected) in cases {
        assert_refused(
            game(&json!({ "dimensions": 3 }), &[], Some(&map.to_string())),
            Source::Map,
            expected,
        );
    }
}

#[test]
fn a_map_that_is_not_json_is_refused_with_the_place_of_the_fault() {
    let error = game(&json!({}), &[], Some("{\n  \"boxes\": [],\n}")).unwrap_err();
    assert_eq!((error.source, error.position), (Source::Map, Some((3, 1))));
    assert!(error.message.starts_with("the map is not valid JSON: trailing comma"));
}
