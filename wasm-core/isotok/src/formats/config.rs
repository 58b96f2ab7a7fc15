//! The files that transformers saves beside a vocabulary: added tokens, the names of special ones,
//! and the tokenizer's class.

use serde_json::{Map, Value, json};

use super::file::File;
use super::{Loader, tokens};
use crate::base::error::{Result, Within, quoted};
use crate::base::json::{self, Fields, typed};
use crate::base::limits::Limits;
use crate::base::sort::{sort, sort_by, sort_by_key};
use crate::definition::Definition;
use crate::definition::added::{AddedToken, Role};
use crate::definition::rows::{RowOptions, Truncation};

const ADDITIONAL: &str = "additional_special_tokens";
/// transformers 5 has a list here, and 4 an object.
const EXTRA: [&str; 2] = ["extra_special_tokens", "model_specific_special_tokens"];
const BY_ID: &str = "added_tokens_decoder";
/// The keys that may have long lists of special tokens.
const LISTS: [&str; 2] = [ADDITIONAL, EXTRA[0]];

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
}

/// Which ids the configuration's new tokens get.
#[derive(Clone, Copy, PartialEq)]
pub enum Numbering {
    /// As in the slow classes.
    AsListed,
    /// As in the fast ones: the next free ids, in the order of the listed ones.
    InOrder,
}

/// A file of settings. Its lists of tokens stay JSON until they are read one token at a time,
/// since a speech model may have 200,000. In `fields` they are empty.
#[derive(Default)]
struct Parts {
    fields: Fields,
    /// The JSON of `added_tokens_decoder`.
    by_id: Option<String>,
    /// Those of `LISTS`.
    lists: [Vec<String>; 2],
}

impl Parts {
    fn read(json: &str) -> Result<Self> {
        let (rest, [by_id, lists @ ..]) = json::take_members(json, &[BY_ID, LISTS[0], LISTS[1]])?;
        let mut parts = Self { fields: super::chat::parse_settings(&rest)?, ..Self::default() };
        parts.by_id = by_id.map(Into::into);
        for ((key, list), kept) in LISTS.into_iter().zip(lists).zip(&mut parts.lists) {
            match list {
                Some(list) if list.starts_with('[') => kept.push(list.into()),
                Some(map) => _ = parts.fields.0.insert(key.into(), json::tree(map)?),
                None => {}
            }
        }
        Ok(parts)
    }
}

#[derive(Default)]
pub struct Config {
    /// There is a file of it.
    pub exists: bool,
    /// The tokenizer's class or else the model's type, as it is written.
    pub class: Option<String>,
    pub settings: Fields,
    /// What `Parts` keeps apart from the settings.
    by_id: Option<String>,
    lists: [Vec<String>; 2],
    special_tokens_map: Parts,
    /// The text of `added_tokens.json`.
    added_tokens: Option<String>,
    borrowed_tokens: Vec<AddedToken>,
    model: Fields,
}

impl Config {
    pub const NAMES: [&str; 4] =
        ["tokenizer_config.json", "special_tokens_map.json", "added_tokens.json", "config.json"];

    pub fn read(&mut self, file: &File) -> Result<()> {
        let json = json::without_non_finite(file.text()?);
        match file.name.as_str() {
            "tokenizer_config.json" => {
                Parts { fields: self.settings, by_id: self.by_id, lists: self.lists } =
                    Parts::read(&json)?;
            }
            "special_tokens_map.json" => self.special_tokens_map = Parts::read(&json)?,
            "added_tokens.json" => {
                json::entries(&json, |_, _| Ok(()))?;
                self.added_tokens = Some(json);
            }
            _ => self.model = super::chat::parse_settings(&json)?,
        }
        self.exists = true;
        Ok(())
    }

    /// Once all files are read, finds the class and lays the older files over the settings.
    pub fn finish_reading(&mut self) -> Result<()> {
        let named =
            self.settings.take("tokenizer_class")?.or(self.model.take("tokenizer_class")?);
        self.class = named.or(self.model.take("model_type")?);
        // This newer list replaces both older files.
        if self.settings.0.contains_key(BY_ID) {
            return Ok(());
        }
        let Parts { fields, lists: [additional, extra], .. } =
            std::mem::take(&mut self.special_tokens_map);
        self.lists[0].extend(additional);
        if fields.0.contains_key(LISTS[1]) {
            self.lists[1] = extra;
        }
        self.settings.0.extend(fields.0);
        Ok(())
    }

    /// The token that has this role, before it is added.
    pub fn content(&self, role: Role) -> Option<&str> {
        let token = self.settings.0.get(role.key())?;
        token.get("content").unwrap_or(token).as_str()
    }

