//! What llama.cpp does to a text for BERT. It goes character by character, and keeps only the first
//! of each one's canonical decomposition: "é" becomes "e", but an accent that stands alone stays.

use unicode_normalization::char::decompose_canonical;

use super::Output;
use super::simple::is_chinese;
use crate::base::error::Result;
use crate::base::limits::Work;
use crate::base::spans::span;
use crate::base::tables::in_runs;
use crate::base::tables::unicode::{CATEGORIES, CATEGORY_NAMES};
use crate::base::text::codes;
use crate::base::unicode::{CharClass, class, is_space};
use crate::definition::sentencepiece::SPACE;

enum Treatment {
    Kept,
    Dropped,
    /// It is a word of its own.
    Apart,
}

fn treatment(char: char) -> Treatment {
    let code = u32::from(char);
    match char {
        '\u{fffd}' => Treatment::Dropped,
        _ if char.is_ascii_punctuation() || is_chinese(code) => Treatment::Apart,
        _ if class(code) != CharClass::Other => Treatment::Kept,
        _ => match CATEGORY_NAMES[usize::from(in_runs(&CATEGORIES, code))] {
            names if names.ends_with("punct assigned") => Treatment::Apart,
            names if names.ends_with(" assigned other c") => Treatment::Dropped,
            _ => Treatment::Kept,
        },
    }
}

/// Writes the words in lower case, with spaces between them.
#[inline(never)]
pub fn bert(text: &[u8], out: &mut Output, work: &mut Work) -> Result<()> {
    work.spend(text.len())?;
    for (code, bytes) in codes(text) {
        let (given, origin) = (char::from_u32(code).unwrap_or_default(), span(bytes));
        if given.is_ascii_alphanumeric() || is_space(code) {
            out.push(if is_space(code) { ' ' } else { given.to_ascii_lowercase() }, origin);
            continue;
        }
        let mut first = None;
        decompose_canonical(given, |part| _ = first.get_or_insert(part));
        let char = first.unwrap_or(given);
        let lower = char.to_lowercase().next().unwrap_or(char);
        // The next stage puts this before each word, unless it is there already.
        let needs_prefix = char == SPACE && out.bytes.last().is_none_or(|&last| last == b' ');
        match treatment(char) {
            Treatment::Dropped => {}
            Treatment::Apart => [' ', lower, ' '].into_iter().for_each(|it| out.push(it, origin)),
            Treatment::Kept => (0..=u8::from(needs_prefix)).for_each(|_| out.push(lower, origin)),
        }
    }
    Ok(())
}
