//! Writes a `tokenizer_config.json` that stands for all of a model's configuration, and for the
//! options of `load`.

use isotok_shared::protocol::CLASS_OPTIONS;
use serde_json::{Map, Value};

use crate::definition::Definition;
use crate::definition::added::AddedToken;
use crate::definition::roles::Role;
use crate::definition::stages::{Normalizer, PreTokenizer};
use crate::transformers::{Class, Rules};

/// It takes a `tokenizer.json` as it is.
pub const ANY_CLASS: &str = "PreTrainedTokenizerFast";

/// `settings` are the keys to start from, and `options` those of `load`.
pub fn settings(
    mut settings: Map<String, Value>,
    class: &str,
    options: &Map<String, Value>,
    definition: &Definition,
    added: &[AddedToken],
) -> Value {
    let options = options.iter().filter(|option| CLASS_OPTIONS.contains(&option.0.as_str()));
    settings.extend(options.map(|(name, value)| (name.clone(), value.clone())));
    name_tokens(&mut settings, definition, added);

    let rows = &definition.row_options;
    let side = |is_left| if is_left { "left" } else { "right" };
    let mut set = |key: &str, value: Value| settings.insert(key.into(), value);
    set("padding_side", side(rows.pads_left).into());
    set("truncation_side", side(rows.truncates_left).into());
    set("clean_up_tokenization_spaces", definition.cleans_up.into());
    if let Some(most) = rows.max_length {
        set("model_max_length", most.into());
    }
    // transformers overwrites the file's stages with this setting, and some classes with those below.
    if let [PreTokenizer::ByteLevel { add_prefix_space, .. }] = definition.pre_tokenizers[..] {
        set("add_prefix_space", add_prefix_space.into());
    }
    if class == ANY_CLASS {
        let types = rows.has_types.then_some("token_type_ids");
        let names = [Some("input_ids"), types, Some("attention_mask")];
        set("model_input_names", names.into_iter().flatten().collect());
    }
    match (Class::named(class).rules, &definition.normalizers[..]) {
        (Rules::Markers { .. } | Rules::Llama | Rules::Cohere, _) => {
            set("add_bos_token", definition.template.opening().is_some().into());
            set("add_eos_token", definition.template.closing().is_some().into());
        }
        (Rules::Bert { .. } | Rules::Mpnet, [Normalizer::Bert(bert)]) => {
            set("do_lower_case", bert.lowercase.into());
            set("strip_accents", bert.strip_accents.into());
            set("tokenize_chinese_chars", bert.handle_chinese_chars.into());
        }
        _ => {}
    }
    Value::Object(settings)
}

fn name_tokens(settings: &mut Map<String, Value>, definition: &Definition, added: &[AddedToken]) {
    // transformers makes any token special that has a role, and that would change its ids.
    let special =
        |id: Option<u32>| added.iter().find(|token| token.special && Some(token.id) == id);
    let ids = definition.all_roles().ids;
    let (mut roles, pad_id) = (ids.map(special), ids[Role::Pad as usize]);
    // CLIP pads with the ordinary token 0, so transformers has its end marker there.
    roles[Role::Pad as usize] = special(pad_id).or(pad_id.and(roles[Role::Eos as usize]));
    for ((_, key), token) in Role::ALL.into_iter().zip(roles) {
        settings.extend(token.map(|token| (key.into(), token.content.as_str().into())));
    }
    // Version 5 has this list under a name that version 4 reads as a map.
    settings.retain(|key, value| key != "extra_special_tokens" || !value.is_array());
    let has_role = |token: &AddedToken| roles.iter().flatten().any(|role| role.id == token.id);
    let others: Vec<_> = added.iter().filter(|token| token.special && !has_role(token)).collect();
    if !others.is_empty() {
        let names = others.iter().map(|token| token.content.as_str());
        settings.insert("additional_special_tokens".into(), names.collect());
    }
    let mut by_id = Map::new();
    by_id.extend(added.iter().map(|token| (token.id.to_string(), token.to_json(false))));
    settings.insert("added_tokens_decoder".into(), Value::Object(by_id));
}
