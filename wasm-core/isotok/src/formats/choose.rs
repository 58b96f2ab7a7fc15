//! Picks a tokenizer's files from a folder's listing, so that a host reads no others.

use super::config::Config;
use super::{chat, saved};
use crate::base::error::{Result, fail, printable};
use crate::base::sort::sort_by_key;

/// Sets of files that make a tokenizer, the best first. A star stands for the start of a name.
pub const KNOWN_NAMES: &[&[&str]] = &[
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
    &Config::NAMES,
];

fn matches(pattern: &str, name: &str) -> bool {
    let name = name.strip_suffix(".gz").unwrap_or(name);
    // macOS leaves "._" twins of each file on other systems' disks.
    !name.starts_with('.')
        && pattern.strip_prefix('*').map_or(name == pattern, |end| name.ends_with(end))
}

/// The places in `names` of the files to read. Outside a folder, a file or two may have any name.
pub fn choose(names: &[String], is_folder: bool) -> Result<Vec<usize>> {
    let (configs, others): (Vec<usize>, Vec<usize>) = (0..names.len()).partition(|&at| {
        Config::NAMES.contains(&&*names[at])
            || chat::is_template(&names[at])
            || names[at] == saved::RECORD
    });
    if !is_folder && others.len() <= 2 && !others.iter().any(|&at| names[at] == "tokenizer.json") {
        return Ok((0..names.len()).collect());
    }
    let find = |pattern| others.iter().copied().filter(move |&at| matches(pattern, &names[at]));
    let Some(set) =
        KNOWN_NAMES.iter().find(|set| set.iter().all(|name| find(name).next().is_some()))
    else {
        fail!(
            Vocabulary,
            "found no tokenizer.json, vocab.txt, merges.txt, vocab.bpe, .tiktoken or .model file; load a file of another name by its own path"
        )
    };
    let mut chosen = Vec::new();
    for pattern in *set {
        let mut found: Vec<_> = find(pattern).collect();
        sort_by_key(&mut found, |&at| &names[at]);
        if let [first, second, ..] = found[..] {
            let [first, second] = [first, second].map(|at| printable(&names[at], 200));
            fail!(Vocabulary, "found both {first} and {second}; load one by its own path");
        }
        chosen.extend(found);
    }
    chosen.extend(configs);
    Ok(chosen)
}

/// The files without which the `chosen` ones load, but give other ids if the model has them too.
pub fn lacking(chosen: &[&str], offered: &[String]) -> Vec<&'static str> {
    let has = |patterns: &[&str]| {
        patterns.iter().any(|pattern| chosen.iter().any(|name| matches(pattern, name)))
    };
    let has_vocab = has(&["*vocab.json", "*encoder.json"]);
    // Early models such as BART have these files, which say all, and no tokenizer_config.json.
    let is_early = ["tokenizer.json", "merges.txt", "vocab.json", "config.json"]
        .iter()
        .all(|wanted| offered.iter().any(|name| name == wanted));
    let has_settings = has(&["tokenizer_config.json"]);
    let needs = [
        ("vocab.json", has(&["*merges.txt"]) && !has_vocab),
        ("encoder.json", has(&["*vocab.bpe"]) && !has_vocab),
        ("tokenizer_config.json", !has_settings && !is_early),
        // It names the class where tokenizer_config.json does not, and merges need the class.
        ("config.json", !has(&["config.json"]) && (!has_settings || has(&["*merges.txt"]))),
    ];
    needs.into_iter().filter_map(|(name, is_needed)| is_needed.then_some(name)).collect()
}
