//! What the key `tokenizer.ggml.pre` names: a list of split patterns, each of which splits the
//! pieces of the one before it. The names and patterns are those of llama.cpp 9222 (MIT).
//!
//! The patterns are written as llama.cpp runs them, which is not always as it spells them. Its
//! engine takes `\p{Lu}` and `\p{Ll}` for any letter, and has no `~` in `\p{S}`. It reads all
//! whitespace beyond ASCII as a vertical tab, so no range holds any.

use crate::definition::patterns::{
    DEEPSEEK, GGUF_DEEPSEEK, GGUF_LLAMA3, GGUF_O200K, GGUF_QWEN2, GGUF_TEKKEN, GPT2,
};

#[derive(Clone, Copy)]
pub struct Pre {
    /// With spaces between.
    pub names: &'static str,
    /// The method `patterns` fills in their `MACROS`.
    pub patterns: &'static [&'static str],
    pub ignore_merges: bool,
    /// The defaults of `add_bos_token` and `add_sep_token`.
    pub adds_bos: bool,
    pub adds_sep: bool,
    pub spelling: Spelling,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Spelling {
    /// In GPT-2's alphabet.
    Bytes,
    /// As text, with `▁` for a space. With `whole_newlines`, a run of newlines that is a token
    /// takes its id, whatever the merges would give.
    Characters { whole_newlines: bool },
}

pub const PLAIN: Pre = Pre {
    names: "",
    patterns: &[GPT2],
    ignore_merges: false,
    adds_bos: false,
    adds_sep: false,
    spelling: Spelling::Bytes,
};

pub const DIGIT: &str = r"\p{N}";
const NO_PUNCTUATION: &str = r" ?[^(\s|.,!?…。，、।۔،)]+";
/// Cuts after each group of three digits, counted from the right, but not before a number.
const THOUSANDS: &str = r"\P{N}*\p{N}{1,3}(?=(?:\p{N}{3})*(?!\p{N}))|\P{N}+";
const DEEPSEEK_CJK: &str = "[[\u{800}-\u{9fa5}\u{ac00}-\u{d7ff}]&&\\S]+";
const CASED_LETTERS: &str = "\
    A-Za-z\u{b5}\u{c0}-\u{d6}\u{d8}-\u{f6}\u{f8}-\u{1ba}\u{1bc}-\u{1bf}\u{1c4}-\u{293}\
    \u{295}-\u{2af}\u{370}-\u{373}\u{376}\u{377}\u{37b}-\u{37d}\u{37f}\u{386}\u{388}-\u{38a}\
    \u{38c}\u{38e}-\u{3a1}\u{3a3}-\u{3f5}\u{3f7}-\u{481}\u{48a}-\u{52f}\u{531}-\u{556}\
    \u{10a0}-\u{10c5}\u{13a0}-\u{13f5}\u{13f8}-\u{13fd}\u{1c90}-\u{1cba}\u{1cbd}-\u{1cbf}\
    \u{1d00}-\u{1d2b}\u{1d6b}-\u{1d77}\u{1d79}-\u{1d9a}\u{1e00}-\u{1f15}\u{1f18}-\u{1f1d}\
    \u{1f20}-\u{1f45}\u{1f48}-\u{1f4d}\u{1f50}-\u{1f57}\u{1f59}\u{1f5b}\u{1f5d}\u{1f5f}-\u{1f7d}\
    \u{1f80}-\u{1fb4}\u{1fb6}-\u{1fbc}\u{1fbe}\u{1fc2}-\u{1fc4}\u{1fc6}-\u{1fcc}\u{1fd0}-\u{1fd3}\
    \u{1fd6}-\u{1fdb}\u{1fe0}-\u{1fec}\u{1ff2}-\u{1ff4}\u{1ff6}-\u{1ffc}\u{2102}\u{2107}\
    \u{210a}-\u{2113}\u{2115}\u{2119}-\u{211d}\u{2124}\u{2126}\u{2128}\u{212a}-\u{212d}\
    \u{212f}-\u{2134}\u{2139}\u{213c}-\u{213f}\u{2145}-\u{2149}\u{214e}\u{2183}\u{2184}\
    \u{2c00}-\u{2c7b}\u{2c7e}-\u{2ce4}\u{2ceb}-\u{2cee}\u{2cf2}\u{2cf3}\u{a640}-\u{a66d}\
    \u{a680}-\u{a69b}\u{a722}-\u{a76f}\u{a771}-\u{a787}\u{a78b}-\u{a78e}\u{ab70}-\u{abbf}\
    \u{fb00}-\u{fb06}\u{fb13}-\u{fb17}\u{ff21}-\u{ff3a}\u{ff41}-\u{ff5a}\u{10400}-\u{1044f}\
    \u{104b0}-\u{104d3}\u{104d8}-\u{104fb}\u{10c80}-\u{10cb2}\u{10cc0}-\u{10cf2}\
    \u{118a0}-\u{118df}\u{1e900}-\u{1e943}";
