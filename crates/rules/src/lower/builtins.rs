//! Routes built-ins that are inexact, or that do much work in one call, through the runtime.

use oxc_ast::ast::*;
use oxc_ast_visit::{VisitMut, walk_mut};
use oxc_semantic::Scoping;
use oxc_span::GetSpan;

use crate::check::globals::TYPED_ARRAYS;
use crate::lists;
use crate::module::global_name;
use crate::template::Templates;

/// Functions of globals that the runtime replaces: `Math.sin` becomes `$$mathSin`.
const REPLACED: [(&str, &str); 4] = [
    (
        "Math",
        "random sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh exp expm1 log \
         log2 log10 log1p pow cbrt hypot",
    ),
    ("Object", "assign entries fromEntries keys values"),
    ("Array", "from"),
    ("JSON", "parse stringify"),
];

/// Methods that are charged one pass over their receiver. Those with a callback are among them
/// because they skip the holes of a sparse array without calling it.
const SCANNING: &str = "copyWithin entries every filter forEach includes indexOf keys \
    lastIndexOf map normalize reduce reduceRight replace reverse shift some splice toLowerCase \
    toReversed toSpliced toString toUpperCase trim trimEnd trimStart unshift values with";

/// Methods that the runtime stands in for, on strings and arrays.
const ROUTED: &str = "concat flat flatMap join match matchAll padEnd padStart repeat replaceAll \
    search slice sort split substring toSorted";

pub(super) fn route<'a>(templates: Templates<'a>, scoping: &Scoping, program: &mut Program<'a>) {
    Router { templates, scoping }.visit_program(program);
}

struct Router<'s, 'a> {
    templates: Templates<'a>,
    scoping: &'s Scoping,
}

