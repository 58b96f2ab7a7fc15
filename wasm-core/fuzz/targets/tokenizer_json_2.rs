//! A `tokenizer.json` of version 2.0, with or without a configuration.

#![no_main]

use serde_json::json;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let choices = [json!({}), json!({"add_prefix_space": false})];
    isotok_fuzz::load_and_exercise(input, &["tokenizer.json", "tokenizer_config.json"], &choices);
});