const UNSPACED_SCRIPTS: &str = "\
    \u{4e00}-\u{9fff}\u{3400}-\u{4dbf}\u{8c48}-\u{faff}\u{3040}-\u{309f}\u{30a0}-\u{30ff}\
    \u{ff65}-\u{ff9f}\u{2f00}-\u{2fdf}\u{e40}-\u{e7f}\u{e80}-\u{eff}\u{1780}-\u{17ff}\
    \u{1000}-\u{109f}\u{aa60}-\u{aa7f}\u{a9e0}-\u{a9ff}\u{ac00}-\u{d7af}\u{1100}-\u{11ff}";
const HAN: &str = "\u{3400}-\u{4dbf}\u{4e00}-\u{9fff}\u{f900}-\u{faff}\u{20000}-\u{2a6df}\
    \u{2a700}-\u{2ebef}\u{2f800}-\u{2fa1f}";

const MACROS: [(&str, &str); 7] = [
    ("{contraction}", "(?:'[sStTmMdD]|'[rRvV][eE]|'[lL][lL])"),
    ("{prefix}", r"[^\r\n\p{L}\p{N}]?"),
    ("{symbols}", r" ?[^\s\p{L}\p{N}]+"),
    ("{spaces}", r"\s*[\r\n]+|\s+(?!\S)|\s+"),
    ("{cased}", CASED_LETTERS),
    ("{unspaced}", UNSPACED_SCRIPTS),
    ("{han}", HAN),
];

