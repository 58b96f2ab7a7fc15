//! Pieces to ids: the models, and the cache that they share.

pub mod bpe;
pub mod cache;
mod sentencepiece;
mod sink;
mod unigram;
mod vocab;
mod wordpiece;

pub use sentencepiece::SentencePieceEncoder;
pub use sink::{Alignment, Sink};
pub use unigram::UnigramEncoder;
pub use vocab::{ModelVocab, is_one_character};
pub use wordpiece::WordPieceEncoder;

use crate::base::error::Result;
use crate::base::ids::Ids;
use crate::base::limits::Work;
use crate::base::text::as_str;
use bpe::{ByteBpe, CharBpe};

/// The most pieces that the cache hands a model at once. BPE merges them side by side, each in a lane.
const LANES: usize = 1 << u8::BITS;

/// A definition's `Model`, with the tables that it needs to run.
pub enum ModelEncoder {
    ByteBpe(Box<ByteBpe>),
    CharBpe(Box<CharBpe>),
    WordPiece(Box<WordPieceEncoder>),
    /// With the id of the unknown token.
    WordLevel(u32),
    Unigram(Box<UnigramEncoder>),
    SentencePiece(Box<SentencePieceEncoder>),
}

impl ModelEncoder {
    /// Encodes one piece, which is not empty.
    pub fn encode(&mut self, piece: &[u8], sink: &mut Sink) -> Result<()> {
        match self {
            Self::ByteBpe(model) => model.encode(piece, sink),
            Self::CharBpe(model) => model.encode(piece, sink),
            Self::WordPiece(model) => model.encode(piece, sink),
            Self::WordLevel(unknown) => {
                let id = sink.vocab.id_of_piece(as_str(piece)).unwrap_or(*unknown);
                sink.push(id, 0..piece.len());
                Ok(())
            }
            Self::Unigram(model) => model.encode(piece, sink),
            Self::SentencePiece(model) => model.encode(piece, sink),
        }
    }

    /// Encodes up to `LANES` pieces that the cache lacks. Appends their ids to `out`, and sets each
    /// of `ends` to where in `out` that piece's ids end.
    pub fn encode_misses(
        &mut self,
        pieces: &[&[u8]],
        ends: &mut [usize],
        vocab: &ModelVocab,
        out: &mut Ids,
        work: &mut Work,
    ) -> Result<()> {
        match self {
            Self::ByteBpe(model) => model.encode_misses(pieces, ends, vocab, out, work),
            Self::CharBpe(model) => model.encode_misses(pieces, ends, vocab, out, work),
            _ => one_by_one(pieces, ends, vocab, out, work, |piece, sink| self.encode(piece, sink)),
        }
    }
}

/// As `ModelEncoder::encode_misses`, by calling `encode` on each piece in turn.
pub fn one_by_one(
    pieces: &[&[u8]],
    ends: &mut [usize],
    vocab: &ModelVocab,
    out: &mut Ids,
    work: &mut Work,
    mut encode: impl FnMut(&[u8], &mut Sink) -> Result<()>,
) -> Result<()> {
    let mut sink = Sink::new(out, vocab, work.clone());
    for (piece, end) in pieces.iter().zip(ends) {
        encode(piece, &mut sink)?;
        *end = sink.ids.len();
    }
    *work = sink.work;
    Ok(())
}
