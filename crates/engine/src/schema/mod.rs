//! What a game declares, in the form that the engine runs on.

pub mod ai;
pub mod columns;
mod layout;
pub mod matching;
mod players;
mod scalar;
pub mod scoring;
mod soundness;
pub mod talk;
mod visibility;

use std::sync::OnceLock;

pub use ai::Ai;
pub use layout::{Column, Layout, ListColumn, ListForm};
pub use matching::Matching;
pub use players::{MergeRule, Players, SavedField};
pub use scalar::Scalar;
pub use scoring::Scoring;
use serde::{Deserialize, Serialize};
pub use talk::Talk;
pub use visibility::{Audience, Sight, Visibility};

use crate::KindId;
use crate::space::{Body, Map};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Schema {
    pub seats: u16,
    /// Ticks a second.
    pub tick_rate: u32,
    /// The axes of a vector: 2 or 3.
    pub dimensions: u8,
    /// How finely the positions of other players' entities travel.
    pub steps_per_metre: f64,
    pub survival: Survival,
    pub rewind: Rewind,
    pub view: View,
    pub rounds: Rounds,
    pub bots: Bots,
    pub teams: u16,
    /// The room, the seat, then the author's kinds in the order declared.
    pub kinds: Vec<Kind>,
    /// The inputs of all player kinds, merged by name. It has no lists.
    pub input: Layout,
    /// The first of the input's [`columns::claim`] words, which follow the author's.
    pub claim: Option<u16>,
    /// Whether bodies take their steps when their players' input comes, and not when it was due.
    pub own_timeline: bool,
    pub options: Layout,
    pub events: Vec<Message>,
    pub commands: Vec<Message>,
    pub effects: Vec<Message>,
    pub room_handlers: RoomHandlers,
    /// The key path of each [`Handler`], for error messages.
    pub handler_names: Vec<String>,
    pub map: Map,
    /// Changes with anything in the map, its spots included.
    pub map_fingerprint: u64,
    /// Whether the game has no rules, so that its rooms pass on what players say.
    pub relay: bool,
    #[serde(skip)]
    pub matching: Option<Matching>,
    #[serde(skip)]
    pub players: Players,
    #[serde(skip)]
    pub scoring: Scoring,
    #[serde(skip)]
    pub ai: Ai,
    #[serde(skip)]
    pub talk: Talk,
    #[serde(skip)]
    pub(crate) catalog: CatalogBytes,
}

/// What becomes of a room and its seats when people drop out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Survival {
    /// How long a dropped player's seat is kept, and how long an empty room waits.
    pub hold_ms: u32,
    /// Whether `think` steers a body while its player is away.
    pub think_while_away: bool,
    /// Whether a seat whose hold runs out goes to a bot, body and all.
    pub becomes_bot: bool,
    /// The time between saves.
    pub save_ms: u32,
    /// Whether the room sleeps on disk where another would end.
    pub persistent: bool,
}

/// Lag compensation. It is off in a game that keeps no history.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rewind {
    pub history_ticks: u32,
    /// The most that any player's step is rewound, in [`REWIND_STEPS`](crate::REWIND_STEPS).
    pub most: u16,
}

/// How much of the room each player is sent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct View {
    /// How far from their body a player sees the kinds that are not always seen.
    pub radius: Option<f64>,
    /// What one player is sent at most, beyond which the least important things wait.
    pub bytes_per_second: u32,
    /// The seat's word that repeats its body's score, for those who do not see the body.
    pub score: Option<u16>,
    /// The first of four words in the seat: whether it has lost a body, and where.
    pub vantage: Option<u16>,
    /// The room's word that counts the seats that are taken, if a roster may lack some.
    pub headcount: Option<u16>,
}

/// How a kind follows the entity in one of its `ref` fields.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Attach {
    pub column: u16,
    /// From the carrier, turning with its heading.
    pub offset: glam::DVec3,
}

/// How a kind whose player's browser says where it is follows that.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Claims {
    pub max_speed: f64,
    /// The first of its [`columns::claimant`] words.
    pub column: u16,
}

/// The start of every save, encoded once. It follows from the rest of the schema.
#[derive(Clone, Debug, Default)]
pub(crate) struct CatalogBytes(pub OnceLock<Vec<u8>>);

