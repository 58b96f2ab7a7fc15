//! BPE on a piece's bytes, for a vocabulary that is spelled in GPT-2's alphabet.

use super::Merger;
use crate::base::alphabet;
use crate::base::error::Result;
use crate::base::ids::Ids;
use crate::base::limits::{ID_BITS, Work};
use crate::base::seed::Seed;
use crate::base::spans::span;
use crate::definition::model::{Bpe, Merge};
use crate::definition::vocab::Vocab;
use crate::model::Sink;

/// The token of a byte that the vocabulary lacks. Such bytes are dropped, as `tokenizers` does.
const MISSING: u32 = (1 << ID_BITS) - 2;
/// In place of a lane: the piece is a token, with the id in the lower bits.
const WHOLE: usize = 1 << 30;

pub struct ByteBpe {
    merger: Merger,
    /// The token of each byte inside a piece, and at its end.
    bytes: [[u32; 256]; 2],
    /// The rank of each two bytes inside a piece. The few that a language uses stay in the cache.
    byte_pairs: Box<[[u32; 256]; 256]>,
    symbols: Vec<u32>,
    spelled: String,
    has_every_byte: bool,
    ignore_merges: bool,
    unknown: Option<u32>,
}

impl ByteBpe {
    pub fn new(bpe: &Bpe, merges: &[Merge], vocab: &Vocab, seed: &mut Seed) -> Result<Self> {
        let bytes = ["", &bpe.suffix].map(|suffix| {
            std::array::from_fn(|byte| {
                let name = format!("{}{suffix}", alphabet::letter(byte as u8));
                vocab.model_id(&name).or(bpe.unknown).unwrap_or(MISSING)
            })
        });
        let merger = Merger::new(merges, seed)?;
        let row = |&left: &u32| bytes[0].map(|right| merger.pairs.rank(left, right));
        let byte_pairs: Box<[_]> = bytes[0].iter().map(row).collect();
        Ok(Self {
            byte_pairs: byte_pairs.try_into().expect("there are 256 bytes"),
            merger,
            bytes,
            symbols: Vec::new(),
            spelled: String::new(),
            has_every_byte: !bytes.as_flattened().contains(&MISSING),
            ignore_merges: bpe.ignore_merges,
            unknown: bpe.unknown,
        })
    }

    /// Whether a piece may be split wherever no merge joins its bytes.
    pub fn only_merges(&self) -> bool {
        self.has_every_byte
            && self.bytes[0] == self.bytes[1]
            && self.unknown.is_none()
            && !self.ignore_merges
    }

    /// Appends the ids of up to `LANES` pieces, and notes where in `out` each one's end.
    #[inline(never)]
    pub fn encode_block(
        &mut self,
        pieces: &[&[u8]],
        ends: &mut [usize],
        vocab: &Vocab,
        out: &mut Ids,
        work: &mut Work,
    ) -> Result<()> {
        self.merger.short.clear();
        self.merger.medium.clear();
        for (piece, lane) in pieces.iter().zip(&mut *ends) {
            work.spend_on_merging(piece.len())?;
            *lane = 0;
            let Some(&last) = piece.last() else { continue };
            if self.ignore_merges
                && let Some(id) = self.whole(piece, vocab)
            {
                *lane = WHOLE | id as usize;
                continue;
            }
            let last = self.bytes[1][usize::from(last)];
            let inner = piece.windows(2).map(|two| {
                let (byte, next) = (usize::from(two[0]), usize::from(two[1]));
                (self.bytes[0][byte], self.byte_pairs[byte][next])
            });
            match self.width(piece) {
                1..=16 => *lane = self.merger.short.add(inner, last),
                17..=64 => *lane = self.merger.medium.add(inner, last),
                _ => {}
            }
        }
        self.merger.short.merge(&self.merger.pairs);
        self.merger.medium.merge(&self.merger.pairs);
        for (piece, lane_then_end) in pieces.iter().zip(ends) {
            match self.width(piece) {
                _ if *lane_then_end >= WHOLE => out.push((*lane_then_end - WHOLE) as u32),
                0 => {}
                1..=16 => self.merger.short.write(*lane_then_end, out),
                17..=64 => self.merger.medium.write(*lane_then_end, out),
                _ => self.encode_long(piece, out),
            }
            *lane_then_end = out.len();
        }
        Ok(())
    }

    pub fn encode(&mut self, piece: &[u8], sink: &mut Sink) -> Result<()> {
        let first_id = sink.ids.len();
        self.encode_block(&[piece], &mut [0], sink.vocab, sink.ids, &mut sink.work)?;
        self.add_spans(piece, 0, first_id, sink);
        Ok(())
    }

    /// Lays the tokens' names end to end on the piece's letters. Both are measured in UTF-8, as
    /// `tokenizers` does, which shows only after a byte that the vocabulary lacks.
    pub fn add_spans(&self, piece: &[u8], start: usize, first_id: usize, sink: &mut Sink) {
        let Some(alignment) = &mut sink.alignment else { return };
        let width = |at: usize| piece.get(at).map(|byte| 2 - usize::from(byte.is_ascii_graphic()));
        let (mut at, mut left) = (0, 0);
        for &id in &sink.ids[first_id..] {
            let name = sink.vocab.name(id).filter(|_| Some(id) != self.unknown);
            left += name.map(str::len).or(width(at)).unwrap_or(0);
            let first = at;
            while let Some(rest) = width(at).and_then(|width| left.checked_sub(width)) {
                (at, left) = (at + 1, rest);
            }
            alignment.spans.push(span(start + first..start + piece.len().min(at + left)));
        }
    }

    /// The lane that a piece needs. None fits one with a missing byte.
    #[inline(always)]
    fn width(&self, piece: &[u8]) -> usize {
        let is_missing =
            |&byte: &u8| self.bytes.iter().any(|ids| ids[usize::from(byte)] == MISSING);
        if !self.has_every_byte && piece.iter().any(is_missing) { usize::MAX } else { piece.len() }
    }

    fn encode_long(&mut self, piece: &[u8], out: &mut Ids) {
        let (inner, last) = piece.split_at(piece.len() - 1);
        self.symbols.clear();
        self.symbols.reserve(piece.len());
        self.symbols.extend(inner.iter().map(|&byte| self.bytes[0][usize::from(byte)]));
        self.symbols.push(self.bytes[1][usize::from(last[0])]);
        self.symbols.retain(|&symbol| symbol != MISSING);
        self.merger.tournament.merge(&self.merger.pairs, &mut self.symbols, out);
    }

    fn whole(&mut self, piece: &[u8], vocab: &Vocab) -> Option<u32> {
        if piece.len() as u64 > vocab.limits().token_length {
            return None;
        }
        self.spelled.clear();
        self.spelled.extend(piece.iter().copied().map(alphabet::letter));
        vocab.model_id(&self.spelled)
    }
}
