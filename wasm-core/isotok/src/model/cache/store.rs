//! All the pieces that are known, as records end to end: a key, a value, and a long piece's bytes.
//!
//! The index has buckets of four slots. A slot holds some bits of a hash, its tag, above a record's
//! place. A full bucket drops its oldest slot, so a colliding piece is encoded again, but no search
//! grows longer.

use bytemuck::{cast_slice, cast_slice_mut, pod_read_unaligned};
use wide::u32x4;

use super::entry::{self, Key, LONGEST_KEY, MOST_IDS, Value, same};
use crate::base::prefetch::prefetch;
use crate::split::{MOST_BYTES, MOST_PIECES};

const BUCKET_BITS: u32 = 17;
const PLACE_BITS: u32 = 20;
const PLACES: usize = 1 << PLACE_BITS;
/// In bytes. A record allows for one id for each byte, and one more for a prefix such as `▁`.
pub const LONGEST_PIECE: usize = 500;
/// What the records of one block may take. Each has its key, its value, a sixteenth of its bytes and
/// a quarter of its ids, which are rounded up.
const LARGEST_BLOCK: usize = 5 * MOST_PIECES + 5 * (MOST_BYTES + LONGEST_PIECE) / 16;
const _: () = assert!(LONGEST_PIECE < MOST_IDS && LARGEST_BLOCK < PLACES / 3);

pub struct Store {
    index: Box<[u32x4; 1 << BUCKET_BITS]>,
    /// The first record is that of the empty piece. Free slots of the index point at it.
    records: Vec<u32x4>,
}

fn bucket(hash: u32) -> usize {
    (hash >> (32 - BUCKET_BITS)) as usize
}

fn tag(hash: u32) -> u32 {
    hash >> (PLACE_BITS - BUCKET_BITS) << PLACE_BITS
}

/// Equality without `memcmp`, which WebAssembly runs byte by byte. `piece` has 16 bytes or more.
fn starts_with(bytes: &[u8], piece: &[u8]) -> bool {
    let chunk = |bytes: &[u8], at: usize| pod_read_unaligned(&bytes[at..at + 16]);
    let (last, agree) = (piece.len() - 16, |at| same(chunk(bytes, at), chunk(piece, at)));
    agree(last) & agree(0) && (16..last).step_by(16).all(agree)
}

impl Store {
    #[inline(never)]
    pub fn new() -> Self {
        let index = vec![u32x4::ZERO; 1 << BUCKET_BITS].try_into().expect("the size is right");
        Self { index, records: vec![u32x4::ZERO; 2] }
    }

    /// Whether one more block of pieces might not fit.
    pub fn is_full(&self) -> bool {
        self.records.len() > PLACES - LARGEST_BLOCK
    }

    pub fn clear(&mut self) {
        debug_assert!(self.records.capacity() <= PLACES);
        self.index.fill(u32x4::ZERO);
        self.records.truncate(2);
    }

    #[inline(always)]
    pub fn prefetch_buckets<T>(&self, items: &[T], hash: impl Fn(&T) -> u32) {
        let index = &*self.index;
        prefetch(items, |item| index[bucket(hash(item))].as_array()[0]);
    }

    #[inline(always)]
    pub fn prefetch_records<T>(&self, items: &[T], record: impl Fn(&T) -> u32) {
        let records = &self.records[..];
        let word = |place: u32| records[place as usize].as_array()[0];
        prefetch(items, |item| word(record(item) + 1) ^ word(record(item)));
    }

    /// The only record that a piece with this hash may have.
    #[inline(always)]
    pub fn candidate(&self, hash: u32) -> usize {
        let slots = &self.index[bucket(hash)];
        let matching = ((*slots ^ u32x4::splat(tag(hash))) >> PLACE_BITS).simd_eq(u32x4::ZERO);
        slots.as_array()[matching.to_bitmask().trailing_zeros() as usize % 4] as usize % PLACES
    }

    #[inline(always)]
    pub fn holds(&self, record: usize, key: Key, piece: &[u8]) -> bool {
        same(self.records[record], key)
            && (piece.len() <= LONGEST_KEY
                || starts_with(cast_slice(&self.records[record + 2..]), piece))
    }

    /// Makes a record that waits for its ids.
    #[inline]
    pub fn add(&mut self, hash: u32, key: Key, piece: &[u8]) -> usize {
        // Past a small size, reserve all at once. Growing by copies would need twice the memory.
        if self.records.len() > PLACES / 64 {
            self.records.reserve_exact(PLACES - self.records.len());
        }
        let (record, slots) = (self.records.len(), &mut self.index[bucket(hash)]);
        let [a, b, c, _] = slots.to_array();
        *slots = [tag(hash) | record as u32, a, b, c].into();
        self.records.extend([key, Value::ZERO]);
        if piece.len() > LONGEST_KEY {
            self.append(piece);
        }
        record
    }

    /// Gives a record the first `count` of `ids`, which must hold four numbers or more.
    #[inline]
    pub fn set_ids(&mut self, record: usize, ids: &[u32], count: usize) {
        let words = match count {
            ..=4 => *ids.first_chunk().expect("there are four"),
            _ => [self.append(cast_slice(&ids[..count])) as u32, 0, 0, 0],
        };
        self.records[record + 1] = entry::value(words.into(), count);
    }

    fn append(&mut self, bytes: &[u8]) -> usize {
        let place = self.records.len();
        self.records.resize(place + bytes.len().div_ceil(16), u32x4::ZERO);
        cast_slice_mut(&mut self.records[place..])[..bytes.len()].copy_from_slice(bytes);
        place
    }

    #[inline(always)]
    pub fn value(&self, record: usize) -> Value {
        self.records[record + 1]
    }

    /// The ids of a value that has more than four.
    #[inline(always)]
    pub fn many_ids(&self, value: &Value) -> &[u32] {
        &cast_slice(&self.records[value.as_array()[0] as usize..])[..entry::count(value)]
    }
}
