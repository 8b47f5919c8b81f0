//! Makes a script small for browsers.

use oxc_allocator::Allocator;
use oxc_codegen::{Codegen, CodegenOptions};
use oxc_mangler::{MangleOptions, MangleOptionsKeepNames, Mangler};
use oxc_semantic::SemanticBuilder;

use super::shake::shake;
use super::{Authorship, Script};
use crate::error::Result;
use crate::module;
use crate::source::SourceFile;

/// The game's own variables keep their names, since a step can read a function's `name` and must
/// find what the host finds.
pub(crate) fn minify(script: &Script) -> Result<String> {
    let allocator = Allocator::new();
    let mut program = module::parse(&allocator, &SourceFile::new("bundle.js", &script.text))?;
    let scoping = SemanticBuilder::new().build(&program).semantic.into_scoping();
    shake(script, &scoping, &mut program);

    let of_game = scoping.symbol_ids().filter(|&symbol| {
        script.authorship_at(scoping.symbol_span(symbol).start as usize) == Authorship::Game
    });
    let options = MangleOptions {
        keep_names: MangleOptionsKeepNames { class: true, function: false },
        reserved: of_game.map(|symbol| scoping.symbol_name(symbol).into()).collect(),
        ..MangleOptions::default()
    };
    let mangled = Mangler::new().with_options(options).build(&program);
    let codegen = Codegen::new()
        .with_options(CodegenOptions::minify())
        .with_scoping(Some(mangled.scoping))
        .with_private_member_mappings(Some(mangled.class_private_mappings));
    Ok(codegen.build(&program).code)
}
