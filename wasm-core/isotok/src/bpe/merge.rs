//! Merges the lowest-ranked pair, the leftmost of equals, until none is left. Short pieces scan an
//! array on the stack; long ones use a heap, and take O(n log n).

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use wide::u32x4;

use super::pairs::{NEVER, Pairs};
use crate::ids::Ids;

/// A symbol that has been merged into the one before it.
const GONE: u32 = u32::MAX;

#[derive(Default)]
pub struct Merger {
    /// For a symbol's first position its last, and for its last position its first.
    other_end: Vec<u32>,
    /// Rank and position of each pair. Stale ones are skipped when they come up.
    heap: Vec<Reverse<u64>>,
}

impl Merger {
    pub fn on_heap(&mut self, pairs: &Pairs, symbols: &mut [u32], out: &mut Ids) {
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

/// With the position below the rank, the least key is the pair to merge.
#[inline(always)]
pub fn key(rank: u32, at: usize) -> u32 {
    rank << 6 | at as u32
}

/// Merges `len` symbols, given the key of each pair and `u32::MAX` after the last.
#[inline(always)]
pub fn on_stack<const N: usize>(
    pairs: &Pairs,
    symbols: &mut [u32; N],
    keys: &mut [u32; N],
    len: usize,
    out: &mut Ids,
) {
    let mut alive = u64::MAX >> (64 - len);
    loop {
        let best = least(keys);
        if best >> 6 >= NEVER {
            break;
        }
        let at = best as usize % N;
        let merged = pairs.result(best >> 6);
        let after = alive & (!1 << at);
        let (absorbed, after) = (after.trailing_zeros() as usize % N, after & (after - 1));
        let before = alive & ((1 << at) - 1);
        alive &= !(1 << absorbed);
        symbols[at] = merged;
        keys[absorbed] = u32::MAX;
        // At either end a needless look-up is cheaper than a branch that cannot be predicted.
        let (previous, next) =
            ((before | 1).ilog2() as usize % N, after.trailing_zeros() as usize % N);
        let unless_none = |neighbours: u64| u32::from(neighbours == 0).wrapping_neg();
        keys[previous] = key(pairs.rank(symbols[previous], merged), previous) | unless_none(before);
        keys[at] = key(pairs.rank(merged, symbols[next]), at) | unless_none(after);
    }
    let count = alive.count_ones() as usize;
    for slot in &mut out.room(count)[..count] {
        *slot = symbols[alive.trailing_zeros() as usize % N];
        alive &= alive - 1;
    }
    out.advance(count);
}

#[inline(always)]
fn least<const N: usize>(keys: &[u32; N]) -> u32 {
    let vectors = keys.as_chunks().0.iter().map(|&four| u32x4::from(four));
    let [a, b, c, d] = vectors.fold(u32x4::splat(u32::MAX), u32x4::min).to_array();
    a.min(b).min(c.min(d))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::definition::Merge;
    use crate::seed::Seed;

    fn by_the_book(merges: &[Merge], mut symbols: Vec<u32>) -> Vec<u32> {
        let rank =
            |pair: &[u32]| merges.iter().rposition(|merge| [merge.left, merge.right] == pair);
        while let Some((rank, at)) =
            symbols.windows(2).enumerate().filter_map(|(at, pair)| Some((rank(pair)?, at))).min()
        {
            symbols.splice(at..at + 2, [merges[rank].result]);
        }
        symbols
    }

    #[test]
    fn stack_and_heap_merge_by_the_book() {
        let mut random = fastrand::Rng::with_seed(5);
        for round in 0..300 {
            let mut merges: Vec<Merge> = (3..30)
                .map(|result| Merge {
                    left: random.u32(..result.min(9)),
                    right: random.u32(..result),
                    result,
                })
                .collect();
            if round % 2 == 0 {
                random.shuffle(&mut merges);
            }
            let pairs = Pairs::new(&merges, &mut Seed(round)).unwrap();
            let mut merger = Merger::default();
            for len in [0, 1, 2, 7, 16, 17, 40, 64, 65, 150] {
                let mut symbols: Vec<u32> = (0..len).map(|_| random.u32(..3)).collect();
                let (expected, mut out) = (by_the_book(&merges, symbols.clone()), Ids::default());
                if (1..=64).contains(&len) {
                    let (mut short, mut keys) = ([0; 64], [u32::MAX; 64]);
                    short[..len].copy_from_slice(&symbols);
                    for (at, pair) in symbols.windows(2).enumerate() {
                        keys[at] = key(pairs.rank(pair[0], pair[1]), at);
                    }
                    on_stack(&pairs, &mut short, &mut keys, len, &mut out);
                    assert_eq!(*out, expected);
                    out.truncate(0);
                }
                merger.on_heap(&pairs, &mut symbols, &mut out);
                assert_eq!(*out, expected);
            }
        }
    }

    #[test]
    fn a_dense_grid_of_pairs_fits_under_any_seed() {
        let grid = |at: u32| Merge { left: at / 240, right: at % 240, result: at };
        let merges: Vec<Merge> = (0..57_600).map(grid).collect();
        for seed in 0..50 {
            let pairs = Pairs::new(&merges, &mut Seed(seed)).unwrap();
            assert!(merges.iter().all(|merge| pairs.rank(merge.left, merge.right) == merge.result));
            assert_eq!(pairs.rank(240, 0), NEVER);
        }
    }
}
