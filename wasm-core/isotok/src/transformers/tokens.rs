//! The added tokens of a configuration: those that it lists with their ids, and the special ones that
//! it names under keys such as `eos_token`.

use serde_json::{Value, json};

use super::classes::Class;
use super::placeholders;
use crate::base::error::{Result, Within, quoted};
use crate::base::json::{self, Fields, typed};
use crate::base::limits::Limits;
use crate::base::sort::{sort, sort_by, sort_by_key};
use crate::definition::Definition;
use crate::definition::added::AddedToken;
use crate::definition::roles::Role;
use crate::formats::file::{File, FileKind};
use crate::formats::tokens;

const ADDITIONAL: &str = "additional_special_tokens";
/// transformers 5 has a list under the first of these, and version 4 an object.
const EXTRA: [&str; 2] = ["extra_special_tokens", "model_specific_special_tokens"];
pub const BY_ID: &str = "added_tokens_decoder";
/// The keys that may have long lists of special tokens.
pub const LISTS: [&str; 2] = [ADDITIONAL, EXTRA[0]];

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

pub struct ConfigTokens {
    /// The configuration's keys, with its long lists empty.
    keys: Fields,
    /// The JSON of `added_tokens_decoder`, of each of `LISTS`, and of `added_tokens.json`.
    by_id: Option<String>,
    lists: [Vec<String>; 2],
    added_tokens: Option<String>,
    /// Those of a `tokenizer.json` that lies beside a SentencePiece model.
    borrowed: Vec<AddedToken>,
}

impl ConfigTokens {
    pub fn new(
        keys: Fields,
        by_id: Option<String>,
        lists: [Vec<String>; 2],
        added_tokens: Option<String>,
    ) -> Self {
        Self { keys, by_id, lists, added_tokens, borrowed: Vec::new() }
    }

    /// Whether the files have the key of this role, even as null.
    pub fn names(&self, role: Role) -> bool {
        self.keys.0.contains_key(role.key())
    }

    /// The name of the token that has this role.
    pub fn content(&self, role: Role) -> Option<&str> {
        let token = self.keys.0.get(role.key())?;
        token.get("content").unwrap_or(token).as_str()
    }

    /// The name under a key such as `word_delimiter_token`, which then makes no special token.
    pub fn take_content(&mut self, key: &str) -> Option<String> {
        let token = self.keys.0.remove(key)?;
        token.get("content").unwrap_or(&token).as_str().map(Into::into)
    }

    /// Has a role's token swallow the whitespace on both sides, unless the files give its flags.
    pub fn name_with_strip(&mut self, role: Role, usual: &str) {
        let value = self.keys.0.entry(role.key()).or_insert(usual.into());
        if value.is_string() {
            *value = json!({ "content": value.take(), "lstrip": true, "rstrip": true });
        }
    }

    /// Whether the files list this token with an id.
    pub fn lists(&self, content: &str) -> Result<bool> {
        let mut is_listed = self.borrowed.iter().any(|token| token.content == content);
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

    /// Gives roles to those of the class's own tokens that are wanted, where the files say nothing.
    pub fn name_by_default(
        &mut self,
        class: &Class,
        mask_strips: bool,
        is_wanted: impl Fn(Role, &str) -> bool,
    ) {
        for ((role, key), name) in Role::ALL.into_iter().zip(class.roles) {
            if !name.is_empty() && is_wanted(role, name) {
                let value = self.keys.0.entry(key).or_insert(name.into());
                if role == Role::Mask && mask_strips && value.is_string() {
                    *value = json!({ "content": value.take(), "lstrip": true });
                }
            }
        }
    }

    /// In an older folder, a slow class takes the added tokens of the `tokenizer.json` too.
    pub fn borrow_from(&mut self, file: &File, limits: &Limits) -> Result<()> {
        if self.keys.0.contains_key(BY_ID) {
            return Ok(());
        }
        json::entries(file.text()?, |key, list| match key {
            "added_tokens" => json::items(list, |token| {
                let token = tokens::read_added(Fields::parse(token, "a token")?, false)?;
                self.borrowed.push(token);
                limits.check_entries(self.borrowed.len())
            }),
            _ => Ok(()),
        })
    }

    /// Adds the listed tokens and the named ones to a file of this `kind`, and gives out the roles.
    pub fn add_to(&mut self, definition: &mut Definition, kind: FileKind) -> Result<Named> {
        let named = self.named_tokens(definition.vocab.limits())?;
        // `added_tokens.json` is often left over from another vocabulary, so it renames nothing.
        let has_ids = self.keys.0.contains_key(BY_ID);
        let mut listed = self.listed_tokens(definition, kind, &named)?;
        listed.append(&mut self.borrowed);
        sort_by_key(&mut listed, |token| token.id);
        if has_ids {
            placeholders::rename(definition, &listed)?;
        }
        for token in listed {
            match kind {
                // A fast class takes only the order of the listed ids, and gives out the next ones.
                FileKind::TokenizerJson | FileKind::WordList => _ = definition.push_token(token)?,
                _ => definition.add_token_at(token)?,
            }
        }
        let mut is_added = vec![false; definition.vocab.size() as usize + named.len()];
        definition.added.iter().for_each(|token| is_added[token.id as usize] = true);
        let mut is_named = vec![false; is_added.len()];
        for (_, token) in named.iter().filter(|named| !named.1.content.is_empty()) {
            // Of a token with several roles, the first one's flags hold.
            let id = match definition.vocab.id(&token.content) {
                Some(id) if is_added[id as usize] => id,
                _ => definition.push_token(token.clone())?,
            };
            (is_added[id as usize], is_named[id as usize]) = (true, true);
        }
        for token in &mut definition.added {
            token.special |= is_named[token.id as usize];
        }
        let named = Named(named);
        definition.roles = Role::ALL.map(|(role, _)| match named.content(role) {
            Some(name) => definition.vocab.id(name),
            None => definition.roles[role as usize].filter(|_| !self.names(role)),
        });
        Ok(named)
    }

    /// The tokens that are listed with their ids.
    fn listed_tokens(
        &mut self,
        definition: &Definition,
        kind: FileKind,
        named: &[(String, AddedToken)],
    ) -> Result<Vec<AddedToken>> {
        let mut listed = Vec::new();
        let mut list = |token| {
            listed.push(token);
            definition.vocab.limits().check_entries(listed.len())
        };
        if self.keys.take::<Fields>(BY_ID)?.is_some() {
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
                if kind == FileKind::TokenizerJson && known.binary_search(&content).is_ok() {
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
        let (settings, roles) = (&self.keys.0, Role::ALL.map(|role| role.1));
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
