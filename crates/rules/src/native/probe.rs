//! Finds the functions in a script, and loads a copy of it in which each will say which one it is
//! and what it closes over. So constants and closures are made by the interpreter, once, however
//! the modules went about it.

use oxc_ast::ast::*;
use oxc_ast_visit::{Visit, walk};
use oxc_semantic::{ScopeFlags, ScopeId, Scoping, SymbolId};
use oxc_span::{GetSpan, Span};

use crate::bundle::{Authorship, Script};
use crate::error::Result;
use crate::module::symbol_of;
use crate::vm::{Compiled, Vm};

#[derive(Clone, Copy)]
pub(super) enum Syntax<'a> {
    Function(&'a Function<'a>),
    Arrow(&'a ArrowFunctionExpression<'a>),
    Class(&'a Class<'a>),
}

pub(super) struct Found<'a> {
    pub syntax: Syntax<'a>,
    pub span: Span,
    pub scope: ScopeId,
    pub authorship: Authorship,
    /// The variables from outside that it uses.
    pub captures: Vec<SymbolId>,
}

pub(super) struct Probe<'a> {
    /// In the order in which they start.
    pub functions: Vec<Found<'a>>,
    pub scoping: &'a Scoping,
    script: &'a Script,
    /// Those that are being visited.
    open: Vec<usize>,
}

impl<'a> Probe<'a> {
    pub fn new(script: &'a Script, program: &'a Program<'a>, scoping: &'a Scoping) -> Probe<'a> {
        let mut probe = Probe { functions: Vec::new(), scoping, script, open: Vec::new() };
        probe.visit_program(program);
        probe
    }

    pub fn function_at(&self, span: Span) -> usize {
        let first = self.functions.partition_point(|function| function.span.start < span.start);
        first + self.functions[first..].iter().take_while(|function| function.span != span).count()
    }

    pub fn functions_in(&self, span: Span) -> impl Iterator<Item = &Found<'a>> {
        let first = self.functions.partition_point(|function| function.span.start < span.start);
        self.functions[first..].iter().take_while(move |function| function.span.start < span.end)
    }

    /// The JSON that `snapshot.js` writes.
    pub fn take_snapshot(&self, shapes: &str) -> Result<String> {
        let mut additions: Vec<(u32, String)> = Vec::new();
        // The first is the script itself.
        for (index, function) in self.functions.iter().enumerate().skip(1) {
            let readers = function
                .captures
                .iter()
                .map(|symbol| format!(", () => {}", self.scoping.symbol_name(*symbol)));
            let answer = format!("[$link, {index}{}]", String::from_iter(readers));
            let in_body = |body: &FunctionBody| {
                (body.span.start + 1, format!("if ($link.isAsking) return {answer};"))
            };
            match function.syntax {
                Syntax::Function(it) => additions.extend(it.body.as_deref().map(in_body)),
                Syntax::Class(it) => additions.push((
                    it.body.span.start + 1,
                    format!("static $$probe() {{ return {answer}; }}"),
                )),
                Syntax::Arrow(it) => additions.push(match &it.body {
                    ArrowFunctionBody::FunctionBody(body) => in_body(body),
                    result => (result.span().start, format!("$link.isAsking ? {answer} : ")),
                }),
            }
        }
        additions.sort_by_key(|(at, _)| *at);
        let (mut text, mut copied) =
            (format!("(function (link) {{ {}\nreturn snapshotOf(", include_str!("snapshot.js")), 0);
        for (at, addition) in additions {
            text.extend([&self.script.text[copied..at as usize], &addition]);
            copied = at as usize;
        }
        text.extend([&self.script.text[copied..], "(link), link); })"]);
        let vm = Vm::load(&Compiled::new(Script::plain(text))?)?;
        vm.start(shapes)?;
        Ok(vm.describe()?)
    }

    fn within(
        &mut self,
        syntax: Syntax<'a>,
        span: Span,
        scope: ScopeId,
        visit: impl FnOnce(&mut Self),
    ) {
        let authorship = self.script.authorship_at(span.start as usize);
        self.open.push(self.functions.len());
        self.functions.push(Found { syntax, span, scope, authorship, captures: Vec::new() });
        visit(self);
        self.open.pop();
    }
}

impl<'a> Visit<'a> for Probe<'a> {
    fn visit_function(&mut self, it: &Function<'a>, flags: ScopeFlags) {
        let syntax = Syntax::Function(self.alloc(it));
        self.within(syntax, it.span, it.scope_id(), |probe| walk::walk_function(probe, it, flags));
    }

    fn visit_arrow_function_expression(&mut self, it: &ArrowFunctionExpression<'a>) {
        let syntax = Syntax::Arrow(self.alloc(it));
        self.within(syntax, it.span, it.scope_id(), |probe| {
            walk::walk_arrow_function_expression(probe, it)
        });
    }

    fn visit_class(&mut self, it: &Class<'a>) {
        let syntax = Syntax::Class(self.alloc(it));
        self.within(syntax, it.span, it.scope_id(), |probe| walk::walk_class(probe, it));
    }

    fn visit_identifier_reference(&mut self, it: &IdentifierReference<'a>) {
        let scoping = self.scoping;
        let Some(symbol) = symbol_of(scoping, it) else { return };
        let home = scoping.symbol_scope_id(symbol);
        for &open in self.open.iter().rev() {
            let function = &mut self.functions[open];
            if scoping.scope_ancestors(home).any(|scope| scope == function.scope) {
                break;
            }
            // A default may name an outer variable that the body declares anew, out of a reader's sight.
            let is_hidden = scoping.get_binding(function.scope, it.name).is_some();
            if !is_hidden && !function.captures.contains(&symbol) {
                function.captures.push(symbol);
            }
        }
    }
}
