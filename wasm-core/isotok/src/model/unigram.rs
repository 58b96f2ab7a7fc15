//! Unigram as `tokenizers` has it: of all ways to spell a piece in tokens, the one with the highest
//! sum of scores, added up in f64 from the piece's start. In a tie, the longer last token wins.

use std::ops::Range;

use super::{ModelVocab, Sink};
use crate::base::error::{Result, fail, quoted};
use crate::base::limits::Work;
use crate::base::text::{as_str, codes};
use crate::base::trie::Trie;
use crate::definition::model::Unigram;

/// An unknown character scores so much less than the rarest token.
const UNKNOWN_PENALTY: f64 = 10.0;

pub struct UnigramEncoder {
    trie: Trie,
    scores: std::sync::Arc<[f64]>,
    unknown: Option<u32>,
    unknown_score: f64,
    byte_tokens: Option<Box<[Option<u32>; 256]>>,
    /// For each length in bytes, the best path that spells so much of the piece.
    best: Vec<Path>,
    /// The id and start of each token on the best path, from the last token to the first.
    tokens: Vec<(u32, u32)>,
}

/// A way to spell the start of a piece.
#[derive(Clone, Copy, Default)]
struct Path {
    score: f64,
    last_id: u32,
    /// The last token's length in bytes, or 0 until a way is found.
    last_len: u32,
}

impl Path {
    fn is_worse_than(&self, score: f64) -> bool {
        self.last_len == 0 || score > self.score
    }
}

impl UnigramEncoder {
    #[inline(never)]
    pub fn new(model: Unigram, vocab: &ModelVocab, work: &mut Work) -> Result<Self> {
        let usable = vocab.found_tokens().filter(|it| model.scores[it.0 as usize].is_finite());
        let keys = usable.map(|(id, name)| vocab.trie_entry(name, id));
        let lowest = model.scores.iter().copied().fold(f64::INFINITY, f64::min);
        // llama.cpp subtracts in f32.
        let given = model.lowest_score.map(|it| f64::from(it - UNKNOWN_PENALTY as f32));
        Ok(Self {
            trie: Trie::metered(keys.collect(), work)?,
            scores: model.scores,
            unknown: model.unknown,
            unknown_score: given.unwrap_or(lowest - UNKNOWN_PENALTY),
            byte_tokens: model.byte_fallback.then(|| vocab.byte_tokens()),
            best: Vec::new(),
            tokens: Vec::new(),
        })
    }

    pub fn encode(&mut self, piece: &[u8], sink: &mut Sink) -> Result<()> {
        self.find_best(piece, sink.vocab, &mut sink.work)?;
        self.tokens.clear();
        let mut at = piece.len() as u32;
        while at > 0 {
            let Path { last_id, last_len, .. } = self.best[at as usize];
            at -= last_len;
            // Unknown characters in a row make one token.
            self.tokens.pop_if(|next| Some(last_id) == self.unknown && next.0 == last_id);
            self.tokens.push((last_id, at));
        }
        while let Some((id, start)) = self.tokens.pop() {
            let bytes = start as usize..self.tokens.last().map_or(piece.len(), |it| it.1 as usize);
            match Some(id) == self.unknown {
                true => self.push_unknown(id, piece, bytes, sink),
                false => sink.push(id, bytes),
            }
        }
        Ok(())
    }

    /// Fills `best` by Viterbi's algorithm: each token that starts at a character extends a path.
    fn find_best(&mut self, piece: &[u8], vocab: &ModelVocab, work: &mut Work) -> Result<()> {
        let Self { trie, scores, best, .. } = self;
        best.clear();
        best.resize(piece.len() + 1, Path::default());
        for (_, char) in codes(piece) {
            let (before, mut is_known) = (best[char.start].score, false);
            work.spend(trie.prefixes(&piece[char.start..], |len, value| {
                let Some(id) = vocab.admitted(value) else { return };
                let (score, path) = (scores[id as usize] + before, &mut best[char.start + len]);
                if path.is_worse_than(score) {
                    *path = Path { score, last_id: id, last_len: len as u32 };
                }
                is_known |= len == char.len();
            }))?;
            let score = self.unknown_score + before;
            if !is_known && best[char.end].is_worse_than(score) {
                let Some(last_id) = self.unknown else {
                    let char = quoted(as_str(&piece[char]));
                    fail!(Input, "no token spells {char}, and this vocabulary has no unk_id")
                };
                best[char.end] = Path { score, last_id, last_len: char.len() as u32 };
            }
        }
        Ok(())
    }

    /// For a run of unknown characters: a token that spells all of it, its byte tokens, or
    /// `unknown`.
    #[cold]
    fn push_unknown(&self, unknown: u32, piece: &[u8], bytes: Range<usize>, sink: &mut Sink) {
        let text = &piece[bytes.clone()];
        let in_bytes = || {
            let tokens = self.byte_tokens.as_ref()?;
            text.iter().map(|&byte| tokens[usize::from(byte)]).collect::<Option<Vec<_>>>()
        };
        if let Some(id) =
            sink.vocab.id_of_piece(as_str(text)).filter(|&id| self.scores[id as usize].is_finite())
        {
            sink.push(id, bytes);
        } else if let Some(ids) = in_bytes() {
            ids.into_iter().for_each(|id| sink.push(id, bytes.clone()));
        } else {
            sink.push_as(unknown, bytes, text);
        }
    }
}
