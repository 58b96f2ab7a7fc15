use serde_json::{Value, json};

use super::*;
use crate::base::seed::Seed;
use crate::definition::stages::{Decoder, Normalizer, PreTokenizer};
use crate::definition::template::Slot;

/// Reads files, given by name, with the options of `load`.
pub fn read(files: &[(&str, &[u8])], mut options: Value) -> Result<Definition> {
    options["names"] = files.iter().map(|file| file.0).collect();
    options["is_new"] = true.into();
    let (contents, limits) = (Vec::from_iter(files.iter().map(|file| file.1)), Limits::default());
    let source = Source::new(options.to_string().as_bytes(), &contents, &limits)?;
    load(source, &mut Budget::new(limits, Seed(1))).map(|loaded| loaded.definition)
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
    assert_eq!((gpt2.vocab.id("abc"), gpt2.all_roles().end_marker), (Some(257), Some(258)));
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
fn every_name_of_a_class_finds_its_family() {
    let file = unigram_file(&[("▁a", -1.0)]);
    for model_type in ["t5", "mt5", "musicgen"] {
        let config = json!({ "model_type": model_type }).to_string();
        let files = [("spiece.model", &file[..]), ("config.json", config.as_bytes())];
        assert_eq!(read(&files, json!({})).unwrap().provenance.family, Some("t5"));
    }
    for family in transformers::Family::all() {
        assert_eq!(transformers::Class::named(family.class).family.unwrap().name, family.name);
    }
}

#[test]
fn no_option_is_ignored() {
    let file = unigram_file(&[("▁a", -1.0)]);
    for &name in isotok_shared::protocol::CLASS_OPTIONS {
        let error = read(&[("a.model", &file)], json!({ name: true })).err().unwrap();
        assert_eq!(error.to_string(), format!("{name} needs a family"));
    }
}

#[test]
fn an_error_names_the_file_and_the_line() {
    let error = read(&[("merges.txt", b"a b\nqq z")], json!({})).err().unwrap().to_string();
    assert!(error.starts_with("merges.txt, line 2: \"qq\" is no byte"), "{error}");
}
