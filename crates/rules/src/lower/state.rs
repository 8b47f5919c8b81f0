//! Keeps state out of modules, where the checker cannot see it: inside values and closures.
//!
//! Every variable that outlives loading is handed to the runtime, which freezes its value when
//! loading ends. Freezing covers neither a closure's variables nor `#private` fields, so writes to
//! those are guarded.

use std::collections::HashMap;

use oxc_ast::ast::*;
use oxc_ast_visit::{VisitMut, walk_mut};
use oxc_semantic::{ScopeFlags, ScopeId, Scoping};
use oxc_span::Span;

use super::{loop_body, prefix_body};
use crate::closures::Closures;
use crate::template::{Statements, Templates};

pub(super) fn guard<'a>(
    templates: Templates<'a>,
    scoping: &Scoping,
    closures: &Closures,
    program: &mut Program<'a>,
    top_level: &[(String, Span)],
) {
    let mut captured: HashMap<_, Vec<_>> = HashMap::new();
    for symbol in scoping.symbol_ids() {
        if closures.is_captured(symbol) {
            let variable = (scoping.symbol_name(symbol).to_owned(), scoping.symbol_span(symbol));
            captured.entry(scoping.symbol_scope_id(symbol)).or_default().push(variable);
        }
    }
    let (functions, written) = Default::default();
    let mut guard = Guard { templates, scoping, closures, captured, functions, written };
    guard.visit_program(program);
    program.body.extend(guard.holds(top_level));
}

struct Guard<'s, 'a> {
    templates: Templates<'a>,
    scoping: &'s Scoping,
    closures: &'s Closures<'s>,
    /// The name and declaration of each variable that a closure may use later, by scope.
    captured: HashMap<ScopeId, Vec<(String, Span)>>,
    /// The functions whose bodies are being visited, and whether a closure writes their variables.
    functions: Vec<(ScopeId, bool)>,
    /// The functions that declare the variables which the current expression writes late.
    written: Vec<ScopeId>,
}

fn hold(name: &str) -> String {
    format!("$$hold(($$freeze) => $$freeze({name}));")
}

/// The constant that tells whether a call of `function` was made while modules loaded.
fn loaded_flag(function: ScopeId) -> String {
    format!("$$loaded{}", function.index())
}

fn write_guard(function: ScopeId) -> String {
    format!("{} && $$writeLoaded()", loaded_flag(function))
}

impl<'a> Guard<'_, 'a> {
    fn holds(&self, variables: &[(String, Span)]) -> Statements<'a> {
        let each = variables
            .iter()
            .flat_map(|(name, span)| self.templates.statements(*span, &hold(name), [], []));
        Statements::from_iter_in(each, &self.templates.0)
    }

    fn hold_scope(&self, scope: Option<ScopeId>, span: Span, statements: &mut Statements<'a>) {
        if let Some(variables) = scope.and_then(|scope| self.captured.get(&scope)) {
            let holds = [self.holds(variables)];
            let guarded = self.templates.statements(span, "if ($$loading) { BODY; }", [], holds);
            statements.splice(0..0, guarded);
        }
    }

    fn visit_body(&mut self, scope: Option<ScopeId>, body: &mut FunctionBody<'a>) {
        let Some(scope) = scope else { return self.visit_function_body(body) };
        self.functions.push((scope, false));
        self.visit_function_body(body);
        let span = body.span;
        let statements = authored_statements(body);
        self.hold_scope(Some(scope), span, statements);
        if self.functions.pop().is_some_and(|(_, written)| written) {
            let snippet = format!("const {} = $$loading;", loaded_flag(scope));
            statements.splice(0..0, self.templates.statements(span, &snippet, [], []));
        }
    }
}

/// The list that holds a function's own declarations. Metering may have moved them into a `try`,
/// whose block, unlike an author's, has no scope.
fn authored_statements<'s, 'a>(body: &'s mut FunctionBody<'a>) -> &'s mut Statements<'a> {
    let is_metering = |statement: &Statement| {
        matches!(statement, Statement::TryStatement(it)
            if it.handler.is_none() && it.block.scope_id.get().is_none())
    };
    if !body.statements.last().is_some_and(is_metering) {
        return &mut body.statements;
    }
    match body.statements.last_mut() {
        Some(Statement::TryStatement(metering)) => &mut metering.block.body,
        _ => unreachable!("it was just matched"),
    }
}

