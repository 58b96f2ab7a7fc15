//! Where a normalizer writes its text, and on request where each byte came from.

use std::ops::Range;

use super::chars::{Char, Origin};
use crate::base::spans::{Span, span};
use crate::base::text::{codes, push_code};

#[derive(Default)]
pub struct Output {
    pub bytes: Vec<u8>,
    /// For each byte, the span of the input that it came from. Empty unless it is traced.
    pub origins: Vec<Span>,
    pub is_traced: bool,
}

impl Output {
    #[inline]
    pub fn restart(&mut self, is_traced: bool) {
        self.bytes.clear();
        self.origins.clear();
        self.is_traced = is_traced;
    }

    /// Gives an origin to the bytes that have none yet.
    #[inline]
    pub fn note(&mut self, origin: Span) {
        if self.is_traced {
            self.note_traced(origin);
        }
    }

    #[inline(never)]
    fn note_traced(&mut self, origin: Span) {
        self.origins.resize(self.bytes.len(), origin);
    }

    #[inline]
    pub fn push(&mut self, code: impl Into<u32>, origin: Span) {
        push_code(&mut self.bytes, code.into());
        self.note(origin);
    }

    #[inline]
    pub fn push_str(&mut self, text: &[u8], origin: Span) {
        // For a few bytes, a loop beats a call to `memcpy`.
        text.iter().for_each(|&byte| self.bytes.push(byte));
        self.note(origin);
    }

    /// Appends a range of the input unchanged. Each character is its own origin.
    #[inline]
    pub fn keep(&mut self, input: &[u8], range: Range<usize>) {
        let (start, len) = (range.start, self.bytes.len() + range.len());
        match input[start..].first_chunk::<16>() {
            Some(&sixteen) if range.len() <= 16 => self.bytes.extend(sixteen),
            _ => self.bytes.extend(&input[range.clone()]),
        }
        self.bytes.truncate(len);
        if self.is_traced {
            self.note_kept(&input[range], start);
        }
    }

    #[inline(never)]
    fn note_kept(&mut self, kept: &[u8], start: usize) {
        for (_, bytes) in codes(kept) {
            let origin = span(start + bytes.start..start + bytes.end);
            self.origins.extend(bytes.map(|_| origin));
        }
    }

    /// Appends the input after `done`, where the last edit ended. Returns false if there was none.
    #[inline(never)]
    pub fn keep_rest(&mut self, input: &[u8], done: usize) -> bool {
        if done > 0 {
            self.keep(input, done..input.len());
        }
        done > 0
    }

    /// Gives origins to the bytes that have none yet, which were made from `range` of the input. As
    /// in `tokenizers`, new characters are paired with old ones in order. One whose growth is 0
    /// takes the next old character, -1 takes that and skips another, and 1 repeats the last taken.
    pub fn note_by_position(
        &mut self,
        input: &[u8],
        range: Range<usize>,
        growths: impl Iterator<Item = isize>,
    ) {
        if !self.is_traced {
            return;
        }
        let mut old = codes(&input[range.clone()])
            .map(|(_, bytes)| span(range.start + bytes.start..range.start + bytes.end));
        let mut last_taken = span(range.start..range.start);
        for ((_, bytes), grown) in codes(&self.bytes[self.origins.len()..]).zip(growths) {
            let mut taken = old.by_ref().take((1 - grown) as usize);
            let origin = taken.next().unwrap_or(last_taken);
            last_taken = taken.last().unwrap_or(origin);
            self.origins.extend(bytes.map(|_| origin));
        }
    }

    pub fn extend<O: Origin>(&mut self, chars: &[Char<O>]) {
        for char in chars {
            push_code(&mut self.bytes, char.code);
            char.origin.note(self);
        }
    }
}
