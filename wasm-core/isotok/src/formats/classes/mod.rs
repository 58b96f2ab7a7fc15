//! What `AutoTokenizer` of transformers does on top of a vocabulary's files, by the class that the
//! configuration names. The slow classes for `.model` files are in `sentencepiece`.

mod prefix_space;
mod table;
mod whisper;

pub use table::{GEMMA, LIKE_ROBERTA, LLAMA};

use serde_json::Value;

use super::config::{Config, Numbering, stem};
use super::file::Kind;
use super::sentencepiece::Family;
use super::{Loader, byte_level};
use crate::base::error::{Result, fail, quoted};
use crate::base::json::Fields;
use crate::definition::Definition;
use crate::definition::added::{AddedToken, Role};
use crate::definition::patterns::QWEN2;
use crate::definition::rows::RowOptions;
use crate::definition::stages::{Normalizer, PreTokenizer};
use crate::definition::template::Template;
use crate::definition::vocab::Vocab;
use table::{BERT, CLASSES, Class, GENERIC, Rules};

/// Of the merges' reader's guesses, those that stay special in a class that we do not know.
const USUAL_SPECIALS: [&str; 6] = ["<|endoftext|>", "<s>", "</s>", "<unk>", "<pad>", "<mask>"];

fn find(written: &str) -> Class {
    let name = stem(written);
    let listed = CLASSES.iter().find(|class| class.names.split(' ').any(|known| known == name));
    let of_family = |family: Family| Class {
        roles: family.roles,
        mask_strips: family.mask_strips,
        pads_left: family.left_pad_type.is_some(),
        ..GENERIC
    };
    listed.copied().or(Family::of_class(written).map(of_family)).unwrap_or(GENERIC)
}

/// `kind` is that of the vocabulary's main file.
pub fn apply(
    config: &mut Config,
    kind: Kind,
    definition: &mut Definition,
    loader: &Loader,
) -> Result<()> {
    let written = config.class.clone();
    let class = written.as_deref().map(find).or((kind == Kind::WordList).then_some(BERT));
    if let Some((class, written)) = class.zip(written.as_deref()) {
        check(class, written, kind, definition, loader)?;
    }
    add_tokens(config, class, kind, definition)?;
    if config.exists {
        keep_defaults_only(class.unwrap_or(GENERIC), &mut definition.row_options);
    }
    definition.row_options.has_types &= class.is_none_or(|class| class.has_types);

    let settings = &mut config.settings;
    // transformers 5 saves the stages as its class made them, and not all that it made them from.
    let is_final = kind == Kind::TokenizerJson && settings.0.contains_key("backend");
    if is_final {
        settings.0.retain(|key, _| {
            !STAGE_SETTINGS.contains(&key.as_str()) || loader.options.settings.0.contains_key(key)
        });
    }
    let rules = match class {
        Some(class) if !is_final => Some(class.rules),
        _ => None,
    };
    let is_bare = kind != Kind::TokenizerJson;
    set_template(rules, is_bare, settings, definition)?;
    set_normalizer(rules, is_bare, settings, definition)?;
    let needs_prefix = match rules {
        Some(rules) => matches!(
            rules,
            Rules::Gpt2
                | Rules::Roberta
                | Rules::Deberta
                | Rules::Whisper
                | Rules::Bloom
                | Rules::Cohere
        ),
        None => kind == Kind::Merges && byte_level::is_like_gpt2(definition),
    };
    let has_prefix = settings.0.get("add_prefix_space").is_some_and(|on| on == true);
    definition.row_options.glues_words = needs_prefix && !has_prefix;
    set_prefix_space(rules, loader.has_pre_tokenizer_sequence, settings, definition)?;
    // The slow classes that read a vocab.txt clean up by default. Byte-level text stays whole.
    let cleans_up =
        settings.flag("clean_up_tokenization_spaces", config.exists && kind == Kind::WordList)?;
    definition.cleans_up = cleans_up && !byte_level::spells_bytes(&definition.pre_tokenizers);
    config.apply_row_options(definition)
}

const STAGE_SETTINGS: [&str; 6] = [
    "add_prefix_space",
    "add_bos_token",
    "add_eos_token",
    "do_lower_case",
    "strip_accents",
    "tokenize_chinese_chars",
];

