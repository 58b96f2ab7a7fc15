//! Turns a model's pieces into ids. Runs of unknown characters become one id, or their bytes' ids.

use std::ops::Range;

use wide::u32x4;

use super::segmenter::Lexicon;
use crate::base::ids::Ids;
use crate::definition::sentencepiece::{PieceIds, SentencePiece};
use crate::model::Sink;
use crate::normalize::sentencepiece::SentencePieceNormalizer;

/// In `ids`, this bit says that the rest is an index into `replacements`.
const REPLACED: u32 = 1 << 31;
/// In `ids`, stands for the four pieces that `Lexicon` adds for unknown characters.
const UNKNOWN: u32 = u32::MAX;

pub struct IdMap {
    /// The id of each piece, of each byte with byte fallback, and of the unknown token.
    ids: Vec<u32>,
    bytes: Vec<u32>,
    pub unknown: u32,
    /// A `vocab.json` may have a token for text that is unknown to the `.model` file.
    has_more_tokens: bool,
    /// So many of the first pieces have their own number as their id.
    own_ids: u32,
    replacements: Vec<Vec<u32>>,
}

impl IdMap {
    /// `ids` has the id of each piece.
    pub fn new(model: &SentencePiece, ids: &[u32]) -> Self {
        let (file, unknown) =
            (&model.file, model.unknown.filter(|_| model.ids == PieceIds::ByName));
        Self {
            ids: [ids, &[UNKNOWN; 4][..]].concat(),
            bytes: file.bytes.iter().map(|&piece| ids[piece as usize]).collect(),
            unknown: unknown.or(file.unknown.map(|piece| ids[piece as usize])).unwrap_or(UNKNOWN),
            has_more_tokens: unknown.is_some(),
            own_ids: ids.iter().zip(0..).take_while(|&(&id, piece)| id == piece).count() as u32,
            replacements: Vec::new(),
        }
    }

    /// From now on `piece` gives all of these ids, as "▁9," gives those of "▁9" and ",".
    pub fn replace(&mut self, piece: u32, ids: Vec<u32>) {
        self.ids[piece as usize] = REPLACED | self.replacements.len() as u32;
        self.replacements.push(ids);
    }

    /// Whether `push_plain_ids` gives the same ids as `push_ids`.
    pub fn is_plain(&self) -> bool {
        !self.has_more_tokens && self.bytes.is_empty() && self.replacements.is_empty()
    }

    /// The fast form of `push_ids`: one id for each piece, one for a run of unknowns, and no spans.
    #[inline(never)]
    pub fn push_plain_ids(&self, pieces: &[u32], out: &mut Ids) {
        let (ids, unknown) = (&self.ids[..], self.unknown);
        let (room, mut count, mut previous) = (out.room(pieces.len()), 0, 0);
        let own_ids = u32x4::splat(self.own_ids);
        let push = |piece: u32, room: &mut [u32], count: &mut usize, previous: &mut u32| {
            let id = ids[piece as usize];
            room[*count] = if id == UNKNOWN { unknown } else { id };
            (*count, *previous) = (*count + usize::from(id & *previous != UNKNOWN), id);
        };
        let mut at = 0;
        while let Some(&sixteen) = pieces[at..].first_chunk::<16>() {
            let fours: [u32x4; 4] = bytemuck::cast(sixteen);
            let [a, b, c, d] = fours.map(|four| four.simd_lt(own_ids).to_bitmask());
            let own = (a | b << 4 | c << 8 | d << 12).trailing_ones() as usize;
            room[count..count + 16].copy_from_slice(&sixteen);
            (at, count, previous) = (at + own, count + own, if own > 0 { 0 } else { previous });
            // In a family that shifts the ids, no piece has its own number.
            let others = if own == 16 {
                0
            } else if self.own_ids > 16 {
                1
            } else {
                16 - own
            };
            for &piece in &pieces[at..at + others] {
                push(piece, room, &mut count, &mut previous);
            }
            at += others;
        }
        pieces[at..].iter().for_each(|&piece| push(piece, room, &mut count, &mut previous));
        out.advance(count);
    }

    /// Pushes the ids and spans of `pieces`, which spell the normalized `text`.
    #[inline(never)]
    pub fn push_ids(
        &self,
        text: &[u8],
        mut pieces: &[u32],
        lexicon: &Lexicon,
        normalizer: &SentencePieceNormalizer,
        sink: &mut Sink,
    ) {
        let mut end = 0;
        while let Some(&piece) = pieces.split_off_first() {
            let len = |piece: u32| lexicon.pieces[piece as usize].len as usize;
            let (id, start) = (self.ids[piece as usize], end);
            end += len(piece);
            if id < REPLACED && id != self.unknown {
                sink.push(id, start..end);
            } else if id != UNKNOWN && id >= REPLACED {
                let replacement = &self.replacements[(id - REPLACED) as usize];
                replacement.iter().for_each(|&id| sink.push(id, start..end));
            } else if id == UNKNOWN && !self.bytes.is_empty() {
                for byte in normalizer.spell(&text[start..end]).bytes() {
                    sink.push(self.bytes[usize::from(byte)], start..end);
                }
            } else {
                // A run of unknown characters is one piece.
                while id == UNKNOWN
                    && let [next, rest @ ..] = pieces
                    && self.ids[*next as usize] == UNKNOWN
                {
                    (end, pieces) = (end + len(*next), rest);
                }
                if sink.is_traced() || self.has_more_tokens {
                    self.push_unknown(&normalizer.spell(&text[start..end]), start..end, sink);
                } else {
                    sink.push(self.unknown, start..end);
                }
            }
        }
    }

    fn push_unknown(&self, token: &str, bytes: Range<usize>, sink: &mut Sink) {
        let id = self.has_more_tokens.then(|| sink.vocab.id(token)).flatten();
        let id = id.filter(|&id| !sink.vocab.is_special(id));
        sink.push_as(id.unwrap_or(self.unknown), bytes, token.as_bytes());
    }
}
