//! `record GAME OUT`: runs 10,000 ticks of seeded random records through a game as the server
//! does, and prints the state's hash. It leaves in `OUT` what a browser needs to do the same.

use std::error::Error;
use std::path::PathBuf;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use tickroom_engine::Simulation;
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
    let (mut ticks, mut effects) = (Vec::new(), 0);
    for _ in 0..TICKS {
        let records = crowd.records(simulation.world());
        effects += simulation.tick(&records).effects.len();
        ticks.push(records);
    }

    std::fs::write(
        out.join("recording.bin"),
        postcard::to_allocvec(&(&*build.schema, seed, ticks))?,
    )?;
    let module = format!(
        "export const shapes = {};\nexport const program = {};\n",
        build.shapes, build.host_script
    );
    std::fs::write(out.join("host.js"), module)?;
    let hash = format!("{:016x}", simulation.world().hash());
    println!("{}", serde_json::json!({ "ticks": TICKS, "effects": effects, "hash": hash }));
    Ok(())
}
