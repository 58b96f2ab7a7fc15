//! From a caller's files and options to a `Definition`: which of the files count, and in what order
//! the format, transformers' class and the options apply.

pub mod cached;
pub mod chat;
pub mod choose;
pub mod embedder;
mod guess;
pub mod new_tokens;
mod options;
pub mod packed;
pub mod record;
mod sides;
mod source;
pub mod start;
mod stop_ids;
#[cfg(test)]
pub mod tests;

pub use guess::Guesses;
pub use options::{Options, read_pattern};
pub use source::Source;

use isotok_shared::protocol::GENERATION_CONFIG;

use crate::base::error::{Result, Within, fail, printable};
use crate::base::limits::Limits;
use crate::base::sort::sort_by_key;
use crate::definition::Definition;
use crate::definition::added::AddedToken;
use crate::definition::patterns::KIMI;
use crate::definition::roles::Role;
use crate::formats::encodings::TiktokenEncoding;
use crate::formats::file::{File, FileKind};
use crate::formats::{self, Budget, gguf, merges, tekken, tiktoken, tokenizer_json, word_list};
use crate::transformers::{self, Config, MainFile, Rules, characters, mistral};

/// A source whose files are unpacked and told apart.
pub struct Opened<'a> {
    pub options: Options,
    pub config: Config,
    /// The vocabulary's files that are read, the main one first. There is at least one.
    pub files: Vec<(FileKind, File<'a>)>,
    /// A SentencePiece model that lies beside the `tokenizer.json` that is read in its place.
    pub unread: Option<File<'a>>,
    /// The files that `config` was read from.
    pub configs: Vec<File<'a>>,
    embedder_length: Option<u32>,
    source: &'a Source<'a>,
}

pub struct Loaded {
    pub definition: Definition,
    /// The option `general_loop` is off.
    pub is_tuned: bool,
    pub guesses: Guesses,
}

pub fn load(mut source: Source, budget: &mut Budget) -> Result<Loaded> {
    let (limits, mut guesses) = (budget.limits, Guesses::default());
    let opened = Opened::new(&source, &limits)?;
    if source.has_new_files {
        guesses = Guesses::about(&opened, &source.options, budget)?;
    }
    if guesses.options.is_empty() && guesses.needless.is_none() {
        return opened.define(guesses, budget);
    }
    source.options.extend(guesses.options.clone());
    source.files.retain(|file| guesses.needless.as_ref() != Some(&shown(&file.0)));
    Opened::new(&source, &limits)?.define(guesses, budget)
}

/// Whether a file has settings of the model that decide no id. `save` never writes or moves it.
pub fn is_models_own(name: &str) -> bool {
    embedder::is_config(name) || name == GENERATION_CONFIG
}

/// A file's name as errors show it, and as `Opened` knows it.
pub fn shown(name: &str) -> String {
    printable(name, 200)
}

impl<'a> Opened<'a> {
    pub fn new(source: &'a Source, limits: &Limits) -> Result<Self> {
        let options = source.load_options()?;
        let (mut files, mut configs, mut embedder_length) = (Vec::new(), Vec::new(), None);
        // Alone, a file with a configuration's name may still be a vocabulary.
        let is_config = |file: &File| {
            Config::NAMES.contains(&&*file.name) && (source.files.len() > 1 || file.kind().is_err())
        };
        let is_read_later = |name: &str| chat::is_template(name) || name == GENERATION_CONFIG;
        for (name, bytes) in source.files.iter().filter(|file| !is_read_later(&file.0)) {
            let name = &shown(name);
            let file = File::open(name, bytes, limits).within(name)?;
            if embedder::is_config(name) {
                let length = embedder::read_length(&file).within(name)?;
                embedder_length = embedder_length.into_iter().chain(length).min();
            } else if is_config(&file) {
                configs.push(file);
            } else {
                files.push((file.kind().within(name)?, file));
            }
        }
        let mut config = Config::read(&configs, &options.settings)?;
        match &files[..] {
            [] if config.class().rules == Rules::Bytes => {
                files.push((
                    FileKind::Bytes,
                    File { name: "its class".into(), bytes: [].as_slice().into() },
                ));
            }
            [] if configs.len() == 1 && source.files.len() == 1 => fail!(
                Vocabulary + Folder,
                "found no tokenizer, only a model's configuration; load its folder, with a tokenizer.json or another vocabulary in it"
            ),
            [] => return Err(choose::no_vocabulary()),
            [(FileKind::Vocab, first), (FileKind::Merges, second)] if options.has_vocab => fail!(
                Vocabulary,
                "{} is a vocabulary JSON and {} holds merges; are the two arguments swapped?",
                first.name,
                second.name
            ),
            _ => sort_by_key(&mut files, |file| file.0),
        }
        config.class_name = options.family.map(|family| family.class.into()).or(config.class_name);
        let has_both =
            matches!(files[..], [(FileKind::SentencePiece, _), (FileKind::TokenizerJson, _)]);
        let reads_json = has_both && (options.prefers_json || config.slow_class().is_err());
        let unread = reads_json.then(|| files.remove(0).1);
        Ok(Self { options, config, files, unread, configs, embedder_length, source })
    }

    fn config_without_options(&self) -> Result<Config> {
        Config::read(&self.configs, &Default::default())
    }

