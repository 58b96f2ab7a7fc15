//! Runs a template on a chat.
//!
//! With `continue_final_message`, the text must stop right after the last message's own text,
//! before the marker that closes it. As in transformers, a tag is appended to that message, and the
//! rendered text is cut at the tag.

use super::messages::{self, REASONING_FIELDS};
use super::{ChatRequest, blame};
use crate::errors::in_template;
use crate::python::{self, Author, Dict, ListKind, Py, Text, Value};
use crate::python::{compare, entries, field, py, strings, unicode};
use crate::template::{ChatTemplate, Engine, RenderOutput, Variables};
use isotok_shared::error::{ErrorKind, Result, error, fail, printable};

/// Spelled as in transformers, so that a template which alters the tag fails in both.
const CONTINUE_TAG: &str = "CONTINUE_FINAL_MESSAGE_TAG ";

pub struct Renderer<'a> {
    pub engine: &'a Engine,
    pub template: &'a ChatTemplate,
    pub chat: &'a ChatRequest,
    /// The model's `bos_token` and the like. A caller's variable of the same name wins.
    pub special_tokens: &'a Variables,
}

impl Renderer<'_> {
    pub fn render(&self) -> Result<RenderOutput> {
        let ChatRequest { messages, adds_generation_prompt, continued_field, .. } = self.chat;
        let (messages, continued) = match continued_field {
            None => (messages.clone(), None),
            Some(name) => {
                let (last, earlier) = messages.split_last().expect("there is a message");
                let (tagged, text) = self.tagged(last, name)?;
                ([earlier, &[tagged]].concat(), Some(text))
            }
        };
        let mut output = (self.run(&messages, *adds_generation_prompt))
            .map_err(|error| blame::with_cause(error, &messages, self.chat))?;
        messages::check_printed(&messages, &output.text, |others| {
            self.try_messages(others, *adds_generation_prompt)
        })?;
        if let Some(continued) = continued {
            cut_at_tag(&mut output.text, &continued)?;
        }
        Ok(output)
    }

    /// Renders `messages` in place of the chat's own, to learn how the template treats them. None
    /// if the template refuses them, as many refuse roles that do not alternate.
    pub fn try_messages(&self, messages: &[Value], adds_prompt: bool) -> Result<Option<Text>> {
        Ok(self.try_render(messages, adds_prompt)?.map(|output| output.text))
    }

    /// As `try_messages`, with all of the output.
    pub fn try_render(
        &self,
        messages: &[Value],
        adds_prompt: bool,
    ) -> Result<Option<RenderOutput>> {
        match self.run(messages, adds_prompt).map_err(in_template) {
            Ok(output) => Ok(Some(output)),
            Err(error) if error.kind() == ErrorKind::Input => Ok(None),
            Err(error) => Err(error),
        }
    }

    fn run(
        &self,
        messages: &[Value],
        adds_generation_prompt: bool,
    ) -> python::Result<RenderOutput> {
        let messages = ListKind::List.of(messages.to_vec())?;
        self.template.render(self.engine, |name| match name {
            "messages" => Some(messages.clone()),
            "add_generation_prompt" => Some(adds_generation_prompt.into()),
            _ => self.chat.variable(name).or_else(|| self.special_tokens.get(name).cloned()),
        })
    }

    /// A copy of the message `last` with the tag appended to its field `name`, and the text that
    /// the field held before.
    fn tagged(&self, last: &Value, name: &str) -> Result<(Value, Text)> {
        let shown = printable(name, 60);
        let no_text = || {
            error!(
                Input,
                "continue_final_message needs a last message that has text in its {shown}"
            )
        };
        let value = field(last, name).ok_or_else(no_text)?;
        // Reasoning stands under several names, and the template may read any of them.
        let mut names = vec![name];
        for alias in REASONING_FIELDS.into_iter().filter(|_| REASONING_FIELDS.contains(&name)) {
            let is_copy = field(last, alias).map(|other| compare::equal(value, other));
            if alias != name && is_copy.transpose().map_err(in_template)? == Some(true) {
                names.push(alias);
            }
        }
        if !names.iter().any(|name| self.template.source().contains(name)) {
            fail!(
                Input,
                "continue_final_message cannot be met, since the chat template has no {shown}"
            );
        }
        let (tagged, text) = with_tag(value).map_err(in_template)?.ok_or_else(no_text)?;
        Ok((with_fields(last, &names, &tagged).map_err(in_template)?, text))
    }
}

/// A copy of `dict` in which each of `names` holds `value`.
fn with_fields(dict: &Value, names: &[&str], value: &Value) -> python::Result<Value> {
    let mut copy = Dict::from_pairs(entries(dict).iter().cloned())?;
    names.iter().try_for_each(|name| copy.set(name, value.clone()))?;
    copy.into_value()
}

