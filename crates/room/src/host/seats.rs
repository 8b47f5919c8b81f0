//! The people who hold seats, connected or not, and the records that follow from that.
//!
//! A hold is counted in ticks, so it does not run out while its room is paused.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};
use tickroom_engine::order::SortedMap;
use tickroom_engine::{Record, Rows, Schema, Seat, Simulation, Tick, Timing, Verdict, World};

use super::agents::Agent;
use super::chat::Pace;
use super::rewind::RoundTrip;
use super::timeline::Timeline;
use super::{PeerId, PlayerId};
use crate::Time;
use crate::wire::MAX_OPEN_COMMANDS;

/// A person who holds a seat. This is part of the save format.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Occupant {
    pub player: PlayerId,
    pub presence: Presence,
    /// One page's visit. It outlasts connections, and its commands' tickets count up from 1.
    pub session: u32,
    pub last_ticket: u32,
    /// The latest replies, for a client that lost its connection before it heard them.
    pub answered: VecDeque<(u32, Verdict)>,
    pub timeline: Timeline,
    #[serde(skip)]
    pub round_trip: RoundTrip,
    /// How many of its commands the simulation has yet to run.
    #[serde(skip)]
    pub waiting_commands: usize,
    #[serde(skip)]
    pub is_muted: bool,
    #[serde(skip)]
    pub chat_pace: Pace,
    /// The buffer of its last `Input` record.
    #[serde(skip)]
    input: Vec<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Presence {
    Connected(PeerId),
    HeldUntil(Tick),
    /// Gone on purpose. The seat is freed once its commands have run.
    Leaving,
}

impl Occupant {
    pub fn new(player: PlayerId, presence: Presence, timeline: Timeline) -> Occupant {
        let answered = VecDeque::new();
        Occupant {
            player,
            presence,
            session: 0,
            last_ticket: 0,
            answered,
            timeline,
            round_trip: RoundTrip::default(),
            waiting_commands: 0,
            is_muted: false,
            chat_pace: Pace::default(),
            input: Vec::new(),
        }
    }

    pub fn start_session(&mut self, session: u32) {
        (self.session, self.last_ticket) = (session, 0);
        self.answered.clear();
    }

    /// The most that this seat's steps are rewound.
    pub fn allowance(&self, schema: &Schema) -> u16 {
        self.round_trip.allowance(schema, Time::from_ms(self.timeline.ack.lead_ms.into()))
    }

    /// A ticket as the simulation knows it, which no other session shares.
    pub fn full_ticket(&self, ticket: u32) -> u64 {
        u64::from(self.session) << 32 | u64::from(ticket)
    }

    /// Remembers a reply, and returns its ticket if it is for this session.
    pub fn answer(&mut self, full_ticket: u64, verdict: &Verdict) -> Option<u32> {
        let ticket =
            Some(full_ticket as u32).filter(|ticket| self.full_ticket(*ticket) == full_ticket)?;
        if self.answered.len() >= MAX_OPEN_COMMANDS {
            self.answered.pop_front();
        }
        self.answered.push_back((ticket, verdict.clone()));
        Some(ticket)
    }
}

#[derive(Debug, Default)]
pub(super) struct Seats {
    pub occupants: SortedMap<Seat, Occupant>,
    by_player: SortedMap<PlayerId, Seat>,
    pub agents: SortedMap<Seat, Agent>,
    /// Seats that these players had under another host.
    pub reserved: Vec<(Seat, PlayerId)>,
    /// The `Input` records of the coming tick.
    pub inputs: Vec<Record>,
}

impl Seats {
    pub fn of(&self, player: PlayerId) -> Option<Seat> {
        self.by_player.get(&player).copied()
    }

    /// The occupant of a seat that a peer or `of` names.
    pub fn occupant(&mut self, seat: Seat) -> &mut Occupant {
        self.occupants.get_mut(&seat).expect("the seat is held")
    }

