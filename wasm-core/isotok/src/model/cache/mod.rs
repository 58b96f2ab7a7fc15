//! Remembers the ids of pieces, because most pieces have been seen before.
//!
//! Pieces are looked up in blocks, so that slow reads of memory overlap: first in a small table of
//! `recent` pieces, then in the full `store`. The model encodes the rest. A full store is emptied.

mod copy;
mod entry;
mod recent;
mod store;

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::fast::SeedableRandomState;

use crate::base::error::Result;
use crate::base::ids::Ids;
use crate::base::seed::Seed;
use crate::base::text::Text;
use crate::model::LANES;
use crate::split::{Ends, MOST_PIECES};
use entry::{Key, KeyHasher, LONGEST_KEY, Value, is_short, long_key};
use recent::{Recent, STRIDE};
use store::{LONGEST_PIECE, Store};

/// Encodes the pieces that the cache lacks, as `ModelEncoder::encode_misses` does.
pub trait EncodeMisses: FnMut(&mut [&[u8]], &mut [usize], &mut Ids) -> Result<()> {}
impl<F: FnMut(&mut [&[u8]], &mut [usize], &mut Ids) -> Result<()>> EncodeMisses for F {}

/// A piece of the block that `recent` lacks.
#[derive(Clone, Copy, Default)]
struct Miss {
    key: Key,
    hash: u32,
    record: u32,
    start: u32,
    len: u16,
    piece: u16,
}

impl Miss {
    fn bytes(self, text: &[u8]) -> &[u8] {
        &text[self.start as usize..][..self.len.into()]
    }
}

pub struct Cache {
    recent: Box<Recent>,
    store: Store,
    key_hasher: KeyHasher,
    hasher: SeedableRandomState,
    misses: Vec<Miss>,
    /// The misses that the store lacks too, each once. The model encodes these.
    new_pieces: Vec<Miss>,
    /// Where the ids end of those that the model has just encoded.
    new_ends: Vec<usize>,
    /// The pieces of the block that are too long to remember.
    uncacheable: Vec<usize>,
    /// For each piece of the block, its value and where its ids start.
    values: Box<[Value; MOST_PIECES]>,
    starts: Vec<u32>,
}

impl Cache {
    #[inline(never)]
    pub fn new(seed: &mut Seed) -> Self {
        Self {
            recent: Recent::new(),
            store: Store::new(),
            key_hasher: KeyHasher::new(seed),
            hasher: seed.hasher(),
            misses: Vec::new(),
            new_pieces: Vec::new(),
            new_ends: vec![0; LANES],
            uncacheable: Vec::new(),
            values: vec![Value::ZERO; MOST_PIECES].try_into().expect("the size is right"),
            starts: vec![0; MOST_PIECES + copy::SPARE_STARTS],
        }
    }

    /// Appends the ids of the block of pieces that `ends` marks in `text`, which must be padded.
    /// `GAPS` is for CLIP, whose pieces come with the whitespace after them: "a " is cached as "a".
    #[inline]
    pub fn encode<const GAPS: bool>(
        &mut self,
        text: Text,
        ends: &Ends,
        out: &mut Ids,
        mut encode_misses: impl EncodeMisses,
    ) -> Result<()> {
        if self.store.is_full() {
            self.clear();
        }
        let text = text.padded();
        self.misses.clear();
        self.uncacheable.clear();
        for first in (0..ends.count).step_by(STRIDE) {
            let count = STRIDE.min(ends.count - first);
            let bounds = ends.bounds[first..].first_chunk().expect("a block is whole strides");
            self.recent.take::<GAPS>(text, bounds, count, self.key_hasher);
            self.recent.look_up(count, self.values[first..].first_chunk_mut().expect("the same"));
            self.list_misses(text, ends, first, count);
        }
        if !self.misses.is_empty() {
            self.find_records(text);
            self.encode_new_pieces(text, out, &mut encode_misses).inspect_err(|_| self.clear())?;
            self.fill_in_misses();
        }
        let mut done = 0;
        for long in std::mem::take(&mut self.uncacheable) {
            self.copy(ends, done..long, out);
            encode_misses(&mut [&text[ends.piece(long)]], &mut [0], out)?;
            done = long + 1;
        }
        self.copy(ends, done..ends.count, out);
        Ok(())
    }

