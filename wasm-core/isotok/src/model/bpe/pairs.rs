//! The rank of each pair of tokens, in a hash table with buckets of sixteen slots. One byte of each
//! pair's hash, its tag, lies in a separate list that fits the processor's cache. One vector
//! comparison of tags says which slot to read, if any. A full bucket spills into the next.

use std::hint::select_unpredictable;

use wide::u8x16;

use crate::base::bits::positions;
use crate::base::limits::ID_BITS;
use crate::base::seed::Seed;
use crate::definition::model::Merge;

const RANK_BITS: u32 = 64 - 2 * ID_BITS;
/// The rank of a pair that does not merge. It sorts last.
pub const NEVER: u32 = (1 << RANK_BITS) - 1;
const BUCKET: usize = 16;

pub struct Pairs {
    /// Left id, right id and rank, packed.
    slots: Vec<u64>,
    /// A byte of each slot's hash, or 0 if it is free. A bucket fills from its start.
    tags: Vec<u8x16>,
    multipliers: [u64; 2],
    /// The token that each rank makes.
    results: Vec<u32>,
    /// Set if the merge of each rank makes the id `first_result + rank`, as in most vocabularies.
    first_result: Option<u32>,
}

#[inline(always)]
pub fn key(left: u32, right: u32) -> u64 {
    u64::from(left) << ID_BITS | u64::from(right)
}

#[inline(always)]
fn rank_in(slot: u64, key: u64) -> u32 {
    // A slot that holds the key leaves only its rank; any other leaves at least `NEVER`.
    (slot ^ key << RANK_BITS).min(NEVER.into()) as u32
}

/// A bit for each slot with this tag.
#[inline(always)]
fn tagged(tags: &u8x16, tag: u8) -> u32 {
    tags.simd_eq(u8x16::splat(tag)).to_bitmask()
}

impl Pairs {
    /// A merge's rank is its index. Of two merges of one pair the later counts, as in the references.
    pub fn new(merges: &[Merge], seed: &mut Seed) -> Self {
        let mut pairs =
            Self::empty(merges.iter().map(|merge| merge.result).collect(), merges.len(), seed);
        for (merge, rank) in merges.iter().zip(0..) {
            pairs.insert(merge.left, merge.right, rank);
        }
        pairs
    }

    /// A table without pairs. It is half full once it has `most`.
    pub fn empty(results: Vec<u32>, most: usize, seed: &mut Seed) -> Self {
        let first_result =
            results.first().copied().filter(|_| results.is_sorted_by(|&a, &b| a + 1 == b));
        let buckets = 2 * most / BUCKET + 1;
        Self {
            slots: vec![u64::MAX; buckets * BUCKET],
            tags: vec![u8x16::ZERO; buckets],
            multipliers: [seed.key(), seed.key()],
            results,
            first_result,
        }
    }

    /// A key's first bucket, and its tag.
    #[inline(always)]
    fn home(&self, key: u64) -> (usize, u8) {
        // Pairs of ids form a dense grid, which one multiplication alone would spread unevenly.
        let mixed = key.wrapping_mul(self.multipliers[0]);
        let hash = (mixed ^ mixed >> 32).wrapping_mul(self.multipliers[1]);
        ((((hash >> 32) * self.tags.len() as u64) >> 32) as usize, ((hash >> 24) as u8).max(1))
    }

    /// The slot that holds `key`, or else the free one that would, and the key's tag.
    #[inline(never)]
    fn find(&self, key: u64) -> (usize, u8) {
        let (mut bucket, tag) = self.home(key);
        loop {
            let (tags, first) = (&self.tags[bucket], bucket * BUCKET);
            let holding = positions(tagged(tags, tag).into())
                .find(|at| self.slots[first + at] >> RANK_BITS == key);
            match holding.or_else(|| positions(tagged(tags, 0).into()).next()) {
                Some(at) => return (first + at, tag),
                None => bucket = (bucket + 1) % self.tags.len(),
            }
        }
    }

    pub fn insert(&mut self, left: u32, right: u32, rank: u32) {
        let key = key(left, right);
        let (slot, tag) = self.find(key);
        bytemuck::cast_slice_mut(&mut self.tags)[slot] = tag;
        self.slots[slot] = key << RANK_BITS | u64::from(rank);
    }

    #[inline(always)]
    pub fn rank(&self, left: u32, right: u32) -> u32 {
        let key = key(left, right);
        rank_in(self.slots[self.likely_slot(key)], key)
    }

    /// Replaces each key with its rank. The slow reads of `slots` have a short loop of their own,
    /// so that many are under way at once. `likely` is scratch space, as long as `keys`.
    #[inline(never)]
    pub fn ranks(&self, keys: &mut [u64], likely: &mut [u32]) {
        keys.iter().zip(&mut *likely).for_each(|(&key, slot)| *slot = self.likely_slot(key) as u32);
        let slots = &self.slots[..];
        for (key, &slot) in keys.iter_mut().zip(&*likely) {
            *key = rank_in(slots[slot as usize], *key).into();
        }
    }

    /// The slot that holds `key`, if any does. Most other keys get slot 0, which is cheap to read.
    #[inline(always)]
    fn likely_slot(&self, key: u64) -> usize {
        let (bucket, tag) = self.home(key);
        let tags = &self.tags[bucket];
        let matching = tagged(tags, tag);
        // Several tags match, or the bucket is full and may have spilled.
        if matching & matching.wrapping_sub(1) | u32::from(tags.as_array()[BUCKET - 1]) != 0 {
            std::hint::cold_path();
            return self.find(key).0;
        }
        select_unpredictable(matching != 0, bucket * BUCKET + matching.trailing_zeros() as usize, 0)
    }

    #[inline(always)]
    pub fn result(&self, rank: u32) -> u32 {
        self.first_result.map_or_else(|| self.results[rank as usize], |first| first + rank)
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
