//! Writes a trained vocabulary as the files that `tokenizers`, transformers and `load` read.

use serde_json::Value;

use super::Options;
use super::pairs::Pair;
use crate::definition::patterns::GPT2;
use crate::definition::vocab::Vocab;

/// The letters of the markers that get each role, the likeliest first.
const ROLES: [(&str, &[&str]); 3] = [
    ("bos_token", &["beginoftext", "startoftext", "bos", "s", "begin", "start"]),
    ("eos_token", &["endoftext", "eos", "/s", "end", "eot"]),
    ("pad_token", &["pad", "padding"]),
];

/// Each file's name and text.
pub fn files(options: &Options, vocab: &Vocab, merges: &[Pair]) -> [(&'static str, String); 2] {
    [
        ("tokenizer.json", tokenizer_json(options, vocab, merges)),
        ("tokenizer_config.json", config(options, vocab)),
    ]
}

fn string(text: &str) -> String {
    Value::from(text).to_string()
}

/// The inside of a list or an object, with a line for each item.
fn lines(count: usize, item: &dyn Fn(usize) -> String) -> String {
    let mut lines = String::new();
    for index in 0..count {
        lines += if index == 0 { "\n    " } else { ",\n    " };
        lines += &item(index);
    }
    lines + "\n  "
}

fn byte_level(use_regex: bool) -> String {
    format!(
        r#"{{"type": "ByteLevel", "add_prefix_space": false, "trim_offsets": true, "use_regex": {use_regex}}}"#
    )
}

fn tokenizer_json(options: &Options, vocab: &Vocab, merges: &[Pair]) -> String {
    let name = |id: u32| string(vocab.name(id).unwrap_or(""));
    let added = lines(options.markers as usize, &|id| {
        format!(
            r#"{{"id": {id}, "content": {}, "single_word": false, "lstrip": false, "rstrip": false, "normalized": false, "special": true}}"#,
            name(id as u32)
        )
    });
    let decoder = byte_level(true);
    // "Isolated" keeps the text between matches, so every text decodes to itself.
    let pre_tokenizer = match options.pattern.as_str() {
        GPT2 => byte_level(true),
        pattern => format!(
            r#"{{"type": "Sequence", "pretokenizers": [
    {{"type": "Split", "pattern": {{"Regex": {}}}, "behavior": "Isolated", "invert": false}},
    {}
  ]}}"#,
            string(pattern),
            byte_level(false)
        ),
    };
    let vocab = lines(vocab.size() as usize, &|id| format!("{}: {id}", name(id as u32)));
    let merges =
        lines(merges.len(), &|at| format!("[{}, {}]", name(merges[at][0]), name(merges[at][1])));
    format!(
        r#"{{
  "version": "1.0",
  "added_tokens": [{added}],
  "pre_tokenizer": {pre_tokenizer},
  "decoder": {decoder},
  "model": {{"type": "BPE", "vocab": {{{vocab}}}, "merges": [{merges}]}}
}}
"#
    )
}

fn config(options: &Options, vocab: &Vocab) -> String {
    let markers = || vocab.iter().take(options.markers as usize).map(|(_, marker)| marker);
    let is_named = |marker: &str, wanted: &str| {
        let letters = marker.bytes().filter(|&byte| byte.is_ascii_alphanumeric() || byte == b'/');
        letters.map(|letter| letter.to_ascii_lowercase()).eq(wanted.bytes())
    };
    let (mut roles, mut others) = (String::new(), Vec::from_iter(markers()));
    for (role, names) in ROLES {
        let find = |name: &&str| markers().find(|marker| is_named(marker, name));
        if let Some(marker) = names.iter().find_map(find) {
            roles += &format!("\n  \"{role}\": {},", string(marker));
            others.retain(|&other| other != marker);
        }
    }
    let others = lines(others.len(), &|at| string(others[at]));
    format!(
        r#"{{
  "tokenizer_class": "PreTrainedTokenizerFast",{roles}
  "additional_special_tokens": [{others}],
  "clean_up_tokenization_spaces": false,
  "model_input_names": ["input_ids", "attention_mask"]
}}
"#
    )
}
