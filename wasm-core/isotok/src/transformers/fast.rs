//! What a fast class does on top of a `tokenizer.json`, merges or a `vocab.txt`, by its `Rules`.

use super::classes::{Class, GENERIC, Rules};
use super::settings::{Setting, Settings};
use super::tokens::ConfigTokens;
use super::{Config, MainFile, mistral, prefix_space, whisper};
use crate::base::error::{Result, fail, quoted};
use crate::definition::added::AddedToken;
use crate::definition::patterns::QWEN2;
use crate::definition::roles::{self, Role, SURELY_SPECIAL};
use crate::definition::rows::RowOptions;
use crate::definition::stages::{Normalizer, PreTokenizer};
use crate::definition::template::Template;
use crate::definition::vocab::Vocab;
use crate::definition::{Definition, byte_level};
use crate::formats::file::FileKind;

pub fn apply(definition: &mut Definition, config: &mut Config, file: MainFile) -> Result<()> {
    mend_published_files(definition, config)?;
    let (kind, settings) = (file.kind, &mut config.settings);
    let named = config.class_name.as_deref().filter(|_| !kind.is_complete());
    let of_word_list = if roles::starts_like_roberta(&definition.vocab) { "mpnet" } else { "bert" };
    let class = named.or((kind == FileKind::WordList).then_some(of_word_list)).map(Class::named);
    named.into_iter().try_for_each(|name| check(name, file, definition))?;
    add_tokens(&mut config.tokens, class, kind, definition)?;
    if class.is_some_and(|class| class.rules == Rules::Kimi) && kind == FileKind::Tiktoken {
        reserve_like_kimi(definition)?;
    }
    if config.exists && !kind.is_complete() {
        keep_defaults_only(class.unwrap_or(&GENERIC), &mut definition.row_options);
    }
    definition.row_options.has_types &= class.is_none_or(|class| class.has_types);

    // transformers 5 saves the stages as its class made them, and not all that it made them from.
    let is_final =
        kind == FileKind::TokenizerJson && settings.backend.is_present() || kind.is_complete();
    if is_final {
        let Settings { add_prefix_space, add_bos_token, add_eos_token, .. } = settings;
        let Settings { do_lower_case, strip_accents, tokenize_chinese_chars, .. } = settings;
        let of_text = [add_prefix_space, do_lower_case, strip_accents, tokenize_chinese_chars];
        of_text
            .into_iter()
            .chain([add_bos_token, add_eos_token])
            .for_each(Setting::ignore_in_files);
    }
    let rules = class.filter(|_| !is_final).map(|class| class.rules);
    if is_final && settings.src_lang.unused()?.or(settings.side.unused()?).is_some() {
        set_template(class.map(|class| class.rules), false, settings, definition)?;
    }
    let is_bare = kind != FileKind::TokenizerJson && !kind.is_complete();
    set_template(rules, is_bare, settings, definition)?;
    set_normalizer(rules, is_bare, settings, definition)?;
    set_prefix_space(rules, file, settings, definition)?;
    // The slow classes that read a vocab.txt clean up by default. Byte-level text stays whole.
    let by_default = definition.cleans_up || config.exists && kind == FileKind::WordList;
    let cleans_up = settings.clean_up_tokenization_spaces.or(by_default)?;
    definition.cleans_up = cleans_up && !byte_level::spells_bytes(&definition.pre_tokenizers);
    settings.apply_to_rows(definition)
}

/// Where a model's `tokenizer.json` is not what it was trained with. Only options count here, since
/// `load/guess.rs` makes options of the configuration's keys.
fn mend_published_files(definition: &mut Definition, config: &Config) -> Result<()> {
    config.settings.fix_mistral_regex.try_use(|on| {
        let can_fix = mistral::can_fix(config, definition);
        if on && can_fix {
            mistral::fix(definition);
        }
        can_fix
    })?;
    if config.is_siglip2() {
        config.settings.do_lower_case.try_use(|on| {
            definition.normalizers.retain(|stage| *stage != Normalizer::Lowercase);
            definition.normalizers.splice(..0, on.then_some(Normalizer::Lowercase));
            true
        })?;
    }
    Ok(())
}

