//! The pieces seen last, in a table with one slot for each hash. It answers most look-ups.
//!
//! No branch depends on the table, so its reads overlap. Each turn of a loop takes several pieces,
//! because wasmtime checks its fuel on every turn. Making the keys in the loop that reads the table
//! would save instructions, but fewer reads would then overlap, which costs more. Results past the last piece are never used.

use bytemuck::{cast_slice, pod_read_unaligned};
use wide::u32x4;

use super::entry::{Key, KeyHasher, Value, differing, short_keys};
use crate::base::bits::positions;

const BITS: u32 = 16;

#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Entry(Key, Value);

fn slot(hash: u32) -> usize {
    (hash >> (32 - BITS)) as usize
}

/// A block is looked up in strides of so many pieces, whose keys stay in the processor's first cache.
pub const STRIDE: usize = 256;

pub struct Recent {
    table: Box<[Entry; 1 << BITS]>,
    keys: [[Key; 4]; STRIDE / 4],
    hashes: [u32x4; STRIDE / 4],
    /// A bit for each piece of the stride that the table lacks.
    missed: [u8; STRIDE / 8],
}

impl Recent {
    #[inline(never)]
    pub fn new() -> Box<Self> {
        let table = vec![Entry::default(); 1 << BITS].try_into().ok().expect("the size is right");
        Box::new(Self {
            table,
            keys: [[Key::ZERO; 4]; _],
            hashes: [u32x4::ZERO; _],
            missed: [0; _],
        })
    }

    /// Computes the key and the hash of each of a stride's `count` pieces. `text` must be padded.
    #[inline(never)]
    pub fn take<const GAPS: bool>(
        &mut self,
        text: &[u8],
        bounds: &[u32; STRIDE + 1],
        count: usize,
        hasher: KeyHasher,
    ) {
        let last = text.len().checked_sub(16).expect("the text is padded");
        for four in 0..count.min(STRIDE).div_ceil(4) {
            let [starts, ends] =
                [0, 1].map(|at| *bounds[4 * four + at..].first_chunk().expect("4"));
            let bytes =
                starts.map(|at: u32| pod_read_unaligned(&text[last.min(at as usize)..][..16]));
            self.keys[four] = short_keys::<GAPS>(bytes, u32x4::from(ends) - u32x4::from(starts));
            self.hashes[four] = hasher.hash_four(self.keys[four]);
        }
    }

    /// Writes each piece's value. That of a miss is wrong until the cache fills it in.
    #[inline(never)]
    pub fn look_up(&mut self, count: usize, values: &mut [Value; STRIDE]) {
        let (keys, hashes): (&[[Key; 8]], &[[u32; 8]]) =
            (cast_slice(&self.keys), cast_slice(&self.hashes));
        let (table, eights) = (&*self.table, count.min(STRIDE).div_ceil(8));
        for eight in 0..eights {
            let mut found = [Key::ZERO; 8];
            for nth in 0..8 {
                Entry(found[nth], values[8 * eight + nth]) = table[slot(hashes[eight][nth])];
            }
            self.missed[eight] = differing(found, keys[eight]);
        }
    }

    /// The stride's pieces that missed, each with its key and hash.
    #[inline(always)]
    pub fn each_miss(&self, count: usize, mut visit: impl FnMut(usize, Key, u32)) {
        let (keys, hashes): (_, &[u32]) = (self.keys.as_flattened(), cast_slice(&self.hashes));
        for (first, &bits) in (0..count).step_by(64).zip(self.missed.as_chunks().0) {
            let inside = u64::MAX >> (first + 64).saturating_sub(count);
            for piece in positions(u64::from_le_bytes(bits) & inside) {
                let piece = (first + piece) % STRIDE;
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
