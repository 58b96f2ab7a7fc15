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

mod added;
mod alphabet;
mod batch;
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
mod offsets;
mod pieces;
mod pipeline;
mod request;
mod seed;
mod sentencepiece;
mod session;
mod sink;
mod split;
mod spm;
#[rustfmt::skip]
mod tables;
mod template;
mod text;
mod tokenizer;
mod trie;
mod unicode;
mod vocab;

pub use error::Error;
pub use request::Request;
pub use session::{Reply, Session};
