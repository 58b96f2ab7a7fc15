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
use crate::definition::model::Merge;
use crate::definition::vocab::Vocab;

/// Returns the merges, and whether there is a token of several bytes that no merge makes.
pub fn merges_from_ranks(
    vocab: &Vocab,
    seed: &mut Seed,
    work: &mut Work,
) -> Result<(Vec<Merge>, bool)> {
    let letter = |byte: usize| vocab.model_id(&alphabet::letter(byte as u8).to_string());
    let bytes: [u32; 256] = std::array::from_fn(|byte| letter(byte).expect("the reader checks"));
    let sized =
        vocab.model_tokens().map(|(id, name)| (name.chars().count() as u64) << 32 | u64::from(id));
    let mut by_length: Vec<u64> = sized.filter(|sized| sized >> 32 > 1).collect();
    by_length.sort_unstable();
    let (mut merges, mut some_unmerged) = (vec![None; vocab.size() as usize], false);
    let (mut tournament, mut symbols, mut merged) =
        (Tournament::default(), Vec::new(), Ids::default());
    let mut pairs = Pairs::empty((0..vocab.size()).collect(), seed);
    for result in by_length.iter().map(|&sized| sized as u32) {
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
