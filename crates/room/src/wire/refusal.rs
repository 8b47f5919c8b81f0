//! Why a connection ends. A refusal is the last message on it.

use super::bits::{Malformed, Reader, Writer};
use super::messages::Tag;

/// Long enough for a server's load to have been measured again, several times over.
const FULL_RETRY_MS: u32 = 3000;

macro_rules! refusals {
    ($($name:ident $code:literal $message:literal,)*) => {
        #[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
        pub enum Refusal {
            $(#[error($message)] $name,)*
            /// One with its own wording, or as a replica receives it, which need not know every code.
            #[error("{message}")]
            Received { code: String, message: String, retry_ms: Option<u32> },
        }

        impl Refusal {
            pub fn code(&self) -> &str {
                match self {
                    $(Refusal::$name => $code,)*
                    Refusal::Received { code, .. } => code,
                }
            }

            /// Called on a constant, it brings no other message into a browser's download.
            #[inline(always)]
            pub fn message(&self) -> &str {
                match self {
                    $(Refusal::$name => $message,)*
                    Refusal::Received { message, .. } => message,
                }
            }
        }
    };
}

refusals! {
    BadMessage "bad-message" "A message did not follow the wire format.",
    WrongVersion "wrong-version" "This page is for another version of the server. Reload it.",
    BadRoomName "bad-room-name" "A room's name has 1 to 64 characters, on one line.",
    BadName "bad-name" "A player's name has 1 to 24 characters, on one line.",
    NameReserved "name-reserved" "That name is reserved. Choose another.",
    AccountRequired "account-required" "This game needs an account. Sign in to play.",
    GuestsFull "guests-full" "This room has all the guests that it takes. Sign in to play.",
    BadAuth "bad-auth" "The site's sign-in was not accepted.",
    SignedOut "signed-out" "This device has been signed out.",
    SavesUnavailable "saves-unavailable" "Your saved data cannot be read just now. Nothing in it has been changed.",
    BuildChanged "build-changed" "The game has been updated. Reload the page.",
    BadOptions "bad-options" "The join options do not fit what the game declares.",
    RoomFull "room-full" "Every seat in this room is taken.",
    TooManyWatchers "too-many-watchers" "This room has all the watchers that it can take.",
    TooManyCommands "too-many-commands" "Too many commands were waiting for an answer.",
    Replaced "replaced" "You are playing in another tab or on another device.",
    TimedOut "timed-out" "Nothing was heard from this connection for too long.",
    ConnectionLost "connection-lost" "The connection to the server was lost.",
    BadOrigin "bad-origin" "This page is on a site that the server does not allow. Its owner can add the site with --allow-origin.",
    TooLarge "too-large" "A message was longer than the server allows.",
    TooFast "too-fast" "This connection sent more than a player could.",
    TooManySockets "too-many-sockets" "There are too many connections from your network. Try again soon.",
    TooManyGuests "too-many-guests" "Too many new players have come from your network. Try again soon.",
    Kicked "kicked" "The game's owner has removed you from this room.",
    Banned "banned" "The game's owner has banned you from this game.",
    PeopleOnly "people-only" "This game has no seats for an AI.",
    NoRoom "no-room" "No such room is being played in just now. An agent cannot open one.",
    SeatTaken "seat-taken" "A person has taken the seat.",
    RoomOver "room-over" "This match is over.",
    MatchOver "match-over" "Your match is over.",
    MatchOff "match-off" "The match was called off before it began.",
    RoomDelayed "room-delayed" "The room is recovering from a crash, and will be back shortly.",
    RoomSuspended "room-suspended" "This room is suspended until its game is mended. Nothing in it is lost.",
    HostFailed "host-failed" "The room stopped because of an error on the server.",
    ServerFull "server-full" "The server is full. Try again soon.",
    ServerClosing "server-closing" "The server is shutting down.",
}

impl From<Malformed> for Refusal {
    fn from(Malformed: Malformed) -> Refusal {
        Refusal::BadMessage
    }
}

impl Refusal {
    /// The same code in other words.
    pub fn worded(&self, message: impl Into<String>) -> Refusal {
        Refusal::Received {
            code: self.code().into(),
            message: message.into(),
            retry_ms: self.retry_ms(),
        }
    }

    /// How long the client is to wait before it tries again.
    pub fn retry_ms(&self) -> Option<u32> {
        match self {
            Refusal::ServerFull | Refusal::NoRoom => Some(FULL_RETRY_MS),
            Refusal::Received { retry_ms, .. } => *retry_ms,
            _ => None,
        }
    }

    /// Whether the same hello may well succeed a little later.
    pub fn is_temporary(&self) -> bool {
        use Refusal::*;
        let temporary = [
            ConnectionLost,
            TimedOut,
            ServerClosing,
            ServerFull,
            RoomDelayed,
            SavesUnavailable,
            RoomSuspended,
            TooManySockets,
            TooManyGuests,
        ];
        temporary.iter().any(|refusal| refusal.code() == self.code())
    }

    /// Appends the message. Its form is the same in every version, so that any client can read it.
    pub fn encode(&self, out: &mut Vec<u8>) {
        let mut writer = Writer::starting(Tag::Refusal);
        writer.sized_bytes(self.code().as_bytes());
        writer.sized_bytes(self.to_string().as_bytes());
        self.retry_ms().iter().for_each(|ms| writer.uint(*ms, 8));
        writer.finish(out);
    }

    /// `None` if the message is not a refusal.
    pub fn decode(bytes: &[u8]) -> Option<Refusal> {
        let mut from = Reader::starting(bytes, Tag::Refusal).ok()?;
        let (code, message) = (from.text().ok()?, from.text().ok()?);
        // Padding is all zeros, which is no number.
        Some(Refusal::Received { code, message, retry_ms: from.uint(8).ok() })
    }
}
