//! Finds the matches of a file's pattern without backtracking: `syntax` parses it, `nfa` compiles
//! it, and `dfa` makes a table with one look-up per character. All of that counts against `work`.

mod brackets;
mod dfa;
mod nfa;
mod sets;
mod syntax;
mod translate;

use std::ops::Range;

use super::error::{Result, Within, fail, quoted};
use super::limits::Work;
use super::text::{as_str, code_before, find_byte, find_twice, first_code, len_within};
use dfa::{DEAD, Dfa};
use nfa::{Classes, Nfa};
pub use translate::for_oniguruma;

const LONGEST_SOURCE: usize = 1 << 16;
/// A string of up to this many bytes is found by a scan for its first byte, which needs no set-up.
const SHORT_STRING: usize = 4;
/// A search that reads more than this many bytes in vain is remembered as a `DeadEnd`.
const FAR_AHEAD: usize = 32;

/// Whose reading of a regular expression to follow.
#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    /// That of `tokenizers`.
    Oniguruma,
    /// Unlike in Oniguruma, `$` is only the end of the text, and `{1,3}+` is possessive.
    Tiktoken,
}

/// What to look for, as a file writes it.
#[derive(Clone, PartialEq)]
pub enum Pattern {
    String(String),
    Regex(String, Dialect),
}

/// A pattern that is ready to run.
pub enum Finder {
    String(String),
    /// ` {2,}`, which every model that comes from SentencePiece runs on all of its text.
    RepeatedSpaces,
    Regex(Box<Regex>),
}

pub type OnMatch<'a> = &'a mut dyn FnMut(Range<usize>, &mut Work) -> Result<()>;

impl Finder {
    pub fn new(pattern: &Pattern, work: &mut Work) -> Result<Self> {
        Ok(match pattern {
            Pattern::String(text) => Self::String(text.clone()),
            Pattern::Regex(source, _) if source == " {2,}" => Self::RepeatedSpaces,
            Pattern::Regex(source, dialect) => {
                let place = format!("the pattern {}", quoted(source));
                Self::Regex(Box::new(Regex::new(source, *dialect, work).within(&place)?))
            }
        })
    }

    /// Whether the pattern would match in an empty text, as `\A` does.
    pub fn matches_empty_text(&self, work: &mut Work) -> Result<bool> {
        let (Self::Regex(regex), mut matches) = (self, false) else { return Ok(false) };
        regex.find_all(b"", work, &mut |_, _| {
            matches = true;
            Ok(())
        })?;
        Ok(matches)
    }

    /// Reports the matches from left to right. They do not overlap, and an empty text has none.
    pub fn find_all(&self, text: &[u8], work: &mut Work, found: OnMatch) -> Result<()> {
        work.spend(text.len())?;
        match self {
            _ if text.is_empty() => Ok(()),
            Self::Regex(regex) => regex.find_all(text, work, found),
            Self::RepeatedSpaces => {
                let mut at = 0;
                while let Some(start) = find_twice(&text[at..], b' ').map(|skipped| at + skipped) {
                    at = start + len_within(&text[start..], b' ', b' ');
                    found(start..at, work)?;
                }
                Ok(())
            }
            Self::String(wanted) if (1..=SHORT_STRING).contains(&wanted.len()) => {
                let (wanted, mut at) = (wanted.as_bytes(), 0);
                while let Some(skipped) = find_byte(&text[at..], wanted[0]) {
                    at += skipped;
                    let is_match = text[at..].iter().take(wanted.len()).eq(wanted);
                    is_match.then(|| found(at..at + wanted.len(), work)).transpose()?;
                    at += if is_match { wanted.len() } else { 1 };
                }
                Ok(())
            }
            Self::String(wanted) if wanted.len() > text.len() => Ok(()),
            Self::String(wanted) => as_str(text)
                .match_indices(wanted.as_str())
                .try_for_each(|(at, _)| found(at..at + wanted.len(), work)),
        }
    }
}

