//! The `model` of a `tokenizer.json`, with its vocabulary.

use std::borrow::Cow;

use super::split_off;
use crate::base::alphabet;
use crate::base::error::{Result, Within, fail, printable};
use crate::base::json::{self, Fields};
use crate::definition::Definition;
use crate::definition::model::{Bpe, Merge, Merges, Model, Unigram, WordPiece};
use crate::definition::vocab::Vocab;
use crate::formats::{Loader, tokens};

const SETTINGS: [&str; 10] = [
    "type",
    "dropout",
    "unk_token",
    "unk_id",
    "fuse_unk",
    "byte_fallback",
    "ignore_merges",
    "continuing_subword_prefix",
    "end_of_word_suffix",
    "max_input_chars_per_word",
];

const TYPES: [&str; 4] = ["BPE", "WordPiece", "WordLevel", "Unigram"];

pub fn read(json: &str, is_byte_level: bool, loader: &mut Loader) -> Result<Definition> {
    let (mut fields, [vocab, merges]) = split_off(json, &SETTINGS, ["vocab", "merges"])?;
    // Older files name no type.
    let kind = fields.choice("type", &TYPES.map(|kind| (kind, kind)))?.unwrap_or(match merges {
        "null" if vocab.starts_with('[') => "Unigram",
        "null" if fields.0.contains_key("max_input_chars_per_word") => "WordPiece",
        "null" => "WordLevel",
        _ => "BPE",
    });
    let (vocab, scores) = match kind {
        "Unigram" => read_scored(vocab, loader),
        _ => tokens::read_vocab(vocab, loader).map(|vocab| (vocab, Vec::new())),
    }
    .within("vocab")?;
    let model = match kind {
        "BPE" => Model::Bpe(read_bpe(fields, merges, &vocab, is_byte_level)?),
        "WordPiece" => Model::WordPiece(WordPiece {
            unknown: tokens::unknown_id(&fields.need::<String>("unk_token")?, &vocab)?,
            prefix: fields.need("continuing_subword_prefix")?,
            most_characters: fields.count("max_input_chars_per_word")?,
        }),
        "WordLevel" => {
            Model::WordLevel(tokens::unknown_id(&fields.need::<String>("unk_token")?, &vocab)?)
        }
        _ => {
            let unknown = fields.take("unk_id")?;
            if let Some(id) = unknown.filter(|&id| id >= vocab.size()) {
                fail!(Vocabulary, "the unk_id {id} is not in the vocab; was the file edited?");
            }
            let byte_fallback = fields.flag("byte_fallback", false)?;
            Model::Unigram(Unigram { scores, unknown, byte_fallback })
        }
    };
    let mut definition = Definition::new(vocab, model);
    definition.source.model = kind;
    Ok(definition)
}

/// Unigram's list of tokens, each with its score.
fn read_scored(json: &str, loader: &mut Loader) -> Result<(Vocab, Vec<f64>)> {
    let (mut vocab, mut scores) = (loader.new_vocab(json.len() / 40), Vec::new());
    json::items(json, |item| {
        let Ok((json::Str(token), score)) = serde_json::from_str(item) else {
            let item = printable(item, 60);
            fail!(Vocabulary, "entry {} is not a token and its score: {item}", scores.len() + 1)
        };
        scores.push(score);
        vocab.push(&token).map(drop)
    })?;
    Ok((vocab, scores))
}

fn read_bpe(mut fields: Fields, merges: &str, vocab: &Vocab, is_byte_level: bool) -> Result<Bpe> {
    if fields.take::<f64>("dropout")?.is_some_and(|rate| rate != 0.0) {
        fail!(Vocabulary, "dropout gives other ids each time; set it to null to load the file");
    }
    let mut affix = |key| -> Result<String> {
        let affix: String = fields.take(key)?.unwrap_or_default();
        vocab.limits().check_token(affix.len()).map(|()| affix)
    };
    let (prefix, suffix) = (affix("continuing_subword_prefix")?, affix("end_of_word_suffix")?);
    let byte_fallback = fields.flag("byte_fallback", false)?;
    // Where every text can be spelled, files name unknown tokens that they lack.
    let spells_all = byte_fallback && vocab.byte_tokens().iter().all(Option::is_some)
        || is_byte_level
            && prefix.is_empty()
            && alphabet::is_whole(&suffix, |name| vocab.id(name).is_some());
    let unknown = fields.take::<String>("unk_token")?.filter(|_| !spells_all);
    Ok(Bpe {
        unknown: unknown.map(|name| tokens::unknown_id(&name, vocab)).transpose()?,
        fuse_unknown: fields.flag("fuse_unk", false)?,
        ignore_merges: fields.flag("ignore_merges", false)?,
        merges: Merges::Listed(read_merges(merges, &prefix, vocab).within("merges")?),
        byte_fallback,
        prefix,
        suffix,
    })
}

fn read_merges(json: &str, prefix: &str, vocab: &Vocab) -> Result<Vec<Merge>> {
    let (mut list, mut joined) = (Vec::new(), String::new());
    json::items(json, |item| {
        let number = list.len() + 1;
        vocab.limits().check_entries(number)?;
        let line = item.starts_with('"').then(|| serde_json::from_str::<json::Str>(item).ok());
        let parts: Option<(Cow<str>, Cow<str>)> = match line.as_ref().and_then(Option::as_ref) {
            Some(line) if line.0.starts_with("#version") => return Ok(()),
            Some(line) => (line.0.split_once(' ').filter(|parts| !parts.1.contains(' ')))
                .map(|(left, right)| (left.into(), right.into())),
            None => serde_json::from_str(item).ok().map(|(json::Str(a), json::Str(b))| (a, b)),
        };
        let Some((left, right)) = parts else {
            fail!(Vocabulary, "merge {number} is not two tokens: {}", printable(item, 60))
        };
        match tokens::merge_of(&left, &right, prefix, vocab, &mut joined) {
            Ok(merge) => list.push(merge),
            Err(token) => {
                fail!(Vocabulary, "merge {number} needs {token}, which is not in the vocab")
            }
        }
        Ok(())
    })?;
    Ok(list)
}
