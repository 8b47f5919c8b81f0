//! Outside programs that take seats as an AI. `docs/agents.md` is their manual.
//!
//! An [`AgentSeat`] is the one way to a seat: a [`socket`], an [`mcp`] session and the built-in brain
//! each hold one. It never leaves the HTTP runtime, and a worker only ever sees its mail.

pub(crate) mod mcp;
mod messages;
pub(crate) mod passes;
mod seat;
mod situation;
pub(crate) mod socket;
pub(crate) mod vocabulary;

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tickroom_room::{PassId, Refusal, Time};

pub(crate) use self::messages::Said;
use self::passes::Pass;
pub(crate) use self::seat::{AgentSeat, Line, News, Seating};
pub(crate) use self::situation::Situation;
use crate::clock;
use crate::lobby::Lobby;
use crate::worker::Place;

const REOPEN_GAP: Duration = Duration::from_secs(4);
const REOPENS_A_MINUTE: usize = 8;
const MINUTE: Duration = Duration::from_secs(60);
/// How many rooms are tried for an agent that names none.
const MOST_TRIED: usize = 16;

/// What is known of one game's passes without the database.
#[derive(Default)]
pub(crate) struct Agents(Mutex<HashMap<PassId, Arc<Attendance>>>);

#[derive(Default)]
struct Attendance {
    /// Held through an opening, so that two of one pass cannot each take a seat.
    visits: tokio::sync::Mutex<Visits>,
    session: tokio::sync::Mutex<Option<mcp::Session>>,
}

#[derive(Default)]
struct Visits {
    /// Where it was last seated, if that was on this node.
    place: Option<Place>,
    has_opened: bool,
    /// The times of the last few openings after the first.
    reopened: VecDeque<Time>,
    is_revoked: bool,
}

impl Agents {
    fn of(&self, pass: PassId) -> Arc<Attendance> {
        Arc::clone(self.0.lock().entry(pass).or_default())
    }
}

impl Visits {
    fn wait(&self, now: Time) -> Duration {
        let after = |at: Option<&Time>, gap| {
            at.map_or(Duration::ZERO, |at| clock::between(now, clock::after(*at, gap)))
        };
        let oldest = self.reopened.front().filter(|_| self.reopened.len() == REOPENS_A_MINUTE);
        after(self.reopened.back(), REOPEN_GAP).max(after(oldest, MINUTE))
    }

    /// Returns the place that it had before.
    fn note(&mut self, place: Option<Place>, now: Time) -> Option<Place> {
        if self.reopened.len() == REOPENS_A_MINUTE {
            self.reopened.pop_front();
        }
        self.reopened.extend(std::mem::replace(&mut self.has_opened, true).then_some(now));
        std::mem::replace(&mut self.place, place)
    }
}

pub(crate) fn refusal(code: &str, message: impl Into<String>, retry: Option<Duration>) -> Refusal {
    let retry_ms = retry.map(|wait| wait.as_micros().div_ceil(1000) as u32);
    Refusal::Received { code: code.into(), message: message.into(), retry_ms }
}

fn bad_pass() -> Refusal {
    refusal("bad-pass", "This is no pass for this game, or it has expired or been revoked.", None)
}

impl Lobby {
    /// Seats the agent in a room that people are playing in. Any other connection of its pass ends.
    async fn open_pass(
        self: &Arc<Lobby>,
        pass: &Pass,
        room: Option<&str>,
    ) -> Result<AgentSeat, Refusal> {
        let attendance = self.agents.of(pass.id);
        let mut visits = attendance.visits.lock().await;
        let wait = visits.wait(clock::now());
        if visits.is_revoked {
            return Err(bad_pass());
        } else if !wait.is_zero() {
            let message = "A pass may be reopened once in 4 s, and 8 times a minute.";
            return Err(refusal("agent-pace", message, Some(wait)));
        }

        let door = self.door.read().await;
        if door.open_to(|_| true)?.build.schema.ai.minds.is_none() {
            return Err(Refusal::PeopleOnly);
        }
        let mut outcome = Err(Refusal::NoRoom);
        for place in self.places_for(pass, room)? {
            match AgentSeat::take(self, place, pass).await {
                Err(Refusal::NoRoom) => continue,
                taken => outcome = taken,
            }
            if outcome.is_ok() {
                break;
            }
        }
        drop(door);
        let seat = outcome?;
        if let Some(former) =
            visits.note(Some(seat.place), clock::now()).filter(|it| *it != seat.place)
        {
            self.services.workers.dismiss_agent(former, pass.id, Refusal::Replaced);
        }
        if pass.last_room.as_deref() != Some(&seat.seating.room) {
            self.remember_room(pass.id, Arc::clone(&seat.seating.room)).await;
        }
        self.spread(crate::cluster::News::PassOpened(pass.id.0));
        Ok(seat)
    }

    /// The room that the pass or the agent names; else its last, and then the fullest public ones.
    fn places_for(&self, pass: &Pass, named: Option<&str>) -> Result<Vec<Place>, Refusal> {
        if pass.room.as_deref().zip(named).is_some_and(|(bound, named)| bound != named) {
            return Err(refusal("bad-pass", "This pass is for another room.", None));
        }
        let (directory, named) = (self.directory.lock(), pass.room.as_deref().or(named));
        let own = named.or(pass.last_room.as_deref()).and_then(|name| directory.sitting(name));
        let others = directory.fullest_awake(if named.is_some() { 0 } else { MOST_TRIED });
        Ok(own.map(|sitting| sitting.place).into_iter().chain(others).collect())
    }

    pub(crate) async fn note_opened_elsewhere(&self, pass: PassId) {
        if let Some(former) = self.agents.of(pass).visits.lock().await.note(None, clock::now()) {
            self.services.workers.dismiss_agent(former, pass, Refusal::Replaced);
        }
    }

    pub(crate) async fn shut_out(&self, pass: PassId) {
        let attendance = self.agents.of(pass);
        let mut visits = attendance.visits.lock().await;
        visits.is_revoked = true;
        if let Some(place) = visits.place {
            self.services.workers.dismiss_agent(place, pass, bad_pass());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn after_the_first_reopening_a_pass_waits_4_s_and_has_8_a_minute() {
        let (mut visits, mut now) = (Visits::default(), Time(0));
        let waits = Vec::from_iter((0..11).map(|_| {
            let wait = visits.wait(now);
            now = clock::after(now, wait);
            visits.note(None, now);
            wait.as_secs()
        }));
        assert_eq!(waits, [0, 0, 4, 4, 4, 4, 4, 4, 4, 32, 4]);
    }
}
