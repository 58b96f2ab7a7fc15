//! Merges a piece of any length in O(n log n).

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::pairs::{NEVER, Pairs};
use crate::ids::Ids;

/// A symbol that has been merged into the one before it.
const GONE: u32 = u32::MAX;

#[derive(Default)]
pub struct Heap {
    /// For a symbol's first position its last, and for its last position its first.
    other_end: Vec<u32>,
    /// Rank and position of each pair. Stale ones are skipped when they come up.
    heap: Vec<Reverse<u64>>,
}

impl Heap {
    pub fn merge(&mut self, pairs: &Pairs, symbols: &mut [u32], out: &mut Ids) {
        let candidate = |symbols: &[u32], left: usize, right: usize| {
            let rank = pairs.rank(symbols[left], *symbols.get(right)?);
            (rank != NEVER).then_some(Reverse(u64::from(rank) << 32 | left as u64))
        };
        self.other_end.clear();
        self.other_end.extend(0..symbols.len() as u32);
        self.heap.extend((0..symbols.len()).filter_map(|at| candidate(symbols, at, at + 1)));
        let mut heap = BinaryHeap::from(std::mem::take(&mut self.heap));
        while let Some(best) = heap.pop() {
            let left = best.0 as u32 as usize;
            let right = self.other_end[left] as usize + 1;
            if symbols[left] == GONE || candidate(symbols, left, right) != Some(best) {
                continue;
            }
            let last = self.other_end[right] as usize;
            (symbols[left], symbols[right]) = (pairs.result((best.0 >> 32) as u32), GONE);
            (self.other_end[left], self.other_end[last]) = (last as u32, left as u32);
            if let Some(pair) = candidate(symbols, left, last + 1) {
                heap.push(pair);
            }
            if left > 0
                && let Some(pair) = candidate(symbols, self.other_end[left - 1] as usize, left)
            {
                heap.push(pair);
            }
        }
        self.heap = heap.into_vec();
        symbols.iter().filter(|&&symbol| symbol != GONE).for_each(|&symbol| out.push(symbol));
    }
}
