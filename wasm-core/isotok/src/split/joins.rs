//! The one table of where a BPE's merges can join two neighbours. Anywhere else a text can be
//! divided without changing its ids, and shorter parts are more often in the cache.

use crate::base::alphabet;
use crate::base::chunks::in_chunks;
use crate::definition::model::Merge;
use crate::definition::vocab::Vocab;

const HASH_BITS: u32 = 19;

pub struct Joins {
    /// A bit for each two bytes that some merge joins: `last` ends its left token, and `first`
    /// starts its right one. It is bit `first % 64` of `by_two[first / 64][last]`.
    by_two: Box<[[u64; 256]; 4]>,
    /// A bit for the hash of three bytes on each side, for merges that `by_two` leaves out. Two
    /// bytes say too little where each character has three, as in Chinese.
    by_six: Vec<u8>,
}

/// Whether a character of three bytes starts with this byte.
#[inline(always)]
pub fn starts_wide(byte: u8) -> bool {
    byte >> 4 == 0xe
}

/// This hash needs no secret, since a collision only keeps two parts together.
#[inline(always)]
fn hash([a, b, c, d, e, f]: [u8; 6]) -> usize {
    let six = u64::from_le_bytes([a, b, c, d, e, f, 0, 0]);
    (six.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - HASH_BITS)) as usize
}

impl Joins {
    fn filled(bits: u64) -> Self {
        Self { by_two: Box::new([[bits; _]; _]), by_six: Vec::new() }
    }

    /// The table that allows no division.
    pub fn everywhere() -> Self {
        Self::filled(u64::MAX)
    }

    fn add(&mut self, last: u8, first: u8) {
        self.by_two[usize::from(first >> 6)][usize::from(last)] |= 1 << (first % 64);
    }

    /// For byte-level BPE in which each token is spelled as its bytes. The table answers only for
    /// the place before a character beyond ASCII. With `looks_further`, `by_six` is filled, and
    /// `may_join_wide` must be asked in place of `may_join`.
    pub fn of_bytes(merges: &[Merge], vocab: &Vocab, looks_further: bool) -> Self {
        let by_six = vec![0; usize::from(looks_further) << HASH_BITS >> 3];
        let mut joins = Self { by_six, ..Self::filled(0) };
        let letters = |id| vocab.name(id).unwrap_or("").chars();
        let mut add = |merge: &Merge| {
            let mut right = letters(merge.right).map_while(alphabet::byte);
            let Some(d @ 0xc0..) = right.next() else { return };
            let mut left = letters(merge.left).rev().map_while(alphabet::byte);
            let Some(c) = left.next() else { return };
            match (left.next().zip(left.next()), right.next().zip(right.next())) {
                (Some((b, a)), Some((e, f))) if looks_further && starts_wide(d) => {
                    let hash = hash([a, b, c, d, e, f]);
                    joins.by_six[hash / 8] |= 1 << (hash % 8);
                }
                _ => joins.add(c, d),
            }
        };
        in_chunks(merges, |merges| merges.iter().for_each(&mut add));
        joins
    }

    /// For BPE on characters, whose tokens write a space as `space`, such as "▁". Returns `None` if
    /// a merge takes an `unspelled` token, such as `<0x0A>` or `<unk>`, whose name is not its text.
    pub fn of_characters(
        merges: &[Merge],
        vocab: &Vocab,
        space: &str,
        unspelled: &[u32],
    ) -> Option<Self> {
        // By id, what a token's first and last byte can be in the text: its own, or a space.
        let mut edges = vec![None; vocab.size() as usize];
        for (id, name) in vocab.model_tokens() {
            let spellings = |byte: u8, is_space| [byte, if is_space { b' ' } else { byte }];
            let first = name.bytes().next().map(|byte| spellings(byte, name.starts_with(space)));
            let last = name.bytes().next_back().map(|byte| spellings(byte, name.ends_with(space)));
            edges[id as usize] = first.zip(last);
        }
        unspelled.iter().for_each(|&id| edges[id as usize] = None);
        let mut joins = Self::filled(0);
        for merge in merges {
            let (lasts, firsts) = (edges[merge.left as usize]?.1, edges[merge.right as usize]?.0);
            lasts.into_iter().for_each(|end| firsts.into_iter().for_each(|it| joins.add(end, it)));
        }
        Some(joins)
    }

    #[inline(always)]
    pub fn may_join(&self, last: u8, first: u8) -> bool {
        self.by_two[usize::from(first >> 6)][usize::from(last)] >> (first % 64) & 1 != 0
    }

    /// Whether a merge may join `around[2]` to `around[3]`, a byte that `starts_wide`.
    #[inline(always)]
    pub fn may_join_wide(&self, around: [u8; 6]) -> bool {
        let hash = hash(around);
        (self.by_six[hash / 8] >> (hash % 8) & 1 != 0) | self.may_join(around[2], around[3])
    }
}
