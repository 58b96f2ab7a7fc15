//! Byte pair encoding: start with a symbol for each character, and keep merging the pair of
//! neighbours with the lowest rank, the leftmost first. A symbol is the id of a token, and a
//! merge's rank is its place in the list. `chars` works on characters, as `tokenizers` does.
//! `bytes` gives the same ids after a `ByteLevel` stage, straight from the bytes.

mod bytes;
mod chars;
mod lanes;
mod live;
mod pairs;
mod parts;
mod ranks;
mod tournament;
mod whole;

pub use bytes::ByteBpe;
pub use chars::CharBpe;

use std::sync::Arc;

use crate::base::error::Result;
use crate::base::limits::{ID_BITS, Work};
use crate::base::seed::Seed;
use crate::definition::model::{Bpe, Merge, Merges};
use crate::definition::vocab::Vocab;
use crate::model::{ModelVocab, Sink};
use lanes::Lanes;
use pairs::Pairs;
use tournament::Tournament;

/// The symbol of a byte or a character that has no token. No merge takes it.
const MISSING: u32 = (1 << ID_BITS) - 2;

/// The merges of `bpe`. For tiktoken it derives them, and sets `ignore_merges` if some token can only
/// be found as a whole piece.
pub fn list_merges(
    bpe: &mut Bpe,
    vocab: &Vocab,
    seed: &mut Seed,
    work: &mut Work,
) -> Result<Arc<Vec<Merge>>> {
    if let Merges::Listed(merges) | Merges::Live(merges) = &bpe.merges {
        return Ok(merges.clone());
    }
    let (merges, some_unmerged) = ranks::merges_from_ranks(vocab, seed, work)?;
    let merges = Arc::new(merges);
    (bpe.merges, bpe.ignore_merges) = (Merges::Live(merges.clone()), some_unmerged);
    Ok(merges)
}

/// Leaves in a list just the merges that can fire, if they can be told within a load's work.
pub fn keep_live_merges(bpe: &mut Bpe, vocab: &Vocab, seed: &mut Seed) {
    let work = &mut vocab.limits().work_for_loading();
    if let Merges::Listed(all) = &bpe.merges
        && let Ok(Some(live)) = live::live_merges(bpe, all, vocab, seed, work)
    {
        bpe.merges = Merges::Live(live.into());
    }
}

/// The pairs' ranks, lanes for pieces of up to 16 and 64 symbols, and a tournament for the rest.
struct SymbolMerger {
    pairs: Pairs,
    short: Box<Lanes<16>>,
    medium: Box<Lanes<64>>,
    tournament: Tournament,
    /// Some merge makes a special token. In published vocabularies none does.
    makes_special: bool,
}

impl SymbolMerger {
    fn new(merges: &[Merge], vocab: &ModelVocab, seed: &mut Seed) -> Self {
        let (short, medium, tournament) = (Lanes::new(), Lanes::new(), Tournament::default());
        let makes_special = merges.iter().any(|merge| vocab.is_special(merge.result));
        Self { pairs: Pairs::new(merges, seed), short, medium, tournament, makes_special }
    }

    /// Appends the ids of `symbols`, and to `sizes` how many symbols each one took. Where merging
    /// ends in a token that is withheld, each half of its symbols is merged alone instead.
    fn merge_without_special(
        &mut self,
        mut symbols: &[u32],
        sizes: &mut Vec<usize>,
        sink: &mut Sink,
    ) -> Result<()> {
        let first = sink.ids.len();
        sink.work.spend_on_merging(symbols.len())?;
        self.tournament.merge(&self.pairs, &mut symbols.to_vec(), sink.ids);
        let tokens: Vec<_> =
            sink.ids[first..].iter().copied().zip(self.tournament.sizes()).collect();
        sink.ids.truncate(first);
        for (id, size) in tokens {
            let taken;
            (taken, symbols) = symbols.split_at(size);
            if size > 1 && sink.vocab.withholds(id) {
                let (left, right) = taken.split_at(size / 2);
                self.merge_without_special(left, sizes, sink)?;
                self.merge_without_special(right, sizes, sink)?;
            } else {
                sink.ids.push(id);
                sizes.push(size);
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::ids::Ids;

    /// The ids, and the rank of each merge that fired.
    pub fn fired_by_the_book(merges: &[Merge], mut symbols: Vec<u32>) -> (Vec<u32>, Vec<usize>) {
        let mut fired = Vec::new();
        let rank =
            |pair: &[u32]| merges.iter().rposition(|merge| [merge.left, merge.right] == pair);
        while let Some((rank, at)) =
            symbols.windows(2).enumerate().filter_map(|(at, pair)| Some((rank(pair)?, at))).min()
        {
            symbols.splice(at..at + 2, [merges[rank].result]);
            fired.push(rank);
        }
        (symbols, fired)
    }

    #[test]
    fn lanes_and_tournament_merge_by_the_book() {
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
            let pairs = Pairs::new(&merges, &mut Seed(round));
            let (mut tournament, mut lanes) = (Tournament::default(), Lanes::<64>::new());
            let mut all_expected = Vec::new();
            for len in [1, 2, 7, 16, 17, 40, 64, 65, 150, 257] {
                let mut symbols: Vec<u32> = (0..len).map(|_| random.u32(..3)).collect();
                let (expected, mut out) =
                    (fired_by_the_book(&merges, symbols.clone()).0, Ids::default());
                if len <= 64 {
                    let inner = symbols.windows(2).map(|two| (two[0], pairs.rank(two[0], two[1])));
                    all_expected.push((lanes.add(inner, symbols[len - 1]), expected.clone()));
                }
                tournament.merge(&pairs, &mut symbols, &mut out);
                assert_eq!(*out, expected);
            }
            lanes.merge(&pairs, round % 3 == 0);
            for (lane, expected) in all_expected {
                let mut out = Ids::default();
                lanes.write(lane, &mut out);
                assert_eq!(*out, expected);
            }
        }
    }
}
