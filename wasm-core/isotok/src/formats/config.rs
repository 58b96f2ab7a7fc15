//! The files that transformers saves beside a vocabulary: added tokens, the names of special ones,
//! and the tokenizer's class.

use serde_json::Value;

use super::file::File;
use super::{Loader, byte_level, tokens};
use crate::base::error::{Result, Within, fail, quoted};
use crate::base::json::{self, Fields, typed};
use crate::definition::Definition;
use crate::definition::added::{AddedToken, Role};
use crate::definition::patterns::QWEN2;
use crate::definition::rows::{RowOptions, Truncation};
use crate::definition::stages::{Normalizer, PreTokenizer};
use crate::definition::template::Template;
use crate::definition::vocab::Vocab;

/// The tokens that the supported classes take as special without being told.
const USUAL_SPECIALS: [&str; 6] = ["<|endoftext|>", "<s>", "</s>", "<unk>", "<pad>", "<mask>"];

const LIKE_ROBERTA: [&str; 5] = ["roberta", "bart", "longformer", "led", "mvp"];

/// A class or a model type in lower case, and without suffixes or marks.
pub fn stem(class: &str) -> String {
    let stem = class.trim_end_matches("Fast").trim_end_matches("Tokenizer");
    stem.replace(['-', '_'], "").to_ascii_lowercase()
}

