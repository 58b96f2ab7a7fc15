//! Hugging Face's `tokenizer.json`, read as `tokenizers` reads it: version 1.0 as 0.22 does, and
//! version 2.0 as 1.0 does. Unknown keys are ignored, except at the top level of 2.0.

mod model;
mod processors;
mod stages;
mod syntax;
mod version_2;

pub use stages::BEHAVIORS;

use super::file::File;
use super::{Budget, tokens};
use crate::base::error::{Result, Within, fail, quoted};
use crate::base::json::{self, Fields};
use crate::definition::added::AddedToken;
use crate::definition::edition::Edition;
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
    /// The first key of the top level that no version has, in quotes.
    unknown: Option<String>,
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
            _ => {
                json::check(value)?;
                if !in_model && key != "model" && self.unknown.is_none() {
                    self.unknown = Some(quoted(key));
                }
            }
        }
        Ok(())
    }
}

#[rustfmt::skip]
const SETTINGS: [&str; 9] = [
    "version", "normalizer", "pre_tokenizer", "post_processor", "decoder", "truncation", "padding",
    "piece_normalizer", "role_to_token",
];

/// The flag says whether the file's pre-tokenizer is a `Sequence`, even of one stage. The
/// definition does not show that, and some classes of transformers depend on it.
pub fn read(file: &File, budget: &mut Budget) -> Result<(Definition, bool)> {
    let json = file.text()?;
    // If the JSON is broken anywhere, report that, with its line and column in the whole file.
    define(json, budget).or_else(|error| json::check(json).and(Err(error)))
}

/// Whether the file has the version that only `tokenizers` 1.0 reads.
pub fn is_version_2(file: &File) -> bool {
    let edition = || read_version(&mut Sections::read(file.text()?)?.settings);
    edition().is_ok_and(|edition| edition == Edition::One)
}

fn define(json: &str, budget: &mut Budget) -> Result<(Definition, bool)> {
    let Sections { settings: mut fields, added_tokens, mut model, vocab, merges, unknown, .. } =
        Sections::read(json)?;
    let edition = read_version(&mut fields)?;
    if let (Edition::One, Some(key)) = (edition, unknown) {
        fail!(Vocabulary, "version 2.0 has no key {key}; remove it, or upgrade isotok");
    }
    let Some(vocab) = vocab else {
        fail!(Vocabulary, "it has no model with a vocab; is it a tokenizer.json?")
    };
    let is_sequence =
        fields.0.get("pre_tokenizer").is_some_and(|stage| stage.get("pretokenizers").is_some());
    let normalizers = stages::normalizers(&mut fields, edition)?;
    let pre_tokenizers = stages::pre_tokenizers(&mut fields, edition)?;
    let decoders = stages::decoders(&mut fields, edition)?;
    let has_flag = model.flag("byte_level", false).within("model")?;
    if edition == Edition::One && has_flag && merges.is_some() {
        // A byte that such a BPE lacks is unknown, even if there is a token such as `<0xE2>`.
        model.value("byte_fallback");
    }
    let is_byte_level = has_flag || byte_level::spells_bytes(&pre_tokenizers);
    let model = model::read(model, vocab, merges, is_byte_level, budget).within("model")?;
    let mut definition = Definition { edition, normalizers, pre_tokenizers, decoders, ..model };
    definition.provenance.format = "tokenizer.json";
    if edition == Edition::One {
        version_2::join_stages(&mut fields, has_flag, &mut definition)?;
    } else if fields.value("piece_normalizer").is_some()
        || has_flag && definition.byte_bpe().is_none()
    {
        fail!(
            Vocabulary,
            "piece_normalizer and byte_level need the version \"2.0\"; was it edited?"
        );
    }
    if definition.is_clip() {
        definition.decoders = byte_level::clip_decoders();
    }
    processors::post_process(&mut fields, &mut definition)?;
    processors::read_row_options(&mut fields, &mut definition.row_options)?;
    if let Some(added) = added_tokens {
        read_added_tokens(added, &mut definition).within("added_tokens")?;
    }
    if edition == Edition::One {
        version_2::check_spelling(&definition)?;
        let roles = fields.take("role_to_token")?.unwrap_or_default();
        version_2::read_roles(roles, &mut definition).within("role_to_token")?;
    }
    Ok((definition, is_sequence))
}

/// The edition of `tokenizers` that saves the file's version.
fn read_version(fields: &mut Fields) -> Result<Edition> {
    match fields.take::<String>("version")?.as_deref() {
        None | Some("1.0") => Ok(Edition::Zero),
        Some("2.0") => Ok(Edition::One),
        Some(other) => fail!(
            Vocabulary,
            "the version {} is not supported, only 1.0 and 2.0 are; upgrade isotok",
            quoted(other)
        ),
    }
}

/// `tokenizers` numbers new tokens itself, whatever ids the file gives.
fn read_added_tokens(json: &str, definition: &mut Definition) -> Result<()> {
    let mut next_id = match definition.model {
        Model::Unigram(_) => definition.vocab.size(),
        _ => definition.vocab.name_count(),
    };
    json::items(json, |token| {
        let mut fields = Fields::parse(token, "a token")?;
        let is_control = definition.edition == Edition::One && fields.flag("control", false)?;
        let token = tokens::read_added(fields, false)?;
        let is_new = definition.vocab.id(&token.content).is_none();
        if !token.content.is_empty() {
            // `tokenizers` only stores `control`. Making the token special keeps it from users' text.
            let is_unskipped = is_control && !token.special;
            let token = AddedToken { special: token.special || is_control, ..token };
            let id = definition.add_token(token, next_id)?;
            definition.unskipped.extend(is_unskipped.then_some(id));
            next_id += u32::from(is_new);
        }
        Ok(())
    })
}
