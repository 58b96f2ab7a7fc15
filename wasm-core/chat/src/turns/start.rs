//! Finds where in a slot the model starts to write: where the generation prompt would end.
//!
//! The slot's markup before the assistant's text is its opening. The part of the opening that the
//! prompt has too is the header, which a model is given. In `<|im_start|>assistant\n<think>\n`, the
//! model writes `<think>\n` only if the prompt stops before it.

use super::Finder;
use super::markup::{self, find_start, is_blank, is_telling, names_assistant, shared_start};
use super::samples::Prompt;
use super::slots::{Border, Slot};
use crate::chat::messages::is_tool;
use isotok_shared::error::Result;

/// The markup between a slot's start and the assistant's text, or all of it in an empty reply.
struct Opening<'a> {
    text: &'a str,
    /// The end of the markup before the slot.
    earlier: &'a str,
}

impl Finder<'_> {
    /// None if the slot has no sign of a turn.
    pub(super) fn start(&self, slot: &Slot) -> Result<Option<usize>> {
        let end = slot.said.as_ref().map_or(slot.span.end, |said| said.start);
        let text = &self.text[slot.span.start..end];
        if text.is_empty() {
            return Ok(Some(end));
        }
        markup::spend_on(text)?;
        let opening = Opening { text, earlier: self.markup_before(slot.span.start) };
        let header = match slot.before {
            Border::Pass if slot.is_in_own_pass => self.header_of_pass(slot, &opening)?,
            Border::Result => opening.header(self.samples.prompt_after_question()?)?.unwrap_or(0),
            Border::Name if slot.is_in_own_pass => after_role(text, self.prompt_for(slot)?)?,
            _ => match self.header_among_others(slot, &opening)? {
                Some(header) => header,
                None => return Ok(slot.said.as_ref().map(|said| said.start)),
            },
        };
        Ok(Some(slot.span.start + header))
    }

    fn prompt_for(&self, slot: &Slot) -> Result<&Prompt> {
        match self.messages[..slot.message].last().is_some_and(is_tool) {
            true => self.samples.prompt_after_result(slot.message),
            false => self.samples.prompt_after_question(),
        }
    }

    /// The length of the header in an `opening` that is the start of a pass.
    fn header_of_pass(&self, slot: &Slot, opening: &Opening) -> Result<usize> {
        let (prompt, text) = (self.prompt_for(slot)?, opening.text);
        if text == prompt.added() {
            return Ok(text.len());
        } else if is_blank(text) {
            return Ok(shared_start(text, prompt.added())[0]);
        }
        if let Some(header) = opening.header(prompt)? {
            return Ok(header);
        }
        // The template may have no prompt after a result, and still print the usual header there.
        if let Some(header) = opening.header(self.samples.prompt_after_question()?)? {
            return Ok(header);
        }
        // Some templates print the assistant's header at the end of the user's pass.
        if names_assistant(opening.earlier) && !names_assistant(text) {
            return Ok(0);
        }
        // No prompt leads here, so the header is what a plain answer starts with too.
        if let Some(usual) = self.samples.plain_answer()?
            && let Some(header) = opening.header(&usual.opening)?
        {
            return Ok(header);
        }
        // Nothing matches, but a model never names its own role, or opens the system's turn.
        match markup::units(text).find(|(_, unit)| names_assistant(unit)) {
            Some((at, role)) => Ok(at + role.len() + after_role(&text[at + role.len()..], prompt)?),
            None if markup::opens_turn_of(text, &["system"]) => Ok(text.len()),
            None => Ok(0),
        }
    }

    /// The header's end in an `opening` that also has markup of others, such as the end of the
    /// question or a list of tools. Only a whole prompt counts here, or a header with the role.
    fn header_among_others(&self, slot: &Slot, opening: &Opening) -> Result<Option<usize>> {
        let (mut prompt, text) = (self.prompt_for(slot)?, opening.text);
        if !self.has_prompt
            && let Some(usual) = self.samples.plain_answer()?
        {
            prompt = &usual.opening;
        }
        // A model writes the space before its first word, unless the prompt has it.
        let given = if self.has_prompt { &prompt.ending } else { prompt.ending.trim_end() };
        markup::spend_on(given)?;
        let [shared, in_prompt] = shared_start(text, given);
        let follows_question = shared > 0 && is_blank(&given[in_prompt..]);
        let is_certain = |&end: &usize| {
            names_assistant(&text[..end]) || text[..end].trim_end().ends_with(prompt.added().trim())
        };
        Ok(if follows_question { Some(shared) } else { opening.header(prompt)?.filter(is_certain) })
    }
}

impl Opening<'_> {
    /// The length of the header that this opening has in common with `prompt`, or None if the
    /// prompt does not lead to this turn.
    fn header(&self, prompt: &Prompt) -> Result<Option<usize>> {
        let (added, text) = (prompt.added().trim_start(), self.text.trim_start());
        markup::spend_on(added)?;
        let [shared, in_prompt] = shared_start(text, added);
        let is_whole = shared == text.len() || in_prompt == added.len() && is_telling(added);
        let end = match shared > 0 && is_whole {
            true => shared,
            false => shared.max(self.late_in_prompt(prompt)?).max(late_in_opening(added, text)?),
        };
        // A match that stops before the role, as at `<|im_start|>`, is that of another header.
        let stops_early = names_assistant(&text[end..]) && !names_assistant(&text[..end]);
        Ok((end > 0 && !stops_early).then_some(self.text.len() - text.len() + end))
    }

    /// The header's length where the prompt has more before it, such as the end of the user's
    /// message, or else 0. Spaces at the opening's start are not counted.
    fn late_in_prompt(&self, prompt: &Prompt) -> Result<usize> {
        let text = self.text.trim_start();
        let [len, end_in_prompt] = find_start(text, &prompt.ending)?;
        let header = &text[..len];
        markup::spend_on(self.earlier)?;
        // After `Assistant: </s>`, another `</s>` is an empty reply, and not that prompt's end.
        let ends_prompt = is_telling(header)
            && is_blank(&prompt.ending[end_in_prompt..])
            && !self.earlier.trim_end().ends_with(header.trim_end());
        Ok(if names_assistant(header) || ends_prompt { len } else { 0 })
    }
}

/// The length of the header's rest in `text`, which follows a role or a speaker's name: what the
/// prompt has too, such as `<|im_middle|>`.
fn after_role(text: &str, prompt: &Prompt) -> Result<usize> {
    Ok(find_start(text, &prompt.ending)?[0])
}

/// The header's end where the `opening` has more before it, such as a default system message, or
/// else 0.
fn late_in_opening(prompt: &str, opening: &str) -> Result<usize> {
    let [len, end] = find_start(prompt, opening)?;
    let (header, rest) = prompt.split_at(len);
    Ok(if names_assistant(header) || is_telling(header) && is_blank(rest) { end } else { 0 })
}
