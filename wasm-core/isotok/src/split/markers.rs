//! CLIP's markers are alternatives of its split pattern, so they count only where a piece starts.

use std::ops::Range;

use super::KnownPattern;
use super::scalar::{fold_case, piece_len};
use crate::base::error::Result;
use crate::base::limits::Work;
use crate::definition::added::{AddedToken, Allowed};

pub struct Markers {
    pub tokens: Vec<AddedToken>,
    pub pattern: KnownPattern,
}

impl Markers {
    /// The first piece from `at` on that is a marker, and its id if it is spelled exactly.
    #[inline]
    pub fn next(
        &self,
        text: &[u8],
        mut at: usize,
        allowed: Allowed,
        work: &mut Work,
    ) -> Result<Option<(Range<usize>, Option<u32>)>> {
        let may_start = |start: u8| start.is_ascii_alphabetic() || text[at..].contains(&start);
        if !self.tokens.iter().any(|marker| may_start(marker.content.as_bytes()[0])) {
            return Ok(None);
        }
        while at < text.len() {
            work.spend(self.tokens.len())?;
            // In a `tokenizer.json` they are only part of the pattern, and have no ids.
            let counts = |marker: &&AddedToken| {
                self.pattern != KnownPattern::Clip || allowed.contains(marker.id)
            };
            let (rest, mut tokens) = (&text[at..], self.tokens.iter().filter(counts));
            if let Some(len) = tokens.clone().find_map(|one| folded_prefix(rest, &one.content)) {
                // OpenAI's pattern ignores case and its look-up does not: "<|ſtartoftext|>" is one
                // word.
                let exact = tokens.find(|marker| *marker.content.as_bytes() == rest[..len]);
                if exact.is_some() || self.pattern == KnownPattern::Clip {
                    return Ok(Some((at..at + len, exact.map(|marker| marker.id))));
                }
            }
            at += piece_len(self.pattern, rest);
        }
        Ok(None)
    }
}

/// The length of `marker` at the start of `text`, ignoring case.
fn folded_prefix(text: &[u8], marker: &str) -> Option<usize> {
    let (mut wanted, mut len) = (marker.as_bytes(), 0);
    while let Some((letter, wanted_len)) = fold_case(wanted) {
        len += fold_case(&text[len..]).filter(|found| found.0 == letter)?.1;
        wanted = &wanted[wanted_len..];
    }
    Some(len)
}
