//! `isotok.json`. docs/saving.md describes its format.

use std::borrow::Cow;
use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Map, Value, json};

use super::Source;
use super::tokenizer_json::{Members, object, with_members};
use crate::base::error::{Error, Result, Within, error, fail, printable};
use crate::base::json::{self, Fields, typed};
use crate::base::limits::Limits;
use crate::formats::file::File;
use crate::formats::{chat, choose, embedder};

pub const NAME: &str = "isotok.json";
const VERSION: u32 = 1;
/// Marian has four files, and any tokenizer four more for its configuration, and an embedder's.
const MOST_FILES: usize = 8 + embedder::NAMES.len();

/// One of the source's files.
pub struct Kept<'a> {
    pub name: &'a str,
    pub given: &'a [u8],
    pub saved_as: Option<&'a str>,
    /// What the saved file no longer has.
    pub replaced: Members,
}

pub struct Record<'a> {
    /// As JSON.
    pub options: String,
    pub files: Vec<Kept<'a>>,
    pub is_lossy: bool,
}

/// Carriage returns do not count, since Git adds them on Windows.
fn checksum(bytes: &[u8]) -> u32 {
    let mut crc = flate2::Crc::new();
    let mut kept = Vec::new();
    for block in bytes.chunks(1 << 16) {
        kept.clear();
        crc.update(if block.contains(&b'\r') {
            kept.extend(block.iter().filter(|&&byte| byte != b'\r'));
            &kept
        } else {
            block
        });
    }
    crc.sum()
}

impl Record<'_> {
    /// A file is held in full unless a host reads its saved copy anyway.
    pub fn write(&self, written: &BTreeMap<String, Vec<u8>>) -> Result<String> {
        let names: Vec<_> = written.keys().cloned().collect();
        let read = choose(&names, true)?.into_iter().map(|at| names[at].as_str());
        let checksums: Map<_, _> = read
            .filter(|name| !chat::is_template(name))
            .map(|name| (name.into(), checksum(&written[name]).into()))
            .collect();
        let file = |file: &Kept| {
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

/// The source that a record describes. Without one, or once the other files have been edited,
/// those stand for themselves.
pub fn restore<'a>(mut saved: Source<'a>, limits: &Limits) -> Result<Source<'a>> {
    let Some(at) = saved.files.iter().position(|file| file.0 == NAME) else { return Ok(saved) };
    let (_, bytes) = saved.files.remove(at);
    let record = File::open(NAME, &bytes, limits)?;
    let (mut fields, mut files, mut options) = (Fields::default(), "null", "null");
    json::entries(record.text()?, |key, value| {
        match key {
            "files" => files = value,
            "options" => options = value,
            "version" | "lossy" | "checksums" if !fields.0.contains_key(key) => {
                fields.0.insert(key.into(), json::tree(value)?);
            }
            _ => {}
        }
        Ok(())
    })?;
    let version: u32 = fields.need("version")?;
    if version != VERSION {
        fail!(Vocabulary, "this has format {version}; upgrade isotok");
    }
    for (name, sum) in fields.need::<Fields>("checksums")?.0 {
        if saved.files.iter().any(|file| file.0 == name && sum == checksum(&file.1)) {
            continue;
        } else if fields.flag("lossy", true)? {
            fail!(
                Vocabulary,
                "{} is missing or has changed since the folder was saved; restore it, or delete {NAME} to get the ids that transformers does",
                printable(&name, 200)
            );
        }
        return Ok(saved);
    }
    // What is wrong with these options is the file's fault, and not the caller's.
    let blame_file = |error: Error| error!(Vocabulary, "options: {error}");
    let mut source = Source::of_options(options, limits).map_err(blame_file)?;
    json::items(files, |file| {
        if source.files.len() == MOST_FILES {
            fail!(Vocabulary, "it lists more than {MOST_FILES} files");
        }
        source.files.push(restore_file(file, &saved).within("files")?);
        Ok(())
    })?;
    source.load_options().map_err(blame_file)?;
    // The folder may hold a model that was tuned with another length.
    if saved.files.iter().any(|file| embedder::is_config(&file.0)) {
        source.files.retain(|file| !embedder::is_config(&file.0));
    }
    let stands_for_itself = |name: &str| chat::is_template(name) || embedder::is_config(name);
    source.files.extend(saved.files.into_iter().filter(|file| stands_for_itself(&file.0)));
    for (name, given) in saved.options {
        match (source.options.entry(name).or_insert(Value::Null), given) {
            (Value::Object(earlier), Value::Object(more)) => earlier.extend(more),
            (earlier, given) => *earlier = given,
        }
    }
    source.new_tokens.extend(saved.new_tokens);
    Ok(source)
}

fn restore_file<'a>(json: &str, saved: &Source<'a>) -> Result<(String, Cow<'a, [u8]>)> {
    let (mut name, mut content, mut replaced) = (String::new(), None, Members::new());
    json::entries(json, |key, value| {
        let text = || typed::<String>(json::tree(value)?, key);
        match key {
            "name" => name = text()?,
            "saved_as" if content.is_none() => {
                let saved_as = text()?;
                content = saved.files.iter().find(|file| file.0 == saved_as).map(|it| it.1.clone());
            }
            "base64" => content = STANDARD.decode(value.trim_matches('"')).ok().map(Cow::Owned),
            "replaced" => json::entries(value, |key, value| {
                let known = super::tokenizer_json::MEMBERS.into_iter().find(|&known| known == key);
                replaced.retain(|member| Some(member.0) != known);
                replaced.extend(known.map(|key| (key, value.into())));
                Ok(())
            })?,
            _ => {}
        }
        Ok(())
    })?;
    let Some(mut bytes) = content else {
        fail!(Vocabulary, "the content of {} is missing or damaged", printable(&name, 200))
    };
    if !replaced.is_empty() {
        let (json, _) = with_members(File { name: name.clone(), bytes }.text()?, &replaced)?;
        bytes = Cow::Owned(json.into_bytes());
    }
    Ok((name, bytes))
}
