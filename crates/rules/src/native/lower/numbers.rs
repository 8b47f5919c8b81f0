//! Arithmetic. A number that is known to be whole is kept as an integer, with its range. The result
//! is the double's, exactly: where it might not be, the operation is done on doubles, or the run is
//! given up.

use super::value::{EXACT, Int, Number};
use super::{Flow, Lowerer};
use crate::native::exits::Cause;
use crate::native::helpers;
use crate::native::ir::{Binary, Reg, Ty, Unary};

/// What a checked operation keeps its result within. The rest of the exact range is room for the
/// small steps that go unchecked: a handler's budget allows too few of them to cross it.
const CHECKED: i64 = EXACT / 2;
pub(super) const SMALL_STEP: i64 = 1 << 16;
/// A product with a factor that is known to reach this is a hash, and is meant to be rounded.
const LARGE_FACTOR: i64 = 1 << 24;

impl Int {
    fn size(self) -> i64 {
        self.least.abs().max(self.most.abs())
    }

    fn may_be_zero(self) -> bool {
        self.least <= 0 && self.most >= 0
    }
}

impl Lowerer<'_, '_> {
    pub fn number(&mut self, value: f64) -> Number {
        let int = value as i64;
        if int as f64 == value
            && int.unsigned_abs() <= CHECKED as u64
            && (int != 0 || value.is_sign_positive())
        {
            return Number::int(self.code.int(int), int, int);
        }
        Number::float(self.code.float(value))
    }

    pub fn known_number(&self, number: Number) -> Option<f64> {
        match (number.int, number.float) {
            (_, Some(float)) => self.code.bits(float).map(f64::from_bits),
            (int, None) => self.code.known(int?.reg).map(|int| int as f64),
        }
    }

    /// A constant in its tightest form.
    pub fn settled(&mut self, number: Number) -> Number {
        self.known_number(number).map_or(number, |value| self.number(value))
    }

    pub fn float_of(&mut self, number: Number) -> Reg {
        match (number.int, number.float) {
            (_, Some(float)) => float,
            (int, None) => {
                self.code.unary(Unary::ToFloat, int.expect("a number has one or the other").reg)
            }
        }
    }

    /// As an index or a count. A fraction gives the run up.
    pub fn int_of(&mut self, number: Number) -> Flow<Int> {
        if let Some(int) = number.int {
            return Ok(int);
        }
        let float = self.float_of(number);
        let int = self.code.unary(Unary::ToInt, float);
        let back = self.code.unary(Unary::ToFloat, int);
        let is_whole = self.code.binary(Binary::Equal, back, float);
        self.require_for(is_whole, Cause::Inexact)?;
        self.checked(int, i128::MIN, i128::MAX)
    }

    fn checked(&mut self, reg: Reg, least: i128, most: i128) -> Flow<Int> {
        let (low, high) = (least.max((-CHECKED).into()) as i64, most.min(CHECKED.into()) as i64);
        if (least, most) != (low.into(), high.into()) {
            // The high bits are all 0, or all 1. Tested so, it needs no constant of 64 bits.
            let (high, signs) =
                (self.code.with(Binary::Shr, reg, CHECKED.ilog2().into()), i64::from(low < 0));
            let offset = self.code.with(Binary::Add, high, signs);
            let within = self.code.with(Binary::Below, offset, 1 + signs);
            self.require_for(within, Cause::Inexact)?;
        }
        Ok(Int { reg, least: low.min(high), most: high })
    }

    /// A double that has been rounded. One that is huge or NaN gives the run up.
    pub fn rounded(&mut self, float: Reg) -> Flow<Number> {
        if let Some(bits) = self.code.bits(float) {
            return Ok(self.number(f64::from_bits(bits)));
        }
        self.require_size(float, CHECKED as f64)?;
        let int = Int { reg: self.code.unary(Unary::ToInt, float), least: -CHECKED, most: CHECKED };
        Ok(Number { int: Some(int), float: Some(float) })
    }

