//! Picks a tokenizer's files from a folder's listing, so that a host reads no others.

use super::{chat, is_models_own, record, shown};
use crate::base::error::{Error, Result, Within, error, fail, printable};
use crate::base::limits::Limits;
use crate::base::sort::{sort, sort_by_key};
use crate::transformers::Config;

/// Sets of files that make a tokenizer, the best first. A star stands for the start of a name.
const KNOWN_NAMES: &[&[&str]] = &[
    &["source.spm", "target.spm", "vocab.json", "target_vocab.json"],
    &["source.spm", "target.spm", "vocab.json"],
    &["sentencepiece.bpe.model", "vocab.json"],
    // A class that has no family reads the tokenizer.json. The others take its added tokens.
    &["sentencepiece.bpe.model", "tokenizer.json"],
    &["sentencepiece.bpe.model"],
    &["spiece.model", "tokenizer.json"],
    &["spiece.model"],
    &["spm.model", "tokenizer.json"],
    &["spm.model"],
    &["prophetnet.tokenizer"],
    &["tokenizer.json"],
    &["*merges.txt", "*vocab.json"],
    &["*vocab.bpe", "*encoder.json"],
    &["*merges.txt", "*encoder.json"],
    &["*vocab.bpe", "*vocab.json"],
    &["*.tiktoken"],
    &["*merges.txt"],
    &["*vocab.bpe"],
    &["*bpe_simple_vocab_16e6.txt"],
    &["*.model"],
    &["vocab.txt"],
    &["tekken.json"],
    &["vocab.json"],
];

pub fn matches(pattern: &str, name: &str) -> bool {
    let name = name.strip_suffix(".gz").unwrap_or(name);
    // macOS leaves "._" twins of each file on other systems' disks.
    !name.starts_with('.')
        && pattern.strip_prefix('*').map_or(name == pattern, |end| name.ends_with(end))
}

fn goes_with_any_vocabulary(name: &str) -> bool {
    Config::NAMES.contains(&name)
        || chat::is_template(name)
        || is_models_own(name)
        || name == record::NAME
}

pub fn no_vocabulary() -> Error {
    error!(
        Vocabulary + Path,
        "found no tokenizer.json, tekken.json, vocab.txt, merges.txt, vocab.bpe, .tiktoken or .model file; load any other file, such as one GGUF file of several, by its own path"
    )
}

/// The places in `names` of the files to read. Outside a folder, a file or two may have any name.
pub fn choose(names: &[String], is_folder: bool) -> Result<Vec<usize>> {
    let (configs, others): (Vec<usize>, Vec<usize>) =
        (0..names.len()).partition(|&at| goes_with_any_vocabulary(&names[at]));
    if !is_folder && others.len() <= 2 && !others.iter().any(|&at| names[at] == "tokenizer.json") {
        return Ok((0..names.len()).collect());
    }
    let find = |pattern| others.iter().copied().filter(move |&at| matches(pattern, &names[at]));
    let Some(set) =
        KNOWN_NAMES.iter().find(|set| set.iter().all(|name| find(name).next().is_some()))
    else {
        // The class may be one that needs no file.
        let has_class = configs.iter().any(|&at| names[at] == Config::NAMES[0]);
        return if has_class { Ok(configs) } else { Err(no_vocabulary()) };
    };
    let mut chosen = Vec::new();
    for pattern in *set {
        let mut found: Vec<_> = find(pattern).collect();
        sort_by_key(&mut found, |&at| &names[at]);
        if let [first, second, ..] = found[..] {
            let [first, second] = [first, second].map(|at| shown(&names[at]));
            fail!(Vocabulary + Path, "found both {first} and {second}; load one by its own path");
        }
        chosen.extend(found);
    }
    chosen.extend(configs);
    Ok(chosen)
}

/// What a host has on offer.
#[derive(serde::Deserialize)]
pub struct Offers {
    /// The name and size of each file.
    #[serde(default)]
    files: Vec<(String, u64)>,
    /// The path, if the files are a folder's listing.
    folder: Option<String>,
    /// The last file was given as `vocab`.
    #[serde(default)]
    has_vocab: bool,
}

impl Offers {
    /// The place of each file to read, the name to load it under, and whether it may be GGUF, of
    /// which `start.rs` says how much to read.
    pub fn choose(self, limits: &Limits) -> Result<Vec<(usize, String, bool)>> {
        let (mut names, sizes): (Vec<_>, Vec<_>) = self.files.into_iter().unzip();
        if self.has_vocab {
            let ([merges, vocab], None) = (&mut names[..], &self.folder) else {
                fail!(Type, "vocab goes with one merges file")
            };
            // Hosts keep the files by name.
            if vocab == merges {
                *vocab = "vocab".into();
            }
        }
        let places = match &self.folder {
            Some(folder) => choose_in_folder(&names).within(&printable(folder, 4096))?,
            None => choose(&names, false)?,
        };
        let is_alone = |&at: &usize| !goes_with_any_vocabulary(&names[at]);
        let main = Vec::from_iter(places.iter().copied().filter(is_alone));
        let may_be_gguf =
            |at: usize| main == [at] && (self.folder.is_none() || is_gguf(&names[at]));
        for &at in places.iter().filter(|&&at| !chat::is_template(&names[at]) && !may_be_gguf(at)) {
            limits.check_file(sizes[at]).within(&shown(&names[at]))?;
        }
        Ok(places.into_iter().map(|at| (at, names[at].clone(), may_be_gguf(at))).collect())
    }
}

fn is_gguf(name: &str) -> bool {
    // A projector and the later parts of a split model hold no tokenizer.
    let is_later_part = name.contains("-of-0") && !name.contains("-00001-of-");
    matches("*.gguf", name) && !name.contains("mmproj") && !is_later_part
}

/// A folder's only GGUF file counts if it has no other vocabulary. It is not among `KNOWN_NAMES`,
/// since hosts download all of those.
fn choose_in_folder(names: &[String]) -> Result<Vec<usize>> {
    let chosen = choose(names, true);
    let has_vocabulary = chosen.iter().flatten().any(|&at| !goes_with_any_vocabulary(&names[at]));
    let models = Vec::from_iter((0..names.len()).filter(|&at| is_gguf(&names[at])));
    if models.len() == 1 && !has_vocabulary { Ok(models) } else { chosen }
}

/// The names that `choose` looks for, without the patterns, and that are not among `names`.
pub fn absent(names: &[String]) -> Vec<String> {
    let mut known =
        [&KNOWN_NAMES.concat()[..], &Config::NAMES, &chat::NAMES, &[record::NAME]].concat();
    sort(&mut known);
    known.dedup();
    known.retain(|known| !known.contains('*') && !names.iter().any(|name| name == known));
    known.into_iter().map(String::from).collect()
}

/// Whether `choose` may pick a file of this name in a folder, depending on the others.
pub fn is_known(name: &str) -> bool {
    goes_with_any_vocabulary(name)
        || KNOWN_NAMES.iter().flat_map(|set| *set).any(|pattern| matches(pattern, name))
}
