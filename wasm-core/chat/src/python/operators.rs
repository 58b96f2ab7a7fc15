//! Arithmetic, and what its operators do with strings and lists.

use super::args::size;
use super::{ListKind, Py, Result, Text, Value, format, numbers, py, raise, repr, strings};
use crate::meter;

#[derive(Clone, Copy, PartialEq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    FloorDivide,
    Modulo,
    Power,
}

impl Operator {
    pub fn apply(self, left: &Value, right: &Value) -> Result<Value> {
        let symbol = ["+", "-", "*", "/", "//", "%", "**"][self as usize];
        match (self, py(left), py(right)) {
            (Self::Add, Py::Str(left), Py::Str(right)) => add_strings(left, right),
            (Self::Add, Py::List(left), Py::List(right))
                if left.kind.is_list_or_tuple() && left.kind.name() == right.kind.name() =>
            {
                list_or_tuple(left.kind).of([&left.items[..], &right.items].concat())
            }
            (Self::Multiply, Py::Str(text), times) | (Self::Multiply, times, Py::Str(text))
                if let Some(times) = times.int() =>
            {
                strings::repeat(text, size(times)).map(Value::from)
            }
            (Self::Multiply, Py::List(list), times) | (Self::Multiply, times, Py::List(list))
                if let Some(times) = times.int().filter(|_| list.kind.is_list_or_tuple()) =>
            {
                let len = list.items.len().saturating_mul(size(times));
                meter::spend(len.saturating_mul(2))?;
                list_or_tuple(list.kind).of(list.items.iter().cycle().take(len).cloned().collect())
            }
            (Self::Modulo, Py::Str(pattern), _) => format::percent(pattern, right).map(Value::from),
            (_, left, right) => {
                match (left.int().zip(right.int()), left.float().zip(right.float())) {
                    (Some((left, right)), _) => numbers::on_ints(self, left, right),
                    (_, Some((left, right))) => {
                        numbers::on_floats(self, left, right).map(Value::from)
                    }
                    _ => {
                        raise!("cannot compute {} {symbol} {}", left.type_name(), right.type_name())
                    }
                }
            }
        }
    }
}

fn list_or_tuple(kind: ListKind) -> ListKind {
    if kind == ListKind::List { ListKind::List } else { ListKind::Tuple }
}

fn add_strings(left: &Text, right: &Text) -> Result<Value> {
    let is_markup = left.is_markup || right.is_markup;
    let mut sum = Text::default().with_markup(is_markup);
    for text in [left, right] {
        strings::append_escaping(&mut sum, text)?;
    }
    Ok(sum.into())
}

/// `a + b + c`, with plain strings copied just once.
pub fn sum(terms: &[Value]) -> Result<Value> {
    if terms.iter().all(|term| py(term).text().is_some_and(|text| !text.is_markup)) {
        return concatenate(terms);
    }
    terms[1..].iter().try_fold(terms[0].clone(), |sum, term| Operator::Add.apply(&sum, term))
}

/// `a ~ b ~ c`
pub fn concatenate(parts: &[Value]) -> Result<Value> {
    meter::spend(6)?;
    let lengths = parts.iter().filter_map(|part| Some(py(part).text()?.len()));
    // The bytes have not been paid for yet, so reserve little. A huge result grows as it is
    // charged.
    let mut text = Text::with_capacity(lengths.fold(0, usize::saturating_add).min(1 << 16));
    parts.iter().try_for_each(|part| repr::write_str(&mut text, part))?;
    Ok(text.into())
}

pub fn negate(value: &Value) -> Result<Value> {
    match py(value) {
        Py::Float(float) => Ok(Value::from(-float)),
        _ => Operator::Subtract.apply(&Value::from(0), value),
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::{assert_prints, error_of, render};

    #[test]
    fn numbers_divide_and_print_as_in_python() {
        assert_prints(&[
            ("(-7 // 2, -7 % 2, 7 % -2.5)", "(-4, 1, -0.5)"),
            ("(4 / 2, 2 ** -1, true + 1)", "(2.0, 0.5, 2)"),
            ("(0.1 + 0.2, 1e16, 0.00001)", "(0.30000000000000004, 1e+16, 1e-05)"),
            ("2 ** 53 + 1 > 2.0 ** 53", "True"),
        ]);
    }

    #[test]
    fn strings_and_lists_add_and_repeat() {
        assert_prints(&[
            ("'ab' * 2 ~ 1 ~ none", "abab1None"),
            ("[1] * 2 + ['a']", "[1, 1, 'a']"),
            ("'<' | safe + '<'", "<&lt;"),
        ]);
        let error = "the chat template, line 1: cannot compute a string + an int";
        assert_eq!(error_of(render("{{ 'a' + 1 }}")), error);
    }

    #[test]
    fn a_huge_string_is_refused_before_it_is_built() {
        assert!(error_of(render("{{ 'a' * 10 ** 9 }}")).contains("too much work"));
    }
}
