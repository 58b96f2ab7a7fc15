//! A host's request, and what transformers' `apply_chat_template` does around the template.

mod blame;
pub mod cuts;
pub mod messages;
mod options;
mod render;

pub use render::Renderer;

use crate::errors::for_host;
use crate::jinja::globals;
use crate::python::json_read::{self, PathPart};
use crate::python::strftime::Now;
use crate::python::{Author, Py, Text, Value, field, fields, none, py};
use crate::template::{ChatTemplate, Variable, Variables};
use isotok_shared::error::{Error, Result, fail};
use isotok_shared::protocol::{BY_ASSISTANT, BY_OTHERS, BY_TEMPLATE};

/// The messages and options of one call, checked and ready to render.
pub struct ChatRequest {
    /// Each is a dict with a role.
    pub messages: Vec<Value>,
    pub tools: Value,
    pub adds_generation_prompt: bool,
    /// With `continue_final_message`, the field of the last message that the model is to go on
    /// writing, such as `content`.
    pub continued_field: Option<String>,
    /// For each message, whether the mask may cover it. None if it covers all of the assistant's.
    pub trained: Option<Vec<bool>>,
    /// The caller's other keywords, such as `enable_thinking`.
    variables: Variables,
    now: Now,
}

/// The author of the string `text` at `path` in a request: `Content(2)` at `messages[2].content`.
pub fn author_at(path: &[PathPart], text: &str) -> Author {
    let is_word = || text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    let key = |at: usize| if let Some(PathPart::Key(key)) = path.get(at) { &***key } else { "" };
    let last = key(path.len().wrapping_sub(1));
    match (key(0), path) {
        ("messages", [_, PathPart::Index(index), rest @ ..]) => match (rest.len(), last) {
            // Templates build markers from a role or a part's type, as in `<|{{ message.role }}|>`.
            // A mere word cannot spell a marker by itself, so it may count as the template's.
            (1, "role") if is_word() => Author::Template,
            (3, "type") if matches!(text, "image" | "audio" | "video") => Author::Template,
            (1, "role" | "name") => Author::Metadata,
            // Some formats put the results of tools into the assistant's message.
            _ if key(2) == "tool_responses" => Author::Metadata,
            // `content`, or `content[0].text` in a list of parts.
            (1 | 3, _) if key(2) == "content" && matches!(last, "content" | "text") => {
                Author::Content(*index)
            }
            _ => Author::Field(*index),
        },
        // A caller's `bos_token="<s>"` stands in for the model's, and so is a marker.
        ("variables", [_, _]) if last.ends_with("_token") || is_word() => Author::Template,
        _ => Author::Caller,
    }
}

/// The items of the argument `name`, which must be a list of dicts. `advice` ends the error.
fn dicts(value: &Value, name: &str, advice: &str) -> Result<Vec<Value>> {
    let Py::List(list) = py(value) else { fail!(Type, "{name} must be a list of dicts{advice}") };
    match list.items.iter().position(|item| py(item).dict().is_none()) {
        Some(at) => {
            fail!(Type, "{name}[{at}] is {}, not a dict{advice}", py(&list.items[at]).type_name())
        }
        None => Ok(list.items.clone()),
    }
}

/// For each of `count` messages, whether the list `indexes` has it.
fn chosen(indexes: &Value, count: usize) -> Result<Vec<bool>> {
    let Py::List(indexes) = py(indexes) else { fail!(Type, "trained must be a list of indexes") };
    let mut is_chosen = vec![false; count];
    for (at, index) in indexes.items.iter().enumerate() {
        match py(index).int().and_then(|index| is_chosen.get_mut(usize::try_from(index).ok()?)) {
            Some(flag) => *flag = true,
            None => fail!(Input, "trained[{at}] is not the index of a message"),
        }
    }
    Ok(is_chosen)
}

pub fn in_chat(error: minijinja::Error) -> Error {
    for_host(error, "the chat")
}

impl ChatRequest {
    pub fn read(json: &str) -> Result<Self> {
        let request = json_read::read(json, &|path, text, _| author_at(path, text));
        Self::of(&request.map_err(in_chat)?)
    }

