//! The filters on strings. Most take any value, and print it first.

use std::fmt::Write;

use super::filters::Filter;
use crate::meter;
use crate::python::args::{Args, size};
use crate::python::unicode::{Case, change_case, is_alphanumeric, is_space};
use crate::python::{Author, Dict, ListKind, Py, Result, Text, Value};
use crate::python::{access, compare, format, items, length, methods, py, raise, repr, strings};

pub fn find(name: &str) -> Option<Filter> {
    Some(match name {
        "capitalize" => |value, args| methods::of_string(&*repr::str(value)?, "capitalize", args),
        "lower" => |value, args| methods::of_string(&*repr::str(value)?, "lower", args),
        "upper" => |value, args| methods::of_string(&*repr::str(value)?, "upper", args),
        "trim" => |value, args| methods::of_string(&*repr::str(value)?, "strip", args),
        "center" => |value, args| {
            let width = args.bind(["width"])?[0].int_or(80)?;
            strings::center(&*repr::str(value)?, width, &strings::spaces(1)?).map(Value::from)
        },
        "e" | "escape" => |value, _| escaped(value).map(Value::from),
        "forceescape" => |value, _| strings::escape(&*repr::str(value)?).map(Value::from),
        "safe" => |value, _| Ok(repr::str(value)?.copy()?.with_markup(true).into()),
        "string" => |value, _| Ok(repr::str(value)?.copy()?.into()),
        "format" => percent,
        "indent" => indent,
        "pprint" => pretty,
        "replace" => replace,
        "title" => title,
        "truncate" => truncate,
        "urlencode" => url_encode,
        "wordcount" => |value, _| {
            let text = repr::str(value)?;
            meter::spend(2 * text.len())?;
            let words = text.split(|char| char != '_' && !is_alphanumeric(char));
            Ok(words.filter(|word| !word.is_empty()).count().into())
        },
        "xmlattr" => xml_attributes,
        _ => return None,
    })
}

fn escaped(value: &Value) -> Result<Text> {
    let mut out = Text::default().with_markup(true);
    strings::append_escaping(&mut out, &*repr::str(value)?).map(|()| out)
}

fn percent(value: &Value, args: &Args) -> Result<Value> {
    let values = match (args.positional, &args.keywords[..]) {
        (positional, []) => ListKind::Tuple.of(positional.to_vec())?,
        ([], _) => super::globals::dict(args)?.into_value()?,
        _ => raise!("format takes positional or keyword arguments, not both"),
    };
    format::percent(&*repr::str(value)?, &values).map(Value::from)
}

fn replace(value: &Value, args: &Args) -> Result<Value> {
    let [old, new, most] = args.bind(["old", "new", "count"])?;
    let (old, new) = (repr::str(old.required()?)?, repr::str(new.required()?)?);
    let text = repr::str(value)?.copy()?.with_markup(false);
    strings::replace(&text, &old, &new, most.most()?).map(Value::from)
}

fn title(value: &Value, _: &Args) -> Result<Value> {
    let starts_word = |before: char| is_space(before) || "-({[<".contains(before);
    let rule = |before: Option<char>, _| {
        if before.is_none_or(starts_word) { Case::Upper } else { Case::Lower }
    };
    Ok(change_case(&*repr::str(value)?, rule)?.with_markup(false).into())
}

fn indent(value: &Value, args: &Args) -> Result<Value> {
    let [width, first, blank] = args.bind(["width", "first", "blank"])?;
    let Py::Str(text) = py(value) else { raise!("cannot indent {}", py(value).type_name()) };
    let margin = match width.value.map(py) {
        Some(Py::Str(margin)) => margin.copy()?,
        _ => strings::spaces(width.int_or(4)?)?,
    };
    let (mut ended, mut out) = (text.copy()?, text.empty_like()?);
    ended.push("\n", Author::Caller)?;
    for (at, line) in strings::lines(&ended, false)?.iter().enumerate() {
        out.push(if at == 0 { "" } else { "\n" }, Author::Caller)?;
        if if at == 0 { first.flag() } else { blank.flag() || !line.is_empty() } {
            out.append(&margin)?;
        }
        out.append(line)?;
    }
    Ok(out.into())
}

