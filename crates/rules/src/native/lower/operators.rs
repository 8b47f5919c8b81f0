//! JavaScript's conversions, and its operators on values of any sort.

use oxc_syntax::operator::BinaryOperator;

use super::notes::Mark;
use super::value::{Case, Number, Value};
use super::{Flow, Lowerer};
use crate::native::exits::Cause;
use crate::native::helpers;
use crate::native::ir::{Binary, Code, Helper, Reg};
use crate::native::snapshot::Sort;
use crate::native::texts::{EMPTY, TextId, numeral};

impl Lowerer<'_, '_> {
    pub fn text(&mut self, text: &str) -> Value {
        let id = self.texts.id(text);
        self.text_value(id)
    }

    pub fn text_value(&mut self, id: TextId) -> Value {
        Case::Text(self.code.int(id.into())).into()
    }

    pub fn truth(&mut self, truth: bool) -> Value {
        Value::bool(self.code.int(truth.into()))
    }

    pub fn truthy(&mut self, value: &Value) -> Reg {
        self.by_case(value, |this, case| match case {
            Case::Undefined | Case::Null => this.code.int(0),
            Case::Bool(truth) => *truth,
            Case::Number(number) => this.is_nonzero(*number),
            Case::Text(text) => this.code.with(Binary::Unequal, *text, EMPTY.into()),
            _ => this.code.int(1),
        })
    }

    pub fn is_nullish(&mut self, value: &Value) -> Reg {
        self.test_cases(value, |_, case| case.is_nullish())
    }

    pub fn type_name(&mut self, value: &Value) -> Value {
        let name = self.by_case(value, |this, case| {
            let name = this.texts.id(match case {
                Case::Undefined => "undefined",
                Case::Bool(_) => "boolean",
                Case::Number(_) => "number",
                Case::Text(_) => "string",
                Case::Closure(_) | Case::Fixed(Sort::Function, ..) => "function",
                _ => "object",
            });
            this.code.int(name.into())
        });
        Case::Text(name).into()
    }

    /// A value as a number, for arithmetic. Where it is usually whole and yet is undefined, as past
    /// the end of an array, the run is given up: a NaN would make every result a double.
    pub fn numeric(&mut self, value: &Value) -> Flow<Number> {
        let is_whole = |case: &Case| matches!(case, Case::Number(number) if number.int.is_some());
        self.converted(value, (!value.cases().iter().any(is_whole)).then_some(f64::NAN))
    }

    /// A value as an index or a count.
    pub fn whole(&mut self, value: &Value) -> Flow<Reg> {
        let number = self.numeric(value)?;
        Ok(self.int_of(number)?.reg)
    }

    /// `undefined` becomes the number given, or gives the run up.
    pub fn converted(&mut self, value: &Value, undefined: Option<f64>) -> Flow<Number> {
        if let Some(Case::Number(number)) = value.only() {
            return Ok(self.settled(*number));
        }
        let number = self.dispatch(value, |this, case| match (case, undefined) {
            (Case::Number(number), _) => Ok((*number).into()),
            (Case::Bool(truth), _) => Ok(Number::int(*truth, 0, 1).into()),
            (Case::Null, _) => Ok(this.number(0.0).into()),
            (Case::Undefined, Some(number)) => Ok(this.number(number).into()),
            (Case::Undefined, None) => this.give_up_for(Cause::Missing),
            (Case::Text(_), _) => this.call_root("numberIn", [case.clone().into()]),
            _ => this.mismatch(format!("{} used as a number", case.noun())),
        })?;
        match number.only() {
            Some(Case::Number(number)) => Ok(self.settled(*number)),
            _ => self.give_up(),
        }
    }

    /// Calls a helper whose answer is negative if it has failed.
    pub fn attempt(&mut self, helper: Helper, arguments: &[Reg]) -> Flow<Reg> {
        let answer = self.code.call(helper, &[&[Code::FRAME], arguments].concat());
        let zero = self.code.int(0);
        let worked = self.code.binary(Binary::AtMost, zero, answer);
        self.require(worked).map(|()| answer)
    }

    pub fn spelt(&mut self, value: &Value) -> Flow<Reg> {
        let text = self.dispatch(value, |this, case| match case {
            Case::Text(_) => Ok(case.clone().into()),
            Case::Undefined | Case::Null => Ok(this.text(case.noun())),
            Case::Bool(truth) => {
                this.choose(*truth, |this| Ok(this.text("true")), |this| Ok(this.text("false")))
            }
            Case::Number(number) => match this.known_number(*number).and_then(numeral) {
                Some(known) => Ok(this.text(&known)),
                None => {
                    let float = this.float_of(*number);
                    Ok(Case::Text(this.attempt(helpers::SPELL, &[float])?).into())
                }
            },
            _ => this.mismatch(format!("{} used as a string", case.noun())),
        })?;
        match text.only() {
            Some(Case::Text(text)) => Ok(*text),
            _ => self.give_up(),
        }
    }