impl<'a> Router<'_, 'a> {
    /// The runtime's name for `member`, if that is a global's function which it replaces.
    fn replacement(&self, member: &MemberExpression<'a>) -> Option<String> {
        let global = global_name(self.scoping, member.object())?;
        let name = member.static_property_name()?;
        if global == "console" {
            return Some("$$log".to_owned());
        }
        REPLACED.iter().find(|(owner, names)| *owner == global && lists(names, name))?;
        let (initial, rest) = name.split_at(1);
        Some(format!("$${}{}{rest}", global.to_lowercase(), initial.to_uppercase()))
    }

    /// Passes the object of a member through `snippet`. That cuts an optional chain in two, so the
    /// member becomes optional in order that the rest is still skipped.
    fn wrap_object(&self, object: &mut Expression<'a>, optional: &mut bool, snippet: &str) {
        if !object.is_super() {
            *optional |= has_optional_link(object);
            self.templates.wrap(object, snippet);
        }
    }

    fn charge_allocation(&self, callee: &Expression<'a>, arguments: &mut [Argument<'a>]) {
        let from =
            callee.as_member_expression().filter(|m| m.static_property_name() == Some("from"));
        let global = global_name(self.scoping, from.map_or(callee, MemberExpression::object));
        if global.is_some_and(|g| lists(TYPED_ARRAYS, g) || lists("Array ArrayBuffer Map Set", g))
            && let [only] | [only, Argument::ArrowFunctionExpression(_)] = arguments
            && let Some(contents) = only.as_expression_mut()
        {
            self.templates.wrap(contents, "$$allocate(_)");
        }
    }

    fn charge_spread_arguments(&self, arguments: &mut [Argument<'a>]) {
        for argument in arguments {
            if let Argument::SpreadElement(spread) = argument {
                self.templates.wrap(&mut spread.argument, "$$spreadArguments(_)");
            }
        }
    }

    /// `target **= exponent`, evaluating each part once and in the usual order.
    fn power_assignment(&self, it: &mut AssignmentExpression<'a>) -> Option<Expression<'a>> {
        let templates = self.templates;
        let mut exponent = templates.take(&mut it.right);
        let null = || templates.expression(it.span, "null", []);
        let (mut object, key, place) = match templates.take(&mut it.left) {
            AssignmentTarget::StaticMemberExpression(member) => {
                let member = member.unbox();
                (member.object, null(), format!("$$object.{}", member.property.name))
            }
            AssignmentTarget::PrivateFieldExpression(member) => {
                let member = member.unbox();
                (member.object, null(), format!("$$object.#{}", member.field.name))
            }
            AssignmentTarget::ComputedMemberExpression(member) => {
                let member = member.unbox();
                (member.object, member.expression, "$$object[$$key]".to_owned())
            }
            variable => {
                let symbol =
                    variable.as_simple_assignment_target().and_then(|target| match target {
                        SimpleAssignmentTarget::AssignmentTargetIdentifier(reference) => {
                            crate::module::symbol_of(self.scoping, reference)
                        }
                        _ => None,
                    });
                let name = symbol.map_or("undefined", |symbol| self.scoping.symbol_name(symbol));
                let base = templates.expression(it.span, name, []);
                exponent = templates.expression(it.span, "$$power(_, _)", [base, exponent]);
                (it.left, it.operator, it.right) = (variable, AssignmentOperator::Assign, exponent);
                return None;
            }
        };
        if object.is_super() {
            object = templates.expression(it.span, "this", []);
        }
        let snippet = format!(
            "(($$object, $$key, $$base = {place}) => ($$by) => {place} \
             = $$power($$base, $$by))(_, _)(_)"
        );
        Some(templates.expression(it.span, &snippet, [object, key, exponent]))
    }
}

fn has_optional_link(expression: &Expression) -> bool {
    match expression {
        Expression::CallExpression(call) => call.optional || has_optional_link(&call.callee),
        other => other
            .as_member_expression()
            .is_some_and(|member| member.optional() || has_optional_link(member.object())),
    }
}

impl<'a> VisitMut<'a> for Router<'_, 'a> {
    fn visit_expression(&mut self, it: &mut Expression<'a>) {
        let member = match &*it {
            Expression::ChainExpression(chain) => chain.expression.as_member_expression(),
            other => other.as_member_expression(),
        };
        if let Some(name) = member.and_then(|member| self.replacement(member)) {
            *it = self.templates.expression(it.span(), &name, []);
            return;
        }
        walk_mut::walk_expression(self, it);
        match it {
            Expression::BinaryExpression(power)
                if power.operator == BinaryOperator::Exponential =>
            {
                let operands =
                    [self.templates.take(&mut power.left), self.templates.take(&mut power.right)];
                *it = self.templates.expression(power.span, "$$power(_, _)", operands);
            }
            Expression::AssignmentExpression(assignment)
                if assignment.operator == AssignmentOperator::Exponential =>
            {
                if let Some(replacement) = self.power_assignment(assignment) {
                    *it = replacement;
                }
            }
            _ => {}
        }
    }

    fn visit_call_expression(&mut self, it: &mut CallExpression<'a>) {
        walk_mut::walk_call_expression(self, it);
        self.charge_spread_arguments(&mut it.arguments);
        self.charge_allocation(&it.callee, &mut it.arguments);
        let snippet = match it.callee.as_member_expression().and_then(|m| m.static_property_name())
        {
            Some("fill") => "$$filling(_)",
            Some(name) if lists(SCANNING, name) => "$$scan(_)",
            Some(name) if lists(ROUTED, name) => "$$route(_)",
            _ => return,
        };
        match &mut it.callee {
            Expression::StaticMemberExpression(member) => {
                let StaticMemberExpression { object, optional, .. } = &mut **member;
                self.wrap_object(object, optional, snippet);
            }
            Expression::ComputedMemberExpression(member) => {
                let ComputedMemberExpression { object, optional, .. } = &mut **member;
                self.wrap_object(object, optional, snippet);
            }
            _ => {}
        }
    }

    fn visit_new_expression(&mut self, it: &mut NewExpression<'a>) {
        walk_mut::walk_new_expression(self, it);
        self.charge_spread_arguments(&mut it.arguments);
        self.charge_allocation(&it.callee, &mut it.arguments);
    }

    fn visit_static_member_expression(&mut self, it: &mut StaticMemberExpression<'a>) {
        walk_mut::walk_static_member_expression(self, it);
        if it.property.name == "stack" {
            self.wrap_object(&mut it.object, &mut it.optional, "$$withoutStack(_)");
        }
    }

    fn visit_array_expression_element(&mut self, it: &mut ArrayExpressionElement<'a>) {
        walk_mut::walk_array_expression_element(self, it);
        if let ArrayExpressionElement::SpreadElement(spread) = it {
            self.templates.wrap(&mut spread.argument, "$$spread(_)");
        }
    }

    fn visit_object_property_kind(&mut self, it: &mut ObjectPropertyKind<'a>) {
        walk_mut::walk_object_property_kind(self, it);
        if let ObjectPropertyKind::SpreadProperty(spread) = it {
            self.templates.wrap(&mut spread.argument, "$$spreadKeys(_)");
        }
    }

    fn visit_for_in_statement(&mut self, it: &mut ForInStatement<'a>) {
        walk_mut::walk_for_in_statement(self, it);
        self.templates.wrap(&mut it.right, "$$spreadKeys(_)");
    }

    fn visit_variable_declarator(&mut self, it: &mut VariableDeclarator<'a>) {
        walk_mut::walk_variable_declarator(self, it);
        let Some(value) = &mut it.init else { return };
        match &it.id {
            BindingPattern::ArrayPattern(pattern) if pattern.rest.is_some() => {
                self.templates.wrap(value, "$$spread(_)");
            }
            BindingPattern::ObjectPattern(pattern) if pattern.rest.is_some() => {
                self.templates.wrap(value, "$$spreadKeys(_)");
            }
            _ => {}
        }
    }
}
