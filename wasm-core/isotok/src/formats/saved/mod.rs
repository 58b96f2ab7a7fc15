//! The folder that `save` writes: files for transformers, and `isotok.json`, which leads back from
//! those to the very files and options that the tokenizer was loaded from.

mod config;
mod model;
mod record;
mod source;
mod stages;
mod tokenizer_json;

pub use record::NAME as RECORD;
pub use source::Source;

use std::collections::BTreeMap;

use super::config::Config;
use super::file::{File, Kind};
use super::{Loader, byte_level, chat, choose, embedder};
use crate::base::error::{Result, fail, quoted};
use crate::base::sort::sort_by_key;
use crate::definition::Definition;
use crate::definition::added::AddedToken;
use crate::definition::model::Model;
use crate::definition::stages::{Normalizer, PreTokenizer};
use record::{Kept, Record};

const TOKENIZER_JSON: &str = "tokenizer.json";
const SETTINGS: &str = "tokenizer_config.json";
/// It belongs to the model, so a tokenizer never writes or moves it.
const MODEL_CONFIG: &str = "config.json";

/// Each family's class in transformers, and what that calls its model's file.
pub(super) const FAMILY_FILES: [(&str, &str, &str); 18] = [
    ("albert", "AlbertTokenizer", "spiece.model"),
    ("barthez", "BarthezTokenizer", "sentencepiece.bpe.model"),
    ("bert_generation", "BertGenerationTokenizer", "spiece.model"),
    ("big_bird", "BigBirdTokenizer", "spiece.model"),
    ("camembert", "CamembertTokenizer", "sentencepiece.bpe.model"),
    ("deberta_v2", "DebertaV2Tokenizer", "spm.model"),
    ("gemma", "GemmaTokenizer", "tokenizer.model"),
    ("llama", "LlamaTokenizer", "tokenizer.model"),
    ("m2m_100", "M2M100Tokenizer", "sentencepiece.bpe.model"),
    ("marian", "MarianTokenizer", "source.spm"),
    ("mbart50", "MBart50Tokenizer", "sentencepiece.bpe.model"),
    ("pegasus", "PegasusTokenizer", "spiece.model"),
    ("reformer", "ReformerTokenizer", "spiece.model"),
    ("speech_to_text", "Speech2TextTokenizer", "sentencepiece.bpe.model"),
    ("t5", "T5Tokenizer", "spiece.model"),
    ("xlm_prophetnet", "XLMProphetNetTokenizer", "prophetnet.tokenizer"),
    ("xlm_roberta", "XLMRobertaTokenizer", "sentencepiece.bpe.model"),
    ("xlnet", "XLNetTokenizer", "spiece.model"),
];

