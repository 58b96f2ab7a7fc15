//! BPE on a piece's bytes, for a vocabulary that is spelled in GPT-2's alphabet.

use super::parts::{ClauseParts, is_clause};
use super::whole::WholeTokens;
use super::{MISSING, SymbolMerger};
use crate::base::alphabet;
use crate::base::error::Result;
use crate::base::ids::Ids;
use crate::base::limits::Work;
use crate::base::seed::Seed;
use crate::base::spans::span;
use crate::definition::model::{Bpe, Merge, Merges};
use crate::model::{ModelVocab, Sink, one_by_one};

/// While pieces merge, `ends` holds each one's lane. With this bit it holds the whole piece's id,
const WHOLE: usize = 1 << 30;
/// and with this bit the piece's number as a clause in `ClauseParts`.
const DIVIDED: usize = 1 << 29;

pub struct ByteBpe {
    byte_merger: ByteMerger,
    parts: Option<ClauseParts>,
    /// Only where `ignore_merges` makes a difference.
    whole: Option<WholeTokens>,
    unknown: Option<u32>,
}

struct ByteMerger {
    merger: SymbolMerger,
    /// The token of each byte inside a piece, and at a piece's end, where CLIP appends `</w>`.
    bytes: [[u32; 256]; 2],
    /// The rank of each pair of bytes. The few that a language uses stay in the processor's cache.
    byte_pairs: Box<[[u32; 256]; 256]>,
    symbols: Vec<u32>,
    has_every_byte: bool,
    has_suffix: bool,
    keeps_gaps: bool,
}

impl ByteBpe {
    #[inline(never)]
    pub fn new(bpe: &Bpe, merges: &[Merge], vocab: &ModelVocab, seed: &mut Seed) -> Self {
        let bytes = ["", &bpe.suffix].map(|suffix| {
            std::array::from_fn(|byte| {
                let name = format!("{}{suffix}", alphabet::letter(byte as u8));
                vocab.model_id(&name).or(bpe.unknown).unwrap_or(MISSING)
            })
        });
        let byte_merger =
            ByteMerger::new(SymbolMerger::new(merges, vocab, seed), bytes, bpe.keeps_gaps);
        let live = if matches!(bpe.merges, Merges::Live(_)) { merges } else { &[] };
        let whole = bpe.ignore_merges.then(|| WholeTokens::new(vocab, live)).flatten();
        Self { byte_merger, parts: None, whole, unknown: bpe.unknown }
    }

    /// Whether a piece may be split wherever no merge joins its bytes.
    pub fn only_merges(&self) -> bool {
        self.tokens_spell_bytes() && self.whole.is_none()
    }

    /// Whether each token stands for just the bytes of its name: no suffix, and no missing byte.
    fn tokens_spell_bytes(&self) -> bool {
        let ByteMerger { has_every_byte, has_suffix, .. } = &self.byte_merger;
        *has_every_byte && !has_suffix && self.unknown.is_none()
    }

    /// From now on clauses are merged in parts, if the vocabulary allows it.
    pub fn divide_clauses(&mut self, merges: &[Merge], vocab: &ModelVocab, seed: &mut Seed) {
        self.parts = self.tokens_spell_bytes().then(|| ClauseParts::new(merges, vocab, seed));
    }

    /// See `ModelEncoder::encode_misses`.
    #[inline(never)]
    pub fn encode_misses(
        &mut self,
        pieces: &[&[u8]],
        ends: &mut [usize],
        vocab: &ModelVocab,
        out: &mut Ids,
        work: &mut Work,
    ) -> Result<()> {
        if self.byte_merger.merger.makes_special {
            return one_by_one(pieces, ends, vocab, out, work, |piece, sink| {
                self.encode_without_special(piece, sink)
            });
        }
        self.parts.iter_mut().for_each(ClauseParts::clear);
        for (piece, lane) in pieces.iter().zip(&mut *ends) {
            work.spend_on_merging(piece.len())?;
            let whole = self.whole.as_mut().and_then(|whole| whole.id(piece, vocab));
            *lane = match (whole, &mut self.parts) {
                (Some(id), _) => WHOLE | id as usize,
                (None, Some(parts)) if is_clause(piece) => DIVIDED | parts.add(piece),
                _ => 0,
            };
        }
        if let Some(parts) = &mut self.parts {
            parts.encode(|new: &mut [&[u8]], ends: &mut [usize], out: &mut Ids| {
                ends.fill(0);
                self.byte_merger.merge(new, ends, None, out);
                Ok(())
            })?;
        }
        self.byte_merger.merge(pieces, ends, self.parts.as_ref(), out);
        Ok(())
    }

    #[cold]
    fn encode_without_special(&mut self, piece: &[u8], sink: &mut Sink) -> Result<()> {
        if let Some(id) = self.whole.as_mut().and_then(|whole| whole.id(piece, sink.vocab)) {
            sink.ids.push(id);
            return Ok(());
        }
        self.byte_merger.find_symbols(piece);
        let ByteMerger { merger, symbols, .. } = &mut self.byte_merger;
        let mut runs = symbols.split(|&symbol| symbol == MISSING).filter(|run| !run.is_empty());
        runs.try_for_each(|run| merger.merge_without_special(run, &mut Vec::new(), sink))
    }

