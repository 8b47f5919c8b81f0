//! One module: parsed, stripped of its types, with its imports and exports listed.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use oxc_allocator::Allocator;
use oxc_ast::ast::*;
use oxc_ast_visit::{Visit, walk};
use oxc_parser::{ParseOptions, Parser};
use oxc_semantic::{Scoping, SemanticBuilder, SymbolId};
use oxc_span::{SourceType, Span};
use oxc_transformer::{TransformOptions, Transformer};

use crate::error::{BuildError, Result};
use crate::source::SourceFile;

pub(crate) struct Module<'a> {
    pub file: Arc<SourceFile>,
    pub program: Program<'a>,
    pub scoping: Scoping,
    pub interface: Interface,
}

/// What a module takes from others and gives to them.
#[derive(Default)]
pub(crate) struct Interface {
    /// In source order.
    pub requests: Vec<Request>,
    pub imports: BTreeMap<SymbolId, Import>,
    pub exports: BTreeMap<String, Export>,
    /// The requests of `export * from`.
    pub stars: Vec<usize>,
}

pub(crate) struct Request {
    pub specifier: String,
    pub span: Span,
}

#[derive(Clone)]
pub(crate) struct Import {
    /// An index into [`Interface::requests`].
    pub request: usize,
    /// `None` takes the whole namespace.
    pub name: Option<String>,
    pub span: Span,
}

pub(crate) enum Export {
    Local(SymbolId),
    /// `export default` of something with no name.
    Anonymous,
    Forwarded(Import),
}

/// Parses `file` as it was written, types included.
pub(crate) fn parse<'a>(allocator: &'a Allocator, file: &Arc<SourceFile>) -> Result<Program<'a>> {
    let source_type = SourceType::from_path(&file.name).unwrap_or_default().with_module(true);
    let options = ParseOptions { preserve_parens: false, ..ParseOptions::default() };
    let text = allocator.alloc_str(&file.text);
    let parsed = Parser::new(allocator, text, source_type).with_options(options).parse();
    BuildError::from_oxc(file, &parsed.diagnostics)?;
    Ok(parsed.program)
}

impl<'a> Module<'a> {
    pub fn new(allocator: &'a Allocator, file: Arc<SourceFile>) -> Result<Self> {
        let file = if file.name.ends_with(".json") { json_module(&file)? } else { file };
        let mut program = parse(allocator, &file)?;
        let analysed = SemanticBuilder::new_compiler().with_enum_eval(true).build(&program);
        BuildError::from_oxc(&file, &analysed.diagnostics)?;
        let mut scoping = analysed.semantic.into_scoping();

        if program.source_type.is_typescript() || program.source_type.is_jsx() {
            let options = TransformOptions::default();
            let stripped = Transformer::new(allocator, Path::new(&file.name), &options)
                .build_with_scoping(scoping, &mut program);
            BuildError::from_oxc(&file, &stripped.diagnostics)?;
            scoping = SemanticBuilder::new().build(&program).semantic.into_scoping();
        }
        program.hashbang = None;

        let mut lister = Lister { scoping: &scoping, interface: Interface::default() };
        lister.visit_program(&program);
        let interface = lister.interface;
        Ok(Self { file, program, scoping, interface })
    }

    pub fn error(&self, span: Span, message: impl Into<String>) -> BuildError {
        BuildError::new(message).at(self.file.place(span))
    }

    /// The variables that it declares outside any block or function, other than by importing them.
    pub fn own_top_level(&self) -> impl Iterator<Item = SymbolId> {
        self.scoping.symbol_ids().filter(|&symbol| {
            self.scoping.symbol_scope_id(symbol) == self.scoping.root_scope_id()
                && !self.interface.imports.contains_key(&symbol)
        })
    }

    /// Whether it was written for `require`, which neither a browser nor a bundle provides.
    pub fn is_common_js(&self) -> bool {
        let free = self.scoping.root_unresolved_references();
        let uses = |name: &str| free.keys().any(|free| free.as_str() == name);
        self.interface.exports.is_empty()
            && self.interface.stars.is_empty()
            && (uses("module") || uses("exports"))
    }
}

/// The variable that `reference` names, unless it is a global or was added by a template.
pub(crate) fn symbol_of(scoping: &Scoping, reference: &IdentifierReference) -> Option<SymbolId> {
    scoping.get_reference(reference.reference_id.get()?).symbol_id()
}

