//! Chat on its way to a page. It is text, so that a page reads it without the replica.

use tickroom_engine::{EntityId, Hearers, Seat};

use super::Tag;

/// How many messages a room keeps for those who come later.
pub const HISTORY: usize = 50;

#[derive(Clone, Debug, PartialEq)]
pub struct Said {
    /// Tells one run of the room from another.
    pub run: u32,
    /// Counts up from 1.
    pub serial: u32,
    /// `None` for the owner's announcement.
    pub seat: Option<Seat>,
    pub name: String,
    /// `emote`, `line`, `text` or `announcement`.
    pub sort: &'static str,
    pub text: String,
    pub hearers: Hearers,
}

pub fn is_talk(message: &[u8]) -> bool {
    message.first() == Some(&(Tag::Talk as u8))
}

impl Said {
    pub fn audience(&self) -> &'static str {
        match self.hearers {
            Hearers::All => "all",
            Hearers::Team(_) => "team",
            Hearers::Seats(_) => "seats",
        }
    }

    /// `reader` is the id of a seat, or `None` for a watcher.
    pub(crate) fn reaches(&self, reader: Option<EntityId>) -> bool {
        match &self.hearers {
            Hearers::All => true,
            Hearers::Team(seats) | Hearers::Seats(seats) => {
                reader.is_some_and(|reader| seats.contains(&reader))
            }
        }
    }

    /// Appends one message with all of these, unless there are none. No part has a tab or a newline.
    pub(crate) fn encode<'s>(
        all: impl Iterator<Item = &'s Said>,
        are_old: bool,
        out: &mut Vec<u8>,
    ) {
        for (at, said) in all.enumerate() {
            let Said { run, serial, name, sort, text, .. } = said;
            let seat = said.seat.map_or(-1, |seat| seat.0.into());
            let (old, to) = (u8::from(are_old), said.audience());
            out.push(if at == 0 { Tag::Talk as u8 } else { b'\n' });
            out.extend(
                format!("{run}.{serial}\t{old}\t{seat}\t{name}\t{sort}\t{to}\t{text}").bytes(),
            );
        }
    }
}
