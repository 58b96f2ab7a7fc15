//! Byte pair encoding: start from bytes, and keep merging the pair that was learnt first.

mod merge;
mod pairs;

pub use merge::Merger;
pub use pairs::Pairs;

use crate::alphabet::{self, END_OF_WORD};
use crate::definition::Merge;
use crate::error::Result;
use crate::ids::Ids;
use crate::limits::{ID_BITS, Work};
use crate::seed::Seed;
use crate::vocab::Vocab;

/// The token of a byte that the vocabulary lacks. Such bytes are dropped, as `tokenizers` does.
const MISSING: u32 = (1 << ID_BITS) - 2;

pub struct Bpe {
    pairs: Pairs,
    /// The token of each byte inside a piece, and at its end.
    bytes: [[u32; 256]; 2],
    /// The rank of each two bytes inside a piece. The few that a language uses stay in the cache.
    byte_pairs: Box<[[u32; 256]; 256]>,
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
                vocab.id(&format!("{}{suffix}", alphabet::letter(byte as u8))).unwrap_or(MISSING)
            })
        });
        let pairs = Pairs::new(merges, seed)?;
        let rows = bytes[0].iter().map(|&left| bytes[0].map(|right| pairs.rank(left, right)));
        Ok(Self {
            byte_pairs: rows.collect::<Box<[_]>>().try_into().expect("there are 256 bytes"),
            pairs,
            bytes,
            symbols: Vec::new(),
            merger: Merger::default(),
        })
    }

    pub fn encode(&mut self, piece: &[u8], out: &mut Ids, work: &mut Work) -> Result<()> {
        work.spend(piece.len() * (piece.len() | 1).ilog2() as usize)?;
        let done = match piece.len() {
            0 => true,
            1..=16 => self.encode_short::<16>(piece, out),
            17..=64 => self.encode_short::<64>(piece, out),
            _ => false,
        };
        if !done {
            let (inner, last) = piece.split_at(piece.len() - 1);
            self.symbols.clear();
            self.symbols.reserve(piece.len());
            self.symbols.extend(inner.iter().map(|&byte| self.bytes[0][usize::from(byte)]));
            self.symbols.push(self.bytes[1][usize::from(last[0])]);
            self.symbols.retain(|&symbol| symbol != MISSING);
            self.merger.on_heap(&self.pairs, &mut self.symbols, out);
        }
        Ok(())
    }

    /// Declines a piece with a missing byte.
    #[inline(never)]
    fn encode_short<const N: usize>(&self, piece: &[u8], out: &mut Ids) -> bool {
        let (mut symbols, mut keys) = ([0; N], [u32::MAX; N]);
        let last = piece.len() - 1;
        symbols[last] = self.bytes[1][usize::from(piece[last])];
        let mut missing = symbols[last] == MISSING;
        for at in 0..last {
            let (byte, next) = (usize::from(piece[at]), usize::from(piece[at + 1]));
            symbols[at] = self.bytes[0][byte];
            keys[at] = merge::key(self.byte_pairs[byte][next], at);
            missing |= symbols[at] == MISSING;
        }
        if let Some(at) = last.checked_sub(1) {
            keys[at] = merge::key(self.pairs.rank(symbols[at], symbols[last]), at);
        }
        if !missing {
            merge::on_stack(&self.pairs, &mut symbols, &mut keys, piece.len(), out);
        }
        !missing
    }
}
