//! Finds what the assistant wrote in a rendered chat, if the template has no generation blocks.
//!
//! ```text
//! <|im_start|>user\nHi<|im_end|>\n<|im_start|>assistant\nHello<|im_end|>\n
//!                     '------------- header ------------''---- turn ---'
//! ```
//!
//! The output knows which message each byte came from, so `Hello` is easy to find. The work is to
//! tell how much of the template's text around it a model would write too. A turn starts where the
//! generation prompt would end, since a model starts to write there. The template's text from the
//! previous message's text up to that point is the turn's header. `end.rs` finds where a turn
//! stops.

mod end;
mod header;

use std::collections::BTreeMap;
use std::ops::Range;

use header::{Header, Lead};

use crate::chat::Renderer;
use crate::chat::messages::{ASSISTANT_ROLES, has_role, is_assistant, role};
use crate::errors::in_template;
use crate::meter;
use crate::python::{Author, Text, Value, field};
use crate::template::RenderOutput;
use isotok_shared::error::{Error, Result, error};

const OTHER_ROLES: [&str; 6] = ["system", "developer", "user", "tool", "ipython", "function"];

const INTERRUPTED: &str = "the template puts text by others inside the turn";

/// A stretch of the rendered text that was copied from one message.
struct MessageRun {
    span: Range<usize>,
    /// The message's index in the chat.
    message: usize,
}

/// The spans of the rendered text that a model is trained to write.
pub fn assistant_spans(renderer: &Renderer, output: &RenderOutput) -> Result<Vec<Range<usize>>> {
    if renderer.template.has_generation_blocks {
        let generated = output.text.runs().filter(|(_, provenance)| provenance.is_generated);
        return Ok(generated.map(|(span, _)| span).collect());
    }
    let messages = &renderer.chat.messages;
    let is_unknown = |message| !has_role(message, &OTHER_ROLES);
    if !messages.iter().any(is_assistant)
        && let Some(at) = messages.iter().position(is_unknown)
    {
        return Err(cannot_find(at, "its role is unknown, and no message has the role assistant"));
    }
    // A model has written nothing yet of an empty message that it is to continue.
    let is_unwritten = |at: usize| {
        renderer.chat.continued_field.is_some()
            && at + 1 == messages.len()
            && message_runs(&output.text).all(|run| run.message != at)
    };
    let mut finder = TurnFinder::new(renderer, output)?;
    (0..messages.len())
        .filter(|&at| is_assistant(&messages[at]) && !is_unwritten(at))
        .map(|at| finder.turn(at))
        .collect()
}

fn cannot_find(index: usize, reason: &str) -> Error {
    error!(
        Input + Argument,
        "cannot tell what the assistant wrote in messages[{index}]: {reason}; give a template that has {{% generation %}} blocks"
    )
}

/// Whether `text` has the assistant's role in it, as `<|im_start|>assistant` and
/// `<|CHATBOT_TOKEN|>` do.
fn names_assistant(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    ASSISTANT_ROLES.iter().any(|role| text.contains(role))
}

fn message_runs(text: &Text) -> impl Iterator<Item = MessageRun> {
    text.runs().filter_map(|(span, it)| Some(MessageRun { span, message: it.author.message()? }))
}

/// The length of the longest common prefix that does not stop inside a marker. For
/// `\n<|assistant|>` and `\n<|action|>` that is 1, and not 4.
fn shared_start(one: &str, other: &str) -> usize {
    let len =
        one.chars().zip(other.chars()).take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum();
    match one[..len].rfind(['<', '>', '[', ']']) {
        Some(at) if len < one.len() && one[at..].starts_with(['<', '[']) => at,
        _ => len,
    }
}

struct TurnFinder<'a> {
    renderer: &'a Renderer<'a>,
    output: &'a RenderOutput,
    /// In the order of the text.
    runs: Vec<MessageRun>,
    /// From the index of each message that is printed to the index in `runs` of its first run.
    first_runs: BTreeMap<usize, usize>,
    /// Where the generation prompt starts, or else the text's end.
    end_of_messages: usize,
    /// The headers found so far. Most turns have the same one, so a long chat needs no more renders
    /// than a short one.
    headers: BTreeMap<Lead<'a>, Header>,
}

