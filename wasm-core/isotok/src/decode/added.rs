//! Where the spaces go around an ordinary added token, so that its text makes the round trip.
//!
//! A model's own tokens carry their spaces, as "▁met" and "met</w>" do. An added token "Tovik" has
//! none in its name, though encoding "met Tovik" drops the space. `tokenizers` decodes "metTovik".

use crate::base::regex::Pattern;
use crate::definition::Definition;
use crate::definition::added::AddedToken;
use crate::definition::model::Model;
use crate::definition::sentencepiece::SPACE;
use crate::definition::stages::{Decoder, Normalizer, PreTokenizer, PrependScheme};

/// What decoding must do besides reading a token's name.
#[derive(Clone, Copy, PartialEq)]
pub enum Respacing {
    None,
    /// The token stands for a `▁` and then its name.
    SpaceBefore,
    /// The token ends a word, so it stands for its name and then the model's suffix.
    SuffixAfter,
    /// Encoding put a `▁` before the text that follows the token, as before any text.
    DropsNextSpace,
}

/// What a tokenizer's stages do to the spaces around an added token.
enum SpaceHandling {
    Kept,
    /// Llama 2's normalizer puts a `▁` before each text, and so before a `normalized` token too.
    Prepended,
    /// ALBERT's pre-tokenizers drop all whitespace, and then start each word with `▁`.
    DroppedAndPrefixed,
    /// CLIP's drop all whitespace, and its model ends each word with this suffix.
    DroppedAndSuffixed(String),
}

pub struct Respacings {
    spaces: SpaceHandling,
    /// Empty if no token needs respacing.
    by_id: Vec<Respacing>,
}

impl SpaceHandling {
    fn of(Definition { normalizers, pre_tokenizers, model, decoders, .. }: &Definition) -> Self {
        let reads_as_space = |mark: &str| {
            decoders.iter().any(|stage| match stage {
                Decoder::Replace { pattern: Pattern::String(text), content } => {
                    text == mark && content == " "
                }
                Decoder::Metaspace(metaspace) => mark.chars().eq([metaspace.replacement]),
                Decoder::Bpe { suffix } => suffix == mark,
                _ => false,
            })
        };
        let space = SPACE.to_string();
        // A `.model` file that `save` wrote as JSON prepends " ", which then becomes `▁`.
        let prepends_space = |stage: &Normalizer| matches!(stage, Normalizer::Prepend(it) if *it == space || it == " ");
        match (&pre_tokenizers[..], model) {
            (_, Model::Bpe(bpe)) if !bpe.suffix.is_empty() && reads_as_space(&bpe.suffix) => {
                Self::DroppedAndSuffixed(bpe.suffix.clone())
            }
            _ if !reads_as_space(&space) => Self::Kept,
            _ if normalizers.iter().any(prepends_space) => Self::Prepended,
            ([PreTokenizer::WhitespaceSplit, PreTokenizer::Metaspace(metaspace)], _)
                if metaspace.prepend == PrependScheme::Always =>
            {
                Self::DroppedAndPrefixed
            }
            _ => Self::Kept,
        }
    }
}

impl Respacings {
    pub fn new(definition: &Definition) -> Self {
        let mut respacings = Self { spaces: SpaceHandling::of(definition), by_id: Vec::new() };
        for token in &definition.added {
            let respacing = respacings.needed_by(token);
            // The model also gives its own tokens inside words, where no space was dropped.
            if respacing != Respacing::None && !definition.vocab.is_in_model(token.id) {
                respacings.by_id.resize(definition.vocab.size() as usize, Respacing::None);
                respacings.by_id[token.id as usize] = respacing;
            }
        }
        respacings
    }

    pub fn needed_by(&self, token: &AddedToken) -> Respacing {
        match self.spaces {
            _ if token.special => Respacing::None,
            SpaceHandling::Prepended if token.normalized => Respacing::SpaceBefore,
            // With `rstrip`, that `▁` stands in for the whitespace that the token swallowed.
            SpaceHandling::Prepended if !token.rstrip => Respacing::DropsNextSpace,
            SpaceHandling::DroppedAndPrefixed => Respacing::SpaceBefore,
            SpaceHandling::DroppedAndSuffixed(_) => Respacing::SuffixAfter,
            SpaceHandling::Kept | SpaceHandling::Prepended => Respacing::None,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.by_id.is_empty()
    }

    #[inline]
    pub fn of(&self, id: Option<u32>) -> Respacing {
        id.and_then(|id| self.by_id.get(id as usize).copied()).unwrap_or(Respacing::None)
    }

    /// What goes before a token's name, and after it.
    #[inline]
    pub fn around(&self, id: Option<u32>) -> [&str; 2] {
        match (self.of(id), &self.spaces) {
            (Respacing::SpaceBefore, _) => ["▁", ""],
            (Respacing::SuffixAfter, SpaceHandling::DroppedAndSuffixed(suffix)) => ["", suffix],
            _ => ["", ""],
        }
    }
}
