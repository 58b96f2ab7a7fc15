//! The tuned loop for stages that work word by word, as in BERT, T5 and Llama 2. The text is cut
//! wherever that changes no id, and the cache answers most of the parts. Only the others go through
//! the steps and the model.

use super::general;
use super::plan::Loop;
use crate::base::error::Result;
use crate::base::text::Text;
use crate::model::cache::Cache;
use crate::model::{Sink, one_by_one};
use crate::split::{Cuts, Ends, Step};

pub struct Words {
    pub steps: Vec<Step>,
    /// The general loop, with no cache of its own.
    pub inner: Loop,
    /// The steps only rewrite spaces, and the model can read those itself.
    pub skips_steps: bool,
    pub cuts: Cuts,
    pub ends: Ends,
    pub cache: Cache,
}

impl Words {
    pub fn encode(&mut self, text: Text, sink: &mut Sink) -> Result<()> {
        if sink.is_traced() {
            return general::encode(&mut self.steps, &mut self.inner, text, false, sink);
        }
        let mut at = 0;
        while at < text.len() {
            at = self.ends.split_at(&self.cuts, text, at);
            let Self { steps, inner, skips_steps, ends, cache, .. } = self;
            cache.encode::<false>(text, ends, sink.ids, |words, ends, out| match inner {
                Loop::General(general) if *skips_steps => {
                    general.model.encode_block(words, ends, sink.vocab, out, &mut sink.work)
                }
                _ => one_by_one(words, ends, sink.vocab, out, &mut sink.work, |word, sink| {
                    general::encode(steps, inner, Text::new(word, word.len()), false, sink)
                }),
            })?;
        }
        Ok(())
    }
}
