//! The tuned loop for byte-level BPE with a known pattern: a vector splitter fills a block, the
//! cache answers most of its pieces, and the rest are merged from their bytes.

use std::ops::Range;

use crate::base::error::Result;
use crate::base::text::Text;
use crate::model::Sink;
use crate::model::bpe::ByteBpe;
use crate::model::cache::Cache;
use crate::split::{ClipMarkers, Ends, Joins, KnownPattern, piece_len, without_gap};

pub struct ByteLevel {
    pub bpe: ByteBpe,
    pub pattern: KnownPattern,
    /// Only CLIP's patterns have any.
    pub markers: Option<ClipMarkers>,
    pub joins: Joins,
    pub ends: Ends,
    pub cache: Cache,
}

impl ByteLevel {
    /// Whether a text must be searched for markers before it is split.
    #[inline]
    pub fn has_markers(&self, parse_special: bool) -> bool {
        self.markers.is_some() && (parse_special || self.pattern == KnownPattern::CasedClip)
    }

    #[inline]
    pub fn encode(&mut self, text: Text, parse_special: bool, sink: &mut Sink) -> Result<()> {
        if !self.pattern.has_gaps() {
            return self.encode_pieces::<false>(text, sink);
        }
        let mut at = 0;
        while let Some(markers) = self.markers.as_ref().filter(|_| self.has_markers(parse_special))
            && let Some((bytes, id)) =
                markers.next(text.bytes(), at, sink.allowed, &mut sink.work)?
        {
            self.encode_words(text, at..bytes.start, sink)?;
            at = bytes.end;
            match id {
                // CLIP's `tokenizer.json` has no id for a marker here, and splits its text again.
                _ if self.pattern == KnownPattern::CasedClip => {
                    self.encode_words(text, bytes, sink)?
                }
                Some(id) => sink.push(id, bytes),
                None => sink.at(bytes.start, |sink| self.bpe.encode(&text.bytes()[bytes], sink))?,
            }
            if self.pattern != KnownPattern::CasedClip {
                sink.end_word();
            }
        }
        self.encode_words(text, at..text.len(), sink)
    }

    #[inline]
    fn encode_words(&mut self, text: Text, bytes: Range<usize>, sink: &mut Sink) -> Result<()> {
        sink.at(bytes.start, |sink| self.encode_pieces::<true>(text.slice(bytes), sink))
    }

    /// With `GAPS`, as in CLIP, whitespace belongs to no piece and is cut off the piece before it.
    #[inline(never)]
    fn encode_pieces<const GAPS: bool>(&mut self, text: Text, sink: &mut Sink) -> Result<()> {
        let (mut at, pattern) = (0, self.pattern);
        while at < text.len() {
            let (start, first_id) = (at, sink.ids.len());
            self.ends.restart(at);
            at = match sink.is_traced() {
                false => self.ends.split(pattern, &self.joins, text),
                true => self.ends.only(at..at + piece_len(pattern, &text.bytes()[at..])),
            };
            self.encode_block::<GAPS>(text, sink)?;
            if sink.is_traced() {
                let piece = &text.bytes()[start..at];
                let piece = if GAPS { without_gap(piece, pattern) } else { piece };
                self.bpe.add_spans(piece, start, first_id, sink);
                if !piece.is_empty() {
                    sink.end_word();
                }
            }
        }
        Ok(())
    }

    /// Encodes short texts that lie end to end, so that they share blocks. `bounds` says where each
    /// one ends, and afterwards where its ids do.
    #[inline(never)]
    pub fn encode_joined(
        &mut self,
        joined: Text,
        mut bounds: &mut [u32],
        sink: &mut Sink,
    ) -> Result<()> {
        let mut at = 0;
        while !bounds.is_empty() {
            self.ends.restart(at);
            let mut whole = 0;
            while let Some(bound) = bounds.get_mut(whole).filter(|_| !self.ends.is_full()) {
                let text = joined.slice(0..*bound as usize);
                at = self.ends.split(self.pattern, &self.joins, text);
                if at == text.len() {
                    (*bound, whole) = (self.ends.count as u32, whole + 1);
                }
            }
            match self.pattern.has_gaps() {
                true => self.encode_block::<true>(joined, sink)?,
                false => self.encode_block::<false>(joined, sink)?,
            }
            let done;
            (done, bounds) = bounds.split_at_mut(whole);
            done.iter_mut().for_each(|bound| *bound = self.cache.ids_before(*bound as usize));
        }
        Ok(())
    }

    #[inline(always)]
    fn encode_block<const GAPS: bool>(&mut self, text: Text, sink: &mut Sink) -> Result<()> {
        self.cache.encode::<GAPS>(text, &self.ends, sink.ids, |pieces, ends, out| {
            if GAPS {
                pieces.iter_mut().for_each(|piece| *piece = without_gap(piece, self.pattern));
            }
            self.bpe.encode_misses(pieces, ends, sink.vocab, out, &mut sink.work)
        })
    }
}
