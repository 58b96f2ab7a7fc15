//! A `.tiktoken` file, with each split pattern.

#![no_main]

use serde_json::json;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let choices =
        ["gpt2", "cl100k", "o200k", "llama3", "qwen2"].map(|name| json!({"pattern": name}));
    isotok_fuzz::load_and_exercise(input, &["case.tiktoken"], &choices);
});
