//! What several scans do to vectors of sixteen bytes.

use wide::{i8x16, u8x16, u16x8};

/// A bit for each of 64 bytes, set where the result of `test` has the byte's top bit set.
#[inline(always)]
pub fn bitmask(vectors: [i8x16; 4], test: impl Fn(i8x16) -> i8x16) -> u64 {
    let bits = |index: usize| u64::from(test(vectors[index]).to_bitmask()) << (16 * index);
    bits(0) | bits(1) | bits(2) | bits(3)
}

/// Tests sixteen bytes for membership in a set, with two table look-ups. The bit for a byte is set
/// if `by_low[byte % 16] & by_high[byte / 16]` is not zero.
#[inline(always)]
pub fn matches_nibbles(bytes: u8x16, [by_low, by_high]: [u8x16; 2]) -> u16 {
    let shifted: u8x16 = bytemuck::cast(bytemuck::cast::<_, u16x8>(bytes) >> 4);
    let [low, high] = [bytes, shifted].map(|bits| bits & u8x16::splat(15));
    let both = by_low.shuffle_zeroing(low) & by_high.shuffle_zeroing(high);
    !both.simd_eq(u8x16::ZERO).to_bitmask() as u16
}

/// Changes only ASCII letters.
#[inline(always)]
pub fn lowercase(bytes: i8x16) -> i8x16 {
    bytes | bytes.simd_gt(splat(b'A' - 1)) & bytes.simd_lt(splat(b'Z' + 1)) & splat(0x20)
}

/// Signed, so bytes beyond ASCII compare as below all others.
#[inline(always)]
pub fn splat(byte: u8) -> i8x16 {
    i8x16::splat(byte as i8)
}