/// Kimi's class makes a marker of each of the 256 ids after the ranks, named or not.
fn reserve_like_kimi(definition: &mut Definition) -> Result<()> {
    let first = definition.vocab.model_tokens().count() as u32;
    for id in first..first + 256 {
        if definition.vocab.name(id).is_none() {
            definition
                .add_token_at(AddedToken::special(&format!("<|reserved_token_{id}|>"), id))?;
        }
    }
    Ok(())
}

/// Refuses a class whose ids the files do not decide.
fn check(name: &str, file: MainFile, definition: &Definition) -> Result<()> {
    use Rules::*;
    let (&Class { rules, needs_json, .. }, class) = (Class::named(name), quoted(name));
    match (rules, file.kind) {
        (Needs(package), _) => fail!(
            Vocabulary,
            "the tokenizer class {class} splits words with the Python package {package}, so isotok cannot give its ids; use transformers for it"
        ),
        (_, FileKind::TokenizerJson) => Ok(()),
        (Bert { .. } | Mpnet, FileKind::WordList) if !needs_json => Ok(()),
        (_, FileKind::WordList) => fail!(
            Vocabulary + Path,
            "the tokenizer class {class} is not supported without a tokenizer.json; load vocab.txt by its own path for BERT's rules"
        ),
        (Gpt2 | Qwen2 | Roberta | Deberta | Whisper, _) | (Kimi, FileKind::Tiktoken) => Ok(()),
        _ if file.has_pattern || !definition.is_like_gpt2() => Ok(()),
        _ => fail!(
            Vocabulary + Pattern,
            "the tokenizer class {class} is not supported without a tokenizer.json; give pattern"
        ),
    }
}

fn add_tokens(
    tokens: &mut ConfigTokens,
    class: Option<&Class>,
    kind: FileKind,
    definition: &mut Definition,
) -> Result<()> {
    // The reader of merges had to guess which tokens are special, and a class knows.
    if let Some(class) = class.filter(|_| kind == FileKind::Merges) {
        let names_none = class.roles == GENERIC.roles;
        definition.added.retain(|token| names_none && SURELY_SPECIAL.contains(&&*token.content));
    }
    let is_fast = matches!(kind, FileKind::TokenizerJson | FileKind::WordList);
    let class = class.unwrap_or(&GENERIC);
    // Only DeBERTa's slow class, which reads the merges, has its mask strip.
    let mask_strips = class.mask_strips || class.rules == Rules::Deberta && !is_fast;
    // A role that the vocabulary's file has given outranks the class's own token.
    let is_open = |role: Role| definition.roles[role as usize].is_none();
    let has_own_flags = Role::ALL.map(|(role, _)| {
        (class.rules == Rules::Qwen2 || role == Role::Mask && mask_strips)
            && !tokens.names(role)
            && is_open(role)
    });
    tokens.name_by_default(class, mask_strips, |role, name| {
        is_open(role) && (is_fast || definition.vocab.id(name).is_some())
    });
    tokens.add_to(definition, kind)?;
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
fn keep_defaults_only(class: &Class, rows: &mut RowOptions) {
    let RowOptions { pad_id, pads_left, truncates_left, has_types, .. } = *rows;
    let pads_left = if pad_id.is_some() { pads_left } else { class.pads_left };
    *rows = RowOptions { pad_id, pads_left, truncates_left, has_types, ..RowOptions::default() };
}

pub fn needed(name: &str, vocab: &Vocab) -> Result<u32> {
    let Some(id) = vocab.id(name) else {
        fail!(Vocabulary, "this class of tokenizer needs the token {}", quoted(name))
    };
    Ok(id)
}

/// `is_bare` says that the file has no stages of its own, as merges and a `vocab.txt` have none.
fn set_template(
    rules: Option<Rules>,
    is_bare: bool,
    settings: &Settings,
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
    let marker =
        |setting: &Setting<bool>, default, role| setting.or(default)?.then(|| id(role)).transpose();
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
        Rules::Gpt2 if is_bare => {
            let start = marker(&settings.add_bos_token, false, Role::Bos)?;
            *template = start.map(|id| Template::around(&[id], &[id], &[])).unwrap_or_default();
        }
        rules @ (Rules::Markers { .. } | Rules::Llama | Rules::Cohere) => {
            let start = marker(
                &settings.add_bos_token,
                rules != Rules::Markers { adds_bos: false },
                Role::Bos,
            )?;
            *template =
                Template::around_each(start, marker(&settings.add_eos_token, false, Role::Eos)?);
            trims.clear();
        }
        Rules::Language { default, is_first } => {
            let (language, key) = settings.own_language()?;
            let language = language.get()?.or((!settings.is_target()?).then(|| default.into()));
            let Some(language) = language.as_deref().and_then(|name| vocab.id(name)) else {
                fail!(Input, "{key} must be one of the model's languages, such as {default}")
            };
            *template = match is_first && !settings.legacy_behaviour.or(false)? {
                true => Template::around(&[language], &[], &[id(Role::Eos)?]),
                false => Template::around(&[], &[], &[id(Role::Eos)?, language]),
            };
        }
        Rules::Seamless => {
            let ((language, key), is_target) = (settings.own_language()?, settings.is_target()?);
            let code = language.or(if is_target { "fra" } else { "eng" }.into())?;
            let Some(language) = vocab.id(&format!("__{}__", code.trim_matches('_'))) else {
                fail!(Input, "{key} must be one of the model's languages, such as eng")
            };
            let end = id(Role::Eos)?;
            *template = Template::around(&[end, language][usize::from(!is_target)..], &[], &[end]);
        }
        _ => {}
    }
    Ok(())
}

