//! The way of one text: added tokens, the normalizers, added tokens again, and the planned loop.

use std::borrow::Cow;

use super::added::{Matcher, Search};
use super::chat::{ChatMarkers, Guard};
use super::offsets::{self, Units};
use super::{EncodeOptions, Tokenizer};
use crate::base::error::Result;
use crate::base::ids::Ids;
use crate::base::text::{Text, well_formed};
use crate::definition::template::Slot;
use crate::loops::Encoder;
use crate::model::{Alignment, Sink};
use crate::normalize::Normalizers;

impl Tokenizer {
    /// Appends the ids of `text`, which is as hosts send it, and aligns them if asked.
    pub fn encode(
        &mut self,
        text: Text,
        options: EncodeOptions,
        out: &mut Ids,
        mut alignment: Option<&mut Alignment>,
    ) -> Result<()> {
        if !options.add_special {
            return self.encode_text(text, options, None, out, alignment);
        }
        let first = out.len();
        for at in 0..self.definition.template.single.len() {
            match self.definition.template.single[at].0 {
                Slot::Once(id) if out[first..].last() == Some(&id) => {}
                Slot::Id(id) | Slot::Once(id) => {
                    out.push(id);
                    alignment.iter_mut().for_each(|alignment| alignment.push_marker());
                }
                _ => self.encode_text(text, options, None, out, alignment.as_deref_mut())?,
            }
        }
        Ok(())
    }

    /// Decides whether the model may find special tokens among its own. See `ModelVocab`.
    #[inline]
    pub(super) fn withhold_special(&mut self, is_on: bool) {
        if self.vocab.set_withholding(is_on) {
            self.plan.encoder.model_loop.clear_cache();
        }
    }

    /// Without the template's markers. For a chat, the spans stay in bytes.
    #[inline(never)]
    pub(super) fn encode_text(
        &mut self,
        given: Text,
        options: EncodeOptions,
        chat: Option<&ChatMarkers>,
        ids: &mut Ids,
        mut alignment: Option<&mut Alignment>,
    ) -> Result<()> {
        self.limits.check_text(given.len())?;
        self.withhold_special(!chat.map_or(options.parses_all(), ChatMarkers::parses_all));
        let Self { before_normalizing, after_normalizing, plan, vocab, added, .. } = self;
        let (mut repaired, first_id) = (Vec::new(), ids.len());
        let text = checked(given, plan.takes_surrogates, &mut repaired)?;
        let guard = chat.map(|chat| Guard::new(chat, added, vocab, self.unknown));
        let search = Search { parse_special: options.parse_special, guard };
        let sink = &mut Sink::new(ids, vocab, self.limits.work_for(text.len()));
        (sink.alignment, sink.allowed) = (alignment.as_deref_mut(), options.allowed);
        sink.edition = self.definition.edition;

        let pushed = before_normalizing.split(
            text,
            search,
            &mut plan.encoder,
            sink,
            |part, encoder, sink| {
                push_part(part, &mut plan.normalizers, after_normalizing, search, encoder, sink)
            },
        );
        pushed.and(plan.encoder.model_loop.flush(sink))?;
        if let Some(alignment) = alignment.filter(|_| chat.is_none()) {
            let units = Units::new(given.bytes(), text.len() != given.len(), options.utf16);
            offsets::finish(alignment, &ids[first_id..], &units, &self.definition);
        }
        Ok(())
    }
}

/// Normalizes a `part` of the text between added tokens, and looks for the other added tokens in it.
#[inline(always)]
fn push_part(
    part: Text,
    normalizers: &mut Normalizers,
    matcher: &Matcher,
    search: Search,
    encoder: &mut Encoder,
    sink: &mut Sink,
) -> Result<()> {
    let is_traced =
        encoder.needs_origins(sink) || search.guard.is_some() && matcher.may_match(true);
    let (text, origins) = normalizers.run_for_splitting(part, is_traced, &mut sink.work)?;
    let search =
        Search { guard: search.guard.map(|guard| guard.normalized(part, origins)), ..search };
    sink.rewritten(origins, |sink| {
        matcher.split(text, search, encoder, sink, |stretch, encoder, sink| match search.guard {
            None => encoder.push(stretch, search.parse_special, sink),
            Some(guard) => guard.encode(text, stretch, encoder, sink),
        })
    })
}

/// Refuses bytes that are no text. Unless it `keeps_surrogates`, it joins or replaces those.
#[inline]
pub fn checked<'a>(
    text: Text<'a>,
    keeps_surrogates: bool,
    scratch: &'a mut Vec<u8>,
) -> Result<Text<'a>> {
    if text.is_short_ascii() {
        return Ok(text);
    }
    Ok(match well_formed(text.bytes())? {
        Cow::Owned(repaired) if !keeps_surrogates => {
            *scratch = repaired.into_bytes();
            Text::padding(scratch)
        }
        _ => text,
    })
}
