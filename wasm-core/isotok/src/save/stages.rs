//! Writes the stages of a `tokenizer.json`. For one that no such file has, it writes the nearest.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

use crate::base::limits::Work;
use crate::base::regex::{Dialect, Pattern};
use crate::definition::Definition;
use crate::definition::model::Model;
use crate::definition::patterns::{CLIP, for_oniguruma};
use crate::definition::sentencepiece::{ModelFile, NormalizerSpec};
use crate::definition::stages::{
    Behavior, Bert, ClipCleanUp, Decoder, Form, Metaspace, Normalizer, PreTokenizer, PrependScheme,
};
use crate::formats::tokenizer_json::BEHAVIORS;

pub fn sequence(key: &str, mut stages: Vec<Value>) -> Value {
    match stages.len() {
        0 | 1 => stages.pop().unwrap_or_default(),
        _ => json!({ "type": "Sequence", key: stages }),
    }
}

fn named(kind: &str) -> Value {
    json!({ "type": kind })
}

fn pattern(pattern: &Pattern) -> Value {
    match pattern {
        Pattern::String(text) => json!({ "String": text }),
        // Loading paid for parsing it. If it has no such spelling, only isotok reads it rightly.
        Pattern::Regex(regex, Dialect::Tiktoken)
            if let Ok(respelled) = for_oniguruma(regex, &mut Work::paid()) =>
        {
            json!({ "Regex": respelled })
        }
        Pattern::Regex(regex, _) => json!({ "Regex": regex }),
    }
}

fn replace(pattern: Value, content: &str) -> Value {
    json!({ "type": "Replace", "pattern": pattern, "content": content })
}

fn replace_matches(regex: &str, content: &str) -> Value {
    replace(json!({ "Regex": regex }), content)
}

fn sentencepiece(definition: &Definition) -> Option<&ModelFile> {
    if let Model::SentencePiece(model) = &definition.model { Some(&model.file) } else { None }
}

pub fn normalizer(definition: &Definition) -> Value {
    let mut stages = Vec::new();
    definition.normalizers.iter().for_each(|stage| add_normalizer(stage, &mut stages));
    for stage in &definition.pre_tokenizers {
        if let PreTokenizer::Normalize(stage) = stage {
            add_normalizer(stage, &mut stages);
        }
    }
    sentencepiece(definition).into_iter().for_each(|it| add_rules(&it.normalizer, &mut stages));
    sequence("normalizers", stages)
}

fn add_rules(NormalizerSpec { charsmap, spaces }: &NormalizerSpec, stages: &mut Vec<Value>) {
    if !charsmap.is_empty() {
        add_normalizer(&Normalizer::Precompiled(charsmap.clone()), stages);
    }
    if spaces.remove_extra {
        stages.extend([replace_matches(" +", " "), replace_matches(r"\A | \z", "")]);
    }
    stages.extend(spaces.add_dummy.then(|| json!({ "type": "Prepend", "prepend": " " })));
    stages.extend(spaces.escape.then(|| replace(json!({ "String": " " }), "▁")));
}

fn add_normalizer(stage: &Normalizer, stages: &mut Vec<Value>) {
    let json = match stage {
        Normalizer::Form(Form::Nfc) => named("NFC"),
        Normalizer::Form(Form::Nfd) => named("NFD"),
        Normalizer::Form(Form::Nfkc) => named("NFKC"),
        Normalizer::Form(Form::Nfkd) => named("NFKD"),
        Normalizer::Lowercase => named("Lowercase"),
        Normalizer::StripAccents => named("StripAccents"),
        Normalizer::Nmt => named("Nmt"),
        Normalizer::ByteLevel => named("ByteLevel"),
        Normalizer::Strip { left, right } => {
            json!({ "type": "Strip", "strip_left": left, "strip_right": right })
        }
        Normalizer::Bert(bert) => json!({
            "type": "BertNormalizer",
            "clean_text": bert.clean_text,
            "handle_chinese_chars": bert.handle_chinese_chars,
            "strip_accents": bert.strip_accents,
            "lowercase": bert.lowercase,
        }),
        Normalizer::Prepend(text) => json!({ "type": "Prepend", "prepend": text }),
        Normalizer::Precompiled(charsmap) => {
            json!({ "type": "Precompiled", "precompiled_charsmap": STANDARD.encode(charsmap.to_blob()) })
        }
        Normalizer::Replace { pattern: from, content } => replace(pattern(from), content),
        &Normalizer::Clip(mode) => return add_clean_up(mode, stages),
        Normalizer::SentencePiece(rules) => return add_rules(rules, stages),
        Normalizer::LlamaCppBert => {
            let bert = Bert {
                clean_text: true,
                handle_chinese_chars: true,
                strip_accents: None,
                lowercase: true,
            };
            add_normalizer(&Normalizer::Bert(bert), stages);
            replace_matches(r"(?=[\p{P}!-/:-@\[-`{-~])|(?<=[\p{P}!-/:-@\[-`{-~])", " ")
        }
        // Only slow classes have these, and they are saved as their own files.
        Normalizer::Insert(_) | Normalizer::Uppercase | Normalizer::Albert(_) => return,
    };
    stages.push(json);
}

