//! Merges, plain or gzipped, with or without a vocabulary JSON.

#![no_main]

use serde_json::json;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let choices = [
        json!({}),
        json!({"num_merges": 3}),
        json!({"pattern": "o200k"}),
        json!({"special_tokens": {"<x>": 900}}),
    ];
    isotok_fuzz::load_and_exercise(input, &["merges.txt", "vocab.json"], &choices);
});
