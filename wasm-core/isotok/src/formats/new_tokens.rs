//! The tokens that a caller adds to a loaded tokenizer.

use serde_json::Value;

use super::tokens;
use crate::base::error::Result;
use crate::base::json::typed;
use crate::definition::Definition;
use crate::definition::added::AddedToken;

/// A string is a special token. An object is spelled as in `tokenizer.json`.
pub fn read(token: Value) -> Result<AddedToken> {
    match token {
        Value::String(content) => Ok(AddedToken::special(&content, 0)),
        other => tokens::read_added(typed(other, "a token")?, false),
    }
}

/// A token that the vocabulary has keeps its id, and the others take the next ones.
pub fn add(definition: &mut Definition, new: &[AddedToken]) -> Result<()> {
    for token in new {
        tokens::add(definition, token.clone(), definition.vocab.size())?;
    }
    Ok(())
}
