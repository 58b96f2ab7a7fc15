//! What several formats share: maps from tokens to ids, merges by name, and added tokens.

use super::Budget;
use super::file::File;
use crate::base::error::{Result, Within, error, printable, quoted};
use crate::base::json::{self, Fields};
use crate::definition::added::AddedToken;
use crate::definition::model::Merge;
use crate::definition::vocab::Vocab;

/// An id past 32 bits becomes the largest, which the limit on entries then refuses.
pub fn parse_id(id: &str, token: &str) -> Result<u32> {
    let number = id.parse::<u64>().map_err(|_| {
        let (token, id) = (quoted(token), printable(id, 30));
        error!(Vocabulary, "the id of {token} is {id}, but ids are whole numbers from 0 on")
    })?;
    Ok(number.try_into().unwrap_or(u32::MAX))
}

pub fn read_vocab(json: &str, budget: &mut Budget) -> Result<Vocab> {
    let mut vocab = budget.new_vocab(json.len() / 15);
    json::entries(json, |token, id| vocab.insert(token, parse_id(id, token)?))?;
    Ok(vocab)
}

pub fn read_vocab_file(file: &File, budget: &mut Budget) -> Result<Vocab> {
    read_vocab(file.text()?, budget).within(&file.name)
}

pub fn unk_token_id(name: &str, vocab: &Vocab) -> Result<u32> {
    vocab.id(name).ok_or_else(|| {
        let name = quoted(name);
        error!(Vocabulary, "the unk_token {name} is not in the vocab; add it, or name one that is")
    })
}

/// The merge of two tokens, or else the quoted token that `vocab` lacks. With the `prefix` "##",
/// "a" and "##b" make "ab". `previous` is the merge before this one, and `joined` is scratch space.
pub fn merge_of(
    [left, right]: [&str; 2],
    prefix: &str,
    previous: Option<&Merge>,
    vocab: &Vocab,
    joined: &mut String,
) -> Result<Merge, String> {
    joined.clear();
    joined.extend([left, right.get(prefix.len()..).unwrap_or(right)]);
    let id = |token: &str| vocab.id(token).ok_or_else(|| quoted(token));
    // Ids mostly follow the order of merges, so a guess from `previous` spares a slow look-up.
    let mut likely = previous.into_iter().flat_map(|merge| [merge.result + 1, merge.result]);
    let result = likely.find(|&id| vocab.is_found_at(joined, id));
    Ok(Merge { left: id(left)?, right: id(right)?, result: result.map_or_else(|| id(joined), Ok)? })
}

/// An added token as Hugging Face's files spell it. `special` is the default of that flag.
pub fn read_added(mut fields: Fields, special: bool) -> Result<AddedToken> {
    let special = fields.flag("special", special)?;
    Ok(AddedToken {
        content: fields.need("content")?,
        id: fields.take("id")?.unwrap_or(0),
        special,
        lstrip: fields.flag("lstrip", false)?,
        rstrip: fields.flag("rstrip", false)?,
        single_word: fields.flag("single_word", false)?,
        normalized: fields.flag("normalized", !special)?,
    })
}
