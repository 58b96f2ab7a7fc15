//! The arguments of a call, bound to parameters by position or by name.

use minijinja::value::Kwargs;

use super::{Py, Result, Text, Value, py, raise};
use crate::meter;

#[derive(Default)]
pub struct Args<'a> {
    pub positional: &'a [Value],
    pub keywords: Vec<(String, Value)>,
}

impl<'a> Args<'a> {
    /// minijinja passes all keywords as one last value.
    pub fn new(values: &'a [Value]) -> Result<Self> {
        let Some((last, positional)) = values.split_last().filter(|it| it.0.is_kwargs()) else {
            return Ok(Self { positional: values, keywords: Vec::new() });
        };
        let given = Kwargs::try_from(last.clone())?;
        let keyword = |name: &str| {
            meter::spend(4 + name.len())?;
            Ok((name.to_string(), last.get_attr(name)?))
        };
        Ok(Self { positional, keywords: given.args().map(keyword).collect::<Result<_>>()? })
    }

    pub fn keyword(&self, name: &str) -> Option<&Value> {
        self.keywords.iter().find(|keyword| keyword.0 == name).map(|keyword| &keyword.1)
    }

    /// The first positional argument, and the rest.
    pub fn split_first(&self, name: &'static str) -> Result<(Arg<'a>, Self)> {
        let Some((first, positional)) = self.positional.split_first() else {
            raise!("the argument {name} is missing")
        };
        Ok((Arg { name, value: Some(first) }, Self { positional, keywords: self.keywords.clone() }))
    }

    /// Matches the arguments to parameters of these names, as Python does. With
    /// `["sep", "maxsplit"]`, the call `split(maxsplit=1)` gives an `Arg` with no value, and one
    /// with the value 1.
    pub fn bind<const N: usize>(&self, names: [&'static str; N]) -> Result<[Arg<'_>; N]> {
        self.check(&names)?;
        let mut positional = self.positional.iter();
        Ok(names.map(|name| Arg { name, value: positional.next().or_else(|| self.keyword(name)) }))
    }

    fn check(&self, names: &[&str]) -> Result<()> {
        let Some(unfilled) = names.get(self.positional.len()..) else {
            raise!("a call has {} arguments too many", self.positional.len() - names.len())
        };
        match self.keywords.iter().find(|keyword| !unfilled.contains(&&*keyword.0)) {
            Some((name, _)) => raise!("a call has the unexpected argument {name}"),
            None => Ok(()),
        }
    }
}

/// One parameter, with its value unless the call left it out.
#[derive(Clone, Copy)]
pub struct Arg<'a> {
    name: &'static str,
    pub value: Option<&'a Value>,
}

impl<'a> Arg<'a> {
    pub fn required(self) -> Result<&'a Value> {
        match self.value {
            Some(value) => Ok(value),
            None => raise!("the argument {} is missing", self.name),
        }
    }

    /// The value, unless it was left out or is `None`.
    pub fn given(self) -> Option<&'a Value> {
        self.value.filter(|value| !value.is_none())
    }

    pub fn flag(self) -> bool {
        self.value.is_some_and(Value::is_true)
    }

    pub fn text(self) -> Result<&'a Text> {
        match py(self.required()?) {
            Py::Str(text) => Ok(text),
            other => raise!("{} must be a string, not {}", self.name, other.type_name()),
        }
    }

    pub fn optional_text(self) -> Result<Option<&'a Text>> {
        self.given().map(|_| self.text()).transpose()
    }

    pub fn int(self) -> Result<i64> {
        let value = py(self.required()?);
        match value.int() {
            // Clamped well inside an i64, so that callers can add two results without overflow.
            Some(int) => Ok(int.clamp(-1 << 61, 1 << 61) as i64),
            None => raise!("{} must be an int, not {}", self.name, value.type_name()),
        }
    }

    pub fn int_or(self, default: i64) -> Result<i64> {
        self.given().map_or(Ok(default), |_| self.int())
    }

    /// A count such as `maxsplit`, which means no limit if it is left out or negative.
    pub fn most(self) -> Result<usize> {
        Ok(usize::try_from(self.int_or(-1)?).unwrap_or(usize::MAX))
    }
}

/// An int as a count or a width, where a negative one means 0. A huge one is clamped, since
/// the limits would refuse to build anything of that size anyway.
pub fn size(int: impl Into<i128>) -> usize {
    int.into().clamp(0, i32::MAX.into()) as usize
}
