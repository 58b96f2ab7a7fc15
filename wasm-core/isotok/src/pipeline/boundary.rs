//! Finds a boundary: a place at which a huge text can be divided without changing its ids. It sees
//! only a window, a few kilobytes from the middle of the text.

use super::Tokenizer;
use super::plan::Boundaries;
use super::plan::spaces::{SafeSpaces, is_plain};
use crate::base::error::Result;
use crate::base::limits::Work;
use crate::base::unicode::{CharClass, class};
use crate::loops::ModelLoop;
use crate::model::ModelEncoder;
use crate::normalize::is_stable;
use crate::split::KnownPattern;

impl Tokenizer {
    /// Why no window can show a safe boundary, if that is so.
    pub fn why_no_boundary(&self) -> Option<&'static str> {
        if let Boundaries::None(reason) = self.plan.boundaries { Some(reason) } else { None }
    }

    /// The pattern whose vector splitter the plan runs.
    pub fn known_pattern(&self) -> Option<KnownPattern> {
        let ModelLoop::ByteLevel(tuned) = &self.plan.encoder.model_loop else { return None };
        Some(tuned.pattern)
    }

    /// If the text may be divided before the second of `chars`, how many bytes the second part
    /// skips: 1 for a space that encoding adds again. `earlier` is the text up to that place.
    fn skipped_at(&self, earlier: &str, chars: [char; 3]) -> Option<usize> {
        match (self.plan.boundaries, &self.plan.encoder.model_loop) {
            (Boundaries::KnownPattern { nfc, prefix_space }, _) => {
                let [before, first, _] = chars.map(class);
                let ends_word = (before.is_letter() || before == CharClass::Number)
                    && matches!(first, CharClass::Space | CharClass::Other)
                    && chars[1] != '\'';
                let starts_piece = match chars[1] {
                    ' ' => before != CharClass::Space,
                    _ => ends_word && !prefix_space,
                };
                let is_normal = !nfc || chars.map(u32::from).into_iter().all(is_stable);
                (starts_piece && is_normal).then_some(0)
            }
            (Boundaries::SentencePiece, ModelLoop::General(general))
                if let ModelEncoder::SentencePiece(model) = &general.model =>
            {
                model.safe_boundary(chars)
            }
            (Boundaries::Spaces(safe), model_loop) => match (safe, chars) {
                (_, [before, ..]) if class(before) == CharClass::Space => None,
                (SafeSpaces::All, [_, ' ' | '\n', _]) => Some(0),
                (SafeSpaces::AmongPlain, [before, ' ', after]) => {
                    [earlier.chars().nth_back(1)?, before, after]
                        .into_iter()
                        .all(is_plain)
                        .then_some(0)
                }
                (SafeSpaces::Unmerged { prepends }, [_, ' ', _]) => model_loop
                    .unmerged()?
                    .is_between(*earlier.as_bytes().last()?, b' ')
                    .then_some(prepends.into()),
                _ => None,
            },
            _ => None,
        }
    }

    /// Where the text before a boundary ends and the rest starts. `window` may begin inside a
    /// character.
    #[inline(never)]
    pub fn safe_boundary(&self, window: &[u8]) -> Result<Option<[u32; 2]>> {
        if self.why_no_boundary().is_some() {
            return Ok(None);
        }
        let (mut work, mut offset) = (self.limits.work_for(window.len()), 0);
        for chunk in window.utf8_chunks() {
            if let Some(found) = self.boundary_in(chunk.valid(), &mut work)? {
                return Ok(Some(found.map(|place| (offset + place) as u32)));
            }
            offset += chunk.valid().len() + chunk.invalid().len();
        }
        Ok(None)
    }

    fn boundary_in(&self, text: &str, work: &mut Work) -> Result<Option<[usize; 2]>> {
        let matchers = self.matchers().into_iter().filter(|matcher| matcher.may_match(false));
        let longest = matchers.clone().map(|matcher| matcher.longest).max().unwrap_or(0);
        // A token that is looked for after NFC may be spelled in another way here.
        let may_hide = matches!(self.plan.boundaries, Boundaries::KnownPattern { nfc: true, .. })
            && self.after_normalizing.may_match(false);
        let (mut taken, mut chars) = (longest, text.char_indices());
        let (mut seen, mut before) = (0, None);
        while let Some((at, char)) = chars.next()
            && let Some((_, after)) = chars.clone().next()
        {
            // No added token may touch the place, nor swallow the space that follows it.
            for (start, rest) in (seen..at + 2).map(|start| (start, &text.as_bytes()[start..])) {
                if may_hide && !rest[0].is_ascii() {
                    taken = taken.max(start + longest + 1);
                }
                for matcher in matchers.clone() {
                    taken = taken
                        .max(matcher.longest_at(rest, work)?.map_or(0, |(len, _)| start + len));
                }
            }
            seen = at + 2;
            let Some(before) = before.replace(char).filter(|_| taken < at) else { continue };
            let Some(ahead) = text.as_bytes().get(at..at + longest + 2) else { break };
            let Some(skipped) = self.skipped_at(&text[..at], [before, char, after]) else {
                continue;
            };
            let unsure = ahead.iter().position(|byte| may_hide && !byte.is_ascii());
            work.spend(unsure.unwrap_or(0))?;
            if unsure.is_none() {
                return Ok(Some([at, at + skipped]));
            }
        }
        Ok(None)
    }
}
