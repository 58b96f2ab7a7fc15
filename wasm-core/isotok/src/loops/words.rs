//! The tuned loop for stages that work word by word, as in BERT, T5 and Llama 2. The text is cut
//! wherever that changes no id, and the cache answers most of the parts. Only the others go through
//! the steps and the model.

use super::{Encoder, LONGEST_SHORT, MOST_JOINED, ModelLoop};
use crate::base::error::Result;
use crate::base::text::Text;
use crate::model::cache::Cache;
use crate::model::{Sink, one_by_one};
use crate::split::{BRACKETS, Cuts, Ends};

pub struct Words {
    /// The general loop for one word, with no cache of its own.
    pub inner: Encoder,
    /// The steps of `inner` only replace spaces, which the model can do itself. So it may skip
    /// them.
    pub skips_steps: bool,
    pub cuts: Cuts,
    pub ends: Ends,
    pub cache: Cache,
    /// Short stretches of text, with a placeholder for each added token between them.
    pub joined: Vec<u8>,
}

impl Words {
    #[inline(never)]
    fn encode(&mut self, text: Text, sink: &mut Sink) -> Result<()> {
        if sink.is_traced() {
            return self.inner.encode(text, false, sink);
        }
        let mut at = 0;
        while at < text.len() {
            at = self.ends.split_at(&self.cuts, text, at);
            let Self { inner, skips_steps, ends, cache, .. } = self;
            cache.encode::<false>(text, ends, sink.ids, |words, ends, out| {
                match &mut inner.model_loop {
                    ModelLoop::General(general)
                        if *skips_steps && words.iter().all(|word| id_in(word).is_none()) =>
                    {
                        general.model.encode_misses(words, ends, sink.vocab, out, &mut sink.work)
                    }
                    _ => one_by_one(words, ends, sink.vocab, out, &mut sink.work, |word, sink| {
                        let Some(id) = id_in(word) else {
                            let word = Text::new(word, word.len());
                            return inner.encode(word, false, sink);
                        };
                        sink.ids.push(id);
                        Ok(())
                    }),
                }
            })?;
        }
        Ok(())
    }

    /// Gemma has an added token at each line's end, and the cache is only fast on many lines at a
    /// time. So where no offsets are wanted, tokens and the lines after them wait in `joined`.
    #[inline]
    pub fn takes_tokens(&self, sink: &Sink) -> bool {
        self.skips_steps && !sink.is_traced()
    }

    #[inline]
    pub fn push_token(&mut self, id: u32, sink: &mut Sink) -> Result<()> {
        self.joined.extend(placeholder(id));
        if self.joined.len() > MOST_JOINED { self.flush(sink) } else { Ok(()) }
    }

    #[inline]
    pub fn push(&mut self, text: Text, sink: &mut Sink) -> Result<()> {
        if self.joined.last() == Some(&BRACKETS[1]) && text.len() <= LONGEST_SHORT {
            self.joined.extend(text.bytes());
            return Ok(());
        }
        self.flush(sink)?;
        self.encode(text, sink)
    }

    #[inline]
    pub fn flush(&mut self, sink: &mut Sink) -> Result<()> {
        if self.joined.is_empty() {
            return Ok(());
        }
        let mut joined = std::mem::take(&mut self.joined);
        let encoded = self.encode(Text::padding(&mut joined), sink);
        joined.clear();
        self.joined = joined;
        encoded
    }
}

/// Stands for an added token in `joined`. The id is written in continuation bytes, before which no
/// text is cut.
fn placeholder(id: u32) -> [u8; 6] {
    let [a, b, c, d] = [18, 12, 6, 0].map(|shift| 0x80 | (id >> shift) as u8 & 0x3f);
    [BRACKETS[0], a, b, c, d, BRACKETS[1]]
}

fn id_in(word: &[u8]) -> Option<u32> {
    let digits = word.strip_prefix(&BRACKETS[..1])?.get(..4)?;
    Some(digits.iter().fold(0, |id, &digit| id << 6 | u32::from(digit & 0x3f)))
}