    fn require_size(&mut self, float: Reg, most: f64) -> Flow {
        let (size, most) = (self.code.unary(Unary::Abs, float), self.code.float(most));
        let within = self.code.binary(Binary::AtMost, size, most);
        self.require_for(within, Cause::Inexact)
    }

    fn on_floats(&mut self, op: Binary, a: Number, b: Number) -> Reg {
        let (a, b) = (self.float_of(a), self.float_of(b));
        self.code.binary(op, a, b)
    }

    /// `op` is one of the four operations, `Rem`, `Min` or `Max`.
    pub fn arithmetic(&mut self, op: Binary, a: Number, b: Number) -> Flow<Number> {
        let are_known = self.known_number(a).is_some() && self.known_number(b).is_some();
        let ints =
            a.int.zip(b.int).filter(|_| !are_known || matches!(op, Binary::Min | Binary::Max));
        let (int, may_be_signed) = match (op, ints) {
            (Binary::Add, Some((x, y))) => (
                self.sum(op, x, y, (x.least + y.least, x.most + y.most))?,
                a.float.and(b.float).is_some(),
            ),
            (Binary::Sub, Some((x, y))) => {
                (self.sum(op, x, y, (x.least - y.most, x.most - y.least))?, a.float.is_some())
            }
            (Binary::Mul, Some((x, y))) => return self.product((a, x), (b, y)),
            (Binary::Rem, Some((x, y))) => return self.remainder((a, x), y),
            (Binary::Min | Binary::Max, Some((x, y))) => {
                let pick = if op == Binary::Min { i64::min } else { i64::max };
                let reg = self.code.binary(op, x.reg, y.reg);
                // The larger of anything and what is at least +0 is never -0.
                let is_unsigned = |number: Number, int: Int| {
                    op == Binary::Max && number.float.is_none() && int.least >= 0
                };
                let may_be_signed =
                    a.float.or(b.float).is_some() && !is_unsigned(a, x) && !is_unsigned(b, y);
                (
                    Int { reg, least: pick(x.least, y.least), most: pick(x.most, y.most) },
                    may_be_signed,
                )
            }
            (Binary::Rem, None) => {
                if let Some((a, b)) = self.known_number(a).zip(self.known_number(b)) {
                    return Ok(self.number(a % b));
                }
                let operands = [self.float_of(a), self.float_of(b)];
                return Ok(Number::float(self.code.call(helpers::REMAINDER, &operands)));
            }
            _ => {
                let float = self.on_floats(op, a, b);
                if let (Binary::Div, Some((x, y)), None) = (op, ints, a.float) {
                    self.quotients.insert(float, [x, y]);
                }
                return Ok(self.settled(Number::float(float)));
            }
        };
        Ok(Number { int: Some(int), float: may_be_signed.then(|| self.on_floats(op, a, b)) })
    }

    /// One integer over another that is positive, rounded down, or else towards zero. No such
    /// quotient is near enough to the next integer for a double to round it up to that.
    pub fn whole_quotient(&mut self, number: Number, rounds_down: bool) -> Option<Int> {
        let [x, y] = *self.quotients.get(&number.float?)?;
        if y.least <= 0 || (x.least < 0 && !rounds_down) {
            return None;
        }
        let reg = if y.least == y.most && y.most.count_ones() == 1 {
            self.code.with(Binary::Shr, x.reg, y.most.ilog2().into())
        } else {
            let quotient = self.code.binary(Binary::Div, x.reg, y.reg);
            let whole = self.code.binary(Binary::Mul, quotient, y.reg);
            let is_above = if x.least < 0 {
                self.code.binary(Binary::Less, x.reg, whole)
            } else {
                self.code.int(0)
            };
            self.code.binary(Binary::Sub, quotient, is_above)
        };
        // What has no known bound is given none, or it would pass for a hash.
        let by = if x.size() < CHECKED { y.least } else { 1 };
        Some(Int { reg, least: x.least.min(0).div_euclid(by), most: x.most.max(0) / by })
    }

