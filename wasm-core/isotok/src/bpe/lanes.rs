//! Merges short pieces side by side. Each merge waits for the ranks of its two new pairs, which are
//! seldom in the processor's cache; when all pieces ask at once, those waits overlap.

use wide::u32x4;

use super::pairs::{NEVER, Pairs, Search};
use crate::ids::Ids;

/// The most pieces that are merged at once.
pub const LANES: usize = 64;
const NO_PAIR: u32 = u32::MAX;

/// A piece of at most `N` symbols.
#[derive(Clone, Copy)]
struct Lane<const N: usize> {
    symbols: [u32; N],
    /// For the pair that starts at each symbol, its rank above its position: the least goes first.
    keys: [u32; N],
    /// A bit for each symbol that has not been merged into the one before it.
    alive: u64,
}

/// A pair whose rank is wanted, and where to put it.
#[derive(Clone, Copy, Default)]
struct Question {
    left: u32,
    right: u32,
    lane: u32,
    at: u32,
}

pub struct Lanes<const N: usize> {
    lanes: [Lane<N>; LANES],
    used: usize,
    questions: [Question; 4 * LANES],
    searches: [Search; 4 * LANES],
    asked: usize,
}

impl<const N: usize> Lanes<N> {
    pub fn new() -> Box<Self> {
        let lanes = [Lane { symbols: [0; N], keys: [NO_PAIR; N], alive: 0 }; LANES];
        Box::new(Self {
            lanes,
            used: 0,
            questions: [Question::default(); 4 * LANES],
            searches: [Search::default(); _],
            asked: 0,
        })
    }

    pub fn clear(&mut self) {
        (self.used, self.asked) = (0, 0);
    }

    /// Takes a piece of 1 to `N` symbols, and returns its lane. `inner` gives each symbol but the
    /// last, with the rank of the pair that it starts; the last pair's is looked up.
    #[inline(always)]
    pub fn add(&mut self, inner: impl Iterator<Item = (u32, u32)>, last: u32) -> usize {
        let (lane, mut len) = (&mut self.lanes[self.used], 0);
        lane.keys = [NO_PAIR; N];
        for (symbol, rank) in inner {
            (lane.symbols[len % N], lane.keys[len % N]) = (symbol, rank << 6 | len as u32);
            len += 1;
        }
        lane.symbols[len % N] = last;
        lane.alive = u64::MAX >> (63 - len);
        self.ask(self.used, len.wrapping_sub(1), len, len > 0);
        self.used += 1;
        self.used - 1
    }

    /// Writing a needless question is cheaper than a branch that cannot be predicted.
    #[inline(always)]
    fn ask(&mut self, lane: usize, at: usize, next: usize, needed: bool) {
        let symbols = &self.lanes[lane % LANES].symbols;
        let (left, right) = (symbols[at % N], symbols[next % N]);
        self.questions[self.asked % (4 * LANES)] =
            Question { left, right, lane: lane as u32, at: (at % N) as u32 };
        self.asked += usize::from(needed);
    }

    #[inline(never)]
    pub fn merge(&mut self, pairs: &Pairs) {
        let mut busy = u64::MAX.unbounded_shr((LANES - self.used) as u32);
        while busy != 0 {
            let (questions, searches) =
                (&self.questions[..self.asked], &mut self.searches[..self.asked]);
            for (question, search) in questions.iter().zip(&mut *searches) {
                *search = pairs.search(question.left, question.right);
            }
            pairs.prefetch(searches);
            for (&Question { lane, at, .. }, &search) in questions.iter().zip(&*searches) {
                self.lanes[lane as usize % LANES].keys[at as usize % N] =
                    pairs.answer(search) << 6 | at;
            }
            self.asked = 0;
            let mut waiting = busy;
            while waiting != 0 {
                let lane = waiting.trailing_zeros() as usize % LANES;
                waiting &= waiting - 1;
                if !self.merge_best(lane, pairs) {
                    busy &= !(1 << lane);
                }
            }
        }
    }

    #[inline(always)]
    fn merge_best(&mut self, index: usize, pairs: &Pairs) -> bool {
        let lane = &mut self.lanes[index];
        let best = least(&lane.keys);
        if best >> 6 >= NEVER {
            return false;
        }
        let at = best as usize % N;
        let (before, after) = (lane.alive & ((1 << at) - 1), lane.alive & (!1 << at));
        let (absorbed, after) = (after.trailing_zeros() as usize % N, after & (after - 1));
        lane.alive &= !(1 << absorbed);
        lane.symbols[at] = pairs.result(best >> 6);
        (lane.keys[at], lane.keys[absorbed]) = (NO_PAIR, NO_PAIR);
        self.ask(index, (before | 1).ilog2() as usize, at, before != 0);
        self.ask(index, at, after.trailing_zeros() as usize, after != 0);
        true
    }

    #[inline(always)]
    pub fn write(&self, lane: usize, out: &mut Ids) {
        let Lane { symbols, mut alive, .. } = self.lanes[lane];
        let count = alive.count_ones() as usize;
        for slot in &mut out.room(count)[..count] {
            *slot = symbols[alive.trailing_zeros() as usize % N];
            alive &= alive - 1;
        }
        out.advance(count);
    }
}

#[inline(always)]
fn least<const N: usize>(keys: &[u32; N]) -> u32 {
    let vectors = keys.as_chunks().0.iter().map(|&four| u32x4::from(four));
    let [a, b, c, d] = vectors.fold(u32x4::splat(u32::MAX), u32x4::min).to_array();
    a.min(b).min(c.min(d))
}
