//! Reads one file's bytes into a `Definition`. `file` tells what a file is by its content, and each
//! format has a module. None of them knows a class of transformers, or the other files of a folder.

pub mod encodings;
pub mod file;
pub mod gguf;
pub mod merges;
pub mod packed;
pub mod sentencepiece;
pub mod tekken;
pub mod tiktoken;
pub mod tokenizer_json;
pub mod tokens;
pub mod word_list;

use crate::base::limits::{Limits, Work};
use crate::base::seed::Seed;
use crate::definition::vocab::Vocab;

/// What keeps reading a stranger's file safe: the limits, secret hash keys, and the work meter.
pub struct Budget {
    pub limits: Limits,
    pub seed: Seed,
    pub work: Work,
}

impl Budget {
    pub fn new(limits: Limits, seed: Seed) -> Self {
        Self { limits, seed, work: limits.work_for_loading() }
    }

    pub fn new_vocab(&mut self, expected: usize) -> Vocab {
        Vocab::new(expected, self.limits, &mut self.seed)
    }
}
