//! Where one text's ids go, and on request the span of each. Every stage reports spans in the text
//! that it was given, and the stage above moves them into its own.

use std::ops::Range;

use crate::base::ids::Ids;
use crate::base::limits::Work;
use crate::base::text::push_code;
use crate::definition::vocab::Vocab;
use crate::normalize::{Char, Origin};

/// A start and an end.
pub type Span = [u32; 2];

impl Origin for Span {
    fn at(bytes: Range<usize>) -> Self {
        [bytes.start as u32, bytes.end as u32]
    }

    fn join(self, other: Self) -> Self {
        [self[0].min(other[0]), self[1].max(other[1])]
    }
}

pub struct Sink<'a> {
    pub ids: &'a mut Ids,
    pub spans: Option<&'a mut Vec<Span>>,
    pub vocab: &'a Vocab,
    pub work: Work,
}

impl Sink<'_> {
    #[inline]
    pub fn push(&mut self, id: u32, bytes: Range<usize>) {
        self.ids.push(id);
        if let Some(spans) = &mut self.spans {
            spans.push(Span::at(bytes));
        }
    }

    /// Runs `stage`, then moves the spans that it reported.
    #[inline(always)]
    pub fn mapped<T>(
        &mut self,
        map: impl Fn(Span) -> Span,
        stage: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let first = self.spans.as_ref().map_or(0, |spans| spans.len());
        let result = stage(self);
        if let Some(spans) = &mut self.spans {
            spans[first..].iter_mut().for_each(|span| *span = map(*span));
        }
        result
    }

    /// Runs a stage on a text that begins at `start` in this one.
    #[inline(always)]
    pub fn at<T>(&mut self, start: usize, stage: impl FnOnce(&mut Self) -> T) -> T {
        self.mapped(|span| span.map(|place| place + start as u32), stage)
    }
}

/// A text after its clean-up.
#[derive(Default)]
pub struct Cleaned {
    pub bytes: Vec<u8>,
    /// Where each byte came from, if that was asked for and the text was rewritten.
    pub origins: Vec<Span>,
}

impl Cleaned {
    pub fn clear(&mut self) {
        self.bytes.clear();
        self.origins.clear();
    }

    pub fn push(&mut self, chars: &[Char<()>]) {
        chars.iter().for_each(|char| push_code(&mut self.bytes, char.code));
    }

    pub fn push_traced(&mut self, chars: &[Char<Span>]) {
        for char in chars {
            push_code(&mut self.bytes, char.code);
            self.origins.resize(self.bytes.len(), char.origin);
        }
    }
}

/// Where a span of a cleaned text came from.
pub fn trace(origins: &[Span], [start, end]: Span) -> Span {
    let Some(&[_, last]) = origins.last() else { return [start, end] };
    let joined = origins[start as usize..end as usize].iter().copied().reduce(Span::join);
    joined.unwrap_or([origins.get(start as usize).map_or(last, |next| next[0]); 2])
}