fn truncate(value: &Value, args: &Args) -> Result<Value> {
    let [most, cuts_words, end, leeway] = args.bind(["length", "killwords", "end", "leeway"])?;
    let dots = Text::new("...", Author::Template);
    let (most, end) = (most.int_or(255)?, end.optional_text()?.unwrap_or(&dots));
    let kept = most - end.count_chars()? as i64;
    if kept < 0 {
        raise!("truncate needs a length of at least that of its end");
    }
    if length(value)? <= size(most + leeway.int_or(5)?) {
        return Ok(value.clone());
    }
    let Py::Str(text) = py(value) else { raise!("cannot truncate {}", py(value).type_name()) };
    let mut short = access::slice_text(text, [None, Some(kept.into()), None])?;
    if let Some(space) = short.rfind(' ').filter(|_| !cuts_words.flag()) {
        short.truncate(space);
    }
    strings::append_escaping(&mut short, end).map(|()| short.into())
}

fn with_sorted_keys(value: &Value) -> Result<Value> {
    match py(value) {
        Py::Dict(dict) => {
            let entries = compare::sorted(dict.entries().to_vec(), false)?.into_iter();
            let entries = entries.map(|(key, value)| Ok((key, with_sorted_keys(&value)?)));
            Dict::from_pairs(entries.collect::<Result<Vec<_>>>()?)?.into_value()
        }
        Py::List(list) if list.kind.is_list_or_tuple() => {
            list.kind.of(list.items.iter().map(with_sorted_keys).collect::<Result<_>>()?)
        }
        _ => Ok(value.clone()),
    }
}

fn pretty(value: &Value, _: &Args) -> Result<Value> {
    let text = repr::repr(&with_sorted_keys(value)?)?;
    if text.count_chars()? > 80 {
        raise!("pprint is supported only for a value that fits on one line");
    }
    Ok(text.into())
}

fn url_quoted(value: &Value, is_in_query: bool) -> Result<Text> {
    let text = repr::str(value)?;
    meter::spend(4 * text.len())?;
    let quoted = text.map_chars(|char, out| match char {
        _ if char.is_ascii_alphanumeric() || "_.-~".contains(char) => out.push(char),
        '/' if !is_in_query => out.push('/'),
        ' ' if is_in_query => out.push('+'),
        _ => char.encode_utf8(&mut [0; 4]).bytes().for_each(|byte| _ = write!(out, "%{byte:02X}")),
    })?;
    Ok(quoted.with_markup(false))
}

fn url_encode(value: &Value, _: &Args) -> Result<Value> {
    let pairs = match py(value) {
        Py::Dict(dict) => dict.pairs()?,
        Py::List(_) => items(value)?.into_owned(),
        _ => return url_quoted(value, false).map(Value::from),
    };
    let mut query = Text::default();
    for pair in &pairs {
        let [key, value] = &*items(pair)? else { raise!("urlencode needs pairs") };
        for (punctuation, part) in [(if query.is_empty() { "" } else { "&" }, key), ("=", value)] {
            query.push(punctuation, Author::Caller)?;
            query.append(&url_quoted(part, true)?)?;
        }
    }
    Ok(query.into())
}

fn xml_attributes(value: &Value, args: &Args) -> Result<Value> {
    let has_space = args.bind(["autospace"])?[0].value.is_none_or(Value::is_true);
    let Py::Dict(dict) = py(value) else { raise!("xmlattr needs a dict") };
    meter::spend(dict.entries().len())?;
    let mut out = Text::default();
    for (key, value) in
        dict.entries().iter().filter(|it| !it.1.is_none() && !py(&it.1).is_undefined())
    {
        if repr::str(key)?.contains(|char: char| char.is_ascii_whitespace() || "/>=".contains(char))
        {
            raise!("xmlattr got a name that is not valid");
        }
        let space = if has_space || !out.is_empty() { " " } else { "" };
        for (punctuation, part) in [(space, key), ("=\"", value)] {
            out.push(punctuation, Author::Caller)?;
            out.append(&escaped(part)?)?;
        }
        out.push("\"", Author::Caller)?;
    }
    Ok(out.into())
}

#[cfg(test)]
mod tests {
    use crate::python::Author::{Content, Template};
    use crate::testing::{assert_prints, authors, render};

    #[test]
    fn filters_on_strings_are_jinjas() {
        assert_prints(&[
            (r"'a\n\nb' | indent(2)", "a\n\n  b"),
            ("\"it's a-b\" | title", "It's A-B"),
            ("'one two three' | truncate(9, leeway=0)", "one..."),
            ("{'q': 'a é'} | urlencode", "q=a+%C3%A9"),
        ]);
    }

    #[test]
    fn filters_keep_the_authors() {
        let output = render("{{ said | trim | replace('>', '/>') | upper }}").unwrap();
        assert_eq!(authors(&output.text), [("<B", Content(0)), ("/>", Template)]);
    }
}
