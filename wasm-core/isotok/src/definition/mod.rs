//! What a tokenizer is, as plain data: a vocabulary, added tokens, lists of stages and a template.
//! Every format loads into it, and nothing later knows more about a tokenizer than it says.

pub mod added;
pub mod byte_level;
pub mod edition;
pub mod model;
mod name_index;
pub mod patterns;
pub mod roles;
pub mod rows;
pub mod sentencepiece;
pub mod stages;
pub mod template;
pub mod vocab;

use std::sync::Arc;

use added::{AddedSearch, AddedToken};
use edition::Edition;
use model::Model;
use roles::Roles;
use rows::RowOptions;
use stages::{Decoder, Normalizer, PreTokenizer};
use template::Template;
use vocab::Vocab;

use crate::base::error::Result;

/// A whole tokenizer. The vocabulary, merges and scores are behind `Arc`s, so a clone is cheap.
#[derive(Clone)]
pub struct Definition {
    pub provenance: Provenance,
    pub edition: Edition,
    pub vocab: Arc<Vocab>,
    pub added: Vec<AddedToken>,
    pub added_search: AddedSearch,
    /// The ids of special tokens that decoding keeps even with `skip_special`.
    pub unskipped: Vec<u32>,
    pub normalizers: Vec<Normalizer>,
    pub pre_tokenizers: Vec<PreTokenizer>,
    pub model: Model,
    pub template: Template,
    /// One entry for each post-processor with `trim_offsets`: its `add_prefix_space`.
    pub trims: Vec<bool>,
    pub decoders: Vec<Decoder>,
    /// Decoding takes the space out of " ." and the like: `clean_up_tokenization_spaces`.
    pub cleans_up: bool,
    pub row_options: RowOptions,
    /// The roles that the files or their class of transformers name. `all_roles` adds guesses.
    pub roles: Roles,
    /// No class is known, so a special token with a usual name, such as `<s>`, gets its role.
    pub guesses_roles: bool,
    /// The ids that end a reply, besides that of the role `Eos`.
    /// An error is kept in their place, so that a broken file fails only the call that needs it.
    pub stop_ids: Result<Vec<u32>>,
    /// Those inside the vocabulary's own file: the name that each would have in a folder, and its
    /// text. A packed file also has the configuration that names the tokens which they print.
    pub chat_templates: Vec<(String, String)>,
}

/// Where a definition came from. It is only ever shown to people.
#[derive(Clone, Default)]
pub struct Provenance {
    pub file: String,
    pub format: &'static str,
    pub family: Option<&'static str>,
}

impl Definition {
    /// A definition with no stage but the model.
    pub fn new(vocab: impl Into<Arc<Vocab>>, model: Model) -> Self {
        Self {
            provenance: Provenance::default(),
            edition: Edition::default(),
            vocab: vocab.into(),
            added: Vec::new(),
            added_search: AddedSearch::default(),
            unskipped: Vec::new(),
            normalizers: Vec::new(),
            pre_tokenizers: Vec::new(),
            model,
            template: Template::default(),
            trims: Vec::new(),
            decoders: Vec::new(),
            cleans_up: false,
            row_options: RowOptions::default(),
            roles: Roles::default(),
            guesses_roles: false,
            stop_ids: Ok(Vec::new()),
            chat_templates: Vec::new(),
        }
    }

    /// Copies the vocabulary first, if it is shared.
    pub fn vocab_mut(&mut self) -> &mut Vocab {
        Arc::make_mut(&mut self.vocab)
    }
}
