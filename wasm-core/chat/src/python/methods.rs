//! The methods of strings, dicts and lists. transformers runs templates in Jinja's immutable
//! sandbox, which allows no method that changes a value, such as `append` or `pop`.

use std::sync::Arc;

use minijinja::State;
use minijinja::value::{Object, ObjectRepr};

use super::args::{Arg, Args, size};
use super::unicode::{self, Case, change_case, is_cased, is_title};
use super::{Author, Dict, List, ListKind, Py, Result, Text, Value};
use super::{access, compare, format, items, none, py, raise, strings, trail};
use crate::meter;

/// The methods of Python's `str`, sorted for a binary search.
#[rustfmt::skip]
const OF_STRINGS: [&str; 47] = [
    "capitalize", "casefold", "center", "count", "encode", "endswith", "expandtabs", "find",
    "format", "format_map", "index", "isalnum", "isalpha", "isascii", "isdecimal", "isdigit",
    "isidentifier", "islower", "isnumeric", "isprintable", "isspace", "istitle", "isupper", "join",
    "ljust", "lower", "lstrip", "maketrans", "partition", "removeprefix", "removesuffix", "replace",
    "rfind", "rindex", "rjust", "rpartition", "rsplit", "rstrip", "split", "splitlines",
    "startswith", "strip", "swapcase", "title", "translate", "upper", "zfill",
];

/// A method that was read and not yet called. As in Jinja, `schema.items` is the dict's method even
/// if the dict has a key "items".
#[derive(Debug)]
pub struct Method {
    pub receiver: Value,
    pub name: String,
}

impl Method {
    pub fn exists(receiver: &Value, name: &str) -> bool {
        match (py(receiver), name) {
            (Py::Dict(_), _) => reads_dict(name),
            (Py::List(list), "copy") => list.kind == ListKind::List,
            (Py::List(list), "count" | "index") => list.kind.has_subscripts(),
            (Py::Str(_), _) => OF_STRINGS.binary_search(&name).is_ok(),
            _ => false,
        }
    }

    /// Whether Python's dicts have a method `name`. If so, `dict.name` never reads a key.
    pub fn is_of_dicts(name: &str) -> bool {
        reads_dict(name) || changes_dict(name)
    }

    /// `receiver.name`, if that is a method. One that the sandbox forbids is undefined.
    pub fn find(receiver: &Value, name: &str) -> Option<Value> {
        if changes_dict(name) && py(receiver).dict().is_some() {
            return Some(Value::UNDEFINED);
        }
        let method = || Value::from_object(Self { receiver: receiver.clone(), name: name.into() });
        Self::exists(receiver, name).then(method)
    }
}

fn reads_dict(name: &str) -> bool {
    matches!(name, "copy" | "fromkeys" | "get" | "items" | "keys" | "values")
}

fn changes_dict(name: &str) -> bool {
    matches!(name, "clear" | "pop" | "popitem" | "setdefault" | "update")
}

impl Object for Method {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn call(self: &Arc<Self>, state: &mut State, args: &[Value]) -> Result<Value> {
        call(state, &self.receiver, &self.name, args)
    }
}

/// `receiver.name(values)`
pub fn call(state: &mut State, receiver: &Value, name: &str, values: &[Value]) -> Result<Value> {
    let args = &Args::new(values)?;
    match py(receiver) {
        Py::Str(text) => of_string(text, name, args),
        Py::Dict(dict) if Method::exists(receiver, name) => of_dict(dict, name, args),
        Py::List(list) if Method::exists(receiver, name) => of_list(list, name, args),
        Py::Other if access::is_loop(receiver) => match name {
            // `loop.cycle(a=x)` would return minijinja's own map of the keywords, whose depth
            // nothing limits.
            _ if !args.keywords.is_empty() => raise!("loop.{name} takes no keywords"),
            "cycle" if !values.is_empty() => receiver.call_method(state, name, values),
            // minijinja compares these values with the last call's by its own rules, which do not
            // suit our objects. So it gets their `repr`, as a string of its own.
            "changed" => {
                let values = super::repr::repr(&ListKind::Tuple.of(values.to_vec())?)?;
                receiver.call_method(state, name, &[Value::from(&*values)])
            }
            _ => raise!("cannot call loop.{name} in this way"),
        },
        other => match access::attribute(receiver, &name.into())? {
            callee if !py(&callee).is_undefined() => callee.call(state, values),
            _ => raise!("{} has no method {name} that a template may call", other.type_name()),
        },
    }
}

