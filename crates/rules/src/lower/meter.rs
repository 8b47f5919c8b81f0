//! Counts work units and call depth, and makes every `catch` and `finally` pass a stop on.

use oxc_ast::ast::*;
use oxc_ast_visit::{Visit, VisitMut, walk_mut};
use oxc_semantic::{ScopeFlags, Scoping};
use oxc_span::{GetSpan, Span};

use super::weight::Weight;
use super::{loop_body, prefix_body};
use crate::template::{Statements, Templates};

const LEAF: &str = "BODY;";
const NESTING: &str = "if (--$$depth < 0) $$tooDeep(); try { BODY; } finally { ++$$depth; }";
const GENERATOR: &str = "const $$frame = { running: false }; $$resume($$frame); \
    try { BODY; } finally { $$suspend($$frame); }";

pub(super) fn insert<'a>(templates: Templates<'a>, scoping: &Scoping, program: &mut Program<'a>) {
    Meter { templates, scoping, in_parameters: false }.visit_program(program);
}

struct Meter<'s, 'a> {
    templates: Templates<'a>,
    scoping: &'s Scoping,
    in_parameters: bool,
}

fn charge(units: u32) -> String {
    format!("if (($$units -= {units}) < 0) $$exhausted();")
}

impl<'a> Meter<'_, 'a> {
    fn weigh(&self, params: &FormalParameters<'a>, body: &FunctionBody<'a>) -> (u32, bool) {
        let weight = Weight::of(self.scoping, |weight| {
            weight.visit_formal_parameters(params);
            weight.visit_function_body(body);
        });
        (weight.units, weight.calls)
    }

    fn meter_body(&self, span: Span, body: &mut FunctionBody<'a>, units: u32, shape: &str) {
        let inner = self.templates.take(&mut body.statements);
        body.statements = self.templates.statements(span, &(charge(units) + shape), [], [inner]);
    }

    /// Defaults and field initialisers run before any function's body, so one that calls
    /// something gets a body of its own. Otherwise `function f(a = f())` would recurse uncounted.
    fn visit_initializer(&mut self, value: &mut Expression<'a>) {
        let weight = Weight::of(self.scoping, |weight| weight.visit_expression(value));
        self.visit_expression(value);
        if weight.calls && !value.is_anonymous_function_definition() {
            let body = NESTING.replace("BODY", "return _");
            self.templates.wrap(value, &format!("(() => {{ {} {body} }})()", charge(weight.units)));
        }
    }

    fn guard_catch(&self, clause: &mut CatchClause<'a>) {
        let templates = self.templates;
        let body = templates.take(&mut clause.body.body);
        let mut guarded = self.try_statement(
            clause.span,
            "try {} catch ($$thrown) { let $$value = $$caught($$thrown); { BODY; } }",
            [body],
        );
        let mut guarded = guarded.handler.take().expect("the snippet has a catch");
        if let Some(param) = clause.param.take()
            && let Statement::VariableDeclaration(declaration) = &mut guarded.body.body[0]
        {
            declaration.declarations[0].id = param.pattern;
        }
        // The author's block keeps its scope, where a later pass looks for its variables.
        if let Statement::BlockStatement(block) = &guarded.body.body[1] {
            block.scope_id.set(clause.body.scope_id.get());
        }
        *clause = guarded.unbox();
    }

    fn try_statement<const N: usize>(
        &self,
        span: Span,
        snippet: &str,
        bodies: [Statements<'a>; N],
    ) -> TryStatement<'a> {
        match self.templates.statements(span, snippet, [], bodies).remove(0) {
            Statement::TryStatement(statement) => statement.unbox(),
            _ => unreachable!("the snippet is a try statement"),
        }
    }
}

impl<'a> VisitMut<'a> for Meter<'_, 'a> {
    fn visit_function(&mut self, it: &mut Function<'a>, flags: ScopeFlags) {
        let Some(body) = &it.body else { return };
        let (units, calls) = self.weigh(&it.params, body);
        walk_mut::walk_function(self, it, flags);
        // Accessors can recurse with no call in sight.
        let accessor = flags.intersects(ScopeFlags::GetAccessor | ScopeFlags::SetAccessor);
        let shape = match (it.generator, calls || accessor) {
            (true, _) => GENERATOR,
            (false, true) => NESTING,
            (false, false) => LEAF,
        };
        if let Some(body) = &mut it.body {
            self.meter_body(it.span, body, units, shape);
        }
    }

