//! The SentencePiece families of transformers 4.57.6, as data. Lists are separated by spaces.

use crate::model::spm::decode::{Added, Spacing};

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
    /// `en_XX`, after the pieces, and then the mask.
    Mbart,
    /// `__en__`, after the vocabulary.
    M2m,
    /// `<lang:de>`, among the pieces.
    Speech,
}

#[derive(Clone, Copy)]
pub struct Family {
    pub name: &'static str,
    /// Other names of the class or the model type, as `Config::class` gives them.
    pub aliases: &'static str,
    pub numbering: Numbering,
    /// The tokens from id 0 on, in place of any pieces.
    pub first: &'static str,
    pub series: Series,
    /// The bos, eos, unk, sep, pad, cls and mask tokens, with a dash for none.
    pub roles: &'static str,
    /// Further special tokens.
    pub extra: &'static str,
    /// The mask swallows the whitespace before it.
    pub mask_strips: bool,
    /// The templates. A slot is A, B, a role or the language; `:1` gives a token type, and `?` leaves
    /// a token out if the text ends with it.
    pub single: &'static str,
    pub pair: &'static str,
    /// The token type of padding on the left, for the one family that pads there.
    pub left_pad_type: Option<u8>,
    /// The settings that apply. They choose the pre-processing. `!` marks one that is on by default.
    pub settings: &'static str,
    pub spacing: Spacing,
    pub added: Added,
}

pub const PLAIN: Family = Family {
    name: "",
    aliases: "",
    numbering: Numbering::Offset(0),
    first: "",
    series: Series::None,
    roles: "",
    extra: "",
    mask_strips: false,
    single: "A",
    pair: "A B",
    left_pad_type: None,
    settings: "",
    spacing: Spacing::Plain,
    added: Added::SomeApart,
};

const LIKE_BERT: Family = Family {
    single: "cls A sep",
    pair: "cls A sep B:1 sep:1",
    mask_strips: true,
    spacing: Spacing::BeforeRun,
    ..PLAIN
};
const LIKE_ROBERTA: Family = Family {
    roles: "<s> </s> <unk> </s> <pad> <s> <mask>",
    pair: "cls A sep sep B sep",
    ..LIKE_BERT
};
const LIKE_BART: Family =
    Family { single: "A eos", pair: "A B eos", spacing: Spacing::None, ..PLAIN };
const TRANSLATOR: Family = Family {
    single: "language A eos",
    pair: "language A B eos",
    settings: "src_lang tgt_lang side",
    ..LIKE_BART
};

