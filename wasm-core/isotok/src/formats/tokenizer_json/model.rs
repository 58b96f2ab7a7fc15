//! The `model` of a `tokenizer.json`, with its vocabulary.

use std::borrow::Cow;

use serde::Deserialize;
use serde::de::{self, Deserializer, SeqAccess, Visitor};
use serde_json::Value;

use crate::base::alphabet;
use crate::base::error::{Result, Within, fail};
use crate::base::json::{self, Fields};
use crate::definition::Definition;
use crate::definition::model::{Bpe, Merge, Merges, Model, Unigram, WordPiece};
use crate::definition::vocab::Vocab;
use crate::formats::{Budget, tokens};

#[rustfmt::skip]
pub const SETTINGS: [&str; 11] = [
    "type", "dropout", "unk_token", "unk_id", "fuse_unk", "byte_fallback", "ignore_merges",
    "continuing_subword_prefix", "end_of_word_suffix", "max_input_chars_per_word", "byte_level",
];

const TYPES: [&str; 4] = ["BPE", "WordPiece", "WordLevel", "Unigram"];

pub fn read(
    mut fields: Fields,
    vocab: &str,
    merges: Option<&str>,
    is_byte_level: bool,
    budget: &mut Budget,
) -> Result<Definition> {
    // Older files name no type.
    let model_type = fields.choice("type", &TYPES.map(|it| (it, it)))?.unwrap_or(match merges {
        None if vocab.starts_with('[') => "Unigram",
        None if fields.0.contains_key("max_input_chars_per_word") => "WordPiece",
        None => "WordLevel",
        _ => "BPE",
    });
    let (vocab, scores) = match model_type {
        "Unigram" => read_scored(vocab, budget),
        _ => tokens::read_vocab(vocab, budget).map(|vocab| (vocab, Vec::new())),
    }
    .within("vocab")?;
    let model = match model_type {
        "BPE" => Model::Bpe(read_bpe(fields, merges.unwrap_or("null"), &vocab, is_byte_level)?),
        "WordPiece" => Model::WordPiece(WordPiece {
            unknown: tokens::unk_token_id(&fields.need::<String>("unk_token")?, &vocab)?,
            prefix: fields.need("continuing_subword_prefix")?,
            most_characters: match fields.0.get("max_input_chars_per_word") {
                // This is how version 2.0 says that there is no limit.
                Some(Value::Null) => u32::MAX,
                _ => fields.count("max_input_chars_per_word")?,
            },
        }),
        "WordLevel" => {
            Model::WordLevel(tokens::unk_token_id(&fields.need::<String>("unk_token")?, &vocab)?)
        }
        _ => {
            let unknown = fields.take("unk_id")?;
            if let Some(id) = unknown.filter(|&id| id >= vocab.size()) {
                fail!(Vocabulary, "the unk_id {id} is not in the vocab; was the file edited?");
            }
            let byte_fallback = fields.flag("byte_fallback", false)?;
            Model::Unigram(Unigram {
                scores: scores.into(),
                unknown,
                byte_fallback,
                lowest_score: None,
            })
        }
    };
    Ok(Definition::new(vocab, model))
}

