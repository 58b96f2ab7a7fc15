//! What every stage builds on: errors, limits, text, ids, spans, JSON, tries, patterns and Unicode.

pub mod alphabet;
pub mod bits;
pub mod charsmap;
pub mod chunks;
pub mod ids;
pub mod json;
pub mod newer_unicode;
pub mod old_unicode;
pub mod prefetch;
pub mod regex;
pub mod seed;
pub mod sort;
pub mod spans;
#[rustfmt::skip]
pub mod tables;
pub mod text;
pub mod trie;
pub mod unicode;
pub mod vector;

pub use isotok_shared::{error, limits};
