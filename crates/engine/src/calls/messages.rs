//! The calls that send something: events, timers, effects, a bot's decisions, and requests about
//! the round.

use super::{Answer, Args, CallError, Context, Role};
use crate::order::sort_distinct;
use crate::schema::Message;
use crate::schema::columns::{request, room};
use crate::{Effect, EntityId, KindId, Origin, Rows, Seat, limits};

const MESSAGE_UNITS: usize = 20;

impl Context<'_> {
    fn payload(&self, declared: &[Message], message: u16) -> Result<Rows, CallError> {
        self.streamed(&declared.get(usize::from(message)).ok_or(CallError::Malformed)?.layout)
    }

    fn queue(&mut self, target: EntityId, event: u16, payload: Rows, delay: u32) -> Answer {
        self.charge(MESSAGE_UNITS + payload.size());
        let full = CallError::Limit(limits::QUEUED_EVENTS, "waiting events and timers");
        Ok(self.world.send(target, event, payload, delay).ok_or(full)?.into())
    }

    pub(super) fn send(&mut self, target: EntityId, event: u16, delay_ticks: u32) -> Answer {
        if self.world.get(target).is_some_and(|target| target.kind == KindId::SEAT) {
            return Err(CallError::NotEntity);
        }
        let payload = self.payload(&self.world.schema.events, event)?;
        self.queue(target, event, payload, delay_ticks)
    }

    pub(super) fn after(&mut self, target: EntityId, event: u16, seconds: f64) -> Answer {
        self.rule_only("after")?;
        self.send(target, event, self.world.schema.ticks(seconds).max(1))
    }

    pub(super) fn send_area(&mut self, args: &Args) -> Answer {
        let event = args[0] as u16;
        let payload = self.payload(&self.world.schema.events, event)?;
        self.near(args[1], self.vector(&args[2..]), args[5])?;
        for at in 0..self.buffers.found.len() {
            if self.units > self.role().units() {
                return Err(CallError::BudgetSpent);
            }
            self.queue(self.buffers.found[at].1, event, payload.clone(), 0)?;
        }
        Ok(0.0)
    }

    pub(super) fn cancel(&mut self, timer: u32) -> Answer {
        self.rule_only("cancel")?;
        // A question's timer is what settles it when nothing else does.
        let event = self.world.event(timer);
        let is_question =
            event.and_then(|it| self.world.schema.ai.question_of(it.message)).is_some();
        Ok(u8::from(!is_question && self.world.cancel(timer)).into())
    }

    pub(super) fn address(&mut self) -> Answer {
        let named = self
            .buffers
            .from_script
            .iter()
            .filter_map(|id| self.world.readable(EntityId(*id as u32)));
        let mut seats: Vec<Seat> = named.filter_map(|entity| self.world.owner_of(entity)).collect();
        sort_distinct(&mut seats, Ord::cmp);
        self.buffers.to = Some(seats);
        Ok(0.0)
    }

    pub(super) fn emit(&mut self, args: &Args) -> Answer {
        let (message, to) = (args[0] as u16, self.buffers.to.take());
        if self.world.effects.len() >= limits::EFFECTS_PER_TICK {
            return Err(CallError::Limit(limits::EFFECTS_PER_TICK, "effects a tick"));
        }
        self.charge(MESSAGE_UNITS);
        let payload = self.payload(&self.world.schema.effects, message)?;
        let (at, within) = (
            (args[1] != 0.0).then(|| self.vector(&args[2..])),
            Some(args[5]).filter(|range| *range >= 0.0),
        );
        let origin =
            self.predictor().map(|owner| Origin { owner, late_by: self.buffers.timing.late_by });
        self.world.effects.push(Effect { message, at, payload, to, within, origin });
        Ok(0.0)
    }

    /// The request is a column, so it is undone with the handler that made it.
    pub(super) fn request(&mut self, call: &'static str, request: u32) -> Answer {
        self.rule_only(call)?;
        self.world.set_word(EntityId::ROOM, room::REQUEST, request);
        Ok(0.0)
    }

    pub(super) fn finish_round(&mut self, ranked: bool) -> Answer {
        if !ranked {
            return self.request("finish", request::FINISH_BY_SCORE);
        }
        self.rule_only("finish")?;
        let column = &self.world.layout(KindId::ROOM).lists[room::RANKING_LIST];
        let ranking = Rows::parse_items(column, &mut &self.buffers.from_script[..])?;
        self.world.set_list(EntityId::ROOM, room::RANKING_LIST, ranking);
        self.request("finish", request::FINISH_BY_RANKING)
    }

    pub(super) fn refuse(&mut self) -> Answer {
        if self.role() != Role::Command {
            return Err(CallError::OnlyIn("refuse", "a command's handler"));
        }
        let words = self.streamed_text().take(limits::REASON_CHARS).collect();
        self.refusal = Some(Rows { words, ..Rows::default() }.to_text());
        Ok(0.0)
    }

    pub(super) fn bot_command(&mut self, command: u16) -> Answer {
        if self.role() != Role::Think {
            return Err(CallError::OnlyIn("command", "`think`"));
        }
        self.charge(MESSAGE_UNITS);
        let args = self.payload(&self.world.schema.commands, command)?;
        self.buffers.bot_commands.push((command, args));
        Ok(0.0)
    }

    pub(super) fn keep_result(&mut self) -> Answer {
        if self.role() == Role::Step {
            return Err(CallError::Malformed);
        }
        std::mem::swap(&mut self.buffers.yielded, &mut self.buffers.from_script);
        Ok(0.0)
    }

    pub(super) fn steer(&mut self) -> Answer {
        if self.role() != Role::Think {
            return Err(CallError::Malformed);
        }
        // A bot claims no pose.
        self.buffers.from_script.resize(self.world.schema.input.words.len(), 0.0);
        self.buffers.bot_input = Some(self.streamed(&self.world.schema.input)?);
        Ok(0.0)
    }
}
