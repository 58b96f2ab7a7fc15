//! What hosts need to know about a tokenizer, as JSON.

use serde_json::{Value, json};

use super::Tokenizer;
use crate::base::alphabet;
use crate::base::error::Result;
use crate::base::regex::Pattern;
use crate::definition::model::Model;
use crate::definition::patterns::GPT2;
use crate::definition::roles::Role;
use crate::definition::stages::{Decoder, PreTokenizer};
use crate::definition::template::Slot;
use crate::definition::{Definition, Provenance};

impl Tokenizer {
    /// The tokenizer's properties, and what `isotok check` prints.
    pub fn describe(&self) -> Value {
        let Provenance { file, format, family } = &self.definition.provenance;
        let (model, most) = (model_name(&self.definition), self.row_options.max_length);
        let special = self.added.iter().filter(|token| token.special);
        let summary = format!(
            "{model}{} from {file}, {} ids, {} special{}",
            family.map_or(String::new(), |family| format!(" ({family})")),
            self.vocab.size(),
            special.clone().count(),
            most.map_or(String::new(), |most| format!(", at most {most} in a row"))
        );
        let id = |role: Role| self.roles.ids[role as usize];
        // Under the names that a chat template knows them by, such as `bos_token`.
        let role_token =
            |(role, key): (_, &str)| Some((key.into(), self.vocab.name(id(role)?)?.into()));
        let mut role_tokens = serde_json::Map::new();
        role_tokens.extend(Role::ALL.into_iter().filter_map(role_token));
        json!({
            "format": format,
            "family": family,
            "model": model,
            "vocab_size": self.vocab.size(),
            "max_length": most,
            "special_tokens": special.map(|token| json!([token.content, token.id])).collect::<Value>(),
            "role_tokens": role_tokens,
            "missing_bytes": missing_bytes(&self.definition),
            "summary": summary,
            "bos_id": id(Role::Bos),
            "eos_id": id(Role::Eos),
            "pad_id": id(Role::Pad),
            "unk_id": id(Role::Unk),
            "mask_id": id(Role::Mask),
            "start_marker": self.roles.start_marker,
            "end_marker": self.roles.end_marker,
            "chat_templates": self.definition.chat_templates,
            "why_no_boundary": self.why_no_boundary(),
        })
    }

    pub fn eos_id(&self) -> Option<u32> {
        self.roles.ids[Role::Eos as usize]
    }

    /// In order, and with `eos_id`.
    pub fn stop_ids(&self) -> Result<Vec<u32>> {
        let mut ids = self.definition.stop_ids.clone()?;
        ids.extend(self.eos_id());
        ids.sort_unstable();
        ids.dedup();
        Ok(ids)
    }

    /// What the replacements for other libraries' classes need to know besides.
    #[inline(never)]
    pub fn details(&self) -> Value {
        let Definition { pre_tokenizers, model, decoders, template, .. } = &self.definition;
        let pattern = pre_tokenizers.iter().find_map(|stage| match stage {
            PreTokenizer::Split { pattern: Pattern::Regex(regex, _), .. } => Some(regex.as_str()),
            PreTokenizer::ByteLevel { use_regex: true, .. } => Some(GPT2),
            _ => None,
        });
        let subword_prefix = match model {
            Model::Bpe(bpe) => &bpe.prefix,
            Model::WordPiece(word_piece) => &word_piece.prefix,
            _ => "",
        };
        let byte_decoders = decoders.iter().filter_map(|decoder| match decoder {
            Decoder::ByteLevel => Some("ByteLevel"),
            Decoder::ByteFallback => Some("ByteFallback"),
            _ => None,
        });
        let part = |&(slot, type_id): &(Slot, u8)| match slot {
            Slot::Id(id) | Slot::Once(id) => {
                json!({ "id": id, "type_id": type_id, "sequence": -1 })
            }
            text => json!({ "id": 0, "type_id": type_id, "sequence": u8::from(text == Slot::B) }),
        };
        let mut details = json!({
            "pattern": pattern,
            "is_bpe": matches!(model, Model::Bpe(_)),
            "subword_prefix": subword_prefix,
            "byte_decoders": Value::from_iter(byte_decoders),
            "templates": ([&template.single, &template.pair].map(|it| Value::from_iter(it.iter().map(part)))),
            "pads_left": self.row_options.pads_left,
            "truncates_left": self.row_options.truncates_left,
            "token_count": self.vocab.iter().count(),
            "model_token_count": self.vocab.model_tokens().count(),
        });
        details["added_tokens"] = self.added.iter().map(|token| token.to_json(true)).collect();
        details
    }
}

fn model_name(definition: &Definition) -> &'static str {
    match &definition.model {
        _ if definition.is_clip() => "CLIP BPE",
        _ if definition.is_like_gpt2() => "byte-level BPE",
        Model::Bpe(_) => "BPE",
        Model::WordPiece(_) => "WordPiece",
        Model::WordLevel(_) => "WordLevel",
        Model::Unigram(_) => "Unigram",
        Model::SentencePiece(model) if model.file.is_bpe => "SentencePiece BPE",
        Model::SentencePiece(_) => "SentencePiece Unigram",
    }
}

/// How many bytes a byte-level model drops for want of a token.
fn missing_bytes(definition: &Definition) -> usize {
    let drops =
        definition.byte_bpe().is_some_and(|bpe| bpe.unknown.is_none() && !bpe.byte_fallback);
    let is_missing =
        |letter: &char| drops && definition.vocab.model_id(&letter.to_string()).is_none();
    alphabet::in_id_order().filter(is_missing).count()
}
