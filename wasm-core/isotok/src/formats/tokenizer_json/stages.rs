//! The normalizers, pre-tokenizers and decoders of a `tokenizer.json`.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::Value;

use super::syntax;
use crate::base::charsmap::Charsmap;
use crate::base::error::{Result, Within, fail, quoted};
use crate::base::json::{Fields, typed};
use crate::base::regex::{Dialect, Pattern};
use crate::definition::edition::Edition;
use crate::definition::stages::{
    Behavior, Bert, Decoder, Form, MOST_STAGES, Metaspace, Normalizer, PreTokenizer, PrependScheme,
};

/// Older files give a stage no `type`. The first of these keys that the stage has then tells it.
const TYPE_BY_KEY: [(&str, &str); 15] = [
    ("clean_text", "BertNormalizer"),
    ("strip_left", "Strip"),
    ("precompiled_charsmap", "Precompiled"),
    ("prepend", "Prepend"),
    ("pattern", "Replace"),
    ("start", "Strip"),
    ("suffix", "BPEDecoder"),
    ("prefix", "WordPiece"),
    ("word_delimiter_token", "CTC"),
    ("single", "TemplateProcessing"),
    ("trim_offsets", "RobertaProcessing"),
    ("cls", "BertProcessing"),
    ("normalizers", "Sequence"),
    ("decoders", "Sequence"),
    ("processors", "Sequence"),
];

/// Reads the stage under `key` as a flat list: a `Sequence` gives way to the stages under its
/// `list_key`, unless that is empty. `read` gets each stage's type and fields, and returns `None` for
/// an unknown type.
pub fn read_list<T>(
    fields: &mut Fields,
    [key, list_key]: [&str; 2],
    mut read: impl FnMut(&str, &mut Fields) -> Result<Option<T>>,
) -> Result<Vec<T>> {
    let (mut pending, mut stages) = (Vec::from_iter(fields.value(key)), Vec::new());
    while let Some(stage) = pending.pop() {
        let mut stage: Fields = typed(stage, key)?;
        let by_key = TYPE_BY_KEY.iter().find(|row| stage.0.contains_key(row.0));
        let stage_type = match by_key.filter(|_| !stage.0.contains_key("type")) {
            Some(row) => row.1.into(),
            None => stage.need::<String>("type").within(key)?,
        };
        let place = format!("the {key} {}", quoted(&stage_type));
        if stage_type == "Sequence" && !list_key.is_empty() {
            pending.extend(stage.need::<Vec<Value>>(list_key).within(&place)?.into_iter().rev());
        } else if stages.len() == MOST_STAGES {
            fail!(Limit, "a {key} of more than {MOST_STAGES} stages is not run");
        } else if let Some(stage) = read(&stage_type, &mut stage).within(&place)? {
            stages.push(stage);
        } else {
            fail!(
                Vocabulary,
                "{place} is not one that this version of tokenizer.json has; was the file edited or saved by a later tokenizers, or does the model bring code of its own?"
            );
        }
    }
    Ok(stages)
}

pub fn normalizers(fields: &mut Fields, edition: Edition) -> Result<Vec<Normalizer>> {
    read_list(fields, ["normalizer", "normalizers"], |stage_type, fields| {
        Ok(Some(match stage_type {
            "NFC" => Normalizer::Form(Form::Nfc),
            "NFD" => Normalizer::Form(Form::Nfd),
            "NFKC" => Normalizer::Form(Form::Nfkc),
            "NFKD" => Normalizer::Form(Form::Nfkd),
            "Lowercase" => Normalizer::Lowercase,
            "StripAccents" => Normalizer::StripAccents,
            "Nmt" => Normalizer::Nmt,
            "ByteLevel" => Normalizer::ByteLevel,
            "Prepend" => Normalizer::Prepend(fields.need("prepend")?),
            "Strip" => Normalizer::Strip {
                left: fields.need("strip_left")?,
                right: fields.need("strip_right")?,
            },
            "Replace" => Normalizer::Replace {
                pattern: pattern(fields, edition)?,
                content: fields.need("content")?,
            },
            "BertNormalizer" | "Bert" => Normalizer::Bert(Bert {
                lowercase: fields.need("lowercase")?,
                clean_text: fields.need("clean_text")?,
                handle_chinese_chars: fields.need("handle_chinese_chars")?,
                strip_accents: fields.take("strip_accents")?,
            }),
            "Precompiled" => {
                let encoded: String = fields.need("precompiled_charsmap")?;
                let Ok(blob) = STANDARD.decode(encoded) else {
                    fail!(Vocabulary, "the charsmap is damaged: it is not base64")
                };
                Normalizer::Precompiled(Charsmap::new(&blob)?)
            }
            _ => return Ok(None),
        }))
    })
}

pub const BEHAVIORS: [(&str, Behavior); 5] = [
    ("Removed", Behavior::Removed),
    ("Isolated", Behavior::Isolated),
    ("MergedWithPrevious", Behavior::MergedWithPrevious),
    ("MergedWithNext", Behavior::MergedWithNext),
    ("Contiguous", Behavior::Contiguous),
];

