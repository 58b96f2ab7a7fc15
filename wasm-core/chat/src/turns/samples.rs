//! Renders short chats, to learn what the chat itself does not show: the generation prompt, and the
//! markup around a plain answer. A sample is rendered when it is first needed, and only once, so a
//! long chat takes no more renders than a short one. Most chats need one.

use std::cell::OnceCell;

use super::markup::{self, is_blank};
use super::runs::{self, Run};
use super::slots;
use crate::chat::Renderer;
use crate::chat::messages::{is_assistant, is_question, is_system, role};
use crate::errors::in_template;
use crate::python::{Author, Dict, ListKind, Py, Text, Value, field, passes, py};
use isotok_shared::error::Result;

/// How a chat ends that has a generation prompt. All is empty if the template refuses it.
#[derive(Clone, Default)]
pub struct Prompt {
    /// What the template prints for the last message after its text, and then the generation
    /// prompt: `<|im_end|>\n<|im_start|>assistant\n`.
    pub ending: String,
    /// Where the part of `ending` starts that was printed after the loop over the messages.
    after_loop: usize,
}

impl Prompt {
    /// The generation prompt itself, unless the template prints that in the last message's pass.
    pub fn added(&self) -> &str {
        &self.ending[self.after_loop..]
    }
}

/// The markup around an answer that has only content.
pub struct PlainAnswer {
    /// What precedes the content. It stands in for a prompt where the template has none.
    pub opening: Prompt,
    pub closing: String,
    /// Otherwise `opening` goes back to the question's text, and `closing` on to the next question's.
    pub is_in_own_pass: bool,
}

pub struct Samples<'a> {
    renderer: &'a Renderer<'a>,
    messages: &'a [Value],
    after_question: OnceCell<Prompt>,
    after_result: OnceCell<Prompt>,
    plain_answer: OnceCell<Option<PlainAnswer>>,
}

/// A short chat.
struct Sample {
    /// The real chat's messages and then the made-up ones, since a text's author is an index here.
    known: Vec<Value>,
    /// The indexes in `known` of the messages to render.
    chosen: Vec<usize>,
}

impl Sample {
    /// Appends a made-up message. Some templates take only a list of parts as content.
    fn make_up(&mut self, role: &str, has_parts: bool) -> Result<()> {
        let word = |word: &str| Value::from(Text::new(word, Author::Template));
        let dict = |pairs: [(&str, Value); 2]| {
            Dict::from_pairs(pairs.map(|(key, value)| (word(key), value)))?.into_value()
        };
        let build = || {
            let mut content = Text::new("Hi", Author::Content(self.known.len() as u32)).into();
            if has_parts {
                content =
                    ListKind::List.of(vec![dict([("type", word("text")), ("text", content)])?])?;
            }
            dict([("role", word(role)), ("content", content)])
        };
        let message = build().map_err(in_template)?;
        self.chosen.push(self.known.len());
        self.known.push(message);
        Ok(())
    }

    fn render(&self, renderer: &Renderer, adds_prompt: bool) -> Result<Option<(Text, Vec<Run>)>> {
        let messages = Vec::from_iter(self.chosen.iter().map(|&at| self.known[at].clone()));
        let output = passes::record(|| renderer.try_render(&messages, adds_prompt))?;
        let Some(output) = output else { return Ok(None) };
        let runs = runs::sorted(&output, &self.known)?;
        Ok(Some((output.text, runs)))
    }

    fn prompt(&self, renderer: &Renderer) -> Result<Prompt> {
        let Some((text, runs)) = self.render(renderer, true)? else { return Ok(Prompt::default()) };
        let end_of_last = |test: &dyn Fn(&Run) -> bool| {
            runs.iter().rfind(|run| test(run)).map_or(0, |run| run.span.end)
        };
        let is_earlier =
            |run: &Run| run.pass.is_some_and(|it| Some(&it.message) != self.chosen.last());
        let start = end_of_last(&|run| run.message().is_some() || is_earlier(run));
        let ending = markup::ending(&text[start..]);
        let after_loop =
            end_of_last(&|run| run.pass.is_some()).saturating_sub(text.len() - ending.len());
        Ok(Prompt { ending: ending.into(), after_loop })
    }
}

