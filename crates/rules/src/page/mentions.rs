//! The addresses that a served file has in it. This reads text and runs nothing, so it takes whatever
//! stands between two quotes for one, and an address that code completes for a pattern.

use super::resolve;

/// Anything longer is code between two strings.
const LONGEST_BYTES: usize = 512;

/// Paths from the game's folder.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Mention {
    Path(String),
    Pattern { start: String, end: String },
}

/// `bases` are the paths of the files that an address in `text` may start from.
pub(super) fn mentions(text: &str, is_markup: bool, bases: &[&str]) -> Vec<Mention> {
    let mut found = Vec::new();
    let mut note = |address: &str, is_added_to: bool| {
        if address.len() <= LONGEST_BYTES && !address.contains('\n') {
            found.extend(bases.iter().filter_map(|base| mention(base, address, is_added_to)));
        }
    };
    // One sort of quote at a time, since a name may have another in it.
    for quote in ['"', '\'', '`'] {
        let following = text.split(quote).skip(2);
        for (address, code) in text.split(quote).skip(1).zip(following) {
            note(address, code.trim_start().starts_with('+'));
        }
    }
    if is_markup {
        let unquoted = text.match_indices(['(', '=']).map(|(at, _)| &text[at + 1..]);
        unquoted
            .filter_map(|rest| rest.split([')', '>', ' ', '\n', '"', '\'']).next())
            .for_each(|it| note(it, false));
    }
    found
}

fn mention(base: &str, address: &str, is_added_to: bool) -> Option<Mention> {
    let (start, end) = match address.split_once("${") {
        Some((start, rest)) => (start, super::path_of(rest.rsplit_once('}')?.1)),
        None if is_added_to || address.ends_with('/') => (address, ""),
        None => return resolve(base, address).map(Mention::Path),
    };
    if start.contains(['?', '#']) {
        return resolve(base, start).map(Mention::Path);
    }
    // A pattern has to say more than that some file is JSON.
    let start = match start.trim_start_matches(['.', '/']) {
        "" if end.starts_with('/') && end.contains('.') => String::new(),
        own if own.contains('/') || (!own.is_empty() && end.contains('.')) => resolve(base, start)?,
        _ => return None,
    };
    Some(Mention::Pattern { start, end: end.to_owned() })
}
