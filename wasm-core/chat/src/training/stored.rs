//! A chat as a data set stores it, to the chat that a template expects.

use std::sync::Arc;

use crate::chat::{author_at, in_chat};
use crate::python::json_read::{self, PathPart, Wanted};
use crate::python::{
    self, Author, Dict, ListKind, Py, Text, Value, entries, field, py, text_field,
};
use isotok_shared::error::{Result, Within, fail, printable};
use isotok_shared::protocol::CHAT_COLUMNS;

/// The names that data sets have for the usual roles: ShareGPT's, and LLaMA-Factory's for calls.
const ROLES: [(&str, &[&str]); 5] = [
    ("user", &["human"]),
    ("assistant", &["gpt", "chatgpt", "bot", "function_call"]),
    ("system", &[]),
    ("developer", &[]),
    ("tool", &["observation"]),
];

/// A usual role in any case, or with spaces around it, would be printed as it is and not trained on.
fn usual_role(name: &str) -> &str {
    let is_it = |known: &&str| known.eq_ignore_ascii_case(name.trim());
    ROLES.iter().find(|role| is_it(&role.0) || role.1.iter().any(is_it)).map_or(name, |role| role.0)
}

pub struct StoredChat {
    /// Without their weights. All strings are still the caller's.
    pub messages: Vec<Value>,
    /// For each message, whether its `weight` is 0.
    pub is_weightless: Vec<bool>,
    pub tools: Option<Value>,
    pub documents: Option<Value>,
    /// TRL's `chat_template_kwargs`.
    pub variables: Option<Value>,
    /// In what another reading would give another chat.
    pub choices: Reading,
}

/// Templates disagree on two things, so a chat that one refuses is tried in the other ways.
#[derive(Clone, Copy, Default)]
pub struct Reading {
    /// A call's `arguments` stay a string of JSON, which DeepSeek's templates add to their text.
    pub keeps_json: bool,
    /// A message without `content` gets an empty one, which Qwen 3's needs beside a call.
    pub fills_content: bool,
}

impl Reading {
    /// Each way but the usual one, among these choices.
    pub fn others(self) -> impl Iterator<Item = Self> {
        let all = [(false, true), (true, false), (true, true)].into_iter();
        all.filter(move |it| it.0 <= self.keeps_json && it.1 <= self.fills_content)
            .map(|(keeps_json, fills_content)| Self { keeps_json, fills_content })
    }
}

fn parse(json: &str) -> python::Result<Value> {
    json_read::read(json, &|_, _, _| Author::Caller)
}

fn text(string: &str) -> Value {
    Text::new(string, Author::Caller).into()
}

fn dict<'a>(pairs: impl IntoIterator<Item = (&'a str, Value)>) -> python::Result<Value> {
    Dict::from_pairs(pairs.into_iter().map(|(key, value)| (text(key), value)))?.into_value()
}

fn is_column(key: &str) -> bool {
    CHAT_COLUMNS.iter().any(|it| it.eq_ignore_ascii_case(key))
}

/// pandas has NaN where a row lacks a column.
fn is_null(value: &Value) -> bool {
    value.is_none() || matches!(py(value), Py::Float(float) if float.is_nan())
}

/// Some data sets keep a list as a string of JSON, since their rows differ too much for one schema.
fn unquoted(value: &Value, name: &str) -> Result<Value> {
    match py(value).text().map(|json| parse(json)) {
        Some(Ok(value)) => Ok(value),
        Some(Err(_)) => fail!(Input, "{name} is a string that is no JSON; it must be a list"),
        None => Ok(value.clone()),
    }
}

/// A dict's entries. `python::fields` would copy each key.
fn named(dict: &Value) -> impl Iterator<Item = (&str, &Value)> {
    entries(dict).iter().map(|(key, value)| (py(key).text().map_or("", |key| key), value))
}

fn has_null(value: &Value) -> bool {
    match py(value) {
        Py::List(list) => list.items.iter().any(has_null),
        Py::Dict(dict) => dict.entries().iter().any(|entry| has_null(&entry.1)),
        Py::Str(_) => false,
        _ => is_null(value),
    }
}

