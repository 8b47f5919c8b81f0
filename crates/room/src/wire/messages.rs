//! Every message but the snapshot and the refusal.

use tickroom_engine::{Layout, Rows, Schema, Seat, Tick, is_one_line, limits};

use super::bits::{Malformed, Reader, Writer};
use super::values::{read_row, read_word, write_row, write_word};
use super::{MAX_COMMAND, MAX_FRAME_ENTRIES, Refusal, VERSION};
use crate::{Epoch, Time};

const ROOM_NAME_CHARS: usize = 64;

/// A message's first byte. A snapshot's is odd, and already carries data.
#[derive(Clone, Copy)]
pub(crate) enum Tag {
    Hello = 0,
    Input = 2,
    Command = 4,
    Leave = 6,
    Welcome = 8,
    Refusal = 10,
    Beat = 12,
    Auth = 14,
    Relay = 16,
    Talk = 18,
    Follow = 20,
}

/// The site's token, if this is the message that carries one ahead of a hello.
pub fn read_auth(message: &[u8]) -> Option<&str> {
    str::from_utf8(message.strip_prefix(&[Tag::Auth as u8])?).ok()
}

/// What a host sends when it has had nothing else to send for a while.
pub const BEAT: [u8; 1] = [Tag::Beat as u8];

impl Writer {
    pub(crate) fn starting(tag: Tag) -> Writer {
        let mut writer = Writer::default();
        writer.bits(tag as u64, 8);
        writer
    }

    pub(crate) fn optional_text(&mut self, text: Option<&str>) {
        self.flag(text.is_some());
        text.iter().for_each(|text| self.sized_bytes(text.as_bytes()));
    }
}

impl<'b> Reader<'b> {
    pub(crate) fn starting(bytes: &'b [u8], tag: Tag) -> Result<Reader<'b>, Malformed> {
        let mut reader = Reader::new(bytes);
        if reader.bits(8)? == tag as u32 { Ok(reader) } else { Err(Malformed) }
    }
}

/// A client's first message.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Hello {
    /// The hash of what browsers get of the build that the client runs.
    pub build: [u8; 8],
    /// The secret that is this guest's identity.
    pub token: [u8; 16],
    pub room: Option<String>,
    pub watch: bool,
    pub name: Option<String>,
    /// From [`encode_options`]. Empty means every option at its `init`.
    pub options: Vec<u8>,
    /// Set when reconnecting to `room`, to the session of the last welcome. Such a hello never
    /// opens a room.
    pub resume: Option<u32>,
}

impl Hello {
    pub fn encode(&self, out: &mut Vec<u8>) {
        let mut writer = Writer::starting(Tag::Hello);
        writer.bytes(&[VERSION]);
        writer.bytes(&self.build);
        writer.bytes(&self.token);
        writer.flag(self.watch);
        writer.optional_text(self.room.as_deref());
        writer.optional_text(self.name.as_deref());
        writer.sized_bytes(&self.options);
        writer.flag(self.resume.is_some());
        self.resume.iter().for_each(|session| writer.uint(*session, 4));
        writer.finish(out);
    }

    pub fn decode(bytes: &[u8]) -> Result<Hello, Refusal> {
        let mut from = Reader::starting(bytes, Tag::Hello)?;
        if from.array()? != [VERSION] {
            return Err(Refusal::WrongVersion);
        }
        let (build, token, watch) = (from.array()?, from.array()?, from.flag()?);
        let trimmed = |from: &mut Reader| Ok(from.text()?.trim().to_owned());
        let (room, name) = (from.optional(trimmed)?, from.optional(trimmed)?);
        let (options, resume) = (from.sized_bytes()?, from.optional(|from| from.uint(4))?);
        from.finish()?;
        if !room.as_deref().map_or(resume.is_none(), is_room_name) {
            return Err(Refusal::BadRoomName);
        }
        if !name.as_deref().is_none_or(is_player_name) {
            return Err(Refusal::BadName);
        }
        Ok(Hello { build, token, room, watch, name, options, resume })
    }
}

pub fn is_room_name(name: &str) -> bool {
    is_one_line(name, ROOM_NAME_CHARS)
}

pub fn is_player_name(name: &str) -> bool {
    is_one_line(name, limits::NAME_CHARS as usize)
}

pub fn encode_options(schema: &Schema, options: &Rows) -> Vec<u8> {
    let (mut writer, mut bytes) = (Writer::default(), Vec::new());
    write_row(&mut writer, &schema.options, options, 0);
    writer.finish(&mut bytes);
    bytes
}

pub(crate) fn read_options(schema: &Schema, bytes: &[u8]) -> Result<Rows, Refusal> {
    if bytes.is_empty() {
        return Ok(schema.options.init());
    }
    let mut from = Reader::new(bytes);
    let options = read_row(&mut from, &schema.options);
    options.and_then(|options| from.finish().map(|()| options)).map_err(|_| Refusal::BadOptions)
}

/// The host's answer to a hello.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Welcome {
    pub room: String,
    pub epoch: Epoch,
    /// `None` for a watcher.
    pub seat: Option<Seat>,
    /// What to name when reconnecting, and whether this is the one that the hello named.
    pub session: u32,
    pub resumed: bool,
    /// The tick that runs next, and how long until it does.
    pub next_tick: Tick,
    pub next_tick_in: Time,
}

