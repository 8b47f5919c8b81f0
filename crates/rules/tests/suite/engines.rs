//! A script gives the same results for the same units in V8 as in QuickJS. Needs `node`.

use std::cell::Cell;
use std::process::Command;
use std::rc::Rc;

use serde_json::{Value, json};
use tickroom_engine::{Context, Invocation, Outcome, Runner, Simulation, limits};

use crate::{build, lowering, metering, rules};

/// Notes the units that a script counted and whether it threw.
struct Recorder(Box<dyn Runner>, Rc<Cell<(u32, bool)>>);

impl Runner for Recorder {
    fn run(&mut self, invocation: Invocation, context: &mut Context<'_>) -> Outcome {
        let outcome = self.0.run(invocation, context);
        self.1.set((outcome.units, outcome.thrown.is_some()));
        outcome
    }
}

/// Runs each `rules.ts` in both engines. None may need an answer from the game's engine.
#[track_caller]
fn check(cases: impl IntoIterator<Item = String>) {
    let (mut sources, mut scripts, mut expected) = (Vec::new(), Vec::new(), Vec::new());
    for source in cases {
        let build = build(&[("rules.ts", &source)]).unwrap();
        let recorded = Rc::default();
        let recorder = Recorder(build.runner(), Rc::clone(&recorded));
        let mut simulation = Simulation::new(build.schema.clone(), Box::new(recorder), [0; 32]);
        let logs = &simulation.tick(&[]).logs;
        let (units, threw) = recorded.get();
        expected.push(json!({ "logs": logs, "units": units, "threw": threw }));
        scripts.push(json!({ "script": build.host_script, "shapes": build.shapes }));
        sources.push(source);
    }

    let actual = run_in_v8(&scripts);
    assert_eq!(actual.len(), expected.len());
    for ((actual, expected), source) in actual.iter().zip(&expected).zip(&sources) {
        assert_eq!(actual, expected, "{source}");
    }
}

fn run_in_v8(scripts: &[Value]) -> Vec<Value> {
    let input = tempfile::NamedTempFile::new().unwrap();
    let job = json!({ "budget": limits::HANDLER_UNITS, "scripts": scripts });
    std::fs::write(&input, job.to_string()).unwrap();
    let harness = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/suite/run-in-v8.mjs");
    let node = Command::new("node").arg(harness).arg(input.path()).output().expect("node runs");
    assert!(node.status.success(), "{}", String::from_utf8_lossy(&node.stderr));
    serde_json::from_slice(&node.stdout).unwrap()
}

#[test]
fn a_minified_step_does_what_the_hosts_does() {
    let game = "import { defineGame } from 'tickroom';
        export const game = defineGame({ seats: 2, kinds: { ball: {} } });";
    let names = (
        "function outer() { const inner = () => {}; return inner.name; } class Shot {}",
        "[outer.name, outer(), Shot.name]",
    );
    let library = ("import * as sdk from 'tickroom';", "[Object.keys(sdk), sdk.rng(1).next()]");
    let cases = lowering::CASES.iter().map(|(module, expression, _)| (*module, *expression));
    let (mut sources, mut scripts) = (Vec::new(), Vec::new());
    for (module, expression) in cases.chain([names, library]) {
        let steps = format!(
            "{module}\nexport default {{ ball() {{ console.log(JSON.stringify({expression})); }} }};"
        );
        let build = build(&[("game.ts", game), ("steps.ts", &steps)]).unwrap();
        let both = [&build.host_script, &build.steps_script];
        scripts.extend(both.map(|script| json!({ "script": script, "shapes": build.shapes })));
        sources.push(steps);
    }
    let outcomes = run_in_v8(&scripts);
    for (pair, source) in outcomes.chunks(2).zip(&sources) {
        assert_eq!(pair[0]["threw"], false, "{source}");
        assert_eq!(pair[0], pair[1], "{source}");
    }
}

#[test]
fn results_and_units_agree() {
    let cases = lowering::CASES.iter();
    check(cases.map(|(module, expression, _)| rules(module, expression)));
}

#[test]
fn stops_agree() {
    check(
        metering::ENDLESS
            .iter()
            .map(|body| rules(&format!("function work() {{ {body} }}"), "work()")),
    );
}

#[test]
fn depth_limits_agree() {
    check(metering::BOTTOMLESS.iter().map(|module| rules(module, "down()")));
}

#[test]
fn an_inconsistent_comparator_gives_one_order() {
    let module = "import { rng } from 'tickroom';
        const shuffle = (dice) => Array.from({ length: 99 }, (_, \
         i) => i).sort(() => dice.next() - 0.5);";
    check([rules(module, "shuffle(rng(1))")]);
}

#[test]
fn freezing_leaves_the_pages_built_ins_alone() {
    check([rules("const held = [Math.abs, parseInt, Number.isInteger, [].map, new Map()];", "0")]);
}
