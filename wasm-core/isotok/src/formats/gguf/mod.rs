//! GGUF, the file in which llama.cpp keeps a whole model. Its ids are those of llama.cpp 9222.

mod bpe;
mod metadata;
mod pre;
mod scored;
mod tokens;

pub use metadata::MAGIC;

use isotok_shared::protocol::{TEMPLATE_FILE, TEMPLATE_FOLDER};
use metadata::{Flaw, Metadata};
use pre::{PLAIN, Pre, Spelling};
use tokens::{TokenType, Tokens};

use super::Budget;
use super::file::File;
use crate::base::error::{Result, fail, quoted};
use crate::base::limits::Limits;
use crate::definition::Definition;
use crate::definition::added::AddedSearch;
use crate::definition::model::{Model, WordPiece};
use crate::definition::patterns::LLAMA3;
use crate::definition::roles::{Role, Roles};
use crate::definition::sentencepiece::SPACE;
use crate::definition::stages::{Decoder, Metaspace, Normalizer, PreTokenizer, PrependScheme};
use crate::definition::template::Template;
use crate::definition::vocab::Vocab;

/// The bytes of all chat templates together. The longest published one has 17,000.
const LARGEST_TEMPLATES: usize = 4 << 20;
const MOST_TEMPLATES: usize = 256;

#[derive(Clone, Copy, PartialEq)]
enum ModelType {
    Bpe,
    Llama,
    Bert,
    T5,
}

/// How much of a file is its metadata, as far as its start tells.
pub enum Extent {
    Exactly(usize),
    AtLeast(u64),
}

pub fn extent(name: &str, start: &[u8], limits: &Limits) -> Result<Extent> {
    match Metadata::scan(start, limits) {
        Ok(metadata) => Ok(Extent::Exactly(metadata.len)),
        Err(Flaw::Unfinished(needed)) => Ok(Extent::AtLeast(needed)),
        Err(Flaw::Broken(error)) => Err(error.at(place(name))),
    }
}

/// What errors call the file, which may have any name.
fn place(name: &str) -> String {
    format!("the GGUF file {name}")
}

/// `pattern` is the caller's, which `load` puts in place of the file's afterwards.
pub fn read(file: &File, pattern: Option<&str>, budget: &mut Budget) -> Result<Definition> {
    let mut read = || match Metadata::scan(&file.bytes, &budget.limits) {
        Ok(metadata) => define(&metadata, pattern, budget),
        Err(Flaw::Broken(error)) => Err(error),
        Err(Flaw::Unfinished(needed)) => fail!(
            Vocabulary,
            "it is cut off or damaged: it ends after {} bytes, and its metadata needs at least {needed}; download it again",
            file.bytes.len()
        ),
    };
    read().map_err(|error| error.at(place(&file.name)))
}

fn define(metadata: &Metadata, pattern: Option<&str>, budget: &mut Budget) -> Result<Definition> {
    let (model, pre) = model_of(metadata, pattern)?;
    let tokens = Tokens::read(metadata, pre.spelling, budget)?;
    let (roles, (added, stop_ids)) = (roles(metadata, model, &tokens)?, tokens.markers(metadata)?);
    let template = template(metadata, model, pre, &roles)?;
    let unknown = roles[Role::Unk as usize];
    let mut definition = match model {
        ModelType::Bpe => bpe::define(metadata, tokens.vocab, pre, &mut budget.work)?,
        ModelType::Llama => scored::bpe(metadata, tokens, unknown)?,
        ModelType::T5 => scored::unigram(metadata, tokens, unknown)?,
        ModelType::Bert => word_piece(tokens.vocab, unknown)?,
    };
    let architecture = metadata.text("general.architecture")?.unwrap_or_default();
    let length = metadata.integer(&format!("{architecture}.context_length"))?;
    let rows = &mut definition.row_options;
    rows.max_length = length.and_then(|it| it.try_into().ok()).filter(|&it| it > 0);
    rows.has_types = metadata.integer("tokenizer.ggml.token_type_count")? > Some(1);
    rows.pad_id = roles[Role::Pad as usize];
    definition.provenance.format = "GGUF";
    let (added_search, chat_templates) = (AddedSearch::LikeLlamaCpp, chat_templates(metadata)?);
    let stop_ids = Ok(stop_ids);
    Ok(Definition { added, added_search, template, roles, stop_ids, chat_templates, ..definition })
}

fn model_of(metadata: &Metadata, pattern: Option<&str>) -> Result<(ModelType, Pre)> {
    let unsplit = Pre { spelling: Spelling::Characters { whole_newlines: false }, ..PLAIN };
    let name = match metadata.text("tokenizer.ggml.model")? {
        Some("llama") => return Ok((ModelType::Llama, Pre { adds_bos: true, ..unsplit })),
        Some("bert") => return Ok((ModelType::Bert, unsplit)),
        Some("t5") => return Ok((ModelType::T5, unsplit)),
        Some("gemma4") => Some("gemma4"),
        Some("gpt2") => metadata.text("tokenizer.ggml.pre")?,
        None | Some("none" | "no_vocab") => {
            let cause = match metadata.text("general.architecture")? {
                _ if metadata.integer("split.no")? > Some(0) => {
                    "is a later part of a split model; load the first part"
                }
                Some("clip") => "is a projector; load the language model's file",
                _ => "may be an adapter; load the model's own file",
            };
            fail!(Vocabulary, "it holds no tokenizer, and {cause}")
        }
        Some(other) => fail!(
            Vocabulary,
            "the tokenizer model {} is not supported; gpt2, llama, bert, t5 and gemma4 are",
            quoted(other)
        ),
    };
    match (name.and_then(Pre::named), pattern) {
        (Some(pre), None) => Ok((ModelType::Bpe, pre)),
        (Some(pre), Some(_)) => Ok((ModelType::Bpe, Pre { patterns: PLAIN.patterns, ..pre })),
        (None, Some(regex)) => {
            Ok((ModelType::Bpe, Pre { ignore_merges: regex == LLAMA3, ..PLAIN }))
        }
        (None, None) => fail!(
            Vocabulary + Pattern,
            "it does not say how to split text, since tokenizer.ggml.pre is {}; give pattern as \"gpt2\", \"llama3\", \"qwen2\" or a regular expression",
            name.map_or("missing".into(), |name| format!("the unknown name {}", quoted(name)))
        ),
    }
}