    /// Where in the output the ids of this piece of the last block start.
    pub fn ids_before(&self, piece: usize) -> u32 {
        self.starts[piece]
    }

    /// Which of the last block's `count` pieces gave the id at this place of the output.
    pub fn piece_at(&self, place: usize, count: usize) -> usize {
        self.starts[..count].partition_point(|&start| start as usize <= place) - 1
    }

    #[inline(never)]
    fn list_misses(&mut self, text: &[u8], ends: &Ends, first: usize, count: usize) {
        let Self { recent, misses, uncacheable, hasher, key_hasher, .. } = self;
        recent.each_miss(count, |in_stride, mut key, mut hash| {
            let piece = first + in_stride;
            let Range { start, mut end } = ends.piece(piece);
            if is_short(key) {
                end = end.min(start + LONGEST_KEY);
            } else if end - start > LONGEST_PIECE {
                return uncacheable.push(piece);
            } else {
                key = long_key(end - start, hasher.hash_one(&text[start..end]));
                hash = key_hasher.hash(key);
            }
            let (start, len, piece) = (start as u32, (end - start) as u16, piece as u16);
            misses.push(Miss { key, hash, record: 0, start, len, piece });
        });
    }

    /// Gives each miss its record in the store. A new piece gets one that has no ids yet.
    #[inline(never)]
    fn find_records(&mut self, text: &[u8]) {
        let Self { store, misses, new_pieces, .. } = self;
        store.prefetch_buckets(misses, |miss| miss.hash);
        misses.iter_mut().for_each(|miss| miss.record = store.candidate(miss.hash) as u32);
        store.prefetch_records(misses, |miss| miss.record);
        new_pieces.clear();
        for miss in misses {
            let piece = miss.bytes(text);
            if !store.holds(miss.record as usize, miss.key, piece) {
                // An earlier miss of this block may have just added the same piece.
                miss.record = store.candidate(miss.hash) as u32;
                if !store.holds(miss.record as usize, miss.key, piece) {
                    miss.record = store.add(miss.hash, miss.key, piece) as u32;
                    new_pieces.push(*miss);
                }
            }
        }
    }

    #[inline(never)]
    fn encode_new_pieces(
        &mut self,
        text: &[u8],
        scratch: &mut Ids,
        encode_misses: &mut impl EncodeMisses,
    ) -> Result<()> {
        let before = scratch.len();
        for misses in self.new_pieces.chunks(LANES) {
            let mut pieces = Vec::from_iter(misses.iter().map(|miss| miss.bytes(text)));
            let ends = &mut self.new_ends[..misses.len()];
            encode_misses(&mut pieces, ends, scratch)?;
            // `set_ids` reads four ids, however few the last piece has.
            scratch.room(4);
            scratch.advance(4);
            let mut start = before;
            for (miss, &end) in misses.iter().zip(&*ends) {
                self.store.set_ids(miss.record as usize, &scratch[start..], end - start);
                start = end;
            }
            scratch.truncate(before);
        }
        Ok(())
    }

    #[inline(never)]
    fn fill_in_misses(&mut self) {
        for miss in &self.misses {
            let value = self.store.value(miss.record as usize);
            self.values[usize::from(miss.piece) % MOST_PIECES] = value;
            self.recent.remember(miss.hash, miss.key, value);
        }
    }

    #[inline]
    fn copy(&mut self, ends: &Ends, pieces: Range<usize>, out: &mut Ids) {
        let most = ends.start_of(pieces.end) - ends.start_of(pieces.start) + pieces.len();
        let starts = &mut self.starts[pieces.start..];
        copy::copy(&self.values[pieces], most, &self.store, starts, out);
    }

