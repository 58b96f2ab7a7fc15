//! How often each distinct piece occurs. The memory grows with the distinct pieces, not the text.
//!
//! The pieces are spread over many tables (shards), so that none takes long to grow or to export,
//! and growing needs little spare memory. Most additions reach only the small table `recent`.

use std::hash::BuildHasher;

use foldhash::fast::SeedableRandomState;
use hashbrown::HashTable;
use wide::{i8x16, u8x16};

use crate::base::seed::Seed;
use crate::base::text::Text;

const SHARDS: usize = 256;
const RECENT_BITS: u32 = 15;
const LONGEST_PACKED: usize = 16;

/// A piece of up to 16 bytes, filled up with 0xff, which UTF-8 never holds.
type PackedPiece = (u64, u64);

#[derive(Default)]
struct Shard {
    short: HashTable<(PackedPiece, u64)>,
    long: HashTable<(Box<[u8]>, u64)>,
}

pub struct Counts {
    shards: Box<[Shard; SHARDS]>,
    /// Counts that are not yet in the shards. A piece has one slot, and pushes out what was there.
    recent: Box<[(PackedPiece, u64); 1 << RECENT_BITS]>,
    hasher: SeedableRandomState,
    /// How many distinct pieces there are. Until `flush`, some recent ones are left out.
    pub pieces: u64,
    /// The total length of those distinct pieces.
    pub bytes: u64,
}

/// A key's bytes, and how many of them are the piece.
fn unpack((low, high): PackedPiece) -> ([u8; LONGEST_PACKED], usize) {
    let bytes: [u8; LONGEST_PACKED] = bytemuck::cast([low, high]);
    (bytes, bytes.iter().position(|&byte| byte == 0xff).unwrap_or(LONGEST_PACKED))
}

/// Uses a hash's middle bits, since `HashTable` uses the lowest and the highest.
fn shard_of(hash: u64) -> usize {
    (hash >> 40) as usize % SHARDS
}

impl Counts {
    pub fn new(seed: &mut Seed) -> Self {
        let shards = Box::new(std::array::from_fn(|_| Shard::default()));
        let recent = vec![Default::default(); 1 << RECENT_BITS].try_into().expect("it is as long");
        Self { shards, recent, hasher: seed.hasher(), pieces: 0, bytes: 0 }
    }

    #[inline]
    pub fn add(&mut self, piece: Text, count: u64) {
        if piece.len() > LONGEST_PACKED {
            return self.add_long(piece.bytes(), count);
        }
        let places = i8x16::from(std::array::from_fn(|place| place as i8 + 1));
        let past_end: u8x16 = bytemuck::cast(places.simd_gt(i8x16::splat(piece.len() as i8)));
        let [low, high]: [u64; 2] = bytemuck::cast(u8x16::from(piece.load(0)) | past_end);
        // This hash needs no secret: a collision only sends a count to the shards sooner.
        let hash = (low ^ high.rotate_left(29)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let slot = &mut self.recent[(hash >> (64 - RECENT_BITS)) as usize];
        if slot.0 == (low, high) {
            slot.1 += count;
        } else if let (key, count @ 1..) = std::mem::replace(slot, ((low, high), count)) {
            self.add_short(key, count);
        }
    }

    /// Moves the recent counts into the shards.
    pub fn flush(&mut self) {
        for slot in 0..self.recent.len() {
            if let (key, count @ 1..) = std::mem::take(&mut self.recent[slot]) {
                self.add_short(key, count);
            }
        }
    }

    #[inline(never)]
    fn add_short(&mut self, key: PackedPiece, count: u64) {
        let hasher = &self.hasher;
        let hash = hasher.hash_one(key);
        let table = &mut self.shards[shard_of(hash)].short;
        match table.find_mut(hash, |entry| entry.0 == key) {
            Some(entry) => entry.1 += count,
            None => {
                table.insert_unique(hash, (key, count), |entry| hasher.hash_one(entry.0));
                self.note_new(unpack(key).1);
            }
        }
    }

    #[inline(never)]
    fn add_long(&mut self, piece: &[u8], count: u64) {
        let hash_of = |piece: &[u8]| self.hasher.hash_one(piece);
        let hash = hash_of(piece);
        let table = &mut self.shards[shard_of(hash)].long;
        match table.find_mut(hash, |entry| *entry.0 == *piece) {
            Some(entry) => entry.1 += count,
            None => {
                table.insert_unique(hash, (piece.into(), count), |entry| hash_of(&entry.0));
                self.note_new(piece.len());
            }
        }
    }

    fn note_new(&mut self, len: usize) {
        self.pieces += 1;
        self.bytes += len as u64;
    }

    /// Empties one shard, and gives each of its pieces to `take` with its count.
    pub fn take_some(&mut self, take: &mut dyn FnMut(&[u8], u64)) {
        let is_used = |shard: &&mut Shard| !shard.short.is_empty() || !shard.long.is_empty();
        let shard = self.shards.iter_mut().find(is_used).map(std::mem::take).unwrap_or_default();
        let mut take = |piece: &[u8], count| {
            self.pieces -= 1;
            self.bytes -= piece.len() as u64;
            take(piece, count);
        };
        for &(key, count) in &shard.short {
            let (bytes, len) = unpack(key);
            take(&bytes[..len], count);
        }
        shard.long.iter().for_each(|(piece, count)| take(piece, *count));
    }

    /// Empties one shard into `out` for `import`: each piece after its count and its length.
    pub fn export_some(&mut self, out: &mut Vec<u8>) {
        if self.pieces == 0 {
            self.flush();
        }
        self.take_some(&mut |piece, count| {
            out.extend(count.to_le_bytes());
            out.extend((piece.len() as u32).to_le_bytes());
            out.extend(piece);
        });
    }

    /// Adds what another instance exported.
    pub fn import(&mut self, exported: Text) {
        let mut at = 0;
        while at < exported.len() {
            let (count, len) = (exported.load(at), u32::from_le_bytes(exported.load(at + 8)));
            let start = at + 12;
            at = start + len as usize;
            self.add(exported.slice(start..at), u64::from_le_bytes(count));
        }
    }
}
