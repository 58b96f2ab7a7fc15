//! The one place that looks at a whole definition. It picks a tuned loop and other shortcuts where
//! the stages allow them, and otherwise the general loop. No choice here may change a result.

mod for_bytes;
mod for_words;
pub mod spaces;

use for_words::Planner;
use spaces::SafeSpaces;

use crate::base::error::Result;
use crate::base::limits::Work;
use crate::base::regex::Pattern;
use crate::base::seed::Seed;
use crate::definition::Definition;
use crate::definition::added::AddedToken;
use crate::definition::model::{Bpe, Model};
use crate::definition::stages::{ClipCleanUp, Normalizer, PreTokenizer};
use crate::loops::{Encoder, ModelLoop};
use crate::model::bpe::{CharBpe, keep_live_merges, list_merges};
use crate::model::{
    ModelEncoder, ModelVocab, SentencePieceEncoder, UnigramEncoder, WordPieceEncoder,
};
use crate::normalize::Normalizers;
use crate::split::steps_of;

pub struct Plan {
    pub normalizers: Normalizers,
    /// Normalizers that the tuned loop applies itself, such as Gemma's of " " to "▁". Only
    /// `normalize` still runs them.
    pub deferred: Normalizers,
    pub encoder: Encoder,
    /// The first normalizer reads surrogates, and replaces them itself.
    pub takes_surrogates: bool,
    /// The model spells an unknown token as the text that it stands for.
    pub has_surfaces: bool,
    pub boundaries: Boundaries,
}

/// Where a huge text may be divided without changing its ids.
#[derive(Clone, Copy)]
pub enum Boundaries {
    /// Nowhere that a part of the text could show, for this reason.
    None(&'static str),
    /// Where each of the known patterns starts a piece, whatever lies around it.
    KnownPattern { nfc: bool, prefix_space: bool },
    /// At a space between solid characters.
    SentencePiece,
    /// At some spaces, where the stages take the text word by word.
    Spaces(SafeSpaces),
}

impl Boundaries {
    const UNKNOWN: Self =
        Self::None("this model's pieces or its clean-up may reach across a space");
}

impl Plan {
    /// Unless it `is_tuned`, every stage runs as it is written, and nothing is cached.
    pub fn new(
        definition: &Definition,
        vocab: &ModelVocab,
        is_tuned: bool,
        seed: &mut Seed,
        work: &mut Work,
    ) -> Result<Self> {
        let Definition { normalizers, pre_tokenizers, added, model, .. } = definition;
        let edition = definition.edition;
        let safe_spaces = SafeSpaces::of(normalizers, pre_tokenizers);
        let (normalizers, stages, deferred) =
            (normalizers.clone(), pre_tokenizers.clone(), Vec::new());
        let mut planner =
            Planner { normalizers, stages, deferred, vocab, added, edition, is_tuned, seed, work };
        let model_loop = planner.model_loop(model.clone())?;

        let (Planner { normalizers, stages, deferred, .. }, limits) = (planner, *vocab.limits());
        let boundaries = boundaries(&normalizers, &stages, &model_loop, safe_spaces);
        let steps = steps_of(stages, edition, limits, work)?;
        let may_only_lowercase =
            steps.is_empty() && may_only_lowercase(&normalizers, &model_loop, added);
        let takes_surrogates = matches!(normalizers[..], [Normalizer::Clip(_), ..]);
        let mut normalizers = match is_tuned {
            true => Normalizers::tuned(normalizers, edition, limits, work)?,
            false => Normalizers::new(normalizers, edition, limits, work)?,
        };
        normalizers.may_only_lowercase = may_only_lowercase;
        Ok(Self {
            deferred: Normalizers::new(deferred, edition, limits, work)?,
            encoder: Encoder { steps, model_loop },
            has_surfaces: matches!(model, Model::Unigram(_) | Model::SentencePiece(_)),
            normalizers,
            takes_surrogates,
            boundaries,
        })
    }
}

impl Planner<'_> {
    /// Picks the loop, and takes off the stages that it applies itself.
    fn model_loop(&mut self, model: Model) -> Result<ModelLoop> {
        let Self { vocab, added, is_tuned, .. } = *self;
        match model {
            Model::Bpe(bpe) => self.bpe_loop(bpe),
            Model::WordPiece(model) => {
                let model = WordPieceEncoder::new(model, vocab, self.work)?;
                self.take_loop(ModelEncoder::WordPiece(model.into()), false)
            }
            Model::WordLevel(unknown) => self.take_loop(ModelEncoder::WordLevel(unknown), false),
            Model::Unigram(model) => {
                let falls_back = model.byte_fallback;
                let model = UnigramEncoder::new(model, vocab, self.work)?;
                self.take_loop(ModelEncoder::Unigram(model.into()), falls_back)
            }
            Model::SentencePiece(model) => {
                let model =
                    SentencePieceEncoder::new(model, vocab, added, is_tuned, self.seed, self.work)?;
                // It has a cache of its own, because it must carry a score from word to word.
                Ok(ModelLoop::general(ModelEncoder::SentencePiece(model.into()), false, self.seed))
            }
        }
    }

