//! `json.dumps`, for the filter `tojson`. Each string in the JSON keeps its author.

use std::fmt::Write;

use super::args::Args;
use super::{Author, Py, Result, Text, Value, compare, items, numbers, py, raise, repr, strings};
use crate::meter;

struct JsonWriter {
    out: Text,
    is_ascii: bool,
    indent: Option<Text>,
    /// What follows an item and what follows a key: by default `", "` and `": "`.
    separators: [Text; 2],
    sorts_keys: bool,
}

/// Takes the arguments of transformers' `tojson`.
pub fn dumps(value: &Value, args: &Args) -> Result<Text> {
    let [is_ascii, indent, separators, sorts_keys] =
        args.bind(["ensure_ascii", "indent", "separators", "sort_keys"])?;
    let indent = match indent.given().map(py) {
        Some(Py::Str(text)) => Some(text.copy()?),
        Some(_) => Some(strings::spaces(indent.int()?)?),
        None => None,
    };
    let separators = match separators.given().map(items).transpose()?.as_deref() {
        Some([item, key]) => [repr::str(item)?.copy()?, repr::str(key)?.copy()?],
        Some(_) => raise!("separators must be two strings"),
        None => [if indent.is_some() { "," } else { ", " }, ": "]
            .map(|it| Text::new(it, Author::Caller)),
    };
    let (is_ascii, sorts_keys) = (is_ascii.flag(), sorts_keys.flag());
    let mut writer = JsonWriter { out: Text::default(), is_ascii, indent, separators, sorts_keys };
    writer.value(value, 0).map(|()| writer.out)
}

fn scalar(value: &Value) -> Result<String> {
    Ok(match py(value) {
        Py::None => "null".into(),
        Py::Bool(flag) => flag.to_string(),
        Py::Int(int) => int.to_string(),
        Py::Float(float) => {
            numbers::float_repr(float)?.replace("nan", "NaN").replace("inf", "Infinity")
        }
        other => raise!("{} cannot be written as JSON", other.type_name()),
    })
}

impl JsonWriter {
    fn put(&mut self, text: &str) -> Result<()> {
        self.out.push(text, Author::Caller)
    }

    fn value(&mut self, value: &Value, depth: usize) -> Result<()> {
        meter::spend(3)?;
        match py(value) {
            Py::Str(text) => self.string(text),
            Py::List(list) if list.kind.is_list_or_tuple() => {
                self.container(["[", "]"], &mut list.items.iter().map(|item| (None, item)), depth)
            }
            Py::Dict(dict) => {
                let sorted =
                    self.sorts_keys.then(|| compare::sorted(dict.entries().to_vec(), false));
                let sorted = sorted.transpose()?;
                let entries = sorted.as_deref().unwrap_or(dict.entries()).iter();
                self.container(
                    ["{", "}"],
                    &mut entries.map(|(key, value)| (Some(key), value)),
                    depth,
                )
            }
            _ => self.put(&scalar(value)?),
        }
    }

    fn container(
        &mut self,
        brackets: [&str; 2],
        entries: &mut dyn Iterator<Item = (Option<&Value>, &Value)>,
        depth: usize,
    ) -> Result<()> {
        self.put(brackets[0])?;
        let mut is_empty = true;
        for (key, value) in entries {
            if !std::mem::take(&mut is_empty) {
                self.out.append(&self.separators[0])?;
            }
            self.new_line(depth + 1)?;
            if let Some(key) = key {
                match py(key) {
                    Py::Str(text) => self.string(text)?,
                    _ => self.put(&format!("\"{}\"", scalar(key)?))?,
                }
                self.out.append(&self.separators[1])?;
            }
            self.value(value, depth + 1)?;
        }
        if !is_empty {
            self.new_line(depth)?;
        }
        self.put(brackets[1])
    }

    fn new_line(&mut self, depth: usize) -> Result<()> {
        let Some(indent) = &self.indent else { return Ok(()) };
        self.out.push("\n", Author::Caller)?;
        (0..depth).try_for_each(|_| self.out.append(indent))
    }

    fn string(&mut self, text: &Text) -> Result<()> {
        let is_ascii = self.is_ascii;
        self.put("\"")?;
        self.out.append_changed(text, |run, out| {
            for char in run.chars() {
                match char {
                    '"' | '\\' | '\n' | '\r' | '\t' => out.extend(char.escape_default()),
                    '\x08' => out.push_str("\\b"),
                    '\x0c' => out.push_str("\\f"),
                    ' '..='~' => out.push(char),
                    '\x7f'.. if !is_ascii => out.push(char),
                    _ => {
                        for unit in char.encode_utf16(&mut [0; 2]) {
                            _ = write!(out, "\\u{unit:04x}");
                        }
                    }
                }
            }
        })?;
        self.put("\"")
    }
}
