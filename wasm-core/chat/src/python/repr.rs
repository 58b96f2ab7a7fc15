//! `str` and `repr`.

use std::borrow::Cow;
use std::fmt::Write;

use super::methods::Method;
use super::namespace::Namespace;
use super::{Author, ListKind, MOST_DEPTH, Py, Result, Text, Value, numbers, py, raise, unicode};
use crate::meter;

pub fn str(value: &Value) -> Result<Cow<'_, Text>> {
    if let Py::Str(text) = py(value) {
        return Ok(Cow::Borrowed(text));
    }
    let mut text = Text::default();
    write_str(&mut text, value).map(|()| Cow::Owned(text))
}

pub fn write_str(out: &mut Text, value: &Value) -> Result<()> {
    match py(value) {
        Py::Undefined => Ok(()),
        Py::Str(text) => out.append(text),
        // An int counts as the template's, since it may be part of a marker:
        // `<|image_{{ loop.index }}|>`.
        Py::Int(int) => out.push(&int.to_string(), Author::Template),
        _ => write_repr(out, value, 0),
    }
}

pub fn repr(value: &Value) -> Result<Text> {
    let mut text = Text::default();
    write_repr(&mut text, value, 0).map(|()| text)
}

fn write_repr(out: &mut Text, value: &Value, depth: u8) -> Result<()> {
    meter::spend(4)?;
    if depth > MOST_DEPTH {
        raise!("cannot print a namespace that holds itself");
    }
    let word = match py(value) {
        Py::Undefined => "Undefined".into(),
        Py::None => "None".into(),
        Py::Bool(flag) => if flag { "True" } else { "False" }.into(),
        Py::Int(int) => int.to_string(),
        Py::Float(float) => numbers::float_repr(float)?,
        Py::Str(text) => return write_quoted(out, text),
        Py::Dict(dict) => return write_entries(out, dict.entries(), depth),
        Py::List(list) => match list.kind {
            ListKind::List => return write_items(out, ["[", "]"], &list.items, depth),
            ListKind::Tuple | ListKind::Group => {
                let close = if list.items.len() == 1 { ",)" } else { ")" };
                return write_items(out, ["(", close], &list.items, depth);
            }
            ListKind::View(name) => {
                return write_items(out, [&format!("{name}(["), "])"], &list.items, depth);
            }
            ListKind::Range([start, stop, 1]) => format!("range({start}, {stop})"),
            ListKind::Range([start, stop, step]) => format!("range({start}, {stop}, {step})"),
            // Here and for a method, Python adds an address that differs from run to run.
            ListKind::Generator => "<generator object>".into(),
        },
        Py::Other if let Some(method) = value.downcast_object_ref::<Method>() => {
            format!("<built-in method {}>", method.name)
        }
        Py::Other if let Some(namespace) = value.downcast_object_ref::<Namespace>() => {
            let entries = namespace.fields().entries().to_vec();
            out.push("<Namespace ", Author::Caller)?;
            write_entries(out, &entries, depth)?;
            ">".into()
        }
        Py::Other => raise!("cannot print a function, a macro or a loop"),
    };
    out.push(&word, Author::Caller)
}

fn write_items(out: &mut Text, brackets: [&str; 2], items: &[Value], depth: u8) -> Result<()> {
    out.push(brackets[0], Author::Caller)?;
    for (at, item) in items.iter().enumerate() {
        out.push(if at == 0 { "" } else { ", " }, Author::Caller)?;
        write_repr(out, item, depth + 1)?;
    }
    out.push(brackets[1], Author::Caller)
}

fn write_entries(out: &mut Text, entries: &[(Value, Value)], depth: u8) -> Result<()> {
    out.push("{", Author::Caller)?;
    for (at, (key, value)) in entries.iter().enumerate() {
        out.push(if at == 0 { "" } else { ", " }, Author::Caller)?;
        write_repr(out, key, depth + 1)?;
        out.push(": ", Author::Caller)?;
        write_repr(out, value, depth + 1)?;
    }
    out.push("}", Author::Caller)
}

/// Writes a character as Python escapes it: `\xe9`, `\u20ac` or `\U0001f600`.
pub fn write_escape(char: char, out: &mut String) {
    _ = match char as u32 {
        code @ ..0x100 => write!(out, "\\x{code:02x}"),
        code @ ..0x10000 => write!(out, "\\u{code:04x}"),
        code => write!(out, "\\U{code:08x}"),
    }
}

fn write_quoted(out: &mut Text, text: &Text) -> Result<()> {
    let quote = if text.contains('\'') && !text.contains('"') { '"' } else { '\'' };
    let (open, close) = if text.is_markup { ("Markup(", ")") } else { ("", "") };
    out.push(&format!("{open}{quote}"), Author::Caller)?;
    out.append(&text.map_chars(|char, out| match char {
        '\t' | '\n' | '\r' | '\\' => out.extend(char.escape_default()),
        _ if char == quote => out.extend(['\\', quote]),
        _ if unicode::is_printable(char) => out.push(char),
        _ => write_escape(char, out),
    })?)?;
    out.push(&format!("{quote}{close}"), Author::Caller)
}
