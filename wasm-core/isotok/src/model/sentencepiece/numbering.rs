//! Turns a model's pieces into ids. Runs of unknown characters become one id, or their bytes' ids.

use std::ops::Range;

use wide::u32x4;

use super::segmenter::Lexicon;
use crate::base::ids::Ids;
use crate::definition::sentencepiece::{PieceIds, SentencePiece};
use crate::model::Sink;
use crate::normalize::sentencepiece::SentencePieceNormalizer;

/// Set on a piece's id if it stands for the replacement with that number.
const REPLACED: u32 = 1 << 31;
/// A piece's id if it is an unknown character.
const UNKNOWN: u32 = u32::MAX;

pub struct Numbering {
    /// The id of each piece, of each byte, and of what is unknown.
    ids: Vec<u32>,
    bytes: Vec<u32>,
    pub unknown: u32,
    /// The vocabulary may know a token that the model does not.
    has_more_tokens: bool,
    /// So many of the first pieces have their own number as their id.
    own_ids: u32,
    replacements: Vec<Vec<u32>>,
}

impl Numbering {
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

    /// Has a piece give these ids.
    pub fn replace(&mut self, piece: u32, ids: Vec<u32>) {
        self.ids[piece as usize] = REPLACED | self.replacements.len() as u32;
        self.replacements.push(ids);
    }

    /// Whether `number_plainly` gives the ids that `number` does.
    pub fn is_plain(&self) -> bool {
        !self.has_more_tokens && self.bytes.is_empty() && self.replacements.is_empty()
    }

    /// `number`, where each piece has one id and a run of unknown characters has one in all.
    #[inline(never)]
    pub fn number_plainly(&self, pieces: &[u32], out: &mut Ids) {
        let (ids, unknown) = (&self.ids[..], self.unknown);
        let (room, mut count, mut last) = (out.room(pieces.len()), 0, 0);
        for some in pieces.chunks(16) {
            if let Some(&sixteen) = some.first_chunk::<16>()
                && let [a, b, c, d] = bytemuck::cast::<_, [u32x4; 4]>(sixteen)
                && a.max(b).max(c.max(d)).simd_lt(u32x4::splat(self.own_ids)).all()
            {
                room[count..count + 16].copy_from_slice(&sixteen);
                (count, last) = (count + 16, 0);
                continue;
            }
            for id in some.iter().map(|&piece| ids[piece as usize]) {
                room[count] = if id == UNKNOWN { unknown } else { id };
                (count, last) = (count + usize::from(id & last != UNKNOWN), id);
            }
        }
        out.advance(count);
    }

    #[inline(never)]
    pub fn number(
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
                self.replacements[(id - REPLACED) as usize]
                    .iter()
                    .for_each(|&id| sink.push(id, start..end));
            } else if id == UNKNOWN && !self.bytes.is_empty() {
                let spelled = normalizer.spell(&text[start..end]);
                spelled
                    .bytes()
                    .for_each(|byte| sink.push(self.bytes[usize::from(byte)], start..end));
            } else {
                // A run of unknown characters is one piece.
                while id == UNKNOWN
                    && let [next, rest @ ..] = pieces
                    && self.ids[*next as usize] == UNKNOWN
                {
                    (end, pieces) = (end + len(*next), rest);
                }
                match sink.is_traced() || self.has_more_tokens {
                    true => {
                        self.push_unknown(&normalizer.spell(&text[start..end]), start..end, sink)
                    }
                    false => sink.push(self.unknown, start..end),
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
