//! A `Definition` as files. `packed.rs` writes one file, and the rest a folder: files for transformers, and `isotok.json`, which leads back from
//! those to the very files and options that the tokenizer was loaded from.

mod class;
mod config;
mod model;
mod packed;
mod record;
mod stages;
mod tokenizer_json;

use std::collections::BTreeMap;

use isotok_shared::protocol::TEMPLATE_FILE;
pub use packed::pack;
use record::{Record, SourceFile};

use crate::base::error::{Result, fail, quoted};
use crate::base::limits::Work;
use crate::base::sort::sort_by_key;
use crate::definition::Definition;
use crate::definition::added::AddedToken;
use crate::definition::edition::Edition;
use crate::definition::stages::Normalizer;
use crate::formats::file::{File, FileKind};
use crate::formats::tokenizer_json::is_version_2;
use crate::load::choose::choose;
use crate::load::packed::ONLY_ADDED_TOKENS;
use crate::load::record::{NAME as RECORD, with_members};
use crate::load::{Opened, Source, chat, is_models_own, shown};
use crate::transformers::{Class, Family, Rules};

const TOKENIZER_JSON: &str = "tokenizer.json";
const SETTINGS: &str = "tokenizer_config.json";
/// It belongs to the model, so a tokenizer never writes or moves it.
const MODEL_CONFIG: &str = "config.json";

/// By name, the contents of the files to write.
pub type Files = BTreeMap<String, Vec<u8>>;

/// The folder for a `definition` that was loaded from `source`. `existing` has some of the files
/// that the target holds now.
pub fn folder(definition: &Definition, source: &Source, existing: &Source) -> Result<Files> {
    let limits = definition.vocab.limits();
    let (opened, work) = (Opened::new(source, limits)?, &mut limits.work_for_loading());
    let (main_kind, added) = (opened.files[0].0, added_tokens(definition));
    let is_sentencepiece = main_kind == FileKind::SentencePiece;
    let family = if is_sentencepiece { opened.config.slow_class()?.family } else { None };
    // These classes have no fast form, which would read a `tokenizer.json`.
    let is_slow = family.is_some() || main_kind == FileKind::Vocab;
    let (mut base, class) = class::choose(&opened, source, existing, family, limits);
    // A class does to the file what it did before, but Whisper's ignores its settings.
    let keeps_stages = class != config::ANY_CLASS
        && opened.config.class_name.is_some()
        && Class::named(&class).rules != Rules::Whisper
        && source.options.keys().all(|name| name.ends_with("_tokens") || name == "prefer");
    if source.files.iter().any(|file| file.0 == TEMPLATE_FILE) {
        base.remove("chat_template");
    }
    let settings = config::settings(base, &class, &source.options, definition, &added);
    let mut written = Files::new();
    written.insert(SETTINGS.into(), format!("{settings:#}\n").into_bytes());

    let templates = definition.chat_templates.iter().filter(|it| chat::is_template(&it.0));
    written.extend(templates.map(|it| (it.0.clone(), it.1.clone().into())));

    let mut kept = Vec::new();
    for (name, given) in &source.files {
        if chat::is_template(name) {
            if name.matches(['/', '\\']).count() > 1 {
                fail!(Input, "{} is no name for a file in a folder", quoted(name));
            }
            written.insert(name.clone(), given.to_vec());
            continue;
        }
        let read = opened.files.iter().find(|file| file.1.name == shown(name));
        let unread = opened.unread.as_ref().filter(|file| file.name == shown(name));
        let copy = match read {
            // transformers cannot read it, so `whole` below writes one of version 1.0.
            Some((FileKind::TokenizerJson, file)) if is_version_2(file) => None,
            Some((_, file)) if file.bytes.starts_with(ONLY_ADDED_TOKENS.as_bytes()) => None,
            Some((kind, file)) => name_for(*kind, file, family, is_slow).zip(Some(file)),
            None => Family::all().map(|it| it.file).find(|it| it == name).zip(unread),
        };
        let mut replaced = Vec::new();
        if let Some((TOKENIZER_JSON, file)) = copy {
            let mut members = tokenizer_json::added_members(definition, &added, work)?;
            if family.is_none() && !keeps_stages {
                members.extend(tokenizer_json::stage_members(definition));
            }
            let json;
            (json, replaced) = with_members(file.text()?, &members)?;
            written.insert(TOKENIZER_JSON.into(), json.into_bytes());
        } else if let Some((name, file)) = copy {
            written.insert(name.into(), file.bytes.to_vec());
        }
        kept.push(SourceFile { name, given, saved_as: copy.map(|it| it.0), replaced });
    }
    if !is_slow && !written.contains_key(TOKENIZER_JSON) {
        written
            .insert(TOKENIZER_JSON.into(), tokenizer_json::whole(definition, &added, work)?.into());
    }
    // Programs such as diffusers name a slow class, which reads only these.
    if main_kind == FileKind::Merges || definition.is_clip() {
        let files = model::slow_files(definition).into_iter();
        written.extend(files.map(|(name, text)| (name.into(), text.into())));
    }
    let is_lossy = matches!(definition.normalizers[..], [Normalizer::Clip(_)])
        || is_sentencepiece && family.is_none()
        || matches!(main_kind, FileKind::Gguf | FileKind::Packed)
        || definition.edition == Edition::One && definition.depends_on_edition()
        || source.new_tokens.iter().any(|token| token.has_own_id)
        || source.options.get("side").is_some_and(|side| side == "target");
    let record =
        Record { options: source.options_json(), files: kept, is_lossy }.write(&written)?;
    written.insert(RECORD.into(), record.into_bytes());
    Ok(written)
}

