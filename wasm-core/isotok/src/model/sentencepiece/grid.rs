//! Unigram's search on many new words at once, for the cache. It walks the trie from every place of
//! every word side by side, and notes the pieces in a grid, on which the search needs no branch.
//! `Lattice::solve_for_any_score` is its plain twin.

use std::hint::select_unpredictable;

use wide::f32x4;

use super::segmenter::Lexicon;
use super::unigram::doubt;
use crate::base::error::Result;
use crate::base::ids::Ids;
use crate::base::limits::Work;
use crate::base::text::is_continuation;
use crate::base::trie::{NO_VALUE, Walk};

/// The grid has room for pieces of so many bytes.
const LONGEST: usize = 16;
/// The places in the grid, which stays in the processor's first cache.
const PLACES: usize = 256;
/// It follows each word. No text holds this byte, so no walk passes it.
const GAP: u8 = 0xff;
const UNREACHED: f32 = f32::NEG_INFINITY;

pub struct Grid {
    /// The piece that each byte is alone, or else the unknown one.
    singles: [u32; 256],
    /// Where in the trie two bytes lead. Walks start there, past the nodes with the most children.
    nodes_of_pairs: Box<[[u32; 256]; 256]>,
    /// The words, each with its `GAP`.
    text: Vec<u8>,
    walks: Vec<Walk>,
    /// By the place at which they end, the pieces and their scores. That of `len` bytes is at
    /// `LONGEST - len`. No piece ends at place 0, so what is no piece is written there.
    pieces: Box<[[u32; LONGEST]; PLACES]>,
    scores: Box<[[f32; LONGEST]; PLACES]>,
    /// The best score up to each place of a word, which starts at `LONGEST`.
    best: Box<[f32; LONGEST + PLACES]>,
}

impl Grid {
    pub fn new(lexicon: &Lexicon) -> Self {
        let mut singles = [lexicon.unknown(1); 256];
        for (single, byte) in singles.iter_mut().zip(0..=u8::MAX) {
            lexicon.trie.prefixes(&[byte], |_, piece| *single = piece);
        }
        Self {
            singles,
            nodes_of_pairs: lexicon.trie.nodes_of_pairs(),
            text: Vec::new(),
            walks: Vec::new(),
            pieces: Box::new([[0; _]; _]),
            scores: Box::new([[0.0; _]; _]),
            best: Box::new([UNREACHED; _]),
        }
    }

    /// Finds the pieces in as many of `words` as fit, and returns how many do. The first must fit.
    #[inline(never)]
    pub fn fill(&mut self, lexicon: &Lexicon, words: &[&[u8]], work: &mut Work) -> Result<usize> {
        let Self { singles, nodes_of_pairs, text, walks, pieces, scores, .. } = self;
        let (pieces, scores, mut count) = (&mut **pieces, &mut **scores, 0);
        text.clear();
        while let Some(word) = words.get(count).filter(|word| text.len() + word.len() < PLACES) {
            text.extend(*word);
            text.push(GAP);
            count += 1;
        }
        walks.resize(text.len(), Walk::default());
        let (known, all, mut started, mut len) = (&lexicon.pieces[..], &mut walks[..], 0, 0);
        for (&[byte, next], end) in text.array_windows().zip(1..PLACES) {
            // A longer character is the unknown piece, unless a walk finds another.
            len = select_unpredictable(is_continuation(byte), len % 4 + 1, 1);
            let piece =
                select_unpredictable(len == 1, singles[usize::from(byte)], lexicon.unknown(len));
            let place = select_unpredictable(is_continuation(next), 0, end);
            scores[end] = [UNREACHED; LONGEST];
            scores[place][LONGEST - len] = known[piece as usize].score;
            pieces[place][LONGEST - len] = piece;
            let node = nodes_of_pairs[usize::from(byte)][usize::from(next)];
            all[started] = Walk { node, end: end as u32 + 1 };
            started += usize::from(node != 0);
        }
        walks.truncate(started);
        for column in (0..LONGEST - 1).rev() {
            work.spend(walks.len())?;
            lexicon.trie.step(text, walks, |end, value| {
                let (place, piece) = select_unpredictable(value == NO_VALUE, (0, 0), (end, value));
                pieces[place % PLACES][column] = piece;
                scores[place % PLACES][column] = known[piece as usize].score;
            });
        }
        Ok(count)
    }

    /// Whether the word at these places may have a piece that is too long for the grid.
    #[inline]
    pub fn overflows(&self, start: usize, word: &[u8]) -> bool {
        let after = self.walks.partition_point(|walk| walk.end as usize <= start);
        self.walks.get(after).is_some_and(|walk| walk.end as usize <= start + word.len())
    }

