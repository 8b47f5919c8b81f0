//! Makes syntax from snippets of JavaScript, so that a rewrite reads like the code it produces.

use oxc_allocator::{Allocator, ArenaVec, TakeIn};
use oxc_ast::ast::{Expression, Statement};
use oxc_ast_visit::{VisitMut, walk_mut};
use oxc_parser::{ParseOptions, Parser};
use oxc_span::{GetSpan, SourceType, Span};

/// In a snippet, each `_` stands for the next expression given, and each `BODY;` for the next list
/// of statements. New nodes take the span given, which is where an error in them is reported.
#[derive(Clone, Copy)]
pub(crate) struct Templates<'a>(pub &'a Allocator);

pub(crate) type Statements<'a> = ArenaVec<'a, Statement<'a>>;

impl<'a> Templates<'a> {
    pub fn expression<const N: usize>(
        self,
        span: Span,
        snippet: &str,
        holes: [Expression<'a>; N],
    ) -> Expression<'a> {
        let parsed = self.parser(snippet).parse_expression();
        let mut expression = parsed.unwrap_or_else(|_| panic!("bad template: {snippet}"));
        Fill::new(span, holes, []).visit_expression(&mut expression);
        expression
    }

    pub fn statements<const N: usize, const M: usize>(
        self,
        span: Span,
        snippet: &str,
        holes: [Expression<'a>; N],
        bodies: [Statements<'a>; M],
    ) -> Statements<'a> {
        let mut parsed = self.parser(snippet).parse();
        assert!(parsed.diagnostics.is_empty(), "bad template: {snippet}");
        Fill::new(span, holes, bodies).visit_statements(&mut parsed.program.body);
        parsed.program.body
    }

    /// Replaces `target` with a snippet that has it as its one hole.
    pub fn wrap(self, target: &mut Expression<'a>, snippet: &str) {
        *target = self.expression(target.span(), snippet, [self.take(target)]);
    }

    /// Moves a node out of the tree, leaving a placeholder that the caller overwrites.
    pub fn take<T: TakeIn<'a>>(self, node: &mut T) -> T {
        node.take_in(&self.0)
    }

    fn parser(self, snippet: &str) -> Parser<'a> {
        let options = ParseOptions {
            allow_return_outside_function: true,
            preserve_parens: false,
            ..ParseOptions::default()
        };
        Parser::new(self.0, self.0.alloc_str(snippet), SourceType::mjs()).with_options(options)
    }
}

struct Fill<'a, const N: usize, const M: usize> {
    span: Span,
    holes: std::array::IntoIter<Expression<'a>, N>,
    bodies: std::array::IntoIter<Statements<'a>, M>,
}

impl<'a, const N: usize, const M: usize> Fill<'a, N, M> {
    fn new(span: Span, holes: [Expression<'a>; N], bodies: [Statements<'a>; M]) -> Self {
        Self { span, holes: holes.into_iter(), bodies: bodies.into_iter() }
    }
}

impl<'a, const N: usize, const M: usize> VisitMut<'a> for Fill<'a, N, M> {
    fn visit_span(&mut self, span: &mut Span) {
        *span = self.span;
    }

    fn visit_expression(&mut self, expression: &mut Expression<'a>) {
        if expression.is_specific_id("_")
            && let Some(filling) = self.holes.next()
        {
            *expression = filling;
        } else {
            walk_mut::walk_expression(self, expression);
        }
    }

    fn visit_statements(&mut self, statements: &mut Statements<'a>) {
        let mut at = 0;
        while let Some(statement) = statements.get_mut(at) {
            if let Statement::ExpressionStatement(hole) = statement
                && hole.expression.is_specific_id("BODY")
            {
                let body = self.bodies.next().expect("a body for each BODY");
                let length = body.len();
                statements.splice(at..=at, body);
                at += length;
            } else {
                self.visit_statement(statement);
                at += 1;
            }
        }
    }
}
