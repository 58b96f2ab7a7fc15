//! `tokenizers` 1.0 was written anew, and gives a few stages a slightly other meaning under their
//! old names. A definition says which meaning it has, so that both editions get the same plan.

use super::Definition;
use super::stages::{Behavior, Normalizer, PreTokenizer, PrependScheme};
use crate::base::regex::Pattern;

/// Whose reading of the stages to follow.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Edition {
    /// `tokenizers` 0.22.
    #[default]
    Zero,
    /// `tokenizers` 1.0, which differs in these ways:
    ///
    /// - Normal forms, punctuation and `single_word` use the tables in `base/newer_unicode.rs`.
    /// - `PrependScheme::First` means the start of the normalized text, so " a" gets its `▁` also
    ///   after a normalizer has stripped the space.
    /// - A `Replace` may match in a text that an earlier normalizer has emptied.
    /// - An added token may start inside one that `single_word` rejected, but not in the whitespace
    ///   that `rstrip` swallowed.
    One,
}

impl Definition {
    /// Whether some text may get other ids under the other edition.
    pub fn depends_on_edition(&self) -> bool {
        let by_normalizer = |stage: &Normalizer| match stage {
            Normalizer::Form(_) | Normalizer::Replace { pattern: Pattern::Regex(..), .. } => true,
            Normalizer::Bert(bert) => bert.strips_accents(),
            _ => false,
        };
        let by_pre_tokenizer = |stage: &PreTokenizer| match stage {
            PreTokenizer::Bert | PreTokenizer::Normalize(_) => true,
            PreTokenizer::Punctuation(how) => matches!(how, Behavior::Isolated | Behavior::Removed),
            PreTokenizer::Metaspace(it) => {
                it.prepend == PrependScheme::First && !self.normalizers.is_empty()
            }
            _ => false,
        };
        self.normalizers.iter().any(by_normalizer)
            || self.pre_tokenizers.iter().any(by_pre_tokenizer)
            || self.added.iter().any(|token| token.single_word || token.rstrip)
    }
}
