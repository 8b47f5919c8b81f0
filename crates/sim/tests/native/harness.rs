//! Makes many programs into the handlers of one build, and runs each in two rooms of its own: one
//! with machine code, and one with the interpreter alone.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use tickroom_engine::schema::columns::seat;
use tickroom_engine::{
    Context, Fault, Invocation, Layout, Outcome, Record, Rows, Runner, Seat, Simulation,
};
use tickroom_rules::{Build, HandlerReport};

/// How many ticks each program runs in, with other arguments in each.
const TICKS: usize = 4;

/// The statements of a command or a step, which have `self`, `args`, `world` and `game/library.ts`.
#[derive(Clone)]
pub struct Program {
    pub source: String,
    pub is_step: bool,
    /// For its arguments and its room.
    pub seed: u64,
}

pub struct Trial {
    pub report: HandlerReport,
    pub runs: u64,
    /// What the interpreter's room printed, and its faults.
    pub lines: Vec<String>,
    /// How the two rooms first differed.
    pub difference: Option<String>,
}

const IMPORTS: &str = "import { rng } from 'tickroom'; import { game } from './game'; \
    import { Counter, CURVES, EDGES, HUGE, LUCKY, MIXED, PRICES, PRIMES, ROWS, UNITS, V, WHOLES, \
    WORDS, area, bump, card, clamp, cycle, fibonacci, furnish, insert, isEven, see, seeAll, sum, \
    total, triple, twice, v } from './library';";

/// What every room starts with, and what hears its events. A player's name is their body's kind.
const RULES: &str = "
    start(world) {
      const mobs = [1, 2, 3].map((n) => world.spawn('mob', v(2 * n - 3, n, 0)));
      mobs[0].friend = mobs[1].id;
      [...mobs, world.shared].forEach(furnish);
      world.spawn('crate', v(4, 1, 0), { u8: -7, loot: 2 });
    },
    join(seat, world) { furnish(world.embody(seat, seat.name, v(0, 1 + 3 * seat.index, 0)), 4); },
    on: { deal({ card, numbers }) { console.log(card.name, card.tags.length, numbers[0]); } },
    kinds: { mob: { on: { poke(self, { by, force }) { self.f32 += force; self.friend = by; } } } },";

const MAPS: [&str; 2] = [
    r#"{ "bounds": { "min": [-9, -9], "max": [9, 9] }, "spots": { "start": [[1, 2], [-4, 0]] },
         "zones": { "home": { "circles": [{ "at": [0, 0], "radius": 3 }] } } }"#,
    r#"{ "bounds": { "min": [-9, 0, -9], "max": [9, 9, 9] },
         "spots": { "start": [[1, 2, 3], [-4, 1, 0]] },
         "zones": { "home": { "spheres": [{ "at": [0, 0, 0], "radius": 3 }] } } }"#,
];

/// `module` is more code for the files that hold the programs. The first program starts on line 2.
pub fn build(programs: &[Program], dimensions: usize, module: &str) -> Build {
    let (mut names, mut handlers) = ([Vec::new(), Vec::new()], [String::new(), String::new()]);
    for (at, Program { source, is_step, .. }) in programs.iter().enumerate() {
        let head = match is_step {
            true => "(self, args, world) {",
            false => "(_, args, world) { const self = world.nearest('hero', v(0, 0, 0));",
        };
        names[usize::from(*is_step)].push(format!("p{at}"));
        handlers[usize::from(*is_step)] += &format!("p{at}{head}\n{source}\n}},\n");
    }
    let ([command_names, walker_names], [commands, steps]) = (names, handlers);
    let batch = format!(
        "export const dimensions = {dimensions}, commandNames = {command_names:?}, \
         walkerNames = {walker_names:?};"
    );
    let steps = format!("{IMPORTS} export default game.steps({{ {steps} }});\n{module}");
    let rules = format!(
        "{IMPORTS} export default game.rules({{ commands: {{ {commands} }}, {RULES} }});\n{module}"
    );
    Build::from_files(&[
        ("game.ts", include_str!("game/game.ts")),
        ("library.ts", include_str!("game/library.ts")),
        ("map.json", MAPS[dimensions - 2]),
        ("batch.ts", &batch),
        ("steps.ts", &steps),
        ("rules.ts", &rules),
    ])
    .unwrap_or_else(|error| panic!("{}", error.render_plain()))
}

/// One runner for many rooms, since a VM is slow to make. It counts the runs of each handler.
#[derive(Clone)]
pub struct Counting {
    runner: Rc<RefCell<Box<dyn Runner>>>,
    runs: Rc<[Cell<u64>]>,
}

