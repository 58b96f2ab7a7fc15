//! Remembers the ids of pieces, because most pieces have been seen before.
//!
//! Long pieces and long results go to arenas. The table starts small and stops growing at
//! `MOST_BITS`; when it or an arena is full, everything is forgotten and learnt anew.

mod entry;
mod hand;

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::fast::SeedableRandomState;

use crate::bpe::LANES;
use crate::error::Result;
use crate::ids::Ids;
use crate::seed::Seed;
use crate::split::Ends;
use crate::text::Text;
use entry::{Entry, FREE, Key, KeyHasher, LONGEST_KEY, Value, long_key};
use hand::Hand;

const FIRST_BITS: u32 = 12;
const MOST_BITS: u32 = 19;
const ARENA_BYTES: usize = 6 << 20;
const ARENA_IDS: usize = 2 << 20;
const LONGEST_PIECE: usize = 1024;
/// Slots tried before one is overwritten, which bounds what colliding pieces can cost.
const PROBES: usize = 8;

/// Appends the ids of up to `LANES` pieces that the cache does not know, and notes where each one's
/// end.
pub trait Teacher: FnMut(&mut [&[u8]], &mut [usize], &mut Ids) -> Result<()> {}
impl<F: FnMut(&mut [&[u8]], &mut [usize], &mut Ids) -> Result<()>> Teacher for F {}

pub struct Cache {
    table: Vec<Entry>,
    used: usize,
    key_hasher: KeyHasher,
    hasher: SeedableRandomState,
    arena_bytes: Vec<u8>,
    arena_ids: Vec<u32>,
    hand: Box<Hand>,
}

/// Equality without `memcmp`, which WebAssembly runs byte by byte. Both hold 16 bytes or more.
fn same_long(a: &[u8], b: &[u8]) -> bool {
    let chunk = |bytes: &[u8], at: usize| bytemuck::pod_read_unaligned::<Key>(&bytes[at..at + 16]);
    let last = a.len() - 16;
    (0..last).step_by(16).all(|at| chunk(a, at) == chunk(b, at)) && chunk(a, last) == chunk(b, last)
}

impl Cache {
    pub fn new(seed: &mut Seed) -> Self {
        Self {
            table: vec![Entry::default(); 1 << FIRST_BITS],
            used: 0,
            key_hasher: KeyHasher::new(seed),
            hasher: seed.hasher(),
            arena_bytes: Vec::new(),
            arena_ids: Vec::new(),
            hand: Box::new(Hand::new()),
        }
    }

    /// Appends the ids of some pieces of `text`, which is padded. With `TRIM`, a piece loses one
    /// trailing space.
    #[inline]
    pub fn encode<const TRIM: bool>(
        &mut self,
        text: Text,
        ends: &Ends,
        out: &mut Ids,
        mut teacher: impl Teacher,
    ) -> Result<()> {
        let piece = |index| {
            let Range { start, end } = ends.piece(index);
            &text.padded()[start..end - usize::from(TRIM && text.padded()[end - 1] == b' ')]
        };
        self.hand.take::<TRIM>(text.padded(), ends, self.key_hasher);
        self.hand.look_up(&self.table, ends.count);

        let (mut unknown, mut count) = ([0; LANES], 0);
        let mut missed = self.hand.next_miss(0, ends.count);
        while missed < ends.count {
            if !self.settle(missed, piece(missed)) {
                unknown[count] = missed as u16;
                count += 1;
            }
            missed = self.hand.next_miss(missed + 1, ends.count);
            if count == LANES || (count > 0 && missed == ends.count) {
                self.learn(&unknown[..count], piece, out, &mut teacher)?;
                count = 0;
            }
        }

        // What is left has its ids in the arena, or is too long to remember.
        let mut done = 0;
        loop {
            let missed = self.hand.next_miss(done, ends.count);
            self.hand.copy(done..missed, out);
            if missed == ends.count {
                return Ok(());
            }
            match self.find_in_arena(self.hand.key(missed), piece(missed)) {
                Some(ids) => self.copy_from_arena(ids, out),
                None => teacher(&mut [piece(missed)], &mut [0], out)?,
            }
            done = missed + 1;
        }
    }

