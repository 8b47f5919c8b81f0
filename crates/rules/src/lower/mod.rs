//! Rewrites a checked module so that it gives the same results, for the same units, on any engine.
//!
//! Metering comes first, so that it counts only what the author wrote. `$$name` in their snippets is the
//! export `name` of the runtime's `builtins.ts`.

mod builtins;
mod meter;
mod state;
mod weight;

use oxc_ast::ast::{Program, Statement, ThrowStatement};
use oxc_ast_visit::{VisitMut, walk_mut};
use oxc_semantic::Scoping;
use oxc_span::GetSpan;

use crate::closures::Closures;
use crate::template::{Statements, Templates};

/// `scoping` has the names that variables will have in the bundle, `top_level` among them.
pub(crate) fn lower<'a>(
    templates: Templates<'a>,
    scoping: &Scoping,
    program: &mut Program<'a>,
    top_level: &[(String, oxc_span::Span)],
) {
    let closures = Closures::new(scoping, program);
    mark_throws(templates, program);
    meter::insert(templates, scoping, program);
    builtins::route(templates, scoping, program);
    state::guard(templates, scoping, &closures, program, top_level);
}

/// Passes what is thrown through `raise`, which is how a `catch` tells it from an engine's error.
/// The runtime needs this too, and no other lowering.
pub(crate) fn mark_throws<'a>(templates: Templates<'a>, program: &mut Program<'a>) {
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
