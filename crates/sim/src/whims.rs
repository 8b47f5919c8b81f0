//! What a player who knows only a game's declarations presses and sends.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use tickroom_engine::schema::{ListColumn, ListForm};
use tickroom_engine::{Layout, Rows, Scalar, Schema, Span};

const TEXTS: [&str; 6] = ["", "a", "hello", "Two words", "7", "<b>é🙂"];
const MOST_ITEMS: u32 = 4;

pub struct Whims(ChaCha8Rng);

impl Whims {
    pub fn new(seed: u64) -> Whims {
        Whims(ChaCha8Rng::seed_from_u64(seed))
    }

    pub fn input(&mut self, schema: &Schema) -> Rows {
        any_row(&schema.input, &[], &[], &mut self.0)
    }

    /// One of the author's own commands, with some of the numbers that the player sees.
    pub fn command(&mut self, schema: &Schema, seen: &[f64]) -> Option<(usize, Rows)> {
        let own = schema.commands.iter().enumerate().filter(|(_, it)| !it.name.starts_with('$'));
        let (at, command) = *Vec::from_iter(own).choose(&mut self.0)?;
        Some((at, any_row(&command.layout, seen, &[], &mut self.0)))
    }
}

/// A card or a square is far more often a legal one if it is among the numbers `seen`.
pub(crate) fn any_row(layout: &Layout, seen: &[f64], ids: &[f64], random: &mut ChaCha8Rng) -> Rows {
    let mut dice = Dice { seen, ids, random, stream: Vec::new() };
    dice.row(layout);
    // It fails only for a map with the same key twice.
    Rows::parse(layout, &Span::whole(layout), &mut &dice.stream[..]).unwrap_or(layout.init())
}

struct Dice<'a> {
    seen: &'a [f64],
    ids: &'a [f64],
    random: &'a mut ChaCha8Rng,
    stream: Vec<f64>,
}

impl Dice<'_> {
    fn row(&mut self, layout: &Layout) {
        for column in &layout.words {
            let value = self.value(column.scalar);
            self.stream.push(value);
        }
        layout.lists.iter().for_each(|list| self.items(list));
    }

    fn items(&mut self, list: &ListColumn) {
        if list.form == ListForm::Text {
            let text = TEXTS[self.random.random_range(0..TEXTS.len())];
            let points = Vec::from_iter(text.chars().take(list.max as usize).map(u32::from));
            self.stream.push(points.len() as f64);
            return self.stream.extend(points.into_iter().map(f64::from));
        }
        let count = self.random.random_range(0..=list.max.min(MOST_ITEMS));
        self.stream.push(count.into());
        (0..count).for_each(|_| self.row(&list.item));
    }

    fn value(&mut self, scalar: Scalar) -> f64 {
        let (roll, random) = (self.random.random_range(0..20), &mut *self.random);
        match scalar {
            Scalar::Bit | Scalar::Press => (roll < 10).into(),
            Scalar::Held if roll < 6 => 0.0,
            Scalar::Held => random.random_range(-1.5..1.5),
            Scalar::Angle => random.random_range(-3.2..3.2),
            Scalar::Choice(count) => random.random_range(0..count).into(),
            Scalar::Pulse if roll < 6 => 0.0,
            Scalar::Pulse => Scalar::pulse_word([random.random_range(0..8)].into_iter()).into(),
            Scalar::Ref => self.ids.choose(random).copied().filter(|_| roll > 1).unwrap_or(0.0),
            _ if roll < 9 && !self.seen.is_empty() => {
                self.seen[random.random_range(0..self.seen.len())]
            }
            Scalar::F32 | Scalar::Fix | Scalar::Coordinate if roll < 15 => {
                random.random_range(-1.5..1.5)
            }
            Scalar::F32 | Scalar::Fix | Scalar::Coordinate => random.random_range(-20.0..20.0),
            _ if roll < 17 => random.random_range(-1..9).into(),
            _ => random.random_range(-128..256).into(),
        }
    }
}
