//! What the build refuses, and what it must not.

use crate::{assert_has, evaluate, play, rules};

/// Each case is a line of code, the part of it to point at, and a word of the remedy.
#[track_caller]
fn check(cases: &[(&str, &str, &str)]) {
    for (line, culprit, remedy) in cases {
        let error = evaluate(&format!("// The first line.\n{line}"), "0");
        let column = line.find(culprit).expect("the culprit is in the line") + 1;
        assert_has(&error, &[&format!("rules.ts:2:{column}: "), &format!("2 | {line}")]);
        assert_has(error.split_once("help: ").expect("a remedy").1, &[remedy]);
    }
}

#[test]
fn refuses_the_world_outside() {
    check(&[
        ("const now = () => Date.now();", "Date", "world.tick"),
        ("const now = () => new Date();", "Date", "world.tick"),
        ("const now = () => performance.now();", "performance", "world.tick"),
        ("const later = () => setTimeout(later, 5);", "setTimeout", "world.after"),
        ("const often = () => setInterval(often, 5);", "setInterval", "world.after"),
        ("const line = () => new WebSocket('');", "WebSocket", "command"),
        ("const get = () => fetch('scores');", "fetch", "command"),
        ("const id = () => crypto.randomUUID();", "crypto", "world.random"),
        ("const inPage = typeof window;", "window", "view"),
        ("const here = import.meta.url;", "import", "view"),
        ("const typo = () => wrld.tick;", "wrld", "spelling"),
    ]);
}

#[test]
fn refuses_async_code() {
    check(&[
        ("async function wait() {}", "async", "world.after"),
        ("const wait = async () => 1;", "async", "world.after"),
        ("const one = await 1;", "await", "world.after"),
        ("for await (const one of []) {}", "for", "world.after"),
        ("const one = Promise.resolve(1);", "Promise", "world.after"),
        ("const load = () => import('./game');", "import", "top of the file"),
    ]);
}

#[test]
fn refuses_what_engines_disagree_on() {
    check(&[
        ("const one = eval('1');", "eval", "function"),
        ("const make = new Function('');", "Function", "function"),
        ("const seen = new WeakMap();", "WeakMap", "Map"),
        ("const seen = new WeakRef({});", "WeakRef", "Map"),
        ("const seen = new WeakSet();", "WeakSet", "Set"),
        ("const watch = new FinalizationRegistry(isNaN);", "Finalization", "Map"),
        ("const word = /a+/;", "/a", "includes"),
        ("const word = new RegExp('a');", "RegExp", "includes"),
        ("const order = 'a'.localeCompare('b');", "localeCompare", "view"),
        ("const text = (1).toLocaleString();", "toLocaleString", "view"),
        ("const loud = 'i'.toLocaleUpperCase();", "toLocaleUpperCase", "view"),
        ("const format = new Intl.NumberFormat();", "Intl", "view"),
        ("const copy = structuredClone({});", "structuredClone", "..."),
        ("function close(it) { using held = it; }", "using", "finally"),
        ("class Unit { accessor hp = 1; }", "accessor", "getters"),
    ]);
}

#[test]
fn refuses_module_variables_that_handlers_change() {
    check(&[
        ("let count = 0; const next = () => count++;", "count", "field"),
        ("var last; function note(it) { last = it; }", "last", "field"),
        ("let best; function keep(all) { [best] = all; }", "best", "field"),
        ("let ids = 0; class Unit { id = ids++; }", "ids", "field"),
        ("const all = []; { let n = 0; all.push(() => (n += 1)); }", "n = 0", "field"),
    ]);
}

