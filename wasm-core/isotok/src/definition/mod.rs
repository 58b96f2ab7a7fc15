//! What a tokenizer is, as plain data: a vocabulary, added tokens, lists of stages and a template.
//! Every format loads into it, and nothing later knows more about a tokenizer than it says.

pub mod added;
pub mod model;
pub mod patterns;
pub mod rows;
pub mod sentencepiece;
pub mod stages;
pub mod template;
pub mod vocab;

use added::{AddedSearch, AddedToken, Roles};
use model::Model;
use rows::RowOptions;
use stages::{Decoder, Normalizer, PreTokenizer};
use template::Template;
use vocab::Vocab;

pub struct Definition {
    pub source: Source,
    pub vocab: Vocab,
    pub added: Vec<AddedToken>,
    pub added_search: AddedSearch,
    pub normalizers: Vec<Normalizer>,
    pub pre_tokenizers: Vec<PreTokenizer>,
    pub model: Model,
    pub template: Template,
    /// Each trimming of offsets, as whether it expects a space that was added in front.
    pub trims: Vec<bool>,
    pub decoders: Vec<Decoder>,
    /// `clean_up_tokenization_spaces`
    pub cleans_up: bool,
    pub row_options: RowOptions,
    /// The token that has each `Role`.
    pub roles: Roles,
    /// What starts a document in a corpus, and what ends one.
    pub start_marker: Option<u32>,
    pub end_marker: Option<u32>,
}

/// Where a definition came from. It is only ever shown to people.
#[derive(Default)]
pub struct Source {
    pub file: String,
    pub format: &'static str,
    pub family: Option<&'static str>,
    pub model: &'static str,
    /// How many bytes are dropped for want of a token.
    pub missing_bytes: usize,
}

impl Definition {
    /// One with no stage but the model.
    pub fn new(vocab: Vocab, model: Model) -> Self {
        Self {
            source: Source::default(),
            vocab,
            added: Vec::new(),
            added_search: AddedSearch::default(),
            normalizers: Vec::new(),
            pre_tokenizers: Vec::new(),
            model,
            template: Template::default(),
            trims: Vec::new(),
            decoders: Vec::new(),
            cleans_up: false,
            row_options: RowOptions::default(),
            roles: Roles::default(),
            start_marker: None,
            end_marker: None,
        }
    }
}
