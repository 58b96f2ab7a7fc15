//! The fast tokenizer classes of transformers 4.57.6 that do something on top of their files, as
//! data. Those that are not here, nor among the SentencePiece families, do nothing.

use crate::definition::added::Role::{self, *};

#[derive(Clone, Copy, PartialEq)]
pub enum Rules {
    None,
    /// The settings override BERT's normalizer. Some classes do not pass on the one for Chinese.
    Bert {
        sets_chinese: bool,
    },
    Mpnet,
    Gpt2,
    Qwen2,
    Roberta,
    Deberta,
    Whisper,
    /// `add_bos_token` and `add_eos_token` make the template. This is the first one's default.
    Markers {
        adds_bos: bool,
    },
    /// As `Markers`. With `add_prefix_space`, the stages are made anew.
    Llama,
    /// As `Markers`, and as `Bloom`.
    Cohere,
    /// `add_prefix_space` also reaches into a `Sequence`.
    Bloom,
    T5,
    /// The template holds a language's token, at its start or its end.
    Language {
        default: &'static str,
        is_first: bool,
    },
    /// It splits words with this Python package.
    Needs(&'static str),
}

#[derive(Clone, Copy)]
pub struct Class {
    /// Of classes and model types, as `stem` gives them, with spaces between.
    pub names: &'static str,
    pub rules: Rules,
    /// The tokens that it names without being told.
    pub roles: &'static [(Role, &'static str)],
    /// Its own mask swallows the whitespace before it.
    pub mask_strips: bool,
    pub pads_left: bool,
    /// It returns `token_type_ids`, if the template has any.
    pub has_types: bool,
    /// From a `vocab.txt` it makes other stages than BERT does.
    pub needs_json: bool,
}

pub const GENERIC: Class = Class {
    names: "",
    rules: Rules::None,
    roles: &[],
    mask_strips: false,
    pads_left: false,
    has_types: true,
    needs_json: false,
};

const UNTYPED: Class = Class { has_types: false, ..GENERIC };
const END: &str = "<|endoftext|>";
const LIKE_GPT2: Class = Class { roles: &[(Bos, END), (Eos, END), (Unk, END)], ..UNTYPED };
pub const LIKE_ROBERTA: Class = Class {
    mask_strips: true,
    roles: &[
        (Bos, "<s>"),
        (Eos, "</s>"),
        (Unk, "<unk>"),
        (Sep, "</s>"),
        (Pad, "<pad>"),
        (Cls, "<s>"),
        (Mask, "<mask>"),
    ],
    ..UNTYPED
};

pub const BERT: Class = Class {
    names: "bert convbert electra layoutlm lxmert mobilebert squeezebert realm \
            dprquestionencoder dprcontextencoder align bark blip bros chineseclip dpr ernie \
            git groundingdino megatronbert mmgroundingdino nezha qdqbert tvp vilt visualbert",
    rules: Rules::Bert { sets_chinese: true },
    roles: &[(Unk, "[UNK]"), (Sep, "[SEP]"), (Pad, "[PAD]"), (Cls, "[CLS]"), (Mask, "[MASK]")],
    ..GENERIC
};

pub const LLAMA: Class = Class {
    names: "llama arcee aria chameleon colpali deepseekv2 deepseekv3 deepseekvl \
            deepseekvlhybrid diffllama ernie45 ernie45moe idefics idefics2 idefics3 jamba \
            janus jetmoe llama4 llama4text llava llavanext llavanextvideo llavaonevision \
            ministral mistral mistral3 mixtral mllama paligemma persimmon phi3 phimoe \
            videollava vipllava zamba zamba2",
    rules: Rules::Llama,
    roles: &[(Bos, "<s>"), (Eos, "</s>"), (Unk, "<unk>")],
    pads_left: true,
    ..UNTYPED
};

pub const GEMMA: Class = Class {
    names: "gemma gemma2 gemma3 gemma3text gemma3n gemma3ntext recurrentgemma shieldgemma2 \
            siglip2 t5gemma",
    rules: Rules::Markers { adds_bos: true },
    roles: &[(Bos, "<bos>"), (Eos, "<eos>"), (Unk, "<unk>"), (Pad, "<pad>")],
    ..LLAMA
};

