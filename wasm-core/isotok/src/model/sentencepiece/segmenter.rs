//! Segments a normalized text into the model's pieces, word by word where no piece spans two words.
//!
//! Unigram keeps one running f32 score for the whole text, so how a near-tie rounds depends on all
//! that came before. The cache therefore holds a word's pieces only if no rounding can change them.
//! The scores of cached words are still added up, and each other word is solved from that sum.

use wide::u32x8;

use super::grid::Grid;
use super::{bpe, unigram};
use crate::base::error::Result;
use crate::base::ids::Ids;
use crate::base::limits::{ID_BITS, Work};
use crate::base::seed::Seed;
use crate::base::text::Text;
use crate::base::trie::Trie;
use crate::definition::sentencepiece::{ModelFile, PieceKind};
use crate::model::cache::Cache;
use crate::normalize::sentencepiece::SentencePieceNormalizer;
use crate::split::Ends;

/// In the cache, this bit marks the first piece of a word.
const WORD_START: u32 = 1 << ID_BITS;
/// In the cache, stands for a word that is long or has a near-tie, and must be solved each time.
const DOUBTFUL: u32 = WORD_START | (WORD_START - 1);
const LONGEST_CACHED: usize = 64;

#[derive(Clone, Copy)]
pub struct ScoredPiece {
    pub score: f32,
    /// In bytes of normalized text.
    pub len: u32,
}

/// The pieces that text can be cut into. After the model's own come four that stand for an unknown
/// character of one to four bytes.
pub struct Lexicon {
    pub pieces: Vec<ScoredPiece>,
    pub kinds: Vec<PieceKind>,
    pub trie: Trie,
}

impl Lexicon {
    #[inline]
    pub fn unknown(&self, len: usize) -> u32 {
        (self.kinds.len() + len - 1) as u32
    }
}

pub struct Segmenter {
    pub lexicon: Lexicon,
    pub is_bpe: bool,
    /// No piece spans two words, so the text goes through the cache word by word.
    splits_at_spaces: bool,
    /// No piece joins a letter to other ASCII, so "end." can be cached as "end" and ".".
    splits_at_letters: bool,
    /// While the running score is nearer to 0 than this, no cached word can take it to `RESET_AT`.
    trusted_score: f32,
    /// As `trusted_score`, with room for the eight pieces that `replay_eights` takes at once.
    far_from_reset: f32,
    lattice: unigram::Lattice,
    grid: Grid,
    ends: Ends,
    cache: Cache,
    cached: Ids,
}

impl Segmenter {
    /// Without `by_words`, each text is solved whole. `kinds` take the place of the file's own.
    pub fn new(
        file: &ModelFile,
        kinds: Vec<PieceKind>,
        normalizer: &SentencePieceNormalizer,
        by_words: bool,
        seed: &mut Seed,
        work: &mut Work,
    ) -> Result<Self> {
        use PieceKind::{Normal, Unused, UserDefined};
        let (mut spelled, mut pieces, mut lowest) = (String::new(), Vec::new(), f32::MAX);
        for ((_, name), (&kind, &score)) in file.pieces.iter().zip(kinds.iter().zip(&file.scores)) {
            let start = spelled.len();
            if matches!(kind, Normal | UserDefined) || (file.is_bpe && kind == Unused) {
                normalizer.unspell(name, &mut spelled);
            }
            lowest = if kind == Normal { lowest.min(score) } else { lowest };
            // Unigram's scores are log-probabilities. A user-defined piece gets one above them all.
            let is_favoured = kind == UserDefined && !file.is_bpe;
            let score = if is_favoured { (0.1 * (name.len() - 1) as f64) as f32 } else { score };
            pieces.push(ScoredPiece { score, len: (spelled.len() - start) as u32 });
        }
        work.spend(spelled.len().saturating_mul(4))?;
        let (mut rest, mut keys) = (spelled.as_bytes(), Vec::new());
        for (piece, id) in pieces.iter().zip(0..).filter(|(piece, _)| piece.len > 0) {
            keys.extend(rest.split_off(..piece.len as usize).map(|key| (key, id)));
        }
        pieces.extend((1..=4).map(|len| ScoredPiece { score: lowest - 10.0, len }));
        let largest = pieces.iter().fold(0.0, |largest, piece| piece.score.abs().max(largest));
        let starts_word = |two: &[u8]| two[0] != b' ' && two[1] == b' ';
        // BPE splits an unused piece as the text last spelled it, so words would not be
        // independent.
        let splits_at_spaces = by_words
            && !keys
                .iter()
                .filter(|(key, _)| key.len() > 1)
                .any(|&(key, id)| key.windows(2).any(starts_word) || kinds[id as usize] == Unused);
        let is_edge = |two: &[u8]| {
            two.is_ascii()
                && two[0] != b' '
                && two[0].is_ascii_alphabetic() != two[1].is_ascii_alphabetic()
        };
        let splits_at_letters = !keys.iter().any(|(key, _)| key.windows(2).any(is_edge));
        let lexicon = Lexicon { pieces, kinds, trie: Trie::new(keys) };
        Ok(Self {
            grid: Grid::new(&lexicon),
            lexicon,
            is_bpe: file.is_bpe,
            splits_at_spaces,
            splits_at_letters,
            trusted_score: unigram::RESET_AT - (LONGEST_CACHED + 1) as f32 * largest,
            far_from_reset: unigram::RESET_AT - (LONGEST_CACHED + 10) as f32 * largest,
            lattice: unigram::Lattice::default(),
            ends: Ends::default(),
            cache: Cache::new(seed),
            cached: Ids::default(),
        })
    }

