//! The embedded SDK as modules that Node, a bundler and any setting of `tsc` can load.

use std::collections::BTreeMap;

use oxc_allocator::Allocator;
use oxc_ast::ast::*;
use oxc_ast_visit::{Visit, walk};
use oxc_codegen::Codegen;
use oxc_span::Span;

use crate::error::{BuildError, Result};
use crate::folder::SDK;
use crate::module::{Module, parse};
use crate::source::SourceFile;

/// A file of the SDK whose imports end in `.js`, as Node demands and `tsc` understands.
pub struct SdkModule {
    pub typescript: String,
    pub javascript: String,
}

/// The files `entries`, such as `src/index.ts`, and all that they take values or types from.
pub fn sdk_modules(mut entries: Vec<String>) -> Result<BTreeMap<String, SdkModule>> {
    let mut modules = BTreeMap::new();
    while let Some(name) = entries.pop() {
        if modules.contains_key(&name) {
            continue;
        }
        let allocator = Allocator::new();
        let typescript = with_full_imports(&allocator, &name, &mut entries)?;
        let stripped = Module::new(&allocator, SourceFile::new(&name, &typescript))?;
        let javascript = Codegen::new().build(&stripped.program).code;
        modules.insert(name, SdkModule { typescript, javascript });
    }
    Ok(modules)
}

/// The text of the file `name`. The files that it imports are added to `imported`.
fn with_full_imports(
    allocator: &Allocator,
    name: &str,
    imported: &mut Vec<String>,
) -> Result<String> {
    let path = SDK.root().join(name);
    let file = SDK.read_source(&path)?;
    let mut specifiers = Specifiers::default();
    specifiers.visit_program(&parse(allocator, &file)?);

    let depth = name.matches('/').count() - 1;
    let to_sources = if depth == 0 { "./".to_owned() } else { "../".repeat(depth) };
    let folder = path.parent().expect("a file is in a folder");
    let mut text = file.text.clone();
    // Last first, so that the earlier spans stay true.
    for (span, specifier) in specifiers.0.into_iter().rev() {
        let missing = || BuildError::new(format!("cannot find `{specifier}`")).at(file.place(span));
        let target = SDK.name(&SDK.resolve(folder, &specifier).ok_or_else(missing)?);
        let stem = target.trim_start_matches("src/").trim_end_matches(".ts");
        let range = span.start as usize..span.end as usize;
        text.replace_range(range, &format!("'{to_sources}{stem}.js'"));
        imported.push(target);
    }
    Ok(text)
}

/// A module's relative specifiers, in source order.
#[derive(Default)]
struct Specifiers(Vec<(Span, String)>);

impl Specifiers {
    fn add(&mut self, source: &StringLiteral) {
        if source.value.starts_with('.') {
            self.0.push((source.span, source.value.to_string()));
        }
    }
}

impl<'a> Visit<'a> for Specifiers {
    fn visit_import_declaration(&mut self, it: &ImportDeclaration<'a>) {
        self.add(&it.source);
    }

    fn visit_export_all_declaration(&mut self, it: &ExportAllDeclaration<'a>) {
        self.add(&it.source);
    }

    fn visit_export_from_declaration(&mut self, it: &ExportFromDeclaration<'a>) {
        self.add(&it.source);
    }

    fn visit_import_expression(&mut self, it: &ImportExpression<'a>) {
        if let Expression::StringLiteral(source) = &it.source {
            self.add(source);
        }
    }

    fn visit_ts_import_type(&mut self, it: &TSImportType<'a>) {
        self.add(&it.source);
        walk::walk_ts_import_type(self, it);
    }
}
