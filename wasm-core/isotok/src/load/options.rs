//! The options of `load`.

use isotok_shared::protocol::CLASS_OPTIONS;
use serde_json::{Map, Value};

use crate::base::error::Result;
use crate::base::json::{Fields, typed};
use crate::base::sort::sort_by_key;
use crate::definition::patterns;
use crate::definition::stages::ClipCleanUp;
use crate::transformers::Family;

const CLEAN_UPS: [(&str, ClipCleanUp); 4] = [
    ("openai", ClipCleanUp::OpenAi),
    ("whitespace", ClipCleanUp::Whitespace),
    ("whitespace_underscore", ClipCleanUp::WhitespaceUnderscore),
    ("canonicalize", ClipCleanUp::Canonicalize),
];

pub struct Options {
    /// The second file was given as `vocab`.
    pub has_vocab: bool,
    /// The host found the second file beside the merges, whose path it was given.
    pub has_vocab_beside: bool,
    /// An option works, or is refused, also where the class of transformers would ignore it.
    /// Tokenizers that were stored without this keep their ids.
    pub insists: bool,
    pub family: Option<&'static Family>,
    /// Where there is a `.model` file too, read the `tokenizer.json`.
    pub prefers_json: bool,
    /// The options that a class of transformers reads.
    pub settings: Map<String, Value>,
    /// A regular expression, as tiktoken reads it.
    pub pattern: Option<String>,
    pub clean: Option<ClipCleanUp>,
    pub num_merges: Option<u32>,
    pub special_tokens: Vec<(String, u32)>,
    /// For `compat`: overrides `clean_up_tokenization_spaces`.
    pub clean_up: Option<bool>,
    /// For tests: use no tuned loop, cache or shortcut.
    pub general_loop: bool,
}

impl Options {
    pub fn read(fields: &mut Fields) -> Result<Self> {
        let special_tokens = fields.take::<Fields>("special_tokens")?.unwrap_or_default().0;
        let mut families = Vec::from_iter(Family::all().map(|family| (family.name, family)));
        sort_by_key(&mut families, |family| family.0);
        let settings = CLASS_OPTIONS.iter().chain(&["side"]);
        Ok(Self {
            settings: settings
                .filter_map(|&name| Some((name.into(), fields.value(name)?)))
                .collect(),
            has_vocab: fields.flag("has_vocab", false)?,
            has_vocab_beside: fields.flag("has_vocab_beside", false)?,
            insists: fields.flag("insists", false)?,
            family: fields.choice("family", &families)?,
            prefers_json: fields.choice("prefer", &[("tokenizer.json", ())])?.is_some(),
            clean_up: fields.take("clean_up")?,
            pattern: read_pattern(fields)?,
            clean: fields.choice("clean", &CLEAN_UPS)?,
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
