//! What the unit tests share. Each function fills the meter, which is empty in a new thread.

use crate::chat::{ChatRequest, Renderer};
use crate::errors::in_template;
use crate::meter;
use crate::python::{Author, Text, Value, json_read};
use crate::template::{ChatTemplate, Engine, RenderOutput, Variables};
use isotok_shared::error::Result;

const STEPS: u64 = 1 << 20;

pub fn fill_meter() {
    meter::fill(STEPS);
}

pub fn json(text: &str) -> Value {
    fill_meter();
    json_read::read(text, &|_, _, _| Author::Caller).unwrap()
}

/// Each run of `text`, with its author.
pub fn authors(text: &Text) -> Vec<(&str, Author)> {
    text.runs().map(|(span, provenance)| (&text[span], provenance.author)).collect()
}

fn compile(source: &str) -> Result<(Engine, ChatTemplate)> {
    let mut engine = Engine::default();
    engine.allow(STEPS);
    Ok((engine, ChatTemplate::compile(source).map_err(in_template)?))
}

/// Renders a template with one variable: `said`, the content " <b> " of message 0.
pub fn render(source: &str) -> Result<RenderOutput> {
    let (engine, template) = compile(source)?;
    let said = |name: &str| (name == "said").then(|| Text::new(" <b> ", Author::Content(0)).into());
    template.render(&engine, said).map_err(in_template)
}

pub fn error_of<T>(result: Result<T>) -> String {
    result.err().expect("this must fail").to_string()
}

/// Each case is a template and the text that Jinja gives, with transformers' settings.
#[track_caller]
pub fn assert_renders(cases: &[(&str, &str)]) {
    for &(source, text) in cases {
        let ours = render(source).map(|output| output.text.into_string());
        assert_eq!(ours, Ok(text.into()), "{source}");
    }
}

/// Each case is an expression and the text that Jinja prints for it.
#[track_caller]
pub fn assert_prints(cases: &[(&str, &str)]) {
    for &(expression, text) in cases {
        assert_renders(&[(&format!("{{{{ {expression} }}}}"), text)]);
    }
}

/// The JSON of a request. Each message is a role and a content, and `more` is further fields, each
/// after a comma.
pub fn request(messages: &[(&str, &str)], more: &str) -> String {
    let one = |(role, content): &(_, _)| format!(r#"{{"role": "{role}", "content": "{content}"}}"#);
    format!(r#"{{"messages": [{}]{more}}}"#, Vec::from_iter(messages.iter().map(one)).join(", "))
}

pub fn with_renderer<T>(
    source: &str,
    request: &str,
    body: impl Fn(&Renderer) -> Result<T>,
) -> Result<T> {
    let (engine, template) = &compile(source)?;
    let chat = &ChatRequest::read(request)?;
    body(&Renderer { engine, template, chat, special_tokens: &Variables::new() })
}
