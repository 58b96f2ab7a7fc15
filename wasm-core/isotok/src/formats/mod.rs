//! Reads vocabulary files into a `Definition`. `choose` picks a folder's files by name, `file` tells
//! what each one is by its content, and each format has a module.

mod byte_level;
pub mod chat;
mod choose;
mod config;
mod encodings;
mod file;
mod merges;
mod new_tokens;
mod options;
mod sentencepiece;
#[cfg(test)]
pub mod tests;
mod tiktoken;
mod tokenizer_json;
mod tokens;

pub use choose::{KNOWN_NAMES, choose, lacking};
pub use options::{Options, read_pattern};

use crate::base::error::{Result, Within, fail};
use crate::base::limits::{Limits, Work};
use crate::base::seed::Seed;
use crate::definition::Definition;
use crate::definition::added::AddedToken;
use crate::definition::vocab::Vocab;
use config::Config;
use file::{File, Kind};

/// What every parser needs.
pub struct Loader {
    pub options: Options,
    pub limits: Limits,
    pub seed: Seed,
    pub work: Work,
}

impl Loader {
    fn new_vocab(&mut self, expected: usize) -> Vocab {
        Vocab::new(expected, self.limits, &mut self.seed)
    }

    pub fn read(&mut self, contents: &[&[u8]]) -> Result<Definition> {
        let (mut files, mut config) = (Vec::new(), Config::default());
        for (name, bytes) in
            self.options.names.iter().zip(contents).filter(|it| !chat::is_template(it.0))
        {
            let file = File::open(name, bytes, &self.limits).within(name)?;
            if Config::NAMES.contains(&name.as_str()) && contents.len() > 1 {
                config.read(&file).within(name)?;
            } else {
                files.push((file.kind().within(name)?, file));
            }
        }
        self.check_vocab_argument(&files)?;
        files.sort_by_key(|file| file.0);
        let mut definition = match &files[..] {
            [(Kind::SentencePiece, _), ..] => {
                sentencepiece::read(&files, std::mem::take(&mut config), self)?
            }
            [(Kind::Merges, merges)] => merges::read(merges, None, self)?,
            [(Kind::Merges, merges), (Kind::Vocab, vocab)] => {
                merges::read(merges, Some(vocab), self)?
            }
            [(Kind::Tiktoken, file)] => tiktoken::read(file, self)?,
            [(Kind::TokenizerJson, file)] => tokenizer_json::read(file, self).within(&file.name)?,
            [(Kind::Vocab, file)] => fail!(
                Vocabulary,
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
        let family_option = self.options.settings.0.keys().next().map(String::as_str);
        if files[0].0 != Kind::SentencePiece
            && let Some(option) = self.options.family.map(|_| "family").or(family_option)
        {
            fail!(Input, "{option} applies only to SentencePiece, and this is {}", files[0].0);
        }
        let is_bare = files[0].0 != Kind::TokenizerJson;
        config.apply(&mut definition, is_bare, self).within("the model's configuration")?;
        self.apply_options(&mut definition, files[0].0)?;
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
        self.options.special_tokens.sort_by_key(|token| token.1);
        for (name, id) in &self.options.special_tokens {
            tokens::add_at(definition, AddedToken::special(name, *id)).within("special_tokens")?;
        }
        let names: Vec<_> = self.options.special_tokens.iter().map(|token| &*token.0).collect();
        byte_level::leave_to_pattern(definition, &names);
        new_tokens::add(definition, &self.options.new_tokens)?;
        tokens::keep_last_of_each(&mut definition.added);
        let special = |names: &[&str]| {
            let is_named = |token: &&AddedToken| token.special && names.contains(&&*token.content);
            definition.added.iter().find(is_named).map(|token| token.id)
        };
        definition.row_options.pad_id =
            definition.row_options.pad_id.or(special(&["<pad>", "[PAD]"]));
        definition.start_marker = (definition.template.opening().or(definition.start_marker))
            .or(special(&["<|begin_of_text|>", "<s>", "<bos>"]));
        definition.end_marker = (definition.end_marker.or(definition.template.closing()))
            .or(special(&["<|endoftext|>", "<|end_of_text|>", "</s>", "<eos>"]));
        Ok(())
    }
}
