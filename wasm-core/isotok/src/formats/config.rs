//! The files that transformers saves beside a vocabulary: added tokens, the names of special ones,
//! and the tokenizer's class.

use serde_json::{Value, json};

use super::file::File;
use super::{Loader, tokens};
use crate::base::error::{Result, Within, quoted};
use crate::base::json::{self, Fields, typed};
use crate::base::sort::{sort, sort_by, sort_by_key};
use crate::definition::Definition;
use crate::definition::added::{AddedToken, Role};
use crate::definition::rows::{RowOptions, Truncation};

const ADDITIONAL: &str = "additional_special_tokens";
/// transformers 5 has a list here, and 4 an object.
const EXTRA: [&str; 2] = ["extra_special_tokens", "model_specific_special_tokens"];

/// A class or a model type in lower case, and without suffixes or marks.
pub fn stem(class: &str) -> String {
    let stem = class.trim_end_matches("Fast").trim_end_matches("Tokenizer");
    stem.replace(['-', '_'], "").to_ascii_lowercase()
}

/// The special tokens that a configuration names, each with its key.
pub struct Named(Vec<(String, AddedToken)>);

impl Named {
    pub fn content(&self, role: Role) -> Option<&str> {
        self.0.iter().find(|named| named.0 == role.key()).map(|named| named.1.content.as_str())
    }

    pub fn has_additional(&self) -> bool {
        self.0.iter().any(|named| named.0 == ADDITIONAL)
    }

    pub fn has_role(&self, content: &str) -> bool {
        Role::ALL.iter().any(|&(role, _)| self.content(role) == Some(content))
    }
}

/// Which ids the configuration's new tokens get.
#[derive(Clone, Copy, PartialEq)]
pub enum Numbering {
    /// As in the slow classes.
    AsListed,
    /// As in the fast ones: the next free ids, in the order of the listed ones.
    InOrder,
}

