//! Turns text into exactly the ids that a model was trained on.
//!
//! ```text
//! files -> load (formats, transformers) -> Definition -> plan -> Tokenizer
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
mod load;
mod loops;
mod model;
mod normalize;
mod pipeline;
mod rows;
mod save;
mod session;
mod split;
mod train;
mod transformers;

pub use isotok_shared::{Request, protocol};
pub use session::{Reply, Session};
