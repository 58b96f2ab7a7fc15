//! What every format loads into: plain, validated data.

pub mod rows;
pub mod template;
pub mod vocab;

use crate::definition::rows::RowOptions;
use crate::definition::template::Template;
use crate::definition::vocab::Vocab;
use crate::model::spm::{self, decode::Style};
use crate::normalize::Clean;
use crate::pipeline::added::AddedToken;
use crate::split::Pattern;

pub struct Definition {
    /// The files' format, in words.
    pub format: &'static str,
    pub vocab: Vocab,
    pub model: Model,
    pub added: Vec<AddedToken>,
    pub template: Template,
    pub row_options: RowOptions,
    /// Each trimming of offsets, as whether it expects a space that was added in front.
    pub trims: Vec<bool>,
    /// What ends a document in a corpus.
    pub end_marker: Option<u32>,
}

pub enum Model {
    Gpt2(Merges, Gpt2Rules),
    Clip(Merges, ClipRules),
    SentencePiece(Box<SentencePieceParts>),
}

pub struct SentencePieceParts {
    pub model: spm::Model,
    /// Marian decodes with the model of its target side.
    pub target: Option<spm::Model>,
    pub rules: SentencePieceRules,
    pub style: Style,
    /// The added tokens that `decode` sets apart.
    pub apart: Vec<u32>,
}

#[derive(Default)]
pub struct SentencePieceRules {
    pub lower_case: bool,
    pub step: Step,
    /// The id of each piece.
    pub ids: Vec<u32>,
    /// Where the ids come from a `vocab.json`, that of what it lacks.
    pub unknown: Option<u32>,
}

/// What a family does to each stretch of text between added tokens.
#[derive(Clone, Default)]
pub enum Step {
    #[default]
    None,
    Albert {
        remove_space: bool,
        keep_accents: bool,
    },
    SplitPunctuation,
    /// Marian's `>>xx<<`
    LanguageCode,
    /// T5 without its legacy flag.
    T5 {
        prefix_space: bool,
        anchor: String,
    },
}

#[derive(Default)]
pub struct Merges {
    /// By rank.
    pub list: Vec<Merge>,
    /// A piece that is one of these tokens takes its id, whatever the merges would give.
    pub whole_pieces: Option<Vocab>,
    /// Stands for a byte that has no token. Without it such bytes are dropped.
    pub unknown: Option<u32>,
}

#[derive(Clone, Copy)]
pub struct Merge {
    pub left: u32,
    pub right: u32,
    pub result: u32,
}

#[derive(Clone, Copy, Default)]
pub struct Gpt2Rules {
    pub nfc: bool,
    pub digits: Digits,
    pub prefix_space: bool,
    pub pattern: Pattern,
}

/// How digits are cut out of the text before it is split.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Digits {
    #[default]
    Uncut,
    Runs,
    Single,
}

pub struct ClipRules {
    pub clean: Clean,
    /// Alternatives of the split pattern, so they count only where a piece starts.
    pub markers: Vec<AddedToken>,
}

impl Definition {
    pub fn new(format: &'static str, vocab: Vocab, model: Model) -> Self {
        let (added, template, row_options, trims, end_marker) = Default::default();
        Self { format, vocab, model, added, template, row_options, trims, end_marker }
    }
}
