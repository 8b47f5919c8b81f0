//! Arithmetic, which is done at once where its operands are constants.

use super::{Binary, Code, Op, Reg, Ty, Unary};

impl Code {
    pub fn unary(&mut self, op: Unary, a: Reg) -> Reg {
        let ty = match op {
            Unary::ToFloat => Ty::Float,
            Unary::ToInt | Unary::SingleBits => Ty::Int,
            _ => self.ty(a),
        };
        let Some(bits) = self.bits(a).filter(|_| op != Unary::Copy) else {
            return self.add(ty, Op::Unary(op, a));
        };
        let (int, float) = (bits as i64, f64::from_bits(bits));
        let folded = match op {
            Unary::Copy => bits,
            Unary::Negate => (-float).to_bits(),
            Unary::Abs => float.abs().to_bits(),
            Unary::Sqrt => float.sqrt().to_bits(),
            Unary::Floor => float.floor().to_bits(),
            Unary::Ceil => float.ceil().to_bits(),
            Unary::Trunc => float.trunc().to_bits(),
            Unary::Single => f64::from(float as f32).to_bits(),
            Unary::SingleBits => (float as f32 + 0.0).to_bits().into(),
            Unary::ToFloat => (int as f64).to_bits(),
            Unary::ToInt => float as i64 as u64,
            Unary::Signed(kept) => (int << (64 - kept) >> (64 - kept)) as u64,
            Unary::LeadingZeros => (bits as u32).leading_zeros().into(),
        };
        self.constant(ty, folded)
    }

    pub fn binary(&mut self, op: Binary, a: Reg, b: Reg) -> Reg {
        use Binary::*;
        let operands = self.ty(a);
        let ty =
            if matches!(op, Equal | Unequal | Less | AtMost | Below) { Ty::Int } else { operands };
        let folded = match (operands, self.bits(a), self.bits(b)) {
            (Ty::Int, Some(a), Some(b)) => of_ints(op, a as i64, b as i64).map(|int| int as u64),
            (Ty::Float, Some(a), Some(b)) => of_floats(op, f64::from_bits(a), f64::from_bits(b)),
            (Ty::Int, left, right) => match (op, left, right) {
                (Add | Sub | Or | Xor | Shl | Shr, _, Some(0)) | (Mul, _, Some(1)) => return a,
                (Add | Or | Xor, Some(0), _) | (Mul, Some(1), _) => return b,
                (And | Mul, Some(0), _) | (And | Mul, _, Some(0)) => Some(0),
                (Equal | Unequal, ..) if a == b => Some((op == Equal).into()),
                _ => None,
            },
            _ => None,
        };
        match folded {
            Some(bits) => self.constant(ty, bits),
            None if op == Below => self
                .recall(|it| matches!(*it, Op::Binary(Below, x, y) if (x, y) == (a, b)))
                .unwrap_or_else(|| self.add(ty, Op::Binary(op, a, b))),
            None => self.add(ty, Op::Binary(op, a, b)),
        }
    }

    /// Both of two truths.
    pub fn both(&mut self, a: Reg, b: Reg) -> Reg {
        match (self.known(a), self.known(b)) {
            (Some(1), _) => b,
            (_, Some(1)) => a,
            _ => self.binary(Binary::And, a, b),
        }
    }

    pub fn select(&mut self, condition: Reg, then: Reg, otherwise: Reg) -> Reg {
        let is_int = self.ty(then) == Ty::Int;
        match (self.known(condition), self.known(then), self.known(otherwise)) {
            (Some(0), ..) => otherwise,
            (Some(_), ..) => then,
            _ if then == otherwise => then,
            (_, Some(1), Some(0)) if is_int => condition,
            (_, Some(0), Some(1)) if is_int => self.with(Binary::Equal, condition, 0),
            _ => self.add(self.ty(then), Op::Select(condition, then, otherwise)),
        }
    }
}

pub(super) fn of_ints(op: Binary, a: i64, b: i64) -> Option<i64> {
    Some(match op {
        Binary::Add => a.wrapping_add(b),
        Binary::Sub => a.wrapping_sub(b),
        Binary::Mul => a.wrapping_mul(b),
        Binary::Rem => a.checked_rem(b)?,
        Binary::And => a & b,
        Binary::Or => a | b,
        Binary::Xor => a ^ b,
        Binary::Shl => a.wrapping_shl(b as u32),
        Binary::Shr => a.wrapping_shr(b as u32),
        Binary::Min => a.min(b),
        Binary::Max => a.max(b),
        Binary::Equal => (a == b).into(),
        Binary::Unequal => (a != b).into(),
        Binary::Less => (a < b).into(),
        Binary::AtMost => (a <= b).into(),
        Binary::Below => ((a as u64) < b as u64).into(),
        Binary::Div => a.checked_div(b)?,
        Binary::CopySign => return None,
    })
}

fn of_floats(op: Binary, a: f64, b: f64) -> Option<u64> {
    Some(match op {
        Binary::Add => (a + b).to_bits(),
        Binary::Sub => (a - b).to_bits(),
        Binary::Mul => (a * b).to_bits(),
        Binary::Div => (a / b).to_bits(),
        Binary::CopySign => a.copysign(b).to_bits(),
        Binary::Equal => (a == b).into(),
        Binary::Unequal => (a != b).into(),
        Binary::Less => (a < b).into(),
        Binary::AtMost => (a <= b).into(),
        _ => return None,
    })
}
