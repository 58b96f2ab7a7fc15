//! Answers a host's requests. The framing is that of the tokenizer's module.

use std::borrow::Cow;
use std::collections::VecDeque;

use bytemuck::cast_slice;
use serde::Deserialize;

use crate::chat::{ChatRequest, Renderer, messages};
use crate::errors::{for_host, in_template};
use crate::files::ModelFiles;
use crate::python::{Author, Py, Value, field, json_read, passes, py};
use crate::template::{ChatTemplate, Engine};
use crate::{meter, turns};
use isotok_shared::error::{ErrorKind, Result, error, fail};
use isotok_shared::limits::Limits;
use isotok_shared::protocol::*;
use isotok_shared::{Answers, Request};

/// How many compiled templates a session keeps.
const MOST_CACHED: usize = 8;

// A render's budget, which is multiplied by the limit `work` (256 by default). Even the shortest
// chat may take `FREE_STEPS` and print `FREE_OUTPUT` bytes.
const FREE_STEPS: u64 = 1 << 14;
const FREE_OUTPUT: u64 = 1 << 13;
// A larger chat earns more: a little for the request's bytes, since long texts cost a template
// little, and much for each message. Here and below, a tool call counts as a message.
const BYTES_PER_EARNED_STEP: u64 = 64;
const STEPS_PER_MESSAGE: u64 = 8;
const BYTES_PER_EARNED_OUTPUT: u64 = 16;
// Many templates loop over all messages for each message, as Command R's does to number a call. So
// n messages also earn for their n² pairs. Such templates use up to a third of that.
const PAIRS_PER_EARNED_STEP: u64 = 8;
/// The most messages whose pairs earn steps. With no cap, a harmful template could run for hours.
const MOST_PAIRED: u64 = 4096;
/// To find the assistant's turns, a chat is rendered about this many times.
const RENDERS_FOR_MASK: u64 = 2;

fn parts_of(request: Request, buffer: &[u8]) -> Vec<&[u8]> {
    request.ranges(buffer).map(|part| &buffer[part]).collect()
}

/// A host's text, with U+FFFD for the bytes of a lone surrogate. On valid text, `from_utf8` is many
/// times faster than `from_utf8_lossy`.
fn text_of(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)
}

/// One model's templates, with the last reply.
#[derive(Default)]
pub struct Session {
    buffer: Vec<u8>,
    limits: Limits,
    model: Option<ModelFiles>,
    engine: Engine,
    /// Compiled templates, each with its text, the most recently used first.
    cache: VecDeque<(String, ChatTemplate)>,
    /// The steps that the last render was allowed.
    allowed: u64,
    // The rest holds the last reply's parts, which the host reads after the call has returned.
    charged: [u8; 8],
    text: String,
    authors: Vec<[u32; 2]>,
    assistant_spans: Vec<[u32; 2]>,
    unprinted: [u8; 4],
}

impl Answers for Session {
    fn answer(&mut self, request: Request) -> Result<impl Iterator<Item = &[u8]>> {
        self.reply_to(request).map(Vec::into_iter)
    }

    fn memory_cap(&self) -> (u64, String) {
        // The tokenizer and the host each need room for the text too.
        let bytes = self.limits.memory / 4;
        (bytes, format!("the chat template needs more than {bytes} bytes; raise the limit memory"))
    }
}

impl Session {
    fn reply_to(&mut self, request: Request) -> Result<Vec<&[u8]>> {
        match request.op {
            RESERVE => {
                if u64::from(request.len) > self.memory_cap().0 {
                    fail!(Limit + RaiseLimit, "{}", self.memory_cap().1);
                }
                self.buffer = Vec::new();
                self.buffer =
                    vec![0; (request.len + request.len / 8).max(SMALLEST_BUFFER) as usize];
                Ok(vec![&self.buffer])
            }
            PREPARE => {
                #[derive(Deserialize)]
                struct Preparation {
                    limits: Limits,
                }
                let json = parts_of(request, &self.buffer)[0];
                let read = serde_json::from_slice::<Preparation>(json);
                self.limits = read.map_err(|error| error!(Input, "{error}"))?.limits;
                // A host expects the limits back with their defaults filled in. The tokenizer's
                // module has done that already, so the request serves as the reply.
                Ok(vec![json])
            }
            LOAD => self.load(request).map(|()| vec![&b"{}"[..]]),
            RENDER_CHAT => self.render(request),
            CHAT_WORK => {
                self.charged = self.allowed.saturating_sub(meter::left()).to_le_bytes();
                Ok(vec![&self.charged])
            }
            other => fail!(Input, "there is no operation {other}"),
        }
    }

