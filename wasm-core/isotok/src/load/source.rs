//! The files and options that make a tokenizer.

use std::borrow::Cow;

use serde_json::{Map, Value};

use super::{Options, new_tokens, record};
use crate::base::error::{Result, Within};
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
}

impl<'a> Source<'a> {
    /// A saved folder gives the source that it was saved from, with the caller's options on top.
    pub fn new(options: &[u8], contents: &[&'a [u8]], limits: &Limits) -> Result<Self> {
        let read = || {
            let mut source = Self::of_options(&String::from_utf8_lossy(options), limits)?;
            let names = source.options.remove("names").unwrap_or_default();
            for (name, &bytes) in typed::<Vec<Value>>(names, "names")?.into_iter().zip(contents) {
                source.files.push((typed(name, "a file's name")?, Cow::Borrowed(bytes)));
            }
            Ok(source)
        };
        record::restore(json::blame_caller(read())?, limits).within(record::NAME)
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
