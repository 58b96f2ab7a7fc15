//! A loaded vocabulary: what all pipelines share, around the one that it uses.

use std::borrow::Cow;
use std::cell::OnceCell;

use serde_json::{Value, json};

use crate::added::{AddedToken, Matcher};
use crate::batch::Shape;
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
use crate::offsets::{self, Units};
use crate::sink::{Cleaned, Sink, Span, trace};
use crate::template::{Slot, Template};
use crate::text::{Text, well_formed};
use crate::vocab::Vocab;

#[derive(Clone, Copy)]
pub struct Encoding {
    pub add_special: bool,
    pub parse_special: bool,
    /// Spans count UTF-16 units, not code points.
    pub utf16: bool,
}

/// What a text is cleaned for. For ids and spans, any text that gives the same will do.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Ids,
    Spans,
    Text,
}

enum Pipeline {
    Gpt2(Gpt2),
    Clip(Clip),
}

impl Pipeline {
    /// The text as the pipeline splits it, and where its bytes came from if they moved.
    #[inline]
    fn clean<'a>(
        &self,
        text: Text<'a>,
        purpose: Purpose,
        out: &'a mut Cleaned,
        work: &mut Work,
    ) -> Result<(Text<'a>, &'a [Span])> {
        out.clear();
        match self {
            Self::Gpt2(gpt2) if !gpt2.clean(text, purpose, out) => return Ok((text, &[])),
            Self::Gpt2(_) => {}
            Self::Clip(clip) => clip.clean(text, purpose, out, work)?,
        }
        Ok((Text::padding(&mut out.bytes), &out.origins))
    }

    #[inline]
    fn encode(&mut self, text: Text, parse_special: bool, sink: &mut Sink) -> Result<()> {
        match self {
            Self::Gpt2(gpt2) => gpt2.encode(text, sink),
            Self::Clip(clip) => clip.encode(text, parse_special, sink),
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
    pub template: Template,
    pub shape: Shape,
    trims: Vec<bool>,
    /// Built on first use, since many programs never decode.
    decoder: OnceCell<Decoder>,
    limits: Limits,
    cleaned: Cleaned,
}

impl Tokenizer {
    pub fn new(definition: Definition, loader: Loader) -> Result<Self> {
        let Definition { format, vocab, model, mut added, template, shape, trims } = definition;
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
            let (content, scratch) = (token.content.as_str().into(), &mut Cleaned::default());
            let (cleaned, _) = pipeline.clean(content, Purpose::Text, scratch, &mut work)?;
            token.content = String::from_utf8_lossy(cleaned.bytes()).into_owned();
        }
        let matchers = [Matcher::new(early, &mut work)?, Matcher::new(late, &mut work)?];
        if let Pipeline::Clip(clip) = &pipeline
            && clip.rules.clean != Clean::Light
        {
            added.extend_from_slice(&clip.rules.markers);
            added.sort_by_key(|token| token.id);
        }
        let (decoder, cleaned) = Default::default();
        Ok(Self {
            format,
            vocab,
            added,
            matchers,
            pipeline,
            template,
            shape,
            trims,
            decoder,
            limits,
            cleaned,
        })
    }

    /// What `isotok check` prints, and what hosts need to know.
    pub fn describe(&self) -> Value {
        let (model, bpe) = match &self.pipeline {
            Pipeline::Gpt2(gpt2) => ("byte-level BPE", &gpt2.pieces.bpe),
            Pipeline::Clip(clip) => ("CLIP BPE", &clip.pieces.bpe),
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

    /// Appends the ids of `text`, which is as hosts send it, and their spans if asked.
    pub fn encode(
        &mut self,
        text: Text,
        how: Encoding,
        out: &mut Ids,
        mut spans: Option<&mut Vec<Span>>,
    ) -> Result<()> {
        if !how.add_special {
            return self.encode_text(text, how, out, spans);
        }
        for at in 0..self.template.single.len() {
            match self.template.single[at].0 {
                Slot::Id(id) => {
                    out.push(id);
                    spans.iter_mut().for_each(|spans| spans.push([0, 0]));
                }
                _ => self.encode_text(text, how, out, spans.as_deref_mut())?,
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn encode_text(
        &mut self,
        given: Text,
        how: Encoding,
        ids: &mut Ids,
        mut spans: Option<&mut Vec<Span>>,
    ) -> Result<()> {
        self.limits.check_text(given.len())?;
        let Self { matchers: [early, late], pipeline, cleaned, vocab, .. } = self;
        let (mut repaired, first_id) = (Vec::new(), ids.len());
        let text = pipeline.checked(given, &mut repaired)?;
        let purpose = if spans.is_some() { Purpose::Spans } else { Purpose::Ids };
        let mut sink = Sink {
            ids,
            spans: spans.as_deref_mut(),
            vocab,
            work: self.limits.work_for(text.len()),
        };
        early.split(text, how.parse_special, &mut sink, |text, sink| {
            let (text, origins) = pipeline.clean(text, purpose, cleaned, &mut sink.work)?;
            let encode =
                |text: Text, sink: &mut Sink| pipeline.encode(text, how.parse_special, sink);
            sink.mapped(
                |span| trace(origins, span),
                |sink| late.split(text, how.parse_special, sink, encode),
            )
        })?;
        if let Some(spans) = spans {
            let units = Units::new(given.bytes(), text.len() != given.len(), how.utf16);
            self.finish_spans(text.bytes(), &units, &ids[first_id..], &mut spans[first_id..]);
        }
        Ok(())
    }

    fn finish_spans(&self, text: &[u8], units: &Units, ids: &[u32], spans: &mut [Span]) {
        for (index, (&id, span)) in ids.iter().zip(spans).enumerate() {
            let covered = &text[span[0] as usize..span[1] as usize];
            *span = units.convert(*span);
            for &prefix_space in &self.trims {
                // An added token is trimmed by what it swallowed too.
                let is_added = self.added.binary_search_by_key(&id, |token| token.id).is_ok();
                let token =
                    str::from_utf8(covered).ok().filter(|_| is_added).or(self.vocab.name(id));
                *span = offsets::trim(
                    *span,
                    token.unwrap_or(""),
                    prefix_space && (index == 0 || span[0] == 0),
                );
            }
        }
    }

    /// The text as it is split.
    pub fn normalize(&mut self, text: Text, out: &mut Vec<u8>) -> Result<()> {
        self.limits.check_text(text.len())?;
        let (mut repaired, mut work) = (Vec::new(), self.limits.work_for(text.len()));
        let text = self.pipeline.checked(text, &mut repaired)?;
        out.extend(
            self.pipeline.clean(text, Purpose::Text, &mut self.cleaned, &mut work)?.0.bytes(),
        );
        Ok(())
    }

    pub fn decoder(&self) -> &Decoder {
        let marks_words = matches!(self.pipeline, Pipeline::Clip(_));
        self.decoder
            .get_or_init(|| Decoder::new(&self.vocab, &self.added, marks_words, self.limits))
    }
}
