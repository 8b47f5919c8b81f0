//! The parts of a relay frame that both ends name: keys, items, requests and letters.

use serde::{Deserialize, Serialize};
use tickroom_engine::Seat;

use super::{Doc, limits};
use crate::wire::{Malformed, Reader, Tag, Writer};

/// Whether a message, in either direction, is the relay's and not the host's or the replica's.
pub fn is_frame(message: &[u8]) -> bool {
    message.first() == Some(&(Tag::Relay as u8))
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Key {
    Player(Seat),
    Object(String),
    Shared(String),
    /// The host owns it, and nobody else is sent it.
    Checkpoint,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Item {
    pub key: Key,
    pub owner: Option<Seat>,
    /// New with each owner, and never zero or used twice in a room.
    pub term: u32,
    pub doc: Doc,
}

/// What a client asks for. Each happens once, in order.
#[derive(Clone, Debug, PartialEq)]
pub enum Request {
    /// `seen` is the term that the claimant knew, or zero if they knew of no such object.
    Claim {
        id: String,
        seen: u32,
        steal: bool,
        doc: Option<Doc>,
    },
    /// With the owner's last word, which may not have been sent yet.
    Release {
        id: String,
        doc: Option<Doc>,
    },
    Destroy {
        id: String,
    },
    Share {
        key: String,
        json: Option<String>,
    },
    Send {
        to: Option<Seat>,
        kind: String,
        json: String,
    },
    /// For whoever is the host. A `repeat` is the latest input again, for a new one.
    Input {
        json: String,
        repeat: bool,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum Letter {
    Message {
        from: Seat,
        kind: String,
        json: String,
    },
    Input {
        from: Seat,
        json: String,
        repeat: bool,
    },
    /// From the hub. The ticket is zero if it is about a state.
    Refused {
        ticket: u32,
        objection: Objection,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Objection {
    /// The object is someone else's, or has gone.
    NotYours,
    /// The room holds all that it may.
    Full,
}

pub(super) fn write_seat(out: &mut Writer, seat: Option<Seat>) {
    out.uint(seat.map_or(0, |seat| u32::from(seat.0) + 1), 3);
}

pub(super) fn read_seat(from: &mut Reader) -> Result<Option<Seat>, Malformed> {
    Ok(from.index(3, u16::MAX.into())?.checked_sub(1).map(|seat| Seat(seat as u16)))
}

fn write_texts(out: &mut Writer, texts: &[&String]) {
    texts.iter().for_each(|text| out.sized_bytes(text.as_bytes()));
}

fn is_name(name: &str) -> bool {
    (1..=limits::NAME_BYTES).contains(&name.len())
}

impl Key {
    pub fn most_bytes(&self) -> usize {
        if *self == Key::Checkpoint { limits::CHECKPOINT_BYTES } else { limits::VALUE_BYTES }
    }

    pub(super) fn write(&self, out: &mut Writer) {
        match self {
            Key::Player(seat) => (out.bits(0, 2), write_seat(out, Some(*seat))),
            Key::Object(id) => (out.bits(1, 2), write_texts(out, &[id])),
            Key::Shared(key) => (out.bits(2, 2), write_texts(out, &[key])),
            Key::Checkpoint => (out.bits(3, 2), ()),
        };
    }

    pub(super) fn read(from: &mut Reader) -> Result<Key, Malformed> {
        Ok(match from.bits(2)? {
            0 => Key::Player(read_seat(from)?.ok_or(Malformed)?),
            1 => Key::Object(from.text()?),
            2 => Key::Shared(from.text()?),
            _ => Key::Checkpoint,
        })
    }
}

impl Item {
    pub(super) fn write(&self, out: &mut Writer) {
        self.key.write(out);
        write_seat(out, self.owner);
        out.uint(self.term, 4);
        self.doc.write_whole(out);
    }

    pub(super) fn read(from: &mut Reader) -> Result<Item, Malformed> {
        let (key, owner, term) = (Key::read(from)?, read_seat(from)?, from.uint(4)?);
        Ok(Item { key, owner, term, doc: Doc::read_whole(from)? })
    }
}

impl Request {
    /// Its name, if it has one, and the size of its value.
    fn parts(&self) -> (Option<&String>, usize) {
        match self {
            Request::Claim { id, doc, .. } | Request::Release { id, doc } => {
                (Some(id), doc.as_ref().map_or(0, Doc::size))
            }
            Request::Destroy { id } => (Some(id), 0),
            Request::Share { key, json } => (Some(key), json.as_ref().map_or(0, String::len)),
            Request::Send { kind, json, .. } => (Some(kind), json.len()),
            Request::Input { json, .. } => (None, json.len()),
        }
    }

    pub(super) fn size(&self) -> usize {
        let (name, value) = self.parts();
        size_of::<Request>() + name.map_or(0, String::len) + value
    }

    /// Whether it is within the limits, and a message's type is not one of Tickroom's own.
    pub fn is_allowed(&self) -> bool {
        let (name, value) = self.parts();
        let is_internal =
            matches!(self, Request::Send { kind, .. } if kind.starts_with(['_', '$']));
        name.is_none_or(|name| is_name(name)) && value <= limits::VALUE_BYTES && !is_internal
    }

    pub(super) fn write(&self, out: &mut Writer) {
        let write_doc = |out: &mut Writer, doc: &Option<Doc>| {
            out.flag(doc.is_some());
            doc.iter().for_each(|doc| doc.write_whole(out));
        };
        match self {
            Request::Claim { id, seen, steal, doc } => {
                out.bits(0, 3);
                write_texts(out, &[id]);
                out.uint(*seen, 4);
                out.flag(*steal);
                write_doc(out, doc);
            }
            Request::Release { id, doc } => {
                out.bits(1, 3);
                write_texts(out, &[id]);
                write_doc(out, doc);
            }
            Request::Destroy { id } => {
                out.bits(2, 3);
                write_texts(out, &[id]);
            }
            Request::Share { key, json } => {
                out.bits(3, 3);
                write_texts(out, &[key]);
                out.optional_text(json.as_deref());
            }
            Request::Send { to, kind, json } => {
                out.bits(4, 3);
                write_seat(out, *to);
                write_texts(out, &[kind, json]);
            }
            Request::Input { json, repeat } => {
                out.bits(5, 3);
                write_texts(out, &[json]);
                out.flag(*repeat);
            }
        }
    }

    pub(super) fn read(from: &mut Reader) -> Result<Request, Malformed> {
        let request = match from.bits(3)? {
            0 => Request::Claim {
                id: from.text()?,
                seen: from.uint(4)?,
                steal: from.flag()?,
                doc: from.optional(Doc::read_whole)?,
            },
            1 => Request::Release { id: from.text()?, doc: from.optional(Doc::read_whole)? },
            2 => Request::Destroy { id: from.text()? },
            3 => Request::Share { key: from.text()?, json: from.optional(Reader::text)? },
            4 => Request::Send { to: read_seat(from)?, kind: from.text()?, json: from.text()? },
            5 => Request::Input { json: from.text()?, repeat: from.flag()? },
            _ => return Err(Malformed),
        };
        if request.is_allowed() { Ok(request) } else { Err(Malformed) }
    }
}

impl Letter {
    pub(super) fn write(&self, out: &mut Writer) {
        match self {
            Letter::Message { from, kind, json } => {
                write_seat(out, Some(*from));
                out.flag(true);
                write_texts(out, &[kind, json]);
            }
            Letter::Input { from, json, repeat } => {
                write_seat(out, Some(*from));
                out.flag(false);
                write_texts(out, &[json]);
                out.flag(*repeat);
            }
            Letter::Refused { ticket, objection } => {
                write_seat(out, None);
                out.uint(*ticket, 6);
                out.flag(*objection == Objection::Full);
            }
        }
    }

    pub(super) fn read(reader: &mut Reader) -> Result<Letter, Malformed> {
        Ok(match read_seat(reader)? {
            Some(from) if reader.flag()? => {
                Letter::Message { from, kind: reader.text()?, json: reader.text()? }
            }
            Some(from) => Letter::Input { from, json: reader.text()?, repeat: reader.flag()? },
            None => Letter::Refused {
                ticket: reader.uint(6)?,
                objection: if reader.flag()? { Objection::Full } else { Objection::NotYours },
            },
        })
    }
}