    pub fn encode(&mut self, piece: &[u8], sink: &mut Sink) -> Result<()> {
        let first_id = sink.ids.len();
        self.encode_misses(&[piece], &mut [0], sink.vocab, sink.ids, &mut sink.work)?;
        self.add_spans(piece, 0, first_id, sink);
        Ok(())
    }

    /// Gives spans to the ids from `first_id` on, those of a `piece` that begins at `start`. As in
    /// `tokenizers`, each token takes as much of the spelled piece as its name has bytes of UTF-8,
    /// in which a letter such as `Ġ` takes two. So the spans after a dropped byte are shifted.
    pub fn add_spans(&self, piece: &[u8], start: usize, first_id: usize, sink: &mut Sink) {
        let Some(alignment) = &mut sink.alignment else { return };
        let width = |at: usize| piece.get(at).map(|byte| 2 - usize::from(byte.is_ascii_graphic()));
        let (mut at, mut unspent) = (0, 0);
        for &id in &sink.ids[first_id..] {
            let name = sink.vocab.name(id).filter(|_| Some(id) != self.unknown);
            unspent += name.map(str::len).or(width(at)).unwrap_or(0);
            let first = at;
            while let Some(rest) = width(at).and_then(|width| unspent.checked_sub(width)) {
                (at, unspent) = (at + 1, rest);
            }
            alignment.spans.push(span(start + first..start + piece.len().min(at + unspent)));
        }
    }
}

impl ByteMerger {
    #[inline(never)]
    fn new(merger: SymbolMerger, bytes: [[u32; 256]; 2], keeps_gaps: bool) -> Self {
        let row = |&left: &u32| bytes[0].map(|right| merger.pairs.rank(left, right));
        let byte_pairs: Box<[_]> = bytes[0].iter().map(row).collect();
        let byte_pairs = byte_pairs.try_into().expect("there are 256 bytes");
        let has_every_byte = !bytes.as_flattened().contains(&MISSING);
        let (symbols, has_suffix) = (Vec::new(), bytes[0] != bytes[1]);
        Self { merger, bytes, byte_pairs, symbols, has_every_byte, has_suffix, keeps_gaps }
    }

    /// Writes the ids of all pieces, and where they end. `ends` comes in with 0 for each piece that
    /// is still to be merged, and with `WHOLE` or `DIVIDED` for the others.
    #[inline(never)]
    fn merge(
        &mut self,
        pieces: &[&[u8]],
        ends: &mut [usize],
        parts: Option<&ClauseParts>,
        out: &mut Ids,
    ) {
        self.merger.short.clear();
        self.merger.medium.clear();
        for (piece, lane) in pieces.iter().zip(&mut *ends) {
            let (Some(&last), 0) = (piece.last(), *lane) else { continue };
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
        self.merger.short.merge(&self.merger.pairs, self.has_suffix);
        self.merger.medium.merge(&self.merger.pairs, self.has_suffix);
        for (piece, lane_then_end) in pieces.iter().zip(ends) {
            match (*lane_then_end, parts, self.width(piece)) {
                (lane @ WHOLE.., ..) => out.push((lane - WHOLE) as u32),
                (lane @ DIVIDED.., Some(parts), _) => out.extend(parts.ids_of(lane - DIVIDED)),
                (.., 0) => {}
                (lane, _, 1..=16) => self.merger.short.write(lane, out),
                (lane, _, 17..=64) => self.merger.medium.write(lane, out),
                _ => self.encode_long(piece, out),
            }
            *lane_then_end = out.len();
        }
    }

    /// How wide a lane the piece needs. None fits a piece with a missing byte.
    #[inline(always)]
    fn width(&self, piece: &[u8]) -> usize {
        let is_missing =
            |&byte: &u8| self.bytes.iter().any(|ids| ids[usize::from(byte)] == MISSING);
        if !self.has_every_byte && piece.iter().any(is_missing) { usize::MAX } else { piece.len() }
    }

    fn encode_long(&mut self, piece: &[u8], out: &mut Ids) {
        self.find_symbols(piece);
        let SymbolMerger { tournament, pairs, .. } = &mut self.merger;
        if !self.keeps_gaps {
            return tournament.merge(pairs, &mut self.symbols, out);
        }
        for run in self.symbols.split(|&symbol| symbol == MISSING) {
            tournament.merge(pairs, &mut run.to_vec(), out);
        }
    }

    /// Replaces `symbols` with the tokens of a piece's bytes.
    fn find_symbols(&mut self, piece: &[u8]) {
        self.symbols.clear();
        let Some((&last, inner)) = piece.split_last() else { return };
        self.symbols.reserve(piece.len());
        self.symbols.extend(inner.iter().map(|&byte| self.bytes[0][usize::from(byte)]));
        self.symbols.push(self.bytes[1][usize::from(last)]);
        self.symbols.retain(|&symbol| symbol != MISSING || self.keeps_gaps);
    }
}