/// The special tokens that a configuration names, each with its key.
pub struct Named(pub Vec<(&'static str, AddedToken)>);

impl Named {
    pub fn content(&self, role: Role) -> Option<&str> {
        self.0.iter().find(|named| named.0 == role.key()).map(|named| named.1.content.as_str())
    }

    pub fn id(&self, role: Role, vocab: &Vocab) -> Option<u32> {
        vocab.id(self.content(role)?)
    }

    pub fn has_role(&self, content: &str) -> bool {
        Role::ALL.iter().any(|&(role, _)| self.content(role) == Some(content))
    }
}

#[derive(Default)]
pub struct Config {
    pub settings: Fields,
    special_tokens_map: Fields,
    added_tokens: Fields,
    borrowed_tokens: Vec<AddedToken>,
    model: Fields,
}

impl Config {
    pub const NAMES: [&str; 4] =
        ["tokenizer_config.json", "special_tokens_map.json", "added_tokens.json", "config.json"];

    pub fn read(&mut self, file: &File) -> Result<()> {
        let part = match file.name.as_str() {
            "tokenizer_config.json" => &mut self.settings,
            "special_tokens_map.json" => &mut self.special_tokens_map,
            "added_tokens.json" => &mut self.added_tokens,
            _ => &mut self.model,
        };
        // Python writes Infinity, which is not JSON, and nothing that is read here needs it.
        let text = file.text()?.replace(": Infinity", ": null").replace(": NaN", ": null");
        *part = Fields::parse(&text, "the file")?;
        Ok(())
    }

    /// In an older folder, a slow class takes the added tokens of the `tokenizer.json` too.
    pub fn borrow_tokens(&mut self, file: &File, loader: &Loader) -> Result<()> {
        if self.settings.0.contains_key("added_tokens_decoder") {
            return Ok(());
        }
        json::entries(file.text()?, |key, list| match key {
            "added_tokens" => json::items(list, |token| {
                let token = tokens::read_added(Fields::parse(token, "a token")?, false)?;
                self.borrowed_tokens.push(token);
                loader.limits.check_entries(self.borrowed_tokens.len())
            }),
            _ => Ok(()),
        })
    }

    /// The tokenizer's class or the model's type, as it is written.
    pub fn class(&mut self) -> Result<Option<String>> {
        let named =
            self.settings.take("tokenizer_class")?.or(self.model.take("tokenizer_class")?);
        Ok(named.or(self.model.take("model_type")?))
    }

    /// `is_bare` files say nothing about splitting or templates, so there the class does.
    pub fn apply(
        mut self,
        definition: &mut Definition,
        is_bare: bool,
        loader: &Loader,
    ) -> Result<()> {
        let written = self.class()?;
        let class = written.as_deref().map(stem);
        if is_bare && class.is_some() && definition.source.format != "tiktoken" {
            // The merges' reader had to guess, and the configuration knows.
            definition.added.retain(|token| USUAL_SPECIALS.contains(&token.content.as_str()));
        }
        let named = self.add_tokens(definition)?;
        let [pad_id, bos_id, eos_id] =
            [Role::Pad, Role::Bos, Role::Eos].map(|role| named.id(role, &definition.vocab));
        definition.start_marker = definition.start_marker.or(bos_id);
        definition.end_marker = definition.end_marker.or(eos_id);
        self.apply_row_options(definition, pad_id, class.as_deref())?;
        if is_bare && let Some((class, written)) = class.as_ref().zip(written) {
            for key in ["language", "task", "predict_timestamps"] {
                if class == "whisper" && self.settings.value(key).is_some_and(|set| set != false) {
                    fail!(Vocabulary, "{key} is not supported without a tokenizer.json");
                }
            }
            let start = named.content(Role::Bos).unwrap_or("<|endoftext|>");
            let start = self.settings.flag("add_bos_token", false)?.then_some(start);
            apply_class(&written, start, definition, loader)?;
        }
        // transformers overwrites the file's setting, but only in a lone ByteLevel stage.
        if let [PreTokenizer::ByteLevel { add_prefix_space, .. }] =
            &mut definition.pre_tokenizers[..]
        {
            let default = *add_prefix_space && class.is_none();
            *add_prefix_space = self.settings.flag("add_prefix_space", default)?;
            if class.is_some_and(|class| LIKE_ROBERTA.contains(&class.as_str())) {
                let trims = self.settings.flag("trim_offsets", true)?;
                definition.trims = Vec::from_iter(trims.then_some(*add_prefix_space));
            }
        }
        Ok(())
    }

    /// Returns the special tokens, each with its role.
    pub fn add_tokens(&mut self, definition: &mut Definition) -> Result<Named> {
        let mut listed = self.listed_tokens()?;
        listed.append(&mut self.borrowed_tokens);
        listed.sort_by_key(|token| token.id);
        for token in listed {
            tokens::add_at(definition, token)?;
        }
        let named = self.named_tokens()?;
        let mut is_added = vec![false; definition.vocab.size() as usize];
        definition.added.iter().for_each(|token| is_added[token.id as usize] = true);
        let mut is_named = vec![false; is_added.len()];
        for (_, token) in &named {
            match definition.vocab.id(&token.content).map(|id| id as usize) {
                Some(id) if is_added.get(id) == Some(&true) => is_named[id] = true,
                _ if token.content.is_empty() => {}
                _ => _ = tokens::add(definition, token.clone(), definition.vocab.size())?,
            }
        }
        for token in &mut definition.added {
            token.special |= is_named.get(token.id as usize) == Some(&true);
        }
        Ok(Named(named))
    }

    pub fn apply_row_options(
        &mut self,
        definition: &mut Definition,
        pad_id: Option<u32>,
        class: Option<&str>,
    ) -> Result<()> {
        let (rows, settings) = (&mut definition.row_options, &mut self.settings);
        let whole = |value: Option<Value>| value?.as_u64()?.try_into().ok();
        let model_pad = whole(self.model.value("pad_token_id"))
            .filter(|&id| definition.vocab.name(id).is_some());
        rows.pad_id = pad_id.or(rows.pad_id).or(model_pad);
        // transformers writes 1e30 for none.
        let most = whole(settings.value("model_max_length"));
        if rows.truncation == Truncation::None {
            rows.max_length = most.or(rows.max_length);
        }
        rows.pads_left =
            settings.choice("padding_side", &RowOptions::SIDES)?.unwrap_or(rows.pads_left);
        rows.truncates_left =
            settings.choice("truncation_side", &RowOptions::SIDES)?.unwrap_or(rows.truncates_left);
        rows.has_types = match settings.take::<Vec<Value>>("model_input_names")? {
            Some(names) => names.iter().any(|name| name == "token_type_ids"),
            None => {
                rows.has_types && !matches!(class, Some("whisper" | "gpt2" | "llama" | "qwen2"))
            }
        };
        Ok(())
    }

    /// The tokens that are listed with their ids.
    fn listed_tokens(&mut self) -> Result<Vec<AddedToken>> {
        let Some(by_id) = self.settings.take::<Fields>("added_tokens_decoder")? else {
            let token = |(content, id): (String, Value)| {
                let id =
                    typed(id, "its id").within(&quoted(&content)).within("added_tokens.json")?;
                Ok(AddedToken { content, id, normalized: true, ..AddedToken::default() })
            };
            return std::mem::take(&mut self.added_tokens.0).into_iter().map(token).collect();
        };
        // This newer list replaces both older files.
        self.special_tokens_map.0.clear();
        let token = |(id, token): (String, Value)| {
            let token = tokens::read_added(typed(token, "an added token")?, false)?;
            Ok(AddedToken { id: tokens::parse_id(&id, &token.content)?, ..token })
        };
        by_id.0.into_iter().map(token).collect()
    }

    /// The special tokens, each with its role.
    fn named_tokens(&mut self) -> Result<Vec<(&'static str, AddedToken)>> {
        let mut named = Vec::new();
        let roles = Role::ALL.map(|role| role.1);
        for role in roles.into_iter().chain(["additional_special_tokens", "extra_special_tokens"]) {
            let values = match self.special_tokens_map.value(role).or(self.settings.value(role)) {
                Some(Value::Array(list)) => list,
                Some(Value::Object(map)) if !roles.contains(&role) => map.into_values().collect(),
                one => Vec::from_iter(one),
            };
            for value in values {
                let token = match value {
                    Value::String(content) => AddedToken::special(&content, 0),
                    other => tokens::read_added(typed(other, role)?, true)?,
                };
                named.push((role, AddedToken { special: true, ..token }));
            }
        }
        Ok(named)
    }
}

fn apply_class(
    class: &str,
    start: Option<&str>,
    definition: &mut Definition,
    loader: &Loader,
) -> Result<()> {
    if !byte_level::is_like_gpt2(definition) {
        return Ok(());
    }
    let id = |name: &str| match definition.vocab.id(name) {
        Some(id) => Ok(id),
        None => fail!(Vocabulary, "a {} tokenizer needs the token {}", quoted(class), quoted(name)),
    };
    match stem(class).as_str() {
        "gpt2" | "gptneo" | "gptj" | "codegen" => {
            if let Some(start) = start.map(id).transpose()? {
                definition.template = Template::around(&[start], &[start], &[]);
            }
        }
        stem if LIKE_ROBERTA.contains(&stem) => {
            definition.template = Template::roberta(id("<s>")?, id("</s>")?);
        }
        "whisper" => {
            let before = [id("<|startoftranscript|>")?, id("<|notimestamps|>")?];
            definition.template = Template::around(&before, &[], &[id("<|endoftext|>")?]);
        }
        "qwen2" => {
            definition.normalizers = vec![Normalizer::NFC];
            byte_level::set_pattern(definition, QWEN2)?;
        }
        _ if loader.options.pattern.is_some() => {}
        _ => fail!(
            Vocabulary,
            "the tokenizer class {} is not supported without a tokenizer.json, unless you give pattern",
            quoted(class)
        ),
    }
    Ok(())
}
