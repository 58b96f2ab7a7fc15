//! The pieces seen last, in a table with one slot for each hash. It answers most look-ups.
//!
//! No branch depends on the table, so its reads overlap. Each turn of a loop takes several pieces,
//! because wasmtime checks its fuel on every turn. Results past the last piece are never used.

use bytemuck::{cast_slice, pod_read_unaligned};
use wide::u32x4;

use super::entry::{Key, KeyHasher, Value, differing, short_keys};
use crate::base::bits::positions;
use crate::split::{Ends, MOST_PIECES};

const BITS: u32 = 16;

#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Entry(Key, Value);

fn slot(hash: u32) -> usize {
    (hash >> (32 - BITS)) as usize
}

pub struct Recent {
    table: Box<[Entry; 1 << BITS]>,
    keys: [[Key; 4]; MOST_PIECES / 4],
    hashes: [u32x4; MOST_PIECES / 4],
    /// The value of each piece of the block. That of a miss is wrong until the cache fills it in.
    pub values: [Value; MOST_PIECES],
    /// A bit for each piece of the block that the table lacks.
    missed: [u8; MOST_PIECES / 8],
}

impl Recent {
    pub fn new() -> Box<Self> {
        let table = vec![Entry::default(); 1 << BITS].try_into().ok().expect("the size is right");
        Box::new(Self {
            table,
            keys: [[Key::ZERO; 4]; _],
            hashes: [u32x4::ZERO; _],
            values: [Value::ZERO; _],
            missed: [0; _],
        })
    }

    /// Computes the key and the hash of each piece of a block. `text` must be padded.
    #[inline(never)]
    pub fn take<const GAPS: bool>(&mut self, text: &[u8], ends: &Ends, hasher: KeyHasher) {
        let last = text.len().checked_sub(16).expect("the text is padded");
        let bounds = &*ends.bounds;
        for four in 0..ends.count.min(MOST_PIECES).div_ceil(4) {
            let [starts, ends] =
                [0, 1].map(|at| *bounds[4 * four + at..].first_chunk().expect("4"));
            let bytes =
                starts.map(|at: u32| pod_read_unaligned(&text[last.min(at as usize)..][..16]));
            self.keys[four] = short_keys::<GAPS>(bytes, u32x4::from(ends) - u32x4::from(starts));
            self.hashes[four] = hasher.hash_four(self.keys[four]);
        }
    }

    #[inline(never)]
    pub fn look_up(&mut self, count: usize) {
        let (keys, hashes): (&[[Key; 8]], &[[u32; 8]]) =
            (cast_slice(&self.keys), cast_slice(&self.hashes));
        let table = &*self.table;
        for eight in 0..count.min(MOST_PIECES).div_ceil(8) {
            let mut found = [Key::ZERO; 8];
            for nth in 0..8 {
                Entry(found[nth], self.values[8 * eight + nth]) = table[slot(hashes[eight][nth])];
            }
            self.missed[eight] = differing(found, keys[eight]);
        }
    }

    /// The pieces that missed, each with its key and hash.
    #[inline(always)]
    pub fn each_miss(&self, count: usize, mut visit: impl FnMut(usize, Key, u32)) {
        let (keys, hashes): (_, &[u32]) = (self.keys.as_flattened(), cast_slice(&self.hashes));
        for (first, &bits) in (0..count).step_by(64).zip(self.missed.as_chunks().0) {
            let inside = u64::MAX >> (first + 64).saturating_sub(count);
            for piece in positions(u64::from_le_bytes(bits) & inside) {
                let piece = (first + piece) % MOST_PIECES;
                visit(piece, keys[piece], hashes[piece]);
            }
        }
    }

    #[inline(always)]
    pub fn remember(&mut self, hash: u32, key: Key, value: Value) {
        self.table[slot(hash)] = Entry(key, value);
    }

    pub fn clear(&mut self) {
        self.table.fill(Entry::default());
    }
}
