//! SentencePiece's BPE: from characters, keep joining the two neighbours that spell the piece with
//! the best score, the leftmost of equals.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use super::segmenter::Lexicon;
use crate::base::error::Result;
use crate::base::ids::Ids;
use crate::base::limits::Work;
use crate::base::text::first_code;
use crate::definition::sentencepiece::PieceKind;

/// Where merging ends in an unused piece, that is split back into its two sides, up to this depth.
const DEEPEST: usize = 100;

/// The symbol that starts at a byte of the text. Its length is 0 if none starts there.
#[derive(Clone, Copy, Default)]
struct Symbol {
    len: u16,
    len_before: u16,
    /// It is a user-defined piece, which never merges.
    is_frozen: bool,
}

struct PairMerger<'a> {
    lexicon: &'a Lexicon,
    text: &'a [u8],
    symbols: Vec<Symbol>,
    /// The score, place and length of each pair. Stale ones are skipped when they come up.
    agenda: BinaryHeap<(i32, Reverse<u32>, u16)>,
    /// Where to split each unused piece: the left side's length in the last pair that spelled it.
    left_lens: BTreeMap<u32, usize>,
}

impl PairMerger<'_> {
    fn find(&self, at: usize, len: usize) -> Option<u32> {
        let mut found = None;
        let (trie, text) = (&self.lexicon.trie, &self.text[at..at + len]);
        trie.prefixes(text, |end, piece| found = (end == len).then_some(piece));
        found
    }

    /// The length of the pair that starts at `at`, if it may be joined.
    fn pair_len(&self, at: usize) -> Option<u16> {
        let left = self.symbols[at];
        let right = self.symbols.get(at + usize::from(left.len))?;
        (left.len > 0 && !left.is_frozen && !right.is_frozen).then(|| left.len + right.len)
    }

    fn consider(&mut self, at: usize, work: &mut Work) -> Result<()> {
        let Some(len) = self.pair_len(at) else { return Ok(()) };
        if let Some(piece) = self.find(at, len.into()) {
            // An integer that sorts as `f32::total_cmp` sorts the score.
            let bits = self.lexicon.pieces[piece as usize].score.to_bits() as i32;
            let order = if bits < 0 { bits ^ i32::MAX } else { bits };
            self.agenda.push((order, Reverse(at as u32), len));
            if self.lexicon.kinds[piece as usize] == PieceKind::Unused {
                self.left_lens.insert(piece, self.symbols[at].len.into());
            }
        }
        work.spend(usize::from(len) + 16)
    }

    fn write(&self, out: &mut Ids) {
        let mut pending = Vec::new();
        for (at, symbol) in self.symbols.iter().enumerate().filter(|(_, symbol)| symbol.len > 0) {
            pending.push((at, usize::from(symbol.len), 0));
            while let Some((at, len, depth)) = pending.pop() {
                let piece = self.find(at, len);
                let is_used = |&piece: &u32| {
                    depth > DEEPEST || self.lexicon.kinds[piece as usize] != PieceKind::Unused
                };
                match (piece.filter(is_used), piece.and_then(|piece| self.left_lens.get(&piece))) {
                    (Some(piece), _) => out.push(piece),
                    (None, Some(&left)) => {
                        pending.extend([(at + left, len - left, depth + 1), (at, left, depth + 1)])
                    }
                    (None, None) => out.push(self.lexicon.unknown(len)),
                }
            }
        }
    }
}

pub fn segment(lexicon: &Lexicon, text: &[u8], out: &mut Ids, work: &mut Work) -> Result<()> {
    let symbols = vec![Symbol::default(); text.len()];
    let mut merger = PairMerger {
        lexicon,
        text,
        symbols,
        agenda: BinaryHeap::new(),
        left_lens: BTreeMap::new(),
    };
    let (mut at, mut len_before) = (0, 0);
    while at < text.len() {
        let mut symbol =
            Symbol { len: first_code(&text[at..]).1 as u16, len_before, is_frozen: false };
        work.spend(lexicon.trie.prefixes(&text[at..], |len, piece| {
            if lexicon.kinds[piece as usize] == PieceKind::UserDefined {
                (symbol.len, symbol.is_frozen) = (len as u16, true);
            }
        }))?;
        merger.symbols[at] = symbol;
        if at > 0 {
            merger.consider(at - usize::from(len_before), work)?;
        }
        (at, len_before) = (at + usize::from(symbol.len), symbol.len);
    }
    while let Some((_, Reverse(at), len)) = merger.agenda.pop() {
        let at = at as usize;
        if merger.pair_len(at) != Some(len) {
            continue;
        }
        let left = merger.symbols[at];
        merger.symbols[at + usize::from(left.len)].len = 0;
        merger.symbols[at].len = len;
        if let Some(next) = merger.symbols.get_mut(at + usize::from(len)) {
            next.len_before = len;
        }
        if at > 0 {
            merger.consider(at - usize::from(left.len_before), work)?;
        }
        merger.consider(at, work)?;
    }
    merger.write(out);
    Ok(())
}