pub const FAMILIES: [Family; 16] = [
    Family {
        name: "albert",
        aliases: "nystromformer yoso",
        roles: "[CLS] [SEP] <unk> [SEP] <pad> [CLS] [MASK]",
        settings: "do_lower_case! remove_space! keep_accents",
        ..LIKE_BERT
    },
    Family { name: "barthez", ..LIKE_ROBERTA },
    Family {
        name: "bert_generation",
        roles: "<s> </s> <unk> <::::> <pad>",
        spacing: Spacing::None,
        ..PLAIN
    },
    Family {
        name: "big_bird",
        roles: "<s> </s> <unk> [SEP] <pad> [CLS] [MASK]",
        pair: "cls A sep B sep",
        added: Added::AllApart,
        ..LIKE_BERT
    },
    Family {
        name: "camembert",
        numbering: Numbering::Fairseq(4),
        first: "<s>NOTUSED <pad> </s>NOTUSED <unk> <unk>NOTUSED",
        extra: "<s>NOTUSED </s>NOTUSED <unk>NOTUSED",
        ..LIKE_ROBERTA
    },
    Family {
        name: "deberta_v2",
        roles: "[CLS] [SEP] [UNK] [SEP] [PAD] [CLS] [MASK]",
        mask_strips: false,
        settings: "do_lower_case split_by_punct",
        ..LIKE_BERT
    },
    Family {
        name: "m2m_100",
        numbering: Numbering::Json,
        series: Series::M2m,
        roles: "<s> </s> <unk> </s> <pad>",
        ..TRANSLATOR
    },
    Family {
        name: "marian",
        numbering: Numbering::Json,
        roles: "- </s> <unk> - <pad>",
        settings: "side separate_vocabs",
        spacing: Spacing::After,
        ..LIKE_BART
    },
    Family {
        name: "mbart50",
        numbering: Numbering::Fairseq(1),
        first: "<s> <pad> </s> <unk>",
        series: Series::Mbart,
        roles: "- </s> <unk> </s> <pad> <s> <mask>",
        mask_strips: true,
        spacing: Spacing::BeforeRun,
        ..TRANSLATOR
    },
    Family {
        name: "pegasus",
        aliases: "pegasusx",
        numbering: Numbering::Offset(103),
        first: "<pad> </s> <mask_1> <mask_2>",
        series: Series::Unknowns,
        roles: "- </s> <unk> - <pad> - <mask_2>",
        extra: "<mask_1>",
        ..LIKE_BART
    },
    Family { name: "reformer", roles: "- </s> <unk>", spacing: Spacing::None, ..PLAIN },
    Family {
        name: "speech_to_text",
        aliases: "speech2text",
        numbering: Numbering::Json,
        series: Series::Speech,
        roles: "<s> </s> <unk> - <pad>",
        settings: "tgt_lang lang_codes do_lower_case do_upper_case",
        spacing: Spacing::After,
        ..TRANSLATOR
    },
    Family {
        name: "t5",
        aliases: "mt5 umt5 longt5 switchtransformers",
        series: Series::Sentinels,
        roles: "- </s> <unk> - <pad>",
        single: "A eos?",
        pair: "A eos? B eos?",
        settings: "legacy! extra_ids add_prefix_space!",
        spacing: Spacing::BeforeRun,
        ..PLAIN
    },
    Family {
        name: "xlm_prophetnet",
        numbering: Numbering::Fairseq(12),
        first: "[PAD] [CLS] [SEP] [UNK] [MASK]",
        series: Series::Unused,
        roles: "[SEP] [SEP] [UNK] [SEP] [PAD] [CLS] [MASK]",
        single: "A sep",
        pair: "A sep B sep",
        spacing: Spacing::AsSpelled,
        ..PLAIN
    },
    Family {
        name: "xlm_roberta",
        aliases: "xlmrobertaxl xmod",
        numbering: Numbering::Fairseq(1),
        first: "<s> <pad> </s> <unk>",
        spacing: Spacing::AsSpelled,
        ..LIKE_ROBERTA
    },
    Family {
        name: "xlnet",
        roles: "<s> </s> <unk> <sep> <pad> <cls> <mask>",
        extra: "<eop> <eod>",
        single: "A sep cls:2",
        pair: "A sep B:1 sep:1 cls:2",
        left_pad_type: Some(3),
        settings: "do_lower_case remove_space! keep_accents",
        spacing: Spacing::AsSpelled,
        added: Added::AllGlued,
        ..LIKE_BERT
    },
];

pub const MBART_LANGUAGES: &str = "\
    ar_AR cs_CZ de_DE en_XX es_XX et_EE fi_FI fr_XX gu_IN hi_IN it_IT ja_XX kk_KZ ko_KR lt_LT \
    lv_LV my_MM ne_NP nl_XX ro_RO ru_RU si_LK tr_TR vi_VN zh_CN af_ZA az_AZ bn_IN fa_IR he_IL \
    hr_HR id_ID ka_GE km_KH mk_MK ml_IN mn_MN mr_IN pl_PL ps_AF pt_XX sv_SE sw_KE ta_IN te_IN \
    th_TH tl_XX uk_UA ur_PK xh_ZA gl_ES sl_SI";
pub const M2M_LANGUAGES: [(&str, &str); 2] =
    [("m2m100", M2M100), ("wmt21", "en ha is ja cs ru zh de")];
const M2M100: &str = "\
    af am ar ast az ba be bg bn br bs ca ceb cs cy da de el en es et fa ff fi fr fy ga gd gl gu \
    ha he hi hr ht hu hy id ig ilo is it ja jv ka kk km kn ko lb lg ln lo lt lv mg mk ml mn mr \
    ms my ne nl no ns oc or pa pl ps pt ro ru sd si sk sl so sq sr ss su sv sw ta th tl tn tr uk \
    ur uz vi wo xh yi yo zh zu";
pub const SPEECH_LANGUAGES: [(&str, &str); 1] = [("mustc", "pt fr ru nl ro it es de")];
