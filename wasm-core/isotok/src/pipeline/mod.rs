//! A loaded vocabulary: what all pipelines share, around the one that it uses.

pub mod added;
mod clip;
mod cut;
mod gpt2;
mod many;
mod offsets;
pub mod plan;
mod sentencepiece;

use std::borrow::Cow;
use std::cell::OnceCell;

use serde_json::{Value, json};

use crate::base::error::Result;
use crate::base::ids::Ids;
use crate::base::limits::Limits;
use crate::base::text::Text;
use crate::decode::{Decoder, replacement, to_text, unknown_id};
use crate::definition::Definition;
use crate::definition::rows::RowOptions;
use crate::definition::template::{Slot, Template};
use crate::definition::vocab::Vocab;
use crate::formats::Loader;
use crate::model::sink::{Cleaned, Sink, Span, trace};
use crate::model::spm;
use crate::normalize::Clean;
use crate::pipeline::added::{AddedToken, Matcher};
use crate::pipeline::offsets::Units;
use crate::pipeline::plan::{Pipeline, Purpose};

#[derive(Clone, Copy)]
pub struct Encoding {
    pub add_special: bool,
    pub parse_special: bool,
    /// Spans count UTF-16 units, not code points.
    pub utf16: bool,
}

pub struct Tokenizer {
    format: &'static str,
    pub vocab: Vocab,
    added: Vec<AddedToken>,
    /// For the added tokens that are looked for before the clean-up, and after it.
    matchers: [Matcher; 2],
    pipeline: Pipeline,
    pub template: Template,
    pub row_options: RowOptions,
    trims: Vec<bool>,
    end_marker: Option<u32>,
    /// Built on first use, since many programs never decode.
    decoder: OnceCell<Decoder>,
    limits: Limits,
    cleaned: Cleaned,
    joined: many::Joined,
}

impl Tokenizer {
    pub fn new(definition: Definition, mut loader: Loader) -> Result<Self> {
        let Definition {
            format,
            vocab,
            model,
            mut added,
            template,
            row_options,
            trims,
            end_marker,
        } = definition;
        let pipeline = Pipeline::new(model, &vocab, &added, &mut loader)?;
        let Loader { limits, mut work, .. } = loader;
        let [early, late] = pipeline.stages(&added, &mut work)?;
        let matchers = [Matcher::new(early, &mut work)?, Matcher::new(late, &mut work)?];
        if let Pipeline::Clip(clip) = &pipeline
            && clip.rules.clean != Clean::Light
        {
            added.extend_from_slice(&clip.rules.markers);
            added.sort_by_key(|token| token.id);
        }
        let (decoder, cleaned, joined) = Default::default();
        Ok(Self {
            format,
            vocab,
            added,
            matchers,
            pipeline,
            template,
            row_options,
            trims,
            end_marker,
            decoder,
            limits,
            cleaned,
            joined,
        })
    }

