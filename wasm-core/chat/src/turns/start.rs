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
            Border::Pass => self.header_of_pass(slot, &opening)?,
            Border::Result => opening.header(self.samples.prompt_after_question()?)?.unwrap_or(0),
            Border::Name => after_role(text, self.prompt_for(slot)?)?,
            Border::Text => match opening.header_after_text(self.prompt_for(slot)?)? {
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
        if is_blank(text) {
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
        // Nothing matches, but a model never names its own role.
        match markup::units(text).find(|(_, unit)| names_assistant(unit)) {
            Some((at, role)) => Ok(at + role.len() + after_role(&text[at + role.len()..], prompt)?),
            None => Ok(0),
        }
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

    /// As `header`, for an opening that starts right after another message's text, and so also
    /// closes that message.
    fn header_after_text(&self, prompt: &Prompt) -> Result<Option<usize>> {
        markup::spend_on(&prompt.ending)?;
        let [shared, in_prompt] = shared_start(self.text, &prompt.ending);
        let is_whole = !is_blank(&self.text[..shared]) && !names_assistant(&self.text[shared..])
            || shared > 0 && in_prompt == prompt.ending.len();
        Ok(self.header(prompt)?.max(is_whole.then_some(shared)))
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
