//! What a character is to `tokenizers`, whose tables stop at about Unicode 9. To those, a newer
//! mark is no mark, and a newer symbol has no normal form but itself.

use wide::u8x16;

use super::bits::positions;
use super::tables::tokenizers::{FLAGS, SCRIPTS};
use super::tables::{in_runs, spell_out};
use super::text::{Text, first_code};
use super::vector::matches_nibbles;

static BASIC_PLANE: [u8; 0x10000] = spell_out(&FLAGS);

/// For each normal form, a bitmap of the lead bytes of UTF-8 that may start an unstable character.
/// Byte `0xc0 + n` is bit `n / 16` of entry `n % 16`. All bytes from 0xf0 on are in it.
static FIRST_BYTES: [[u8; 16]; 4] = {
    let (mut bytes, mut step) = ([[0b1000; 16]; 4], 0);
    while step < 4 * 0x10000 {
        let (flag, code) = (step % 4, step / 4);
        if code >= 0x80 && BASIC_PLANE[code] >> flag & 1 != 0 {
            let first = if code < 0x800 { code >> 6 } else { 32 + (code >> 12) };
            bytes[flag][first % 16] |= 1 << (first / 16);
        }
        step += 1;
    }
    bytes
};

#[derive(Clone, Copy)]
pub enum CharFlag {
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
pub fn has(code: impl Into<u32>, flag: CharFlag) -> bool {
    let code = code.into();
    let flags = BASIC_PLANE.get(code as usize).copied().unwrap_or_else(|| in_runs(&FLAGS, code));
    flags >> flag as u8 & 1 != 0
}

/// Where the next character with this `Unstable…` flag starts. Most scripts have none, which their
/// lead bytes show, so `is_it` is asked about only a few characters.
pub fn find_unstable(
    text: &[u8],
    at: usize,
    flag: CharFlag,
    is_it: impl Fn(u32) -> bool,
) -> Option<usize> {
    let by_low = u8x16::from(FIRST_BYTES[flag as usize]);
    let by_high = u8x16::from([0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 2, 4, 8]);
    let suspects = |bytes| u64::from(matches_nibbles(bytes, [by_low, by_high]));
    (at..text.len()).step_by(64).find_map(|start| {
        // Past the end, this reads zeros.
        let [a, b, c, d] = bytemuck::cast(Text::new(text, text.len()).load::<64>(start));
        let bits = suspects(a) | suspects(b) << 16 | suspects(c) << 32 | suspects(d) << 48;
        positions(bits).map(|bit| start + bit).find(|&at| is_it(first_code(&text[at..]).0))
    })
}

/// A number for the character's script. A space has none, and kana count as Han.
pub fn script(code: u32) -> Option<u8> {
    Some(in_runs(&SCRIPTS, code)).filter(|&script| script != 0)
}
