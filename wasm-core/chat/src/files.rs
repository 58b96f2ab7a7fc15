//! Finds a model's templates in its files, and the special tokens that they read as variables.

use std::collections::BTreeMap;

use crate::base::error::{Error, Result, Within, fail, printable, quoted};
use crate::chat::{explain, fields};
use crate::protocol::TEMPLATE_FOLDER;
use crate::python::{Py, Source, Value, json_read, py};
use crate::template::Variable;

/// The keys of a configuration that transformers hands to a template, besides the model's own.
const TOKEN_KEYS: [&str; 8] = [
    "bos_token",
    "eos_token",
    "unk_token",
    "sep_token",
    "pad_token",
    "cls_token",
    "mask_token",
    "additional_special_tokens",
];

pub struct ModelFiles {
    /// By name. A broken file fails only the calls that need it.
    templates: Result<BTreeMap<String, Result<String>>>,
    pub special_tokens: Vec<Variable>,
}

type Files<'a> = BTreeMap<&'a str, &'a [u8]>;

impl ModelFiles {
    /// `roles` is a dict of the special tokens that the tokenizer knows, its class's own included.
    pub fn read(files: &Files, roles: &Value) -> Result<Self> {
        let settings = json_file(files, "tokenizer_config.json")?;
        // The tokenizer may pad with a token that its configuration does not name.
        let is_known = |role: &Variable| &*role.0 != "pad_token" || settings.is_undefined();
        let mut special_tokens = Vec::from_iter(fields(roles).filter(is_known));
        special_tokens.extend(named_tokens(&settings));
        // As in transformers, this newer list replaces the older file.
        if field(&settings, "added_tokens_decoder").is_none() {
            special_tokens.extend(named_tokens(&json_file(files, "special_tokens_map.json")?));
        }
        let special_tokens = BTreeMap::from_iter(special_tokens).into_iter().collect();
        Ok(Self { templates: templates(files, &settings), special_tokens })
    }

    /// The text of one of the model's templates, or None if `given` is a template itself.
    pub fn choose(&self, given: Option<&str>, has_tools: bool) -> Result<Option<&str>> {
        let all = match (&self.templates, given) {
            (Ok(all), _) => all,
            (Err(_), Some(_)) => return Ok(None),
            (Err(error), None) => return Err(again(error)),
        };
        let usual = if has_tools && all.contains_key("tool_use") { "tool_use" } else { "default" };
        let names = || printable(&Vec::from_iter(all.keys().map(String::as_str)).join(", "), 200);
        let is_word = |text: &str| text.chars().all(|char| char.is_alphanumeric() || char == '_');
        match (all.get(given.unwrap_or(usual)), given) {
            (Some(found), _) => found.as_deref().map(Some).map_err(again),
            (None, Some(name)) if all.len() > 1 && is_word(name) => {
                fail!(
                    Input,
                    "there is no chat template {}; this model has {}",
                    quoted(name),
                    names()
                )
            }
            (None, Some(_)) => Ok(None),
            (None, None) if all.is_empty() => fail!(
                Input,
                "this tokenizer has no chat template; load the model's whole folder, or give template"
            ),
            (None, None) => {
                fail!(
                    Input,
                    "no chat template is the default; give one of these as template: {}",
                    names()
                )
            }
        }
    }
}

/// An error that was kept, to raise it once more.
fn again(error: &Error) -> Error {
    match error {
        Error::Limit(message) => Error::Limit(message.clone()),
        other => Error::Vocabulary(other.to_string()),
    }
}

pub fn field<'a>(dict: &'a Value, name: &str) -> Option<&'a Value> {
    py(dict).dict()?.field(name).filter(|value| !value.is_none())
}

fn text(bytes: &[u8]) -> Result<&str> {
    match str::from_utf8(bytes).map(|text| text.strip_prefix('\u{feff}').unwrap_or(text)) {
        Ok(text) if text.starts_with("version https://git-lfs") => {
            fail!(Vocabulary, "this is a Git LFS pointer; run git lfs pull, or download it again")
        }
        Ok(text) if text.trim().is_empty() => fail!(Vocabulary, "the file is empty"),
        Ok(text) => Ok(text),
        Err(_) => fail!(Vocabulary, "this is not UTF-8; save it as UTF-8"),
    }
}

/// Undefined if there is no such file.
fn json_file(files: &Files, name: &str) -> Result<Value> {
    let Some(bytes) = files.get(name) else { return Ok(Value::UNDEFINED) };
    json_read::read(text(bytes).within(name)?, |_, _| Source::Template)
        .map_err(|error| again(&explain(error, name)))
}

/// `.jinja` files come first. Like transformers' tokenizers, this prefers their configuration to
/// `chat_template.json`, which is meant for a processor.
fn templates(files: &Files, settings: &Value) -> Result<BTreeMap<String, Result<String>>> {
    let of_file = |(&file, bytes): (&&str, &&[u8])| {
        let name = match file {
            "chat_template.jinja" => "default",
            _ => file.strip_prefix(TEMPLATE_FOLDER)?.strip_prefix('/')?.strip_suffix(".jinja")?,
        };
        Some((name.into(), text(bytes).map(String::from).within(&printable(file, 200))))
    };
    let from_files = BTreeMap::from_iter(files.iter().filter_map(of_file));
    if !from_files.is_empty() {
        return Ok(from_files);
    }
    if let Some(value) = field(settings, "chat_template") {
        return listed(value).within("tokenizer_config.json");
    }
    let processor = json_file(files, "chat_template.json")?;
    field(&processor, "chat_template").map_or(Ok(from_files), listed).within("chat_template.json")
}

fn listed(value: &Value) -> Result<BTreeMap<String, Result<String>>> {
    let string = |value: Option<&Value>| Some(py(value?).text()?.to_string());
    let entry = |name: Option<String>, template| Some((name?, Ok(string(template)?)));
    let entries: Option<_> = match py(value) {
        Py::List(list) => (list.items.iter())
            .map(|item| entry(string(field(item, "name")), field(item, "template")))
            .collect(),
        Py::Dict(dict) => dict
            .entries()
            .iter()
            .map(|(name, text)| entry(string(Some(name)), Some(text)))
            .collect(),
        _ => entry(Some("default".into()), Some(value)).map(|one| [one].into()),
    };
    entries.ok_or(Error::Vocabulary(
        "chat_template must be a string, or a list of objects with a name and a template".into(),
    ))
}

fn named_tokens(settings: &Value) -> Vec<Variable> {
    let content = |token: &Value| field(token, "content").unwrap_or(token).clone();
    let usual =
        TOKEN_KEYS.iter().filter_map(|&key| Some((key.into(), field(settings, key)?.clone())));
    let own = field(settings, "extra_special_tokens").into_iter().flat_map(fields);
    let spelled = |(key, token): Variable| match py(&token) {
        Py::List(list) => Some((key, list.kind.of(list.items.iter().map(content).collect()).ok()?)),
        _ => Some((key, content(&token))),
    };
    usual.chain(own).filter_map(spelled).filter(|token| token.1.is_true()).collect()
}
