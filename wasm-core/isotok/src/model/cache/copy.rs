//! Writes out the ids of a block's pieces from their cached values. Four ids are written for every
//! piece, which needs no branch, and the next piece overwrites the excess. The few pieces with more
//! than four are filled in afterwards.

use bytemuck::cast;
use wide::i32x4;

use super::entry::{Value, count, four_ids};
use super::store::Store;
use crate::base::bits::positions;
use crate::base::ids::Ids;

/// `starts` needs this many slots after the last value's, since vectors read 17 at a time.
pub const SPARE_STARTS: usize = 17;

/// Appends at most `most` ids, and notes where in `out` those of each value start.
#[inline]
pub fn copy(values: &[Value], most: usize, store: &Store, starts: &mut [u32], out: &mut Ids) {
    let before = out.len();
    let all = out.with_room(most + 4);
    let end = copy_fours(values, starts, all, before);
    starts[values.len()..][..SPARE_STARTS].copy_from_slice(&[end as u32; SPARE_STARTS]);
    copy_the_rest(values, store, starts, all);
    out.advance(end - before);
}

#[inline(never)]
fn copy_fours(values: &[Value], starts: &mut [u32], out: &mut [u32], mut written: usize) -> usize {
    let last = out.len().checked_sub(4).expect("there is room");
    let mut copy = |value: &Value, count: usize, start: &mut u32| {
        let at = written.min(last);
        out[at..at + 4].copy_from_slice(&four_ids(value));
        *start = written as u32;
        written += count;
    };
    let (fours, rest) = values.as_chunks::<4>();
    for (values, starts) in fours.iter().zip(starts.as_chunks_mut::<4>().0) {
        let counts = values.each_ref().map(count);
        (0..4).for_each(|nth| copy(&values[nth], counts[nth], &mut starts[nth]));
    }
    for (value, start) in rest.iter().zip(&mut starts[4 * fours.len()..]) {
        copy(value, count(value), start);
    }
    written
}

/// Fills in the pieces with more than four ids, which the gaps between their `starts` show.
#[inline(never)]
fn copy_the_rest(values: &[Value], store: &Store, starts: &[u32], out: &mut [u32]) {
    for first in (0..values.len()).step_by(64) {
        let mut many = 0;
        for sixteen in (0..64.min(values.len() - first)).step_by(16) {
            let starts: &[u32; SPARE_STARTS] =
                starts[first + sixteen..].first_chunk().expect("padding");
            let four = |at: usize| cast::<[u32; 4], i32x4>(*starts[at..].first_chunk().expect("4"));
            let bits = |at| (four(at + 1) - four(at)).simd_gt(i32x4::splat(4)).to_bitmask() << at;
            many |= u64::from(bits(0) | bits(4) | bits(8) | bits(12)) << sixteen;
        }
        for piece in positions(many).map(|bit| first + bit) {
            let ids = store.many_ids(&values[piece]);
            let (out, last) = (&mut out[starts[piece] as usize..][..ids.len()], ids.len() - 4);
            // Overlapping vectors, since `memcpy` is a call out of the sandbox.
            for at in (0..last).step_by(12) {
                for at in [at, last.min(at + 4), last.min(at + 8), last] {
                    out[at..at + 4].copy_from_slice(&ids[at..at + 4]);
                }
            }
        }
    }
}
