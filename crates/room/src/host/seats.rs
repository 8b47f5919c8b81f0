//! Who has which seat, and the records that follow from that.

use std::collections::{BTreeMap, VecDeque};

use tickroom_engine::{Record, Rows, Schema, Seat, Tick, World};

use super::timeline::Timeline;
use super::{PeerId, PlayerId};
use crate::Time;

/// How many of one seat's commands run in a tick. The rest wait, in order.
const COMMANDS_PER_TICK: usize = 16;

/// A person who holds a seat, connected or not.
#[derive(Debug)]
pub(super) struct Occupant {
    pub player: PlayerId,
    pub presence: Presence,
    pub timeline: Timeline,
    pub commands: VecDeque<Command>,
    /// The buffer of its last `Input` record.
    input: Rows,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Presence {
    Connected(PeerId),
    HeldUntil(Time),
}

#[derive(Debug)]
pub(super) struct Command {
    pub sender: PeerId,
    pub ticket: u32,
    pub command: u16,
    pub args: Rows,
}

#[derive(Debug)]
pub(super) struct Seats {
    occupants: Vec<Option<Occupant>>,
    by_player: BTreeMap<PlayerId, Seat>,
    /// The records of the coming tick.
    pub records: Vec<Record>,
    /// Who sent each `Command` among them.
    pub senders: Vec<PeerId>,
}

impl Seats {
    pub fn new(schema: &Schema) -> Seats {
        Seats {
            occupants: (0..schema.seats).map(|_| None).collect(),
            by_player: BTreeMap::new(),
            records: Vec::new(),
            senders: Vec::new(),
        }
    }

    pub fn people(&self) -> usize {
        self.by_player.len()
    }

    pub fn of(&self, player: PlayerId) -> Option<Seat> {
        self.by_player.get(&player).copied()
    }

    /// The occupant of a seat that a peer or `of` names.
    pub fn occupant(&mut self, seat: Seat) -> &mut Occupant {
        self.occupants[seat.index()].as_mut().expect("the seat is held")
    }

    /// A bot's seat if there is one, else the lowest that is free.
    pub fn vacancy(&self, world: &World) -> Option<Seat> {
        let mut open =
            (0..).map(Seat).zip(&self.occupants).filter(|(_, occupant)| occupant.is_none());
        let bots = open.clone().find(|(seat, _)| world.seat(*seat).is_some());
        bots.or_else(|| open.next()).map(|(seat, _)| seat)
    }

    pub fn take(&mut self, seat: Seat, player: PlayerId, peer: PeerId, timeline: Timeline) {
        let (presence, commands) = (Presence::Connected(peer), VecDeque::new());
        let input = Rows { len: 1, ..Rows::default() };
        self.occupants[seat.index()] =
            Some(Occupant { player, presence, timeline, commands, input });
        self.by_player.insert(player, seat);
    }

    /// Completes the records for `tick`, telling `freed` of each player whose hold has run out.
    pub fn gather(
        &mut self,
        schema: &Schema,
        now: Time,
        tick: Tick,
        mut freed: impl FnMut(PlayerId),
    ) {
        for (seat, place) in (0..).map(Seat).zip(&mut self.occupants) {
            let Some(occupant) = place else { continue };
            // Commands that were sent before leaving still run.
            let expired = matches!(occupant.presence, Presence::HeldUntil(until) if until <= now);
            if expired && occupant.commands.is_empty() {
                self.by_player.remove(&occupant.player);
                freed(occupant.player);
                self.records.push(Record::Leave { seat });
                *place = None;
                continue;
            }
            let due = occupant.commands.len().min(COMMANDS_PER_TICK);
            for Command { sender, ticket, command, args } in occupant.commands.drain(..due) {
                self.records.push(Record::Command { seat, ticket, command, args });
                self.senders.push(sender);
            }
            if matches!(occupant.presence, Presence::Connected(_)) {
                let mut input = std::mem::take(&mut occupant.input);
                let placement = occupant.timeline.take(schema, tick, &mut input.words);
                self.records.push(Record::Input { seat, placement, input });
            }
        }
    }

    /// Clears the records of the tick that has run, keeping their buffers.
    pub fn recycle(&mut self) {
        self.senders.clear();
        for record in self.records.drain(..) {
            if let Record::Input { seat, input, .. } = record
                && let Some(occupant) = &mut self.occupants[seat.index()]
            {
                occupant.input = input;
            }
        }
    }
}
