//! A loaded vocabulary: what all pipelines share, around the one that it uses.

use std::borrow::Cow;
use std::cell::OnceCell;

use serde_json::{Value, json};

use crate::added::{AddedToken, Matcher};
use crate::bpe::Bpe;
use crate::clean::Clean;
use crate::clip::Clip;
use crate::decode::Decoder;
use crate::definition::{Definition, Model};
use crate::error::Result;
use crate::formats::Loader;
use crate::gpt2::Gpt2;
use crate::ids::Ids;
use crate::limits::{Limits, Work};
use crate::template::{Slot, Template};
use crate::text::{Text, well_formed};
use crate::vocab::Vocab;

#[derive(Clone, Copy)]
pub struct Encoding {
    pub add_special: bool,
    pub parse_special: bool,
}

enum Pipeline {
    Gpt2(Gpt2),
    Clip(Clip),
}

impl Pipeline {
    /// The text as the pipeline splits it. With `for_ids`, any text that gives the same ids will do.
    #[inline]
    fn clean<'a>(
        &self,
        text: Text<'a>,
        for_ids: bool,
        scratch: &'a mut Vec<u8>,
        work: &mut Work,
    ) -> Result<Text<'a>> {
        match self {
            Self::Gpt2(gpt2) => Ok(gpt2.clean(text, scratch)),
            Self::Clip(clip) => clip.clean(text, for_ids, scratch, work),
        }
    }

    #[inline]
    fn encode(
        &mut self,
        text: Text,
        parse_special: bool,
        out: &mut Ids,
        work: &mut Work,
    ) -> Result<()> {
        match self {
            Self::Gpt2(gpt2) => gpt2.encode(text, out, work),
            Self::Clip(clip) => clip.encode(text, parse_special, out, work),
        }
    }

    /// `text`, without surrogates unless ftfy will replace them after steps in which they matter.
    #[inline]
    fn checked<'a>(&self, text: Text<'a>, scratch: &'a mut Vec<u8>) -> Result<Text<'a>> {
        Ok(match (well_formed(text.bytes())?, self) {
            (Cow::Borrowed(_), _) => text,
            (_, Self::Clip(clip)) if clip.rules.clean != Clean::Light => text,
            (Cow::Owned(repaired), _) => {
                *scratch = repaired.into_bytes();
                Text::padding(scratch)
            }
        })
    }
}

pub struct Tokenizer {
    format: &'static str,
    pub vocab: Vocab,
    added: Vec<AddedToken>,
    /// For the added tokens that are looked for before the clean-up, and after it.
    matchers: [Matcher; 2],
    pipeline: Pipeline,
    template: Template,
    /// Built on first use, since many programs never decode.
    decoder: OnceCell<Decoder>,
    limits: Limits,
    cleaned: Vec<u8>,
}

impl Tokenizer {
    pub fn new(definition: Definition, loader: Loader) -> Result<Self> {
        let Definition { format, vocab, model, mut added, template } = definition;
        let Loader { limits, mut seed, mut work, .. } = loader;
        let pipeline = match model {
            Model::Gpt2(merges, rules) => Pipeline::Gpt2(Gpt2::new(
                Bpe::new(merges, &vocab, false, &mut seed)?,
                rules,
                &mut seed,
            )),
            Model::Clip(merges, rules) => Pipeline::Clip(Clip::new(
                Bpe::new(merges, &vocab, true, &mut seed)?,
                rules,
                &added,
                &mut seed,
            )),
        };
        let (mut late, early): (Vec<_>, _) =
            added.iter().cloned().partition(|token| token.normalized);
        for token in &mut late {
            let mut scratch = Vec::new();
            let cleaned =
                pipeline.clean(token.content.as_str().into(), false, &mut scratch, &mut work)?;
            token.content = String::from_utf8_lossy(cleaned.bytes()).into_owned();
        }
        let matchers = [Matcher::new(early, &mut work)?, Matcher::new(late, &mut work)?];
        if let Pipeline::Clip(clip) = &pipeline
            && clip.rules.clean != Clean::Light
        {
            added.extend_from_slice(&clip.rules.markers);
        }
        let (decoder, cleaned) = Default::default();
        Ok(Self { format, vocab, added, matchers, pipeline, template, decoder, limits, cleaned })
    }

    /// What `isotok check` prints, and what hosts need to know.
    pub fn describe(&self) -> Value {
        let (model, bpe) = match &self.pipeline {
            Pipeline::Gpt2(gpt2) => ("byte-level BPE", &gpt2.bpe),
            Pipeline::Clip(clip) => ("CLIP BPE", &clip.bpe),
        };
        let special = self.added.iter().filter(|token| token.special);
        json!({
            "format": self.format,
            "model": model,
            "vocab_size": self.vocab.size(),
            "special_tokens": special.map(|token| json!([token.content, token.id])).collect::<Value>(),
            "missing_bytes": bpe.missing_bytes(),
        })
    }

    /// Appends the ids of `text`, which is as hosts send it.
    pub fn encode(&mut self, text: Text, how: Encoding, out: &mut Ids) -> Result<()> {
        if !how.add_special {
            return self.encode_text(text, how.parse_special, out);
        }
        for at in 0..self.template.single.len() {
            match self.template.single[at].0 {
                Slot::Id(id) => out.push(id),
                _ => self.encode_text(text, how.parse_special, out)?,
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn encode_text(&mut self, text: Text, parse_special: bool, out: &mut Ids) -> Result<()> {
        self.limits.check_text(text.len())?;
        let Self { matchers: [early, late], pipeline, cleaned, .. } = self;
        let (mut repaired, mut work) = (Vec::new(), self.limits.work_for(text.len()));
        let text = pipeline.checked(text, &mut repaired)?;
        let mut stretches = early.stretches(text.bytes(), parse_special);
        while let Some((bytes, token)) = stretches.next(&mut work)? {
            if let Some(id) = token {
                out.push(id);
                continue;
            }
            let text = pipeline.clean(text.slice(bytes), true, cleaned, &mut work)?;
            let mut stretches = late.stretches(text.bytes(), parse_special);
            while let Some((bytes, token)) = stretches.next(&mut work)? {
                match token {
                    Some(id) => out.push(id),
                    None => pipeline.encode(text.slice(bytes), parse_special, out, &mut work)?,
                }
            }
        }
        Ok(())
    }

    /// The text as it is split.
    pub fn normalize(&mut self, text: Text, out: &mut Vec<u8>) -> Result<()> {
        self.limits.check_text(text.len())?;
        let (mut repaired, mut work) = (Vec::new(), self.limits.work_for(text.len()));
        let text = self.pipeline.checked(text, &mut repaired)?;
        *out = self.pipeline.clean(text, false, &mut self.cleaned, &mut work)?.bytes().to_vec();
        Ok(())
    }

    pub fn decode(&self, ids: &[u32], skip_special: bool, out: &mut Vec<u8>) -> Result<()> {
        let marks_words = matches!(self.pipeline, Pipeline::Clip(_));
        let build = || Decoder::new(&self.vocab, &self.added, marks_words, self.limits);
        self.decoder.get_or_init(build).decode(ids, skip_special, out)
    }
}