    fn bpe_loop(&mut self, mut bpe: Bpe) -> Result<ModelLoop> {
        // Finding them takes time. It pays where it spares the look-up of whole pieces, as in Llama 3,
        // or halves a huge table of pairs, as in Gemma.
        let count = bpe.merges.list().map_or(0, <[_]>::len);
        let is_bloated = count > 1 << 18 && count > self.vocab.size() as usize * 3 / 2;
        if self.is_tuned && (bpe.ignore_merges || is_bloated) {
            keep_live_merges(&mut bpe, self.vocab, self.seed);
        }
        let merges = list_merges(&mut bpe, self.vocab, self.seed, self.work)?;
        if self.is_tuned
            && let Some(tuned) =
                for_bytes::take_loop(&mut self.stages, &bpe, &merges, self.vocab, self.seed)
        {
            return Ok(tuned);
        }
        let (spaces, falls_back) = (self.take_spaces(&bpe, &merges), bpe.byte_fallback);
        // The cache has room for one id for each byte, and byte tokens would also spell an affix.
        let fits_cache = !falls_back || bpe.prefix.len() + bpe.suffix.len() == 0;
        let model = Box::new(CharBpe::new(bpe, &merges, self.vocab, self.seed));
        match spaces {
            Some(spaces) => self.with_spaces(model, spaces),
            None if fits_cache => self.take_loop(ModelEncoder::CharBpe(model), falls_back),
            None => Ok(ModelLoop::general(ModelEncoder::CharBpe(model), false, self.seed)),
        }
    }
}

/// CLIP's pattern drops whitespace, so collapsing it matters only to a token that holds some.
fn may_only_lowercase(
    normalizers: &[Normalizer],
    model_loop: &ModelLoop,
    added: &[AddedToken],
) -> bool {
    let ModelLoop::ByteLevel(tuned) = model_loop else { return false };
    let is_clean_up = match normalizers {
        [Normalizer::Clip(ClipCleanUp::OpenAi)] => true,
        [Normalizer::NFC, Normalizer::Replace { pattern, content }, Normalizer::Lowercase] => {
            matches!(pattern, Pattern::Regex(source, _) if source == r"\s+") && content == " "
        }
        _ => false,
    };
    let mut tokens = added.iter().chain(tuned.markers.iter().flat_map(|markers| &markers.tokens));
    is_clean_up
        && tuned.pattern.has_gaps()
        && !tokens.any(|token| token.content.contains(char::is_whitespace))
}

/// `earlier` are the pre-tokenizers that `model_loop` does not apply itself.
fn boundaries(
    normalizers: &[Normalizer],
    earlier: &[PreTokenizer],
    model_loop: &ModelLoop,
    safe_spaces: Option<SafeSpaces>,
) -> Boundaries {
    let is_prefix = |stage: &PreTokenizer| matches!(stage, PreTokenizer::PrefixSpace);
    let is_harmless = |stage| is_prefix(stage) || matches!(stage, PreTokenizer::Digits { .. });
    match (normalizers, model_loop) {
        ([Normalizer::Clip(_)], _) => {
            Boundaries::None("CLIP's clean-up of a line depends on the lines before it")
        }
        ([] | [Normalizer::NFC], ModelLoop::ByteLevel(tuned))
            if !tuned.pattern.has_gaps() && earlier.iter().all(is_harmless) =>
        {
            let prefix_space = earlier.iter().any(is_prefix);
            Boundaries::KnownPattern { nfc: !normalizers.is_empty(), prefix_space }
        }
        (_, ModelLoop::General(general))
            if let ModelEncoder::SentencePiece(model) = &general.model =>
        {
            let is_alone = normalizers.is_empty() && earlier.is_empty();
            match is_alone && model.keeps_words_apart() {
                _ if !model.is_bpe() => Boundaries::None(
                    "Unigram's choice of pieces depends on the score of all the text before them",
                ),
                true => Boundaries::SentencePiece,
                false => Boundaries::UNKNOWN,
            }
        }
        _ => match safe_spaces {
            Some(SafeSpaces::Unmerged { .. }) if model_loop.unmerged().is_none() => {
                Boundaries::UNKNOWN
            }
            _ => safe_spaces.map_or(Boundaries::UNKNOWN, Boundaries::Spaces),
        },
    }
}
