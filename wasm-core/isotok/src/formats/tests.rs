use serde_json::{Value, json};

use super::*;
use crate::base::json as reader;
use crate::definition::stages::{Decoder, Normalizer, PreTokenizer};
use crate::definition::template::Slot;

/// Reads files, given by name, with the options of `load`.
pub fn read(files: &[(&str, &[u8])], mut options: Value) -> Result<Definition> {
    options["names"] = files.iter().map(|file| file.0).collect();
    let (options, limits) = (options.to_string(), Limits::default());
    let options = reader::options(options.as_bytes(), |fields| Options::read(fields, Vec::new()))?;
    let mut loader = Loader::new(options, limits, Seed(1));
    loader.read(&files.iter().map(|file| file.1).collect::<Vec<_>>())
}

/// A Unigram `.model` file: `<unk>`, `</s>`, and then the pieces.
pub fn unigram_file(pieces: &[(&str, f32)]) -> Vec<u8> {
    let field = |tag: u8, bytes: &[u8]| [&[tag, bytes.len() as u8], bytes].concat();
    let kinds = [("<unk>", 0.0, 2), ("</s>", 0.0, 3)].into_iter();
    let all = kinds.chain(pieces.iter().map(|&(name, score)| (name, score, 1)));
    let piece = |(name, score, kind): (&str, f32, u8)| {
        let parts =
            [&field(0x0a, name.as_bytes())[..], &[0x15], &score.to_le_bytes(), &[0x18, kind]];
        field(0x0a, &parts.concat())
    };
    all.flat_map(piece).collect()
}

#[test]
fn merges_become_the_stages_of_gpt2_or_of_clip() {
    let gpt2 = read(&[("merges.txt", b"a b\nab c")], json!({})).unwrap();
    assert_eq!((gpt2.vocab.id("abc"), gpt2.end_marker), (Some(257), Some(258)));
    assert!(matches!(gpt2.pre_tokenizers[..], [PreTokenizer::ByteLevel { use_regex: true, .. }]));
    let clip = read(&[("merges.txt", b"a b</w>")], json!({})).unwrap();
    assert!(matches!(clip.normalizers[..], [Normalizer::Clip(_)]));
    assert!(matches!(clip.decoders[..], [Decoder::ByteLevel, Decoder::Replace { .. }]));
}

#[test]
fn a_family_is_stages_tokens_and_a_template() {
    let file = unigram_file(&[("▁a", -1.0)]);
    let options = json!({ "family": "t5", "legacy": false, "extra_ids": 2 });
    let t5 = read(&[("spiece.model", &file)], options).unwrap();
    assert!(t5.normalizers == [Normalizer::replace("▁", " "), Normalizer::Insert('▁')]);
    assert_eq!(["<extra_id_1>", "<extra_id_0>"].map(|name| t5.vocab.id(name)), [Some(3), Some(4)]);
    assert!(t5.template.single == [(Slot::A, 0), (Slot::Once(1), 0)]);
}

#[test]
fn an_error_names_the_file_and_the_line() {
    let error = read(&[("merges.txt", b"a b\nqq z")], json!({})).err().unwrap().to_string();
    assert!(error.starts_with("merges.txt, line 2: \"qq\" is no byte"), "{error}");
}
