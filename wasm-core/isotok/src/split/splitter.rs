//! Splitters for any pre-tokenizer, by the rules of `tokenizers`.

use std::ops::Range;

use super::scalar::{piece_len, without_gap};
use super::{ClipMarkers, KnownPattern};
use crate::base::error::Result;
use crate::base::limits::Work;
use crate::base::old_unicode::script;
use crate::base::regex::Finder;
use crate::base::spans::{Span, span};
use crate::base::text::codes;
use crate::definition::added::Allowed;
use crate::definition::stages::Behavior;

pub enum Splitter {
    /// `behavior` says what becomes of the matches, or with `invert` of the text between them.
    Pattern { finder: Finder, behavior: Behavior, invert: bool },
    /// Each character that passes the test is a match.
    Characters(fn(u32) -> bool, Behavior),
    /// Into pieces of so many characters.
    FixedLength(usize),
    /// Wherever the script changes, as from Latin to Han.
    UnicodeScripts,
    /// Takes Marian's ">>fr<<" off the start of a text.
    LanguageCode,
    /// OpenAI's pattern for CLIP, with its markers.
    Clip(ClipMarkers),
}

/// A stretch of a text that splitting gives the next step, or the model. It may be empty.
#[derive(Clone, Copy)]
pub struct Piece {
    pub span: Span,
    /// The piece is looked up whole in the vocabulary, and no later step sees it.
    pub is_token: bool,
}

impl Piece {
    fn text(bytes: Range<usize>) -> Self {
        Self { span: span(bytes), is_token: false }
    }
}

impl Splitter {
    /// Refills `pieces`. `allowed` says which of CLIP's markers count; with `None`, none does.
    pub fn split(
        &self,
        text: &[u8],
        allowed: Option<Allowed>,
        pieces: &mut Vec<Piece>,
        work: &mut Work,
    ) -> Result<()> {
        pieces.clear();
        work.spend(text.len())?;
        match self {
            &Self::Pattern { ref finder, behavior, invert } => {
                let mut builder = PieceBuilder::new(pieces, behavior, invert);
                finder.find_all(text, work, &mut |found, _| {
                    builder.add_match(found);
                    Ok(())
                })?;
                builder.add_gap(text.len());
            }
            &Self::Characters(test, behavior) => {
                let mut builder = PieceBuilder::new(pieces, behavior, false);
                codes(text).filter(|char| test(char.0)).for_each(|char| builder.add_match(char.1));
                builder.add_gap(text.len());
            }
            &Self::FixedLength(length) => {
                let starts = codes(text).step_by(length).map(|(_, bytes)| bytes.start);
                from_starts(starts, text.len(), pieces);
            }
            Self::UnicodeScripts => {
                // What has no script stays with the piece before it, and is lost if there is none.
                let mut last = None;
                let starts = codes(text).filter_map(|(code, bytes)| {
                    let script = script(code)?;
                    (last.replace(script) != Some(script)).then_some(bytes.start)
                });
                from_starts(starts, text.len(), pieces);
            }
            Self::LanguageCode => {
                let close = || text.windows(2).position(|two| two == b"<<");
                let len = text.starts_with(b">>").then(close).flatten().map_or(0, |at| at + 2);
                let code = Piece { span: span(0..len), is_token: true };
                pieces.extend([code, Piece::text(len..text.len())]);
            }
            Self::Clip(markers) => {
                let mut at = 0;
                while let Some(allowed) = allowed
                    && let Some((found, id)) = markers.next(text, at, allowed, work)?
                {
                    clip_words(&text[..found.start], at, pieces);
                    at = found.end;
                    pieces.push(Piece { span: span(found), is_token: id.is_some() });
                }
                clip_words(text, at, pieces);
            }
        }
        Ok(())
    }
}

fn from_starts(starts: impl Iterator<Item = usize>, end: usize, pieces: &mut Vec<Piece>) {
    for start in starts {
        pieces.last_mut().into_iter().for_each(|last| last.span[1] = start as u32);
        pieces.push(Piece::text(start..end));
    }
}

fn clip_words(text: &[u8], mut at: usize, pieces: &mut Vec<Piece>) {
    while at < text.len() {
        let piece = &text[at..][..piece_len(KnownPattern::Clip, &text[at..])];
        pieces.push(Piece::text(at..at + without_gap(piece, KnownPattern::Clip).len()));
        at += piece.len();
    }
}

/// Makes pieces of the matches and the gaps between them.
struct PieceBuilder<'a> {
    pieces: &'a mut Vec<Piece>,
    behavior: Behavior,
    invert: bool,
    done: usize,
    was_match: bool,
}

impl<'a> PieceBuilder<'a> {
    fn new(pieces: &'a mut Vec<Piece>, behavior: Behavior, invert: bool) -> Self {
        Self { pieces, behavior, invert, done: 0, was_match: false }
    }

    #[inline]
    fn add_match(&mut self, found: Range<usize>) {
        self.add_gap(found.start);
        self.add(found.end, !self.invert);
    }

    #[inline]
    fn add_gap(&mut self, end: usize) {
        if self.done < end {
            self.add(end, self.invert);
        }
    }

    #[inline]
    fn add(&mut self, end: usize, is_match: bool) {
        let joins = match self.behavior {
            Behavior::Removed | Behavior::Isolated => false,
            Behavior::MergedWithPrevious => is_match && !self.was_match,
            Behavior::MergedWithNext => self.was_match && !is_match,
            Behavior::Contiguous => is_match == self.was_match,
        };
        match self.pieces.last_mut() {
            _ if is_match && self.behavior == Behavior::Removed => {}
            Some(last) if joins => last.span[1] = end as u32,
            _ => self.pieces.push(Piece::text(self.done..end)),
        }
        (self.done, self.was_match) = (end, is_match);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::limits::Limits;
    use crate::base::spans::range;

    /// The pieces, with a bar between them.
    fn split(splitter: &Splitter, text: &str) -> String {
        let (mut pieces, work) = (Vec::new(), &mut Limits::default().work_for(text.len()));
        splitter.split(text.as_bytes(), None, &mut pieces, work).unwrap();
        let texts = pieces.iter().map(|piece| &text[range(piece.span)]);
        texts.filter(|text| !text.is_empty()).collect::<Vec<_>>().join("|")
    }

    #[test]
    fn each_behavior_places_the_matches() {
        for (behavior, invert, expected) in [
            (Behavior::Removed, false, "a|b|c"),
            (Behavior::Removed, true, "-|-|-"),
            (Behavior::Isolated, false, "a|-|b|-|-|c"),
            (Behavior::Contiguous, false, "a|-|b|--|c"),
        ] {
            let finder = Finder::String("-".into());
            assert_eq!(split(&Splitter::Pattern { finder, behavior, invert }, "a-b--c"), expected);
        }
    }

    #[test]
    fn a_language_code_counts_only_at_the_start() {
        assert_eq!(split(&Splitter::LanguageCode, ">>de<< a >>fr<<"), ">>de<<| a >>fr<<");
        assert_eq!(split(&Splitter::LanguageCode, "a >>fr<<"), "a >>fr<<");
    }
}
