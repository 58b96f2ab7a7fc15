//! From ids or tokens back to text.

use super::Tokenizer;
use crate::base::error::{Result, error};
use crate::decode::{DecodeOptions, unknown_id};

impl Tokenizer {
    /// Replaces `out`. `held` is what a stream's last step returned, and this returns the same.
    pub fn decode(
        &self,
        ids: &[u32],
        options: DecodeOptions,
        held: &[u8],
        out: &mut Vec<u8>,
    ) -> Result<Vec<u8>> {
        let is_known = |id: &u32| self.vocab.name(*id).is_some();
        let mut decode = |ids: &[u32]| self.decoders.decode(ids, &self.vocab, options, held, out);
        if options.skip_unknown {
            return decode(&ids.iter().copied().filter(is_known).collect::<Vec<_>>());
        }
        // Looking for an unknown id only after an error costs the usual call nothing.
        decode(ids).or_else(|error| match ids.iter().find(|id| !is_known(id)) {
            Some(&id) => unknown_id(id as i32, self.vocab.size())
                .map_err(|error| error!(Input, "{error}; skip_unknown leaves such ids out")),
            None => Err(error),
        })
    }

    pub fn join(&self, tokens: &[&str], out: &mut Vec<u8>) -> Result<()> {
        self.decoders.join(tokens, &self.vocab, out)
    }

    pub fn token_bytes(&self, id: u32, out: &mut Vec<u8>) -> Result<()> {
        self.decoders.token_bytes(id, &self.vocab, out)
    }
}