impl<'a> TurnFinder<'a> {
    fn new(renderer: &'a Renderer, output: &'a RenderOutput) -> Result<Self> {
        let runs = Vec::from_iter(message_runs(&output.text));
        let mut first_runs = BTreeMap::new();
        for (at, run) in runs.iter().enumerate() {
            first_runs.entry(run.message).or_insert(at);
        }
        let mut finder = Self {
            first_runs,
            runs,
            renderer,
            output,
            end_of_messages: output.text.len(),
            headers: BTreeMap::new(),
        };
        if renderer.chat.adds_generation_prompt
            && let Some(bare) = renderer.try_messages(&renderer.chat.messages, false)?
            && output.text.starts_with(&*bare)
        {
            finder.end_of_messages = bare.len();
        }
        Ok(finder)
    }

    /// Renders the first `count` messages alone, and returns what follows the last text from any of
    /// them, such as `<|im_end|>\n`. None if the template refuses, or if that last text is not from
    /// the message with the index `last`, so that the result would not match the whole chat.
    fn text_after_messages(
        &self,
        count: usize,
        adds_prompt: bool,
        last: Option<usize>,
    ) -> Result<Option<String>> {
        Ok(self
            .renderer
            .try_messages(&self.renderer.chat.messages[..count], adds_prompt)?
            .and_then(|text| {
                let run = message_runs(&text).last();
                (run.as_ref().map(|run| run.message) == last)
                    .then(|| text[run.map_or(0, |run| run.span.end)..].into())
            }))
    }

    fn turn(&mut self, index: usize) -> Result<Range<usize>> {
        // A message with no text has no run, so it is looked for before the next message's first.
        let next =
            self.first_runs.range(index..).map(|(_, &at)| at).next().unwrap_or(self.runs.len());
        let start = self.start(index, next)?;
        let end = self.end(index, next, start)?;
        let is_foreign = |author: Author| {
            author.message().map_or(author == Author::Metadata, |other| other != index)
        };
        meter::spend_on_bytes(self.output.text.len().min(end.saturating_sub(start)))
            .map_err(in_template)?;
        if self.output.text.runs_in(start..end).any(|run| is_foreign(run.1.author)) {
            return Err(cannot_find(index, INTERRUPTED));
        }
        if end <= start {
            return Err(cannot_find(index, "the template prints nothing for it"));
        }
        Ok(start..end)
    }

    /// Where the turn of message `index` starts. `next` is as in `end`.
    fn start(&mut self, index: usize, next: usize) -> Result<usize> {
        let (text, messages) = (&self.output.text, &self.renderer.chat.messages);
        let before = next.checked_sub(1).map(|at| &self.runs[at]);
        let (from, last) = (before.map_or(0, |run| run.span.end), before.map(|run| run.message));
        let between = &text[from..self.runs.get(next).map_or(text.len(), |run| run.span.start)];
        meter::spend_on_chars(between).map_err(in_template)?;
        let has_text = self.first_runs.contains_key(&index);
        let is_plain = has_text && self.is_plain(index, next);
        let lead = Lead {
            earlier_role: index.checked_sub(1).map_or("", |at| role(&messages[at])),
            distance: (!has_text).then(|| index as isize - last.map_or(-1, |last| last as isize)),
            is_plain,
            words: between.split(|char: char| char.is_ascii_digit()).collect(),
        };
        if let Some(header) = self.headers.get(&lead) {
            return Ok(from + header.len_in(between));
        }
        let len = match has_text {
            true => self.header_len(index, last, between, is_plain)?,
            false => match self.text_after_messages(index, true, last)? {
                Some(prompt) if between.starts_with(&prompt) => prompt.len(),
                _ => {
                    let reason = "it has no text, and the generation prompt does not lead to it";
                    return Err(cannot_find(index, reason));
                }
            },
        };
        self.headers.insert(lead, Header::of(&between[..len]));
        Ok(from + len)
    }

