//! Turns tiktoken's ranked tokens into merges.
//!
//! tiktoken joins any two neighbours that spell a token. But no merge crosses the edges of a token
//! while it forms, so it forms in any text as it does alone, from one pair only. Merging each token
//! alone, with the pairs of the shorter ones, finds that pair.

use super::pairs::Pairs;
use super::tournament::Tournament;
use crate::base::alphabet;
use crate::base::error::Result;
use crate::base::ids::Ids;
use crate::base::limits::Work;
use crate::base::seed::Seed;
use crate::base::sort::order_by_count;
use crate::definition::model::Merge;
use crate::definition::vocab::Vocab;

/// Returns the merges, and whether there is a token of several bytes that no merge makes.
#[inline(never)]
pub fn merges_from_ranks(
    vocab: &Vocab,
    seed: &mut Seed,
    work: &mut Work,
) -> Result<(Vec<Merge>, bool)> {
    let letter = |byte: usize| vocab.model_id(&alphabet::letter(byte as u8).to_string());
    let bytes: [u32; 256] = std::array::from_fn(|byte| letter(byte).expect("the reader checks"));
    let letters =
        |id| vocab.name(id).filter(|_| vocab.is_in_model(id)).map_or(0, |it| it.chars().count());
    let lens = Vec::from_iter((0..vocab.size()).map(|id| letters(id) as u32));
    let (mut merges, mut some_unmerged) = (vec![None; vocab.size() as usize], false);
    let (mut tournament, mut symbols, mut merged) =
        (Tournament::default(), Vec::new(), Ids::default());
    let mut pairs = Pairs::empty(Vec::new(), merges.len(), seed);
    for result in order_by_count(&lens).into_iter().filter(|&id| lens[id as usize] > 1) {
        let name = vocab.name(result).unwrap_or_default();
        symbols.clear();
        symbols
            .extend(name.chars().filter_map(alphabet::byte).map(|byte| bytes[usize::from(byte)]));
        work.spend_on_merging(symbols.len())?;
        merged.truncate(0);
        tournament.merge(&pairs, &mut symbols, &mut merged);
        if let [left, right] = merged[..] {
            pairs.insert(left, right, result);
            merges[result as usize] = Some(Merge { left, right, result });
        } else {
            some_unmerged = true;
        }
    }
    Ok((merges.into_iter().flatten().collect(), some_unmerged))
}
