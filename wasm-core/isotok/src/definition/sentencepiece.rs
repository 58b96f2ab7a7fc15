//! SentencePiece's model, and what the classes of transformers do around it.

use std::sync::Arc;

use super::added::AddedToken;
use super::vocab::Vocab;
use crate::base::charsmap::Charsmap;

/// How pieces spell a space.
pub const SPACE: char = '▁';

/// A validated `.model` file. A piece's number is its place in the file, and not always its id.
#[derive(Clone)]
pub struct ModelFile {
    pub pieces: Arc<Vocab>,
    pub scores: Vec<f32>,
    pub kinds: Vec<PieceKind>,
    pub is_bpe: bool,
    pub unknown: Option<u32>,
    /// What the unknown piece decodes to, usually " ⁇ ".
    pub unknown_surface: String,
    /// The piece of each byte, such as `<0xE2>`. Empty without byte fallback.
    pub bytes: Vec<u32>,
    pub normalizer: NormalizerSpec,
    pub denormalizer: Option<NormalizerSpec>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum PieceKind {
    Normal,
    Unknown,
    /// A marker such as `</s>`: no text gives it, and it decodes to nothing.
    Control,
    /// Is found in the text as written, and never normalized or merged.
    UserDefined,
    Unused,
    Byte(u8),
}

/// How SentencePiece rewrites a text: by a map of characters, and by its flags for spaces.
#[derive(Clone, PartialEq)]
pub struct NormalizerSpec {
    pub charsmap: Charsmap,
    pub spaces: SpaceFlags,
}

/// SentencePiece's `add_dummy_prefix`, `treat_whitespace_as_suffix`, `remove_extra_whitespaces` and
/// `escape_whitespaces`. With the defaults, "a  b " becomes "▁a▁b", whose first `▁` is the dummy.
#[derive(Clone, Copy, PartialEq)]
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
    /// The id of the unknown token, which `PieceIds::Fairseq` and `PieceIds::ByName` need.
    pub unknown: Option<u32>,
    /// A piece such as "▁9," is encoded again, without its comma.
    pub splits_commas: bool,
    /// With `legacy` off, transformers keeps a text's leading space by encoding "<unk> a" for " a",
    /// and dropping the ids of "<unk>". This is that word.
    pub anchor: Option<String>,
}

/// How a piece's number in its file becomes its id.
#[derive(Clone, Copy, PartialEq)]
pub enum PieceIds {
    /// The id is the number, as in SentencePiece itself. The other variants are transformers'.
    Own,
    /// The id is the number plus this.
    Offset(u32),
    /// As `Offset`, but piece 0 is the unknown token.
    Fairseq(u32),
    /// The piece's name is looked up in a `vocab.json`. One that is missing is the unknown token.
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

/// The decoder's settings. `decode/sentencepiece.rs` explains groups, runs and decoding apart.
#[derive(Clone)]
pub struct Detokenizer {
    pub file: Arc<ModelFile>,
    pub spacing: Spacing,
    pub joining: Joining,
    /// transformers' `vocab_size`. From this id on, special tokens with no role are decoded apart.
    pub own_size: u32,
    /// Encoding drops the spaces next to an added token, so an added word gets one in front.
    pub drops_spaces: bool,
    pub upper_case: bool,
    /// Also turns `▁` into a space in tokens that the file lacks.
    pub unescapes_all: bool,
}

/// Where decoding puts spaces around a special token. The examples decode `▁a`, `</s>`, `▁b`.
#[derive(Clone, Copy, PartialEq)]
#[rustfmt::skip]
pub enum Spacing {
    /// SentencePiece decodes special tokens too, and drops its control pieces: "a b".
    Plain,
    /// "a</s>b": each run of pieces is decoded as a text of its own, and so loses its first space.
    None,
    /// Each `▁` is a space: "a</s> b".
    AsSpelled,
    /// "a</s> b", even if `b` had no `▁`.
    After,
    /// As `None`, but a run between two special tokens gets a space in front: "[CLS] a[SEP]".
    BeforeRun,
    /// With `is_legacy`, any run that a special token ends gets a space in front. With
    /// `has_prefix`, the first token loses its `▁`. Whitespace at the text's ends stays.
    Llama { is_legacy: bool, has_prefix: bool },
}

/// What stands between a token that is decoded apart and its neighbours.
#[derive(Clone, Copy, PartialEq)]
pub enum Joining {
    Space,
    /// A space, even next to tokens that decode to nothing, as in BigBird.
    SpaceAlways,
    Nothing,
}