    pub fn joined(&mut self, first: Reg, second: Reg) -> Flow<Reg> {
        let known = [first, second]
            .map(|text| self.code.known(text).map(|id| self.texts.text(id as TextId)));
        match known {
            [Some(""), _] => Ok(second),
            [_, Some("")] => Ok(first),
            [Some(first), Some(second)] if first.len() + second.len() < 1000 => {
                let id = self.texts.id(&format!("{first}{second}"));
                Ok(self.code.int(id.into()))
            }
            _ => self.attempt(helpers::JOIN, &[first, second]),
        }
    }

    pub fn binary(&mut self, operator: BinaryOperator, a: &Value, b: &Value) -> Flow<Value> {
        use BinaryOperator as Js;
        let has_text =
            |value: &Value| value.cases().iter().any(|case| matches!(case, Case::Text(_)));
        let (op, is_signed) = match operator {
            Js::StrictEquality => return self.equal(a, b).map(Value::bool),
            Js::Equality => return self.loosely_equal(a, b).map(Value::bool),
            Js::StrictInequality => {
                return self.equal(a, b).map(|same| Value::bool(self.not(same)));
            }
            Js::Inequality => {
                return self.loosely_equal(a, b).map(|same| Value::bool(self.not(same)));
            }
            Js::LessThan => return self.order(Binary::Less, a, b),
            Js::LessEqualThan => return self.order(Binary::AtMost, a, b),
            Js::GreaterThan => return self.order(Binary::Less, b, a),
            Js::GreaterEqualThan => return self.order(Binary::AtMost, b, a),
            Js::In => return self.dispatch(b, |this, case| this.has_member(case, a)),
            Js::Instanceof => return self.dispatch(a, |this, case| this.is_instance(case, b)),
            Js::Addition if has_text(a) || has_text(b) => {
                return self
                    .dispatch(a, |this, a| this.dispatch(b, |this, b| this.add_cases(a, b)));
            }
            Js::Addition => (Binary::Add, None),
            Js::Subtraction => (Binary::Sub, None),
            Js::Multiplication => (Binary::Mul, None),
            Js::Division => (Binary::Div, None),
            Js::Remainder => (Binary::Rem, None),
            Js::BitwiseAnd => (Binary::And, Some(true)),
            Js::BitwiseOR => (Binary::Or, Some(true)),
            Js::BitwiseXOR => (Binary::Xor, Some(true)),
            Js::ShiftLeft => (Binary::Shl, Some(true)),
            Js::ShiftRight => (Binary::Shr, Some(true)),
            Js::ShiftRightZeroFill => (Binary::Shr, Some(false)),
            Js::Exponential => return self.unsupported("`**` that has not been lowered"),
        };
        let result = match is_signed {
            Some(is_signed) => {
                let (a, b) = (self.converted(a, Some(0.0))?, self.converted(b, Some(0.0))?);
                self.bitwise(op, is_signed, a, b)
            }
            None => {
                let (a, b) = (self.numeric(a)?, self.numeric(b)?);
                self.arithmetic(op, a, b)
            }
        };
        result.map(Value::from)
    }

    fn add_cases(&mut self, a: &Case, b: &Case) -> Flow<Value> {
        let is_text = matches!(a, Case::Text(_)) || matches!(b, Case::Text(_));
        let (a, b) = (a.clone().into(), b.clone().into());
        if !is_text {
            return self.binary(BinaryOperator::Addition, &a, &b);
        }
        let (first, second) = (self.spelt(&a)?, self.spelt(&b)?);
        Ok(Case::Text(self.joined(first, second)?).into())
    }

    fn order(&mut self, op: Binary, a: &Value, b: &Value) -> Flow<Value> {
        self.dispatch(a, |this, a| {
            this.dispatch(b, |this, b| match (a, b) {
                (Case::Text(a), Case::Text(b)) => {
                    // Sixteen units of a string are compared in about the time of a step.
                    let length = this.code.call(helpers::TEXT_LENGTH, &[Code::FRAME, *a]);
                    let steps = this.code.with(Binary::Shr, length, 4);
                    this.count_unpaid(steps)?;
                    let order = this.code.call(helpers::TEXT_ORDER, &[Code::FRAME, *a, *b]);
                    Ok(Value::bool(this.code.with(op, order, 0)))
                }
                (Case::Undefined, other) | (other, Case::Undefined) if other.is_primitive() => {
                    Ok(this.truth(false))
                }
                _ => {
                    let (a, b) =
                        (this.numeric(&a.clone().into())?, this.numeric(&b.clone().into())?);
                    Ok(Value::bool(this.compare(op, a, b)))
                }
            })
        })
    }

