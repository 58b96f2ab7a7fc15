//! What the replacements for other libraries' classes need to know, beyond the description.

use serde_json::{Value, json};

use super::Tokenizer;
use crate::base::regex::Pattern;
use crate::definition::Definition;
use crate::definition::model::Model;
use crate::definition::patterns::GPT2;
use crate::definition::stages::{Decoder, PreTokenizer};
use crate::definition::template::Slot;

/// The facts about the stages, which a plan does not keep.
pub fn of_stages(definition: &Definition) -> Value {
    let pattern = definition.pre_tokenizers.iter().find_map(|stage| match stage {
        PreTokenizer::Split { pattern: Pattern::Regex(regex, _), .. } => Some(regex.as_str()),
        PreTokenizer::ByteLevel { use_regex: true, .. } => Some(GPT2),
        _ => None,
    });
    let subword_prefix = match &definition.model {
        Model::Bpe(bpe) => &bpe.prefix,
        Model::WordPiece(word_piece) => &word_piece.prefix,
        _ => "",
    };
    let byte_decoders = definition.decoders.iter().filter_map(|decoder| match decoder {
        Decoder::ByteLevel => Some("ByteLevel"),
        Decoder::ByteFallback => Some("ByteFallback"),
        _ => None,
    });
    json!({
        "pattern": pattern,
        "is_bpe": matches!(definition.model, Model::Bpe(_)),
        "subword_prefix": subword_prefix,
        "byte_decoders": byte_decoders.collect::<Value>(),
    })
}

impl Tokenizer {
    pub fn details(&self) -> Value {
        let added = self.added.iter().map(|token| {
            json!({
                "id": token.id,
                "content": token.content,
                "single_word": token.single_word,
                "lstrip": token.lstrip,
                "rstrip": token.rstrip,
                "normalized": token.normalized,
                "special": token.special,
            })
        });
        let mut details = self.stage_details.clone();
        let part = |&(slot, type_id): &(Slot, u8)| match slot {
            Slot::Id(id) | Slot::Once(id) => {
                json!({ "id": id, "type_id": type_id, "sequence": -1 })
            }
            text => json!({ "id": 0, "type_id": type_id, "sequence": u8::from(text == Slot::B) }),
        };
        let layouts = [&self.template.single, &self.template.pair];
        details["templates"] =
            layouts.iter().map(|it| Value::from_iter(it.iter().map(part))).collect();
        details["pads_left"] = self.row_options.pads_left.into();
        details["truncates_left"] = self.row_options.truncates_left.into();
        details["added_tokens"] = added.collect();
        details["token_count"] = self.vocab.iter().count().into();
        details["model_token_count"] = self.vocab.model_tokens().count().into();
        details
    }
}
