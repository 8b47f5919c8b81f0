//! `record GAME OUT`: runs 10,000 ticks of seeded random records through a game as the server
//! does, and prints the state's hash. It leaves in `OUT` what a browser needs to do the same.

use std::error::Error;
use std::path::PathBuf;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use tickroom_engine::{Record, Simulation};
use tickroom_room::replay::Tape;
use tickroom_rules::Build;
use tickroom_sim::Crowd;

const TICKS: usize = 10_000;

fn main() -> Result<(), Box<dyn Error>> {
    let paths: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let [game, out] = &paths[..] else { return Err("usage: record GAME OUT".into()) };
    let build = Build::load(game).map_err(|error| error.render_plain())?;

    let mut random = ChaCha8Rng::seed_from_u64(1);
    let seed: [u8; 32] = random.random();
    let mut simulation = Simulation::new(build.schema.clone(), build.runner(), seed);
    let mut crowd = Crowd::new(&build.schema, random);
    let (mut tape, mut effects) = (Tape::from_seed(&mut simulation, seed), 0);
    for _ in 0..TICKS {
        let records = crowd.records(simulation.world());
        effects += simulation.tick(&records).effects.len();
        let inputs = records.into_iter().filter(|record| matches!(record, Record::Input { .. }));
        tape.add(&build.schema, &simulation.take_queued(), &Vec::from_iter(inputs));
    }

    std::fs::write(out.join("recording.bin"), tape.replay(&simulation).encode())?;
    let rules = build.rules_module_of(&build.host_script);
    let module = format!("export const shapes = {};\n{rules}", build.shapes);
    std::fs::write(out.join("host.js"), module)?;
    let hash = format!("{:016x}", simulation.world().hash());
    println!("{}", serde_json::json!({ "ticks": TICKS, "effects": effects, "hash": hash }));
    Ok(())
}
