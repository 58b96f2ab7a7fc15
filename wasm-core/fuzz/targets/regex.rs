//! A regular expression on the first line, and then a text for it to split and to replace in.

#![no_main]

use isotok_fuzz::Host;
use serde_json::json;

libfuzzer_sys::fuzz_target!(|input: &str| {
    let (regex, text) = input.split_once('\n').unwrap_or((input, input));
    let pattern = json!({ "Regex": regex });
    let file = json!({
        "model": { "vocab": { "?": 0, "a": 1 }, "unk_token": "?" },
        "pre_tokenizer": { "type": "Split", "pattern": pattern, "invert": false },
        "decoder": { "type": "Replace", "pattern": pattern, "content": "é" },
    });
    // The second load reads it in tiktoken's way.
    let loads = [
        (json!({ "names": ["tokenizer.json"] }), file.to_string()),
        (json!({ "names": ["merges.txt"], "pattern": regex }), "a a".into()),
    ];
    for (options, file) in loads {
        if let Some(mut host) = Host::load(&options, &[file.as_bytes()]) {
            host.exercise(text.as_bytes());
        }
    }
});
