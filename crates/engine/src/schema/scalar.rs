//! How a number is rounded into the 32-bit word that stores it, and read back.

use std::f64::consts::TAU;

use serde::{Deserialize, Serialize};

use crate::limits;

const FIX_STEPS: f64 = 1000.0;
const ANGLE_STEPS: f64 = 65536.0;

/// The type of one word. Signed types store their two's complement, floats their bits.
///
/// Saves name a type by its position here, so new ones go at the end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Scalar {
    U8,
    U16,
    U32,
    I8,
    I16,
    I32,
    /// Thousandths.
    Fix,
    F32,
    /// An `f32` within [`limits::COORDINATE`]: one axis of a position or velocity.
    Coordinate,
    Bit,
    /// A 65,536th of a turn, read as radians in [-π, π).
    Angle,
    /// An [`EntityId`](crate::EntityId), or zero.
    Ref,
    /// An index below this count.
    Choice(u16),
    /// A Unicode code point.
    Char,
    /// An input bit that is true for one tick.
    Press,
    /// An input's mean over a tick, from -1 to 1 in steps of `1 / HELD_STEPS`.
    Held,
    /// A `U32` that is a tick, and so moves when a migration changes the tick rate.
    Tick,
    /// An input's values in one tick, oldest first. See [`Scalar::pulses`].
    Pulse,
}

impl Scalar {
    /// Whether it is an input that lasts for one tick.
    pub fn is_momentary(self) -> bool {
        matches!(self, Scalar::Press | Scalar::Pulse)
    }

    pub const HELD_STEPS: i32 = 127;
    /// How many values of one pulse a tick can take.
    pub const PULSES: usize = 4;

    /// Rounds and clamps. NaN and -0 become 0, so equal values always have equal words.
    #[inline]
    pub fn store(self, value: f64) -> u32 {
        let value = if value.is_nan() { 0.0 } else { value };
        let float = |limit: f64| (value.clamp(-limit, limit) as f32 + 0.0).to_bits();
        match self {
            Scalar::F32 => float(f32::MAX.into()),
            Scalar::Coordinate => float(limits::COORDINATE),
            Scalar::U8 => (value.round() as u8).into(),
            Scalar::U16 => (value.round() as u16).into(),
            Scalar::U32 | Scalar::Tick | Scalar::Ref => value.round() as u32,
            Scalar::Pulse => Scalar::pulse_word(Scalar::pulses(value as u32)),
            Scalar::I8 => value.round() as i8 as u32,
            Scalar::I16 => value.round() as i16 as u32,
            Scalar::I32 => value.round() as i32 as u32,
            Scalar::Fix => (value * FIX_STEPS).round() as i32 as u32,
            Scalar::Bit | Scalar::Press => (value != 0.0).into(),
            Scalar::Angle if value.is_infinite() => 0,
            Scalar::Angle => ((value * (ANGLE_STEPS / TAU)).round() as i64 as u16).into(),
            Scalar::Choice(count) => (value as u16).min(count.saturating_sub(1)).into(),
            Scalar::Char => (value as u32).min(char::MAX.into()),
            Scalar::Held => {
                (value.clamp(-1.0, 1.0) * f64::from(Self::HELD_STEPS)).round() as i32 as u32
            }
        }
    }

    #[inline]
    pub fn load(self, word: u32) -> f64 {
        match self {
            Scalar::F32 | Scalar::Coordinate => f32::from_bits(word).into(),
            Scalar::I8 | Scalar::I16 | Scalar::I32 => (word as i32).into(),
            Scalar::Fix => f64::from(word as i32) / FIX_STEPS,
            Scalar::Angle => f64::from(word as i16) * (TAU / ANGLE_STEPS),
            Scalar::Held => f64::from(word as i32) / f64::from(Self::HELD_STEPS),
            _ => word.into(),
        }
    }

    /// The values in a `Pulse` word. Each byte, from the lowest up to the first zero, is one more
    /// than a value.
    pub fn pulses(word: u32) -> impl Iterator<Item = u8> {
        word.to_le_bytes().into_iter().map_while(|byte| byte.checked_sub(1))
    }

    /// The word for the first [`Scalar::PULSES`] of these values.
    pub fn pulse_word(values: impl Iterator<Item = u8>) -> u32 {
        let bytes = (0..Self::PULSES).zip(values);
        bytes.map(|(at, value)| u32::from(value.saturating_add(1)) << (8 * at)).sum()
    }

    /// Whether [`Scalar::store`] can produce this word.
    pub fn holds(self, word: u32) -> bool {
        self.store(self.load(word)) == word
    }
}

#[cfg(test)]
mod tests {
    use std::f64::consts::PI;

    use super::Scalar::*;

    #[test]
    fn writes_round_and_clamp() {
        let cases = [
            (U8, 255.7, 255.0),
            (U8, -3.0, 0.0),
            (U8, 2.5, 3.0),
            (U16, 1e9, 65535.0),
            (U32, f64::INFINITY, 4_294_967_295.0),
            (I8, -200.0, -128.0),
            (I16, -1.4, -1.0),
            (I32, -1e12, -2_147_483_648.0),
            (Fix, 0.1, 0.1),
            (Fix, -1.23456, -1.235),
            (F32, 0.1, 0.1f32.into()),
            (F32, f64::NEG_INFINITY, f32::MIN.into()),
            (Coordinate, 1e30, 1e6),
            (Bit, -0.2, 1.0),
            (Angle, 2.5 * PI, PI / 2.0),
            (Angle, PI, -PI),
            (Angle, f64::INFINITY, 0.0),
            (Held, -3.0, -1.0),
            (Choice(3), 7.0, 2.0),
        ];
        for (scalar, written, read) in cases {
            assert_eq!(scalar.load(scalar.store(written)), read, "{scalar:?} {written}");
            assert!(scalar.holds(scalar.store(written)), "{scalar:?} {written}");
        }
    }

    #[test]
    fn nan_and_negative_zero_become_zero() {
        for scalar in [U8, U32, I8, I32, Fix, F32, Coordinate, Bit, Angle, Held] {
            assert_eq!([f64::NAN, -0.0].map(|value| scalar.store(value)), [0, 0], "{scalar:?}");
        }
        assert_eq!(F32.store(-1e-300), 0);
    }
}
