//! Work is counted, and nothing outlasts its budget.

use crate::{assert_has, build, evaluate, simulate, tick};

/// Each case is the body of a handler that does too much. `engines` runs them in V8 too.
pub const ENDLESS: &[&str] = &[
    "for (;;);",
    "while (true) {}",
    "do {} while (true);",
    "const all = [0]; for (const n of all) all.push(n);",
    "const fib = (n) => (n < 2 ? n : fib(n - 1) + fib(n - 2)); fib(60);",
    "function* ever() { for (;;) yield 1; } [...ever()];",
    "Array.from({ [Symbol.iterator]: () => ({ next: () => ({ done: false }) }) });",
    "for (;;) try { for (;;); } catch { console.log('caught'); }",
    "try { for (;;); } catch ({ none = console.log('caught') }) {}",
    "try { for (;;); } finally { console.log('finally'); return; }",
    "try { throw 1; } catch { for (;;); } finally { return; }",
    "function* held() { try { yield 1; } finally { console.log('closed'); } } \
     for (const n of held()) for (;;);",
    "Array(1e9);",
    "new Float64Array(1e9);",
    "Uint8Array.from({ length: 1e9 });",
    "Array.from({ length: 1e9 });",
    "'ab'.repeat(1e9);",
    "''.padStart(1e9);",
    "const sparse = []; sparse[4e9] = 1; sparse.forEach(() => {});",
    "const all = []; all.length = 1e9; all.fill(0);",
    "const all = Array(1e5).fill(0); for (let i = 0; i < 1e3; i++) all.indexOf(1);",
    "const all = Array(1e5).fill(0); for (let i = 0; i < 1e3; i++) all.slice();",
    "let all = [0]; for (let i = 0; i < 40; i++) all = [...all, ...all];",
    "let all = [0]; for (let i = 0; i < 40; i++) all = all.concat(all);",
    "let all = [0]; for (let i = 0; i < 40; i++) all = [all, all]; all.flat(Infinity);",
    "let all = [0]; for (let i = 0; i < 40; i++) all = [all, all]; JSON.stringify(all);",
    "Array(1e5).fill(0).join('-'.repeat(1e5));",
    "Array(1e5).fill(0).sort();",
    "2n ** 10_000_000n;",
];

fn units(module: &str, code: &str) -> u32 {
    let measure = format!(
        "{module} const cost = (world, run) => {{ const before = world.unitsLeft; run(); \
         return before - world.unitsLeft; }};"
    );
    let outcome =
        evaluate(&measure, &format!("cost(world, () => {{ {code} }}) - cost(world, () => {{}})"));
    outcome.parse().unwrap_or_else(|_| panic!("{outcome}"))
}

#[test]
fn stops_endless_work_and_cannot_be_caught() {
    for body in ENDLESS {
        let outcome = evaluate(&format!("function work() {{ {body} }}"), "work()");
        assert!(outcome.starts_with("rules.start was stopped"), "{body}\n{outcome}");
    }
}

#[test]
fn charges_about_a_unit_an_operation() {
    assert_eq!(units("", "let n = 1; n = n * 2 + 1;"), 4);
    // Going round, `<`, `++` and `+=`, and two declarations.
    assert_eq!(units("", "let n = 0; for (let i = 0; i < 100; i++) n += i;"), 5 * 100 + 2);
    // Two calls, each with an entry and a `*`.
    assert_eq!(units("const double = (n) => n * 2;", "double(double(1));"), 2 * (2 + 2 + 1));
}

#[test]
fn each_handler_starts_with_a_full_budget_and_depth() {
    let rules = "const down = (n) => (n > 0 ? down(n - 1) + 1 : 0);
        const spin = (n) => { if (n > 0) spin(n - 1); else for (;;); };
        export default { tick(world) { if (world.tick === 1) spin(400); console.log(down(400)); \
         } };";
    let mut simulation = simulate(&build(&[("rules.ts", rules)]).unwrap());
    assert_has(&tick(&mut simulation), &["was stopped"]);
    assert_eq!(tick(&mut simulation), "400");
}

/// Each case defines `down`, which recurses for ever. `engines` runs them in V8 too.
pub const BOTTOMLESS: &[&str] = &[
    "const down = () => down();",
    "const down = () => [0].map(down);",
    "const down = () => [0, 1].sort(down);",
    "const down = () => [0].flatMap(down);",
    "const down = () => Array.from([0], down);",
    "const down = () => JSON.stringify(0, down);",
    "const down = () => 'a'.replaceAll('a', down);",
    "const down = () => JSON.stringify({ toJSON: down });",
    "function down(n = down()) {}",
    "class A { a = new A(); } const down = () => new A();",
    "const o = { get n() { return this.n; } }; const down = () => o.n;",
    "class A { get n() { return this.n; } } const down = () => new A().n;",
    "function* all() { yield* all(); } const down = () => [...all()];",
    "function* all() { for (const n of all()) yield n; } const down = () => [...all()];",
];

#[test]
fn limits_call_depth_before_the_stack_runs_out() {
    for module in BOTTOMLESS {
        assert_has(&evaluate(module, "down()"), &["calls nest over 500 deep", "at rules.ts:1:"]);
    }
}

#[test]
fn paused_generators_and_caught_errors_take_no_depth() {
    let module = "function* ones() { for (;;) yield 1; } const fail = () => { throw Error(); };
        function sum() { let n = 0; for (let i = 0; i < 2000; i++) { n += ones().next().value; \
         try { fail(); } catch {} } return n; }";
    assert_eq!(evaluate(module, "sum()"), "2000");
}

#[test]
fn the_vms_own_limits_cannot_be_caught_and_the_room_goes_on() {
    let cases = [
        ("let text = 'ab'; for (let i = 0; i < 40; i++) text += text; text[0];", "out of memory"),
        ("const o = { valueOf() { return o + 1; } }; o + 1;", "out of stack"),
        ("const all = Array(1e5).fill(1.5); for (let i = 0; i < 1e5; i++) `${all}`;", "too long"),
    ];
    for (body, message) in cases {
        let rules = format!(
            "export default {{ tick(world) {{ try {{ if (world.tick === 1) {{ {body} }} }} \
             catch {{}} console.log('fine'); }} }};"
        );
        let mut simulation = simulate(&build(&[("rules.ts", &rules)]).unwrap());
        let outcome = tick(&mut simulation);
        assert!(outcome.starts_with("rules.tick "), "{outcome}");
        assert_has(&outcome, &[message]);
        assert_eq!(tick(&mut simulation), "fine");
    }
}

#[test]
fn an_endless_module_is_a_build_error() {
    assert_has(&evaluate("\nwhile (true) {}", "0"), &["rules.ts:2:", "out of work units"]);
}
