use serde_json::{Value, json};

use super::*;
use crate::base::spans::Span;
use crate::load::tests::{read, unigram_file};

const OPTIONS: EncodeOptions =
    EncodeOptions { add_special: true, parse_special: true, allowed: Allowed(None), utf16: false };

pub fn load(file: &[u8], options: &Value, tuned: bool) -> Tokenizer {
    let definition = read(&[("file", file)], options.clone()).unwrap();
    let work = &mut Limits::default().work_for_loading();
    Tokenizer::new(definition, tuned, &mut Seed(2), work).unwrap()
}

fn encode(tokenizer: &mut Tokenizer, text: &str) -> (Vec<u32>, Vec<Span>) {
    let ([mut ids, mut traced], mut alignment): ([Ids; 2], Alignment) = Default::default();
    let mut buffer = text.into();
    let padded = Text::padding(&mut buffer);
    tokenizer.encode(padded, OPTIONS, &mut ids, None).unwrap();
    tokenizer.encode(padded, OPTIONS, &mut traced, Some(&mut alignment)).unwrap();
    assert_eq!(*ids, *traced, "{text:?}");
    (ids.to_vec(), alignment.spans)
}

/// Each token and the characters that it came from, with a bar between tokens.
pub fn aligned(file: &[u8], options: Value, text: &str) -> String {
    let mut tokenizer = load(file, &options, true);
    let (ids, spans) = encode(&mut tokenizer, text);
    let show = |(&id, [start, end]): (&u32, Span)| {
        format!("{} {start}-{end}", tokenizer.vocab.name(id).unwrap())
    };
    ids.iter().zip(spans).map(show).collect::<Vec<_>>().join("|")
}

pub fn assert_loops_agree(file: &[u8], options: Value) {
    let parts: Vec<_> = "a|b|ab|A| | |\n|é|e\u{301}|中|7|'s|,|▁|&amp;".split('|').collect();
    let parts = [&parts[..], &["<|endoftext|>", "</s>"]].concat();
    let [mut tuned, mut general] = [true, false].map(|tuned| load(file, &options, tuned));
    let mut random = fastrand::Rng::with_seed(9);
    for _ in 0..500 {
        let text: String =
            (0..random.usize(..60)).map(|_| parts[random.usize(..parts.len())]).collect();
        assert_eq!(encode(&mut tuned, &text), encode(&mut general, &text), "{options} {text:?}");
    }
}

#[test]
fn added_tokens_and_the_template_stand_around_the_pieces() {
    let text = "AB <|endoftext|>c";
    let expected =
        "<|startoftext|> 0-0|ab</w> 0-2|<|endoftext|> 3-16|c</w> 16-17|<|endoftext|> 0-0";
    assert_eq!(aligned(b"a b</w>", json!({}), text), expected);
}

#[test]
fn unigram_takes_the_best_total_and_joins_unknown_characters() {
    let file = unigram_file(&[("▁", -1.0), ("▁a", -5.0), ("a", -1.0), ("b", -3.0), ("ab", -2.0)]);
    assert_eq!(aligned(&file, json!({}), "abxy"), "▁ 0-0|ab 0-2|<unk> 2-4");
}

#[test]
fn each_tuned_loop_agrees_with_the_general_one() {
    for pattern in ["gpt2", "cl100k", "o200k", "llama3", "qwen2"] {
        assert_loops_agree(
            "a b\nĠ ab\nÃ ©\n7 7\nĠ Ġ\n' s\n, Ċ".as_bytes(),
            json!({ "pattern": pattern }),
        );
    }
    assert_loops_agree(b"a b</w>\na b\n' s</w>", json!({}));
    let file = unigram_file(&[("▁", -1.0), ("▁a", -2.5), ("a", -1.5), ("b", -3.0), ("ab", -4.5)]);
    for family in [Value::Null, json!("t5"), json!("albert")] {
        assert_loops_agree(&file, json!({ "family": family }));
    }
}
