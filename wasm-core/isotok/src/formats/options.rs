//! The options of `load`.

use serde_json::Value;

use super::new_tokens::NewToken;
use super::sentencepiece::{FAMILIES, Family};
use crate::base::error::{Result, printable};
use crate::base::json::{Fields, typed};
use crate::definition::patterns;
use crate::definition::stages::ClipCleanUp;

const CLEAN_UPS: [(&str, ClipCleanUp); 4] = [
    ("openai", ClipCleanUp::OpenAi),
    ("whitespace", ClipCleanUp::Whitespace),
    ("whitespace_underscore", ClipCleanUp::WhitespaceUnderscore),
    ("canonicalize", ClipCleanUp::Canonicalize),
];

/// The options that a configuration can hold too.
const SETTINGS: [&str; 17] = [
    "src_lang",
    "tgt_lang",
    "side",
    "legacy",
    "extra_ids",
    "do_lower_case",
    "remove_space",
    "keep_accents",
    "split_by_punct",
    "strip_accents",
    "tokenize_chinese_chars",
    "add_prefix_space",
    "add_bos_token",
    "add_eos_token",
    "language",
    "task",
    "predict_timestamps",
];

pub struct Options {
    /// Of the files, in order, and fit for messages.
    pub names: Vec<String>,
    /// The second file was given as `vocab`.
    pub has_vocab: bool,
    pub family: Option<Family>,
    /// Where there is a `.model` file too, read the `tokenizer.json`.
    pub prefers_json: bool,
    /// Those of `SETTINGS`.
    pub settings: Fields,
    /// A regular expression, as tiktoken reads it.
    pub pattern: Option<String>,
    pub clean: Option<ClipCleanUp>,
    pub num_merges: Option<u32>,
    pub special_tokens: Vec<(String, u32)>,
    /// What `with_special_tokens` and `with_tokens` added.
    pub new_tokens: Vec<NewToken>,
    /// For `compat`: overrides `clean_up_tokenization_spaces`.
    pub clean_up: Option<bool>,
    /// For tests: use no tuned loop, cache or shortcut.
    pub general_loop: bool,
}

impl Options {
    pub fn read(fields: &mut Fields, new_tokens: Vec<NewToken>) -> Result<Self> {
        let names = fields.need::<Vec<_>>("names")?.into_iter();
        let special_tokens = fields.take::<Fields>("special_tokens")?.unwrap_or_default().0;
        Ok(Self {
            names: names
                .map(|name| Ok(printable(&typed::<String>(name, "a file's name")?, 200)))
                .collect::<Result<_>>()?,
            has_vocab: fields.flag("has_vocab", false)?,
            family: fields
                .choice("family", &FAMILIES.each_ref().map(|row| (row.name, row)))?
                .copied(),
            settings: Fields(
                SETTINGS
                    .into_iter()
                    .filter_map(|name| Some((name.into(), fields.value(name)?)))
                    .collect(),
            ),
            prefers_json: fields.choice("prefer", &[("tokenizer.json", ())])?.is_some(),
            clean_up: fields.take("clean_up")?,
            pattern: read_pattern(fields)?,
            clean: fields.choice("clean", &CLEAN_UPS)?,
            new_tokens,
            general_loop: fields.flag("general_loop", false)?,
            num_merges: fields.take("num_merges")?,
            special_tokens: special_tokens
                .into_iter()
                .map(|(name, id)| Ok((name, typed(id, "a special token's id")?)))
                .collect::<Result<_>>()?,
        })
    }
}

/// A name's pattern, or else the regular expression itself.
pub fn read_pattern(fields: &mut Fields) -> Result<Option<String>> {
    let is_name =
        |text: &str| text.chars().all(|it| it.is_ascii_alphanumeric() || "_-".contains(it));
    match fields.0.get("pattern").and_then(Value::as_str) {
        Some(text) if !is_name(text) => fields.take("pattern"),
        _ => Ok(fields.choice("pattern", &patterns::NAMED)?.map(Into::into)),
    }
}