impl Counting {
    pub fn new(build: &Build, runner: Box<dyn Runner>) -> Counting {
        let runs = build.schema.handler_names.iter().map(|_| Cell::new(0)).collect();
        Counting { runner: Rc::new(RefCell::new(runner)), runs }
    }

    pub fn runs(&self, handler: usize) -> u64 {
        self.runs[handler].get()
    }
}

impl Runner for Counting {
    fn run(&mut self, invocation: Invocation, context: &mut Context<'_>) -> Outcome {
        self.runs[invocation.handler as usize].update(|runs| runs + 1);
        self.runner.borrow_mut().run(invocation, context)
    }
}

/// Runs a tick in a room and in its interpreted twin, and says how they differ.
pub fn tick_both(rooms: &mut [Simulation; 2], records: &[Record]) -> Option<String> {
    let [compiled, interpreted] = rooms.each_mut().map(|room| {
        let output = room.tick(records);
        [
            format!("logs {:?}", output.logs),
            format!("faults {:?}", output.faults),
            format!("{:?}", output.work),
            format!("{output:?}"),
            format!("hash {:x}", room.world().hash()),
        ]
    });
    let (compiled, interpreted) = compiled.iter().zip(&interpreted).find(|(a, b)| a != b)?;
    Some(format!("machine code: {compiled}\ninterpreter:  {interpreted}"))
}

/// Tries each program's whole version, and then its hasty one.
pub fn try_all(programs: &[Program], dimensions: usize, module: &str) -> Vec<Trial> {
    let build = build(programs, dimensions, module);
    let runners = [build.runner(), build.interpreter()].map(|it| Counting::new(&build, it));
    let play = |at: usize| play(&build, &runners, &format!("p{at}"), &programs[at]);
    let unhurried = Vec::from_iter((0..programs.len()).map(|at| play(at).1));
    build.hasten();
    let trial = |(at, earlier): (usize, Option<String>)| {
        let (name, (lines, difference)) = (format!("p{at}"), play(at));
        let difference = earlier.or(difference);
        let is_own = |handler: &String| handler.ends_with(&format!(".{name}"));
        let handler = build.schema.handler_names.iter().position(is_own).unwrap();
        let report = build.handlers().swap_remove(handler);
        Trial { report, runs: runners[0].runs(handler), lines, difference }
    };
    unhurried.into_iter().enumerate().map(trial).collect()
}

fn play(
    build: &Build,
    runners: &[Counting; 2],
    name: &str,
    program: &Program,
) -> (Vec<String>, Option<String>) {
    let (schema, mut random) = (&build.schema, ChaCha8Rng::seed_from_u64(program.seed));
    let seed = random.random();
    let mut rooms = runners.clone().map(|it| Simulation::new(schema.clone(), Box::new(it), seed));
    let join = |seat, name: &str| Record::Join {
        seat: Seat(seat),
        name: name.into(),
        options: schema.options.init(),
    };
    let mut records = vec![join(0, if program.is_step { name } else { "hero" }), join(1, "hero")];
    let mut lines = Vec::new();
    for _ in 0..=TICKS {
        if let Some(difference) = tick_both(&mut rooms, &records) {
            return (lines, Some(difference));
        }
        let output = rooms[1].output();
        let is_setup = |fault: &&Fault| matches!(&*fault.handler, "rules.start" | "rules.join");
        assert_eq!(output.faults.iter().find(is_setup), None);
        lines.extend(
            output.logs.iter().cloned().chain(output.faults.iter().map(|it| it.to_string())),
        );
        let (seat, args) = (Seat(0), arguments(&schema.input, &mut random));
        records = vec![match schema.commands.iter().position(|command| command.name == name) {
            Some(command) => Record::Command { seat, ticket: 0, command: command as u16, args },
            None => {
                let placement = rooms[1].world().seat(seat).unwrap().row.words[seat::PLACEMENT];
                let timing = Default::default();
                Record::Input { seat, placement: placement as u8, input: args, timing }
            }
        }];
    }
    (lines, None)
}

/// `real`, `int`, `word`, `byte`, `other`, `flag` and `suit`, as `game/game.ts` declares them.
fn arguments(layout: &Layout, random: &mut ChaCha8Rng) -> Rows {
    const WHOLES: [f64; 10] =
        [0.0, 1.0, -1.0, 3.0, -6.0, 100.0, 65537.0, 2147483647.0, -2147483648.0, 4294967295.0];
    let values = [
        f64::from(random.random_range(-32..32)) / 4.0,
        *WHOLES.choose(random).unwrap(),
        *WHOLES.choose(random).unwrap(),
        random.random_range(0..256).into(),
        random.random_range(0..256).into(),
        random.random_range(0..2).into(),
        random.random_range(0..3).into(),
    ];
    let mut row = layout.init();
    layout.store(0, &values, &mut row.words);
    row
}
