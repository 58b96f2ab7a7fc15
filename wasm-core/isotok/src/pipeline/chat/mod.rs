//! Encodes a rendered chat, in which a marker counts only if the template wrote all of it.
//!
//! The text is encoded in one piece, as any other is. So where no message holds a marker, the ids
//! are those of `encode` with `parse_special`.

mod mask;
mod reach;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use isotok_shared::protocol::{BY_ASSISTANT, BY_OTHERS, BY_TEMPLATE};
pub use mask::overlaps;
use reach::Reach;

use super::{EncodeOptions, Tokenizer};
use crate::base::error::{Result, fail, quoted};
use crate::base::ids::Ids;
use crate::base::limits::Work;
use crate::base::spans::{Span, range, span, trace};
use crate::base::text::{Text, as_str, first_code};
use crate::definition::added::{AddedToken, Allowed};
use crate::loops::Encoder;
use crate::model::{Alignment, ModelVocab, Sink};

/// What judging a token costs, for each author of its text.
const STEPS_PER_STRETCH: usize = 4;

/// Who wrote a stretch of a chat's text. The later in this list, the less trusted.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
#[repr(u32)]
pub enum Author {
    Template = BY_TEMPLATE,
    Assistant = BY_ASSISTANT,
    Others = BY_OTHERS,
}

pub struct Chat<'a> {
    pub text: Text<'a>,
    /// Where each stretch of the text ends, and who wrote it.
    pub authors: Vec<(u32, Author)>,
    /// The texts that the template holds.
    pub template: &'a [u8],
    /// The markers that count in messages too.
    pub parsed: Option<Allowed<'a>>,
}

/// A chat, with the ordinary added tokens that are markers in it.
pub struct ChatMarkers<'a> {
    chat: &'a Chat<'a>,
    ordinary: BTreeSet<u32>,
}

impl ChatMarkers<'_> {
    pub fn parses_all(&self) -> bool {
        self.chat.parsed.is_some_and(|parsed| parsed.0.is_none())
    }
}

/// Judges the tokens that are found in one part of a chat's text.
#[derive(Clone, Copy)]
pub struct Guard<'a> {
    reach: Reach<'a>,
    /// Where the part starts in the chat's text, and how the normalizers moved its bytes.
    start: usize,
    origins: &'a [Span],
    /// The unknown token is special, but a model may give it for any text.
    unknown: Option<u32>,
}

impl Tokenizer {
    /// Replaces `ids`, and any `spans`. Those are in bytes, and leave out the whitespace that a
    /// marker swallows.
    pub fn encode_chat(
        &mut self,
        chat: &Chat,
        ids: &mut Ids,
        spans: Option<&mut Vec<Span>>,
    ) -> Result<()> {
        let markers = ChatMarkers { chat, ordinary: self.ordinary_markers(chat)? };
        let options = EncodeOptions { parse_special: true, ..EncodeOptions::default() };
        ids.truncate(0);
        // Byte-level tokens mostly spell the text, which tells their spans sooner than tracing does.
        if spans.is_none() || self.known_pattern().is_some() {
            self.encode_text(chat.text, options, Some(&markers), ids, None)?;
        }
        let Some(spans) = spans else { return Ok(()) };
        if !self.decoders.find_spans(ids, chat.text.bytes(), &self.vocab, spans) {
            let mut alignment = Alignment::default();
            ids.truncate(0);
            self.encode_text(chat.text, options, Some(&markers), ids, Some(&mut alignment))?;
            *spans = alignment.spans;
            for (&id, token) in ids.iter().zip(spans) {
                if by_id(&self.added, id).is_some_and(|token| token.lstrip || token.rstrip) {
                    *token = span(without_spaces(chat.text.bytes(), range(*token)));
                }
            }
        }
        Ok(())
    }
}

fn by_id(added: &[AddedToken], id: u32) -> Option<&AddedToken> {
    added.binary_search_by_key(&id, |token| token.id).ok().map(|at| &added[at])
}

/// The `bytes` without whitespace at their ends, unless they are all whitespace.
fn without_spaces(text: &[u8], bytes: Range<usize>) -> Range<usize> {
    let after_start = text[bytes.clone()].trim_ascii_start();
    let start = bytes.end - after_start.len();
    if after_start.is_empty() { bytes } else { start..start + after_start.trim_ascii_end().len() }
}

