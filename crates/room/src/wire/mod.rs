//! The wire format. Each part's writer stands beside its reader; `docs/wire.md` specifies both.

mod bits;
mod entity;
mod messages;
mod motion;
mod picks;
mod refusal;
mod snapshot;
mod talk;
mod values;

pub use bits::Malformed;
pub(crate) use bits::{Reader, Writer};
pub(crate) use entity::{write_absolute, write_change, write_stride};
pub use messages::encode_options;
pub use messages::{
    BEAT, ClientMessage, Entry, Hello, InputFrame, Welcome, is_player_name, is_room_name, read_auth,
};
pub(crate) use messages::{Tag, read_options};
pub(crate) use motion::{Motion, longest_stride};
pub(crate) use picks::{Packed, Picks};
pub use refusal::Refusal;
pub use snapshot::{Ack, Baseline, Header, Snapshot, Update};
pub(crate) use snapshot::{
    Record, write_appending, write_effect, write_effect_count, write_origin, write_replies,
};
pub use talk::{HISTORY, Said, is_talk};
pub(crate) use values::{
    read_difference, read_row, read_word, write_difference, write_row, write_word,
};

/// Goes up with any change to the format. Both ends must have the same.
pub const VERSION: u8 = 1;
/// In a turn-based game a snapshot with nothing in it is sent only this often.
pub const QUIET_SECONDS: u32 = 1;
/// The longest message that a client may send, in bytes.
pub const MAX_CLIENT_MESSAGE: usize = 64 * 1024;
/// The longest encoded command, in bytes.
pub const MAX_COMMAND: usize = 60 * 1024;
pub const MAX_FRAME_ENTRIES: usize = 128;
/// How many commands a client may have sent and not yet seen answered.
pub const MAX_OPEN_COMMANDS: usize = 64;
