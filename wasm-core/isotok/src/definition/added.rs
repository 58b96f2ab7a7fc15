//! Tokens that are taken out of the text whole, before it is split.

use serde_json::{Value, json};

use super::Definition;
use crate::base::error::{Result, fail, quoted};
use crate::base::sort::sort_by_key;

#[derive(Clone, Default)]
pub struct AddedToken {
    pub content: String,
    pub id: u32,
    /// Is found in a text only with `parse_special`, and decoding with `skip_special` drops it.
    pub special: bool,
    /// Swallows the whitespace before it.
    pub lstrip: bool,
    /// Swallows the whitespace after it.
    pub rstrip: bool,
    /// Matches only where no word character touches it.
    pub single_word: bool,
    /// Is looked for after the normalizers, not before.
    pub normalized: bool,
}

impl AddedToken {
    pub fn special(content: &str, id: u32) -> Self {
        Self { content: content.into(), id, special: true, ..Self::default() }
    }

    /// The token as `tokenizer.json` and `tokenizer_config.json` spell it.
    pub fn to_json(&self, with_id: bool) -> Value {
        let Self { content, id, special, lstrip, rstrip, single_word, normalized } = self;
        let mut json = json!({
            "content": content, "special": special, "lstrip": lstrip, "rstrip": rstrip,
            "single_word": single_word, "normalized": normalized,
        });
        if with_id {
            json["id"] = (*id).into();
        }
        json
    }
}

/// A token that a caller adds to a loaded tokenizer.
#[derive(Clone)]
pub struct NewToken {
    pub token: AddedToken,
    /// The token gets a new id, even if the model already has a token of that name.
    pub has_own_id: bool,
}

impl Definition {
    /// Adds a token under the id that the vocabulary has for its name, or else under `next_id`, and
    /// returns that id. `token.id` is ignored.
    pub fn add_token(&mut self, token: AddedToken, next_id: u32) -> Result<u32> {
        let id = self.vocab.id(&token.content).unwrap_or(next_id);
        self.add_token_at(AddedToken { id, ..token }).map(|()| id)
    }

    /// As `add_token`, where a new name gets the id after the highest.
    pub fn push_token(&mut self, token: AddedToken) -> Result<u32> {
        self.add_token(token, self.vocab.size())
    }

    /// Adds a token under `token.id`, which must agree with the vocabulary if that has the name.
    pub fn add_token_at(&mut self, token: AddedToken) -> Result<()> {
        match self.vocab.id(&token.content) {
            _ if token.content.is_empty() => fail!(Vocabulary, "an added token is empty"),
            Some(id) if id != token.id => {
                fail!(Vocabulary, "{} has the id {id}, not {}", quoted(&token.content), token.id)
            }
            // Nothing to add. `vocab_mut` would copy a vocabulary that SentencePiece shares.
            Some(_) => {}
            None => self.vocab_mut().add(&token.content, token.id)?,
        }
        self.vocab.limits().check_entries(self.added.len() + 1)?;
        self.added.push(token);
        Ok(())
    }

    /// Adds a caller's tokens. Loading ends with this, and `with_tokens` changes nothing else.
    pub fn add_new_tokens(&mut self, tokens: &[NewToken]) -> Result<()> {
        for NewToken { token, has_own_id } in tokens.iter().cloned() {
            let (id, next_id) = (self.vocab.id(&token.content), self.vocab.size());
            if has_own_id && id.is_none_or(|id| self.vocab.is_in_model(id)) {
                self.vocab_mut().add(&token.content, next_id)?;
            }
            self.add_token(token, next_id)?;
        }
        keep_last_of_each(&mut self.added);
        Ok(())
    }
}

/// Sorts by id, and keeps the last entry of each id. If any entry was special, that one is too.
pub fn keep_last_of_each(added: &mut Vec<AddedToken>) {
    sort_by_key(added, |token| token.id);
    added.dedup_by(|later, kept| {
        let is_same = later.id == kept.id;
        if is_same {
            later.special |= kept.special;
            std::mem::swap(later, kept);
        }
        is_same
    });
}

/// Whether added tokens are looked for in the text before the normalizers, or after them.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum AddedSearch {
    /// As in `tokenizers`: before, except that a `normalized` token is itself normalized, and
    /// looked for after. The next three variants are those of transformers' slow classes.
    #[default]
    ByToken,
    BeforeNormalizers,
    /// The tokens themselves are not normalized. Llama and T5 do this with `legacy` off.
    AfterNormalizers,
    /// With `do_lower_case`: special tokens both before and after, so that "[MASK]" is found before
    /// it is lower-cased. The other tokens count as `normalized`.
    SpecialTwice,
    /// Before the normalizers. Of two tokens that overlap, the longer wins and not the earlier, and
    /// only ASCII whitespace is swallowed.
    LikeLlamaCpp,
}

/// The special tokens that `parse_special` finds: all if `None`, or those with these sorted ids.
#[derive(Clone, Copy, Default)]
pub struct Allowed<'a>(pub Option<&'a [u32]>);

impl Allowed<'_> {
    #[inline]
    pub fn contains(self, id: u32) -> bool {
        self.0.is_none_or(|ids| ids.binary_search(&id).is_ok())
    }
}
