//! A `tekken.json`.

#![no_main]

use serde_json::json;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let choices = [json!({}), json!({"add_bos_token": false})];
    isotok_fuzz::load_and_exercise(input, &["tekken.json"], &choices);
});
