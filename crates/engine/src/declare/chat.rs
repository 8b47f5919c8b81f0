//! Declaring `chat`.

use serde_json::{Value, json};

use super::additions::{Additions, field};
use super::json::{Node, Result};
use crate::limits::CHAT_CHARS;
use crate::schema::talk::Chat;

/// Each has what those before it have.
const MODES: [&str; 4] = ["off", "emotes", "lines", "text"];
const EMOTES: [&str; 6] = ["👍", "😀", "😮", "😢", "🎉", "👋"];
const LINES: [&str; 8] =
    ["Hello!", "Yes", "No", "Thanks!", "Sorry!", "Help!", "Well played!", "Good game!"];
const MOST_CANNED: usize = 64;

/// Returns what a page needs to know too.
pub(super) fn expand(to: &mut Additions) -> Result<(Option<Chat>, Value)> {
    let node = to.game.get("chat");
    let mode = if node.value.is_object() { node.get("mode") } else { node.clone() };
    let name = if mode.value.is_null() { Some("lines") } else { mode.value.as_str() };
    let Some(level) = MODES.iter().position(|known| Some(*known) == name) else {
        return mode.expected("'off', 'emotes', 'lines' or 'text'");
    };
    if node.value.is_object() {
        node.only(&["mode", "emotes", "lines", "filter", "blocked"])?;
    }
    let canned = |key: &str, usual: &[&str], from: usize| {
        let list = node.get(key).given().map_or(Ok(usual.to_vec()), |given| texts(&given))?;
        Ok(Vec::from_iter(list.into_iter().filter(|_| level >= from).map(String::from)))
    };
    let (emotes, lines) = (canned("emotes", &EMOTES, 1)?, canned("lines", &LINES, 2)?);
    let shape = json!({ "mode": MODES[level], "emotes": emotes, "lines": lines });
    if level == 0 {
        return Ok((None, shape));
    }

    let mut blocked = Vec::new();
    for item in node.get("blocked").items()? {
        if item.text()?.is_empty() || !item.text()?.chars().all(char::is_alphanumeric) {
            return item.expected("one word, of letters and digits");
        }
        blocked.push(item.text()?.to_lowercase());
    }
    let filters = node.get("filter").flag()? || node.get("filter").value.is_null();
    let args = json!({ "text": { "type": "text", "max": CHAT_CHARS }, "team": field("bit") });
    let command = to.add("chat", ("commands", "$chat"), args)?;
    Ok((Some(Chat { command, emotes, lines, takes_text: level == 3, filters, blocked }), shape))
}

fn texts<'j>(node: &Node<'j>) -> Result<Vec<&'j str>> {
    for item in node.items()? {
        let text = item.text()?;
        if text.trim() != text || !crate::is_one_line(text, CHAT_CHARS as usize) {
            return item.expected(format!(
                "one line of 1 to {CHAT_CHARS} characters, with no space at its ends"
            ));
        }
    }
    if node.items()?.len() > MOST_CANNED {
        return node.error(format!("may list at most {MOST_CANNED}"));
    }
    node.names()
}
