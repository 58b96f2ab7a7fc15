//! The stages of GPT-2's and CLIP's tokenizers, and the options of `load` that change them.

use super::Definition;
use super::added::{AddedToken, keep_last_of_each};
use super::model::{Bpe, Model};
use super::patterns::{CLIP, CLIP_MARKERS};
use super::stages::{ClipCleanUp, Decoder, Normalizer, PreTokenizer};
use super::vocab::Vocab;
use crate::base::alphabet::END_OF_WORD;
use crate::base::error::{Result, fail};
use crate::base::regex::Pattern;

/// OpenAI replaces `</w>` in the joined text, so also where the tokens `<`, `/`, `w`, `>` spell it.
pub fn clip_decoders() -> Vec<Decoder> {
    vec![Decoder::ByteLevel, Decoder::replace(END_OF_WORD, " ")]
}

/// Whether the model gets each byte as a letter of GPT-2's alphabet.
pub fn spells_bytes(stages: &[PreTokenizer]) -> bool {
    matches!(stages.last(), Some(PreTokenizer::ByteLevel { .. }))
}

impl Definition {
    pub fn gpt2(vocab: Vocab, bpe: Bpe) -> Self {
        let byte_level = PreTokenizer::ByteLevel { add_prefix_space: false, use_regex: true };
        let (pre_tokenizers, decoders) = (vec![byte_level], vec![Decoder::ByteLevel]);
        Self { pre_tokenizers, decoders, ..Self::new(vocab, Model::Bpe(bpe)) }
    }

    pub fn clip(vocab: Vocab, bpe: Bpe, markers: Vec<AddedToken>) -> Self {
        Self {
            normalizers: vec![Normalizer::Clip(ClipCleanUp::OpenAi)],
            pre_tokenizers: vec![PreTokenizer::Clip { markers }, PreTokenizer::BYTES],
            decoders: clip_decoders(),
            ..Self::new(vocab, Model::Bpe(Bpe { suffix: END_OF_WORD.into(), ..bpe }))
        }
    }

    /// The model, if it is byte-level BPE, as GPT-2's and CLIP's are.
    pub fn byte_bpe(&self) -> Option<&Bpe> {
        match &self.model {
            Model::Bpe(bpe) if spells_bytes(&self.pre_tokenizers) => Some(bpe),
            _ => None,
        }
    }

    pub fn is_clip(&self) -> bool {
        let is_clips_pattern = |stage: &PreTokenizer| match stage {
            PreTokenizer::Split { pattern: Pattern::Regex(regex, _), .. } => regex.ends_with(CLIP),
            other => matches!(other, PreTokenizer::Clip { .. }),
        };
        self.byte_bpe().is_some_and(|bpe| bpe.suffix == END_OF_WORD)
            && self.pre_tokenizers.iter().any(is_clips_pattern)
    }

    pub fn is_like_gpt2(&self) -> bool {
        self.byte_bpe().is_some() && !self.is_clip()
    }

    /// The option `pattern`: `regex`, as tiktoken reads it, replaces the file's split pattern.
    pub fn set_pattern(&mut self, regex: &str) -> Result<()> {
        if !self.is_like_gpt2() {
            fail!(Input, "pattern applies only to byte-level BPE, and clean only to CLIP");
        }
        let stages = &mut self.pre_tokenizers;
        if let Some(PreTokenizer::ByteLevel { add_prefix_space: true, .. }) = stages.pop() {
            stages.push(PreTokenizer::PrefixSpace);
        }
        stages.retain(|stage| !matches!(stage, PreTokenizer::Split { .. }));
        stages.extend([PreTokenizer::matches_of(regex), PreTokenizer::BYTES]);
        Ok(())
    }

    /// The option `clean`: gives CLIP a clean-up of OpenAI or open_clip, and OpenAI's pattern too.
    pub fn set_clean_up(&mut self, mode: ClipCleanUp) -> Result<()> {
        if !self.is_clip() {
            fail!(Input, "clean applies only to CLIP");
        }
        let markers = self.clip_markers().to_vec();
        self.normalizers = vec![Normalizer::Clip(mode)];
        self.pre_tokenizers = vec![PreTokenizer::Clip { markers }, PreTokenizer::BYTES];
        Ok(())
    }

    /// The special tokens that OpenAI's pattern for CLIP finds. They are not among `added`.
    pub fn clip_markers(&self) -> &[AddedToken] {
        let [PreTokenizer::Clip { markers }, ..] = &self.pre_tokenizers[..] else { return &[] };
        markers
    }

    /// Moves CLIP's two markers, and the ids that `is_marker` picks, from `added` into the split
    /// pattern. OpenAI finds them there, whereas `tokenizers` takes them out before it splits.
    pub fn leave_markers_to_pattern(&mut self, is_marker: impl Fn(u32) -> bool) {
        if let [PreTokenizer::Clip { markers }, ..] = &mut self.pre_tokenizers[..] {
            let moves =
                |it: &mut AddedToken| CLIP_MARKERS.contains(&&*it.content) || is_marker(it.id);
            markers.extend(self.added.extract_if(.., moves));
            keep_last_of_each(markers);
        }
    }
}
