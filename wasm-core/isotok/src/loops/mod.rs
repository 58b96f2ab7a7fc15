//! From normalized text to ids: the general loop, and the tuned ones that the planner may pick in its
//! place. A loop may hold pieces back until it has enough for the cache to be fast, so `flush` ends
//! each text.

mod byte_level;
mod general;
mod steps;
mod words;

use std::ops::Range;

pub use byte_level::ByteLevel;
use general::{Block, General};
pub use words::Words;

use crate::base::error::Result;
use crate::base::seed::Seed;
use crate::base::text::Text;
use crate::definition::added::AddedToken;
use crate::model::cache::Cache;
use crate::model::{ModelEncoder, SentencePieceEncoder, Sink};
use crate::split::{Cuts, Step};

/// Texts up to this size are copied end to end, so that they share the cache's blocks. A longer one
/// fills blocks of its own.
pub const LONGEST_SHORT: usize = 2048;
/// So many bytes of such texts wait at most.
pub const MOST_JOINED: usize = 1 << 15;

/// The pre-tokenizers and the model, ready to run.
pub struct Encoder {
    /// The pre-tokenizers that `model_loop` does not apply itself.
    pub steps: Vec<Step>,
    pub model_loop: ModelLoop,
}

/// What takes the pieces that the steps leave.
pub enum ModelLoop {
    General(Box<General>),
    ByteLevel(Box<ByteLevel>),
    Words(Box<Words>),
}

impl Encoder {
    /// Takes a normalized text that holds no added token.
    #[inline]
    pub fn push(&mut self, text: Text, parse_special: bool, sink: &mut Sink) -> Result<()> {
        match &mut self.steps[..] {
            [] => self.model_loop.push(text, parse_special, sink),
            all => steps::run(all, &mut self.model_loop, text, parse_special, sink),
        }
    }

    /// Takes an added token that was found at these `bytes`. `tokenize` shows any `surface` for it.
    #[inline]
    pub fn push_token(
        &mut self,
        token: &AddedToken,
        bytes: Range<usize>,
        surface: Option<&[u8]>,
        sink: &mut Sink,
    ) -> Result<()> {
        match &mut self.model_loop {
            ModelLoop::Words(words) if words.takes_tokens(sink) => {
                return words.push_token(token.id, sink);
            }
            other => other.flush(sink)?,
        }
        if let Some(model) = self.model_loop.sentencepiece().filter(|_| token.special) {
            model.before_special(sink);
        }
        match surface {
            Some(surface) => sink.push_as(token.id, bytes, surface),
            None => sink.push(token.id, bytes),
        }
        sink.end_word();
        Ok(())
    }

    /// `push`, with the ids written at once.
    #[inline]
    pub fn encode(&mut self, text: Text, parse_special: bool, sink: &mut Sink) -> Result<()> {
        let pushed = self.push(text, parse_special, sink);
        pushed.and(self.model_loop.flush(sink))
    }

    #[inline]
    pub fn needs_origins(&self, sink: &Sink) -> bool {
        steps::needs_origins(&self.steps, sink)
    }
}

impl ModelLoop {
    pub fn general(model: ModelEncoder, is_cached: bool, seed: &mut Seed) -> Self {
        let block = is_cached.then(|| Block::new(Cache::new(seed)));
        Self::General(Box::new(General { model, block }))
    }

    #[inline]
    fn push(&mut self, text: Text, parse_special: bool, sink: &mut Sink) -> Result<()> {
        match self {
            Self::General(general) => general.push(text, sink),
            Self::ByteLevel(tuned) => tuned.encode(text, parse_special, sink),
            Self::Words(tuned) => tuned.push(text, sink),
        }
    }

    /// Writes the ids of what waits. Call it after an error too, so that the next text starts clean.
    #[inline]
    pub fn flush(&mut self, sink: &mut Sink) -> Result<()> {
        match self {
            Self::General(general) => general.flush(sink),
            Self::ByteLevel(_) => Ok(()),
            Self::Words(tuned) => tuned.flush(sink),
        }
    }

    #[cold]
    pub fn clear_cache(&mut self) {
        match self {
            Self::General(general) => general.block.iter_mut().for_each(|it| it.cache.clear()),
            Self::ByteLevel(tuned) => tuned.cache.clear(),
            Self::Words(tuned) => tuned.cache.clear(),
        }
    }

    /// The places that no merge reaches across, if the text is not split before BPE.
    pub fn unmerged(&self) -> Option<&Cuts> {
        if let Self::Words(words) = self { words.skips_steps.then_some(&words.cuts) } else { None }
    }

    pub fn sentencepiece(&mut self) -> Option<&mut SentencePieceEncoder> {
        let Self::General(general) = self else { return None };
        if let ModelEncoder::SentencePiece(model) = &mut general.model { Some(model) } else { None }
    }

    pub fn unknown(&mut self) -> Option<u32> {
        self.sentencepiece().map(|model| model.unknown())
    }
}