    /// Whether neither a piece nor a run of unknown characters reaches from one word into the next.
    pub fn keeps_words_apart(&self) -> bool {
        let mut knows_space = false;
        self.lexicon.trie.prefixes(b" ", |_, _| knows_space = true);
        self.splits_at_spaces && knows_space
    }

    /// Appends the pieces of `text`, which is padded.
    pub fn segment(&mut self, text: Text, out: &mut Ids, work: &mut Work) -> Result<()> {
        let Self { lexicon, lattice, is_bpe, .. } = self;
        if !self.splits_at_spaces {
            return match is_bpe {
                true => bpe::segment(lexicon, text.bytes(), out, work),
                false => lattice.solve(lexicon, text.bytes(), 0.0, out, work).map(drop),
            };
        }
        let (mut at, mut score) = (0, 0.0);
        while at < text.len() {
            at = self.ends.split_words(text, at, self.splits_at_letters);
            let Self { lexicon, lattice, grid, is_bpe, cached, .. } = self;
            cached.truncate(0);
            let into = if *is_bpe { &mut *out } else { cached };
            self.cache.encode::<false>(text, &self.ends, into, |words, ends, out| {
                if !*is_bpe {
                    return solve_for_cache(lexicon, lattice, grid, words, ends, out, work);
                }
                for (word, end) in words.iter().zip(ends) {
                    bpe::segment(lexicon, word, out, work)?;
                    *end = out.len();
                }
                Ok(())
            })?;
            score = self.replay(text.bytes(), score, out, work)?;
        }
        Ok(())
    }

    /// Copies the cached pieces to `out` while it adds up their scores, and returns the new sum. A
    /// word that is doubtful, or that may reset the score, is solved from the sum so far.
    #[inline(never)]
    fn replay(
        &mut self,
        text: &[u8],
        mut score: f32,
        out: &mut Ids,
        work: &mut Work,
    ) -> Result<f32> {
        let (cached, mut done) = (&self.cached[..], 0);
        while done < cached.len() {
            done += self.replay_eights(&cached[done..], &mut score, out);
            let stop = cached.len().min(done + 8);
            while done < stop {
                let entry = cached[done];
                if entry == DOUBTFUL || (entry >= WORD_START && score.abs() >= self.trusted_score) {
                    let word = self.cache.piece_at(done, self.ends.count);
                    let bytes = &text[self.ends.piece(word)];
                    score = self.lattice.solve(&self.lexicon, bytes, score, out, work)?;
                    done = self.cache.ids_before(word + 1) as usize;
                } else {
                    out.push(entry % WORD_START);
                    score += self.lexicon.pieces[(entry % WORD_START) as usize].score;
                    done += 1;
                }
            }
        }
        Ok(score)
    }

    /// The fast part of `replay`: copies eight pieces at a time while it can, and returns how many.
    #[inline(never)]
    fn replay_eights(&self, cached: &[u32], running: &mut f32, out: &mut Ids) -> usize {
        let (mut score, mut done, pieces) = (*running, 0, &self.lexicon.pieces[..]);
        let slots = out.room(cached.len()).as_chunks_mut::<8>().0;
        for (&eight, slots) in cached.as_chunks::<8>().0.iter().zip(slots) {
            let entries = u32x8::from(eight);
            if entries.simd_eq(u32x8::splat(DOUBTFUL)).any() || score.abs() >= self.far_from_reset {
                break;
            }
            eight.iter().for_each(|entry| score += pieces[(entry % WORD_START) as usize].score);
            *slots = (entries & u32x8::splat(WORD_START - 1)).to_array();
            done += 8;
        }
        out.advance(done);
        *running = score;
        done
    }
}

/// Appends what the cache keeps for each word: its pieces, or else `DOUBTFUL`.
fn solve_for_cache(
    lexicon: &Lexicon,
    lattice: &mut unigram::Lattice,
    grid: &mut Grid,
    words: &mut [&[u8]],
    ends: &mut [usize],
    out: &mut Ids,
    work: &mut Work,
) -> Result<()> {
    words.iter_mut().filter(|word| word.len() > LONGEST_CACHED).for_each(|word| *word = &[]);
    let (mut in_grid, mut start) = (0, 0);
    for (nth, (word, end)) in words.iter().zip(ends).enumerate() {
        if nth == in_grid {
            (in_grid, start) = (nth + grid.fill(lexicon, &words[nth..], work)?, 0);
        }
        let first = out.len();
        let is_certain = match word {
            [] => false,
            _ if grid.overflows(start, word) => {
                lattice.solve_for_any_score(lexicon, word, out, work)?
            }
            _ => grid.solve(start, word, out),
        };
        if is_certain {
            out.since(first)[0] |= WORD_START;
        } else {
            out.truncate(first);
            out.push(DOUBTFUL);
        }
        (*end, start) = (out.len(), start + word.len() + 1);
    }
    Ok(())
}
