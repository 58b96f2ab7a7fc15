//! BERT's WordPiece: from the left, always the longest token. A word that cannot be spelled to its
//! end is unknown as a whole.

use super::{ModelVocab, Sink};
use crate::base::error::Result;
use crate::base::limits::Work;
use crate::base::text::codes;
use crate::base::trie::Trie;
use crate::definition::model::WordPiece;

pub struct WordPieceEncoder {
    /// All tokens, by their whole names.
    word_starts: Trie,
    /// The tokens that continue a word, without their prefix: "es" for `##es`.
    continuations: Trie,
    unknown: u32,
    most_characters: usize,
}

impl WordPieceEncoder {
    #[inline(never)]
    pub fn new(model: WordPiece, vocab: &ModelVocab, work: &mut Work) -> Result<Self> {
        let mut trie = |prefix: &str| {
            let keys = vocab.found_tokens();
            let keys = keys.filter_map(|(id, name)| Some((name.strip_prefix(prefix)?, id)));
            Trie::metered(keys.map(|(name, id)| vocab.trie_entry(name, id)).collect(), work)
        };
        Ok(Self {
            word_starts: trie("")?,
            continuations: trie(&model.prefix)?,
            unknown: model.unknown,
            most_characters: model.most_characters as usize,
        })
    }

    pub fn encode(&self, word: &[u8], sink: &mut Sink) -> Result<()> {
        let is_long =
            word.len() > self.most_characters && codes(word).count() > self.most_characters;
        let (first_id, mut trie, mut at) = (sink.ids.len(), &self.word_starts, 0);
        while !is_long && at < word.len() {
            let mut longest = None;
            sink.work.spend(trie.prefixes(&word[at..], |len, value| {
                longest = sink.vocab.admitted(value).map(|id| (len, id)).or(longest);
            }))?;
            let Some((len, id)) = longest else { break };
            sink.push(id, at..at + len);
            (trie, at) = (&self.continuations, at + len);
        }
        if at < word.len() {
            sink.remove(first_id..sink.ids.len());
            sink.push(self.unknown, 0..word.len());
        }
        Ok(())
    }
}
