//! Turns text into exactly the ids that a model was trained on.
//!
//! ```text
//! files -> formats -> Definition -> Tokenizer
//! text  -> added tokens -> clean -> split -> cache -> merge -> ids
//! ```
//!
//! `gpt2.rs` and `clip.rs` each tell one pipeline. Hosts reach all of it through [`Session`].

#![forbid(unsafe_code)]

mod added;
mod alphabet;
mod bpe;
mod cache;
mod clean;
mod clip;
mod decode;
mod definition;
mod error;
mod formats;
mod gpt2;
mod ids;
mod json;
mod limits;
mod seed;
mod session;
mod split;
#[rustfmt::skip]
mod tables;
mod template;
mod text;
mod tokenizer;
mod trie;
mod unicode;
mod vocab;

pub use error::Error;
pub use session::{Reply, Request, Session};
