//! What turns a piece of text into ids.

use super::sentencepiece::SentencePiece;

pub enum Model {
    Bpe(Bpe),
    SentencePiece(SentencePiece),
}

#[derive(Default)]
pub struct Bpe {
    pub merges: Merges,
    /// Stands for a character that has no token. Without it such characters are dropped.
    pub unknown: Option<u32>,
    /// Is appended to a piece's last character.
    pub suffix: String,
    /// A piece that is a token takes its id, whatever the merges would give.
    pub ignore_merges: bool,
}

pub enum Merges {
    /// By rank.
    Listed(Vec<Merge>),
    /// As in tiktoken: any two neighbours that spell a token merge, the lowest id first.
    ByTokenId,
}

impl Default for Merges {
    fn default() -> Self {
        Self::Listed(Vec::new())
    }
}

#[derive(Clone, Copy)]
pub struct Merge {
    pub left: u32,
    pub right: u32,
    pub result: u32,
}
