//! The second half of both BPE pipelines: split, look in the cache, merge what is new.

use std::ops::Range;

use crate::bpe::Bpe;
use crate::cache::Cache;
use crate::error::Result;
use crate::seed::Seed;
use crate::sink::Sink;
use crate::split::{Ends, Pattern, piece_len};
use crate::text::{Text, codes};

pub struct Pieces {
    pub bpe: Bpe,
    pub pattern: Pattern,
    ends: Ends,
    cache: Cache,
}

impl Pieces {
    pub fn new(bpe: Bpe, pattern: Pattern, seed: &mut Seed) -> Self {
        Self { bpe, pattern, ends: Ends::default(), cache: Cache::new(seed) }
    }

    /// With `GAPS`, the whitespace that trails a piece is not part of it.
    #[inline(never)]
    pub fn encode<const GAPS: bool>(&mut self, text: Text, sink: &mut Sink) -> Result<()> {
        let (mut at, pattern) = (0, self.pattern);
        let trim = |piece| if GAPS { word(piece, pattern) } else { piece };
        while at < text.len() {
            let (start, first_id) = (at, sink.ids.len());
            at = match sink.spans {
                None => self.ends.cut(pattern, text, at),
                Some(_) => self.ends.only(at..at + piece_len(pattern, &text.bytes()[at..])),
            };
            self.cache.encode::<GAPS>(text, &self.ends, sink.ids, |pieces, ends, out| {
                if GAPS {
                    pieces.iter_mut().for_each(|piece| *piece = word(piece, pattern));
                }
                self.bpe.encode(pieces, ends, out, &mut sink.work)
            })?;
            if sink.spans.is_some() {
                self.share_out(start..start + trim(&text.bytes()[start..at]).len(), first_id, sink);
            }
        }
        Ok(())
    }

    /// Merges all of `text` as one piece.
    pub fn encode_whole(&mut self, text: &[u8], sink: &mut Sink) -> Result<()> {
        let first_id = sink.ids.len();
        self.bpe.encode(&[text], &mut [0], sink.ids, &mut sink.work)?;
        self.share_out(0..text.len(), first_id, sink);
        Ok(())
    }

    /// Gives each token of a piece as many of its bytes as it has letters.
    fn share_out(&self, mut piece: Range<usize>, first_id: usize, sink: &mut Sink) {
        let Some(spans) = &mut sink.spans else { return };
        for &id in &sink.ids[first_id..] {
            let name = sink.vocab.name(id).filter(|_| Some(id) != self.bpe.unknown);
            let end = piece.end.min(piece.start + name.map_or(1, |name| name.chars().count()));
            spans.push([piece.start as u32, end as u32]);
            piece.start = end;
        }
    }
}

/// A piece without the whitespace that trails it.
fn word(piece: &[u8], pattern: Pattern) -> &[u8] {
    if piece.last().is_some_and(u8::is_ascii_graphic) {
        return piece;
    }
    let gap = codes(piece).find(|&(code, _)| pattern.is_gap(code));
    &piece[..gap.map_or(piece.len(), |(_, bytes)| bytes.start)]
}
