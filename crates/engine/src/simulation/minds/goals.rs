//! Goals and lines: from an agent, at its pace and within its view, or from the floor.

use super::{Intent, Mind, Notice, Objection, Offer, asks};
use crate::calls::Role;
use crate::schema::ai::{Argument, Phrase, Vocabulary, mind};
use crate::simulation::{Simulation, Verdict};
use crate::{Rows, Seat, limits};

const GOAL_EFFECT: u16 = 0;
const SAY_EFFECT: u16 = 1;

/// The values of the effect's `status`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Status {
    Started,
    Done,
    Failed,
    Expired,
    Replaced,
}

const STATUSES: [&str; 5] = ["started", "done", "failed", "expired", "replaced"];

impl Simulation {
    /// One from an agent that has since lost the seat is let go.
    pub(in crate::simulation) fn take_intent(
        &mut self,
        seat: Seat,
        pass: u32,
        ticket: u32,
        intent: &Intent,
    ) {
        let schema = self.schema.clone();
        let Some(of) = &schema.ai.minds else { return };
        if self.world.seat(seat).is_some_and(|holder| of.pass_in(holder) == Some(pass)) {
            let it = Mind { seat, of };
            let ruling = self.rule_on(it, intent);
            self.notify(it, Notice::Ruled { ticket, ruling });
        }
    }

    fn rule_on(&mut self, it: Mind, intent: &Intent) -> Result<(), Objection> {
        let [goals, lines, _] = self.offers(it);
        let (of, offers) =
            if intent.is_goal { (&it.of.goals, goals) } else { (&it.of.lines, lines) };
        let word = of.find(&intent.name).ok_or(Objection::Unknown)?;
        let args = Argument::store_all(&of.words[word].args, &of.args, &intent.args);
        let phrase = Phrase { word, args: args.map_err(Objection::Unfit)? };
        let answers = intent.ask.is_some();
        if answers && intent.ask != self.open_ask(it) {
            return Err(Objection::AskClosed);
        }
        Offer::check(&offers, of, &phrase)?;
        if intent.is_goal && !answers && it.of.is_committed(self.holder(it)) {
            return Err(Objection::Committed(self.ticks_after(it, mind::GOAL_UNTIL, 0)));
        }
        let wait = if intent.is_goal {
            self.ticks_after(it, mind::GOAL_AT, 0)
        } else {
            self.line_wait(it)
        };
        if wait > 0 {
            return Err(Objection::TooSoon(wait));
        }

        if answers {
            self.close_ask(it, asks::Status::Answered);
        }
        if intent.is_goal {
            self.set_own_in(it, mind::GOAL_AT, limits::GOAL_GAP_SECONDS);
            self.set_goal(it, &phrase, (false, answers));
        } else {
            self.say(it, &phrase);
        }
        Ok(())
    }

    /// Runs the floor of the seat's body, which yields a goal and then a line, either with name 0.
    /// With `answers` it is given the open ask, which this closes.
    pub(super) fn run_floor(&mut self, it: Mind, answers: bool) {
        let (schema, body) = (self.schema.clone(), self.world.body(it.seat));
        let floor = body.and_then(|body| Some((it.of.handlers[body.kind.index()].floor?, body.id)));
        let layout = &schema.commands[usize::from(it.of.first_command)].layout;
        let ask = if answers {
            Rows { words: self.ask_words(it).to_vec(), ..layout.init() }
        } else {
            layout.init()
        };
        let decided = floor
            .map(|(floor, body)| self.consult((floor, Role::Rule), body, Some((layout, &ask))));
        let yielded = decided.filter(|decided| decided.0 == Verdict::Done).map(|decided| decided.1);
        let stream = &mut yielded.as_deref().unwrap_or_default();
        let (goal, line) = (read_phrase(&it.of.goals, stream), read_phrase(&it.of.lines, stream));

        if answers {
            let is_answered = goal.is_some() || line.is_some();
            self.close_ask(
                it,
                if is_answered { asks::Status::Floor } else { asks::Status::Unanswered },
            );
        }
        if !self.is_held(it) {
            self.set_own_in(it, mind::GOAL_AT, limits::GOAL_GAP_SECONDS);
            self.set_own(it, mind::HAS_CHANGED, 0);
        }
        goal.iter().for_each(|goal| self.set_goal(it, goal, (true, answers)));
        line.filter(|_| self.line_wait(it) == 0).iter().for_each(|line| self.say(it, line));
    }

