//! What turns a piece of text into ids.

use std::sync::Arc;

use super::sentencepiece::SentencePiece;
use super::vocab::Vocab;

#[derive(Clone)]
pub enum Model {
    Bpe(Bpe),
    WordPiece(WordPiece),
    /// Each piece is looked up whole. This is the id of the unknown token, for one that is missing.
    WordLevel(u32),
    Unigram(Unigram),
    SentencePiece(SentencePiece),
}

#[derive(Clone)]
pub struct WordPiece {
    pub unknown: u32,
    /// Starts each token that continues a word: `##` in BERT's `fox`, `##es`.
    pub prefix: String,
    /// A word of more characters becomes the unknown token.
    pub most_characters: u32,
}

/// The Unigram of `tokenizers`, which adds scores in f64. SentencePiece's own adds them in f32.
#[derive(Clone)]
pub struct Unigram {
    /// By id. No text gives a token whose score is minus infinity.
    pub scores: Arc<[f64]>,
    pub unknown: Option<u32>,
    pub byte_fallback: bool,
    /// The score that an unknown character falls short of, if that is not the lowest of all.
    pub lowest_score: Option<f32>,
}

impl Model {
    /// The unknown token, which stands for text that no other token spells.
    pub fn unknown(&self, vocab: &Vocab) -> Option<u32> {
        match self {
            Self::Bpe(Bpe { unknown, .. }) | Self::Unigram(Unigram { unknown, .. }) => *unknown,
            Self::WordPiece(WordPiece { unknown, .. }) | Self::WordLevel(unknown) => Some(*unknown),
            Self::SentencePiece(model) => model.file.unknown.map(|piece| model.id_of(piece, vocab)),
        }
    }
}

#[derive(Clone, Default)]
pub struct Bpe {
    pub merges: Merges,
    /// Stands for a character that has no token. Without it such characters are dropped.
    pub unknown: Option<u32>,
    /// Unknown characters in a row give one token.
    pub fuse_unknown: bool,
    /// A character without a token is spelled in byte tokens such as `<0xE2>`, if those exist.
    pub byte_fallback: bool,
    /// Is put before each character of a piece but the first.
    pub prefix: String,
    /// Is appended to a piece's last character, as CLIP's `</w>` is.
    pub suffix: String,
    /// A piece that is a token takes its id, whatever the merges would give.
    pub ignore_merges: bool,
    /// A character without a token is dropped only after merging, so its neighbours stay apart.
    pub keeps_gaps: bool,
}

#[derive(Clone)]
pub enum Merges {
    /// In the order of learning. A merge's index is its rank, and the lowest rank goes first.
    Listed(Arc<Vec<Merge>>),
    /// As `Listed`, but known to hold just the merges that can fire. See `model/bpe/live.rs`.
    Live(Arc<Vec<Merge>>),
    /// As in tiktoken: any two neighbours that spell a token merge, the lowest id first.
    ByTokenId,
}

impl Merges {
    pub fn list(&self) -> Option<&[Merge]> {
        match self {
            Self::Listed(merges) | Self::Live(merges) => Some(merges),
            Self::ByTokenId => None,
        }
    }
}

impl Default for Merges {
    fn default() -> Self {
        Self::Listed(Arc::default())
    }
}

#[derive(Clone, Copy, PartialEq)]
pub struct Merge {
    pub left: u32,
    pub right: u32,
    pub result: u32,
}
