//! Tokens as the vocabulary's file spells them, by id and by name. All names share one string.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::fast::SeedableRandomState;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

use super::model::Merge;
use crate::base::error::{Result, fail, quoted};
use crate::base::limits::Limits;
use crate::base::seed::Seed;

/// The span of an id that no token has.
const UNUSED: Range<u32> = u32::MAX..u32::MAX;

#[derive(Clone)]
pub struct Vocab {
    names: String,
    /// By id, where in `names` the token's name lies.
    spans: Vec<Range<u32>>,
    index: HashTable<u32>,
    /// By id, up to the last added token: whether it was added, and so is unknown to the model.
    is_added: Vec<bool>,
    /// Some name is given to more than one id.
    has_twins: bool,
    /// Where an added token has the name of a model's token: from the added id to the model's.
    shadowed: BTreeMap<u32, u32>,
    /// Some of the model's tokens have other names than in its file.
    pub has_renamed: bool,
    hasher: SeedableRandomState,
    limits: Limits,
}

#[inline]
fn name_at<'a>(names: &'a str, spans: &[Range<u32>], id: u32) -> &'a [u8] {
    let span = &spans[id as usize];
    &names.as_bytes()[span.start as usize..span.end as usize]
}

/// `a == b`, but faster. WebAssembly's `memcmp` goes byte by byte, while most names are covered by
/// two loads: one from the start and one from the end.
#[inline]
fn same_bytes(a: &[u8], b: &[u8]) -> bool {
    fn same_ends<const N: usize>(a: &[u8], b: &[u8]) -> bool {
        (a.first_chunk::<N>() == b.first_chunk()) & (a.last_chunk::<N>() == b.last_chunk())
    }
    a.len() == b.len()
        && match a.len() {
            0..=2 => same_ends::<1>(a, b),
            3..=4 => same_ends::<2>(a, b),
            5..=8 => same_ends::<4>(a, b),
            9..=16 => same_ends::<8>(a, b),
            _ => a == b,
        }
}

impl Vocab {
    pub fn new(expected: usize, limits: Limits, seed: &mut Seed) -> Self {
        let index = HashTable::with_capacity(expected.min(limits.entries as usize));
        let (names, spans, is_added, has_twins, shadowed, has_renamed) = Default::default();
        let hasher = seed.hasher();
        Self { names, spans, index, is_added, has_twins, shadowed, has_renamed, hasher, limits }
    }

    /// An empty vocabulary with the same limits, and room for this one's tokens and `more`.
    pub fn emptied(&self, more: usize) -> Self {
        let expected = self.spans.len() + more;
        Self { hasher: self.hasher.clone(), ..Self::new(expected, self.limits, &mut Seed(0)) }
    }

    pub fn limits(&self) -> &Limits {
        &self.limits
    }

    /// One more than the highest id.
    pub fn size(&self) -> u32 {
        self.spans.len() as u32
    }

    pub fn id(&self, name: &str) -> Option<u32> {
        let name = name.as_bytes();
        let is_it = |&id: &u32| same_bytes(name_at(&self.names, &self.spans, id), name);
        self.index.find(self.hasher.hash_one(name), is_it).copied()
    }

    #[inline]
    pub fn name(&self, id: u32) -> Option<&str> {
        let span = self.spans.get(id as usize)?;
        self.names.get(span.start as usize..span.end as usize)
    }

    pub fn iter(&self) -> impl Iterator<Item = (u32, &str)> + Clone {
        (0..self.size()).filter_map(|id| Some((id, self.name(id)?)))
    }

    pub fn is_in_model(&self, id: u32) -> bool {
        self.is_added.get(id as usize) != Some(&true)
    }

    /// As `id`, but blind to added tokens.
    pub fn model_id(&self, name: &str) -> Option<u32> {
        let id = self.id(name)?;
        if self.is_in_model(id) { Some(id) } else { self.shadowed.get(&id).copied() }
    }

    pub fn model_tokens(&self) -> impl Iterator<Item = (u32, &str)> {
        self.iter().filter(|&(id, _)| self.is_in_model(id))
    }

    /// The tokens that `model_id` finds. Of two with one name, that is the one inserted later.
    pub fn found_tokens(&self) -> impl Iterator<Item = (u32, &str)> {
        self.model_tokens().filter(|&(id, name)| !self.has_twins || self.model_id(name) == Some(id))
    }

