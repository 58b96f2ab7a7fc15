//! Renders a chat with its model's template, to the text that transformers gives, and says which
//! bytes of that the template wrote and which the assistant.
//!
//! `python` has Python's values, `jinja` the filters on them, and `template` compiles and runs a
//! template. `chat` and `turns` know about messages. Hosts reach all of it through [`Session`].

#![forbid(unsafe_code)]

#[allow(dead_code, reason = "the tokenizer uses the rest")]
#[path = "../../isotok/src/base"]
mod base {
    pub mod error;
    pub mod limits;
}
mod chat;
mod files;
mod jinja;
mod meter;
#[path = "../../isotok/src/session/protocol.rs"]
pub mod protocol;
mod python;
mod session;
#[path = "../../isotok/src/session/status.rs"]
mod status;
mod template;
mod turns;

pub use session::{Reply, Request, Session};
