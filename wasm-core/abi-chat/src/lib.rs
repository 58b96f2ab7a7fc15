//! `chat.wasm`, the module that renders chats.

#![cfg(target_arch = "wasm32")]

isotok_shared::export!(isotok_chat::Session);