    /// The strings in `request` must have the authors that `author_at` gives.
    pub fn of(request: &Value) -> Result<Self> {
        let given = |name| field(request, name).cloned().unwrap_or_else(none);
        let int = |name| py(&given(name)).int().unwrap_or(0);
        let advice = "; give one chat, each message with its role and content";
        let messages = dicts(&given("messages"), "messages", advice)?;
        let messages: Result<_, _> = messages.iter().map(messages::normalized).collect();
        let messages: Vec<_> = messages.map_err(in_chat)?;
        let continued = given("continue_final_message");
        let chat = Self {
            trained: field(request, "trained").map(|it| chosen(it, messages.len())).transpose()?,
            messages,
            tools: given("tools"),
            adds_generation_prompt: given("add_generation_prompt").is_true(),
            continued_field: (continued.is_true())
                .then(|| py(&continued).text().map_or("content", |name| name).into()),
            variables: fields(&given("variables")).collect(),
            now: Now { microseconds: int("now") as i64, offset: int("utc_offset") as i32 },
        };
        for name in ["tools", "documents"] {
            if let Some(value) = chat.variable(name).filter(|value| !value.is_none()) {
                dicts(&value, name, "")?;
            }
        }
        if chat.messages.is_empty() {
            fail!(Input, "messages is empty");
        }
        for (index, message) in chat.messages.iter().enumerate() {
            messages::check_role(index, message)?;
        }
        if chat.adds_generation_prompt && chat.continued_field.is_some() {
            fail!(
                Input,
                "add_generation_prompt starts a new message and continue_final_message goes on with the last; give one of them"
            );
        }
        Ok(chat)
    }

    /// Refuses keywords that look like mistaken options, such as `add_generation_promt`.
    pub fn check_names(&self, template: &ChatTemplate) -> Result<()> {
        self.variables.keys().try_for_each(|name| options::check_name(name, template))
    }

    /// Adds variables that come with the chat, in place of the caller's of the same names.
    pub fn set_variables(&mut self, variables: impl Iterator<Item = Variable>) {
        self.variables.extend(variables);
    }

    pub fn count_messages_and_calls(&self) -> usize {
        let calls = |message| match field(message, "tool_calls").map(py) {
            Some(Py::List(calls)) => calls.items.len(),
            _ => 0,
        };
        self.messages.iter().map(|message| 1 + calls(message)).sum()
    }

    /// Cuts a text that was rendered from this chat into stretches of one author, as
    /// `[end, author]`. The tokenizer tells only three apart: the template, the assistant's
    /// content, and all others.
    pub fn authors(&self, text: &Text) -> Vec<[u32; 2]> {
        let is_assistant = Vec::from_iter(self.messages.iter().map(messages::is_assistant));
        let mut authors: Vec<[u32; 2]> = Vec::new();
        for (run, provenance) in text.runs() {
            let author = match provenance.author {
                Author::Template => BY_TEMPLATE,
                Author::Content(index) if is_assistant[index as usize] => BY_ASSISTANT,
                _ => BY_OTHERS,
            };
            authors.pop_if(|last| last[1] == author);
            authors.push([run.end as u32, author]);
        }
        authors
    }

    fn variable(&self, name: &str) -> Option<Value> {
        self.variables.get(name).cloned().or_else(|| match name {
            "tools" => Some(self.tools.clone()),
            "documents" => Some(none()),
            "strftime_now" => Some(globals::strftime_now(self.now)),
            _ => None,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{error_of, fill_meter, request, with_renderer};

    #[test]
    fn a_role_is_the_templates_only_if_it_is_a_word() {
        let source = "{% for m in messages %}<{{ m.role }}>{{ m.content }}{% endfor %}";
        let request = request(&[("a|b", "x"), ("model", "y")], "");
        // The text is `<a|b>x<model>y`.
        let authors = with_renderer(source, &request, |it| Ok(it.chat.authors(&it.render()?.text)));
        let ends = [1, 4, 5, 6, 13, 14];
        let by = [BY_TEMPLATE, BY_OTHERS, BY_TEMPLATE, BY_OTHERS, BY_TEMPLATE, BY_ASSISTANT];
        assert_eq!(
            authors.unwrap(),
            Vec::from_iter(ends.into_iter().zip(by).map(<[u32; 2]>::from))
        );
    }

    #[test]
    fn a_malformed_chat_is_refused_with_its_place() {
        fill_meter();
        for (json, start) in [
            (r#"{"messages": []}"#, "messages is empty"),
            (r#"{"messages": ["Hi"]}"#, "messages[0] is a string, not a dict"),
            (r#"{"messages": [{"role": "user"}, {}]}"#, "messages[1] has no role"),
            (r#"{"messages": [{"role": "user"}], "trained": 0}"#, "trained must be a list"),
            (r#"{"messages": [{"role": "user"}], "trained": [0, 1]}"#, "trained[1] is not"),
        ] {
            assert!(error_of(ChatRequest::read(json)).starts_with(start), "{json}");
        }
    }
}
