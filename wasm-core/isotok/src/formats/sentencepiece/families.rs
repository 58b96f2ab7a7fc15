//! The SentencePiece families of transformers 4.57.6, as data.

use crate::definition::added::Role::{self, *};
use crate::definition::sentencepiece::{Joining, Spacing};
use crate::formats::classes::{self, GEMMA, LLAMA};
use Part::*;

#[derive(Clone, Copy, PartialEq)]
pub enum Numbering {
    /// A piece's id is its number plus this.
    Offset(u32),
    /// The same, but piece 0 is the unknown token.
    Fairseq(u32),
    /// From `vocab.json`.
    Json,
}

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

/// A setting of the class, and for a flag its default.
#[derive(Clone, Copy)]
pub struct Setting {
    pub name: &'static str,
    pub is_on: bool,
}

const fn on(name: &'static str) -> Setting {
    Setting { name, is_on: true }
}

const fn off(name: &'static str) -> Setting {
    Setting { name, is_on: false }
}

#[derive(Clone, Copy)]
pub struct Family {
    pub name: &'static str,
    /// Other names of the class or the model type, as `stem` gives them, with spaces between.
    pub aliases: &'static str,
    pub numbering: Numbering,
    /// The tokens from id 0 on, in place of any pieces.
    pub first: &'static [&'static str],
    /// The class writes these roles' tokens over these of the first ids.
    pub fixed_roles: &'static [(Role, u32)],
    pub series: Series,
    /// The token after the pieces and the series, whatever else a folder adds.
    pub last: Option<&'static str>,
    pub roles: &'static [(Role, &'static str)],
    /// Further special tokens.
    pub extra: &'static [&'static str],
    /// The mask swallows the whitespace before it.
    pub mask_strips: bool,
    /// The templates, with each part's token type.
    pub single: &'static [(Part, u8)],
    pub pair: &'static [(Part, u8)],
    /// The token type of padding, for a family that pads on the left.
    pub left_pad_type: Option<u8>,
    /// The settings that apply. They choose the stages before the model.
    pub settings: &'static [Setting],
    pub spacing: Spacing,
    /// With `Space`, named special tokens stay among the pieces. Else every added token is apart.
    pub joining: Joining,
}

pub const PLAIN: Family = Family {
    name: "",
    aliases: "",
    numbering: Numbering::Offset(0),
    first: &[],
    fixed_roles: &[],
    series: Series::None,
    last: None,
    roles: &[],
    extra: &[],
    mask_strips: false,
    single: &[(A, 0)],
    pair: &[(A, 0), (B, 0)],
    left_pad_type: None,
    settings: &[],
    spacing: Spacing::Plain,
    joining: Joining::Space,
};

const LIKE_BERT: Family = Family {
    single: &[(Token(Cls), 0), (A, 0), (Token(Sep), 0)],
    pair: &[(Token(Cls), 0), (A, 0), (Token(Sep), 0), (B, 1), (Token(Sep), 1)],
    mask_strips: true,
    spacing: Spacing::BeforeRun,
    ..PLAIN
};
const LIKE_ROBERTA: Family = Family {
    roles: classes::LIKE_ROBERTA.roles,
    pair: &[(Token(Cls), 0), (A, 0), (Token(Sep), 0), (Token(Sep), 0), (B, 0), (Token(Sep), 0)],
    ..LIKE_BERT
};
const LIKE_BART: Family = Family {
    single: &[(A, 0), (Token(Eos), 0)],
    pair: &[(A, 0), (B, 0), (Token(Eos), 0)],
    spacing: Spacing::None,
    ..PLAIN
};
const TRANSLATOR: Family = Family {
    single: &[(Language, 0), (A, 0), (Token(Eos), 0)],
    pair: &[(Language, 0), (A, 0), (B, 0), (Token(Eos), 0)],
    settings: &[off("src_lang"), off("tgt_lang"), off("side")],
    ..LIKE_BART
};

