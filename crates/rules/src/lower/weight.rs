//! What a piece of code costs: about one unit for each operation written in it.
//!
//! The cost is charged on entry, whichever branches then run, so that counting takes one
//! subtraction. Nested functions and loops pay for themselves and are left out.

use oxc_ast::AstKind;
use oxc_ast::ast::*;
use oxc_ast_visit::Visit;
use oxc_semantic::{ScopeFlags, Scoping};

use crate::module::global_name;

/// The cost of a call, of making an object or a closure, and of going round a loop.
const OVERHEAD: u32 = 2;

pub(super) struct Weight<'s> {
    scoping: &'s Scoping,
    pub units: u32,
    /// Whether it, or a loop in it, calls anything that might call back.
    pub calls: bool,
}

impl<'s> Weight<'s> {
    pub fn of(scoping: &'s Scoping, visit: impl FnOnce(&mut Self)) -> Self {
        let mut weight = Self { scoping, units: OVERHEAD, calls: false };
        visit(&mut weight);
        weight
    }

    /// The cost of going once round `statement`, if it is a loop.
    pub fn of_iteration(scoping: &'s Scoping, statement: &Statement) -> Option<Self> {
        let (body, head) = match statement {
            Statement::ForStatement(it) => (&it.body, [it.test.as_ref(), it.update.as_ref()]),
            Statement::WhileStatement(it) => (&it.body, [Some(&it.test), None]),
            Statement::DoWhileStatement(it) => (&it.body, [Some(&it.test), None]),
            Statement::ForInStatement(it) => (&it.body, [None, None]),
            Statement::ForOfStatement(it) => (&it.body, [None, None]),
            _ => return None,
        };
        Some(Self::of(scoping, |weight| {
            head.into_iter().flatten().for_each(|part| weight.visit_expression(part));
            weight.visit_statement(body);
        }))
    }
}

impl<'a> Visit<'a> for Weight<'_> {
    fn enter_node(&mut self, node: AstKind<'a>) {
        self.units += match node {
            AstKind::CallExpression(call) => {
                let owner = call.callee.as_member_expression().map(MemberExpression::object);
                self.calls |= owner.and_then(|o| global_name(self.scoping, o)) != Some("Math");
                OVERHEAD
            }
            AstKind::NewExpression(_) | AstKind::TaggedTemplateExpression(_) => {
                self.calls = true;
                OVERHEAD
            }
            AstKind::ObjectExpression(_) => OVERHEAD,
            AstKind::ArrayExpression(array) => OVERHEAD + array.elements.len() as u32,
            AstKind::TemplateLiteral(template) => template.expressions.len() as u32,
            AstKind::AssignmentExpression(_)
            | AstKind::BinaryExpression(_)
            | AstKind::BindingProperty(_)
            | AstKind::ComputedMemberExpression(_)
            | AstKind::ConditionalExpression(_)
            | AstKind::IfStatement(_)
            | AstKind::LogicalExpression(_)
            | AstKind::ObjectProperty(_)
            | AstKind::PrivateFieldExpression(_)
            | AstKind::StaticMemberExpression(_)
            | AstKind::SwitchCase(_)
            | AstKind::UnaryExpression(_)
            | AstKind::UpdateExpression(_)
            | AstKind::VariableDeclarator(_)
            | AstKind::YieldExpression(_) => 1,
            _ => 0,
        };
    }

    fn visit_statement(&mut self, statement: &Statement<'a>) {
        let Some(iteration) = Self::of_iteration(self.scoping, statement) else {
            return oxc_ast_visit::walk::walk_statement(self, statement);
        };
        self.calls |= iteration.calls;
        match statement {
            Statement::ForStatement(it) => {
                it.init.iter().for_each(|init| self.visit_for_statement_init(init));
            }
            Statement::ForInStatement(it) => self.visit_expression(&it.right),
            Statement::ForOfStatement(it) => self.visit_expression(&it.right),
            _ => {}
        }
    }

    fn visit_function(&mut self, _: &Function<'a>, _: ScopeFlags) {
        self.units += OVERHEAD;
    }

    fn visit_arrow_function_expression(&mut self, _: &ArrowFunctionExpression<'a>) {
        self.units += OVERHEAD;
    }
}