    fn define(mut self, mut guesses: Guesses, budget: &mut Budget) -> Result<Loaded> {
        let (mut definition, has_pre_tokenizer_sequence) = self.read_vocabulary(budget)?;
        let (options, (kind, file)) = (self.options, &self.files[0]);
        if options.family.is_some() && *kind != FileKind::SentencePiece {
            fail!(Input, "family applies only to SentencePiece, and this is {kind}");
        }
        let has_pattern = options.pattern.is_some();
        let main = MainFile { kind: *kind, has_pre_tokenizer_sequence, has_pattern };
        if *kind != FileKind::Packed {
            transformers::apply(&mut definition, &mut self.config, main)?;
        }
        let (source, config, is_tuned) = (self.source, &self.config, !options.general_loop);
        if config.settings.unused_option().is_some() && (source.has_new_options || options.insists)
        {
            transformers::insist_on_options(&mut definition, config, *kind)?;
            guesses.options.insert("insists".into(), true.into());
        }
        if source.has_new_files && !has_pattern && mistral::needs_warning(config, &definition) {
            guesses.warnings.push(mistral::WARNING);
        }
        apply_options(&mut definition, options, *kind)?;
        definition.add_new_tokens(&source.new_tokens)?;
        let rows = &mut definition.row_options;
        rows.embedder_length = self.embedder_length.or(rows.embedder_length);
        definition.stop_ids = stop_ids::read(source, &definition);
        if source.files.iter().any(|file| chat::is_template(&file.0)) {
            definition.chat_templates.clear();
        }
        definition.chat_templates.extend(packed::chat_files(source));
        definition.provenance.file = file.name.clone();
        definition
            .template
            .validate(|id| definition.vocab.name(id).is_some())
            .within(&file.name)?;
        Ok(Loaded { definition, is_tuned, guesses })
    }

    /// The files as their format has them, and `MainFile::has_pre_tokenizer_sequence`.
    fn read_vocabulary(&mut self, budget: &mut Budget) -> Result<(Definition, bool)> {
        use FileKind::*;
        let Options { num_merges, ref pattern, .. } = self.options;
        let rules = self.config.class().rules;
        let definition = match &self.files[..] {
            [(TokenizerJson, file)] => {
                return tokenizer_json::read(file, budget).within(&file.name);
            }
            [(SentencePiece, _), ..] => sides::read(&self.files, &mut self.config, budget)?,
            [(Merges, file)] => {
                let definition = merges::read(file, None, num_merges, budget)?;
                match TiktokenEncoding::named(&file.name) {
                    Some(encoding) => tiktoken::of_gpt2(&definition, &file.name, encoding)?,
                    None => definition,
                }
            }
            [(Packed, file)] => {
                let mut definition =
                    formats::packed::read(&file.bytes, budget).within(&file.name)?;
                if let Some(encoding) = TiktokenEncoding::named(&file.name) {
                    encoding.add_special_tokens(&mut definition).within(&file.name)?;
                }
                definition
            }
            [(Merges, file), (Vocab, vocab)] => {
                merges::read(file, Some(vocab), num_merges, budget)?
            }
            [(Tiktoken, file)] => {
                let of_class = (rules == Rules::Kimi).then_some(KIMI);
                tiktoken::read(file, pattern.as_deref().or(of_class), budget)?
            }
            [(Gguf, file)] => gguf::read(file, pattern.as_deref(), budget)?,
            [(Tekken, file)] => tekken::read(file, budget).within(&file.name)?,
            [(Bytes, _)] => characters::bytes(&self.config, budget)?,
            [(Vocab, file)] if rules == Rules::Letters => {
                characters::read_letters(file, &self.config, budget)?
            }
            [(WordList, file)] => {
                let unknown = self.config.tokens.content(Role::Unk).unwrap_or("[UNK]");
                word_list::read(file, unknown, budget).within(&file.name)?
            }
            [(Vocab, file)] => fail!(
                Vocabulary + Merges,
                "{}: this is a vocabulary JSON, which needs its merges; load the merges file, and give this one as vocab",
                file.name
            ),
            files => {
                let each = files.iter().map(|(kind, file)| format!("{} is {kind}", file.name));
                let all = Vec::from_iter(each).join(", and ");
                fail!(Vocabulary, "{all}; these do not make one tokenizer")
            }
        };
        Ok((definition, false))
    }
}

/// The options that transformers does not have.
fn apply_options(definition: &mut Definition, options: Options, kind: FileKind) -> Result<()> {
    let Options { pattern, clean, clean_up, num_merges, mut special_tokens, .. } = options;
    if num_merges.is_some() && kind != FileKind::Merges {
        fail!(Input, "num_merges applies only to a merges file, and this is {kind}");
    }
    pattern.iter().try_for_each(|regex| definition.set_pattern(regex))?;
    clean.into_iter().try_for_each(|mode| definition.set_clean_up(mode))?;
    definition.cleans_up = clean_up.unwrap_or(definition.cleans_up);
    sort_by_key(&mut special_tokens, |token| token.1);
    for (name, id) in &special_tokens {
        definition.add_token_at(AddedToken::special(name, *id)).within("special_tokens")?;
    }
    definition
        .leave_markers_to_pattern(|id| special_tokens.binary_search_by_key(&id, |it| it.1).is_ok());
    Ok(())
}
