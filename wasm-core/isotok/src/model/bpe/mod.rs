//! Byte pair encoding: start from bytes, and keep merging the pair that was learnt first, the
//! leftmost of equals.

mod heap;
mod joints;
mod lanes;
mod pairs;
mod ranks;

pub use joints::Joints;
pub use lanes::LANES;
pub use ranks::merges_from_ranks;

use crate::base::alphabet::{self, END_OF_WORD};
use crate::base::error::Result;
use crate::base::ids::Ids;
use crate::base::limits::{ID_BITS, Work};
use crate::base::seed::Seed;
use crate::definition::Merges;
use crate::definition::vocab::Vocab;
use heap::Heap;
use lanes::Lanes;
use pairs::Pairs;

/// The token of a byte that the vocabulary lacks. Such bytes are dropped, as `tokenizers` does.
const MISSING: u32 = (1 << ID_BITS) - 2;

pub struct Bpe {
    pairs: Pairs,
    /// The token of each byte inside a piece, and at its end.
    bytes: [[u32; 256]; 2],
    /// The rank of each two bytes inside a piece. The few that a language uses stay in the cache.
    byte_pairs: Box<[[u32; 256]; 256]>,
    symbols: Vec<u32>,
    short: Box<Lanes<16>>,
    medium: Box<Lanes<64>>,
    heap: Heap,
    has_every_byte: bool,
    whole_pieces: Option<Vocab>,
    pub unknown: Option<u32>,
    pub joints: Joints,
}

impl Bpe {
    pub fn new(merges: Merges, vocab: &Vocab, marks_words: bool, seed: &mut Seed) -> Result<Self> {
        let bytes = ["", if marks_words { END_OF_WORD } else { "" }].map(|suffix| {
            std::array::from_fn(|byte| {
                vocab
                    .id(&format!("{}{suffix}", alphabet::letter(byte as u8)))
                    .or(merges.unknown)
                    .unwrap_or(MISSING)
            })
        });
        let pairs = Pairs::new(&merges.list, seed)?;
        let rows = bytes[0].iter().map(|&left| bytes[0].map(|right| pairs.rank(left, right)));
        let has_every_byte = !bytes.as_flattened().contains(&MISSING);
        let is_plain = has_every_byte
            && !marks_words
            && merges.unknown.is_none()
            && merges.whole_pieces.is_none();
        Ok(Self {
            joints: if is_plain { Joints::new(&merges.list, vocab) } else { Joints::all() },
            byte_pairs: rows.collect::<Box<[_]>>().try_into().expect("there are 256 bytes"),
            pairs,
            bytes,
            symbols: Vec::new(),
            short: Lanes::new(),
            medium: Lanes::new(),
            heap: Heap::default(),
            whole_pieces: merges.whole_pieces,
            unknown: merges.unknown,
            has_every_byte,
        })
    }

    /// Appends the ids of up to `LANES` pieces, and notes where in `out` each one's end.
    #[inline(never)]
    pub fn encode(
        &mut self,
        pieces: &[&[u8]],
        ends: &mut [usize],
        out: &mut Ids,
        work: &mut Work,
    ) -> Result<()> {
        self.short.clear();
        self.medium.clear();
        for (piece, lane) in pieces.iter().zip(&mut *ends) {
            work.spend_on_merging(piece.len())?;
            let Some(&last) = piece.last() else { continue };
            let last = self.bytes[1][usize::from(last)];
            let inner = piece.windows(2).map(|two| {
                let (byte, next) = (usize::from(two[0]), usize::from(two[1]));
                (self.bytes[0][byte], self.byte_pairs[byte][next])
            });
            match self.width(piece) {
                1..=16 => *lane = self.short.add(inner, last),
                17..=64 => *lane = self.medium.add(inner, last),
                _ => {}
            }
        }
        self.short.merge(&self.pairs);
        self.medium.merge(&self.pairs);
        for (piece, lane_then_end) in pieces.iter().zip(ends) {
            let start = out.len();
            match self.width(piece) {
                0 => {}
                1..=16 => self.short.write(*lane_then_end, out),
                17..=64 => self.medium.write(*lane_then_end, out),
                _ => self.encode_on_heap(piece, out),
            }
            if let Some(id) = self.whole_pieces.as_ref().and_then(|vocab| whole(piece, vocab)) {
                out.truncate(start);
                out.push(id);
            }
            *lane_then_end = out.len();
        }
        Ok(())
    }