#[derive(Default)]
pub struct Config {
    /// There is a file of it.
    pub exists: bool,
    /// The tokenizer's class or else the model's type, as it is written.
    pub class: Option<String>,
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
        *part = super::chat::parse_settings(&json::without_non_finite(file.text()?))?;
        self.exists = true;
        Ok(())
    }

    /// Once all files are read, finds the class and lays the older files over the settings.
    pub fn finish_reading(&mut self) -> Result<()> {
        let named =
            self.settings.take("tokenizer_class")?.or(self.model.take("tokenizer_class")?);
        self.class = named.or(self.model.take("model_type")?);
        // This newer list replaces both older files.
        if self.settings.0.contains_key("added_tokens_decoder") {
            return Ok(());
        }
        for (key, mut value) in std::mem::take(&mut self.special_tokens_map.0) {
            if key == ADDITIONAL
                && let (Some(mut first), Value::Array(more)) =
                    (self.settings.take::<Vec<_>>(&key)?, &mut value)
            {
                first.append(more);
                *more = first;
            }
            self.settings.0.insert(key, value);
        }
        Ok(())
    }

    /// The token that has this role, before it is added.
    pub fn content(&self, role: Role) -> Option<&str> {
        let token = self.settings.0.get(role.key())?;
        token.get("content").unwrap_or(token).as_str()
    }

    /// Whether a file gives this token an id, before the tokens are added.
    pub fn lists(&self, content: &str) -> bool {
        let by_id = self.settings.0.get("added_tokens_decoder").and_then(Value::as_object);
        by_id.is_some_and(|by_id| by_id.values().any(|token| token["content"] == content))
            || self.added_tokens.0.contains_key(content)
            || self.borrowed_tokens.iter().any(|token| token.content == content)
    }

    /// Gives roles to the class's own tokens, where the files say nothing.
    pub fn name_by_default<'a>(
        &mut self,
        roles: impl IntoIterator<Item = &'a (Role, &'a str)>,
        mask_strips: bool,
    ) {
        for &(role, name) in roles {
            let value = self.settings.0.entry(role.key()).or_insert(name.into());
            if role == Role::Mask && mask_strips && value.is_string() {
                *value = json!({ "content": value.take(), "lstrip": true });
            }
        }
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

    /// Adds the listed tokens and the named ones, and gives out the roles.
    pub fn add_tokens(
        &mut self,
        definition: &mut Definition,
        numbering: Numbering,
    ) -> Result<Named> {
        let mut listed = self.listed_tokens(definition)?;
        listed.append(&mut self.borrowed_tokens);
        sort_by_key(&mut listed, |token| token.id);
        for token in listed {
            match numbering {
                Numbering::AsListed => tokens::add_at(definition, token)?,
                Numbering::InOrder => _ = tokens::add(definition, token, definition.vocab.size())?,
            }
        }
        let named = self.named_tokens()?;
        let mut is_added = vec![false; definition.vocab.size() as usize + named.len()];
        definition.added.iter().for_each(|token| is_added[token.id as usize] = true);
        let mut is_named = vec![false; is_added.len()];
        for (_, token) in named.iter().filter(|named| !named.1.content.is_empty()) {
            // Of a token with several roles, the first one's flags hold.
            let id = match definition.vocab.id(&token.content) {
                Some(id) if is_added[id as usize] => id,
                _ => tokens::add(definition, token.clone(), definition.vocab.size())?,
            };
            (is_added[id as usize], is_named[id as usize]) = (true, true);
        }
        for token in &mut definition.added {
            token.special |= is_named[token.id as usize];
        }
        let named = Named(named);
        definition.roles = Role::ALL.map(|(role, _)| definition.vocab.id(named.content(role)?));
        definition.start_marker = definition.start_marker.or(definition.roles[Role::Bos as usize]);
        definition.end_marker = definition.end_marker.or(definition.roles[Role::Eos as usize]);
        Ok(named)
    }

    pub fn apply_row_options(&mut self, definition: &mut Definition) -> Result<()> {
        let (rows, settings) = (&mut definition.row_options, &mut self.settings);
        let whole = |value: Option<Value>| value?.as_u64()?.try_into().ok();
        let model_pad = whole(self.model.value("pad_token_id"))
            .filter(|&id| definition.vocab.name(id).is_some());
        rows.pad_id = definition.roles[Role::Pad as usize].or(rows.pad_id).or(model_pad);
        // transformers writes 1e30 for none.
        let most = whole(settings.value("model_max_length").or(settings.value("max_len")));
        if rows.truncation == Truncation::None {
            rows.max_length = most.or(rows.max_length);
        }
        rows.pads_left =
            settings.choice("padding_side", &RowOptions::SIDES)?.unwrap_or(rows.pads_left);
        rows.truncates_left =
            settings.choice("truncation_side", &RowOptions::SIDES)?.unwrap_or(rows.truncates_left);
        if let Some(names) = settings.take::<Vec<Value>>("model_input_names")? {
            rows.has_types = names.iter().any(|name| name == "token_type_ids");
        }
        Ok(())
    }

    /// The tokens that are listed with their ids.
    fn listed_tokens(&mut self, definition: &Definition) -> Result<Vec<AddedToken>> {
        let Some(by_id) = self.settings.take::<Fields>("added_tokens_decoder")? else {
            let mut known: Vec<_> = definition.added.iter().map(|token| &token.content).collect();
            sort(&mut known);
            let mut named: Vec<_> = self.named_tokens()?.into_iter().map(|it| it.1).collect();
            sort_by(&mut named, |a, b| a.content.cmp(&b.content));
            let token = |(content, id): (String, Value)| {
                let id =
                    typed(id, "its id").within(&quoted(&content)).within("added_tokens.json")?;
                // This file has no flags, so a special token keeps those that it is named with.
                Ok(match named.get(named.partition_point(|token| token.content < content)) {
                    Some(token) if token.content == content => AddedToken { id, ..token.clone() },
                    _ => AddedToken { content, id, normalized: true, ..AddedToken::default() },
                })
            };
            // A tokenizer.json says more about the tokens that it has too.
            let is_new = |it: &(String, Value)| {
                definition.source.format != "tokenizer.json" || known.binary_search(&&it.0).is_err()
            };
            return std::mem::take(&mut self.added_tokens.0)
                .into_iter()
                .filter(is_new)
                .map(token)
                .collect();
        };
        let token = |(id, token): (String, Value)| {
            let token = tokens::read_added(typed(token, "an added token")?, false)?;
            Ok(AddedToken { id: tokens::parse_id(&id, &token.content)?, ..token })
        };
        by_id.0.into_iter().map(token).collect()
    }

    /// The special tokens, each with its key.
    fn named_tokens(&self) -> Result<Vec<(String, AddedToken)>> {
        let (settings, roles) = (&self.settings.0, Role::ALL.map(|role| role.1));
        // transformers 5 also names tokens such as `image_token`.
        let is_other = |key: &&str| {
            let is_token = settings[*key].get("content").unwrap_or(&settings[*key]).is_string();
            key.ends_with("_token") && !roles.contains(key) && is_token
        };
        let others = settings.keys().map(String::as_str).filter(is_other);
        let mut named = Vec::new();
        for key in roles.into_iter().chain([ADDITIONAL]).chain(EXTRA).chain(others) {
            let values = match settings.get(key) {
                Some(Value::Array(list)) => list.iter().collect(),
                Some(Value::Object(map)) if !key.ends_with("_token") => map.values().collect(),
                one => Vec::from_iter(one.filter(|value| !value.is_null())),
            };
            for value in values {
                let token = match value {
                    Value::String(content) => AddedToken::special(content, 0),
                    other => tokens::read_added(typed(other.clone(), key)?, true)?,
                };
                named.push((key.into(), AddedToken { special: true, ..token }));
            }
        }
        Ok(named)
    }
}
