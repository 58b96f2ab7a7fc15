//! What `load` infers from a caller's files, such as that a `vocab.txt` with capitals is cased.
//!
//! It infers each thing once, and says it as an option, which the host keeps with the files. So a
//! pickle or a saved folder keeps its ids when a later release infers more, and a corpus's
//! fingerprint changes just when the ids do.

use serde::Serialize;
use serde_json::{Map, Value};

use super::{Opened, sides};
use crate::base::error::{Result, Within};
use crate::base::limits::Limits;
use crate::definition::Definition;
use crate::formats::file::{File, FileKind};
use crate::formats::{Budget, merges, tokenizer_json, word_list};
use crate::transformers::{self, MainFile, converter, mistral};

#[derive(Default, Serialize)]
pub struct Guesses {
    /// To be added to the options of `load`.
    pub options: Map<String, Value>,
    /// The name of a file that changes no id, and that the host is to forget.
    pub needless: Option<String>,
    pub warnings: Vec<&'static str>,
}

impl Guesses {
    /// `given` are the caller's options, which no guess overrides.
    pub fn about(opened: &Opened, given: &Map<String, Value>, budget: &mut Budget) -> Result<Self> {
        use FileKind::*;
        let (Opened { options, config, .. }, mut guesses) = (opened, Self::default());
        let mut guess = |name: &str, value: Value| {
            guesses.options.extend((!given.contains_key(name)).then(|| (name.into(), value)));
        };
        match &opened.files[..] {
            [(SentencePiece, _), (TokenizerJson, json)]
                if options.family.is_none() && is_model_stale(opened, json, budget)? =>
            {
                guess("prefer", "tokenizer.json".into());
            }
            [(TokenizerJson, _)] if config.is_siglip2() => guess("do_lower_case", true.into()),
            [(TokenizerJson, json)] if mistral::asks_for_fix(config) => {
                let (definition, _) = tokenizer_json::read(json, budget).within(&json.name)?;
                if mistral::can_fix(config, &definition) {
                    guess("fix_mistral_regex", true.into());
                }
            }
            [(WordList, file)] if !config.exists && !given.contains_key("do_lower_case") => {
                if is_common(file, &budget.limits, |token| token.contains(char::is_uppercase))? {
                    guess("do_lower_case", false.into());
                } else if is_common(file, &budget.limits, |token| {
                    !unicode_normalization::is_nfd(token)
                })? {
                    guess("strip_accents", false.into());
                }
            }
            [(Merges, file), (Vocab, vocab)] if options.has_vocab_beside => {
                let implied = merges::read(file, None, None, budget)?.vocab;
                let listed = merges::read(file, Some(vocab), None, budget)?.vocab;
                guesses.needless = implied.iter().eq(listed.iter()).then(|| vocab.name.clone());
            }
            _ => {}
        }
        Ok(guesses)
    }
}

/// Whether over 1% of a `vocab.txt`'s words have a trait. Markers such as `[CLS]` are no words.
fn is_common(file: &File, limits: &Limits, has_trait: fn(&str) -> bool) -> Result<bool> {
    // A file that is past a limit is refused later, and must cost little until then.
    let lines = word_list::lines(file.text()?).take(limits.entries as usize);
    let words = lines
        .filter(|line| !line.starts_with(['[', '<']) && line.len() as u64 <= limits.token_length);
    let (all, with_trait) =
        words.fold((0, 0), |(all, with), word| (all + 1, with + u64::from(has_trait(word))));
    Ok(100 * with_trait > all)
}

/// `save_pretrained` copies the old `.model` file, also after the tokenizer was edited or trained
/// anew. Then only the `tokenizer.json` holds the change.
fn is_model_stale(opened: &Opened, json: &File, budget: &mut Budget) -> Result<bool> {
    let mut config = opened.config_without_options()?;
    let Some(family) = config.slow_class()?.family else { return Ok(false) };
    if config.settings.backend.is_present() {
        return Ok(true);
    }
    let (fast, _) = tokenizer_json::read(json, budget).within(&json.name)?;
    let read_slow = || -> Result<Definition> {
        let mut slow = sides::read(&opened.files, &mut config, budget)?;
        transformers::apply(&mut slow, &mut config, MainFile::of(FileKind::SentencePiece))?;
        Ok(slow)
    };
    // A configuration that fits only the JSON is one more sign of such a change.
    Ok(!{ read_slow }().is_ok_and(|slow| converter::makes(&fast, &slow, family)))
}
