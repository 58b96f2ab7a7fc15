//! Renders a chat with its model's template, to the text that transformers gives, and tells the
//! author of each byte. The tokenizer needs the authors because `<|im_end|>` is a marker where the
//! template wrote it, and plain text where a user did.
//!
//! Each part uses only those above it in this list, which `tests/layers.rs` holds:
//!
//! - `meter` counts a request's work.
//! - `python` has Python's values, and `jinja` the filters, tests and functions on them.
//! - `template` compiles and runs a template.
//! - `errors` words their failures for a host.
//! - `files` finds a model's templates.
//! - `chat` does what `apply_chat_template` does around a template.
//! - `turns` finds the spans that the assistant wrote, for a training mask.
//! - `session` answers hosts, through [`Session`].

#![forbid(unsafe_code)]

mod chat;
mod errors;
mod files;
mod jinja;
mod meter;
mod python;
mod runner;
mod session;
mod template;
#[cfg(test)]
mod testing;
mod training;
mod turns;

pub use session::Session;
