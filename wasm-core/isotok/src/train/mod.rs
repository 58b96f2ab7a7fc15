//! Trains a byte-level BPE vocabulary with the result of `BpeTrainer` in `tokenizers`.
//!
//! ```text
//! texts -> counter -> counts -> pairs and trainer -> definition
//! ```
//!
//! Every call is short, so that a host can report progress or stop between two.

mod counter;
mod counts;
mod definition;
mod options;
mod pairs;
mod trainer;

pub use counter::Counter;
pub use definition::definition;
pub use options::TrainOptions;
pub use trainer::{Trainer, out_of_memory};