    #[cold]
    pub fn clear(&mut self) {
        self.recent.clear();
        self.store.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::error::fail;

    fn ids_of(piece: &[u8]) -> Vec<u32> {
        let id_of = |two: &[u8]| two.iter().fold(1, |id, &byte| id << 8 | u32::from(byte));
        piece.chunks(2).map(id_of).collect()
    }

    fn encode_all(pieces: &mut [&[u8]], ends: &mut [usize], out: &mut Ids) -> Result<()> {
        for (piece, end) in pieces.iter().zip(ends) {
            out.extend(&ids_of(piece));
            *end = out.len();
        }
        Ok(())
    }

    /// Encodes one piece, and says whether the cache knew it.
    fn knows(cache: &mut Cache, piece: &str) -> bool {
        let (mut out, mut ends, mut known) = (Ids::default(), Ends::default(), true);
        let miss = |pieces: &mut [&[u8]], ends: &mut [usize], out: &mut Ids| {
            known = false;
            encode_all(pieces, ends, out)
        };
        ends.only(0..piece.len());
        cache.encode::<false>(Text::padding(&mut piece.into()), &ends, &mut out, miss).unwrap();
        assert_eq!(*out, ids_of(piece.as_bytes()));
        known
    }

    #[test]
    fn an_overfull_cache_stays_right_and_goes_on_filling() {
        // The three widths give up to four ids, more than four, and long keys.
        for (width, count) in [(7, 900_000), (15, 600_000), (400, 30_000)] {
            let mut cache = Cache::new(&mut Seed(3));
            let mut forgotten = 0;
            for number in 0..count {
                let piece = format!("{number:0width$}");
                assert!(!knows(&mut cache, &piece));
                forgotten += usize::from(!knows(&mut cache, &piece));
            }
            assert!(forgotten < 10, "forgot {forgotten} times");
            assert!(!knows(&mut cache, &format!("{:0width$}", 0)), "it was never full");
        }
    }

    #[test]
    fn a_block_has_the_ids_of_its_pieces_even_if_all_collide() {
        let mut random = fastrand::Rng::with_seed(4);
        for hasher in [KeyHasher::default(), KeyHasher::new(&mut Seed(4))] {
            let mut cache = Cache { key_hasher: hasher, ..Cache::new(&mut Seed(4)) };
            for _ in 0..300 {
                let (mut text, mut ends, mut expected) = (Vec::new(), Ends::default(), vec![7]);
                let mut starts = Vec::new();
                ends.count = random.usize(..=4 * STRIDE) >> random.u8(..8);
                for end in &mut ends.bounds[1..=ends.count] {
                    let longest = [4, 20, 40, 2 * LONGEST_PIECE][random.usize(..400) / 133];
                    let mut piece = vec![0; random.usize(1..longest)];
                    *random.choice(&mut piece).unwrap() = random.u8(..2);
                    starts.push(expected.len() as u32);
                    expected.extend(ids_of(&piece));
                    text.extend(piece);
                    *end = text.len() as u32;
                }
                starts.push(expected.len() as u32);
                let mut out = Ids::default();
                out.push(7);
                let text = Text::padding(&mut text);
                cache.encode::<false>(text, &ends, &mut out, encode_all).unwrap();
                assert_eq!(*out, expected);
                assert!((0..=ends.count).map(|piece| cache.ids_before(piece)).eq(starts));
            }
        }
    }

    #[test]
    fn blocks_that_end_in_an_error_do_not_overfill_the_store() {
        let (mut cache, mut ends) = (Cache::new(&mut Seed(6)), Ends::default());
        ends.count = 2;
        ends.bounds[1..=2].copy_from_slice(&[400, 1000]);
        for number in 0..30_000 {
            let mut text = format!("{number:0400}{:600}", "").into_bytes();
            let refuse_long = |pieces: &mut [&[u8]], ends: &mut [usize], out: &mut Ids| {
                if pieces[0].len() > LONGEST_PIECE {
                    fail!(Limit, "no");
                }
                encode_all(pieces, ends, out)
            };
            let (text, out) = (Text::padding(&mut text), &mut Ids::default());
            assert!(cache.encode::<false>(text, &ends, out, refuse_long).is_err());
        }
        assert!(!knows(&mut cache, &format!("{:0400}", 0)), "it was never full");
    }

    #[test]
    fn a_failed_model_leaves_no_piece_without_its_ids() {
        let (mut cache, mut ends) = (Cache::new(&mut Seed(5)), Ends::default());
        ends.only(0..4);
        let refuse = |_: &mut [&[u8]], _: &mut [usize], _: &mut Ids| fail!(Limit, "no");
        let text = Text::new(&[b'a'; 32], 4);
        assert!(cache.encode::<false>(text, &ends, &mut Ids::default(), refuse).is_err());
        assert!(!knows(&mut cache, "aaaa"));
    }
}
