//! Questions for a model. An open one is a timer, so it is undone, saved and migrated like any, and
//! whichever comes first of the answer and the time-out takes the timer and so settles it once.

use serde::{Deserialize, Serialize};

use super::{Record, Simulation, Verdict};
use crate::calls::Role;
use crate::schema::ai::{Argument, Question};
use crate::world::Event;
use crate::{EntityId, KindId, Rows};

/// Why no model has decided. The order is that of an answer's `reason`, after `'none'`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Lapse {
    NoModel,
    Timeout,
    BadReply,
}

/// A question that waits for a [`Record::Answer`].
#[derive(Clone, Debug, PartialEq)]
pub struct Posed {
    pub id: u32,
    /// A position among the schema's questions.
    pub question: usize,
    pub state: Rows,
}

/// The values of an answer's `by`.
enum By {
    Model,
    Floor,
    FloorError,
}

impl Simulation {
    /// Lists the questions among the events that have been sent since the one with this number.
    pub(super) fn pose_questions(&mut self, mut id: u32) {
        while !self.schema.ai.questions.is_empty() && id != self.world.last_event() {
            id = id.wrapping_add(1);
            let Some(event) = self.world.event(id) else { continue };
            let Some(question) = self.schema.ai.question_of(event.message) else { continue };
            if self.is_solo {
                // Not by a record of the host's, which a forger could make.
                let answer = Record::Answer { question: id, picks: Err(Lapse::NoModel) };
                self.backlog.seat_changes.push_back(answer);
            } else {
                self.output.questions.push(Posed { id, question, state: event.payload.clone() });
            }
        }
    }

    pub(super) fn take_answer(&mut self, id: u32, picks: Result<Vec<f64>, Lapse>) {
        let event = self.world.event(id).cloned();
        let open = event.and_then(|it| Some((self.schema.ai.question_of(it.message)?, it)));
        if let Some((question, event)) = open {
            self.world.cancel(id);
            self.settle_question(question, event, picks);
        }
    }

    pub(super) fn settle_question(
        &mut self,
        question: usize,
        timer: Event,
        picks: Result<Vec<f64>, Lapse>,
    ) {
        let schema = self.schema.clone();
        let question = &schema.ai.questions[question];
        let picks = picks.and_then(|picks| checked(question, &picks).ok_or(Lapse::BadReply));
        let reason = picks.as_ref().err().map_or(0, |lapse| *lapse as u32 + 1);
        let (by, picks) = match picks.map_err(|_| self.floor_picks(question, &timer.payload)) {
            Ok(picks) => (By::Model, picks),
            Err(Some(picks)) => (By::Floor, picks),
            Err(None) => (By::FloorError, defaults(question)),
        };

        let answer = usize::from(question.event) + 1;
        if let Some(settled) = schema.kind(KindId::ROOM).handlers.on[answer] {
            let Rows { words: state, lists, .. } = timer.payload;
            let words = [vec![timer.number, by as u32, reason], picks, state].concat();
            let argument = (&schema.events[answer].layout, &Rows { len: 1, words, lists });
            self.invoke((settled, Role::Rule), EntityId::ROOM, Some(argument));
        }
    }

    fn floor_picks(&mut self, question: &Question, state: &Rows) -> Option<Vec<u32>> {
        let (schema, event) = (self.schema.clone(), usize::from(question.event));
        let floor = schema.kind(KindId::ROOM).handlers.on[event]?;
        let argument = (&schema.events[event].layout, state);
        let (verdict, picks) = self.consult((floor, Role::Rule), EntityId::ROOM, Some(argument));
        (verdict == Verdict::Done).then(|| clamped(question, &picks))
    }
}

fn checked(question: &Question, values: &[f64]) -> Option<Vec<u32>> {
    let words = Argument::store_all(&question.picks, &question.layout, values).ok();
    words.filter(|_| values.len() == question.picks.len())
}

/// A floor's numbers are rounded and clamped, as any that rules write.
fn clamped(question: &Question, values: &[f64]) -> Vec<u32> {
    let store = |(at, pick): (usize, &Argument)| {
        let column = &question.layout.words[pick.column];
        let value = values.get(at).copied().filter(|value| !value.is_nan());
        let value = value.unwrap_or(column.scalar.load(column.init));
        column.scalar.store(value.clamp(pick.least, pick.most))
    };
    question.picks.iter().enumerate().map(store).collect()
}

fn defaults(question: &Question) -> Vec<u32> {
    clamped(question, &[])
}
