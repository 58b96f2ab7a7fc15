//! CLIP's BPE: clean the whole text, split it into words, and merge each word's bytes, the last of
//! which carries `</w>`. With the light clean-up it is the pipeline that transformers saves.

use std::ops::Range;

use crate::added::AddedToken;
use crate::bpe::Bpe;
use crate::cache::Cache;
use crate::clean::{self, Clean};
use crate::definition::ClipRules;
use crate::error::Result;
use crate::ids::Ids;
use crate::limits::Work;
use crate::seed::Seed;
use crate::split::{Ends, Pattern, fold_case, piece_len};
use crate::text::{Text, codes};

pub struct Clip {
    pub rules: ClipRules,
    pub bpe: Bpe,
    pattern: Pattern,
    /// Some token spans a space, so even plain text must have its whitespace collapsed.
    spaces_matter: bool,
    ends: Ends,
    cache: Cache,
}

/// A stretch of words, or a marker with its id.
type Part = (Range<usize>, Option<u32>);

impl Clip {
    pub fn new(bpe: Bpe, rules: ClipRules, added: &[AddedToken], seed: &mut Seed) -> Self {
        let mut tokens = added.iter().chain(&rules.markers);
        Self {
            spaces_matter: tokens.any(|token| token.content.contains(char::is_whitespace)),
            pattern: if rules.clean == Clean::Light { Pattern::CasedClip } else { Pattern::Clip },
            rules,
            bpe,
            ends: Ends::default(),
            cache: Cache::new(seed),
        }
    }

    /// With `for_ids`, whitespace may be left as it is.
    #[inline]
    pub fn clean<'a>(
        &self,
        text: Text,
        for_ids: bool,
        scratch: &'a mut Vec<u8>,
        work: &mut Work,
    ) -> Result<Text<'a>> {
        if !for_ids || self.spaces_matter || !clean::lowercase_if_plain(text, scratch) {
            scratch.clear();
            self.rules
                .clean
                .run::<()>(text.bytes(), work, |part| clean::push_chars(scratch, part))?;
        }
        Ok(Text::padding(scratch))
    }

    pub fn encode(
        &mut self,
        text: Text,
        parse_special: bool,
        out: &mut Ids,
        work: &mut Work,
    ) -> Result<()> {
        let mut at = 0;
        while let Some(marker) = self.next_marker(text.bytes(), at, parse_special, work)? {
            self.encode_words(text.slice(at..marker.0.start), out, work)?;
            at = marker.0.end;
            match marker {
                (_, Some(id)) => out.push(id),
                // The file splits a marker's text again, as if it stood alone.
                (bytes, None) if self.rules.clean == Clean::Light => {
                    self.encode_words(text.slice(bytes), out, work)?
                }
                (bytes, None) => self.bpe.encode(&[&text.bytes()[bytes]], &mut [0], out, work)?,
            }
        }
        self.encode_words(text.slice(at..text.len()), out, work)
    }

    fn encode_words(&mut self, text: Text, out: &mut Ids, work: &mut Work) -> Result<()> {
        let mut at = 0;
        while at < text.len() {
            at = self.ends.cut(self.pattern, text, at);
            self.cache.encode::<true>(text, &self.ends, out, |pieces, ends, out| {
                pieces.iter_mut().for_each(|piece| *piece = word(piece, self.pattern));
                self.bpe.encode(pieces, ends, out, work)
            })?;
        }
        Ok(())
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
            at += piece_len(self.pattern, rest);
        }
        Ok(None)
    }
}

/// A piece without the whitespace that trails it.
fn word(piece: &[u8], pattern: Pattern) -> &[u8] {
    if piece.last().is_some_and(u8::is_ascii_graphic) {
        return piece;
    }
    let gap = codes(piece).find(|&(code, _)| pattern.is_gap(code));
    &piece[..gap.map_or(piece.len(), |(_, bytes)| bytes.start)]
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