    fn set_goal(&mut self, it: Mind, goal: &Phrase, (by_floor, is_carried): (bool, bool)) {
        let goes_on = it.of.goal_of(self.holder(it)).as_ref() == Some(goal) && !is_carried;
        if !goes_on {
            self.end_goal(it, Status::Replaced);
        }
        let seconds = if is_carried { limits::CARRIED_GOAL_SECONDS } else { limits::GOAL_SECONDS };
        self.world.set_words(
            self.holder(it).id,
            it.of.columns.goal,
            &it.of.goals.words_of(Some(goal)),
        );
        self.set_own_in(it, mind::GOAL_UNTIL, seconds);
        self.set_own(it, mind::CARRIED, is_carried.into());
        self.set_own(it, mind::BY_FLOOR, by_floor.into());
        self.set_own(it, mind::HAS_CHANGED, 0);
        if !goes_on {
            self.tell_of_goal(it, goal, Status::Started);
        }
    }

    /// Does nothing if there is none.
    pub(super) fn end_goal(&mut self, it: Mind, status: Status) {
        if let Some(goal) = it.of.goal_of(self.holder(it)) {
            self.world.set_words(
                self.holder(it).id,
                it.of.columns.goal,
                &it.of.goals.words_of(None),
            );
            self.tell_of_goal(it, &goal, status);
        }
    }

    fn tell_of_goal(&mut self, it: Mind, goal: &Phrase, status: Status) {
        let head = [status as u32, self.own(it, mind::BY_FLOOR)];
        self.show(it, GOAL_EFFECT, &head, it.of.goals.words_of(Some(goal)));
        let (status, is_committed) =
            (STATUSES[status as usize], it.of.is_committed(self.holder(it)));
        self.notify(it, Notice::Goal { goal: goal.clone(), status, is_committed });
    }

    /// The ticks until the seat may speak.
    fn line_wait(&self, it: Mind) -> u32 {
        let said = self.own_list(it, mind::SAID_LIST);
        let oldest = said.first().filter(|_| said.len() == limits::LINES_PER_MINUTE as usize);
        let gap = said.last().map_or(0, |last| self.ticks_until(*last, limits::LINE_GAP_SECONDS));
        gap.max(oldest.map_or(0, |oldest| self.ticks_until(*oldest, 60)))
    }

    fn say(&mut self, it: Mind, line: &Phrase) {
        let said = self.own_list(it, mind::SAID_LIST);
        let kept = &said[usize::from(said.len() == limits::LINES_PER_MINUTE as usize)..];
        self.set_own_list(it, mind::SAID_LIST, [kept, &[self.world.tick.0]].concat());
        self.show(it, SAY_EFFECT, &[], it.of.lines.words_of(Some(line)));
    }
}

/// A floor's numbers are rounded and clamped, as any that rules write.
fn read_phrase(of: &Vocabulary, stream: &mut &[f64]) -> Option<Phrase> {
    let (name, values) = stream.split_off(..=of.args.words.len())?.split_first()?;
    let word = (*name as usize).checked_sub(1)?;
    let mut args = of.args.init().words;
    for Argument { column, least, most, .. } in &of.words.get(word)?.args {
        args[*column] = of.args.words[*column].scalar.store(values[*column].clamp(*least, *most));
    }
    Some(Phrase { word, args })
}
