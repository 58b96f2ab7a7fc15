//! What every format loads into: plain, validated data.

use crate::added::AddedToken;
use crate::split::Pattern;
use crate::vocab::Vocab;

pub struct Definition {
    pub vocab: Vocab,
    pub model: Model,
    pub added: Vec<AddedToken>,
    /// The ids before and after a text, with `add_special`.
    pub template: [Vec<u32>; 2],
}

pub enum Model {
    Gpt2 { merges: Vec<Merge>, pattern: Pattern },
    Clip { merges: Vec<Merge>, markers: Vec<AddedToken> },
}

#[derive(Clone, Copy)]
pub struct Merge {
    pub left: u32,
    pub right: u32,
    pub result: u32,
}