    /// What `isotok check` prints, and what hosts need to know.
    pub fn describe(&self) -> Value {
        let (model, missing_bytes) = match &self.pipeline {
            Pipeline::Gpt2(gpt2) => ("byte-level BPE", gpt2.pieces.bpe.missing_bytes()),
            Pipeline::Clip(clip) => ("CLIP BPE", clip.pieces.bpe.missing_bytes()),
            Pipeline::SentencePiece(_, decoder) if decoder.model.is_bpe => ("SentencePiece BPE", 0),
            Pipeline::SentencePiece(..) => ("SentencePiece Unigram", 0),
        };
        let special = self.added.iter().filter(|token| token.special);
        json!({
            "format": self.format,
            "model": model,
            "vocab_size": self.vocab.size(),
            "special_tokens": special.map(|token| json!([token.content, token.id])).collect::<Value>(),
            "missing_bytes": missing_bytes,
            "end_marker": self.end_marker,
            "uncuttable": self.why_uncuttable(),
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
        let first = out.len();
        for at in 0..self.template.single.len() {
            match self.template.single[at].0 {
                Slot::Once(id) if out[first..].last() == Some(&id) => {}
                Slot::Id(id) | Slot::Once(id) => {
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
        let (text, _) = self.pipeline.clean(text, Purpose::Text, &mut self.cleaned, &mut work)?;
        match &mut self.pipeline {
            Pipeline::SentencePiece(model, _) => {
                *out = model.normalize(text.bytes(), &mut work)?.into()
            }
            _ => out.extend(text.bytes()),
        }
        Ok(())
    }

    /// SentencePiece spells an unknown token as the text that it stands for.
    pub fn tokenize(
        &mut self,
        text: Text,
        how: Encoding,
        ids: &mut Ids,
    ) -> Result<Vec<Cow<'_, str>>> {
        let swap = |pipeline: &mut Pipeline, surfaces| match pipeline {
            Pipeline::SentencePiece(model, _) => std::mem::replace(&mut model.surfaces, surfaces),
            _ => None,
        };
        swap(&mut self.pipeline, Some(Vec::new()));
        let encoded = self.encode(text, how, ids, None);
        let surfaces = swap(&mut self.pipeline, None);
        encoded?;
        let mut tokens: Vec<_> =
            ids.iter().map(|&id| self.vocab.name(id).unwrap_or("").into()).collect();
        surfaces.into_iter().flatten().for_each(|(at, surface)| tokens[at] = Cow::Owned(surface));
        Ok(tokens)
    }

    /// Decodes to text, or to bytes without `errors`. `out` holds what a stream's last step held
    /// back, and this returns the same for the next if there will be `more`.
    pub fn decode(
        &self,
        ids: &[u32],
        [skip_special, more]: [bool; 2],
        errors: Option<&[u8]>,
        out: &mut Vec<u8>,
    ) -> Result<Vec<u8>> {
        let replacement = replacement(errors.unwrap_or(b"replace"))?;
        if let Pipeline::SentencePiece(_, decoder) = &self.pipeline {
            let held: Vec<_> =
                out.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
            let (text, held) =
                decoder.step(&self.vocab, &held, ids, [skip_special, more], replacement)?;
            *out = text.into();
            return Ok(held.into_iter().flat_map(u32::to_le_bytes).collect());
        }
        let held = self.decoder().decode(ids, skip_special, more, out)?;
        errors.map_or(Ok(()), |_| to_text(out, replacement)).map(|()| held)
    }

    pub fn join(&self, tokens: &[&str], out: &mut Vec<u8>) -> Result<()> {
        let replacement = replacement(b"replace")?;
        if let Pipeline::SentencePiece(_, decoder) = &self.pipeline {
            let tokens: Vec<_> =
                tokens.iter().map(|name| decoder.token(name, &self.vocab)).collect();
            return decoder.join(&tokens, replacement).map(|text| *out = text.into());
        }
        self.decoder().join(tokens, &self.vocab, out);
        to_text(out, replacement)
    }

    /// What a token stands for in the middle of a text. Decoding it alone would lose
    /// SentencePiece's spaces, single bytes and special tokens.
    pub fn token_bytes(&self, id: u32) -> Result<Vec<u8>> {
        let Some(name) = self.vocab.name(id) else {
            return unknown_id(id as i32, self.vocab.size());
        };
        if let Pipeline::SentencePiece(_, decoder) = &self.pipeline {
            return Ok(match decoder.kind(name) {
                Some(spm::Kind::Byte(byte)) => vec![byte],
                _ if decoder.roles[id as usize].is_special => name.into(),
                _ => name.replace(spm::SPACE, " ").into(),
            });
        }
        let mut bytes = Vec::new();
        self.decoder().decode(&[id], false, false, &mut bytes).map(|_| bytes)
    }

    fn decoder(&self) -> &Decoder {
        let marks_words = matches!(self.pipeline, Pipeline::Clip(_));
        self.decoder
            .get_or_init(|| Decoder::new(&self.vocab, &self.added, marks_words, self.limits))
    }
}