/// Where a key is missing, llama.cpp has a usual id. Here that counts only if it is a marker's.
fn roles(metadata: &Metadata, model: ModelType, tokens: &Tokens) -> Result<Roles> {
    use Role::*;
    let usual: &[(Role, u32)] = match model {
        ModelType::Bpe => &[(Bos, 11), (Eos, 11)],
        ModelType::Llama => &[(Unk, 0), (Bos, 1), (Eos, 2)],
        ModelType::Bert => &[(Pad, 0), (Unk, 100), (Bos, 101), (Sep, 102), (Mask, 103)],
        ModelType::T5 => &[(Pad, 0), (Eos, 1), (Unk, 2)],
    };
    let is_marker = |id: u32| match tokens.types.get(id as usize) {
        Some(TokenType::Normal) => model != ModelType::Bpe,
        other => other.is_some(),
    };
    let mut roles = Roles::default();
    // The format spells "seperator" so.
    for (role, key) in [
        (Bos, "bos"),
        (Eos, "eos"),
        (Unk, "unknown"),
        (Sep, "seperator"),
        (Pad, "padding"),
        (Mask, "mask"),
    ] {
        let usual = usual.iter().find(|it| it.0 == role && is_marker(it.1)).map(|it| it.1);
        roles[role as usize] = tokens.id_of(key, metadata)?.or(usual);
    }
    roles[Cls as usize] = roles[Bos as usize].filter(|_| model == ModelType::Bert);
    Ok(roles)
}

fn template(metadata: &Metadata, model: ModelType, pre: Pre, roles: &Roles) -> Result<Template> {
    let id = |role: Role| match roles[role as usize] {
        Some(id) => Ok(id),
        None => fail!(Vocabulary, "it adds a {} to each text, but names none", role.key()),
    };
    if model == ModelType::Bert {
        return Ok(Template::bert(id(Role::Bos)?, id(Role::Sep)?));
    }
    // Some files of Gemma 4 wrongly turn its start marker off.
    let adds_bos = metadata.flag("tokenizer.ggml.add_bos_token", pre.adds_bos)?
        || pre.spelling == Spelling::Characters { whole_newlines: true };
    let adds_eos = metadata.flag("tokenizer.ggml.add_eos_token", model == ModelType::T5)?;
    let start = adds_bos.then(|| id(Role::Bos)).transpose()?;
    let end = adds_eos.then(|| id(Role::Eos)).transpose()?;
    let adds_sep = metadata.flag("tokenizer.ggml.add_sep_token", pre.adds_sep)?;
    Ok(match roles[Role::Sep as usize].filter(|_| adds_sep) {
        Some(sep) => {
            Template::around(start.as_slice(), &[end.as_slice(), &[sep]].concat(), end.as_slice())
        }
        None => Template::around_each(start, end),
    })
}

/// The file marks the tokens that start a word, as in "▁fox" and "es", and not those that go on.
fn word_piece(vocab: Vocab, unknown: Option<u32>) -> Result<Definition> {
    let Some(unknown) = unknown else { fail!(Vocabulary, "it names no unknown token") };
    let model = WordPiece { unknown, prefix: String::new(), most_characters: u32::MAX };
    let metaspace = Metaspace { replacement: SPACE, prepend: PrependScheme::Always, split: false };
    Ok(Definition {
        normalizers: vec![Normalizer::LlamaCppBert],
        pre_tokenizers: vec![PreTokenizer::WhitespaceSplit, PreTokenizer::Metaspace(metaspace)],
        decoders: vec![Decoder::Metaspace(metaspace)],
        cleans_up: true,
        ..Definition::new(vocab, Model::WordPiece(model))
    })
}

fn chat_templates(metadata: &Metadata) -> Result<Vec<(String, String)>> {
    const KEY: &str = "tokenizer.chat_template";
    let (mut templates, mut size) = (Vec::new(), 0);
    for suffix in metadata.keys_after(KEY) {
        let is_plain =
            |name: &str| name.bytes().all(|it| it.is_ascii_alphanumeric() || b"_-".contains(&it));
        let file = match suffix.strip_prefix('.') {
            _ if suffix.is_empty() => TEMPLATE_FILE.into(),
            Some(name) if is_plain(name) && name.len() <= 100 => {
                format!("{TEMPLATE_FOLDER}/{name}.jinja")
            }
            Some(name) => fail!(Vocabulary, "{} is no name for a chat template", quoted(name)),
            None => continue,
        };
        let text = metadata.text(&format!("{KEY}{suffix}"))?.unwrap_or_default();
        size += text.len();
        if size > LARGEST_TEMPLATES || templates.len() == MOST_TEMPLATES {
            fail!(
                Limit,
                "it has over {MOST_TEMPLATES} chat templates, or over {LARGEST_TEMPLATES} bytes of them"
            );
        }
        templates.push((file, text.into()));
    }
    Ok(templates)
}
