//! Trains a byte-level BPE vocabulary with the result of `BpeTrainer` in `tokenizers`.
//!
//! ```text
//! texts -> counter -> counts -> pairs and merger -> definition
//! ```
//!
//! Every step is short, so that a host can report progress or stop between two.

mod counter;
mod counts;
mod definition;
mod merger;
mod options;
mod pairs;

pub use counter::Counter;
pub use definition::definition;
pub use merger::{Merger, out_of_memory};
pub use options::Options;
