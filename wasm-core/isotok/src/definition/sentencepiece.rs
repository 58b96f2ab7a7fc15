//! SentencePiece's model, and what the classes of transformers do around it.

use std::sync::Arc;

use super::vocab::Vocab;
use crate::base::charsmap::Charsmap;

/// How pieces spell a space.
pub const SPACE: char = '▁';

/// A validated `.model` file. Its pieces are numbered as the file has them.
pub struct ModelFile {
    pub pieces: Vocab,
    pub scores: Vec<f32>,
    pub kinds: Vec<Kind>,
    pub is_bpe: bool,
    pub unknown: Option<u32>,
    pub unknown_surface: String,
    /// The piece of each byte, or none without byte fallback.
    pub bytes: Vec<u32>,
    pub normalizer: Rules,
    pub denormalizer: Option<Rules>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Normal,
    Unknown,
    Control,
    UserDefined,
    Unused,
    Byte(u8),
}

/// How a model rewrites a text.
pub struct Rules {
    pub charsmap: Charsmap,
    pub spaces: Spaces,
}

#[derive(Clone, Copy)]
pub struct Spaces {
    pub add_dummy: bool,
    pub dummy_is_suffix: bool,
    pub remove_extra: bool,
    pub escape: bool,
}

/// The model stage: a file's pieces, and their ids.
pub struct SentencePiece {
    pub file: Arc<ModelFile>,
    /// The id of each piece.
    pub ids: Vec<u32>,
    /// Where the ids come from a `vocab.json`, that of what it lacks.
    pub unknown: Option<u32>,
    /// A piece such as "▁9," is encoded again, without its comma.
    pub splits_commas: bool,
    /// A leading space is kept by encoding this word in front of it, and dropping the word's ids.
    pub anchor: Option<String>,
}

/// The decoder stage.
pub struct Detokenizer {
    pub file: Arc<ModelFile>,
    pub spacing: Spacing,
    pub joining: Joining,
    /// The added tokens that are decoded apart from their neighbours.
    pub apart: Vec<u32>,
    /// The added tokens that are decoded as words among the pieces.
    pub words: Vec<u32>,
    /// Encoding drops the spaces next to an added token, so each of `words` gets one in front.
    pub drops_spaces: bool,
    pub upper_case: bool,
    /// Also turns `▁` into a space in tokens that the file lacks.
    pub unescapes_all: bool,
}

/// Where spaces go around a special token.
#[derive(Clone, Copy, PartialEq)]
pub enum Spacing {
    /// SentencePiece sees every token, and nothing is stripped.
    Plain,
    None,
    /// Where the pieces have them.
    AsSpelled,
    After,
    /// Before the run of pieces that the token ends.
    BeforeRun,
    /// With `legacy`, as `BeforeRun` but also before the first run. With `add_prefix_space`, the
    /// first token loses a space. Nothing is stripped.
    Llama {
        is_legacy: bool,
        has_prefix: bool,
    },
}

/// What stands between a token that is decoded apart and its neighbours.
#[derive(Clone, Copy, PartialEq)]
pub enum Joining {
    Space,
    /// Also where a neighbour has no text.
    SpaceAlways,
    Nothing,
}
