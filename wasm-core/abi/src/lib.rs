//! `isotok.wasm`, the module that tokenizes.

#![cfg(target_arch = "wasm32")]

isotok_shared::export!(isotok::Session);
