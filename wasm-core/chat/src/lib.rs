//! Renders a chat with its model's template, to the text that transformers gives, and says which
//! bytes of that the template wrote and which the assistant.
//!
//! `python` has Python's values, `jinja` the filters on them, and `template` compiles and runs a
//! template. `chat` and `turns` know about messages. Hosts reach all of it through [`Session`].

#![forbid(unsafe_code)]

mod chat;
mod errors;
mod files;
mod jinja;
mod meter;
mod python;
mod session;
mod template;
mod turns;

pub use session::Session;
