//! The files and options that make a tokenizer.

use std::borrow::Cow;

use serde_json::{Map, Value};

use super::{Options, new_tokens, packed, record};
use crate::base::error::{Result, Within, error};
use crate::base::json::{self, Fields, typed};
use crate::base::limits::Limits;
use crate::definition::added::NewToken;

#[derive(Default)]
pub struct Source<'a> {
    pub files: Vec<(String, Cow<'a, [u8]>)>,
    /// Those of `load`, without the files' names.
    pub options: Map<String, Value>,
    /// The option `new_tokens`.
    pub new_tokens: Vec<NewToken>,
    /// The files, or the options, come from a caller, and not from a stored tokenizer.
    pub has_new_files: bool,
    pub has_new_options: bool,
    /// The files come out of a packed one, so the host has not seen them.
    pub is_packed: bool,
}

impl<'a> Source<'a> {
    /// A saved folder or a packed file gives the source that it holds, with the caller's options on
    /// top.
    pub fn new(options: &[u8], contents: &[&'a [u8]], limits: &Limits) -> Result<Self> {
        let given = json::blame_caller(Self::as_given(options, contents, limits))?;
        packed::unpack(record::restore(given, limits).within(record::NAME)?, limits)
    }

    /// As `of_options`. What is wrong with these options is a file's fault, and not the caller's.
    pub fn of_stored_options(json: &str, limits: &Limits) -> Result<Self> {
        let checked = Self::of_options(json, limits).and_then(|it| it.load_options().map(|_| it));
        checked.map_err(|error| error!(Vocabulary, "options: {error}"))
    }

    /// Puts what a caller has `given` on top of a stored source. A given file of one of the `kinds`
    /// replaces all stored ones of that kind.
    pub fn overlay(&mut self, given: Self, kinds: &[fn(&str) -> bool]) {
        for is_of_kind in kinds.iter().filter(|is_it| given.files.iter().any(|it| is_it(&it.0))) {
            self.files.retain(|file| !is_of_kind(&file.0));
        }
        self.files.extend(given.files);
        for (name, value) in given.options {
            match (self.options.entry(name).or_insert(Value::Null), value) {
                (Value::Object(earlier), Value::Object(more)) => earlier.extend(more),
                (earlier, value) => *earlier = value,
            }
        }
        self.new_tokens.extend(given.new_tokens);
        self.has_new_options = given.has_new_options;
    }

    pub fn as_given(options: &[u8], contents: &[&'a [u8]], limits: &Limits) -> Result<Self> {
        let mut source = Self::of_options(&String::from_utf8_lossy(options), limits)?;
        let names = source.options.remove("names").unwrap_or_default();
        source.has_new_files = source.options.remove("is_new").is_some();
        source.has_new_options = source.has_new_files && !source.options.is_empty();
        for (name, &bytes) in typed::<Vec<Value>>(names, "names")?.into_iter().zip(contents) {
            source.files.push((typed(name, "a file's name")?, Cow::Borrowed(bytes)));
        }
        Ok(source)
    }

    /// How many of a request's `parts` make the first source: its options, and its files.
    pub fn part_count(parts: &[&[u8]]) -> Result<usize> {
        let mut count = 1;
        json::entries(&String::from_utf8_lossy(parts[0]), |key, names| match key {
            "names" => json::items(names, |_| {
                count += 1;
                Ok(())
            }),
            _ => Ok(()),
        })?;
        Ok(count.min(parts.len()))
    }

    /// A source without files. `new_tokens` and `special_tokens` may be too long for one tree of
    /// values, so they are read apart.
    pub fn of_options(json: &str, limits: &Limits) -> Result<Self> {
        let (rest, long) = json::take_members(json, &["new_tokens", "special_tokens"])?;
        let mut source =
            Self { options: Fields::parse(&rest, "the options")?.0, ..Self::default() };
        source.options.remove("new_tokens");
        if let Some(list) = long[0] {
            source.new_tokens = new_tokens::read(list, limits)?;
        }
        if let Some(map) = long[1] {
            let mut ids = Map::new();
            json::entries(map, |name, id| {
                ids.insert(
                    name.into(),
                    typed::<u32>(json::tree(id)?, "a special token's id")?.into(),
                );
                limits.check_entries(ids.len())
            })?;
            source.options.insert("special_tokens".into(), Value::Object(ids));
        }
        Ok(source)
    }

    /// The JSON that `of_options` reads.
    pub fn options_json(&self) -> String {
        let mut members: Vec<_> = self
            .options
            .iter()
            .map(|(key, value)| format!("{}:{value}", Value::from(&**key)))
            .collect();
        if !self.new_tokens.is_empty() {
            members.push(format!("\"new_tokens\":{}", new_tokens::write(&self.new_tokens)));
        }
        format!("{{{}}}", members.join(","))
    }

    pub fn load_options(&self) -> Result<Options> {
        let mut fields = Fields(self.options.clone());
        let options = Options::read(&mut fields);
        json::blame_caller(options.and_then(|options| fields.finish().map(|()| options)))
    }
}
