//! Assignment, and taking values apart.

use oxc_ast::ast::*;
use oxc_semantic::{SymbolFlags, SymbolId};

use super::calls::Arguments;
use super::value::{Case, Value};
use super::{Flow, Lowerer};
use crate::module::symbol_of;
use crate::native::ir::Binary;

/// It reads no item, so nothing would notice a value that has none to read.
const EMPTY_PATTERN: &str = "an array pattern that names no item";

/// What is assigned to, with its parts evaluated.
enum Destination<'a> {
    Variable(&'a IdentifierReference<'a>),
    Member(Value, Value),
}

impl<'a> Lowerer<'a, '_> {
    pub fn bind(&mut self, pattern: &'a BindingPattern<'a>, value: Value) -> Flow {
        match pattern {
            BindingPattern::BindingIdentifier(it) => self.bind_name(it.symbol_id(), value),
            BindingPattern::AssignmentPattern(it) => {
                let value = self.or_default(value, Some(&it.right))?;
                self.bind(&it.left, value)
            }
            BindingPattern::ObjectPattern(it) => {
                let mut taken = Vec::new();
                self.require_object(&value)?;
                for property in &it.properties {
                    let key = self.property_key(&property.key)?;
                    let member = self.get(&value, &key)?;
                    self.bind(&property.value, member)?;
                    taken.push(key);
                }
                let Some(rest) = &it.rest else { return Ok(()) };
                self.visit(rest.span.start)?;
                let others = self.dispatch(&value, |this, case| this.without(case, &taken))?;
                self.bind(&rest.argument, others)
            }
            BindingPattern::ArrayPattern(it) if it.is_empty() => self.unsupported(EMPTY_PATTERN),
            BindingPattern::ArrayPattern(it) => {
                for (at, element) in it.elements.iter().enumerate() {
                    let item = self.nth(&value, at)?;
                    if let Some(element) = element {
                        self.bind(element, item)?;
                    }
                }
                let Some(rest) = &it.rest else { return Ok(()) };
                self.visit(rest.span.start)?;
                let others = self.rest_of(&value, it.elements.len())?;
                self.bind(&rest.argument, others)
            }
        }
    }

    /// A `var` has been declared at the start of its function.
    fn bind_name(&mut self, symbol: SymbolId, value: Value) -> Flow {
        let is_var = self
            .game
            .probe
            .scoping
            .symbol_flags(symbol)
            .contains(SymbolFlags::FunctionScopedVariable);
        if is_var && self.activation().has_started {
            return self.write_variable(Some(symbol), &value);
        }
        self.declare(symbol, value)
    }

    fn require_object(&mut self, value: &Value) -> Flow {
        let is_there = self.test_cases(value, |_, case| !case.is_nullish());
        self.require(is_there)
    }

    pub fn or_default(&mut self, value: Value, default: Option<&'a Expression<'a>>) -> Flow<Value> {
        let Some(default) = default else { return Ok(value) };
        let is_missing = self.test_cases(&value, |_, case| matches!(case, Case::Undefined));
        self.choose(
            is_missing,
            |this| this.expression(default),
            |this| this.narrowed(value.clone()),
        )
    }

    pub fn property_key(&mut self, key: &'a PropertyKey<'a>) -> Flow<Value> {
        match key {
            PropertyKey::StaticIdentifier(it) => Ok(self.text(&it.name)),
            PropertyKey::PrivateIdentifier(_) => self.unsupported("a #private field"),
            computed => self.expression(computed.to_expression()),
        }
    }

    /// An item of an array that is being taken apart.
    fn nth(&mut self, items: &Value, at: usize) -> Flow<Value> {
        let index = self.number(at as f64);
        self.dispatch(items, |this, case| match case {
            _ if this.is_sequence(case) => this.item(case, index, false),
            Case::Undefined | Case::Null => this.give_up(),
            _ => this.listed(case).and_then(|items| this.nth(&items, at)),
        })
    }

    /// The items of a string, a Map or a Set. Others may charge for each item that is read.
    fn listed(&mut self, items: &Case) -> Flow<Value> {
        if matches!(items, Case::Live(_) | Case::Cursor(_)) {
            return self.mismatch(format!("taking {} apart as an array", items.noun()));
        }
        let mut all = Arguments::default();
        self.spread_into(&mut all, &items.clone().into())?;
        self.array_of(all)
    }

    fn rest_of(&mut self, items: &Value, from: usize) -> Flow<Value> {
        if let Some(Case::Tuple(_, items)) = items.only() {
            return self.tuple(items.get(from..).unwrap_or_default().to_vec());
        }
        let (name, from) = (self.text("slice"), self.number(from as f64));
        self.dispatch(items, |this, case| {
            let is_array = this.is_sequence(case) && !this.is_typed(case);
            let items = if is_array { case.clone().into() } else { this.listed(case)? };
            let slice = this.get(&items, &name)?;
            this.call(&slice, items, Arguments::of([from.into()]))
        })
    }

    fn destination(&mut self, target: &'a SimpleAssignmentTarget<'a>) -> Flow<Destination<'a>> {
        match (target, target.as_member_expression()) {
            (SimpleAssignmentTarget::AssignmentTargetIdentifier(it), _) => {
                Ok(Destination::Variable(it))
            }
            (_, Some(member)) => self
                .reference(member, &mut Vec::new())
                .map(|(object, key)| Destination::Member(object, key)),
            _ => self.unsupported("this assignment"),
        }
    }

    fn read(&mut self, destination: &Destination) -> Flow<Value> {
        match destination {
            Destination::Variable(reference) => self.read_variable(reference),
            Destination::Member(object, key) => self.get(object, key),
        }
    }

    fn write(&mut self, destination: &Destination, value: &Value) -> Flow {
        match destination {
            Destination::Variable(reference) => {
                self.write_variable(symbol_of(self.game.probe.scoping, reference), value)
            }
            Destination::Member(object, key) => self.set(object, key, value),
        }
    }

    pub fn assign(&mut self, target: &'a AssignmentTarget<'a>, value: Value) -> Flow {
        match target {
            AssignmentTarget::ArrayAssignmentTarget(it) if it.elements.is_empty() => {
                self.unsupported(EMPTY_PATTERN)
            }
            AssignmentTarget::ArrayAssignmentTarget(it) if it.rest.is_none() => {
                it.elements.iter().enumerate().try_for_each(|(at, element)| match element {
                    Some(element) => self.assign_part(element, |this| this.nth(&value, at)),
                    None => self.nth(&value, at).map(drop),
                })
            }
            AssignmentTarget::ObjectAssignmentTarget(it) if it.rest.is_none() => {
                self.require_object(&value)?;
                it.properties.iter().try_for_each(|property| match property {
                    AssignmentTargetProperty::AssignmentTargetPropertyIdentifier(it) => {
                        let key = self.text(&it.binding.name);
                        let member = self.get(&value, &key)?;
                        let member = self.or_default(member, it.init.as_ref())?;
                        self.write(&Destination::Variable(&it.binding), &member)
                    }
                    AssignmentTargetProperty::AssignmentTargetPropertyProperty(it) => {
                        let key = self.property_key(&it.name)?;
                        self.assign_part(&it.binding, |this| this.get(&value, &key))
                    }
                })
            }
            _ => match target.as_simple_assignment_target() {
                Some(simple) => self
                    .destination(simple)
                    .and_then(|destination| self.write(&destination, &value)),
                None => self.unsupported("a rest element in an assignment"),
            },
        }
    }

    /// A simple target is evaluated before the part that it is given.
    fn assign_part(
        &mut self,
        part: &'a AssignmentTargetMaybeDefault<'a>,
        take: impl FnOnce(&mut Self) -> Flow<Value>,
    ) -> Flow {
        let (target, default) = match part {
            AssignmentTargetMaybeDefault::AssignmentTargetWithDefault(it) => {
                (&it.binding, Some(&it.init))
            }
            plain => (plain.to_assignment_target(), None),
        };
        let destination = target
            .as_simple_assignment_target()
            .map(|simple| self.destination(simple))
            .transpose()?;
        let value = take(self)?;
        let value = self.or_default(value, default)?;
        match destination {
            Some(destination) => self.write(&destination, &value),
            None => self.assign(target, value),
        }
    }

    pub fn assignment(&mut self, it: &'a AssignmentExpression<'a>) -> Flow<Value> {
        let Some(simple) = it.left.as_simple_assignment_target() else {
            let value = self.expression(&it.right)?;
            return self.assign(&it.left, value.clone()).map(|()| value);
        };
        let destination = self.destination(simple)?;
        if let Some(enough) = self.meter(&destination, Some(&it.right))? {
            return Ok(enough);
        }
        let store = |this: &mut Self, old: Option<(BinaryOperator, Value)>| {
            let mut value = this.expression(&it.right)?;
            this.visit(it.span.start)?;
            if let Some((operator, old)) = old {
                value = this.binary(operator, &old, &value)?;
            }
            this.write(&destination, &value).map(|()| value)
        };
        match (it.operator.to_logical_operator(), it.operator.to_binary_operator()) {
            (Some(operator), _) => self
                .read(&destination)
                .and_then(|old| self.logical(operator, old, |this| store(this, None))),
            (_, Some(operator)) => {
                self.read(&destination).and_then(|old| store(self, Some((operator, old))))
            }
            _ => store(self, None),
        }
    }

    pub fn update(&mut self, it: &'a UpdateExpression<'a>) -> Flow<Value> {
        let destination = self.destination(&it.argument)?;
        if let Some(enough) = self.meter(&destination, None)? {
            return Ok(enough);
        }
        let (old, one) = (self.read(&destination)?, self.number(1.0));
        let old = self.numeric(&old)?;
        let op = if it.operator == UpdateOperator::Increment { Binary::Add } else { Binary::Sub };
        let new = self.arithmetic(op, old, one)?;
        self.write(&destination, &new.into())?;
        Ok(if it.prefix { new } else { old }.into())
    }

    /// Metered code counts units and depth down, and tests for less than zero. This answers that
    /// there is enough. Inlining is far shallower than the limit, and recursion counts for itself.
    fn meter(
        &mut self,
        destination: &Destination,
        amount: Option<&'a Expression<'a>>,
    ) -> Flow<Option<Value>> {
        match (destination, amount) {
            (Destination::Variable(it), Some(cost)) if it.name == "$$units" => {
                let cost = self.expression(cost)?;
                self.charge(&cost)?;
            }
            (Destination::Variable(it), _) if it.name == "$$depth" => {}
            _ => return Ok(None),
        }
        Ok(Some(self.number(1.0).into()))
    }
}