/// The name of the global that `expression` is, if it is one.
pub(crate) fn global_name<'a>(scoping: &Scoping, expression: &Expression<'a>) -> Option<&'a str> {
    let Expression::Identifier(reference) = expression else { return None };
    symbol_of(scoping, reference).is_none().then(|| reference.name.as_str())
}

fn json_module(file: &Arc<SourceFile>) -> Result<Arc<SourceFile>> {
    let value: serde_json::Value = serde_json::from_str(&file.text).map_err(|error| {
        let place = file.place_in_json(error.line(), error.column());
        BuildError::new(format!("invalid JSON: {error}")).at(place)
    })?;
    let literal = serde_json::Value::String(value.to_string());
    Ok(SourceFile::new(&file.name, &format!("export default JSON.parse({literal});")))
}

struct Lister<'s> {
    scoping: &'s Scoping,
    interface: Interface,
}

impl Lister<'_> {
    fn request(&mut self, source: &StringLiteral) -> usize {
        let specifier = source.value.to_string();
        self.interface.requests.push(Request { specifier, span: source.span });
        self.interface.requests.len() - 1
    }

    fn export(&mut self, name: &str, export: Export) {
        self.interface.exports.insert(name.to_owned(), export);
    }
}

impl<'a> Visit<'a> for Lister<'_> {
    fn visit_import_declaration(&mut self, it: &ImportDeclaration<'a>) {
        let request = self.request(&it.source);
        for specifier in it.specifiers.iter().flatten() {
            let name = match specifier {
                ImportDeclarationSpecifier::ImportSpecifier(s) => {
                    Some(s.imported.name().to_string())
                }
                ImportDeclarationSpecifier::ImportDefaultSpecifier(_) => Some("default".to_owned()),
                ImportDeclarationSpecifier::ImportNamespaceSpecifier(_) => None,
            };
            let local = specifier.local();
            let import = Import { request, name, span: local.span };
            self.interface.imports.insert(local.symbol_id(), import);
        }
    }

    fn visit_import_expression(&mut self, it: &ImportExpression<'a>) {
        if let Expression::StringLiteral(source) = &it.source {
            self.request(source);
        }
        walk::walk_import_expression(self, it);
    }

    fn visit_export_all_declaration(&mut self, it: &ExportAllDeclaration<'a>) {
        let request = self.request(&it.source);
        let namespace = Export::Forwarded(Import { request, name: None, span: it.span });
        match &it.exported {
            Some(exported) => self.export(&exported.name(), namespace),
            None => self.interface.stars.push(request),
        }
    }

    fn visit_export_from_declaration(&mut self, it: &ExportFromDeclaration<'a>) {
        let request = self.request(&it.source);
        for specifier in &it.specifiers {
            let name = Some(specifier.local.name().to_string());
            let import = Import { request, name, span: specifier.span };
            self.export(&specifier.exported.name(), Export::Forwarded(import));
        }
    }

    fn visit_export_specifier(&mut self, it: &ExportSpecifier<'a>) {
        if let ModuleExportName::IdentifierReference(local) = &it.local
            && let Some(symbol) = symbol_of(self.scoping, local)
        {
            self.export(&it.exported.name(), Export::Local(symbol));
        }
    }

    fn visit_export_declaration(&mut self, it: &ExportDeclaration<'a>) {
        let bindings = match &it.declaration {
            Declaration::VariableDeclaration(variables) => {
                let patterns = variables.declarations.iter().map(|variable| &variable.id);
                patterns.flat_map(BindingPattern::get_binding_identifiers).collect()
            }
            other => Vec::from_iter(other.id()),
        };
        for binding in bindings {
            self.export(&binding.name, Export::Local(binding.symbol_id()));
        }
        walk::walk_export_declaration(self, it);
    }

    fn visit_export_default_declaration(&mut self, it: &ExportDefaultDeclaration<'a>) {
        let binding = match &it.declaration {
            ExportDefaultDeclarationKind::FunctionDeclaration(function) => function.id.as_ref(),
            ExportDefaultDeclarationKind::ClassDeclaration(class) => class.id.as_ref(),
            _ => None,
        };
        self.export("default", binding.map_or(Export::Anonymous, |b| Export::Local(b.symbol_id())));
        walk::walk_export_default_declaration(self, it);
    }
}
