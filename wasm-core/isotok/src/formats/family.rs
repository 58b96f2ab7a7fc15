//! Makes a definition of a SentencePiece model, a row of `families`, and the settings.

use serde_json::{Value, json};

use super::config::{Config, ROLES, stem};
use super::families::{
    FAMILIES, Family, M2M_LANGUAGES, MBART_LANGUAGES, Numbering, PLAIN, SPEECH_LANGUAGES, Series,
};
use super::file::{File, Kind as FileKind};
use super::{Loader, spm_model, tokens};
use crate::base::error::{Result, Within, fail, quoted};
use crate::base::json::Fields;
use crate::definition::template::{Layout, Slot, Template};
use crate::definition::vocab::Vocab;
use crate::definition::{Definition, Model, SentencePieceParts, SentencePieceRules, Step};
use crate::model::spm::decode::{Added, Style};
use crate::model::spm::{self, Kind};
use crate::pipeline::added::AddedToken;

/// The settings that `load` takes as options too.
pub const OPTIONS: &str = "src_lang tgt_lang side legacy extra_ids do_lower_case remove_space keep_accents split_by_punct";

fn words(list: &str) -> impl Iterator<Item = &str> + Clone {
    list.split_ascii_whitespace()
}

impl Family {
    /// Whether a setting is on by default, if it applies at all.
    fn default_of(&self, setting: &str) -> Option<bool> {
        words(self.settings)
            .find(|known| known.trim_end_matches('!') == setting)
            .map(|known| known.ends_with('!'))
    }

    fn flag(&self, settings: &mut Fields, setting: &str) -> Result<Option<bool>> {
        self.default_of(setting).map(|default| settings.flag(setting, default)).transpose()
    }
}

