//! What a slow class does around a SentencePiece model, by its `Family` and the settings.

use std::sync::Arc;

use serde_json::json;

use super::families::{Family, PLAIN, Part, Series};
use super::settings::{Setting, Settings};
use super::tokens::{ConfigTokens, Named};
use super::{Class, Config, series};
use crate::base::error::{Result, fail, quoted};
use crate::definition::Definition;
use crate::definition::added::{AddedSearch, AddedToken};
use crate::definition::model::Model;
use crate::definition::roles::Role;
use crate::definition::sentencepiece::{Joining, PieceIds, SPACE, Spacing};
use crate::definition::stages::{Albert, Decoder, Normalizer, PreTokenizer};
use crate::definition::template::{Layout, Slot, Template};
use crate::formats::file::FileKind;

pub fn apply(definition: &mut Definition, config: &mut Config, class: &Class) -> Result<()> {
    let (family, settings) = (class.family.unwrap_or(&PLAIN), &config.settings);
    refuse_unsupported(settings)?;
    // SentencePiece takes its control pieces for special tokens. A class names its own.
    let mut controls = std::mem::take(&mut definition.added);
    shift_ids(family, definition)?;
    let piece_count = definition.vocab.size();
    let language = series::add(family, settings, definition)?;
    // transformers counts mBART's languages as part of the vocabulary.
    let own_size =
        if family.series == Series::Mbart { definition.vocab.size() } else { piece_count };
    let named = add_special_tokens(class, &mut config.tokens, definition)?;
    let has_its_name = |token: &AddedToken| definition.vocab.name(token.id) == Some(&token.content);
    controls.retain(|token| class.family.is_none() && has_its_name(token));
    definition.added.extend(controls);

    set_template(family, settings, language, definition)?;
    let rows = &mut definition.row_options;
    rows.first_keeps_odd = class.family.is_some();
    (rows.pads_left, rows.pad_type) =
        (family.left_pad_type.is_some(), family.left_pad_type.unwrap_or(0));
    rows.max_length = family.max_length.filter(|_| !settings.model_max_length.is_present());
    settings.apply_to_rows(definition)?;
    definition.provenance.family = class.family.map(|family| family.name);
    set_stages(family, settings, &named, own_size, definition)
}

fn refuse_unsupported(settings: &Settings) -> Result<()> {
    for (name, setting, usual) in [
        ("sp_model_kwargs", &settings.sp_model_kwargs, json!({})),
        ("offset", &settings.offset, json!(103)),
        ("mask_token_sent", &settings.mask_token_sent, json!("<mask_1>")),
    ] {
        // Pegasus takes a null here to mean that it has no such token.
        let lacks_token = usual.is_string() && setting.is_null();
        if lacks_token || setting.get()?.is_some_and(|value| value != usual) {
            fail!(Vocabulary, "{name} other than {usual} is not supported");
        }
    }
    Ok(())
}

/// Makes room for the family's first tokens in front of the pieces.
fn shift_ids(family: &Family, definition: &mut Definition) -> Result<()> {
    let (PieceIds::Offset(offset @ 1..) | PieceIds::Fairseq(offset)) = family.ids else {
        return Ok(());
    };
    let mut first: Vec<String> = family.first.iter().map(|&name| name.into()).collect();
    match family.series {
        Series::Unknowns => first.extend((2..offset).map(|number| format!("<unk_{number}>"))),
        Series::Unused => first.extend((0..10).map(|number| format!("[unused{number}]"))),
        _ => {}
    }
    let mut vocab = definition.vocab.emptied(first.len());
    for (piece, name) in definition.vocab.iter().skip(first.len() - offset as usize) {
        vocab.insert(name, piece + offset)?;
    }
    first.iter().zip(0..).try_for_each(|(name, id)| vocab.insert(name, id))?;
    definition.vocab = vocab.into();
    Ok(())
}

fn add_special_tokens(
    class: &Class,
    tokens: &mut ConfigTokens,
    definition: &mut Definition,
) -> Result<Named> {
    let (family, next_id) = (class.family.unwrap_or(&PLAIN), definition.vocab.size());
    if let Some(last) = family.last.filter(|&name| definition.vocab.id(name).is_none()) {
        definition.vocab_mut().add(last, next_id)?;
    }
    tokens.name_by_default(class, class.mask_strips, |_, _| true);
    let replaced = replaced_ids(family, tokens)?;
    let named = tokens.add_to(definition, FileKind::SentencePiece)?;
    definition.added.retain(|token| !replaced.contains(&token.id));
    // A configured list replaces the family's, but for the tokens that have fixed ids.
    let extra = if named.has_additional() && family.first.is_empty() { &[] } else { family.extra };
    for name in extra {
        definition.push_token(AddedToken::special(name, 0))?;
    }
    Ok(named)
}