    /// `===`
    pub fn equal(&mut self, a: &Value, b: &Value) -> Flow<Reg> {
        // The one with more cases goes outside, where a branch on the result will narrow it.
        let (a, b) = if a.cases().len() < b.cases().len() { (b, a) } else { (a, b) };
        for value in [a, b] {
            let other = if std::ptr::eq(value, a) { b } else { a };
            if other.cases().iter().any(|case| !case.is_primitive()) {
                self.require_current(value)?;
            }
            if other.cases().iter().any(|case| matches!(case, Case::Live(_))) {
                self.require_still_loose(value)?;
            }
        }
        let is_cursor =
            |value: &Value| matches!(value.only(), Some(Case::Closure(_) | Case::Cursor(_)));
        if is_cursor(a) && is_cursor(b) {
            return self.unsupported("comparing two functions or iterators");
        }
        Ok(self.by_case(a, |this, a| this.by_case(b, |this, b| this.equal_cases(a, b))))
    }

    fn equal_cases(&mut self, a: &Case, b: &Case) -> Reg {
        match (a, b) {
            (Case::Undefined, Case::Undefined) | (Case::Null, Case::Null) => self.code.int(1),
            (Case::Bool(a), Case::Bool(b)) | (Case::Text(a), Case::Text(b)) => self.same(*a, *b),
            (Case::Number(a), Case::Number(b)) => self.compare(Binary::Equal, *a, *b),
            (Case::Entity(a), Case::Entity(b)) => self.code.binary(Binary::Equal, a.id, b.id),
            (Case::Fixed(_, some, a), Case::Fixed(_, others, b)) if !some.is_disjoint(others) => {
                self.code.binary(Binary::Equal, *a, *b)
            }
            (Case::Object(_, a), Case::Object(_, b)) | (Case::Array(_, a), Case::Array(_, b)) => {
                self.code.binary(Binary::Equal, *a, *b)
            }
            (Case::Record(a, _) | Case::Tuple(a, _), Case::Record(b, _) | Case::Tuple(b, _)) => {
                // Values of two sites that never meet are never the same.
                if self.notes.find(*a) == self.notes.find(*b) {
                    self.notes.mark(*a, Mark::Pinned);
                }
                self.code.int(0)
            }
            (Case::Live(a), Case::Live(b)) if a.shape == b.shape => {
                let mut same =
                    self.code.binary(Binary::Equal, a.place.entity.id, b.place.entity.id);
                for ((_, a), (_, b)) in a.place.path.iter().zip(&*b.place.path) {
                    let index = self.code.binary(Binary::Equal, *a, *b);
                    same = self.code.both(same, index);
                }
                same
            }
            _ => self.code.int(0),
        }
    }

    fn loosely_equal(&mut self, a: &Value, b: &Value) -> Flow<Reg> {
        for (one, other) in [(a, b), (b, a)] {
            if one.only().is_some_and(Case::is_nullish) {
                return Ok(self.is_nullish(other));
            }
        }
        let compare = |this: &mut Self, a: &Case, b: &Case| {
            let is_numeric = |case: &Case| matches!(case, Case::Bool(_) | Case::Number(_));
            let are_alike = matches!((a, b), (Case::Text(_), Case::Text(_)))
                || !(a.is_primitive() || b.is_primitive());
            let (one, other) = (a.clone().into(), b.clone().into());
            if a.is_nullish() || b.is_nullish() {
                Ok(this.truth(a.is_nullish() && b.is_nullish()))
            } else if is_numeric(a) && is_numeric(b) {
                let (a, b) = (this.numeric(&one)?, this.numeric(&other)?);
                Ok(Value::bool(this.compare(Binary::Equal, a, b)))
            } else if are_alike {
                this.equal(&one, &other).map(Value::bool)
            } else {
                this.mismatch(format!("`==` between {} and {}", a.noun(), b.noun()))
            }
        };
        let same = self.dispatch(a, |this, a| this.dispatch(b, |this, b| compare(this, a, b)))?;
        Ok(self.truthy(&same))
    }
}
