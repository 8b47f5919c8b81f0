//! Rewrites that change nothing in a correct engine, and make QuickJS agree with one.

use oxc_ast::ast::*;
use oxc_ast_visit::{VisitMut, walk_mut};
use oxc_semantic::ScopeFlags;
use oxc_span::GetSpan;

use super::loop_body;
use crate::closures::Closures;
use crate::template::{Statements, Templates};

pub(super) fn avoid<'a>(templates: Templates<'a>, closures: &Closures, program: &mut Program<'a>) {
    Quirks { templates, closures, labels: Vec::new() }.visit_program(program);
}

struct Quirks<'s, 'a> {
    templates: Templates<'a>,
    closures: &'s Closures<'s>,
    /// The labels of the statement about to be visited.
    labels: Vec<&'a str>,
}

impl<'a> Quirks<'_, 'a> {
    /// After a `continue`, QuickJS does not give the next iteration its own copy of a `for` loop's
    /// variables, and closures see them change. Leaving the body with `break` has no such fault.
    fn replace_continues(&self, it: &mut ForStatement<'a>, labels: Vec<&'a str>) {
        let Some(ForStatementInit::VariableDeclaration(head)) = &it.init else { return };
        let mut variables = head.declarations.iter().flat_map(|d| d.id.get_binding_identifiers());
        if !variables.any(|variable| self.closures.is_captured(variable.symbol_id())) {
            return;
        }
        let label = format!("$$body{}", it.scope_id().index());
        let templates = self.templates;
        Continues { templates, label: &label, labels, nested: false }.visit_statement(&mut it.body);
        let body = Statements::from_array_in([templates.take(&mut it.body)], &templates.0);
        let snippet = format!("{label}: {{ BODY; }}");
        it.body = templates.statements(it.span, &snippet, [], [body]).remove(0);
    }
}

/// QuickJS notes no line for taking a value apart, so it blames the statement before.
fn lacks_line(statement: &Statement) -> bool {
    match statement {
        Statement::VariableDeclaration(it) => {
            it.declarations.iter().any(|variable| variable.id.is_destructuring_pattern())
        }
        other => matches!(other, Statement::ForOfStatement(_)),
    }
}

impl<'a> VisitMut<'a> for Quirks<'_, 'a> {
    fn visit_statement(&mut self, it: &mut Statement<'a>) {
        if let Statement::LabeledStatement(labeled) = it {
            self.labels.push(labeled.label.name.as_str());
            return self.visit_statement(&mut labeled.body);
        }
        let labels = std::mem::take(&mut self.labels);
        walk_mut::walk_statement(self, it);
        if let Statement::ForStatement(it) = it {
            self.replace_continues(it, labels);
        }
    }

    fn visit_statements(&mut self, it: &mut Statements<'a>) {
        for mut statement in self.templates.take(it) {
            self.visit_statement(&mut statement);
            if lacks_line(&statement) {
                // It compiles to nothing but its line.
                it.extend(self.templates.statements(statement.span(), "0;", [], []));
            }
            it.push(statement);
        }
    }
}

/// Turns each `continue` of one loop into a `break` to `label`.
struct Continues<'s, 'a> {
    templates: Templates<'a>,
    label: &'s str,
    /// The loop's own labels.
    labels: Vec<&'a str>,
    /// Inside another loop, which a bare `continue` belongs to.
    nested: bool,
}

impl<'a> VisitMut<'a> for Continues<'_, 'a> {
    fn visit_statement(&mut self, it: &mut Statement<'a>) {
        if let Statement::ContinueStatement(jump) = it
            && jump
                .label
                .as_ref()
                .map_or(!self.nested, |to| self.labels.contains(&to.name.as_str()))
        {
            let snippet = format!("break {};", self.label);
            *it = self.templates.statements(jump.span, &snippet, [], []).remove(0);
            return;
        }
        let outer = self.nested;
        self.nested |= loop_body(it).is_some();
        walk_mut::walk_statement(self, it);
        self.nested = outer;
    }

    // No jump leaves an expression or a function, and labels start afresh in them.
    fn visit_expression(&mut self, _: &mut Expression<'a>) {}

    fn visit_function(&mut self, _: &mut Function<'a>, _: ScopeFlags) {}
}
