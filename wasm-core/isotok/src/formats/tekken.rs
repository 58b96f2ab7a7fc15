//! Mistral's `tekken.json`: tiktoken's ranks, after a fixed number of special tokens.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::Deserialize;

use super::Budget;
use super::file::File;
use crate::base::alphabet;
use crate::base::error::{Result, Within, fail, quoted};
use crate::base::json::{self, Fields};
use crate::definition::Definition;
use crate::definition::added::AddedToken;
use crate::definition::model::{Bpe, Merges};
use crate::definition::roles::Role;
use crate::definition::template::Template;
use crate::definition::vocab::Vocab;

/// Each version, and whether a file of it may leave out its special tokens.
#[rustfmt::skip]
const VERSIONS: [(&str, bool); 7] = [
    ("v1", true), ("v2", true), ("v3", true), ("v7", true), ("v11", false), ("v13", false), ("v15", false),
];
const IMPLICIT_SPECIAL: &str = "<unk> <s> </s> [INST] [/INST] [AVAILABLE_TOOLS] [/AVAILABLE_TOOLS] \
    [TOOL_RESULTS] [/TOOL_RESULTS] [TOOL_CALLS] [IMG] <pad> [IMG_BREAK] [IMG_END] [PREFIX] [MIDDLE] \
    [SUFFIX] [SYSTEM_PROMPT] [/SYSTEM_PROMPT] [TOOL_CONTENT]";
const ROLES: [(Role, &str); 4] =
    [(Role::Bos, "<s>"), (Role::Eos, "</s>"), (Role::Unk, "<unk>"), (Role::Pad, "<pad>")];

#[derive(Deserialize)]
struct Entry<'a> {
    rank: u32,
    #[serde(borrow)]
    token_bytes: json::Str<'a>,
}

pub fn read(file: &File, budget: &mut Budget) -> Result<Definition> {
    let (mut config, mut ranks, mut listed) = (Fields::default(), "null", None);
    json::outline(file.text()?, &mut |key, value| {
        match key {
            "config" => config = Fields::parse(value, key)?,
            "vocab" => ranks = value,
            "special_tokens" if value != "null" => listed = Some(value),
            _ => json::check(value)?,
        }
        Ok(())
    })?;
    let Some(may_be_implicit) = config.choice("version", &VERSIONS)? else {
        fail!(Vocabulary, "its config has no version")
    };
    let size: u32 = config.need("default_vocab_size")?;
    let special_count: u32 = config.need("default_num_special_tokens")?;
    budget.limits.check_entries(size as usize)?;
    if size < special_count.saturating_add(256) {
        fail!(Vocabulary, "default_vocab_size leaves no room for the special tokens and the bytes");
    }
    let mut vocab = budget.new_vocab(size as usize);
    read_ranks(ranks, special_count, size, &mut vocab).within("vocab")?;
    let names = match listed {
        Some(list) => read_special(list, special_count).within("special_tokens")?,
        None if may_be_implicit => IMPLICIT_SPECIAL.split(' ').map(String::from).collect(),
        None => fail!(Vocabulary, "it lacks special_tokens, which its version needs"),
    };
    if names.len() > special_count as usize {
        fail!(Vocabulary, "it has more special tokens than default_num_special_tokens");
    }
    let mut definition =
        Definition::gpt2(vocab, Bpe { merges: Merges::ByTokenId, ..Bpe::default() });
    for id in 0..special_count {
        let name = names.get(id as usize).cloned().unwrap_or_else(|| format!("<SPECIAL_{id}>"));
        if definition.vocab.id(&name).is_some_and(|other| other < special_count) {
            fail!(Vocabulary, "the special token {} is listed twice", quoted(&name));
        }
        definition.vocab_mut().add(&name, id)?;
        definition.add_token_at(AddedToken::special(&name, id))?;
    }
    for (role, name) in ROLES {
        definition.roles[role as usize] =
            definition.vocab.id(name).filter(|&id| id < special_count);
    }
    definition.row_options.pad_id = definition.roles[Role::Pad as usize];
    definition.template = Template::around_each(definition.roles[Role::Bos as usize], None);
    definition.provenance.format = "tekken.json";
    definition.set_pattern(&config.need::<String>("pattern")?).map(|()| definition)
}

/// The ranks get the ids from `first` up to `end`. The file lists more, which do not count.
fn read_ranks(json: &str, first: u32, end: u32, vocab: &mut Vocab) -> Result<()> {
    let mut next_rank = 0;
    json::typed_items(json, |entry: Option<Entry>| {
        let (rank, id) = (next_rank, first + next_rank);
        next_rank += 1;
        let Some(entry) = entry else {
            fail!(Vocabulary, "entry {rank} lacks its rank or token_bytes")
        };
        let bytes = match STANDARD.decode(&*entry.token_bytes.0) {
            _ if id >= end => return Ok(()),
            _ if entry.rank != rank => {
                fail!(Vocabulary, "entry {rank} has the rank {}", entry.rank)
            }
            Ok(bytes) if rank >= 256 || bytes == [rank as u8] => bytes,
            Ok(_) => fail!(Vocabulary, "entry {rank} must be that byte"),
            Err(_) => fail!(Vocabulary, "the token_bytes of entry {rank} are not base64"),
        };
        let name: String = bytes.into_iter().map(alphabet::letter).collect();
        vocab.insert(&name, id)?;
        if vocab.name_count() <= rank {
            fail!(Vocabulary, "{} is listed twice", quoted(&name));
        }
        Ok(())
    })?;
    if first + next_rank < end {
        fail!(
            Vocabulary,
            "it has {next_rank} entries, but default_vocab_size needs {}",
            end - first
        );
    }
    Ok(())
}

/// It stops after one more than `most`.
fn read_special(json: &str, most: u32) -> Result<Vec<String>> {
    let mut names = Vec::new();
    json::items(json, |token| {
        if names.len() <= most as usize {
            let mut fields = Fields::parse(token, "a token")?;
            if fields.need::<u32>("rank")? as usize != names.len() {
                fail!(Vocabulary, "entry {} has another rank", names.len());
            }
            names.push(fields.need("token_str")?);
        }
        Ok(())
    })?;
    Ok(names)
}
