//! The fast path: a few hundred pieces at a time go through a few loops. No branch in them depends
//! on the table, so its slow reads overlap. Each turn takes several pieces, because a turn costs a
//! check of fuel; what is computed past the last piece is never used.

use super::entry::{Entry, FREE, Key, KeyHasher, Value, short_key, store_inline};
use crate::ids::Ids;
use crate::split::{Ends, MOST_PIECES};

const FOURS: usize = MOST_PIECES / 4;

pub struct Hand {
    keys: [[Key; 4]; FOURS],
    hashes: [[u32; 4]; FOURS],
    /// What each piece's home slot holds.
    values: [Value; MOST_PIECES],
    /// A bit for each piece whose value is not its own.
    misses: [u8; MOST_PIECES / 8],
}

impl Hand {
    pub fn new() -> Self {
        Self {
            keys: [[FREE; 4]; FOURS],
            hashes: [[0; 4]; FOURS],
            values: [Value::ZERO; MOST_PIECES],
            misses: [0; MOST_PIECES / 8],
        }
    }

    /// `text` is padded. With `TRIM`, a piece loses one trailing space.
    #[inline(never)]
    pub fn take<const TRIM: bool>(&mut self, text: &[u8], ends: &Ends, hasher: KeyHasher) {
        let last = text.len().checked_sub(16).expect("the text is padded");
        let mut start = ends.start;
        let fours = ends.all.as_chunks::<4>().0.iter().take(ends.count.div_ceil(4));
        for ((ends, keys), hashes) in fours.zip(&mut self.keys).zip(&mut self.hashes) {
            *keys = ends.map(|end| {
                let (at, end) = (start.min(last), end as usize);
                let trimmed = usize::from(TRIM && text[end.wrapping_sub(1).min(last)] == b' ');
                let len = end.wrapping_sub(start).wrapping_sub(trimmed);
                start = end;
                short_key(text[at..at + 16].try_into().expect("16 bytes"), len)
            });
            *hashes = hasher.hash_four(*keys);
        }
    }

    #[inline(never)]
    pub fn look_up(&mut self, table: &[Entry], count: usize) {
        let mask = table.len().checked_sub(1).expect("the table has slots");
        let table = &table[..=mask];
        let (keys, hashes) = (self.keys.as_flattened(), self.hashes.as_flattened());
        // WebAssembly has no prefetch, but in so tight a loop many reads are under way at once.
        let mut sum = 0;
        for eight in hashes.as_chunks::<8>().0.iter().take(count.div_ceil(8)) {
            for &hash in eight {
                sum ^= table[hash as usize & mask].value.as_array()[0];
            }
        }
        std::hint::black_box(sum);
        for eight in 0..count.div_ceil(8).min(MOST_PIECES / 8) {
            let mut misses = 0;
            for step in 0..8 {
                let entry = &table[hashes[8 * eight + step] as usize & mask];
                self.values[8 * eight + step] = entry.value;
                misses |= u8::from(!entry.answers(keys[8 * eight + step])) << step;
            }
            self.misses[eight] = misses;
        }
    }

    pub fn key(&self, piece: usize) -> Key {
        self.keys.as_flattened()[piece]
    }

    pub fn set_key(&mut self, piece: usize, key: Key) {
        self.keys.as_flattened_mut()[piece] = key;
    }

    /// Gives a piece that missed its ids after all.
    pub fn settle(&mut self, piece: usize, value: Value) {
        self.values[piece] = value;
        self.misses[piece / 8] &= !(1 << (piece % 8));
    }

    /// The first piece from `from` on that missed, or `count`.
    #[inline]
    pub fn next_miss(&self, mut from: usize, count: usize) -> usize {
        while from < count {
            let bits = u64::from_le_bytes(self.misses.as_chunks().0[from / 64]) >> (from % 64);
            if bits != 0 {
                return count.min(from + bits.trailing_zeros() as usize);
            }
            from = (from | 63) + 1;
        }
        count
    }

    /// Appends the ids of pieces that did not miss.
    #[inline(never)]
    pub fn copy(&self, pieces: std::ops::Range<usize>, out: &mut Ids) {
        const ROOM: usize = 4 * MOST_PIECES;
        let room: &mut [u32; ROOM + 4] = out.room(ROOM + 4).first_chunk_mut().expect("room");
        let (mut written, mut before) = (0, [0; 4]);
        let fours = self.values[pieces.start..].as_chunks::<4>().0;
        for values in &fours[..pieces.len() / 4 + 1] {
            for (value, before) in values.iter().zip(&mut before) {
                *before = written;
                written += store_inline(value, &mut room[written % ROOM..]);
            }
        }
        out.advance(before[pieces.len() % 4]);
    }
}
