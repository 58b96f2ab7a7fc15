//! Text to pieces, which the model encodes one by one. `steps` and `splitter` run any
//! pre-tokenizer. `ends` has vector splitters for the patterns that most models use.

mod cuts;
mod ends;
mod joins;
mod markers;
mod scalar;
mod splitter;
mod starts;
mod steps;
mod window;

pub use cuts::{BRACKETS, Cuts};
pub use ends::{Ends, MOST_PIECES};
pub use joins::{Joins, starts_wide};
pub use markers::ClipMarkers;
pub use scalar::{piece_len, without_gap};
pub use splitter::Splitter;
pub use steps::{Prefix, Step, steps_of};

/// The patterns that have a vector splitter.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum KnownPattern {
    Gpt2,
    Cl100k,
    /// tiktoken's cl100k as `tokenizers` misreads it: there `{1,3}+` takes any number of digits.
    Cl100kWholeNumbers,
    /// As `Cl100k`, but whitespace that ends the text is split like any other.
    Llama3,
    /// As `Llama3`, but with single digits.
    Qwen2,
    O200k,
    /// Three patterns, of which the first two take out numbers and Chinese or Japanese text.
    DeepSeek,
    /// Whitespace belongs to no piece. Here it trails the piece before it, until `without_gap`.
    Clip,
    /// As `Clip`, but it does not ignore case.
    CasedClip,
}
