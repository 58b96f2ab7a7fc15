//! Remembers the ids of pieces, because most pieces have been seen before.
//!
//! An entry is 32 bytes: up to 16 bytes as the key, and up to four ids. Longer pieces and longer
//! results go to arenas. The table starts small and stops growing at `MOST_BITS`; when it or an
//! arena is full, everything is forgotten and learnt anew.

use std::hash::BuildHasher;
use std::ops::Range;

use bytemuck::cast;
use foldhash::fast::SeedableRandomState;
use wide::{u8x16, u32x4};

use crate::error::Result;
use crate::ids::Ids;
use crate::seed::Seed;
use crate::split::MOST_PIECES;
use crate::text::Text;

const FIRST_BITS: u32 = 11;
const MOST_BITS: u32 = 19;
const ARENA_BYTES: usize = 6 << 20;
const ARENA_IDS: usize = 2 << 20;
const LONGEST_KEY: usize = 16;
const LONGEST_PIECE: usize = 1024;
/// Slots tried before one is overwritten, which bounds what colliding pieces can cost.
const PROBES: usize = 8;

/// A piece's bytes inverted, then zeros. No text holds the byte 0xff, so that tells the length too.
/// A long piece has a zero byte, its length and its hash instead.
type Key = u8x16;
const FREE: Key = u8x16::ZERO;

/// Four ids, with their count above the last; or, where that count is zero, a place in the arenas:
/// the first id, the number of ids and the first byte.
type Value = u32x4;
const COUNT_SHIFT: u32 = 24;

/// For each length, the bytes that belong to the key. A longer piece keeps none.
static KEPT: [[u8; 16]; LONGEST_KEY + 2] = {
    let mut kept = [[0; 16]; LONGEST_KEY + 2];
    let mut len = 1;
    while len <= LONGEST_KEY {
        kept[len] = (u128::MAX >> (128 - 8 * len)).to_le_bytes();
        len += 1;
    }
    kept
};

#[derive(Clone, Copy, Default)]
#[repr(C, align(32))]
struct Entry {
    key: Key,
    value: Value,
}

pub struct Cache {
    table: Vec<Entry>,
    used: usize,
    multipliers: [u64; 2],
    hasher: SeedableRandomState,
    arena_bytes: Vec<u8>,
    arena_ids: Vec<u32>,
    pieces: Box<Pieces>,
}

/// The pieces in hand.
struct Pieces {
    keys: [Key; MOST_PIECES],
    homes: [u32; MOST_PIECES],
}

/// Room for their ids, and for one more store.
const ROOM: usize = 4 * MOST_PIECES + 4;

#[inline(always)]
fn short_key(bytes: [u8; 16], len: usize) -> Key {
    !u8x16::from(bytes) & u8x16::from(KEPT[len.min(LONGEST_KEY + 1)])
}

