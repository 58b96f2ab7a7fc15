//! The tuned loop for stages that never reach across the start of a run of spaces. A vector
//! splitter finds the words, each with the spaces before it, and the cache answers most of them.
//! Only the others go through the steps and the model.

use super::general;
use super::plan::Loop;
use crate::base::error::Result;
use crate::base::text::{Text, code_before};
use crate::model::cache::Cache;
use crate::model::{Sink, one_by_one};
use crate::split::{Ends, Step};

pub struct Words {
    pub steps: Vec<Step>,
    /// The general loop, with no cache of its own.
    pub inner: Loop,
    /// Is given if the steps only rewrite spaces, and the model can read those itself.
    pub joining: Option<Joining>,
    pub ends: Ends,
    pub cache: Cache,
}

/// The characters that some merge joins to a space after them, so that no word ends there.
pub struct Joining {
    /// Sorted.
    chars: Vec<char>,
    is_last_byte: [bool; 256],
}

impl Joining {
    pub fn new(mut chars: Vec<char>) -> Self {
        chars.sort_unstable();
        chars.dedup();
        let mut is_last_byte = [false; 256];
        for char in &chars {
            let bytes = char.to_string().into_bytes();
            is_last_byte[usize::from(bytes[bytes.len() - 1])] = true;
        }
        Self { chars, is_last_byte }
    }

    #[inline]
    pub fn ends_at(&self, text: &[u8], at: usize) -> bool {
        let is_listed = |(code, _)| self.chars.binary_search_by_key(&code, |&it| it.into()).is_ok();
        self.is_last_byte[usize::from(text[at - 1])] && code_before(text, at).is_some_and(is_listed)
    }
}

impl Words {
    pub fn encode(&mut self, text: Text, sink: &mut Sink) -> Result<()> {
        if sink.is_traced() {
            return general::encode(&mut self.steps, &mut self.inner, text, false, sink);
        }
        let mut at = 0;
        while at < text.len() {
            at = self.next_block(text, at);
            let Self { steps, inner, joining, ends, cache } = self;
            cache.encode::<false>(text, ends, sink.ids, |words, ends, out| match inner {
                Loop::General(general) if joining.is_some() => {
                    general.model.encode_block(words, ends, sink.vocab, out, &mut sink.work)
                }
                _ => one_by_one(words, ends, sink.vocab, out, &mut sink.work, |word, sink| {
                    general::encode(steps, inner, Text::new(word, word.len()), false, sink)
                }),
            })?;
        }
        Ok(())
    }

    /// Fills `ends` with the words from `at` on, and returns where the last one ends.
    fn next_block(&mut self, text: Text, at: usize) -> usize {
        let (bytes, mut end) = (text.bytes(), self.ends.split_words(text, at, false));
        let Some(joining) = &self.joining else { return end };
        self.ends.join_where(|start| joining.ends_at(bytes, start));
        while end < text.len() && joining.ends_at(bytes, end) {
            let rest = &bytes[end..];
            let word = rest.windows(2).position(|two| two[0] != b' ' && two[1] == b' ');
            end += word.map_or(rest.len(), |last| last + 1);
        }
        self.ends.bounds[self.ends.count] = end as u32;
        end
    }
}
