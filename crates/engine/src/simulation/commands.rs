//! Running commands, each seat within its own budget.
//!
//! A seat earns an equal share of a quarter of each tick's units, and its commands wait while it
//! owes more than one handler may cost. So whatever a player sends, the others' commands and the
//! rest of the tick go on. The events that a command leads to are charged to its seat too.

use super::backlog::WaitingCommand;
use super::{Reply, Simulation, Verdict};
use crate::calls::Role;
use crate::world::Sponsor;
use crate::{KindId, Rows, Seat, limits};

impl Simulation {
    pub(super) fn run_commands(&mut self) {
        let share = limits::HANDLER_UNITS / self.world.all(KindId::SEAT).len().max(1) as u32;
        self.backlog.debts.retain(|_, debt| {
            *debt = debt.saturating_sub(share);
            *debt > 0
        });
        // A command may not pass the join that came before it.
        if !self.backlog.seat_changes.is_empty() {
            return;
        }
        for _ in 0..self.backlog.commands.len() {
            let Some(waiting) = self.backlog.commands.pop_front() else { break };
            let owed = self.backlog.debts.get(&waiting.seat).copied().unwrap_or(0);
            // Commands leave half of the tick's units to everything else.
            let affordable = self.output.work.commands < u64::from(limits::TICK_UNITS / 2);
            if self.units_left == 0 || !affordable || owed >= limits::HANDLER_UNITS {
                self.backlog.commands.push_back(waiting);
                continue;
            }
            let WaitingCommand { seat, ticket, command, args } = waiting;
            self.world.sponsor = ticket.map(|_| Sponsor { seat, links: limits::SPONSORED_LINKS });
            let verdict = self.command(seat, command, &args);
            self.output.replies.extend(ticket.map(|ticket| Reply { seat, ticket, verdict }));
            self.world.sponsor = None;
        }
    }

    /// Concludes a command that the engine has run itself.
    pub(super) fn verdict_of(&mut self, outcome: Result<(), &str>) -> Verdict {
        self.world.commit();
        outcome.map_or_else(|reason| Verdict::Refused(reason.into()), |()| Verdict::Done)
    }

    pub(super) fn command(&mut self, seat: Seat, command: u16, args: &Rows) -> Verdict {
        let own = self.match_command(seat, command, args);
        let own = own.or_else(|| self.mind_command(seat, command, args));
        if let Some(verdict) = own.or_else(|| self.vote_command(seat, command, args)) {
            return verdict;
        }
        if let Some(rule) = self.schema.chat_rule().filter(|_| self.schema.is_chat(command)) {
            return self.run_chat_rule(rule, seat, command, args);
        }
        let (schema, command) = (self.schema.clone(), usize::from(command));
        let handler_of = |kind| schema.kind(kind).handlers.commands[command];
        let of_body =
            self.world.body(seat).and_then(|body| Some((handler_of(body.kind)?, body.id)));
        let of_room = || Some((handler_of(KindId::ROOM)?, self.world.seat(seat)?.id));
        let Some((handler, subject)) = of_body.or_else(of_room) else { return Verdict::Unhandled };
        let argument = (&schema.commands[command].layout, args);
        self.invoke((handler, Role::Command), subject, Some(argument))
    }
}
