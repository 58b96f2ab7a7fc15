//! SentencePiece's engine, as version 0.2.3 has it. `sentencepiece.rs` tells the pipeline.

mod ascii;
mod bpe;
pub mod charsmap;
pub mod decode;
pub mod normalizer;
pub mod segmenter;
pub mod stream;
mod unigram;

use crate::definition::vocab::Vocab;
use normalizer::Normalizer;

/// How pieces spell a space.
pub const SPACE: char = '▁';

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Normal,
    Unknown,
    Control,
    UserDefined,
    Unused,
    Byte(u8),
}

/// A validated `.model` file. Its pieces are numbered as the file has them.
#[derive(Clone)]
pub struct Model {
    pub pieces: Vocab,
    pub scores: Vec<f32>,
    pub kinds: Vec<Kind>,
    pub is_bpe: bool,
    pub unknown: Option<u32>,
    pub unknown_surface: String,
    /// The piece of each byte, or none without byte fallback.
    pub bytes: Vec<u32>,
    pub normalizer: Normalizer,
    pub denormalizer: Option<Normalizer>,
}