pub fn of_dict(dict: &Dict, name: &str, args: &Args) -> Result<Value> {
    let entries = dict.entries().iter().cloned();
    if let "get" | "fromkeys" = name {
        let [key, default] = args.bind(["key", "default"])?;
        let (key, default) = (key.required()?, default.value.cloned().unwrap_or_else(none));
        return match name {
            "get" => Ok(trail::read(dict, dict.get(key)?).unwrap_or(default)),
            _ => Dict::from_pairs(items(key)?.iter().map(|key| (key.clone(), default.clone())))?
                .into_value(),
        };
    }
    args.bind([])?;
    match name {
        "items" => ListKind::View("dict_items").of(dict.pairs()?),
        "keys" => ListKind::View("dict_keys").of(entries.map(|entry| entry.0).collect()),
        "values" => ListKind::View("dict_values").of(entries.map(|entry| entry.1).collect()),
        _ => dict.copy()?.into_value(),
    }
}

fn of_list(list: &List, name: &str, args: &Args) -> Result<Value> {
    if name == "copy" {
        return ListKind::List.of(list.items.clone());
    }
    let [wanted, start, stop] = args.bind(["value", "start", "stop"])?;
    let wanted = wanted.required()?;
    if name == "count" {
        let matches = list.items.iter().map(|item| compare::equal(item, wanted).map(usize::from));
        return matches.sum::<Result<usize>>().map(Value::from);
    }
    let len = list.items.len() as i64;
    let place = |index: i64| size(if index < 0 { index + len } else { index });
    let (start, stop) = (place(start.int_or(0)?), place(stop.int_or(len)?));
    match compare::position(list.items.iter().take(stop).skip(start), wanted)? {
        Some(at) => Ok(Value::from(start + at)),
        None => raise!("index did not find the value in the list"),
    }
}

fn list_of(parts: Vec<Text>) -> Result<Value> {
    ListKind::List.of(parts.into_iter().map(Value::from).collect())
}

pub fn of_string(text: &Text, name: &str, args: &Args) -> Result<Value> {
    let changed = match name {
        "strip" | "lstrip" | "rstrip" => {
            let [chars] = args.bind(["chars"])?;
            strings::strip(text, chars.optional_text()?, [name != "rstrip", name != "lstrip"])?
        }
        "split" | "rsplit" => {
            let [by, most] = args.bind(["sep", "maxsplit"])?;
            return list_of(strings::split(
                text,
                by.optional_text()?,
                most.most()?,
                name == "rsplit",
            )?);
        }
        "splitlines" => return list_of(strings::lines(text, args.bind(["keepends"])?[0].flag())?),
        "startswith" | "endswith" | "find" | "rfind" | "index" | "rindex" | "count" => {
            return search(text, name, args.bind(["sub", "start", "end"])?);
        }
        "partition" | "rpartition" => return partition(text, name, args.bind(["sep"])?[0].text()?),
        "replace" => {
            let [old, new, most] = args.bind(["old", "new", "count"])?;
            strings::replace(text, old.text()?, new.text()?, most.most()?)?
        }
        "removeprefix" | "removesuffix" => {
            let affix: &str = args.bind(["affix"])?[0].text()?;
            meter::spend_on_bytes(affix.len().min(text.len()))?;
            let rest = if name == "removeprefix" {
                text.strip_prefix(affix)
            } else {
                text.strip_suffix(affix)
            };
            text.substring(rest.unwrap_or(text))?
        }
        "join" => join(text, args.bind(["iterable"])?[0].required()?)?,
        "format" => format::braces(text, args)?,
        "format_map" => {
            format::braces_from(text, py(args.bind(["mapping"])?[0].required()?).dict())?
        }
        "center" | "ljust" | "rjust" | "zfill" => {
            justify(text, name, args.bind(["width", "fillchar"])?)?
        }
        "expandtabs" => strings::expand_tabs(text, size(args.bind(["tabsize"])?[0].int_or(8)?))?,
        "lower" | "upper" | "casefold" | "title" | "capitalize" | "swapcase" => {
            args.bind([])?;
            change_case(text, case_rule(name))?
        }
        "encode" | "maketrans" | "translate" => raise!("the method {name} is not supported"),
        _ => return args.bind([]).and_then(|[]| predicate(text, name)).map(Value::from),
    };
    Ok(changed.into())
}

