//! `json.loads`. serde_json would not do: it refuses Python's `NaN` and lone surrogates, and turns
//! long ints into floats.

use std::ops::Range;
use std::sync::Arc;

use super::{Author, Dict, ListKind, Result, Text, Value, check_depth, none, numbers, raise};
use crate::meter;

/// One part of the path to a value. `messages[2].role` is a key, an index and a key.
pub enum PathPart {
    Index(u32),
    Key(Arc<Text>),
}

/// Says who wrote a string, given the path to it, the string, and the span of its spelling in the
/// JSON. A dict's key gets the path of the dict.
pub type AuthorOf<'a> = &'a dyn Fn(&[PathPart], &str, Range<usize>) -> Author;

/// What `read_fields` keeps of a field.
pub enum Wanted {
    Value,
    /// Only that the field exists: its value is skipped, and becomes `True`.
    Presence,
    Nothing,
}

pub fn read(json: &str, author_of: AuthorOf) -> Result<Value> {
    read_fields(json, author_of, |_, _| Wanted::Value)
}

/// Reads only some fields of the outermost dict. `wanted` gets each of its keys, and whether the
/// key's value is a dict. A value that is not wanted takes no memory, and is not checked.
pub fn read_fields(
    json: &str,
    author_of: AuthorOf,
    wanted: fn(&str, bool) -> Wanted,
) -> Result<Value> {
    meter::spend_on_chars(json)?;
    let mut reader =
        JsonReader { len: json.len(), rest: json, path: Vec::new(), author_of, wanted };
    let value = reader.value()?;
    if reader.peek().is_none() { Ok(value) } else { invalid() }
}

/// The filter `from_json`. A string in the result counts as the template's only if the template
/// wrote every byte that spells it, so that a message cannot pass a marker off as the template's.
pub fn loads(json: &Text) -> Result<Value> {
    read(json, &|_, _, bytes| {
        let mut authors = json.runs_in(bytes).map(|run| run.1.author);
        authors.find(|&author| author != Author::Template).unwrap_or(Author::Template)
    })
}

fn invalid<T>() -> Result<T> {
    raise!("this is not JSON")
}

/// Whether `word` is a number by JSON's grammar, which is stricter than Rust's.
fn is_number(word: &str) -> bool {
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|it| it.is_ascii_digit());
    let unsigned = word.strip_prefix('-').unwrap_or(word);
    let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, "0"));
    [whole, fraction, exponent.strip_prefix(['+', '-']).unwrap_or(exponent)]
        .into_iter()
        .all(is_digits)
        && (whole == "0" || !whole.starts_with('0'))
}

/// Where the first quote, backslash or control character is. It looks at eight bytes at a time.
fn plain_len(bytes: &[u8]) -> Option<usize> {
    const ONES: u64 = u64::MAX / 255;
    let has_below =
        |word: u64, bound: u64| word.wrapping_sub(ONES * bound) & !word & (ONES << 7) != 0;
    let is_plain = |word: u64| {
        let has = |byte: u8| has_below(word ^ (ONES * u64::from(byte)), 1);
        !(has(b'"') | has(b'\\') | has_below(word, 32))
    };
    let skipped =
        8 * bytes.as_chunks().0.iter().take_while(|&&it| is_plain(u64::from_le_bytes(it))).count();
    Some(skipped + bytes[skipped..].iter().position(|byte| matches!(byte, b'"' | b'\\' | ..b' '))?)
}

struct JsonReader<'a> {
    /// The length of the whole JSON.
    len: usize,
    /// What has not been read yet.
    rest: &'a str,
    /// The path to the value that is being read.
    path: Vec<PathPart>,
    author_of: AuthorOf<'a>,
    wanted: fn(&str, bool) -> Wanted,
}

