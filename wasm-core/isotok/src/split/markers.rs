//! CLIP's markers are alternatives of its split pattern, so they count only where a piece starts.

use std::ops::Range;

use super::KnownPattern;
use super::scalar::{fold_case, piece_len};
use crate::base::error::Result;
use crate::base::limits::Work;
use crate::definition::added::{AddedToken, Allowed};

pub struct ClipMarkers {
    pub tokens: Vec<AddedToken>,
    pub pattern: KnownPattern,
}

impl ClipMarkers {
    /// The next piece that is a marker if case is ignored, and its id if it is spelled exactly.
    #[inline]
    pub fn next(
        &self,
        text: &[u8],
        mut at: usize,
        allowed: Allowed,
        work: &mut Work,
    ) -> Result<Option<(Range<usize>, Option<u32>)>> {
        if at == 0 && !self.may_be_in(text, work)? {
            return Ok(None);
        }
        while at < text.len() {
            // In a `tokenizer.json` (`CasedClip`) the markers have no ids that could be disallowed.
            let counts = |marker: &&AddedToken| {
                self.pattern != KnownPattern::Clip || allowed.contains(marker.id)
            };
            let (rest, mut tokens) = (&text[at..], self.tokens.iter().filter(counts));
            let mut steps = self.tokens.len();
            let found =
                tokens.clone().find_map(|one| folded_prefix(rest, &one.content, &mut steps));
            work.spend(steps)?;
            if let Some(len) = found {
                // OpenAI's pattern ignores case, but its look-up does not. So "<|ſtartoftext|>" is
                // one piece, which is encoded like any word.
                let exact = tokens.find(|marker| *marker.content.as_bytes() == rest[..len]);
                if exact.is_some() || self.pattern == KnownPattern::Clip {
                    return Ok(Some((at..at + len, exact.map(|marker| marker.id))));
                }
            }
            at += piece_len(self.pattern, rest);
        }
        Ok(None)
    }

    /// Most texts lack even the "<" that markers start with.
    #[inline]
    fn may_be_in(&self, text: &[u8], work: &mut Work) -> Result<bool> {
        for start in self.tokens.iter().map(|marker| marker.content.as_bytes()[0]) {
            work.spend(1 + text.len() / 16)?;
            if start.is_ascii_alphabetic() || text.contains(&start) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// The length of `marker` at the start of `text`, ignoring case. Adds the work done to `steps`.
fn folded_prefix(text: &[u8], marker: &str, steps: &mut usize) -> Option<usize> {
    let (mut wanted, mut len) = (marker.as_bytes(), 0);
    while let Some((letter, wanted_len)) = fold_case(wanted) {
        len += fold_case(&text[len..]).filter(|found| found.0 == letter)?.1;
        wanted = &wanted[wanted_len..];
        *steps += 1;
    }
    Some(len)
}
