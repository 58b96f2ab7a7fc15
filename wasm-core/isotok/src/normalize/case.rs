//! Lower case, as Python's `str.lower` has it.

use super::chars::{Char, Origin, codes, substitute};
use crate::base::unicode::properties;

/// A Σ that ends a word becomes ς.
pub fn lowercase<O: Origin>(text: &mut Vec<Char<O>>) {
    for char in text.iter_mut() {
        char.code |= u32::from(char.code.wrapping_sub('A'.into()) < 26) << 5;
    }
    let changes = |code: u32| code >= 0x80 && properties(code).changes_when_lowercased();
    substitute(text, changes, |text, at, out| {
        match char::from_u32(text[at].code)? {
            'Σ' if ends_word(text, at) => out.push('ς'.into()),
            upper => out.extend(upper.to_lowercase().map(u32::from)),
        }
        Some(1)
    });
}

fn ends_word<O>(text: &[Char<O>], at: usize) -> bool {
    fn reaches_cased(codes: impl Iterator<Item = u32>) -> bool {
        let next = codes.map(properties).find(|next| !next.is_case_ignorable());
        next.is_some_and(|next| next.is_cased())
    }
    reaches_cased(text[..at].iter().rev().map(|char| char.code))
        && !reaches_cased(codes(&text[at + 1..]))
}
