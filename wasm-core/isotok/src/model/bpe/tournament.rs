//! Merges a piece of any length in O(n log n), with about 12 bytes of memory for each of its bytes.
//!
//! The pairs' ranks form a tree in which each node holds the lowest of 16 below it, so the root has
//! the next merge. A binary heap would take twice the memory or more, since it also holds the
//! pairs' positions and the pairs that are gone.

use wide::u32x4;

use super::pairs::{NEVER, Pairs};
use crate::base::ids::Ids;
use crate::base::vector::least_of;

const GROUP: usize = 16;

#[derive(Default)]
pub struct Tournament {
    /// A merged symbol covers a run of positions. Each end of that run holds the other end.
    other_end: Vec<u32>,
    /// The rank of the pair at each position, then the lowest of each group, and so on up to one.
    groups: Vec<[u32; GROUP]>,
    /// Where in `groups` each level of the tree starts, the leaves first.
    levels: Vec<usize>,
}

#[inline(always)]
fn lowest(group: &[u32; GROUP]) -> u32 {
    let [a, b, c, d]: [u32x4; 4] = bytemuck::cast(*group);
    least_of(a.min(b).min(c.min(d)))
}

/// The first place in `group` that has this rank.
#[inline(always)]
fn place_of(rank: u32, group: &[u32; GROUP]) -> usize {
    let fours: [u32x4; 4] = bytemuck::cast(*group);
    let [a, b, c, d] = fours.map(|four| four.simd_eq(u32x4::splat(rank)).to_bitmask());
    (a | b << 4 | c << 8 | d << 12).trailing_zeros() as usize
}

impl Tournament {
    pub fn merge(&mut self, pairs: &Pairs, symbols: &mut [u32], out: &mut Ids) {
        self.start(pairs, symbols);
        let mut count = symbols.len();
        while let Some((rank, left)) = self.best() {
            count -= 1;
            let right = self.other_end[left] as usize + 1;
            let last = self.other_end[right] as usize;
            let merged = pairs.result(rank);
            symbols[left] = merged;
            (self.other_end[left], self.other_end[last]) = (last as u32, left as u32);
            if left > 0 {
                let before = self.other_end[left - 1] as usize;
                self.set(before, pairs.rank(symbols[before], merged));
            }
            self.set(left, symbols.get(last + 1).map_or(NEVER, |&next| pairs.rank(merged, next)));
            self.set(right, NEVER);
        }
        // Free a huge piece's tree now, to make room for its ids.
        if self.groups.len() > 1 << 16 {
            self.groups = Vec::new();
        }
        let mut at = 0;
        for id in &mut out.room(count)[..count] {
            *id = symbols[at];
            at = self.other_end[at] as usize + 1;
        }
        out.advance(count);
    }

    /// How many symbols each id of the last piece was merged from.
    pub fn sizes(&self) -> impl Iterator<Item = usize> {
        let mut at = 0;
        std::iter::from_fn(move || {
            let size = *self.other_end.get(at)? as usize + 1 - at;
            at += size;
            Some(size)
        })
    }

    fn start(&mut self, pairs: &Pairs, symbols: &[u32]) {
        self.other_end.clear();
        self.other_end.extend(0..symbols.len() as u32);
        self.levels.clear();
        let (mut total, mut width) = (0, symbols.len().max(2));
        while width > 1 {
            self.levels.push(total);
            width = width.div_ceil(GROUP);
            total += width;
        }
        self.groups.clear();
        self.groups.resize(total, [NEVER; GROUP]);
        for (rank, pair) in self.groups.as_flattened_mut().iter_mut().zip(symbols.windows(2)) {
            *rank = pairs.rank(pair[0], pair[1]);
        }
        for level in self.levels.windows(2) {
            for at in 0..level[1] - level[0] {
                self.groups[level[1] + at / GROUP][at % GROUP] =
                    lowest(&self.groups[level[0] + at]);
            }
        }
    }

    /// The lowest rank, and its leftmost position.
    #[inline]
    fn best(&self) -> Option<(u32, usize)> {
        let rank = Some(lowest(self.groups.last()?)).filter(|&rank| rank != NEVER)?;
        let mut at = 0;
        for level in self.levels.iter().rev() {
            at = at * GROUP + place_of(rank, &self.groups[level + at]);
        }
        Some((rank, at))
    }

    /// Changes the rank at a position, and then the nodes above it until one stays the same.
    fn set(&mut self, mut at: usize, mut rank: u32) {
        for level in &self.levels {
            let group = &mut self.groups[level + at / GROUP];
            if std::mem::replace(&mut group[at % GROUP], rank) == rank {
                return;
            }
            (at, rank) = (at / GROUP, lowest(group));
        }
    }
}
