//! A packed file. The input lacks the checksum, which would turn nearly every change away.

#![no_main]

use serde_json::json;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let file = input.get(1..).and_then(|rest| isotok_fuzz::sections(rest).get(1).copied());
    let checksum = crc32fast::hash(file.unwrap_or_default()).to_le_bytes();
    let choices = [json!({}), json!({"pattern": "gpt2"}), json!({"add_prefix_space": true})];
    isotok_fuzz::load_and_exercise(&[input, &checksum].concat(), &["model.isotok"], &choices);
});