pub struct Regex {
    classes: Classes,
    dfa: Dfa,
    /// The automaton of each `Scan`, and whether it reads backwards.
    scans: Vec<(Dfa, bool)>,
    /// False for the bytes at which no match starts.
    may_start: [bool; 256],
}

/// The state at each byte, from `start` on, of a search that found no further match. A later search
/// in the same state at the same byte can stop. Without this, `\s+$` on many spaces is quadratic.
#[derive(Default)]
struct DeadEnd {
    start: usize,
    states: Vec<u32>,
}

impl Regex {
    fn new(source: &str, dialect: Dialect, work: &mut Work) -> Result<Self> {
        if source.len() > LONGEST_SOURCE {
            fail!(Limit, "it is longer than {LONGEST_SOURCE} bytes");
        }
        let nfa = Nfa::new(&syntax::parse(source, dialect, work)?, work)?;
        let classes = Classes::new(&nfa.sets, work)?;
        let dfa = Dfa::new(&nfa, &classes, None, work)?;
        let mut scans = Vec::new();
        for scan in &nfa.scans {
            scans.push((Dfa::new(&nfa, &classes, Some(scan), work)?, scan.backwards));
        }
        let may_start = std::array::from_fn(|byte| match byte {
            ..0x80 if scans.is_empty() => {
                let class = classes.of(byte as u32);
                dfa.starts.iter().any(|&start| dfa.advance(start, class) != (DEAD, false))
            }
            _ => !(0x80..0xc0).contains(&byte),
        });
        Ok(Self { classes, dfa, scans, may_start })
    }

    fn find_all(&self, text: &[u8], work: &mut Work, found: OnMatch) -> Result<()> {
        let (scanned, mut dead_end) = (self.run_scans(text, work)?, DeadEnd::default());
        let (mut at, mut last_end) = (0, None);
        while at <= text.len() {
            let may_start = |&byte: &u8| self.may_start[usize::from(byte)];
            at += text[at..].iter().position(may_start).unwrap_or(text.len() - at);
            let is_known = |at: usize, state: usize| {
                dead_end.states.get(at.wrapping_sub(dead_end.start)) == Some(&(state as u32))
            };
            let (end, reached) = self.search(text, &scanned, at, is_known);
            work.spend(1 + reached - at)?;
            if reached - end.unwrap_or(at) > FAR_AHEAD {
                let mut states = vec![0; reached - at];
                self.search(text, &scanned, at, |place, state| {
                    states.get_mut(place - at).map(|slot| *slot = state as u32).is_none()
                });
                let start = end.map_or(at, |end| end + 1);
                dead_end = DeadEnd { start, states: states.split_off(start - at) };
            }
            match end {
                // An empty match does not count where the last one ended.
                Some(end) if last_end != Some(end) => {
                    found(at..end, work)?;
                    (at, last_end) = (end, Some(end));
                }
                _ => at += 1,
            }
        }
        Ok(())
    }

    /// The end of the match that starts at `at`, and how far the search read. `stops` is asked at
    /// each character, with its place and the state.
    #[inline(always)]
    fn search(
        &self,
        text: &[u8],
        scanned: &[u8],
        mut at: usize,
        mut stops: impl FnMut(usize, usize) -> bool,
    ) -> (Option<usize>, usize) {
        let (mut state, mut end) = (self.dfa.starts[self.class_before(text, at).0], None);
        while !stops(at, state) {
            let (class, len) = self.class_at(text, at);
            let scanned = scanned.get(at).map_or(0, |&scanned| usize::from(scanned));
            let matched;
            (state, matched) = self.dfa.advance(state, class + scanned * self.classes.count());
            end = if matched { Some(at) } else { end };
            if state == DEAD {
                break;
            }
            at += len;
        }
        (end, at)
    }