/// Without the repairs of ftfy and without HTML entities, as in CLIP's published `tokenizer.json`.
fn add_clean_up(mode: ClipCleanUp, stages: &mut Vec<Value>) {
    use ClipCleanUp::{Canonicalize, OpenAi, WhitespaceUnderscore};
    stages.push(named("NFC"));
    stages.extend(
        matches!(mode, WhitespaceUnderscore | Canonicalize).then(|| replace_matches("_", " ")),
    );
    stages.extend((mode == Canonicalize).then(|| replace_matches(r"[!-/:-@\[-`{-~]", "")));
    stages.push(replace_matches(r"\s+", " "));
    stages.extend(matches!(mode, OpenAi | Canonicalize).then(|| named("Lowercase")));
}

fn behavior(behavior: Behavior) -> Option<&'static str> {
    BEHAVIORS.iter().find(|row| row.1 == behavior).map(|row| row.0)
}

fn split(pattern: Value, how: Behavior, invert: bool) -> Value {
    json!({ "type": "Split", "pattern": pattern, "behavior": behavior(how), "invert": invert })
}

fn byte_level(add_prefix_space: bool, use_regex: bool) -> Value {
    json!({
        "type": "ByteLevel", "add_prefix_space": add_prefix_space, "trim_offsets": true,
        "use_regex": use_regex,
    })
}

fn metaspace(Metaspace { replacement, prepend, split }: Metaspace) -> Value {
    let scheme = match prepend {
        PrependScheme::Always => "always",
        PrependScheme::First => "first",
        PrependScheme::Never => "never",
    };
    json!({ "type": "Metaspace", "replacement": replacement, "prepend_scheme": scheme, "split": split })
}

pub fn pre_tokenizer(definition: &Definition) -> Value {
    let write = |stage: &PreTokenizer| {
        Some(match *stage {
            PreTokenizer::ByteLevel { add_prefix_space, use_regex } => {
                byte_level(add_prefix_space, use_regex)
            }
            PreTokenizer::Split { pattern: ref at, behavior, invert } => {
                split(pattern(at), behavior, invert)
            }
            PreTokenizer::Digits { individual } => {
                json!({ "type": "Digits", "individual_digits": individual })
            }
            PreTokenizer::Bert => named("BertPreTokenizer"),
            PreTokenizer::Whitespace => named("Whitespace"),
            PreTokenizer::WhitespaceSplit => named("WhitespaceSplit"),
            PreTokenizer::UnicodeScripts => named("UnicodeScripts"),
            PreTokenizer::Punctuation(how) => {
                json!({ "type": "Punctuation", "behavior": behavior(how) })
            }
            PreTokenizer::FixedLength(length) => json!({ "type": "FixedLength", "length": length }),
            PreTokenizer::Metaspace(settings) => metaspace(settings),
            PreTokenizer::PrefixSpace => metaspace(Metaspace {
                replacement: ' ',
                prepend: PrependScheme::Always,
                split: false,
            }),
            PreTokenizer::Clip { .. } => split(json!({ "Regex": CLIP }), Behavior::Removed, true),
            // It is written among the normalizers.
            PreTokenizer::Normalize(_) => return None,
            // No definition that is saved as a `tokenizer.json` has these.
            PreTokenizer::MetaspacePrefix(_)
            | PreTokenizer::PythonPunctuation
            | PreTokenizer::LanguageCode => return None,
        })
    };
    sequence("pretokenizers", definition.pre_tokenizers.iter().filter_map(write).collect())
}

/// For all formats but version 1.0 of `tokenizer.json`, which keeps its own.
pub fn decoder(definition: &Definition) -> Value {
    let mut stages = Vec::new();
    for stage in &definition.decoders {
        match stage {
            Decoder::ByteLevel => stages.push(byte_level(true, true)),
            Decoder::Replace { pattern: from, content } => {
                stages.push(replace(pattern(from), content))
            }
            Decoder::WordPiece { prefix, cleanup } => {
                stages.push(json!({ "type": "WordPiece", "prefix": prefix, "cleanup": cleanup }));
            }
            Decoder::SentencePiece(rules) => {
                let dummies = u8::from(rules.file.normalizer.spaces.add_dummy);
                let strip = json!({ "type": "Strip", "content": " ", "start": dummies, "stop": 0 });
                let unescape = replace(json!({ "String": "▁" }), " ");
                stages.extend([unescape, named("ByteFallback"), named("Fuse"), strip]);
            }
            Decoder::Metaspace(settings) => stages.push(metaspace(*settings)),
            Decoder::Bpe { suffix } => {
                stages.push(json!({ "type": "BPEDecoder", "suffix": suffix }))
            }
            Decoder::Ctc { pad_token, word_delimiter, cleanup, .. } => stages.push(json!({
                "type": "CTC", "pad_token": pad_token, "word_delimiter_token": word_delimiter,
                "cleanup": cleanup,
            })),
            Decoder::ByteFallback => stages.push(named("ByteFallback")),
            Decoder::Fuse => stages.push(named("Fuse")),
            Decoder::Strip { content, start, stop } => stages
                .push(json!({ "type": "Strip", "content": content, "start": start, "stop": stop })),
            Decoder::JoinWithSpaces | Decoder::Lowercase => {}
        }
    }
    // A file without a decoder would put spaces between the tokens.
    stages.extend(definition.decoders.is_empty().then(|| named("Fuse")));
    sequence("decoders", stages)
}
