//! A SentencePiece model, plain or with a family, and the `vocab.json` that some families need.

#![no_main]

use serde_json::json;

const FAMILIES: [&str; 18] = [
    "albert",
    "barthez",
    "bert_generation",
    "big_bird",
    "camembert",
    "deberta_v2",
    "m2m_100",
    "marian",
    "mbart50",
    "pegasus",
    "reformer",
    "speech_to_text",
    "t5",
    "xlm_prophetnet",
    "xlm_roberta",
    "xlnet",
    "gemma",
    "llama",
];

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut choices = FAMILIES.map(|name| json!({"family": name})).to_vec();
    choices.push(json!({"family": "t5", "legacy": false}));
    choices.push(json!({"family": "deberta_v2", "split_by_punct": true, "do_lower_case": true}));
    choices.push(json!({"family": "llama", "legacy": false}));
    choices.resize(64, json!({}));
    let names: &[&str] = match input.first().and_then(|&byte| FAMILIES.get(usize::from(byte % 64)))
    {
        Some(&"marian") => &["source.spm", "vocab.json", "target.spm"],
        _ => &["spiece.model", "vocab.json"],
    };
    isotok_fuzz::load_and_exercise(input, names, &choices);
});
