//! Rewrites a text by a SentencePiece model's character map and its rules for whitespace.
//!
//! Where the model escapes spaces, the result holds a plain space for each `▁`. That is a third of
//! the bytes, and no real space can be left to mistake it for.

use super::Output;
use super::ascii::{AsciiMap, SLOW};
use crate::base::charsmap::Charsmap;
use crate::base::error::Result;
use crate::base::limits::{Limits, Work};
use crate::base::spans::span;
use crate::base::text::{first_code, is_continuation};
use crate::base::trie::Trie;
use crate::definition::sentencepiece::{NormalizerSpec, SPACE, SpaceFlags};

pub struct SentencePieceNormalizer {
    pub spaces: SpaceFlags,
    charsmap: Charsmap,
    /// The model's user-defined pieces, which are never rewritten.
    user_defined: Trie,
    ascii: AsciiMap,
    limits: Limits,
}

impl SentencePieceNormalizer {
    pub fn new(rules: &NormalizerSpec, user_defined: Trie, limits: Limits) -> Self {
        let (charsmap, spaces) = (rules.charsmap.clone(), rules.spaces);
        let ascii =
            std::array::from_fn(|byte| match (byte as u8, charsmap.longest(&[byte as u8]).0) {
                (byte, _) if user_defined.can_start(byte) => SLOW,
                (byte, _) if (0..0x80).any(|next| charsmap.has_prefix(byte, next)) => SLOW,
                (byte, None) | (_, Some((_, &[byte]))) => byte,
                _ => SLOW,
            });
        Self { spaces, charsmap, user_defined, ascii: AsciiMap::new(ascii), limits }
    }

    /// The length of what is rewritten at the start of `text`, and what it becomes.
    #[inline]
    fn prefix<'a>(&'a self, text: &'a [u8], work: &mut Work) -> Result<(usize, &'a [u8])> {
        let mut kept = 0;
        let (found, steps) = self.charsmap.longest(text);
        work.spend(steps + self.user_defined.prefixes(text, |len, _| kept = len))?;
        Ok(match found {
            _ if kept > 0 => (kept, &text[..kept]),
            Some(found) => found,
            // A key ended in the middle of a character, so the rest of that is no UTF-8.
            None if is_continuation(text[0]) => (1, "\u{fffd}".as_bytes()),
            None => (first_code(text).1, &text[..first_code(text).1]),
        })
    }

    /// Empties `out` and writes the normalized text there, with its origins if it is `traced`.
    pub fn run(&self, text: &[u8], traced: bool, out: &mut Output, work: &mut Work) -> Result<()> {
        let SpaceFlags { add_dummy, dummy_is_suffix, remove_extra, escape } = self.spaces;
        let mut at = 0;
        out.restart(traced);
        while remove_extra
            && at < text.len()
            && let (len, b" ") = self.prefix(&text[at..], work)?
        {
            at += len;
        }
        if at == text.len() {
            return Ok(());
        }
        if add_dummy && !dummy_is_suffix {
            out.bytes.push(b' ');
            out.note(span(at..at));
        }
        let mut after_space = remove_extra;
        while at < text.len() {
            if !traced && self.ascii.is_plain(text[at]) {
                let collapsing = remove_extra.then_some(&mut after_space);
                at += self.ascii.copy(&text[at..], collapsing, &mut out.bytes);
            }
            let (len, mut rewritten) = self.prefix(&text[at..], work)?;
            while after_space && let [b' ', rest @ ..] = rewritten {
                rewritten = rest;
            }
            after_space =
                remove_extra && rewritten.last().map_or(after_space, |&last| last == b' ');
            while let [byte, rest @ ..] = rewritten {
                let after_mark = rewritten.strip_prefix("▁".as_bytes()).filter(|_| escape);
                out.bytes.push(if after_mark.is_some() { b' ' } else { *byte });
                rewritten = after_mark.unwrap_or(rest);
            }
            out.note(span(at..at + len));
            self.limits.check_text(out.bytes.len().saturating_sub(1))?;
            at += len;
        }
        while remove_extra && out.bytes.pop_if(|last| *last == b' ').is_some() {}
        out.origins.truncate(out.bytes.len());
        if add_dummy && dummy_is_suffix {
            out.bytes.push(b' ');
            out.note(span(at..at));
        }
        Ok(())
    }

    /// Whether a space between words always stays one, and the text after it can be normalized on
    /// its own with a space in front. Only then can a long text be divided at spaces.
    pub fn keeps_spaces(&self) -> bool {
        let SpaceFlags { add_dummy, dummy_is_suffix, remove_extra, .. } = self.spaces;
        !dummy_is_suffix
            && (add_dummy || !remove_extra)
            && !self.charsmap.may_hold(b' ')
            && !self.user_defined.can_start(b' ')
    }

    /// Whether no key or piece can turn this character into whitespace or into nothing.
    pub fn is_solid(&self, char: char) -> bool {
        let is_alone =
            char.is_ascii_graphic() && self.ascii.table[char as usize].is_ascii_graphic();
        !matches!(char, ' ' | SPACE) && (self.charsmap.is_empty() || is_alone)
    }

    /// A normalized text as the model's pieces spell it: " a" is "▁a".
    pub fn spell(&self, text: &[u8]) -> String {
        let text = String::from_utf8_lossy(text);
        if self.spaces.escape { text.replace(' ', "▁") } else { text.into_owned() }
    }

    /// Appends a piece as normalized text spells it: "▁a" is " a". Appends nothing for a piece that
    /// cannot occur there, because it has a real space.
    pub fn unspell(&self, piece: &str, out: &mut String) {
        match self.spaces.escape {
            true if piece.contains(' ') => {}
            true => out.extend(piece.chars().map(|char| if char == SPACE { ' ' } else { char })),
            false => out.push_str(piece),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_ascii_path_writes_what_the_full_rules_do() {
        let mut random = fastrand::Rng::with_seed(7);
        let limits = Limits::default();
        for _ in 0..3000 {
            let [add_dummy, dummy_is_suffix, remove_extra, escape] = [0; 4].map(|_| random.bool());
            let spaces = SpaceFlags { add_dummy, dummy_is_suffix, remove_extra, escape };
            let user_defined = Trie::new(vec![(b"x  y", 0)]);
            let normalizer = SentencePieceNormalizer::new(
                &NormalizerSpec { charsmap: Charsmap::default(), spaces },
                user_defined,
                limits,
            );
            let parts = ["a", "A plain  {word} ~   ", " ", " ", "é", "▁", "x  y", "x", "\n"];
            let text: String = (0..random.usize(..30)).map(|_| parts[random.usize(..9)]).collect();
            let [fast, full] = [false, true].map(|traced| {
                let (mut out, work) = (Output::default(), &mut limits.work_for(999));
                normalizer.run(text.as_bytes(), traced, &mut out, work).unwrap();
                out.bytes
            });
            assert_eq!(fast, full);
        }
    }
}
