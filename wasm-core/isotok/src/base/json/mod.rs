//! Reads JSON from strangers. Long lists and maps are streamed; only small parts become trees.

mod option_types;
mod outline;

pub use option_types::check_types;
pub use outline::outline;

use std::borrow::Cow;
use std::marker::PhantomData;

use serde::Deserialize;
use serde::de::{self, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use crate::base::error::{Error, ErrorKind, Result, error, fail, printable, quoted};

const LARGEST_TREE: usize = 8 << 20;
/// A tree can take 60 times the memory of its text, so its objects and items are bounded too.
const HEAVIEST_TREE: usize = 1 << 20;

fn broken(error: serde_json::Error) -> Error {
    let hint = if error.is_eof() { "; was the file cut short?" } else { "" };
    error!(Vocabulary, "bad JSON: {}{hint}", printable(&error.to_string(), 200))
}

/// A string that is copied only if it has escapes.
#[derive(Deserialize)]
pub struct Str<'json>(#[serde(borrow)] pub Cow<'json, str>);

/// A visitor that hands each value of an object or a list to `take`, with its key or with "".
struct Each<'a, T, F> {
    take: F,
    /// serde's errors cannot carry one of ours, so the error of `take` is left here.
    refusal: &'a mut Result<()>,
    value: PhantomData<T>,
}

impl<T, F: FnMut(&str, T) -> Result<()>> Each<'_, T, F> {
    fn offer<E: de::Error>(&mut self, key: &str, value: T) -> Result<(), E> {
        *self.refusal = (self.take)(key, value);
        self.refusal.as_ref().map(|_| ()).map_err(|_| E::custom(""))
    }
}

impl<'json, T: Deserialize<'json>, F: FnMut(&str, T) -> Result<()>> Visitor<'json>
    for Each<'_, T, F>
{
    type Value = ();

    // Only `typed_items` can meet another type: the other callers look at the first character.
    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("a list")
    }

    fn visit_map<A: MapAccess<'json>>(mut self, mut map: A) -> Result<(), A::Error> {
        while let Some(Str(key)) = map.next_key()? {
            self.offer(&key, map.next_value()?)?;
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'json>>(mut self, mut items: A) -> Result<(), A::Error> {
        while let Some(value) = items.next_element()? {
            self.offer("", value)?;
        }
        Ok(())
    }
}

/// Is given a key and its value, still as JSON. It is `dyn` so that the parser is compiled once.
type OnEntry<'a, 'json> = &'a mut dyn FnMut(&str, &'json str) -> Result<()>;

fn each<'json>(json: &'json str, take: OnEntry<'_, 'json>) -> Result<()> {
    let (mut reader, mut refusal) = (serde_json::Deserializer::from_str(json), Ok(()));
    let take = |key: &str, value: &'json RawValue| take(key, value.get());
    let read = reader.deserialize_any(Each { take, refusal: &mut refusal, value: PhantomData });
    refusal.and(read.and_then(|()| reader.end()).map_err(broken))
}

/// Hands over each key of an object, with its value still as JSON.
pub fn entries<'json>(
    json: &'json str,
    mut take: impl FnMut(&str, &'json str) -> Result<()>,
) -> Result<()> {
    if !json.trim_start().starts_with('{') {
        fail!(Vocabulary, "expected a JSON object, not {}", printable(json, 20));
    }
    each(json, &mut take)
}

