//! BPE on a piece's characters. Those without a token are treated as `tokenizers` treats them.

use super::{MISSING, SymbolMerger};
use crate::base::error::Result;
use crate::base::ids::Ids;
use crate::base::limits::Work;
use crate::base::seed::Seed;
use crate::base::text::{as_str, codes};
use crate::definition::model::{Bpe, Merge};
use crate::model::{ModelVocab, Sink, one_by_one};

/// While pieces merge, `ends` holds each one's lane. With this bit it holds the whole piece's id.
const WHOLE: usize = 1 << 30;
const NO_TOKEN: u32 = u32::MAX;

pub struct CharBpe {
    bpe: Bpe,
    merger: SymbolMerger,
    /// The token of each character up to U+FFFF, with no prefix or suffix.
    plain: Vec<u32>,
    byte_tokens: Box<[Option<u32>; 256]>,
    symbols: Vec<u32>,
    /// For spans: how many bytes of the piece each symbol stands for.
    lens: Vec<u32>,
    spelled: String,
}

impl CharBpe {
    #[inline(never)]
    pub fn new(bpe: Bpe, merges: &[Merge], vocab: &ModelVocab, seed: &mut Seed) -> Self {
        let mut plain = vec![NO_TOKEN; 0x10000];
        for (id, name) in vocab.model_tokens() {
            let mut chars = name.chars();
            if let (Some(char @ ..'\u{10000}'), None) = (chars.next(), chars.next()) {
                plain[char as usize] = id;
            }
        }
        let (symbols, lens, spelled) = Default::default();
        let byte_tokens = if bpe.byte_fallback { vocab.byte_tokens() } else { Box::new([None; _]) };
        let merger = SymbolMerger::new(merges, vocab, seed);
        Self { merger, bpe, plain, byte_tokens, symbols, lens, spelled }
    }

    /// From now on a space is read as this token, such as `▁`, which spares rewriting the text.
    pub fn read_space_as(&mut self, id: u32) {
        self.plain[usize::from(b' ')] = id;
    }

    pub fn encode(&mut self, piece: &[u8], sink: &mut Sink) -> Result<()> {
        sink.work.spend_on_merging(piece.len())?;
        if let Some(id) = self.whole(piece, sink.vocab) {
            sink.push(id, 0..piece.len());
            return Ok(());
        }
        self.find_symbols(piece, sink.vocab, sink.is_traced(), &mut sink.work)?;
        let (mut sizes, first_id) = (Vec::new(), sink.ids.len());
        if self.merger.makes_special {
            self.merger.merge_without_special(&self.symbols, &mut sizes, sink)?;
        } else {
            let SymbolMerger { pairs, tournament, .. } = &mut self.merger;
            tournament.merge(pairs, &mut self.symbols, sink.ids);
            if sink.is_traced() {
                sizes.extend(tournament.sizes());
            }
        }
        if let Some(alignment) = &mut sink.alignment {
            // A dropped character shifts the spans after it, as in `tokenizers`.
            let (mut lens, mut end) = (self.lens.iter(), 0);
            let ids = &sink.ids[first_id..];
            alignment.spans.extend(sizes.into_iter().zip(ids).filter_map(|(size, &id)| {
                let start = end;
                end += lens.by_ref().take(size).sum::<u32>();
                (id != MISSING).then(|| [start, end].map(|place| place.min(piece.len() as u32)))
            }));
        }
        if self.bpe.keeps_gaps {
            let kept =
                Vec::from_iter(sink.ids[first_id..].iter().copied().filter(|&id| id != MISSING));
            sink.ids.truncate(first_id);
            sink.ids.extend(&kept);
        }
        Ok(())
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
        if self.merger.makes_special || self.bpe.keeps_gaps {
            return one_by_one(pieces, ends, vocab, out, work, |piece, sink| {
                self.encode(piece, sink)
            });
        }
        self.merger.short.clear();
        self.merger.medium.clear();
        let mut widths = vec![0; pieces.len()];
        for ((piece, lane), width) in pieces.iter().zip(&mut *ends).zip(&mut widths) {
            work.spend_on_merging(piece.len())?;
            *lane = self.whole(piece, vocab).map_or(0, |id| WHOLE | id as usize);
            if *lane == 0 {
                self.find_symbols(piece, vocab, false, work)?;
                let SymbolMerger { pairs, short, medium, .. } = &mut self.merger;
                let inner = self.symbols.windows(2).map(|two| (two[0], pairs.rank(two[0], two[1])));
                *width = self.symbols.len();
                match *width {
                    1..=16 => *lane = short.add(inner, self.symbols[*width - 1]),
                    17..=64 => *lane = medium.add(inner, self.symbols[*width - 1]),
                    _ => {}
                }
            }
        }
        self.merger.short.merge(&self.merger.pairs, false);
        self.merger.medium.merge(&self.merger.pairs, false);
        for ((piece, lane_then_end), width) in pieces.iter().zip(ends).zip(widths) {
            match width {
                _ if *lane_then_end >= WHOLE => out.push((*lane_then_end - WHOLE) as u32),
                0 => {}
                1..=16 => self.merger.short.write(*lane_then_end, out),
                17..=64 => self.merger.medium.write(*lane_then_end, out),
                _ => {
                    self.find_symbols(piece, vocab, false, work)?;
                    self.merger.tournament.merge(&self.merger.pairs, &mut self.symbols, out);
                }
            }
            *lane_then_end = out.len();
        }
        Ok(())
    }