impl PartialEq for CatalogBytes {
    fn eq(&self, _: &CatalogBytes) -> bool {
        true
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Kind {
    pub name: String,
    pub player: bool,
    pub body: Body,
    /// For a character: the word that counts its landings in its high byte, and in its low byte
    /// says after how much of its tick the last one came.
    pub landed: Option<u16>,
    pub claims: Option<Claims>,
    pub layout: Layout,
    /// The word of the field marked `score`.
    pub score: Option<u16>,
    /// Whether every replica runs its step up to the local tick.
    pub forward: bool,
    /// Whether everyone is sent every entity of it, wherever it is.
    pub always_seen: bool,
    /// For a `forward` player kind: the first of the words that keep its last input.
    pub last_input: Option<u16>,
    pub attach: Option<Attach>,
    pub handlers: KindHandlers,
}

/// An event, a command or an effect.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Message {
    pub name: String,
    pub layout: Layout,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rounds {
    pub live_ticks: Option<u32>,
    pub break_ticks: Option<u32>,
    pub countdown_ticks: u32,
    pub min_players: u16,
    /// Whether a round starts by itself once enough seats are taken.
    pub automatic: bool,
    /// If late joiners watch: the seat's word that says that it is one.
    pub waiting: Option<u16>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Bots {
    pub keep: u16,
    pub names: Vec<String>,
}

/// One of the author's functions, by its position in the script's table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Handler(pub u32);

/// The room's own `tick`, `on` and `commands` are those of [`KindId::ROOM`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct KindHandlers {
    pub step: Option<Handler>,
    pub tick: Option<Handler>,
    pub think: Option<Handler>,
    /// By position in [`Schema::events`].
    pub on: Vec<Option<Handler>>,
    /// By position in [`Schema::commands`].
    pub commands: Vec<Option<Handler>>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RoomHandlers {
    pub start: Option<Handler>,
    pub join: Option<Handler>,
    pub leave: Option<Handler>,
    pub round_start: Option<Handler>,
    pub round_over: Option<Handler>,
    pub migrate: Option<Handler>,
}

impl Kind {
    /// Whether everyone is sent its exact pose, so that their predictions meet it as the host does.
    pub fn is_exact(&self) -> bool {
        self.body.solid && !self.player
    }

    /// Whether readers carry it on between its updates, so that far ones need fewer of them.
    pub fn coasts(&self) -> bool {
        !self.always_seen && !self.forward && !self.is_exact()
    }
}

impl Schema {
    pub fn kind(&self, kind: KindId) -> &Kind {
        &self.kinds[kind.index()]
    }

    /// Whether the results are too many to send to everyone.
    pub fn is_big(&self) -> bool {
        self.seats > crate::limits::WHOLE_ROSTER
    }

    /// Whether any part of a snapshot is picked for its reader.
    pub fn is_selective(&self) -> bool {
        self.view.radius.is_some() || self.is_big()
    }

    /// Whether players act by commands alone, so that nothing needs to travel between their turns.
    pub fn is_turn_based(&self) -> bool {
        self.input.words.is_empty() && self.kinds.iter().all(|kind| kind.handlers.step.is_none())
    }

    /// Whether giving up a seat may change what is kept for its player.
    pub fn saves_on_leave(&self) -> bool {
        !self.players.saved.is_empty() && self.room_handlers.leave.is_some()
    }

    /// The most ticks that a step on its player's own timeline is run late by.
    pub fn longest_lateness(&self) -> u32 {
        crate::limits::LATE_STEP_SECONDS * self.tick_rate
    }

    pub fn is_chat(&self, command: u16) -> bool {
        self.talk.chat.as_ref().is_some_and(|chat| chat.command == command)
    }

    pub fn chat_rule(&self) -> Option<Handler> {
        self.kind(KindId::ROOM).handlers.commands[usize::from(self.talk.chat.as_ref()?.command)]
    }

    /// How many seats people can have. The rest, at the top, are for companions.
    pub fn open_seats(&self) -> u16 {
        self.seats - self.ai.companions()
    }

    /// The author's kinds.
    pub fn declared_kinds(&self) -> impl Iterator<Item = (KindId, &Kind)> {
        (0..).map(KindId).zip(&self.kinds).filter(|(kind, _)| kind.is_declared())
    }

    /// As an author names the owner of a field.
    pub fn name_of(&self, kind: KindId) -> &str {
        match kind {
            KindId::ROOM => "shared",
            KindId::SEAT => "seat",
            _ => &self.kind(kind).name,
        }
    }

    pub fn kind_named(&self, name: &str) -> Option<KindId> {
        self.kinds.iter().position(|kind| kind.name == name).map(|index| KindId(index as u16))
    }

    /// The whole ticks nearest to a duration.
    pub fn ticks(&self, seconds: f64) -> u32 {
        ticks(seconds, self.tick_rate)
    }

    /// The form in which a build hands its schema to replicas. It names no handler but the steps,
    /// so a change to the rules alone leaves it as it was.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut public = Schema { room_handlers: RoomHandlers::default(), ..self.clone() };
        public.handler_names.retain(|name| name.starts_with("steps."));
        for kind in &mut public.kinds {
            kind.handlers = KindHandlers { step: kind.handlers.step, ..KindHandlers::default() };
        }
        postcard::to_allocvec(&public).expect("a schema has only sized collections")
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Schema, postcard::Error> {
        let schema: Schema = postcard::from_bytes(bytes)?;
        if schema.is_sound() { Ok(schema) } else { Err(postcard::Error::DeserializeBadEncoding) }
    }

    /// The form for a browser that runs the rules too.
    pub fn to_host_bytes(&self) -> Vec<u8> {
        postcard::to_allocvec(&(self, &self.matching, &self.scoring, &self.ai, &self.talk))
            .expect("a schema has only sized collections")
    }

    pub fn from_host_bytes(bytes: &[u8]) -> Result<Schema, postcard::Error> {
        let (schema, matching, scoring, ai, talk) = postcard::from_bytes(bytes)?;
        Ok(Schema { matching, scoring, ai, talk, ..schema })
    }
}

pub(crate) fn ticks(seconds: f64, tick_rate: u32) -> u32 {
    (seconds * f64::from(tick_rate)).round() as u32
}