fn case_rule(name: &str) -> fn(Option<char>, char) -> Case {
    match name {
        "lower" => |_, _| Case::Lower,
        "upper" => |_, _| Case::Upper,
        "casefold" => |_, _| Case::Folded,
        "title" => |before, _| if before.is_some_and(is_cased) { Case::Lower } else { Case::Title },
        "capitalize" => |before, _| if before.is_some() { Case::Lower } else { Case::Title },
        _ => |_, char| if char.is_uppercase() { Case::Lower } else { Case::Upper },
    }
}

fn join(separator: &Text, parts: &Value) -> Result<Text> {
    let mut joined = separator.empty_like()?;
    for (at, part) in items(parts)?.iter().enumerate() {
        let Py::Str(part) = py(part) else { raise!("cannot join {}", py(part).type_name()) };
        joined.append_part(separator, 0..separator.len() * at.min(1))?;
        strings::append_escaping(&mut joined, part)?;
    }
    Ok(joined)
}

fn partition(text: &Text, name: &str, separator: &str) -> Result<Value> {
    strings::start_split(text, separator)?;
    let (found, otherwise) = match name {
        "partition" => (text.find(separator), text.len()),
        _ => (text.rfind(separator), 0),
    };
    let (start, end) = found.map_or((otherwise, otherwise), |at| (at, at + separator.len()));
    let parts =
        [0..start, start..end, end..text.len()].map(|part| text.part(part).map(Value::from));
    ListKind::Tuple.of(parts.into_iter().collect::<Result<_>>()?)
}

fn justify(text: &Text, name: &str, [width, fill]: [Arg; 2]) -> Result<Text> {
    let default = Text::new(if name == "zfill" { "0" } else { " " }, Author::Template);
    let (width, fill) = (width.int()?, fill.optional_text()?.unwrap_or(&default));
    if fill.count_chars()? != 1 {
        raise!("fillchar must be one character");
    }
    let room = size(width).saturating_sub(text.count_chars()?);
    match name {
        "center" => strings::center(text, width, fill),
        "ljust" => strings::pad(text, fill, [0, room]),
        _ => {
            let sign = usize::from(name == "zfill" && text.starts_with(['+', '-']));
            let mut padded = text.part(0..sign)?;
            padded.append(&strings::pad(&text.part(sign..text.len())?, fill, [room, 0])?)?;
            Ok(padded)
        }
    }
}

