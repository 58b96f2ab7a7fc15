//! The stages of GPT-2's and CLIP's tokenizers, and the options of `load` that change them.

use crate::base::alphabet::{self, END_OF_WORD};
use crate::base::error::{Result, fail};
use crate::base::regex::Pattern;
use crate::definition::Definition;
use crate::definition::added::AddedToken;
use crate::definition::model::{Bpe, Model};
use crate::definition::patterns::{CLIP, CLIP_MARKERS};
use crate::definition::stages::{ClipCleanUp, Decoder, Normalizer, PreTokenizer};
use crate::definition::vocab::Vocab;

pub fn gpt2(vocab: Vocab, bpe: Bpe) -> Definition {
    Definition {
        pre_tokenizers: vec![PreTokenizer::ByteLevel { add_prefix_space: false, use_regex: true }],
        decoders: vec![Decoder::ByteLevel],
        ..Definition::new(vocab, Model::Bpe(bpe))
    }
}

pub fn clip(vocab: Vocab, bpe: Bpe, markers: Vec<AddedToken>) -> Definition {
    Definition {
        normalizers: vec![Normalizer::Clip(ClipCleanUp::OpenAi)],
        pre_tokenizers: vec![PreTokenizer::Clip { markers }, PreTokenizer::BYTES],
        decoders: clip_decoders(),
        ..Definition::new(vocab, Model::Bpe(Bpe { suffix: END_OF_WORD.into(), ..bpe }))
    }
}

/// OpenAI replaces `</w>` in the joined text, so also where several tokens spell it.
pub fn clip_decoders() -> Vec<Decoder> {
    vec![Decoder::ByteLevel, Decoder::replace(END_OF_WORD, " ")]
}

pub fn spells_bytes(stages: &[PreTokenizer]) -> bool {
    matches!(stages.last(), Some(PreTokenizer::ByteLevel { .. }))
}

/// The model, if it is BPE on spelled bytes.
fn byte_bpe(definition: &Definition) -> Option<&Bpe> {
    match &definition.model {
        Model::Bpe(bpe) if spells_bytes(&definition.pre_tokenizers) => Some(bpe),
        _ => None,
    }
}

pub fn is_clip(definition: &Definition) -> bool {
    let is_clips_pattern = |stage: &PreTokenizer| match stage {
        PreTokenizer::Split { pattern: Pattern::Regex(regex, _), .. } => regex.ends_with(CLIP),
        other => matches!(other, PreTokenizer::Clip { .. }),
    };
    byte_bpe(definition).is_some_and(|bpe| bpe.suffix == END_OF_WORD)
        && definition.pre_tokenizers.iter().any(is_clips_pattern)
}

pub fn is_like_gpt2(definition: &Definition) -> bool {
    byte_bpe(definition).is_some() && !is_clip(definition)
}

/// Names a byte-level model for people, and counts the bytes that it drops.
pub fn describe(definition: &mut Definition) {
    let Some(bpe) = byte_bpe(definition) else { return };
    let is_dropped = |letter: &char| {
        bpe.unknown.is_none()
            && !bpe.byte_fallback
            && definition.vocab.model_id(&letter.to_string()).is_none()
    };
    definition.source.missing_bytes = alphabet::in_id_order().filter(is_dropped).count();
    definition.source.model = if is_clip(definition) { "CLIP BPE" } else { "byte-level BPE" };
}

/// Has a regular expression, as tiktoken reads it, split the text.
pub fn set_pattern(definition: &mut Definition, regex: &str) -> Result<()> {
    if !is_like_gpt2(definition) {
        fail!(Input, "pattern applies only to byte-level BPE, and clean only to CLIP");
    }
    let stages = &mut definition.pre_tokenizers;
    if let Some(PreTokenizer::ByteLevel { add_prefix_space: true, .. }) = stages.pop() {
        stages.push(PreTokenizer::PrefixSpace);
    }
    stages.retain(|stage| !matches!(stage, PreTokenizer::Split { .. }));
    stages.extend([PreTokenizer::matches_of(regex), PreTokenizer::BYTES]);
    Ok(())
}

/// Gives CLIP one of OpenAI's and open_clip's clean-ups, and with it their pattern.
pub fn set_clean_up(definition: &mut Definition, mode: ClipCleanUp) -> Result<()> {
    if !is_clip(definition) {
        fail!(Input, "clean applies only to CLIP");
    }
    let markers = markers(definition).map(std::mem::take).unwrap_or_default();
    definition.normalizers = vec![Normalizer::Clip(mode)];
    definition.pre_tokenizers = vec![PreTokenizer::Clip { markers }, PreTokenizer::BYTES];
    Ok(())
}

/// The tokens that OpenAI's pattern finds, if that is the pattern.
pub fn markers(definition: &mut Definition) -> Option<&mut Vec<AddedToken>> {
    match definition.pre_tokenizers.first_mut()? {
        PreTokenizer::Clip { markers } => Some(markers),
        _ => None,
    }
}

/// OpenAI finds its markers with the split pattern, where `tokenizers` takes them out first.
/// `more` are further markers, in the order of their ids.
pub fn leave_to_pattern(definition: &mut Definition, more: &[(String, u32)]) {
    let mut added = std::mem::take(&mut definition.added);
    if let Some(markers) = markers(definition) {
        markers.extend(added.extract_if(.., |token| {
            CLIP_MARKERS.contains(&&*token.content)
                || more.binary_search_by_key(&token.id, |marker| marker.1).is_ok()
        }));
        super::tokens::keep_last_of_each(markers);
    }
    definition.added = added;
}
