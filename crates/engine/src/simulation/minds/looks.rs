//! What an AI sees, and what that allows it to say.
//!
//! A `view` yields its JSON and that of the keys in `rethinkOn`, each as a text. Then, for each goal,
//! line and ask: whether its `when` holds, and for each argument with a `from`, a count and the values.

use xxhash_rust::xxh64::xxh64;

use super::{Mind, Notice, Objection};
use crate::calls::Role;
use crate::schema::ai::{Minds, Phrase, Vocabulary, mind};
use crate::simulation::{Simulation, Verdict};
use crate::{Rows, limits};

/// A word that a view allows.
#[derive(Clone, Debug, PartialEq)]
pub struct Offer {
    pub word: usize,
    /// For each of its arguments that has a `from`, the values that the view lists.
    pub listed: Vec<Option<Vec<u32>>>,
}

impl Offer {
    pub(super) fn check(
        offers: &[Offer],
        of: &Vocabulary,
        phrase: &Phrase,
    ) -> Result<(), Objection> {
        let offer = offers.iter().find(|offer| offer.word == phrase.word);
        let pairs =
            offer.ok_or(Objection::Unavailable)?.listed.iter().zip(&of.words[phrase.word].args);
        let unseen = pairs.enumerate().find(|(_, (listed, argument))| {
            listed.as_ref().is_some_and(|listed| !listed.contains(&phrase.args[argument.column]))
        });
        unseen.map_or(Ok(()), |(at, _)| Err(Objection::Unseen(at)))
    }

    /// The first few of the ways to fill it in.
    fn phrases(&self, of: &Vocabulary, most: usize) -> Vec<Phrase> {
        let mut phrases = vec![Phrase { word: self.word, args: of.args.init().words }];
        for (listed, argument) in self.listed.iter().zip(&of.words[self.word].args) {
            let all = (argument.least as i64..=argument.most as i64).take(most);
            let all = || all.filter_map(|value| argument.store(&of.args, value as f64)).collect();
            let values: Vec<u32> = listed.clone().unwrap_or_else(all);
            let filled = phrases.iter().flat_map(|phrase| {
                values.iter().map(|value| {
                    let mut phrase = phrase.clone();
                    phrase.args[argument.column] = *value;
                    phrase
                })
            });
            phrases = filled.take(most).collect();
        }
        phrases
    }
}

/// The offers of goals, lines and asks.
fn read_offers(minds: &Minds, stream: &mut impl Iterator<Item = f64>) -> [Vec<Offer>; 3] {
    minds.vocabularies().map(|of| {
        let offers = of.words.iter().enumerate().filter_map(|(word, declared)| {
            let holds = stream.next() == Some(1.0);
            let listed = Vec::from_iter(declared.args.iter().map(|argument| {
                let count =
                    argument.from.as_ref().map(|_| stream.next().unwrap_or(0.0) as usize)?;
                let mut values = Vec::new();
                for value in stream.by_ref().take(count) {
                    let value = argument.store(&of.args, value).filter(|it| !values.contains(it));
                    values.extend(value);
                }
                Some(values)
            }));
            let is_possible = holds && listed.iter().flatten().all(|values| !values.is_empty());
            is_possible.then_some(Offer { word, listed })
        });
        offers.collect()
    })
}

impl Simulation {
    pub(super) fn look(&mut self, it: Mind) {
        self.set_own_in(it, mind::LOOK_AT, limits::VIEW_GAP_SECONDS);
        let body = self.world.body(it.seat);
        let view = body.and_then(|body| Some((it.of.handlers[body.kind.index()].view?, body.id)));
        let seen = view.map(|(view, body)| self.consult((view, Role::Look), body, None));
        let yielded = seen.filter(|seen| seen.0 == Verdict::Done).map(|seen| seen.1);
        let mut stream = yielded.unwrap_or_default().into_iter();
        let mut text = || {
            let length = stream.next()? as usize;
            let words = stream.by_ref().take(length).map(|point| point as u32).collect();
            Some(Rows { words, ..Rows::default() }.to_text())
        };
        let (json, watched) = (text().unwrap_or("null".into()), text().unwrap_or_default());

        let watched = xxh64(watched.as_bytes(), 0) as u32;
        let has_changed = watched != self.own(it, mind::WATCHED);
        self.set_own(it, mind::WATCHED, watched);
        if has_changed {
            self.set_own(it, mind::HAS_CHANGED, 1);
        }
        let halves = stream.map(f64::to_bits).flat_map(|bits| [bits as u32, (bits >> 32) as u32]);
        self.set_own_list(
            it,
            mind::FITS_LIST,
            [it.of.fingerprint].into_iter().chain(halves).collect(),
        );

        let [goals, lines, asks] = self.offers(it);
        self.list_asks(it, &asks);
        let holder = self.holder(it);
        let (goal, is_committed) = (it.of.goal_of(holder), it.of.is_committed(holder));
        self.notify(it, Notice::View { json, has_changed, goals, lines, goal, is_committed });
    }

    /// What the last view allows of goals, lines and asks.
    pub(super) fn offers(&self, it: Mind) -> [Vec<Offer>; 3] {
        let kept = self.own_list(it, mind::FITS_LIST).strip_prefix(&[it.of.fingerprint]);
        let halves = kept.unwrap_or_default().as_chunks().0.iter();
        let number =
            |&[low, high]: &[u32; 2]| f64::from_bits(u64::from(high) << 32 | u64::from(low));
        read_offers(it.of, &mut halves.map(number))
    }

    fn list_asks(&mut self, it: Mind, offers: &[Offer]) {
        let (of, most) = (&it.of.asks, limits::ASK_BUTTONS as usize);
        let mut buttons = Rows::default();
        for phrase in offers.iter().flat_map(|offer| offer.phrases(of, most)).take(most) {
            buttons.words.extend(of.words_of(Some(&phrase)));
            buttons.len += 1;
        }
        self.world.set_list(self.holder(it).id, it.of.columns.asks, buttons);
    }
}