fn set_normalizer(
    rules: Option<Rules>,
    is_bare: bool,
    settings: &Settings,
    definition: &mut Definition,
) -> Result<()> {
    if rules == Some(Rules::Qwen2) && is_bare && definition.is_like_gpt2() {
        definition.normalizers = vec![Normalizer::NFC];
        definition.set_pattern(QWEN2)?;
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
    bert.lowercase = settings.do_lower_case.or(bert.lowercase)?;
    bert.strip_accents = settings.strip_accents.get()?.or(bert.strip_accents);
    if is_bare || matches!(rules, None | Some(Rules::Bert { sets_chinese: true })) {
        bert.handle_chinese_chars = settings.tokenize_chinese_chars.or(bert.handle_chinese_chars)?;
    }
    Ok(())
}

fn set_prefix_space(
    rules: Option<Rules>,
    file: MainFile,
    settings: &Settings,
    definition: &mut Definition,
) -> Result<()> {
    use Rules::*;
    let given = settings.add_prefix_space.peek()?;
    let needs_prefix = match rules {
        Some(rules) => matches!(rules, Gpt2 | Roberta | Deberta | Whisper | Bloom | Cohere),
        _ => file.kind == FileKind::Merges && definition.is_like_gpt2(),
    };
    definition.row_options.glues_words = needs_prefix && given != Some(true);
    let Some(rules) = rules else {
        if given.is_some_and(|on| prefix_space::as_asked(on, definition)) {
            settings.add_prefix_space.mark_used();
        }
        return Ok(());
    };
    let has_legacy = matches!(rules, Llama | T5);
    let is_legacy = !has_legacy || settings.legacy.peek()?.unwrap_or(true);
    let setting = given.or((!settings.add_prefix_space.is_null() && !has_legacy).then_some(false));
    let is_sequence = file.has_pre_tokenizer_sequence;
    if setting
        .is_some_and(|on| prefix_space::as_in_class(rules, on, is_legacy, is_sequence, definition))
    {
        settings.add_prefix_space.mark_used();
        if has_legacy && !definition.is_like_gpt2() {
            settings.legacy.mark_used();
        }
    }
    if rules == Roberta && matches!(definition.pre_tokenizers[..], [PreTokenizer::ByteLevel { .. }])
    {
        let trims = settings.trim_offsets.or(true)?;
        definition.trims = Vec::from_iter(trims.then_some(setting == Some(true)));
    }
    Ok(())
}
