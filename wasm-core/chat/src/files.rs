//! Finds a model's templates in its files, and the special tokens that they read as variables.

use std::collections::BTreeMap;

use crate::errors::for_host;
use crate::python::json_read::{self, Wanted};
use crate::python::{Author, Py, Value, field, fields, py};
use crate::template::{Variable, Variables};
use isotok_shared::error::{Error, ErrorKind, Result, Within, error, fail, printable, quoted};
use isotok_shared::protocol::TEMPLATE_FOLDER;

/// The dicts in a configuration that name further tokens, such as `image_token`.
const TOKEN_DICTS: [&str; 2] = ["model_specific_special_tokens", "extra_special_tokens"];

pub struct ModelFiles {
    /// The text of each template by its name, such as "default" or "tool_use". An error is kept in
    /// place of what could not be read, so that a broken file fails only the calls that need it.
    templates: Result<BTreeMap<String, Result<String>>>,
    /// Such as `bos_token`.
    pub special_tokens: Variables,
}

/// Each file's bytes, by its path in the model's folder.
type Files<'a> = BTreeMap<&'a str, &'a [u8]>;

impl ModelFiles {
    /// `role_tokens` comes from the tokenizer, as in `{"eos_token": "</s>"}`. It has the defaults
    /// of the tokenizer's class, which no file names. Where a file names a token, the file wins.
    pub fn read(files: &Files, role_tokens: &Value) -> Result<Self> {
        let config = json_file(files, "tokenizer_config.json")?;
        // The tokenizer may pad with a token that its configuration does not name. transformers
        // has no `pad_token` then, so a template must not see one.
        let is_known = |role: &Variable| &*role.0 != "pad_token" || config.is_undefined();
        let mut special_tokens = Variables::from_iter(fields(role_tokens).filter(is_known));
        special_tokens.extend(named_tokens(&config));
        // transformers ignores special_tokens_map.json once a configuration has this newer field.
        if field(&config, "added_tokens_decoder").is_none() {
            special_tokens.extend(named_tokens(&json_file(files, "special_tokens_map.json")?));
        }
        Ok(Self { templates: templates(files, &config), special_tokens })
    }

    /// The text of the model's template that the caller asks for. `given` is the option `template`:
    /// a name, or nothing for the default. It may also be a template's text, which gives None.
    pub fn choose(&self, given: Option<&str>, has_tools: bool) -> Result<Option<&str>> {
        // A text without a tag could not print a message, so it is a name or a mistake.
        let is_template = |text: &str| text.contains("{{") || text.contains("{%");
        if given.is_some_and(is_template) {
            return Ok(None);
        }
        let all = self.templates.as_ref().map_err(Error::clone)?;
        let usual = if has_tools && all.contains_key("tool_use") { "tool_use" } else { "default" };
        let names = || printable(&Vec::from_iter(all.keys().map(String::as_str)).join(", "), 200);
        match (all.get(given.unwrap_or(usual)), given) {
            (Some(found), _) => found.as_deref().map(Some).map_err(Error::clone),
            (None, Some(path)) if path.contains(['/', '\\', '.']) => fail!(
                Input,
                "template takes a template's text or its name, and {} is neither; if it is a file, give what it holds",
                quoted(path)
            ),
            (None, Some(name)) => {
                let known = if all.is_empty() { "none".into() } else { names() };
                fail!(Input, "there is no chat template {}; this model has {known}", quoted(name))
            }
            (None, None) if all.is_empty() => fail!(
                Input + Template,
                "this tokenizer has no chat template; load the model's whole folder, or give template"
            ),
            (None, None) => {
                fail!(
                    Input + Argument,
                    "no chat template is the default; give one of these as template: {}",
                    names()
                )
            }
        }
    }
}

fn file_text(bytes: &[u8]) -> Result<&str> {
    match str::from_utf8(bytes).map(|text| text.strip_prefix('\u{feff}').unwrap_or(text)) {
        Ok(text) if text.starts_with("version https://git-lfs") => {
            fail!(Vocabulary, "this is a Git LFS pointer; run git lfs pull, or download it again")
        }
        Ok(text) if text.trim().is_empty() => fail!(Vocabulary, "the file is empty"),
        Ok(text) => Ok(text),
        Err(_) => fail!(Vocabulary, "this is not UTF-8; save it as UTF-8"),
    }
}

/// A dict of those fields of a JSON file that matter to chats, or undefined if there is no such
/// file. The other fields are skipped, since a speech model may list 200,000 added tokens in them.
fn json_file(files: &Files, name: &str) -> Result<Value> {
    let Some(bytes) = files.get(name) else { return Ok(Value::UNDEFINED) };
    let wanted = |key: &str, is_dict: bool| match key {
        "added_tokens_decoder" => Wanted::Presence,
        _ if key == "chat_template" || key.ends_with("_token") => Wanted::Value,
        _ if is_dict && TOKEN_DICTS.contains(&key) => Wanted::Value,
        _ => Wanted::Nothing,
    };
    json_read::read_fields(file_text(bytes).within(name)?, &|_, _, _| Author::Template, wanted)
        .map_err(|error| for_host(error, name).blamed(ErrorKind::Input, ErrorKind::Vocabulary))
}

