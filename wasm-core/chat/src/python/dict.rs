//! Dicts. They keep their keys in the order given. A key stays a whole `Value`, so that a string
//! still knows its author when a template prints it.

use std::collections::BTreeMap;
use std::sync::Arc;

use minijinja::value::{Enumerator, Object};

use super::{Author, ListKind, Py, Result, Text, Value, compare, depth_around, py, raise};
use crate::meter;

/// Up to this many entries, a search through them all beats an index.
const FEW: usize = 8;

/// Equal for the values that Python takes as the same key, such as `1`, `1.0` and `True`.
#[derive(Debug, Eq, Ord, PartialEq, PartialOrd)]
pub enum DictKey {
    Undefined,
    None,
    Int(i128),
    Float(u64),
    Str(String),
    Tuple(Vec<DictKey>),
}

impl DictKey {
    pub fn of(value: &Value) -> Result<Self> {
        meter::spend(4)?;
        Ok(match py(value) {
            Py::Undefined => Self::Undefined,
            Py::None => Self::None,
            Py::Bool(flag) => Self::Int(flag.into()),
            Py::Int(int) => Self::Int(int),
            Py::Float(float) if float as i128 as f64 == float => Self::Int(float as i128),
            Py::Float(float) => Self::Float(float.to_bits()),
            Py::Str(text) => meter::spend_on_chars(text).map(|()| Self::Str(text.to_string()))?,
            Py::List(list) if list.kind.is_tuple() => {
                Self::Tuple(list.items.iter().map(Self::of).collect::<Result<_>>()?)
            }
            other => raise!("{} cannot be a key", other.type_name()),
        })
    }
}

#[derive(Debug, Default)]
pub struct Dict {
    entries: Vec<(Value, Value)>,
    /// From a key to its place in `entries`, and empty up to `FEW` of those. It is a tree and no
    /// hash table, so that a stranger cannot slow it with keys that collide.
    index: BTreeMap<DictKey, usize>,
    /// The `tag` of each of the first keys that is a string. Most differ from the one that is
    /// sought, which spares opening their values.
    tags: [u8; FEW],
    /// How many levels of lists and dicts this is: 1 for `{'a': 1}`.
    pub(super) depth: u8,
}

impl Dict {
    pub fn from_pairs(pairs: impl IntoIterator<Item = (Value, Value)>) -> Result<Self> {
        let mut dict = Self::default();
        pairs.into_iter().try_for_each(|(key, value)| dict.insert(key, value)).map(|()| dict)
    }

    pub fn copy(&self) -> Result<Self> {
        Self::from_pairs(self.entries.iter().cloned())
    }

    pub fn into_value(mut self) -> Result<Value> {
        meter::spend(8)?;
        self.depth = depth_around(self.entries.iter().flat_map(|(key, value)| [key, value]))?;
        Ok(Value::from_object(self))
    }

    pub fn entries(&self) -> &[(Value, Value)] {
        &self.entries
    }

    pub fn pairs(&self) -> Result<Vec<Value>> {
        let pair =
            |(key, value): &(Value, Value)| ListKind::Tuple.of(vec![key.clone(), value.clone()]);
        self.entries.iter().map(pair).collect()
    }

    pub fn insert(&mut self, key: Value, value: Value) -> Result<()> {
        meter::spend(4)?;
        if let Some(at) = self.position(&key)? {
            self.entries[at].1 = value;
            return Ok(());
        }
        if let Some(place) = self.tags.get_mut(self.entries.len()) {
            *place = py(&key).text().map_or(0, |name| tag(name));
        }
        self.entries.push((key, value));
        if self.entries.len() > FEW {
            for at in self.index.len()..self.entries.len() {
                self.index.insert(DictKey::of(&self.entries[at].0)?, at);
            }
        }
        Ok(())
    }

    pub fn set(&mut self, name: &str, value: Value) -> Result<()> {
        meter::spend_on_bytes(name.len())?;
        match self.position_of_name(name) {
            Some(at) => self.entries[at].1 = value,
            None => self.insert(Text::new(name, Author::Template).into(), value)?,
        }
        Ok(())
    }

    pub fn get(&self, key: &Value) -> Result<Option<&Value>> {
        Ok(self.position(key)?.map(|at| &self.entries[at].1))
    }

    pub fn field(&self, name: &str) -> Option<&Value> {
        self.position_of_name(name).map(|at| &self.entries[at].1)
    }

    fn position_of_name(&self, name: &str) -> Option<usize> {
        if !self.index.is_empty() {
            return self.index.get(&DictKey::Str(name.into())).copied();
        }
        let (wanted, mut keys) = (tag(name), self.tags.iter().zip(&self.entries));
        keys.position(|(&tag, (key, _))| {
            tag == wanted && py(key).text().is_some_and(|key| &**key == name)
        })
    }

    fn position(&self, key: &Value) -> Result<Option<usize>> {
        if let Py::Str(name) = py(key) {
            return meter::spend_on_chars(name).map(|()| self.position_of_name(name));
        }
        let indexed = DictKey::of(key)?;
        if !self.index.is_empty() {
            return Ok(self.index.get(&indexed).copied());
        }
        compare::position(self.entries.iter().map(|entry| &entry.0), key)
    }
}

fn tag(name: &str) -> u8 {
    name.bytes().next().unwrap_or(0).wrapping_add((name.len() as u8).wrapping_mul(32))
}

/// Empty if `dict` is no dict.
pub fn entries(dict: &Value) -> &[(Value, Value)] {
    py(dict).dict().map_or(&[], Dict::entries)
}

/// The entries whose keys are strings, which in a dict from JSON are all.
pub fn fields(dict: &Value) -> impl Iterator<Item = (Arc<str>, Value)> {
    let entries = entries(dict).iter();
    entries.filter_map(|(key, value)| Some(((**py(key).text()?).into(), value.clone())))
}

/// A field of a message or a configuration. One that holds `None` counts as missing.
pub fn field<'a>(dict: &'a Value, name: &str) -> Option<&'a Value> {
    py(dict).dict()?.field(name).filter(|value| !value.is_none())
}

pub fn text_field<'a>(dict: &'a Value, name: &str) -> Option<&'a str> {
    Some(py(field(dict, name)?).text()?)
}

impl Object for Dict {
    fn is_true(self: &Arc<Self>) -> bool {
        !self.entries.is_empty()
    }

    /// minijinja calls this only to unpack, as in `{% set a, b = dict %}`.
    fn enumerate(self: &Arc<Self>) -> Enumerator {
        Enumerator::Values(self.entries.iter().map(|entry| entry.0.clone()).collect())
    }
}
