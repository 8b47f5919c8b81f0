//! What a game lets an AI see, say and decide. Only hosts know it.

use serde::{Deserialize, Serialize};

use super::{Handler, Layout, Scalar};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Ai {
    /// What a model is told of the game.
    pub about: String,
    /// `None` in a game that is for people only.
    pub minds: Option<Minds>,
    pub questions: Vec<Question>,
}

/// The seats that take goals: companions, and whichever an agent holds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Minds {
    /// How many of the top seats are kept for them. With none, an agent takes any open seat.
    pub companions: u16,
    pub names: Vec<String>,
    pub goals: Vocabulary,
    pub lines: Vocabulary,
    pub asks: Vocabulary,
    /// Changes with the vocabulary, so that what a seat has kept of a view is not misread.
    pub fingerprint: u32,
    pub columns: MindColumns,
    /// The commands `$ask` and `$report`, in that order.
    pub first_command: u16,
    /// The effects `goal`, `say` and `ask`, in that order.
    pub first_effect: u16,
    /// By kind.
    pub handlers: Vec<MindHandlers>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct MindHandlers {
    pub view: Option<Handler>,
    pub floor: Option<Handler>,
}

/// In the seat's row.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct MindColumns {
    pub companion: usize,
    /// The goal's name, then its arguments.
    pub goal: usize,
    /// Whether an ask is open.
    pub asked: usize,
    /// The list of the asks that are valid.
    pub asks: usize,
    /// The first of the [`mind`] words.
    pub own: usize,
    /// The first of the [`mind`] lists.
    pub own_lists: usize,
}

/// The words and lists that only the host has of a seat's mind.
pub mod mind {
    /// The number of the pass whose agent holds the seat, or zero.
    pub const PASS: usize = 0;
    pub const LOOK_AT: usize = 1;
    /// A hash of the keys in `rethinkOn`, as of the last view.
    pub const WATCHED: usize = 2;
    pub const HAS_CHANGED: usize = 3;
    /// The first tick that takes another goal.
    pub const GOAL_AT: usize = 4;
    pub const GOAL_UNTIL: usize = 5;
    /// Whether the goal answers an ask.
    pub const CARRIED: usize = 6;
    pub const BY_FLOOR: usize = 7;
    /// The tick of the latest ask, which is also its id.
    pub const ASKED_AT: usize = 8;
    /// That ask, as the arguments of `$ask` with the asker for their seat.
    pub const ASK: usize = 9;

    /// The ticks of the last minute's lines.
    pub const SAID_LIST: usize = 0;
    /// What the last view allows.
    pub const FITS_LIST: usize = 1;
}

/// A game's goals, its lines or its asks.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Vocabulary {
    pub words: Vec<Word>,
    /// The arguments of all the words, merged by name.
    pub args: Layout,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Word {
    pub name: String,
    pub about: String,
    pub args: Vec<Argument>,
}

/// An argument of a word, or a pick of a question.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Argument {
    pub name: String,
    pub about: String,
    pub column: usize,
    /// The key of the view that lists its values.
    pub from: Option<String>,
    pub least: f64,
    pub most: f64,
}

/// A word with its arguments, as stored.
#[derive(Clone, Debug, PartialEq)]
pub struct Phrase {
    pub word: usize,
    /// One for each column of [`Vocabulary::args`].
    pub args: Vec<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Question {
    pub name: String,
    pub about: String,
    pub timeout_ticks: u32,
    pub picks: Vec<Argument>,
    pub layout: Layout,
    /// An open question is a timer for this event, whose payload is its state. The event after it
    /// has the layout of its answer.
    pub event: u16,
}

impl Argument {
    pub fn is_whole(&self, layout: &Layout) -> bool {
        !matches!(layout.words[self.column].scalar, Scalar::Fix | Scalar::F32 | Scalar::Angle)
    }

    /// The word for a value, unless that is not one that the argument can have.
    pub fn store(&self, layout: &Layout, value: f64) -> Option<u32> {
        let is_round = value.fract() == 0.0 || !self.is_whole(layout);
        let fits = is_round && (self.least..=self.most).contains(&value);
        fits.then(|| layout.words[self.column].scalar.store(value))
    }

    /// A row of `layout` from a value for each of `arguments`, or the position of one that is unfit.
    pub fn store_all(
        arguments: &[Argument],
        layout: &Layout,
        values: &[f64],
    ) -> Result<Vec<u32>, usize> {
        let mut words = layout.init().words;
        for (at, argument) in arguments.iter().enumerate() {
            let word = values.get(at).and_then(|value| argument.store(layout, *value));
            words[argument.column] = word.ok_or(at)?;
        }
        Ok(words)
    }
}

impl Vocabulary {
    pub fn find(&self, name: &str) -> Option<usize> {
        self.words.iter().position(|word| word.name == name)
    }

    /// Reads a name and its arguments from the start of `words`. The name 0 stands for none.
    pub fn phrase_at(&self, words: &[u32]) -> Option<Phrase> {
        let word = (words[0] as usize).checked_sub(1)?;
        Some(Phrase { word, args: words[1..=self.args.words.len()].to_vec() })
    }

    /// The inverse of [`Vocabulary::phrase_at`].
    pub fn words_of(&self, phrase: Option<&Phrase>) -> Vec<u32> {
        match phrase {
            Some(Phrase { word, args }) => [&[*word as u32 + 1], &args[..]].concat(),
            None => [vec![0], self.args.init().words].concat(),
        }
    }
}

impl Minds {
    pub fn vocabularies(&self) -> [&Vocabulary; 3] {
        [&self.goals, &self.lines, &self.asks]
    }
}

impl Ai {
    pub fn companions(&self) -> u16 {
        self.minds.as_ref().map_or(0, |minds| minds.companions)
    }

    /// The position of the question that this event is the timer of.
    pub fn question_of(&self, event: u16) -> Option<usize> {
        self.questions.iter().position(|question| question.event == event)
    }
}