#[inline(always)]
fn home(key: Key, multipliers: [u64; 2], slots: usize) -> usize {
    let [low, high]: [u64; 2] = cast(key);
    let mixed = low.wrapping_mul(multipliers[0]) ^ high.wrapping_mul(multipliers[1]);
    (mixed >> (64 - MOST_BITS)) as usize & (slots - 1)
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
            multipliers: [seed.key(), seed.key()],
            hasher: seed.hasher(),
            arena_bytes: Vec::new(),
            arena_ids: Vec::new(),
            pieces: Box::new(Pieces { keys: [FREE; MOST_PIECES], homes: [0; MOST_PIECES] }),
        }
    }

    /// Appends the ids of the pieces from `start` to each of `ends`, and asks `miss` for those
    /// that it does not know. With `TRIM`, a piece loses one trailing space.
    #[inline]
    pub fn encode<const TRIM: bool>(
        &mut self,
        text: Text,
        start: usize,
        ends: &[u32],
        out: &mut Ids,
        mut miss: impl FnMut(&[u8], &mut Ids) -> Result<()>,
    ) -> Result<()> {
        self.prepare::<TRIM>(text.padded(), start, ends);
        let mut done = 0;
        loop {
            let room = out.room(ROOM).first_chunk_mut().expect("there is room");
            let (next, written) = self.copy_hits(done..ends.len(), room);
            out.advance(written);
            done = next;
            let Some(&end) = ends.get(done) else { return Ok(()) };
            let start = done.checked_sub(1).map_or(start, |before| ends[before] as usize);
            let end = end as usize - usize::from(TRIM && text.padded()[end as usize - 1] == b' ');
            self.encode_one(text.slice(start..end), out, &mut miss)?;
            done += 1;
        }
    }

    /// Fills `keys` and `homes`, and pulls those slots into the processor's cache.
    #[inline(never)]
    fn prepare<const TRIM: bool>(&mut self, text: &[u8], mut start: usize, ends: &[u32]) {
        let (table, multipliers) = (&self.table[..], self.multipliers);
        let Pieces { keys, homes } = &mut *self.pieces;
        assert!(ends.len() <= MOST_PIECES);
        unrolled::<4>(ends.len(), |index| {
            let end = ends[index] as usize;
            let len = end - start - usize::from(TRIM && text[end - 1] == b' ');
            keys[index] = short_key(*text[start..].first_chunk().expect("text is padded"), len);
            homes[index] = home(keys[index], multipliers, table.len()) as u32;
            start = end;
        });
        // WebAssembly has no prefetch, but reads in so tight a loop overlap.
        let mut sum = 0;
        for eight in homes[..ends.len().next_multiple_of(8)].as_chunks::<8>().0 {
            for &home in eight {
                sum ^= table[home as usize].value.as_array()[0];
            }
        }
        std::hint::black_box(sum);
    }

    /// Copies the ids of `pieces`, up to the first that is not inline in its home slot.
    /// Returns that piece and the count of ids.
    #[inline(never)]
    fn copy_hits(&self, pieces: Range<usize>, out: &mut [u32; ROOM]) -> (usize, usize) {
        let (mut next, mut written) = (pieces.start, 0);
        let (table, Pieces { keys, homes }) = (&self.table[..], &*self.pieces);
        // Going on after a miss is harmless, and cheaper than a branch for each piece.
        let mut going = 1;
        while going != 0 {
            let first = next;
            for index in first..first + 4 {
                let entry = &table[homes[index % MOST_PIECES] as usize];
                let equal = entry.key.simd_eq(keys[index % MOST_PIECES]).to_bitmask();
                let count = store_inline(entry.value, &mut out[written % (ROOM - 4)..]);
                going &= ((equal + 1) >> 16) as usize & usize::from((count != 0) & (index < pieces.end));
                written += count * going;
                next += going;
            }
        }
        (next, written)
    }

    /// The slot that holds `key`, or else the one that it should take.
    #[inline(always)]
    fn slot(&self, key: Key) -> usize {
        let mut slot = home(key, self.multipliers, self.table.len());
        for _ in 1..PROBES {
            if self.table[slot].key == key || self.table[slot].key == FREE {
                break;
            }
            slot = (slot + 1) & (self.table.len() - 1);
        }
        slot
    }

    #[inline(always)]
    fn encode_one(
        &mut self,
        piece: Text,
        out: &mut Ids,
        miss: &mut impl FnMut(&[u8], &mut Ids) -> Result<()>,
    ) -> Result<()> {
        let key = match piece.len() {
            0 => return Ok(()),
            len @ ..=LONGEST_KEY => short_key(piece.load(0), len),
            len @ ..=LONGEST_PIECE => {
                cast([((len as u64) << 8).to_le(), self.hasher.hash_one(piece.bytes())])
            }
            _ => return miss(piece.bytes(), out),
        };
        let slot = self.slot(key);
        let Entry { key: held, value } = self.table[slot];
        if held == key {
            let [first_id, count, first_byte, inline] = value.to_array().map(|word| word as usize);
            if inline != 0 {
                let count = store_inline(value, out.room(4));
                out.advance(count);
                // Moving home keeps frequent pieces on the fast path.
                let home = home(key, self.multipliers, self.table.len());
                self.table.swap(home, slot);
                return Ok(());
            }
            if piece.len() <= LONGEST_KEY
                || same_long(piece.bytes(), &self.arena_bytes[first_byte..])
            {
                self.copy_from_arena(first_id..first_id + count, out);
                return Ok(());
            }
        }
        let first = out.len();
        miss(piece.bytes(), out)?;
        self.remember(slot, key, piece.bytes(), &out[first..]);
        Ok(())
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

    fn remember(&mut self, slot: usize, key: Key, piece: &[u8], ids: &[u32]) {
        let value = if piece.len() <= LONGEST_KEY && (1..=4).contains(&ids.len()) {
            let mut value: [u32; 4] =
                std::array::from_fn(|index| ids.get(index).copied().unwrap_or(0));
            value[3] |= (ids.len() as u32) << COUNT_SHIFT;
            value
        } else {
            if self.arena_bytes.len() + piece.len() > ARENA_BYTES
                || self.arena_ids.len() + ids.len() + 3 > ARENA_IDS
            {
                return self.forget();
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
            value.map(|word| word as u32)
        };
        self.table[slot] = Entry { key, value: value.into() };
        self.used += 1;
        if self.table.len() < 1 << MOST_BITS && self.used > self.table.len() / 4 {
            self.grow();
        } else if self.used > self.table.len() / 4 * 3 {
            self.forget();
        }
    }

    #[cold]
    fn grow(&mut self) {
        let larger = vec![Entry::default(); self.table.len() * 4];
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

/// Counts up to `count`. Each turn of a loop costs a check of fuel, so this makes fewer turns.
#[inline(always)]
fn unrolled<const N: usize>(count: usize, mut each: impl FnMut(usize)) {
    for turn in 0..count / N {
        (0..N).for_each(|step| each(turn * N + step));
    }
    (count / N * N..count).for_each(each);
}

/// Always stores four ids, and returns how many of them count.
#[inline(always)]
fn store_inline(value: Value, out: &mut [u32]) -> usize {
    let ids = value & u32x4::splat((1 << COUNT_SHIFT) - 1);
    out[..4].copy_from_slice(&ids.to_array());
    (value.to_array()[3] >> COUNT_SHIFT) as usize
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
        let miss = |_: &[u8], out: &mut Ids| {
            known = false;
            out.extend(&expected);
            Ok(())
        };
        cache.encode::<false>(text, 0, &[piece.len() as u32], &mut out, miss).unwrap();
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
            assert!((1..10).contains(&forgotten), "forgot {forgotten} times");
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
        cache.multipliers = [0, 0];
        for _ in 0..2 {
            for len in 1..40 {
                knows(&mut cache, &"\0".repeat(len));
                knows(&mut cache, &"a".repeat(len));
            }
        }
        assert_eq!(cache.table.iter().filter(|entry| entry.key != FREE).count(), PROBES);
    }
}
