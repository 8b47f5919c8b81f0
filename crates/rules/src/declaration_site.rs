//! Finds where a declaration was written, given the keys that lead to it.

use std::sync::Arc;

use oxc_allocator::Allocator;
use oxc_ast::ast::*;
use oxc_ast_visit::{Visit, walk};
use oxc_parser::Parser;
use oxc_span::{GetSpan, SourceType, Span};

use crate::module;
use crate::source::{Place, SourceFile};

/// Ends a chase through constants that are defined by each other.
const MAX_INDIRECTIONS: usize = 16;

/// The deepest key of `path` that `file` spells out, starting from the variable `root` or else the
/// default export. Parts that are computed, or imported, end the search at the key above them.
pub(crate) fn in_module(file: &Arc<SourceFile>, root: Option<&str>, path: &[String]) -> Place {
    let allocator = Allocator::new();
    let Ok(program) = module::parse(&allocator, file) else { return file.place_at(0, 0) };
    let mut definitions = Definitions::default();
    definitions.visit_program(&program);
    let root = root.map_or(definitions.default, |name| definitions.constant(name));
    file.place(root.map_or(Span::empty(0), |root| definitions.follow(root, path)))
}

pub(crate) fn in_json(file: &Arc<SourceFile>, path: &[String]) -> Place {
    let allocator = Allocator::new();
    let root = Parser::new(&allocator, &file.text, SourceType::mjs()).parse_expression();
    file.place(root.map_or(Span::empty(0), |root| Definitions::default().follow(&root, path)))
}

#[derive(Default)]
struct Definitions<'a> {
    constants: Vec<(&'a str, &'a Expression<'a>)>,
    default: Option<&'a Expression<'a>>,
}

impl<'a> Visit<'a> for Definitions<'a> {
    fn visit_variable_declarator(&mut self, it: &VariableDeclarator<'a>) {
        if let (Some(name), Some(value)) = (it.id.get_identifier_name(), &self.alloc(it).init) {
            self.constants.push((name.as_str(), value));
        }
    }

    fn visit_export_default_declaration(&mut self, it: &ExportDefaultDeclaration<'a>) {
        self.default = self.alloc(it).declaration.as_expression();
    }

    fn visit_statement(&mut self, it: &Statement<'a>) {
        if it.is_module_declaration() || matches!(it, Statement::VariableDeclaration(_)) {
            walk::walk_statement(self, it);
        }
    }
}

/// The span that names a member, and its value.
type Member<'a> = (Span, &'a Expression<'a>);

impl<'a> Definitions<'a> {
    fn constant(&self, name: &str) -> Option<&'a Expression<'a>> {
        self.constants.iter().find(|(constant, _)| *constant == name).map(|(_, value)| *value)
    }

    fn follow(&self, root: &'a Expression<'a>, path: &[String]) -> Span {
        let mut found = (root.span(), root);
        for key in path {
            match self.member(found.1, key, MAX_INDIRECTIONS) {
                Some(member) => found = member,
                // `f.struct({ a })` has `a` under a key `fields` that nobody wrote.
                None if key == "fields" || key == "of" => {}
                None => break,
            }
        }
        found.0
    }

    fn member(&self, value: &'a Expression<'a>, key: &str, fuel: usize) -> Option<Member<'a>> {
        let inside = |value| self.member(value, key, fuel.checked_sub(1)?);
        match value.get_inner_expression() {
            Expression::Identifier(name) => inside(self.constant(&name.name)?),
            Expression::CallExpression(call) => {
                call.arguments.iter().filter_map(Argument::as_expression).find_map(inside)
            }
            Expression::ArrayExpression(array) => {
                let item = array.elements.get(key.parse::<usize>().ok()?)?.as_expression()?;
                Some((item.span(), item))
            }
            Expression::ObjectExpression(object) => {
                object.properties.iter().rev().find_map(|property| match property {
                    ObjectPropertyKind::SpreadProperty(spread) => inside(&spread.argument),
                    ObjectPropertyKind::ObjectProperty(it) => {
                        it.key.is_specific_static_name(key).then(|| (it.key.span(), &it.value))
                    }
                })
            }
            _ => None,
        }
    }
}
