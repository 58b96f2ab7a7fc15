use serde_json::{Value, json};

use super::*;
use crate::formats::tests::{read, unigram_file};

/// What a stream gives for each token and at its end, with a bar between. It must add up.
pub fn steps(file: &[u8], options: Value, tokens: &[&str]) -> String {
    let definition = read(&[("file", file)], options).unwrap();
    let (vocab, added) = (&definition.vocab, &definition.added);
    let work = &mut vocab.limits().work_for_loading();
    let decoders =
        Decoders::new(definition.decoders, definition.cleans_up, vocab, added, work).unwrap();
    let ids: Vec<u32> = tokens.iter().map(|name| vocab.id(name).unwrap()).collect();
    let mut held = Vec::new();
    let mut step = |ids: &[u32], is_stream| {
        let (replacement, mut out) = (Some("\u{fffd}"), Vec::new());
        let options = DecodeOptions { skip_special: false, is_stream, is_raw: false, replacement };
        held = decoders.decode(ids, vocab, options, &held, &mut out).unwrap();
        String::from_utf8(out).unwrap()
    };
    let mut pieces: Vec<_> = ids.chunks(1).map(|id| step(id, true)).collect();
    pieces.push(step(&[], false));
    assert_eq!(pieces.concat(), step(&ids, false));
    pieces.join("|")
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
