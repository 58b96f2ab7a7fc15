//! A `tokenizer.json`.

#![no_main]

use serde_json::json;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let choices = [json!({}), json!({"clean": "openai"})];
    isotok_fuzz::load_and_exercise(input, &["tokenizer.json"], &choices);
});
