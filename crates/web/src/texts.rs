//! Texts in a stream of numbers.

use tickroom_engine::Rows;

use crate::buffers::NUMBERS_OUT;

/// Streams a text as a length and its code points.
pub fn write_text(out: &mut Vec<f64>, text: &str) {
    out.push(text.chars().count() as f64);
    out.extend(text.chars().map(|char| f64::from(u32::from(char))));
}

pub fn read_text(stream: &mut &[f64]) -> Option<String> {
    let len = *stream.split_off_first()? as usize;
    let words = stream.split_off(..len)?.iter().map(|point| *point as u32).collect();
    Some(Rows { words, ..Rows::default() }.to_text())
}

/// Leaves a message as the output, and returns the zero that says so.
pub fn fail(message: &str) -> u32 {
    NUMBERS_OUT.with_borrow_mut(|out| {
        out.clear();
        write_text(out, message);
    });
    0
}
