//! Finds the merges that can fire, which here are called live.
//!
//! No merge crosses the edges of a token while that token forms, so it forms in any text as it does
//! alone. Of all the merges that make one token, only the last step of its own encoding can fire,
//! and none if the token is not its own encoding. A file that was converted from ranked tokens lists
//! every way to join two tokens into a third, so over half of Llama 3's merges never fire.

use super::pairs::{NEVER, Pairs};
use super::tournament::Tournament;
use crate::base::error::Result;
use crate::base::ids::Ids;
use crate::base::limits::Work;
use crate::base::seed::Seed;
use crate::base::sort::order_by_count;
use crate::definition::model::{Bpe, Merge};
use crate::definition::vocab::Vocab;

/// How a token forms when it is encoded alone.
#[derive(Clone, Copy, Default)]
struct Forming {
    /// The two tokens of its last merge, and one more than that merge's rank. A letter has the step 0.
    halves: [u32; 2],
    step: u32,
    kind: Kind,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Kind {
    /// It is not its own encoding.
    #[default]
    Never,
    /// Its merges fire in the order of their ranks.
    InOrder,
    /// Some merge needs a token that only a later one makes.
    OutOfOrder,
}

/// The live ones of `merges`, in their order. `None` if a token's name does not tell which symbols it
/// forms from: `a</w>` may be one symbol or five, and `<0x41>` one or six.
#[inline(never)]
pub fn live_merges(
    bpe: &Bpe,
    merges: &[Merge],
    vocab: &Vocab,
    seed: &mut Seed,
    work: &mut Work,
) -> Result<Option<Vec<Merge>>> {
    if bpe.prefix.len() + bpe.suffix.len() > 0 || vocab.has_twins() {
        return Ok(None);
    }
    let mut formings = vec![Forming::default(); vocab.size() as usize];
    let byte_tokens = if bpe.byte_fallback { vocab.byte_tokens() } else { Box::new([None; _]) };
    for &id in byte_tokens.iter().chain([&bpe.unknown]).flatten() {
        formings[id as usize].step = NEVER;
    }
    let is_unspelled = |id: u32| formings[id as usize].step == NEVER;
    if merges.iter().any(|merge| is_unspelled(merge.left) || is_unspelled(merge.right)) {
        return Ok(None);
    }
    for (id, name) in vocab.model_tokens().filter(|token| token.1.len() <= 4) {
        if name.chars().count() == 1 {
            formings[id as usize] = Forming { kind: Kind::InOrder, ..Forming::default() };
        }
    }
    let pairs =
        Pairs::empty(merges.iter().map(|merge| merge.result).collect(), formings.len(), seed);
    let mut search = Search { formings, pairs, tournament: Tournament::default() };
    // A token forms from shorter ones only. Of two merges of one pair, the later comes first and counts.
    let len = |merge: &Merge| vocab.name(merge.result).map_or(0, str::len) as u32;
    for rank in order_by_count(&Vec::from_iter(merges.iter().map(len))) {
        search.try_merge(merges[rank as usize], rank, work)?;
    }
    let is_live =
        |&(merge, step): &(&Merge, u32)| search.formings[merge.result as usize].step == step;
    Ok(Some(merges.iter().zip(1..).filter(is_live).map(|live| *live.0).collect()))
}

struct Search {
    /// By id.
    formings: Vec<Forming>,
    /// The live merges that have been found.
    pairs: Pairs,
    tournament: Tournament,
}

impl Search {
    #[inline]
    fn try_merge(&mut self, merge: Merge, rank: u32, work: &mut Work) -> Result<()> {
        let halves = [merge.left, merge.right];
        let ([left, right], step) = (halves.map(|id| self.formings[id as usize]), rank + 1);
        let is_made = self.formings[merge.result as usize].kind != Kind::Never;
        if is_made || left.kind == Kind::Never || right.kind == Kind::Never {
            return Ok(());
        }
        let are_in_order = left.kind == Kind::InOrder && right.kind == Kind::InOrder;
        if if are_in_order { self.stay_apart(halves, work)? } else { self.encode_as(halves, work)? }
        {
            let is_in_order = are_in_order && step > left.step.max(right.step);
            let kind = if is_in_order { Kind::InOrder } else { Kind::OutOfOrder };
            self.formings[merge.result as usize] = Forming { halves, step, kind };
            self.pairs.insert(merge.left, merge.right, rank);
        }
        Ok(())
    }

