//! Hugging Face's `tokenizer.json`, for byte-level BPE and CLIP. Anything else in it is refused.

mod stages;

use serde_json::Value;

use super::file::{File, two_fields};
use super::{Loader, byte_level, tokens};
use crate::base::alphabet::{self, END_OF_WORD};
use crate::base::error::{Result, Within, fail, printable, quoted};
use crate::base::json::{self, Fields};
use crate::definition::Definition;
use crate::definition::model::{Bpe, Merge, Merges};
use crate::definition::vocab::Vocab;

const LARGEST_SETTINGS: usize = 2 << 20;

/// Reads an object whose fields named in `large` are left as JSON.
fn split_off<'a, const N: usize>(
    json: &'a str,
    large: [&str; N],
) -> Result<(Fields, [&'a str; N])> {
    let (mut small, mut parts) = (Fields::default(), ["null"; N]);
    let mut small_bytes = 0;
    json::entries(json, |key, value| {
        small_bytes += if large.contains(&key) { 0 } else { value.len() };
        if small_bytes > LARGEST_SETTINGS {
            fail!(Limit, "settings of more than {LARGEST_SETTINGS} bytes are not read");
        }
        match large.iter().position(|&name| name == key) {
            Some(place) => parts[place] = value,
            None if small.0.len() >= 16 => {
                fail!(Vocabulary, "the setting {} is not supported", quoted(key))
            }
            None => _ = small.0.insert(key.into(), json::tree(value).within(&printable(key, 60))?),
        }
        Ok(())
    })?;
    Ok((small, parts))
}

pub fn read(file: &File, loader: &mut Loader) -> Result<Definition> {
    let (mut fields, [model, added]) = split_off(file.text()?, ["model", "added_tokens"])?;
    fields.choice("version", &[("1.0", ())])?;
    let (vocab, bpe) = read_model(model, loader).within("model")?;
    let normalizers = stages::flatten(&mut fields, "normalizer", "normalizers")?;
    let splitters = stages::flatten(&mut fields, "pre_tokenizer", "pretokenizers")?;
    let mut definition = byte_level::gpt2(vocab, bpe);
    definition.source.format = "tokenizer.json";
    if stages::splitting(normalizers, splitters, &mut definition)?
        != byte_level::is_clip(&definition)
    {
        fail!(
            Vocabulary,
            "CLIP's split pattern and end_of_word_suffix are supported only together"
        );
    }
    stages::check_decoder(stages::flatten(&mut fields, "decoder", "decoders")?)?;
    if byte_level::is_clip(&definition) {
        definition.decoders = byte_level::clip_decoders();
    }
    let processors = stages::flatten(&mut fields, "post_processor", "processors")?;
    stages::post_process(processors, &mut definition).within("post_processor")?;
    stages::read_row_options(&mut fields, &mut definition.row_options)?;
    if added != "null" {
        // `tokenizers` numbers them itself, whatever ids the file gives.
        let mut next_id = definition.vocab.iter().count() as u32;
        json::items(added, |token| {
            let token = tokens::read_added(Fields::parse(token, "a token")?, false)?;
            if !token.content.is_empty() {
                next_id = next_id.max(tokens::add(&mut definition, token, next_id)? + 1);
            }
            Ok(())
        })
        .within("added_tokens")?;
    }
    fields.finish().map(|()| definition)
}

const UNIGRAM: &str =
    "Unigram is read only from SentencePiece's .model file; load that, or the folder that has it";

fn read_model(json: &str, loader: &mut Loader) -> Result<(Vocab, Bpe)> {
    let (mut fields, [vocab, merges]) = split_off(json, ["vocab", "merges"])?;
    match fields.take::<String>("type")? {
        Some(kind) if kind == "Unigram" => fail!(Vocabulary, "{UNIGRAM}"),
        // Older files name no type, and only Unigram's vocabulary is a list.
        None if vocab.starts_with('[') && merges == "null" => fail!(Vocabulary, "{UNIGRAM}"),
        Some(kind) if kind != "BPE" => {
            fail!(Vocabulary, "the type {} is not supported", quoted(&kind))
        }
        None if merges == "null" => fail!(Vocabulary, "it has no merges; only BPE is supported"),
        _ => {}
    }
    if fields.take::<f64>("dropout")?.is_some_and(|rate| rate != 0.0) {
        fail!(Vocabulary, "dropout is not supported");
    }
    fields.choice("continuing_subword_prefix", &[("", ())])?;
    let suffix = fields.choice("end_of_word_suffix", &[("", ""), (END_OF_WORD, END_OF_WORD)])?;
    let vocab = tokens::read_vocab(vocab, loader).within("vocab")?;

    let lacks = |letter, suffix| vocab.id(&format!("{letter}{suffix}")).is_none();
    let lacks_bytes = alphabet::in_id_order()
        .any(|letter| lacks(letter, "") || lacks(letter, suffix.unwrap_or("")));
    let unknown = fields.take::<String>("unk_token")?.filter(|_| lacks_bytes);
    for (setting, matters) in [("byte_fallback", lacks_bytes), ("fuse_unk", unknown.is_some())] {
        if fields.flag(setting, false)? && matters {
            fail!(Vocabulary, "{setting} is not supported");
        }
    }
    let unknown = match unknown.map(|name| vocab.id(&name).ok_or(name)).transpose() {
        Ok(id) => id,
        Err(name) => fail!(Vocabulary, "the unk_token {} is not in the vocab", quoted(&name)),
    };
    let ignore_merges = fields.flag("ignore_merges", false)?;
    fields.finish()?;
    let merges = Merges::Listed(read_merges(merges, &vocab).within("merges")?);
    Ok((vocab, Bpe { merges, unknown, suffix: suffix.unwrap_or("").into(), ignore_merges }))
}

fn read_merges(json: &str, vocab: &Vocab) -> Result<Vec<Merge>> {
    let (mut list, mut joined) = (Vec::new(), String::new());
    json::items(json, |item| {
        let number = list.len() + 1;
        vocab.limits().check_entries(number)?;
        let merge = json::tree(item)?;
        let parts = match &merge {
            Value::String(line) if line.starts_with("#version") => return Ok(()),
            Value::String(line) => two_fields(line),
            Value::Array(pair) if pair.len() == 2 => pair[0].as_str().zip(pair[1].as_str()),
            _ => None,
        };
        let Some((left, right)) = parts else {
            fail!(Vocabulary, "merge {number} is not two tokens: {}", printable(item, 60))
        };
        match tokens::merge_of(left, right, vocab, &mut joined) {
            Ok(merge) => list.push(merge),
            Err(token) => {
                fail!(Vocabulary, "merge {number} needs {token}, which is not in the vocab")
            }
        }
        Ok(())
    })?;
    Ok(list)
}
