//! What the cache holds for a piece: 16 bytes as its key, and 16 bytes for its ids.

use bytemuck::cast;
use wide::{i16x8, i32x4, u8x16, u32x4};

use crate::limits::ID_BITS;
use crate::seed::Seed;

pub const LONGEST_KEY: usize = 16;

/// A piece's bytes inverted, then zeros. No text holds the byte 0xff, so that tells the length too.
/// A longer piece's key starts with a zero.
pub type Key = u32x4;

/// Up to four ids, or else the place of more. Their count lies above the last word's id.
pub type Value = u32x4;
/// Leaves a spare bit above each id, which callers may use.
const COUNT_SHIFT: u32 = ID_BITS + 1;
pub const MOST_IDS: usize = (u32::MAX >> COUNT_SHIFT) as usize;

/// For each length, the bytes that belong to the key.
static KEPT: [[u8; 16]; LONGEST_KEY + 2] = {
    let mut kept = [[0; 16]; LONGEST_KEY + 2];
    let mut len = 1;
    while len <= LONGEST_KEY {
        kept[len] = (u128::MAX >> (128 - 8 * len)).to_le_bytes();
        len += 1;
    }
    kept[len] = (u128::MAX << 8).to_le_bytes();
    kept
};

/// For a long piece, this is a key that nothing is stored under.
#[inline(always)]
pub fn short_key(bytes: [u8; 16], len: usize) -> Key {
    cast(!u8x16::from(bytes) & u8x16::from(KEPT[len.min(LONGEST_KEY + 1)]))
}

pub fn long_key(len: usize, hash: u64) -> Key {
    cast([((len as u64) << 8).to_le(), hash])
}

#[inline(always)]
pub fn same(a: Key, b: Key) -> bool {
    cast::<_, u8x16>(a ^ b) == u8x16::ZERO
}

#[inline(always)]
pub fn value(words: u32x4, count: usize) -> Value {
    let kept = u32x4::from([0, 1, 2, 3]).simd_lt(u32x4::splat(count as u32));
    words & kept | u32x4::from([0, 0, 0, (count as u32) << COUNT_SHIFT])
}

#[inline(always)]
pub fn count(value: &Value) -> usize {
    (value.as_array()[3] >> COUNT_SHIFT) as usize
}

/// Those past the count are arbitrary.
#[inline(always)]
pub fn four_ids(value: &Value) -> [u32; 4] {
    (*value & u32x4::splat((1 << COUNT_SHIFT) - 1)).to_array()
}

/// Hashes keys by a dot product with secret weights, which is one instruction. The high bits of a
/// hash are mixed best.
#[derive(Clone, Copy, Default)]
pub struct KeyHasher(i16x8);

impl KeyHasher {
    const SPREAD: i32 = 0x9e37_79b1_u32 as i32;

    pub fn new(seed: &mut Seed) -> Self {
        Self([0; 8].map(|_| seed.key() as i16 & 0x3fff | 0x4000).into())
    }

    #[inline(always)]
    pub fn hash(self, key: Key) -> u32 {
        self.0.dot(cast(key)).reduce_add().wrapping_mul(Self::SPREAD) as u32
    }

    #[inline(always)]
    pub fn hash_four(self, keys: [Key; 4]) -> u32x4 {
        let [a, b, c, d] = keys.map(|key| self.0.dot(cast(key)));
        let fold = |x: i32x4, y: i32x4| x.interleave_low(y) + x.interleave_high(y);
        cast(fold(fold(a, c), fold(b, d)) * Self::SPREAD)
    }
}