pub fn once<T>(cell: &OnceCell<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(made) => Ok(made),
        None => make().map(|made| cell.get_or_init(|| made)),
    }
}

impl<'a> Samples<'a> {
    pub fn new(renderer: &'a Renderer) -> Self {
        let (after_question, after_result, plain_answer) = Default::default();
        let messages = &renderer.chat.messages;
        Self { renderer, messages, after_question, after_result, plain_answer }
    }

    /// Takes the fixed prompt of an earlier chat, if this one's first question ends in the same way.
    pub fn reuse(&self, earlier: &Prompt, text: &str, runs: &[Run]) {
        let question = self.messages.iter().position(is_question);
        let last = runs.iter().rfind(|run| question.is_some() && run.message() == question);
        let closing = &earlier.ending[..earlier.after_loop];
        if last.is_some_and(|run| text[run.span.end..].starts_with(closing)) {
            self.after_question.get_or_init(|| earlier.clone());
        }
    }

    /// The prompt after a question, if that was needed and the template gave one.
    pub fn into_prompt(self) -> Option<Prompt> {
        self.after_question.into_inner().filter(|prompt| !prompt.added().is_empty())
    }

    pub fn prompt_after_question(&self) -> Result<&Prompt> {
        once(&self.after_question, || self.first_question()?.prompt(self.renderer))
    }

    /// The prompt for message `index`, which follows a tool's result. Several templates go on with
    /// the assistant's turn there, and print no header or another one. The first such message
    /// stands for all.
    pub fn prompt_after_result(&self, index: usize) -> Result<&Prompt> {
        once(&self.after_result, || {
            let mut sample = self.instructions();
            let question = self.messages[..index].iter().rposition(is_question);
            sample.chosen.extend(question.unwrap_or(sample.chosen.len())..index);
            sample.prompt(self.renderer)
        })
    }

    /// None if the template refuses such an answer, or does not print it.
    pub fn plain_answer(&self) -> Result<Option<&PlainAnswer>> {
        let found = once(&self.plain_answer, || match self.answer_with(false)? {
            None => self.answer_with(true),
            found => Ok(found),
        });
        found.map(Option::as_ref)
    }

    fn answer_with(&self, has_parts: bool) -> Result<Option<PlainAnswer>> {
        let mut sample = self.first_question()?;
        let own = self.messages.iter().find(|it| is_assistant(it));
        sample.make_up(own.map_or("assistant", role), has_parts)?;
        // A chat's last answer often ends in another way than the rest, or not at all.
        let asker = role(&sample.known[sample.chosen[sample.chosen.len() - 2]]).to_string();
        sample.make_up(&asker, has_parts)?;
        let Some((text, runs)) = sample.render(self.renderer, false)? else { return Ok(None) };
        Ok(slots::find(&text, &runs, &sample.known).iter().rev().find_map(|slot| {
            let said = slot.said.as_ref()?;
            Some(PlainAnswer {
                opening: Prompt {
                    ending: markup::ending(&text[slot.span.start..said.start]).into(),
                    after_loop: 0,
                },
                closing: text[said.end..slot.span.end].into(),
                is_in_own_pass: slot.is_in_own_pass,
            })
        }))
    }

    /// The system's messages that the chat starts with. They may change the prompt, as SmolLM3's
    /// `/no_think` does.
    fn instructions(&self) -> Sample {
        let count = self.messages.iter().take_while(|it| is_system(it)).count();
        Sample { known: self.messages.to_vec(), chosen: (0..count).collect() }
    }

    /// The instructions and the first question. A made-up one stands in if that is missing or blank.
    fn first_question(&self) -> Result<Sample> {
        let is_empty = |content: &Value| py(content).text().is_some_and(|text| is_blank(text));
        let mut sample = self.instructions();
        match self.messages.iter().enumerate().find(|it| is_question(it.1)) {
            Some((at, own)) if !field(own, "content").is_some_and(is_empty) => {
                sample.chosen.push(at)
            }
            other => sample.make_up(other.map_or("user", |it| role(it.1)), self.has_parts())?,
        }
        Ok(sample)
    }

    fn has_parts(&self) -> bool {
        let content =
            self.messages.iter().filter(|it| !is_system(it)).find_map(|it| field(it, "content"));
        matches!(content.map(py), Some(Py::List(_)))
    }
}
