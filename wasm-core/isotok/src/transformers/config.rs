//! Reads the files that transformers saves beside a vocabulary.

use serde_json::{Map, Value};

use super::classes::{Class, GENERIC, stem};
use super::settings::Settings;
use super::tokens::{BY_ID, ConfigTokens, LISTS};
use crate::base::error::{Result, Within, fail, quoted};
use crate::base::json::{self, Fields};
use crate::formats::file::File;

pub struct Config {
    /// There is at least one of the files.
    pub exists: bool,
    /// The tokenizer's class or else the model's type, as it is written.
    pub class_name: Option<String>,
    /// From `config.json`: the model's type, and whether a transformers before 5 wrote that file.
    pub model_type: Option<String>,
    pub is_model_before_5: bool,
    pub settings: Settings,
    pub tokens: ConfigTokens,
    /// The keys of `tokenizer_config.json` as they are written, with its lists of tokens empty.
    pub written: Map<String, Value>,
}

/// A file of settings. Its lists of tokens stay JSON until they are read one token at a time,
/// since a speech model may have 200,000. In `fields` they are empty.
#[derive(Default)]
struct SettingsFile {
    fields: Fields,
    /// The JSON of `added_tokens_decoder`.
    by_id: Option<String>,
    /// The JSON of each of `LISTS`.
    lists: [Vec<String>; 2],
}

impl SettingsFile {
    fn read(json: &str) -> Result<Self> {
        let (rest, [by_id, lists @ ..]) = json::take_members(json, &[BY_ID, LISTS[0], LISTS[1]])?;
        let mut file =
            Self { fields: parse(&rest)?, by_id: by_id.map(Into::into), ..Self::default() };
        for ((key, list), kept) in LISTS.into_iter().zip(lists).zip(&mut file.lists) {
            match list {
                Some(list) if list.starts_with('[') => kept.push(list.into()),
                Some(map) => _ = file.fields.0.insert(key.into(), json::tree(map)?),
                None => {}
            }
        }
        Ok(file)
    }
}

impl Config {
    pub const NAMES: [&str; 4] =
        ["tokenizer_config.json", "special_tokens_map.json", "added_tokens.json", "config.json"];

    /// Each file has one of `NAMES`. The caller's `options` replace the keys of their names.
    pub fn read(files: &[File], options: &Map<String, Value>) -> Result<Self> {
        let (mut main, mut older, mut model): (SettingsFile, SettingsFile, Fields) =
            Default::default();
        let mut added_tokens = None;
        for file in files {
            let json = json::without_non_finite(file.text().within(&file.name)?);
            match file.name.as_str() {
                "tokenizer_config.json" => SettingsFile::read(&json).map(|it| main = it),
                "special_tokens_map.json" => SettingsFile::read(&json).map(|it| older = it),
                "added_tokens.json" => json::entries(added_tokens.insert(json), |_, _| Ok(())),
                _ => parse(&json).map(|it| model = it),
            }
            .within(&file.name)?;
        }
        let written = main.fields.0.clone();
        let text = |key| model.0.get(key).and_then(Value::as_str);
        let major = text("transformers_version").and_then(|it| it.split('.').next()?.parse().ok());
        let is_model_before_5 = !model.0.is_empty() && major < Some(5u32);
        let model_type = text("model_type").map(String::from);
        let mut class_name = || {
            let named = main.fields.take("tokenizer_class")?.or(model.take("tokenizer_class")?);
            Ok(named.or(model.take("model_type")?))
        };
        let class_name = class_name().within(super::CONFIGURATION)?;
        // `added_tokens_decoder` replaces both of the older files.
        if !main.fields.0.contains_key(BY_ID) {
            let [additional, extra] = older.lists;
            main.lists[0].extend(additional);
            if older.fields.0.contains_key(LISTS[1]) {
                main.lists[1] = extra;
            }
            main.fields.0.extend(older.fields.0);
        }
        let settings = Settings::new(&main.fields.0, options, &model);
        let tokens = ConfigTokens::new(main.fields, main.by_id, main.lists, added_tokens);
        let exists = !files.is_empty();
        Ok(Self { exists, class_name, model_type, is_model_before_5, settings, tokens, written })
    }

    pub fn class(&self) -> &'static Class {
        self.class_name.as_deref().map_or(&GENERIC, Class::named)
    }

    /// SigLIP 2 was trained on lower case. Most of its models name Gemma's class, whose vocabulary
    /// it has, and the type of the first SigLIP.
    pub fn is_siglip2(&self) -> bool {
        match (self.class_name.as_deref().map(stem).as_deref(), self.model_type.as_deref()) {
            (Some("gemma"), model_type) => matches!(model_type, Some("siglip" | "siglip2")),
            (class, _) => class == Some("siglip2"),
        }
    }

    /// The class that reads a SentencePiece model. One without a family keeps SentencePiece's ids.
    pub fn slow_class(&self) -> Result<&'static Class> {
        let Some(name) = &self.class_name else { return Ok(&GENERIC) };
        if Class::named(name).family.is_none() {
            let cure = "give family, or load the .model file alone for SentencePiece's own ids";
            fail!(
                Vocabulary + Family,
                "the tokenizer class {} is not supported; {cure}",
                quoted(name)
            );
        }
        Ok(Class::named(name))
    }
}

/// A file's fields. A chat template that cannot be read is left out, since only chats need it.
fn parse(json: &str) -> Result<Fields> {
    Fields::parse(json, "the file").or_else(|error| {
        let mut template = "";
        let listed = json::entries(json, |key, value| {
            template = if key == "chat_template" { value } else { template };
            Ok(())
        });
        if listed.is_err() || template.is_empty() {
            return Err(error);
        }
        let (before, rest) = json.split_at(template.as_ptr().addr() - json.as_ptr().addr());
        Fields::parse(&format!("{before}null{}", &rest[template.len()..]), "the file")
    })
}
