//! Pieces to ids: the models, and the cache that they share.

pub mod bpe;
pub mod cache;
mod sentencepiece;
mod sink;

pub use sentencepiece::SentencePiece;
pub use sink::{Alignment, Sink};

use crate::base::error::Result;
use crate::base::ids::Ids;
use crate::base::limits::Work;
use crate::definition::vocab::Vocab;
use bpe::{ByteBpe, CharBpe};

pub enum Model {
    ByteBpe(Box<ByteBpe>),
    CharBpe(Box<CharBpe>),
    SentencePiece(Box<SentencePiece>),
}

impl Model {
    /// Encodes one piece, which is not empty.
    pub fn encode(&mut self, piece: &[u8], sink: &mut Sink) -> Result<()> {
        match self {
            Self::ByteBpe(model) => model.encode(piece, sink),
            Self::CharBpe(model) => model.encode(piece, sink),
            Self::SentencePiece(model) => model.encode(piece, sink),
        }
    }

    /// Encodes what the cache lacks: up to `LANES` pieces. Notes where in `out` each one's ids end.
    pub fn encode_block(
        &mut self,
        pieces: &[&[u8]],
        ends: &mut [usize],
        vocab: &Vocab,
        out: &mut Ids,
        work: &mut Work,
    ) -> Result<()> {
        match self {
            Self::ByteBpe(model) => return model.encode_block(pieces, ends, vocab, out, work),
            Self::CharBpe(model) => return model.encode_block(pieces, ends, vocab, out, work),
            _ => {}
        }
        let mut sink = Sink::new(out, vocab, work.clone());
        for (piece, end) in pieces.iter().zip(ends) {
            self.encode(piece, &mut sink)?;
            *end = sink.ids.len();
        }
        *work = sink.work;
        Ok(())
    }
}
