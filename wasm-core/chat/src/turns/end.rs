//! Finds where in a slot the model stops.
//!
//! The slot's markup after the assistant's text is its closing. Usually the model writes all of
//! that but the whitespace at its end: `Hello<|im_end|>`, without the `\n`. Where the template has
//! no closing, the model stops at the marker that comes next, as GLM does at `<|user|>`.

use std::ops::Range;

use super::Finder;
use super::markup::{
    self, LONGEST_HEADER, is_blank, is_telling, marker_at, markers, names_assistant, shared_end,
};
use super::samples::once;
use super::slots::{Border, Slot};
use crate::chat::messages::{is_assistant, is_question};
use crate::python::{Author, Value, field};
use isotok_shared::error::Result;

/// Where a model stops after a plain answer.
pub enum Stop {
    /// At this end of the answer's closing, such as `<|im_end|>`.
    At(String),
    /// The template prints no closing in the answer's pass.
    AtNextMarker,
    /// The template prints no plain answer.
    Unknown,
}

impl Finder<'_> {
    /// `start` is where the model starts to write in the slot.
    pub(super) fn end(&self, slot: &Slot, start: usize) -> Result<usize> {
        let Range { start: from, end: border } = self.closing(slot, start);
        markup::spend_on(&self.text[from..border])?;
        let (closing, is_plain) = (self.text[from..border].trim_end(), self.is_plain(slot));
        let is_unbounded = !slot.is_in_own_pass
            || slot.after == Border::Text
            || markup::opens_turn_of(closing, &["system", "user"]);
        let len = match slot.after {
            _ if is_unbounded => self.own_part(closing, is_plain)?,
            Border::Pass => self.without_next_header(closing, || match is_plain {
                true => Ok(first_marker_end(closing)),
                false => self.through_stop(closing).map(|len| len.unwrap_or(0)),
            })?,
            _ => closing.len(),
        };
        let end = from + len;
        let is_closed =
            is_plain && len > 0 && slot.after == Border::Pass && self.is_by_template(end - 1);
        // An empty reply outside any pass of its own may not have been printed at all.
        if is_closed || len < closing.len() || is_unbounded && slot.said.is_none() {
            return Ok(end);
        }
        let Some(next) = self.next_marker(border)? else { return Ok(end) };
        let stops_at_next = match self.stop()? {
            // A call's `</tool_call>` looks like a closing, but such a model does not stop at it.
            Stop::AtNextMarker => true,
            Stop::At(stop) if closing.ends_with(stop) => false,
            // The model stops where a result starts. Or the next pass prints its usual marker.
            Stop::At(stop) => slot.after == Border::Result || self.text[next.clone()] == *stop,
            Stop::Unknown => slot.after == Border::Result,
        };
        Ok(if stops_at_next { next.end } else { end })
    }

    fn closing(&self, slot: &Slot, start: usize) -> Range<usize> {
        let from = slot.said.as_ref().map_or(start, |said| said.end);
        from..slot.span.end.min(self.end_of_messages).max(from)
    }

    /// Whether the assistant's last words in the slot are its content, with no call after them.
    fn is_plain(&self, slot: &Slot) -> bool {
        let calls = field(&self.messages[slot.message], "tool_calls");
        slot.ends_with_content && !calls.is_some_and(Value::is_true)
    }

    fn stop(&self) -> Result<&Stop> {
        once(&self.stop, || {
            let is_whole = |it: &&Slot| {
                it.is_in_own_pass
                    && it.after == Border::Pass
                    && self.is_plain(it)
                    && it.message + 1 < self.messages.len()
            };
            let mut shown = self.slots.iter().filter(is_whole).map(|it| self.closing(it, 0));
            // The `"}]` after a list of parts that is printed as JSON is no closing.
            let is_closing = |it: &Range<usize>| {
                !is_blank(&self.text[it.clone()]) && self.is_by_template(it.end - 1)
            };
            let (closing, is_in_own_pass) = match shown.find(is_closing) {
                Some(closing) => (self.text[closing].trim_end(), true),
                None => match self.samples.plain_answer()? {
                    Some(answer) => (answer.closing.trim_end(), answer.is_in_own_pass),
                    None => return Ok(Stop::Unknown),
                },
            };
            markup::spend_on(closing)?;
            let len = match first_marker_end(closing) {
                len if !is_in_own_pass && len > 0 => len,
                len => self.without_next_header(closing, || Ok(len))?,
            };
            let closing = &closing[..len];
            let last = markers(closing).last().filter(|last| last.end == len);
            Ok(match last.map_or(closing.trim_start(), |last| &closing[last]) {
                "" => Stop::AtNextMarker,
                stop => Stop::At(markup::ending(stop).into()),
            })
        })
    }

    /// The length of `closing` up to the end of the first text that the model stops at.
    fn through_stop(&self, closing: &str) -> Result<Option<usize>> {
        let Stop::At(stop) = self.stop()? else { return Ok(None) };
        Ok(closing.find(stop).map(|at| at + stop.len()))
    }

    /// How much is the assistant's of a `closing` that may run on into the next message's markup.
    fn own_part(&self, closing: &str, is_plain: bool) -> Result<usize> {
        Ok(match (self.through_stop(closing)?, first_marker_end(closing)) {
            (Some(len), _) => len,
            (None, _) if is_plain && marker_at(closing.trim_start()).is_none() => 0,
            // The rest of the line is likely to be the end of a call, such as `"}`.
            (None, 0) if !is_plain => {
                closing.lines().next().map_or(0, |line| line.trim_end().len())
            }
            (None, len) => len,
        })
    }

    /// The length of `closing` without a header at its end. Some templates open the user's next turn
    /// in the assistant's pass, and some always add a generation prompt there. `shortest` gives the
    /// length that is the assistant's in any case.
    fn without_next_header(
        &self,
        closing: &str,
        shortest: impl FnOnce() -> Result<usize>,
    ) -> Result<usize> {
        let solid = closing.trim_start();
        if solid.is_empty() || marker_at(solid) == Some(solid) && !names_assistant(solid) {
            return Ok(closing.len());
        }
        let ending = markup::ending(closing);
        let header_like = |header: &str| {
            let header = markup::ending(header.trim_end());
            markup::spend_on(header).map(|()| &ending[ending.len() - shared_end(ending, header)..])
        };
        let mut header = header_like(self.before_first_question())?;
        if names_assistant(ending) {
            let prompt = header_like(&self.samples.prompt_after_question()?.ending)?;
            header = if names_assistant(prompt) { prompt } else { header };
        }
        if !is_telling(header) {
            return Ok(closing.len());
        }
        let len = closing[..closing.len() - header.len()].trim_end().len();
        Ok(len.max(shortest()?))
    }

    /// The markup before the text of the user's first message, which ends with the user's header.
    fn before_first_question(&self) -> &str {
        let start = self.first_question.get_or_init(|| {
            let is_asked = |message: usize| is_question(&self.messages[message]);
            self.runs
                .iter()
                .find(|run| run.message().is_some_and(is_asked))
                .map(|run| run.span.start)
        });
        start.map_or("", |start| self.markup_before(start))
    }

    /// The span of the template's marker that follows a slot's `border`, after any whitespace. None
    /// if that is the header of the assistant or the system, at which no model stops.
    fn next_marker(&self, border: usize) -> Result<Option<Range<usize>>> {
        let Some((run, provenance)) = self.text.runs_in(border..self.end_of_messages).next() else {
            return Ok(None);
        };
        let rest = &self.text
            [run.start..self.text.floor_char_boundary(run.end.min(border + LONGEST_HEADER))];
        markup::spend_on(rest)?;
        let marker = marker_at(rest.trim_start()).filter(|_| provenance.author == Author::Template);
        let Some(marker) = marker else { return Ok(None) };
        let is_before_answer = self.runs[self.runs.partition_point(|run| run.span.end <= border)]
            .pass
            .is_some_and(|pass| is_assistant(&self.messages[pass.message]));
        let is_header = names_assistant(marker)
            || markup::opens_turn_of(marker, &["system"])
            || is_before_answer && self.samples.prompt_after_question()?.added().trim() == marker;
        let start = border + rest.len() - rest.trim_start().len();
        Ok((!is_header).then_some(start..start + marker.len()))
    }
}

/// The end of the first marker in `closing`. 0 if there is none, or if that opens another answer.
fn first_marker_end(closing: &str) -> usize {
    markers(closing)
        .next()
        .filter(|it| !names_assistant(&closing[it.clone()]))
        .map_or(0, |it| it.end)
}
