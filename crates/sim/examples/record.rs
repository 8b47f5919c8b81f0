//! `record GAME OUT`: runs 10,000 ticks of seeded random records through a game in the server's
//! interpreter, and prints the state's hash. It leaves in `OUT` what a browser needs to do the same.

use std::error::Error;
use std::path::PathBuf;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use tickroom_engine::schema::columns::seat;
use tickroom_engine::{Layout, Record, Rows, Seat, Simulation, Timing, World};
use tickroom_rules::Build;

const TICKS: usize = 10_000;

fn main() -> Result<(), Box<dyn Error>> {
    let paths: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let [game, out] = &paths[..] else { return Err("usage: record GAME OUT".into()) };
    let build = Build::load(game).map_err(|error| error.render_plain())?;

    let mut random = ChaCha8Rng::seed_from_u64(1);
    let seed: [u8; 32] = random.random();
    let mut simulation = Simulation::new(build.schema.clone(), build.runner(), seed);
    let mut held = vec![build.schema.input.init(); build.schema.seats.into()];
    let (mut ticks, mut effects) = (Vec::new(), 0);
    for _ in 0..TICKS {
        let records = records(simulation.world(), &mut held, &mut random);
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

/// One tick of people coming, going, giving commands and changing their controls.
fn records(world: &World, held: &mut [Rows], random: &mut ChaCha8Rng) -> Vec<Record> {
    let (schema, mut records) = (world.schema(), Vec::new());
    for (seat, input) in (0..).map(Seat).zip(held) {
        let person =
            world.seat(seat).filter(|holder| holder.row.words[seat::DRIVER] == seat::PERSON);
        match (person, random.random_range(0..400)) {
            (None, 0) => {
                let (name, options) =
                    (format!("Player {}", seat.0), any_row(&schema.options, random));
                records.push(Record::Join { seat, name, options });
            }
            (None, _) => {}
            (Some(_), 0) => records.push(Record::Leave { seat }),
            (Some(_), 1..8) if !schema.commands.is_empty() => {
                let command = random.random_range(0..schema.commands.len());
                let args = any_row(&schema.commands[command].layout, random);
                records.push(Record::Command { seat, ticket: 0, command: command as u16, args });
            }
            (Some(holder), roll) => {
                if roll < 50 {
                    *input = any_row(&schema.input, random);
                }
                let placement = holder.row.words[seat::PLACEMENT] as u8;
                records.push(Record::Input {
                    seat,
                    placement,
                    input: input.clone(),
                    timing: Timing { late_by: 0, rewind: roll as u16 },
                });
            }
        }
    }
    records
}

fn any_row(layout: &Layout, random: &mut ChaCha8Rng) -> Rows {
    let value = |_| if random.random_bool(0.4) { 0.0 } else { random.random_range(-1.5..1.5) };
    let (values, mut row): (Vec<f64>, _) =
        (layout.words.iter().map(value).collect(), layout.init());
    layout.store(0, &values, &mut row.words);
    row
}
