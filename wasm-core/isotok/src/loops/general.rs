//! The end of the general loop: any model, piece by piece. With `steps.rs` it runs any list of
//! stages, and is the plain twin of every tuned loop.

use crate::base::error::Result;
use crate::base::text::Text;
use crate::model::cache::Cache;
use crate::model::{ModelEncoder, Sink};
use crate::split::Ends;

pub struct General {
    pub model: ModelEncoder,
    pub block: Option<Block>,
}

/// Pieces wait here, end to end, until there are enough for the cache to be fast.
pub struct Block {
    bytes: Vec<u8>,
    ends: Ends,
    pub cache: Cache,
}

impl Block {
    pub fn new(cache: Cache) -> Self {
        Self { bytes: Vec::new(), ends: Ends::default(), cache }
    }
}

impl General {
    #[inline]
    pub fn push(&mut self, piece: Text, sink: &mut Sink) -> Result<()> {
        let Some(Block { bytes, ends, .. }) = self.block.as_mut().filter(|_| !sink.is_traced())
        else {
            return self.encode_alone(piece.bytes(), sink);
        };
        let end = bytes.len() + piece.len();
        match piece.len() {
            // Copying 16 bytes is one vector move, where a varying size is a call.
            ..=16 => bytes.extend(piece.load::<16>(0)),
            _ => bytes.extend(piece.bytes()),
        }
        bytes.truncate(end);
        ends.push(end);
        if ends.is_full() { self.flush(sink) } else { Ok(()) }
    }

    fn encode_alone(&mut self, piece: &[u8], sink: &mut Sink) -> Result<()> {
        let first = sink.ids.len();
        self.model.encode(piece, sink)?;
        if sink.is_traced() && matches!(self.model, ModelEncoder::SentencePiece(_)) {
            // SentencePiece takes a whole text, so for `word_ids` each `▁` starts a word.
            for place in first + 1..sink.ids.len() {
                if sink.vocab.name(sink.ids[place]).is_some_and(|name| name.starts_with('▁')) {
                    sink.end_word_at(place);
                }
            }
        }
        sink.end_word();
        Ok(())
    }

    pub fn flush(&mut self, sink: &mut Sink) -> Result<()> {
        let Some(Block { bytes, ends, cache }) = self.block.as_mut().filter(|it| it.ends.count > 0)
        else {
            return Ok(());
        };
        let result =
            cache.encode::<false>(Text::padding(bytes), ends, sink.ids, |new, ends, out| {
                self.model.encode_misses(new, ends, sink.vocab, out, &mut sink.work)
            });
        bytes.clear();
        ends.restart(0);
        result
    }
}
