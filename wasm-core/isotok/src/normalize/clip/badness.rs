//! ftfy's test for mojibake: a few dozen unlikely sequences of characters.
//!
//! All are matched at once by shift-and. Each position of each sequence is one bit, and `POSITIONS`
//! has the bits that a character can take. A match moves up a bit per character, until `LAST`.

use crate::base::tables::badness::{FIRST, FIRST_AT_START, LAST, POSITIONS, WORD};
use crate::base::tables::{in_runs, spell_out};
use crate::base::unicode::{CharClass, class};

static LATIN_1: [u128; 256] = spell_out(&POSITIONS);

/// Python's `\w`.
fn is_word(code: u32) -> bool {
    class(code).is_letter() || class(code) == CharClass::Number || code == u32::from('_')
}

pub fn is_bad(codes: impl Iterator<Item = u32>) -> bool {
    let mut next = FIRST | FIRST_AT_START;
    for code in codes {
        let mut matched =
            next & LATIN_1.get(code as usize).copied().unwrap_or_else(|| in_runs(&POSITIONS, code));
        if next & WORD != 0 && is_word(code) {
            matched |= WORD;
        }
        if matched & LAST != 0 {
            return true;
        }
        next = matched << 1 | FIRST;
    }
    false
}
