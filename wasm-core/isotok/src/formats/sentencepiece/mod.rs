//! Makes a definition of a SentencePiece model, a row of `families`, and the settings.

mod families;
mod files;
mod protobuf;
mod series;

pub use families::{FAMILIES, Family};

use std::sync::Arc;

use serde_json::{Value, json};

use super::config::{self, Config, Named, stem};
use super::file::{File, Kind as FileKind};
use super::{Loader, Options, tokens};
use crate::base::error::{Result, Within, fail, quoted};
use crate::base::json::Fields;
use crate::definition::Definition;
use crate::definition::added::{AddedSearch, AddedToken, Role};
use crate::definition::model::Model;
use crate::definition::sentencepiece::{
    Detokenizer, Joining, Kind, ModelFile, SPACE, SentencePiece, Spacing,
};
use crate::definition::stages::{Albert, Decoder, Normalizer, PreTokenizer};
use crate::definition::template::{Layout, Slot, Template};
use crate::definition::vocab::Vocab;
use families::{Numbering, PLAIN, Part, Series};
use files::Picked;

impl Family {
    /// That of a tokenizer's class or a model's type.
    pub fn of_class(written: &str) -> Option<Self> {
        let class = stem(written);
        let is_it = |family: &Self| {
            family.name.replace('_', "") == class || family.aliases.split(' ').any(|it| it == class)
        };
        FAMILIES.into_iter().find(is_it).filter(|_| !class.is_empty())
    }

    /// Whether a setting is on by default, if it applies at all.
    fn default_of(&self, setting: &str) -> Option<bool> {
        self.settings.iter().find(|known| known.name == setting).map(|known| known.is_on)
    }

    fn flag(&self, settings: &mut Fields, setting: &str) -> Result<Option<bool>> {
        self.default_of(setting).map(|default| settings.flag(setting, default)).transpose()
    }
}

/// Whether the files' rules are known. Without a class they are SentencePiece's own.
pub fn has_family(config: &Config, options: &Options) -> bool {
    options.family.is_some()
        || config.class.as_deref().is_none_or(|it| Family::of_class(it).is_some())
}

/// Finds the family, and checks that the caller's options and the settings go with it.
fn find(config: &Config, loader: &Loader) -> Result<Family> {
    let family = match (loader.options.family, &config.class) {
        (Some(family), _) => family,
        (None, None) => PLAIN,
        (None, Some(class)) => match Family::of_class(class) {
            Some(family) => family,
            None => fail!(
                Vocabulary + Family,
                "the tokenizer class {} is not supported; give family, or load the .model file alone for SentencePiece's own ids",
                quoted(class)
            ),
        },
    };
    for option in loader.options.settings.0.keys() {
        match family.default_of(option) {
            Some(_) => {}
            None if family.name.is_empty() => fail!(Input, "{option} needs a family"),
            None => fail!(Input, "{option} does not apply to the family {}", family.name),
        }
    }
    let usual = [
        ("sp_model_kwargs", json!({})),
        ("offset", json!(103)),
        ("mask_token_sent", json!("<mask_1>")),
    ];
    for (setting, usual) in usual {
        if let Some(value) = config.settings.0.get(setting).filter(|&value| *value != usual)
            && (!value.is_null() || setting == "mask_token_sent")
        {
            fail!(Vocabulary, "{setting} other than {usual} is not supported");
        }
    }
    Ok(family)
}