    fn load(&mut self, request: Request) -> Result<()> {
        let parts = parts_of(request, &self.buffer);
        meter::fill(self.limits.work * (FREE_STEPS + u64::from(request.len) / 64));
        let options = json_read::read(&text_of(parts[0]), &|_, _, _| Author::Template);
        let options = options.map_err(|error| for_host(error, "the request"))?;
        let Some(Py::List(names)) = field(&options, "names").map(py) else {
            fail!(Input, "the files have no names")
        };
        let names = names.items.iter().map(|name| py(name).text().map_or("", |name| name));
        let files = names.zip(parts[1..].iter().copied()).collect();
        let role_tokens = field(&options, "roles").unwrap_or(&Value::UNDEFINED);
        self.model = Some(ModelFiles::read(&files, role_tokens)?);
        Ok(())
    }

    fn render(&mut self, request: Request) -> Result<Vec<&[u8]>> {
        let Self { buffer, limits, model: Some(model), engine, cache, allowed, .. } = self else {
            fail!(Input, "no model is loaded")
        };
        let parts = parts_of(request, buffer);
        limits.check_text(parts[0].len())?;
        let size = parts[0].len() as u64;
        meter::fill(limits.work * (FREE_STEPS + size / 16));
        let chat = ChatRequest::read(&text_of(parts[0]))?;
        let given = parts.get(1).map(|text| text_of(text));
        let own = model.choose(given.as_deref(), !chat.tools.is_none())?;
        let source = own.or(given.as_deref()).unwrap_or_default();
        // Compiling has a budget of its own. If it shared the render's, a chat could fail on the
        // first call and pass on the second, when the template is in the cache.
        meter::fill(limits.work * FREE_STEPS);
        bring_to_front(cache, source).map_err(|error| match own {
            Some(_) => error.blamed(ErrorKind::Input, ErrorKind::Vocabulary),
            None => error,
        })?;
        let template = &cache[0].1;
        chat.check_names(template)?;

        let needs_mask = request.has(MASK);
        *allowed = limits.work * steps_for(&chat, size, needs_mask);
        engine.allow(*allowed);
        meter::allow_copies_for(chat.messages.len());
        let renderer =
            Renderer { engine, template, chat: &chat, special_tokens: &model.special_tokens };
        let output =
            if needs_mask { passes::record(|| renderer.render()) } else { renderer.render() }?;
        if output.text.len() as u64 > limits.work * (FREE_OUTPUT + size / BYTES_PER_EARNED_OUTPUT) {
            fail!(
                Limit + RaiseLimit,
                "the chat template prints too much for this chat; raise the limit work"
            );
        }
        limits.check_text(output.text.len())?;

        self.assistant_spans.clear();
        if needs_mask {
            let spans = turns::assistant_spans(&renderer, &output)?.into_iter();
            self.assistant_spans.extend(spans.map(|span| [span.start as u32, span.end as u32]));
        }
        self.authors = chat.authors(&output.text);
        self.unprinted =
            (messages::count_unprinted(&chat.messages, &output.text) as u32).to_le_bytes();
        self.text = output.text.into_string();
        let (authors, spans) = (cast_slice(&self.authors), cast_slice(&self.assistant_spans));
        Ok(vec![
            self.text.as_bytes(),
            authors,
            spans,
            template.literals.as_bytes(),
            &self.unprinted,
        ])
    }
}

/// The steps that a chat may take if the limit `work` is 1. `size` is the bytes of the chat's JSON.
fn steps_for(chat: &ChatRequest, size: u64, needs_mask: bool) -> u64 {
    let count = chat.count_messages_and_calls() as u64;
    let for_pairs = count.min(MOST_PAIRED).pow(2) / PAIRS_PER_EARNED_STEP;
    let earned = size / BYTES_PER_EARNED_STEP + STEPS_PER_MESSAGE * count + for_pairs;
    FREE_STEPS + earned * if needs_mask { RENDERS_FOR_MASK } else { 1 }
}

