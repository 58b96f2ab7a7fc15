//! What every stage builds on: errors, limits, text, ids, JSON and Unicode.

pub mod alphabet;
pub mod error;
pub mod ids;
pub mod json;
pub mod limits;
pub mod seed;
#[rustfmt::skip]
pub mod tables;
pub mod text;
pub mod trie;
pub mod unicode;