/// Arrow gives each dict in a column the keys of all the others, with nulls. What stands under a key
/// that `keeps` accepts stays as it is.
fn without_nulls(value: &Value, keeps: &dyn Fn(&str) -> bool) -> python::Result<Value> {
    match py(value) {
        Py::List(list) => {
            let items = list.items.iter().map(|item| without_nulls(item, keeps));
            ListKind::List.of(items.collect::<python::Result<_>>()?)
        }
        Py::Dict(own) if has_null(value) => {
            let mut copy = Dict::default();
            for (key, value) in own.entries() {
                if py(key).text().is_some_and(|key| keeps(key)) {
                    copy.insert(key.clone(), value.clone())?;
                } else if !is_null(value) {
                    copy.insert(key.clone(), without_nulls(value, keeps)?)?;
                }
            }
            copy.into_value()
        }
        _ => Ok(value.clone()),
    }
}

impl StoredChat {
    pub fn read(json: &str, reading: Reading) -> Result<Self> {
        let wanted = |key: &str, _| if is_column(key) { Wanted::Value } else { Wanted::Presence };
        let row =
            json_read::read_fields(json, &|_, _, _| Author::Caller, wanted).map_err(in_chat)?;
        let row = unquoted(&row, "it")?;
        let column = |name: &str| {
            let is_empty = |value: &Value| is_null(value) || !value.is_true();
            named(&row)
                .find(|it| it.0.eq_ignore_ascii_case(name) && !is_empty(it.1))
                .map(|it| it.1.clone())
        };
        let listed = match CHAT_COLUMNS[..3].iter().find_map(|name| column(name)) {
            Some(listed) => unquoted(&listed, "messages")?,
            None if py(&row).dict().is_none() => row.clone(),
            None if named(&row).any(|it| matches!(it.0, "role" | "from")) => {
                fail!(Input, "it is one message; give a list of chats, each a list of messages")
            }
            None => {
                let others = named(&row).filter(|it| !is_column(it.0)).map(|it| it.0);
                let others = printable(&Vec::from_iter(others).join(", "), 200);
                fail!(Input, "it has no messages or conversations; its other fields are: {others}")
            }
        };
        let Py::List(listed) = py(&listed) else {
            fail!(Input, "its messages are {}, not a list", py(&listed).type_name())
        };
        // OpenAI's own format has a null only as the content beside a call.
        let is_filler = |(key, value)| is_null(value) && key != "content";
        let is_from_table = listed.items.iter().flat_map(named).any(is_filler);
        let cleaned = |name: &str| -> Result<Option<Value>> {
            let Some(value) = column(name) else { return Ok(None) };
            if py(&value).text().is_some() {
                return unquoted(&value, name).map(|value| Some(value).filter(Value::is_true));
            }
            // Only under these keys does a JSON schema mean a null.
            let keeps = |key: &str| !is_from_table && matches!(key, "default" | "const");
            without_nulls(&value, &keeps).map(Some).map_err(in_chat)
        };
        let mut chat = Self {
            messages: Vec::new(),
            is_weightless: Vec::new(),
            tools: cleaned("tools")?,
            documents: cleaned("documents")?,
            variables: cleaned("chat_template_kwargs")?,
            choices: Reading::default(),
        };
        for (index, message) in listed.items.iter().enumerate() {
            // In a call's arguments and in a tool's result, a null may be meant.
            let is_result = field(message, "content").is_some_and(|it| py(it).dict().is_some());
            let keeps = |key: &str| {
                !is_from_table
                    && (matches!(key, "arguments" | "response") || is_result && key == "content")
            };
            let message = without_nulls(message, &keeps).map_err(in_chat)?;
            chat.add(&message, reading).map_err(|it| it.at(format!("messages[{index}]")))?;
        }
        chat.add_system(column("system")).map(|()| chat)
    }