    fn whole(&self, piece: &[u8], vocab: &ModelVocab) -> Option<u32> {
        self.bpe.ignore_merges.then(|| vocab.id_of_piece(as_str(piece))).flatten()
    }

    /// Sets `symbols` to those that merging starts from. With `measured`, it also sets `lens`.
    fn find_symbols(
        &mut self,
        piece: &[u8],
        vocab: &ModelVocab,
        measured: bool,
        work: &mut Work,
    ) -> Result<()> {
        let Self { bpe, plain, byte_tokens, symbols, lens, spelled, .. } = self;
        symbols.clear();
        lens.clear();
        let mut push = |(id, len): (u32, usize)| {
            symbols.push(id);
            lens.extend(measured.then_some(len as u32));
        };
        // An unknown token that is not pushed yet, with its length. It waits for the next known
        // character, so byte tokens overtake it, as in `tokenizers`.
        let mut unknown = None;
        for (code, bytes) in codes(piece) {
            let prefix = if bytes.start > 0 { bpe.prefix.as_str() } else { "" };
            let suffix = if bytes.end == piece.len() { bpe.suffix.as_str() } else { "" };
            let (mut name, len) = (&piece[bytes.clone()], bytes.len());
            let id = match plain.get(code as usize) {
                Some(&id) if prefix.len() + suffix.len() == 0 => {
                    Some(id).filter(|&id| id != NO_TOKEN)
                }
                _ => {
                    work.spend(prefix.len() + suffix.len())?;
                    spelled.clear();
                    spelled.extend([prefix, as_str(name), suffix]);
                    name = spelled.as_bytes();
                    vocab.model_id(spelled)
                }
            };
            let in_bytes = name.iter().map(|&byte| byte_tokens[usize::from(byte)]);
            if let Some(id) = id {
                unknown.take().into_iter().chain([(id, len)]).for_each(&mut push);
            } else if in_bytes.clone().all(|id| id.is_some()) {
                in_bytes.flatten().for_each(|id| push((id, 1)));
            } else if let Some((_, run)) = unknown.as_mut().filter(|_| bpe.fuse_unknown) {
                *run += len;
            } else if let Some(id) = bpe.unknown {
                unknown.replace((id, len)).into_iter().for_each(&mut push);
            } else if bpe.keeps_gaps {
                push((MISSING, len));
            }
        }
        unknown.into_iter().for_each(push);
        Ok(())
    }
}