/// Refuses a class whose ids the files do not decide.
fn check(
    Class { rules, needs_json, .. }: Class,
    class: &str,
    kind: Kind,
    definition: &Definition,
    loader: &Loader,
) -> Result<()> {
    use Rules::*;
    let class = quoted(class);
    match (rules, kind) {
        (Needs(package), _) => fail!(
            Vocabulary,
            "the tokenizer class {class} splits words with the Python package {package}, so isotok cannot give its ids; use transformers for it"
        ),
        (_, Kind::TokenizerJson) => Ok(()),
        (Bert { .. } | Mpnet, Kind::WordList) if !needs_json => Ok(()),
        (_, Kind::WordList) => fail!(
            Vocabulary + Path,
            "the tokenizer class {class} is not supported without a tokenizer.json; load vocab.txt by its own path for BERT's rules"
        ),
        (Gpt2 | Qwen2 | Roberta | Deberta | Whisper, _) => Ok(()),
        _ if loader.options.pattern.is_some() || !byte_level::is_like_gpt2(definition) => Ok(()),
        _ => fail!(
            Vocabulary + Pattern,
            "the tokenizer class {class} is not supported without a tokenizer.json; give pattern"
        ),
    }
}

fn add_tokens(
    config: &mut Config,
    class: Option<Class>,
    kind: Kind,
    definition: &mut Definition,
) -> Result<()> {
    // The merges' reader had to guess, and a class knows.
    match class.filter(|_| kind == Kind::Merges) {
        Some(Class { roles: [], .. }) => {
            definition.added.retain(|token| USUAL_SPECIALS.contains(&token.content.as_str()));
        }
        Some(_) => definition.added.clear(),
        None => {}
    }
    let is_fast = matches!(kind, Kind::TokenizerJson | Kind::WordList);
    let class = class.unwrap_or(GENERIC);
    // Only DeBERTa's slow class, which reads the merges, has its mask strip.
    let mask_strips = class.mask_strips || class.rules == Rules::Deberta && !is_fast;
    let is_wanted = |role: &&(Role, &str)| is_fast || definition.vocab.id(role.1).is_some();
    let has_own_flags = Role::ALL.map(|(role, key)| {
        let sets_flags = class.rules == Rules::Qwen2 || role == Role::Mask && mask_strips;
        sets_flags && !config.settings.0.contains_key(key)
    });
    config.name_by_default(class.roles.iter().filter(is_wanted), mask_strips);
    config
        .add_tokens(definition, if is_fast { Numbering::InOrder } else { Numbering::AsListed })?;
    // A class's own flags override those of the vocabulary's file. A token's first role decides.
    for token in &mut definition.added {
        let role = definition.roles.iter().position(|&id| id == Some(token.id));
        if let Some(role) = role.filter(|&role| has_own_flags[role]) {
            let lstrip = role == Role::Mask as usize;
            *token = AddedToken { lstrip, ..AddedToken::special(&token.content, token.id) };
        }
    }
    Ok(())
}

/// transformers saves the last call's truncation and padding, and takes only defaults from them.
fn keep_defaults_only(class: Class, rows: &mut RowOptions) {
    let RowOptions { pad_id, pads_left, truncates_left, has_types, .. } = *rows;
    let pads_left = if pad_id.is_some() { pads_left } else { class.pads_left };
    *rows = RowOptions { pad_id, pads_left, truncates_left, has_types, ..RowOptions::default() };
}

fn needed(name: &str, vocab: &Vocab) -> Result<u32> {
    let Some(id) = vocab.id(name) else {
        fail!(Vocabulary, "this class of tokenizer needs the token {}", quoted(name))
    };
    Ok(id)
}

