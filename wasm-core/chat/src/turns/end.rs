//! Finds where an assistant's turn ends.
//!
//! Most templates print one message in each pass of `{% for message in messages %}`. The turn then
//! ends with that pass, less any whitespace at its end: a model writes `Hello<|im_end|>` and stops
//! before the `\n`. The template's text after the message's own is called the closing.

use std::collections::BTreeSet;
use std::ops::Range;

use super::{INTERRUPTED, MessageRun, TurnFinder, cannot_find, message_runs, names_assistant};
use crate::chat::messages::has_role;
use crate::errors::in_template;
use crate::meter;
use isotok_shared::error::Result;

const ENDS_OTHERWISE: &str = "the template ends it in another way when more follows";

/// The length of `text` without its last spaces, if the rest is a single marker, or else 0.
fn lone_marker(text: &str) -> usize {
    let marker = text.trim();
    let is_one = marker.starts_with('<') && marker.find('>') == Some(marker.len() - 1);
    if is_one { text.trim_end().len() } else { 0 }
}

impl TurnFinder<'_> {
    /// Where the turn of message `index` ends, given its `start`. `next` is the index in `runs` of
    /// the message's first run or, if it has no text, of a later message's.
    pub(super) fn end(&self, index: usize, next: usize, start: usize) -> Result<usize> {
        let (text, chat) = (&self.output.text, self.renderer.chat);
        let pass = self.pass_at(
            self.runs
                .get(next)
                .filter(|run| run.message == index)
                .map_or(start, |run| run.span.start),
        );
        // Only runs in this pass count. A later pass may repeat some of the message, such as the
        // name of a tool that it called.
        let pass_end = pass.as_ref().map_or(text.len(), |pass| pass.end);
        let runs = &self.runs[next..];
        let (in_pass, later) = runs.split_at(runs.partition_point(|run| run.span.start < pass_end));
        meter::spend(in_pass.len() / 8).map_err(in_template)?;
        let (own, others) =
            in_pass.split_at(in_pass.iter().take_while(|run| run.message == index).count());
        let own_end = own.last().map_or(start, |run| run.span.end);

        // After another message's text, this message may only be quoted, and say nothing new.
        let said = BTreeSet::from_iter(own.iter().map(|run| &text[run.span.clone()]));
        if others.iter().any(|run| run.message == index && !said.contains(&text[run.span.clone()]))
        {
            return Err(cannot_find(index, INTERRUPTED));
        }
        let is_last = index + 1 == chat.messages.len();
        if is_last && chat.continued_field.is_some() {
            return Ok(text.len());
        }
        let closing = match pass {
            Some(_) if others.is_empty() => {
                own_end..pass_end.min(self.end_of_messages).max(own_end)
            }
            _ if own.is_empty() => return Err(cannot_find(index, "it has no text")),
            _ => self.closing_as_last(index, own)?,
        };
        if is_last && self.repeats_header(start, closing.clone()) {
            return Err(cannot_find(index, "the template always starts another turn after it"));
        }
        meter::spend(closing.len() / 4).map_err(in_template)?;
        let end = closing.start + text[closing.clone()].trim_end().len();
        Ok(match pass {
            Some(_) if is_last && end == own_end => end + self.closing_after_loop(end),
            Some(_) if end == pass_end => end + self.closing_in_next_pass(end, later),
            _ => end,
        })
    }

    fn pass_at(&self, at: usize) -> Option<Range<usize>> {
        let passes = &self.output.passes;
        let next = passes.get(passes.partition_point(|pass| pass.end <= at));
        next.filter(|pass| pass.start <= at).cloned()
    }

    /// Finds the closing where no pass shows it, as when one pass prints a call and its result.
    /// Renders a chat that ends with message `index`, and looks for the same ending after one of
    /// the message's runs, `own`, in the whole text.
    fn closing_as_last(&self, index: usize, own: &[MessageRun]) -> Result<Range<usize>> {
        let (text, messages) = (&self.output.text, &self.renderer.chat.messages);
        // Try the user's last question and this answer first. To render all earlier messages for
        // each turn would take quadratic time.
        let question = messages[..index].iter().rposition(|it| has_role(it, &["user"]));
        meter::spend(2 * (index - question.unwrap_or(0))).map_err(in_template)?;
        let question = question.map(|at| &messages[at]);
        let short = Vec::from_iter(question.into_iter().chain([&messages[index]]).cloned());
        for earlier in [&short[..], &messages[..=index]] {
            let Some(alone) = self.renderer.try_messages(earlier, false)? else { continue };
            let last = message_runs(&alone).last().filter(|run| run.message == index);
            let Some(MessageRun { span: last, .. }) = last else { continue };
            let (ending, closing) = (&alone[last.start..], &alone[last.end..]);
            meter::spend_on_bytes(own.len().saturating_mul(ending.len())).map_err(in_template)?;
            let is_same = |run: &&MessageRun| {
                run.span.len() == last.len() && text[run.span.start..].starts_with(ending)
            };
            if let Some(run) = own.iter().rfind(is_same).filter(|_| !names_assistant(closing)) {
                return Ok(run.span.end..run.span.end + closing.len());
            }
        }
        Err(cannot_find(index, ENDS_OTHERWISE))
    }

    /// Whether `closing` ends with another header like the one before `start`, as it does if the
    /// template always adds a generation prompt. `</assistant>` and `<end_assistant>` are no
    /// headers.
    fn repeats_header(&self, start: usize, closing: Range<usize>) -> bool {
        let text = &self.output.text;
        let (header, closing) = (text[..start].trim_end(), text[closing].trim_end());
        let pairs = header.chars().rev().zip(closing.chars().rev());
        let len: usize = pairs.take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum();
        let (before, shared) = closing.split_at(closing.len() - len);
        names_assistant(shared) && !before.ends_with(['/', '_'])
    }

    /// The length of a marker at `at` that closes the last turn, or 0. Some templates print that
    /// marker after their loop, as in `{% endfor %}{{ eos_token }}`.
    fn closing_after_loop(&self, at: usize) -> usize {
        let rest = &self.output.text[at..self.end_of_messages.max(at)];
        if names_assistant(rest) { 0 } else { lone_marker(rest) }
    }

    /// The length of a marker at `pass_start` that closes the turn before, or 0. Some templates
    /// close a turn only when the user's next one starts. If the first user's pass opens with
    /// `<user>` and the pass at `pass_start` with `</s><user>`, the extra `</s>` belongs to the
    /// assistant.
    fn closing_in_next_pass(&self, pass_start: usize, later: &[MessageRun]) -> usize {
        let (text, messages) = (&self.output.text, &self.renderer.chat.messages);
        let opening = |run: &MessageRun| {
            let pass = self
                .pass_at(run.span.start)
                .filter(|_| has_role(&messages[run.message], &["user"]))?;
            Some(pass.start..run.span.start)
        };
        let found = || {
            let this = later.first().and_then(opening).filter(|this| this.start == pass_start)?;
            let first = self.runs.iter().take(64).find_map(opening).filter(|it| !it.is_empty())?;
            text[this].strip_suffix(&text[first]).map(lone_marker)
        };
        found().unwrap_or(0)
    }
}