#[test]
fn refuses_routes_round_it() {
    check(&[
        ("const all = globalThis;", "globalThis", "view"),
        ("const make = (() => {}).constructor;", "constructor", "instanceof"),
        ("const make = []['constructor'];", "'constructor", "instanceof"),
        ("const make = [][`constructor`];", "`constructor", "instanceof"),
        ("const { constructor: make } = [];", "constructor", "instanceof"),
        ("const base = [].__proto__;", "__proto__", "instanceof"),
        ("const base = Object.getPrototypeOf([]);", "Object", "instanceof"),
        ("const sort = Array.prototype.sort;", "Array", "instanceof"),
        ("const base = Reflect.get([], 'a');", "Reflect", "instanceof"),
        ("const sorted = [].sort.call([]);", "[]", "items.sort"),
        ("const M = Math;", "Math", "Math.name"),
        ("const { sin } = Math;", "Math", "Math.name"),
        ("const wave = Math['sin'];", "Math", "Math.name"),
        ("const copy = { ...Math };", "Math", "Math.name"),
        ("const sum = Math.sumPrecise([]);", "Math", "sqrt"),
        ("class List extends Array {}", "Array", "Array.name"),
        ("Math.abs = () => 0;", "Math", "your own"),
        ("Math.abs.calls = 0;", "Math", "your own"),
        ("delete Math.abs;", "Math", "your own"),
        ("isNaN = () => false;", "isNaN", "your own"),
        ("const out = $link;", "$link", "declare"),
        ("const out = arguments[0];", "arguments", "declare"),
        ("const refill = () => ($$units = 1e9);", "$$units", "declare"),
        ("function free($$units) {}", "$$units", "rename"),
        ("const $link = 1;", "$link", "rename"),
        ("import { openRoom } from 'tickroom/other'; openRoom();", "'tickroom", "tickroom/client"),
    ]);
}

#[test]
fn checks_packages_and_steps_like_the_rules() {
    let error = play(&[
        ("rules.ts", &rules("import { now } from 'clock';", "now()")),
        ("node_modules/clock/index.js", "export const now = () => Date.now();"),
    ]);
    assert_has(&error, &["node_modules/clock/index.js:1:26", "`Date`"]);
    let error = play(&[("steps.ts", "export default { runner: () => Date.now() };")]);
    assert_has(&error, &["steps.ts:1:32", "`Date`"]);
}