    fn visit_object_property(&mut self, it: &mut ObjectProperty<'a>) {
        match &mut it.value {
            Expression::FunctionExpression(accessor) if it.kind != PropertyKind::Init => {
                self.visit_property_key(&mut it.key);
                self.visit_function(accessor, ScopeFlags::GetAccessor);
            }
            _ => walk_mut::walk_object_property(self, it),
        }
    }

    fn visit_arrow_function_expression(&mut self, it: &mut ArrowFunctionExpression<'a>) {
        if let Some(result) = it.body.as_expression_mut() {
            let result = self.templates.take(result);
            let arrow = self.templates.expression(result.span(), "() => { return _; }", [result]);
            if let Expression::ArrowFunctionExpression(arrow) = arrow {
                it.body = arrow.unbox().body;
            }
        }
        let ArrowFunctionBody::FunctionBody(body) = &mut it.body else { return };
        let (units, calls) = self.weigh(&it.params, body);
        self.visit_formal_parameters(&mut it.params);
        self.visit_function_body(body);
        self.meter_body(it.span, body, units, if calls { NESTING } else { LEAF });
    }

    fn visit_function_body(&mut self, it: &mut FunctionBody<'a>) {
        let outer = std::mem::replace(&mut self.in_parameters, false);
        walk_mut::walk_function_body(self, it);
        self.in_parameters = outer;
    }

    fn visit_formal_parameter(&mut self, it: &mut FormalParameter<'a>) {
        let outer = std::mem::replace(&mut self.in_parameters, true);
        self.visit_binding_pattern(&mut it.pattern);
        if let Some(value) = &mut it.initializer {
            self.visit_initializer(value);
        }
        self.in_parameters = outer;
    }

    fn visit_assignment_pattern(&mut self, it: &mut AssignmentPattern<'a>) {
        if !self.in_parameters {
            return walk_mut::walk_assignment_pattern(self, it);
        }
        self.visit_binding_pattern(&mut it.left);
        self.visit_initializer(&mut it.right);
    }

    fn visit_property_definition(&mut self, it: &mut PropertyDefinition<'a>) {
        self.visit_property_key(&mut it.key);
        if let Some(value) = &mut it.value {
            self.visit_initializer(value);
        }
    }

    fn visit_statement(&mut self, it: &mut Statement<'a>) {
        let iteration = Weight::of_iteration(self.scoping, it);
        walk_mut::walk_statement(self, it);
        if let (Some(iteration), Some(body)) = (iteration, loop_body(it)) {
            prefix_body(self.templates, body, &charge(iteration.units));
        }
    }

    fn visit_expression(&mut self, it: &mut Expression<'a>) {
        walk_mut::walk_expression(self, it);
        let Expression::YieldExpression(pause) = it else { return };
        let span = pause.span;
        let undefined = || self.templates.expression(span, "undefined", []);
        let mut value = pause.argument.take().unwrap_or_else(undefined);
        if pause.delegate {
            self.templates.wrap(&mut value, "$$delegate(_)");
        }
        self.templates.wrap(&mut value, "$$suspend($$frame, _)");
        pause.argument = Some(value);
        self.templates.wrap(it, "$$resume($$frame, _)");
    }

    fn visit_try_statement(&mut self, it: &mut TryStatement<'a>) {
        walk_mut::walk_try_statement(self, it);
        if let Some(clause) = &mut it.handler {
            self.guard_catch(clause);
        }
        let Some(finalizer) = it.finalizer.take() else { return };
        let (span, allocator) = (it.span, &self.templates.0);
        let attempt = self.templates.take(it);
        let attempt = match attempt.handler {
            Some(_) => Statement::TryStatement(oxc_allocator::ArenaBox::new_in(attempt, allocator)),
            None => Statement::BlockStatement(attempt.block),
        };
        let bodies = [attempt, Statement::BlockStatement(finalizer)];
        *it = self.try_statement(
            span,
            "try { BODY; } catch ($$thrown) { $$passOn($$thrown); throw $$thrown; } \
             finally { if (!$$stopped) { BODY; } }",
            bodies.map(|body| Statements::from_array_in([body], allocator)),
        );
    }
}
