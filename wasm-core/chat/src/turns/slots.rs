//! Finds the slots of a rendered chat: the parts in which the assistant may have written.
//!
//! A slot reaches as far as nothing rules the assistant out. Usually it is all that one pass printed
//! for one of the assistant's messages. Others' text inside that pass cuts it into several. Where
//! the assistant's text stands in no pass of its own, the slot has all the markup on both sides.

use std::ops::Range;

use super::markup::is_blank;
use super::runs::{Run, Source};
use crate::chat::messages::is_assistant;
use crate::python::Value;

/// What a slot borders on.
#[derive(Clone, Copy, PartialEq)]
pub enum Border {
    /// Another pass, or an end of the text.
    Pass,
    /// A tool's result with its markup.
    Result,
    /// The assistant's name, in the turn's header.
    Name,
    /// The text of another message. Some of the markup beside it may belong to that message.
    Text,
}

pub struct Slot {
    pub message: usize,
    pub span: Range<usize>,
    /// From the first byte that the assistant wrote to the last. None in an empty reply.
    pub said: Option<Range<usize>>,
    /// Whether `said` ends with the message's content, and not with its reasoning or a call.
    pub ends_with_content: bool,
    /// The slot lies in a pass of the assistant's.
    pub is_in_own_pass: bool,
    pub before: Border,
    pub after: Border,
}

/// The slots, in the order of the text.
pub fn find(text: &str, runs: &[Run], messages: &[Value]) -> Vec<Slot> {
    let mut has_said = vec![false; messages.len()];
    runs.iter().filter_map(Run::speaker).for_each(|message| has_said[message] = true);
    let mut slots = Vec::new();
    // For a message with no text, the slots of the last pass that printed something for it.
    let mut empty_replies = Vec::from_iter(messages.iter().map(|_| Vec::new()));
    for pass in runs.chunk_by(|one, other| one.pass == other.pass) {
        let Some(message) =
            pass[0].pass.map(|it| it.message).filter(|&it| is_assistant(&messages[it]))
        else {
            slots.extend(outside_own_pass(pass));
            continue;
        };
        let found = in_own_pass(pass, message);
        if found.iter().any(|slot| slot.said.is_some()) {
            slots.extend(found);
        } else if !has_said[message] && found.iter().any(|it| !is_blank(&text[it.span.clone()])) {
            empty_replies[message] = found;
        }
    }
    for (message, found) in empty_replies.iter().enumerate() {
        has_said[message] |= !found.is_empty();
    }
    slots.extend(empty_replies.into_iter().flatten());
    slots.extend(for_unseen_replies(runs, messages, &has_said));
    slots.sort_by_key(|slot| slot.span.start);
    slots
}

/// The parts of `runs` between those that rule the assistant out, each with its two borders.
fn parts(runs: &[Run]) -> impl Iterator<Item = (Border, &[Run], Border)> {
    let border = |run: &Run| match run.source {
        Source::Markup | Source::Assistant { .. } => None,
        Source::Result => Some(Border::Result),
        Source::Name => Some(Border::Name),
        Source::Others { .. } => Some(Border::Text),
    };
    let mut before = Border::Pass;
    runs.split_inclusive(move |run| border(run).is_some()).filter_map(move |part| {
        let after = border(part.last()?);
        let inside = &part[..part.len() - usize::from(after.is_some())];
        let after = after.unwrap_or(Border::Pass);
        let before = std::mem::replace(&mut before, after);
        (!inside.is_empty()).then_some((before, inside, after))
    })
}

fn is_said(run: &&Run) -> bool {
    run.speaker().is_some()
}

impl Slot {
    fn new(
        message: usize,
        (before, runs, after): (Border, &[Run], Border),
        is_in_own_pass: bool,
    ) -> Self {
        let (first, last) = (runs.iter().find(is_said), runs.iter().rfind(is_said));
        let is_content =
            |run: &Run| matches!(run.source, Source::Assistant { is_content: true, .. });
        Self {
            message,
            span: runs[0].span.start..runs[runs.len() - 1].span.end,
            said: first.zip(last).map(|(first, last)| first.span.start..last.span.end),
            ends_with_content: last.is_some_and(is_content),
            is_in_own_pass,
            before,
            // A name after the assistant's text is the next speaker's.
            after: if after == Border::Name { Border::Text } else { after },
        }
    }
}

fn in_own_pass(pass: &[Run], message: usize) -> Vec<Slot> {
    let mut slots: Vec<Slot> = Vec::new();
    for part in parts(pass) {
        let mut slot = Slot::new(message, part, true);
        let is_first = slots.is_empty();
        if !is_first && slot.before == Border::Name {
            slot.before = Border::Text;
        }
        // Where nothing but text marks off a result, the markup and the fields around it are taken
        // for the result's: its brackets, and the name of the call that it answers.
        let is_of_others = match (slot.before, slot.after) {
            (Border::Text, _) if !is_first => !slot.ends_with_content,
            (_, after) => after == Border::Text && slot.said.is_none(),
        };
        slots.extend((!is_of_others).then_some(slot));
    }
    slots
}

/// The slots of the assistant's text where one pass prints a question and its answer, or where no
/// loop prints the text.
fn outside_own_pass(runs: &[Run]) -> Vec<Slot> {
    let mut slots = Vec::new();
    for (mut before, runs, after) in parts(runs) {
        let said = Vec::from_iter((0..runs.len()).filter(|&at| is_said(&&runs[at])));
        let by_message = said.chunk_by(|&one, &other| runs[one].message() == runs[other].message());
        // Two answers in a row share the markup between them.
        let (mut start, mut done) = (0, 0);
        for own in by_message {
            done += own.len();
            let (end, after) = said.get(done).map_or((runs.len(), after), |&at| (at, Border::Text));
            let message = runs[own[0]].message().expect("the assistant's text has a message");
            slots.push(Slot::new(message, (before, &runs[start..end], after), false));
            (start, before) = (own[own.len() - 1] + 1, Border::Text);
        }
    }
    slots
}

/// An empty reply that has no pass of its own leaves no trace. If it was printed, that is in the
/// markup after the text of the message before it.
fn for_unseen_replies(runs: &[Run], messages: &[Value], is_seen: &[bool]) -> Vec<Slot> {
    let mut last_runs = vec![None; messages.len()];
    for (at, run) in runs.iter().enumerate() {
        run.message().into_iter().for_each(|message| last_runs[message] = Some(at));
    }
    let slot = |message: usize| {
        let later = &runs[last_runs[message - 1]? + 1..];
        let is_open = |run: &&Run| {
            run.source == Source::Markup && run.pass.is_none_or(|pass| pass.message < message)
        };
        let markup = &later[..later.iter().take_while(is_open).count()];
        (!markup.is_empty())
            .then(|| Slot::new(message, (Border::Text, markup, Border::Text), false))
    };
    (1..messages.len())
        .filter(|&at| !is_seen[at] && is_assistant(&messages[at]))
        .filter_map(slot)
        .collect()
}