/// The fixed ids whose role has gone to another token. transformers then has that token twice, and
/// encodes it with the higher id.
fn replaced_ids(family: &Family, tokens: &ConfigTokens) -> Result<Vec<u32>> {
    let mut replaced = Vec::new();
    for &(role, fixed) in family.fixed_roles {
        let usual = family.first[fixed as usize];
        let Some(name) = tokens.content(role).filter(|&name| name != usual) else { continue };
        let has_higher_id = match family.first.iter().position(|&first| first == name) {
            Some(id) => id > fixed as usize,
            None => tokens.lists(name)?,
        };
        let is_still_named = Role::ALL.iter().any(|role| tokens.content(role.0) == Some(usual));
        if !has_higher_id || is_still_named {
            fail!(
                Vocabulary,
                "the {} {} cannot take the place of {usual}, which has a fixed id in {}; name {usual}, or prefer the tokenizer.json",
                role.key(),
                quoted(name),
                family.name
            );
        }
        replaced.push(fixed);
    }
    Ok(replaced)
}

fn set_template(
    family: &Family,
    settings: &Settings,
    language: Option<String>,
    definition: &mut Definition,
) -> Result<()> {
    let id_of = |role: Role| definition.roles[role as usize];
    let Some(templates) = family.templates else {
        let marker =
            |key, setting: &Setting<bool>, default, role| match (setting.or(default)?, id_of(role))
            {
                (true, None) => fail!(Vocabulary, "{key} needs a {}", role.key()),
                (is_on, id) => Ok(id.filter(|_| is_on)),
            };
        let start = marker("add_bos_token", &settings.add_bos_token, true, Role::Bos)?;
        let end = marker("add_eos_token", &settings.add_eos_token, false, Role::Eos)?;
        definition.template = Template::around_each(start, end);
        return Ok(());
    };
    // A part without a token, such as a language where none is set, is left out.
    let slot = |part| match part {
        Part::A => Some(Slot::A),
        Part::B => Some(Slot::B),
        Part::Token(role) => id_of(role).map(Slot::Id),
        Part::Once(role) => id_of(role).map(Slot::Once),
        Part::Language => definition.vocab.id(language.as_ref()?).map(Slot::Id),
    };
    let [single, pair]: [Layout; 2] =
        templates.map(|parts| parts.iter().filter_map(|it| Some((slot(it.0)?, it.1))).collect());
    definition.row_options.has_types = templates[1].iter().any(|part| part.1 != 0);
    definition.template = Template { single, pair };
    Ok(())
}

/// What the class does to a text before SentencePiece sees it, and to the pieces afterwards.
fn set_stages(
    family: &Family,
    settings: &Settings,
    named: &Named,
    own_size: u32,
    definition: &mut Definition,
) -> Result<()> {
    let Definition { normalizers, pre_tokenizers, added_search, model, decoders, .. } = definition;
    let (Model::SentencePiece(model), [Decoder::SentencePiece(decoder)]) =
        (model, &mut decoders[..])
    else {
        unreachable!("a SentencePiece file gives these")
    };
    (model.ids, model.unknown) = (family.ids, definition.roles[Role::Unk as usize]);
    model.splits_commas = family.splits_commas;
    *added_search = AddedSearch::BeforeNormalizers;

    let lower_case =
        family.lower_case.map(|it| settings.do_lower_case.or(it)).transpose()? == Some(true);
    if lower_case {
        normalizers.push(Normalizer::Lowercase);
        *added_search = AddedSearch::SpecialTwice;
    }
    let is_legacy = !family.has_legacy || settings.legacy.or(true)?;
    // The fast classes save null, which the slow ones take for false.
    let prefix = &settings.add_prefix_space;
    let has_prefix = family.has_legacy && prefix.peek()?.unwrap_or(!prefix.is_null());
    // With `legacy`, SentencePiece adds the space in any case.
    if has_prefix || !is_legacy {
        prefix.mark_used();
    }
    if !is_legacy {
        // The class puts the `▁` in front itself, so that the text after an added token gets none.
        for file in [&mut model.file, &mut decoder.file] {
            Arc::make_mut(file).normalizer.spaces.add_dummy = false;
        }
        normalizers.push(Normalizer::replace("▁", " "));
        normalizers.extend(has_prefix.then_some(Normalizer::Insert(SPACE)));
        model.anchor = Some(named.content(Role::Unk).unwrap_or_default().into());
        *added_search = AddedSearch::AfterNormalizers;
    }
    if family.has_albert_clean_up {
        let (remove_space, keep_accents) =
            (settings.remove_space.or(true)?, settings.keep_accents.or(false)?);
        let albert = Albert { remove_space, keep_accents, lower_case };
        pre_tokenizers.push(PreTokenizer::Normalize(Normalizer::Albert(albert)));
        decoder.drops_spaces |= remove_space;
    }
    if family.may_split_punctuation && settings.split_by_punct.or(false)? {
        pre_tokenizers.push(PreTokenizer::PythonPunctuation);
    }
    pre_tokenizers.extend(family.reads_language_code.then_some(PreTokenizer::LanguageCode));

    decoder.spacing = match family.spacing {
        Spacing::Llama { .. } => Spacing::Llama { is_legacy, has_prefix },
        other => other,
    };
    (decoder.joining, decoder.own_size) = (family.joining, own_size);
    decoder.unescapes_all = family.unescapes_all;
    decoder.upper_case = family.may_upper_case && settings.do_upper_case.or(false)?;
    if family.joining == Joining::SpaceAlways {
        decoders.extend([" [MASK]", " [SEP]"].map(|spaced| Decoder::replace(spaced, &spaced[1..])));
    }
    definition.cleans_up = settings.clean_up_tokenization_spaces.or(false)? && family.may_clean_up;
    Ok(())
}
