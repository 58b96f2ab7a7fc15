//! Answers a host's requests. The framing is that of the tokenizer's module.

use std::borrow::Cow;

use bytemuck::cast_slice;
use serde::Deserialize;

use crate::chat::{ChatRequest, cuts};
use crate::errors::for_host;
use crate::files::ModelFiles;
use crate::meter;
use crate::python::{Author, Py, Value, field, json_read, py};
use crate::runner::{Runner, allow_reading};
use crate::training::Batch;
use isotok_shared::error::{Result, error, fail};
use isotok_shared::limits::Limits;
use isotok_shared::protocol::*;
use isotok_shared::{Answers, Request};

fn parts_of(request: Request, buffer: &[u8]) -> Vec<&[u8]> {
    request.ranges(buffer).map(|part| &buffer[part]).collect()
}

/// A host's text, with U+FFFD for the bytes of a lone surrogate. On valid text, `from_utf8` is many
/// times faster than `from_utf8_lossy`.
fn text_of(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)
}

fn read_chat(json: &[u8], limits: &Limits) -> Result<ChatRequest> {
    limits.check_text(json.len())?;
    allow_reading(json.len(), limits);
    ChatRequest::read(&text_of(json))
}

/// One model's templates, with the last reply.
#[derive(Default)]
pub struct Session {
    buffer: Vec<u8>,
    limits: Limits,
    runner: Option<Runner>,
    // The rest holds the last reply's parts, which the host reads after the call has returned.
    charged: [u8; 8],
    turn_starts: Vec<u32>,
    text: String,
    authors: Vec<[u32; 2]>,
    assistant_spans: Vec<[u32; 2]>,
    batch: Batch,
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
            RENDER_CHATS => {
                let Some(runner) = &mut self.runner else { fail!(Input, "no model is loaded") };
                let parts =
                    Vec::from_iter(parts_of(request, &self.buffer).into_iter().map(text_of));
                self.batch = Batch::render(runner, &parts[0], &parts[1..], &self.limits)?;
                Ok(vec![&self.batch.records, self.batch.notes.as_bytes()])
            }
            CHAT_TURNS => {
                let json = parts_of(request, &self.buffer)[0];
                self.turn_starts = cuts::turn_starts(&read_chat(json, &self.limits)?.messages);
                Ok(vec![cast_slice(&self.turn_starts)])
            }
            CHAT_WORK => {
                let allowed = self.runner.as_ref().map_or(0, |runner| runner.allowed);
                self.charged = allowed.saturating_sub(meter::left()).to_le_bytes();
                Ok(vec![&self.charged])
            }
            other => fail!(Input, "there is no operation {other}"),
        }
    }

    fn load(&mut self, request: Request) -> Result<()> {
        let parts = parts_of(request, &self.buffer);
        allow_reading(request.len as usize, &self.limits);
        let options = json_read::read(&text_of(parts[0]), &|_, _, _| Author::Template);
        let options = options.map_err(|error| for_host(error, "the request"))?;
        let Some(Py::List(names)) = field(&options, "names").map(py) else {
            fail!(Input, "the files have no names")
        };
        let names = names.items.iter().map(|name| py(name).text().map_or("", |name| name));
        let files = names.zip(parts[1..].iter().copied()).collect();
        let role_tokens = field(&options, "roles").unwrap_or(&Value::UNDEFINED);
        self.runner = Some(Runner::new(ModelFiles::read(&files, role_tokens)?, self.limits));
        Ok(())
    }

    fn render(&mut self, request: Request) -> Result<Vec<&[u8]>> {
        let Some(runner) = &mut self.runner else { fail!(Input, "no model is loaded") };
        let parts = parts_of(request, &self.buffer);
        let chat = read_chat(parts[0], &self.limits)?;
        let given = parts.get(1).map(|text| text_of(text));
        chat.check_names(runner.select(given.as_deref(), !chat.tools.is_none())?)?;
        let rendered =
            runner.render(&chat, parts[0].len(), request.has(MASK).then_some(&mut None))?;
        (self.authors, self.assistant_spans) = (chat.authors(&rendered.text), rendered.spans);
        self.text = rendered.text.into_string();
        let (authors, spans) = (cast_slice(&self.authors), cast_slice(&self.assistant_spans));
        Ok(vec![self.text.as_bytes(), authors, spans, runner.selected().literals.as_bytes()])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{error_of, request};
    use isotok_shared::error::ErrorKind;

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
    fn a_reply_has_the_text_its_authors_the_assistants_spans_and_the_literals() {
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
            [b">Q</s>>A</s>", cast_slice(&authors), cast_slice(&[7u32, 12]), &b">\n"[..]]
        );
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
}
