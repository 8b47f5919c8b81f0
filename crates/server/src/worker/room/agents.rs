//! A room's end of its agents' connections, and of its calls on the model.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use tickroom_engine::{Intent, Lapse, Notice, Objection, Posed};
use tickroom_room::{PassId, Refusal, Time};
use tokio::sync::oneshot;

use super::Room;
use crate::agents::{AgentSeat, Line, News, Seating};
use crate::brain::{companion, questions};
use crate::clock;
use crate::identity::random_instance;
use crate::worker::visits::Caller;

/// How long the floor keeps a seat that the built-in brain has given up.
const BRAIN_REST: Duration = Duration::from_secs(30);
/// Any more are left to their floors at once, so that one room cannot take all the model's time.
const MOST_OPEN_QUESTIONS: usize = 8;

type Ruling = oneshot::Sender<Result<(), Objection>>;

pub(super) struct Agents {
    lines: HashMap<PassId, (Line, Option<(u32, Ruling)>)>,
    last_ticket: u32,
    brain_rests_until: Time,
    open_questions: usize,
    opening: i64,
}

impl Agents {
    pub fn new() -> Agents {
        let opening = random_instance();
        Agents {
            lines: HashMap::new(),
            last_ticket: 0,
            brain_rests_until: Time(0),
            open_questions: 0,
            opening,
        }
    }

    pub fn close(&mut self, pass: PassId, refusal: Refusal) {
        let refusal = match refusal {
            Refusal::Replaced => refusal.worded("This pass has been opened again elsewhere."),
            Refusal::BuildChanged => {
                refusal.worded("The game has been updated. Open the pass again.")
            }
            refusal => refusal,
        };
        if let Some((line, _)) = self.lines.remove(&pass) {
            line.news.try_send(News::Closed(refusal)).ok();
        }
    }

    pub fn close_all(&mut self, refusal: &Refusal) {
        for pass in Vec::from_iter(self.lines.keys().copied()) {
            self.close(pass, refusal.clone());
        }
    }

    fn is_current(&self, (pass, id): Caller) -> bool {
        self.lines.get(&pass).is_some_and(|(line, _)| line.id == id)
    }
}

impl Room {
    pub fn seat_agent(&mut self, pass: PassId, name: String) -> Result<AgentSeat, Refusal> {
        let (seat, resumed) = self.host.handle_agent(pass, name)?;
        let (line, news) = Line::new();
        let (room, schema) =
            (Arc::clone(&self.saver.label.name), Arc::clone(&self.release.build.schema));
        let seating = Seating { room, schema, seat, resumed, pass, line: line.id };
        self.agents.close(pass, Refusal::Replaced);
        self.agents.lines.insert(pass, (line, None));
        Ok(AgentSeat::new(Arc::clone(&self.lobby), self.place, seating, news))
    }

    pub fn put_intent(&mut self, from: Caller, intent: Intent, ruling: Ruling) {
        let ticket = self.agents.last_ticket.wrapping_add(1);
        self.agents.last_ticket = ticket;
        if self.agents.is_current(from) && self.host.handle_intent(from.0, ticket, intent) {
            self.agents
                .lines
                .entry(from.0)
                .and_modify(|(_, waiting)| *waiting = Some((ticket, ruling)));
        }
    }

    pub fn hang_up_agent(&mut self, from @ (pass, _): Caller, for_good: bool) {
        // One whose line has been cut still holds its seat, and may give that up.
        let leaves_hold = for_good && !pass.is_built_in() && !self.agents.lines.contains_key(&pass);
        if !self.agents.is_current(from) && !leaves_hold {
            return;
        }
        self.agents.lines.remove(&pass);
        if pass.is_built_in() {
            self.agents.brain_rests_until = clock::after(clock::now(), BRAIN_REST);
        }
        if for_good {
            self.host.handle_agent_leave(pass)
        } else {
            self.host.handle_agent_away(pass)
        }
    }

    pub fn dismiss_agent(&mut self, pass: PassId, refusal: Refusal) {
        self.agents.close(pass, refusal);
        self.host.handle_agent_leave(pass);
    }

    pub(super) fn tell_agent(&mut self, pass: PassId, notice: Notice) {
        let Some((line, waiting)) = self.agents.lines.get_mut(&pass) else { return };
        if let Notice::Ruled { ticket, ruling } = notice {
            waiting.take_if(|(of, _)| *of == ticket).map(|(_, to)| to.send(ruling));
        } else if line.news.try_send(News::Notice(notice)).is_err() {
            let from = (pass, line.id);
            self.hang_up_agent(from, pass.is_built_in());
        }
    }

    /// Gives the built-in brain the companions that no agent holds.
    pub(super) fn wake_brain(&mut self, now: Time) {
        let Some(brain) = self
            .lobby
            .services
            .brain
            .clone()
            .filter(|_| self.release.build.schema.ai.companions() > 0)
        else {
            return;
        };
        let unheld = self.host.unheld_companions().next();
        if let Some(seat) =
            unheld.filter(|_| now >= self.agents.brain_rests_until && brain.trouble().is_none())
            && let Ok(seat) = self.seat_agent(PassId::built_in(seat), String::new())
        {
            self.lobby.services.runtime.spawn(companion::play(brain, seat));
        }
    }

    pub(super) fn put_question(&mut self, posed: Posed) {
        let (services, id) = (&self.lobby.services, (self.agents.opening, posed.id));
        let Some(brain) =
            services.brain.clone().filter(|_| self.agents.open_questions < MOST_OPEN_QUESTIONS)
        else {
            return self.host.handle_answer(posed.id, Err(Lapse::NoModel));
        };
        self.agents.open_questions += 1;
        let (schema, workers, place) =
            (Arc::clone(&self.release.build.schema), services.workers.clone(), self.place);
        services.runtime.spawn(async move {
            workers.give_answer(place, id, questions::answer(brain, schema, posed).await)
        });
    }

    pub fn take_answer(&mut self, (opening, question): (i64, u32), picks: Result<Vec<f64>, Lapse>) {
        if opening == self.agents.opening {
            self.agents.open_questions -= 1;
            self.saver.dirty = true;
            self.host.handle_answer(question, picks);
        }
    }
}
