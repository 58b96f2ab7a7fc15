//! Finds the stretches of a rendered chat that a model would have generated, for a training mask.
//!
//! ```text
//! <|im_start|>user\nHi<|im_end|>\n<|im_start|>assistant\nHello<|im_end|>\n
//!                                 '------------------- slot -------------'
//!                                 '------- header ------''--- stretch --'
//! ```
//!
//! Each byte knows its author, so `Hello` is easy to find. The work is to tell how much of the
//! template's text around it, the markup, a model would write too. `runs` and `slots` narrow that
//! down to what the template printed for the assistant's message. `start` then takes off the
//! header, and `end` what follows the marker at which the model stops.
//!
//! Each step goes through the text once, and none refuses a chat. Where the markup cannot be told
//! apart, a stretch is the assistant's own text.

mod end;
mod markup;
mod runs;
mod samples;
mod slots;
mod start;
#[cfg(test)]
mod tests;

use std::cell::OnceCell;
use std::ops::Range;

use end::Stop;
use runs::{Run, Source};
pub use samples::Prompt;
use samples::Samples;
use slots::Slot;

use crate::chat::Renderer;
use crate::chat::messages::is_assistant;
use crate::errors::in_template;
use crate::meter;
use crate::python::{Author, Text, Value};
use crate::template::RenderOutput;
use isotok_shared::error::Result;

/// A part of the text that the model writes without a break.
struct Stretch {
    span: Range<usize>,
    /// The assistant's message that the stretch starts in. None before the first of those.
    message: Option<usize>,
}

/// The spans that a model is trained to write, in order and without overlaps. `output` must have
/// been rendered inside `passes::record`. Chats with the same template and options may share one
/// `fixed_prompt`, which spares each but the first a render.
pub fn assistant_spans(
    renderer: &Renderer,
    output: &RenderOutput,
    fixed_prompt: &mut Option<Prompt>,
) -> Result<Vec<Range<usize>>> {
    let runs = runs::sorted(output, &renderer.chat.messages)?;
    let stretches = match renderer.template.has_generation_blocks {
        true => in_generation_blocks(&runs, &renderer.chat.messages),
        false => {
            let finder = Finder::new(renderer, &output.text, &runs)?;
            fixed_prompt
                .iter()
                .for_each(|prompt| finder.samples.reuse(prompt, &output.text, &runs));
            let stretches = finder.stretches()?;
            if renderer.template.has_fixed_prompt && fixed_prompt.is_none() {
                *fixed_prompt = finder.samples.into_prompt();
            }
            stretches
        }
    };
    let chosen = match &renderer.chat.trained {
        Some(is_trained) => only_trained(stretches, &runs, is_trained),
        None => stretches.into_iter().map(|stretch| stretch.span).collect(),
    };
    let mut spans: Vec<Range<usize>> = Vec::new();
    for span in chosen.into_iter().filter(|span| !span.is_empty()) {
        match spans.last_mut() {
            Some(last) if span.start <= last.end => last.end = last.end.max(span.end),
            _ => spans.push(span),
        }
    }
    Ok(spans)
}

/// A block belongs to the assistant's latest message, also where it lies in a later message's pass,
/// as a block around GLM's `<|user|>` does.
fn in_generation_blocks(runs: &[Run], messages: &[Value]) -> Vec<Stretch> {
    let (mut stretches, mut latest) = (Vec::new(), None);
    for block in
        runs.chunk_by(|one, other| one.is_generated == other.is_generated && one.pass == other.pass)
    {
        let owner =
            block[0].pass.map(|pass| pass.message).filter(|&it| is_assistant(&messages[it]));
        let mut speakers = block.iter().filter_map(Run::speaker);
        let first = speakers.next();
        if block[0].is_generated {
            let span = block[0].span.start..block[block.len() - 1].span.end;
            stretches.push(Stretch { span, message: first.or(owner).or(latest) });
        }
        latest = speakers.next_back().or(first).or(owner).or(latest);
    }
    stretches
}

/// The parts of `stretches` that belong to the trained messages. One stretch may hold several
/// messages, since some templates join answers that follow each other.
fn only_trained(stretches: Vec<Stretch>, runs: &[Run], is_trained: &[bool]) -> Vec<Range<usize>> {
    let mut spans = Vec::new();
    for Stretch { span, mut message } in stretches {
        let mut start = span.start;
        let later = &runs[runs.partition_point(|run| run.span.end <= span.start)..];
        let inside = later.iter().take_while(|run| run.span.start < span.end);
        let changes = inside.filter_map(|run| Some((run.span.start, Some(run.speaker()?))));
        for (end, next) in changes.chain([(span.end, None)]) {
            spans.extend(message.is_some_and(|message| is_trained[message]).then_some(start..end));
            (start, message) = (end, next);
        }
    }
    spans
}

/// Finds the stretches where the template has no generation blocks.
struct Finder<'a> {
    text: &'a Text,
    messages: &'a [Value],
    runs: &'a [Run],
    slots: Vec<Slot>,
    samples: Samples<'a>,
    /// Whether the template reads `add_generation_prompt`.
    has_prompt: bool,
    /// The message that `continue_final_message` leaves open.
    continued: Option<usize>,
    /// Where a generation prompt starts that follows an answer, or else the text's end.
    end_of_messages: usize,
    /// What `Finder::stop` has found.
    stop: OnceCell<Stop>,
    /// Where the text of the user's first message starts.
    first_question: OnceCell<Option<usize>>,
}

impl<'a> Finder<'a> {
    fn new(renderer: &'a Renderer, text: &'a Text, runs: &'a [Run]) -> Result<Self> {
        let (chat, messages) = (renderer.chat, &renderer.chat.messages[..]);
        let mut end_of_messages = text.len();
        // A template may print the prompt in the last message's pass, or end otherwise without it.
        if chat.adds_generation_prompt
            && messages.last().is_some_and(is_assistant)
            && let Some(bare) = renderer.try_messages(messages, false)?
            && text.starts_with(&*bare)
        {
            end_of_messages = bare.len();
        }
        meter::spend_on_bytes(text.len()).map_err(in_template)?;
        Ok(Self {
            text,
            messages,
            runs,
            slots: slots::find(text, runs, messages),
            samples: Samples::new(renderer),
            has_prompt: renderer.template.reads("add_generation_prompt"),
            continued: chat.continued_field.as_ref().map(|_| messages.len() - 1),
            end_of_messages,
            stop: OnceCell::new(),
            first_question: OnceCell::new(),
        })
    }

    fn stretches(&self) -> Result<Vec<Stretch>> {
        let mut stretches = Vec::new();
        for slot in &self.slots {
            let is_open = self.continued == Some(slot.message) && slot.span.end == self.text.len();
            // A model has written nothing yet of an empty message that it is to continue.
            if is_open && slot.said.is_none() {
                continue;
            }
            let Some(start) = self.start(slot)? else { continue };
            let end = if is_open { slot.span.end } else { self.end(slot, start)? };
            stretches.push(Stretch { span: start..end, message: Some(slot.message) });
        }
        Ok(stretches)
    }

    /// The markup that ends at `end`, back to the nearest text, the start of its pass, or the length
    /// of any header.
    fn markup_before(&self, end: usize) -> &str {
        let earlier = &self.runs[..self.runs.partition_point(|run| run.span.start < end)];
        let markup = earlier.last().filter(|run| run.source == Source::Markup);
        markup.map_or("", |run| markup::ending(&self.text[run.span.start..end]))
    }

    fn is_by_template(&self, at: usize) -> bool {
        self.text.runs_in(at..at + 1).all(|run| run.1.author == Author::Template)
    }
}
