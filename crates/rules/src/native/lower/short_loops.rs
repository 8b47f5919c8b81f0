//! Unrolls `for (let x = 0; x < WIDTH; x++)` in a handler's hasty version. The turns then share
//! their arithmetic, their charges and their look at a list.

use std::ops::Range;

use oxc_ast::ast::{Expression, ForStatement, ForStatementInit};
use oxc_semantic::SymbolId;
use oxc_syntax::operator::{BinaryOperator, UnaryOperator};

use super::flow::Edge;
use super::iteration::LONGEST_UNROLLED;
use super::scopes::Slot;
use super::value::Value;
use super::{Flow, Lowerer};
use crate::module::symbol_of;
use crate::native::snapshot::Item;

/// The operations that all of a handler's unrolled counted loops may come to.
const MOST_OPERATIONS: usize = 3000;

impl<'a> Lowerer<'a, '_> {
    /// Walks a `for` loop: by `turn` for each count if it has been chosen, and else by `rolled`.
    pub fn unroll_if_short(
        &mut self,
        it: &'a ForStatement<'a>,
        turn: impl Fn(&mut Self, &mut Vec<Edge>) -> Flow,
        rolled: impl FnOnce(&mut Self) -> Flow,
    ) -> Flow {
        let Some((counter, counts)) = self.game.is_hasty.then(|| self.counts_of(it)).flatten()
        else {
            return rolled(self);
        };
        let (here, size, loops) = ((self.context, it.span.start), self.code.size, self.loops);
        let counts: Vec<Value> = counts.map(|count| self.number(count.into()).into()).collect();
        if self.notes.counted_out.contains(&here) {
            self.position = it.span.start;
            return self.unroll(&counts, &mut |this, count, exits| {
                let scope = this.scope();
                this.scopes[scope].slots.insert(counter, Slot::Fixed(count));
                turn(this, exits)
            });
        }
        let ended = rolled(self);
        if self.loops == loops + 1 {
            self.short_loops.push((here, counts.len() * (self.code.size - size)));
        }
        ended
    }

    /// Once the types have settled, and so the sizes are known, picks the smallest innermost loops.
    pub fn choose_unrolled(&mut self) {
        if self.notes.have_grown || !self.notes.counted_out.is_empty() {
            return;
        }
        self.short_loops.sort_by_key(|(_, size)| *size);
        let mut total = 0;
        for (here, size) in &self.short_loops {
            total += size;
            self.notes.have_grown |=
                total <= MOST_OPERATIONS && self.notes.counted_out.insert(*here);
        }
    }

    /// The counter and its values, if they are few and known.
    fn counts_of(&mut self, it: &'a ForStatement<'a>) -> Option<(SymbolId, Range<i32>)> {
        let (counter, test) = self.counter_of(it)?;
        let Some(ForStatementInit::VariableDeclaration(head)) = &it.init else { return None };
        let [declarator] = &head.declarations[..] else { return None };
        if declarator.id.get_binding_identifier()?.symbol_id() != counter {
            return None;
        }
        let first = self.constant_count(declarator.init.as_ref()?)?;
        let is_inclusive = test.operator == BinaryOperator::LessEqualThan;
        let end = self.constant_count(&test.right)?.checked_add(is_inclusive.into())?;
        (1..=LONGEST_UNROLLED).contains(&(first..end).len()).then_some((counter, first..end))
    }

    /// Only what has no effect and no charge, since an unrolled loop does not work it out.
    fn constant_count(&mut self, expression: &Expression) -> Option<i32> {
        let number = match expression {
            Expression::NumericLiteral(it) => it.value,
            Expression::UnaryExpression(it) if it.operator == UnaryOperator::UnaryNegation => {
                -f64::from(self.constant_count(&it.argument)?)
            }
            Expression::Identifier(it) => {
                let item = self.fixed_item_of(symbol_of(self.game.probe.scoping, it)?)?;
                let Item::Number(number) = item else { return None };
                number
            }
            _ => return None,
        };
        // By their bits, since -0 is not a count.
        (f64::from(number as i32).to_bits() == number.to_bits()).then_some(number as i32)
    }
}
