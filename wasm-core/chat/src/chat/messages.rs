//! Prepares messages as transformers does, and refuses those that a template would lose.

use crate::python::passes::TOOL_ROLES;
use crate::python::{self, Author, Dict, Py, Text, Value, entries, field, py, strings, text_field};
use isotok_shared::error::{Result, fail, quoted};

/// The fields in which a message may give its reasoning. If it has several, the first here counts.
pub const REASONING_FIELDS: [&str; 3] = ["reasoning_content", "thinking", "reasoning"];

/// OpenAI's roles. A template that does not print such a message is taken to drop it on purpose.
const USUAL_ROLES: [&str; 5] = ["system", "developer", "user", "assistant", "tool"];

/// The assistant's role under its usual name, Cohere's and Gemma's.
pub const ASSISTANT_ROLES: [&str; 3] = ["assistant", "chatbot", "model"];

pub fn role(message: &Value) -> &str {
    text_field(message, "role").unwrap_or("")
}

pub fn has_role(message: &Value, roles: &[&str]) -> bool {
    roles.iter().any(|one| one.eq_ignore_ascii_case(role(message)))
}

pub fn is_assistant(message: &Value) -> bool {
    has_role(message, &ASSISTANT_ROLES)
}

pub fn is_tool(message: &Value) -> bool {
    has_role(message, &TOOL_ROLES)
}

/// Whether a message instructs the model, and so is neither a question nor an answer.
pub fn is_system(message: &Value) -> bool {
    has_role(message, &["system", "developer"])
}

/// Whether a message is a user's, under whatever role.
pub fn is_question(message: &Value) -> bool {
    !is_assistant(message) && !is_system(message) && !is_tool(message)
}

/// The message without its fields that are None. Its reasoning also becomes `reasoning_content`,
/// and `thinking` if it has no such field, since templates differ in which they read.
pub fn normalized(message: &Value) -> python::Result<Value> {
    let entries = entries(message);
    let reasoning = REASONING_FIELDS.iter().find_map(|name| field(message, name));
    if reasoning.is_none() && entries.iter().all(|entry| !entry.1.is_none()) {
        return Ok(message.clone());
    }
    // A template may print the keys, so those that are added must not count as its own text.
    let alias = |name| Some((Text::new(name, Author::Caller).into(), reasoning?.clone()));
    let own = entries.iter().filter(|entry| !entry.1.is_none()).cloned();
    let all = alias("thinking").into_iter().chain(own).chain(alias("reasoning_content"));
    Dict::from_pairs(all)?.into_value()
}

pub fn check_role(index: usize, message: &Value) -> Result<()> {
    match field(message, "role").map(py) {
        Some(Py::Str(_)) => Ok(()),
        Some(other) => {
            fail!(Input, "messages[{index}].role is {}, not a string", other.type_name())
        }
        None => fail!(
            Input,
            "messages[{index}] has no role; give each message as {{\"role\": \"user\", \"content\": \"Hi\"}}"
        ),
    }
}

/// Whether `value` holds a string that is not blank and whose author passes `test`.
fn has_text(value: &Value, test: fn(Author) -> bool) -> bool {
    match py(value) {
        Py::Str(text) => {
            !strings::stripped(text).is_empty() && text.runs().any(|run| test(run.1.author))
        }
        Py::List(list) => list.items.iter().any(|item| has_text(item, test)),
        Py::Dict(dict) => dict.entries().iter().any(|entry| has_text(&entry.1, test)),
        _ => false,
    }
}

/// How many messages have text in their `content`, of which `text`, the rendered chat, holds
/// nothing. Reasoning does not count, since most templates drop it from earlier turns on purpose.
pub fn count_unprinted(messages: &[Value], text: &Text) -> usize {
    let mut shows_content = vec![false; messages.len()];
    let mut shows_field = shows_content.clone();
    for (_, provenance) in text.runs() {
        match provenance.author {
            Author::Content(at) => shows_content[at as usize] = true,
            Author::Field(at) => shows_field[at as usize] = true,
            _ => {}
        }
    }
    let is_unprinted = |at: &usize| match field(&messages[*at], "content") {
        // The strings in a content that is a dict, such as a tool's result, count as fields.
        Some(content) if py(content).dict().is_some() => {
            !shows_field[*at] && has_text(content, |author| author.message().is_some())
        }
        Some(content) => has_text(content, |author| matches!(author, Author::Content(_))),
        None => false,
    };
    (0..messages.len()).filter(|&at| !shows_content[at]).filter(is_unprinted).count()
}

/// Refuses a chat if the template dropped a message in silence, as Phi-3's drops one whose role is
/// `gpt`. `text` is the rendered chat. `render` renders another list of messages, and gives None if
/// the template refuses that list.
pub fn check_printed(
    messages: &[Value],
    text: &Text,
    render: impl Fn(&[Value]) -> Result<Option<Text>>,
) -> Result<()> {
    let mut is_printed = vec![false; messages.len()];
    text.runs().filter_map(|run| run.1.author.message()).for_each(|at| is_printed[at] = true);
    let refuse = |index: usize| {
        fail!(
            Input,
            "the chat template prints nothing of messages[{index}], whose role is {}; the usual roles are system, user, assistant and tool",
            quoted(role(&messages[index]))
        )
    };
    let mut textless = Vec::new();
    for (index, message) in messages.iter().enumerate().filter(|it| !is_printed[it.0]) {
        if !USUAL_ROLES.contains(&role(message)) {
            if has_text(message, |author| matches!(author, Author::Content(_))) {
                return refuse(index);
            }
            textless.push(index);
        } else if role(message) == "user"
            && field(message, "content").is_none()
            && has_text(message, |author| author.message().is_some())
        {
            fail!(
                Input,
                "messages[{index}] has no content, and the chat template prints none of its other fields"
            );
        }
    }
    // A message with no text may still make the template print a header, or the marker for an
    // image. Such messages were dropped only if the chat renders the same without them.
    if let Some(&first) = textless.first() {
        let others = (0..messages.len()).filter(|at| textless.binary_search(at).is_err());
        let without = render(&Vec::from_iter(others.map(|at| messages[at].clone())))?;
        if without.is_some_and(|without| *without == **text) {
            return refuse(first);
        }
    }
    Ok(())
}
