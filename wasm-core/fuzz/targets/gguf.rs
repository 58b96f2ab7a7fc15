//! A GGUF file.

#![no_main]

use serde_json::json;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let choices = [json!({}), json!({"pattern": "gpt2"})];
    isotok_fuzz::load_and_exercise(input, &["model.gguf"], &choices);
});