    /// Whether two tokens that form in order also do so side by side. This undoes their merges at the
    /// seam, the latest first, and asks each time whether the seam's own pair would have gone before.
    #[inline]
    fn stay_apart(&self, [mut left, mut right]: [u32; 2], work: &mut Work) -> Result<bool> {
        loop {
            work.spend(1)?;
            let [of_left, of_right] = [left, right].map(|id| &self.formings[id as usize]);
            // Of merges with one rank the leftmost goes first: the left token's, the seam's, the right's.
            let beaten_below = match (of_left.step, of_right.step) {
                (0, 0) => return Ok(true),
                (later, earlier) if later > earlier => {
                    left = of_left.halves[1];
                    later - 1
                }
                (_, later) => {
                    right = of_right.halves[0];
                    later
                }
            };
            if self.pairs.rank(left, right) < beaten_below {
                return Ok(false);
            }
        }
    }

    /// As `stay_apart` for any two tokens, by merging their letters.
    #[cold]
    fn encode_as(&mut self, halves: [u32; 2], work: &mut Work) -> Result<bool> {
        let (mut pending, mut letters) = (vec![halves[1], halves[0]], Vec::new());
        while let Some(id) = pending.pop() {
            work.spend(1)?;
            match self.formings[id as usize] {
                Forming { step: 0, .. } => letters.push(id),
                Forming { halves: [left, right], .. } => pending.extend([right, left]),
            }
        }
        work.spend_on_merging(letters.len())?;
        let mut ids = Ids::default();
        self.tournament.merge(&self.pairs, &mut letters, &mut ids);
        Ok(*ids == halves)
    }
}

#[cfg(test)]
mod tests {
    use super::super::tests::fired_by_the_book;
    use super::*;
    use crate::base::limits::Limits;

    /// Random words of "abc" as tokens, with some ways to join two of them into a third.
    fn random_model(random: &mut fastrand::Rng) -> (Vocab, Vec<Merge>) {
        let mut vocab = Vocab::new(0, Limits::default(), &mut Seed(1));
        let letters = &["a", "b", "c"][..random.usize(1..=3)];
        letters.iter().for_each(|letter| _ = vocab.push(letter));
        for _ in 0..40 {
            let [left, right] = [0; 2].map(|_| vocab.name(random.u32(..vocab.size())).unwrap());
            let name = [left, right].concat();
            if name.len() < 12 && vocab.id(&name).is_none() {
                vocab.push(&name).unwrap();
            }
        }
        let mut merges = Vec::new();
        for (result, name) in vocab.iter() {
            for (left, right) in (1..name.len()).map(|at| name.split_at(at)) {
                if let Some((left, right)) = vocab.id(left).zip(vocab.id(right)) {
                    let copies = [0, 1, 1, 1, 1, 2][random.usize(..6)];
                    merges.extend(vec![Merge { left, right, result }; copies]);
                }
            }
        }
        // From the order of ids, as a converter writes them, to none at all.
        for _ in 0..(merges.len() >> random.u8(..8)) {
            let [a, b] = [0; 2].map(|_| random.usize(..merges.len()));
            merges.swap(a, b);
        }
        (vocab, merges)
    }

    #[test]
    fn the_live_merges_are_those_that_fire_in_some_text() {
        let mut random = fastrand::Rng::with_seed(8);
        for round in 0..1500 {
            let (vocab, merges) = random_model(&mut random);
            let (seed, work) = (&mut Seed(round), &mut Work::paid());
            let live = live_merges(&Bpe::default(), &merges, &vocab, seed, work).unwrap().unwrap();
            let mut texts = Vec::from_iter(vocab.iter().map(|token| token.1.to_owned()));
            for _ in 0..30 {
                texts
                    .push([0; 3].map(|_| vocab.name(random.u32(..vocab.size())).unwrap()).concat());
            }
            let mut has_fired = vec![false; merges.len()];
            for text in texts {
                let letters = text.chars().map(|letter| vocab.id(&letter.to_string()).unwrap());
                let (_, ranks) = fired_by_the_book(&merges, letters.collect());
                ranks.into_iter().for_each(|rank| has_fired[rank] = true);
            }
            let fired = merges.iter().zip(has_fired).filter(|it| it.1).map(|it| *it.0);
            assert!(fired.eq(live), "round {round}");
        }
    }
}