    /// The player's reserved seat, or a bot's, or else the lowest that is free. One that is reserved
    /// for someone else comes after those, and an agent's last.
    pub fn vacancy(&self, simulation: &Simulation, player: PlayerId) -> Option<Seat> {
        let world = simulation.world();
        let mut held = self.occupants.keys().peekable();
        let open = (0..world.schema().open_seats())
            .map(Seat)
            .filter(|seat| held.next_if_eq(&seat).is_none());
        open.min_by_key(|seat| match self.reserved.iter().find(|(of, _)| of == seat) {
            Some((_, holder)) if *holder == player => 0,
            _ if self.agents.contains_key(seat) => 4,
            None if world.seat(*seat).is_some() => 1,
            None => 2,
            Some(_) => 3,
        })
    }

    /// The first tick in which a seat is to be freed.
    pub fn next_expiry(&self) -> Tick {
        let expiry = |occupant: &Occupant| match occupant.presence {
            Presence::Connected(_) => Tick(u32::MAX),
            Presence::HeldUntil(until) => until,
            Presence::Leaving => Tick(0),
        };
        self.occupants.values().map(expiry).min().unwrap_or(Tick(u32::MAX))
    }

    /// False if the seat or the player is already here.
    pub fn take(&mut self, seat: Seat, occupant: Occupant) -> bool {
        self.reserved.retain(|(of, _)| *of != seat);
        self.by_player.insert(occupant.player, seat).is_none()
            && self.occupants.insert(seat, occupant).is_none()
    }

    /// Frees the seats whose time has come, telling `freed` whose they were.
    pub fn expire(
        &mut self,
        simulation: &mut Simulation,
        tick: Tick,
        mut freed: impl FnMut(&World, Seat, PlayerId),
    ) {
        let becomes_bot = simulation.world().schema().survival.becomes_bot;
        self.occupants.retain(|&seat, occupant| {
            let record = match occupant.presence {
                Presence::HeldUntil(until) if until <= tick && becomes_bot => {
                    Record::Abandon { seat }
                }
                Presence::HeldUntil(until) if until <= tick => Record::Leave { seat },
                Presence::Leaving => Record::Leave { seat },
                _ => return true,
            };
            // Commands that were sent before leaving still run.
            if occupant.waiting_commands > 0 {
                return true;
            }
            simulation.queue(record);
            self.by_player.remove(&occupant.player);
            freed(simulation.world(), seat, occupant.player);
            false
        });
    }

    /// Takes each connected seat's input for `tick`, reusing the last tick's buffers.
    pub fn gather_inputs(&mut self, schema: &Schema, simulation: &mut Simulation, tick: Tick) {
        for record in self.inputs.drain(..) {
            if let Record::Input { seat, input, .. } = record
                && let Some(occupant) = self.occupants.get_mut(&seat)
            {
                occupant.input = input.words;
            }
        }
        for (&seat, occupant) in self.occupants.iter_mut() {
            if !matches!(occupant.presence, Presence::Connected(_)) {
                continue;
            }
            if schema.own_timeline {
                while let Some(entry) = occupant.timeline.take_own(schema, tick) {
                    let (placement, by) = (entry.placement, tick.since(entry.tick) as u8);
                    if by > 0 {
                        simulation.queue(Record::Late { seat, placement, input: entry.words, by });
                    } else {
                        let input = Rows { len: 1, words: entry.words, lists: Vec::new() };
                        let timing = Timing::default();
                        self.inputs.push(Record::Input { seat, placement, input, timing });
                    }
                }
            } else {
                let mut words = std::mem::take(&mut occupant.input);
                let (placement, mut timing) = occupant.timeline.take(schema, tick, &mut words);
                if timing.rewind > 0 {
                    timing.rewind = timing.rewind.min(occupant.allowance(schema));
                }
                let input = Rows { len: 1, words, lists: Vec::new() };
                self.inputs.push(Record::Input { seat, placement, input, timing });
            }
        }
    }
}
