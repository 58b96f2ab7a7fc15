//! The second half of both BPE pipelines: split, look in the cache, merge what is new.

use crate::base::error::Result;
use crate::base::ids::Ids;
use crate::base::limits::Work;
use crate::base::seed::Seed;
use crate::base::text::{Text, codes};
use crate::model::bpe::Bpe;
use crate::model::cache::Cache;
use crate::model::sink::Sink;
use crate::split::{Ends, Pattern, piece_len};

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
        while at < text.len() {
            let (start, first_id) = (at, sink.ids.len());
            self.ends.restart(at);
            at = match sink.spans {
                None => self.ends.cut(pattern, &self.bpe.joints, text),
                Some(_) => self.ends.only(at..at + piece_len(pattern, &text.bytes()[at..])),
            };
            self.encode_hand::<GAPS>(text, sink.ids, &mut sink.work)?;
            if sink.spans.is_some() {
                let piece = &text.bytes()[start..at];
                self.share_out(
                    if GAPS { word(piece, pattern) } else { piece },
                    start,
                    first_id,
                    sink,
                );
            }
        }
        Ok(())
    }

    /// Encodes short texts that lie end to end, so that they share the cache's hands. `bounds` says
    /// where each one ends, and afterwards where its ids do.
    #[inline(never)]
    pub fn encode_joined<const GAPS: bool>(
        &mut self,
        joined: Text,
        mut bounds: &mut [u32],
        ids: &mut Ids,
        work: &mut Work,
    ) -> Result<()> {
        let mut at = 0;
        while !bounds.is_empty() {
            self.ends.restart(at);
            let mut whole = 0;
            while let Some(bound) = bounds.get_mut(whole).filter(|_| !self.ends.is_full()) {
                let text = joined.slice(0..*bound as usize);
                at = self.ends.cut(self.pattern, &self.bpe.joints, text);
                if at == text.len() {
                    (*bound, whole) = (self.ends.count as u32, whole + 1);
                }
            }
            self.encode_hand::<GAPS>(joined, ids, work)?;
            let done;
            (done, bounds) = bounds.split_at_mut(whole);
            done.iter_mut().for_each(|bound| *bound = self.cache.ids_before(*bound as usize));
        }
        Ok(())
    }

    #[inline(always)]
    fn encode_hand<const GAPS: bool>(
        &mut self,
        text: Text,
        ids: &mut Ids,
        work: &mut Work,
    ) -> Result<()> {
        self.cache.encode::<GAPS>(text, &self.ends, ids, |pieces, ends, out| {
            if GAPS {
                pieces.iter_mut().for_each(|piece| *piece = word(piece, self.pattern));
            }
            self.bpe.encode(pieces, ends, out, work)
        })
    }

    /// Merges all of `text` as one piece.
    pub fn encode_whole(&mut self, text: &[u8], sink: &mut Sink) -> Result<()> {
        let first_id = sink.ids.len();
        self.bpe.encode(&[text], &mut [0], sink.ids, &mut sink.work)?;
        self.share_out(text, 0, first_id, sink);
        Ok(())
    }

    /// Lays the tokens' names end to end on the piece's letters. Both are measured in UTF-8, as
    /// `tokenizers` does, which shows only after a byte that the vocabulary lacks.
    fn share_out(&self, piece: &[u8], start: usize, first_id: usize, sink: &mut Sink) {
        let Some(spans) = &mut sink.spans else { return };
        let width = |at: usize| piece.get(at).map(|byte| 2 - usize::from(byte.is_ascii_graphic()));
        let (mut at, mut left) = (0, 0);
        for &id in &sink.ids[first_id..] {
            let name = sink.vocab.name(id).filter(|_| Some(id) != self.bpe.unknown);
            left += name.map(str::len).or(width(at)).unwrap_or(0);
            let first = at;
            while let Some(rest) = width(at).and_then(|width| left.checked_sub(width)) {
                (at, left) = (at + 1, rest);
            }
            spans.push([first, piece.len().min(at + left)].map(|place| (start + place) as u32));
        }
    }
}

/// A piece without the whitespace that trails it.
fn word(piece: &[u8], pattern: Pattern) -> &[u8] {
    let piece = piece.strip_suffix(b" ").unwrap_or(piece);
    if piece.last().is_some_and(u8::is_ascii_graphic) {
        return piece;
    }
    let gap = codes(piece).find(|&(code, _)| pattern.is_gap(code));
    &piece[..gap.map_or(piece.len(), |(_, bytes)| bytes.start)]
}
