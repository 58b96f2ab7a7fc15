//! Byte pair encoding: start from bytes, and keep merging the pair that was learnt first.

mod merge;
mod pairs;

pub use merge::Merger;
pub use pairs::Pairs;

use crate::alphabet::{self, END_OF_WORD};
use crate::definition::Merge;
use crate::error::Result;
use crate::ids::Ids;
use crate::limits::Work;
use crate::seed::Seed;
use crate::vocab::Vocab;

pub struct Bpe {
    pairs: Pairs,
    /// The token of each byte inside a piece, and at its end.
    bytes: [[Option<u32>; 256]; 2],
    symbols: Vec<u32>,
    merger: Merger,
}

impl Bpe {
    pub fn new(
        merges: &[Merge],
        vocab: &Vocab,
        marks_words: bool,
        seed: &mut Seed,
    ) -> Result<Self> {
        let bytes = ["", if marks_words { END_OF_WORD } else { "" }].map(|suffix| {
            std::array::from_fn(|byte| {
                vocab.id(&format!("{}{suffix}", alphabet::letter(byte as u8)))
            })
        });
        Ok(Self {
            pairs: Pairs::new(merges, seed)?,
            bytes,
            symbols: Vec::new(),
            merger: Merger::default(),
        })
    }

    pub fn encode(&mut self, piece: &[u8], out: &mut Ids, work: &mut Work) -> Result<()> {
        let Some((&last, inner)) = piece.split_last() else { return Ok(()) };
        self.symbols.clear();
        self.symbols.reserve(piece.len());
        self.symbols.extend(inner.iter().filter_map(|&byte| self.bytes[0][usize::from(byte)]));
        self.symbols.extend(self.bytes[1][usize::from(last)]);
        self.merger.merge(&self.pairs, &mut self.symbols, out, work)
    }
}
