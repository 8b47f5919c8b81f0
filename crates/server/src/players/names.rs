//! Which names a player may take.

use tickroom_room::Refusal;
use tickroom_room::wire::is_player_name;
use unicode_normalization::UnicodeNormalization;
use unicode_security::skeleton;

/// They would let a player pass for whoever runs the game.
const RESERVED: &str =
    "admin administrator developer moderator official owner server staff support system tickroom";

/// A name as it is kept, unless it is no name at all.
pub(crate) fn tidy(name: &str) -> Result<String, Refusal> {
    let name: String = name.trim().nfc().collect();
    let shows = name.chars().any(|char| !char.is_whitespace() && !is_invisible(char));
    (shows && is_player_name(&name)).then_some(name).ok_or(Refusal::BadName)
}

/// The name, tidied, if the player may take it. One that is their `own` already may be reserved.
pub(crate) fn accept(
    given: &str,
    own: Option<&str>,
    reserved: &[String],
) -> Result<String, Refusal> {
    let name = tidy(given)?;
    if own != Some(&name) {
        check(&name, reserved)?;
    }
    Ok(name)
}

/// Refuses a name in which any words in a row look like a reserved one.
fn check(name: &str, of_game: &[String]) -> Result<(), Refusal> {
    let reserved = RESERVED.split(' ').chain(of_game.iter().map(String::as_str));
    let reserved: Vec<String> =
        reserved.map(|name| words(name, char::is_alphanumeric).concat()).collect();
    // A digit may stand for a letter, as in Adm1n, or follow the word, as in Admin1.
    let is_reserved = [char::is_alphanumeric, char::is_alphabetic].into_iter().any(|is_letter| {
        let words = words(name, is_letter);
        let mut runs =
            (0..words.len()).flat_map(|first| (first..words.len()).map(move |last| first..=last));
        runs.any(|run| reserved.contains(&words[run].concat()))
    });
    if is_reserved { Err(Refusal::NameReserved) } else { Ok(()) }
}

/// Each in a form that look-alikes share.
fn words(name: &str, is_letter: fn(char) -> bool) -> Vec<String> {
    let plain: String = name.nfkc().filter(|char| !is_invisible(*char)).collect();
    let fold = |word: &str| {
        let lower = word.to_lowercase();
        let folded = skeleton(&lower).filter(|char| char.is_alphanumeric());
        folded
            .flat_map(char::to_lowercase)
            .map(|char| if char == 'l' { 'i' } else { char })
            .collect()
    };
    plain.split(|char| !is_letter(char)).filter(|word| !word.is_empty()).map(fold).collect()
}

fn is_invisible(char: char) -> bool {
    matches!(char,
        '\u{ad}' | '\u{34f}' | '\u{115f}' | '\u{1160}' | '\u{180e}' | '\u{200b}'..='\u{200d}'
        | '\u{2060}'..='\u{2064}' | '\u{2800}' | '\u{3164}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}'
        | '\u{ffa0}' | '\u{e0000}'..='\u{e01ef}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_in_any_script_pass_and_look_alikes_of_reserved_ones_do_not() {
        let verdict =
            |name: &str| tidy(name).and_then(|name| check(&name, &["Game Master".into()]));
        for name in ["Ada", "愛", "محمد", "Ελένη", "👩‍🚀", "Badminton", "Observer", "Master"]
        {
            assert_eq!(verdict(name), Ok(()), "{name}");
        }
        let reserved = [
            "ADMIN",
            "the owner",
            "Adm1n",
            "Admin42",
            "a.d.m.i.n",
            "аdmin",
            "Ａｄｍｉｎ",
            "ad\u{200b}min",
            "ádmin",
            "gamemaster",
        ];
        for name in reserved {
            assert_eq!(verdict(name), Err(Refusal::NameReserved), "{name}");
        }
        for name in ["", "  ", "\u{3164}", "a\nb", "a\u{202e}b", &"x".repeat(25)] {
            assert_eq!(verdict(name), Err(Refusal::BadName), "{name:?}");
        }
    }
}
