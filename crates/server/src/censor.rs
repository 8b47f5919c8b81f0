//! The word filter of typed chat.

use rustrict::{Censor, Type};

/// No text that reaches the filter has it, since it is a control character.
const MARK: char = '\u{1}';

pub(crate) fn censor(text: &str) -> String {
    let mut censor = Censor::from_str(text);
    let marked = censor
        .with_censor_replacement(MARK)
        .with_censor_first_character_threshold(Type::ANY)
        .censor();
    // The library takes the accents off all that it reads, so its text is used only where it must be.
    let words = |text| Vec::from_iter(str::split(text, ' '));
    let (given, starred) = (words(text), words(&marked));
    let pairs = given.iter().zip(&starred);
    let kept = pairs.map(|(given, starred)| if starred.contains(MARK) { *starred } else { *given });
    match marked.contains(MARK) {
        false => text.into(),
        true if given.len() == starred.len() => Vec::from_iter(kept).join(" ").replace(MARK, "*"),
        true => marked.replace(MARK, "*"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn foul_words_are_starred_and_all_else_is_left_as_typed() {
        for (typed, shown) in [
            ("oh shit", "oh ****"),
            ("très bien, Sh1t café", "très bien, **** café"),
            ("Scunthorpe class assassin", "Scunthorpe class assassin"),
            ("Țară, ősz, 愛, नमस्ते 👩‍🚀", "Țară, ősz, 愛, नमस्ते 👩‍🚀"),
        ] {
            assert_eq!(censor(typed), shown);
        }
    }
}
