//! Jinja's tests: what may follow `is`.

use super::{filters, is_function};
use crate::python::args::Args;
use crate::python::compare::{self, Comparison};
use crate::python::methods::{self, Method};
use crate::python::operators::Operator;
use crate::python::{Py, Result, Value, access, py, raise, repr};

pub type Test = fn(&Value, &Args) -> Result<bool>;

pub fn named(name: &str) -> Result<Test> {
    Ok(match name {
        "defined" => |value, _| Ok(!py(value).is_undefined()),
        "undefined" => |value, _| Ok(py(value).is_undefined()),
        "none" => |value, _| Ok(value.is_none()),
        "boolean" => |value, _| Ok(matches!(py(value), Py::Bool(_))),
        "true" => |value, _| Ok(matches!(py(value), Py::Bool(true))),
        "false" => |value, _| Ok(matches!(py(value), Py::Bool(false))),
        "integer" => |value, _| Ok(matches!(py(value), Py::Int(_))),
        "float" => |value, _| Ok(matches!(py(value), Py::Float(_))),
        "number" => |value, _| Ok(py(value).float().is_some()),
        "string" => |value, _| Ok(py(value).text().is_some()),
        "mapping" => |value, _| Ok(py(value).dict().is_some()),
        "escaped" => |value, _| Ok(py(value).text().is_some_and(|text| text.is_markup)),
        "iterable" => |value, _| Ok(is_iterable(value)),
        "sequence" => |value, _| match py(value) {
            Py::List(list) => Ok(list.kind.has_subscripts()),
            _ => Ok(is_iterable(value)),
        },
        "callable" => |value, _| {
            let is_method = value.downcast_object_ref::<Method>().is_some();
            Ok(is_method
                || is_function(value)
                || py(value).is_undefined()
                || access::is_loop(value))
        },
        "lower" => {
            |value, args| Ok(methods::of_string(&*repr::str(value)?, "islower", args)?.is_true())
        }
        "upper" => {
            |value, args| Ok(methods::of_string(&*repr::str(value)?, "isupper", args)?.is_true())
        }
        "odd" => |value, _| has_remainder(value, &2.into(), 1),
        "even" => |value, _| has_remainder(value, &2.into(), 0),
        "divisibleby" => |value, args| has_remainder(value, args.bind(["num"])?[0].required()?, 0),
        "filter" => {
            |value, _| Ok(py(value).text().is_some_and(|name| filters::find(name).is_some()))
        }
        "test" => |value, _| {
            Ok(py(value).text().is_some_and(|name| name.len() < 16 && named(name).is_ok()))
        },
        "sameas" => is_same,
        "in" => |value, args| compare::contains(args.bind(["seq"])?[0].required()?, value),
        "==" | "eq" | "equalto" => |value, args| compares(value, Comparison::Equal, args),
        "!=" | "ne" => |value, args| compares(value, Comparison::NotEqual, args),
        "<" | "lt" | "lessthan" => |value, args| compares(value, Comparison::Less, args),
        "<=" | "le" => |value, args| compares(value, Comparison::LessOrEqual, args),
        ">" | "gt" | "greaterthan" => |value, args| compares(value, Comparison::Greater, args),
        ">=" | "ge" => |value, args| compares(value, Comparison::GreaterOrEqual, args),
        _ => raise!("the test {name} is unknown"),
    })
}

fn is_iterable(value: &Value) -> bool {
    matches!(py(value), Py::Undefined | Py::Str(_) | Py::List(_) | Py::Dict(_))
}

fn has_remainder(value: &Value, divisor: &Value, rest: i64) -> Result<bool> {
    compare::equal(&Operator::Modulo.apply(value, divisor)?, &rest.into())
}

fn compares(value: &Value, comparison: Comparison, args: &Args) -> Result<bool> {
    comparison.holds(value, args.bind(["other"])?[0].required()?)
}

fn is_same(value: &Value, args: &Args) -> Result<bool> {
    let other = args.bind(["other"])?[0].required()?;
    Ok(match (py(value), py(other)) {
        (Py::None, Py::None) => true,
        (Py::Bool(left), Py::Bool(right)) => left == right,
        (Py::Int(left), Py::Int(right)) => left == right,
        (Py::Str(left), Py::Str(right)) if left.len() <= 1 => **left == **right,
        _ => compare::is_same_object(value, other),
    })
}

#[cfg(test)]
mod tests {
    use crate::testing::assert_prints;

    #[test]
    fn tests_know_pythons_types() {
        assert_prints(&[
            ("[true is number, true is integer, 1 is true]", "[True, False, False]"),
            ("['a' is iterable, {} is sequence, none is iterable]", "[True, True, False]"),
            ("[none is defined, {}.a is defined, -3 is odd]", "[True, False, True]"),
        ]);
    }
}
