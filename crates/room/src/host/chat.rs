//! What may be said in a room, how often and by whom, and the short history of it.
//!
//! None of this is state: a message reaches the simulation only if the game has a `chat` rule.

use std::collections::VecDeque;
use std::sync::Arc;

use tickroom_engine::schema::talk::Chat;
use tickroom_engine::{Hearers, Rows, Seat, Speech, Tick, is_one_line, limits};

use super::{Host, PlayerId};
use crate::wire::{HISTORY, Said};

/// How many may go at once, and how many each minute.
const SEAT_PACE: (u32, u32) = (5, 30);
/// Everyone may be sent each message, so a crowd shares an allowance. A burst fits in the history.
const ROOM_PACE: (u32, u32) = (40, 1200);

/// Returns a text with its foul words starred.
type Censor = fn(&str) -> String;

#[derive(Default)]
pub(super) struct Talk {
    pub history: VecDeque<Arc<Said>>,
    /// How many of them no bulletin has had.
    pub unreported: usize,
    run: u32,
    serial: u32,
    pace: Pace,
    censor: Option<Censor>,
}

/// When an allowance will be whole again, in seconds of the room's own time.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Pace(f64);

impl Pace {
    /// The pace after one more, if there is one to spare.
    fn after_one(self, now: f64, (burst, per_minute): (u32, u32)) -> Option<Pace> {
        let each = 60.0 / f64::from(per_minute);
        let whole_at = self.0.max(now) + each;
        (whole_at - now <= each * (f64::from(burst) + 1e-6)).then_some(Pace(whole_at))
    }
}

impl Talk {
    pub fn new(run: u32) -> Talk {
        Talk { run, ..Talk::default() }
    }

    fn add(
        &mut self,
        (seat, name): (Option<Seat>, String),
        sort: &'static str,
        text: String,
        hearers: Hearers,
    ) {
        self.serial += 1;
        let said = Said { run: self.run, serial: self.serial, seat, name, sort, text, hearers };
        if self.history.len() == HISTORY {
            self.history.pop_front();
        }
        self.history.push_back(Arc::new(said));
        self.unreported = (self.unreported + 1).min(HISTORY);
    }

    pub fn publish(&mut self, chat: &Chat, Speech { seat, name, text, hearers }: Speech) {
        self.add((Some(seat), name), sort_of(chat, &text), text, hearers);
    }

    pub fn take_unreported(&mut self) -> impl Iterator<Item = Arc<Said>> {
        let first = self.history.len() - std::mem::take(&mut self.unreported);
        self.history.range(first..).cloned()
    }
}

fn sort_of(chat: &Chat, text: &String) -> &'static str {
    match (chat.emotes.contains(text), chat.lines.contains(text)) {
        (true, _) => "emote",
        (_, true) => "line",
        _ => "text",
    }
}

fn star_blocked(text: &str, blocked: &[String]) -> String {
    let star = |piece: &str| {
        let word = piece.trim_end_matches(|char: char| !char.is_alphanumeric());
        match blocked.contains(&word.to_lowercase()) {
            true => "*".repeat(word.chars().count()) + &piece[word.len()..],
            false => piece.to_owned(),
        }
    };
    text.split_inclusive(|char: char| !char.is_alphanumeric()).map(star).collect()
}

impl Host {
    /// For the games that have not turned the filter off.
    pub fn set_censor(&mut self, censor: Censor) {
        self.talk.censor = Some(censor);
    }

    /// It lasts while the player has their seat and this host runs.
    pub fn set_muted(&mut self, player: PlayerId, is_muted: bool) {
        if let Some(seat) = self.seats.of(player) {
            self.seats.occupant(seat).is_muted = is_muted;
        }
    }

    /// The owner's word to everyone, whether or not the game has chat. It must be one line.
    pub fn announce(&mut self, text: String) {
        self.talk.add((None, String::new()), "announcement", text, Hearers::All);
    }

    /// The latest messages, whoever heard them.
    pub fn chat_history(&self) -> impl Iterator<Item = &Said> {
        self.talk.history.iter().map(|said| &**said)
    }

    /// Returns the arguments for the game's `chat` rule, or says it at once if there is none. A
    /// refusal starts with its code in brackets.
    pub(super) fn take_chat(
        &mut self,
        seat: Seat,
        args: &Rows,
    ) -> Result<Option<Rows>, &'static str> {
        let schema = self.schema.clone();
        let chat = schema.talk.chat.as_ref().expect("the command is the chat's");
        let (mut text, to_team) = (args.lists[0].to_text().trim().to_owned(), args.words[0] == 1);
        let is_typed = sort_of(chat, &text) == "text";
        let Tick(tick) = self.world().tick();
        let (now, occupant) =
            (f64::from(tick) / f64::from(schema.tick_rate), self.seats.occupant(seat));
        if occupant.is_muted {
            return Err("[muted] The game's owner has muted you.");
        } else if is_typed && !chat.takes_text {
            return Err("[not-allowed] This game's chat has only its own emotes and lines.");
        } else if !is_one_line(&text, limits::CHAT_CHARS as usize) {
            return Err("[bad-text] A message is one line, and not an empty one.");
        } else if to_team && schema.teams == 0 {
            return Err("[not-allowed] This game has no teams.");
        }
        let paces = occupant
            .chat_pace
            .after_one(now, SEAT_PACE)
            .zip(self.talk.pace.after_one(now, ROOM_PACE));
        (occupant.chat_pace, self.talk.pace) =
            paces.ok_or("[too-fast] Too many messages. Wait a moment.")?;

        if is_typed {
            text = star_blocked(&text, &chat.blocked);
            if let Some(censor) = self.talk.censor.filter(|_| chat.filters) {
                text = censor(&text).chars().take(limits::CHAT_CHARS as usize).collect();
            }
        }
        // Until their join has happened, the seat's name and team are someone else's.
        if self.is_joining(seat) {
            return Err("[not-playing] You are not seated yet.");
        } else if schema.chat_rule().is_some() {
            return Ok(Some(Rows { lists: vec![Rows::text(&text)], ..args.clone() }));
        }
        let speech = Speech::new(self.simulation.world(), seat, text, to_team);
        speech.into_iter().for_each(|speech| self.talk.publish(chat, speech));
        Ok(None)
    }
}
