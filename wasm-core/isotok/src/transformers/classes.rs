//! The one table of the tokenizer classes of transformers 4.57.6. A class that is not here does
//! nothing on top of its files.

use super::families::{self, Family};

/// What a class's fast form does with its settings.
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
    /// As `Language`, with tokens such as `__eng__`. The target side starts with the end marker.
    Seamless,
    /// Kimi's own class, around a `.tiktoken` file.
    Kimi,
    /// Wav2Vec2's: each character is a token of a `vocab.json`.
    Letters,
    /// ByT5's: each byte is a token.
    Bytes,
    /// It splits words with this Python package.
    Needs(&'static str),
}

#[derive(Clone, Copy)]
pub struct Class {
    /// Of classes and model types, in lower case and without "Tokenizer", with spaces between.
    pub names: &'static str,
    pub rules: Rules,
    /// By `Role`, the token that it names without being told: bos, eos, unk, sep, pad, cls and mask.
    pub roles: [&'static str; 7],
    /// Its own mask swallows the whitespace before it.
    pub mask_strips: bool,
    pub pads_left: bool,
    /// It returns `token_type_ids`, if the template has any.
    pub has_types: bool,
    /// From a `vocab.txt` it makes other stages than BERT does.
    pub needs_json: bool,
    /// What its slow form does around a SentencePiece model.
    pub family: Option<&'static Family>,
}

pub const GENERIC: Class = Class {
    names: "",
    rules: Rules::None,
    roles: [""; 7],
    mask_strips: false,
    pads_left: false,
    has_types: true,
    needs_json: false,
    family: None,
};

const UNTYPED: Class = Class { has_types: false, ..GENERIC };
const MASKED: Class = Class { mask_strips: true, ..GENERIC };
const END: &str = "<|endoftext|>";
const LIKE_GPT2: Class = Class { roles: [END, END, END, "", "", "", ""], ..UNTYPED };
const LIKE_ROBERTA: Class = Class {
    mask_strips: true,
    roles: ["<s>", "</s>", "<unk>", "</s>", "<pad>", "<s>", "<mask>"],
    ..UNTYPED
};

const BERT: Class = Class {
    names: "bert convbert electra layoutlm lxmert mobilebert squeezebert realm \
            dprquestionencoder dprcontextencoder align bark blip bros chineseclip dpr ernie \
            git groundingdino megatronbert mmgroundingdino nezha qdqbert tvp vilt visualbert",
    rules: Rules::Bert { sets_chinese: true },
    roles: ["", "", "[UNK]", "[SEP]", "[PAD]", "[CLS]", "[MASK]"],
    ..GENERIC
};

const LLAMA: Class = Class {
    names: "llama arcee aria chameleon colpali deepseekv2 deepseekv3 deepseekvl \
            deepseekvlhybrid diffllama ernie45 ernie45moe idefics idefics2 idefics3 jamba \
            janus jetmoe llama4 llama4text llava llavanext llavanextvideo llavaonevision \
            ministral mistral mistral3 mixtral mllama paligemma persimmon phi3 phimoe \
            videollava vipllava zamba zamba2",
    rules: Rules::Llama,
    family: Some(&families::LLAMA),
    roles: ["<s>", "</s>", "<unk>", "", "", "", ""],
    pads_left: true,
    ..UNTYPED
};

const GEMMA: Class = Class {
    names: "gemma gemma2 gemma3 gemma3text gemma3n gemma3ntext recurrentgemma shieldgemma2 \
            siglip2 t5gemma",
    rules: Rules::Markers { adds_bos: true },
    roles: ["<bos>", "<eos>", "<unk>", "", "<pad>", "", ""],
    family: Some(&families::GEMMA),
    ..LLAMA
};

#[rustfmt::skip]
const CLASSES: &[Class] = &[
    BERT,
    Class { names: "distilbert retribert dprreader", has_types: false, ..BERT },
    Class { names: "layoutlmv2 splinter", rules: Rules::Bert { sets_chinese: false },
        needs_json: true, ..BERT },
    Class { names: "funnel", needs_json: true,
        roles: ["<s>", "</s>", "<unk>", "<sep>", "<pad>", "<cls>", "<mask>"], ..BERT },
    Class { names: "mpnet", rules: Rules::Mpnet, mask_strips: true,
        roles: ["<s>", "</s>", "[UNK]", "</s>", "<pad>", "<s>", "<mask>"], ..UNTYPED },
    Class { names: "roformer", rules: Rules::Needs("rjieba"), ..BERT },
    Class { names: "cpm", rules: Rules::Needs("rjieba"), ..GENERIC },
    Class { names: "bertjapanese", rules: Rules::Needs("fugashi"), ..BERT },
    LLAMA,
    Class { names: "codellama", rules: Rules::Markers { adds_bos: true }, family: None, ..LLAMA },
    GEMMA,
    Class { names: "cohere ayavision cohere2", rules: Rules::Cohere, family: None,
        roles: ["<BOS_TOKEN>", "<|END_OF_TURN_TOKEN|>", "<UNK>", "", "", "", ""], ..LLAMA },
    Class { names: "gptneox falconmamba mamba mamba2 mpt olmo olmo2 olmoe rwkv stablelm xlstm",
        rules: Rules::Markers { adds_bos: false }, ..LIKE_GPT2 },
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
        roles: ["", END, END, "", END, "", ""],
        ..UNTYPED
    },
    Class { names: "whisper", rules: Rules::Whisper, ..LIKE_GPT2 },
    Class {
        names: "roberta bart longformer led mvp layoutlmv3 bridgetower clap data2vectext ibert \
            lilt mega mra robertaprelayernorm",
        rules: Rules::Roberta,
        ..LIKE_ROBERTA
    },
    Class { names: "deberta", rules: Rules::Deberta,
        roles: ["[CLS]", "[SEP]", "[UNK]", "[SEP]", "[PAD]", "[CLS]", "[MASK]"], ..GENERIC },
    Class { names: "blenderbot layoutxlm", ..LIKE_ROBERTA },
    Class { names: "xglm", roles: ["<s>", "</s>", "<unk>", "</s>", "<pad>", "<s>", ""], ..UNTYPED },
    Class { names: "seamlessm4t seamlessm4tv2", rules: Rules::Seamless,
        roles: ["<s>", "</s>", "<unk>", "</s>", "<pad>", "<s>", ""], ..UNTYPED },
    Class { names: "tiktoken", rules: Rules::Kimi, ..UNTYPED },
    Class { names: "wav2vec2ctc wav2vec2 wav2vec2bert wav2vec2conformer data2vecaudio hubert",
        rules: Rules::Letters, roles: ["<s>", "</s>", "<unk>", "", "<pad>", "", ""], ..UNTYPED },
    Class { names: "byt5", rules: Rules::Bytes, ..UNTYPED },
    Class { names: "herbert", roles: ["", "", "<unk>", "</s>", "<pad>", "<s>", "<mask>"],
        ..GENERIC },
    Class { names: "openaigpt", roles: ["", "", "<unk>", "", "", "", ""], ..UNTYPED },
    Class { names: "udop", roles: ["", "</s>", "<unk>", "</s>", "<pad>", "", ""], ..UNTYPED },
    Class { names: "fnet", mask_strips: true,
        roles: ["", "", "<unk>", "[SEP]", "<pad>", "[CLS]", "[MASK]"], ..GENERIC },
    Class { names: "rembert", mask_strips: true,
        roles: ["[CLS]", "[SEP]", "<unk>", "[SEP]", "<pad>", "[CLS]", "[MASK]"], ..GENERIC },
    Class { names: "bloom", rules: Rules::Bloom,
        roles: ["<s>", "</s>", "<unk>", "", "<pad>", "", ""], ..UNTYPED },
    Class { names: "t5 mt5 longt5 musicgen musicgenmelody pix2struct switchtransformers umt5",
        rules: Rules::T5, family: Some(&families::T5),
        roles: ["", "</s>", "<unk>", "", "<pad>", "", ""], ..UNTYPED },
    Class { names: "mbart", rules: Rules::Language { default: "en_XX", is_first: false },
        ..LIKE_ROBERTA },
    Class { names: "mbart50", rules: Rules::Language { default: "en_XX", is_first: true },
        roles: ["", "</s>", "<unk>", "</s>", "<pad>", "<s>", "<mask>"],
        family: Some(&families::MBART50), ..LIKE_ROBERTA },
    Class { names: "nllb nllbmoe", rules: Rules::Language { default: "eng_Latn", is_first: true },
        ..LIKE_ROBERTA },
    Class { names: "albert nystromformer yoso",
        roles: ["[CLS]", "[SEP]", "<unk>", "[SEP]", "<pad>", "[CLS]", "[MASK]"],
        family: Some(&families::ALBERT), ..MASKED },
    Class { names: "barthez", roles: LIKE_ROBERTA.roles, family: Some(&families::BARTHEZ),
        ..MASKED },
    Class { names: "bertgeneration", roles: ["<s>", "</s>", "<unk>", "<::::>", "<pad>", "", ""],
        family: Some(&families::BERT_GENERATION), ..GENERIC },
    Class { names: "bigbird", roles: ["<s>", "</s>", "<unk>", "[SEP]", "<pad>", "[CLS]", "[MASK]"],
        family: Some(&families::BIG_BIRD), ..MASKED },
    Class { names: "camembert", roles: LIKE_ROBERTA.roles, family: Some(&families::CAMEMBERT),
        ..MASKED },
    Class { names: "debertav2",
        roles: ["[CLS]", "[SEP]", "[UNK]", "[SEP]", "[PAD]", "[CLS]", "[MASK]"],
        family: Some(&families::DEBERTA_V2), ..GENERIC },
    Class { names: "m2m100", roles: ["<s>", "</s>", "<unk>", "</s>", "<pad>", "", ""],
        family: Some(&families::M2M_100), ..GENERIC },
    Class { names: "marian", roles: ["", "</s>", "<unk>", "", "<pad>", "", ""],
        family: Some(&families::MARIAN), ..GENERIC },
    Class { names: "pegasus pegasusx", roles: ["", "</s>", "<unk>", "", "<pad>", "", "<mask_2>"],
        family: Some(&families::PEGASUS), ..GENERIC },
    Class { names: "reformer", roles: ["", "</s>", "<unk>", "", "", "", ""],
        family: Some(&families::REFORMER), ..GENERIC },
    Class { names: "speechtotext speech2text", roles: ["<s>", "</s>", "<unk>", "", "<pad>", "", ""],
        family: Some(&families::SPEECH_TO_TEXT), ..GENERIC },
    Class { names: "xlmprophetnet",
        roles: ["[SEP]", "[SEP]", "[UNK]", "[SEP]", "[PAD]", "[CLS]", "[MASK]"],
        family: Some(&families::XLM_PROPHETNET), ..GENERIC },
    Class { names: "xlmroberta xlmrobertaxl xmod", roles: LIKE_ROBERTA.roles,
        family: Some(&families::XLM_ROBERTA), ..MASKED },
    Class { names: "xlnet", roles: ["<s>", "</s>", "<unk>", "<sep>", "<pad>", "<cls>", "<mask>"],
        family: Some(&families::XLNET), pads_left: true, ..MASKED },
];

/// A name as `Class::names` has it.
pub fn stem(written: &str) -> String {
    let stem = written.trim_end_matches("Fast").trim_end_matches("Tokenizer");
    stem.replace(['-', '_'], "").to_ascii_lowercase()
}

impl Class {
    /// By the name of a tokenizer's class, such as "T5TokenizerFast", or of a model's type.
    pub fn named(written: &str) -> &'static Self {
        let stem = stem(written);
        CLASSES.iter().find(|class| class.names.split(' ').any(|it| it == stem)).unwrap_or(&GENERIC)
    }
}

impl Family {
    pub fn all() -> impl Iterator<Item = &'static Self> {
        CLASSES.iter().filter_map(|class| class.family)
    }
}
