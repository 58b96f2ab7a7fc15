//! A slot of the cache is 32 bytes: up to 16 bytes as the key, and up to four ids.

use bytemuck::cast;
use wide::{i16x8, i32x4, u8x16, u32x4};

use crate::seed::Seed;

pub const LONGEST_KEY: usize = 16;

/// A piece's bytes inverted, then zeros. No text holds the byte 0xff, so that tells the length too.
/// A long piece has a zero byte, its length and its hash instead.
pub type Key = u8x16;
pub const FREE: Key = u8x16::ZERO;

/// Four ids, with `INLINE` and their count above the last; or else a place in the arenas.
pub type Value = u32x4;
const COUNT_SHIFT: u32 = 24;
const INLINE: u32 = 1 << (COUNT_SHIFT - 1);

#[derive(Clone, Copy, Default)]
#[repr(C, align(32))]
pub struct Entry {
    pub key: Key,
    pub value: Value,
}

/// For each length, the bytes that belong to the key. A longer piece keeps none.
static KEPT: [[u8; 16]; LONGEST_KEY + 2] = {
    let mut kept = [[0; 16]; LONGEST_KEY + 2];
    let mut len = 1;
    while len <= LONGEST_KEY {
        kept[len] = (u128::MAX >> (128 - 8 * len)).to_le_bytes();
        len += 1;
    }
    kept
};

#[inline(always)]
pub fn short_key(bytes: [u8; 16], len: usize) -> Key {
    !u8x16::from(bytes) & u8x16::from(KEPT[len.min(LONGEST_KEY + 1)])
}

pub fn long_key(len: usize, hash: u64) -> Key {
    cast([((len as u64) << 8).to_le(), hash])
}

impl Entry {
    /// Whether this holds `key`, with its ids inline.
    #[inline(always)]
    pub fn answers(&self, key: Key) -> bool {
        let in_arena = !self.value & u32x4::from([0, 0, 0, INLINE]);
        (self.key ^ key) | cast::<_, Key>(in_arena) == FREE
    }
}

/// `ids` are four at most.
#[inline]
pub fn inline(ids: &[u32]) -> Value {
    let mut value: [u32; 4] = std::array::from_fn(|index| ids.get(index).copied().unwrap_or(0));
    value[3] |= INLINE | (ids.len() as u32) << COUNT_SHIFT;
    value.into()
}

/// Always stores four ids, and returns how many of them count.
#[inline(always)]
pub fn store_inline(value: &Value, out: &mut [u32]) -> usize {
    out[..4].copy_from_slice(&(*value & u32x4::splat(INLINE - 1)).to_array());
    (value.as_array()[3] >> COUNT_SHIFT) as usize
}

/// Hashes keys by a dot product with secret weights, which is one instruction.
#[derive(Clone, Copy, Default)]
pub struct KeyHasher(i16x8);

impl KeyHasher {
    const SPREAD: i32 = 0x9e37_79b1_u32 as i32;
    /// Only the high bits of a product are well mixed.
    const SHIFT: u32 = 32 - super::MOST_BITS;

    pub fn new(seed: &mut Seed) -> Self {
        Self([0; 8].map(|_| seed.key() as i16 & 0x3fff | 0x4000).into())
    }

    #[inline(always)]
    pub fn hash(self, key: Key) -> usize {
        let sum = self.0.dot(cast(key)).reduce_add();
        (sum.wrapping_mul(Self::SPREAD) as u32 >> Self::SHIFT) as usize
    }

    #[inline(always)]
    pub fn hash_four(self, keys: [Key; 4]) -> [u32; 4] {
        let [a, b, c, d] = keys.map(|key| self.0.dot(cast(key)));
        let fold = |x: i32x4, y: i32x4| x.interleave_low(y) + x.interleave_high(y);
        (cast::<_, u32x4>(fold(fold(a, c), fold(b, d)) * Self::SPREAD) >> Self::SHIFT).to_array()
    }
}
