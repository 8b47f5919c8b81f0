//! `for (let i = start; i < end; i++)`. In such a loop's body the counter's range is known, which
//! spares most of the checks on what is worked out from it.

use oxc_ast::ast::{BinaryExpression, Expression, ForStatement};
use oxc_semantic::SymbolId;
use oxc_syntax::operator::{BinaryOperator, UpdateOperator};

use super::flow::Edge;
use super::scopes::Slot;
use super::value::{Case, Number};
use super::{Flow, Lowerer};
use crate::module::symbol_of;

impl<'a> Lowerer<'a, '_> {
    /// The variable that a loop declares, tests against a bound, and raises by one between turns.
    pub fn counter_of(
        &self,
        it: &'a ForStatement<'a>,
    ) -> Option<(SymbolId, &'a BinaryExpression<'a>)> {
        let (Some(Expression::BinaryExpression(test)), Some(Expression::UpdateExpression(update))) =
            (&it.test, &it.update)
        else {
            return None;
        };
        let scoping = self.game.probe.scoping;
        let counter = symbol_of(scoping, test.left.get_identifier_reference()?)?;
        let is_own = it.span.contains_inclusive(scoping.symbol_span(counter))
            && scoping.symbol_flags(counter).is_block_scoped();
        let writes = scoping.get_resolved_references(counter).filter(|it| it.is_write()).count();
        let is_stepped = update.operator == UpdateOperator::Increment
            && update.argument.get_identifier_name() == Some(scoping.symbol_name(counter));
        let is_bounded =
            matches!(test.operator, BinaryOperator::LessThan | BinaryOperator::LessEqualThan);
        (is_own && writes == 1 && is_stepped && is_bounded).then_some((counter, &**test))
    }

    /// Makes the test, and then takes one turn with the counter as a constant. Returns the most
    /// turns that there can be, if that is known.
    pub fn while_below(
        &mut self,
        counter: SymbolId,
        test: &'a BinaryExpression<'a>,
        exits: &mut Vec<Edge>,
        turn: impl FnOnce(&mut Self, &mut Vec<Edge>) -> Flow,
    ) -> Flow<Option<i64>> {
        let (mut count, bound) = (self.expression(&test.left)?, self.expression(&test.right)?);
        let is_below = self.binary(test.operator, &count, &bound)?;
        let is_below = self.truthy(&is_below);
        let [more, done] = self.split(is_below);
        exits.extend(done);
        self.join(more)?;
        let mut turns = None;
        if let (
            Some(Case::Number(Number { int: Some(int), float: None })),
            Some(Case::Number(Number { int: Some(bound), .. })),
        ) = (count.only(), bound.only())
        {
            let last = bound.most - i64::from(test.operator == BinaryOperator::LessThan);
            turns = Some(last - int.least + 1);
            count = Number::int(int.reg, int.least, last.clamp(int.least, int.most)).into();
        }
        let scope = self.scope();
        let varying = self.scopes[scope].slots.insert(counter, Slot::Fixed(count));
        let turned = turn(self, exits);
        self.scopes[scope].slots.extend(varying.map(|slot| (counter, slot)));
        turned.map(|()| turns)
    }
}
