//! The option `new_tokens`: what a caller added to a loaded tokenizer, as JSON.

use serde_json::{Value, json};

use crate::base::error::{Result, fail};
use crate::base::json::{self, Fields, typed};
use crate::base::limits::Limits;
use crate::definition::added::{AddedToken, NewToken};
use crate::formats::tokens;

pub const BAD_NEW_TOKEN: &str = "a new token must not be empty or hold a surrogate";

impl NewToken {
    /// A string is a special token. An object is spelled as in `tokenizer.json`.
    fn read(json: &str) -> Result<Self> {
        let (token, has_own_id) = match json::tree(json) {
            Ok(Value::String(content)) => (AddedToken::special(&content, 0), false),
            Ok(other) => {
                let mut fields: Fields = typed(other, "a token")?;
                let has_own_id = fields.flag("own_id", false)?;
                (tokens::read_added(fields, false)?, has_own_id)
            }
            // The list was read as JSON, which leaves only the surrogates unchecked.
            Err(_) => (AddedToken::default(), false),
        };
        if token.content.is_empty() {
            fail!(Input, "{BAD_NEW_TOKEN}");
        }
        Ok(Self { token, has_own_id })
    }

    /// The shortest JSON that `read` takes for it.
    fn write(&self) -> String {
        let AddedToken { ref content, special, lstrip, rstrip, single_word, normalized, .. } =
            self.token;
        let flags = [
            ("lstrip", lstrip, false),
            ("normalized", normalized, !special),
            ("own_id", self.has_own_id, false),
            ("rstrip", rstrip, false),
            ("single_word", single_word, false),
            ("special", special, false),
        ];
        let given = flags.iter().filter(|(_, value, default)| value != default);
        match given.map(|(key, value, _)| format!(",\"{key}\":{value}")).collect::<String>() {
            flags if flags == ",\"special\":true" => json!(content).to_string(),
            flags => format!("{{\"content\":{}{flags}}}", json!(content)),
        }
    }
}

/// One at a time, since a speech model may have 200,000.
pub fn read(list: &str, limits: &Limits) -> Result<Vec<NewToken>> {
    let mut tokens = Vec::new();
    json::items(list, |token| {
        tokens.push(NewToken::read(token)?);
        limits.check_entries(tokens.len())
    })?;
    Ok(tokens)
}

pub fn write(tokens: &[NewToken]) -> String {
    format!("[{}]", tokens.iter().map(NewToken::write).collect::<Vec<_>>().join(","))
}
