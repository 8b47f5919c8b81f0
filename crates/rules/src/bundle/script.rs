//! A bundled script, and the way from a position in it back to the author's source.

use std::sync::Arc;

use oxc_sourcemap::{SourceMap, Token};

use crate::source::{Place, SourceFile};

#[derive(Default)]
pub(crate) struct Script {
    pub text: String,
    lines: u32,
    /// The zero-based line where each part starts, in order.
    parts: Vec<(u32, Option<Arc<Origin>>)>,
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
    /// Appends whole lines.
    pub(super) fn push(&mut self, code: &str, origin: Option<Arc<Origin>>) {
        self.parts.push((self.lines, origin));
        self.lines += code.matches('\n').count() as u32;
        self.text += code;
    }

    /// The source of a one-based line and byte column, as QuickJS counts, if it is the game's code.
    pub fn source_of(&self, line: u32, column: u32) -> Option<Place> {
        let line = line.checked_sub(1)?;
        let (first_line, origin) = self.parts.iter().rfind(|(first, _)| *first <= line)?;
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