#[rustfmt::skip]
const TABLE: &[Pre] = &[
    Pre {
        names: "gpt-2 phi-2 jina-es jina-de gigachat jina-v2-es jina-v2-de a.x-4.0 mellum modern-bert \
            mpt olmo jais trillion granite-docling exaone4",
        ..PLAIN
    },
    Pre { names: "jina-v1-en jina-v2-code roberta-bpe", adds_sep: true, ..PLAIN },
    Pre { names: "starcoder refact command-r smollm codeshell exaone minerva-7b",
        patterns: &[DIGIT, GPT2], ..PLAIN },
    Pre { names: "llama3 llama-v3 llama-bpe falcon3 falcon-h1 pixtral midm-2.0 lfm2 jina-v5-nano",
        patterns: &[GGUF_LLAMA3], ignore_merges: true, adds_bos: true, ..PLAIN },
    Pre { names: "dbrx smaug-bpe glm4 chatglm-bpe", patterns: &[GGUF_LLAMA3], ..PLAIN },
    Pre {
        names: "qwen2 deepseek-r1-qwen kormo f2llmv2 megrez stablelm2 hunyuan solar-open grok-2 \
            bailingmoe bailingmoe2 llada-moe",
        patterns: &[GGUF_QWEN2],
        ..PLAIN
    },
    Pre { names: "gpt-4o llama4 kanana2 minimax-m2", patterns: &[GGUF_O200K], ..PLAIN },
    Pre { names: "tekken", patterns: &[GGUF_TEKKEN], ignore_merges: true, adds_bos: true, ..PLAIN },
    Pre { names: "deepseek-v3 hunyuan-dense joyai-llm",
        patterns: &[DEEPSEEK[0], DEEPSEEK[1], GGUF_DEEPSEEK], ..PLAIN },
    Pre { names: "afmoe", patterns: &[THOUSANDS, "[{unspaced}]+", GGUF_DEEPSEEK], ..PLAIN },
    Pre { names: "deepseek-llm", patterns: &[
        r"[\r\n]", r"\s?[{cased}]+", r"\s?[!-/:-~！-／：-～‘-‟、。]+", r"\s+\z", DEEPSEEK_CJK, r"\p{N}+",
    ], ..PLAIN },
    Pre { names: "deepseek-coder",
        patterns: &[r"[\r\n]", r"\s?\p{L}+", r"\s?\p{P}+", DEEPSEEK_CJK, DIGIT], ..PLAIN },
    Pre { names: "falcon", patterns: &[r"[\p{P}$+<=>^~|`]+", GPT2, "[0-9]{3}"], ..PLAIN },
    Pre { names: "poro-chat bloom gpt3-finnish", patterns: &[NO_PUNCTUATION], ..PLAIN },
    Pre { names: "viking", patterns: &[NO_PUNCTUATION, DIGIT], ..PLAIN },
    Pre { names: "superbpe", patterns: &[r"\p{N}+", "(?=(?:[0-9]{3})+(?![0-9]))"], ..PLAIN },
    Pre { names: "chameleon", adds_bos: true, patterns: &[
        "<sentinel:[0-9]+>", "IMGIMG[A-I]{1,4}Z", r"[\t\n]|    |  ", DIGIT, r"[\p{P}!-/:-@\[-`{-~]", GPT2,
    ], ..PLAIN },
    Pre { names: "qwen35", patterns: &[
        r"{contraction}|{prefix}[\p{L}\p{M}]+|\p{N}| ?[^\s\p{L}\p{M}\p{N}]+[\r\n]*|{spaces}",
    ], ..PLAIN },
    Pre { names: "seed-coder", patterns: &[r"{contraction}|{prefix}\p{L}+|\p{N}|{symbols}|{spaces}"], ..PLAIN },
    Pre { names: "exaone-moe", patterns: &[
        r"{contraction}|{prefix}(?:\p{L}\p{M}*(?: \p{L}\p{M}*)*)+|\p{N}|{symbols}[\r\n/]?|{spaces}",
    ], ..PLAIN },
    Pre { names: "jais-2", patterns: &[concat!(
        r"{contraction}|{prefix}\p{L}+|\p{N}{1,3}|{symbols}[\r\n]*|\s*[\r\n]+|",
        r"(?:\s{512}|\s{256}|\s{128}|\s{64}|\s{32}|\s{16}|\s{8}|\s{4}|\s{1,2})(?!\S)|\s",
    )], ..PLAIN },
    Pre { names: "tiny_aya", patterns: &[
        THOUSANDS, r"{prefix}[\p{L}\p{M}]+{contraction}?|\p{N}{1,3}|{symbols}[\r\n/]*|{spaces}",
    ], ..PLAIN },
    Pre { names: "youtu", ignore_merges: true, patterns: &[
        "[가-힣ㄱ-ㆎ]+|[！…“”‘’—：；，、-〿︰-﹏]+|[ㄅ-ㄯ]+|[一-龥\u{3040}-ヿ]+",
        r"{prefix}[\p{L}\p{M}]+{contraction}?|\p{N}|{symbols}[\r\n/]*|{spaces}",
    ], ..PLAIN },
    Pre { names: "kimi-k2", patterns: &[
        r"[{han}]+|{prefix}[\p{L}&&[^{han}]]+{contraction}?|\p{N}{1,3}|{symbols}[\r\n]*|{spaces}",
    ], ..PLAIN },
    Pre { names: "gemma4", patterns: &[r"\n+"], adds_bos: true,
        spelling: Spelling::Characters { whole_newlines: true }, ..PLAIN },
    Pre { names: "sarvam-moe", patterns: &[r"\n+"],
        spelling: Spelling::Characters { whole_newlines: false }, ..PLAIN },
];

impl Pre {
    /// "default" is not among them, since that list splits nearly every text wrongly.
    pub fn named(name: &str) -> Option<Self> {
        TABLE.iter().find(|pre| pre.names.split(' ').any(|known| known == name)).copied()
    }

    pub fn patterns(&self) -> Vec<String> {
        let filled = |pattern: &&str| {
            MACROS.iter().fold(pattern.to_string(), |text, (name, part)| text.replace(name, part))
        };
        self.patterns.iter().map(filled).collect()
    }
}
