//! The places in a piece that no merge can join. GPT-2 has few merges for most scripts, so splitting
//! there turns a clause that never comes again into characters that the cache knows.

use crate::base::alphabet;
use crate::definition::model::Merge;
use crate::definition::vocab::Vocab;

/// For each byte, a bit for each byte from 0xc0 on that some merge joins to it.
pub struct MergeableBytePairs(Box<[u64; 256]>);

impl MergeableBytePairs {
    /// Splits nothing.
    pub fn all() -> Self {
        Self(Box::new([u64::MAX; 256]))
    }

    /// Every token must be spelled as the bytes that it stands for.
    pub fn new(merges: &[Merge], vocab: &Vocab) -> Self {
        let mut mergeable = Box::new([0; 256]);
        let letters = |id| vocab.name(id).unwrap_or("").chars();
        for merge in merges {
            let first = letters(merge.right).next().and_then(alphabet::byte);
            if let Some(first @ 0xc0..) = first
                && let Some(last) = letters(merge.left).next_back().and_then(alphabet::byte)
            {
                mergeable[usize::from(last)] |= 1 << (first - 0xc0);
            }
        }
        Self(mergeable)
    }

    /// `first` starts a character beyond ASCII.
    #[inline(always)]
    pub fn may_join(&self, last: u8, first: u8) -> bool {
        self.0[usize::from(last)] >> (first % 64) & 1 != 0
    }
}
