//! What the slow classes of transformers 4.57.6 do around a SentencePiece model, as data.
//! `classes.rs` says which class has which family.

use Part::*;

use crate::definition::roles::Role::{self, *};
use crate::definition::sentencepiece::{Joining, PieceIds, Spacing};

/// Tokens that come in a series.
#[derive(Clone, Copy, PartialEq)]
pub enum Series {
    None,
    /// `<extra_id_N>`, counting down, after the pieces.
    Sentinels,
    /// `<unk_2>` to `<unk_102>`, after the first tokens.
    Unknowns,
    /// `[unused0]` to `[unused9]`, after the first tokens.
    Unused,
    /// `en_XX`, after the pieces.
    Mbart,
    /// `__en__`, after the vocabulary.
    M2m,
    /// `<lang:de>`, among the pieces.
    Speech,
}

/// A part of a template.
#[derive(Clone, Copy)]
pub enum Part {
    A,
    B,
    Token(Role),
    /// Left out if the text ends with it.
    Once(Role),
    Language,
}

pub struct Family {
    /// As the option `family` has it.
    pub name: &'static str,
    /// Its class in transformers, and what that calls its model's file.
    pub class: &'static str,
    pub file: &'static str,
    /// Marian has one model for each side, and may have a `vocab.json` for each.
    pub has_two_models: bool,
    pub ids: PieceIds,
    /// The tokens from id 0 on, in place of any pieces.
    pub first: &'static [&'static str],
    /// The class writes these roles' tokens over these of the first ids.
    pub fixed_roles: &'static [(Role, u32)],
    pub series: Series,
    /// The token after the pieces and the series, whatever else a folder adds.
    pub last: Option<&'static str>,
    /// Further special tokens.
    pub extra: &'static [&'static str],
    /// The templates for a text and for a pair, with each part's token type. Without them,
    /// `add_bos_token` and `add_eos_token` make the templates.
    pub templates: Option<[&'static [(Part, u8)]; 2]>,
    /// The token type of padding, for a family that pads on the left.
    pub left_pad_type: Option<u8>,
    /// The default of `model_max_length`.
    pub max_length: Option<u32>,
    /// The default of `do_lower_case`, if the class has that setting.
    pub lower_case: Option<bool>,
    /// It has `remove_space` and `keep_accents`, and replaces quotation marks such as `''`.
    pub has_albert_clean_up: bool,
    /// A piece such as "▁9," is encoded again, without its comma.
    pub splits_commas: bool,
    /// It has `split_by_punct`.
    pub may_split_punctuation: bool,
    /// The `tokenizer.json` that transformers makes of it also strips the start of a text.
    pub converter_strips_left: bool,
    /// It has `legacy` and `add_prefix_space`.
    pub has_legacy: bool,
    /// A leading `>>fr<<` is one token.
    pub reads_language_code: bool,
    pub spacing: Spacing,
    /// With `Space`, named special tokens are decoded among the pieces. Else every added token is apart.
    pub joining: Joining,
    /// Decoding also turns `▁` into a space in tokens that the model lacks.
    pub unescapes_all: bool,
    /// It has `do_upper_case`, for decoding.
    pub may_upper_case: bool,
    /// It obeys `clean_up_tokenization_spaces`.
    pub may_clean_up: bool,
}

/// What a model without a class gets: SentencePiece's own ids and text.
pub const PLAIN: Family = Family {
    name: "",
    class: "",
    file: "spiece.model",
    has_two_models: false,
    ids: PieceIds::Own,
    first: &[],
    fixed_roles: &[],
    series: Series::None,
    last: None,
    extra: &[],
    templates: Some([&[(A, 0)], &[(A, 0), (B, 0)]]),
    left_pad_type: None,
    max_length: None,
    lower_case: None,
    has_albert_clean_up: false,
    splits_commas: false,
    may_split_punctuation: false,
    converter_strips_left: false,
    has_legacy: false,
    reads_language_code: false,
    spacing: Spacing::Plain,
    joining: Joining::Space,
    unescapes_all: false,
    may_upper_case: false,
    may_clean_up: true,
};

const CLS: (Part, u8) = (Token(Cls), 0);
const SEP: (Part, u8) = (Token(Sep), 0);
const EOS: (Part, u8) = (Token(Eos), 0);

const BASE: Family = Family { ids: PieceIds::Offset(0), spacing: Spacing::None, ..PLAIN };
const LIKE_BERT: Family = Family {
    templates: Some([&[CLS, (A, 0), SEP], &[CLS, (A, 0), SEP, (B, 1), (Token(Sep), 1)]]),
    spacing: Spacing::BeforeRun,
    ..BASE
};
const LIKE_BART: Family =
    Family { templates: Some([&[(A, 0), EOS], &[(A, 0), (B, 0), EOS]]), ..BASE };
const TRANSLATOR: Family = Family {
    file: "sentencepiece.bpe.model",
    templates: Some([&[(Language, 0), (A, 0), EOS], &[(Language, 0), (A, 0), (B, 0), EOS]]),
    ..BASE
};

pub const ALBERT: Family = Family {
    name: "albert",
    class: "AlbertTokenizer",
    lower_case: Some(true),
    has_albert_clean_up: true,
    splits_commas: true,
    ..LIKE_BERT
};
pub const BARTHEZ: Family = Family {
    name: "barthez",
    class: "BarthezTokenizer",
    file: "sentencepiece.bpe.model",
    templates: Some([&[CLS, (A, 0), SEP], &[CLS, (A, 0), SEP, SEP, (B, 0), SEP]]),
    ..LIKE_BERT
};
pub const BERT_GENERATION: Family =
    Family { name: "bert_generation", class: "BertGenerationTokenizer", ..BASE };
