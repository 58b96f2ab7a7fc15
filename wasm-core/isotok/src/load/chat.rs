//! The files that hold chat templates. They go with a tokenizer, but only `chat.wasm` reads them,
//! so a broken one cannot stop it from loading.

pub const NAMES: [&str; 3] =
    ["chat_template.jinja", "chat_template.json", "additional_chat_templates/*.jinja"];

pub fn is_template(name: &str) -> bool {
    NAMES.iter().any(|pattern| match pattern.split_once('*') {
        Some((start, end)) => name.starts_with(start) && name.ends_with(end),
        None => name == *pattern,
    })
}
