//! Sorts each run of a rendered chat by who wrote it, and by the message for which it was printed.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::chat::messages::{ASSISTANT_ROLES, is_assistant, is_tool};
use crate::errors::in_template;
use crate::meter;
use crate::python::compare::address;
use crate::python::{Author, Value, field, py};
use crate::template::RenderOutput;
use isotok_shared::error::Result;

/// What each run costs to sort, and to go through in the later steps.
const STEPS_PER_RUN: usize = 4;

#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    /// The template's text, and the punctuation and the numbers that it prints for values.
    Markup,
    /// Text that the assistant wrote in the message with this index.
    Assistant { message: usize, is_content: bool },
    /// The text of another speaker's message, or the assistant's words where those are quoted.
    Others { message: usize },
    /// A speaker's name.
    Name,
    /// A tool's result with its markup, inside the pass of another message.
    Result,
}

pub struct Run {
    pub span: Range<usize>,
    pub source: Source,
    /// The pass that printed the run, if that pass is known to be a message's.
    pub pass: Option<MessagePass>,
    pub is_generated: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub struct MessagePass {
    /// Tells the passes apart, since two loops may each print something for a message.
    pub number: usize,
    pub message: usize,
}

impl Run {
    /// The assistant's message in which the model wrote this text.
    pub fn speaker(&self) -> Option<usize> {
        if let Source::Assistant { message, .. } = self.source { Some(message) } else { None }
    }

    /// The message whose text this is.
    pub fn message(&self) -> Option<usize> {
        match self.source {
            Source::Assistant { message, .. } | Source::Others { message } => Some(message),
            _ => None,
        }
    }
}

pub fn sorted(output: &RenderOutput, messages: &[Value]) -> Result<Vec<Run>> {
    let owners = owners(output, messages)?;
    let is_answer = Vec::from_iter(messages.iter().map(is_assistant));
    let (mut runs, mut latest) = (Vec::new(), 0);
    for (span, provenance) in output.text.runs() {
        meter::spend(STEPS_PER_RUN).map_err(in_template)?;
        let number = provenance.stamp.pass();
        let pass = number.and_then(|number| Some(MessagePass { number, message: owners[number]? }));
        let owner = pass.map(|pass| pass.message);
        let is_in_answer = owner.is_some_and(|owner| is_answer[owner]);
        let is_content = matches!(provenance.author, Author::Content(_));
        // A result may repeat the name or the id of its call, which the assistant wrote earlier.
        let is_quoted = |message: usize| {
            let is_in_result = owner.is_some_and(|owner| is_tool(&messages[owner]));
            !is_content && !is_in_answer && (is_in_result || latest > message)
        };
        let source = match provenance.author.message() {
            _ if is_in_answer && provenance.stamp.is_in_result() => Source::Result,
            Some(message) if is_answer[message] && !is_quoted(message) => {
                Source::Assistant { message, is_content }
            }
            Some(message) => Source::Others { message },
            None if provenance.author == Author::Metadata => Source::Name,
            None => Source::Markup,
        };
        latest = provenance.author.message().filter(|_| is_content).unwrap_or(latest);
        runs.push(Run { span, source, pass, is_generated: provenance.is_generated });
    }
    Ok(runs)
}

/// For each pass that printed something, the index of its message.
fn owners(output: &RenderOutput, messages: &[Value]) -> Result<Vec<Option<usize>>> {
    meter::spend(output.passes.len() + 4 * messages.len()).map_err(in_template)?;
    let roles = messages.iter().map(|message| field(message, "role").and_then(address));
    let by_role = BTreeMap::from_iter(roles.zip(0..));
    let mut owners = vec![None; output.passes.len()];
    // Whether the pass's message is certain, so that no text in the pass can overrule it.
    let mut is_settled = vec![false; owners.len()];
    let mut unseen = 0;
    for (_, provenance) in output.text.runs() {
        let Some(number) = provenance.stamp.pass() else { continue };
        let (pass, owner) = (&output.passes[number], &mut owners[number]);
        if is_settled[number] {
            continue;
        }
        if owner.is_none()
            && let Some(role) = &pass.role
        {
            *owner = by_role.get(&address(role)).copied();
            is_settled[number] = owner.is_some() && !pass.is_guessed;
            if owner.is_none() {
                *owner = next_like(role, messages, unseen)?;
            }
        }
        // A guess may be wrong, as when the pass first looks at the message before its own.
        match provenance.author {
            _ if is_settled[number] || provenance.stamp.is_in_result() => {}
            author if author.message().is_some() && author.message() == *owner => {
                is_settled[number] = true;
            }
            Author::Content(message) => {
                (*owner, is_settled[number]) = (Some(message as usize), true)
            }
            _ => {}
        }
        unseen = owner.map_or(unseen, |owner| owner + 1);
    }
    Ok(owners)
}

/// The message for a dict that the template has built with a `role` of its own wording: the first
/// from `start` on that is the assistant's if that role is, and another's if not.
fn next_like(role: &Value, messages: &[Value], start: usize) -> Result<Option<usize>> {
    let is_answer = py(role).text().is_some_and(|role| ASSISTANT_ROLES.contains(&&**role));
    let found = (start..messages.len()).find(|&at| is_assistant(&messages[at]) == is_answer);
    meter::spend(2 * (found.unwrap_or(messages.len()) - start)).map_err(in_template)?;
    Ok(found)
}
