//! What a simulated player does with the controls. It knows only the inputs' names and types.

use std::f64::consts::TAU;

use fastrand::Rng;
use tickroom_engine::{Layout, Scalar};
use tickroom_room::Time;

const SHORTEST_RUN_US: i64 = 500_000;
const LONGEST_RUN_US: i64 = 1_500_000;

/// How far an analogue stick sags on every other frame: just enough to outlast rounding.
const TREMOR: f64 = 3.0 / Scalar::HELD_STEPS as f64;

pub struct Hands {
    random: Rng,
    scalars: Vec<Scalar>,
    /// The positions of the two inputs that steer.
    stick: Option<[usize; 2]>,
    analogue: bool,
    sagging: bool,
    heading: f64,
    values: Vec<f64>,
    turn_at: Time,
}

impl Hands {
    pub fn new(input: &Layout, seed: u64, analogue: bool, now: Time) -> Hands {
        let mut hands = Hands {
            random: Rng::with_seed(seed),
            scalars: input.words.iter().map(|column| column.scalar).collect(),
            stick: find_stick(input),
            analogue,
            sagging: false,
            heading: 0.0,
            values: vec![0.0; input.words.len()],
            turn_at: now,
        };
        hands.turn();
        // Players who joined together should not turn together.
        hands.turn_at.0 += hands.random.i64(0..LONGEST_RUN_US);
        hands
    }

    /// One value for each word of the input.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// The way that the player is running, in radians.
    pub fn heading(&self) -> f64 {
        self.heading
    }

    /// Turns if it is time to.
    pub fn advance(&mut self, now: Time) {
        if now >= self.turn_at {
            self.turn();
            self.turn_at.0 += self.random.i64(SHORTEST_RUN_US..=LONGEST_RUN_US);
        }
    }

    /// Lets go of buttons once they are sent. A client sends only what has changed, so an analogue
    /// player also moves a little, which makes the next tick need a frame too.
    pub fn frame_sent(&mut self) {
        for (value, scalar) in self.values.iter_mut().zip(&self.scalars) {
            if *scalar == Scalar::Press {
                *value = 0.0;
            }
        }
        match (self.analogue, self.stick) {
            (false, _) => {}
            (true, Some(_)) => {
                self.sagging = !self.sagging;
                self.steer();
            }
            (true, None) => self.turn(),
        }
    }

    fn turn(&mut self) {
        self.heading = self.random.f64() * TAU;
        let random = &mut self.random;
        for (value, scalar) in self.values.iter_mut().zip(&self.scalars) {
            *value = match scalar {
                Scalar::Angle => self.heading,
                Scalar::Bit | Scalar::Press => random.bool().into(),
                Scalar::Held | Scalar::I8 | Scalar::I16 | Scalar::I32 => random.i8(-1..=1).into(),
                Scalar::U8 | Scalar::U16 | Scalar::U32 | Scalar::Tick => random.u8(0..4).into(),
                Scalar::Fix | Scalar::F32 | Scalar::Coordinate => random.f64() * 2.0 - 1.0,
                Scalar::Choice(count) => random.u16(0..*count).into(),
                Scalar::Ref | Scalar::Char | Scalar::Pulse => 0.0,
            };
        }
        self.steer();
    }

    fn steer(&mut self) {
        let Some([x, y]) = self.stick else { return };
        let reach = if self.sagging { 1.0 - TREMOR } else { 1.0 };
        self.values[x] = self.heading.cos() * reach;
        self.values[y] = self.heading.sin() * reach;
    }
}

/// The `held` inputs named x and y, or else the first two.
fn find_stick(input: &Layout) -> Option<[usize; 2]> {
    let held = || input.words.iter().enumerate().filter(|(_, word)| word.scalar == Scalar::Held);
    let named = |name| held().find(|(_, word)| word.name == name);
    let (x, y) = named("x").zip(named("y")).or_else(|| held().zip(held().skip(1)).next())?;
    Some([x.0, y.0])
}

#[cfg(test)]
mod tests {
    use tickroom_engine::schema::Column;

    use super::*;

    fn held(names: &[&str]) -> Layout {
        let column = |name: &&str| Column {
            choices: Vec::new(),
            name: name.to_string(),
            scalar: Scalar::Held,
            init: 0,
            smooth: false,
            visibility: Default::default(),
        };
        Layout { words: names.iter().map(column).collect(), ..Layout::default() }
    }

    #[test]
    fn the_stick_is_x_and_y_or_the_first_two() {
        assert_eq!(find_stick(&held(&["brake", "y", "x"])), Some([2, 1]));
        assert_eq!(find_stick(&held(&["steer", "throttle", "x"])), Some([0, 1]));
        assert_eq!(find_stick(&held(&["x"])), None);
    }

    #[test]
    fn an_analogue_stick_differs_after_rounding_in_every_frame() {
        for seed in 0..200 {
            let mut hands = Hands::new(&held(&["x", "y"]), seed, true, Time(0));
            let stored = |hands: &Hands| [0, 1].map(|axis| Scalar::Held.store(hands.values[axis]));
            let before = stored(&hands);
            hands.frame_sent();
            assert_ne!(stored(&hands), before, "seed {seed}");
        }
    }
}
