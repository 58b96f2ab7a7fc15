//! What the names of tiktoken's encodings imply: a split pattern and special tokens.

use crate::base::error::Result;
use crate::definition::Definition;
use crate::definition::added::AddedToken;
use crate::definition::patterns::{CL100K, GPT2, O200K};

const END: &str = "<|endoftext|>";
const END_OF_PROMPT: &str = "<|endofprompt|>";
const PREFIX: &str = "<|fim_prefix|>";
const MIDDLE: &str = "<|fim_middle|>";
const SUFFIX: &str = "<|fim_suffix|>";

pub struct TiktokenEncoding {
    name: &'static str,
    pub pattern: &'static str,
    special: &'static [(&'static str, u32)],
    /// Each of these ids that `special` lacks is a token such as `<|reserved_200000|>`.
    reserved: std::ops::Range<u32>,
}

#[rustfmt::skip]
static ENCODINGS: [TiktokenEncoding; 6] = [
    TiktokenEncoding { name: "r50k_base", pattern: GPT2, reserved: 0..0, special: &[(END, 50256)] },
    TiktokenEncoding { name: "p50k_base", pattern: GPT2, reserved: 0..0, special: &[(END, 50256)] },
    TiktokenEncoding { name: "p50k_edit", pattern: GPT2, reserved: 0..0, special: &[
        (END, 50256), (PREFIX, 50281), (MIDDLE, 50282), (SUFFIX, 50283),
    ] },
    TiktokenEncoding { name: "cl100k_base", pattern: CL100K, reserved: 0..0, special: &[
        (END, 100257), (PREFIX, 100258), (MIDDLE, 100259), (SUFFIX, 100260),
        (END_OF_PROMPT, 100276),
    ] },
    TiktokenEncoding { name: "o200k_base", pattern: O200K, reserved: 0..0, special: &[
        (END, 199999), (END_OF_PROMPT, 200018),
    ] },
    TiktokenEncoding { name: "o200k_harmony", pattern: O200K, reserved: 200000..201088, special: &[
        ("<|startoftext|>", 199998), (END, 199999), ("<|return|>", 200002),
        ("<|constrain|>", 200003), ("<|channel|>", 200005), ("<|start|>", 200006),
        ("<|end|>", 200007), ("<|message|>", 200008), ("<|call|>", 200012), (END_OF_PROMPT, 200018),
    ] },
];

impl TiktokenEncoding {
    /// The encoding that a host asks for by giving a shipped file this name.
    pub fn named(name: &str) -> Option<&'static Self> {
        ENCODINGS.iter().find(|known| known.name == name)
    }

    /// The tokens that it has beyond GPT-2's: runs of 2 to 25 spaces, for the models that write code.
    pub fn runs_of_spaces(&self) -> impl Iterator<Item = (u32, String)> {
        let longest = if self.name.starts_with("p50k") { 25 } else { 0 };
        (2..=longest).map(|len| (50255 + len, "Ġ".repeat(len as usize)))
    }

    /// The encoding that a file such as `cl100k_base.tiktoken.gz` is named after.
    pub fn of_file(name: &str) -> Option<&'static Self> {
        Self::named(name.trim_end_matches(".gz").strip_suffix(".tiktoken")?)
    }

    pub fn add_special_tokens(&self, definition: &mut Definition) -> Result<()> {
        let named = self.special.iter().map(|&(name, id)| AddedToken::special(name, id));
        let is_free = |id: &u32| self.special.iter().all(|named| named.1 != *id);
        let reserved = self.reserved.clone().filter(is_free);
        let reserved = reserved.map(|id| AddedToken::special(&format!("<|reserved_{id}|>"), id));
        named.chain(reserved).try_for_each(|token| definition.add_token_at(token))
    }
}
