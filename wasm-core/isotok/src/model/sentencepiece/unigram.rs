//! Viterbi's search for the pieces with the best total score, rounding as SentencePiece does.

use std::hint::select_unpredictable;

use super::segmenter::Lexicon;
use crate::base::error::Result;
use crate::base::ids::Ids;
use crate::base::limits::Work;
use crate::base::text::{first_code, is_continuation};

/// SentencePiece sets a running score back to zero once its size passes this.
pub const RESET_AT: f32 = 100_000.0;
/// The most that one addition rounds a score below `RESET_AT`, with a little to spare.
const ROUNDING: f32 = 1.01 / 256.0;
const UNREACHED: u32 = u32::MAX;

/// The lead that rounding may overturn in a word whose scores reach the size `largest`. Two rival
/// ways each round once per character at most, both in a real text and when the word is alone.
#[inline]
pub fn doubt(characters: u32, largest: f32) -> f32 {
    2.0 * characters as f32 * (ROUNDING + (largest + 1.0) * f32::EPSILON)
}

/// The best way to spell the text up to a place: its total score, and its last piece.
#[derive(Clone, Copy)]
struct Node {
    score: f32,
    piece: u32,
}

#[derive(Default)]
pub struct Lattice {
    nodes: Vec<Node>,
    /// The score of the second best way to each place.
    runners_up: Vec<f32>,
}

impl Lattice {
    /// Appends the best pieces, given the score so far, and returns the score after them.
    pub fn solve(
        &mut self,
        lexicon: &Lexicon,
        text: &[u8],
        score: f32,
        out: &mut Ids,
        work: &mut Work,
    ) -> Result<f32> {
        self.fill::<false>(lexicon, text, score, work)?;
        self.walk_back(lexicon, out, |_| {});
        Ok(self.nodes[text.len()].score)
    }

    /// Appends the best pieces for a score of 0. Returns whether they also win from any other
    /// running score that is not reset on the way: each must lead its rival by more than rounding
    /// can change.
    pub fn solve_for_any_score(
        &mut self,
        lexicon: &Lexicon,
        text: &[u8],
        out: &mut Ids,
        work: &mut Work,
    ) -> Result<bool> {
        self.runners_up.clear();
        self.runners_up.resize(text.len() + 1, f32::NEG_INFINITY);
        self.fill::<true>(lexicon, text, 0.0, work)?;
        let characters = text.iter().filter(|&&byte| !is_continuation(byte)).count() as u32;
        let reached = self.nodes.iter().filter(|node| node.piece != UNREACHED);
        let largest =
            f32::from_bits(reached.map(|node| node.score.abs().to_bits()).fold(0, u32::max));
        let (doubt, mut is_certain) = (doubt(characters, largest), true);
        self.walk_back(lexicon, out, |at| {
            is_certain &= self.nodes[at].score - self.runners_up[at] > doubt
        });
        Ok(is_certain)
    }

    /// Finds the best way to each place, starting from `score`. With `RIVALS`, also `runners_up`.
    fn fill<const RIVALS: bool>(
        &mut self,
        lexicon: &Lexicon,
        text: &[u8],
        score: f32,
        work: &mut Work,
    ) -> Result<()> {
        self.nodes.clear();
        self.nodes.resize(text.len() + 1, Node { score: f32::NEG_INFINITY, piece: UNREACHED });
        self.nodes[0].score = score;
        let (mut at, mut frontier) = (0, 0);
        while at < text.len() {
            let mut here = self.nodes[at].score;
            if here.abs() > RESET_AT {
                work.spend(frontier - at)?;
                self.nodes[at..=frontier].iter_mut().for_each(|node| node.score -= here);
                here = 0.0;
            }
            let (char_len, mut is_known) = (first_code(&text[at..]).1, false);
            let mut offer = |len: usize, piece: u32| {
                let (node, score) =
                    (&mut self.nodes[at + len], here + lexicon.pieces[piece as usize].score);
                let wins = (node.piece == UNREACHED) | (score > node.score);
                // As bits, because a choice between floats becomes a branch.
                let [old, new] = [node.score, score].map(f32::to_bits);
                let winner = select_unpredictable(wins, new, old);
                node.piece = select_unpredictable(wins, piece, node.piece);
                node.score = f32::from_bits(winner);
                if RIVALS {
                    let (loser, second) = (old ^ new ^ winner, &mut self.runners_up[at + len]);
                    let is_closer = f32::from_bits(loser) > *second;
                    *second =
                        f32::from_bits(select_unpredictable(is_closer, loser, second.to_bits()));
                }
                frontier = frontier.max(at + len);
            };
            work.spend(lexicon.trie.prefixes(&text[at..], |len, piece| {
                is_known |= len == char_len;
                offer(len, piece);
            }))?;
            if !is_known {
                offer(char_len, lexicon.unknown(char_len));
            }
            at += char_len;
        }
        Ok(())
    }

    fn walk_back(&self, lexicon: &Lexicon, out: &mut Ids, mut visit: impl FnMut(usize)) {
        let (first, mut at) = (out.len(), self.nodes.len() - 1);
        while at > 0 {
            visit(at);
            out.push(self.nodes[at].piece);
            at -= lexicon.pieces[self.nodes[at].piece as usize].len as usize;
        }
        out.since(first).reverse();
    }
}
