//! Where one text's ids go, and on request where each came from. Every stage reports spans in the
//! text that it was given, and the stage before it moves them into its own.

use std::ops::Range;

use super::ModelVocab;
use crate::base::ids::Ids;
use crate::base::limits::Work;
use crate::base::spans::{Span, span, trace};
use crate::definition::added::Allowed;

/// What ties ids to their text. Places count from the start of the list of ids.
#[derive(Default)]
pub struct Alignment {
    /// One for each id.
    pub spans: Vec<Span>,
    /// One for each id: the number of its piece in its text, as `word_ids` of `tokenizers`.
    pub words: Vec<u32>,
    /// One for each id, or none: its span if it were the first of its row, where that is trimmed less.
    pub spans_if_first: Vec<Span>,
    /// By place, the tokens that are spelled as the text that they stand for.
    pub surfaces: Vec<(usize, String)>,
}

impl Alignment {
    /// The word of a template's marker.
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
    /// Where in `ids` this text's own start.
    pub first_id: usize,
    pub alignment: Option<&'a mut Alignment>,
    pub vocab: &'a ModelVocab,
    pub work: Work,
    pub allowed: Allowed<'a>,
    /// How many bytes at the start of the current text come from the very start of the whole one.
    pub from_start: usize,
    next_word: u32,
}

impl<'a> Sink<'a> {
    pub fn new(ids: &'a mut Ids, vocab: &'a ModelVocab, work: Work) -> Self {
        let (first_id, allowed) = (ids.len(), Allowed(None));
        Self { ids, first_id, alignment: None, vocab, work, allowed, from_start: 1, next_word: 0 }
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

    /// Pushes an id whose token is spelled `surface`.
    pub fn push_as(&mut self, id: u32, bytes: Range<usize>, surface: &[u8]) {
        if let Some(alignment) = &mut self.alignment {
            alignment.surfaces.push((self.ids.len(), String::from_utf8_lossy(surface).into()));
        }
        self.push(id, bytes);
    }

    /// The ids since the last word make one. A piece that gave none counts too.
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

    /// Runs `stage` on another text, then moves the spans that it reported.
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

    /// Runs a stage on a text that begins at `start` in this one.
    #[inline(always)]
    pub fn at<T>(&mut self, start: usize, stage: impl FnOnce(&mut Self) -> T) -> T {
        let from_start = self.from_start.saturating_sub(start);
        self.mapped(|span| span.map(|place| place + start as u32), from_start, stage)
    }

    /// Runs a stage on a text that was made from this one.
    #[inline(always)]
    pub fn rewritten<T>(&mut self, origins: &[Span], stage: impl FnOnce(&mut Self) -> T) -> T {
        let from_start = match origins {
            [] => self.from_start,
            _ => origins.iter().take_while(|span| (span[0] as usize) < self.from_start).count(),
        };
        self.mapped(|span| trace(origins, span), from_start, stage)
    }
}
