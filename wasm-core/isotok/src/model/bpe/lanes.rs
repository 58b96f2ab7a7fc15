//! Merges short pieces side by side. Each merge waits for the ranks of its two new pairs, which are
//! seldom in the processor's cache; when all pieces ask at once, those waits overlap.

use wide::u32x4;

use super::pairs::{NEVER, Pairs, key};
use crate::base::ids::Ids;
use crate::base::vector::least_of;
use crate::model::LANES;

const NO_PAIR: u32 = u32::MAX;

/// A merge makes two new pairs at most, and so two questions. `ask` also writes one past the last.
const QUESTIONS: usize = 4 * LANES;

/// Pieces of at most `N` symbols each.
pub struct Lanes<const N: usize> {
    symbols: Box<[[u32; N]; LANES]>,
    /// For the pair that starts at each symbol, `rank << 6 | position`. The least key merges first.
    keys: Box<[[u32; N]; LANES]>,
    /// A bit for each symbol that has not been merged into the one before it.
    alive: [u64; LANES],
    used: usize,
    /// The lanes in which a pair may still merge.
    busy: [u8; LANES],
    /// The pairs whose ranks must be looked up, and the place in `keys` that gets each answer.
    questions: [u64; QUESTIONS],
    places: [u32; QUESTIONS],
    scratch: [u32; QUESTIONS],
}

impl<const N: usize> Lanes<N> {
    pub fn new() -> Box<Self> {
        let rows = || vec![[0; N]; LANES].try_into().expect("the size is right");
        Box::new(Self {
            symbols: rows(),
            keys: rows(),
            busy: [0; _],
            alive: [0; _],
            used: 0,
            questions: [0; _],
            places: [0; _],
            scratch: [0; _],
        })
    }

    pub fn clear(&mut self) {
        self.used = 0;
    }

    /// Takes a piece of 1 to `N` symbols, and returns its lane. `inner` gives each symbol but the
    /// last, with the rank of the pair that it starts.
    #[inline(always)]
    pub fn add(&mut self, inner: impl Iterator<Item = (u32, u32)>, last: u32) -> usize {
        let (lane, mut len) = (self.used, 0);
        let (symbols, keys) = (&mut self.symbols[lane], &mut self.keys[lane]);
        *keys = [NO_PAIR; N];
        for (symbol, rank) in inner {
            (symbols[len % N], keys[len % N]) = (symbol, rank << 6 | len as u32);
            len += 1;
        }
        symbols[len % N] = last;
        self.alive[lane] = u64::MAX >> (63 - len);
        self.used += 1;
        lane
    }

    /// Writes a question, which counts only if the caller then raises `asked`. Writing a needless
    /// one is cheaper than a branch that cannot be predicted.
    #[inline(always)]
    fn ask(&mut self, asked: usize, lane: usize, at: usize, pair: [u32; 2]) {
        self.questions[asked % QUESTIONS] = key(pair[0], pair[1]);
        self.places[asked % QUESTIONS] = (lane * N + at) as u32;
    }

    /// Merges all lanes, in rounds: look up the new pairs' ranks, then merge once in each lane. With
    /// `has_suffix`, `add` got the last pair's rank without a suffix such as `</w>`, so it is asked anew.
    #[inline(never)]
    pub fn merge(&mut self, pairs: &Pairs, has_suffix: bool) {
        let (mut busy, mut asked) = (self.used.min(LANES), 0);
        for lane in 0..busy {
            self.busy[lane] = lane as u8;
            if has_suffix {
                let last = (self.alive[lane] | 1).ilog2() as usize % N;
                let at = last.wrapping_sub(1) % N;
                self.ask(asked, lane, at, [at, last].map(|at| self.symbols[lane][at]));
                asked += usize::from(last > 0);
            }
        }
        while busy != 0 {
            let Self { questions, places, scratch, keys, .. } = self;
            pairs.ranks(&questions[..asked], &mut scratch[..asked], |at, rank| {
                let place = places[at % QUESTIONS];
                keys.as_flattened_mut()[place as usize % (LANES * N)] =
                    (rank << 6) | (place % N as u32);
            });
            (busy, asked) = self.merge_the_best(busy, pairs);
        }
    }

    /// Merges once in each of the first `busy` lanes. Returns how many could, and the number of
    /// questions.
    #[inline(never)]
    fn merge_the_best(&mut self, busy: usize, pairs: &Pairs) -> (usize, usize) {
        let (mut still_busy, mut asked) = (0, 0);
        for nth in 0..busy.min(LANES) {
            let lane = usize::from(self.busy[nth]);
            let best = least(&self.keys[lane]);
            if best >> 6 >= NEVER {
                continue;
            }
            self.busy[still_busy % LANES] = lane as u8;
            still_busy += 1;
            let (at, alive, merged) =
                (best as usize % N, self.alive[lane], pairs.result(best >> 6));
            let (before, from_right) = (alive & ((1 << at) - 1), alive & (!1 << at));
            let after = from_right & from_right.wrapping_sub(1);
            let [left, absorbed, right] =
                [(before | 1).ilog2(), from_right.trailing_zeros(), after.trailing_zeros()]
                    .map(|at| at as usize % N);
            let neighbours = [left, right].map(|at| self.symbols[lane][at]);
            self.alive[lane] = alive ^ from_right ^ after;
            self.symbols[lane][at] = merged;
            (self.keys[lane][at], self.keys[lane][absorbed]) = (NO_PAIR, NO_PAIR);
            self.ask(asked, lane, left, [neighbours[0], merged]);
            asked += usize::from(before != 0);
            self.ask(asked, lane, at, [merged, neighbours[1]]);
            asked += usize::from(after != 0);
        }
        (still_busy, asked)
    }

    /// Appends the symbols that are left in a lane.
    #[inline(always)]
    pub fn write(&self, lane: usize, out: &mut Ids) {
        let (symbols, mut alive) = (&self.symbols[lane], self.alive[lane]);
        let count = alive.count_ones() as usize;
        // Most pieces have four ids at most, and then this loop's end is predicted.
        for four in out.room(N)[..count.next_multiple_of(4)].as_chunks_mut::<4>().0 {
            for slot in four {
                *slot = symbols[alive.trailing_zeros() as usize % N];
                alive &= alive.wrapping_sub(1);
            }
        }
        out.advance(count);
    }
}

#[inline(always)]
fn least<const N: usize>(keys: &[u32; N]) -> u32 {
    let vectors = keys.as_chunks().0.iter().map(|&four| u32x4::from(four));
    least_of(vectors.fold(u32x4::splat(u32::MAX), u32x4::min))
}
