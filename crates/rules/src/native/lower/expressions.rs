//! Expressions.

use oxc_ast::ast::*;
use oxc_span::GetSpan;

use super::calls::Arguments;
use super::flow::Edge;
use super::value::{Case, Value};
use super::{Flow, Lowerer};
use crate::native::ir::Binary;

impl<'a> Lowerer<'a, '_> {
    pub fn expression(&mut self, expression: &'a Expression<'a>) -> Flow<Value> {
        let outer = std::mem::take(&mut self.has_alternatives);
        let value = self.link(expression, &mut Vec::new());
        self.has_alternatives = outer;
        value
    }

    /// For its effects alone, so that branches need not agree on a value.
    pub fn discard(&mut self, expression: &'a Expression<'a>) -> Flow {
        if !matches!(
            expression,
            Expression::LogicalExpression(_) | Expression::ConditionalExpression(_)
        ) {
            return self.expression(expression).map(drop);
        }
        let [yes, no] = self.condition(expression);
        self.join(yes.into_iter().chain(no))
    }

    /// The ways on if an expression is truthy, and if it is not.
    pub fn condition(&mut self, expression: &'a Expression<'a>) -> [Vec<Edge>; 2] {
        let after = |this: &mut Self, edges: Vec<Edge>, next| match this.join(edges) {
            Ok(()) => this.condition(next),
            Err(_) => Default::default(),
        };
        match expression {
            Expression::UnaryExpression(it) if it.operator == UnaryOperator::LogicalNot => {
                let [yes, no] = self.condition(&it.argument);
                [no, yes]
            }
            Expression::LogicalExpression(it) if it.operator != LogicalOperator::Coalesce => {
                let (mut first, decides) =
                    (self.condition(&it.left), usize::from(it.operator.is_and()));
                let mut second = after(self, std::mem::take(&mut first[1 - decides]), &it.right);
                second[decides].append(&mut first[decides]);
                second
            }
            Expression::ConditionalExpression(it) => {
                let [yes, no] = self.condition(&it.test);
                let [mut truthy, mut falsy] = after(self, yes, &it.consequent);
                let [yes, no] = after(self, no, &it.alternate);
                truthy.extend(yes);
                falsy.extend(no);
                [truthy, falsy]
            }
            _ => {
                let Ok(value) = self.expression(expression) else { return Default::default() };
                let truth = self.truthy(&value);
                self.split(truth).map(Vec::from_iter)
            }
        }
    }

    /// An expression that may be part of an optional chain, which `skips` leave.
    fn link(&mut self, expression: &'a Expression<'a>, skips: &mut Vec<Edge>) -> Flow<Value> {
        self.visit(expression.span().start)?;
        let value = match expression {
            Expression::CallExpression(it) => self.call_expression(it, skips),
            other => match other.as_member_expression() {
                Some(member) => self.member(member, skips).map(|(_, value)| value),
                None => self.plain(other),
            },
        }?;
        self.narrowed(value)
    }

    fn unless_nullish(
        &mut self,
        value: Value,
        is_optional: bool,
        skips: &mut Vec<Edge>,
    ) -> Flow<Value> {
        if is_optional {
            let is_nullish = self.is_nullish(&value);
            self.divert(is_nullish, skips)?;
        }
        self.narrowed(value)
    }

    /// The object and the key of a member.
    pub fn reference(
        &mut self,
        member: &'a MemberExpression<'a>,
        skips: &mut Vec<Edge>,
    ) -> Flow<(Value, Value)> {
        let object = self.link(member.object(), skips)?;
        let object = self.unless_nullish(object, member.optional(), skips)?;
        let key = match member {
            MemberExpression::StaticMemberExpression(it) => self.text(&it.property.name),
            MemberExpression::ComputedMemberExpression(it) => self.expression(&it.expression)?,
            MemberExpression::PrivateFieldExpression(_) => {
                return self.unsupported("a #private field");
            }
        };
        self.visit(member.span().end - 1)?;
        Ok((object, key))
    }

    /// The object of a member, and its value.
    fn member(
        &mut self,
        member: &'a MemberExpression<'a>,
        skips: &mut Vec<Edge>,
    ) -> Flow<(Value, Value)> {
        let (object, key) = self.reference(member, skips)?;
        let value = self.get(&object, &key)?;
        Ok((object, value))
    }

    fn call_expression(
        &mut self,
        it: &'a CallExpression<'a>,
        skips: &mut Vec<Edge>,
    ) -> Flow<Value> {
        let call = |this: &mut Self, receiver: Value, callee: Value, skips: &mut Vec<Edge>| {
            let callee = this.unless_nullish(callee, it.optional, skips)?;
            let arguments = this.arguments(&it.arguments)?;
            this.visit(it.callee.span().end - 1)?;
            this.call(&callee, receiver, arguments)
        };
        if matches!(it.callee, Expression::ChainExpression(_)) {
            return self.unsupported("a call of an optional chain in brackets");
        }
        let Some(member) = it.callee.as_member_expression() else {
            let callee = self.link(&it.callee, skips)?;
            return call(self, Value::UNDEFINED, callee, skips);
        };
        // Each sort of receiver has its own method, which is compiled for that sort alone.
        let (object, key) = self.reference(member, skips)?;
        self.dispatch(&object, |this, case| {
            let receiver = Value::from(case.clone());
            let callee = this.get(&receiver, &key)?;
            call(this, receiver, callee, skips)
        })
    }

    pub fn arguments(&mut self, given: &'a [Argument<'a>]) -> Flow<Arguments> {
        let mut arguments = Arguments::default();
        for argument in given {
            match argument {
                Argument::SpreadElement(spread) => {
                    self.gather(&mut arguments, &spread.argument, true)?
                }
                plain => self.gather(&mut arguments, plain.to_expression(), false)?,
            }
        }
        Ok(arguments)
    }

    fn gather(
        &mut self,
        arguments: &mut Arguments,
        expression: &'a Expression<'a>,
        is_spread: bool,
    ) -> Flow {
        let value = self.expression(expression)?;
        self.visit(expression.span().start)?;
        if is_spread {
            self.spread_into(arguments, &value)
        } else {
            self.add_argument(arguments, value)
        }
    }

    fn plain(&mut self, expression: &'a Expression<'a>) -> Flow<Value> {
        match expression {
            Expression::BooleanLiteral(it) => Ok(self.truth(it.value)),
            Expression::NullLiteral(_) => Ok(Case::Null.into()),
            Expression::NumericLiteral(it) => Ok(self.number(it.value).into()),
            Expression::StringLiteral(it) if !it.lone_surrogates => Ok(self.text(&it.value)),
            Expression::TemplateLiteral(it) => self.template(it),
            Expression::Identifier(it) => self.read_variable(it),
            Expression::ThisExpression(_) => self.this(),
            Expression::FunctionExpression(it) => Ok(self.closure(it.span)),
            Expression::ArrowFunctionExpression(it) => Ok(self.closure(it.span)),
            Expression::ObjectExpression(it) => self.object_literal(it),
            Expression::ArrayExpression(it) => {
                let mut items = Arguments::default();
                for element in &it.elements {
                    match element {
                        ArrayExpressionElement::SpreadElement(spread) => {
                            self.gather(&mut items, &spread.argument, true)?
                        }
                        ArrayExpressionElement::Elision(_) => {
                            return self.unsupported("an array with holes");
                        }
                        plain => self.gather(&mut items, plain.to_expression(), false)?,
                    }
                }
                self.visit(it.span.start)?;
                self.array_of(items)
            }
            Expression::UnaryExpression(it) => self.unary(it),
            Expression::UpdateExpression(it) => self.update(it),
            Expression::AssignmentExpression(it) => self.assignment(it),
            Expression::BinaryExpression(it) => {
                let (left, right) = (self.expression(&it.left)?, self.expression(&it.right)?);
                self.visit(it.span.start)?;
                self.binary(it.operator, &left, &right)
            }
            Expression::LogicalExpression(it) => {
                let left = self.expression(&it.left)?;
                self.logical(it.operator, left, |this| this.expression(&it.right))
            }
            Expression::ConditionalExpression(it) => {
                let ([yes, no], mut ways) = (self.condition(&it.test), Vec::new());
                self.follow(yes, &mut ways, |this| this.expression(&it.consequent));
                self.follow(no, &mut ways, |this| this.expression(&it.alternate));
                self.join_values(ways)
            }
            Expression::SequenceExpression(it) => {
                it.expressions.iter().try_fold(Value::UNDEFINED, |_, next| self.expression(next))
            }
            Expression::ChainExpression(it) => {
                let (mut skips, mut ways) = (Vec::new(), Vec::new());
                let value = match &it.expression {
                    ChainElement::CallExpression(call) => self.call_expression(call, &mut skips),
                    member => self
                        .member(member.to_member_expression(), &mut skips)
                        .map(|(_, value)| value),
                };
                ways.extend(value.ok().map(|value| (self.leave(), value)));
                self.follow(skips, &mut ways, |_| Ok(Value::UNDEFINED));
                self.join_values(ways)
            }
            Expression::NewExpression(it) => {
                let (class, arguments) =
                    (self.expression(&it.callee)?, self.arguments(&it.arguments)?);
                self.visit(it.span.start)?;
                self.construct(&class, arguments)
            }
            Expression::BigIntLiteral(_) => self.unsupported("a BigInt"),
            Expression::ClassExpression(_) => {
                self.unsupported("a class that is declared inside a function")
            }
            Expression::Super(_) => self.unsupported("`super`"),
            _ => self.unsupported("this expression"),
        }
    }

    pub fn logical(
        &mut self,
        operator: LogicalOperator,
        left: Value,
        right: impl FnOnce(&mut Self) -> Flow<Value>,
    ) -> Flow<Value> {
        let goes_on = match operator {
            LogicalOperator::And => self.truthy(&left),
            LogicalOperator::Coalesce => self.is_nullish(&left),
            LogicalOperator::Or => {
                let truthy = self.truthy(&left);
                self.not(truthy)
            }
        };
        self.choose(goes_on, right, |this| match (left.only(), operator) {
            (Some(Case::Bool(_)), LogicalOperator::And | LogicalOperator::Or) => {
                Ok(this.truth(operator.is_or()))
            }
            _ => this.narrowed(left),
        })
    }

    fn template(&mut self, it: &'a TemplateLiteral<'a>) -> Flow<Value> {
        let mut text = self.code.int(0);
        for (at, quasi) in it.quasis.iter().enumerate() {
            let Some(cooked) = quasi.value.cooked.filter(|_| !quasi.lone_surrogates) else {
                return self.unsupported("half a character");
            };
            let literal = self.text(&cooked);
            let literal = self.spelt(&literal)?;
            text = self.joined(text, literal)?;
            if let Some(expression) = it.expressions.get(at) {
                let value = self.expression(expression)?;
                let part = self.spelt(&value)?;
                text = self.joined(text, part)?;
            }
        }
        Ok(Case::Text(text).into())
    }

    fn unary(&mut self, it: &'a UnaryExpression<'a>) -> Flow<Value> {
        let value = self.expression(&it.argument)?;
        Ok(match it.operator {
            UnaryOperator::Void => Value::UNDEFINED,
            UnaryOperator::Typeof => self.type_name(&value),
            UnaryOperator::UnaryPlus => self.numeric(&value)?.into(),
            UnaryOperator::LogicalNot => {
                let truthy = self.truthy(&value);
                Value::bool(self.not(truthy))
            }
            UnaryOperator::UnaryNegation => {
                let number = self.numeric(&value)?;
                self.negated(number).into()
            }
            UnaryOperator::BitwiseNot => {
                let (number, all) = (self.converted(&value, Some(0.0))?, self.number(-1.0));
                self.bitwise(Binary::Xor, true, number, all)?.into()
            }
            UnaryOperator::Delete => return self.unsupported("`delete`"),
        })
    }
}
