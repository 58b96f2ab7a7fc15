//! Lists, and the other types that hold items in order.

use std::borrow::Cow;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use minijinja::value::{Enumerator, Object, ObjectRepr};

use super::{Py, Result, Value, access, depth_around, py, raise};
use crate::meter;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ListKind {
    List,
    Tuple,
    /// A tuple from `groupby`, whose two items can also be read as `.grouper` and `.list`.
    Group,
    /// A `range`. Its start, stop and step are kept to print it, as in `range(0, 6, 2)`.
    Range([i64; 3]),
    /// What a dict's `keys`, `values` or `items` returns, with the name of its type.
    View(&'static str),
    /// What `map`, `select` and their like return. It is true even when empty, has no length and
    /// no subscripts, and gives each item once.
    Generator,
}

impl ListKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::List => "a list",
            Self::Tuple | Self::Group => "a tuple",
            Self::Range(_) => "a range",
            Self::View(_) => "a view of a dict",
            Self::Generator => "a generator",
        }
    }

    pub fn has_subscripts(self) -> bool {
        !matches!(self, Self::View(_) | Self::Generator)
    }

    pub fn is_tuple(self) -> bool {
        matches!(self, Self::Tuple | Self::Group)
    }

    pub fn is_list_or_tuple(self) -> bool {
        self == Self::List || self.is_tuple()
    }

    pub fn of(self, items: Vec<Value>) -> Result<Value> {
        meter::spend(4 + 2 * items.len())?;
        let depth = depth_around(items.iter())?;
        Ok(Value::from_object(List { kind: self, items, depth, taken: AtomicUsize::new(0) }))
    }
}

#[derive(Debug)]
pub struct List {
    pub kind: ListKind,
    pub items: Vec<Value>,
    /// How many levels of lists and dicts this is: 2 for `[[1]]`.
    pub(super) depth: u8,
    /// How many items a generator has given.
    taken: AtomicUsize,
}

impl List {
    /// The first `most` items, or all if there are fewer. A generator will not give them again.
    pub fn take(&self, most: usize) -> &[Value] {
        let rest = &self.items[self.taken.load(Relaxed)..];
        let taken = &rest[..most.min(rest.len())];
        if self.kind == ListKind::Generator {
            self.taken.fetch_add(taken.len(), Relaxed);
        }
        taken
    }
}

impl Object for List {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Seq
    }

    fn is_true(self: &Arc<Self>) -> bool {
        self.kind == ListKind::Generator || !self.items.is_empty()
    }

    fn get_value(self: &Arc<Self>, index: &Value) -> Option<Value> {
        self.items.get(index.as_usize()?).cloned()
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        Enumerator::Seq(self.items.len())
    }
}

/// What a loop over `value` goes through.
pub fn items(value: &Value) -> Result<Cow<'_, [Value]>> {
    let items: Cow<[Value]> = match py(value) {
        Py::Undefined => Cow::Borrowed(&[]),
        Py::Str(text) => text.characters()?.into(),
        Py::List(list) => list.take(usize::MAX).into(),
        Py::Dict(dict) => dict.entries().iter().map(|entry| entry.0.clone()).collect(),
        other => raise!("cannot loop over {}", other.type_name()),
    };
    meter::spend(items.len()).map(|()| items)
}

/// Python's `list(value)`.
pub fn to_list(value: &Value) -> Result<Value> {
    ListKind::List.of(items(value)?.into_owned())
}

pub fn length(value: &Value) -> Result<usize> {
    Ok(match py(value) {
        Py::Undefined => 0,
        Py::Str(text) => text.count_chars()?,
        Py::List(list) if list.kind != ListKind::Generator => list.items.len(),
        Py::Dict(dict) => dict.entries().len(),
        Py::Other if access::is_loop(value) => value.get_attr("length")?.try_into()?,
        other => raise!("{} has no length", other.type_name()),
    })
}
