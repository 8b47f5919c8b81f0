//! Finds the tags, the scripts and the title of an HTML file, and edits it.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use html5gum::{DefaultEmitter, Token, Tokenizer};

/// A start tag.
pub(super) struct Tag {
    pub name: String,
    attributes: BTreeMap<String, String>,
    pub span: Range<usize>,
    /// The bytes between it and its end tag, if no other tag comes first.
    pub text: Range<usize>,
}

impl Tag {
    pub fn get(&self, attribute: &str) -> Option<&str> {
        self.attributes.get(attribute).map(|value| value.trim())
    }

    /// Whether `word` is one of the attribute's, in any case.
    pub fn has(&self, attribute: &str, word: &str) -> bool {
        let mut words = self.get(attribute).unwrap_or_default().split_ascii_whitespace();
        words.any(|other| other.eq_ignore_ascii_case(word))
    }

    pub fn is_script(&self, kind: &str) -> bool {
        self.name == "script" && self.has("type", kind)
    }

    /// Its HTML, with another value for one of its attributes.
    pub fn with(&self, attribute: &str, value: &str) -> String {
        let attributes = self.attributes.iter().map(|(name, own)| {
            let value = if name == attribute { value } else { own };
            format!(" {name}=\"{}\"", value.replace('&', "&amp;").replace('"', "&quot;"))
        });
        format!("<{}{}>", self.name, String::from_iter(attributes))
    }
}

pub(super) fn tags(html: &str) -> Vec<Tag> {
    let mut emitter = DefaultEmitter::<usize>::new_with_span();
    emitter.naively_switch_states(true);
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    let (mut tags, mut is_open) = (Vec::new(), false);
    for Ok(token) in Tokenizer::new_with_emitter(html, emitter) {
        match token {
            Token::StartTag(tag) => {
                let attributes =
                    tag.attributes.iter().map(|(name, value)| (text(name), text(value)));
                tags.push(Tag {
                    name: text(&tag.name),
                    attributes: attributes.collect(),
                    span: tag.span.start..tag.span.end,
                    text: tag.span.end..tag.span.end,
                });
                is_open = true;
            }
            Token::EndTag(end) if std::mem::take(&mut is_open) => {
                tags.last_mut().expect("one is open").text.end = end.span.start;
            }
            _ => {}
        }
    }
    tags
}

/// `html` with each range replaced. The ranges do not overlap.
pub(super) fn edited(html: &str, mut edits: Vec<(Range<usize>, String)>) -> String {
    // Last first, so that the ranges of the earlier ones stay true.
    edits.sort_by_key(|(range, _)| Reverse((range.start, range.end)));
    let mut html = html.to_owned();
    edits.into_iter().for_each(|(range, new)| html.replace_range(range, &new));
    html
}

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
    let mut scripts = Scripts::default();
    for tag in tags(html).into_iter().filter(|tag| tag.name == "script") {
        match tag.get("src").map(str::to_owned) {
            Some(src) if tag.is_script("module") => scripts.linked.push((src, tag.span)),
            Some(src) => scripts.classic.push((src, tag.span)),
            None if tag.is_script("module") => scripts.inline.push(tag.text),
            None if tag.is_script("importmap") => {
                scripts.mapped.extend(mapped_specifiers(&html[tag.text]));
            }
            None => {}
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
