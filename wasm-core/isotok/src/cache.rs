//! Remembers the ids of pieces, because most pieces have been seen before.
//!
//! An entry is 32 bytes: up to 15 bytes and their length as the key, and up to four ids. Longer
//! pieces and longer results go to arenas. The table starts small and stops growing at `MOST_BITS`;
//! when it or an arena is full, everything is forgotten and learnt anew.

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::fast::SeedableRandomState;

use crate::error::Result;
use crate::ids::Ids;
use crate::seed::Seed;
use crate::text::Text;

const FIRST_BITS: u32 = 11;
const MOST_BITS: u32 = 19;
const ARENA_BYTES: usize = 6 << 20;
const ARENA_IDS: usize = 2 << 20;
const LONGEST_PIECE: usize = 1024;
/// Slots tried before one is overwritten, which bounds what colliding pieces can cost.
const PROBES: usize = 8;

/// In the last word of a value, the count of inline ids lies above the fourth id.
const COUNT_SHIFT: u32 = 24;
/// The last word of a value that is `[first id, id count, first byte, IN_ARENA]`.
const IN_ARENA: u32 = u32::MAX;
/// Marks a key that is a hash and a length. The top byte of other keys is at most 15.
const HASHED: u64 = 1 << 63;

/// For each length, the mask that keeps a piece's own bytes, and the length in the top byte.
static KEY_SHAPES: [[u64; 4]; 16] = {
    let mut shapes = [[0; 4]; 16];
    let mut len = 0;
    while len < 16 {
        let mask = (1u128 << (8 * len)) - 1;
        shapes[len] = [mask as u64, (mask >> 64) as u64, (len as u64) << 56, 0];
        len += 1;
    }
    shapes
};

type Key = [u64; 2];

/// All zeros is a free slot, and also the right entry for the empty piece.
#[derive(Clone, Copy, Default)]
#[repr(C, align(32))]
struct Entry {
    key: Key,
    value: [u32; 4],
}

pub struct Cache {
    table: Vec<Entry>,
    used: usize,
    multipliers: [u64; 2],
    hasher: SeedableRandomState,
    arena_bytes: Vec<u8>,
    arena_ids: Vec<u32>,
}

#[inline(always)]
fn short_key(bytes: [u8; 16], len: usize) -> Key {
    let [low, high] = bytemuck::cast::<_, [u64; 2]>(bytes).map(u64::from_le);
    let [keep_low, keep_high, length, _] = KEY_SHAPES[len];
    [low & keep_low, high & keep_high | length]
}

#[inline(always)]
fn same(a: Key, b: Key) -> bool {
    (a[0] ^ b[0]) | (a[1] ^ b[1]) == 0
}

/// Equality without `memcmp`, which WebAssembly runs byte by byte. Both hold 16 bytes or more.
fn same_long(a: &[u8], b: &[u8]) -> bool {
    let chunk = |bytes: &[u8], at: usize| bytemuck::pod_read_unaligned::<Key>(&bytes[at..at + 16]);
    let last = a.len() - 16;
    (0..last).step_by(16).all(|at| same(chunk(a, at), chunk(b, at)))
        && same(chunk(a, last), chunk(b, last))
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
        }
    }

    /// Appends the ids of the pieces from `start` to each of `ends`, and asks `miss` for those
    /// that it does not know. With `TRIM`, a piece loses one trailing space.
    #[inline]
    pub fn encode<const TRIM: bool>(
        &mut self,
        text: Text,
        mut start: usize,
        mut ends: &[u32],
        out: &mut Ids,
        mut miss: impl FnMut(&[u8], &mut Ids) -> Result<()>,
    ) -> Result<()> {
        loop {
            let (hits, written) =
                self.copy_hits::<TRIM>(text.padded(), start, ends, out.room(4 * ends.len()));
            out.advance(written);
            let Some(&end) = ends.get(hits) else { return Ok(()) };
            if hits > 0 {
                start = ends[hits - 1] as usize;
            }
            let end = end as usize;
            let trimmed = end - usize::from(TRIM && text.padded()[end - 1] == b' ');
            self.encode_one(text.slice(start..trimmed), out, &mut miss)?;
            (start, ends) = (end, &ends[hits + 1..]);
        }
    }

    /// The hot loop. It makes no call, and stops at the first piece that is not inline in its home
    /// slot. Returns the counts of pieces and ids.
    #[inline(never)]
    fn copy_hits<const TRIM: bool>(
        &self,
        text: &[u8],
        mut start: usize,
        ends: &[u32],
        out: &mut [u32],
    ) -> (usize, usize) {
        let mut written = 0;
        for (done, &end) in ends.iter().enumerate() {
            let end = end as usize;
            let len = end - start - usize::from(TRIM && text[end - 1] == b' ');
            let Some(bytes) = text[start..].first_chunk().filter(|_| len < 16) else {
                return (done, written);
            };
            let key = short_key(*bytes, len);
            let entry = &self.table[self.home(key)];
            if !same(entry.key, key) || entry.value[3] == IN_ARENA {
                return (done, written);
            }
            written += store_inline(entry.value, &mut out[written..]);
            start = end;
        }
        (ends.len(), written)
    }

    #[inline(always)]
    fn home(&self, key: Key) -> usize {
        let mixed =
            key[0].wrapping_mul(self.multipliers[0]) ^ key[1].wrapping_mul(self.multipliers[1]);
        (mixed >> (64 - MOST_BITS)) as usize & (self.table.len() - 1)
    }

    /// The slot that holds `key`, or else the one that it should take.
    #[inline(always)]
    fn slot(&self, key: Key) -> usize {
        let mut slot = self.home(key);
        for _ in 1..PROBES {
            if same(self.table[slot].key, key) || self.table[slot].key[1] == 0 {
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
            len @ ..16 => short_key(piece.load(0), len),
            len @ ..=LONGEST_PIECE => [self.hasher.hash_one(piece.bytes()), HASHED | len as u64],
            _ => return miss(piece.bytes(), out),
        };
        let slot = self.slot(key);
        let Entry { key: found, value } = self.table[slot];
        if same(found, key) {
            let [first_id, count, first_byte, kind] = value.map(|word| word as usize);
            if kind != IN_ARENA as usize {
                let count = store_inline(value, out.room(4));
                out.advance(count);
                return Ok(());
            }
            if key[1] & HASHED == 0 || same_long(piece.bytes(), &self.arena_bytes[first_byte..]) {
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
        let value = if piece.len() < 16 && ids.len() <= 4 {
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
            let value =
                [self.arena_ids.len(), ids.len(), self.arena_bytes.len(), IN_ARENA as usize];
            self.arena_ids.extend(ids);
            self.arena_ids.resize(self.arena_ids.len().next_multiple_of(4), 0);
            if piece.len() >= 16 {
                self.arena_bytes.extend(piece);
            }
            value.map(|word| word as u32)
        };
        self.table[slot] = Entry { key, value };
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
            if entry.key[1] != 0 {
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

/// Always stores four ids, and returns how many of them count.
#[inline(always)]
fn store_inline(value: [u32; 4], out: &mut [u32]) -> usize {
    let ids = wide::u32x4::from(value) & wide::u32x4::splat((1 << COUNT_SHIFT) - 1);
    out[..4].copy_from_slice(&ids.to_array());
    (value[3] >> COUNT_SHIFT) as usize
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
        assert_eq!(cache.table.iter().filter(|entry| entry.key[1] != 0).count(), PROBES);
    }
}
