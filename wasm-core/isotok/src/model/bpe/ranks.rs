//! Turns tiktoken's ranked tokens into merges.
//!
//! tiktoken joins any two neighbours that spell a token. But no merge crosses the edges of a token
//! while it forms, so it forms in any text as it does alone, from one pair only. Merging each token
//! alone, with the pairs of the shorter ones, finds that pair.

use super::heap::Heap;
use super::pairs::Pairs;
use crate::base::alphabet;
use crate::base::error::Result;
use crate::base::ids::Ids;
use crate::base::limits::Work;
use crate::base::seed::Seed;
use crate::definition::Merge;
use crate::definition::vocab::Vocab;

type Token<'a> = (u32, &'a str);

/// The merges, and the tokens that no merge makes. `bytes` has the token of each byte.
pub fn merges_from_ranks<'a>(
    vocab: &'a Vocab,
    bytes: &[u32; 256],
    seed: &mut Seed,
    work: &mut Work,
) -> Result<(Vec<Merge>, Vec<Token<'a>>)> {
    let sized = vocab.iter().map(|(id, name)| (name.chars().count() as u64) << 32 | u64::from(id));
    let mut by_length: Vec<u64> = sized.filter(|sized| sized >> 32 > 1).collect();
    by_length.sort_unstable();
    let (mut merges, mut unreached) = (Vec::new(), Vec::new());
    let (mut heap, mut symbols, mut parts) = (Heap::default(), Vec::new(), Ids::default());
    Pairs::build((0..vocab.size()).collect(), seed, |pairs| {
        merges = vec![None; vocab.size() as usize];
        unreached.clear();
        for result in by_length.iter().map(|&sized| sized as u32) {
            let name = vocab.name(result).unwrap_or_default();
            symbols.clear();
            symbols.extend(
                name.chars().filter_map(alphabet::byte).map(|byte| bytes[usize::from(byte)]),
            );
            work.spend_on_merging(symbols.len())?;
            parts.truncate(0);
            heap.merge(pairs, &mut symbols, &mut parts);
            match parts[..] {
                [left, right] if pairs.insert(left, right, result) => {
                    merges[result as usize] = Some(Merge { left, right, result });
                }
                [_, _] => return Ok(false),
                _ => unreached.push((result, name)),
            }
        }
        Ok(true)
    })?;
    Ok((merges.into_iter().flatten().collect(), unreached))
}