/// Appends the tag to a string, or to the last text in a list of parts like `[{"text": "Hi"}]`.
/// Returns the new value and the text without the tag, or None if `value` holds no text.
fn with_tag(value: &Value) -> python::Result<Option<(Value, Text)>> {
    match py(value) {
        Py::Str(text) => {
            let mut tagged = text.clone();
            tagged.push(CONTINUE_TAG, Author::Caller)?;
            Ok(Some((tagged.into(), text.clone())))
        }
        Py::List(parts) => {
            let texts = parts.items.iter().map(|part| py(part).dict()?.field("text"));
            let last = texts.enumerate().rev().find_map(|(at, text)| Some((at, text?)));
            let Some((at, text)) = last else { return Ok(None) };
            let Some((tagged, text)) = with_tag(text)? else { return Ok(None) };
            let mut parts = parts.items.clone();
            parts[at] = with_fields(&parts[at], &["text"], &tagged)?;
            Ok(Some((ListKind::List.of(parts)?, text)))
        }
        _ => Ok(None),
    }
}

fn cut_at_tag(text: &mut Text, continued: &str) -> Result<()> {
    let tag = text.rfind(CONTINUE_TAG.trim_end());
    let Some(tag) = tag.filter(|_| text.contains(strings::stripped(continued))) else {
        fail!(
            Input,
            "continue_final_message cannot be met, since the chat template changes or leaves out the last message's text"
        )
    };
    // If the space that ends the tag is gone, the template trims messages. The tag kept it from
    // trimming this one, so that is done here.
    let is_trimmed = !text[tag..].starts_with(CONTINUE_TAG);
    text.truncate(if is_trimmed {
        text[..tag].trim_end_matches(unicode::is_space).len()
    } else {
        tag
    });
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{error_of, request, with_renderer};

    fn text(source: &str, request: &str) -> Result<String> {
        with_renderer(source, request, |it| Ok(it.render()?.text.into_string()))
    }

    #[test]
    fn a_continued_message_is_left_open_and_trimmed_only_if_the_template_trims() {
        let request = request(&[("assistant", "It is ")], r#", "continue_final_message": true"#);
        assert_eq!(text("<a>{{ messages[0].content }}</a>", &request).unwrap(), "<a>It is ");
        assert_eq!(text("<a>{{ messages[0].content | trim }}</a>", &request).unwrap(), "<a>It is");
    }

    #[test]
    fn a_dropped_message_is_refused_unless_its_role_is_a_usual_one() {
        let source = "{% for m in messages if m.role == 'user' %}{{ m.content }}{% endfor %}";
        let after = |role| text(source, &request(&[("user", "Hi"), (role, "Hello")], ""));
        assert_eq!(after("system").unwrap(), "Hi");
        assert!(error_of(after("gpt")).contains("prints nothing of messages[1]"));
    }

    #[test]
    fn messages_whose_text_was_not_printed_are_counted() {
        let count = |earlier: &str| {
            let chat = format!(r#"{{"messages": [{earlier}{{"role": "user", "content": "Q"}}]}}"#);
            let count = |it: &Renderer| {
                Ok(messages::count_unprinted(&it.chat.messages, &it.render()?.text))
            };
            with_renderer("{{ messages[-1].content }}", &chat, count).unwrap()
        };
        assert_eq!(count(""), 0);
        assert_eq!(count(&r#"{"role": "system", "content": "S"}, "#.repeat(2)), 2);
        assert_eq!(count(r#"{"role": "user", "content": [{"type": "text", "text": "a"}]}, "#), 1);
        assert_eq!(count(r#"{"role": "tool", "content": {"a": "b"}}, "#), 1);
        assert_eq!(count(r#"{"role": "user", "content": [{"type": "image", "url": "a"}]}, "#), 0);
        assert_eq!(count(r#"{"role": "assistant", "content": " ", "reasoning": "Hm"}, "#), 0);
    }

    #[test]
    fn an_error_names_the_field_that_caused_it() {
        let source = "{% for m in messages %}{{ m.role + m.content }}{% endfor %}";
        for (second, cause) in [
            (r#"{"role": "user", "content": null}"#, "; messages[1] has no content"),
            (r#"{"role": "user", "content": []}"#, "; messages[1].content is a list"),
            (r#"{"role": "user", "content": 7}"#, "; messages[1].content is an int"),
        ] {
            let request =
                format!(r#"{{"messages": [{{"role": "user", "content": ""}}, {second}]}}"#);
            let error = error_of(text(source, &request));
            assert!(error.ends_with(cause), "{error}");
        }
    }
}
