//! The models `llama` and `t5`: SentencePiece's BPE and Unigram, as llama.cpp runs them.

use std::sync::Arc;

use super::metadata::Metadata;
use super::tokens::{TokenType, Tokens};
use crate::base::charsmap::Charsmap;
use crate::base::error::{Result, fail};
use crate::base::regex::{Dialect, Pattern};
use crate::definition::Definition;
use crate::definition::model::{Model, Unigram};
use crate::definition::sentencepiece::{ModelFile, NormalizerSpec, PieceKind, SPACE, SpaceFlags};
use crate::definition::stages::{Decoder, Metaspace, Normalizer, PreTokenizer, PrependScheme};
use crate::formats::sentencepiece;

const ADDS_SPACE: &str = "tokenizer.ggml.add_space_prefix";

/// llama.cpp merges through tokens of any type, so nearly all are normal pieces here.
pub fn bpe(metadata: &Metadata, tokens: Tokens, unknown: Option<u32>) -> Result<Definition> {
    let Tokens { vocab, scores, .. } = tokens;
    if vocab.iter().any(|(_, name)| name.len() >= sentencepiece::TOO_LONG) {
        fail!(Vocabulary, "a token has {} bytes or more", sentencepiece::TOO_LONG);
    }
    let bytes: Vec<u32> =
        vocab.byte_tokens().into_iter().collect::<Option<_>>().unwrap_or_default();
    let mut kinds = vec![PieceKind::Normal; scores.len()];
    bytes.iter().zip(0..=255).for_each(|(&id, byte)| kinds[id as usize] = PieceKind::Byte(byte));
    // Without byte tokens, llama.cpp fails on a character that has no token.
    let unknown = bytes.is_empty().then_some(unknown.unwrap_or(0));
    unknown.into_iter().for_each(|id| kinds[id as usize] = PieceKind::Unknown);
    let add_dummy = metadata.flag(ADDS_SPACE, true)?;
    let spaces =
        SpaceFlags { add_dummy, dummy_is_suffix: false, remove_extra: false, escape: true };
    let file = Arc::new(ModelFile {
        unknown_surface: unknown.and_then(|id| vocab.name(id)).unwrap_or_default().into(),
        pieces: vocab.into(),
        normalizer: NormalizerSpec { charsmap: Charsmap::default(), spaces },
        denormalizer: None,
        is_bpe: true,
        scores,
        kinds,
        unknown,
        bytes,
    });
    Ok(sentencepiece::define(file, None, None))
}

/// llama.cpp adds up scores in f64, as `tokenizers` does, but normalizes as SentencePiece does.
pub fn unigram(metadata: &Metadata, tokens: Tokens, unknown: Option<u32>) -> Result<Definition> {
    let Tokens { vocab, types, scores } = tokens;
    let typed = || types.iter().zip(&scores);
    let lowest = typed().filter(|it| *it.0 == TokenType::Normal).fold(f32::MAX, |a, b| a.min(*b.1));
    let score = |(of_type, &score): (&TokenType, &f32)| match of_type {
        TokenType::Normal | TokenType::Unused => score.clamp(f32::MIN, f32::MAX).into(),
        TokenType::UserDefined => 0.0,
        _ => f64::NEG_INFINITY,
    };
    if unknown.is_none() {
        fail!(Vocabulary, "it names no unknown token");
    }
    let (scores, lowest_score) = (typed().map(score).collect(), Some(lowest));
    let model = Model::Unigram(Unigram { scores, unknown, byte_fallback: false, lowest_score });

    let remove_extra = metadata.flag("tokenizer.ggml.remove_extra_whitespaces", false)?;
    let adds_space = metadata.flag(ADDS_SPACE, false)? || remove_extra;
    let charsmap =
        Charsmap::new(metadata.bytes("tokenizer.ggml.precompiled_charsmap")?.unwrap_or(&[]))?;
    let spaces =
        SpaceFlags { add_dummy: remove_extra, dummy_is_suffix: false, remove_extra, escape: false };
    let mut normalizers = vec![Normalizer::SentencePiece(NormalizerSpec { charsmap, spaces })];
    if adds_space && !remove_extra {
        // A text of spaces alone gets none.
        let pattern = Pattern::Regex(r"\A(?= *[^ ])".into(), Dialect::Oniguruma);
        normalizers.push(Normalizer::Replace { pattern, content: " ".into() });
    }
    // llama.cpp splits nothing. Taking word by word is the same if no token spans two words.
    let spans_words = |name: &str| name.chars().skip(1).any(|char| char == SPACE);
    let has_space = vocab.id("▁").is_some_and(|id| types[id as usize] == TokenType::Normal);
    let split = has_space
        && !typed()
            .zip(vocab.iter())
            .any(|((&of_type, _), (_, name))| of_type != TokenType::Control && spans_words(name));
    let metaspace = Metaspace { replacement: SPACE, prepend: PrependScheme::Never, split };
    let strip = Decoder::Strip { content: ' ', start: adds_space.into(), stop: 0 };
    Ok(Definition {
        normalizers,
        pre_tokenizers: vec![PreTokenizer::Metaspace(metaspace)],
        decoders: vec![Decoder::replace("▁", " "), Decoder::Fuse, strip],
        ..Definition::new(vocab, model)
    })
}
