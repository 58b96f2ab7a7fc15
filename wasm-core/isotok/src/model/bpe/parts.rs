//! Scripts without spaces make a piece of each clause, which never comes again. Divided where no
//! merge can join two characters, it falls into short parts that do.
//!
//! The parts have a cache of their own, since `ignore_merges` holds for a piece and not for a part.

use crate::base::alphabet;
use crate::base::error::Result;
use crate::base::ids::Ids;
use crate::base::seed::Seed;
use crate::base::text::Text;
use crate::definition::model::Merge;
use crate::definition::vocab::Vocab;
use crate::model::cache::{Cache, EncodeMisses};
use crate::split::Ends;

const HASH_BITS: u32 = 19;

/// Whether a piece is worth dividing: it has a few characters, and the last takes three bytes.
#[inline(always)]
pub fn is_clause(piece: &[u8]) -> bool {
    (13..=4096).contains(&piece.len()) && starts_wide(piece[piece.len() - 3])
}

/// Whether a character of three bytes starts with this one.
#[inline(always)]
fn starts_wide(byte: u8) -> bool {
    byte >> 4 == 0xe
}

/// The places in front of a character of three bytes that some merge may join.
struct Joins {
    /// A bit for the hash of the three bytes on each side.
    by_six: Box<[u8; 1 << HASH_BITS >> 3]>,
    /// For merges with a shorter side: by the byte before, a bit for the byte after.
    by_two: [u16; 256],
}

impl Joins {
    fn new(merges: &[Merge], vocab: &Vocab) -> Self {
        let mut joins = Self { by_six: Box::new([0; _]), by_two: [0; _] };
        let letters = |id| vocab.name(id).unwrap_or("").chars();
        for merge in merges {
            let mut right = letters(merge.right).map_while(alphabet::byte);
            let Some(d) = right.next().filter(|&byte| starts_wide(byte)) else { continue };
            let mut left = letters(merge.left).rev().map_while(alphabet::byte);
            let Some(c) = left.next() else { continue };
            match (left.next().zip(left.next()), right.next().zip(right.next())) {
                (Some((b, a)), Some((e, f))) => {
                    let hash = hash([a, b, c, d, e, f]);
                    joins.by_six[hash / 8] |= 1 << (hash % 8);
                }
                _ => joins.by_two[usize::from(c)] |= 1 << (d % 16),
            }
        }
        joins
    }

    #[inline(always)]
    fn may_join(&self, around: [u8; 6]) -> bool {
        let (hash, by_two) = (hash(around), self.by_two[usize::from(around[2])]);
        (self.by_six[hash / 8] >> (hash % 8) | (by_two >> (around[3] % 16)) as u8) & 1 != 0
    }
}

/// It needs no secret, since a collision only keeps two parts together.
#[inline(always)]
fn hash([a, b, c, d, e, f]: [u8; 6]) -> usize {
    let six = u64::from_le_bytes([a, b, c, d, e, f, 0, 0]);
    (six.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - HASH_BITS)) as usize
}

pub struct Parts {
    joins: Joins,
    /// Made for the first clause, which many texts never bring.
    cache: Option<Cache>,
    seed: Seed,
    ends: Ends,
    /// The clauses that wait, end to end.
    bytes: Vec<u8>,
    lens: Vec<usize>,
    ids: Ids,
    /// Where each clause's ids start, and where the last one's end.
    bounds: Vec<usize>,
}

impl Parts {
    /// Each merge must make the token that spells its two sides.
    pub fn new(merges: &[Merge], vocab: &Vocab, seed: &mut Seed) -> Self {
        let (ends, bytes, lens, ids, bounds) = Default::default();
        let (joins, seed) = (Joins::new(merges, vocab), Seed(seed.key()));
        Self { joins, cache: None, seed, ends, bytes, lens, ids, bounds }
    }

    pub fn clear(&mut self) {
        self.bytes.clear();
        self.lens.clear();
    }

    /// Takes a clause, and returns its number.
    pub fn add(&mut self, clause: &[u8]) -> usize {
        self.bytes.extend(clause);
        self.lens.push(clause.len());
        self.lens.len() - 1
    }

    /// Finds the ids of the clauses. `merge` gets the parts that are new.
    #[inline(never)]
    pub fn encode(&mut self, mut merge: impl EncodeMisses) -> Result<()> {
        let Self { joins, cache, seed, ends, bytes, lens, ids, bounds } = self;
        if lens.is_empty() {
            return Ok(());
        }
        let (cache, text) = (cache.get_or_insert_with(|| Cache::new(seed)), Text::padding(bytes));
        ids.truncate(0);
        bounds.clear();
        bounds.push(0);
        ends.restart(0);
        let (mut start, mut settled) = (0, 1);
        // Until then, a bound counts the parts of the block.
        let mut flush = |ends: &mut Ends, bounds: &mut Vec<usize>| -> Result<()> {
            cache.encode::<false>(text, ends, ids, &mut merge)?;
            bounds[settled..].iter_mut().for_each(|it| *it = cache.ids_before(*it) as usize);
            settled = bounds.len();
            ends.restart(ends.start_of(ends.count));
            Ok(())
        };
        for &len in &*lens {
            let mut at = start + 3;
            start += len;
            while at < start {
                if ends.is_full() {
                    flush(ends, bounds)?;
                }
                let around = text.load::<6>(at - 3);
                let is_wide = starts_wide(around[3]);
                ends.push_if(is_wide & !joins.may_join(around), at);
                at += if is_wide { 3 } else { 1 };
            }
            ends.push(start);
            bounds.push(ends.count);
        }
        flush(ends, bounds)
    }

    pub fn ids_of(&self, clause: usize) -> &[u32] {
        &self.ids[self.bounds[clause]..self.bounds[clause + 1]]
    }
}
