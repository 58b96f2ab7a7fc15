//! A `.model` file, as sentencepiece 0.2.3 runs it: normalize the text by the file's own rules,
//! segment it into pieces, and turn those into ids. Here a piece is an entry of the file.

mod bpe;
mod grid;
mod id_map;
mod segmenter;
mod unigram;

use super::{ModelVocab, Sink, is_one_character};
use crate::base::error::Result;
use crate::base::ids::Ids;
use crate::base::limits::Work;
use crate::base::seed::Seed;
use crate::base::spans::Span;
use crate::base::text::Text;
use crate::base::trie::Trie;
use crate::base::unicode::is_python_digit;
use crate::definition::added::AddedToken;
use crate::definition::sentencepiece::{ModelFile, PieceKind, SPACE, SentencePiece};
use crate::normalize::Output;
use crate::normalize::sentencepiece::SentencePieceNormalizer;
use id_map::IdMap;
use segmenter::Segmenter;

pub struct SentencePieceEncoder {
    normalizer: SentencePieceNormalizer,
    segmenter: Segmenter,
    id_map: IdMap,
    /// The definition's `anchor`, with the number of ids that it takes.
    anchor: Option<(String, usize)>,
    normalized: Output,
    pieces: Ids,
}

/// The pieces' kinds, changed so that no text gives a special token. Gemma's `<start_of_turn>`, for
/// one, is a user-defined piece, which SentencePiece finds anywhere.
fn kinds_without_special(file: &ModelFile, ids: &[u32], vocab: &ModelVocab) -> Vec<PieceKind> {
    let mut kinds = file.kinds.clone();
    for (piece, name) in file.pieces.iter() {
        let (kind, id) = (&mut kinds[piece as usize], ids[piece as usize]);
        // A piece that a `vocab.json` lacks has the unknown token's id, and another name.
        if vocab.is_special(id) && vocab.name(id) == Some(name) && !is_one_character(name) {
            *kind = match *kind {
                // BPE may merge its way through an unused piece, but never ends with one.
                PieceKind::Normal if file.is_bpe => PieceKind::Unused,
                PieceKind::Normal | PieceKind::UserDefined => PieceKind::Control,
                other => other,
            };
        }
    }
    kinds
}

impl SentencePieceEncoder {
    /// With `by_words`, each word goes through a cache, unless some piece spans two words.
    #[inline(never)]
    pub fn new(
        model: SentencePiece,
        vocab: &ModelVocab,
        added: &[AddedToken],
        by_words: bool,
        seed: &mut Seed,
        work: &mut Work,
    ) -> Result<Self> {
        let (file, ids) = (&*model.file, model.all_ids(vocab, added));
        let kinds = kinds_without_special(file, &ids, vocab);
        let user_defined =
            file.pieces.iter().filter(|(id, _)| kinds[*id as usize] == PieceKind::UserDefined);
        let user_defined =
            Trie::new(user_defined.map(|(id, name)| (name.as_bytes(), id)).collect());
        let normalizer =
            SentencePieceNormalizer::new(&file.normalizer, user_defined, *vocab.limits());
        let mut this = Self {
            segmenter: Segmenter::new(file, kinds, &normalizer, by_words, seed, work)?,
            normalizer,
            id_map: IdMap::new(&model, &ids),
            anchor: None,
            normalized: Output::default(),
            pieces: Ids::default(),
        };
        if model.splits_commas {
            this.split_commas_from_digits(file, vocab, work)?;
        }
        if let Some(anchor) = model.anchor {
            let count = this.ids_of(&anchor, vocab, work)?.len();
            this.anchor = Some((anchor, count));
        }
        Ok(this)
    }

    fn ids_of(&mut self, text: &str, vocab: &ModelVocab, work: &mut Work) -> Result<Vec<u32>> {
        let mut ids = Ids::default();
        let mut sink = Sink::new(&mut ids, vocab, work.clone());
        self.encode_unanchored(text.as_bytes(), &mut sink)?;
        *work = sink.work;
        Ok(ids.to_vec())
    }

