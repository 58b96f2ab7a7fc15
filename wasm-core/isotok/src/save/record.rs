//! Writes `isotok.json`, which `load/record.rs` reads.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Map, Value, json};

use super::tokenizer_json::object;
use crate::base::error::Result;
use crate::load::chat;
use crate::load::choose::choose;
use crate::load::record::{Members, VERSION, checksum};

/// One of the source's files.
pub struct SourceFile<'a> {
    pub name: &'a str,
    pub given: &'a [u8],
    pub saved_as: Option<&'a str>,
    /// What the saved file no longer has.
    pub replaced: Members,
}

pub struct Record<'a> {
    /// As JSON.
    pub options: String,
    pub files: Vec<SourceFile<'a>>,
    /// The files for transformers may give other ids.
    pub is_lossy: bool,
}

impl Record<'_> {
    /// A file is held in full unless a host reads its saved copy anyway.
    pub fn write(&self, written: &super::Files) -> Result<String> {
        let names: Vec<_> = written.keys().cloned().collect();
        let read = choose(&names, true)?.into_iter().map(|at| names[at].as_str());
        let mut checksums = Map::new();
        for name in read.filter(|name| !chat::is_template(name)) {
            checksums.insert(name.into(), checksum(&written[name]).into());
        }
        let file = |file: &SourceFile| {
            let name = ("name", json!(file.name).to_string());
            match file.saved_as.filter(|&name| checksums.contains_key(name)) {
                Some(saved_as) => object([
                    name,
                    ("saved_as", json!(saved_as).to_string()),
                    ("replaced", object(file.replaced.iter().cloned())),
                ]),
                None => object([name, ("base64", json!(STANDARD.encode(file.given)).to_string())]),
            }
        };
        let files: Vec<_> = self.files.iter().map(file).collect();
        Ok(object([
            ("version", VERSION.to_string()),
            ("lossy", self.is_lossy.to_string()),
            ("options", self.options.clone()),
            ("checksums", Value::Object(checksums).to_string()),
            ("files", format!("[{}]", files.join(", "))),
        ]) + "\n")
    }
}
