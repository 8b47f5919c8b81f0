//! Lowered code means what it meant before.

use crate::{assert_has, evaluate, play};

/// Each case is a module, an expression, and its value as JSON. `engines` runs them in V8 too.
pub const CASES: &[(&str, &str, &str)] = &[
    ("", "[3, 1, 20].sort()", "[1,20,3]"),
    ("", "[3, undefined, 1].sort((a, b) => a - b)", "[1,3,null]"),
    ("const n = [2, 1];", "[n.toSorted(), n]", "[[1,2],[2,1]]"),
    (
        "",
        "[...Int8Array.of(10, 9).sort(), ...Int8Array.of(1, 2).sort((a, \
     b) => b - a)]",
        "[9,10,2,1]",
    ),
    (
        "const items = Array.from({ length: 50 }, (_, i) => i);",
        "[...items].sort((a, b) => (a % 2) - (b % 2)).slice(23, 27)",
        "[46,48,1,3]",
    ),
    (
        "const own = { n: 1, sort() { return this.n; }, fill() { return 2; } \
     };",
        "[own.sort(), own['fill']()]",
        "[1,2]",
    ),
    (
        "const none = undefined;",
        "[none?.items.sort().length, none?.slice(1), \
     none?.a.stack.b]",
        "[null,null,null]",
    ),
    ("const some = { items: [2, 1] };", "some?.items.slice().sort().join('-')", r#""1-2""#),
    (
        "",
        "['a'.repeat(2).padStart(3, '-').padEnd(4), 'a,b'.split(','), 'aa'.replaceAll('a', \
     'b')]",
        r#"["-aa ",["a","b"],"bb"]"#,
    ),
    (
        "",
        "[[[1], [[2]]].flat(), [1, 2].flatMap((n) => [n, n]), [1].concat([2], \
     3)]",
        "[[1,[2]],[1,1,2,2],[1,2,3]]",
    ),
    (
        "",
        "Object.fromEntries(Object.entries(Object.assign({ a: 1 }, null, \
     { b: 2 })))",
        r#"{"a":1,"b":2}"#,
    ),
    (
        "",
        "[JSON.stringify({ a: 1, b: 2 }, ['b']), JSON.stringify([1], (k, \
     v) => (k ? 2 : v))]",
        r#"["{\"b\":2}","[2]"]"#,
    ),
    (
        "function squares() { let n = 2, i = 0; const o = { n: 3, all: [4] }; n **= 2; \
         o.n **= 2; o.all[i++] **= 2; return [n, o, i]; }",
        "squares()",
        r#"[4,{"n":9,"all":[16]},1]"#,
    ),
    ("class A { #n = 3; up() { return (this.#n **= 2); } }", "new A().up()", "9"),
    (
        "function pairs() { const all = []; outer: for (let i = 0; i < 3; i++) { let j = 0; \
         do { if (j > i) continue outer; all.push(() => i); } while (++j < 2); } return all; }",
        "pairs().map((read) => read())",
        "[0,1,1,2,2]",
    ),
    (
        "function odd() { const all = []; for (let i = 0; i < 3; i++) { all.push(() => i); \
         for (const n of [7, 8]) { all.push(() => n); continue; } if (i < 2) continue; break; } \
          return all; }",
        "odd().map((read) => read()).join('')",
        r#""078178278""#,
    ),
    ("function early() { return later(); function later() { return 1; } }", "early()", "1"),
    ("const f = (a = String(1), { b = [a].join() } = {}) => a + b;", "f()", r#""11""#),
    (
        "class A { n = 1; next = this.up(); named = () => 0; up() { return this.n + 1; } \
     }",
        "[new A().next, new A().named.name]",
        r#"[2,"named"]"#,
    ),
    (
        "function order() { const log = []; try { try { throw { n: 1 }; } \
         finally { log.push('f'); } } catch ({ n, m = 2 }) { log.push(n, m); } return log; }",
        "order()",
        r#"["f",1,2]"#,
    ),
    (
        "function last() { try { throw null; } catch (e) { var kept = e; return 1; } \
     finally { return [kept]; } }",
        "last()",
        "[null]",
    ),
    (
        "function* echo() { try { return yield (yield 1) + 1; } catch (e) { yield e; } } \
         function* outer() { yield yield* echo(); }
         function talk() { const a = outer(), b = outer(); b.next(); \
          return [a.next(), a.next(5), a.next(9), b.throw('x')].map((step) => step.value); }",
        "talk()",
        r#"[1,6,9,"x"]"#,
    ),
    (
        "function read(fail) { try { fail(); } catch (e) { return [e.name, e.message, e.stack]; \
         } }",
        "[read(() => null.x),  \
         read(() => { throw new RangeError('mine'); })]",
        r#"[["TypeError","invalid operation",""],["RangeError","mine",""]]"#,
    ),
];

#[test]
fn keeps_the_meaning_of_code() {
    for (module, expression, expected) in CASES {
        assert_eq!(&evaluate(module, expression), expected, "{module} {expression}");
    }
}

#[test]
fn inexact_math_comes_from_the_engine() {
    let module = "const AT_LOAD = Math.sin(1e22); const cos = Math.cos;";
    let expression =
        "[AT_LOAD, [0.7].map(cos)[0], 1.1 ** 7.3, Math.atan2(1, -3), Math.hypot(1, 2, 3)]";
    let results: Vec<f64> = serde_json::from_str(&evaluate(module, expression)).unwrap();
    let hypot = libm::hypot(libm::hypot(1.0, 2.0), 3.0);
    assert_eq!(
        results,
        [libm::sin(1e22), libm::cos(0.7), libm::pow(1.1, 7.3), libm::atan2(1.0, -3.0), hypot]
    );
}

#[test]
fn every_inexact_function_is_the_one_it_names() {
    type Function = fn(f64) -> f64;
    let functions: [(&str, Function); 19] = [
        ("sin", libm::sin),
        ("cos", libm::cos),
        ("tan", libm::tan),
        ("asin", libm::asin),
        ("acos", libm::acos),
        ("atan", libm::atan),
        ("sinh", libm::sinh),
        ("cosh", libm::cosh),
        ("tanh", libm::tanh),
        ("asinh", libm::asinh),
        ("acosh", libm::acosh),
        ("atanh", libm::atanh),
        ("exp", libm::exp),
        ("expm1", libm::expm1),
        ("log", libm::log),
        ("log2", libm::log2),
        ("log10", libm::log10),
        ("log1p", libm::log1p),
        ("cbrt", libm::cbrt),
    ];
    let input = |name| if name == "acosh" { 1.3 } else { 0.3 };
    let calls = functions.map(|(name, _)| format!("Math.{name}({})", input(name))).join(", ");
    let results: Vec<f64> = serde_json::from_str(&evaluate("", &format!("[{calls}]"))).unwrap();
    assert_eq!(results, functions.map(|(name, function)| function(input(name))));
}

#[test]
fn math_random_is_the_rooms_generator() {
    let drawn = evaluate("", "[Math.random(), Math.random()]");
    assert_has(&drawn, &["[0."]);
    assert_eq!(drawn, evaluate("", "[world.random(), world.random()]"));
    assert_has(&evaluate("\nconst seed = Math.random();", "0"), &["rules.ts:2:", "rng(seed)"]);
}

#[test]
fn sorts_a_live_list() {
    let game = "import { defineGame, f } from 'tickroom';
        export const game = defineGame({ seats: 1, \
         shared: { all: f.list(f.struct({ n: f.u8() }), 9) } });";
    let rules = "export default { start({ shared }) {
        shared.all.push({ n: 3 }, { n: 1 }, { n: 2 });
        shared.all.sort((a, b) => a.n - b.n);
        console.log(shared.all.map((item) => item.n).join());
    } };";
    assert_eq!(play(&[("game.ts", game), ("rules.ts", rules)]), "1,2,3");
}

#[test]
fn sorts_more_items_than_a_call_takes_arguments() {
    let module =
        "const n = Array.from({ length: 70_000 }, (_, i) => 70_000 - i).sort((a, b) => a - b);";
    assert_eq!(evaluate(module, "[n.length, n[0], n[30_000], n[69_999]]"), "[70000,1,30001,70000]");
}
