//! The three pipelines behind one set of steps.

use std::borrow::Cow;

use crate::base::error::Result;
use crate::base::ids::Ids;
use crate::base::limits::Work;
use crate::base::text::{Text, well_formed};
use crate::definition::vocab::Vocab;
use crate::definition::{Model, SentencePieceParts};
use crate::formats::Loader;
use crate::model::bpe::Bpe;
use crate::model::sink::{Cleaned, Sink, Span};
use crate::model::spm::decode::{Detokenizer, Role};
use crate::normalize::Clean;
use crate::pipeline::added::AddedToken;
use crate::pipeline::clip::Clip;
use crate::pipeline::gpt2::Gpt2;
use crate::pipeline::sentencepiece::SentencePiece;

/// What a text is cleaned for. For ids and spans, any text that gives the same will do.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Ids,
    Spans,
    Text,
}

pub enum Pipeline {
    Gpt2(Gpt2),
    Clip(Clip),
    SentencePiece(Box<SentencePiece>, Box<Detokenizer>),
}

impl Pipeline {
    pub fn new(
        model: Model,
        vocab: &Vocab,
        added: &[AddedToken],
        loader: &mut Loader,
    ) -> Result<Self> {
        let Loader { seed, work, limits, .. } = loader;
        Ok(match model {
            Model::Gpt2(merges, rules) => {
                Self::Gpt2(Gpt2::new(Bpe::new(merges, vocab, false, seed)?, rules, seed))
            }
            Model::Clip(merges, rules) => {
                Self::Clip(Clip::new(Bpe::new(merges, vocab, true, seed)?, rules, added, seed))
            }
            Model::SentencePiece(parts) => {
                let SentencePieceParts { model, target, rules, style, apart } = *parts;
                let encoder = SentencePiece::new(&model, rules, vocab, seed, work)?;
                let mut roles = vec![Role::default(); vocab.size() as usize];
                added.iter().for_each(|token| roles[token.id as usize].is_special = token.special);
                apart.into_iter().for_each(|id| roles[id as usize].is_apart = true);
                let decoder =
                    Detokenizer { model: target.unwrap_or(model), style, roles, limits: *limits };
                Self::SentencePiece(Box::new(encoder), Box::new(decoder))
            }
        })
    }

    /// The tokens to look for before the clean-up, and those to look for after it, as it leaves them.
    pub fn stages(&self, added: &[AddedToken], work: &mut Work) -> Result<[Vec<AddedToken>; 2]> {
        if let Self::SentencePiece(model, _) = self {
            return Ok(model.stages(added));
        }
        let (mut late, early): (Vec<_>, _) =
            added.iter().cloned().partition(|token| token.normalized);
        for token in &mut late {
            let (content, scratch) = (token.content.as_str().into(), &mut Cleaned::default());
            let (cleaned, _) = self.clean(content, Purpose::Text, scratch, work)?;
            token.content = String::from_utf8_lossy(cleaned.bytes()).into_owned();
        }
        Ok([early, late])
    }

    /// The text as the pipeline splits it, and where its bytes came from if they moved.
    #[inline]
    pub fn clean<'a>(
        &self,
        text: Text<'a>,
        purpose: Purpose,
        out: &'a mut Cleaned,
        work: &mut Work,
    ) -> Result<(Text<'a>, &'a [Span])> {
        out.clear();
        match self {
            Self::Gpt2(gpt2) if !gpt2.clean(text, purpose, out) => return Ok((text, &[])),
            Self::SentencePiece(model, _) if !model.clean(text, purpose, out) => {
                return Ok((text, &[]));
            }
            Self::Gpt2(_) | Self::SentencePiece(..) => {}
            Self::Clip(clip) => clip.clean(text, purpose, out, work)?,
        }
        Ok((Text::padding(&mut out.bytes), &out.origins))
    }

    #[inline]
    pub fn encode(&mut self, text: Text, parse_special: bool, sink: &mut Sink) -> Result<()> {
        match self {
            Self::Gpt2(gpt2) => gpt2.encode(text, sink),
            Self::Clip(clip) => clip.encode(text, parse_special, sink),
            Self::SentencePiece(model, _) => model.encode(text, sink),
        }
    }

    /// Whether `encode_joined` gives the ids that `encode` does.
    pub fn can_join(&self, parse_special: bool) -> bool {
        match self {
            Self::Gpt2(gpt2) => gpt2.only_splits(),
            Self::Clip(clip) => !parse_special && clip.rules.clean != Clean::Light,
            Self::SentencePiece(..) => false,
        }
    }

    /// As `Pieces::encode_joined`.
    pub fn encode_joined(
        &mut self,
        joined: Text,
        bounds: &mut [u32],
        ids: &mut Ids,
        work: &mut Work,
    ) -> Result<()> {
        match self {
            Self::Gpt2(gpt2) => gpt2.pieces.encode_joined::<false>(joined, bounds, ids, work),
            Self::Clip(clip) => clip.pieces.encode_joined::<true>(joined, bounds, ids, work),
            Self::SentencePiece(..) => unreachable!("it cannot join"),
        }
    }

    /// `text`, without surrogates unless ftfy will replace them after steps in which they matter.
    #[inline]
    pub fn checked<'a>(&self, text: Text<'a>, scratch: &'a mut Vec<u8>) -> Result<Text<'a>> {
        if text.is_short_ascii() {
            return Ok(text);
        }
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