    /// Checks a guess at `self.id(name)` without hashing. It may say no to a right guess.
    #[inline]
    pub fn is_found_at(&self, name: &str, id: u32) -> bool {
        !self.has_twins
            && self.name(id).is_some_and(|known| same_bytes(known.as_bytes(), name.as_bytes()))
    }

    /// How many different names there are.
    pub fn name_count(&self) -> u32 {
        self.index.len() as u32
    }

    /// The token that `byte_fallback` has for each byte.
    pub fn byte_tokens(&self) -> Box<[Option<u32>; 256]> {
        Box::new(std::array::from_fn(|byte| self.model_id(&format!("<0x{byte:02X}>"))))
    }

    /// As `insert`, for an added token, which the model does not see unless it had that id before.
    pub fn add(&mut self, name: &str, id: u32) -> Result<()> {
        let is_new = self.name(id).is_none();
        let shadowed = self.model_id(name).filter(|_| is_new);
        self.shadowed.extend(shadowed.map(|other| (id, other)));
        self.insert(name, id)?;
        self.is_added.resize(self.spans.len(), false);
        self.is_added[id as usize] |= is_new;
        Ok(())
    }

    /// Gives `name` an id. If a name gets two ids, looking it up finds the one given last.
    pub fn insert(&mut self, name: &str, id: u32) -> Result<()> {
        self.limits.check_entries((id as usize).saturating_add(1))?;
        self.limits.check_token(name.len())?;
        match self.name(id) {
            Some(same) if same == name => return Ok(()),
            Some(other) => {
                fail!(Vocabulary, "{} and {} share the id {id}", quoted(other), quoted(name))
            }
            None if id >= self.size() => self.spans.resize(id as usize + 1, UNUSED),
            None => {}
        }
        let start = self.names.len() as u32;
        self.names.push_str(name);
        self.spans[id as usize] = start..self.names.len() as u32;
        let name_of = |id: &u32| name_at(&self.names, &self.spans, *id);
        let hash = |id: &u32| self.hasher.hash_one(name_of(id));
        let entry =
            self.index.entry(hash(&id), |old| same_bytes(name_of(old), name.as_bytes()), hash);
        self.has_twins |= matches!(entry, Entry::Occupied(_));
        entry.insert(id);
        Ok(())
    }

    /// Inserts each token that a merge makes and that has no name yet. Its name is that of the left
    /// token, and then that of the right one without its first `prefix` bytes.
    pub fn insert_results(&mut self, merges: &[Merge], prefix: usize) -> Result<()> {
        let mut joined = String::new();
        for &Merge { left, right, result } in merges {
            let Some((left, right)) = self.name(left).zip(self.name(right)) else {
                fail!(Vocabulary, "a merge takes the id {left} or {right}, which no token has")
            };
            if self.name(result).is_none() {
                joined.clear();
                joined.extend([left, right.get(prefix..).unwrap_or(right)]);
                self.insert(&joined, result)?;
                // Each merge may double a name, so a small file could spell gigabytes.
                self.limits.check_file(self.names.len() as u64)?;
            }
        }
        Ok(())
    }

    /// Whether some name is given to more than one id.
    pub fn has_twins(&self) -> bool {
        self.has_twins
    }

    /// Gives `name` the next id.
    pub fn push(&mut self, name: &str) -> Result<u32> {
        let id = self.size();
        self.insert(name, id).map(|()| id)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_model_does_not_see_added_tokens_unless_it_had_them() {
        let mut vocab = Vocab::new(0, Limits::default(), &mut Seed(1));
        vocab.insert("a", 0).unwrap();
        vocab.add("a", 0).unwrap();
        vocab.add("<x>", 5).unwrap();
        assert_eq!(vocab.iter().collect::<Vec<_>>(), [(0, "a"), (5, "<x>")]);
        assert_eq!(["a", "<x>"].map(|name| vocab.model_id(name)), [Some(0), None]);
    }

    #[test]
    fn two_tokens_cannot_share_an_id() {
        let mut vocab = Vocab::new(0, Limits::default(), &mut Seed(1));
        vocab.insert("a", 0).unwrap();
        assert_eq!(vocab.insert("b", 0).unwrap_err().to_string(), r#""a" and "b" share the id 0"#);
    }
}
