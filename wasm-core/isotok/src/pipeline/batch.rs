//! Encodes a batch. The cache and the merges are fast on hundreds of pieces at a time, so short
//! texts are normalized one by one and then go on together.

use super::encode::checked;
use super::{EncodeOptions, Tokenizer};
use crate::base::error::Result;
use crate::base::ids::Ids;
use crate::base::limits::Work;
use crate::base::text::Text;
use crate::loops::{LONGEST_SHORT, MOST_JOINED, ModelLoop};
use crate::model::Sink;

/// Normalized texts end to end, and where each one ends.
#[derive(Default)]
pub struct Joined {
    bytes: Vec<u8>,
    bounds: Vec<u32>,
}

impl Tokenizer {
    /// Appends the ids of each text, and to `ends` where they end. After an error, `ends` has the
    /// texts before the one at fault.
    pub fn encode_many<'a>(
        &mut self,
        texts: impl ExactSizeIterator<Item = Text<'a>>,
        options: EncodeOptions,
        ids: &mut Ids,
        ends: &mut Vec<u32>,
    ) -> Result<()> {
        let joins = texts.len() > 1
            && !options.add_special
            && self.plan.encoder.steps.is_empty()
            && matches!(&self.plan.encoder.model_loop, ModelLoop::ByteLevel(tuned) if !tuned.has_markers(options.parse_special))
            && !self.matchers().iter().any(|matcher| matcher.may_match(options.parse_special));
        self.withhold_special(!options.parses_all());
        for text in texts {
            let is_joined = joins && text.len() <= LONGEST_SHORT && self.gather(text).is_ok();
            if !is_joined || self.joined.bytes.len() > MOST_JOINED {
                self.encode_gathered(ids, ends)?;
            }
            if !is_joined {
                self.encode(text, options, ids, None)?;
                ends.push(ids.len() as u32);
            }
        }
        self.encode_gathered(ids, ends)
    }

    /// Appends a normalized text to `joined`. Fails for a text that might break a limit: encoding
    /// that text alone then gives the right error.
    #[inline]
    fn gather(&mut self, text: Text) -> Result<()> {
        self.limits.check_text(text.len())?;
        let (mut repaired, mut work) = (Vec::new(), self.limits.work_for(text.len()));
        work.clone().spend_on_merging(text.len())?;
        if !self.plan.normalizers.append_if_plain(text, &mut self.joined.bytes) {
            let text = checked(text, self.plan.takes_surrogates, &mut repaired)?;
            let (text, _) = self.plan.normalizers.run_for_splitting(text, false, &mut work)?;
            work.spend_on_merging(text.len())?;
            self.joined.bytes.extend(text.bytes());
        }
        self.joined.bounds.push(self.joined.bytes.len() as u32);
        Ok(())
    }

    #[inline]
    fn encode_gathered(&mut self, ids: &mut Ids, ends: &mut Vec<u32>) -> Result<()> {
        let Joined { bytes, bounds } = &mut self.joined;
        if !bounds.is_empty()
            && let ModelLoop::ByteLevel(tuned) = &mut self.plan.encoder.model_loop
        {
            let sink = &mut Sink::new(ids, &self.vocab, Work::paid());
            tuned.encode_joined(Text::padding(bytes), bounds, sink)?;
            ends.append(bounds);
            bytes.clear();
        }
        Ok(())
    }
}