/// The methods that look for a substring in `text[start:end]`, such as `find` and `startswith`.
fn search(text: &Text, name: &str, [wanted, start, end]: [Arg; 3]) -> Result<Value> {
    let (mut skipped, mut window, sliced) = (0, Some(&**text), start.given().or(end.given()));
    let part;
    if sliced.is_some() {
        let len = text.count_chars()? as i64;
        let place = |index: i64| (if index < 0 { index + len } else { index }).max(0);
        let (start, end) = (place(start.int_or(0)?), place(end.int_or(len)?).min(len));
        part = access::slice_text(text, [Some(start.into()), Some(end.into()), None])?;
        (skipped, window) = (start, (start <= end).then_some(&*part));
    }
    if let "startswith" | "endswith" = name {
        let choices = match py(wanted.required()?) {
            Py::List(list) if list.kind == ListKind::Tuple => &list.items[..],
            _ => std::slice::from_ref(wanted.required()?),
        };
        for choice in choices {
            let Py::Str(affix) = py(choice) else {
                raise!("{name} takes a string or a tuple of them")
            };
            meter::spend_on_bytes(affix.len())?;
            let has = |text: &str| {
                if name == "startswith" {
                    text.starts_with(&**affix)
                } else {
                    text.ends_with(&**affix)
                }
            };
            if window.is_some_and(has) {
                return Ok(true.into());
            }
        }
        return Ok(false.into());
    }
    let wanted: &str = wanted.text()?;
    strings::spend_on_search(text, wanted)?;
    if name == "count" {
        meter::spend_on_chars(text)?;
        return Ok(window.map_or(0, |window| window.matches(wanted).count()).into());
    }
    let found = window.and_then(|window| {
        let at = if name.starts_with('r') { window.rfind(wanted) } else { window.find(wanted) };
        Some(skipped + window[..at?].chars().count() as i64)
    });
    match found {
        None if name.ends_with("index") => raise!("{name} did not find the substring"),
        _ => Ok(found.unwrap_or(-1).into()),
    }
}

/// `isalpha`, `isdigit` and their like.
fn predicate(text: &str, name: &str) -> Result<bool> {
    meter::spend(2 * text.len())?;
    let all = |test: fn(char) -> bool| !text.is_empty() && text.chars().all(test);
    let cased = || text.chars().filter(|&char| is_cased(char));
    Ok(match name {
        "isalnum" => all(unicode::is_alphanumeric),
        "isalpha" => all(unicode::is_alpha),
        "isascii" => text.is_ascii(),
        "isdecimal" => all(unicode::is_decimal),
        "isdigit" => all(unicode::is_digit),
        "isnumeric" => all(unicode::is_numeric),
        "isprintable" => text.chars().all(unicode::is_printable),
        "isspace" => all(unicode::is_space),
        "isidentifier" => {
            all(|char| char == '_' || unicode::is_alpha(char) || unicode::is_decimal(char))
                && !text.starts_with(unicode::is_decimal)
        }
        "islower" => cased().next().is_some() && cased().all(char::is_lowercase),
        "isupper" => cased().next().is_some() && cased().all(char::is_uppercase),
        "istitle" => {
            let is_title_case = |word: &str| {
                word.starts_with(|char: char| char.is_uppercase() || is_title(char))
                    && word.chars().skip(1).all(char::is_lowercase)
            };
            let mut words = text.split(|char| !is_cased(char)).filter(|word| !word.is_empty());
            cased().next().is_some() && words.all(is_title_case)
        }
        _ => raise!("a string has no method {name}"),
    })
}

#[cfg(test)]
mod tests {
    use super::OF_STRINGS;
    use crate::testing::assert_prints;

    #[test]
    fn the_names_are_sorted() {
        assert!(OF_STRINGS.is_sorted());
    }

    #[test]
    fn strings_have_pythons_methods() {
        assert_prints(&[
            ("' a  b c '.split(none, 1)", "['a', 'b c ']"),
            ("'a,b,c'.rsplit(',', 1)", "['a,b', 'c']"),
            ("'éaé'.find('é', 1)", "2"),
            ("'ab'.center(5, '*')", "**ab*"),
            ("'ΣΑΣ ΣΑΣ'.lower()", "σας σας"),
            ("'héllo'[-2::-2]", "lé"),
        ]);
    }

    #[test]
    fn a_dicts_method_hides_its_key() {
        assert_prints(&[
            ("{'items': 1}.items()", "dict_items([('items', 1)])"),
            ("{'items': 1}['items']", "1"),
            ("{1: 'a', 1.0: 'b', true: 'c'}", "{1: 'c'}"),
        ]);
    }
}