impl<'a> VisitMut<'a> for Guard<'_, 'a> {
    fn visit_function(&mut self, it: &mut Function<'a>, _: ScopeFlags) {
        self.visit_formal_parameters(&mut it.params);
        if let Some(body) = &mut it.body {
            self.visit_body(it.scope_id.get(), body);
        }
    }

    fn visit_arrow_function_expression(&mut self, it: &mut ArrowFunctionExpression<'a>) {
        self.visit_formal_parameters(&mut it.params);
        match &mut it.body {
            ArrowFunctionBody::FunctionBody(body) => self.visit_body(it.scope_id.get(), body),
            result => self.visit_arrow_function_body(result),
        }
    }

    fn visit_block_statement(&mut self, it: &mut BlockStatement<'a>) {
        walk_mut::walk_block_statement(self, it);
        self.hold_scope(it.scope_id.get(), it.span, &mut it.body);
    }

    fn visit_static_block(&mut self, it: &mut StaticBlock<'a>) {
        walk_mut::walk_static_block(self, it);
        self.hold_scope(it.scope_id.get(), it.span, &mut it.body);
    }

    fn visit_statement(&mut self, it: &mut Statement<'a>) {
        let outer = self.written.len();
        walk_mut::walk_statement(self, it);
        // No expression holds the write in `for (variable of ...)`.
        for function in self.written.split_off(outer) {
            if let Some(body) = loop_body(it) {
                prefix_body(self.templates, body, &format!("{};", write_guard(function)));
            }
        }
        let head = match it {
            Statement::ForStatement(it) => it.scope_id.get(),
            Statement::ForOfStatement(it) => it.scope_id.get(),
            _ => None,
        };
        if let (Some(variables), Some(body)) =
            (head.and_then(|h| self.captured.get(&h)), loop_body(it))
        {
            let holds: String = variables.iter().map(|(name, _)| hold(name)).collect();
            prefix_body(self.templates, body, &format!("if ($$loading) {{ {holds} }}"));
        }
    }

    fn visit_identifier_reference(&mut self, it: &mut IdentifierReference<'a>) {
        let Some(reference) = it.reference_id.get().map(|id| self.scoping.get_reference(id)) else {
            return;
        };
        if reference.is_write()
            && self.closures.is_late(reference)
            && let Some(home) =
                reference.symbol_id().and_then(|s| self.closures.declaring_function(s))
            && let Some(function) = self.functions.iter_mut().find(|(scope, _)| *scope == home)
        {
            function.1 = true;
            self.written.push(home);
        }
    }

    fn visit_expression(&mut self, it: &mut Expression<'a>) {
        let outer = self.written.len();
        walk_mut::walk_expression(self, it);
        for function in self.written.split_off(outer) {
            self.templates.wrap(it, &format!("({}, _)", write_guard(function)));
        }
    }

    fn visit_simple_assignment_target(&mut self, it: &mut SimpleAssignmentTarget<'a>) {
        walk_mut::walk_simple_assignment_target(self, it);
        if let SimpleAssignmentTarget::PrivateFieldExpression(field) = it {
            self.templates.wrap(&mut field.object, "$$writable(_)");
        }
    }

    fn visit_class_body(&mut self, it: &mut ClassBody<'a>) {
        walk_mut::walk_class_body(self, it);
        let mut holders = String::new();
        for element in &it.body {
            if let ClassElement::PropertyDefinition(field) = element
                && let PropertyKey::PrivateIdentifier(key) = &field.key
            {
                let (name, place) = (key.name, if field.r#static { "static" } else { "" });
                holders +=
                    &format!("{place} #$${name} = $$loading && {}", hold(&format!("this.#{name}")));
            }
        }
        let class = self.templates.expression(it.span, &format!("class {{ {holders} }}"), []);
        if let Expression::ClassExpression(class) = class {
            it.body.extend(class.unbox().body.unbox().body);
        }
    }
}
