//! The rank of each pair of tokens, in a hash table whose buckets are each one line of the
//! processor's cache. Waiting for that line is most of what a look-up costs, so it reads no other.
//! Vectors compare all eight slots at once. A full bucket spills into the next.

use wide::u32x4;

use crate::base::chunks::in_chunks;
use crate::base::limits::ID_BITS;
use crate::base::prefetch::prefetch;
use crate::base::seed::Seed;
use crate::base::vector::least_of;
use crate::definition::model::Merge;

const RANK_BITS: u32 = 64 - 2 * ID_BITS;
/// The rank of a pair that does not merge. It sorts last.
pub const NEVER: u32 = (1 << RANK_BITS) - 1;
const FREE: u32 = u32::MAX;

/// It fills from its start.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Bucket {
    /// The low 32 bits of each slot's key.
    lows: [u32; 8],
    /// The other bits of the key, and below them the rank.
    highs: [u32; 8],
}

pub struct Pairs {
    buckets: Vec<Bucket>,
    multipliers: [u64; 2],
    /// The token that each rank makes. In most vocabularies later merges make higher ids. Then a
    /// merge's rank is the id that it makes, and this is empty.
    results: Vec<u32>,
}

#[inline(always)]
pub fn key(left: u32, right: u32) -> u64 {
    u64::from(left) << ID_BITS | u64::from(right)
}

#[inline(always)]
fn high(key: u64) -> u32 {
    ((key >> 32) as u32) << RANK_BITS
}

impl Bucket {
    /// A slot that holds the key leaves only its rank, and any other at least `NEVER`.
    #[inline(always)]
    fn rank(&self, key: u64) -> u32 {
        let [lows, highs]: [[u32x4; 2]; 2] = [self.lows, self.highs].map(bytemuck::cast);
        let four = |at: usize| {
            highs[at] ^ u32x4::splat(high(key)) | !lows[at].simd_eq(u32x4::splat(key as u32))
        };
        least_of(four(0).min(four(1)).min(u32x4::splat(NEVER)))
    }

    /// A bit for each slot that has no pair.
    #[inline(always)]
    fn free(&self) -> u32 {
        let highs: [u32x4; 2] = bytemuck::cast(self.highs);
        let [first, last] = highs.map(|four| four.simd_eq(u32x4::splat(FREE)).to_bitmask());
        first | last << 4
    }
}

impl Pairs {
    /// Ranks follow the merges' order. Of two merges of one pair the later counts, as in the references.
    pub fn new(merges: &[Merge], seed: &mut Seed) -> Self {
        let ascend = merges.is_sorted_by(|a, b| a.result < b.result);
        let results = if ascend { Vec::new() } else { merges.iter().map(|it| it.result).collect() };
        let (mut pairs, mut indices) = (Self::empty(results, merges.len(), seed), 0..);
        in_chunks(merges, |merges| {
            prefetch(merges, |it| pairs.buckets[pairs.home(key(it.left, it.right))].lows[0]);
            for (merge, index) in merges.iter().zip(&mut indices) {
                pairs.insert(merge.left, merge.right, if ascend { merge.result } else { index });
            }
        });
        pairs
    }

    /// A table without pairs. With `most` of them, one bucket in forty is full.
    pub fn empty(results: Vec<u32>, most: usize, seed: &mut Seed) -> Self {
        let buckets = vec![Bucket { lows: [FREE; 8], highs: [FREE; 8] }; 2 * most / 7 + 1];
        Self { buckets, multipliers: [seed.key(), seed.key()], results }
    }

    #[inline(always)]
    fn home(&self, key: u64) -> usize {
        // Pairs of ids form a dense grid, which one multiplication alone would spread unevenly.
        let mixed = key.wrapping_mul(self.multipliers[0]);
        let hash = (mixed ^ mixed >> 32).wrapping_mul(self.multipliers[1]);
        (((hash >> 32) * self.buckets.len() as u64) >> 32) as usize
    }

    /// The bucket that holds `key`, or else the one with room for it.
    #[inline(always)]
    fn bucket_for(&self, key: u64, mut at: usize) -> usize {
        while (self.buckets[at].rank(key) == NEVER) & (self.buckets[at].highs[7] != FREE) {
            at = (at + 1) % self.buckets.len();
        }
        at
    }

    #[inline]
    pub fn insert(&mut self, left: u32, right: u32, rank: u32) {
        let key = key(left, right);
        let at = self.bucket_for(key, self.home(key));
        let bucket = &mut self.buckets[at];
        let slot = match bucket.rank(key) {
            NEVER => bucket.free().trailing_zeros() as usize,
            old => bucket.highs.iter().position(|&it| it == high(key) | old).expect("it is there"),
        };
        (bucket.lows[slot], bucket.highs[slot]) = (key as u32, high(key) | rank);
    }

    #[inline(always)]
    pub fn rank(&self, left: u32, right: u32) -> u32 {
        let key = key(left, right);
        self.rank_from(key, self.home(key))
    }

    #[inline(always)]
    fn rank_from(&self, key: u64, home: usize) -> u32 {
        let bucket = &self.buckets[home];
        let rank = bucket.rank(key);
        // One test for "not found, and full", since either half alone cannot be predicted.
        if (rank ^ NEVER) | u32::from(bucket.highs[7] == FREE) == 0 {
            return self.spilled_rank(key, home);
        }
        rank
    }

    #[cold]
    #[inline(never)]
    fn spilled_rank(&self, key: u64, home: usize) -> u32 {
        self.buckets[self.bucket_for(key, home)].rank(key)
    }

    /// Gives `answer` the place and the rank of each key. `homes` is scratch space, as long as `keys`.
    #[inline(always)]
    pub fn ranks(&self, keys: &[u64], homes: &mut [u32], mut answer: impl FnMut(usize, u32)) {
        let (buckets, mut fetched) = (&self.buckets[..], 0);
        for (&key, home) in keys.iter().zip(&mut *homes) {
            *home = self.home(key) as u32;
            fetched ^= buckets[*home as usize].lows[0];
        }
        // As in `prefetch`, those reads only have the processor fetch the buckets.
        std::hint::black_box(fetched);
        for (at, (&key, &home)) in keys.iter().zip(&*homes).enumerate() {
            answer(at, self.rank_from(key, home as usize));
        }
    }

    #[inline(always)]
    pub fn result(&self, rank: u32) -> u32 {
        self.results.get(rank as usize).copied().unwrap_or(rank)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dense_grid_of_pairs_is_found_under_any_seed() {
        let grid = |at: u32| Merge { left: at / 240, right: at % 240, result: at };
        let merges: Vec<Merge> = (0..57_600).map(grid).collect();
        for seed in 0..50 {
            let pairs = Pairs::new(&merges, &mut Seed(seed));
            assert!(merges.iter().all(|merge| pairs.rank(merge.left, merge.right) == merge.result));
            assert_eq!(pairs.rank(240, 0), NEVER);
        }
    }
}