    fn add(&mut self, message: &Value, reading: Reading) -> Result<()> {
        if py(message).dict().is_none() {
            fail!(Input, "it is {}, not a dict with a role and a content", py(message).type_name());
        }
        self.is_weightless.push(match field(message, "weight").map(|it| py(it).float()) {
            None | Some(Some(1.0)) => false,
            Some(Some(0.0)) => true,
            _ => fail!(Input, "its weight must be 0 or 1"),
        });
        let speaker = text_field(message, "from").filter(|_| field(message, "role").is_none());
        let role = speaker.or(text_field(message, "role"));
        if speaker.is_none()
            && role == role.map(usual_role)
            && ["weight", "tool_calls"].iter().all(|key| field(message, key).is_none())
        {
            self.messages.push(message.clone());
            return Ok(());
        }
        let mut clean = Vec::new();
        for (mut key, value) in named(message) {
            let mut value = value.clone();
            match (key, speaker) {
                ("weight", _) => continue,
                ("tool_calls", _) if !value.is_true() => continue,
                ("from", Some(_)) | ("role", None) if let Some(name) = role => {
                    (key, value) = ("role", text(usual_role(name)));
                }
                ("value", Some("function_call")) => {
                    clean.push(("content", text("")));
                    (key, value) =
                        ("tool_calls", as_calls(&unquoted(&value, "its value")?).map_err(in_chat)?);
                }
                ("value", Some(_)) => key = "content",
                _ => {}
            }
            if key == "tool_calls" {
                value = unquoted(&value, key)?;
                if !reading.keeps_json {
                    value = self.with_arguments(&value).map_err(in_chat).within(key)?;
                }
            }
            clean.push((key, value));
        }
        if clean.iter().all(|it| it.0 != "content") && clean.iter().any(|it| it.0 == "tool_calls") {
            self.choices.fills_content = true;
            clean.extend(reading.fills_content.then(|| ("content", text(""))));
        }
        self.messages.push(dict(clean).map_err(in_chat)?);
        Ok(())
    }

    /// Reads the `arguments` in calls that are a dict's JSON, which a template would quote again.
    fn with_arguments(&mut self, value: &Value) -> python::Result<Value> {
        if let Py::List(calls) = py(value) {
            let calls = calls.items.iter().map(|call| self.with_arguments(call));
            return ListKind::List.of(calls.collect::<python::Result<_>>()?);
        }
        let Some(call) = py(value).dict() else { return Ok(value.clone()) };
        let mut copy = call.copy()?;
        if let Some(function) = call.field("function") {
            copy.set("function", self.with_arguments(function)?)?;
        }
        // OpenAI gives a call without arguments an empty string.
        let json = text_field(value, "arguments").map(|it| if it.is_empty() { "{}" } else { it });
        if let Some(read) = json.and_then(|it| parse(it).ok()).filter(|it| py(it).dict().is_some())
        {
            copy.set("arguments", read)?;
            self.choices.keeps_json = true;
        }
        copy.into_value()
    }

    /// ShareGPT may have the system's message in a column of its own, or in both places.
    fn add_system(&mut self, system: Option<Value>) -> Result<()> {
        let first = self.messages.first().and_then(|first| text_field(first, "role"));
        if let Some(content) = system.filter(|_| first != Some("system")) {
            let message = dict([("role", text("system")), ("content", content)]);
            self.messages.insert(0, message.map_err(in_chat)?);
            self.is_weightless.insert(0, false);
        }
        Ok(())
    }
}

/// LLaMA-Factory's one or several `{"name", "arguments"}`, as OpenAI's calls.
fn as_calls(value: &Value) -> python::Result<Value> {
    let call = |it: &Value| dict([("type", text("function")), ("function", it.clone())]);
    ListKind::List.of(match py(value) {
        Py::List(list) => list.items.iter().map(call).collect::<python::Result<_>>()?,
        _ => vec![call(value)?],
    })
}

/// A copy of what stands at `path` in a request, whose strings have the authors that they would have
/// if the request had been read from JSON.
pub fn with_authors(value: &Value, path: &mut Vec<PathPart>) -> python::Result<Value> {
    let at = |part, value, path: &mut Vec<PathPart>| {
        path.push(part);
        (with_authors(value, path), path.pop()).0
    };
    match py(value) {
        Py::Str(text) => Ok(Text::new(&**text, author_at(path, text)).into()),
        Py::List(list) => {
            let items =
                (0..).zip(&list.items).map(|(index, it)| at(PathPart::Index(index), it, path));
            ListKind::List.of(items.collect::<python::Result<_>>()?)
        }
        Py::Dict(own) => {
            let mut copy = Dict::default();
            for (key, value) in own.entries() {
                let name = py(key).text().map_or("", |key| key);
                let key = Arc::new(Text::new(name, author_at(path, name)));
                let value = at(PathPart::Key(key.clone()), value, path)?;
                copy.insert(Value::from_dyn_object(key), value)?;
            }
            copy.into_value()
        }
        _ => Ok(value.clone()),
    }
}
