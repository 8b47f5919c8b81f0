//! A room with no network and no clock, which an author's unit test moves a tick at a time.

use std::collections::BTreeMap;
use std::sync::Arc;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};
use tickroom_engine::schema::columns::seat;
use tickroom_engine::schema::matching::Venue;
use tickroom_engine::{
    Context, Layout, Record, Rows, Schema, Seat, Simulation, Span, Timing, Verdict,
};
use tickroom_rules::Build;

pub struct Bench<'b> {
    build: &'b Build,
    schema: Arc<Schema>,
    simulation: Simulation,
    /// The seats that people hold, each with its controls.
    people: BTreeMap<Seat, Rows>,
}

/// Values are as a script would stream them. All but `Input`, `Step` and `Restart` run one tick.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Order {
    Join {
        name: String,
        options: Vec<f64>,
    },
    Leave {
        seat: Seat,
    },
    Away {
        seat: Seat,
        away: bool,
    },
    /// Only the words in `spans`, each a start and a length, are given.
    Input {
        seat: Seat,
        values: Vec<f64>,
        spans: Vec<(usize, usize)>,
    },
    Command {
        seat: Seat,
        command: u16,
        args: Vec<f64>,
    },
    Step {
        ticks: u32,
    },
    Restart {},
}

#[derive(Default, Serialize)]
pub struct News {
    tick: u32,
    /// Of the player who has joined.
    seat: Option<Seat>,
    /// Why the command was not carried out.
    refusal: Option<String>,
    effects: Vec<Emitted>,
    logs: Vec<String>,
    /// The ticks stop at the first that has any.
    faults: Vec<String>,
}

#[derive(Serialize)]
struct Emitted {
    effect: u16,
    tick: u32,
    at: Option<[f64; 3]>,
    payload: Vec<f64>,
}

impl<'b> Bench<'b> {
    pub fn new(build: &'b Build, seed: u64, has_bots: bool) -> Bench<'b> {
        let mut schema = build.schema.clone();
        if !has_bots && schema.bots.keep > 0 {
            Arc::make_mut(&mut schema).bots.keep = 0;
        }
        let seed = ChaCha8Rng::seed_from_u64(seed).random();
        let mut simulation = Simulation::new(schema.clone(), build.shared_runner(), seed);
        if schema.matching.is_some() {
            simulation.queue(Record::Venue(Venue::Open));
        }
        Bench { build, schema, simulation, people: BTreeMap::new() }
    }

    pub fn intervene<T>(&mut self, act: impl FnOnce(&mut Context<'_>) -> T) -> T {
        self.simulation.intervene(act)
    }

    pub fn obey(&mut self, order: Order) -> Result<News, String> {
        let (schema, mut news) = (self.schema.clone(), News::default());
        let (record, ticks) = match order {
            Order::Join { name, options } => {
                let (options, seat) = (row(&schema.options, &options)?, self.vacancy()?);
                self.people.insert(seat, schema.input.init());
                news.seat = Some(seat);
                (Some(Record::Join { seat, name, options }), 1)
            }
            Order::Leave { seat } => {
                self.people.remove(&seat);
                (Some(Record::Leave { seat }), 1)
            }
            Order::Away { seat, away } => {
                self.people.insert(seat, schema.input.init());
                (Some(Record::Away { seat, away }), 1)
            }
            Order::Input { seat, mut values, spans } => {
                values.resize(schema.input.words.len(), 0.0);
                let (given, held) = (row(&schema.input, &values)?, self.people.get_mut(&seat));
                let held = &mut held.ok_or("the player has left")?.words;
                for (at, length) in spans {
                    held[at..][..length].copy_from_slice(&given.words[at..][..length]);
                }
                (None, 0)
            }
            Order::Command { seat, command, args } => {
                let args = row(&schema.commands[usize::from(command)].layout, &args)?;
                (Some(Record::Command { seat, ticket: 0, command, args }), 1)
            }
            Order::Step { ticks } => (None, ticks),
            Order::Restart {} => {
                let restarted = self.simulation.restarted(schema, self.build.runner());
                self.simulation = restarted.map_err(|error| error.to_string())?;
                (None, 0)
            }
        };
        record.into_iter().for_each(|record| self.simulation.queue(record));
        for _ in 0..ticks {
            self.tick(&mut news);
            if !news.faults.is_empty() {
                break;
            }
        }
        Ok(News { tick: self.simulation.world().tick().0, ..news })
    }

    /// As on a server, a bot makes way before a free seat is used.
    fn vacancy(&self) -> Result<Seat, String> {
        let seats = self.schema.open_seats();
        let open = (0..seats).map(Seat).filter(|seat| !self.people.contains_key(seat));
        let vacancy = open.min_by_key(|seat| self.simulation.world().seat(*seat).is_none());
        vacancy.ok_or_else(|| format!("the room is full: it has {seats} seats for people"))
    }

    fn tick(&mut self, news: &mut News) {
        let (schema, world) = (&self.schema, self.simulation.world());
        let inputs = self.people.iter_mut().filter_map(|(&seat, held)| {
            let placement = world.seat(seat)?.row.words[seat::PLACEMENT] as u8;
            let input = held.clone();
            held.words = schema.input.released(&input.words).collect();
            Some(Record::Input { seat, placement, input, timing: Timing::default() })
        });
        let (inputs, tick) = (Vec::from_iter(inputs), world.tick().next().0);
        let output = self.simulation.tick(&inputs);
        news.faults.extend(output.faults.iter().map(ToString::to_string));
        news.logs.extend(output.logs.iter().cloned());
        news.effects.extend(output.effects.iter().map(|effect| {
            let mut payload = Vec::new();
            let layout = &schema.effects[usize::from(effect.message)].layout;
            effect.payload.stream_row(layout, &mut payload);
            Emitted { effect: effect.message, tick, at: effect.at.map(Into::into), payload }
        }));
        for reply in &output.replies {
            news.refusal = match &reply.verdict {
                Verdict::Done | Verdict::Failed => None,
                Verdict::Refused(reason) => Some(reason.clone()),
                Verdict::Unhandled => Some("Neither the body nor the room handles it.".into()),
            };
        }
    }
}

fn row(layout: &Layout, mut stream: &[f64]) -> Result<Rows, String> {
    Rows::parse(layout, &Span::whole(layout), &mut stream).map_err(|error| error.to_string())
}
