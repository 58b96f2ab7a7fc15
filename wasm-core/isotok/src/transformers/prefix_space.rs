//! `add_prefix_space`, which each kind of tokenizer has in another stage.

use super::Rules;
use crate::definition::Definition;
use crate::definition::stages::{Decoder, Metaspace, Normalizer, PreTokenizer, PrependScheme};

/// What a class of transformers does with `add_prefix_space`. Returns false if that is nothing.
pub fn as_in_class(
    rules: Rules,
    on: bool,
    is_legacy: bool,
    is_sequence: bool,
    definition: &mut Definition,
) -> bool {
    match (rules, &mut definition.pre_tokenizers[..]) {
        (_, [PreTokenizer::ByteLevel { add_prefix_space, .. }]) if !is_sequence => {
            *add_prefix_space = on;
        }
        (Rules::Bloom | Rules::Cohere, [.., PreTokenizer::ByteLevel { add_prefix_space, .. }])
            if on =>
        {
            *add_prefix_space = true;
        }
        (Rules::Llama, [] | [PreTokenizer::Metaspace(_)]) => like_llama(on, is_legacy, definition),
        (Rules::T5, _) => return set_scheme(scheme(on, is_legacy), definition),
        _ => return false,
    }
    true
}

/// Applies the setting with no regard to a class. Returns false if no stage can add or leave out
/// the space.
pub fn as_asked(on: bool, definition: &mut Definition) -> bool {
    if definition.is_like_gpt2() {
        definition.trims.fill(on);
        match &mut definition.pre_tokenizers[..] {
            [PreTokenizer::ByteLevel { add_prefix_space, .. }] => *add_prefix_space = on,
            [.., PreTokenizer::ByteLevel { add_prefix_space: has_it @ true, .. }] => *has_it = on,
            _ if on => definition.pre_tokenizers.insert(0, PreTokenizer::PrefixSpace),
            _ => definition.pre_tokenizers.retain(|it| !matches!(it, PreTokenizer::PrefixSpace)),
        }
        return true;
    }
    match &definition.pre_tokenizers[..] {
        _ if is_like_legacy_llama(definition) => {
            like_llama(on, true, definition);
            true
        }
        [.., PreTokenizer::Metaspace(it)] if on && it.prepend != PrependScheme::Never => true,
        // Here the prefix is all that is left of the spaces between words.
        [PreTokenizer::WhitespaceSplit, ..] if !on => false,
        _ => set_scheme(scheme(on, true), definition),
    }
}

/// With `legacy`, the text after a special token gets the space too. Returns false if no text does.
pub fn set_legacy(is_legacy: bool, definition: &mut Definition) -> bool {
    match (&definition.normalizers[..], &definition.pre_tokenizers[..]) {
        ([_, _], _) if is_like_legacy_llama(definition) => {
            like_llama(true, is_legacy, definition);
            true
        }
        (_, [PreTokenizer::Metaspace(it)]) if it.prepend != PrependScheme::Never => {
            set_scheme(scheme(true, is_legacy), definition)
        }
        _ => false,
    }
}

/// Gemma's stages are such too. It splits at spaces, but only after it has replaced them all.
fn is_like_legacy_llama(Definition { normalizers, pre_tokenizers, .. }: &Definition) -> bool {
    let ([last] | [Normalizer::Prepend(_), last]) = &normalizers[..] else { return false };
    *last == Normalizer::replace(" ", "▁")
        && pre_tokenizers.iter().all(PreTokenizer::only_splits_at_spaces)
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
