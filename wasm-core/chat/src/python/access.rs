//! `a.b`, `a[b]` and `a[b:c]`, as Jinja's immutable sandbox has them.

use std::sync::Arc;

use minijinja::value::ObjectRepr;

use super::methods::Method;
use super::namespace::Namespace;
use super::trail::{self, Missing};
use super::{Author, ListKind, Py, Result, Text, Value, py, raise, repr};
use crate::meter;

/// Whether `value` is the `loop` variable. minijinja does not export its type, but it is the only
/// map besides our dicts that a template can get hold of.
pub fn is_loop(value: &Value) -> bool {
    matches!(py(value), Py::Other)
        && value.as_object().is_some_and(|it| it.repr() == ObjectRepr::Map)
}

/// What Python's `getattr` finds. So a dict's methods count, and its keys do not.
pub fn own_attribute(value: &Value, name: &str) -> Result<Option<Value>> {
    meter::spend(2 + name.len() / 8)?;
    if let Some(namespace) = value.downcast_object_ref::<Namespace>() {
        return Ok(namespace.fields().field(name).filter(|_| !name.starts_with('_')).cloned());
    }
    Ok(match (py(value), name) {
        (Py::Undefined, _) => raise!("cannot read {name} of an undefined value"),
        (Py::List(list), "grouper" | "list") if list.kind == ListKind::Group => {
            Some(list.items[usize::from(name == "list")].clone())
        }
        (Py::Other, _) => Some(value.get_attr(name)?),
        _ => Method::find(value, name),
    })
}

/// `value.name`: an attribute first, and then a dict's key.
pub fn attribute(value: &Value, name: &Arc<str>) -> Result<Value> {
    match py(value) {
        Py::Dict(dict) if !Method::is_of_dicts(name) => {
            meter::spend(2 + name.len() / 8)?;
            let found = trail::read(dict, dict.field(name));
            Ok(found.unwrap_or_else(|| Missing::field(dict, name.clone())))
        }
        _ => own_attribute(value, name).map(Option::unwrap_or_default),
    }
}

/// `value[key]`: a key or an index first, and then an attribute.
pub fn item(value: &Value, key: &Value) -> Result<Value> {
    let place = |len: usize| {
        let index = py(key).int()?;
        usize::try_from(if index < 0 { index + len as i128 } else { index }).ok()
    };
    let found = match (py(value), py(key)) {
        (Py::Undefined, _) => raise!("cannot read [{}] of an undefined value", &*repr::repr(key)?),
        (Py::Dict(_), Py::Dict(_)) => None,
        (Py::Dict(_), Py::List(list)) if list.kind != ListKind::Tuple => None,
        (Py::Dict(dict), _) => trail::read(dict, dict.get(key)?),
        (Py::List(list), _) if list.kind.has_subscripts() => {
            place(list.items.len()).and_then(|at| list.items.get(at)).cloned()
        }
        (Py::Str(text), Py::Int(_) | Py::Bool(_)) => {
            let char = place(text.count_chars()?).and_then(|at| text.char_indices().nth(at));
            char.map(|(at, char)| text.part(at..at + char.len_utf8())).transpose()?.map(Value::from)
        }
        _ => None,
    };
    Ok(match (found, py(key)) {
        (None, Py::Str(name)) => match (own_attribute(value, name)?, py(value)) {
            (None, Py::Dict(dict)) => {
                meter::spend(4).map(|()| Missing::field(dict, (&**name).into()))?
            }
            (found, _) => found.unwrap_or_default(),
        },
        (found, _) => found.unwrap_or_default(),
    })
}

/// Turns a slice's `[start, stop, step]` into its first index, its number of items and its step.
/// For `[::-1]` on three items that is `(2, 3, -1)`.
fn resolve(bounds: [Option<i128>; 3], len: usize) -> Result<(i128, usize, i128)> {
    let (len, step) = (len as i128, bounds[2].unwrap_or(1).clamp(-1 << 32, 1 << 32));
    let (lowest, highest) = match step {
        0 => raise!("a slice's step cannot be zero"),
        1.. => (0, len),
        _ => (-1, len - 1),
    };
    let place = |index: i128| (if index < 0 { index + len } else { index }).clamp(lowest, highest);
    let (first, last) = if step > 0 { (lowest, highest) } else { (highest, lowest) };
    let (start, stop) = (bounds[0].map_or(first, place), bounds[1].map_or(last, place));
    Ok((start, ((stop - start + step - step.signum()) / step).max(0) as usize, step))
}

pub fn slice_text(text: &Text, bounds: [Option<i128>; 3]) -> Result<Text> {
    let (start, count, step) = resolve(bounds, text.count_chars()?)?;
    let mut starts = text.char_indices().map(|char| char.0).chain([text.len()]);
    if step == 1 {
        meter::spend_on_bytes(2 * text.len())?;
        let from = starts.nth(start as usize).unwrap_or(text.len());
        let to = count.checked_sub(1).and_then(|more| starts.nth(more)).unwrap_or(from);
        return text.part(from..to);
    }
    meter::spend_on_chars(text)?;
    let (starts, mut picked) = (Vec::from_iter(starts), text.empty_like()?);
    for at in (0..count as i128).map(|taken| (start + taken * step) as usize) {
        picked.append_part(text, starts[at]..starts[at + 1])?;
    }
    Ok(picked)
}

/// `bounds` are the start, the stop and the step.
pub fn slice(value: &Value, bounds: &[Value]) -> Result<Value> {
    let mut ints = [None; 3];
    for (int, bound) in ints.iter_mut().zip(bounds).filter(|both| !both.1.is_none()) {
        *int = py(bound).int();
        if int.is_none() {
            raise!("a slice's bound must be an int, not {}", py(bound).type_name());
        }
    }
    match py(value) {
        Py::Str(text) => slice_text(text, ints).map(Value::from),
        Py::List(list) if list.kind.has_subscripts() => {
            let (start, count, step) = resolve(ints, list.items.len())?;
            let kind = match list.kind {
                ListKind::Range([first, _, by]) => {
                    let at = |index: i128| (i128::from(first) + index * i128::from(by)) as i64;
                    let stop = at(start + count as i128 * step);
                    ListKind::Range([at(start), stop, by.wrapping_mul(step as i64)])
                }
                ListKind::List => ListKind::List,
                _ => ListKind::Tuple,
            };
            let item = |taken: i128| list.items[(start + taken * step) as usize].clone();
            kind.of((0..count as i128).map(item).collect())
        }
        other => raise!("cannot slice {}", other.type_name()),
    }
}

/// One part of a path such as `calls.0.name`, as a key: the int 0, or the string "name".
pub fn key_of(part: &str) -> Value {
    part.parse::<u32>().map_or_else(|_| Text::new(part, Author::Caller).into(), Value::from)
}
