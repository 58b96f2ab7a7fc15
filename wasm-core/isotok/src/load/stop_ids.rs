//! The ids at which a model's reply ends. Llama 3.1 has three, of which the tokenizer's own files
//! name one.

use isotok_shared::protocol::GENERATION_CONFIG;
use serde_json::Value;

use super::Source;
use crate::base::error::{Result, Within};
use crate::base::json::{self, Fields, typed};
use crate::definition::Definition;
use crate::formats::file::File;

const KEY: &str = "eos_token_id";

/// Adds those that the model's files name to those that the vocabulary's file has given.
pub fn read(source: &Source, definition: &Definition) -> Result<Vec<u32>> {
    let mut ids = definition.stop_ids.clone()?;
    for (name, bytes) in &source.files {
        let is_for_generation = name == GENERATION_CONFIG;
        if is_for_generation || name == "config.json" && source.files.len() > 1 {
            let file = File::open(name, bytes, definition.vocab.limits());
            let named = file.and_then(|file| named_in(&file)).within(name)?;
            // `config.json` often has its class's default, such as 2, which in CLIP is "#".
            let mut may_stop = vec![is_for_generation; definition.vocab.size() as usize];
            definition.added.iter().for_each(|token| may_stop[token.id as usize] |= token.special);
            ids.extend(named.into_iter().filter(|&id| may_stop.get(id as usize) == Some(&true)));
        }
    }
    Ok(ids)
}

fn named_in(file: &File) -> Result<Vec<u32>> {
    let mut fields = Fields::parse(&json::without_non_finite(file.text()?), "the file")?;
    // A model that also sees or hears has its language model's settings apart.
    let mut of_text: Fields = fields.take("text_config")?.unwrap_or_default();
    let mut ids = Vec::new();
    for value in [fields.value(KEY), of_text.value(KEY)].into_iter().flatten() {
        for id in if let Value::Array(list) = value { list } else { vec![value] } {
            // Some models have -1 for none.
            if id != -1 {
                ids.push(typed(id, KEY)?);
            }
        }
    }
    Ok(ids)
}