    /// Albert and XLNet encode a piece such as "▁9," again, without its comma.
    fn split_commas_from_digits(
        &mut self,
        file: &ModelFile,
        vocab: &ModelVocab,
        work: &mut Work,
    ) -> Result<()> {
        let (id_of, unknown) = (|name| vocab.id(name), self.id_map.unknown);
        let mut replaced = Vec::new();
        for (piece, name) in file.pieces.iter() {
            let number = name.strip_suffix(',').filter(|rest| rest.ends_with(is_python_digit));
            let Some(number) = number else { continue };
            let mut ids = self.ids_of(&number.replace(SPACE, ""), vocab, work)?;
            let first = ids.first().and_then(|&id| vocab.name(id)?.strip_prefix(SPACE));
            if let Some(rest) = first.filter(|_| !name.starts_with(SPACE)) {
                ids.splice(..1, (!rest.is_empty()).then(|| id_of(rest).unwrap_or(unknown)));
            }
            ids.push(id_of(",").unwrap_or(unknown));
            replaced.push((piece, ids));
        }
        replaced.into_iter().for_each(|(piece, ids)| self.id_map.replace(piece, ids));
        Ok(())
    }

    /// Call it before pushing a special token. With `legacy` off, transformers puts `▁` in front of
    /// the whole text, and drops it if it stands alone before such a token, as in the text "</s>".
    pub fn before_special(&self, sink: &mut Sink) {
        if let [only] = sink.ids[sink.first_id..]
            && self.anchor.is_some()
            && sink.vocab.id("▁") == Some(only)
        {
            sink.remove(sink.first_id..sink.first_id + 1);
        }
    }

    pub fn is_bpe(&self) -> bool {
        self.segmenter.is_bpe
    }

    pub fn unknown(&self) -> u32 {
        self.id_map.unknown
    }

    /// A text as the model sees it.
    pub fn normalize(&mut self, text: &[u8], work: &mut Work) -> Result<String> {
        self.normalizer.run(text, false, &mut self.normalized, work)?;
        Ok(self.normalizer.spell(&self.normalized.bytes))
    }

    /// Whether neither the rules nor a piece reach across a space.
    pub fn keeps_words_apart(&self) -> bool {
        self.anchor.is_none()
            && self.segmenter.keeps_words_apart()
            && self.normalizer.keeps_spaces()
    }

    /// Whether a huge text may be divided before `space`. If so, returns how many bytes the second
    /// half skips: the space, if the normalizer puts a dummy one in front anyway.
    pub fn safe_boundary(&self, [before, space, after]: [char; 3]) -> Option<usize> {
        let is_solid = |char| self.normalizer.is_solid(char);
        (space == ' ' && is_solid(before) && is_solid(after))
            .then_some(self.normalizer.spaces.add_dummy.into())
    }

    pub fn encode(&mut self, text: &[u8], sink: &mut Sink) -> Result<()> {
        let has_space = text.starts_with(b" ") || text.starts_with("▁".as_bytes());
        let Some((anchor, count)) = self.anchor.as_ref().filter(|_| has_space) else {
            return self.encode_unanchored(text, sink);
        };
        let (first, count, len) = (sink.ids.len(), *count, anchor.len() as u32);
        let anchored = [anchor.as_bytes(), text].concat();
        let unshift = |span: Span| span.map(|at| at.saturating_sub(len));
        sink.mapped(unshift, 0, |sink| self.encode_unanchored(&anchored, sink))?;
        if sink.ids.len() >= first + count {
            sink.remove(first..first + count);
        }
        Ok(())
    }

    fn encode_unanchored(&mut self, text: &[u8], sink: &mut Sink) -> Result<()> {
        let Self { normalizer, segmenter, id_map, normalized, pieces, .. } = self;
        normalizer.run(text, sink.is_traced(), normalized, &mut sink.work)?;
        let text = Text::padding(&mut normalized.bytes);
        pieces.truncate(0);
        segmenter.segment(text, pieces, &mut sink.work)?;
        if id_map.is_plain() && !sink.is_traced() {
            id_map.push_plain_ids(pieces, sink.ids);
        } else {
            sink.rewritten(&normalized.origins, |sink| {
                id_map.push_ids(text.bytes(), pieces, &segmenter.lexicon, normalizer, sink)
            });
        }
        Ok(())
    }
}
