//! Hugging Face's `tokenizer.json`, read as `tokenizers` reads it, so unknown keys are ignored.

mod model;
mod processors;
mod stages;

pub use stages::BEHAVIORS;

use super::file::File;
use super::{Budget, tokens};
use crate::base::error::{Result, Within, fail};
use crate::base::json::{self, Fields};
use crate::definition::model::Model;
use crate::definition::{Definition, byte_level};

const LARGEST_SETTINGS: usize = 2 << 20;

/// The file's members. The small settings are parsed, and the long lists stay JSON to be streamed.
#[derive(Default)]
struct Sections<'a> {
    settings: Fields,
    added_tokens: Option<&'a str>,
    model: Fields,
    vocab: Option<&'a str>,
    merges: Option<&'a str>,
    settings_len: usize,
}

impl<'a> Sections<'a> {
    fn read(json: &'a str) -> Result<Self> {
        let mut sections = Self::default();
        json::outline(json, &mut |key, value| match key {
            "model" if value.starts_with('{') => {
                json::outline(value, &mut |key, value| sections.take(true, key, value))
            }
            _ => sections.take(false, key, value),
        })?;
        Ok(sections)
    }

    /// Files one member of the top level, or with `in_model` one of the `model` object.
    fn take(&mut self, in_model: bool, key: &str, value: &'a str) -> Result<()> {
        let long = Some(value).filter(|&value| value != "null");
        let (fields, known) = match in_model {
            true => (&mut self.model, &model::SETTINGS[..]),
            false => (&mut self.settings, &SETTINGS[..]),
        };
        match (in_model, key) {
            (false, "added_tokens") => self.added_tokens = long,
            (true, "vocab") => self.vocab = long,
            (true, "merges") => self.merges = long,
            _ if known.contains(&key) => {
                self.settings_len += value.len();
                if self.settings_len > LARGEST_SETTINGS {
                    fail!(Limit, "settings of more than {LARGEST_SETTINGS} bytes are not read");
                }
                fields.0.insert(key.into(), json::tree(value).within(key)?);
            }
            _ => json::check(value)?,
        }
        Ok(())
    }
}

#[rustfmt::skip]
const SETTINGS: [&str; 7] = [
    "version", "normalizer", "pre_tokenizer", "post_processor", "decoder", "truncation", "padding",
];

/// The flag says whether the file's pre-tokenizer is a `Sequence`, even of one stage. The
/// definition does not show that, and some classes of transformers depend on it.
pub fn read(file: &File, budget: &mut Budget) -> Result<(Definition, bool)> {
    let json = file.text()?;
    // If the JSON is broken anywhere, report that, with its line and column in the whole file.
    define(json, budget).or_else(|error| json::check(json).and(Err(error)))
}

fn define(json: &str, budget: &mut Budget) -> Result<(Definition, bool)> {
    let Sections { settings: mut fields, added_tokens, model, vocab, merges, .. } =
        Sections::read(json)?;
    let Some(vocab) = vocab else {
        fail!(Vocabulary, "it has no model with a vocab; is it a tokenizer.json?")
    };
    fields.choice("version", &[("1.0", ())])?;
    let is_sequence =
        fields.0.get("pre_tokenizer").is_some_and(|stage| stage.get("pretokenizers").is_some());
    let normalizers = stages::normalizers(&mut fields)?;
    let pre_tokenizers = stages::pre_tokenizers(&mut fields)?;
    let decoders = stages::decoders(&mut fields)?;
    let is_byte_level = byte_level::spells_bytes(&pre_tokenizers);
    let model = model::read(model, vocab, merges, is_byte_level, budget).within("model")?;
    let mut definition = Definition { normalizers, pre_tokenizers, decoders, ..model };
    definition.provenance.format = "tokenizer.json";
    if definition.is_clip() {
        definition.decoders = byte_level::clip_decoders();
    }
    processors::post_process(&mut fields, &mut definition)?;
    processors::read_row_options(&mut fields, &mut definition.row_options)?;
    if let Some(added) = added_tokens {
        read_added_tokens(added, &mut definition).within("added_tokens")?;
    }
    Ok((definition, is_sequence))
}

/// `tokenizers` numbers new tokens itself, whatever ids the file gives.
fn read_added_tokens(json: &str, definition: &mut Definition) -> Result<()> {
    let mut next_id = match definition.model {
        Model::Unigram(_) => definition.vocab.size(),
        _ => definition.vocab.name_count(),
    };
    json::items(json, |token| {
        let token = tokens::read_added(Fields::parse(token, "a token")?, false)?;
        let is_new = definition.vocab.id(&token.content).is_none();
        if !token.content.is_empty() {
            definition.add_token(token, next_id)?;
            next_id += u32::from(is_new);
        }
        Ok(())
    })
}
