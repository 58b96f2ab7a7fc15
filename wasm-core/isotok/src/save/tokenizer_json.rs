//! Writes a `tokenizer.json`, or the members of one that `save` replaces.

use serde_json::{Value, json};

use super::{model, stages};
use crate::base::error::Result;
use crate::base::limits::Work;
use crate::definition::Definition;
use crate::definition::added::AddedToken;
use crate::definition::model::Model;
use crate::definition::template::{Layout, Slot, Template};
use crate::load::record::Members;

pub fn object<K: AsRef<str>>(members: impl IntoIterator<Item = (K, String)>) -> String {
    let member = |(key, value): (K, String)| format!("\n  {}: {value}", json!(key.as_ref()));
    format!("{{{}\n}}", members.into_iter().map(member).collect::<Vec<_>>().join(","))
}

pub fn whole(definition: &Definition, added: &[AddedToken], work: &mut Work) -> Result<String> {
    let mut members = vec![("version", json!("1.0").to_string())];
    members.extend(stage_members(definition));
    members.push(("decoder", stages::decoder(definition).to_string()));
    members.extend(added_members(definition, added, work)?);
    if !members.iter().any(|member| member.0 == "model") {
        members.push(("model", model::write(definition, false, work)?));
    }
    Ok(object(members) + "\n")
}

/// `tokenizers` numbers added tokens itself. Where it would give others, the model holds them too.
pub fn added_members(
    definition: &Definition,
    added: &[AddedToken],
    work: &mut Work,
) -> Result<Members> {
    let list =
        added.iter().map(|token| token.to_json(true).to_string()).collect::<Vec<_>>().join(",");
    let mut members = vec![("added_tokens", format!("[{list}]"))];
    let vocab = &definition.vocab;
    let mut new = added.iter().filter(|token| !vocab.is_in_model(token.id));
    let mut next_ids = vocab.model_tokens().count() as u32..;
    let has_map = !matches!(definition.model, Model::Unigram(_) | Model::SentencePiece(_));
    let is_numbered_alike = |token: &AddedToken| {
        vocab.model_id(&token.content).is_none() && Some(token.id) == next_ids.next()
    };
    let holds_added = has_map && !new.all(is_numbered_alike);
    if holds_added || vocab.has_renamed && !matches!(definition.model, Model::SentencePiece(_)) {
        members.push(("model", model::write(definition, holds_added, work)?));
    }
    Ok(members)
}

pub fn stage_members(definition: &Definition) -> Members {
    let trim = |&add_prefix_space: &bool| json!({ "type": "ByteLevel", "add_prefix_space": add_prefix_space, "trim_offsets": true });
    let has_template =
        definition.template != Template::default() || definition.row_options.has_types;
    let template = has_template.then(|| template(definition));
    let processors = definition.trims.iter().map(trim).chain(template).collect();
    vec![
        ("normalizer", stages::normalizer(definition).to_string()),
        ("pre_tokenizer", stages::pre_tokenizer(definition).to_string()),
        ("post_processor", stages::sequence("processors", processors).to_string()),
    ]
}

fn template(Definition { template, vocab, .. }: &Definition) -> Value {
    let mut tokens = json!({});
    let mut pieces = |layout: &Layout| -> Value {
        let piece = |&(slot, type_id): &(Slot, u8)| match slot {
            Slot::A => json!({ "Sequence": { "id": "A", "type_id": type_id } }),
            Slot::B => json!({ "Sequence": { "id": "B", "type_id": type_id } }),
            Slot::Id(id) | Slot::Once(id) => {
                let name = vocab.name(id).unwrap_or_default();
                tokens[name] = json!({ "id": name, "ids": [id], "tokens": [name] });
                json!({ "SpecialToken": { "id": name, "type_id": type_id } })
            }
        };
        layout.iter().map(piece).collect()
    };
    let (single, pair) = (pieces(&template.single), pieces(&template.pair));
    json!({ "type": "TemplateProcessing", "single": single, "pair": pair, "special_tokens": tokens })
}
