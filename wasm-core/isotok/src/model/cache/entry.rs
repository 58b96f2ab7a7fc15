//! What the cache holds for a piece: 16 bytes as its key, and 16 bytes for its ids.

use bytemuck::cast;
use wide::{i8x16, i16x8, i32x4, u8x16, u32x4};

use crate::base::limits::ID_BITS;
use crate::base::seed::Seed;

pub const LONGEST_KEY: usize = 15;

/// A piece of up to 15 bytes is its own key: its bytes inverted, then zeros. No text holds the byte
/// 0xff, so the zeros show the length. A longer piece's key is its length and a hash, after a first
/// byte of 0xfe inverted. No text holds 0xfe either, so the two kinds never meet.
pub type Key = u32x4;

/// Up to four ids, or else where in the store a longer list lies. The top bits of the fourth number
/// hold the count of ids.
pub type Value = u32x4;
/// Leaves a spare bit above each id, in which SentencePiece's segmenter marks the start of a word.
const COUNT_SHIFT: u32 = ID_BITS + 1;
pub const MOST_IDS: usize = (u32::MAX >> COUNT_SHIFT) as usize;

/// The keys of four pieces, from 16 bytes at the start of each. A long piece gets a key that is
/// never stored, so it misses. With `GAPS`, the spaces that trail a piece are left out.
#[inline(always)]
pub fn short_keys<const GAPS: bool>(bytes: [i8x16; 4], lens: u32x4) -> [Key; 4] {
    let places = i8x16::from(std::array::from_fn(|place| place as i8));
    let lens = i8x16::from_i16x16_saturate(cast([narrow([cast(lens); 2]); 2]));
    [0, 1, 2, 3].map(|piece| {
        let inside = lens.shuffle(u8x16::splat(piece as u8)).simd_gt(places);
        let gap = if GAPS { bytes[piece].simd_eq(i8x16::splat(b' ' as i8)) } else { i8x16::ZERO };
        cast(inside & !(bytes[piece] | gap))
    })
}

#[inline(always)]
pub fn is_short(key: Key) -> bool {
    cast::<_, [u8; 16]>(key)[LONGEST_KEY] == 0
}

pub fn long_key(len: usize, hash: u64) -> Key {
    cast([((len as u64) << 8 | 1).to_le(), hash])
}

/// Eight numbers in 16 bits each. One that does not fit becomes the nearest that does.
#[inline(always)]
fn narrow(two: [i32x4; 2]) -> i32x4 {
    cast(i16x8::from_i32x8_saturate(cast(two)))
}

/// A bit for each of eight keys that differs from its counterpart.
#[inline(always)]
pub fn differing(a: [Key; 8], b: [Key; 8]) -> u8 {
    // Narrowing with saturation makes all ones only of all ones.
    let two = |at: usize| narrow([at, at + 1].map(|at| cast(a[at].simd_eq(b[at]))));
    let eight: i16x8 = cast(narrow([0, 4].map(|at| narrow([two(at), two(at + 2)]))));
    !eight.simd_eq(i16x8::splat(-1)).to_bitmask() as u8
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