    /// Whether a file gives this token an id, before the tokens are added.
    pub fn lists(&self, content: &str) -> Result<bool> {
        let mut is_listed = self.borrowed_tokens.iter().any(|token| token.content == content);
        json::entries(self.by_id.as_deref().unwrap_or("{}"), |_, token| {
            is_listed |= json::tree(token)?["content"] == content;
            Ok(())
        })?;
        json::entries(self.added_tokens.as_deref().unwrap_or("{}"), |name, _| {
            is_listed |= name == content;
            Ok(())
        })?;
        Ok(is_listed)
    }

    /// Those of `tokenizer_config.json`, with its lists of tokens empty.
    pub fn into_settings(self) -> Map<String, Value> {
        self.settings.0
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
        if self.settings.0.contains_key(BY_ID) {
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
        let named = self.named_tokens(definition.vocab.limits())?;
        let mut listed = self.listed_tokens(definition, &named)?;
        listed.append(&mut self.borrowed_tokens);
        sort_by_key(&mut listed, |token| token.id);
        for token in listed {
            match numbering {
                Numbering::AsListed => tokens::add_at(definition, token)?,
                Numbering::InOrder => _ = tokens::add(definition, token, definition.vocab.size())?,
            }
        }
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
    fn listed_tokens(
        &mut self,
        definition: &Definition,
        named: &[(String, AddedToken)],
    ) -> Result<Vec<AddedToken>> {
        let mut listed = Vec::new();
        let mut list = |token| {
            listed.push(token);
            definition.vocab.limits().check_entries(listed.len())
        };
        if self.settings.take::<Fields>(BY_ID)?.is_some() {
            json::entries(&self.by_id.take().unwrap_or_default(), |id, token| {
                let token = tokens::read_added(Fields::parse(token, "an added token")?, false)?;
                list(AddedToken { id: tokens::parse_id(id, &token.content)?, ..token })
            })?;
        } else if let Some(ids) = self.added_tokens.take() {
            let mut known: Vec<_> = definition.added.iter().map(|token| &*token.content).collect();
            sort(&mut known);
            let mut named: Vec<_> = named.iter().map(|named| &named.1).collect();
            sort_by(&mut named, |a, b| a.content.cmp(&b.content));
            json::entries(&ids, |content, id| {
                // A tokenizer.json says more about the tokens that it has too.
                if definition.source.format == "tokenizer.json"
                    && known.binary_search(&content).is_ok()
                {
                    return Ok(());
                }
                let id = typed(json::tree(id)?, "its id")
                    .within(&quoted(content))
                    .within("added_tokens.json")?;
                // This file has no flags, so a special token keeps those that it is named with.
                list(match named.get(named.partition_point(|token| *token.content < *content)) {
                    Some(&token) if token.content == content => AddedToken { id, ..token.clone() },
                    _ => AddedToken {
                        content: content.into(),
                        id,
                        normalized: true,
                        ..AddedToken::default()
                    },
                })
            })?;
        }
        Ok(listed)
    }

    /// The special tokens, each with its key.
    fn named_tokens(&self, limits: &Limits) -> Result<Vec<(String, AddedToken)>> {
        let (settings, roles) = (&self.settings.0, Role::ALL.map(|role| role.1));
        // transformers 5 also names tokens such as `image_token`.
        let is_other = |key: &&str| {
            let is_token = settings[*key].get("content").unwrap_or(&settings[*key]).is_string();
            key.ends_with("_token") && !roles.contains(key) && is_token
        };
        let others = settings.keys().map(String::as_str).filter(is_other);
        let mut named = Vec::new();
        for key in roles.into_iter().chain([ADDITIONAL]).chain(EXTRA).chain(others) {
            let mut name = |value: Value| {
                let token = match value {
                    Value::String(content) => AddedToken::special(&content, 0),
                    other => tokens::read_added(typed(other, key)?, true)?,
                };
                named.push((key.into(), AddedToken { special: true, ..token }));
                limits.check_entries(named.len())
            };
            match (settings.get(key), LISTS.iter().position(|&list| list == key)) {
                (Some(Value::Array(_)), Some(place)) => {
                    for list in &self.lists[place] {
                        json::items(list, |token| name(json::tree(token)?))?;
                    }
                }
                (Some(Value::Array(list)), None) => list.iter().cloned().try_for_each(name)?,
                (Some(Value::Object(map)), _) if !key.ends_with("_token") => {
                    map.values().cloned().try_for_each(name)?;
                }
                (None | Some(Value::Null), _) => {}
                (Some(one), _) => name(one.clone())?,
            }
        }
        Ok(named)
    }
}
