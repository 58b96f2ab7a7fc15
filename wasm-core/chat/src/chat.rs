//! A host's request, and what transformers' `apply_chat_template` does around the template.

use std::borrow::Cow;

use crate::base::error::{Error, Result, fail, printable};
use crate::jinja::globals::{self, REFUSAL};
use crate::protocol::{BY_ASSISTANT, BY_OTHERS, BY_TEMPLATE};
use crate::python::json_read::{self, Step};
use crate::python::strftime::Now;
use crate::python::{self, Dict, Kind, Py, Source, Text, Value, none, py, strings, unicode};
use crate::template::{Engine, Output, Template, Variable};
use crate::turns;

/// transformers' own, so that a template which changes it fails alike.
const CONTINUE_TAG: &str = "CONTINUE_FINAL_MESSAGE_TAG ";

pub struct Chat {
    /// Each is a dict.
    pub messages: Vec<Value>,
    pub tools: Value,
    pub adds_generation_prompt: bool,
    pub continues_final_message: bool,
    /// All but the three that the fields above give.
    variables: Vec<Variable>,
}

/// Says who wrote the string at `path` in a request.
fn judge(path: &[Step], text: &str) -> Source {
    let is_word = || text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    let key = |at: usize| if let Some(Step::Key(key)) = path.get(at) { &***key } else { "" };
    let last = key(path.len().wrapping_sub(1));
    match (key(0), path) {
        ("messages", [_, Step::Index(index), rest @ ..]) => match (rest.len(), last) {
            // Templates build markers from these, as in `<|{{ message.role }}|>`.
            (1, "role") if is_word() => Source::Template,
            (3, "type") if matches!(text, "image" | "audio" | "video") => Source::Template,
            (1, "role" | "name") => Source::Metadata,
            // Some formats put the results of tools into the assistant's message.
            _ if key(2) == "tool_responses" => Source::Metadata,
            (1 | 3, _) if key(2) == "content" && matches!(last, "content" | "text") => {
                Source::Content(*index)
            }
            _ => Source::Field(*index),
        },
        ("variables", [_, _]) if last.ends_with("_token") || is_word() => Source::Template,
        _ => Source::Caller,
    }
}

/// The error for a host, from one that came up in `place`.
pub fn explain(error: minijinja::Error, place: &str) -> Error {
    let detail = printable(error.detail().unwrap_or(&error.kind().to_string()), 1000);
    match (error.kind(), error.line()) {
        (REFUSAL, _) => Error::Input(detail),
        (minijinja::ErrorKind::OutOfFuel, _) => {
            Error::Limit(format!("{place} takes too much work; raise the limit work"))
        }
        (_, Some(line)) => Error::Input(format!("{place}, line {line}: {detail}")),
        (minijinja::ErrorKind::SyntaxError, None) => Error::Input(format!("{place}, {detail}")),
        (_, None) => Error::Input(format!("{place}: {detail}")),
    }
}

pub fn in_template(error: minijinja::Error) -> Error {
    explain(error, "the chat template")
}

/// A host's text, in which a lone surrogate is replaced. Checking first is many times faster.
pub fn text_of(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)
}

/// The fields of a dict whose keys are strings, as those from JSON are.
pub fn fields(dict: &Value) -> impl Iterator<Item = Variable> {
    let entries = py(dict).dict().map_or(&[][..], Dict::entries).iter();
    entries.filter_map(|(key, value)| Some(((**py(key).text()?).into(), value.clone())))
}

fn dicts(value: &Value, name: &str, advice: &str) -> Result<Vec<Value>> {
    let Py::List(list) = py(value) else { fail!(Type, "{name} must be a list of dicts{advice}") };
    match list.items.iter().position(|item| py(item).dict().is_none()) {
        Some(at) => {
            fail!(Type, "{name}[{at}] is {}, not a dict{advice}", py(&list.items[at]).type_name())
        }
        None => Ok(list.items.clone()),
    }
}

impl Chat {
    /// `special_tokens` are the model's variables, which the request's own replace.
    pub fn read(json: &[u8], special_tokens: &[Variable]) -> Result<Self> {
        let request = json_read::read(&text_of(json), judge);
        let request = request.map_err(|error| explain(error, "the chat"))?;
        let field = |name| {
            py(&request).dict().and_then(|dict| dict.field(name)).cloned().unwrap_or_else(none)
        };
        let int = |name| py(&field(name)).int().unwrap_or(0);
        let now = Now { microseconds: int("now") as i64, offset: int("utc_offset") as i32 };
        let mut variables =
            vec![("documents".into(), none()), ("strftime_now".into(), globals::strftime_now(now))];
        variables.extend(special_tokens.iter().cloned().chain(fields(&field("variables"))));
        let chat = Self {
            messages: dicts(
                &field("messages"),
                "messages",
                "; give one chat, each message with its role and content",
            )?,
            tools: field("tools"),
            adds_generation_prompt: field("add_generation_prompt").is_true(),
            continues_final_message: field("continue_final_message").is_true(),
            variables,
        };
        let documents = chat.variable("documents").cloned().unwrap_or_else(none);
        for (name, value) in [("tools", &chat.tools), ("documents", &documents)] {
            if !value.is_none() {
                dicts(value, name, "")?;
            }
        }
        if chat.messages.is_empty() {
            fail!(Input, "messages is empty");
        }
        if chat.adds_generation_prompt && chat.continues_final_message {
            fail!(
                Input,
                "add_generation_prompt starts a new message and continue_final_message goes on with the last; give one of them"
            );
        }
        Ok(chat)
    }

