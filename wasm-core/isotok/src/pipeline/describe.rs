//! What `isotok check` prints, and what hosts need to know about a tokenizer.

use serde_json::{Value, json};

use super::Tokenizer;
use crate::definition::Source;
use crate::definition::added::Role;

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
            "role_tokens": self.role_tokens(),
            "missing_bytes": self.source.missing_bytes,
            "summary": self.summary(),
            "bos_id": self.roles[Role::Bos as usize],
            "eos_id": self.roles[Role::Eos as usize],
            "pad_id": self.row_options.pad_id,
            "unk_id": self.roles[Role::Unk as usize],
            "mask_id": self.roles[Role::Mask as usize],
            "start_marker": self.start_marker,
            "end_marker": self.end_marker,
            "why_no_boundary": self.why_no_boundary(),
        })
    }

    /// Under the names that a chat template knows them by, such as `bos_token`.
    fn role_tokens(&self) -> Value {
        let named = |(role, key): (Role, &str)| {
            Some((key.to_string(), self.vocab.name(self.roles[role as usize]?)?))
        };
        Role::ALL.into_iter().filter_map(named).collect()
    }

    /// One line, for a prompt or a log.
    fn summary(&self) -> String {
        let Source { file, model, family, .. } = &self.source;
        let special = self.added.iter().filter(|token| token.special).count();
        let family = family.map_or(String::new(), |family| format!(" ({family})"));
        let most = self.row_options.max_length;
        let most = most.map_or(String::new(), |most| format!(", at most {most} in a row"));
        format!("{model}{family} from {file}, {} ids, {special} special{most}", self.vocab.size())
    }
}
