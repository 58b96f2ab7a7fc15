//! Python's classes of characters, and its changes of case.

use unicode_general_category::{GeneralCategory::*, get_general_category as category};

use super::{Result, Text};
use crate::meter;

pub fn is_space(char: char) -> bool {
    char.is_whitespace() || ('\x1c'..='\x1f').contains(&char)
}

pub fn is_line_break(char: char) -> bool {
    matches!(char, '\n'..='\r' | '\x1c'..='\x1e' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

pub fn is_printable(char: char) -> bool {
    char == ' '
        || !is_space(char) && !matches!(category(char), Control | Format | PrivateUse | Unassigned)
}

pub fn is_alpha(char: char) -> bool {
    matches!(
        category(char),
        UppercaseLetter | LowercaseLetter | TitlecaseLetter | ModifierLetter | OtherLetter
    )
}

pub fn is_decimal(char: char) -> bool {
    category(char) == DecimalNumber
}

/// Decimal digits, and raised, lowered or circled ones.
pub fn is_digit(char: char) -> bool {
    is_decimal(char)
        || matches!(char, '²' | '³' | '¹' | '⁰' | '⁴'..='⁹' | '₀'..='₉' | '①'..='⑨' | '⑴'..='⑼')
        || matches!(char, '⒈'..='⒐' | '⓪' | '⓵'..='⓽' | '⓿' | '❶'..='❾' | '➀'..='➈' | '➊'..='➒')
}

pub fn is_numeric(char: char) -> bool {
    matches!(category(char), DecimalNumber | LetterNumber | OtherNumber)
        || "零一二三四五六七八九十百千万萬亿億兆".contains(char)
}

pub fn is_alphanumeric(char: char) -> bool {
    is_alpha(char) || is_numeric(char)
}

/// The ASCII digit of the same value, such as `3` for `٣`, or `char` itself if it is no digit.
/// Unicode has each script's digits in a row from 0 to 9, so the digits just before `char` tell its
/// value.
pub fn ascii_digit(char: char) -> char {
    match ('\0'..=char).rev().take_while(|&before| is_decimal(before)).count() {
        0 => char,
        count => (b'0' + ((count - 1) % 10) as u8).into(),
    }
}

pub fn is_title(char: char) -> bool {
    category(char) == TitlecaseLetter
}

pub fn is_cased(char: char) -> bool {
    char.is_lowercase() || char.is_uppercase() || is_title(char)
}

#[derive(Clone, Copy)]
pub enum Case {
    Lower,
    Upper,
    Title,
    Folded,
}

fn write_title(char: char, out: &mut String) {
    let shifted = |code: u32| char::from_u32(code).unwrap_or(char);
    match char {
        // Digraphs come in threes: upper, title and lower.
        'Ǆ'..='ǌ' => out.push(shifted('ǅ' as u32 + (char as u32 - 'Ǆ' as u32) / 3 * 3)),
        'Ǳ'..='ǳ' => out.push('ǲ'),
        // Georgian has no capitals at the start of a word.
        'ა'..='ჿ' => out.push(char),
        // Greek letters keep the iota under them.
        'ᾀ'..='ᾯ' => out.push(shifted(char as u32 | 8)),
        'ᾳ' | 'ῃ' | 'ῳ' | 'ᾼ' | 'ῌ' | 'ῼ' => out.push(shifted(char as u32 & !15 | 12)),
        _ => {
            let mut upper = char.to_uppercase();
            out.extend(upper.next());
            out.extend(upper.flat_map(char::to_lowercase));
        }
    }
}

/// Changes each character to the case that `choose(previous character, character)` gives.
pub fn change_case(
    text: &Text,
    mut choose: impl FnMut(Option<char>, char) -> Case,
) -> Result<Text> {
    meter::spend(if text.is_ascii() { text.len() / 2 } else { 2 * text.len() })?;
    // `Σ` becomes `ς` at the end of a word and `σ` elsewhere. A single character cannot show which,
    // so the sigmas are taken in turn from a lower-cased copy of the whole text.
    let lowered = if text.contains('Σ') { text.to_lowercase() } else { String::new() };
    let mut sigmas = lowered.chars().filter(|char| matches!(char, 'σ' | 'ς'));
    let mut before = None;
    text.map_chars(|char, out| {
        let sigma = if matches!(char, 'Σ' | 'σ' | 'ς') { sigmas.next() } else { None };
        match choose(before.replace(char), char) {
            Case::Lower if sigma.is_some() => out.extend(sigma),
            Case::Lower => out.extend(char.to_lowercase()),
            Case::Upper => out.extend(char.to_uppercase()),
            Case::Title => write_title(char, out),
            Case::Folded if char == 'ı' => out.push(char),
            Case::Folded => out.extend(
                char.to_lowercase().flat_map(char::to_uppercase).flat_map(char::to_lowercase),
            ),
        }
    })
}
