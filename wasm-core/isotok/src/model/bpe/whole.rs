//! For `ignore_merges`: finds the token that spells a whole piece. Most new pieces have none, and a
//! Bloom filter on their bytes says so before they are spelled in GPT-2's alphabet and looked up.
//!
//! A token that a live merge makes needs no look-up, since merging its bytes gives it anyway. That
//! leaves 588 of Llama 3's tokens, and none of gpt-oss's.

use crate::base::alphabet;
use crate::definition::model::Merge;
use crate::definition::vocab::Vocab;
use crate::model::{ModelVocab, is_one_character};

pub struct WholeTokens {
    filter: Vec<u32>,
    spelled: String,
}

/// Where the filter records these bytes: the index of a `u32`, and a mask of two bits. The hash
/// needs no secret key, since a collision only costs a look-up.
#[inline(always)]
fn place(bytes: &[u8], words: usize) -> (usize, u32) {
    let ends = match (bytes.first_chunk().zip(bytes.last_chunk()), bytes.first_chunk()) {
        (Some((&first, &last)), _) => {
            u64::from_le_bytes(first).rotate_left(29) ^ u64::from_le_bytes(last)
        }
        (None, Some(&first)) => {
            let last = *bytes.last_chunk().expect("there are four");
            u64::from(u32::from_le_bytes(first)) << 32 | u64::from(u32::from_le_bytes(last))
        }
        (None, None) => bytes.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)),
    };
    let hash = (ends ^ ends >> 31 ^ bytes.len() as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (
        (((hash >> 42) * words as u64) >> 22) as usize,
        1 << (hash >> 37 & 31) | 1 << (hash >> 32 & 31),
    )
}

impl WholeTokens {
    /// `None` if merging always gives the same. `live` may be empty where they are not known.
    #[inline(never)]
    pub fn new(vocab: &Vocab, live: &[Merge]) -> Option<Self> {
        let mut is_made = vec![false; vocab.size() as usize];
        live.iter().for_each(|merge| is_made[merge.result as usize] = true);
        let is_needed = |&(id, name): &(u32, &str)| {
            live.is_empty() || !is_made[id as usize] && !is_one_character(name)
        };
        let needed = Vec::from_iter(vocab.model_tokens().filter(is_needed));
        let (mut filter, mut bytes) = (vec![0; 2048.max(needed.len() / 4)], Vec::new());
        for (_, name) in &needed {
            bytes.clear();
            bytes.extend(name.chars().map_while(alphabet::byte));
            let (word, bits) = place(&bytes, filter.len());
            filter[word] |= bits;
        }
        (!needed.is_empty()).then_some(Self { filter, spelled: String::new() })
    }

    #[inline]
    pub fn id(&mut self, piece: &[u8], vocab: &ModelVocab) -> Option<u32> {
        let (word, bits) = place(piece, self.filter.len());
        let is_possible = (1..=vocab.limits().token_length).contains(&(piece.len() as u64));
        if !is_possible || self.filter[word] & bits != bits {
            return None;
        }
        self.spelled.clear();
        self.spelled.extend(piece.iter().copied().map(alphabet::letter));
        vocab.id_of_piece(&self.spelled)
    }
}
