//! The agents that hold seats. They are neither occupants nor peers, so none of them keeps a room
//! running or is sent a snapshot, and a person who finds no other seat takes one of theirs.

use tickroom_engine::schema::matching::Venue;
use tickroom_engine::{Intent, Lapse, Record, Seat, Tick, limits};

use super::{Host, HostEvent};
use crate::Refusal;

/// The number of an agent's pass. It is never zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PassId(pub u32);

impl PassId {
    /// Of a server's own brain in this seat, which gives way to any other agent.
    pub fn built_in(seat: Seat) -> PassId {
        PassId(u32::MAX - u32::from(seat.0))
    }

    pub fn is_built_in(self) -> bool {
        self.0 > u32::MAX - u32::from(limits::SEATS)
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Agent {
    pass: PassId,
    /// `None` while it is connected.
    held_until: Option<Tick>,
}

impl Host {
    /// Seats an agent, or gives it back the seat that it has, in which case the flag is set.
    pub fn handle_agent(&mut self, pass: PassId, name: String) -> Result<(Seat, bool), Refusal> {
        if self.schema.ai.minds.is_none() {
            return Err(Refusal::PeopleOnly);
        } else if self.world().is_at(Venue::Public) {
            return Err(Refusal::PeopleOnly.worded("The queue's matches have no seats for an AI."));
        } else if self.is_paused() {
            return Err(Refusal::NoRoom);
        }
        let own = self.seat_of_agent(pass);
        let seat = own.or_else(|| self.vacancy_for_agent(pass));
        let seat =
            seat.ok_or_else(|| Refusal::RoomFull.worded("This room has no free seat for an AI."))?;
        if own.is_none() {
            self.unseat_agent(seat);
        }
        self.seats.agents.insert(seat, Agent { pass, held_until: None });
        self.simulation.queue(Record::Agent { seat, pass: pass.0, name });
        Ok((seat, own.is_some()))
    }

    fn seat_of_agent(&self, pass: PassId) -> Option<Seat> {
        self.agents().find(|(_, of)| *of == pass).map(|(seat, _)| seat)
    }

    /// Connected or not.
    pub fn agents(&self) -> impl Iterator<Item = (Seat, PassId)> {
        self.seats.agents.iter().map(|(seat, agent)| (*seat, agent.pass))
    }

    /// The companions that no agent holds.
    pub fn unheld_companions(&self) -> impl Iterator<Item = Seat> {
        self.seats_for_agents().filter(|seat| {
            seat.0 >= self.schema.open_seats() && !self.seats.agents.contains_key(seat)
        })
    }

    fn seats_for_agents(&self) -> impl Iterator<Item = Seat> {
        let first = if self.schema.ai.companions() > 0 { self.schema.open_seats() } else { 0 };
        (first..self.schema.seats).map(Seat).filter(|seat| !self.seats.occupants.contains_key(seat))
    }

    /// A bot's seat before an empty one, and the built-in brain's last.
    fn vacancy_for_agent(&self, pass: PassId) -> Option<Seat> {
        let rank = |seat: Seat| match self.seats.agents.get(&seat) {
            _ if pass.is_built_in() && pass != PassId::built_in(seat) => None,
            None => Some((u8::from(self.world().seat(seat).is_none()), seat)),
            Some(agent) => agent.pass.is_built_in().then_some((2, seat)),
        };
        self.seats_for_agents().filter_map(rank).min().map(|(_, seat)| seat)
    }

    /// Tells whoever had the seat that it is no longer theirs. The record that takes it follows.
    pub(super) fn unseat_agent(&mut self, seat: Seat) {
        let former = self.seats.agents.remove(&seat);
        self.events.extend(former.map(|agent| HostEvent::Unseated { pass: agent.pass }));
    }

    /// Its seat is held for the time that the game declares, and the floor drives it meanwhile.
    pub fn handle_agent_away(&mut self, pass: PassId) {
        self.hold_for_agent(pass, self.end_of_hold());
    }

    fn hold_for_agent(&mut self, pass: PassId, until: Tick) {
        if let Some(seat) = self.seat_of_agent(pass) {
            self.seats.agents.insert(seat, Agent { pass, held_until: Some(until) });
            self.simulation.queue(Record::Away { seat, away: true });
        }
    }

    pub fn handle_agent_leave(&mut self, pass: PassId) {
        if let Some(seat) = self.seat_of_agent(pass) {
            self.seats.agents.remove(&seat);
            self.simulation.queue(Record::Agent { seat, pass: 0, name: String::new() });
        }
    }

    /// False if no ruling will come, as the agent has no seat or no tick is due.
    pub fn handle_intent(&mut self, pass: PassId, ticket: u32, intent: Intent) -> bool {
        let Some(seat) = self.seat_of_agent(pass).filter(|_| !self.is_paused()) else {
            return false;
        };
        self.simulation.queue(Record::Intent { seat, pass: pass.0, ticket, intent });
        true
    }

    /// From now on questions come out as [`HostEvent::Question`]. Until then floors settle them.
    pub fn await_answers(&mut self) {
        self.has_model = true;
    }

    /// One for a question that has been settled changes nothing.
    pub fn handle_answer(&mut self, question: u32, picks: Result<Vec<f64>, Lapse>) {
        self.simulation.queue(Record::Answer { question, picks });
    }

    /// Before a tick.
    pub(super) fn expire_agents(&mut self, tick: Tick) {
        let is_over = |agent: &&Agent| agent.held_until.is_some_and(|until| until <= tick);
        for pass in Vec::from_iter(self.seats.agents.values().filter(is_over).map(|it| it.pass)) {
            self.handle_agent_leave(pass);
        }
    }

    /// After a tick.
    pub(super) fn report_to_agents(&mut self) {
        let output = self.simulation.output();
        for (seat, notice) in &output.notices {
            // A seat that has just changed hands may still have news for its last agent.
            let minds = self.schema.ai.minds.as_ref().zip(self.simulation.world().seat(*seat));
            if let Some(pass) = minds.and_then(|(minds, holder)| minds.pass_in(holder)) {
                self.events
                    .push_back(HostEvent::Notice { pass: PassId(pass), notice: notice.clone() });
            }
        }
        for posed in output.questions.clone() {
            match self.has_model {
                true => self.events.push_back(HostEvent::Question(posed)),
                false => self.handle_answer(posed.id, Err(Lapse::NoModel)),
            }
        }
    }

    /// After a restore: holds the seats of the agents that the state names.
    pub(super) fn recall_agents(&mut self, until: Tick) {
        let schema = self.schema.clone();
        let Some(minds) = &schema.ai.minds else { return };
        let seated = self.world().seats().filter_map(|(seat, it)| Some((seat, minds.pass_in(it)?)));
        let waiting = self.simulation.waiting_changes().filter_map(|record| match record {
            Record::Agent { seat, pass, .. } => Some((*seat, *pass)),
            Record::Join { seat, .. } => Some((*seat, 0)),
            _ => None,
        });
        for (seat, pass) in Vec::from_iter(seated.chain(waiting)) {
            self.seats.agents.remove(&seat);
            if pass != 0 {
                self.seats.agents.insert(seat, Agent { pass: PassId(pass), held_until: None });
            }
        }
        for (_, pass) in Vec::from_iter(self.agents()) {
            self.hold_for_agent(pass, if pass.is_built_in() { Tick(0) } else { until });
        }
    }
}
