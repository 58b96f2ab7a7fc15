//! Tokens as the vocabulary's file spells them, by id and by name. All names share one string.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, Hasher};
use std::ops::Range;

use foldhash::fast::SeedableRandomState;

use super::model::Merge;
use super::name_index::NameIndex;
use crate::base::chunks::{CHUNK, in_chunks};
use crate::base::error::{Result, fail, quoted};
use crate::base::limits::Limits;
use crate::base::prefetch::prefetch;
use crate::base::seed::Seed;
use crate::base::text::{as_str, is_continuation};

/// The span of an id that no token has.
const UNUSED: Range<u32> = u32::MAX..u32::MAX;

#[derive(Clone)]
pub struct Vocab {
    names: String,
    /// By id, where in `names` the token's name lies.
    spans: Vec<Range<u32>>,
    index: NameIndex,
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
        let index = NameIndex::with_room(expected.min(limits.entries as usize));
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
        self.index
            .find(self.hash(name), |id| same_bytes(name_at(&self.names, &self.spans, id), name))
    }

    /// Has the processor fetch what `id` will read for these names, all at once.
    pub fn prefetch(&self, names: &[[&str; 2]]) {
        // A small vocabulary is in the processor's cache anyway.
        if self.size() < 80_000 {
            return;
        }
        let hashes = Vec::from_iter(names.as_flattened().iter().map(|it| self.hash(it.as_bytes())));
        self.index.prefetch(&hashes);
        let start = |hash| self.spans.get(self.index.guess(hash) as usize).map_or(0, |it| it.start);
        prefetch(&hashes, |&hash| start(hash));
        prefetch(&hashes, |&hash| {
            self.names.as_bytes().get(start(hash) as usize).map_or(0, |&it| it.into())
        });
    }

    #[inline(always)]
    fn hash(&self, name: &[u8]) -> u32 {
        let mut hasher = self.hasher.build_hasher();
        hasher.write(name);
        hasher.finish() as u32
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
        self.index.count() as u32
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
        self.make_room(1);
        self.index_one(id, self.hash(name.as_bytes()));
        Ok(())
    }

    #[inline(always)]
    fn index_one(&mut self, id: u32, hash: u32) {
        let name_of = |id| name_at(&self.names, &self.spans, id);
        self.has_twins |= self.index.insert(hash, id, |old| name_of(old) == name_of(id));
    }

    #[inline]
    fn make_room(&mut self, more: usize) {
        if !self.index.has_room(more) {
            let known = Vec::from_iter(self.index.ids());
            self.index = NameIndex::with_room(2 * known.len() + more);
            self.index_all(&known);
        }
    }

    /// Makes tokens findable that have their names.
    #[inline(never)]
    fn index_all(&mut self, ids: &[u32]) {
        self.make_room(ids.len());
        let mut hashes = [0; CHUNK];
        in_chunks(ids, |ids| {
            let hash_of = |id| self.hash(name_at(&self.names, &self.spans, id));
            hashes.iter_mut().zip(ids).for_each(|(hash, &id)| *hash = hash_of(id));
            self.index.prefetch(&hashes[..ids.len()]);
            ids.iter().zip(hashes).for_each(|(&id, hash)| self.index_one(id, hash));
        });
    }

    /// Inserts each token that a merge makes and that has no name yet. Its name is that of the left
    /// token, and then that of the right one without its first `prefix` bytes. Ids lie below `size`.
    pub fn insert_results(&mut self, merges: &[Merge], prefix: usize, size: usize) -> Result<()> {
        self.spans.resize(size.max(self.spans.len()), UNUSED);
        let (mut names, mut ids) = (std::mem::take(&mut self.names).into_bytes(), Vec::new());
        let mut end = names.len();
        let mut spell = |&Merge { left, right, result }: &Merge| {
            let span = |id: u32| self.spans.get(id as usize).cloned();
            let named = |id| span(id).filter(|span| *span != UNUSED);
            let (Some(left), Some(mut right), Some(own)) =
                (named(left), named(right), span(result))
            else {
                fail!(
                    Vocabulary,
                    "a merge has the id {left}, {right} or {result}, which no token has"
                )
            };
            if own != UNUSED {
                return Ok(());
            }
            let rest = &names[right.start as usize..right.end as usize];
            if prefix > 0
                && rest.get(prefix).map_or(rest.len() == prefix, |&it| !is_continuation(it))
            {
                right.start += prefix as u32;
            }
            let (start, len) = (end, left.len() + right.len());
            self.limits.check_token(len)?;
            if names.len() < start + len + 16 {
                // Each merge may double a name, so a small file could spell gigabytes.
                self.limits.check_file((start + len) as u64)?;
                names.resize(start + len + (1 << 16), 0);
            }
            for half in [left, right] {
                // A fixed size is one vector move, where any other is a call.
                match (half.start as usize, half.len()) {
                    (from, ..=16) => {
                        let bytes: [u8; 16] = *names[from..].first_chunk().expect("there is room");
                        names[end..end + 16].copy_from_slice(&bytes);
                    }
                    (from, len) => names.copy_within(from..from + len, end),
                }
                end += half.len();
            }
            self.spans[result as usize] = start as u32..end as u32;
            ids.push(result);
            Ok(())
        };
        let mut outcome = Ok(());
        in_chunks(merges, |merges| {
            if outcome.is_ok() {
                outcome = merges.iter().try_for_each(&mut spell);
            }
        });
        outcome?;
        self.names = as_str(&names[..end]).into();
        while self.spans.pop_if(|last| *last == UNUSED).is_some() {}
        self.index_all(&ids);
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
