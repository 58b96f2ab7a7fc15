//! The two classes that take a text apart into its smallest units: Wav2Vec2 into characters, and
//! ByT5 into bytes. Neither has a fast form, and ByT5 has no file either.

use super::{Class, Config};
use crate::base::alphabet;
use crate::base::error::{Result, Within};
use crate::definition::Definition;
use crate::definition::added::AddedToken;
use crate::definition::model::{Bpe, Model};
use crate::definition::roles::Role;
use crate::definition::stages::{Decoder, Normalizer, PreTokenizer};
use crate::definition::template::{Slot, Template};
use crate::formats::file::{File, FileKind};
use crate::formats::{Budget, tokens};

/// ByT5's first ids. The bytes follow, and then the sentinels.
const BEFORE_BYTES: [(Role, &str); 3] =
    [(Role::Pad, "<pad>"), (Role::Eos, "</s>"), (Role::Unk, "<unk>")];

/// Wav2Vec2's `vocab.json`.
pub fn read_letters(file: &File, config: &Config, budget: &mut Budget) -> Result<Definition> {
    let vocab = tokens::read_vocab_file(file, budget)?;
    let unknown = config.tokens.content(Role::Unk).unwrap_or("<unk>");
    let unknown = tokens::unk_token_id(unknown, &vocab).within(&file.name)?;
    let mut definition = Definition::new(vocab, Model::WordLevel(unknown));
    definition.pre_tokenizers = vec![PreTokenizer::FixedLength(1)];
    definition.provenance.format = "vocab.json";
    Ok(definition)
}

pub fn apply_to_letters(
    definition: &mut Definition,
    config: &mut Config,
    class: &Class,
) -> Result<()> {
    let Config { settings, tokens, .. } = config;
    let word_delimiter = tokens.take_content("word_delimiter_token").unwrap_or("|".into());
    tokens.name_by_default(class, false, |_, _| true);
    let named = tokens.add_to(definition, FileKind::Vocab)?;
    // The class adds each longer token, so that it is found whole. The delimiter is no marker.
    definition.added.retain(|token| token.content != word_delimiter);
    let (vocab, lower_case) = (definition.vocab.clone(), settings.do_lower_case.or(false)?);
    let mut is_special = vec![false; vocab.size() as usize];
    definition.added.iter().for_each(|token| is_special[token.id as usize] |= token.special);
    for (id, name) in vocab.model_tokens().filter(|it| it.1.chars().count() > 1) {
        let special = is_special[id as usize];
        let token = AddedToken { special, normalized: !special, ..AddedToken::special(name, id) };
        definition.add_token_at(AddedToken { lstrip: true, rstrip: true, ..token })?;
    }
    // With `do_lower_case`, an ordinary token is looked for in the lower-cased text.
    let has_capitals =
        |token: &AddedToken| !token.special && token.content.contains(char::is_uppercase);
    definition.added.retain(|it| !(lower_case && has_capitals(it) && vocab.is_in_model(it.id)));
    let space = settings.replace_word_delimiter_char.or(" ".into())?;
    let pad_token = named.content(Role::Pad).unwrap_or_default().into();
    let spaces = Normalizer::replace(" ", &word_delimiter);
    definition.pre_tokenizers.insert(0, PreTokenizer::Normalize(spaces));
    definition.decoders = vec![
        Decoder::Ctc { pad_token, word_delimiter: String::new(), cleanup: false, needs_pad: true },
        Decoder::replace(&word_delimiter, &space),
        Decoder::Fuse,
        Decoder::Strip { content: ' ', start: u32::MAX, stop: u32::MAX },
    ];
    // The setting says that the user's texts are in lower case, and the vocabulary is not.
    if lower_case {
        definition.normalizers = vec![Normalizer::Lowercase];
        definition.pre_tokenizers.insert(0, PreTokenizer::Normalize(Normalizer::Uppercase));
        definition.decoders.insert(1, Decoder::Lowercase);
    }
    definition.template = Template::around(&[], &[], &[]);
    finish(definition, config)
}

/// ByT5's vocabulary, as a byte-level BPE without merges.
pub fn bytes(config: &Config, budget: &mut Budget) -> Result<Definition> {
    let mut vocab = budget.new_vocab(512);
    for (role, usual) in BEFORE_BYTES {
        vocab.push(config.tokens.content(role).unwrap_or(usual))?;
    }
    (0..=255).try_for_each(|byte| vocab.push(&alphabet::letter(byte).to_string()).map(drop))?;
    let mut definition = Definition::gpt2(vocab, Bpe::default());
    definition.provenance.format = "bytes";
    Ok(definition)
}

pub fn apply_to_bytes(
    definition: &mut Definition,
    config: &mut Config,
    class: &Class,
) -> Result<()> {
    let Config { settings, tokens, .. } = config;
    for (role, usual) in BEFORE_BYTES {
        tokens.name_with_strip(role, usual);
    }
    tokens.name_by_default(class, false, |_, _| true);
    if !tokens.add_to(definition, FileKind::Bytes)?.has_additional() {
        for number in 0..settings.extra_ids.or(125)? {
            definition.push_token(AddedToken::special(&format!("<extra_id_{number}>"), 0))?;
        }
    }
    let end = (Slot::Once(1), 0);
    let (first, second) = ([(Slot::A, 0), end], [(Slot::B, 0), end]);
    definition.template = Template { single: first.into(), pair: [first, second].concat() };
    finish(definition, config)
}

fn finish(definition: &mut Definition, Config { settings, .. }: &Config) -> Result<()> {
    definition.row_options.first_keeps_odd = true;
    definition.cleans_up =
        settings.clean_up_tokenization_spaces.or(false)? && !definition.is_like_gpt2();
    settings.apply_to_rows(definition)
}
