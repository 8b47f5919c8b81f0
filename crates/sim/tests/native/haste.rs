//! A handler's hasty version: its unrolled loops, its run of writes to a list, and its rare ways.

use std::time::{Duration, Instant};

use tickroom_engine::{Record, Seat, Simulation};
use tickroom_rules::Build;

use crate::harness::{Trial, tick_both};
use crate::tables::Table;

/// Each ends with its hasty version in use, or given up for the whole one, and never needs the interpreter.
#[track_caller]
fn check(module: &str, is_hasty: bool, sources: &[&str]) {
    Table { module, ..Table::default() }.check(sources, |_, Trial { report, lines, .. }| {
        let is_right = report.is_hasty == is_hasty && report.interpreted_runs == 0;
        (!is_right || lines.is_empty()).then(|| format!("{report:?}: {:?}", lines.last()))
    });
}

#[test]
fn a_busy_handler_turns_hasty_by_itself_and_back_at_its_first_rare_way() {
    let game = "import { defineGame, f } from 'tickroom';
        export const game = defineGame({ seats: 1, shared: { cells: f.list(f.u32(), 9) }, commands: { cut: {} } });";
    let rules = "import { game } from './game';
        export default game.rules({
          start(world) { world.shared.cells = [1, 2, 3, 4]; },
          commands: { cut(_, __, world) { world.shared.cells.pop(); } },
          tick({ shared: { cells } }) { for (let x = 0; x < 4; x++) cells[x] = (cells[x] ?? 0) + x; },
        });";
    let build = Build::from_files(&[("game.ts", game), ("rules.ts", rules)]).unwrap();
    let mut rooms = [build.runner(), build.interpreter()]
        .map(|runner| Simulation::new(build.schema.clone(), runner, [0; 32]));
    let report = || build.handlers().into_iter().find(|it| it.name == "rules.tick").unwrap();
    let started = Instant::now();
    while !report().is_hasty {
        assert_eq!(tick_both(&mut rooms, &[]), None);
        assert!(started.elapsed() < Duration::from_secs(120), "it never turned hasty");
    }
    assert!(rooms[0].world().tick().0 > 100, "it was made before it was needed");
    assert_eq!((tick_both(&mut rooms, &[]), report().is_hasty), (None, true));

    let (seat, options) = (Seat(0), build.schema.options.init());
    let cut = Record::Command {
        seat,
        ticket: 0,
        command: 0,
        args: build.schema.commands[0].layout.init(),
    };
    assert_eq!(
        tick_both(&mut rooms, &[Record::Join { seat, name: "A".into(), options }, cut]),
        None
    );
    assert_eq!((report().is_hasty, report().interpreted_runs), (false, 0));
}

#[test]
fn a_rare_way_in_a_loop_stays_in_machine_code_and_nothing_happens_twice() {
    check(
        "",
        false,
        &[
            "self.u8++; see(world.random()); for (let i = 0; i < 6; i++) see(self.numbers[i]); see(self.u8);",
            "for (let i = 0; i < 7; i++) self.numbers[i] = i * args.byte; seeAll(self.numbers);",
            "const all = [1, args.byte]; for (let i = -1; i <= args.byte % 3; i++) see(all[i]);",
            "for (let i = 0; i < 3; i++) { world.spawn('mob'); see(self.numbers[i + 2]); }",
        ],
    );
}

#[test]
fn a_short_loop_turns_as_a_long_one_does() {
    let module = "const WIDTH = 3, NONE = -0, HALF = 2.5;";
    check(
        module,
        true,
        &[
            "for (let x = 0; x < WIDTH; x++) { if (x === args.byte % 4) continue; see(self.numbers[x]); }",
            "for (let x = -2; x <= 1; x++) { see(self.numbers[x + 2] * x); if (self.numbers[x + 2] > 6) break; }",
            "for (let x = NONE; x < 2; x++) { see(1 / x); see(self.numbers[1]); }",
            "for (let x = -0; x < HALF; x++) { see(1 / x); see(self.numbers[1]); }",
            "let end = 4; for (let x = 0; x < end; x++) { see(self.numbers[x]); end -= args.byte & 1; }",
            "for (let x = 0, y = 9; x < 3; x++) see(self.numbers[x] + y--);",
            "rows: for (let y = 0; y < 2; y++) for (let x = 0; x < 2; x++) { \
         try { if (self.numbers[2 * y + x] < 0) continue rows; see(x); } finally { see(y); } }",
            "const upTo = (end) => { for (let x = 0; x < end; x++) if (self.numbers[x] > 6) return x; }; \
         see(upTo(2)); see(upTo(4)); see(upTo(args.byte % 5));",
            "const all = []; for (let x = 0; x < 3; x++) all.push({ n: self.numbers[x] }); all[0].n++; seeAll(all.map((it) => it.n));",
        ],
    );
}

#[test]
fn a_list_is_looked_at_again_after_whatever_may_have_changed_it() {
    let between = [
        "self.numbers.push(5, 6, 7, 8, 9);",
        "if (args.flag) self.numbers.unshift(x);",
        "self.numbers = [x, 2, 3, 4, 5, 6, 7];",
        "world.shared.numbers[x] = 1;",
        "self.numbers.length = 3;",
        "self.grid[0][0] += 1;",
        "self.hand[0].tags.length = 0;",
        "self.aim = { x, y: 1, z: 0 };",
        "for (let i = 0; i < args.byte % 3; i++) { self.numbers[0]++; self.numbers.splice(1, 1, i); }",
        "const grow = (n) => n > 0 && (self.numbers[0]++, grow(n - 1), self.numbers.splice(0, 1, n)); grow(args.byte % 3);",
    ];
    let programs = between.map(|between| {
        format!(
            "self.numbers.length = 3; seeAll(self.numbers); for (let x = 0; x < 2; x++) {{ \
             self.numbers[x] += 2; {between} self.numbers[self.numbers.length - 1] = x; }} seeAll(self.numbers);"
        )
    });
    check("", true, &programs.each_ref().map(String::as_str));
}