/// The templates in the first of these places that has any: `.jinja` files,
/// `tokenizer_config.json`, and `chat_template.json`. That file comes last because transformers
/// reads it only for a processor.
fn templates(files: &Files, config: &Value) -> Result<BTreeMap<String, Result<String>>> {
    let of_file = |(&file, bytes): (&&str, &&[u8])| {
        let name = match file {
            "chat_template.jinja" => "default",
            _ => file.strip_prefix(TEMPLATE_FOLDER)?.strip_prefix('/')?.strip_suffix(".jinja")?,
        };
        Some((name.into(), file_text(bytes).map(String::from).within(&printable(file, 200))))
    };
    let from_files = BTreeMap::from_iter(files.iter().filter_map(of_file));
    if !from_files.is_empty() {
        return Ok(from_files);
    }
    if let Some(value) = field(config, "chat_template") {
        return templates_in(value).within("tokenizer_config.json");
    }
    let processor = json_file(files, "chat_template.json")?;
    field(&processor, "chat_template")
        .map_or(Ok(from_files), templates_in)
        .within("chat_template.json")
}

/// Reads a `chat_template` field: one template, a list of `{"name", "template"}`, or a dict by
/// name.
fn templates_in(value: &Value) -> Result<BTreeMap<String, Result<String>>> {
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
    entries.ok_or_else(|| {
        error!(
            Vocabulary,
            "chat_template must be a string, or a list of objects with a name and a template"
        )
    })
}

/// The tokens under keys like `eos_token` and in `TOKEN_DICTS`, each written as `"</s>"` or as
/// `{"content": "</s>"}`. If a name comes twice in the result, the later one counts.
fn named_tokens(config: &Value) -> Vec<Variable> {
    let own = fields(config).filter(|(key, _)| key.ends_with("_token"));
    let [specific, extra] = TOKEN_DICTS.map(|key| field(config, key).into_iter().flat_map(fields));
    let spelled = |(key, token): Variable| {
        let content = field(&token, "content").unwrap_or(&token);
        py(content).text().map(|_| (key, content.clone()))
    };
    specific.chain(own).chain(extra).filter_map(spelled).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{error_of, json};

    const CONFIG: &str = "tokenizer_config.json";

    fn model(files: &[(&str, &str)]) -> ModelFiles {
        let files = files.iter().map(|(name, text)| (*name, text.as_bytes())).collect();
        ModelFiles::read(&files, &json(r#"{"bos_token": "<s>", "pad_token": "<pad>"}"#)).unwrap()
    }

    fn tokens(model: &ModelFiles) -> Vec<(&str, &str)> {
        model.special_tokens.iter().map(|(name, it)| (&**name, &**py(it).text().unwrap())).collect()
    }

    #[test]
    fn a_jinja_file_comes_before_the_configuration_and_that_before_the_processors_file() {
        let files = [
            ("chat_template.jinja", "first"),
            (CONFIG, r#"{"chat_template": "second"}"#),
            ("chat_template.json", r#"{"chat_template": "third"}"#),
        ];
        for (at, text) in ["first", "second", "third"].into_iter().enumerate() {
            assert_eq!(model(&files[at..]).choose(None, false), Ok(Some(text)));
        }
    }

    #[test]
    fn tools_or_a_name_choose_among_templates() {
        let model = model(&[(CONFIG, r#"{"chat_template": {"default": "a", "tool_use": "b"}}"#)]);
        assert_eq!(model.choose(None, true), Ok(Some("b")));
        assert_eq!(model.choose(Some("default"), true), Ok(Some("a")));
        assert_eq!(model.choose(Some("{{ messages }}"), true), Ok(None));
        assert!(error_of(model.choose(Some("rag"), false)).ends_with("has default, tool_use"));
    }

    #[test]
    fn a_broken_file_fails_only_the_calls_that_need_it() {
        let model =
            model(&[("chat_template.jinja", ""), ("additional_chat_templates/rag.jinja", "a")]);
        assert_eq!(model.choose(Some("rag"), false), Ok(Some("a")));
        assert_eq!(error_of(model.choose(None, false)), "chat_template.jinja: the file is empty");
    }

    #[test]
    fn the_map_of_special_tokens_counts_only_beside_an_older_configuration() {
        let map = ("special_tokens_map.json", r#"{"bos_token": {"content": "<map>"}}"#);
        let [older, newer] =
            ["{}", r#"{"added_tokens_decoder": {}}"#].map(|it| model(&[(CONFIG, it), map]));
        assert_eq!(tokens(&older), [("bos_token", "<map>")]);
        assert_eq!(tokens(&newer), [("bos_token", "<s>")]);
    }
}
