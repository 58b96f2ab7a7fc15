//! The one place that looks at a whole definition. It picks a tuned loop and other shortcuts where
//! the stages allow them, and otherwise the general loop. No choice here may change a result.

mod byte_level;
pub mod spaces;
mod words;

use spaces::SafeSpaces;

use super::boundary::Boundaries;
use super::byte_level::ByteLevel;
use super::general::{Block, General};
use super::words::Words;
use crate::base::error::Result;
use crate::base::limits::Work;
use crate::base::regex::Pattern;
use crate::base::seed::Seed;
use crate::base::text::Text;
use crate::definition::added::AddedToken;
use crate::definition::model::Model as ModelDefinition;
use crate::definition::stages::{ClipCleanUp, Normalizer, PreTokenizer};
use crate::model::bpe::{CharBpe, take_merges};
use crate::model::cache::Cache;
use crate::model::{Model, ModelVocab, SentencePiece, Sink, Unigram, WordPiece};
use crate::normalize::Normalizers;
use crate::split::{Cuts, KnownPattern, Step, steps_of};

/// The stages that turn text into ids.
pub struct Stages {
    pub normalizers: Vec<Normalizer>,
    pub pre_tokenizers: Vec<PreTokenizer>,
    pub model: ModelDefinition,
}

pub struct Plan {
    pub normalizers: Normalizers,
    /// The normalizers after those, which `last` stands for.
    pub deferred: Normalizers,
    /// The pre-tokenizers that `last` does not stand for.
    pub steps: Vec<Step>,
    pub last: Loop,
    /// For text that needs no repair, lower case may stand for the normalizers.
    pub may_only_lowercase: bool,
    /// No stage treats the start of a text apart, so `last` may take the added tokens too.
    pub takes_added: bool,
    /// The first normalizer reads surrogates, and replaces them itself.
    pub takes_surrogates: bool,
    /// The model spells an unknown token as the text that it stands for.
    pub has_surfaces: bool,
    /// This id is dropped where it starts a text and a special token follows it.
    pub lone_space: Option<u32>,
    pub boundaries: Boundaries,
}

/// What takes the pieces that the steps leave.
pub enum Loop {
    General(Box<General>),
    ByteLevel(Box<ByteLevel>),
    Words(Box<Words>),
}

impl Loop {
    fn general(model: Model, cached: bool, seed: &mut Seed) -> Self {
        let block = cached.then(|| Block::new(Cache::new(seed)));
        Self::General(Box::new(General { model, block }))
    }

    #[inline]
    pub fn push(&mut self, text: Text, parse_special: bool, sink: &mut Sink) -> Result<()> {
        match self {
            Self::General(general) => general.push(text, sink),
            Self::ByteLevel(tuned) => tuned.encode(text, parse_special, sink),
            Self::Words(tuned) => tuned.encode(text, sink),
        }
    }

    /// Writes the ids of the pieces that wait.
    #[inline]
    pub fn flush(&mut self, sink: &mut Sink) -> Result<()> {
        if let Self::General(general) = self { general.flush(sink) } else { Ok(()) }
    }

    #[cold]
    pub fn clear_cache(&mut self) {
        match self {
            Self::General(general) => general.block.iter_mut().for_each(|it| it.cache.clear()),
            Self::ByteLevel(tuned) => tuned.cache.clear(),
            Self::Words(tuned) => tuned.cache.clear(),
        }
    }

    /// The pattern whose vector splitter it runs.
    pub fn known_pattern(&self) -> Option<KnownPattern> {
        if let Self::ByteLevel(tuned) = self { Some(tuned.pattern) } else { None }
    }

    /// The places that no merge reaches across, if the text is not split before BPE.
    pub fn unmerged(&self) -> Option<&Cuts> {
        if let Self::Words(words) = self { words.skips_steps.then_some(&words.cuts) } else { None }
    }

    pub fn sentencepiece(&mut self) -> Option<&mut SentencePiece> {
        let Self::General(general) = self else { return None };
        if let Model::SentencePiece(model) = &mut general.model { Some(model) } else { None }
    }

    pub fn unknown(&mut self) -> Option<u32> {
        self.sentencepiece().map(|model| model.unknown())
    }
}

