//! SentencePiece's model, and what the classes of transformers do around it.

use std::sync::Arc;

use super::added::AddedToken;
use super::vocab::Vocab;
use crate::base::charsmap::Charsmap;

/// How pieces spell a space.
pub const SPACE: char = '▁';

/// A validated `.model` file. Its pieces are numbered as the file has them.
#[derive(Clone)]
pub struct ModelFile {
    pub pieces: Arc<Vocab>,
    pub scores: Vec<f32>,
    pub kinds: Vec<PieceKind>,
    pub is_bpe: bool,
    pub unknown: Option<u32>,
    pub unknown_surface: String,
    /// The piece of each byte, or none without byte fallback.
    pub bytes: Vec<u32>,
    pub normalizer: NormalizerSpec,
    pub denormalizer: Option<NormalizerSpec>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum PieceKind {
    Normal,
    Unknown,
    Control,
    UserDefined,
    Unused,
    Byte(u8),
}

/// How a model rewrites a text.
#[derive(Clone)]
pub struct NormalizerSpec {
    pub charsmap: Charsmap,
    pub spaces: SpaceFlags,
}

#[derive(Clone, Copy)]
pub struct SpaceFlags {
    pub add_dummy: bool,
    pub dummy_is_suffix: bool,
    pub remove_extra: bool,
    pub escape: bool,
}

/// The model stage: a file's pieces, and their ids.
#[derive(Clone)]
pub struct SentencePiece {
    pub file: Arc<ModelFile>,
    pub ids: PieceIds,
    /// The id of the unknown token, where `ids` needs one.
    pub unknown: Option<u32>,
    /// A piece such as "▁9," is encoded again, without its comma.
    pub splits_commas: bool,
    /// A leading space is kept by encoding this word in front of it, and dropping the word's ids.
    pub anchor: Option<String>,
}

/// How a piece's number in its file becomes its id.
#[derive(Clone, Copy, PartialEq)]
pub enum PieceIds {
    /// They are the same, as in SentencePiece itself. The others are transformers' ways.
    Own,
    /// The id is the number plus this.
    Offset(u32),
    /// As `Offset`, but piece 0 is the unknown token.
    Fairseq(u32),
    /// The vocabulary is a `vocab.json`, which may lack some pieces.
    ByName,
}

impl SentencePiece {
    pub fn id_of(&self, piece: u32, vocab: &Vocab) -> u32 {
        let by_name = || vocab.id(self.file.pieces.name(piece)?);
        match self.ids {
            PieceIds::Own => piece,
            PieceIds::ByName => by_name().or(self.unknown).unwrap_or(0),
            PieceIds::Fairseq(_) if piece == 0 => self.unknown.unwrap_or(0),
            PieceIds::Fairseq(offset) | PieceIds::Offset(offset) => piece + offset,
        }
    }

    /// The id of each piece. transformers looks a piece up among the added tokens first.
    pub fn all_ids(&self, vocab: &Vocab, added: &[AddedToken]) -> Vec<u32> {
        let ModelFile { pieces, unknown, .. } = &*self.file;
        let mut ids = Vec::from_iter((0..pieces.size()).map(|piece| self.id_of(piece, vocab)));
        for token in added.iter().filter(|_| self.ids != PieceIds::Own) {
            if let Some(piece) = pieces.id(&token.content).filter(|&it| Some(it) != *unknown) {
                ids[piece as usize] = token.id;
            }
        }
        ids
    }
}

/// The decoder stage.
#[derive(Clone)]
pub struct Detokenizer {
    pub file: Arc<ModelFile>,
    pub spacing: Spacing,
    pub joining: Joining,
    /// transformers counts the ids below this as the vocabulary's own, and the others as added.
    pub own_size: u32,
    /// Encoding drops the spaces next to an added token, so an added word gets one in front.
    pub drops_spaces: bool,
    pub upper_case: bool,
    /// Also turns `▁` into a space in tokens that the file lacks.
    pub unescapes_all: bool,
}

/// Where spaces go around a special token.
#[derive(Clone, Copy, PartialEq)]
#[rustfmt::skip]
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
    Llama { is_legacy: bool, has_prefix: bool },
}

/// What stands between a token that is decoded apart and its neighbours.
#[derive(Clone, Copy, PartialEq)]
pub enum Joining {
    Space,
    /// Also where a neighbour has no text.
    SpaceAlways,
    Nothing,
}
