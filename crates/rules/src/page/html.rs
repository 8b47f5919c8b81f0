//! Finds the scripts, the import map and the title of an HTML file.

use std::ops::Range;

use html5gum::{DefaultEmitter, Token, Tokenizer};

#[derive(Default)]
pub(super) struct Scripts {
    /// The `src` of each module script, and the bytes of its tag.
    pub linked: Vec<(String, Range<usize>)>,
    /// The same for the scripts that are not modules.
    pub classic: Vec<(String, Range<usize>)>,
    /// The bytes of each inline module script.
    pub inline: Vec<Range<usize>>,
    /// The specifiers, and the prefixes ending in `/`, that import maps define.
    pub mapped: Vec<String>,
}

pub(super) fn scripts(html: &str) -> Scripts {
    let mut emitter = DefaultEmitter::<usize>::new_with_span();
    emitter.naively_switch_states(true);
    let mut scripts = Scripts::default();
    // The type of the inline script being read, and where its text starts.
    let mut open = None;
    for Ok(token) in Tokenizer::new_with_emitter(html, emitter) {
        match token {
            Token::StartTag(tag) if tag.name.as_slice() == b"script" => {
                let attribute = |name: &[u8]| {
                    let value = tag.attributes.get(name)?;
                    Some(String::from_utf8_lossy(value).trim().to_owned())
                };
                let kind = attribute(b"type").unwrap_or_default().to_ascii_lowercase();
                match attribute(b"src") {
                    Some(src) if kind == "module" => {
                        scripts.linked.push((src, tag.span.start..tag.span.end));
                    }
                    Some(src) => scripts.classic.push((src, tag.span.start..tag.span.end)),
                    None => open = Some((kind, tag.span.end)),
                }
            }
            Token::EndTag(tag) => match open.take() {
                Some((kind, start)) if kind == "module" => {
                    scripts.inline.push(start..tag.span.start)
                }
                Some((kind, start)) if kind == "importmap" => {
                    scripts.mapped.extend(mapped_specifiers(&html[start..tag.span.start]));
                }
                _ => {}
            },
            _ => {}
        }
    }
    scripts
}

pub(super) fn title(html: &str) -> Option<String> {
    let is_title =
        |token: &Token| matches!(token, Token::StartTag(tag) if tag.name.as_slice() == b"title");
    match Tokenizer::new(html).flatten().skip_while(|token| !is_title(token)).nth(1)? {
        Token::String(text) => Some(String::from_utf8_lossy(&text).trim().to_owned()),
        _ => None,
    }
}

/// A browser ignores an import map that is not valid JSON, and so does this.
fn mapped_specifiers(json: &str) -> Vec<String> {
    let map: serde_json::Value = serde_json::from_str(json).unwrap_or_default();
    map["imports"].as_object().into_iter().flatten().map(|(key, _)| key.clone()).collect()
}