pub fn read(
    files: &[(FileKind, File)],
    config: &mut Config,
    loader: &mut Loader,
) -> Result<Definition> {
    let family = find(config, loader)?;
    for (_, file) in files.iter().filter(|file| file.0 == FileKind::TokenizerJson) {
        config.borrow_tokens(file, loader).within(&file.name)?;
    }
    let settings = &mut config.settings;
    if family.default_of("separate_vocabs").is_some() {
        settings.0.entry("model_max_length").or_insert(512.into());
    }
    let is_target =
        settings.choice("side", &[("source", false), ("target", true)])?.unwrap_or(false);
    let separate = family.flag(settings, "separate_vocabs")? == Some(true);
    let Picked { encoder, decoder, vocab: json } =
        files::pick(&family, files, is_target, separate)?;
    let mut open = |file: &File| protobuf::read(&file.bytes, loader).within(&file.name);
    let (mut model, target) = (open(encoder)?, decoder.map(open).transpose()?);
    let vocab = match json {
        Some(json) => tokens::read_vocab(json.text()?, loader).within(&json.name)?,
        None => numbered_vocab(&family, &model, loader).within(&encoder.name)?,
    };
    let is_anchored = family.flag(settings, "legacy")? == Some(false);
    model.normalizer.spaces.add_dummy &= !is_anchored;
    let file = Arc::new(model);

    // The model's ids depend on the added tokens, so it is filled in last.
    let mut definition = Definition::new(vocab, Model::Bpe(Default::default()));
    definition.source.format = "SentencePiece";
    definition.source.family = Some(family.name).filter(|name| !name.is_empty());
    definition.source.model =
        if file.is_bpe { "SentencePiece BPE" } else { "SentencePiece Unigram" };
    let mut own_size = definition.vocab.size();
    let language = series::add_series(&family, settings, is_target, &mut definition)?;
    if family.series == Series::Mbart {
        // transformers counts mBART's languages as part of the vocabulary.
        own_size = definition.vocab.size();
    }
    if let Some(last) = family.last.filter(|&name| definition.vocab.id(name).is_none()) {
        definition.vocab.add(last, definition.vocab.size())?;
    }
    let named = add_special_tokens(&family, &file, config, &mut definition)?;
    loader.add_callers_tokens(&mut definition)?;
    let roles = definition.roles;
    let id_of = |role: Role| roles[role as usize];
    let language = language.and_then(|name| definition.vocab.id(&name));
    let [single, pair] = [family.single, family.pair].map(|parts| layout(parts, language, id_of));
    let unknown = id_of(Role::Unk);
    definition.template = Template { single, pair };
    definition.row_options.has_types = family.pair.iter().any(|part| part.1 != 0);
    if family.default_of("add_bos_token").is_some() {
        let mut marker = |key, role| match (family.flag(&mut config.settings, key)?, id_of(role)) {
            (Some(true), None) => fail!(Vocabulary, "{key} needs a {}", role.key()),
            (is_on, id) => Ok(id.filter(|_| is_on == Some(true))),
        };
        let (start, end) =
            (marker("add_bos_token", Role::Bos)?, marker("add_eos_token", Role::Eos)?);
        definition.template = Template::around_each(start, end);
    }
    definition.row_options.first_keeps_odd = !family.name.is_empty();
    definition.row_options.pads_left = family.left_pad_type.is_some();
    definition.row_options.pad_type = family.left_pad_type.unwrap_or(0);
    config.apply_row_options(&mut definition)?;

    let settings = &mut config.settings;
    // The fast classes save null, which the slow ones take for false.
    let is_null = settings.0.get("add_prefix_space").is_some_and(Value::is_null);
    let has_prefix = family.flag(settings, "add_prefix_space")? == Some(true) && !is_null;
    add_stages(&family, settings, is_anchored.then_some(has_prefix), &mut definition)?;
    let (vocab, added) = (&definition.vocab, &definition.added);
    definition.model = Model::SentencePiece(SentencePiece {
        ids: piece_ids(&family, &file, vocab, added, unknown.unwrap_or(0)),
        file: file.clone(),
        unknown: unknown.filter(|_| json.is_some()),
        splits_commas: family.default_of("remove_space").is_some(),
        anchor: is_anchored.then(|| named.content(Role::Unk).unwrap_or_default().into()),
    });
    let is_gemma = family.spacing == Spacing::Plain && family.joining == Joining::Nothing;
    let drops_spaces = file.normalizer.spaces.remove_extra
        || definition.pre_tokenizers.iter().any(|stage| {
            matches!(stage, PreTokenizer::Normalize(Normalizer::Albert(it)) if it.remove_space)
        });
    // transformers puts a space on each side of an ordinary added token, or in XLNet none. That is
    // right only where encoding dropped the spaces.
    let is_word = |token: &&AddedToken| {
        let keeps_spaces = !(drops_spaces || token.lstrip || token.rstrip);
        !token.special && (keeps_spaces || family.joining == Joining::Nothing)
    };
    let is_apart = |token: &&AddedToken| match token.special {
        true => {
            family.joining != Joining::Space
                || token.id >= own_size && !roles.contains(&Some(token.id))
        }
        // The model gives a piece such as "▁the" for ordinary text, whether or not it is added.
        false => !(is_word(token) || token.content.contains(SPACE) && vocab.is_in_model(token.id)),
    };
    definition.decoders = vec![Decoder::SentencePiece(Detokenizer {
        unescapes_all: target.is_some() || is_gemma,
        file: target.map_or(file, Arc::new),
        spacing: match family.spacing {
            Spacing::Llama { .. } => Spacing::Llama { is_legacy: !is_anchored, has_prefix },
            other => other,
        },
        joining: family.joining,
        apart: added.iter().filter(is_apart).map(|token| token.id).collect(),
        words: added.iter().filter(is_word).map(|token| token.id).collect(),
        drops_spaces,
        upper_case: family.flag(settings, "do_upper_case")? == Some(true),
    })];
    if family.joining == Joining::SpaceAlways {
        let glued = [" [MASK]", " [SEP]"].map(|spaced| Decoder::replace(spaced, &spaced[1..]));
        definition.decoders.extend(glued);
    }
    definition.cleans_up = settings.flag("clean_up_tokenization_spaces", false)? && !is_gemma;
    Ok(definition)
}

