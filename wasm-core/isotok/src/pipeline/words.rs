//! The tuned loop for stages that work word by word, as in BERT, T5 and Llama 2. The text is cut
//! wherever that changes no id, and the cache answers most of the parts. Only the others go through
//! the steps and the model.

use super::added::Matcher;
use super::batch::{LONGEST_SHORT, MOST_JOINED};
use super::general;
use super::plan::Loop;
use crate::base::error::Result;
use crate::base::text::Text;
use crate::model::cache::Cache;
use crate::model::{Sink, one_by_one};
use crate::split::{BRACKETS, Cuts, Ends, Step};

pub struct Words {
    pub steps: Vec<Step>,
    /// The general loop, with no cache of its own.
    pub inner: Loop,
    /// The steps only rewrite spaces, and the model can read those itself.
    pub skips_steps: bool,
    pub cuts: Cuts,
    pub ends: Ends,
    pub cache: Cache,
    /// Short stretches of text, with a placeholder for each added token between them.
    pub joined: Vec<u8>,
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
                Loop::General(general)
                    if *skips_steps && words.iter().all(|word| id_in(word).is_none()) =>
                {
                    general.model.encode_block(words, ends, sink.vocab, out, &mut sink.work)
                }
                _ => one_by_one(words, ends, sink.vocab, out, &mut sink.work, |word, sink| {
                    let Some(id) = id_in(word) else {
                        let word = Text::new(word, word.len());
                        return general::encode(steps, inner, word, false, sink);
                    };
                    sink.ids.push(id);
                    Ok(())
                }),
            })?;
        }
        Ok(())
    }

    /// As `Matcher::split` with `encode`, without offsets. Gemma has an added token at each line's
    /// end, and the cache is only fast on many lines at a time.
    #[inline(never)]
    pub fn encode_with_tokens(
        &mut self,
        text: Text,
        matcher: &Matcher,
        parse_special: bool,
        sink: &mut Sink,
    ) -> Result<()> {
        let mut joined = std::mem::take(&mut self.joined);
        matcher.for_each(text, parse_special, None, sink, |stretch, token, sink| {
            let stretch = text.slice(stretch);
            let is_long = stretch.len() > LONGEST_SHORT;
            joined.extend(if is_long { &[] } else { stretch.bytes() });
            if is_long || token.is_none() || joined.len() > MOST_JOINED {
                self.encode(Text::padding(&mut joined), sink)?;
                joined.clear();
            }
            if is_long {
                self.encode(stretch, sink)?;
            }
            if let Some((_, id)) = token {
                joined.extend(placeholder(id));
            }
            Ok(())
        })?;
        self.joined = joined;
        Ok(())
    }
}

/// The id is written in continuation bytes, before which no text is cut.
fn placeholder(id: u32) -> [u8; 6] {
    let [a, b, c, d] = [18, 12, 6, 0].map(|shift| 0x80 | (id >> shift) as u8 & 0x3f);
    [BRACKETS[0], a, b, c, d, BRACKETS[1]]
}

fn id_in(word: &[u8]) -> Option<u32> {
    let digits = word.strip_prefix(&BRACKETS[..1])?.get(..4)?;
    Some(digits.iter().fold(0, |id, &digit| id << 6 | u32::from(digit & 0x3f)))
}
