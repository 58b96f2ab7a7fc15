//! Where one text's ids go, and if it is traced, their spans. A stage reports spans in the text
//! that it was given, and the stage before it translates them into its own text. In the end they
//! are spans in the caller's text.

use std::ops::Range;

use super::ModelVocab;
use crate::base::ids::Ids;
use crate::base::limits::Work;
use crate::base::spans::{Span, span, trace};
use crate::definition::added::Allowed;
use crate::definition::edition::Edition;

/// What ties a list of ids to their text. A place is an index into that list.
#[derive(Default)]
pub struct Alignment {
    /// One for each id.
    pub spans: Vec<Span>,
    /// One for each id: the number of its piece in its text, as `word_ids` of `tokenizers`.
    pub words: Vec<u32>,
    /// Each id's span if the id starts a row, where `trim_offsets` may leave it a leading space.
    /// Empty unless such a post-processor has `add_prefix_space`.
    pub spans_if_first: Vec<Span>,
    /// In order of place, what `tokenize` shows in place of a token's name: "☃" for an unknown "☃".
    pub surfaces: Vec<(usize, String)>,
}

impl Alignment {
    /// What `words` holds for a marker of the template.
    pub const NO_WORD: u32 = u32::MAX;

    pub fn push_marker(&mut self) {
        self.spans.push([0, 0]);
        self.words.push(Self::NO_WORD);
    }

    pub fn clear(&mut self) {
        self.spans.clear();
        self.words.clear();
        self.spans_if_first.clear();
        self.surfaces.clear();
    }
}

pub struct Sink<'a> {
    pub ids: &'a mut Ids,
    /// Where this text's ids start. `ids` may already hold those of earlier texts.
    pub first_id: usize,
    pub alignment: Option<&'a mut Alignment>,
    pub vocab: &'a ModelVocab,
    pub work: Work,
    pub allowed: Allowed<'a>,
    /// How many leading bytes of the current stage's text come from the first byte of the caller's.
    /// It is 0 further on, where `PrependScheme::First` puts no `▁` in front.
    pub from_start: usize,
    /// In `Edition::One`, a rewritten text keeps its `from_start`, wherever its bytes came from.
    pub edition: Edition,
    next_word: u32,
}

impl<'a> Sink<'a> {
    pub fn new(ids: &'a mut Ids, vocab: &'a ModelVocab, work: Work) -> Self {
        let (first_id, allowed, edition) = (ids.len(), Allowed(None), Edition::Zero);
        Self {
            ids,
            first_id,
            alignment: None,
            vocab,
            work,
            allowed,
            from_start: 1,
            edition,
            next_word: 0,
        }
    }

    #[inline(always)]
    pub fn is_traced(&self) -> bool {
        self.alignment.is_some()
    }

    #[inline]
    pub fn push(&mut self, id: u32, bytes: Range<usize>) {
        self.ids.push(id);
        if let Some(alignment) = &mut self.alignment {
            alignment.spans.push(span(bytes));
        }
    }

    /// As `push`, for an id that `tokenize` shows as `surface`.
    pub fn push_as(&mut self, id: u32, bytes: Range<usize>, surface: &[u8]) {
        if let Some(alignment) = &mut self.alignment {
            alignment.surfaces.push((self.ids.len(), String::from_utf8_lossy(surface).into()));
        }
        self.push(id, bytes);
    }

    /// Gives the ids since the last call one number in `words`. A piece without ids counts too.
    #[inline]
    pub fn end_word(&mut self) {
        self.end_word_at(self.ids.len());
    }

    #[inline]
    pub fn end_word_at(&mut self, place: usize) {
        if let Some(alignment) = &mut self.alignment {
            alignment.words.resize(place, self.next_word);
            self.next_word += 1;
        }
    }

    /// Takes back the ids at some places.
    pub fn remove(&mut self, places: Range<usize>) {
        self.ids.since(places.start).rotate_left(places.len());
        self.ids.truncate(self.ids.len() - places.len());
        if let Some(Alignment { spans, words, surfaces, .. }) = self.alignment {
            words.drain(places.start.min(words.len())..places.end.min(words.len()));
            spans.drain(places.clone());
            let mut later =
                surfaces.split_off(surfaces.partition_point(|one| one.0 < places.start));
            later.retain(|surface| surface.0 >= places.end);
            surfaces.extend(later.into_iter().map(|(at, text)| (at - places.len(), text)));
        }
    }

    /// Runs `stage` on another text, and translates the spans that it reports by `map`.
    #[inline(always)]
    pub fn mapped<T>(
        &mut self,
        map: impl Fn(Span) -> Span,
        from_start: usize,
        stage: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let (first, outer) = (self.ids.len(), std::mem::replace(&mut self.from_start, from_start));
        let result = stage(self);
        self.from_start = outer;
        if let Some(alignment) = &mut self.alignment {
            alignment.spans[first..].iter_mut().for_each(|span| *span = map(*span));
        }
        result
    }

    /// Runs `stage` on a stretch of this text that begins at `start`.
    #[inline(always)]
    pub fn at<T>(&mut self, start: usize, stage: impl FnOnce(&mut Self) -> T) -> T {
        let from_start = self.from_start.saturating_sub(start);
        self.mapped(|span| span.map(|place| place + start as u32), from_start, stage)
    }

    /// Runs `stage` on a rewritten text, whose `origins` give each byte's span in this one.
    #[inline(always)]
    pub fn rewritten<T>(&mut self, origins: &[Span], stage: impl FnOnce(&mut Self) -> T) -> T {
        let from_start = match origins {
            [] => self.from_start,
            _ if self.edition == Edition::One => self.from_start,
            _ => origins.iter().take_while(|span| (span[0] as usize) < self.from_start).count(),
        };
        self.mapped(|span| trace(origins, span), from_start, stage)
    }
}
