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
pub use ends::{Ends, MOST_BYTES, MOST_PIECES};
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
    /// As `O200k`, but with single digits, and no rule for contractions.
    Tekken,
    /// Three patterns, of which the first two take out numbers and Chinese or Japanese text.
    DeepSeek,
    /// Whitespace belongs to no piece. Here it trails the piece before it, until `without_gap`.
    Clip,
    /// As `Clip`, but it does not ignore case.
    CasedClip,
    /// Five of those as llama.cpp runs them. `definition/patterns.rs` has the differences.
    GgufLlama3,
    GgufQwen2,
    GgufO200k,
    GgufTekken,
    GgufDeepSeek,
}

impl KnownPattern {
    #[inline(always)]
    fn is_gguf(self) -> bool {
        self as u8 >= Self::GgufLlama3 as u8
    }

    fn is_tekken(self) -> bool {
        matches!(self, Self::Tekken | Self::GgufTekken)
    }

    fn is_like_o200k(self) -> bool {
        matches!(self, Self::O200k | Self::GgufO200k) || self.is_tekken()
    }

    /// For the patterns whose contractions ignore case.
    #[inline(always)]
    fn case(self) -> Case {
        if self.is_gguf() { Case::IgnoredInAscii } else { Case::Ignored }
    }
}

/// How a pattern matches a contraction such as "'s".
#[derive(Clone, Copy, PartialEq)]
enum Case {
    Kept,
    /// "'S" is one too.
    IgnoredInAscii,
    /// So is "'ſ".
    Ignored,
}
