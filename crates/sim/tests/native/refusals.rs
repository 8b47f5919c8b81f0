//! Code whose meaning the compiler cannot keep is left to the interpreter, with a line and a reason.

use crate::tables::Table;

const MODULE: &str = "
    function* countdown(n) { while (n > 0) yield n--; }
    class Faster extends Counter {}";

/// The trouble is on each program's second line.
const REFUSED: &[(&str, &str)] = &[
    (
        "const later = [];\nfor (let i = 0; i < 3; i++) later.push(() => i);\nsee(later[0]());",
        "a function that is stored",
    ),
    (
        "see(1);\nfor (let i = 0, first = () => i; i < 3; i++) see(first());",
        "a function in the head of a loop",
    ),
    ("const make = () => () => 1;\nsee(make() === make());", "comparing two functions"),
    ("const thing = { n: 1 };\ndelete thing.n;\nsee('n' in thing);", "`delete`"),
    ("const counts = {};\ncounts[args.suit] = 1;\nsee(counts.red);", "a Map is compiled"),
    (
        "const thing = { n: 1 }; if (args.flag) thing.m = 2;\nseeAll(Object.keys(thing));",
        "gains members",
    ),
    (
        "const thing = { n: 1 }; if (args.flag) thing.m = undefined;\nsee('m' in thing);",
        "keys are not known",
    ),
    ("see(1);\nsee({ valueOf: () => 4 } * 2);", "an object used as a number"),
    ("see(1);\nsee(`${[1, [2]]}`);", "an array used as a string"),
    ("see(1);\nsee(args.byte == '3');", "`==` between a number and a string"),
    ("see(1);\n[1, , 3].forEach(see);", "an array with holes"),
    ("see(1);\nsee({ get n() { return 1; } }.n);", "a getter or a setter"),
    ("see(1);\nsee({ __proto__: UNITS.red }.cost);", "`__proto__`"),
    ("see(1);\nfor (const n of countdown(3)) see(n);", "a generator"),
    ("see(1);\nsee(new Faster(2).add().count);", "a class that extends another"),
    ("see(1);\nsee(JSON.parse('[1]')[0]);", "`JSON`"),
    ("see(1);\nsee(String(2n ** 70n));", "a BigInt"),
    ("see(1);\nconsole.log(self.pos);", "console.log of an object"),
    ("see(1);\nconst [] = self.hand[9];", "names no item"),
    ("see(1);\nsee(args.suit.normalize());", "`.normalize` of a string"),
    (
        "for (const item of args.flag ? [1] : WORDS) {\nif (typeof item === 'string') see(twin); const twin = item + item; }",
        "`twin`, which is not set here",
    ),
    ("see(1);\nsee(early); const early = 1;", "`early`, which is not set here"),
    (
        "function make() { if (args.flag) return read; const late = args.byte * 2; throw new Error();\nfunction read() { return late; } }\nsee(make()());",
        "`late`, which is not set here",
    ),
];

#[test]
fn each_refusal_names_its_line_and_its_reason() {
    let sources: Vec<_> = REFUSED.iter().map(|(source, _)| *source).collect();
    Table { module: MODULE, ..Table::default() }.check(&sources, |at, trial| {
        // Each handler has a line before its program and one after it.
        let line = 3 + sources[..at].iter().map(|it| it.lines().count() + 2).sum::<usize>();
        let reason = trial.report.interpreted.as_ref().map(ToString::to_string);
        let is_right = |reason: &String| {
            reason.starts_with(&format!("rules.ts:{line}:")) && reason.contains(REFUSED[at].1)
        };
        (!reason.as_ref().is_some_and(is_right)).then(|| format!("line {line} has {reason:?}"))
    });
}

#[test]
fn what_throws_is_handed_over() {
    Table::default().hand_over(&[
        ("self.u8++; throw new Error(`no ${args.suit}`);", "Error: no"),
        ("try { see(self.hand[9].rank); } catch (error) { see(error.name); }", "TypeError"),
        ("self.pos.x = 1;", "TypeError"),
        ("PRIMES.push(17);", "TypeError"),
        ("PRIMES.push(...[]);", "TypeError"),
        ("PRICES.set('a', 1);", "cannot change"),
        ("const mine = [1]; self.numbers = mine; mine[0] = 2;", "TypeError"),
        ("self.numbers[9] = 1;", "RangeError"),
        ("for (;;) self.numbers.push(1);", "numbers"),
        ("self.suit = 'pink';", "takes one of"),
        ("see(world.tune.sped);", "sped"),
        ("const mob = world.spawn('mob'); world.despawn(mob); mob.u8 = 1;", "despawned"),
        ("see(Uint8Array(4).length);", "TypeError"),
    ]);
    Table { are_steps: true, ..Table::default() }.hand_over(&[
        ("see(world.all('mob')[0].secret);", "secret"),
        ("see(world.all('mob')[0].plan.length);", "plan"),
        ("see(self.verdict);", "verdict"),
        ("world.all('mob')[0].hand[0].rank = 1;", "step"),
        ("world.despawn(self);", "step"),
    ]);
}

#[test]
fn rare_values_and_items_that_have_moved_are_handed_over() {
    Table::default().hand_over(&[
        ("see(Math.floor((args.byte + 1) / 0));", "Infinity"),
        (
            "let product = 1; for (let n = 2; n < 25; n++) product *= n; see(product);",
            "6.204484017332394e+23",
        ),
        ("see(PRIMES[args.byte + 0.5]);", "undefined"),
        ("see((args.suit + 'ß').toUpperCase());", "SS"),
        (
            "const drawn = self.hand.shift() ?? card(2); self.pile.push(drawn); see(drawn.rank);",
            "number 2",
        ),
        (
            "const { hand } = self; [hand[0], hand[2]] = [hand[2], hand[0]]; see(hand[0].rank);",
            "number 4",
        ),
    ]);
}
