//! The places at which a text can be divided without changing its ids, by the two bytes around
//! each. The shorter the pieces, the more of them the cache has seen.

use super::window;
use crate::base::text::{Text, is_continuation};

/// Two bytes that no text holds, which `loops::Words` puts around an added token's id. A text is
/// always cut before the first and after the second.
pub const BRACKETS: [u8; 2] = [0xfd, 0xfc];

pub struct Cuts {
    /// 1 where a cut is safe, at `after << 8 | before`.
    by_pair: Box<[u8; 1 << 16]>,
    /// Also cut before the last space of each run, so that only one space stays with the word.
    splits_spaces: bool,
}

impl Cuts {
    /// `is_safe` takes the bytes before and after a place between two characters.
    pub fn new(splits_spaces: bool, is_safe: impl Fn(u8, u8) -> bool) -> Self {
        let entry = |pair: u16| {
            let [before, after] = pair.to_le_bytes();
            let is_bracket = after == BRACKETS[0] || before == BRACKETS[1];
            let is_inside = is_continuation(after) || after == BRACKETS[1];
            u8::from(is_bracket || !is_inside && is_safe(before, after))
        };
        let by_pair: Box<[u8]> = (0..=u16::MAX).map(entry).collect();
        Self { by_pair: by_pair.try_into().expect("one for each pair"), splits_spaces }
    }

    /// Whether a cut between these two bytes is safe.
    pub fn is_between(&self, before: u8, after: u8) -> bool {
        self.by_pair[usize::from(u16::from_le_bytes([before, after]))] != 0
    }

    /// A bit for each of the 64 bytes from `at` on, set if it starts a piece. Bit 0 means nothing.
    #[inline(always)]
    pub fn starts(&self, text: Text, at: usize) -> u64 {
        let (bytes, mut starts) = (text.load::<65>(at), 0);
        for eighth in 0..8 {
            let nine: &[u8; 9] = bytes[8 * eighth..].first_chunk().expect("there are 65");
            let bit = |at: usize| {
                self.by_pair[usize::from(u16::from_le_bytes([nine[at], nine[at + 1]]))] << at
            };
            let bits = bit(0) | bit(1) | bit(2) | bit(3) | bit(4) | bit(5) | bit(6) | bit(7);
            starts |= u64::from(bits) << (8 * eighth);
        }
        let spaces = if self.splits_spaces { window::ascii_classes(text, at)[0] } else { 0 };
        starts << 1 | spaces & !(spaces >> 1)
    }
}