/// `is_bare` files have no template of their own.
fn set_template(
    rules: Option<Rules>,
    is_bare: bool,
    settings: &mut Fields,
    definition: &mut Definition,
) -> Result<()> {
    let Definition { vocab, roles, template, trims, row_options, .. } = definition;
    let id = |role: Role| match roles[role as usize] {
        Some(id) => Ok(id),
        None => fail!(Vocabulary, "this class of tokenizer needs a {}", role.key()),
    };
    let is_whisper = rules == Some(Rules::Whisper);
    if is_whisper || rules.is_none() && vocab.id(whisper::START).is_some() {
        let (prefixed, is_asked_for) = whisper::template(settings, vocab)?;
        if is_asked_for || is_bare && is_whisper {
            *template = prefixed;
        }
    }
    let mut marker =
        |key, default, role| settings.flag(key, default)?.then(|| id(role)).transpose();
    match rules.unwrap_or(Rules::None) {
        Rules::Bert { .. } if is_bare => *template = Template::bert(id(Role::Cls)?, id(Role::Sep)?),
        Rules::Mpnet | Rules::Roberta if is_bare => {
            *template = Template::roberta(id(Role::Cls)?, id(Role::Sep)?);
        }
        Rules::Deberta if is_bare => {
            *template = Template::bert(needed("[CLS]", vocab)?, needed("[SEP]", vocab)?);
            row_options.has_types = true;
        }
        Rules::Qwen2 if is_bare => *template = Template::default(),
        Rules::Gpt2 => {
            let start = marker("add_bos_token", false, Role::Bos)?;
            if is_bare {
                *template = start.map(|id| Template::around(&[id], &[id], &[])).unwrap_or_default();
            }
        }
        rules @ (Rules::Markers { .. } | Rules::Llama | Rules::Cohere) => {
            let start =
                marker("add_bos_token", rules != Rules::Markers { adds_bos: false }, Role::Bos)?;
            *template = Template::around_each(start, marker("add_eos_token", false, Role::Eos)?);
            trims.clear();
        }
        Rules::Language { default, is_first } => {
            let sides = [("source", "src_lang"), ("target", "tgt_lang")];
            let key = settings.choice("side", &sides)?.unwrap_or("src_lang");
            let [source, target] = sides.map(|side| settings.take::<String>(side.1));
            let language =
                if key == "src_lang" { source?.or(Some(default.into())) } else { target? };
            let Some(language) = language.as_deref().and_then(|name| vocab.id(name)) else {
                fail!(Input, "{key} must be one of the model's languages, such as {default}")
            };
            *template = match is_first && !settings.flag("legacy_behaviour", false)? {
                true => Template::around(&[language], &[], &[id(Role::Eos)?]),
                false => Template::around(&[], &[], &[id(Role::Eos)?, language]),
            };
        }
        _ => {}
    }
    Ok(())
}

fn set_normalizer(
    rules: Option<Rules>,
    is_bare: bool,
    settings: &mut Fields,
    definition: &mut Definition,
) -> Result<()> {
    if rules == Some(Rules::Qwen2) && is_bare && byte_level::is_like_gpt2(definition) {
        definition.normalizers = vec![Normalizer::NFC];
        byte_level::set_pattern(definition, QWEN2)?;
    }
    let [Normalizer::Bert(bert)] = &mut definition.normalizers[..] else { return Ok(()) };
    match rules {
        // Without a class there are no defaults, only the caller's options.
        None => {}
        Some(Rules::Bert { .. } | Rules::Mpnet) => {
            (bert.lowercase, bert.strip_accents) = (true, None);
            bert.handle_chinese_chars |= rules == Some(Rules::Bert { sets_chinese: true });
        }
        Some(_) => return Ok(()),
    }
    bert.lowercase = settings.flag("do_lower_case", bert.lowercase)?;
    bert.strip_accents = settings.take("strip_accents")?.or(bert.strip_accents);
    let chinese = settings.flag("tokenize_chinese_chars", bert.handle_chinese_chars)?;
    if is_bare || matches!(rules, None | Some(Rules::Bert { sets_chinese: true })) {
        bert.handle_chinese_chars = chinese;
    }
    Ok(())
}

fn set_prefix_space(
    rules: Option<Rules>,
    is_sequence: bool,
    settings: &mut Fields,
    definition: &mut Definition,
) -> Result<()> {
    const KEY: &str = "add_prefix_space";
    let is_null = settings.0.get(KEY).is_some_and(Value::is_null);
    let setting = settings.take(KEY)?;
    let Some(rules) = rules else {
        if let Some(on) = setting.filter(|&on| !prefix_space::as_asked(on, definition)) {
            // It is left over, which is an error if the caller gave it.
            settings.0.insert(KEY.into(), on.into());
        }
        return Ok(());
    };
    let has_legacy = matches!(rules, Rules::Llama | Rules::T5);
    let is_legacy = !has_legacy || settings.flag("legacy", true)?;
    let setting = setting.or((!is_null && !has_legacy).then_some(false));
    prefix_space::as_in_class(rules, setting, is_legacy, is_sequence, definition);
    if rules == Rules::Roberta
        && matches!(definition.pre_tokenizers[..], [PreTokenizer::ByteLevel { .. }])
    {
        let trims = settings.flag("trim_offsets", true)?;
        definition.trims = Vec::from_iter(trims.then_some(setting == Some(true)));
    }
    Ok(())
}
