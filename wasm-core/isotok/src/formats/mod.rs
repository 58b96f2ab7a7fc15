//! Reads vocabulary files into a `Definition`. `choose` picks a folder's files by name, `file` tells
//! what each one is by its content, and each format has a module.

mod byte_level;
pub mod cached;
pub mod chat;
mod choose;
mod classes;
mod config;
mod embedder;
mod encodings;
mod file;
mod merges;
pub mod new_tokens;
mod options;
mod roles;
pub mod saved;
mod sentencepiece;
#[cfg(test)]
pub mod tests;
mod tiktoken;
mod tokenizer_json;
mod tokens;
mod word_list;

pub use choose::{absent, choose, is_known};
pub use options::{Options, read_pattern};

use crate::base::error::{Result, Within, fail};
use crate::base::limits::{Limits, Work};
use crate::base::seed::Seed;
use crate::base::sort::sort_by_key;
use crate::definition::Definition;
use crate::definition::added::AddedToken;
use crate::definition::vocab::Vocab;
use config::Config;
use file::{File, Kind};

const CONFIGURATION: &str = "the model's configuration";

/// What every parser needs.
pub struct Loader {
    pub options: Options,
    pub limits: Limits,
    pub seed: Seed,
    pub work: Work,
    /// transformers treats a `Sequence` of one pre-tokenizer in another way than that one alone.
    has_pre_tokenizer_sequence: bool,
}

impl Loader {
    pub fn new(options: Options, limits: Limits, seed: Seed) -> Self {
        let work = limits.work_for_loading();
        Self { options, limits, seed, work, has_pre_tokenizer_sequence: false }
    }

    fn new_vocab(&mut self, expected: usize) -> Vocab {
        Vocab::new(expected, self.limits, &mut self.seed)
    }

    pub fn read(&mut self, contents: &[&[u8]]) -> Result<Definition> {
        let (mut files, mut config) = (Vec::new(), Config::default());
        let mut embedder_length = None;
        for (name, bytes) in
            self.options.names.iter().zip(contents).filter(|it| !chat::is_template(it.0))
        {
            let file = File::open(name, bytes, &self.limits).within(name)?;
            if embedder::is_config(name) {
                let length = embedder::read_length(&file).within(name)?;
                embedder_length = embedder_length.into_iter().chain(length).min();
            } else if Config::NAMES.contains(&name.as_str()) && contents.len() > 1 {
                config.read(&file).within(name)?;
            } else {
                files.push((file.kind().within(name)?, file));
            }
        }
        self.check_vocab_argument(&files)?;
        config.finish_reading().within(CONFIGURATION)?;
        sort_by_key(&mut files, |file| file.0);
        if let [(Kind::SentencePiece, _), (Kind::TokenizerJson, _)] = files[..]
            && (self.options.prefers_json || !sentencepiece::has_family(&config, &self.options))
        {
            files.remove(0);
        }
        let options = &self.options.settings.0;
        config.settings.0.extend(options.iter().map(|(key, value)| (key.clone(), value.clone())));
        let mut definition = match &files[..] {
            [(Kind::SentencePiece, _), ..] => sentencepiece::read(&files, &mut config, self)?,
            [(Kind::Merges, merges)] => merges::read(merges, None, self)?,
            [(Kind::Merges, merges), (Kind::Vocab, vocab)] => {
                merges::read(merges, Some(vocab), self)?
            }
            [(Kind::Tiktoken, file)] => tiktoken::read(file, self)?,
            [(Kind::TokenizerJson, file)] => tokenizer_json::read(file, self).within(&file.name)?,
            [(Kind::WordList, file)] => word_list::read(file, &config, self).within(&file.name)?,
            [(Kind::Vocab, file)] => fail!(
                Vocabulary + Merges,
                "{}: this is a vocabulary JSON, which needs its merges; load the merges file, and give this one as vocab",
                file.name
            ),
            [] => fail!(Vocabulary, "none of the files is a vocabulary"),
            _ => {
                let each = files.iter().map(|(kind, file)| format!("{} is {kind}", file.name));
                fail!(
                    Vocabulary,
                    "{}; these do not make one tokenizer",
                    each.collect::<Vec<_>>().join(", and ")
                )
            }
        };
        let kind = files[0].0;
        if kind != Kind::SentencePiece {
            if self.options.family.is_some() {
                fail!(Input, "family applies only to SentencePiece, and this is {kind}");
            }
            classes::apply(&mut config, kind, &mut definition, self).within(CONFIGURATION)?;
            let mut options = self.options.settings.0.keys();
            if let Some(option) = options.find(|&key| config.settings.0.contains_key(key)) {
                fail!(Input, "{option} does not apply to this tokenizer, which is {kind}");
            }
        }
        self.apply_options(&mut definition, kind)?;
        definition.row_options.embedder_length = embedder_length;
        let has_class = config.class.is_some() || self.options.family.is_some();
        roles::fill_in(&mut definition, has_class);
        definition.source.file = files[0].1.name.clone();
        byte_level::describe(&mut definition);
        definition
            .template
            .validate(|id| definition.vocab.name(id).is_some())
            .within(&files[0].1.name)?;
        Ok(definition)
    }

    fn check_vocab_argument(&self, files: &[(Kind, File)]) -> Result<()> {
        match files {
            [(Kind::Vocab, first), (Kind::Merges, second)] if self.options.has_vocab => fail!(
                Vocabulary,
                "{} is a vocabulary JSON and {} holds merges; are the two arguments swapped?",
                first.name,
                second.name
            ),
            _ => Ok(()),
        }
    }

    fn apply_options(&mut self, definition: &mut Definition, kind: Kind) -> Result<()> {
        let Options { ref pattern, clean, num_merges, .. } = self.options;
        if num_merges.is_some() && kind != Kind::Merges {
            fail!(Input, "num_merges applies only to a merges file, and this is {kind}");
        }
        pattern.iter().try_for_each(|regex| byte_level::set_pattern(definition, regex))?;
        clean.into_iter().try_for_each(|mode| byte_level::set_clean_up(definition, mode))?;
        definition.cleans_up = self.options.clean_up.unwrap_or(definition.cleans_up);
        self.add_callers_tokens(definition)
    }

    /// Adds those of the options, the first time that it is called.
    fn add_callers_tokens(&mut self, definition: &mut Definition) -> Result<()> {
        let mut special_tokens = std::mem::take(&mut self.options.special_tokens);
        sort_by_key(&mut special_tokens, |token| token.1);
        for (name, id) in &special_tokens {
            tokens::add_at(definition, AddedToken::special(name, *id)).within("special_tokens")?;
        }
        byte_level::leave_to_pattern(definition, &special_tokens);
        new_tokens::add(definition, std::mem::take(&mut self.options.new_tokens))?;
        tokens::keep_last_of_each(&mut definition.added);
        Ok(())
    }
}
