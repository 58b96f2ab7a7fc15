//! Judges the tokens that a caller wants to add, so that no id comes to mean two texts.
//!
//! A token that the model has keeps its id. But a model's name for a token is not always its text:
//! in byte-level BPE "é" names the byte 0xE9, with which many Chinese characters begin.

use super::Tokenizer;
use crate::base::error::{Result, fail, quoted};
use crate::base::seed::Seed;
use crate::decode::Respacing;
use crate::definition::added::{AddedToken, NewToken};
use crate::definition::sentencepiece::SPACE;

impl Tokenizer {
    /// The tokenizer of the same definition with more tokens. It sets `has_own_id` in each.
    pub fn with_new_tokens(self, tokens: &mut [NewToken], seed: &mut Seed) -> Result<Self> {
        for new in &mut *tokens {
            new.has_own_id = self.needs_own_id(&new.token)?;
        }
        let (is_tuned, work) = (self.is_tuned, &mut self.limits.work_for_loading());
        // The plan goes first, so that the definition has its vocabulary to itself.
        let mut definition = { self }.definition;
        definition.add_new_tokens(tokens)?;
        Self::new(definition, is_tuned, seed, work)
    }

    /// Whether the token must get a new id, though the model has a token of its name. transformers
    /// cannot read a file with both, so an ordinary token is refused instead: it can be left out.
    fn needs_own_id(&self, token: &AddedToken) -> Result<bool> {
        let name = &token.content;
        let Some(id) = self.vocab.model_id(name).filter(|_| self.added_id(name).is_none()) else {
            return Ok(false);
        };
        let mut bytes = Vec::new();
        self.token_bytes(id, &mut bytes)?;
        if token.special {
            // A byte token such as "<0xE9>" is no text that anyone writes.
            return Ok(!name.is_ascii() && str::from_utf8(&bytes).is_err());
        }
        let bare = |text: &str| text.replace(SPACE, " ").trim().to_owned();
        let meaning = match str::from_utf8(&bytes) {
            Err(_) => "a part of another character".into(),
            Ok(text) if bare(text) != bare(name) => format!("the text {}", quoted(text)),
            Ok(_) => match self.decoders.respacings.needed_by(token) {
                Respacing::None => return Ok(false),
                _ => "a part of a word, without the space that an added word takes".into(),
            },
        };
        fail!(
            Input,
            "{} cannot be added, because the vocabulary has it as the id {id}, which means {meaning}; leave out the tokens that token_to_id knows",
            quoted(name)
        )
    }
}
