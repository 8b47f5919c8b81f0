//! Functions in the declarations, called outside any room.

use std::ops::Range;

use serde_json::{Value, json};
use tickroom_rules::Build;

use crate::{assert_has, build};

/// A game with this function on line 4.
fn game(function: &str) -> Result<Build, String> {
    let source = format!(
        "import {{ defineGame }} from 'tickroom';
        const table = {{ calls: 0 }};
        export const game = defineGame({{ seats: 2, mergeSaves: {{
          'level:*': {function},
          best: (a, b) => Math.max(a, b),
        }} }});"
    );
    build(&[("game.ts", &source)])
}

fn call(build: &Build, args: &[Value]) -> Result<Value, String> {
    build.call_declared(&["mergeSaves", "level:*"], args)
}

#[test]
fn json_goes_in_and_comes_out_on_any_thread() {
    let merging = game("(a, b) => ({ ...a, ...b, far: Math.hypot(a.x, b.y), no: undefined })");
    let (merging, other) = (merging.unwrap(), game("() => null").unwrap());
    let args = [json!({ "x": 3, "name": "é😀\u{0}" }), json!({ "y": 4, "list": [0.5, null] })];
    let merged = json!({ "x": 3, "name": "é😀\u{0}", "y": 4, "list": [0.5, null], "far": 5 });
    std::thread::scope(|scope| {
        for _ in 0..2 {
            scope.spawn(|| {
                for _ in 0..3 {
                    assert_eq!(call(&merging, &args).as_ref(), Ok(&merged));
                    assert_eq!(call(&merging, &args).as_ref(), Ok(&merged));
                    assert_eq!(call(&other, &args), Ok(Value::Null));
                }
            });
        }
    });
    assert!(!merging.steps_script.contains("plain JSON"));
}

#[test]
fn values_of_256_kib_pass() {
    let build = game("(a, b) => (a.length >= b.length ? a : b)").unwrap();
    let items: Vec<_> = (0..20_000).map(|id| json!({ "id": id })).collect();
    for large in [json!("x".repeat(256 << 10)), json!(vec![0; 128 << 10]), json!(items)] {
        assert!(call(&build, &[large.clone(), large.clone()]).unwrap() == large);
    }
}

#[test]
fn two_large_lists_are_joined_within_the_budget() {
    let build =
        game("(a, b) => [...new Map([...a, ...b].map((item) => [item.id, item])).values()]");
    let items = |ids: Range<u32>| ids.map(|id| json!({ "id": id })).collect::<Value>();
    let joined = call(&build.unwrap(), &[items(0..20_000), items(1..20_001)]);
    assert!(joined.unwrap() == items(0..20_001));
}

#[test]
fn a_failure_says_why_and_spoils_no_later_call() {
    for (function, parts) in [
        ("() => { throw new Error('no'); }", &["Error: no", "game.ts:4"][..]),
        ("() => { for (;;); }", &["out of work units", "game.ts:4"]),
        ("() => { try { for (;;); } finally { return 1; } }", &["out of work units"]),
        ("() => ({ get a() { for (;;); } })", &["out of work units"]),
        ("function f() { return f() + 1; }", &["nest over", "game.ts:4"]),
        ("() => table.calls++", &["game.ts:4"]),
        ("(key) => { ({})[key].polluted = 1; return 1; }", &["TypeError", "game.ts:4"]),
        ("() => Math.random()", &["Math.random", "game.ts:4"]),
        ("() => {}", &["mergeSaves.level:* returned undefined"]),
        ("() => ({ coins: 0 / 0 })", &["NaN at `coins`"]),
        ("() => [undefined]", &["undefined at `0`"]),
        ("() => new Set([1])", &["not plain JSON"]),
        ("() => ({ f() {} })", &["a function at `f`"]),
        ("() => ({ toJSON: () => 1 })", &["toJSON"]),
        ("() => '😀'.slice(0, 1)", &["not plain JSON"]),
        ("() => { const a = []; a.push(a); return a; }", &["circular"]),
        ("() => new Array(2000).fill('x'.repeat(1000))", &["more than 1 MiB"]),
        ("() => { let a = []; for (let i = 0; i < 60; i++) a = [a, a]; return a; }", &[]),
        ("() => { for (const a = []; ; ) a.push(new Array(100000).fill(0)); }", &[]),
        ("'sum'", &["mergeSaves.level:* is not a function"]),
    ] {
        let build = game(function).unwrap();
        assert_has(&call(&build, &[json!("__proto__")]).expect_err(function), parts);
        let best = build.call_declared(&["mergeSaves", "best"], &[json!(1), json!(2)]);
        assert_eq!(best, Ok(json!(2)), "{function}");
    }
}

#[test]
fn only_what_the_game_declares_and_the_checker_allows_is_called() {
    let build = game("() => 1").unwrap();
    for path in [&["mergeSaves", "toString"][..], &["nothing", "here"], &[]] {
        assert_has(&build.call_declared(path, &[]).unwrap_err(), &["is not a function"]);
    }
    assert_has(&game("() => Date.now()").unwrap_err(), &["Date", "game.ts:4"]);
}

#[test]
fn a_rule_for_a_server_key_names_a_saved_field() {
    let error = game("'sum', 'server:glod': 'sum'").err().unwrap();
    assert_has(&error, &["server:glod", "names no `saved` field"]);
}
