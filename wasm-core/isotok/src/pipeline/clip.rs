//! CLIP's BPE: clean the whole text, split it into words, and merge each word's bytes, the last of
//! which carries `</w>`. With the light clean-up it is the pipeline that transformers saves.

use std::ops::Range;

use crate::base::error::Result;
use crate::base::limits::Work;
use crate::base::seed::Seed;
use crate::base::text::Text;
use crate::definition::ClipRules;
use crate::model::bpe::Bpe;
use crate::model::pieces::Pieces;
use crate::model::sink::{Cleaned, Sink};
use crate::normalize::{self as clean, Clean};
use crate::pipeline::added::AddedToken;
use crate::pipeline::plan::Purpose;
use crate::split::{Pattern, fold_case, piece_len};

pub struct Clip {
    pub rules: ClipRules,
    pub pieces: Pieces,
    /// Plain text needs only lower case: no token spans a space, so whitespace may stay as it is.
    has_shortcut: bool,
}

/// Where a marker's alternative of the pattern matched, and its id if it counts as one.
type Part = (Range<usize>, Option<u32>);

impl Clip {
    pub fn new(bpe: Bpe, rules: ClipRules, added: &[AddedToken], seed: &mut Seed) -> Self {
        let pattern = if rules.clean == Clean::Light { Pattern::CasedClip } else { Pattern::Clip };
        let has_space = |token: &AddedToken| token.content.contains(char::is_whitespace);
        let has_shortcut = matches!(rules.clean, Clean::OpenAi | Clean::Light)
            && !added.iter().chain(&rules.markers).any(has_space);
        Self { rules, pieces: Pieces::new(bpe, pattern, seed), has_shortcut }
    }

    #[inline]
    pub fn clean(
        &self,
        text: Text,
        purpose: Purpose,
        out: &mut Cleaned,
        work: &mut Work,
    ) -> Result<()> {
        if purpose != Purpose::Text && self.clean_quickly(text, &mut out.bytes)
            || purpose == Purpose::Ids
                && self.has_shortcut
                && clean::lowercase_if_calm(text.bytes(), &mut out.bytes)
        {
            return Ok(());
        }
        out.clear();
        match purpose {
            Purpose::Spans => {
                self.rules.clean.run(text.bytes(), work, |part| out.push_traced(part))
            }
            _ => self.rules.clean.run(text.bytes(), work, |part| out.push(part)),
        }
    }

    /// Appends the text as it is split, if that takes just one scan.
    #[inline(always)]
    pub fn clean_quickly(&self, text: Text, out: &mut Vec<u8>) -> bool {
        self.has_shortcut && clean::lowercase_if_plain(text, out)
    }

    pub fn encode(&mut self, text: Text, parse_special: bool, sink: &mut Sink) -> Result<()> {
        let mut at = 0;
        while let Some((bytes, id)) =
            self.next_marker(text.bytes(), at, parse_special, &mut sink.work)?
        {
            self.encode_words(text, at..bytes.start, sink)?;
            at = bytes.end;
            match id {
                Some(id) => sink.push(id, bytes),
                // The file splits a marker's text again, as if it stood alone.
                None if self.rules.clean == Clean::Light => self.encode_words(text, bytes, sink)?,
                None => sink
                    .at(bytes.start, |sink| self.pieces.encode_whole(&text.bytes()[bytes], sink))?,
            }
        }
        self.encode_words(text, at..text.len(), sink)
    }

    #[inline]
    fn encode_words(&mut self, text: Text, bytes: Range<usize>, sink: &mut Sink) -> Result<()> {
        sink.at(bytes.start, |sink| self.pieces.encode::<true>(text.slice(bytes), sink))
    }

    /// The first piece from `at` on that a marker's alternative of the pattern matches.
    #[inline]
    fn next_marker(
        &self,
        text: &[u8],
        mut at: usize,
        parse_special: bool,
        work: &mut Work,
    ) -> Result<Option<Part>> {
        let (markers, is_light) = (&self.rules.markers, self.rules.clean == Clean::Light);
        let may_start = |start: u8| start.is_ascii_alphabetic() || text[at..].contains(&start);
        if !(parse_special || is_light)
            || !markers.iter().any(|marker| may_start(marker.content.as_bytes()[0]))
        {
            return Ok(None);
        }
        while at < text.len() {
            work.spend(markers.len())?;
            let rest = &text[at..];
            if let Some(len) =
                markers.iter().find_map(|marker| folded_prefix(rest, &marker.content))
            {
                // OpenAI's pattern ignores case and its look-up does not: "<|ſtartoftext|>" is one
                // word.
                let exact = markers.iter().find(|marker| *marker.content.as_bytes() == rest[..len]);
                if !is_light || exact.is_some() {
                    return Ok(Some((
                        at..at + len,
                        exact.filter(|_| !is_light).map(|marker| marker.id),
                    )));
                }
            }
            at += piece_len(self.pieces.pattern, rest);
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
