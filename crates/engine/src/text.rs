//! What text may stand among other people's.

/// It may neither break a line nor turn its direction.
pub fn is_one_line(text: &str, most_chars: usize) -> bool {
    let disturbs = |char: char| {
        char.is_control()
            || matches!(char, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    (1..=most_chars).contains(&text.chars().count()) && !text.chars().any(disturbs)
}
