//! A person's ask, from the button to its close, and `think`'s report on a goal.

use super::{Mind, Notice, Offer, goals};
use crate::schema::ai::{Argument, Minds, Phrase, mind};
use crate::schema::columns::seat;
use crate::simulation::{Simulation, Verdict};
use crate::{Rows, Seat, limits};

const ASK_EFFECT: u16 = 2;

/// The values of the effect's `status`.
#[derive(Clone, Copy)]
pub(super) enum Status {
    Open,
    Answered,
    Floor,
    Unanswered,
}

const STATUSES: [&str; 4] = ["open", "answered", "floor", "unanswered"];

impl Simulation {
    /// `None` if the command is neither `$ask` nor `$report`.
    pub(in crate::simulation) fn mind_command(
        &mut self,
        seat: Seat,
        command: u16,
        args: &Rows,
    ) -> Option<Verdict> {
        let schema = self.schema.clone();
        let of = schema.ai.minds.as_ref()?;
        let outcome = match command.checked_sub(of.first_command)? {
            0 => self.ask(of, seat, &args.words),
            1 if self.world.seat(seat).is_some_and(|holder| of.has(holder)) => {
                let status =
                    if args.words[0] == 1 { goals::Status::Failed } else { goals::Status::Done };
                self.end_goal(Mind { seat, of }, status);
                Ok(())
            }
            1 => Err("Only an AI has goals."),
            _ => return None,
        };
        Some(self.verdict_of(outcome))
    }

    /// `words` are the seat that is asked, and then the phrase.
    fn ask(&mut self, of: &Minds, asker: Seat, words: &[u32]) -> Result<(), &'static str> {
        let it = Mind { seat: Seat(words[0] as u16), of };
        let is_mate = self.world.teammates(asker).any(|(seat, _)| seat == it.seat);
        if !self.is_person(asker) || !is_mate || !of.has(self.holder(it)) {
            return Err("You have no companion in that seat.");
        }
        let is_early = self.own(it, mind::ASKED_AT) != 0
            && self.ticks_after(it, mind::ASKED_AT, limits::ASK_GAP_SECONDS) > 0;
        if is_early || self.open_ask(it).is_some() {
            return Err("They are thinking about another request.");
        }
        let [.., offers] = self.offers(it);
        let ask = of.asks.phrase_at(&words[1..]).and_then(|ask| tidied(of, &ask));
        let ask = ask.filter(|ask| Offer::check(&offers, &of.asks, ask).is_ok());
        let ask = ask.ok_or("They cannot be asked that just now.")?;

        let words =
            [vec![self.world.tick.0, asker.0.into()], of.asks.words_of(Some(&ask))].concat();
        self.world.set_words(self.holder(it).id, of.columns.own + mind::ASKED_AT, &words);
        self.set_seat_word(it.seat, of.columns.asked, 1);
        self.tell_of_ask(it, Status::Open);
        Ok(())
    }

    /// Its id.
    pub(super) fn open_ask(&self, it: Mind) -> Option<u32> {
        let is_open = self.holder(it).row.words[it.of.columns.asked] == 1;
        is_open.then(|| self.own(it, mind::ASKED_AT))
    }

    /// The asker, and then the phrase.
    pub(super) fn ask_words(&self, it: Mind) -> &[u32] {
        let words = &self.holder(it).row.words[it.of.columns.own + mind::ASK..];
        &words[..2 + it.of.asks.args.words.len()]
    }

    pub(super) fn close_ask(&mut self, it: Mind, status: Status) {
        self.set_seat_word(it.seat, it.of.columns.asked, 0);
        self.tell_of_ask(it, status);
    }

    /// For an agent that has just come.
    pub(super) fn repeat_ask(&mut self, it: Mind) {
        if self.open_ask(it).is_some() {
            self.notify_of_ask(it, Status::Open);
        }
    }

    fn tell_of_ask(&mut self, it: Mind, status: Status) {
        let words = self.ask_words(it).to_vec();
        self.show(it, ASK_EFFECT, &[status as u32], words);
        self.notify_of_ask(it, status);
    }

    fn notify_of_ask(&mut self, it: Mind, status: Status) {
        let (words, id) = (self.ask_words(it), self.own(it, mind::ASKED_AT));
        let (asker, status) = (Seat(words[0] as u16), STATUSES[status as usize]);
        if let Some(ask) = it.of.asks.phrase_at(&words[1..]) {
            let body = self.world.seat(asker).map(|holder| holder.row.words[seat::BODY]);
            self.notify(
                it,
                Notice::Ask { id, ask, status, asker, body: body.filter(|id| *id != 0) },
            );
        }
    }
}

/// With only the word's own arguments, if those are in their ranges.
fn tidied(of: &Minds, ask: &Phrase) -> Option<Phrase> {
    let (arguments, layout) = (&of.asks.words[ask.word].args, &of.asks.args);
    let load = |it: &Argument| layout.words[it.column].scalar.load(ask.args[it.column]);
    let args = Argument::store_all(arguments, layout, &Vec::from_iter(arguments.iter().map(load)));
    Some(Phrase { word: ask.word, args: args.ok()? })
}
