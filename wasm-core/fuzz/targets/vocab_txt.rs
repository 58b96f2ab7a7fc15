//! A `vocab.txt`, with any configuration.

#![no_main]

use serde_json::json;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let choices = [json!({}), json!({"do_lower_case": false, "tokenize_chinese_chars": false})];
    isotok_fuzz::load_and_exercise(input, &["vocab.txt", "tokenizer_config.json"], &choices);
});