pub const CLASSES: &[Class] = &[
    BERT,
    Class { names: "distilbert retribert dprreader", has_types: false, ..BERT },
    Class {
        names: "layoutlmv2 splinter",
        rules: Rules::Bert { sets_chinese: false },
        needs_json: true,
        ..BERT
    },
    Class {
        names: "funnel",
        needs_json: true,
        roles: &[
            (Bos, "<s>"),
            (Eos, "</s>"),
            (Unk, "<unk>"),
            (Sep, "<sep>"),
            (Pad, "<pad>"),
            (Cls, "<cls>"),
            (Mask, "<mask>"),
        ],
        ..BERT
    },
    Class {
        names: "mpnet",
        rules: Rules::Mpnet,
        mask_strips: true,
        roles: &[
            (Bos, "<s>"),
            (Eos, "</s>"),
            (Unk, "[UNK]"),
            (Sep, "</s>"),
            (Pad, "<pad>"),
            (Cls, "<s>"),
            (Mask, "<mask>"),
        ],
        ..UNTYPED
    },
    Class { names: "roformer", rules: Rules::Needs("rjieba"), ..BERT },
    Class { names: "cpm", rules: Rules::Needs("rjieba"), ..GENERIC },
    Class { names: "bertjapanese", rules: Rules::Needs("fugashi"), ..BERT },
    LLAMA,
    Class { names: "codellama", rules: Rules::Markers { adds_bos: true }, ..LLAMA },
    GEMMA,
    Class {
        names: "cohere ayavision cohere2",
        rules: Rules::Cohere,
        roles: &[(Bos, "<BOS_TOKEN>"), (Eos, "<|END_OF_TURN_TOKEN|>"), (Unk, "<UNK>")],
        ..LLAMA
    },
    Class {
        names: "gptneox falconmamba mamba mamba2 mpt olmo olmo2 olmoe rwkv stablelm xlstm",
        rules: Rules::Markers { adds_bos: false },
        ..LIKE_GPT2
    },
    Class {
        names: "gpt2 codegen blip2 dbrx emu3 exaone4 flexolmo gptbigcode gptneo gptj \
            instructblip instructblipvideo minimax olmo3 opt phi starcoder2",
        rules: Rules::Gpt2,
        ..LIKE_GPT2
    },
    Class {
        names: "qwen2 colqwen2 internvl qwen25omni qwen25vl qwen2audio qwen2moe qwen2vl qwen3 \
            qwen3moe qwen3next qwen3omnimoe qwen3vl qwen3vlmoe",
        rules: Rules::Qwen2,
        roles: &[(Eos, END), (Unk, END), (Pad, END)],
        ..UNTYPED
    },
    Class { names: "whisper", rules: Rules::Whisper, ..LIKE_GPT2 },
    Class {
        names: "roberta bart longformer led mvp layoutlmv3 bridgetower clap data2vectext ibert \
            lilt mega mra robertaprelayernorm",
        rules: Rules::Roberta,
        ..LIKE_ROBERTA
    },
    Class {
        names: "deberta",
        rules: Rules::Deberta,
        roles: &[
            (Bos, "[CLS]"),
            (Eos, "[SEP]"),
            (Unk, "[UNK]"),
            (Sep, "[SEP]"),
            (Pad, "[PAD]"),
            (Cls, "[CLS]"),
            (Mask, "[MASK]"),
        ],
        ..GENERIC
    },
    Class { names: "blenderbot layoutxlm", ..LIKE_ROBERTA },
    Class {
        names: "xglm seamlessm4t seamlessm4tv2",
        roles: &[
            (Bos, "<s>"),
            (Eos, "</s>"),
            (Unk, "<unk>"),
            (Sep, "</s>"),
            (Pad, "<pad>"),
            (Cls, "<s>"),
        ],
        ..UNTYPED
    },
    Class {
        names: "herbert",
        roles: &[(Unk, "<unk>"), (Sep, "</s>"), (Pad, "<pad>"), (Cls, "<s>"), (Mask, "<mask>")],
        ..GENERIC
    },
    Class { names: "openaigpt", roles: &[(Unk, "<unk>")], ..UNTYPED },
    Class {
        names: "udop",
        roles: &[(Eos, "</s>"), (Unk, "<unk>"), (Sep, "</s>"), (Pad, "<pad>")],
        ..UNTYPED
    },
    Class {
        names: "fnet",
        mask_strips: true,
        roles: &[(Unk, "<unk>"), (Sep, "[SEP]"), (Pad, "<pad>"), (Cls, "[CLS]"), (Mask, "[MASK]")],
        ..GENERIC
    },
    Class {
        names: "rembert",
        mask_strips: true,
        roles: &[
            (Bos, "[CLS]"),
            (Eos, "[SEP]"),
            (Unk, "<unk>"),
            (Sep, "[SEP]"),
            (Pad, "<pad>"),
            (Cls, "[CLS]"),
            (Mask, "[MASK]"),
        ],
        ..GENERIC
    },
    Class {
        names: "bloom",
        rules: Rules::Bloom,
        roles: &[(Bos, "<s>"), (Eos, "</s>"), (Unk, "<unk>"), (Pad, "<pad>")],
        ..UNTYPED
    },
    Class {
        names: "t5 mt5 longt5 musicgen musicgenmelody pix2struct switchtransformers umt5",
        rules: Rules::T5,
        roles: &[(Eos, "</s>"), (Unk, "<unk>"), (Pad, "<pad>")],
        ..UNTYPED
    },
    Class {
        names: "mbart",
        rules: Rules::Language { default: "en_XX", is_first: false },
        ..LIKE_ROBERTA
    },
    Class {
        names: "mbart50",
        rules: Rules::Language { default: "en_XX", is_first: true },
        ..LIKE_ROBERTA
    },
    Class {
        names: "nllb nllbmoe",
        rules: Rules::Language { default: "eng_Latn", is_first: true },
        ..LIKE_ROBERTA
    },
];