impl JsonReader<'_> {
    /// Skips whitespace, and returns the next byte without taking it.
    fn peek(&mut self) -> Option<u8> {
        let spaces = self
            .rest
            .bytes()
            .take_while(|&byte| matches!(byte, b' ' | b'\t' | b'\n' | b'\r'))
            .count();
        self.rest = &self.rest[spaces..];
        self.rest.bytes().next()
    }

    fn skip(&mut self, punctuation: u8) -> bool {
        let is_next = self.peek() == Some(punctuation);
        self.rest = &self.rest[usize::from(is_next)..];
        is_next
    }

    fn expect(&mut self, punctuation: u8) -> Result<()> {
        if self.skip(punctuation) { Ok(()) } else { invalid() }
    }

    /// Whether the list or dict has another item. Takes the comma before it, or else the bracket
    /// `close`.
    fn has_item(&mut self, is_first: bool, close: u8) -> Result<bool> {
        if self.skip(close) {
            return Ok(false);
        }
        if is_first { Ok(true) } else { self.expect(b',').map(|()| true) }
    }

    fn value_at(&mut self, part: PathPart) -> Result<Value> {
        check_depth(self.path.len())?;
        self.path.push(part);
        let value = self.value();
        self.path.pop();
        value
    }

    fn value(&mut self) -> Result<Value> {
        if self.skip(b'"') {
            return self.text().map(Value::from);
        }
        if self.skip(b'[') {
            let mut items = Vec::new();
            while self.has_item(items.is_empty(), b']')? {
                items.push(self.value_at(PathPart::Index(items.len() as u32))?);
            }
            return ListKind::List.of(items);
        }
        if self.skip(b'{') { self.dict() } else { self.scalar() }
    }

    /// The rest of a dict, after its brace.
    fn dict(&mut self) -> Result<Value> {
        let (mut dict, mut is_first) = (Dict::default(), true);
        while self.has_item(std::mem::take(&mut is_first), b'}')? {
            self.expect(b'"')?;
            let key = Arc::new(self.text()?);
            self.expect(b':')?;
            let wanted = match self.path.is_empty() {
                true => (self.wanted)(&key, self.peek() == Some(b'{')),
                false => Wanted::Value,
            };
            let value = match wanted {
                Wanted::Value => self.value_at(PathPart::Key(key.clone()))?,
                Wanted::Presence => self.skip_value().map(|()| true.into())?,
                Wanted::Nothing => {
                    self.skip_value()?;
                    continue;
                }
            };
            dict.insert(Value::from_dyn_object(key), value)?;
        }
        dict.into_value()
    }

    /// Skips a field's value, up to the comma or the brace after it.
    fn skip_value(&mut self) -> Result<()> {
        let (mut bytes, mut depth, mut is_in_string) = (self.rest.bytes().enumerate(), 0u32, false);
        while let Some((at, byte)) = bytes.next() {
            match byte {
                b'"' => is_in_string = !is_in_string,
                b'\\' => _ = bytes.next(),
                _ if is_in_string => {}
                b'[' | b'{' => depth += 1,
                b',' | b']' | b'}' if depth == 0 => {
                    self.rest = &self.rest[at..];
                    return Ok(());
                }
                b']' | b'}' => depth -= 1,
                _ => {}
            }
        }
        invalid()
    }

    fn scalar(&mut self) -> Result<Value> {
        let is_part = |byte: &u8| byte.is_ascii_alphanumeric() || b"+-.".contains(byte);
        let word;
        (word, self.rest) = self.rest.split_at(self.rest.bytes().take_while(is_part).count());
        match word {
            "null" => Ok(none()),
            "true" | "false" => Ok(Value::from(word == "true")),
            "NaN" => Ok(f64::NAN.into()),
            "Infinity" => Ok(f64::INFINITY.into()),
            "-Infinity" => Ok(f64::NEG_INFINITY.into()),
            _ if !is_number(word) => invalid(),
            _ if word.contains(['.', 'e', 'E']) => {
                meter::spend(4 + word.len())?;
                word.parse::<f64>().map(Value::from).or_else(|_| invalid())
            }
            _ => word.parse::<i128>().map(Value::from).or_else(|_| numbers::too_large()),
        }
    }

    /// The rest of a string, after its first quote.
    fn text(&mut self) -> Result<Text> {
        meter::spend(4)?;
        let start = self.len - self.rest.len();
        let mut string = String::new();
        loop {
            let Some(at) = plain_len(self.rest.as_bytes()) else { return invalid() };
            string.push_str(&self.rest[..at]);
            self.rest = &self.rest[at..];
            if let Some(rest) = self.rest.strip_prefix('"') {
                let author =
                    (self.author_of)(&self.path, &string, start..self.len - self.rest.len());
                self.rest = rest;
                return Ok(Text::new(string, author));
            }
            self.escapes(&mut string)?;
        }
    }

    /// Reads one escape like `\n`, or a row of `\uXXXX`, in which two may form one character. A
    /// lone surrogate becomes U+FFFD, as it does in the tokenizer's `encode`.
    fn escapes(&mut self, out: &mut String) -> Result<()> {
        let letter = self.rest.strip_prefix('\\').and_then(|rest| rest.as_bytes().first());
        if let Some(at) = b"\"\\/bfnrt".iter().position(|known| Some(known) == letter) {
            out.push(b"\"\\/\x08\x0c\n\r\t"[at].into());
            self.rest = &self.rest[2..];
            return Ok(());
        }
        let len = out.len();
        let units = std::iter::from_fn(|| {
            let (digits, rest) = self.rest.strip_prefix("\\u")?.split_at_checked(4)?;
            let unit = u16::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'));
            unit.inspect(|_| self.rest = rest)
        });
        out.extend(
            char::decode_utf16(units).map(|char| char.unwrap_or(char::REPLACEMENT_CHARACTER)),
        );
        if out.len() > len { Ok(()) } else { invalid() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::python::{items, py, repr};
    use crate::testing::{authors, fill_meter, json};

    #[test]
    fn it_reads_what_python_reads() {
        let value =
            json(r#"[NaN, 1e2, 36893488147419103232, "\ud83d\ude00", {"a": 1, "a": null}]"#);
        assert_eq!(
            &*repr::repr(&value).unwrap(),
            "[nan, 100.0, 36893488147419103232, '😀', {'a': None}]"
        );
    }

    #[test]
    fn it_refuses_what_python_refuses() {
        fill_meter();
        for text in ["", "01", "1.", "+1", "[1,]", "[] []", "{1: 2}", "\"\n\"", r#""\x41""#] {
            let error = read(text, &|_, _, _| Author::Caller).unwrap_err();
            assert_eq!(error.detail(), Some("this is not JSON"), "{text}");
        }
    }

    #[test]
    fn a_skipped_field_may_hold_brackets_in_strings() {
        fill_meter();
        let wanted = |key: &str, _| if key == "b" { Wanted::Value } else { Wanted::Nothing };
        let value =
            read_fields(r#"{"a": ["]\"}", {}], "b": 2}"#, &|_, _, _| Author::Caller, wanted);
        assert_eq!(&*repr::repr(&value.unwrap()).unwrap(), "{'b': 2}");
    }

    #[test]
    fn a_string_that_a_message_helped_to_spell_is_the_messages() {
        fill_meter();
        let mut text = Text::new(r#"["<a>", "<"#, Author::Template);
        text.push("b", Author::Content(0)).unwrap();
        text.push(r#">"]"#, Author::Template).unwrap();
        let list = loads(&text).unwrap();
        let strings = items(&list).unwrap();
        let found = Vec::from_iter(strings.iter().flat_map(|it| authors(py(it).text().unwrap())));
        assert_eq!(found, [("<a>", Author::Template), ("<b>", Author::Content(0))]);
    }
}
