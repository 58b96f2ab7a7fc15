//! The files and options that make a tokenizer.

use std::borrow::Cow;

use serde_json::{Map, Value};

use super::record;
use crate::base::error::{Result, Within};
use crate::base::json::{self, typed};
use crate::base::limits::Limits;
use crate::formats::Options;

pub struct Source<'a> {
    pub files: Vec<(String, Cow<'a, [u8]>)>,
    /// Those of `load`, without the files' names.
    pub options: Map<String, Value>,
}

impl<'a> Source<'a> {
    /// A saved folder gives the source that it was saved from, with the caller's options on top.
    pub fn new(options: &[u8], contents: &[&'a [u8]], limits: &Limits) -> Result<Self> {
        let source = json::options(options, |fields| {
            let names = fields.need::<Vec<Value>>("names")?.into_iter();
            let file = |(name, &bytes)| Ok((typed(name, "a file's name")?, Cow::Borrowed(bytes)));
            let files = names.zip(contents).map(file).collect::<Result<_>>()?;
            Ok(Self { files, options: std::mem::take(&mut fields.0) })
        })?;
        record::restore(source, limits).within(record::NAME)
    }

    pub fn contents(&self) -> Vec<&[u8]> {
        self.files.iter().map(|file| &*file.1).collect()
    }

    pub fn load_options(&self) -> Result<Options> {
        let mut options = self.options.clone();
        options.insert("names".into(), self.files.iter().map(|file| file.0.as_str()).collect());
        json::options(Value::Object(options).to_string().as_bytes(), Options::read)
    }
}