/// The names and contents of the files to write.
pub fn files(source: &Source, loader: &mut Loader) -> Result<BTreeMap<String, Vec<u8>>> {
    let definition = loader.read(&source.contents())?;
    let family = match definition.model {
        Model::SentencePiece(_) => {
            FAMILY_FILES.iter().find(|row| Some(row.0) == definition.source.family)
        }
        _ => None,
    };
    let added = added_tokens(&definition);
    let mut written = BTreeMap::new();
    let (mut config, mut originals) = (Config::default(), Vec::new());
    for (name, bytes) in &source.files {
        if chat::is_template(name) {
            if name.matches(['/', '\\']).count() > 1 {
                fail!(Input, "{} is no name for a file in a folder", quoted(name));
            }
            written.insert(name.clone(), bytes.to_vec());
            continue;
        }
        let file = File::open(name, bytes, &loader.limits)?;
        let is_config = Config::NAMES.contains(&name.as_str()) && source.files.len() > 1;
        if is_config {
            config.read(&file)?;
        }
        let is_vocabulary = !is_config && !embedder::is_config(name);
        originals.push((is_vocabulary.then(|| file.kind()).transpose()?, file, bytes));
    }
    let settings = config::settings(config, source, &definition, &added, family.map(|row| row.1));
    // A class does to the file what it did before, but Whisper's ignores its settings.
    let class = settings["tokenizer_class"].as_str().unwrap_or_default();
    let keeps_stages = class != config::ANY_CLASS
        && !class.starts_with("Whisper")
        && source.options.keys().all(|name| name.ends_with("_tokens") || name == "prefer");
    written.insert(SETTINGS.into(), format!("{settings:#}\n").into_bytes());

    let mut kept = Vec::new();
    for (kind, file, given) in &originals {
        let name = kind.and_then(|kind| name_for(kind, file, &definition, family.map(|row| row.2)));
        let mut replaced = Vec::new();
        if name == Some(TOKENIZER_JSON) {
            let mut members = tokenizer_json::added_members(&definition, &added, &mut loader.work)?;
            if family.is_none() && !keeps_stages {
                members.extend(tokenizer_json::stage_members(&definition));
            }
            let json;
            (json, replaced) = tokenizer_json::with_members(file.text()?, &members)?;
            written.insert(TOKENIZER_JSON.into(), json.into_bytes());
        } else if let Some(name) = name {
            written.insert(name.into(), file.bytes.to_vec());
        }
        kept.push(Kept { name: &file.name, given, saved_as: name, replaced });
    }
    if family.is_none() && !written.contains_key(TOKENIZER_JSON) {
        let json = tokenizer_json::whole(&definition, &added, &mut loader.work)?;
        written.insert(TOKENIZER_JSON.into(), json.into_bytes());
    }
    // Programs such as diffusers name a slow class, which reads only these.
    if definition.source.format.starts_with("merges") || byte_level::is_clip(&definition) {
        written.extend(
            model::slow_files(&definition)
                .into_iter()
                .map(|(name, text)| (name.into(), text.into())),
        );
    }
    let is_lossy = is_lossy(&definition, source);
    let record =
        Record { options: source.options_json(), files: kept, is_lossy }.write(&written)?;
    written.insert(RECORD.into(), record.into_bytes());
    Ok(written)
}

/// By id, with those that CLIP's pattern finds.
fn added_tokens(definition: &Definition) -> Vec<AddedToken> {
    let mut added = definition.added.clone();
    if let Some(PreTokenizer::Clip { markers }) = definition.pre_tokenizers.first() {
        added
            .extend(markers.iter().map(|marker| AddedToken { normalized: true, ..marker.clone() }));
    }
    sort_by_key(&mut added, |token| token.id);
    added.dedup_by_key(|token| token.id);
    added
}

/// The name under which transformers looks for a file, if it has a use for it.
fn name_for(
    kind: Kind,
    file: &File,
    definition: &Definition,
    model_name: Option<&'static str>,
) -> Option<&'static str> {
    let is_target = model_name == Some("source.spm") && file.name.contains("target");
    match kind {
        Kind::TokenizerJson => Some(TOKENIZER_JSON),
        Kind::SentencePiece if is_target => Some("target.spm"),
        // Beside a `tokenizer.json` that is read instead, it keeps its name.
        Kind::SentencePiece if definition.source.format == TOKENIZER_JSON => {
            FAMILY_FILES.iter().map(|row| row.2).find(|&name| name == file.name)
        }
        Kind::SentencePiece => model_name,
        Kind::WordList => Some("vocab.txt"),
        Kind::Vocab if is_target => Some("target_vocab.json"),
        Kind::Vocab => model_name.and(Some("vocab.json")),
        Kind::Merges | Kind::Tiktoken => None,
    }
}

/// Whether the files for transformers may give other ids.
fn is_lossy(definition: &Definition, source: &Source) -> bool {
    matches!(definition.normalizers[..], [Normalizer::Clip(_)])
        || matches!(definition.model, Model::SentencePiece(_)) && definition.source.family.is_none()
        || source.new_tokens.iter().any(|token| token.has_own_id)
        || source.options.get("side").is_some_and(|side| side == "target")
}

/// Those of a folder's files that isotok or transformers would read with the `written` ones, or in
/// their place.
pub fn in_the_way(mut existing: Vec<String>, written: &[String]) -> Result<Vec<String>> {
    existing.retain(|name| {
        !written.contains(name) && name != MODEL_CONFIG && !embedder::is_config(name)
    });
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
