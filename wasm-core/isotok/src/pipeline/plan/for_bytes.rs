//! Decides when BPE can run on bytes without spelling them, and whether a vector splitter fits.

use crate::base::alphabet;
use crate::base::regex::{Dialect, Pattern};
use crate::base::seed::Seed;
use crate::definition::added::AddedToken;
use crate::definition::model::{Bpe, Merge};
use crate::definition::patterns::*;
use crate::definition::stages::{Behavior, PreTokenizer};
use crate::loops::{ByteLevel, ModelLoop};
use crate::model::bpe::ByteBpe;
use crate::model::cache::Cache;
use crate::model::{ModelEncoder, ModelVocab};
use crate::split::{ClipMarkers, Ends, Joins, KnownPattern};

/// If a loop on bytes does what the last `stages` do, takes those off and returns that loop.
#[inline(never)]
pub fn take_loop(
    stages: &mut Vec<PreTokenizer>,
    bpe: &Bpe,
    merges: &[Merge],
    vocab: &ModelVocab,
    seed: &mut Seed,
) -> Option<ModelLoop> {
    // With these settings a byte without a token gets special treatment, which the loop lacks.
    let has_rules_for_unknown = bpe.byte_fallback || bpe.fuse_unknown || !bpe.suffix.is_empty();
    if !bpe.prefix.is_empty()
        || has_rules_for_unknown
            && !alphabet::is_whole(&bpe.suffix, |name| vocab.model_id(name).is_some())
    {
        return None;
    }
    let splitting = take_byte_level(stages)?;
    let mut bpe = ByteBpe::new(bpe, merges, vocab, seed);
    let Some((pattern, markers)) = splitting else {
        return Some(ModelLoop::general(ModelEncoder::ByteBpe(Box::new(bpe)), true, seed));
    };
    // GPT-2 has so few merges for most scripts that its splitter divides clauses itself.
    let joins = if pattern == KnownPattern::Gpt2 && bpe.only_merges() {
        Joins::of_bytes(merges, vocab, false)
    } else {
        bpe.divide_clauses(merges, vocab, seed);
        Joins::everywhere()
    };
    let (ends, cache) = (Ends::default(), Cache::new(seed));
    let tuned = ByteLevel { bpe, pattern, markers, joins, ends, cache };
    Some(ModelLoop::ByteLevel(Box::new(tuned)))
}

type Splitting = Option<(KnownPattern, Option<ClipMarkers>)>;

/// If the stages end with `ByteLevel`, takes that off, and with it a pattern that has a vector
/// splitter.
fn take_byte_level(stages: &mut Vec<PreTokenizer>) -> Option<Splitting> {
    let &PreTokenizer::ByteLevel { add_prefix_space, use_regex } = stages.last()? else {
        return None;
    };
    stages.pop();
    for (last, pattern) in
        [(DEEPSEEK[2], KnownPattern::DeepSeek), (GGUF_DEEPSEEK, KnownPattern::GgufDeepSeek)]
    {
        if !add_prefix_space && !use_regex && take_three(stages, [DEEPSEEK[0], DEEPSEEK[1], last]) {
            return Some(Some((pattern, None)));
        }
    }
    let known = stages.last().filter(|_| !add_prefix_space).and_then(|it| known(it, use_regex));
    if known.is_some() {
        stages.pop();
    }
    stages.extend(add_prefix_space.then_some(PreTokenizer::PrefixSpace));
    Some(known.or(use_regex.then_some((KnownPattern::Gpt2, None))))
}

fn take_three(stages: &mut Vec<PreTokenizer>, patterns: [&str; 3]) -> bool {
    let is_it = |(stage, wanted): (&PreTokenizer, &str)| {
        matches!(stage, PreTokenizer::Split { pattern: Pattern::Regex(source, _), behavior: Behavior::Isolated, .. }
            if with_escapes(source) == wanted)
    };
    let found = stages.last_chunk::<3>().is_some_and(|last| last.iter().zip(patterns).all(is_it));
    stages.truncate(stages.len() - if found { patterns.len() } else { 0 });
    found
}

/// Files write a line end in a pattern as itself or as `\n`, and our patterns have the escape.
fn with_escapes(regex: &str) -> String {
    regex.replace('\r', r"\r").replace('\n', r"\n")
}

/// The vector splitter that does what `stage` does, followed by GPT-2's pattern if `splits_again`.
fn known(stage: &PreTokenizer, splits_again: bool) -> Splitting {
    let with_markers = |pattern, tokens| Some((pattern, Some(ClipMarkers { tokens, pattern })));
    let (source, dialect, drops_gaps) = match stage {
        PreTokenizer::Clip { markers } if !splits_again => {
            return with_markers(KnownPattern::Clip, markers.clone());
        }
        PreTokenizer::Split { pattern: Pattern::Regex(source, dialect), behavior, invert } => {
            let drops_gaps = *behavior == Behavior::Removed && *invert;
            let source = with_escapes(source);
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
        CL100K_ONIGURUMA => KnownPattern::Cl100k,
        CL100K => KnownPattern::Cl100kWholeNumbers,
        QWEN2 => KnownPattern::Qwen2,
        O200K => KnownPattern::O200k,
        TEKKEN => KnownPattern::Tekken,
        GGUF_LLAMA3 => KnownPattern::GgufLlama3,
        GGUF_QWEN2 => KnownPattern::GgufQwen2,
        GGUF_O200K => KnownPattern::GgufO200k,
        GGUF_TEKKEN => KnownPattern::GgufTekken,
        _ => return None,
    };
    Some((pattern, None))
}