    fn sum(&mut self, op: Binary, x: Int, y: Int, (least, most): (i64, i64)) -> Flow<Int> {
        let reg = self.code.binary(op, x.reg, y.reg);
        if x.size().min(y.size()) <= SMALL_STEP {
            return Ok(Int { reg, least: least.max(-EXACT), most: most.min(EXACT) });
        }
        self.checked(reg, least.into(), most.into())
    }

    fn product(&mut self, (a, x): (Number, Int), (b, y): (Number, Int)) -> Flow<Number> {
        let corners =
            [x.least, x.most].map(|x| [y.least, y.most].map(|y| i128::from(x) * i128::from(y)));
        let (least, most) = corners
            .as_flattened()
            .iter()
            .fold((i128::MAX, i128::MIN), |(low, high), at| (low.min(*at), high.max(*at)));
        let float = self.on_floats(Binary::Mul, a, b);
        if least.abs().max(most.abs()) > CHECKED.into() {
            let is_large = |int: Int| {
                (LARGE_FACTOR..CHECKED).contains(&int.size())
                    && (int.least == int.most || int.size() > u32::MAX.into())
            };
            let are_words =
                x.size().min(y.size()) >= LARGE_FACTOR && x.size().max(y.size()) < CHECKED;
            if is_large(x) || is_large(y) || are_words {
                return Ok(Number::float(float));
            }
            if least.abs().max(most.abs()) < (i64::MAX / 2).into() {
                let reg = self.code.binary(Binary::Mul, x.reg, y.reg);
                self.checked(reg, least, most)?;
            } else if x.size().min(y.size()) <= SMALL_STEP {
                let (small, large) = if x.size() < y.size() { (x, y) } else { (y, x) };
                let most = CHECKED / small.size();
                let offset = self.code.with(Binary::Add, large.reg, most);
                let within = self.code.with(Binary::Below, offset, 2 * most);
                self.require_for(within, Cause::Inexact)?;
            } else {
                self.require_size(float, CHECKED as f64)?;
            }
        }
        let within = |bound: i128| bound.clamp((-CHECKED).into(), CHECKED.into()) as i64;
        let int = Int {
            reg: self.code.binary(Binary::Mul, x.reg, y.reg),
            least: within(least),
            most: within(most),
        };
        let may_be_signed = a.float.or(b.float).is_some()
            || (x.may_be_zero() && y.least < 0)
            || (y.may_be_zero() && x.least < 0);
        Ok(Number { int: Some(int), float: may_be_signed.then_some(float) })
    }

    fn remainder(&mut self, (a, x): (Number, Int), y: Int) -> Flow<Number> {
        if y.may_be_zero() {
            let divides = self.code.with(Binary::Unequal, y.reg, 0);
            self.require_for(divides, Cause::Inexact)?;
        }
        let (reg, below) = (self.code.binary(Binary::Rem, x.reg, y.reg), y.size().max(1) - 1);
        let unsigned = Number::int(reg, x.least.clamp(-below, 0), x.most.clamp(0, below));
        let may_be_signed = a.float.is_some() || x.least < 0;
        Ok(Number {
            float: may_be_signed.then(|| self.on_floats(Binary::CopySign, unsigned, a)),
            ..unsigned
        })
    }

    pub fn negated(&mut self, number: Number) -> Number {
        let (float, zero) = (self.float_of(number), self.code.int(0));
        let float = self.code.unary(Unary::Negate, float);
        let int = number.int.map(|int| Int {
            reg: self.code.binary(Binary::Sub, zero, int.reg),
            least: -int.most,
            most: -int.least,
        });
        self.settled(Number { int, float: int.is_none_or(Int::may_be_zero).then_some(float) })
    }

    /// An integer whose low 32 bits are those that JavaScript's bit operators take.
    fn low_bits(&mut self, number: Number) -> Flow<Int> {
        const TWO_TO_63: f64 = 9_223_372_036_854_775_808.0;
        if let Some(int) = number.int.or_else(|| self.whole_quotient(number, false)) {
            return Ok(int);
        }
        let float = self.float_of(number);
        let (size, limit) = (self.code.unary(Unary::Abs, float), self.code.float(TWO_TO_63));
        let saturates = self.code.binary(Binary::AtMost, limit, size);
        let exact = self.choose(
            saturates,
            |this| {
                let modulus = this.code.float(4_294_967_296.0);
                Ok(Number::float(this.code.call(helpers::REMAINDER, &[float, modulus])).into())
            },
            |_| Ok(Number::float(float).into()),
        )?;
        let exact = self.numeric(&exact)?;
        let float = self.float_of(exact);
        Ok(Int { reg: self.code.unary(Unary::ToInt, float), least: i64::MIN, most: i64::MAX })
    }

