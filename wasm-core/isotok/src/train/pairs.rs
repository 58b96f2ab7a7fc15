//! How often each pair of tokens occurs and where, with the most frequent on top.
//!
//! All of a pair's occurrences arise at once, in the merge that makes its younger token. From then
//! on its count only falls. So a pair that is too rare can be forgotten for good, and the queue
//! need not learn of a lower count until the pair comes to the top.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::fast::SeedableRandomState;
use hashbrown::HashMap;

pub type Pair = [u32; 2];

/// Where a new pair stands, from left to right, and the sum of the counts of the pieces there.
#[derive(Clone, Default)]
pub struct Occurrences {
    pub count: u64,
    pub places: Vec<u32>,
}

/// An entry of the queue, which orders them by these fields. A pair is in the queue only once.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Candidate {
    /// The pair's count when it entered the queue.
    count: u64,
    /// Of pairs with the same count, `BpeTrainer` takes the one with the lowest ids.
    pub pair: Reverse<Pair>,
    /// Where the pair was when it arose. Other merges may have taken some of those tokens since.
    pub places: Box<[u32]>,
}

pub struct PairQueue {
    /// By the left token, then by the right one. Small tables grow without a long pause.
    counts: Vec<HashMap<u32, u64, SeedableRandomState>>,
    queue: BinaryHeap<Candidate>,
    least: u64,
}

impl PairQueue {
    pub fn new(tokens: usize, min_frequency: u64, hasher: SeedableRandomState) -> Self {
        let counts = (0..tokens).map(|_| HashMap::with_hasher(hasher.clone())).collect();
        Self { counts, queue: BinaryHeap::new(), least: min_frequency.max(1) }
    }

    pub fn is_empty(&self) -> bool {
        self.queue.is_empty()
    }

    pub fn insert(&mut self, pair @ [left, right]: Pair, occurrences: Occurrences) {
        let Occurrences { count, places } = occurrences;
        if count >= self.least {
            self.counts[left as usize].insert(right, count);
            self.queue.push(Candidate { count, pair: Reverse(pair), places: places.into() });
        }
    }

    pub fn subtract(&mut self, [left, right]: Pair, lost: u64) {
        let counts = &mut self.counts[left as usize];
        match counts.get_mut(&right) {
            Some(count) if *count - lost >= self.least => *count -= lost,
            Some(_) => _ = counts.remove(&right),
            None => {}
        }
    }

    /// Takes the most frequent pair. If the top entry's count is out of date, it corrects or drops
    /// that entry instead and returns `None`, so call it again.
    pub fn try_pop(&mut self) -> Option<Candidate> {
        let top @ Candidate { pair: Reverse([left, right]), .. } = self.queue.pop()?;
        let counts = &mut self.counts[left as usize];
        let count = *counts.get(&right)?;
        if count < top.count {
            self.queue.push(Candidate { count, ..top });
            return None;
        }
        counts.remove(&right);
        Some(top)
    }
}
