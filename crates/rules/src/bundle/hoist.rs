//! Turns one module into statements for the bundle's scope: no imports, no exports, final names.

use std::collections::{BTreeSet, HashSet};

use oxc_ast::ast::*;
use oxc_ast_visit::{VisitMut, walk_mut};
use oxc_semantic::Scoping;
use oxc_span::{GetSpan, Span};
use oxc_str::Ident;

use super::names::Names;
use crate::graph::{Binding, Graph, ModuleId};
use crate::module::symbol_of;
use crate::template::Templates;

pub(super) struct Hoisted {
    /// The name and declaration of each variable that the module adds to the bundle's scope.
    pub top_level: Vec<(String, Span)>,
    /// The modules whose namespace it uses as an object, and not only to name an export.
    pub namespaces: BTreeSet<ModuleId>,
}

/// `program` is module `id`'s, taken out of the graph. `scoping` is a copy, which gets the names.
pub(super) fn hoist<'a>(
    graph: &Graph<'a>,
    names: &Names,
    id: ModuleId,
    program: &mut Program<'a>,
    scoping: &mut Scoping,
) -> Hoisted {
    let templates = Templates(graph.allocator);
    let module = &graph.nodes[id].module;
    let own = module.own_top_level().map(|symbol| {
        (names.of(Binding::Symbol(id, symbol)).to_owned(), scoping.symbol_span(symbol))
    });
    let mut top_level: Vec<_> = own.collect();
    let default = names.of(Binding::AnonymousDefault(id));
    top_level.extend(unwrap_exports(templates, program, default).map(|s| (default.to_owned(), s)));

    let (namespaces, mut introduced) = Default::default();
    let mut inliner = Inliner { graph, names, id, namespaces, introduced: &mut introduced };
    inliner.visit_program(program);
    let namespaces = inliner.namespaces;

    let root = scoping.root_scope_id();
    let (outer, inner): (Vec<_>, Vec<_>) =
        scoping.symbol_ids().partition(|&symbol| scoping.symbol_scope_id(symbol) == root);
    for symbol in outer {
        let name = names.of(graph.binding(id, symbol).expect("imports were verified"));
        if name != scoping.symbol_name(symbol) {
            introduced.insert(name);
            scoping.set_symbol_name(symbol, Ident::from(name));
        }
    }
    // A local variable must not capture a name that is new to this module.
    for symbol in inner {
        let name = scoping.symbol_name(symbol);
        if introduced.contains(name) {
            let name = format!("$${name}_{}", symbol.index());
            scoping.set_symbol_name(symbol, Ident::from(name.as_str()));
        }
    }
    Hoisted { top_level, namespaces }
}

/// Drops imports and the word `export`. Returns the span of an anonymous default export, which
/// becomes a declaration of `default`.
fn unwrap_exports<'a>(
    templates: Templates<'a>,
    program: &mut Program<'a>,
    default: &str,
) -> Option<Span> {
    use ExportDefaultDeclarationKind::{ClassDeclaration, FunctionDeclaration};

    let mut anonymous = None;
    for statement in templates.take(&mut program.body) {
        let export = match statement {
            Statement::ExportDefaultDeclaration(export) => export.unbox(),
            Statement::ExportDeclaration(export) => {
                program.body.push(export.unbox().declaration.into());
                continue;
            }
            other => {
                program.body.extend((!other.is_module_declaration()).then_some(other));
                continue;
            }
        };
        let mut name = |id: &mut Option<BindingIdentifier<'a>>| {
            if id.is_none() {
                anonymous = Some(export.span);
                let named = templates.expression(export.span, &format!("class {default} {{}}"), []);
                let Expression::ClassExpression(named) = named else { unreachable!() };
                *id = named.unbox().id;
            }
        };
        match export.declaration {
            FunctionDeclaration(mut function) => {
                name(&mut function.id);
                program.body.push(Statement::FunctionDeclaration(function));
            }
            ClassDeclaration(mut class) => {
                name(&mut class.id);
                program.body.push(Statement::ClassDeclaration(class));
            }
            value => {
                anonymous = Some(export.span);
                let (snippet, value) = (format!("const {default} = _;"), value.into_expression());
                program.body.extend(templates.statements(export.span, &snippet, [value], []));
            }
        }
    }
    anonymous
}

/// Replaces `namespace.name` with the variable that it stands for.
struct Inliner<'g, 'n, 'a> {
    graph: &'g Graph<'a>,
    names: &'n Names,
    id: ModuleId,
    namespaces: BTreeSet<ModuleId>,
    introduced: &'g mut HashSet<&'n str>,
}

impl Inliner<'_, '_, '_> {
    fn imported(&self, reference: &IdentifierReference) -> Option<Binding> {
        let symbol = symbol_of(&self.graph.nodes[self.id].module.scoping, reference)?;
        self.graph.binding(self.id, symbol)
    }

    fn resolve(&self, expression: &Expression) -> Option<Binding> {
        match expression {
            Expression::Identifier(reference) => self.imported(reference),
            Expression::StaticMemberExpression(member) => match self.resolve(&member.object)? {
                Binding::Namespace(module) => self.graph.export(module, &member.property.name),
                _ => None,
            },
            _ => None,
        }
    }

    fn note(&mut self, binding: Option<Binding>) {
        if let Some(Binding::Namespace(module)) = binding {
            self.namespaces.insert(module);
        }
    }
}

impl<'a> VisitMut<'a> for Inliner<'_, '_, 'a> {
    fn visit_expression(&mut self, it: &mut Expression<'a>) {
        let Some(binding) = it.is_member_expression().then(|| self.resolve(it)).flatten() else {
            return walk_mut::walk_expression(self, it);
        };
        self.note(Some(binding));
        let name = self.names.of(binding);
        self.introduced.insert(name);
        *it = Templates(self.graph.allocator).expression(it.span(), name, []);
    }

    fn visit_identifier_reference(&mut self, it: &mut IdentifierReference<'a>) {
        self.note(self.imported(it));
    }
}
