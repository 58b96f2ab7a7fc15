//! Python's values, and what Python does with them.
//!
//! Templates are written for Jinja, which runs on Python: `{{ [none, 'a'] }}` must print
//! `[None, 'a']`. minijinja's rules differ slightly, so our strings, lists and dicts travel through
//! it as opaque objects inside its `Value`. `py` opens a `Value` again.

pub mod access;
pub mod args;
pub mod compare;
mod dict;
pub mod format;
mod format_spec;
pub mod json_read;
pub mod json_write;
mod list;
pub mod methods;
pub mod namespace;
pub mod numbers;
pub mod operators;
pub mod passes;
pub mod repr;
pub mod strftime;
pub mod strings;
mod text;
pub mod trail;
pub mod unicode;

pub use dict::{Dict, DictKey, entries, field, fields, text_field};
pub use list::{List, ListKind, items, length, to_list};
pub use minijinja::Value;
use minijinja::value::ValueKind;
pub use text::{Author, Text};

pub type Result<T> = std::result::Result<T, minijinja::Error>;

/// Returns an error from the function, where Python would raise an exception.
macro_rules! raise {
    ($($message:tt)+) => {
        return Err($crate::python::error(format!($($message)+)))
    };
}
pub(crate) use raise;

pub fn error(message: String) -> minijinja::Error {
    minijinja::Error::new(minijinja::ErrorKind::InvalidOperation, message)
}

/// Lists and dicts nest no deeper, so that whatever walks them fits in the stack.
pub const MOST_DEPTH: u8 = 100;

/// A borrowed `Value`, sorted by its Python type for a `match`.
#[derive(Clone, Copy)]
pub enum Py<'a> {
    Undefined,
    None,
    Bool(bool),
    Int(i128),
    Float(f64),
    Str(&'a Text),
    List(&'a List),
    Dict(&'a Dict),
    /// A namespace, a loop, or something to call.
    Other,
}

pub fn py(value: &Value) -> Py<'_> {
    if let Some(object) = value.as_object() {
        return (object.downcast_ref().map(Py::Str))
            .or_else(|| object.downcast_ref().map(Py::Dict))
            .or_else(|| object.downcast_ref().map(Py::List))
            .or_else(|| object.downcast_ref::<trail::Missing>().map(|_| Py::Undefined))
            .unwrap_or(Py::Other);
    }
    match value.kind() {
        ValueKind::Undefined => Py::Undefined,
        ValueKind::None => Py::None,
        ValueKind::Bool => Py::Bool(value.is_true()),
        _ if value.is_integer() => value.clone().try_into().map_or(Py::Other, Py::Int),
        _ => value.clone().try_into().map_or(Py::Other, Py::Float),
    }
}

impl<'a> Py<'a> {
    pub fn type_name(self) -> &'static str {
        match self {
            Self::Undefined => "an undefined value",
            Self::None => "None",
            Self::Bool(_) => "a bool",
            Self::Int(_) => "an int",
            Self::Float(_) => "a float",
            Self::Str(_) => "a string",
            Self::List(list) => list.kind.name(),
            Self::Dict(_) => "a dict",
            Self::Other => "an object",
        }
    }

    pub fn is_undefined(self) -> bool {
        matches!(self, Self::Undefined)
    }

    pub fn int(self) -> Option<i128> {
        match self {
            Self::Bool(flag) => Some(flag.into()),
            Self::Int(int) => Some(int),
            _ => None,
        }
    }

    pub fn float(self) -> Option<f64> {
        if let Self::Float(float) = self { Some(float) } else { self.int().map(|int| int as f64) }
    }

    pub fn text(self) -> Option<&'a Text> {
        if let Self::Str(text) = self { Some(text) } else { None }
    }

    pub fn dict(self) -> Option<&'a Dict> {
        if let Self::Dict(dict) = self { Some(dict) } else { None }
    }
}

pub fn none() -> Value {
    Value::from(())
}

/// The depth of a container that holds `values`.
fn depth_around<'a>(values: impl Iterator<Item = &'a Value>) -> Result<u8> {
    let mut deepest = 0;
    for value in values {
        let method = value.downcast_object_ref::<methods::Method>();
        deepest = deepest.max(match py(method.map_or(value, |method| &method.receiver)) {
            Py::List(list) => list.depth,
            Py::Dict(dict) => dict.depth,
            // Jinja's `loop` holds the list that it goes through, whose depth is not known here. So
            // it counts as too deep, or lists of loops over lists of loops could nest without end.
            Py::Other if access::is_loop(value) => MOST_DEPTH,
            _ => 0,
        });
    }
    check_depth(deepest.into()).map(|()| deepest + 1)
}

/// Refuses one more level of lists and dicts where there are `depth` already.
fn check_depth(depth: usize) -> Result<()> {
    if depth >= MOST_DEPTH.into() {
        raise!("lists and dicts are nested more than {MOST_DEPTH} deep");
    }
    Ok(())
}
