//! An agent's hold on a seat, from the runtime's side.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use serde_json::Value;
use tickroom_engine::schema::ai::Minds;
use tickroom_engine::{Notice, Schema, Seat};
use tickroom_room::{PassId, Refusal};
use tokio::sync::mpsc::{self, error::TryRecvError};
use tokio::time::{Instant, timeout, timeout_at};

use super::messages::{self, Said};
use super::passes::Pass;
use super::{bad_pass, refusal};
use crate::lobby::Lobby;
use crate::store::rooms::wall_clock_ms;
use crate::worker::Place;

/// Several minutes of views. An agent that has read none of them is taken to be gone.
const MOST_UNREAD: usize = 256;
/// A ruling comes with the next tick, unless the room has paused.
const RULING_PATIENCE: Duration = Duration::from_secs(5);
const FOR_GOOD: Duration = Duration::from_secs(10 * 365 * 24 * 60 * 60);

pub(crate) enum News {
    Notice(Notice),
    Closed(Refusal),
}

/// A room's end of one connection.
pub(crate) struct Line {
    /// Never used twice, so that a connection which has been replaced cannot speak for the seat.
    pub id: u64,
    pub news: mpsc::Sender<News>,
}

impl Line {
    pub fn new() -> (Line, mpsc::Receiver<News>) {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        let (news, heard) = mpsc::channel(MOST_UNREAD);
        (Line { id: NEXT.fetch_add(1, Ordering::Relaxed), news }, heard)
    }
}

/// What a room tells an agent that it has seated.
pub(crate) struct Seating {
    pub room: Arc<str>,
    pub schema: Arc<Schema>,
    pub seat: Seat,
    pub resumed: bool,
    pub pass: PassId,
    pub line: u64,
}

/// Dropping it is a disconnection, after which the seat is held.
pub(crate) struct AgentSeat {
    pub seating: Seating,
    pub(super) place: Place,
    lobby: Arc<Lobby>,
    news: mpsc::Receiver<News>,
    expires_at: Instant,
}

impl AgentSeat {
    pub fn new(
        lobby: Arc<Lobby>,
        place: Place,
        seating: Seating,
        news: mpsc::Receiver<News>,
    ) -> AgentSeat {
        AgentSeat { seating, place, lobby, news, expires_at: Instant::now() + FOR_GOOD }
    }

    pub(super) async fn take(
        lobby: &Arc<Lobby>,
        place: Place,
        pass: &Pass,
    ) -> Result<AgentSeat, Refusal> {
        let mut seat = lobby.services.workers.seat_agent(place, pass.id, pass.name.clone()).await?;
        if let Some(until_ms) = pass.until_ms {
            let left = Duration::from_millis((until_ms - wall_clock_ms()).max(0) as u64);
            seat.expires_at = Instant::now() + left.min(FOR_GOOD);
        }
        Ok(seat)
    }

    pub fn minds(&self) -> &Minds {
        self.seating.schema.ai.minds.as_ref().expect("only such a game seats an agent")
    }

    pub fn welcome(&self) -> Value {
        messages::welcome(&self.seating, self.minds())
    }

    /// The next message for the agent, or why it has lost its seat. It may be cancelled.
    pub async fn next(&mut self) -> Result<Value, Refusal> {
        let news = timeout_at(self.expires_at, self.news.recv()).await.unwrap_or_default();
        self.read(news)
    }

    /// The same if one is waiting.
    pub fn try_next(&mut self) -> Option<Result<Value, Refusal>> {
        match self.news.try_recv() {
            Err(TryRecvError::Empty) => None,
            news => Some(self.read(news.ok())),
        }
    }

    fn read(&self, news: Option<News>) -> Result<Value, Refusal> {
        match news {
            _ if Instant::now() >= self.expires_at => {
                self.leave();
                Err(bad_pass())
            }
            Some(News::Notice(notice)) => Ok(messages::notice(self.minds(), notice)),
            Some(News::Closed(refusal)) => Err(refusal),
            None => Err(Refusal::NoRoom
                .worded("The room has ended or gone to sleep, or its messages went unread.")),
        }
    }

    /// Puts a goal or a line to the room. A refusal changes nothing, and the seat stays.
    pub async fn say(&self, is_goal: bool, said: Said) -> Result<(), Refusal> {
        let of = if is_goal { &self.minds().goals } else { &self.minds().lines };
        let intent = said.into_intent(of, is_goal)?;
        let (name, Seating { pass, line, schema, .. }) = (intent.name.clone(), &self.seating);
        let ruling = self.lobby.services.workers.put_intent(self.place, (*pass, *line), intent);
        match timeout(RULING_PATIENCE, ruling).await {
            Ok(Some(ruling)) => {
                ruling.map_err(|it| messages::objection(it, (of, &name), schema.tick_rate))
            }
            _ => Err(refusal(
                "paused",
                "Nobody is playing in the room, or the seat is no longer yours.",
                None,
            )),
        }
    }

    /// Gives the seat up, with no hold.
    pub fn leave(&self) {
        self.hang_up(true);
    }

    fn hang_up(&self, for_good: bool) {
        let Seating { pass, line, .. } = self.seating;
        self.lobby.services.workers.hang_up_agent(self.place, (pass, line), for_good);
    }
}

impl Drop for AgentSeat {
    fn drop(&mut self) {
        self.hang_up(self.seating.pass.is_built_in());
    }
}
