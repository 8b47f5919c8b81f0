//! Turning the player's controls, which change at any moment, into one input a tick.
//!
//! The input for tick `n` covers the input clock's readings from `n - 1` to `n`.

use tickroom_engine::schema::columns::claim;
use tickroom_engine::{Layout, Scalar, Schema};

#[derive(Debug)]
pub(super) struct Controls {
    /// By column, as the player last set them.
    values: Vec<f64>,
    /// By column. `held`: its integral over the open tick. `press`: how many have yet to fire.
    gathered: Vec<f64>,
    /// By column: what rounding has left out of the `held` values so far.
    remainders: Vec<f64>,
    /// The pulses that have yet to fire, with their columns, oldest first.
    pulses: Vec<(usize, u8)>,
    /// The values at the open tick's first press or pulse. A shot goes where the player was
    /// aiming then, not where they have turned by the tick's end.
    acted_with: Option<Vec<f64>>,
    /// How much of the open tick has passed.
    elapsed: f64,
}

/// Presses that are waiting for a tick of their own, at most.
const QUEUED_PRESSES: f64 = 2.0;
const QUEUED_PULSES: usize = 32;

impl Controls {
    pub fn new(layout: &Layout) -> Controls {
        let values = layout.words.iter().map(|column| column.scalar.load(column.init)).collect();
        let zeros = vec![0.0; layout.words.len()];
        Controls {
            values,
            gathered: zeros.clone(),
            remainders: zeros,
            pulses: Vec::new(),
            acted_with: None,
            elapsed: 0.0,
        }
    }

    /// True if this is the open tick's first action. A pulse's values are added to those waiting.
    pub fn set(&mut self, layout: &Layout, values: &[f64]) -> bool {
        let mut acted = false;
        for (at, (column, value)) in layout.words.iter().zip(values).enumerate() {
            let value = if value.is_nan() { 0.0 } else { *value };
            match column.scalar {
                Scalar::Pulse => {
                    let room = QUEUED_PULSES - self.pulses.len();
                    self.pulses
                        .extend(Scalar::pulses(value as u32).take(room).map(|value| (at, value)));
                    acted |= value != 0.0;
                    continue;
                }
                Scalar::Press if value != 0.0 && self.values[at] == 0.0 => {
                    self.gathered[at] = (self.gathered[at] + 1.0).min(QUEUED_PRESSES);
                    acted = true;
                }
                _ => {}
            }
            self.values[at] =
                if column.scalar == Scalar::Held { value.clamp(-1.0, 1.0) } else { value };
        }
        acted &= self.acted_with.is_none();
        if acted {
            self.acted_with = Some(self.values.clone());
        }
        acted
    }

    /// Takes over what is held, but no press that has yet to fire: it was for another moment.
    pub fn hold_as(&mut self, other: Controls) {
        self.values = other.values;
    }

    /// A claim from before the body was placed would drag it back.
    pub fn drop_claim(&mut self, schema: &Schema) {
        let Some(first) = schema.claim.map(usize::from) else { return };
        for values in self.acted_with.iter_mut().chain([&mut self.values]) {
            values[first + claim::MADE] = 0.0;
        }
    }

    /// Lets the open tick run on until this much of it has passed.
    pub fn pass(&mut self, layout: &Layout, elapsed: f64) {
        let span = (elapsed - self.elapsed).max(0.0);
        for (at, column) in layout.words.iter().enumerate() {
            if column.scalar == Scalar::Held {
                self.gathered[at] += self.values[at] * span;
            }
        }
        self.elapsed += span;
    }

    pub fn elapsed(&self) -> f64 {
        self.elapsed
    }

    /// The open tick's input as it stands.
    pub fn so_far(&self, layout: &Layout) -> Vec<u32> {
        let value = |(at, scalar): (usize, Scalar)| match scalar {
            Scalar::Press => self.gathered[at],
            Scalar::Held if self.elapsed > 0.0 => self.gathered[at] / self.elapsed,
            Scalar::Pulse => {
                let own = self.pulses.iter().filter(|(column, _)| *column == at);
                Scalar::pulse_word(own.map(|(_, value)| *value)).into()
            }
            _ => self.acted_with.as_ref().unwrap_or(&self.values)[at],
        };
        let values: Vec<f64> =
            layout.words.iter().map(|column| column.scalar).enumerate().map(value).collect();
        let mut words = vec![0; values.len()];
        layout.store(0, &values, &mut words);
        words
    }

    /// Ends the open tick and returns its input.
    pub fn close(&mut self, layout: &Layout) -> Vec<u32> {
        self.pass(layout, 1.0);
        let mut words = self.so_far(layout);
        for (at, column) in layout.words.iter().enumerate() {
            match column.scalar {
                Scalar::Press => self.gathered[at] = (self.gathered[at] - 1.0).max(0.0),
                Scalar::Pulse => {
                    let own = self.pulses.extract_if(.., |(column, _)| *column == at);
                    own.take(Scalar::PULSES).for_each(drop);
                }
                Scalar::Held => {
                    let mean = std::mem::take(&mut self.gathered[at]);
                    // A steady control is stored as it is, so that it needs no new entries. At a
                    // tap's edges, what one rounding leaves out goes into the next.
                    if (mean - self.values[at]).abs() < 1e-9 {
                        words[at] = Scalar::Held.store(self.values[at]);
                    } else {
                        let owed = mean + self.remainders[at];
                        words[at] = Scalar::Held.store(owed);
                        self.remainders[at] = owed - Scalar::Held.load(words[at]);
                    }
                }
                _ => {}
            }
        }
        (self.elapsed, self.acted_with) = (0.0, None);
        words
    }
}
