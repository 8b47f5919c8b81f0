//! Builds a game from a few lines of TypeScript, and runs it with no network.

use std::sync::Arc;

use tickroom_engine::schema::columns::seat;
use tickroom_engine::{
    Layout, Record, RestoreError, Rows, Schema, Seat, Simulation, Span, TickOutput,
};
use tickroom_rules::Build;

/// The insides of a game's files. It has four seats unless it declares otherwise.
#[derive(Clone, Copy, Default)]
pub struct Game<'a> {
    pub declares: &'a str,
    pub rules: &'a str,
    pub steps: &'a str,
    pub map: &'a str,
    /// Functions for the rules to call.
    pub helpers: &'a str,
}

/// Statements whose last is an expression, and how `console.log` prints its value. Or `throws `
/// and a part of the error. The code has `world`, `shared`, `seat` and the seat's body, `self`.
pub type Case<'a> = (&'a str, &'a str);

impl Game<'_> {
    /// The helpers follow the rules, so that the rules start on line 3 of their file.
    pub fn try_build(self) -> Result<Build, String> {
        let Game { declares, rules, steps, map, helpers } = self;
        let map_key = if map.is_empty() { "" } else { "map: './map.json'," };
        let game = format!(
            "import {{ defineGame, f }} from 'tickroom';\n\
             export const game = defineGame({{ seats: 4, {map_key}\n{declares}\n}});"
        );
        let module = |name: &str, handlers: &str| {
            format!(
                "import {{ game }} from './game';\nexport default game.{name}({{\n{handlers}\n}});"
            )
        };
        let (rules, steps_file) = (module("rules", rules) + helpers, module("steps", steps));
        let mut files = vec![("game.ts", &*game), ("rules.ts", &rules)];
        files.extend((!steps.is_empty()).then_some(("steps.ts", &*steps_file)));
        files.extend((!map.is_empty()).then_some(("map.json", map)));
        Build::from_files(&files).map_err(|error| error.render_plain())
    }

    pub fn build(self) -> Build {
        self.try_build().unwrap_or_else(|error| panic!("{error}"))
    }

    pub fn open(self) -> Room {
        Room::new(&self.build(), 1)
    }

    /// Runs each case as the room's `tick`, in the first tick of a new room with one player.
    #[track_caller]
    pub fn check(self, cases: &[Case]) {
        let rules = format!("{}\ntick(world) {{ {} }}", self.rules, run_case(cases));
        check_cases(&Game { rules: &rules, ..self }.build(), cases);
    }

    /// As `check`, but in the step of the kind `hero`.
    #[track_caller]
    pub fn check_in_step(self, cases: &[Case]) {
        let steps = format!("hero(_, input, world) {{ {} }}", run_case(cases));
        check_cases(&Game { steps: &steps, ..self }.build(), cases);
    }
}

/// One build serves a whole table: the player's name says which case to run.
fn run_case(cases: &[Case]) -> String {
    let function = |(code, _): &Case| match code.rsplit_once(';') {
        Some((statements, last)) => format!("() => {{ {statements}; return ({last}); }},\n"),
        None => format!("() => ({code}),\n"),
    };
    let functions: String = cases.iter().map(function).collect();
    format!(
        "const {{ shared, seats: [seat] }} = world; const self = seat.body;\n\
         console.log([\n{functions}][seat.name]());"
    )
}

#[track_caller]
fn check_cases(build: &Build, cases: &[Case]) {
    let mut failures = String::new();
    for (number, (code, expected)) in cases.iter().enumerate() {
        let actual = Room::new(build, 1).join(0, &number.to_string()).tick().join("\n");
        let passes = match expected.strip_prefix("throws ") {
            Some(error) => actual.contains(" threw at tick 1: ") && actual.contains(error),
            None => actual == *expected,
        };
        if !passes {
            failures += &format!("\n{code}\n  expected: {expected}\n  actual:   {actual}");
        }
    }
    assert!(failures.is_empty(), "{failures}");
}

