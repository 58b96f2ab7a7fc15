//! `add_prefix_space`, which each kind of tokenizer has in another stage.

use super::Rules;
use crate::definition::Definition;
use crate::definition::stages::{Decoder, Metaspace, Normalizer, PreTokenizer, PrependScheme};

/// What a class of transformers does with `add_prefix_space`. If that is null, it does nothing.
pub fn as_in_class(
    rules: Rules,
    setting: Option<bool>,
    is_legacy: bool,
    is_sequence: bool,
    definition: &mut Definition,
) {
    let Some(on) = setting else { return };
    match (rules, &mut definition.pre_tokenizers[..]) {
        (_, [PreTokenizer::ByteLevel { add_prefix_space, .. }]) if !is_sequence => {
            *add_prefix_space = on;
        }
        (Rules::Bloom | Rules::Cohere, stages) => {
            for stage in stages {
                if let PreTokenizer::ByteLevel { add_prefix_space, .. } = stage {
                    *add_prefix_space |= on;
                }
            }
        }
        (Rules::Llama, [] | [PreTokenizer::Metaspace(_)]) => like_llama(on, is_legacy, definition),
        (Rules::T5, _) => _ = set_scheme(scheme(on, is_legacy), definition),
        _ => {}
    }
}

/// Applies the setting to a file with no class. Returns false if none of its stages can add a
/// space.
pub fn as_asked(on: bool, definition: &mut Definition) -> bool {
    if definition.is_like_gpt2() {
        definition.trims.fill(on);
        match &mut definition.pre_tokenizers[..] {
            [PreTokenizer::ByteLevel { add_prefix_space, .. }] => *add_prefix_space = on,
            _ if on => definition.pre_tokenizers.insert(0, PreTokenizer::PrefixSpace),
            _ => {}
        }
        return true;
    }
    let spaces = Normalizer::replace(" ", "▁");
    match (&definition.normalizers[..], &definition.pre_tokenizers[..]) {
        ([last] | [Normalizer::Prepend(_), last], []) if *last == spaces => {
            like_llama(on, true, definition);
            true
        }
        (_, [.., PreTokenizer::Metaspace(it)]) if on && it.prepend != PrependScheme::Never => true,
        _ => set_scheme(scheme(on, true), definition),
    }
}

fn scheme(on: bool, is_legacy: bool) -> PrependScheme {
    match (on, is_legacy) {
        (false, _) => PrependScheme::Never,
        (true, true) => PrependScheme::Always,
        (true, false) => PrependScheme::First,
    }
}

/// Returns whether there is a `Metaspace`.
fn set_scheme(prepend: PrependScheme, definition: &mut Definition) -> bool {
    let Some(PreTokenizer::Metaspace(metaspace)) = definition.pre_tokenizers.last_mut() else {
        return false;
    };
    metaspace.prepend = prepend;
    for stage in &mut definition.decoders {
        match stage {
            Decoder::Metaspace(metaspace) => metaspace.prepend = prepend,
            Decoder::Strip { content: ' ', start, .. } => {
                *start = (prepend != PrependScheme::Never).into()
            }
            _ => {}
        }
    }
    true
}

/// The stages that transformers makes from Llama's `.model` file.
fn like_llama(on: bool, is_legacy: bool, definition: &mut Definition) {
    let Definition { normalizers, pre_tokenizers, decoders, .. } = definition;
    normalizers.clear();
    pre_tokenizers.clear();
    if is_legacy {
        normalizers.extend(on.then(|| Normalizer::Prepend("▁".into())));
        normalizers.push(Normalizer::replace(" ", "▁"));
    } else {
        let metaspace = Metaspace { replacement: '▁', prepend: scheme(on, false), split: false };
        pre_tokenizers.push(PreTokenizer::Metaspace(metaspace));
    }
    *decoders = vec![Decoder::replace("▁", " "), Decoder::ByteFallback, Decoder::Fuse];
    decoders.extend(on.then_some(Decoder::Strip { content: ' ', start: 1, stop: 0 }));
}
