//! Compiled code stays within its stack, its arena and its time, and its memory goes with its build.

use crate::tables::Table;

#[test]
fn a_run_that_outgrows_a_bound_ends_as_in_the_interpreter() {
    Table::default().hand_over(&[
        ("const down = (n) => (n > 0 ? down(n - 1) + 1 : 0); see(down(480));", "number 480"),
        ("const down = (n) => down(n + 1) + 1; see(down(0));", "calls nest over 500 deep"),
        ("see(isEven(-1));", "calls nest over 500 deep"),
        ("for (;;) self.u8++;", "work units spent"),
        // A short loop does not look at the budget, so these must not pass for one.
        ("for (let i = 0; i < 9; i--) self.u8++;", "work units spent"),
        (
            "for (let a = 0; a < 64; a++) for (let b = 0; b < 64; b++) for (let c = 0; c < 64; c++) \
             for (let d = 0; d < 64; d++) for (let e = 0; e < 64; e++) for (let f = 0; f < 64; f++) \
             for (let g = 0; g < 64; g++) self.u8++;",
            "work units spent",
        ),
        ("const all = []; for (;;) all.push({ n: all.length });", "work units spent"),
        // In the arena, each byte takes a word.
        ("see(new Uint8Array(...[5e6]).length);", "number 5000000"),
        ("let all = 0; for (let i = 0; i < 50; i++) all += new Uint8Array(1e5, 0).length; see(all);", "number 5000000"),
        ("see(new Uint8Array(-1 - args.byte).length);", "RangeError"),
        ("const far = [1]; far[2 ** 31 + args.byte] = 2; see(far.length > 2 ** 31);", "true"),
        ("let text = args.suit; while (text.length < 9e6) text += text; see(text.length > 9e6);", "true"),
        ("let text = args.suit; for (;;) text += text;", "out of memory"),
        ("let text = args.suit; while (text.length < 2000) text += text; console.log(text);", "e"),
    ]);
}

#[test]
fn a_run_within_the_bounds_stays_in_machine_code() {
    Table::default().run_natively(&[
        "const down = (n) => (n > 0 ? down(n - 1) + 1 : 0); see(down(350));",
        "see(new Float64Array(1e6).fill(1).length);",
        "for (const at of WHOLES) seeAll([PRIMES[at], [1, 2][at], self.numbers[at], new Int8Array(2)[at]]);",
    ]);
}

/// The interpreter has a time limit for such work. These would take it well under that.
#[test]
fn work_that_no_unit_pays_for_is_bounded() {
    Table::default().hand_over(&[
        (
            "const open = new Set(); for (let i = 0; i < 2e4; i++) { open.add(i); for (const n of open) open.delete(n); } see(open.size);",
            "number 0",
        ),
        (
            "let text = args.suit; while (text.length < 3e5) text += text; \
             const other = 'z' + text; let less = 0; \
             for (let i = 0; i < 2e3; i++) less += text < other; see(less);",
            "number 2000",
        ),
    ]);
}

#[test]
fn large_tables_compile_and_a_sprawling_handler_does_not() {
    let module = "
        const TILES = Array.from({ length: 20_000 }, (_, at) => ({ at, name: `tile ${at}` }));
        const NAMES = new Set(TILES.map(({ name }) => name));
        const eight = (inner) => (n) => inner(n) + inner(n + 1) + inner(n + 2) + inner(n + 3)
          + inner(n + 4) + inner(n + 5) + inner(n + 6) + inner(n + 7);
        const sprawl = eight(eight(eight(eight(eight(triple)))));";
    let table = Table { module, ..Table::default() };
    table.run_natively(&["see(NAMES.has(TILES[args.byte * 70].name));"]);
    table.check(&["see(sprawl(args.real));"], |_, trial| {
        let reason = trial.report.interpreted.as_ref();
        let is_refused = reason.is_some_and(|reason| reason.what.contains("too large"));
        (!is_refused).then(|| format!("{reason:?}"))
    });
}
