//! CLIP's BPE: clean the whole text, split it into words, and merge each word's bytes, the last of
//! which carries `</w>`.

use crate::added::AddedToken;
use crate::bpe::Bpe;
use crate::cache::Cache;
use crate::clean;
use crate::error::Result;
use crate::ids::Ids;
use crate::limits::Work;
use crate::seed::Seed;
use crate::split::{Ends, Pattern, fold_case, is_clip_gap, piece_len};
use crate::text::{Text, codes, push_code};

pub struct Clip {
    /// Alternatives of OpenAI's split pattern, so they count only where a piece starts.
    markers: Vec<AddedToken>,
    ends: Ends,
    cache: Cache,
    bpe: Bpe,
    cleaned: Vec<u8>,
}

impl Clip {
    pub fn new(bpe: Bpe, markers: Vec<AddedToken>, seed: &mut Seed) -> Self {
        Self { markers, ends: Ends::default(), cache: Cache::new(seed), bpe, cleaned: Vec::new() }
    }

    pub fn clean(&self, text: &[u8], out: &mut Vec<u8>, work: &mut Work) -> Result<()> {
        out.clear();
        clean::openai::<()>(text, work, |part| {
            part.iter().for_each(|char| push_code(out, char.code))
        })
    }

    /// `text` may hold surrogates.
    pub fn encode(
        &mut self,
        text: Text,
        parse_special: bool,
        out: &mut Ids,
        work: &mut Work,
    ) -> Result<()> {
        let mut cleaned = std::mem::take(&mut self.cleaned);
        let is_plain = clean::lowercase_if_plain(text, &mut cleaned);
        if !is_plain || (parse_special && self.may_hold_marker(&cleaned)) {
            self.clean(text.bytes(), &mut cleaned, work)?;
        }
        let text = Text::padding(&mut cleaned);
        if parse_special && self.may_hold_marker(text.bytes()) {
            self.encode_around_markers(text, out, work)?;
        } else {
            self.encode_words(text, out, work)?;
        }
        self.cleaned = cleaned;
        Ok(())
    }

    fn encode_words(&mut self, text: Text, out: &mut Ids, work: &mut Work) -> Result<()> {
        let mut at = 0;
        while at < text.len() {
            at = self.ends.cut(Pattern::Clip, text, at);
            self.cache.encode::<true>(text, &self.ends, out, |pieces, ends, out| {
                pieces.iter_mut().for_each(|piece| *piece = word(piece));
                self.bpe.encode(pieces, ends, out, work)
            })?;
        }
        Ok(())
    }

    fn may_hold_marker(&self, text: &[u8]) -> bool {
        let mut starts = self.markers.iter().filter_map(|marker| marker.content.bytes().next());
        starts.any(|start| start.is_ascii_alphabetic() || text.contains(&start))
    }

    fn encode_around_markers(&mut self, text: Text, out: &mut Ids, work: &mut Work) -> Result<()> {
        let (mut done, mut at) = (0, 0);
        while at < text.len() {
            let rest = &text.bytes()[at..];
            let Some(len) =
                self.markers.iter().find_map(|marker| folded_prefix(rest, &marker.content))
            else {
                at += piece_len(Pattern::Clip, rest);
                continue;
            };
            self.encode_words(text.slice(done..at), out, work)?;
            // The pattern ignores case and the look-up does not: "<|ſtartoftext|>" is one word.
            match self.markers.iter().find(|marker| *marker.content.as_bytes() == rest[..len]) {
                Some(marker) => out.push(marker.id),
                None => self.bpe.encode(&[&rest[..len]], &mut [0], out, work)?,
            }
            at += len;
            done = at;
        }
        self.encode_words(text.slice(done..at), out, work)
    }
}

/// A piece without the whitespace that trails it.
fn word(piece: &[u8]) -> &[u8] {
    if piece.last().is_some_and(u8::is_ascii_graphic) {
        return piece;
    }
    &piece[..codes(piece)
        .find(|&(code, _)| is_clip_gap(code))
        .map_or(piece.len(), |(_, bytes)| bytes.start)]
}

/// The length of `marker` at the start of `text`, ignoring case.
fn folded_prefix(text: &[u8], marker: &str) -> Option<usize> {
    let (mut wanted, mut len) = (marker.as_bytes(), 0);
    while let Some((letter, wanted_len)) = fold_case(wanted) {
        len += fold_case(&text[len..]).filter(|found| found.0 == letter)?.1;
        wanted = &wanted[wanted_len..];
    }
    Some(len).filter(|&len| len > 0)
}
