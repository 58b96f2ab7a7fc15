//! A loaded vocabulary: what all pipelines share, around the one that it uses.

use std::borrow::Cow;
use std::cell::OnceCell;

use crate::added::{AddedToken, Matcher};
use crate::bpe::Bpe;
use crate::clip::Clip;
use crate::decode::Decoder;
use crate::definition::{Definition, Model};
use crate::error::Result;
use crate::gpt2::Gpt2;
use crate::ids::Ids;
use crate::limits::Limits;
use crate::seed::Seed;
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

pub struct Tokenizer {
    pub vocab: Vocab,
    added: Vec<AddedToken>,
    matcher: Matcher,
    pipeline: Pipeline,
    template: [Vec<u32>; 2],
    /// Built on first use, since many programs never decode.
    decoder: OnceCell<Decoder>,
    limits: Limits,
}

impl Tokenizer {
    pub fn new(definition: Definition, limits: Limits, seed: &mut Seed) -> Result<Self> {
        let Definition { vocab, model, mut added, template } = definition;
        let matcher = Matcher::new(added.clone());
        let pipeline = match model {
            Model::Gpt2 { merges, pattern } => {
                Pipeline::Gpt2(Gpt2::new(Bpe::new(&merges, &vocab, false, seed)?, pattern, seed))
            }
            Model::Clip { merges, markers } => {
                added.extend_from_slice(&markers);
                Pipeline::Clip(Clip::new(Bpe::new(&merges, &vocab, true, seed)?, markers, seed))
            }
        };
        Ok(Self { vocab, added, matcher, pipeline, template, decoder: OnceCell::new(), limits })
    }

    /// Appends the ids of `text`, which is as hosts send it.
    pub fn encode(&mut self, text: Text, how: Encoding, out: &mut Ids) -> Result<()> {
        self.limits.check_text(text.len())?;
        let mut work = self.limits.work_for(text.len());
        let mut padded;
        let text = match (well_formed(text.bytes())?, &self.pipeline) {
            (Cow::Owned(repaired), Pipeline::Gpt2(_)) => {
                padded = repaired.into_bytes();
                Text::padding(&mut padded)
            }
            // ftfy replaces surrogates itself, after steps in which they matter.
            _ => text,
        };
        if how.add_special {
            out.extend(&self.template[0]);
        }
        self.matcher.split(
            text.bytes(),
            how.parse_special,
            &mut work,
            |(bytes, token), work| {
                match (token, &mut self.pipeline) {
                    (Some(id), _) => out.push(id),
                    (None, Pipeline::Gpt2(gpt2)) => gpt2.encode(text.slice(bytes), out, work)?,
                    (None, Pipeline::Clip(clip)) => {
                        clip.encode(text.slice(bytes), how.parse_special, out, work)?
                    }
                }
                Ok(())
            },
        )?;
        if how.add_special {
            out.extend(&self.template[1]);
        }
        Ok(())
    }

    /// The text as it is split.
    pub fn normalize(&self, text: &[u8], out: &mut Vec<u8>) -> Result<()> {
        self.limits.check_text(text.len())?;
        let repaired = well_formed(text)?;
        match &self.pipeline {
            Pipeline::Gpt2(_) => *out = repaired.into_owned().into_bytes(),
            Pipeline::Clip(clip) => clip.clean(text, out, &mut self.limits.work_for(text.len()))?,
        }
        Ok(())
    }

    pub fn decode(&self, ids: &[u32], skip_special: bool, out: &mut Vec<u8>) -> Result<()> {
        let build =
            || Decoder::new(&self.vocab, &self.added, matches!(self.pipeline, Pipeline::Clip(_)));
        self.decoder.get_or_init(build).decode(ids, skip_special, out)
    }
}
