//! The files that hold chat templates. They go with a tokenizer, but only `chat.wasm` reads them,
//! so a broken one cannot stop it from loading.

use isotok_shared::protocol::TEMPLATE_FILE;

use crate::base::error::{Result, fail, quoted};

pub const NAMES: [&str; 3] =
    [TEMPLATE_FILE, "chat_template.json", "additional_chat_templates/*.jinja"];

pub fn is_template(name: &str) -> bool {
    NAMES.iter().any(|pattern| match pattern.split_once('*') {
        Some((start, end)) => name.starts_with(start) && name.ends_with(end),
        None => name == *pattern,
    })
}

/// Refuses what a caller may give by mistake in place of a template, such as its file's path.
pub fn check_given(template: &[u8]) -> Result<()> {
    let Ok(text) = str::from_utf8(template) else {
        fail!(Input, "a chat template cannot hold a surrogate")
    };
    if !template.windows(2).any(|two| matches!(two, b"{{" | b"{%")) {
        fail!(Input, "{} is no Jinja template; if it is a file, give what it holds", quoted(text));
    }
    Ok(())
}