impl Welcome {
    pub fn encode(&self, out: &mut Vec<u8>) {
        let mut writer = Writer::starting(Tag::Welcome);
        writer.sized_bytes(self.room.as_bytes());
        writer.uint(self.epoch.0, 2);
        writer.uint(self.seat.map_or(0, |seat| u32::from(seat.0) + 1), 2);
        writer.uint(self.session, 4);
        writer.flag(self.resumed);
        writer.bits(self.next_tick.0.into(), 32);
        writer.int(self.next_tick_in.0.clamp(i32::MIN.into(), i32::MAX.into()) as i32, 15);
        writer.finish(out);
    }

    pub fn decode(schema: &Schema, bytes: &[u8]) -> Result<Welcome, Refusal> {
        let mut from = Reader::starting(bytes, Tag::Welcome)?;
        let (room, epoch) = (from.text()?, Epoch(from.uint(2)?));
        let seat = from
            .index(2, usize::from(schema.seats) + 1)?
            .checked_sub(1)
            .map(|seat| Seat(seat as u16));
        let (session, resumed) = (from.uint(4)?, from.flag()?);
        let (next_tick, next_tick_in) = (Tick(from.bits(32)?), Time(from.int(15)?.into()));
        from.finish()?;
        Ok(Welcome { room, epoch, seat, session, resumed, next_tick, next_tick_in })
    }
}

/// A seat's input from one tick on.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Entry {
    pub tick: Tick,
    /// The placement count that the player had seen when making it.
    pub placement: u8,
    /// How far behind this tick the player saw the others, in `REWIND_STEPS`.
    pub rewind: u16,
    /// One for each column of [`Schema::input`].
    pub words: Vec<u32>,
}

/// The entries of one input message, read one at a time so that a host need not allocate.
pub struct InputFrame<'b> {
    pub epoch: Epoch,
    /// In a game that rewinds: the newest snapshot that the sender had.
    pub seen: Option<Tick>,
    from: Reader<'b>,
    left: usize,
}

impl InputFrame<'_> {
    pub fn encode(
        layout: &Layout,
        (epoch, seen): (Epoch, Option<Tick>),
        entries: &[Entry],
        out: &mut Vec<u8>,
    ) {
        let mut writer = Writer::starting(Tag::Input);
        writer.uint(epoch.0, 2);
        writer.flag(seen.is_some());
        seen.iter().for_each(|tick| writer.uint(tick.0, 14));
        writer.uint(entries.len() as u32, 1);
        for entry in entries {
            writer.uint(entry.tick.0, 14);
            writer.bits(entry.placement.into(), 8);
            seen.iter().for_each(|_| writer.uint(entry.rewind.into(), 8));
            for (column, word) in layout.words.iter().zip(&entry.words) {
                write_word(&mut writer, column.scalar, *word);
            }
        }
        writer.finish(out);
    }

    /// Reads the next entry into `entry`. False once there are no more.
    pub fn read(&mut self, layout: &Layout, entry: &mut Entry) -> Result<bool, Refusal> {
        if self.left == 0 {
            self.from.finish()?;
            return Ok(false);
        }
        self.left -= 1;
        entry.tick = Tick(self.from.uint(14)?);
        entry.placement = self.from.bits(8)? as u8;
        entry.rewind =
            if self.seen.is_some() { self.from.uint(8)?.try_into().unwrap_or(u16::MAX) } else { 0 };
        entry.words.clear();
        for column in &layout.words {
            entry.words.push(read_word(&mut self.from, column.scalar)?);
        }
        if layout.dirs.is_empty() || layout.holds(&entry.words) {
            Ok(true)
        } else {
            Err(Refusal::BadMessage)
        }
    }
}

/// What a client may send after its hello.
pub enum ClientMessage<'b> {
    Input(InputFrame<'b>),
    /// Tickets count up from 1.
    Command {
        ticket: u32,
        command: u16,
        args: Rows,
    },
    Leave,
    /// From a watcher: whose surroundings matter most.
    Follow(Option<Seat>),
}

impl<'b> ClientMessage<'b> {
    pub fn encode_command(
        schema: &Schema,
        (ticket, command): (u32, u16),
        args: &Rows,
        out: &mut Vec<u8>,
    ) {
        let mut writer = Writer::starting(Tag::Command);
        writer.uint(ticket, 6);
        writer.uint(command.into(), 2);
        write_row(&mut writer, &schema.commands[usize::from(command)].layout, args, 0);
        writer.finish(out);
    }

    pub fn encode_leave(out: &mut Vec<u8>) {
        out.push(Tag::Leave as u8);
    }

    pub fn decode(schema: &Schema, bytes: &'b [u8]) -> Result<ClientMessage<'b>, Refusal> {
        if let Ok(mut from) = Reader::starting(bytes, Tag::Input) {
            let (epoch, seen) =
                (Epoch(from.uint(2)?), from.optional(|from| from.uint(14))?.map(Tick));
            let left = from.count(1, MAX_FRAME_ENTRIES)?;
            return Ok(ClientMessage::Input(InputFrame { epoch, seen, from, left }));
        }
        if bytes == [Tag::Leave as u8] {
            return Ok(ClientMessage::Leave);
        }
        if let Some(&[low, high]) = bytes.strip_prefix(&[Tag::Follow as u8]) {
            let seat = u16::from_le_bytes([low, high]).checked_sub(1);
            return Ok(ClientMessage::Follow(seat.map(Seat)));
        }
        if bytes.len() > MAX_COMMAND {
            return Err(Refusal::BadMessage);
        }
        let mut from = Reader::starting(bytes, Tag::Command)?;
        let (ticket, command) = (from.uint(6)?, from.index(2, schema.commands.len())?);
        let args = read_row(&mut from, &schema.commands[command].layout)?;
        from.finish()?;
        Ok(ClientMessage::Command { ticket, command: command as u16, args })
    }
}