/// What the class does to a text before SentencePiece sees it. `anchored_prefix` is
/// `add_prefix_space`, where `legacy` is off.
fn add_stages(
    family: &Family,
    settings: &mut Fields,
    anchored_prefix: Option<bool>,
    definition: &mut Definition,
) -> Result<()> {
    let mut flag = |setting| family.flag(settings, setting);
    let Definition { normalizers, pre_tokenizers, added_search, .. } = definition;
    *added_search = AddedSearch::BeforeNormalizers;
    let lower_case = flag("do_lower_case")? == Some(true);
    if lower_case {
        normalizers.push(Normalizer::Lowercase);
        *added_search = AddedSearch::SpecialTwice;
    }
    if let Some(has_prefix) = anchored_prefix {
        normalizers.push(Normalizer::replace("▁", " "));
        normalizers.extend(has_prefix.then_some(Normalizer::Insert(SPACE)));
        *added_search = AddedSearch::AfterNormalizers;
    }
    if let Some((remove_space, keep_accents)) = flag("remove_space")?.zip(flag("keep_accents")?) {
        let albert = Albert { remove_space, keep_accents, lower_case };
        pre_tokenizers.push(PreTokenizer::Normalize(Normalizer::Albert(albert)));
    }
    if flag("split_by_punct")? == Some(true) {
        pre_tokenizers.push(PreTokenizer::PythonPunctuation);
    }
    if family.default_of("separate_vocabs").is_some() {
        pre_tokenizers.push(PreTokenizer::LanguageCode);
    }
    Ok(())
}

fn numbered_vocab(family: &Family, model: &ModelFile, loader: &mut Loader) -> Result<Vocab> {
    let (Numbering::Offset(offset @ 1..) | Numbering::Fairseq(offset)) = family.numbering else {
        return Ok(model.pieces.clone());
    };
    let mut first: Vec<String> = family.first.iter().map(|&name| name.into()).collect();
    match family.series {
        Series::Unknowns => first.extend((2..offset).map(|number| format!("<unk_{number}>"))),
        Series::Unused => first.extend((0..10).map(|number| format!("[unused{number}]"))),
        _ => {}
    }
    let mut vocab = loader.new_vocab(model.kinds.len() + first.len());
    for (piece, name) in model.pieces.iter().skip(first.len() - offset as usize) {
        vocab.insert(name, piece + offset)?;
    }
    first.iter().zip(0..).try_for_each(|(name, id)| vocab.insert(name, id)).map(|()| vocab)
}

fn add_special_tokens(
    family: &Family,
    file: &ModelFile,
    config: &mut Config,
    definition: &mut Definition,
) -> Result<Named> {
    config.name_by_default(family.roles, family.mask_strips);
    let replaced = replaced_ids(family, config)?;
    let named = config.add_tokens(definition, config::Numbering::AsListed)?;
    definition.added.retain(|token| !replaced.contains(&token.id));
    let is_control = |&(piece, name): &(u32, &str)| {
        family.name.is_empty() && file.kinds[piece as usize] == Kind::Control && name != "\0"
    };
    let controls = file.pieces.iter().filter(is_control).map(|piece| piece.1);
    // A configured list replaces the family's, but for the tokens that have fixed ids.
    let extra = if named.has_additional() && family.first.is_empty() { &[] } else { family.extra };
    for name in extra.iter().copied().chain(controls) {
        tokens::add(definition, AddedToken::special(name, 0), definition.vocab.size())?;
    }
    Ok(named)
}

/// The fixed ids whose role has gone to another token. transformers then has that token twice, and
/// encodes it with the higher id.
fn replaced_ids(family: &Family, config: &Config) -> Result<Vec<u32>> {
    let mut replaced = Vec::new();
    for &(role, fixed) in family.fixed_roles {
        let usual = family.first[fixed as usize];
        let Some(name) = config.content(role).filter(|&name| name != usual) else { continue };
        let has_higher_id = match family.first.iter().position(|&first| first == name) {
            Some(id) => id > fixed as usize,
            None => config.lists(name)?,
        };
        let is_still_named = Role::ALL.iter().any(|role| config.content(role.0) == Some(usual));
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

/// A part without a token, such as a language where none is set, is left out.
fn layout(
    parts: &[(Part, u8)],
    language: Option<u32>,
    id_of: impl Fn(Role) -> Option<u32>,
) -> Layout {
    let slot = |part| match part {
        Part::A => Some(Slot::A),
        Part::B => Some(Slot::B),
        Part::Token(role) => id_of(role).map(Slot::Id),
        Part::Once(role) => id_of(role).map(Slot::Once),
        Part::Language => language.map(Slot::Id),
    };
    parts.iter().filter_map(|&(part, kind)| Some((slot(part)?, kind))).collect()
}

fn piece_ids(
    family: &Family,
    model: &ModelFile,
    vocab: &Vocab,
    added: &[AddedToken],
    unknown: u32,
) -> Vec<u32> {
    let id = |(piece, name)| match family.numbering {
        Numbering::Json => vocab.id(name).unwrap_or(unknown),
        Numbering::Fairseq(_) if piece == 0 => unknown,
        Numbering::Fairseq(offset) | Numbering::Offset(offset) => piece + offset,
    };
    let mut ids: Vec<u32> = model.pieces.iter().map(id).collect();
    // transformers looks a piece up among the added tokens first.
    for token in added {
        if let Some(piece) = model
            .pieces
            .id(&token.content)
            .filter(|&piece| model.kinds[piece as usize] != Kind::Unknown)
        {
            ids[piece as usize] =
                if family.name.is_empty() { ids[piece as usize] } else { token.id };
        }
    }
    ids
}