fn start_in(whole: Text, part: Text) -> usize {
    part.bytes().as_ptr().addr() - whole.bytes().as_ptr().addr()
}

impl<'a> Guard<'a> {
    pub fn new(
        markers: &'a ChatMarkers<'a>,
        added: &'a [AddedToken],
        vocab: &'a ModelVocab,
        unknown: Option<u32>,
    ) -> Self {
        let reach = Reach { chat: markers.chat, ordinary_markers: &markers.ordinary, added, vocab };
        Self { reach, start: 0, origins: &[], unknown }
    }

    /// The guard for a `part` of the chat's text, which the normalizers rewrote with these
    /// `origins`.
    pub fn normalized(self, part: Text, origins: &'a [Span]) -> Self {
        Self { start: start_in(self.reach.chat.text, part), origins, ..self }
    }

    /// Whether the token `id`, found at these bytes of the part, counts.
    pub fn allows(self, id: u32, found: Range<usize>, work: &mut Work) -> Result<bool> {
        let Chat { text, authors, .. } = self.reach.chat;
        let Some(token) = by_id(self.reach.added, id) else { return Ok(true) };
        let found = range(trace(self.origins, span(found)));
        // A normalizer may make the space before a marker part of it.
        let found = without_spaces(text.bytes(), self.start + found.start..self.start + found.end);
        let first = authors.partition_point(|stretch| stretch.0 as usize <= found.start);
        for &(end, author) in &authors[first..] {
            work.spend(STEPS_PER_STRETCH)?;
            if author != Author::Template && author > self.reach.of(token) {
                return Ok(false);
            }
            if end as usize >= found.end {
                break;
            }
        }
        Ok(true)
    }

    /// Encodes a `piece` of the normalized `part`. If the model has an ordinary marker among its
    /// own tokens, it finds that in a user's text too. The piece is then encoded again, cut inside
    /// the marker.
    #[inline(never)]
    pub fn encode(
        self,
        part: Text,
        piece: Text,
        encoder: &mut Encoder,
        sink: &mut Sink,
    ) -> Result<()> {
        encoder.model_loop.flush(sink)?;
        let (first, start) = (sink.ids.len(), start_in(part, piece));
        encoder.encode(piece, true, sink)?;
        let (mut allowed, mut splits) = (BTreeMap::new(), BTreeSet::new());
        for (id, (token, _)) in self.markers_since(first, sink)? {
            sink.work.spend(piece.len() + token.content.len())?;
            for found in as_str(piece.bytes()).match_indices(&token.content) {
                let found = found.0..found.0 + token.content.len();
                if self.allows(id, start + found.start..start + found.end, &mut sink.work)? {
                    *allowed.entry(id).or_insert(0) += 1;
                } else {
                    splits.insert(found.start + first_code(token.content.as_bytes()).1);
                }
            }
        }
        if !splits.is_empty() {
            sink.remove(first..sink.ids.len());
            let mut done = 0;
            for end in splits.into_iter().chain([piece.len()]) {
                sink.at(done, |sink| encoder.encode(piece.slice(done..end), true, sink))?;
                done = end;
            }
        }
        for (id, (token, count)) in self.markers_since(first, sink)? {
            if count > allowed.get(&id).copied().unwrap_or(0) {
                let name = quoted(&token.content);
                fail!(
                    Input,
                    "the chat has text that this vocabulary can only read as the marker {name}"
                );
            }
        }
        Ok(())
    }

    /// By id, the markers among the ids from `first` on, each with its count.
    fn markers_since(
        self,
        first: usize,
        Sink { ids, work, .. }: &mut Sink,
    ) -> Result<BTreeMap<u32, (&'a AddedToken, usize)>> {
        let mut found = BTreeMap::new();
        let added = self.reach.added;
        let (lowest, highest) = (added.first(), added.last());
        let all = lowest.map_or(1, |token| token.id)..=highest.map_or(0, |token| token.id);
        for &id in ids[first..].iter().filter(|&&id| all.contains(&id) && Some(id) != self.unknown)
        {
            if let Some(token) = by_id(added, id) {
                work.spend(STEPS_PER_STRETCH)?;
                if self.reach.of(token) != Author::Others {
                    found.entry(id).or_insert((token, 0)).1 += 1;
                }
            }
        }
        Ok(found)
    }
}
