//! GPT-2's byte-level BPE: split the text, and merge each piece's bytes.

use crate::bpe::Bpe;
use crate::cache::Cache;
use crate::error::Result;
use crate::ids::Ids;
use crate::limits::Work;
use crate::seed::Seed;
use crate::split::{Ends, Pattern};
use crate::text::Text;

pub struct Gpt2 {
    pattern: Pattern,
    ends: Ends,
    cache: Cache,
    bpe: Bpe,
}

impl Gpt2 {
    pub fn new(bpe: Bpe, pattern: Pattern, seed: &mut Seed) -> Self {
        Self { pattern, ends: Ends::default(), cache: Cache::new(seed), bpe }
    }

    /// `text` is UTF-8.
    pub fn encode(&mut self, text: Text, out: &mut Ids, work: &mut Work) -> Result<()> {
        let mut at = 0;
        while at < text.len() {
            at = self.ends.cut(self.pattern, text, at);
            self.cache.encode::<false>(text, &self.ends, out, |pieces, ends, out| {
                self.bpe.encode(pieces, ends, out, work)
            })?;
        }
        Ok(())
    }
}
