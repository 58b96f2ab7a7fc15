//! Turns pieces into ids.

pub mod bpe;
pub mod cache;
pub mod pieces;
pub mod sink;
pub mod spm;
