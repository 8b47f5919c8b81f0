//! Seeded random records for any game, to run through a simulation with no network.

use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use tickroom_engine::schema::columns::seat;
use tickroom_engine::{Record, Rows, Schema, Seat, Timing, World};

use crate::whims::any_row;

/// People who play at random.
pub struct Crowd {
    /// Each seat's controls.
    held: Vec<Rows>,
    random: ChaCha8Rng,
}

impl Crowd {
    pub fn new(schema: &Schema, random: ChaCha8Rng) -> Crowd {
        Crowd { held: vec![schema.input.init(); schema.seats.into()], random }
    }

    /// One tick of people coming, going, giving commands and changing their controls.
    pub fn records(&mut self, world: &World) -> Vec<Record> {
        let Crowd { held, random } = self;
        let (schema, mut records) = (world.schema(), Vec::new());
        for (seat, input) in (0..).map(Seat).zip(held) {
            let person =
                world.seat(seat).filter(|holder| holder.row.words[seat::DRIVER] == seat::PERSON);
            match (person, random.random_range(0..400)) {
                (None, 0) => {
                    let (name, options) =
                        (format!("Player {}", seat.0), any_row(&schema.options, &[], &[], random));
                    records.push(Record::Join { seat, name, options });
                }
                (None, _) => {}
                (Some(_), 0) => records.push(Record::Leave { seat }),
                (Some(_), 1..8) if !schema.commands.is_empty() => {
                    let command = random.random_range(0..schema.commands.len());
                    let args = any_row(&schema.commands[command].layout, &[], &[], random);
                    records.push(Record::Command {
                        seat,
                        ticket: 0,
                        command: command as u16,
                        args,
                    });
                }
                (Some(holder), roll) => {
                    if roll < 50 {
                        *input = any_row(&schema.input, &[], &[], random);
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
}
