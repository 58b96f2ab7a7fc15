//! Reads `isotok.json`, which leads from a saved folder back to the files and options that its
//! tokenizer was loaded from. docs/saving.md describes the format.

use std::borrow::Cow;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use isotok_shared::protocol::GENERATION_CONFIG;
use serde_json::json;

use super::{Source, chat, embedder, is_models_own};
use crate::base::error::{Result, Within, fail, printable};
use crate::base::json::{self, Fields, typed};
use crate::base::limits::Limits;
use crate::formats::file::File;

pub const NAME: &str = "isotok.json";
pub const VERSION: u32 = 1;
/// Marian has four files, and any tokenizer five more for its configuration, and an embedder's.
const MOST_FILES: usize = 9 + embedder::NAMES.len();

/// Members of a JSON object: keys, each with its value as text, since a vocabulary is too large for
/// a tree.
pub type Members = Vec<(&'static str, String)>;

/// The members that a saved `tokenizer.json` may have in place of its source's.
const MEMBERS: [&str; 5] =
    ["added_tokens", "model", "normalizer", "pre_tokenizer", "post_processor"];

/// The object `json` with these `members`, and the values that they replaced.
pub fn with_members(json: &str, members: &Members) -> Result<(String, Members)> {
    let mut replaced: Members = members.iter().map(|member| (member.0, "null".into())).collect();
    let mut text = String::from("{");
    let mut push = |key: &str, value: &str| {
        let comma = if text.len() > 1 { "," } else { "" };
        text.extend([comma, "\n  ", &json!(key).to_string(), ": ", value]);
    };
    json::entries(json, |key, value| {
        match replaced.iter_mut().find(|member| member.0 == key) {
            Some(member) => member.1 = value.into(),
            None => push(key, value),
        }
        Ok(())
    })?;
    members.iter().for_each(|(key, value)| push(key, value));
    Ok((text + "\n}\n", replaced))
}

/// Carriage returns do not count, since Git adds them on Windows.
pub fn checksum(bytes: &[u8]) -> u32 {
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

/// The source that the folder's `isotok.json` describes. If there is none, or the other files have
/// been edited since, the folder's files are the source themselves.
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
    let mut source = Source::of_stored_options(options, limits)?;
    json::items(files, |file| {
        if source.files.len() == MOST_FILES {
            fail!(Vocabulary, "it lists more than {MOST_FILES} files");
        }
        source.files.push(restore_file(file, &saved).within("files")?);
        Ok(())
    })?;
    // The folder may hold a model that was tuned with another length, or to stop at other ids.
    saved.files.retain(|file| chat::is_template(&file.0) || is_models_own(&file.0));
    source.overlay(saved, &[embedder::is_config, |name| name == GENERATION_CONFIG]);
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
                let known = MEMBERS.into_iter().find(|&known| known == key);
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
