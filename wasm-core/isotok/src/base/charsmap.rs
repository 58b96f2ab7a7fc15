//! SentencePiece's precompiled character map, from keys such as "ﬁ" to replacements such as "fi".
//! The keys are a double-array trie of 32-bit units: a node's child for a byte is at `base ^ byte`.
//! A file has the trie's size, the trie, and then the replacements, each ended by a NUL.

use crate::base::error::{Result, fail};

/// SentencePiece looks at only this many of the keys that start at one place.
const MOST_MATCHES: usize = 32;

#[derive(Clone, Default, PartialEq)]
pub struct Charsmap {
    units: Vec<u32>,
    replacements: String,
}

/// The byte that leads to a node. A leaf has the top bit set, so that it equals no byte.
fn label(unit: u32) -> u32 {
    unit & 0x8000_00ff
}

fn offset(unit: u32) -> usize {
    ((unit >> 10) << ((unit & 0x200) >> 6)) as usize
}

fn has_leaf(unit: u32) -> bool {
    unit & 0x100 != 0
}

fn value(unit: u32) -> usize {
    (unit & 0x7fff_ffff) as usize
}

impl Charsmap {
    pub fn new(blob: &[u8]) -> Result<Self> {
        match Self::split(blob) {
            _ if blob.is_empty() => Ok(Self::default()),
            Some(map) if map.is_sound() => Ok(map),
            Some(_) => fail!(Vocabulary, "the charsmap's trie points outside itself"),
            None => fail!(Vocabulary, "the charsmap is damaged"),
        }
    }

    /// The map as a file has it, which `new` reads.
    pub fn to_blob(&self) -> Vec<u8> {
        let size = [4 * self.units.len() as u32];
        let words = size.iter().chain(&self.units).flat_map(|word| word.to_le_bytes());
        words.chain(self.replacements.bytes()).collect()
    }

    fn split(blob: &[u8]) -> Option<Self> {
        let (size, rest) = blob.split_first_chunk()?;
        let (trie, replacements) = rest.split_at_checked(u32::from_le_bytes(*size) as usize)?;
        let replacements = str::from_utf8(replacements).ok().filter(|all| all.ends_with('\0'))?;
        (!trie.is_empty() && trie.len() % 1024 == 0).then(|| Self {
            units: trie.as_chunks().0.iter().map(|&unit| u32::from_le_bytes(unit)).collect(),
            replacements: replacements.into(),
        })
    }

    fn is_sound(&self) -> bool {
        let (root, texts) = (self.units[0], &self.replacements);
        let is_sound = |(at, &unit): (usize, &u32)| match at ^ offset(unit) {
            _ if label(unit) > 0xff => {
                value(unit) < texts.len() && texts.is_char_boundary(value(unit))
            }
            base => base < self.units.len() && !(has_leaf(unit) && label(self.units[base]) <= 0xff),
        };
        label(root) == 0
            && !has_leaf(root)
            && offset(root) != 0
            && self.units.iter().enumerate().all(is_sound)
    }

    /// Goes to the child for `byte`. Returns that child's base, and whether a key ends there.
    #[inline]
    fn follow(&self, base: usize, byte: u8) -> Option<(usize, bool)> {
        let at = base ^ usize::from(byte);
        let unit = *self.units.get(at).filter(|&&unit| label(unit) == u32::from(byte))?;
        Some((at ^ offset(unit), has_leaf(unit)))
    }

    fn root(&self) -> usize {
        self.units.first().map_or(0, |&unit| offset(unit))
    }

    /// The longest key that starts `text`, as its length and its replacement, and the work done.
    #[inline]
    pub fn longest(&self, text: &[u8]) -> (Option<(usize, &[u8])>, usize) {
        let (mut base, mut longest, mut matches, mut len) = (self.root(), None, 0, 0);
        while matches < MOST_MATCHES
            && let Some((next, ends)) = text.get(len).and_then(|&byte| self.follow(base, byte))
        {
            (base, len) = (next, len + 1);
            if ends {
                (longest, matches) = (Some((len, base)), matches + 1);
            }
        }
        let found = longest.and_then(|(len, leaf)| Some((len, self.replacement(leaf)?)));
        (found, len + found.map_or(0, |found| found.1.len()))
    }

    /// The replacement of the shortest key that starts `text`. No key holds a NUL.
    #[inline]
    pub fn shortest(&self, text: &[u8]) -> Option<&[u8]> {
        let mut base = self.root();
        for &byte in text.iter().take_while(|&&byte| byte != 0) {
            match self.follow(base, byte)? {
                (leaf, true) => return self.replacement(leaf),
                (next, false) => base = next,
            }
        }
        None
    }

    #[inline]
    fn replacement(&self, leaf: usize) -> Option<&[u8]> {
        let rest = self.replacements.as_bytes().get(value(*self.units.get(leaf)?)..)?;
        rest.split(|&byte| byte == 0).next()
    }

    pub fn is_empty(&self) -> bool {
        self.units.is_empty()
    }

    /// False only if no key holds this byte.
    pub fn may_hold(&self, byte: u8) -> bool {
        self.units.iter().any(|&unit| label(unit) == u32::from(byte))
    }

    /// Whether some key starts with these two bytes.
    pub fn has_prefix(&self, first: u8, second: u8) -> bool {
        self.follow(self.root(), first).and_then(|(base, _)| self.follow(base, second)).is_some()
    }
}
