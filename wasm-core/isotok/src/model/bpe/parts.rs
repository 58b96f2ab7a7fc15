//! In Chinese or Japanese, a whole clause is one piece, which never comes again and so misses the
//! cache. Divided where no merge can join two characters, it falls into short parts that recur.
//!
//! The parts have a cache of their own, since `ignore_merges` holds for a piece and not for a part.

use crate::base::error::Result;
use crate::base::ids::Ids;
use crate::base::seed::Seed;
use crate::base::text::Text;
use crate::definition::model::Merge;
use crate::definition::vocab::Vocab;
use crate::model::cache::{Cache, EncodeMisses};
use crate::split::{Ends, Joins, starts_wide};

/// Whether a piece is worth dividing: it has a few characters, and the last takes three bytes.
#[inline(always)]
pub fn is_clause(piece: &[u8]) -> bool {
    (13..=4096).contains(&piece.len()) && starts_wide(piece[piece.len() - 3])
}

pub struct ClauseParts {
    joins: Joins,
    /// Is made when the first clause comes, since many programs never see one.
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

impl ClauseParts {
    /// Each merge must make the token that spells its two sides.
    pub fn new(merges: &[Merge], vocab: &Vocab, seed: &mut Seed) -> Self {
        let (ends, bytes, lens, ids, bounds) = Default::default();
        let (joins, seed) = (Joins::of_bytes(merges, vocab, true), Seed(seed.key()));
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
        // Past `settled`, a bound counts parts in the block. `flush` turns it into a count of ids.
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
                ends.push_if(is_wide & !joins.may_join_wide(around), at);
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
