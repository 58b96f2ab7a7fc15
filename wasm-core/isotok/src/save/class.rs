//! Which class a saved `tokenizer_config.json` names, and which other keys it starts from.
//!
//! The model's own folder keeps its class, its `auto_map` and whatever else it had. Any other folder
//! lacks the model's code and its `config.json`, so it must not refer to them.

use serde_json::{Map, Value};

use super::config::ANY_CLASS;
use crate::base::limits::Limits;
use crate::formats::file::{File, FileKind};
use crate::load::{Opened, Source};
use crate::transformers::{Class, Config, Family, Rules, Settings};

pub const KEY: &str = "tokenizer_class";
/// These lead to other files, to a model's own code, or to the rules of transformers 5.
const REFERENCES: [&str; 7] = [
    "auto_map",
    "backend",
    "name_or_path",
    "tokenizer_file",
    "vocab_file",
    "merges_file",
    "special_tokens_map_file",
];

/// Returns the keys, and the name of the class that transformers will find.
pub fn choose(
    opened: &Opened,
    source: &Source,
    existing: &Source,
    family: Option<&Family>,
    limits: &Limits,
) -> (Map<String, Value>, String) {
    let mut keys = opened.config.written.clone();
    // A class would undo a pattern, and the options that a packed tokenizer was loaded with.
    let is_final = source.options.contains_key("pattern") || opened.files[0].0 == FileKind::Packed;
    if let Some(own) = own_config(opened, source, existing, limits) {
        let has_family = own.class().family.map(|it| it.name) == family.map(|it| it.name);
        // What this tokenizer was loaded without must not decide an id now.
        for (key, value) in own.written.into_iter().filter(|it| !decides_ids(&it.0)) {
            keys.entry(key).or_insert(value);
        }
        let is_sentencepiece = opened.files[0].0 == FileKind::SentencePiece;
        let fits = !is_final && (!is_sentencepiece || has_family && family.is_some());
        if let Some(class) = own.class_name.filter(|_| fits) {
            return (keys, class);
        }
    }
    // In version 5, whose folders name a backend, a class does less than in version 4.
    let is_plain = is_final || ["auto_map", "backend"].iter().any(|&key| keys.contains_key(key));
    let named = keys.get(KEY).and_then(Value::as_str);
    let class = match (family, opened.files[0].0) {
        (Some(family), _) => family.class,
        (_, FileKind::Vocab) => "Wav2Vec2CTCTokenizer",
        _ => named
            .filter(|&it| !is_plain && Class::named(it).rules != Rules::Kimi)
            .unwrap_or(ANY_CLASS),
    }
    .to_owned();
    keys.retain(|key, _| !REFERENCES.contains(&key.as_str()));
    keys.insert(KEY.into(), class.as_str().into());
    (keys, class)
}

fn decides_ids(key: &str) -> bool {
    key != "backend" && Settings::KEYS.contains(&key)
        || ["_token", "_tokens", "_tokens_decoder"].iter().any(|end| key.ends_with(end))
}

/// The target's configuration, if that is this model's: it has the same vocabulary file, or, since
/// an earlier save may have changed that file, the same class and code.
fn own_config(
    opened: &Opened,
    source: &Source,
    existing: &Source,
    limits: &Limits,
) -> Option<Config> {
    let configs = existing.files.iter().filter(|file| Config::NAMES.contains(&&*file.0));
    let configs = Vec::from_iter(configs.filter_map(|it| File::open(&it.0, &it.1, limits).ok()));
    // A broken configuration has nothing to keep.
    let config = Config::read(&configs, &Map::new()).ok()?;
    let main = source.files.iter().find(|file| file.0 == opened.files[0].1.name);
    let has_same_class = config.class_name.is_some()
        && config.class_name == opened.config.class_name
        && config.written.get("auto_map") == opened.config.written.get("auto_map");
    let has_same_file = main.is_some_and(|main| existing.files.contains(main));
    if has_same_file {
        return Some(config);
    }
    // Another model of the same class would pass on its chat template.
    has_same_class.then(|| Config { written: Map::new(), ..config })
}