    /// How many bytes are dropped for want of a token.
    pub fn missing_bytes(&self) -> usize {
        self.bytes[0].iter().filter(|&&id| id == MISSING).count()
    }

    /// The lane that a piece needs. None fits one with a missing byte.
    #[inline(always)]
    fn width(&self, piece: &[u8]) -> usize {
        let is_missing =
            |&byte: &u8| self.bytes.iter().any(|ids| ids[usize::from(byte)] == MISSING);
        if !self.has_every_byte && piece.iter().any(is_missing) { usize::MAX } else { piece.len() }
    }

    fn encode_on_heap(&mut self, piece: &[u8], out: &mut Ids) {
        let (inner, last) = piece.split_at(piece.len() - 1);
        self.symbols.clear();
        self.symbols.reserve(piece.len());
        self.symbols.extend(inner.iter().map(|&byte| self.bytes[0][usize::from(byte)]));
        self.symbols.push(self.bytes[1][usize::from(last[0])]);
        self.symbols.retain(|&symbol| symbol != MISSING);
        self.heap.merge(&self.pairs, &mut self.symbols, out);
    }
}

fn whole(piece: &[u8], vocab: &Vocab) -> Option<u32> {
    vocab.limits().check_token(piece.len()).ok()?;
    vocab.id(&piece.iter().copied().map(alphabet::letter).collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::definition::Merge;

    fn by_the_book(merges: &[Merge], mut symbols: Vec<u32>) -> Vec<u32> {
        let rank =
            |pair: &[u32]| merges.iter().rposition(|merge| [merge.left, merge.right] == pair);
        while let Some((rank, at)) =
            symbols.windows(2).enumerate().filter_map(|(at, pair)| Some((rank(pair)?, at))).min()
        {
            symbols.splice(at..at + 2, [merges[rank].result]);
        }
        symbols
    }

    #[test]
    fn lanes_and_heap_merge_by_the_book() {
        let mut random = fastrand::Rng::with_seed(5);
        for round in 0..300 {
            let mut merges: Vec<Merge> = (3..30)
                .map(|result| Merge {
                    left: random.u32(..result.min(9)),
                    right: random.u32(..result),
                    result,
                })
                .collect();
            if round % 2 == 0 {
                random.shuffle(&mut merges);
            }
            let pairs = Pairs::new(&merges, &mut Seed(round)).unwrap();
            let (mut heap, mut lanes) = (Heap::default(), Lanes::<64>::new());
            let mut all_expected = Vec::new();
            for len in [1, 2, 7, 16, 17, 40, 64, 65, 150, 257] {
                let mut symbols: Vec<u32> = (0..len).map(|_| random.u32(..3)).collect();
                let (expected, mut out) = (by_the_book(&merges, symbols.clone()), Ids::default());
                if len <= 64 {
                    let inner = symbols.windows(2).map(|two| (two[0], pairs.rank(two[0], two[1])));
                    all_expected.push((lanes.add(inner, symbols[len - 1]), expected.clone()));
                }
                heap.merge(&pairs, &mut symbols, &mut out);
                assert_eq!(*out, expected);
            }
            lanes.merge(&pairs);
            for (lane, expected) in all_expected {
                let mut out = Ids::default();
                lanes.write(lane, &mut out);
                assert_eq!(*out, expected);
            }
        }
    }
}
