use serde_json::{Value, json};

use super::*;
use crate::load::tests::{read, unigram_file};

/// What a stream gives for each token and at its end, with bars between. Checks that this adds up
/// to the text of all the tokens at once.
pub fn steps(file: &[u8], options: Value, tokens: &[&str]) -> String {
    let definition = read(&[("file", file)], options).unwrap();
    let vocab = &definition.vocab;
    let decoders = Decoders::new(&definition, &mut vocab.limits().work_for_loading()).unwrap();
    let ids: Vec<u32> = tokens.iter().map(|name| vocab.id(name).unwrap()).collect();
    let mut held = Vec::new();
    let mut step = |ids: &[u32], is_stream| {
        let options = DecodeOptions { is_stream, replacement: REPLACE, ..DecodeOptions::default() };
        let mut out = Vec::new();
        held = decoders.decode(ids, vocab, options, &held, &mut out).unwrap();
        String::from_utf8(out).unwrap()
    };
    let mut texts: Vec<_> = ids.chunks(1).map(|id| step(id, true)).collect();
    texts.push(step(&[], false));
    assert_eq!(texts.concat(), step(&ids, false));
    texts.join("|")
}

#[test]
fn a_stream_holds_back_a_begun_character() {
    assert_eq!(steps(b"a b", json!({}), &["ab", "Ã", "©", "Ã"]), "ab||é||\u{fffd}");
}

#[test]
fn a_word_end_may_be_spelled_by_several_tokens() {
    assert_eq!(steps(b"a b</w>", json!({}), &["ab</w>", "<", "/", "w", ">", "<"]), "ab |||| ||<");
}

#[test]
fn sentencepiece_drops_the_first_space_and_t5_strips_the_last() {
    let (file, tokens) = (unigram_file(&[("▁a", -1.0), ("▁", -2.0)]), ["▁a", "▁", "▁a", "▁"]);
    assert_eq!(steps(&file, json!({}), &tokens), "a| | a| |");
    assert_eq!(steps(&file, json!({ "family": "t5" }), &tokens), "a||  a||");
}

#[test]
fn byte_tokens_give_each_character_as_soon_as_it_is_whole() {
    let vocab = json!({"▁a": 0, "<0xC3>": 1, "<0xA9>": 2});
    let stages = [
        json!({"type": "Replace", "pattern": {"String": "▁"}, "content": " "}),
        json!({"type": "ByteFallback"}),
        json!({"type": "Fuse"}),
        json!({"type": "Strip", "content": " ", "start": 1, "stop": 0}),
    ];
    let file = json!({"model": {"vocab": vocab, "merges": []}, "decoder": {"decoders": stages}});
    let steps = |tokens| steps(file.to_string().as_bytes(), json!({}), tokens);
    assert_eq!(steps(&["▁a", "<0xC3>", "<0xA9>", "▁a"]), "a||é| a|");
    assert_eq!(steps(&["<0xC3>", "<0xC3>", "<0xA9>"]), "|\u{fffd}|é|");
    assert_eq!(steps(&["<0xC3>", "<0xA9>", "<0xC3>"]), "|é||\u{fffd}");
}

#[test]
fn wordpiece_joins_what_has_the_prefix() {
    let file = b"[UNK]\n[CLS]\n[SEP]\nfox\n##es\n.\n";
    assert_eq!(steps(file, json!({}), &["fox", "##es", "fox", "."]), "fox|es| fox|.|");
}
