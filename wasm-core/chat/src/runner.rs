//! Runs a model's templates on chats: keeps them compiled, and gives each chat its budget.

use std::collections::VecDeque;

use crate::chat::{ChatRequest, Renderer};
use crate::errors::in_template;
use crate::files::ModelFiles;
use crate::meter;
use crate::python::{Text, passes};
use crate::template::{ChatTemplate, Engine};
use crate::turns::{Prompt, assistant_spans};
use isotok_shared::error::{ErrorKind, Result, fail};
use isotok_shared::limits::Limits;

/// How many compiled templates a session keeps.
const MOST_CACHED: usize = 8;

// A render's budget, which is multiplied by the limit `work` (256 by default). Even the shortest
// chat may take `FREE_STEPS` and print `FREE_OUTPUT` bytes.
const FREE_STEPS: u64 = 1 << 14;
const FREE_OUTPUT: u64 = 1 << 13;
// A larger chat earns more: a little for the request's bytes, since long texts cost a template
// little, and much for each message. Here and below, a tool call counts as a message.
const BYTES_PER_EARNED_STEP: u64 = 64;
const STEPS_PER_MESSAGE: u64 = 8;
const BYTES_PER_EARNED_OUTPUT: u64 = 16;
// Many templates loop over all messages for each message, as Command R's does to number a call. So
// n messages also earn for their n² pairs. Such templates use up to a third of that.
const PAIRS_PER_EARNED_STEP: u64 = 8;
/// The most messages whose pairs earn steps. With no cap, a harmful template could run for hours.
const MOST_PAIRED: u64 = 4096;
/// To find the assistant's turns, a chat is rendered about this many times.
const RENDERS_FOR_MASK: u64 = 2;

pub struct Runner {
    model: ModelFiles,
    limits: Limits,
    engine: Engine,
    /// Compiled templates, each with its text, the most recently used first.
    cache: VecDeque<(String, ChatTemplate)>,
    /// The steps that the last render was allowed.
    pub allowed: u64,
}

pub struct Rendered {
    pub text: Text,
    /// What the assistant wrote, if a mask was asked for.
    pub spans: Vec<[u32; 2]>,
}

/// Starts the work meter for reading `size` bytes of JSON.
pub fn allow_reading(size: usize, limits: &Limits) {
    meter::fill(limits.work * (FREE_STEPS + size as u64 / 16));
}

impl Runner {
    pub fn new(model: ModelFiles, limits: Limits) -> Self {
        Self { model, limits, engine: Engine::default(), cache: VecDeque::new(), allowed: 0 }
    }

    /// Picks the template for the next render. `given` is the option `template`.
    pub fn select(&mut self, given: Option<&str>, has_tools: bool) -> Result<&ChatTemplate> {
        let own = self.model.choose(given, has_tools)?;
        // Compiling has a budget of its own. If it shared the render's, a chat could fail on the
        // first call and pass on the second, when the template is in the cache.
        meter::fill(self.limits.work * FREE_STEPS);
        match bring_to_front(&mut self.cache, own.or(given).unwrap_or_default()) {
            Ok(()) => Ok(self.selected()),
            Err(error) if own.is_none() => Err(error),
            Err(error) => Err(error.blamed(ErrorKind::Input, ErrorKind::Vocabulary)),
        }
    }

    pub fn selected(&self) -> &ChatTemplate {
        &self.cache[0].1
    }

    /// `size` is the bytes of the chat's JSON. With a `mask`, see `assistant_spans` for its content.
    pub fn render(
        &mut self,
        chat: &ChatRequest,
        size: usize,
        mask: Option<&mut Option<Prompt>>,
    ) -> Result<Rendered> {
        let Self { model: ModelFiles { special_tokens, .. }, limits, engine, cache, allowed } =
            self;
        *allowed = limits.work * steps_for(chat, size as u64, mask.is_some());
        engine.allow(*allowed);
        meter::allow_copies_for(chat.messages.len());
        let renderer = Renderer { engine, template: &cache[0].1, chat, special_tokens };
        let output =
            if mask.is_some() { passes::record(|| renderer.render()) } else { renderer.render() }?;
        let most = limits.work * (FREE_OUTPUT + size as u64 / BYTES_PER_EARNED_OUTPUT);
        if output.text.len() as u64 > most {
            fail!(
                Limit + RaiseLimit,
                "the chat template prints too much for this chat; raise the limit work"
            );
        }
        limits.check_text(output.text.len())?;
        let spans =
            mask.map_or(Ok(Vec::new()), |prompt| assistant_spans(&renderer, &output, prompt))?;
        let spans = spans.iter().map(|span| [span.start as u32, span.end as u32]).collect();
        Ok(Rendered { text: output.text, spans })
    }
}

/// The steps that a chat may take if the limit `work` is 1. `size` is the bytes of the chat's JSON.
fn steps_for(chat: &ChatRequest, size: u64, needs_mask: bool) -> u64 {
    let count = chat.count_messages_and_calls() as u64;
    let for_pairs = count.min(MOST_PAIRED).pow(2) / PAIRS_PER_EARNED_STEP;
    let earned = size / BYTES_PER_EARNED_STEP + STEPS_PER_MESSAGE * count + for_pairs;
    FREE_STEPS + earned * if needs_mask { RENDERS_FOR_MASK } else { 1 }
}

/// Makes the template with this source the first in the cache, and compiles it if it is new.
fn bring_to_front(cache: &mut VecDeque<(String, ChatTemplate)>, source: &str) -> Result<()> {
    let entry =
        match cache.iter().position(|entry| entry.0 == source).and_then(|at| cache.remove(at)) {
            Some(entry) => entry,
            None => (source.into(), ChatTemplate::compile(source).map_err(in_template)?),
        };
    // A compiled template is many times the size of its text, so a huge one stays only
    // until another is used.
    cache.retain(|entry| entry.0.len() < 1 << 16);
    cache.truncate(MOST_CACHED - 1);
    cache.push_front(entry);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_template_that_was_used_longest_ago_is_dropped() {
        meter::fill(1000);
        let mut cache = VecDeque::new();
        for source in "a b c d e f g h a i".split(' ') {
            bring_to_front(&mut cache, source).unwrap();
        }
        assert_eq!(String::from_iter(cache.iter().map(|entry| &*entry.0)), "iahgfedc");
    }
}