/// Makes the template with this source the first in the cache, and compiles it if it is new.
fn bring_to_front(cache: &mut VecDeque<(String, ChatTemplate)>, source: &str) -> Result<()> {
    let entry =
        match cache.iter().position(|entry| entry.0 == source).and_then(|at| cache.remove(at)) {
            Some(entry) => entry,
            None => (source.into(), ChatTemplate::compile(source).map_err(in_template)?),
        };
    // A compiled template is many times the size of its text, so a huge one stays only
    // until another is used.
    cache.retain(|entry| entry.0.len() < 1 << 16);
    cache.truncate(MOST_CACHED - 1);
    cache.push_front(entry);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{error_of, request};

    /// Frames `parts` as a host does, and returns the parts of the reply.
    fn ask(session: &mut Session, op: u32, flags: u32, parts: &[&str]) -> Result<Vec<Vec<u8>>> {
        let lengths =
            parts[..parts.len() - 1].iter().flat_map(|it| (it.len() as u32).to_le_bytes());
        session.buffer = parts.concat().bytes().chain(lengths).collect();
        let (parts, len) = (parts.len() as u32, session.buffer.len() as u32);
        Ok(session.answer(Request { op, flags, row: 0, parts, len })?.map(Vec::from).collect())
    }

    fn loaded(template: &str) -> Session {
        let mut session = Session::default();
        let options = r#"{"names": ["chat_template.jinja"], "roles": {"eos_token": "</s>"}}"#;
        ask(&mut session, LOAD, 0, &[options, template]).unwrap();
        session
    }

    #[test]
    fn a_reply_has_the_text_its_authors_the_assistants_spans_the_literals_and_a_count() {
        let mut session = loaded("{% for m in messages %}>{{ m.content + eos_token }}{% endfor %}");
        let chat = request(&[("user", "Q"), ("assistant", "A")], "");
        let reply = ask(&mut session, RENDER_CHAT, MASK, &[&chat]).unwrap();
        let authors = [
            [1, BY_TEMPLATE],
            [2, BY_OTHERS],
            [7, BY_TEMPLATE],
            [8, BY_ASSISTANT],
            [12, BY_TEMPLATE],
        ];
        assert_eq!(
            reply,
            [b">Q</s>>A</s>", cast_slice(&authors), cast_slice(&[7u32, 12]), &b">\n"[..], &[0; 4]]
        );
    }

    #[test]
    fn a_reply_counts_the_messages_whose_text_was_not_printed() {
        let mut session = loaded("{{ messages[-1].content }}");
        let mut count = |earlier: &str| {
            let chat = format!(r#"{{"messages": [{earlier}{{"role": "user", "content": "Q"}}]}}"#);
            let reply = ask(&mut session, RENDER_CHAT, 0, &[&chat]).unwrap();
            u32::from_le_bytes(reply[4][..].try_into().unwrap())
        };
        assert_eq!(count(""), 0);
        assert_eq!(count(&r#"{"role": "system", "content": "S"}, "#.repeat(2)), 2);
        assert_eq!(count(r#"{"role": "user", "content": [{"type": "text", "text": "a"}]}, "#), 1);
        assert_eq!(count(r#"{"role": "tool", "content": {"a": "b"}}, "#), 1);
        assert_eq!(count(r#"{"role": "user", "content": [{"type": "image", "url": "a"}]}, "#), 0);
        assert_eq!(count(r#"{"role": "assistant", "content": " ", "reasoning": "Hm"}, "#), 0);
    }

    #[test]
    fn a_broken_template_is_the_fault_of_whoever_gave_it() {
        let (mut session, chat) = (loaded("{% if %}"), request(&[("user", "Q")], ""));
        let mut kind = |parts| ask(&mut session, RENDER_CHAT, 0, parts).unwrap_err().kind();
        let parts = [&*chat, "{% if %}"];
        assert_eq!([kind(&parts[..1]), kind(&parts)], [ErrorKind::Vocabulary, ErrorKind::Input]);
        let error = error_of(ask(&mut Session::default(), RENDER_CHAT, 0, &parts));
        assert_eq!(error, "no model is loaded");
    }

    #[test]
    fn a_render_is_charged_the_same_whether_or_not_its_template_was_kept() {
        let (mut session, chat) = (loaded("{{ messages }}"), request(&[("user", "Q")], ""));
        let mut charged = || {
            ask(&mut session, RENDER_CHAT, 0, &[&chat]).unwrap();
            ask(&mut session, CHAT_WORK, 0, &[""]).unwrap()
        };
        let first = charged();
        assert_ne!(first, [[0; 8]]);
        assert_eq!(first, charged());
    }

    #[test]
    fn the_template_that_was_used_longest_ago_is_dropped() {
        meter::fill(1000);
        let mut cache = VecDeque::new();
        for source in "a b c d e f g h a i".split(' ') {
            bring_to_front(&mut cache, source).unwrap();
        }
        assert_eq!(String::from_iter(cache.iter().map(|entry| &*entry.0)), "iahgfedc");
    }
}
