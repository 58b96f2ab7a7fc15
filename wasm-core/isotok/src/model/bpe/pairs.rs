//! The rank of each pair of tokens, in a cuckoo table: a look-up tries two slots,
//! whatever the vocabulary.

use std::hint::select_unpredictable;

use crate::base::error::{Result, fail};
use crate::base::limits::ID_BITS;
use crate::base::seed::Seed;
use crate::definition::model::Merge;

const RANK_BITS: u32 = 64 - 2 * ID_BITS;
/// The rank of a pair that does not merge. It sorts last.
pub const NEVER: u32 = (1 << RANK_BITS) - 1;
const FREE: u64 = u64::MAX;

pub struct Pairs {
    /// Left id, right id and rank, packed.
    slots: Vec<u64>,
    /// A byte of each slot's hash. These stay in the processor's cache and spare most slow reads.
    tags: Vec<u8>,
    multipliers: [u64; 2],
    shift: u32,
    /// The token that each rank makes.
    results: Vec<u32>,
    /// Most vocabularies number tokens in the order of their merges, which saves that look-up.
    first_result: Option<u32>,
}

#[inline(always)]
pub fn key(left: u32, right: u32) -> u64 {
    u64::from(left) << ID_BITS | u64::from(right)
}

#[inline(always)]
fn rank_in(slot: u64, key: u64) -> u32 {
    // A slot that holds the key leaves only its rank; any other leaves more than `NEVER`.
    (slot ^ key << RANK_BITS).min(NEVER.into()) as u32
}

impl Pairs {
    /// A merge's rank is its index. Of two merges of one pair the later counts, as in the references.
    pub fn new(merges: &[Merge], seed: &mut Seed) -> Result<Self> {
        let results: Vec<u32> = merges.iter().map(|merge| merge.result).collect();
        Self::build(results, seed, |pairs| {
            Ok(merges
                .iter()
                .zip(0..)
                .all(|(merge, rank)| pairs.insert(merge.left, merge.right, rank)))
        })
    }

    /// Has `fill` insert at most one pair per rank, again with other keys if an insertion fails.
    pub fn build(
        results: Vec<u32>,
        seed: &mut Seed,
        mut fill: impl FnMut(&mut Self) -> Result<bool>,
    ) -> Result<Self> {
        let first_result =
            results.first().copied().filter(|_| results.is_sorted_by(|&a, &b| a + 1 == b));
        let mut pairs = Self {
            slots: Vec::new(),
            tags: Vec::new(),
            multipliers: [0; 2],
            shift: 0,
            results,
            first_result,
        };
        for attempt in 0..12 {
            // Cuckoo tables stop working when half full.
            let size = (pairs.results.len() * 9 / 4 + 16).next_power_of_two() << (attempt / 4);
            pairs.slots = vec![FREE; size];
            pairs.tags = vec![0; size];
            pairs.shift = 64 - size.ilog2();
            pairs.multipliers = [seed.key(), seed.key()];
            if fill(&mut pairs)? {
                return Ok(pairs);
            }
        }
        fail!(Limit, "the merges collide in every hash table that was tried")
    }

    #[inline(always)]
    fn homes(&self, key: u64) -> [usize; 2] {
        // Ids are dense, and plain multiplication would keep their grid.
        let mixed = key.wrapping_mul(self.multipliers[0]);
        let remixed = (mixed ^ mixed >> 32).wrapping_mul(self.multipliers[1]);
        [(mixed >> self.shift) as usize, (remixed >> self.shift) as usize]
    }

    #[inline(always)]
    fn tag(&self, key: u64) -> u8 {
        (key.wrapping_mul(self.multipliers[0]) >> 32) as u8
    }

    fn replace(&mut self, slot: usize, pair: u64) -> u64 {
        self.tags[slot] = self.tag(pair >> RANK_BITS);
        std::mem::replace(&mut self.slots[slot], pair)
    }

    /// Returns false, and leaves the table useless, if no room can be made.
    pub fn insert(&mut self, left: u32, right: u32, rank: u32) -> bool {
        let key = key(left, right);
        let homes = self.homes(key);
        let holding = |key| homes.into_iter().find(|&slot| self.slots[slot] >> RANK_BITS == key);
        let mut homeless = key << RANK_BITS | u64::from(rank);
        if let Some(slot) = holding(key).or_else(|| holding(FREE >> RANK_BITS)) {
            self.replace(slot, homeless);
            return true;
        }
        let mut slot = homes[0];
        for _ in 0..200 {
            homeless = self.replace(slot, homeless);
            if homeless == FREE {
                return true;
            }
            let [first, second] = self.homes(homeless >> RANK_BITS);
            slot = if slot == first { second } else { first };
        }
        false
    }

    #[inline(always)]
    pub fn rank(&self, left: u32, right: u32) -> u32 {
        let key = key(left, right);
        rank_in(self.slots[self.likely_slot(&self.tags, key)], key)
    }

    /// Replaces each key with its rank. The slow reads have a short loop of their own, so that many
    /// are under way at once. `likely` is as long as `keys`.
    #[inline(never)]
    pub fn ranks(&self, keys: &mut [u64], likely: &mut [u32]) {
        let last = self.slots.len().checked_sub(1).expect("there are slots");
        let (slots, tags) = (&self.slots[..=last], &self.tags[..=last]);
        keys.iter()
            .zip(&mut *likely)
            .for_each(|(&key, slot)| *slot = self.likely_slot(tags, key) as u32);
        for (key, &slot) in keys.iter_mut().zip(&*likely) {
            *key = rank_in(slots[slot as usize & last], *key).into();
        }
    }

    /// The slot that holds `key`, if any does. For most other keys it is the first.
    #[inline(always)]
    fn likely_slot(&self, tags: &[u8], key: u64) -> usize {
        let homes = self.homes(key).map(|slot| slot & (tags.len() - 1));
        let [first, second] = homes.map(|slot| tags[slot] ^ self.tag(key));
        if first | second == 0 {
            std::hint::cold_path();
            return homes[usize::from(self.slots[homes[0]] >> RANK_BITS != key)];
        }
        select_unpredictable(first == 0, homes[0], select_unpredictable(second == 0, homes[1], 0))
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
    fn a_dense_grid_of_pairs_fits_under_any_seed() {
        let grid = |at: u32| Merge { left: at / 240, right: at % 240, result: at };
        let merges: Vec<Merge> = (0..57_600).map(grid).collect();
        for seed in 0..50 {
            let pairs = Pairs::new(&merges, &mut Seed(seed)).unwrap();
            assert!(merges.iter().all(|merge| pairs.rank(merge.left, merge.right) == merge.result));
            assert_eq!(pairs.rank(240, 0), NEVER);
        }
    }
}
