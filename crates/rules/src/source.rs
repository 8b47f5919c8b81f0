//! A source file as its author knows it, and excerpts from it.

use std::sync::Arc;

use oxc_span::Span;

/// The most characters shown either side of a fault, since packages may be minified.
const EXCERPT_REACH: usize = 100;

/// A file's text, with no byte order mark and with `\n` for every line break.
#[derive(Debug)]
pub(crate) struct SourceFile {
    /// The path from the game's folder, with forward slashes. Never a path of this machine.
    pub name: String,
    pub text: String,
}

impl SourceFile {
    pub fn new(name: impl Into<String>, text: &str) -> Arc<Self> {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        Arc::new(Self { name: name.into(), text })
    }

    /// The place at a line and a UTF-16 column, both from zero, as source maps count.
    pub fn place_at(self: &Arc<Self>, line: usize, column: usize) -> Place {
        let start = self.start_of(line);
        let mut units = 0;
        let before = self.text[start..].chars().take_while(|&c| {
            units += c.len_utf16();
            units <= column && c != '\n'
        });
        let offset = start + before.map(char::len_utf8).sum::<usize>();
        self.place(Span::empty(offset as u32))
    }

    /// The place at a line and a column in bytes, both from one, as serde_json counts.
    pub fn place_in_json(self: &Arc<Self>, line: usize, column: usize) -> Place {
        let offset = self.start_of(line.saturating_sub(1)) + column.saturating_sub(1);
        self.place(Span::empty(offset as u32))
    }

    fn start_of(&self, line: usize) -> usize {
        self.text.split_inclusive('\n').take(line).map(str::len).sum()
    }

    pub fn place(self: &Arc<Self>, span: Span) -> Place {
        let start = self.text.floor_char_boundary(span.start as usize);
        let end = self.text.ceil_char_boundary(span.end as usize).max(start);
        Place { file: Arc::clone(self), start, end }
    }
}

/// A stretch of a source file. Displays as `file:line:column`.
#[derive(Debug, Clone)]
pub(crate) struct Place {
    pub file: Arc<SourceFile>,
    pub start: usize,
    pub end: usize,
}

impl Place {
    pub fn line(&self) -> usize {
        self.file.text[..self.start].matches('\n').count() + 1
    }

    /// The text between the start of the line and this place.
    fn lead(&self) -> &str {
        self.file.text[..self.start].rsplit('\n').next().unwrap_or_default()
    }

    /// The numbered source line, and below it a line that points at this place.
    pub fn excerpt(&self) -> String {
        let hidden = self.lead().chars().count().saturating_sub(EXCERPT_REACH);
        let lead: String = self.lead().chars().skip(hidden).map(printable).collect();
        let rest = self.file.text[self.start..].chars().take_while(|&c| c != '\n');
        let rest: String = rest.take(EXCERPT_REACH).map(printable).collect();
        let marked = self.file.text[self.start..self.end].chars().count();

        let number = self.line().to_string();
        let gutter = " ".repeat(number.len());
        let indent = " ".repeat(lead.chars().count());
        let marks = "^".repeat(marked.min(rest.chars().count()).max(1));
        format!("  {number} | {lead}{rest}\n  {gutter} | {indent}{marks}")
    }
}

/// Tabs would misplace the marks, and other control characters could drive a terminal.
fn printable(c: char) -> char {
    if c.is_control() { ' ' } else { c }
}

impl std::fmt::Display for Place {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}:{}", self.file.name, self.line(), self.lead().chars().count() + 1)
    }
}
