//! The vocabulary as a model may use it.
//!
//! Many vocabularies list their special tokens among the model's own. XLM-R's Unigram has `<s>`
//! with the best score of all, and would give the start id for the HTML in "was <s>5</s>". So the
//! special tokens are withheld from the model, unless the caller parses all of them.

use std::cell::Cell;
use std::ops::Deref;
use std::sync::Arc;

use crate::definition::added::AddedToken;
use crate::definition::vocab::Vocab;

/// This bit of an id in a trie says that the token may be withheld, which spares most a look-up.
const SPECIAL: u32 = 1 << 30;

pub struct ModelVocab {
    vocab: Arc<Vocab>,
    /// By id, whether a token of the model is special. Ids past its end are not.
    is_special: Vec<bool>,
    is_withholding: bool,
    /// A model has met a special token since `is_withholding` last changed.
    has_met_special: Cell<bool>,
}

impl Deref for ModelVocab {
    type Target = Vocab;

    #[inline]
    fn deref(&self) -> &Vocab {
        &self.vocab
    }
}

/// A token of one character is never withheld, because its text has no other spelling.
pub fn is_one_character(name: &str) -> bool {
    name.chars().nth(1).is_none()
}

impl ModelVocab {
    pub fn new(vocab: Arc<Vocab>, added: &[AddedToken]) -> Self {
        let mut is_special = Vec::new();
        for token in added.iter().filter(|token| token.special && vocab.is_in_model(token.id)) {
            is_special.resize(is_special.len().max(token.id as usize + 1), false);
            is_special[token.id as usize] = true;
        }
        Self { vocab, is_special, is_withholding: true, has_met_special: Cell::new(false) }
    }

    /// Returns whether the cache must be cleared, since it may hold ids from the other setting.
    #[inline]
    pub fn set_withholding(&mut self, is_on: bool) -> bool {
        std::mem::replace(&mut self.is_withholding, is_on) != is_on && self.has_met_special.take()
    }

    #[inline]
    pub fn is_special(&self, id: u32) -> bool {
        self.is_special.get(id as usize) == Some(&true)
    }

    /// Whether the model must do without this token, which it has found in the text.
    #[inline]
    pub fn withholds(&self, id: u32) -> bool {
        self.is_special(id) && {
            self.has_met_special.set(true);
            self.is_withholding
        }
    }

    /// The id of a token that a whole piece of the text spells.
    #[inline]
    pub fn id_of_piece(&self, piece: &str) -> Option<u32> {
        self.model_id(piece).filter(|&id| !self.withholds(id) || is_one_character(piece))
    }

    /// A trie's key and value for the token `id`, which `text` spells. `admitted` reads the value.
    pub fn trie_entry<'a>(&self, text: &'a str, id: u32) -> (&'a [u8], u32) {
        let may_withhold = self.is_special(id) && !is_one_character(text);
        (text.as_bytes(), if may_withhold { id | SPECIAL } else { id })
    }

    /// The id in a value of `trie_entry`, unless it is withheld.
    #[inline(always)]
    pub fn admitted(&self, value: u32) -> Option<u32> {
        if value < SPECIAL {
            Some(value)
        } else {
            Some(value - SPECIAL).filter(|&id| !self.withholds(id))
        }
    }
}