/// The names and texts of the two files for a `definition` that came from none, as a trained one.
pub fn plain_files(definition: &Definition) -> Result<[(&'static str, String); 2]> {
    let (added, none) = (added_tokens(definition), serde_json::Map::new());
    let mut base = none.clone();
    base.insert(class::KEY.into(), config::ANY_CLASS.into());
    let settings = config::settings(base, config::ANY_CLASS, &none, definition, &added);
    let json = tokenizer_json::whole(definition, &added, &mut Work::paid())?;
    Ok([(TOKENIZER_JSON, json), (SETTINGS, format!("{settings:#}\n"))])
}

/// By id, with those that CLIP's pattern finds.
fn added_tokens(definition: &Definition) -> Vec<AddedToken> {
    let marker = |marker: &AddedToken| AddedToken { normalized: true, ..marker.clone() };
    let mut added = definition.added.clone();
    added.extend(definition.clip_markers().iter().map(marker));
    sort_by_key(&mut added, |token| token.id);
    added.dedup_by_key(|token| token.id);
    added
}

/// The name under which transformers looks for a file, if it has a use for it.
fn name_for(
    kind: FileKind,
    file: &File,
    family: Option<&Family>,
    is_slow: bool,
) -> Option<&'static str> {
    let is_target = family.is_some_and(|it| it.has_two_models) && file.name.contains("target");
    match kind {
        FileKind::TokenizerJson => Some(TOKENIZER_JSON),
        FileKind::SentencePiece if is_target => Some("target.spm"),
        FileKind::SentencePiece => family.map(|family| family.file),
        FileKind::WordList => Some("vocab.txt"),
        FileKind::Vocab if is_target => Some("target_vocab.json"),
        FileKind::Vocab => is_slow.then_some("vocab.json"),
        FileKind::Merges
        | FileKind::Tiktoken
        | FileKind::Bytes
        | FileKind::Gguf
        | FileKind::Packed
        | FileKind::Tekken => None,
    }
}

/// Those of a folder's files that isotok or transformers would read with the `written` ones, or in
/// their place.
pub fn in_the_way(mut existing: Vec<String>, written: &[String]) -> Result<Vec<String>> {
    existing.retain(|name| !written.contains(name) && name != MODEL_CONFIG && !is_models_own(name));
    let mut aside: Vec<_> = existing.extract_if(.., |name| name == TOKENIZER_JSON).collect();
    loop {
        let names = [written, &existing].concat();
        let chosen = choose(&names, true)?.into_iter().filter(|&at| at >= written.len());
        let before = aside.len();
        aside.extend(chosen.map(|at| names[at].clone()));
        if aside.len() == before {
            return Ok(aside);
        }
        existing.retain(|name| !aside.contains(name));
    }
}
