//! For `ignore_merges`: finds the token that spells a whole piece. Most new pieces have none, and a
//! Bloom filter on their bytes says so before they are spelled in GPT-2's alphabet and looked up.

use crate::base::alphabet;
use crate::definition::vocab::Vocab;
use crate::model::ModelVocab;

const WORD_BITS: u32 = 15;

pub struct WholeTokens {
    filter: Box<[u32; 1 << WORD_BITS]>,
    spelled: String,
}

/// Where the filter records these bytes: the index of a `u32`, and a mask of two bits. The hash
/// needs no secret key, since a collision only costs a look-up.
#[inline(always)]
fn place(bytes: &[u8]) -> (usize, u32) {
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
    ((hash >> (64 - WORD_BITS)) as usize, 1 << (hash >> 44 & 31) | 1 << (hash >> 39 & 31))
}

impl WholeTokens {
    pub fn new(vocab: &Vocab) -> Self {
        let mut filter: Box<[u32; _]> = vec![0; 1 << WORD_BITS].try_into().expect("the same size");
        let mut bytes = Vec::new();
        for (_, name) in vocab.model_tokens() {
            bytes.clear();
            bytes.extend(name.chars().map_while(alphabet::byte));
            let (word, bits) = place(&bytes);
            filter[word] |= bits;
        }
        Self { filter, spelled: String::new() }
    }

    #[inline]
    pub fn id(&mut self, piece: &[u8], vocab: &ModelVocab) -> Option<u32> {
        let (word, bits) = place(piece);
        let is_possible = (1..=vocab.limits().token_length).contains(&(piece.len() as u64));
        if !is_possible || self.filter[word] & bits != bits {
            return None;
        }
        self.spelled.clear();
        self.spelled.extend(piece.iter().copied().map(alphabet::letter));
        vocab.id_of_piece(&self.spelled)
    }
}
