//! What several scans do to vectors of sixteen bytes.

use wide::{i8x16, u8x16, u16x8, u32x4};

/// A bit for each of 64 bytes, set where the result of `test` has the byte's top bit set.
#[inline(always)]
pub fn bitmask(vectors: [i8x16; 4], test: impl Fn(i8x16) -> i8x16) -> u64 {
    let bits = |index: usize| u64::from(test(vectors[index]).to_bitmask()) << (16 * index);
    bits(0) | bits(1) | bits(2) | bits(3)
}

/// Tests sixteen bytes for membership in a set, with two table look-ups: the result for a byte is
/// `by_low[byte % 16] & by_high[byte / 16]`, which is not zero for a member.
#[inline(always)]
pub fn nibble_bits(bytes: u8x16, [by_low, by_high]: [u8x16; 2]) -> u8x16 {
    let shifted: u8x16 = bytemuck::cast(bytemuck::cast::<_, u16x8>(bytes) >> 4);
    let [low, high] = [bytes, shifted].map(|bits| bits & u8x16::splat(15));
    by_low.shuffle_zeroing(low) & by_high.shuffle_zeroing(high)
}

/// A bit for each member of the set that `nibble_bits` tests for.
#[inline(always)]
pub fn matches_nibbles(bytes: u8x16, tables: [u8x16; 2]) -> u16 {
    !nibble_bits(bytes, tables).simd_eq(u8x16::ZERO).to_bitmask() as u16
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

#[inline(always)]
pub fn least_of(four: u32x4) -> u32 {
    let two = four.min(four.shuffle_consts::<2, 3, 0, 1>());
    two.min(two.shuffle_consts::<1, 0, 3, 2>()).to_array()[0]
}
