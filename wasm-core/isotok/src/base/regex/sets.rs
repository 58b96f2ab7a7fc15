//! Sets of characters, as sorted ranges of code points.

use crate::base::tables::unicode::{CATEGORIES, CATEGORY_NAMES, PROPERTIES, SCRIPT_NAMES, SCRIPTS};
use crate::base::unicode::{CharClass, Properties};

const END: u32 = 0x11_0000;

/// The code points at which membership changes: `[a-cx]` is a, d, x, y.
#[derive(Clone, Default, PartialEq)]
pub struct CharSet(pub Vec<u32>);

impl CharSet {
    pub fn range(first: impl Into<u32>, last: impl Into<u32>) -> Self {
        Self(vec![first.into(), last.into() + 1])
    }

    pub fn of(chars: &str) -> Self {
        chars.chars().fold(Self::default(), |set, char| set.union(&Self::range(char, char)))
    }

    pub fn all() -> Self {
        Self(vec![0, END])
    }

    pub fn contains(&self, code: impl Into<u32>) -> bool {
        let code = code.into();
        self.0.partition_point(|&edge| edge <= code) % 2 == 1
    }

    pub fn union(&self, other: &Self) -> Self {
        self.combine(other, |a, b| a || b)
    }

    pub fn intersection(&self, other: &Self) -> Self {
        self.combine(other, |a, b| a && b)
    }

    pub fn without(&self, other: &Self) -> Self {
        self.combine(other, |a, b| a && !b)
    }

    pub fn inverted_if(self, invert: bool) -> Self {
        if invert { Self::all().without(&self) } else { self }
    }

    fn combine(&self, other: &Self, keeps: fn(bool, bool) -> bool) -> Self {
        let (mut edges, mut a, mut b) = (Vec::new(), 0, 0);
        while let Some(&edge) = self.0.get(a).into_iter().chain(other.0.get(b)).min() {
            a += usize::from(self.0.get(a) == Some(&edge));
            b += usize::from(other.0.get(b) == Some(&edge));
            if keeps(a % 2 == 1, b % 2 == 1) != (edges.len() % 2 == 1) {
                edges.push(edge);
            }
        }
        Self(edges)
    }

    fn from_runs(runs: &[(u32, u8)], is_in: &dyn Fn(u8) -> bool) -> Self {
        let mut edges = Vec::new();
        for &(first, value) in runs {
            if is_in(value) != (edges.len() % 2 == 1) {
                edges.push(first);
            }
        }
        edges.extend((edges.len() % 2 == 1).then_some(END));
        Self(edges)
    }

    pub fn having(property: fn(Properties) -> bool) -> Self {
        Self::from_runs(&PROPERTIES, &|bits| property(Properties(bits)))
    }

    pub fn spaces() -> Self {
        Self::having(|found| found.class_index() == CharClass::Space as usize)
    }

    /// What `\p{name}` matches, for a general category or a script.
    pub fn property(name: &str) -> Option<Self> {
        let name = name.replace(['_', '-', ' '], "").to_ascii_lowercase();
        let is_it = |names: &str| names.split(' ').any(|known| known == name);
        let categories = CATEGORY_NAMES.map(is_it);
        if categories.contains(&true) {
            return Some(Self::from_runs(&CATEGORIES, &|value| categories[usize::from(value)]));
        }
        match SCRIPT_NAMES.into_iter().position(is_it) {
            Some(script) => Some(Self::from_runs(&SCRIPTS, &|value| usize::from(value) == script)),
            None if is_it("whitespace space") => Some(Self::spaces()),
            None => is_it("any").then(Self::all),
        }
    }
}