    /// Refuses a variable that would do nothing, where the caller surely meant something by it.
    pub fn check_names(&self, template: &Template) -> Result<()> {
        for (name, _) in &self.variables {
            let shown = || printable(name, 60);
            match &**name {
                "chat_template" | "chatTemplate" => fail!(Type, "give {} as template", shown()),
                "messages"
                | "add_generation_prompt"
                | "continue_final_message"
                | "parse_special"
                | "parseSpecial" => fail!(Type, "this call has no option {}", shown()),
                _ if !name.bytes().any(|byte| byte.is_ascii_uppercase())
                    || template.reads(name) =>
                {
                    continue;
                }
                _ => {}
            }
            let words = name.chars().flat_map(|char| {
                char.is_uppercase().then_some('_').into_iter().chain(char.to_lowercase())
            });
            let own = String::from_iter(words);
            if template.reads(&own) {
                fail!(Type, "the chat template calls {} {}", shown(), printable(&own, 60));
            }
        }
        Ok(())
    }

    /// The end and the author of each stretch of a text that was rendered from this chat.
    pub fn authors(&self, text: &Text) -> Vec<[u32; 2]> {
        let is_assistant = Vec::from_iter(self.messages.iter().map(turns::is_assistant));
        let mut authors: Vec<[u32; 2]> = Vec::new();
        for (run, origin) in text.runs() {
            let author = match origin.source {
                Source::Template => BY_TEMPLATE,
                Source::Content(index) if is_assistant[index as usize] => BY_ASSISTANT,
                _ => BY_OTHERS,
            };
            authors.pop_if(|last| last[1] == author);
            authors.push([run.end as u32, author]);
        }
        authors
    }

    fn variable(&self, name: &str) -> Option<&Value> {
        self.variables.iter().rfind(|variable| &*variable.0 == name).map(|variable| &variable.1)
    }
}

pub struct Renderer<'a> {
    pub engine: &'a Engine,
    pub template: &'a Template,
    pub chat: &'a Chat,
}

impl Renderer<'_> {
    pub fn render(&self) -> Result<Output> {
        let Chat { messages, adds_generation_prompt, continues_final_message, .. } = self.chat;
        if !continues_final_message {
            return self.render_messages(messages, *adds_generation_prompt);
        }
        let (last, earlier) = messages.split_last().expect("there is a message");
        let Some((tagged, content)) = with_tag(last, "content").map_err(in_template)? else {
            fail!(Input, "continue_final_message needs a last message that has text")
        };
        let mut output = self.render_messages(&[earlier, &[tagged]].concat(), false)?;
        let text = &mut output.text;
        let tag = text.rfind(CONTINUE_TAG.trim_end());
        let Some(tag) = tag.filter(|_| text.contains(strings::stripped(&content))) else {
            fail!(
                Input,
                "continue_final_message cannot be met, since the chat template changes or leaves out the last message's text"
            )
        };
        // Without the tag's space, the template trims the message.
        let is_trimmed = !text[tag..].starts_with(CONTINUE_TAG);
        text.truncate(if is_trimmed {
            text[..tag].trim_end_matches(unicode::is_space).len()
        } else {
            tag
        });
        Ok(output)
    }

    pub fn render_messages(
        &self,
        messages: &[Value],
        adds_generation_prompt: bool,
    ) -> Result<Output> {
        let own = [
            ("messages", Kind::List.of(messages.to_vec()).map_err(in_template)?),
            ("tools", self.chat.tools.clone()),
            ("add_generation_prompt", adds_generation_prompt.into()),
        ];
        let own = own.map(|(name, value)| (name.into(), value));
        let variables = self.chat.variables.iter().cloned().chain(own).collect();
        self.template.render(self.engine, variables).map_err(in_template)
    }
}

/// A message or a part with the tag after its last text, and that text.
fn with_tag(holder: &Value, key: &str) -> python::Result<Option<(Value, Text)>> {
    let Some((dict, value)) = py(holder).dict().and_then(|dict| Some((dict, dict.field(key)?)))
    else {
        return Ok(None);
    };
    let (tagged, text) = match py(value) {
        Py::Str(text) => {
            let mut tagged = text.clone();
            tagged.push(CONTINUE_TAG, Source::Caller)?;
            (tagged.into(), text.clone())
        }
        Py::List(parts) => {
            let has_text =
                |part: &Value| py(part).dict().is_some_and(|part| part.field("text").is_some());
            let Some(at) = parts.items.iter().rposition(has_text) else { return Ok(None) };
            let Some((part, text)) = with_tag(&parts.items[at], "text")? else { return Ok(None) };
            let mut parts = parts.items.clone();
            parts[at] = part;
            (Kind::List.of(parts)?, text)
        }
        _ => return Ok(None),
    };
    let mut copy = Dict::from_pairs(dict.entries().iter().cloned())?;
    copy.set(key, tagged)?;
    Ok(Some((copy.into_value()?, text)))
}