pub const BIG_BIRD: Family = Family {
    name: "big_bird",
    class: "BigBirdTokenizer",
    templates: Some([&[CLS, (A, 0), SEP], &[CLS, (A, 0), SEP, (B, 0), SEP]]),
    joining: Joining::SpaceAlways,
    ..LIKE_BERT
};
pub const CAMEMBERT: Family = Family {
    name: "camembert",
    class: "CamembertTokenizer",
    ids: PieceIds::Fairseq(4),
    first: &["<s>NOTUSED", "<pad>", "</s>NOTUSED", "<unk>", "<unk>NOTUSED"],
    fixed_roles: &[(Pad, 1), (Unk, 3)],
    extra: &["<s>NOTUSED", "</s>NOTUSED", "<unk>NOTUSED"],
    ..BARTHEZ
};
pub const DEBERTA_V2: Family = Family {
    name: "deberta_v2",
    class: "DebertaV2Tokenizer",
    file: "spm.model",
    lower_case: Some(false),
    may_split_punctuation: true,
    converter_strips_left: true,
    ..LIKE_BERT
};
pub const GEMMA: Family = Family {
    name: "gemma",
    class: "GemmaTokenizer",
    has_legacy: false,
    spacing: Spacing::Plain,
    joining: Joining::Nothing,
    unescapes_all: true,
    may_clean_up: false,
    ..LLAMA
};
pub const LLAMA: Family = Family {
    name: "llama",
    class: "LlamaTokenizer",
    file: "tokenizer.model",
    templates: None,
    has_legacy: true,
    spacing: Spacing::Llama { is_legacy: true, has_prefix: true },
    ..BASE
};
pub const M2M_100: Family = Family {
    name: "m2m_100",
    class: "M2M100Tokenizer",
    ids: PieceIds::ByName,
    series: Series::M2m,
    ..TRANSLATOR
};
pub const MARIAN: Family = Family {
    name: "marian",
    class: "MarianTokenizer",
    file: "source.spm",
    has_two_models: true,
    ids: PieceIds::ByName,
    max_length: Some(512),
    reads_language_code: true,
    spacing: Spacing::After,
    unescapes_all: true,
    ..LIKE_BART
};
pub const MBART50: Family = Family {
    name: "mbart50",
    class: "MBart50Tokenizer",
    ids: PieceIds::Fairseq(1),
    first: &["<s>", "<pad>", "</s>", "<unk>"],
    series: Series::Mbart,
    last: Some("<mask>"),
    spacing: Spacing::BeforeRun,
    ..TRANSLATOR
};
pub const PEGASUS: Family = Family {
    name: "pegasus",
    class: "PegasusTokenizer",
    ids: PieceIds::Offset(103),
    first: &["<pad>", "</s>", "<mask_1>", "<mask_2>"],
    fixed_roles: &[(Pad, 0), (Eos, 1), (Mask, 3)],
    series: Series::Unknowns,
    extra: &["<mask_1>"],
    ..LIKE_BART
};
pub const REFORMER: Family = Family { name: "reformer", class: "ReformerTokenizer", ..BASE };
pub const SPEECH_TO_TEXT: Family = Family {
    name: "speech_to_text",
    class: "Speech2TextTokenizer",
    ids: PieceIds::ByName,
    series: Series::Speech,
    lower_case: Some(false),
    spacing: Spacing::After,
    may_upper_case: true,
    ..TRANSLATOR
};
pub const T5: Family = Family {
    name: "t5",
    class: "T5Tokenizer",
    series: Series::Sentinels,
    templates: Some([&[(A, 0), (Once(Eos), 0)], &[(A, 0), (Once(Eos), 0), (B, 0), (Once(Eos), 0)]]),
    has_legacy: true,
    spacing: Spacing::BeforeRun,
    ..BASE
};
pub const XLM_PROPHETNET: Family = Family {
    name: "xlm_prophetnet",
    class: "XLMProphetNetTokenizer",
    file: "prophetnet.tokenizer",
    ids: PieceIds::Fairseq(12),
    first: &["[PAD]", "[CLS]", "[SEP]", "[UNK]", "[MASK]"],
    series: Series::Unused,
    templates: Some([&[(A, 0), SEP], &[(A, 0), SEP, (B, 0), SEP]]),
    spacing: Spacing::AsSpelled,
    ..BASE
};
pub const XLM_ROBERTA: Family = Family {
    name: "xlm_roberta",
    class: "XLMRobertaTokenizer",
    ids: PieceIds::Fairseq(1),
    first: &["<s>", "<pad>", "</s>", "<unk>"],
    last: Some("<mask>"),
    spacing: Spacing::AsSpelled,
    ..BARTHEZ
};
pub const XLNET: Family = Family {
    name: "xlnet",
    class: "XLNetTokenizer",
    extra: &["<eop>", "<eod>"],
    templates: Some([
        &[(A, 0), SEP, (Token(Cls), 2)],
        &[(A, 0), SEP, (B, 1), (Token(Sep), 1), (Token(Cls), 2)],
    ]),
    left_pad_type: Some(3),
    lower_case: Some(false),
    spacing: Spacing::AsSpelled,
    joining: Joining::Nothing,
    ..ALBERT
};
