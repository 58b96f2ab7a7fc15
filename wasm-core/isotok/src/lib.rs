//! Turns text into exactly the ids that a model was trained on.
//!
//! ```text
//! files -> formats -> Definition -> Tokenizer
//! text  -> added tokens -> clean -> split -> cache -> merge -> ids
//! ```
//!
//! `gpt2.rs`, `clip.rs` and `sentencepiece.rs` each tell one pipeline. Hosts reach all of it through
//! [`Session`].

#![forbid(unsafe_code)]

mod base;
mod decode;
mod definition;
mod formats;
mod model;
mod normalize;
mod pipeline;
mod rows;
mod session;
mod split;

pub use base::error::Error;
pub use session::{Reply, Request, Session, messages, protocol};