    /// As `Lattice::solve_for_any_score`, for the word that was put at `start`. The next word starts
    /// one place after its end.
    #[inline(never)]
    pub fn solve(&mut self, start: usize, word: &[u8], out: &mut Ids) -> bool {
        let fours = |numbers: &[f32; LONGEST]| bytemuck::cast::<_, [f32x4; 4]>(*numbers);
        let best = &mut *self.best;
        best[LONGEST] = 0.0;
        let mut before = fours(best[1..].first_chunk().expect("there is room"));
        let (mut largest, mut characters) = (0, 0);
        for (end, &byte) in (1..PLACES).zip(word) {
            let scores = fours(&self.scores[(start + end) % PLACES]);
            let [a, b, c, d] = [0, 1, 2, 3].map(|at| before[at] + scores[at]);
            let four = a.fast_max(b).fast_max(c).fast_max(d);
            let two = four.fast_max(turned::<2, 3, 0, 1>(four));
            let one = two.fast_max(turned::<1, 0, 3, 2>(two));
            // Reading `best` again would wait for the write before it.
            let [a, b, c, d] = before;
            before = [shifted(a, b), shifted(b, c), shifted(c, d), shifted(d, one)];
            best[LONGEST + end] = one.to_array()[0];
            let size = best[LONGEST + end].abs().to_bits();
            largest = largest.max(select_unpredictable(size == f32::INFINITY.to_bits(), 0, size));
            characters += u32::from(!is_continuation(byte));
        }
        let doubt = f32x4::splat(doubt(characters, f32::from_bits(largest)));
        let (first, mut end) = (out.len(), word.len() % PLACES);
        while end > 0 {
            let (place, total) = ((start + end) % PLACES, f32x4::splat(best[LONGEST + end]));
            let [before, scores] =
                [best[end..].first_chunk().expect("room"), &self.scores[place]].map(fours);
            let is_close = |at: usize| {
                (total - (before[at] + scores[at])).simd_le(doubt).to_bitmask() << (4 * at)
            };
            let close = is_close(0) | is_close(1) | is_close(2) | is_close(3);
            if !close.is_power_of_two() {
                return false;
            }
            let column = close.trailing_zeros() as usize % LONGEST;
            out.push(self.pieces[place][column]);
            end -= LONGEST - column;
        }
        out.since(first).reverse();
        true
    }
}

#[inline(always)]
fn turned<const A: usize, const B: usize, const C: usize, const D: usize>(four: f32x4) -> f32x4 {
    let four = four.to_array();
    [four[A], four[B], four[C], four[D]].into()
}

/// The last three numbers of `four`, and the first of `next`.
#[inline(always)]
fn shifted(four: f32x4, next: f32x4) -> f32x4 {
    let ([_, b, c, d], [e, ..]) = (four.to_array(), next.to_array());
    [b, c, d, e].into()
}

#[cfg(test)]
mod tests {
    use super::super::segmenter::ScoredPiece;
    use super::super::unigram::Lattice;
    use super::*;
    use crate::base::trie::Trie;
    use crate::definition::sentencepiece::PieceKind;

    #[test]
    fn the_grid_solves_a_word_as_the_lattice_does() {
        let (mut random, work) = (fastrand::Rng::with_seed(9), &mut Work::paid());
        let (mut lattice, mut outcomes) = (Lattice::default(), [0; 3]);
        let wide = Vec::from_iter('0'..='z');
        for round in 0..600 {
            let letters =
                if round % 4 == 0 { &wide[..] } else { &['a', 'a', 'b', 'é', '中', '😀'] };
            let mut word = |longest| -> String {
                (0..random.usize(1..longest))
                    .map(|_| letters[random.usize(..letters.len())])
                    .collect()
            };
            let mut names = Vec::from_iter((0..300).map(|_| word(7)));
            names.extend(wide.iter().filter(|_| round % 4 == 0).map(|letter| format!("a{letter}")));
            let words = Vec::from_iter((0..40).map(|at| word(4) + &names[at] + &word(5)));
            let lens = names.iter().map(String::len).chain(1..=4);
            let score = |(at, len): (usize, usize)| ScoredPiece {
                score: if at < names.len() { -(random.u8(1..60) as f32) / 7.0 } else { -19.0 },
                len: len as u32,
            };
            let lexicon = Lexicon {
                pieces: lens.enumerate().map(score).collect(),
                kinds: vec![PieceKind::Normal; names.len()],
                trie: Trie::new(names.iter().map(String::as_bytes).zip(0..).collect()),
            };
            let mut grid = Grid::new(&lexicon);
            let (words, mut start) = (Vec::from_iter(words.iter().map(String::as_bytes)), 0);
            for word in &words[..grid.fill(&lexicon, &words, work).unwrap()] {
                let (mut found, mut expected) = (Ids::default(), Ids::default());
                let is_certain = lattice.solve_for_any_score(&lexicon, word, &mut expected, work);
                if grid.overflows(start, word) {
                    outcomes[2] += 1;
                } else {
                    assert_eq!(Ok(grid.solve(start, word, &mut found)), is_certain);
                    assert!(is_certain == Ok(false) || *found == *expected);
                    outcomes[usize::from(is_certain == Ok(true))] += 1;
                }
                start += word.len() + 1;
            }
        }
        assert!(outcomes.iter().all(|&count| count > 50), "{outcomes:?}");
    }
}
