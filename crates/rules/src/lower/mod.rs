//! Rewrites a checked module so that it gives the same results, for the same units, on any engine.
//!
//! `$$name` in a snippet is the export `name` of the runtime's `builtins.ts`.

mod builtins;
mod meter;
mod quirks;
mod state;
mod weight;

use oxc_ast::ast::{Program, Statement, ThrowStatement, VariableDeclarationKind};
use oxc_ast_visit::{VisitMut, walk_mut};
use oxc_semantic::Scoping;
use oxc_span::{GetSpan, Span};

use crate::closures::Closures;
use crate::template::{Statements, Templates};

/// `scoping` has the names that variables will have in the bundle, `top_level` among them.
pub(crate) fn lower<'a>(
    templates: Templates<'a>,
    scoping: &Scoping,
    program: &mut Program<'a>,
    top_level: &[(String, Span)],
) {
    let closures = Closures::new(scoping, program);
    mark_throws(templates, program);
    quirks::avoid(templates, &closures, program);
    // Before the passes that add operations, so that it counts only the author's.
    meter::insert(templates, scoping, program);
    builtins::route(templates, scoping, program);
    state::guard(templates, scoping, &closures, program, top_level);
}

/// The runtime is not metered, and uses the engine's own built-ins.
pub(crate) fn lower_trusted<'a>(
    templates: Templates<'a>,
    scoping: &Scoping,
    program: &mut Program<'a>,
) {
    quirks::avoid(templates, &Closures::new(scoping, program), program);
    mark_throws(templates, program);
    // An interpreter checks that a `let` or `const` is initialised on every use from a function.
    for statement in &mut program.body {
        if let Statement::VariableDeclaration(declaration) = statement {
            declaration.kind = VariableDeclarationKind::Var;
        }
    }
}

/// Passes what is thrown through `raise`, which is how a `catch` tells it from an engine's error.
fn mark_throws<'a>(templates: Templates<'a>, program: &mut Program<'a>) {
    struct Marker<'a>(Templates<'a>);

    impl<'a> VisitMut<'a> for Marker<'a> {
        fn visit_throw_statement(&mut self, it: &mut ThrowStatement<'a>) {
            walk_mut::walk_throw_statement(self, it);
            self.0.wrap(&mut it.argument, "$$raise(_)");
        }
    }

    Marker(templates).visit_program(program);
}

/// Runs `snippet` before the `body` of a loop, outside the scope of the body's own variables.
fn prefix_body<'a>(templates: Templates<'a>, body: &mut Statement<'a>, snippet: &str) {
    let span = body.span();
    let inner = Statements::from_array_in([templates.take(body)], &templates.0);
    *body = templates.statements(span, &format!("{{ {snippet} BODY; }}"), [], [inner]).remove(0);
}

fn loop_body<'s, 'a>(statement: &'s mut Statement<'a>) -> Option<&'s mut Statement<'a>> {
    match statement {
        Statement::ForStatement(it) => Some(&mut it.body),
        Statement::ForInStatement(it) => Some(&mut it.body),
        Statement::ForOfStatement(it) => Some(&mut it.body),
        Statement::WhileStatement(it) => Some(&mut it.body),
        Statement::DoWhileStatement(it) => Some(&mut it.body),
        _ => None,
    }
}