/// Unigram's list of tokens, each with its score.
fn read_scored(json: &str, budget: &mut Budget) -> Result<(Vocab, Vec<f64>)> {
    let (mut vocab, mut scores) = (budget.new_vocab(json.len() / 40), Vec::new());
    json::typed_items(json, |item| {
        let Some((json::Str(token), score)) = item else {
            fail!(Vocabulary, "entry {} is not a token and its score", scores.len() + 1)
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
    // If every text can be spelled, `unk_token` is never used, and so may be missing from the
    // vocab.
    let spells_all = byte_fallback && vocab.byte_tokens().iter().all(Option::is_some)
        || is_byte_level
            && prefix.is_empty()
            && alphabet::is_whole(&suffix, |name| vocab.id(name).is_some());
    let unknown = fields.take::<String>("unk_token")?.filter(|_| !spells_all);
    Ok(Bpe {
        unknown: unknown.map(|name| tokens::unk_token_id(&name, vocab)).transpose()?,
        fuse_unknown: fields.flag("fuse_unk", false)?,
        ignore_merges: fields.flag("ignore_merges", false)?,
        merges: Merges::Listed(read_merges(merges, &prefix, vocab).within("merges")?.into()),
        byte_fallback,
        prefix,
        suffix,
        keeps_gaps: false,
    })
}

/// Older files write a merge as `"a b"`, and newer ones as `["a", "b"]`.
enum WrittenMerge<'json> {
    Line(Cow<'json, str>),
    Pair([json::Str<'json>; 2]),
}

impl<'json> Deserialize<'json> for WrittenMerge<'json> {
    fn deserialize<D: Deserializer<'json>>(reader: D) -> Result<Self, D::Error> {
        struct LineOrPair;

        impl<'json> Visitor<'json> for LineOrPair {
            type Value = WrittenMerge<'json>;

            fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
                formatter.write_str("a merge")
            }

            fn visit_borrowed_str<E>(self, line: &'json str) -> Result<Self::Value, E> {
                Ok(WrittenMerge::Line(line.into()))
            }

            fn visit_str<E>(self, line: &str) -> Result<Self::Value, E> {
                Ok(WrittenMerge::Line(line.to_owned().into()))
            }

            fn visit_seq<A: SeqAccess<'json>>(self, mut pair: A) -> Result<Self::Value, A::Error> {
                let mut next =
                    || pair.next_element()?.ok_or_else(|| de::Error::custom("too short"));
                Ok(WrittenMerge::Pair([next()?, next()?]))
            }
        }

        reader.deserialize_any(LineOrPair)
    }
}

impl WrittenMerge<'_> {
    #[inline]
    fn sides(&self) -> Option<[&str; 2]> {
        match self {
            Self::Line(line) => {
                let mut spaces = (0..line.len()).filter(|&at| line.as_bytes()[at] == b' ');
                let only = spaces.next().filter(|_| spaces.next().is_none());
                only.map(|at| [&line[..at], &line[at + 1..]])
            }
            Self::Pair([left, right]) => Some([&left.0, &right.0]),
        }
    }
}

fn read_merges(json: &str, prefix: &str, vocab: &Vocab) -> Result<Vec<Merge>> {
    let (mut list, mut waiting) = (Vec::new(), Vec::new());
    json::typed_items(json, |item| {
        if !matches!(&item, Some(WrittenMerge::Line(line)) if line.starts_with("#version")) {
            // What is no merge at all must be the last, since the parser stops at it.
            let is_last = item.is_none() || waiting.len() == 63;
            waiting.push(item);
            if is_last {
                look_up(&mut waiting, prefix, vocab, &mut list)?;
            }
        }
        Ok(())
    })?;
    look_up(&mut waiting, prefix, vocab, &mut list).map(|()| list)
}

/// Moves the `waiting` merges to `list`. Looking up many at once lets their reads of memory overlap.
#[inline(never)]
fn look_up(
    waiting: &mut Vec<Option<WrittenMerge>>,
    prefix: &str,
    vocab: &Vocab,
    list: &mut Vec<Merge>,
) -> Result<()> {
    let (mut all, mut joined) = (Vec::with_capacity(waiting.len()), String::new());
    all.extend(waiting.iter().map_while(|item| item.as_ref()?.sides()));
    vocab.prefetch(&all);
    for at in 0..waiting.len() {
        let number = list.len() + 1;
        vocab.limits().check_entries(number)?;
        let Some(&sides) = all.get(at) else {
            fail!(Vocabulary, "merge {number} is not two tokens")
        };
        match tokens::merge_of(sides, prefix, list.last(), vocab, &mut joined) {
            Ok(merge) => list.push(merge),
            Err(token) => {
                fail!(Vocabulary, "merge {number} needs {token}, which is not in the vocab")
            }
        }
    }
    waiting.clear();
    Ok(())
}