impl Plan {
    /// Without `tuned`, every stage runs as it is written, and nothing is cached.
    pub fn new(
        Stages { mut normalizers, mut pre_tokenizers, model }: Stages,
        vocab: &ModelVocab,
        added: &[AddedToken],
        tuned: bool,
        seed: &mut Seed,
        work: &mut Work,
    ) -> Result<Self> {
        let (limits, mut deferred) = (*vocab.limits(), Vec::new());
        let has_surfaces =
            matches!(model, ModelDefinition::Unigram(_) | ModelDefinition::SentencePiece(_));
        let safe_spaces = SafeSpaces::of(&normalizers, &pre_tokenizers);
        let mut planner = words::Planner { vocab, tuned, seed, work };
        let stages = &mut pre_tokenizers;
        let mut last = match model {
            ModelDefinition::Bpe(mut bpe) => {
                let merges = take_merges(&mut bpe, vocab, planner.seed, planner.work)?;
                if tuned
                    && let Some(last) =
                        byte_level::take_loop(stages, &bpe, &merges, vocab, planner.seed)
                {
                    last
                } else {
                    let spaces = planner.take_spaces(&normalizers, stages, &bpe, &merges);
                    // Byte tokens would also spell a prefix or a suffix.
                    let is_short = !bpe.byte_fallback || bpe.prefix.len() + bpe.suffix.len() == 0;
                    let falls_back = bpe.byte_fallback;
                    let model = Box::new(CharBpe::new(bpe, &merges, vocab, planner.seed));
                    match spaces {
                        Some(spaces) => {
                            if spaces.is_normalizer {
                                deferred = spaces.undo(&mut normalizers, stages, added);
                            }
                            planner.with_spaces(model, spaces)?
                        }
                        None if is_short => {
                            planner.take_loop(stages, Model::CharBpe(model), falls_back)?
                        }
                        None => Loop::general(Model::CharBpe(model), false, planner.seed),
                    }
                }
            }
            ModelDefinition::WordPiece(model) => {
                let model = WordPiece::new(model, vocab, planner.work)?;
                planner.take_loop(stages, Model::WordPiece(Box::new(model)), false)?
            }
            ModelDefinition::WordLevel(unknown) => {
                planner.take_loop(stages, Model::WordLevel(unknown), false)?
            }
            ModelDefinition::Unigram(model) => {
                let falls_back = model.byte_fallback;
                let model = Unigram::new(model, vocab, planner.work)?;
                planner.take_loop(stages, Model::Unigram(Box::new(model)), falls_back)?
            }
            ModelDefinition::SentencePiece(model) => {
                let model = SentencePiece::new(model, vocab, tuned, seed, work)?;
                // It has a cache of its own, because it must carry a score from word to word.
                Loop::general(Model::SentencePiece(Box::new(model)), false, seed)
            }
        };
        let boundaries = boundaries(&normalizers, &pre_tokenizers, &last, safe_spaces);
        let steps = steps_of(pre_tokenizers, limits, work)?;
        Ok(Self {
            may_only_lowercase: steps.is_empty() && may_only_lowercase(&normalizers, &last, added),
            takes_added: steps.is_empty() && normalizers.is_empty() && last.unmerged().is_some(),
            takes_surrogates: matches!(normalizers[..], [Normalizer::Clip(_), ..]),
            normalizers: match tuned {
                true => Normalizers::tuned(normalizers, limits, work)?,
                false => Normalizers::new(normalizers, limits, work)?,
            },
            deferred: Normalizers::new(deferred, limits, work)?,
            lone_space: vocab
                .id("▁")
                .filter(|_| last.sentencepiece().is_some_and(|it| it.is_anchored())),
            steps,
            last,
            has_surfaces,
            boundaries,
        })
    }
}

/// CLIP's pattern drops whitespace, so collapsing it matters only to a token that holds some.
fn may_only_lowercase(normalizers: &[Normalizer], last: &Loop, added: &[AddedToken]) -> bool {
    let Loop::ByteLevel(tuned) = last else { return false };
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

/// `earlier` are the pre-tokenizers that `last` does not stand for.
fn boundaries(
    normalizers: &[Normalizer],
    earlier: &[PreTokenizer],
    last: &Loop,
    safe_spaces: Option<SafeSpaces>,
) -> Boundaries {
    let is_prefix = |stage: &PreTokenizer| matches!(stage, PreTokenizer::PrefixSpace);
    let is_harmless = |stage| is_prefix(stage) || matches!(stage, PreTokenizer::Digits { .. });
    match (normalizers, last) {
        ([Normalizer::Clip(_)], _) => {
            Boundaries::None("CLIP's clean-up of a line depends on the lines before it")
        }
        ([] | [Normalizer::NFC], Loop::ByteLevel(tuned))
            if !tuned.pattern.has_gaps() && earlier.iter().all(is_harmless) =>
        {
            let prefix_space = earlier.iter().any(is_prefix);
            Boundaries::KnownPattern { nfc: !normalizers.is_empty(), prefix_space }
        }
        (_, Loop::General(general)) if let Model::SentencePiece(model) = &general.model => {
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
            Some(SafeSpaces::Unmerged { .. }) if last.unmerged().is_none() => Boundaries::UNKNOWN,
            _ => safe_spaces.map_or(Boundaries::UNKNOWN, Boundaries::Spaces),
        },
    }
}
