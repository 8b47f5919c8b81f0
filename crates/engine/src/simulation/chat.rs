//! Who hears a chat message. What may be said, and how often, is the host's business.

use super::{Simulation, Verdict};
use crate::calls::Role;
use crate::schema::Handler;
use crate::schema::columns::seat;
use crate::{EntityId, Rows, Seat, World};

#[derive(Clone, Debug, PartialEq)]
pub struct Speech {
    pub seat: Seat,
    pub name: String,
    pub text: String,
    pub hearers: Hearers,
}

/// Seats go by their ids, so that whoever has one later is not told.
#[derive(Clone, Debug, PartialEq)]
pub enum Hearers {
    All,
    Team(Vec<EntityId>),
    Seats(Vec<EntityId>),
}

impl Speech {
    /// For the speaker's team, or else for all. `None` if the seat is empty.
    pub fn new(world: &World, speaker: Seat, text: String, to_team: bool) -> Option<Speech> {
        let name = world.seat(speaker)?.row.lists[seat::NAME_LIST].to_text();
        let team = || world.teammates(speaker).map(|(_, holder)| holder).collect();
        let hearers = if to_team { Hearers::Team(team()) } else { Hearers::All };
        Some(Speech { seat: speaker, name, text, hearers })
    }
}

impl World {
    /// Each with its id, and the seat itself among them.
    pub(super) fn teammates(&self, of: Seat) -> impl Iterator<Item = (Seat, EntityId)> {
        let team = self.seat(of).map(|holder| holder.row.words[seat::TEAM]);
        let mates = self.seats().filter(move |(_, it)| Some(it.row.words[seat::TEAM]) == team);
        mates.map(|(seat, holder)| (seat, holder.id))
    }
}

impl Simulation {
    /// The rule yields nothing, 0 for all, 1 for the team, or 2 and then the ids of seats.
    pub(super) fn run_chat_rule(
        &mut self,
        rule: Handler,
        speaker: Seat,
        command: u16,
        args: &Rows,
    ) -> Verdict {
        let schema = self.schema.clone();
        let Some(holder) = self.world.seat(speaker) else { return Verdict::Unhandled };
        let argument = (&schema.commands[usize::from(command)].layout, args);
        let (verdict, yielded) = self.consult((rule, Role::Command), holder.id, Some(argument));
        let to_team = yielded.first().map_or(args.words[0] == 1, |choice| *choice == 1.0);
        let speech = Speech::new(&self.world, speaker, args.lists[0].to_text(), to_team);
        if let Some(mut speech) = speech.filter(|_| verdict == Verdict::Done) {
            if let [2.0, ids @ ..] = &yielded[..] {
                speech.hearers =
                    Hearers::Seats(ids.iter().map(|id| EntityId(*id as u32)).collect());
            }
            self.output.speeches.push(speech);
        }
        verdict
    }
}
