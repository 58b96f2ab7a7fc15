//! Reads and compares the text that a template prints around the messages.
//!
//! Such text is compared in units: a marker, a word, a number or any other character. So
//! `<|assistant|>` and `<|action|>` have no start in common. All numbers are equal, since templates
//! count their turns: `[Round 9]` and `[Round 10]` are the same header.

use std::ops::Range;

use crate::chat::messages::ASSISTANT_ROLES;
use crate::errors::in_template;
use crate::meter;
use isotok_shared::error::Result;

const LONGEST_MARKER: usize = 64;
pub const LONGEST_HEADER: usize = 256;

/// A unit may be a single byte, and a text is gone through a few times.
const STEPS_PER_BYTE: usize = 2;

/// Pays for going through `text` unit by unit.
pub fn spend_on(text: &str) -> Result<()> {
    meter::spend(1 + STEPS_PER_BYTE * text.len()).map_err(in_template)
}

/// The marker that `text` starts with, such as `<|im_end|>` or `[/INST]`. The module has no
/// vocabulary, so it goes by looks.
pub fn marker_at(text: &str) -> Option<&str> {
    let (close, is_inside): (_, fn(&u8) -> bool) = match text.as_bytes().first()? {
        b'<' => (b'>', |byte| !b"<> \n".contains(byte)),
        b'[' => (b']', |byte| byte.is_ascii_alphabetic() || b"/_|".contains(byte)),
        _ => return None,
    };
    let inside = text.bytes().skip(1).take(LONGEST_MARKER).take_while(is_inside).count();
    (inside > 0 && text.as_bytes().get(1 + inside) == Some(&close)).then(|| &text[..inside + 2])
}

/// Each unit of `text`, with its offset.
pub fn units(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let (start, rest) = (at, &text[at..]);
        let row = |test: fn(&u8) -> bool| rest.bytes().take_while(test).count();
        at += match rest.chars().next()? {
            'a'..='z' | 'A'..='Z' => row(u8::is_ascii_alphabetic),
            '0'..='9' => row(u8::is_ascii_digit),
            other => marker_at(rest).map_or(other.len_utf8(), str::len),
        };
        Some((start, &text[start..at]))
    })
}

/// The span of each marker in `text`.
pub fn markers(text: &str) -> impl Iterator<Item = Range<usize>> {
    units(text).filter_map(|(at, unit)| Some(at..at + marker_at(unit)?.len()))
}

pub fn is_blank(text: &str) -> bool {
    text.trim_start().is_empty()
}

/// Whether `text` has a marker or a word, and so is unlikely to match other text by chance.
pub fn is_telling(text: &str) -> bool {
    units(text).any(|(_, unit)| unit.len() > 2)
}

fn is_same(one: &str, other: &str) -> bool {
    let is_number = |unit: &str| unit.starts_with(|char: char| char.is_ascii_digit());
    one.eq_ignore_ascii_case(other) || is_number(one) && is_number(other)
}

/// The lengths in `one` and in `other` of the units that both start with.
pub fn shared_start(one: &str, other: &str) -> [usize; 2] {
    let pairs = units(one).zip(units(other)).take_while(|(a, b)| is_same(a.1, b.1));
    pairs.last().map_or([0, 0], |(a, b)| [a.0 + a.1.len(), b.0 + b.1.len()])
}

/// The length in `one` of the units that both texts end with.
pub fn shared_end(one: &str, other: &str) -> usize {
    let [ones, others] = [one, other].map(|text| Vec::from_iter(units(text).map(|unit| unit.1)));
    let pairs = ones.iter().rev().zip(others.iter().rev());
    pairs.take_while(|(a, b)| is_same(a, b)).map(|(a, _)| a.len()).sum()
}

/// Finds the longest start of `needle` that `text` holds. Returns its length in `needle` and its
/// end in `text`.
pub fn find_start(needle: &str, text: &str) -> Result<[usize; 2]> {
    let Some((_, first)) = units(needle).next() else { return Ok([0, 0]) };
    spend_on(text)?;
    let mut best = [0, 0];
    for (at, _) in units(text).filter(|(_, unit)| is_same(unit, first)) {
        let [in_needle, in_text] = shared_start(needle, &text[at..]);
        // The comparison has also read the unit of `needle` that differs.
        let differing = units(&needle[in_needle..]).next().map_or(0, |(_, unit)| unit.len());
        meter::spend(4 + in_needle + in_text + differing).map_err(in_template)?;
        if in_needle > best[0] {
            best = [in_needle, at + in_text];
        }
    }
    Ok(best)
}

/// The last bytes of `text`: enough for any header, however long the text is.
pub fn ending(text: &str) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(LONGEST_HEADER))..]
}

/// Whether `text` opens a turn of one of `roles`, as `<|im_start|>assistant` and
/// `<|CHATBOT_TOKEN|>` do. `</assistant>` and `<|assistant_end|>` do not.
pub fn opens_turn_of(text: &str, roles: &[&str]) -> bool {
    let has = |unit: &str, word: &str| {
        unit.as_bytes().windows(word.len()).any(|it| it.eq_ignore_ascii_case(word.as_bytes()))
    };
    units(text).any(|(_, unit)| {
        roles.iter().any(|role| has(unit, role)) && !has(unit, "/") && !has(unit, "end")
    })
}

pub fn names_assistant(text: &str) -> bool {
    opens_turn_of(text, &ASSISTANT_ROLES)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::fill_meter;

    #[test]
    fn a_marker_is_one_unit() {
        let found = Vec::from_iter(units("<a|b>hi 12[/X][]< é>").map(|unit| unit.1));
        assert_eq!(found, ["<a|b>", "hi", " ", "12", "[/X]", "[", "]", "<", " ", "é", ">"]);
        assert_eq!(shared_start("\n<|assistant|>", "\n<|action|>"), [1, 1]);
        assert_eq!(shared_end("<a_x>\n", "<b_x>\n"), 1);
    }

    #[test]
    fn all_numbers_are_equal() {
        assert_eq!(shared_start("Round 9: a", "Round 10: b"), [9, 10]);
    }

    #[test]
    fn the_longest_start_is_found() {
        fill_meter();
        assert_eq!(find_start("<s>b c", "<s>a<s>b!").unwrap(), [4, 8]);
    }

    #[test]
    fn a_marker_that_closes_a_turn_does_not_name_its_role() {
        let named = ["<|CHATBOT_TOKEN|>", "Assistant:", "</assistant>", "<|assistant_end|>"];
        assert_eq!(named.map(names_assistant), [true, true, false, false]);
    }
}