pub fn pre_tokenizers(fields: &mut Fields, edition: Edition) -> Result<Vec<PreTokenizer>> {
    read_list(fields, ["pre_tokenizer", "pretokenizers"], |stage_type, fields| {
        // In version 2.0 these flags may be left out.
        let flag = |fields: &mut Fields, key| match edition {
            Edition::Zero => fields.need(key),
            Edition::One => fields.flag(key, false),
        };
        let mut behavior =
            || Ok(fields.choice("behavior", &BEHAVIORS)?.unwrap_or(Behavior::Isolated));
        Ok(Some(match stage_type {
            "Metaspace" | "ByteLevel" if edition == Edition::One => fail!(
                Vocabulary,
                "version 2.0 has no such stage; use the file of version 1.0 that this was made from"
            ),
            "BertPreTokenizer" => PreTokenizer::Bert,
            "Whitespace" => PreTokenizer::Whitespace,
            "WhitespaceSplit" => PreTokenizer::WhitespaceSplit,
            "UnicodeScripts" => PreTokenizer::UnicodeScripts,
            "Punctuation" => PreTokenizer::Punctuation(behavior()?),
            "Metaspace" => PreTokenizer::Metaspace(metaspace(fields)?),
            "Digits" => PreTokenizer::Digits { individual: flag(fields, "individual_digits")? },
            // Only the post-processor's `trim_offsets` has an effect.
            "ByteLevel" => PreTokenizer::ByteLevel {
                add_prefix_space: fields.need("add_prefix_space")?,
                use_regex: fields.flag("use_regex", true)?,
            },
            "Split" => PreTokenizer::Split {
                behavior: behavior()?,
                pattern: pattern(fields, edition)?,
                invert: flag(fields, "invert")?,
            },
            "CharDelimiterSplit" => PreTokenizer::Split {
                pattern: Pattern::String(fields.need::<char>("delimiter")?.into()),
                behavior: Behavior::Removed,
                invert: false,
            },
            "FixedLength" => match fields.take("length")?.unwrap_or(5) {
                0 => fail!(Vocabulary, "length must be at least 1"),
                length => PreTokenizer::FixedLength(length),
            },
            _ => return Ok(None),
        }))
    })
}

pub fn decoders(fields: &mut Fields, edition: Edition) -> Result<Vec<Decoder>> {
    if fields.0.get("decoder").is_none_or(Value::is_null) {
        return Ok(vec![Decoder::JoinWithSpaces]);
    }
    read_list(fields, ["decoder", "decoders"], |stage_type, fields| {
        Ok(Some(match stage_type {
            "ByteLevel" => Decoder::ByteLevel,
            "ByteFallback" => Decoder::ByteFallback,
            "Fuse" => Decoder::Fuse,
            "Metaspace" => Decoder::Metaspace(metaspace(fields)?),
            "BPEDecoder" => Decoder::Bpe { suffix: fields.need("suffix")? },
            "Replace" => Decoder::Replace {
                pattern: pattern(fields, edition)?,
                content: fields.need("content")?,
            },
            "WordPiece" => Decoder::WordPiece {
                prefix: fields.need("prefix")?,
                cleanup: fields.need("cleanup")?,
            },
            "CTC" => Decoder::Ctc {
                pad_token: fields.need("pad_token")?,
                word_delimiter: fields.need("word_delimiter_token")?,
                cleanup: fields.need("cleanup")?,
                needs_pad: false,
            },
            "Strip" => Decoder::Strip {
                content: fields.need("content")?,
                start: fields.count("start")?,
                stop: fields.count("stop")?,
            },
            _ => return Ok(None),
        }))
    })
}

fn pattern(fields: &mut Fields, edition: Edition) -> Result<Pattern> {
    let mut pattern: Fields = fields.need("pattern")?;
    Ok(match (pattern.value("Regex"), edition) {
        (Some(regex), Edition::Zero) => Pattern::Regex(typed(regex, "Regex")?, Dialect::Oniguruma),
        (Some(regex), Edition::One) => syntax::read(typed(regex, "in version 2.0, Regex")?)?,
        (None, _) => Pattern::String(pattern.need("String")?),
    })
}

pub const SCHEMES: [(&str, PrependScheme); 3] = [
    ("always", PrependScheme::Always),
    ("first", PrependScheme::First),
    ("never", PrependScheme::Never),
];

fn metaspace(fields: &mut Fields) -> Result<Metaspace> {
    use PrependScheme::{Always, First, Never};
    // Older files have only `add_prefix_space`.
    let prepend =
        match (fields.take("add_prefix_space")?, fields.choice("prepend_scheme", &SCHEMES)?) {
            (Some(false), Some(Always | First)) => {
                fail!(Vocabulary, "add_prefix_space is false, so prepend_scheme must be \"never\"")
            }
            (Some(false), _) => Never,
            (_, scheme) => scheme.unwrap_or(Always),
        };
    let (replacement, split) = (fields.need("replacement")?, fields.flag("split", true)?);
    Ok(Metaspace { replacement, prepend, split })
}