/// A simulation, and the records for its next tick. Values are given as the engine streams them.
pub struct Room {
    pub simulation: Simulation,
    /// The same room with no compiled code. Each tick must come out alike in both.
    twin: Simulation,
    schema: Arc<Schema>,
    records: Vec<Record>,
}

fn row(layout: &Layout, mut values: &[f64]) -> Rows {
    Rows::parse(layout, &Span::whole(layout), &mut values).unwrap()
}

impl Room {
    pub fn new(build: &Build, seed: u8) -> Room {
        let simulation = Simulation::new(build.schema.clone(), build.runner(), [seed; 32]);
        let twin = Simulation::new(build.schema.clone(), build.interpreter(), [seed; 32]);
        Room { simulation, twin, schema: build.schema.clone(), records: Vec::new() }
    }

    /// This room, saved and then opened under a build.
    pub fn restored(&self, build: &Build) -> Result<Room, RestoreError> {
        let save = self.simulation.save(Vec::new()).concat();
        let (simulation, _) = Simulation::restore(build.schema.clone(), build.runner(), &save)?;
        let (twin, _) = Simulation::restore(build.schema.clone(), build.interpreter(), &save)?;
        Ok(Room { simulation, twin, schema: build.schema.clone(), records: Vec::new() })
    }

    pub fn record(&mut self, record: Record) -> &mut Room {
        self.records.push(record);
        self
    }

    pub fn join(&mut self, seat: u16, name: &str) -> &mut Room {
        let options = self.schema.options.init();
        self.record(Record::Join { seat: Seat(seat), name: name.into(), options })
    }

    pub fn join_with(&mut self, seat: u16, name: &str, options: &[f64]) -> &mut Room {
        let options = row(&self.schema.options, options);
        self.record(Record::Join { seat: Seat(seat), name: name.into(), options })
    }

    pub fn leave(&mut self, seat: u16) -> &mut Room {
        self.record(Record::Leave { seat: Seat(seat) })
    }

    pub fn command(&mut self, seat: u16, name: &str, args: &[f64]) -> &mut Room {
        let command = self.schema.commands.iter().position(|known| known.name == name).unwrap();
        let args = row(&self.schema.commands[command].layout, args);
        self.record(Record::Command { seat: Seat(seat), ticket: 0, command: command as u16, args })
    }

    /// Input from a player who has seen the last tick.
    pub fn input(&mut self, seat: u16, values: &[f64]) -> &mut Room {
        let (seat, input) = (Seat(seat), row(&self.schema.input, values));
        let placement = self.simulation.world().seat(seat).unwrap().row.words[seat::PLACEMENT];
        self.record(Record::Input {
            seat,
            placement: placement as u8,
            input,
            timing: Default::default(),
        })
    }

    pub fn output(&mut self) -> &TickOutput {
        let records = std::mem::take(&mut self.records);
        let [compiled, interpreted] = [&mut self.simulation, &mut self.twin].map(|room| {
            let output = format!("{:?}", room.tick(&records));
            (output, room.world().hash())
        });
        assert_eq!(compiled, interpreted, "machine code and the interpreter differ");
        self.simulation.output()
    }

    /// Runs a tick, and returns what it printed, then its faults' first lines, then its replies.
    pub fn tick(&mut self) -> Vec<String> {
        let TickOutput { logs, faults, replies, .. } = self.output();
        let faults = faults.iter().map(|fault| fault.to_string().lines().take(1).collect());
        let replies = replies.iter().map(|reply| format!("-> {:?}", reply.verdict));
        logs.iter().cloned().chain(faults).chain(replies).collect()
    }

    #[track_caller]
    pub fn expect(&mut self, lines: &[&str]) {
        assert_eq!(self.tick(), lines, "in {:?}", self.simulation.world().tick());
    }

    /// Runs up to and including tick `last`. Each line starts with the number of its tick.
    #[track_caller]
    pub fn expect_until(&mut self, last: u32, lines: &[&str]) {
        let mut actual = Vec::new();
        for tick in self.simulation.world().tick().0 + 1..=last {
            actual.extend(self.tick().iter().map(|line| format!("{tick}: {line}")));
        }
        assert_eq!(actual, lines);
    }
}
