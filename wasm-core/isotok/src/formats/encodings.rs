//! What the names of tiktoken's encodings imply: a split pattern and special tokens.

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
    /// The encoding that a file such as `cl100k_base.tiktoken.gz` is named after.
    pub fn of_file(name: &str) -> Option<&'static Self> {
        let stem = name.trim_end_matches(".gz").strip_suffix(".tiktoken")?;
        ENCODINGS.iter().find(|known| known.name == stem)
    }

    pub fn special_tokens(&self) -> impl Iterator<Item = AddedToken> {
        let named = self.special.iter().map(|&(name, id)| AddedToken::special(name, id));
        let is_free = |id: &u32| self.special.iter().all(|named| named.1 != *id);
        let reserved = self.reserved.clone().filter(is_free);
        named.chain(reserved.map(|id| AddedToken::special(&format!("<|reserved_{id}|>"), id)))
    }
}
