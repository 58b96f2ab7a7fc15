//! Finds where a huge text can be cut in two without changing its ids, from a window of it alone.

use super::Tokenizer;
use crate::base::error::Result;
use crate::base::limits::Work;
use crate::pipeline::plan::Pipeline;

impl Tokenizer {
    /// Why no window can show such a place, if that is so.
    pub fn why_uncuttable(&self) -> Option<&'static str> {
        match &self.pipeline {
            Pipeline::Gpt2(_) => None,
            Pipeline::Clip(_) => Some("CLIP's clean-up of a line depends on the lines before it"),
            Pipeline::SentencePiece(model, _) => model.why_uncuttable(),
        }
    }

    /// The end of the first part and the start of the second. `window` may start and end anywhere.
    pub fn cut(&self, window: &[u8]) -> Result<Option<[u32; 2]>> {
        if self.why_uncuttable().is_some() {
            return Ok(None);
        }
        let (mut work, mut offset) = (self.limits.work_for(window.len()), 0);
        for chunk in window.utf8_chunks() {
            if let Some(cut) = self.cut_text(chunk.valid(), &mut work)? {
                return Ok(Some(cut.map(|place| (offset + place) as u32)));
            }
            offset += chunk.valid().len() + chunk.invalid().len();
        }
        Ok(None)
    }

    fn cut_text(&self, text: &str, work: &mut Work) -> Result<Option<[usize; 2]>> {
        let matchers = self.matchers.iter().filter(|matcher| matcher.may_match(false));
        let longest = matchers.clone().map(|matcher| matcher.longest).max().unwrap_or(0);
        // A token that is looked for after NFC may be spelled in another way here.
        let may_hide = matches!(&self.pipeline, Pipeline::Gpt2(gpt2) if gpt2.has_nfc())
            && self.matchers[1].may_match(false);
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
            let skipped = match &self.pipeline {
                Pipeline::Gpt2(gpt2) => gpt2.may_cut([before, char, after]).then_some(0),
                Pipeline::SentencePiece(model, _) => model.cut([before, char, after]),
                Pipeline::Clip(_) => None,
            };
            let Some(skipped) = skipped else { continue };
            let unsure = ahead.iter().position(|byte| may_hide && !byte.is_ascii());
            work.spend(unsure.unwrap_or(0))?;
            if unsure.is_none() {
                return Ok(Some([at, at + skipped]));
            }
        }
        Ok(None)
    }
}