pub const FAMILIES: [Family; 18] = [
    Family {
        name: "albert",
        aliases: "nystromformer yoso",
        roles: &[
            (Bos, "[CLS]"),
            (Eos, "[SEP]"),
            (Unk, "<unk>"),
            (Sep, "[SEP]"),
            (Pad, "<pad>"),
            (Cls, "[CLS]"),
            (Mask, "[MASK]"),
        ],
        settings: &[on("do_lower_case"), on("remove_space"), off("keep_accents")],
        ..LIKE_BERT
    },
    Family { name: "barthez", ..LIKE_ROBERTA },
    Family {
        name: "bert_generation",
        roles: &[(Bos, "<s>"), (Eos, "</s>"), (Unk, "<unk>"), (Sep, "<::::>"), (Pad, "<pad>")],
        spacing: Spacing::None,
        ..PLAIN
    },
    Family {
        name: "big_bird",
        roles: &[
            (Bos, "<s>"),
            (Eos, "</s>"),
            (Unk, "<unk>"),
            (Sep, "[SEP]"),
            (Pad, "<pad>"),
            (Cls, "[CLS]"),
            (Mask, "[MASK]"),
        ],
        pair: &[(Token(Cls), 0), (A, 0), (Token(Sep), 0), (B, 0), (Token(Sep), 0)],
        joining: Joining::SpaceAlways,
        ..LIKE_BERT
    },
    Family {
        name: "camembert",
        numbering: Numbering::Fairseq(4),
        first: &["<s>NOTUSED", "<pad>", "</s>NOTUSED", "<unk>", "<unk>NOTUSED"],
        fixed_roles: &[(Pad, 1), (Unk, 3)],
        extra: &["<s>NOTUSED", "</s>NOTUSED", "<unk>NOTUSED"],
        ..LIKE_ROBERTA
    },
    Family {
        name: "deberta_v2",
        roles: &[
            (Bos, "[CLS]"),
            (Eos, "[SEP]"),
            (Unk, "[UNK]"),
            (Sep, "[SEP]"),
            (Pad, "[PAD]"),
            (Cls, "[CLS]"),
            (Mask, "[MASK]"),
        ],
        mask_strips: false,
        settings: &[off("do_lower_case"), off("split_by_punct")],
        ..LIKE_BERT
    },
    Family {
        name: "gemma",
        aliases: GEMMA.names,
        roles: GEMMA.roles,
        settings: &[on("add_bos_token"), off("add_eos_token")],
        joining: Joining::Nothing,
        ..PLAIN
    },
    Family {
        name: "llama",
        aliases: LLAMA.names,
        roles: LLAMA.roles,
        settings: &[
            on("add_bos_token"),
            off("add_eos_token"),
            on("legacy"),
            on("add_prefix_space"),
        ],
        spacing: Spacing::Llama { is_legacy: true, has_prefix: true },
        ..PLAIN
    },
    Family {
        name: "m2m_100",
        numbering: Numbering::Json,
        series: Series::M2m,
        roles: &[(Bos, "<s>"), (Eos, "</s>"), (Unk, "<unk>"), (Sep, "</s>"), (Pad, "<pad>")],
        ..TRANSLATOR
    },
    Family {
        name: "marian",
        numbering: Numbering::Json,
        roles: &[(Eos, "</s>"), (Unk, "<unk>"), (Pad, "<pad>")],
        settings: &[off("side"), off("separate_vocabs")],
        spacing: Spacing::After,
        ..LIKE_BART
    },
    Family {
        name: "mbart50",
        numbering: Numbering::Fairseq(1),
        first: &["<s>", "<pad>", "</s>", "<unk>"],
        series: Series::Mbart,
        last: Some("<mask>"),
        roles: &[
            (Eos, "</s>"),
            (Unk, "<unk>"),
            (Sep, "</s>"),
            (Pad, "<pad>"),
            (Cls, "<s>"),
            (Mask, "<mask>"),
        ],
        mask_strips: true,
        spacing: Spacing::BeforeRun,
        ..TRANSLATOR
    },
    Family {
        name: "pegasus",
        aliases: "pegasusx",
        numbering: Numbering::Offset(103),
        first: &["<pad>", "</s>", "<mask_1>", "<mask_2>"],
        fixed_roles: &[(Pad, 0), (Eos, 1), (Mask, 3)],
        series: Series::Unknowns,
        roles: &[(Eos, "</s>"), (Unk, "<unk>"), (Pad, "<pad>"), (Mask, "<mask_2>")],
        extra: &["<mask_1>"],
        ..LIKE_BART
    },
    Family {
        name: "reformer",
        roles: &[(Eos, "</s>"), (Unk, "<unk>")],
        spacing: Spacing::None,
        ..PLAIN
    },
    Family {
        name: "speech_to_text",
        aliases: "speech2text",
        numbering: Numbering::Json,
        series: Series::Speech,
        roles: &[(Bos, "<s>"), (Eos, "</s>"), (Unk, "<unk>"), (Pad, "<pad>")],
        settings: &[off("tgt_lang"), off("lang_codes"), off("do_lower_case"), off("do_upper_case")],
        spacing: Spacing::After,
        ..TRANSLATOR
    },
    Family {
        name: "t5",
        aliases: "mt5 umt5 longt5 switchtransformers",
        series: Series::Sentinels,
        roles: &[(Eos, "</s>"), (Unk, "<unk>"), (Pad, "<pad>")],
        single: &[(A, 0), (Once(Eos), 0)],
        pair: &[(A, 0), (Once(Eos), 0), (B, 0), (Once(Eos), 0)],
        settings: &[on("legacy"), off("extra_ids"), on("add_prefix_space")],
        spacing: Spacing::BeforeRun,
        ..PLAIN
    },
    Family {
        name: "xlm_prophetnet",
        numbering: Numbering::Fairseq(12),
        first: &["[PAD]", "[CLS]", "[SEP]", "[UNK]", "[MASK]"],
        series: Series::Unused,
        roles: &[
            (Bos, "[SEP]"),
            (Eos, "[SEP]"),
            (Unk, "[UNK]"),
            (Sep, "[SEP]"),
            (Pad, "[PAD]"),
            (Cls, "[CLS]"),
            (Mask, "[MASK]"),
        ],
        single: &[(A, 0), (Token(Sep), 0)],
        pair: &[(A, 0), (Token(Sep), 0), (B, 0), (Token(Sep), 0)],
        spacing: Spacing::AsSpelled,
        ..PLAIN
    },
    Family {
        name: "xlm_roberta",
        aliases: "xlmrobertaxl xmod",
        numbering: Numbering::Fairseq(1),
        first: &["<s>", "<pad>", "</s>", "<unk>"],
        last: Some("<mask>"),
        spacing: Spacing::AsSpelled,
        ..LIKE_ROBERTA
    },
    Family {
        name: "xlnet",
        roles: &[
            (Bos, "<s>"),
            (Eos, "</s>"),
            (Unk, "<unk>"),
            (Sep, "<sep>"),
            (Pad, "<pad>"),
            (Cls, "<cls>"),
            (Mask, "<mask>"),
        ],
        extra: &["<eop>", "<eod>"],
        single: &[(A, 0), (Token(Sep), 0), (Token(Cls), 2)],
        pair: &[(A, 0), (Token(Sep), 0), (B, 1), (Token(Sep), 1), (Token(Cls), 2)],
        left_pad_type: Some(3),
        settings: &[off("do_lower_case"), on("remove_space"), off("keep_accents")],
        spacing: Spacing::AsSpelled,
        joining: Joining::Nothing,
        ..LIKE_BERT
    },
];
