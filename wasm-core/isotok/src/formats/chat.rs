//! The files that hold chat templates. They go with a tokenizer, but only `chat.wasm` reads them,
//! so a broken one cannot stop it from loading.

use crate::base::error::Result;
use crate::base::json::{self, Fields};

pub const NAMES: [&str; 3] =
    ["chat_template.jinja", "chat_template.json", "additional_chat_templates/*.jinja"];

pub fn is_template(name: &str) -> bool {
    NAMES.iter().any(|pattern| match pattern.split_once('*') {
        Some((start, end)) => name.starts_with(start) && name.ends_with(end),
        None => name == *pattern,
    })
}

/// A configuration's fields. Its template is not needed here, and may be what cannot be read.
pub fn parse_settings(json: &str) -> Result<Fields> {
    Fields::parse(json, "the file").or_else(|error| {
        let mut template = "";
        let listed = json::entries(json, |key, value| {
            template = if key == "chat_template" { value } else { template };
            Ok(())
        });
        if listed.is_err() || template.is_empty() {
            return Err(error);
        }
        let (before, rest) = json.split_at(template.as_ptr().addr() - json.as_ptr().addr());
        Fields::parse(&format!("{before}null{}", &rest[template.len()..]), "the file")
    })
}
