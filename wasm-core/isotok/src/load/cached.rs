//! Decides whether the files that the hub's cache holds of a model are sure to give its ids.
//!
//! Libraries download single files, so a missing one may be one that the model lacks, or one that
//! nobody has asked for. Only a note of its absence, or a list of the model's files, tells which.

use isotok_shared::protocol::TEMPLATE_FILE;
use serde::Deserialize;

use super::choose::{choose, matches};
use super::is_models_own;
use crate::base::error::{Result, Within};
use crate::base::limits::Limits;
use crate::definition::sentencepiece::PieceIds;
use crate::formats::file::File;
use crate::transformers::{Config, Rules};

const TOKENIZER_JSON: &str = "tokenizer.json";
/// `choose` picks one of these together with a `tokenizer.json`, and then one of the two is read.
const MODELS: [&str; 3] = ["sentencepiece.bpe.model", "spiece.model", "spm.model"];

/// What the cache knows of one folder of a model, at one commit.
#[derive(Deserialize)]
pub struct Cached {
    present: Vec<String>,
    /// The files that the model is noted to lack.
    absent: Vec<String>,
    /// All the model's files, if huggingface_hub has kept their list.
    listed: Option<Vec<String>>,
    /// The name and the text of those of `CLASS_FILES` that are present.
    configs: Vec<(String, String)>,
    /// The caller wants the `tokenizer.json` where there is a SentencePiece model too.
    prefers_json: bool,
}

/// What the configuration says about the need for other files.
struct Needs {
    /// `tokenizer_config.json` names the class, so `config.json` need not.
    names_class: bool,
    /// It lists the added tokens, so the two older files for them are ignored.
    lists_tokens: bool,
    has_template: bool,
    /// A `vocab.json` goes with merges.
    has_merges: bool,
    /// The files that the class's SentencePiece family reads, or any model if there is no class.
    family_files: Vec<&'static str>,
    /// A SentencePiece model is read in place of a `tokenizer.json` beside it.
    reads_model: bool,
}

impl Cached {
    /// The missing files that may change the ids.
    pub fn lacking(&self, limits: &Limits) -> Result<Vec<String>> {
        let needs = self.needs(limits)?;
        let mut read = match &self.listed {
            Some(listed) => chosen(listed),
            None => self.read_if_they_exist(&needs),
        };
        read.retain(|name| !self.present.contains(name) && self.matters(name, &needs));
        Ok(read)
    }

    fn needs(&self, limits: &Limits) -> Result<Needs> {
        let files = self
            .configs
            .iter()
            .map(|(name, text)| File::open(name, text.as_bytes(), limits).within(name));
        let config = Config::read(&files.collect::<Result<Vec<_>>>()?, &Default::default())?;
        let has = |key| config.written.get(key).is_some_and(|value| !value.is_null());
        let [names_class, lists_tokens, has_template] =
            ["tokenizer_class", "added_tokens_decoder", "chat_template"].map(has);
        // Only the model's type tells SigLIP 2, which names Gemma's class, from Gemma.
        let may_be_siglip2 =
            has("do_lower_case") && config.class().family.is_some_and(|it| it.name == "gemma");
        let family = config.slow_class().ok().and_then(|class| class.family);
        let others: &[&str] = match family {
            Some(it) if it.has_two_models => &["target.spm", "vocab.json", "target_vocab.json"],
            Some(it) if it.ids == PieceIds::ByName => &["vocab.json"],
            None if config.class_name.is_none() => &MODELS,
            _ => &[],
        };
        Ok(Needs {
            names_class: names_class && !may_be_siglip2,
            has_merges: config.class().rules != Rules::Letters,
            lists_tokens,
            has_template,
            family_files: family
                .map(|it| it.file)
                .into_iter()
                .chain(others.iter().copied())
                .collect(),
            reads_model: !self.prefers_json && config.slow_class().is_ok(),
        })
    }

    /// Of the files that a model like this one tends to have, those that would be read. Names that
    /// its class has no use for are left out, since transformers notes nothing about them.
    fn read_if_they_exist(&self, needs: &Needs) -> Vec<String> {
        let has = |pattern| self.present.iter().any(|name| matches(pattern, name));
        let has_vocab = has("*vocab.json") || has("*encoder.json");
        let only_if = |is_likely: bool, name| Vec::from_iter(is_likely.then_some(name));
        let groups = [
            vec![TOKENIZER_JSON],
            only_if(has("*merges.txt") && !has_vocab, "vocab.json"),
            only_if(has("*vocab.bpe") && !has_vocab, "encoder.json"),
            only_if(needs.has_merges && has("vocab.json") && !has("*merges.txt"), "merges.txt"),
            needs.family_files.clone(),
            Config::NAMES.to_vec(),
            // Without a template in the configuration, a chat fails rather than use another.
            only_if(needs.has_template, TEMPLATE_FILE),
        ];
        let mut read = Vec::new();
        for group in groups {
            let unknown = (group.into_iter().map(String::from))
                .filter(|name| !self.present.contains(name) && !self.absent.contains(name));
            for name in chosen(&Vec::from_iter(self.present.iter().cloned().chain(unknown))) {
                if !read.contains(&name) {
                    read.push(name);
                }
            }
        }
        read
    }

    /// Whether a file that `choose` picks can change an id.
    fn matters(&self, name: &str, needs: &Needs) -> bool {
        let has = |name: &str| self.present.iter().any(|present| present == name);
        match name {
            "tokenizer_config.json" => true,
            "config.json" => !needs.names_class,
            "special_tokens_map.json" | "added_tokens.json" => !needs.lists_tokens,
            // The last resort for a template, which transformers' tokenizers never fetch.
            "chat_template.json" => false,
            _ if MODELS.contains(&name) => needs.reads_model || !has(TOKENIZER_JSON),
            _ => !Config::NAMES.contains(&name) && !is_models_own(name),
        }
    }
}

/// Empty if the files make no tokenizer, which `load` will then explain.
fn chosen(names: &[String]) -> Vec<String> {
    choose(names, true).unwrap_or_default().into_iter().map(|at| names[at].clone()).collect()
}
