//! What a character is to `tokenizers`, whose tables stop at about Unicode 9. To those, a newer
//! mark is no mark, and a newer symbol has no normal form but itself.

use super::tables::tokenizers::{FLAGS, SCRIPTS};
use super::tables::{in_runs, spell_out};

static BASIC_PLANE: [u8; 0x10000] = spell_out(&FLAGS);

#[derive(Clone, Copy)]
pub enum Flag {
    /// This normal form may change the character, or join it to the one before it.
    UnstableInNfc,
    UnstableInNfd,
    UnstableInNfkc,
    UnstableInNfkd,
    Mark,
    NonspacingMark,
    /// BERT's `clean_text` drops it.
    Control,
    /// Unicode's punctuation, and the other ASCII symbols.
    Punctuation,
}

#[inline]
pub fn has(code: impl Into<u32>, flag: Flag) -> bool {
    let code = code.into();
    let flags = BASIC_PLANE.get(code as usize).copied().unwrap_or_else(|| in_runs(&FLAGS, code));
    flags >> flag as u8 & 1 != 0
}

/// A number for the character's script. A space has none, and kana count as Han.
pub fn script(code: u32) -> Option<u8> {
    Some(in_runs(&SCRIPTS, code)).filter(|&script| script != 0)
}