/// Finds the family, and lays the caller's options over the configuration.
fn find(config: &mut Config, loader: &mut Loader) -> Result<Family> {
    let is_it = |family: &&Family, class: &str| {
        family.name.replace('_', "") == class || words(family.aliases).any(|alias| alias == class)
    };
    let family = match (loader.options.family, config.class()?) {
        (Some(family), _) => family,
        (None, None) => PLAIN,
        (None, Some(class)) => match FAMILIES.iter().find(|family| is_it(family, &stem(&class))) {
            Some(&family) => family,
            None => fail!(
                Vocabulary,
                "the tokenizer class {} is not supported; give family, or load the .model file alone for SentencePiece's own ids",
                quoted(&class)
            ),
        },
    };
    for (option, value) in std::mem::take(&mut loader.options.settings.0) {
        match family.default_of(&option) {
            Some(_) => config.settings.0.insert(option, value),
            None if family.name.is_empty() => fail!(Input, "{option} needs a family"),
            None => fail!(Input, "{option} does not apply to the family {}", family.name),
        };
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

/// The model that encodes, the one that decodes if that is another, and the `vocab.json`.
fn pick<'a>(
    family: &Family,
    files: &'a [(FileKind, File)],
    [is_target, separate]: [bool; 2],
) -> Result<(&'a File<'a>, Option<&'a File<'a>>, Option<&'a File<'a>>)> {
    let of = |kind| files.iter().filter(move |file| file.0 == kind).map(|file| &file.1);
    let named = |kind, target: bool| of(kind).find(|file| file.name.contains("target") == target);
    let (models, has_sides) =
        (of(FileKind::SentencePiece).count(), family.default_of("separate_vocabs").is_some());
    let wants_json = family.numbering == Numbering::Json;
    let picked = match has_sides {
        true if models == 2 => named(FileKind::SentencePiece, is_target)
            .zip(named(FileKind::SentencePiece, true))
            .map(|(model, target)| {
                (model, Some(target), named(FileKind::Vocab, is_target && separate))
            }),
        false if models == 1 => of(FileKind::SentencePiece)
            .next()
            .map(|model| (model, None, of(FileKind::Vocab).next())),
        _ => None,
    };
    match picked {
        Some(picked)
            if picked.2.is_some() == wants_json
                && models + of(FileKind::Vocab).count() + of(FileKind::TokenizerJson).count()
                    == files.len() =>
        {
            Ok(picked)
        }
        _ if has_sides => fail!(
            Vocabulary,
            "the family marian needs source.spm, target.spm and vocab.json; load their folder"
        ),
        _ if wants_json => fail!(
            Vocabulary,
            "the family {} needs a .model file and its vocab.json; give that as vocab",
            family.name
        ),
        _ => fail!(
            Vocabulary,
            "a SentencePiece model goes with other files only in the families m2m_100, marian and speech_to_text; give family"
        ),
    }
}

pub fn read(
    files: &[(FileKind, File)],
    mut config: Config,
    loader: &mut Loader,
) -> Result<Definition> {
    let family = find(&mut config, loader)?;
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
    let (file, target, json) = pick(&family, files, [is_target, separate])?;
    let mut open = |file: &File| spm_model::read(&file.bytes, loader).within(&file.name);
    let (model, target) = (open(file)?, target.map(open).transpose()?);
    let vocab = match json {
        Some(json) => tokens::read_vocab(json.text()?, loader).within(&json.name)?,
        None => numbered_vocab(&family, &model, loader).within(&file.name)?,
    };
    let style = Style {
        spacing: family.spacing,
        added: family.added,
        upper_case: family.flag(settings, "do_upper_case")? == Some(true),
        unescapes_all: target.is_some(),
        cleans_up: settings.flag("clean_up_tokenization_spaces", false)?,
    };
    let parts = SentencePieceParts {
        model,
        target,
        rules: SentencePieceRules::default(),
        style,
        apart: Vec::new(),
    };
    let mut definition =
        Definition::new("SentencePiece", vocab, Model::SentencePiece(Box::new(parts)));

    let mut own_size = definition.vocab.size();
    let language = add_series(&family, settings, is_target, &mut definition)?;
    if family.series == Series::Mbart {
        // transformers counts mBART's languages as part of the vocabulary.
        own_size = definition.vocab.size();
    }
    let named = add_special_tokens(&family, &mut config, &mut definition)?;
    let role = |role: &str| {
        named
            .iter()
            .find(|named| named.0.strip_suffix("_token") == Some(role))
            .map(|named| &named.1.content)
    };
    let id_of = |slot: &str| {
        if slot == "language" { language.as_ref() } else { role(slot) }
            .and_then(|name| definition.vocab.id(name))
    };
    definition.template =
        Template { single: layout(family.single, id_of), pair: layout(family.pair, id_of) };
    let (pad_id, unknown) = (id_of("pad"), id_of("unk"));
    definition.end_marker = id_of("eos");
    definition.row_options.has_types = family.pair.contains(':');
    definition.row_options.first_keeps_odd = !family.name.is_empty();
    definition.row_options.pads_left = family.left_pad_type.is_some();
    definition.row_options.pad_type = family.left_pad_type.unwrap_or(0);
    config.apply_shape(&mut definition, pad_id, None)?;

    let Definition { model: Model::SentencePiece(parts), vocab, added, .. } = &mut definition
    else {
        unreachable!()
    };
    parts.rules = rules(&family, &mut config.settings, role("unk"), &mut parts.model)?;
    parts.rules.unknown = unknown.filter(|_| json.is_some());
    parts.rules.ids = piece_ids(&family, &parts.model, vocab, added, unknown.unwrap_or(0));
    let has_role = |token: &AddedToken| {
        named
            .iter()
            .take(ROLES.len())
            .any(|named| ROLES.contains(&named.0) && named.1.content == token.content)
    };
    let is_apart = |token: &&AddedToken| {
        family.added != Added::SomeApart
            || !token.special
            || (token.id >= own_size && !has_role(token))
    };
    parts.apart = added.iter().filter(is_apart).map(|token| token.id).collect();
    Ok(definition)
}

fn numbered_vocab(family: &Family, model: &spm::Model, loader: &mut Loader) -> Result<Vocab> {
    let (Numbering::Offset(offset @ 1..) | Numbering::Fairseq(offset)) = family.numbering else {
        return Ok(model.pieces.clone());
    };
    let mut first: Vec<String> = words(family.first).map(Into::into).collect();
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

/// Returns the token of the language that the template holds.
fn add_series(
    family: &Family,
    settings: &mut Fields,
    is_target: bool,
    definition: &mut Definition,
) -> Result<Option<String>> {
    let mut add = |name: &str, strips: bool| {
        let token = AddedToken { lstrip: strips, rstrip: strips, ..AddedToken::special(name, 0) };
        tokens::add(definition, token, definition.vocab.size()).map(drop)
    };
    let (languages, [before, after], default) = match family.series {
        Series::Sentinels => {
            let count: u32 = settings.take("extra_ids")?.unwrap_or(100);
            return (0..count)
                .rev()
                .try_for_each(|number| add(&format!("<extra_id_{number}>"), true))
                .map(|()| None);
        }
        Series::Unknowns => {
            return (2..103)
                .try_for_each(|number| add(&format!("<unk_{number}>"), false))
                .map(|()| None);
        }
        Series::Mbart => (MBART_LANGUAGES, ["", ""], "en_XX"),
        Series::M2m => (
            settings.choice("language_codes", &M2M_LANGUAGES)?.unwrap_or(M2M_LANGUAGES[0].1),
            ["__", "__"],
            "en",
        ),
        Series::Speech => match settings.choice("lang_codes", &SPEECH_LANGUAGES)? {
            None if settings.0.get("tgt_lang").is_none_or(Value::is_null) => return Ok(None),
            _ => (SPEECH_LANGUAGES[0].1, ["<lang:", ">"], "pt"),
        },
        Series::None | Series::Unused => return Ok(None),
    };
    let token = |code: &str| format!("{before}{code}{after}");
    match family.series {
        Series::M2m => {
            words(languages).try_for_each(|code| definition.vocab.push(&token(code)).map(drop))?
        }
        _ => words(languages).try_for_each(|code| add(&token(code), false))?,
    }
    let setting =
        if is_target || family.series == Series::Speech { "tgt_lang" } else { "src_lang" };
    match settings.take::<String>(setting)?.as_deref().or((!is_target).then_some(default)) {
        Some(code) if words(languages).any(|known| known == code) => Ok(Some(token(code))),
        Some(code) => {
            fail!(Input, "{setting} is {}, but the languages are {languages}", quoted(code))
        }
        None => fail!(Input, "the target side needs tgt_lang"),
    }
}

fn add_special_tokens(
    family: &Family,
    config: &mut Config,
    definition: &mut Definition,
) -> Result<Vec<(&'static str, AddedToken)>> {
    for (role, name) in ROLES.into_iter().zip(words(family.roles)).filter(|role| role.1 != "-") {
        let value = config.settings.0.entry(role).or_insert(name.into());
        if role == "mask_token" && family.mask_strips && value.is_string() {
            *value = json!({ "content": value.take(), "lstrip": true });
        }
    }
    let named = config.add_tokens(definition)?;
    let Model::SentencePiece(parts) = &definition.model else { unreachable!() };
    let controls =
        parts.model.pieces.iter().filter(|piece| {
            parts.model.kinds[piece.0 as usize] == Kind::Control && piece.1 != "\0"
        });
    let controls = controls.filter(|_| family.name.is_empty()).map(|piece| piece.1);
    // A configured list replaces the family's, but for the tokens that have fixed ids.
    let is_replaced = named.iter().any(|named| named.0 == "additional_special_tokens");
    let extra = if is_replaced && family.first.is_empty() { "" } else { family.extra };
    for name in words(extra).chain(controls).map(String::from).collect::<Vec<_>>() {
        tokens::add(definition, AddedToken::special(&name, 0), definition.vocab.size())?;
    }
    Ok(named)
}

/// A slot without a token, such as a language where none is set, is left out.
fn layout(slots: &str, id_of: impl Fn(&str) -> Option<u32>) -> Layout {
    let slot = |slot: &str| {
        let (name, kind) = slot.split_once(':').unwrap_or((slot, "0"));
        let slot = match (name, name.strip_suffix('?')) {
            ("A", _) => Slot::A,
            ("B", _) => Slot::B,
            (_, Some(role)) => Slot::Once(id_of(role)?),
            (role, None) => Slot::Id(id_of(role)?),
        };
        Some((slot, kind.parse().ok()?))
    };
    words(slots).filter_map(slot).collect()
}

fn rules(
    family: &Family,
    settings: &mut Fields,
    unknown: Option<&String>,
    model: &mut spm::Model,
) -> Result<SentencePieceRules> {
    // T5's fast class saves null, which the slow one takes for false.
    let is_null = settings.0.get("add_prefix_space").is_some_and(Value::is_null);
    let mut flag = |setting| family.flag(settings, setting);
    let step = if let Some((remove_space, keep_accents)) =
        flag("remove_space")?.zip(flag("keep_accents")?)
    {
        Step::Albert { remove_space, keep_accents }
    } else if flag("split_by_punct")? == Some(true) {
        Step::SplitPunctuation
    } else if flag("legacy")? == Some(false) {
        model.normalizer.spaces.add_dummy = false;
        Step::T5 {
            prefix_space: flag("add_prefix_space")? == Some(true) && !is_null,
            anchor: unknown.cloned().unwrap_or_default(),
        }
    } else if family.default_of("separate_vocabs").is_some() {
        Step::LanguageCode
    } else {
        Step::None
    };
    Ok(SentencePieceRules {
        step,
        lower_case: flag("do_lower_case")? == Some(true),
        ..SentencePieceRules::default()
    })
}

fn piece_ids(
    family: &Family,
    model: &spm::Model,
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