/// Cuts the lists and objects under `keys` out of an object, so that the rest is small enough for
/// `tree`. With the key "a", `{"a": [1, 2], "b": 3}` gives `{"a": [], "b": 3}` and `[1, 2]`.
pub fn take_members<'json, const N: usize>(
    json: &'json str,
    keys: &[&str; N],
) -> Result<(String, [Option<&'json str>; N])> {
    let (mut rest, mut taken, mut done) = (String::new(), [None; N], 0);
    entries(json, |key, value| {
        if let Some(place) = keys.iter().position(|&wanted| wanted == key) {
            taken[place] = Some(value).filter(|value| value.starts_with(['[', '{']));
            if taken[place].is_some() {
                let start = value.as_ptr().addr() - json.as_ptr().addr();
                rest += &json[done..=start];
                done = start + value.len() - 1;
            }
        }
        Ok(())
    })?;
    Ok((rest + &json[done..], taken))
}

/// Refuses what is not JSON.
pub fn check(json: &str) -> Result<()> {
    serde_json::from_str::<&RawValue>(json).map(drop).map_err(broken)
}

pub fn items<'json>(
    json: &'json str,
    mut take: impl FnMut(&'json str) -> Result<()>,
) -> Result<()> {
    if !json.trim_start().starts_with('[') {
        fail!(Vocabulary, "expected a JSON list, not {}", printable(json, 20));
    }
    each(json, &mut |_, item| take(item))
}

/// Parses a long list in one pass, and hands over each item. At the first item that is not a `T`,
/// `take` gets `None`, so that it can word the error.
pub fn typed_items<'json, T: Deserialize<'json>>(
    json: &'json str,
    mut take: impl FnMut(Option<T>) -> Result<()>,
) -> Result<()> {
    let (mut refusal, take_item) = (Ok(()), |_: &str, item| take(Some(item)));
    let visitor = Each { take: take_item, refusal: &mut refusal, value: PhantomData };
    let read = serde_json::Deserializer::from_str(json).deserialize_seq(visitor);
    refusal?;
    if read.is_err() && json.trim_start().starts_with('[') {
        take(None)?;
    }
    read.map_err(broken)
}

/// Python writes `NaN` and `Infinity`, which are not JSON. This makes them null.
pub fn without_non_finite(json: &str) -> String {
    let (mut out, mut rest) = (String::with_capacity(json.len()), json);
    while !rest.is_empty() {
        let (outside, after) = rest.split_at(rest.find('"').unwrap_or(rest.len()));
        if outside.contains(['I', 'N']) {
            let words = ["-Infinity", "Infinity", "NaN"];
            out += &words.iter().fold(outside.to_owned(), |text, word| text.replace(word, "null"));
        } else {
            out += outside;
        }
        // A string is copied as it is, up to the first quote that no backslash escapes.
        let mut closing = 1;
        while let Some(&byte) = after.as_bytes().get(closing).filter(|&&byte| byte != b'"') {
            closing += if byte == b'\\' { 2 } else { 1 };
        }
        let len = after.len().min(closing + 1);
        out += &after[..len];
        rest = &after[len..];
    }
    out
}

pub fn tree(json: &str) -> Result<Value> {
    if json.len() > LARGEST_TREE {
        fail!(Limit, "settings of more than {LARGEST_TREE} bytes are not read");
    }
    let weight = |byte| if byte == b'{' { 7 } else { usize::from(byte == b'[' || byte == b',') };
    if json.len() > HEAVIEST_TREE / 7 && json.bytes().map(weight).sum::<usize>() > HEAVIEST_TREE {
        fail!(Limit, "settings with so many objects and items are not read");
    }
    serde_json::from_str(json).map_err(broken)
}

/// A type that a field can have. `EXPECTED` ends the error "unk_id must be …".
pub trait Field: Sized {
    const EXPECTED: &str;
    fn from(value: Value) -> Option<Self>;
}

macro_rules! field {
    ($type:ty, $expected:literal, $pattern:pat => $result:expr) => {
        impl Field for $type {
            const EXPECTED: &str = $expected;
            #[allow(irrefutable_let_patterns, reason = "any value is a `Value`")]
            fn from(value: Value) -> Option<Self> {
                if let $pattern = value { $result } else { None }
            }
        }
    };
}

field!(bool, "true or false", Value::Bool(flag) => Some(flag));
field!(u32, "a whole number from 0 to 4294967295", Value::Number(n) => n.as_u64()?.try_into().ok());
field!(u8, "a whole number from 0 to 255", Value::Number(n) => n.as_u64()?.try_into().ok());
field!(f64, "a number", Value::Number(number) => number.as_f64());
field!(char, "one character", Value::String(text) => text.parse().ok());
field!(String, "a string", Value::String(text) => Some(text));
field!(Vec<Value>, "a list", Value::Array(list) => Some(list));
field!(Fields, "an object", Value::Object(map) => Some(Fields(map)));
field!(Value, "any value", any => Some(any));

pub fn typed<T: Field>(value: Value, name: &str) -> Result<T> {
    T::from(value)
        .ok_or_else(|| error!(Vocabulary, "{} must be {}", printable(name, 60), T::EXPECTED))
}

/// An object whose fields are taken one by one, so that what is left can be refused by name.
#[derive(Default)]
pub struct Fields(pub Map<String, Value>);

impl Fields {
    pub fn parse(json: &str, name: &str) -> Result<Self> {
        typed(tree(json)?, name)
    }

    /// Null counts as absent.
    #[inline(never)]
    pub fn value(&mut self, key: &str) -> Option<Value> {
        self.0.remove(key).filter(|value| !value.is_null())
    }

    pub fn take<T: Field>(&mut self, key: &str) -> Result<Option<T>> {
        self.value(key).map(|value| typed(value, key)).transpose()
    }

    pub fn need<T: Field>(&mut self, key: &str) -> Result<T> {
        typed(self.value(key).unwrap_or_default(), key)
    }

    /// A count, such as `max_input_chars_per_word`. One beyond 32 bits becomes `u32::MAX`.
    pub fn count(&mut self, key: &str) -> Result<u32> {
        let is_huge = |value: &Value| value.as_u64() > Some(u32::MAX.into());
        if self.0.get(key).is_some_and(is_huge) { Ok(u32::MAX) } else { self.need(key) }
    }

    pub fn flag(&mut self, key: &str, default: bool) -> Result<bool> {
        Ok(self.take(key)?.unwrap_or(default))
    }

    /// The meaning of a string that must be one of `choices`.
    pub fn choice<T: Copy>(&mut self, key: &str, choices: &[(&str, T)]) -> Result<Option<T>> {
        let Some(given) = self.take::<String>(key)? else { return Ok(None) };
        if let Some(&(_, meaning)) = choices.iter().find(|choice| choice.0 == given) {
            return Ok(Some(meaning));
        }
        let names: Vec<_> = choices.iter().map(|choice| quoted(choice.0)).collect();
        fail!(Vocabulary, "{key} must be one of {}, not {}", names.join(", "), quoted(&given))
    }

    /// Like `choice`, but false means `off` and true the first choice, as in `padding=True`.
    pub fn switch<T: Copy>(
        &mut self,
        key: &str,
        off: T,
        choices: &[(&str, T)],
    ) -> Result<Option<T>> {
        match self.0.get(key) {
            Some(Value::Bool(_)) => Ok(Some(if self.need(key)? { choices[0].1 } else { off })),
            _ => self.choice(key, choices),
        }
    }

    /// Refuses any field that was not taken.
    pub fn finish(self) -> Result<()> {
        match self.0.iter().find(|(_, value)| !value.is_null()) {
            Some((key, _)) => fail!(Vocabulary, "the setting {} is not supported", quoted(key)),
            None => Ok(()),
        }
    }
}

/// Parses a call's options, lets `read` take those that it knows, and refuses any others.
pub fn options<T>(json: &[u8], read: impl FnOnce(&mut Fields) -> Result<T>) -> Result<T> {
    let all = || {
        let mut fields = Fields::parse(&String::from_utf8_lossy(json), "the options")?;
        let options = read(&mut fields)?;
        fields.finish().map(|()| options)
    };
    blame_caller(all())
}

/// Errors here blame a vocabulary's file. This makes them errors of input, for a caller's JSON.
pub fn blame_caller<T>(result: Result<T>) -> Result<T> {
    result.map_err(|error| error.blamed(ErrorKind::Vocabulary, ErrorKind::Input))
}