    /// Whether a message is printed as its content alone, with no reasoning or call before that.
    fn is_plain(&self, index: usize, first_run: usize) -> bool {
        let calls = field(&self.renderer.chat.messages[index], "tool_calls");
        let mut provenances = self.output.text.runs_in(self.runs[first_run].span.clone());
        provenances.all(|run| matches!(run.1.author, Author::Content(_)))
            && !calls.is_some_and(Value::is_true)
    }

    /// How many bytes of `between` are the header, which a model is given and does not write.
    /// `between` is all that the template prints from the text of message `last` to that of message
    /// `index`. It is compared with the generation prompt after the messages before `index`.
    fn header_len(
        &self,
        index: usize,
        last: Option<usize>,
        between: &str,
        is_plain: bool,
    ) -> Result<usize> {
        let prompt = self.text_after_messages(index, true, last)?;
        let shared = prompt.as_ref().map_or(0, |prompt| shared_start(prompt, between));
        let (given, rest) = between.split_at(shared);
        // The prompt covers all of `between`, or at least the part that names the assistant.
        if rest.trim().is_empty() || names_assistant(given) && !names_assistant(rest) {
            return Ok(shared);
        }
        // Or more of `between` is matched with the prompt than without, so the prompt opens this
        // turn.
        let bare = self.text_after_messages(index, false, last)?;
        if bare.is_some_and(|bare| shared_start(&bare, between) < shared) && !names_assistant(rest)
        {
            return Ok(shared);
        }
        // The generation prompt does not help, so all that comes before a plain text is its header.
        if is_plain {
            return Ok(between.len());
        }
        // The whole prompt matches, though it may add nothing. The reasoning or a call follows it.
        if prompt.is_some_and(|prompt| prompt.len() == shared) && !names_assistant(rest) {
            return Ok(shared);
        }
        Err(cannot_find(index, "the generation prompt does not lead to it"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{error_of, request, with_renderer};

    const CHAT: [(&str, &str); 4] =
        [("user", "Q"), ("assistant", "A"), ("user", "R"), ("assistant", "B")];

    /// The assistant's turns under a template that prints `each` for each message `m`.
    fn turns(each: &str, prompt: &str) -> Result<Vec<String>> {
        let source = ["{% for m in messages %}", each, "{% endfor %}"].concat()
            + &["{% if add_generation_prompt %}", prompt, "{% endif %}"].concat();
        with_renderer(&source, &request(&CHAT, ""), |renderer| {
            let output = renderer.render()?;
            let spans = assistant_spans(renderer, &output)?;
            Ok(spans.into_iter().map(|span| output.text[span].into()).collect())
        })
    }

    #[test]
    fn a_turn_runs_from_the_generation_prompt_to_its_closing_marker() {
        let found = turns("<{{ m.role }}>\n{{ m.content }}<end>\n", "<assistant>\n");
        assert_eq!(found.unwrap(), ["A<end>", "B<end>"]);
    }

    #[test]
    fn what_the_template_prints_after_the_prompt_is_the_assistants() {
        let each = "<{{ m.role }}>{{ '<think>' if m.role != 'user' }}{{ m.content }}<end>";
        assert_eq!(turns(each, "<assistant>").unwrap(), ["<think>A<end>", "<think>B<end>"]);
    }

    #[test]
    fn a_turn_may_be_closed_in_the_next_pass() {
        let each = "{{ '</s>' if loop.index == 3 }}<{{ m.role }}>{{ m.content }}";
        assert_eq!(turns(each, "<assistant>").unwrap(), ["A</s>", "B"]);
    }

    #[test]
    fn generation_blocks_are_taken_as_they_are() {
        let each = "{{ m.content }}{% generation %}.{% endgeneration %}";
        assert_eq!(turns(each, "").unwrap(), ["."; 4]);
    }

    #[test]
    fn a_turn_that_is_not_printed_is_refused() {
        let error = error_of(turns("{{ m.content if m.role == 'user' }}", ""));
        assert!(
            error.starts_with("cannot tell what the assistant wrote in messages[1]"),
            "{error}"
        );
    }

    #[test]
    fn a_shared_start_does_not_stop_inside_a_marker() {
        assert_eq!(shared_start("\n<|assistant|>", "\n<|action|>"), 1);
        assert_eq!(shared_start("<a>bc", "<a>bd"), 4);
    }
}
