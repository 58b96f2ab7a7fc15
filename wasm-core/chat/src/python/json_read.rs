//! Reads the JSON that a host wrote. serde_json would not do: it refuses Python's `NaN` and lone
//! surrogates, and turns long ints into floats.

use std::sync::Arc;

use super::{Dict, Kind, MOST_DEPTH, Result, Source, Text, Value, none, numbers, raise};

/// One step from a list or a dict to a value in it.
pub enum Step {
    Index(u32),
    Key(Arc<Text>),
}

/// Says who wrote a string, given the path to it. A key has the path of its dict.
pub type Judge = fn(&[Step], &str) -> Source;

pub fn read(json: &str, judge: Judge) -> Result<Value> {
    let mut reader = Reader { rest: json, path: Vec::new(), judge };
    let value = reader.value()?;
    if reader.rest.trim_ascii().is_empty() { Ok(value) } else { invalid() }
}

fn invalid<T>() -> Result<T> {
    raise!("this is not JSON")
}

struct Reader<'a> {
    rest: &'a str,
    path: Vec<Step>,
    judge: Judge,
}

impl Reader<'_> {
    fn skip(&mut self, mark: u8) -> bool {
        self.rest = self.rest.trim_ascii_start();
        let is_next = self.rest.as_bytes().first() == Some(&mark);
        self.rest = &self.rest[usize::from(is_next)..];
        is_next
    }

    fn expect(&mut self, mark: u8) -> Result<()> {
        if self.skip(mark) { Ok(()) } else { invalid() }
    }

    /// Whether another item comes before `close`.
    fn has_item(&mut self, is_first: bool, close: u8) -> Result<bool> {
        if self.skip(close) {
            return Ok(false);
        }
        if is_first { Ok(true) } else { self.expect(b',').map(|()| true) }
    }

    fn value_at(&mut self, step: Step) -> Result<Value> {
        if self.path.len() >= MOST_DEPTH.into() {
            raise!("lists and dicts are nested more than {MOST_DEPTH} deep");
        }
        self.path.push(step);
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
                items.push(self.value_at(Step::Index(items.len() as u32))?);
            }
            return Kind::List.of(items);
        }
        if self.skip(b'{') {
            let mut dict = Dict::default();
            while self.has_item(dict.entries().is_empty(), b'}')? {
                self.expect(b'"')?;
                let key = Arc::new(self.text()?);
                self.expect(b':')?;
                let value = self.value_at(Step::Key(key.clone()))?;
                dict.insert(Value::from_dyn_object(key), value)?;
            }
            return dict.into_value();
        }
        self.scalar()
    }

    fn scalar(&mut self) -> Result<Value> {
        let is_part = |byte: &u8| byte.is_ascii_alphanumeric() || b"+-.".contains(byte);
        let word;
        (word, self.rest) = self.rest.split_at(self.rest.bytes().take_while(is_part).count());
        match word {
            "null" => Ok(none()),
            "true" | "false" => Ok(Value::from(word == "true")),
            _ if word.contains(['.', 'e', 'E', 'N', 'I']) => {
                word.parse::<f64>().map(Value::from).or_else(|_| invalid())
            }
            "" => invalid(),
            _ => word.parse::<i128>().map(Value::from).or_else(|_| numbers::too_large()),
        }
    }

    /// The rest of a string, after its first quote.
    fn text(&mut self) -> Result<Text> {
        let mut string = String::new();
        loop {
            let Some(at) = self.rest.bytes().position(|byte| matches!(byte, b'"' | b'\\')) else {
                return invalid();
            };
            string.push_str(&self.rest[..at]);
            self.rest = &self.rest[at..];
            if self.skip(b'"') {
                let source = (self.judge)(&self.path, &string);
                return Ok(Text::new(string, source));
            }
            self.escapes(&mut string)?;
        }
    }

    /// A lone surrogate becomes U+FFFD, as it does in `encode`.
    fn escapes(&mut self, out: &mut String) -> Result<()> {
        let letter = self.rest.as_bytes().get(1);
        if let Some(at) = b"\"\\/bfnrt".iter().position(|known| Some(known) == letter) {
            out.push(b"\"\\/\x08\x0c\n\r\t"[at].into());
            self.rest = &self.rest[2..];
            return Ok(());
        }
        let len = out.len();
        let units = std::iter::from_fn(|| {
            let (digits, rest) = self.rest.strip_prefix("\\u")?.split_at_checked(4)?;
            u16::from_str_radix(digits, 16).ok().inspect(|_| self.rest = rest)
        });
        out.extend(
            char::decode_utf16(units).map(|char| char.unwrap_or(char::REPLACEMENT_CHARACTER)),
        );
        if out.len() > len { Ok(()) } else { invalid() }
    }
}
