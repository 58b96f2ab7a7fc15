//! The one place that looks at a whole definition. It picks a tuned loop and other shortcuts where
//! the stages allow them, and otherwise the general loop. No choice here may change a result.

use super::boundary::Boundaries;
use super::byte_level::ByteLevel;
use super::general::{Block, General};
use crate::base::error::Result;
use crate::base::limits::Work;
use crate::base::regex::{Dialect, Pattern};
use crate::base::seed::Seed;
use crate::base::text::Text;
use crate::definition::added::AddedToken;
use crate::definition::model::Model as ModelDefinition;
use crate::definition::patterns::*;
use crate::definition::stages::{Behavior, ClipCleanUp, Normalizer, PreTokenizer};
use crate::definition::vocab::Vocab;
use crate::model::bpe::{ByteBpe, CharBpe, take_merges};
use crate::model::cache::Cache;
use crate::model::{Model, SentencePiece, Sink};
use crate::normalize::Normalizers;
use crate::split::{Ends, KnownPattern, Markers, MergeableBytePairs, Step, add_steps};

/// The stages that turn text into ids.
pub struct Stages {
    pub normalizers: Vec<Normalizer>,
    pub pre_tokenizers: Vec<PreTokenizer>,
    pub model: ModelDefinition,
}

pub struct Plan {
    pub normalizers: Normalizers,
    /// The pre-tokenizers that `last` does not stand for.
    pub steps: Vec<Step>,
    pub last: Loop,
    /// For text that needs no repair, lower case may stand for the normalizers.
    pub may_only_lowercase: bool,
    /// The first normalizer reads surrogates, and replaces them itself.
    pub takes_surrogates: bool,
    pub boundaries: Boundaries,
}

/// What takes the pieces that the steps leave.
pub enum Loop {
    General(Box<General>),
    ByteLevel(Box<ByteLevel>),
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
        }
    }

    /// Writes the ids of the pieces that wait.
    #[inline]
    pub fn flush(&mut self, sink: &mut Sink) -> Result<()> {
        if let Self::General(general) = self { general.flush(sink) } else { Ok(()) }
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
        Stages { normalizers, mut pre_tokenizers, model }: Stages,
        vocab: &Vocab,
        added: &[AddedToken],
        tuned: bool,
        seed: &mut Seed,
        work: &mut Work,
    ) -> Result<Self> {
        let last = match model {
            ModelDefinition::Bpe(mut bpe) => {
                let merges = take_merges(&mut bpe, vocab, seed, work)?;
                if tuned && let Some(splitting) = take_byte_level(&mut pre_tokenizers) {
                    let bpe = ByteBpe::new(&bpe, &merges, vocab, seed)?;
                    match splitting {
                        Some((pattern, markers)) => {
                            // GPT-2 has few merges for most scripts. Later vocabularies have more.
                            let mergeable = match pattern == KnownPattern::Gpt2 && bpe.only_merges()
                            {
                                true => MergeableBytePairs::new(&merges, vocab),
                                false => MergeableBytePairs::all(),
                            };
                            let (ends, cache) = (Ends::default(), Cache::new(seed));
                            let tuned = ByteLevel { bpe, pattern, markers, mergeable, ends, cache };
                            Loop::ByteLevel(Box::new(tuned))
                        }
                        None => Loop::general(Model::ByteBpe(Box::new(bpe)), true, seed),
                    }
                } else {
                    let model = CharBpe::new(bpe, &merges, vocab, seed)?;
                    Loop::general(Model::CharBpe(Box::new(model)), tuned, seed)
                }
            }
            ModelDefinition::SentencePiece(model) => {
                let model = SentencePiece::new(model, vocab, tuned, seed, work)?;
                // It has a cache of its own, because it must carry a score from word to word.
                Loop::general(Model::SentencePiece(Box::new(model)), false, seed)
            }
        };
        let boundaries = boundaries(&normalizers, &pre_tokenizers, &last);
        let mut steps = Vec::new();
        for stage in pre_tokenizers {
            add_steps(stage, &mut steps, *vocab.limits(), work)?;
        }
        Ok(Self {
            may_only_lowercase: steps.is_empty() && may_only_lowercase(&normalizers, &last, added),
            takes_surrogates: matches!(normalizers[..], [Normalizer::Clip(_), ..]),
            normalizers: Normalizers::new(normalizers, *vocab.limits(), work)?,
            steps,
            last,
            boundaries,
        })
    }
}