    /// Looks harder for a piece that missed. Returns false if it is worth learning.
    #[inline(always)]
    fn settle(&mut self, index: usize, piece: &[u8]) -> bool {
        match piece.len() {
            1..=LONGEST_KEY => {}
            len @ 1..=LONGEST_PIECE => {
                self.hand.set_key(index, long_key(len, self.hasher.hash_one(piece)));
            }
            _ => return true,
        }
        let key = self.hand.key(index);
        let (home, slot) = (self.home(key), self.slot(key));
        let entry = self.table[slot];
        if entry.answers(key) {
            self.hand.settle(index, entry.value);
            // Moving home keeps frequent pieces on the fast path.
            self.table.swap(home, slot);
        }
        entry.key == key
    }

    #[inline(never)]
    fn learn<'a>(
        &mut self,
        unknown: &[u16],
        piece: impl Fn(usize) -> &'a [u8],
        scratch: &mut Ids,
        teacher: &mut impl Teacher,
    ) -> Result<()> {
        let (mut pieces, mut ends) = ([&[][..]; LANES], [0; LANES]);
        pieces.iter_mut().zip(unknown).for_each(|(slot, &index)| *slot = piece(index.into()));
        let before = scratch.len();
        teacher(&mut pieces[..unknown.len()], &mut ends, scratch)?;
        let mut start = before;
        for (index, end) in unknown.iter().map(|&index| usize::from(index)).zip(ends) {
            let (key, piece, ids) = (self.hand.key(index), piece(index), &scratch[start..end]);
            let value = if piece.len() <= LONGEST_KEY && ids.len() <= 4 {
                self.hand.settle(index, entry::inline(ids));
                entry::inline(ids)
            } else {
                self.store_in_arena(piece, ids)
            };
            self.insert(Entry { key, value });
            start = end;
        }
        scratch.truncate(before);
        Ok(())
    }

    #[inline(always)]
    fn home(&self, key: Key) -> usize {
        self.key_hasher.hash(key) & (self.table.len() - 1)
    }

    /// The slot that holds `key`, or else the one that it should take.
    #[inline(always)]
    fn slot(&self, key: Key) -> usize {
        let mut slot = self.home(key);
        for _ in 1..PROBES {
            if self.table[slot].key == key || self.table[slot].key == FREE {
                break;
            }
            slot = (slot + 1) & (self.table.len() - 1);
        }
        slot
    }

    #[inline(always)]
    fn find_in_arena(&self, key: Key, piece: &[u8]) -> Option<Range<usize>> {
        let entry = &self.table[self.slot(key)];
        let [first_id, count, first_byte, _] = entry.value.to_array().map(|word| word as usize);
        let is_it = key != FREE
            && entry.key == key
            && (piece.len() <= LONGEST_KEY || same_long(piece, &self.arena_bytes[first_byte..]));
        is_it.then_some(first_id..first_id + count)
    }

    #[inline(always)]
    fn copy_from_arena(&self, ids: Range<usize>, out: &mut Ids) {
        let rounded = ids.len().next_multiple_of(4);
        let (from, _) = self.arena_ids[ids.start..ids.start + rounded].as_chunks::<4>();
        for (to, from) in out.room(rounded).as_chunks_mut().0.iter_mut().zip(from) {
            *to = *from;
        }
        out.advance(ids.len());
    }

    fn store_in_arena(&mut self, piece: &[u8], ids: &[u32]) -> Value {
        if self.arena_bytes.len() + piece.len() > ARENA_BYTES
            || self.arena_ids.len() + ids.len() + 3 > ARENA_IDS
        {
            self.forget();
        }
        // Reserved once and touched as needed, so that no copy doubles the memory.
        self.arena_ids.reserve_exact(ARENA_IDS - self.arena_ids.len());
        self.arena_bytes.reserve_exact(ARENA_BYTES - self.arena_bytes.len());
        let value = [self.arena_ids.len(), ids.len(), self.arena_bytes.len(), 0];
        self.arena_ids.extend(ids);
        self.arena_ids.resize(self.arena_ids.len().next_multiple_of(4), 0);
        if piece.len() > LONGEST_KEY {
            self.arena_bytes.extend(piece);
        }
        value.map(|word| word as u32).into()
    }

    #[inline(always)]
    fn insert(&mut self, entry: Entry) {
        let slot = self.slot(entry.key);
        self.table[slot] = entry;
        self.used += 1;
        // A sparse table has few collisions, but a large one misses the TLB, so growth slows.
        let (bits, quarter) = (self.table.len().ilog2(), self.table.len() / 4);
        match MOST_BITS - bits {
            0 if self.used > 3 * quarter => self.forget(),
            1 if self.used > 2 * quarter => self.grow(2),
            2.. if self.used > quarter => self.grow(4),
            _ => {}
        }
    }

    #[cold]
    fn grow(&mut self, times: usize) {
        let larger = vec![Entry::default(); self.table.len() * times];
        for entry in std::mem::replace(&mut self.table, larger) {
            if entry.key != FREE {
                let slot = self.slot(entry.key);
                self.table[slot] = entry;
            }
        }
    }

    #[cold]
    fn forget(&mut self) {
        self.table.fill(Entry::default());
        self.used = 0;
        self.arena_bytes.clear();
        self.arena_ids.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Encodes one piece as its bytes, and says whether the cache knew it.
    fn knows(cache: &mut Cache, piece: &str) -> bool {
        let (mut out, mut known) = (Ids::default(), true);
        let padded = format!("{piece}{:16}", "");
        let expected: Vec<u32> = piece.bytes().step_by(2).map(u32::from).collect();
        let text = Text::new(padded.as_bytes(), piece.len());
        let miss = |_: &mut [&[u8]], ends: &mut [usize], out: &mut Ids| {
            known = false;
            out.extend(&expected);
            ends[0] = out.len();
            Ok(())
        };
        let mut ends = Ends::default();
        ends.only(0..piece.len());
        cache.encode::<false>(text, &ends, &mut out, miss).unwrap();
        assert_eq!(*out, expected);
        known
    }

    #[test]
    fn an_overfull_cache_stays_right_and_bounded_and_goes_on_learning() {
        // The widths fill the table, the arena of ids and the arena of bytes.
        for (width, count) in [(7, 900_000), (15, 600_000), (900, 20_000)] {
            let mut cache = Cache::new(&mut Seed(3));
            let mut forgotten = 0;
            for number in 0..count {
                let piece = format!("{number:0width$}");
                assert!(!knows(&mut cache, &piece));
                forgotten += usize::from(!knows(&mut cache, &piece));
            }
            assert!(forgotten < 10, "forgot {forgotten} times");
            assert!(!knows(&mut cache, &format!("{:0width$}", 0)), "it was never full");
            assert!(cache.table.len() <= 1 << MOST_BITS);
            assert!(
                cache.arena_ids.capacity() <= ARENA_IDS
                    && cache.arena_bytes.capacity() <= ARENA_BYTES
            );
        }
    }

    #[test]
    fn pieces_that_all_collide_stay_apart() {
        let mut cache = Cache::new(&mut Seed(4));
        cache.key_hasher = KeyHasher::default();
        for _ in 0..2 {
            for len in 1..40 {
                knows(&mut cache, &"\0".repeat(len));
                knows(&mut cache, &"a".repeat(len));
            }
        }
        assert_eq!(cache.table.iter().filter(|entry| entry.key != FREE).count(), PROBES);
    }
}
