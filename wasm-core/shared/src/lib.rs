//! What the tokenizer's module and the chats' module have in common: errors, limits, and the way in
//! which a host talks to them.

#![deny(unsafe_code)]

#[cfg(target_arch = "wasm32")]
#[allow(unsafe_code, reason = "an allocator and an export need it")]
pub mod abi;
pub mod error;
pub mod hosts;
pub mod limits;
pub mod messages;
pub mod protocol;
mod request;

pub use request::{Answers, Request};