#[test]
fn allows_the_rest_of_typescript() {
    let cases = [
        ("enum Suit { Clubs, Hearts }", "[Suit.Hearts, Suit[0]]", r#"[1,"Clubs"]"#),
        ("const enum Side { Left = 'l' }", "Side.Left", r#""l""#),
        ("namespace Cards { export const count = 52; }", "Cards.count", "52"),
        ("class A { constructor(public hp: number) {} }", "new A(3)", r#"{"hp":3}"#),
        ("class A { #n = 1; up() { return ++this.#n; } }", "new A().up()", "2"),
        (
            "class A { n() { return 1; } } class B extends A { n() { return super.n() + 1; } }",
            "new B().n()",
            "2",
        ),
        (
            "class Foul extends Error { constructor() { super('x'); } }",
            "new Foul().message",
            r#""x""#,
        ),
        ("function* two() { yield 1; yield* [2]; }", "[...two()]", "[1,2]"),
        ("function count() { return arguments.length; }", "count(1, 2)", "2"),
        ("let total = 0; for (const n of [1, 2]) total += n;", "total", "3"),
        ("let total = 0; [1, 2].forEach((n) => (total += n));", "total", "3"),
        ("let fixed = 4;", "fixed", "4"),
        ("const Date = { now: () => 5 };", "Date.now()", "5"),
        ("const pick = (Math) => Math.sin;", "pick({ sin: 2 })", "2"),
        ("type When = Date; let at: Promise<When> | undefined;", "at ?? 1", "1"),
        ("const pile = { stack: [1], search: () => 2 };", "[pile.stack, pile.search()]", "[[1],2]"),
        ("const name$1 = 1, $ = 2, _ = 3;", "name$1 + $ + _", "6"),
        ("", "['1', ''].filter(Boolean).map(Number)", "[1]"),
        ("", "Object.prototype.hasOwnProperty.call({ a: 1 }, 'a')", "true"),
        ("", "typeof Symbol", r#""function""#),
        ("class A { static all = []; static { A.all.push(1); } }", "A.all", "[1]"),
        (
            "abstract class A { abstract n: number; declare m: 1; } declare const gone: 1;",
            "new A()",
            "{}",
        ),
        ("function twice(n: 1): 2; function twice(n) { return n * 2; }", "twice(1)", "2"),
        ("const tag = (parts, n) => parts.raw[0] + n;", "tag`a${1}`", r#""a1""#),
        (
            "function pick(n) { switch (n) { case 1: const [a] = [n]; return () => a; } }",
            "pick(1)()",
            "1",
        ),
        (
            "function keys(o) { const all = []; for (const key in o) all.push(key); return all; }",
            "keys({ b: 1, a: 1 })",
            r#"["b","a"]"#,
        ),
        (
            "const rest = ({ a, ...others }, ...more) => [others, Math.max(...more)];",
            "rest({ a: 1, b: 2 }, 3, 4)",
            r#"[{"b":2},4]"#,
        ),
        ("", "JSON.parse('[1]') instanceof Array", "true"),
        ("", "String(2n ** 70n)", r#""1180591620717411303424""#),
        ("", "[...new Uint8Array(2).fill(300)]", "[44,44]"),
    ];
    for (module, expression, expected) in cases {
        assert_eq!(evaluate(module, expression), expected, "{module} {expression}");
    }
}

#[test]
fn freezes_whatever_modules_made() {
    let counter = "const next = (() => { let n = 0; return () => ++n; })();";
    let cases = [
        ("const seen = [];", "seen.push(1)"),
        ("const tune = { deep: [{ n: 1 }] };", "tune.deep[0].n++"),
        ("const seen = new Map();", "seen.set(1, 1)"),
        ("const seen = new Set([1]);", "seen.clear()"),
        ("const seen = new Map([[1, []]]);", "seen.get(1).push(1)"),
        ("function tally() {}", "(tally.count = 1)"),
        ("class Unit { static made = 0; }", "Unit.made++"),
        ("class A { #n = 0; up() { this.#n++; } } const a = new A();", "a.up()"),
        ("class A { #all = []; add() { this.#all.push(1); } } const a = new A();", "a.add()"),
        ("class A { static #all = []; static add() { A.#all.push(1); } }", "A.add()"),
        ("import { rng } from 'tickroom'; const bag = rng(1);", "bag.next()"),
        (counter, "next()"),
        (
            "const last = (() => { let n; function set() { for (n of [1]); } return set; })();",
            "last()",
        ),
        ("const memo = (all) => (n) => all.push(n); const add = memo([]);", "add(1)"),
        (
            "function memo() { const all = new Set(); return (n) => all.add(n); } \
             const add = memo();",
            "add(1)",
        ),
        ("const adds = []; for (const all of [[]]) adds.push(() => all.push(1));", "adds[0]()"),
    ];
    for (module, expression) in cases {
        assert_has(&evaluate(module, expression), &["threw", "TypeError", "at rules.ts:"]);
    }
    assert_eq!(evaluate("const make = () => { let n = 0; return () => ++n; };", "make()()"), "1");
}

#[test]
fn refuses_module_values_that_cannot_be_frozen() {
    let error = evaluate("\nconst scratch = { cells: new Uint8Array(4) };", "0");
    assert_has(&error, &["rules.ts:2:", "typed array", "Array.from"]);
    let error = evaluate("function* count() { yield 1; }\nconst ids = count();", "0");
    assert_has(&error, &["rules.ts:2:", "iterator"]);
    let table = "function table() { const t = new Uint8Array(2); \
     [0, 1].forEach((i) => (t[i] = i)); \
                 return Array.from(t); } const TABLE = table();";
    assert_eq!(evaluate(table, "TABLE"), "[0,1]");
}

#[test]
fn the_vm_has_no_eval_for_code_that_gets_round_the_checker() {
    let outcome = evaluate("const key = 'construc' + 'tor';", "(() => {})[key]('return 1')()");
    assert_has(&outcome, &["threw", "eval is not supported"]);
}
