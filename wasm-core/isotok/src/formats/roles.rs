//! What a tokenizer's special tokens are for, where no configuration says so.

use super::byte_level;
use crate::definition::Definition;
use crate::definition::added::{AddedToken, Role};

/// The names that give a special token a role, the surest first.
const USUAL: [(Role, &[&str]); 6] = [
    (Role::Bos, &["<|begin_of_text|>", "<s>", "<bos>", "<|startoftext|>", "<|endoftext|>"]),
    (Role::Eos, &["<|end_of_text|>", "</s>", "<eos>", "<|endoftext|>"]),
    (Role::Unk, &["<unk>", "[UNK]"]),
    (Role::Sep, &["[SEP]"]),
    (Role::Cls, &["[CLS]"]),
    (Role::Mask, &["<mask>", "[MASK]"]),
];

/// Fills in the pad and the corpus's markers, and without a class the other roles too.
pub fn fill_in(definition: &mut Definition, has_class: bool) {
    let markers = byte_level::markers(definition).cloned().unwrap_or_default();
    let Definition { added, roles, row_options: rows, template, .. } = definition;
    let special = |names: &[&str]| {
        let is_named = |token: &&AddedToken| token.special && names.contains(&&*token.content);
        added.iter().chain(&markers).find(is_named).map(|token| token.id)
    };
    rows.pad_id = rows.pad_id.or(special(&["<pad>", "[PAD]"]));
    roles[Role::Pad as usize] = rows.pad_id;
    if !has_class {
        roles[Role::Unk as usize] = roles[Role::Unk as usize].or(definition.model.unknown());
        for (role, names) in USUAL {
            let usual = || names.iter().find_map(|&name| special(&[name]));
            roles[role as usize] = roles[role as usize].or_else(usual);
        }
    }
    definition.start_marker = (template.opening().or(definition.start_marker)).or(special(&[
        "<|begin_of_text|>",
        "<s>",
        "<bos>",
    ]));
    definition.end_marker = (definition.end_marker.or(template.closing())).or(special(&[
        "<|endoftext|>",
        "<|end_of_text|>",
        "</s>",
        "<eos>",
    ]));
}