type Splitting = Option<(KnownPattern, Option<Markers>)>;

/// If the stages end with `ByteLevel`, takes that off, and with it a pattern that has a vector
/// splitter.
fn take_byte_level(stages: &mut Vec<PreTokenizer>) -> Option<Splitting> {
    let &PreTokenizer::ByteLevel { add_prefix_space, use_regex } = stages.last()? else {
        return None;
    };
    stages.pop();
    let known = stages.last().filter(|_| !add_prefix_space).and_then(|it| known(it, use_regex));
    if known.is_some() {
        stages.pop();
    }
    stages.extend(add_prefix_space.then_some(PreTokenizer::PrefixSpace));
    Some(known.or(use_regex.then_some((KnownPattern::Gpt2, None))))
}

/// The vector splitter that does what `stage` does, followed by GPT-2's pattern if `splits_again`.
fn known(stage: &PreTokenizer, splits_again: bool) -> Splitting {
    let with_markers = |pattern, tokens| Some((pattern, Some(Markers { tokens, pattern })));
    let (source, dialect, drops_gaps) = match stage {
        PreTokenizer::Clip { markers } if !splits_again => {
            return with_markers(KnownPattern::Clip, markers.clone());
        }
        PreTokenizer::Split { pattern: Pattern::Regex(source, dialect), behavior, invert } => {
            let drops_gaps = *behavior == Behavior::Removed && *invert;
            let source = source.replace('\r', r"\r").replace('\n', r"\n");
            (drops_gaps || *behavior == Behavior::Isolated)
                .then_some((source, dialect, drops_gaps))?
        }
        _ => return None,
    };
    let pattern = match source.as_str() {
        CLIP if drops_gaps => KnownPattern::CasedClip,
        // GPT-2's pattern leaves CLIP's pieces whole, except for the markers.
        source if drops_gaps && splits_again => {
            source.strip_prefix(CLIP_MARKER_ALTERNATIVES).filter(|&rest| rest == CLIP)?;
            let markers = CLIP_MARKERS.map(|name| AddedToken::special(name, 0));
            return with_markers(KnownPattern::CasedClip, markers.into());
        }
        _ if splits_again => return None,
        GPT2 | GPT2_SHORT | GPT2_POSSESSIVE => KnownPattern::Gpt2,
        LLAMA3 | CL100K_OLD => KnownPattern::Llama3,
        CL100K if *dialect == Dialect::Tiktoken => KnownPattern::Cl100k,
        CL100K => KnownPattern::Cl100kWholeNumbers,
        QWEN2 => KnownPattern::Qwen2,
        O200K => KnownPattern::O200k,
        _ => return None,
    };
    Some((pattern, None))
}

/// CLIP's pattern drops whitespace, so collapsing it matters only to a token that holds some.
fn may_only_lowercase(normalizers: &[Normalizer], last: &Loop, added: &[AddedToken]) -> bool {
    let Loop::ByteLevel(tuned) = last else { return false };
    let is_clean_up = match normalizers {
        [Normalizer::Clip(ClipCleanUp::OpenAi)] => true,
        [Normalizer::Nfc, Normalizer::Replace { pattern, content }, Normalizer::Lowercase] => {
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
fn boundaries(normalizers: &[Normalizer], earlier: &[PreTokenizer], last: &Loop) -> Boundaries {
    let is_prefix = |stage: &PreTokenizer| matches!(stage, PreTokenizer::PrefixSpace);
    let is_harmless = |stage| is_prefix(stage) || matches!(stage, PreTokenizer::Digits { .. });
    match (normalizers, last) {
        ([Normalizer::Clip(_)], _) => {
            Boundaries::None("CLIP's clean-up of a line depends on the lines before it")
        }
        ([] | [Normalizer::Nfc], Loop::ByteLevel(tuned))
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
        _ => Boundaries::UNKNOWN,
    }
}
