//! The examples and the benchmarks' games, in seeded play.

use std::path::Path;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use tickroom_engine::Simulation;
use tickroom_rules::Build;
use tickroom_sim::Crowd;

use crate::harness::{Counting, tick_both};

/// The interpreter is slow on the heavy games, so play ends at whichever of these comes first.
const MOST_TICKS: u32 = 3_000;
const MOST_UNITS: u64 = 30_000_000;

fn play(folder: &Path) {
    let build = Build::load(folder).unwrap_or_else(|error| panic!("{}", error.render_plain()));
    if build.schema.relay {
        return;
    }
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let (seed, counting) = (random.random(), Counting::new(&build, build.runner()));
    let mut rooms = [Box::new(counting.clone()), build.interpreter()]
        .map(|runner| Simulation::new(build.schema.clone(), runner, seed));
    let (mut crowd, mut units) = (Crowd::new(&build.schema, random), 0);
    while rooms[1].world().tick().0 < MOST_TICKS && units < MOST_UNITS {
        if rooms[1].world().tick().0 == 100 {
            build.hasten();
        }
        let records = crowd.records(rooms[1].world());
        if let Some(difference) = tick_both(&mut rooms, &records) {
            panic!("{folder:?} in {:?}:\n{difference}", rooms[1].world().tick());
        }
        units += rooms[1].output().work.rules.iter().sum::<u64>();
    }
    let ran = (0..build.handlers().len()).any(|handler| counting.runs(handler) > 0);
    assert!(ran, "{folder:?} did nothing");
    for (handler, report) in build.handlers().iter().enumerate() {
        let name = &report.name;
        if name.starts_with("steps.") || name.ends_with(".tick") || name.ends_with(".think") {
            let runs = counting.runs(handler);
            assert!(report.interpreted.is_none(), "{folder:?}: {report:?}");
            assert!(report.interpreted_runs * 100 <= runs, "{folder:?}: of {runs}, {report:?}");
        }
    }
}

#[test]
fn every_step_tick_and_think_runs_as_machine_code() {
    for parent in ["examples", "bench/games"] {
        let parent = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(parent);
        for entry in parent.read_dir().unwrap() {
            let folder = entry.unwrap().path();
            // That one is there to measure a room that needs the interpreter.
            if folder.is_dir() && !folder.ends_with("arena-vm") {
                play(&folder);
            }
        }
    }
}