    #[inline(always)]
    fn class_at(&self, text: &[u8], at: usize) -> (usize, usize) {
        if at == text.len() {
            return (0, 0);
        }
        let (code, len) = first_code(&text[at..]);
        (self.classes.of(code), len)
    }

    #[inline(always)]
    fn class_before(&self, text: &[u8], at: usize) -> (usize, usize) {
        code_before(text, at).map_or((0, 0), |(code, len)| (self.classes.of(code), len))
    }

    /// For each place in the text, a bit for each `Scan` whose look-around holds there.
    fn run_scans(&self, text: &[u8], work: &mut Work) -> Result<Vec<u8>> {
        let mut scanned = vec![0; if self.scans.is_empty() { 0 } else { text.len() + 1 }];
        for (bit, &(ref dfa, backwards)) in self.scans.iter().enumerate() {
            work.spend(text.len())?;
            let (mut state, mut at) = (dfa.starts[0], if backwards { text.len() } else { 0 });
            loop {
                let (class, len) =
                    if backwards { self.class_before(text, at) } else { self.class_at(text, at) };
                let matched;
                (state, matched) = dfa.advance(state, class);
                scanned[at] |= u8::from(matched) << bit;
                if len == 0 {
                    break;
                }
                at = if backwards { at - len } else { at + len };
            }
        }
        Ok(scanned)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::limits::Limits;

    fn matches<'a>(source: &str, dialect: Dialect, text: &'a str) -> Result<Vec<&'a str>> {
        let (limits, mut all) = (Limits::default(), Vec::new());
        let pattern = Pattern::Regex(source.into(), dialect);
        let finder = Finder::new(&pattern, &mut limits.work_for_loading())?;
        finder.find_all(text.as_bytes(), &mut limits.work_for(text.len()), &mut |found, _| {
            all.push(&text[found]);
            Ok(())
        })?;
        Ok(all)
    }

    #[test]
    fn finds_what_a_backtracking_engine_finds() {
        for (source, text, expected) in [
            ("a|ab", "ab", &["a"][..]),
            ("a+?", "aa", &["a", "a"]),
            (r"\s+(?!\S)|\s+", "a   b ", &["  ", " ", " "]),
            ("a++a|b", "aab", &["b"]),
            ("(?i:'s)", "'S 'ſ", &["'S", "'ſ"]),
            (r"[\p{L}&&[^\p{Han}]]+", "é中b", &["é", "b"]),
            (r"\d{1,3}(?=(?:\d{3})*\b)", "1234567 12a", &["1", "234", "567"]),
            ("(?<=ab)c", "cabc bc", &["c"]),
            ("^.|.$", "abc\ndef", &["a", "c", "d", "f"]),
            ("a*", "baa", &["", "aa"]),
        ] {
            assert_eq!(matches(source, Dialect::Oniguruma, text).unwrap(), expected, "{source}");
        }
    }

    #[test]
    fn the_dialects_differ_in_counted_repeats_and_line_ends() {
        let (source, text) = (r"\d{1,2}+|a$", "123a\na");
        assert_eq!(matches(source, Dialect::Oniguruma, text).unwrap(), ["123", "a", "a"]);
        assert_eq!(matches(source, Dialect::Tiktoken, text).unwrap(), ["12", "3", "a"]);
    }

    #[test]
    fn a_search_that_fails_far_ahead_is_not_repeated() {
        let text = " ".repeat(100_000) + "a ";
        assert_eq!(matches(r"\s+$", Dialect::Oniguruma, &text).unwrap(), [" "]);
    }

    #[test]
    fn refusals_name_the_construct() {
        for (source, cause) in [
            (r"(a)\1", "back-reference"),
            ("(?>a|ab)", "atomic group"),
            ("(a*)*", "may be empty"),
            ("[ab]*a[ab]{30}", "the pattern"),
            ("(a", "not closed"),
        ] {
            let error = matches(source, Dialect::Oniguruma, "").unwrap_err();
            assert!(error.to_string().contains(cause), "{error}");
        }
    }
}