    /// Wraps a number into this many bits.
    pub fn wrapped(&mut self, number: Number, bits: u8, is_signed: bool) -> Flow<Int> {
        let int = self.low_bits(number)?;
        Ok(self.wrap(int, bits, is_signed))
    }

    pub fn wrap(&mut self, int: Int, bits: u8, is_signed: bool) -> Int {
        let least = if is_signed { -1 << (bits - 1) } else { 0 };
        let most = least + (1 << bits) - 1;
        match is_signed {
            _ if least <= int.least && int.most <= most => int,
            true => Int { reg: self.code.unary(Unary::Signed(bits), int.reg), least, most },
            false => Int { reg: self.code.with(Binary::And, int.reg, most), least, most },
        }
    }

    /// `op` is `And`, `Or`, `Xor`, a shift or `Mul`. Only a shift to the right may be unsigned.
    pub fn bitwise(&mut self, op: Binary, is_signed: bool, a: Number, b: Number) -> Flow<Number> {
        let x = self.wrapped(a, 32, is_signed)?;
        let y = if matches!(op, Binary::Shl | Binary::Shr) {
            self.wrapped(b, 5, false)?
        } else {
            self.wrapped(b, 32, true)?
        };
        let reg = self.code.binary(op, x.reg, y.reg);
        let mask = (x.most.max(y.most).max(0) as u64 + 1).next_power_of_two() as i64 - 1;
        let (least, most) = match op {
            Binary::And if x.least >= 0 || y.least >= 0 => (
                0,
                [x, y].iter().filter(|int| int.least >= 0).map(|int| int.most).min().unwrap_or(0),
            ),
            Binary::Or | Binary::Xor if x.least >= 0 && y.least >= 0 => (0, mask),
            Binary::Shr => (x.least.min(0) >> y.least, x.most.max(0) >> y.least),
            Binary::Shl if x.least >= 0 => (0, x.most << y.most),
            Binary::Shl | Binary::Mul => (i64::MIN, i64::MAX),
            _ => (i32::MIN.into(), i32::MAX.into()),
        };
        let int = self.wrap(Int { reg, least, most }, 32, is_signed);
        Ok(self.settled(Number { int: Some(int), float: None }))
    }

    /// `op` is `Equal`, `Less` or `AtMost`.
    pub fn compare(&mut self, op: Binary, a: Number, b: Number) -> Reg {
        if let Some((x, y)) = a.int.zip(b.int) {
            let known = match op {
                Binary::Equal => (x.most < y.least || y.most < x.least).then_some(false),
                Binary::Less => (x.most < y.least || x.least >= y.most).then_some(x.most < y.least),
                _ => (x.most <= y.least || x.least > y.most).then_some(x.most <= y.least),
            };
            return match known {
                Some(truth) => self.code.int(truth.into()),
                None => self.code.binary(op, x.reg, y.reg),
            };
        }
        // The runtime asks this of every answer from the engine.
        let is_finite =
            b.int.is_some() || b.float.is_some_and(|float| self.finite.contains(&float));
        if op == Binary::Less && is_finite && self.known_number(a) == Some(f64::NEG_INFINITY) {
            return self.code.int(1);
        }
        self.on_floats(op, a, b)
    }

    pub fn is_nonzero(&mut self, number: Number) -> Reg {
        if let Some(int) = number.int {
            return self.code.with(Binary::Unequal, int.reg, 0);
        }
        let (float, zero) = (self.float_of(number), self.code.constant(Ty::Float, 0));
        let size = self.code.unary(Unary::Abs, float);
        self.code.binary(Binary::Less, zero, size)
    }
}
