//! A vocabulary with the configuration files of a model's folder.

#![no_main]

use serde_json::json;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let choices = [json!({}), json!({"pattern": "gpt2"})];
    isotok_fuzz::load_and_exercise(
        input,
        &[
            "vocabulary",
            "tokenizer_config.json",
            "special_tokens_map.json",
            "added_tokens.json",
            "config.json",
        ],
        &choices,
    );
});
