//! Writes the packed file, which `formats/packed/` describes.

use std::borrow::Cow;

use crate::base::error::{Result, Within, fail};
use crate::base::json;
use crate::base::seed::Seed;
use crate::definition::Definition;
use crate::definition::model::Model;
use crate::formats::Budget;
use crate::formats::file::{File, FileKind};
use crate::formats::packed::{self, Packed};
use crate::load::packed::{ONLY_ADDED_TOKENS, is_for_chats};
use crate::load::record::with_members;
use crate::load::{Opened, Source, chat, shown};
use crate::model::bpe::{keep_live_merges, list_merges};

/// The file for a `definition` that was loaded from `source`.
pub fn pack(definition: &Definition, source: &Source, seed: Seed) -> Result<Vec<u8>> {
    let budget = &mut Budget::new(*definition.vocab.limits(), seed);
    let main_kind = Opened::new(source, &budget.limits)?.files[0].0;
    // transformers has only slow classes for these, so `save` needs their very files.
    let keeps_files = matches!(definition.model, Model::SentencePiece(_))
        || matches!(main_kind, FileKind::Vocab | FileKind::Bytes);
    let mut files: Vec<(&str, Cow<[u8]>)> = Vec::new();
    for (name, bytes) in source.files.iter().filter(|file| keeps_files || is_for_chats(&file.0)) {
        let content = needed_part(name, bytes, keeps_files, budget);
        files.push((name, content.within(&shown(name))?));
    }
    let (mut options, mut written) = (source.options_json(), Vec::new());
    if !keeps_files {
        for (name, text) in &definition.chat_templates {
            if files.iter().all(|file| file.0 != name) {
                files.push((name, text.as_bytes().into()));
            }
        }
        let mut definition = definition.clone();
        if let Model::Bpe(bpe) = &mut definition.model {
            keep_live_merges(bpe, &definition.vocab, &mut budget.seed);
            list_merges(bpe, &definition.vocab, &mut budget.seed, &mut budget.work)?;
        }
        (options, written) = ("{}".into(), packed::write_definition(&definition)?);
    }
    let files = files.iter().map(|(name, content)| (*name, &**content)).collect();
    Ok(Packed { files, options: &options, definition: &written }.write())
}

/// A file, unzipped and without the long lists that are never read from it again.
fn needed_part<'a>(
    name: &str,
    bytes: &'a [u8],
    keeps_files: bool,
    budget: &Budget,
) -> Result<Cow<'a, [u8]>> {
    if is_for_chats(name) && str::from_utf8(bytes).is_err() {
        fail!(Vocabulary, "this is not UTF-8; save it as UTF-8");
    }
    if chat::is_template(name) {
        return Ok(bytes.into());
    }
    let file = File::open(name, bytes, &budget.limits)?;
    if !keeps_files {
        // Chats only ask whether a configuration has this member.
        let emptied = vec![("added_tokens_decoder", "{}".into())];
        if let Ok((json, replaced)) = with_members(file.text()?, &emptied)
            && replaced[0].1 != "null"
        {
            return Ok(json.into_bytes().into());
        }
    } else if !is_for_chats(name) && file.kind() == Ok(FileKind::TokenizerJson) {
        let (_, taken) = json::take_members(file.text()?, &["added_tokens"])?;
        let added = taken[0].unwrap_or("[]");
        return Ok(format!("{ONLY_ADDED_TOKENS},\"added_tokens\":{added}}}").into_bytes().into());
    }
    Ok(file.bytes)
}
