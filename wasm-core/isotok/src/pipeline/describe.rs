//! What `isotok check` prints, and what hosts need to know about a tokenizer.

use serde_json::{Value, json};

use super::Tokenizer;

impl Tokenizer {
    pub fn describe(&self) -> Value {
        let special = self.added.iter().filter(|token| token.special);
        json!({
            "format": self.source.format,
            "family": self.source.family,
            "model": self.source.model,
            "vocab_size": self.vocab.size(),
            "max_length": self.row_options.max_length,
            "special_tokens": special.map(|token| json!([token.content, token.id])).collect::<Value>(),
            "missing_bytes": self.source.missing_bytes,
            "start_marker": self.start_marker,
            "end_marker": self.end_marker,
            "why_no_boundary": self.why_no_boundary(),
        })
    }
}
