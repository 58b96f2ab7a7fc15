//! `==`, `<` and `in`, and sorting.

use std::cmp::Ordering;

use super::{List, ListKind, Py, Result, Value, py, raise, strings};
use crate::meter;

fn is_same_type(left: &List, right: &List) -> bool {
    left.kind.name() == right.kind.name()
}

/// Python's `id`, for a string, a list, a dict or a namespace.
pub fn address(value: &Value) -> Option<usize> {
    fn of<T: 'static>(value: &Value) -> Option<usize> {
        value.downcast_object_ref::<T>().map(|object| std::ptr::from_ref(object).addr())
    }
    (of::<List>(value).or_else(|| of::<super::Dict>(value)))
        .or_else(|| of::<super::Text>(value))
        .or_else(|| of::<super::namespace::Namespace>(value))
}

pub fn is_same_object(left: &Value, right: &Value) -> bool {
    address(left).is_some_and(|left| address(right) == Some(left))
}

/// None if either is no number, and `Some(None)` if either is NaN. As in Python, an int and a float
/// are compared exactly: `2**53 + 1` is greater than `2.0**53`, to which it would round.
fn order_numbers(left: Py, right: Py) -> Option<Option<Ordering>> {
    let rounded = left.float()?.partial_cmp(&right.float()?);
    let exact = |number: Py| number.int().or(number.float().map(|float| float as i128));
    let has_int = left.int().or(right.int()).is_some();
    Some(
        rounded
            .map(|order| if has_int { order.then(exact(left).cmp(&exact(right))) } else { order }),
    )
}

pub fn equal(left: &Value, right: &Value) -> Result<bool> {
    meter::spend(1)?;
    Ok(match (py(left), py(right)) {
        (Py::Str(left), Py::Str(right)) => {
            meter::spend_on_bytes(left.len().min(right.len()))?;
            **left == **right
        }
        (Py::Undefined, Py::Undefined) | (Py::None, Py::None) => true,
        (Py::List(left), Py::List(right))
            if is_same_type(left, right) && left.kind != ListKind::Generator =>
        {
            left.items.len() == right.items.len() && first_difference(left, right)?.is_none()
        }
        (Py::Dict(left), Py::Dict(right)) if left.entries().len() == right.entries().len() => {
            for (key, value) in left.entries() {
                if !right.get(key)?.map_or(Ok(false), |other| equal(value, other))? {
                    return Ok(false);
                }
            }
            true
        }
        (one, other) => match order_numbers(one, other) {
            Some(order) => order == Some(Ordering::Equal),
            None => is_same_object(left, right),
        },
    })
}

fn first_difference<'a>(left: &'a List, right: &'a List) -> Result<Option<[&'a Value; 2]>> {
    for (left, right) in left.items.iter().zip(&right.items) {
        if !equal(left, right)? {
            return Ok(Some([left, right]));
        }
    }
    Ok(None)
}

/// The order for `<` and its like. None if a NaN decides it, which makes every such comparison
/// false.
pub fn order(left: &Value, right: &Value) -> Result<Option<Ordering>> {
    meter::spend(1)?;
    match (py(left), py(right)) {
        (Py::Str(left), Py::Str(right)) => {
            meter::spend_on_bytes(left.len().min(right.len()))?;
            Ok(Some((**left).cmp(right)))
        }
        (Py::List(left), Py::List(right))
            if is_same_type(left, right) && left.kind.is_list_or_tuple() =>
        {
            match first_difference(left, right)? {
                Some([left, right]) => order(left, right),
                None => Ok(Some(left.items.len().cmp(&right.items.len()))),
            }
        }
        (left, right) => match order_numbers(left, right) {
            Some(order) => Ok(order),
            None => raise!("cannot order {} and {}", left.type_name(), right.type_name()),
        },
    }
}

pub fn position<'a>(
    items: impl Iterator<Item = &'a Value>,
    wanted: &Value,
) -> Result<Option<usize>> {
    for (at, item) in items.enumerate() {
        if equal(item, wanted)? {
            return Ok(Some(at));
        }
    }
    Ok(None)
}

pub fn contains(container: &Value, item: &Value) -> Result<bool> {
    Ok(match (py(container), py(item)) {
        (Py::Undefined, _) => false,
        (Py::Str(text), Py::Str(part)) => {
            strings::spend_on_search(text, part)?;
            text.contains(&**part)
        }
        (Py::Dict(dict), _) => dict.get(item)?.is_some(),
        (Py::List(list), _) if list.kind == ListKind::Generator => {
            position(std::iter::from_fn(|| list.take(1).first()), item)?.is_some()
        }
        (Py::List(list), _) => position(list.items.iter(), item)?.is_some(),
        (container, item) => {
            raise!("cannot look for {} in {}", item.type_name(), container.type_name())
        }
    })
}

#[derive(Clone, Copy)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    In,
    NotIn,
}

impl Comparison {
    pub fn holds(self, left: &Value, right: &Value) -> Result<bool> {
        Ok(match self {
            Self::Equal => equal(left, right)?,
            Self::NotEqual => !equal(left, right)?,
            Self::Less => order(left, right)?.is_some_and(Ordering::is_lt),
            Self::LessOrEqual => order(left, right)?.is_some_and(Ordering::is_le),
            Self::Greater => order(left, right)?.is_some_and(Ordering::is_gt),
            Self::GreaterOrEqual => order(left, right)?.is_some_and(Ordering::is_ge),
            Self::In => contains(right, left)?,
            Self::NotIn => !contains(right, left)?,
        })
    }
}

/// A stable merge sort of `(key, item)` pairs by their keys. Rust's own sort cannot stop at an
/// error, and may panic on an order that is not total, as with NaN.
pub fn sorted<T>(mut pairs: Vec<(Value, T)>, is_reversed: bool) -> Result<Vec<(Value, T)>> {
    if pairs.len() < 2 {
        return Ok(pairs);
    }
    meter::spend(pairs.len())?;
    let later = pairs.split_off(pairs.len() / 2);
    let mut later = sorted(later, is_reversed)?.into_iter().peekable();
    let goes_first = if is_reversed { Comparison::Greater } else { Comparison::Less };
    let mut merged = Vec::new();
    for pair in sorted(pairs, is_reversed)? {
        while later.peek().map_or(Ok(false), |next| goes_first.holds(&next.0, &pair.0))? {
            merged.extend(later.next());
        }
        merged.push(pair);
    }
    merged.extend(later);
    Ok(merged)
}
