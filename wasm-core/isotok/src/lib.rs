//! Turns text into exactly the ids that a model was trained on.
//!
//! ```text
//! files -> formats -> Definition -> plan -> Tokenizer
//! text  -> added tokens -> normalize -> split -> model -> template -> ids -> decode -> text
//! ```
//!
//! Each stage has a folder, which uses only those before it in `docs/architecture.md`. Hosts reach
//! all of it through [`Session`].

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
mod train;

pub use isotok_shared::{Request, protocol};
pub use session::{Reply, Session};
