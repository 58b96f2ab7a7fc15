//! Finds a filter by its name. The filters on numbers and JSON are here, and the others in
//! `sequences.rs` and `texts.rs`.

use super::{sequences, texts};
use crate::meter;
use crate::python::args::Args;
use crate::python::{Author, Py, Result, Text, Value};
use crate::python::{access, json_read, json_write, length, numbers, operators, py, raise};

pub type Filter = fn(&Value, &Args) -> Result<Value>;

pub fn find(name: &str) -> Option<Filter> {
    Some(match name {
        "abs" => abs,
        "attr" => |value, args| {
            let [name] = args.bind(["name"])?;
            Ok(access::own_attribute(value, name.text()?)?.unwrap_or_default())
        },
        "count" | "length" => |value, args| args.bind([]).and(length(value)).map(Value::from),
        "d" | "default" => default,
        "filesizeformat" => file_size,
        "float" => |value, args| {
            let [default] = args.bind(["default"])?;
            Ok(to_float(value)?.map(Value::from).or(default.value.cloned()).unwrap_or(0.0.into()))
        },
        // Jinja and transformers lack this filter, but some templates are for servers that have it.
        "from_json" | "fromjson" => |value, args| match args.bind([]).map(|[]| py(value))? {
            Py::Str(json) => json_read::loads(json),
            other => raise!("from_json needs a string, not {}", other.type_name()),
        },
        "int" => int,
        "round" => round,
        "tojson" => |value, args| json_write::dumps(value, args).map(Value::from),
        _ => return sequences::find(name).or_else(|| texts::find(name)),
    })
}

pub fn named(name: &str) -> Result<Filter> {
    match find(name) {
        Some(filter) => Ok(filter),
        None => raise!("the filter {name} is unknown or not supported"),
    }
}

fn default(value: &Value, args: &Args) -> Result<Value> {
    let [default, if_false] = args.bind(["default_value", "boolean"])?;
    if py(value).is_undefined() || if_false.flag() && !value.is_true() {
        return Ok(default.value.cloned().unwrap_or_else(|| Text::default().into()));
    }
    Ok(value.clone())
}

fn abs(value: &Value, _: &Args) -> Result<Value> {
    match py(value) {
        Py::Float(float) => Ok(float.abs().into()),
        number if let Some(int @ 0..) = number.int() => Ok(int.into()),
        _ => operators::negate(value),
    }
}

/// Python's `float`, or None where that refuses.
fn to_float(value: &Value) -> Result<Option<f64>> {
    match py(value) {
        Py::Undefined => raise!("an undefined value is no number"),
        Py::Str(text) => meter::spend(4 * text.len()).map(|()| numbers::parse_float(text)),
        other => Ok(other.float()),
    }
}

fn int(value: &Value, args: &Args) -> Result<Value> {
    let [default, base] = args.bind(["default", "base"])?;
    let (float, base) = (to_float(value)?, base.int_or(10)?);
    let exact = py(value).int().or_else(|| numbers::parse_int(py(value).text()?, base));
    match (exact, float) {
        (Some(int), _) => Ok(int.into()),
        (_, Some(float)) if float.is_finite() => numbers::truncate(float).map(Value::from),
        _ => Ok(default.value.cloned().unwrap_or(0.into())),
    }
}

fn round(value: &Value, args: &Args) -> Result<Value> {
    let [places, method] = args.bind(["precision", "method"])?;
    let (is_to_int, number) = (places.value.is_some_and(Value::is_none), py(value));
    let places = places.int_or(0)?;
    let Some(float) = number.float() else { raise!("cannot round {}", number.type_name()) };
    let scale = 10f64.powi(places.clamp(-400, 400) as i32);
    Ok(match (method.optional_text()?.map_or("common", |text| text), number.int()) {
        ("common", Some(int)) => numbers::round_int(int, places).into(),
        ("common", None) if is_to_int => numbers::truncate(float.round_ties_even())?.into(),
        ("common", None) => numbers::round_float(float, places)?.into(),
        // Python's `ceil` and `floor` give an int, which has no negative zero. `+ 0.0` turns -0.0
        // to 0.0.
        ("ceil", _) => (((float * scale).ceil() + 0.0) / scale).into(),
        ("floor", _) => (((float * scale).floor() + 0.0) / scale).into(),
        _ => raise!("the method of round must be common, ceil or floor"),
    })
}

fn file_size(value: &Value, args: &Args) -> Result<Value> {
    let is_binary = args.bind(["binary"])?[0].flag();
    let Some(bytes) = to_float(value)? else { raise!("a file's size must be a number") };
    let base: f64 = if is_binary { 1024.0 } else { 1000.0 };
    let power = (1..8).find(|&power| bytes < base.powi(power + 1)).unwrap_or(8);
    let prefix = &(if is_binary { " KMGTPEZY" } else { " kMGTPEZY" })[power as usize..][..1];
    let size = base * bytes / base.powi(power + 1);
    meter::spend(2000)?;
    let text = match bytes {
        1.0 => "1 Byte".into(),
        _ if bytes < base => format!("{} Bytes", numbers::truncate(bytes)?),
        _ => format!("{size:.1} {prefix}{}B", if is_binary { "i" } else { "" }),
    };
    Ok(Text::new(text, Author::Caller).into())
}

#[cfg(test)]
mod tests {
    use crate::testing::assert_prints;

    #[test]
    fn numbers_are_read_and_rounded_as_in_jinja() {
        assert_prints(&[
            (
                "['1_000' | int, '2.9' | int, 'x' | int(7), 'ff' | int(base=16)]",
                "[1000, 2, 7, 255]",
            ),
            ("[2.5 | round, 2.675 | round(2), 2.1 | round(0, 'ceil')]", "[2.0, 2.67, 3.0]"),
            ("[nothing | default(1), none | default(1), '' | default(1, true)]", "[1, None, 1]"),
        ]);
    }

    #[test]
    fn tojson_is_that_of_transformers() {
        assert_prints(&[
            ("{'b': '<é>', 'a': [1.0, none]} | tojson", r#"{"b": "<é>", "a": [1.0, null]}"#),
            ("[1, []] | tojson(indent=1)", "[\n 1,\n []\n]"),
        ]);
    }
}
