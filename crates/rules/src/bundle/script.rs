//! A bundled script, and the way from a position in it back to the author's source.

use std::sync::Arc;

use oxc_sourcemap::{SourceMap, Token};

use crate::source::{Place, SourceFile};

#[derive(Default)]
pub(crate) struct Script {
    pub text: String,
    lines: u32,
    parts: Vec<Part>,
}

struct Part {
    /// From zero.
    line: u32,
    offset: usize,
    origin: Option<Arc<Origin>>,
    is_trusted: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Authorship {
    /// The game's own files and its packages.
    Game,
    /// What they import from the SDK, such as `vec`.
    Library,
    /// The runtime, which is not metered.
    Runtime,
}

/// Where the code of one module came from.
pub(super) struct Origin {
    file: Arc<SourceFile>,
    tokens: Vec<Token>,
}

impl Origin {
    pub fn new(file: Arc<SourceFile>, map: &SourceMap) -> Arc<Self> {
        Arc::new(Self { file, tokens: map.get_tokens().collect() })
    }
}

impl Script {
    /// One that is not made of a game's files.
    pub fn plain(text: String) -> Self {
        Self { text, ..Self::default() }
    }

    /// Appends whole lines that belong to no module.
    pub(super) fn push_glue(&mut self, code: &str) {
        self.push(code, None, true);
    }

    /// Appends whole lines.
    pub(super) fn push(&mut self, code: &str, origin: Option<Arc<Origin>>, is_trusted: bool) {
        self.parts.push(Part { line: self.lines, offset: self.text.len(), origin, is_trusted });
        self.lines += code.matches('\n').count() as u32;
        self.text += code;
    }

    pub fn authorship_at(&self, offset: usize) -> Authorship {
        match self.parts.iter().rfind(|part| part.offset <= offset) {
            Some(Part { origin: Some(_), .. }) => Authorship::Game,
            Some(Part { is_trusted: false, .. }) => Authorship::Library,
            _ => Authorship::Runtime,
        }
    }

    /// The source of a byte of the text, if it is the game's code.
    pub fn source_at(&self, offset: usize) -> Option<Place> {
        let before = self.text.get(..offset)?;
        let column = offset - before.rfind('\n').map_or(0, |end| end + 1);
        self.source_of(before.matches('\n').count() as u32 + 1, column as u32 + 1)
    }

    /// The source of a one-based line and byte column, as QuickJS counts, if it is the game's code.
    pub fn source_of(&self, line: u32, column: u32) -> Option<Place> {
        let line = line.checked_sub(1)?;
        let Part { line: first_line, origin, .. } =
            self.parts.iter().rfind(|part| part.line <= line)?;
        let origin = origin.as_ref()?;

        let text = self.text.split('\n').nth(line as usize)?;
        let before = &text[..text.floor_char_boundary(column.saturating_sub(1) as usize)];
        let indent = text.len() - text.trim_start().len();
        let wanted = (line - first_line, before.encode_utf16().count().max(indent) as u32);
        let after =
            origin.tokens.partition_point(|t| (t.get_dst_line(), t.get_dst_col()) <= wanted);
        let token = origin.tokens.get(after.saturating_sub(1))?;
        Some(origin.file.place_at(token.get_src_line() as usize, token.get_src_col() as usize))
    }
}
