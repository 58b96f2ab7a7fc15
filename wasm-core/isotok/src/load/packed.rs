//! Takes the files and options out of a packed file, and makes them those of its source.

use std::borrow::Cow;

use isotok_shared::protocol::{CHAT_FILES, GENERATION_CONFIG};

use super::{Source, chat, embedder, shown};
use crate::base::error::{Result, Within, fail, quoted};
use crate::base::limits::Limits;
use crate::formats::file::{File, has_magic, is_gzip};
use crate::formats::packed::{MAGIC, Packed};

/// How a `tokenizer.json` starts of which a packed file has only the added tokens.
pub const ONLY_ADDED_TOKENS: &str =
    r#"{"version":"1.0","truncation":null,"added_tokens_only":true"#;

pub fn is_for_chats(name: &str) -> bool {
    CHAT_FILES.iter().any(|start| name.starts_with(start))
}

/// A source without a packed file stays as it is. Chat templates that are given beside one replace
/// its own, and so do the model's settings that decide no id.
pub fn unpack<'a>(mut given: Source<'a>, limits: &Limits) -> Result<Source<'a>> {
    let Some(at) = given.files.iter().position(|file| has_magic(&file.1, MAGIC)) else {
        return Ok(given);
    };
    let (name, mut bytes) = given.files.remove(at);
    let place = &shown(&name);
    if is_gzip(&bytes) {
        bytes = Cow::Owned(File::open(place, &bytes, limits).within(place)?.bytes.into_owned());
    }
    limits.check_file(bytes.len() as u64).within(place)?;
    let packed = Packed::read_checked(&bytes).within(place)?;
    let mut source = Source::of_stored_options(packed.options, limits).within(place)?;
    for &(name, content) in &packed.files {
        // Otherwise each of them could grow to the largest size that a file may have.
        if is_gzip(content) && !chat::is_template(name) {
            fail!(Vocabulary, "{place}: {} inside it is gzipped", quoted(name));
        }
        source.files.push((name.into(), content.to_vec().into()));
    }
    let has_definition = !packed.definition.is_empty();

    given.files.retain(|file| !source.files.contains(file) || chat::is_template(&file.0));
    let kinds = [chat::is_template, embedder::is_config, |name: &str| name == GENERATION_CONFIG];
    if let Some(file) = given.files.iter().find(|file| !kinds.iter().any(|is_it| is_it(&file.0))) {
        let other = shown(&file.0);
        fail!(Vocabulary, "{place} is a packed file, which is whole; load it without {other}");
    }
    source.files.extend(has_definition.then_some((name, bytes)));
    source.is_packed = true;
    source.overlay(given, &kinds);
    Ok(source)
}

/// The files in it that hosts would otherwise hand to `chat.wasm`.
pub fn chat_files(source: &Source) -> Vec<(String, String)> {
    let text = |(name, bytes): &(String, Cow<[u8]>)| {
        Some((name.clone(), str::from_utf8(bytes).ok()?.into()))
    };
    source
        .files
        .iter()
        .filter(|file| source.is_packed && is_for_chats(&file.0))
        .filter_map(text)
        .collect()
}
