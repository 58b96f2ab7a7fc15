//! Finds a token's id by its name. A slot holds an id and some bits of the name's hash, so a look-up
//! reads one place in the table, and then hardly ever any name but the right one.

use crate::base::limits::ID_BITS;
use crate::base::prefetch::prefetch;

/// No id has all its bits set.
const FREE: u32 = u32::MAX;

#[derive(Clone)]
pub struct NameIndex {
    /// At most half are taken. A name lies in the first free one from where its hash points.
    slots: Vec<u32>,
    count: usize,
}

fn tag(hash: u32) -> u32 {
    hash << ID_BITS
}

fn id_in(slot: u32) -> u32 {
    slot % (1 << ID_BITS)
}

impl NameIndex {
    pub fn with_room(count: usize) -> Self {
        Self { slots: vec![FREE; 2 * count + 16], count: 0 }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn has_room(&self, more: usize) -> bool {
        2 * (self.count + more) < self.slots.len()
    }

    pub fn ids(&self) -> impl Iterator<Item = u32> {
        self.slots.iter().filter(|&&slot| slot != FREE).map(|&slot| id_in(slot))
    }

    #[inline(always)]
    fn home(&self, hash: u32) -> usize {
        ((u64::from(hash) * self.slots.len() as u64) >> 32) as usize
    }

    #[inline]
    pub fn prefetch(&self, hashes: &[u32]) {
        prefetch(hashes, |&hash| self.slots[self.home(hash)]);
    }

    /// The id that has this hash in most cases, or else any number below `1 << ID_BITS`.
    #[inline(always)]
    pub fn guess(&self, hash: u32) -> u32 {
        id_in(self.slots[self.home(hash)])
    }

    /// The place of the id that `has_name`, or else the free place for it.
    #[inline(always)]
    fn place(&self, hash: u32, has_name: impl Fn(u32) -> bool) -> usize {
        let mut at = self.home(hash);
        loop {
            let slot = self.slots[at];
            if slot == FREE || slot ^ tag(hash) == id_in(slot) && has_name(id_in(slot)) {
                return at;
            }
            at = if at + 1 == self.slots.len() { 0 } else { at + 1 };
        }
    }

    #[inline(always)]
    pub fn find(&self, hash: u32, has_name: impl Fn(u32) -> bool) -> Option<u32> {
        Some(self.slots[self.place(hash, has_name)]).filter(|&slot| slot != FREE).map(id_in)
    }

    /// There must be room. Returns whether `id` took the place of another that `has_name`.
    #[inline(always)]
    pub fn insert(&mut self, hash: u32, id: u32, has_name: impl Fn(u32) -> bool) -> bool {
        let at = self.place(hash, has_name);
        let is_new = std::mem::replace(&mut self.slots[at], tag(hash) | id) == FREE;
        self.count += usize::from(is_new);
        !is_new
    }
}
