//! Renders many chats for training. A chat that fails gets a note, and the others go on.

mod stored;

use std::borrow::Cow;
use std::sync::Arc;

use bytemuck::cast_slice;
use stored::{Reading, StoredChat, with_authors};

use crate::chat::messages::{count_unprinted, is_assistant};
use crate::chat::{ChatRequest, author_at, cuts, in_chat};
use crate::python::json_read::{self, PathPart};
use crate::python::{
    self, Author, Dict, ListKind, Text, Value, entries, field, fields, py, text_field,
};
use crate::runner::{Rendered, Runner, allow_reading};
use crate::turns::Prompt;
use isotok_shared::error::{ErrorKind, Result, fail};
use isotok_shared::limits::Limits;

#[derive(Clone, Copy, PartialEq)]
enum TrainOn {
    Assistant,
    Last,
    All,
}

/// `records` and `notes` are the reply to `RENDER_CHATS`.
#[derive(Default)]
pub struct Batch {
    pub records: Vec<u8>,
    pub notes: String,
    /// Of the chats that have no options of their own.
    fixed_prompt: Option<Prompt>,
}

/// What holds for all chats of a request.
struct Options<'a> {
    /// As for `ChatRequest`, but without messages.
    request: &'a Value,
    train_on: TrainOn,
    /// How many of a chat's first turns to keep.
    turns: usize,
    limits: &'a Limits,
    /// The bytes of JSON.
    size: usize,
}

/// A chat that is ready to render.
struct Example {
    request: ChatRequest,
    stored: StoredChat,
    /// Before any was dropped.
    turns: usize,
}

impl Batch {
    pub fn render(
        runner: &mut Runner,
        options: &str,
        rows: &[Cow<str>],
        limits: &Limits,
    ) -> Result<Self> {
        allow_reading(options.len(), limits);
        let request = json_read::read(options, &|path, text, _| author_at(path, text));
        let request = &request.map_err(in_chat)?;
        let train_on = match text_field(request, "train_on") {
            Some("assistant") => TrainOn::Assistant,
            Some("last") => TrainOn::Last,
            Some("all") => TrainOn::All,
            _ => fail!(Input, "train_on must be \"assistant\", \"last\" or \"all\""),
        };
        let turns = field(request, "turns")
            .and_then(|it| py(it).int())
            .map_or(usize::MAX, |it| it as usize);
        let options = Options { request, train_on, turns, limits, size: options.len() };
        // A mistake in the options is no chat's fault, so it is sought with a chat that has none.
        let plain = options.example(r#"[{"role": "user", "content": "a"}]"#, Reading::default())?;
        let (mut batch, mut notes) = (Self::default(), Vec::new());
        for row in rows {
            let added = match options.example(row, Reading::default()) {
                Ok(example) => {
                    let template = text_field(request, "template");
                    plain
                        .request
                        .check_names(runner.select(template, !example.request.tools.is_none())?)?;
                    batch.add(example, row, &options, runner)
                }
                Err(error) => Err(error),
            };
            notes.push(match added {
                Ok(counts) => serde_json::json!(counts),
                Err(error) if error.kind() == ErrorKind::Vocabulary => return Err(error),
                Err(error) => error.to_string().into(),
            });
        }
        batch.notes = serde_json::Value::Array(notes).to_string();
        Ok(batch)
    }

    /// Returns the chat's turns, and how many of its messages were not printed.
    fn add(
        &mut self,
        mut example: Example,
        row: &str,
        options: &Options,
        runner: &mut Runner,
    ) -> Result<[usize; 2]> {
        let size = options.size + row.len();
        let StoredChat { tools, documents, variables, .. } = &example.stored;
        let has_options = tools.is_some() || documents.is_some() || variables.is_some();
        let prompt = if has_options { &mut None } else { &mut self.fixed_prompt };
        let mut rendered = runner.render(&example.request, size, Some(prompt));
        for reading in example.stored.choices.others() {
            if rendered.as_ref().is_err_and(|error| error.kind() == ErrorKind::Input) {
                example = options.example(row, reading)?;
                rendered = runner.render(&example.request, size, Some(prompt)).or(rendered);
            }
        }
        let Rendered { text, mut spans } = rendered?;
        let is_inverse = options.train_on == TrainOn::All;
        if is_inverse {
            add_weightless(&text, &example.stored.is_weightless, &mut spans);
        }
        let authors = example.request.authors(&text);
        let literals = runner.selected().literals.as_bytes();
        let flag = [is_inverse.into()];
        for part in [text.as_bytes(), cast_slice(&authors), cast_slice(&spans), literals, &flag] {
            self.records.extend((part.len() as u32).to_le_bytes());
            self.records.extend(part);
        }
        Ok([example.turns, count_unprinted(&example.request.messages, &text)])
    }
}

impl Options<'_> {
    fn example(&self, row: &str, reading: Reading) -> Result<Example> {
        self.limits.check_text(row.len())?;
        // Cleaning a chat copies it a few times.
        allow_reading(4 * row.len().min(1 << 29), self.limits);
        let mut stored = StoredChat::read(row, reading)?;
        let starts = cuts::turn_starts(&stored.messages);
        stored.messages.truncate(starts.get(self.turns).map_or(usize::MAX, |&at| at as usize));
        let mut request = ChatRequest::of(&self.request_for(&stored).map_err(in_chat)?)?;
        let documents = stored.documents.clone().map(|it| ("documents".into(), it));
        request.set_variables(stored.variables.iter().flat_map(fields).chain(documents));
        Ok(Example { request, stored, turns: starts.len() })
    }

    fn request_for(&self, chat: &StoredChat) -> python::Result<Value> {
        let mut request = Dict::from_pairs(entries(self.request).iter().cloned())?;
        let path = &mut vec![PathPart::Key(Arc::new(Text::new("messages", Author::Template)))];
        request.set("messages", with_authors(&ListKind::List.of(chat.messages.clone())?, path)?)?;
        chat.tools.iter().try_for_each(|tools| request.set("tools", tools.clone()))?;
        // To train on all, the spans are those that are not trained on.
        let last = chat.messages.iter().rposition(is_assistant);
        let is_marked = |&index: &usize| match self.train_on {
            TrainOn::Assistant => !chat.is_weightless[index],
            TrainOn::Last => !chat.is_weightless[index] && Some(index) == last,
            TrainOn::All => chat.is_weightless[index],
        };
        let marked = Vec::from_iter((0..chat.messages.len()).filter(is_marked).map(Value::from));
        if marked.len() < chat.messages.len() {
            request.set("trained", ListKind::List.of(marked)?)?;
        }
        request.into_value()
    }
}

/// Adds the text of each message whose weight is 0, whatever its role, and keeps the spans in order.
fn add_weightless(text: &Text, is_weightless: &[bool], spans: &mut Vec<[u32; 2]>) {
    let runs = text.runs().filter(|run| run.1.author.message().is_some_and(|at| is_weightless[at]));
    spans.extend(runs.map(|(run, _)| [run.start as u32, run.end as u32]));
    spans.sort_unstable();
    spans.dedup_by(|later, earlier| {
        let overlaps = later[0] <= earlier[1];
        earlier[1] = if overlaps { earlier[1].max(later[1]) } else { earlier[1] };
        overlaps
    });
}
