//! Every pre-tokenizer is a few steps of three kinds.

use super::splitter::{Piece, Splitter};
use super::{ClipMarkers, KnownPattern};
use crate::base::error::Result;
use crate::base::limits::{Limits, Work};
use crate::base::old_unicode::{Flag, has};
use crate::base::regex::{Dialect, Finder, Pattern};
use crate::base::unicode::{Class, class, is_python_punctuation, is_space, properties};
use crate::definition::patterns::GPT2;
use crate::definition::stages::{Behavior, Metaspace, Normalizer, PreTokenizer, PrependScheme};
use crate::normalize::Normalizers;

/// What is done to each piece. A step keeps the buffer that it fills.
pub enum Step {
    Split(Splitter, Vec<Piece>),
    Rewrite(Normalizers),
    Prefix(Prefix),
}

/// Puts a character in front of a piece that starts with neither it nor a space.
pub struct Prefix {
    pub text: String,
    /// Only a piece that comes from the very start of the text gets it.
    pub only_first: bool,
    pub buffer: Vec<u8>,
}

impl Step {
    fn split(splitter: Splitter) -> Self {
        Self::Split(splitter, Vec::new())
    }

    fn characters(test: fn(u32) -> bool, behavior: Behavior) -> Self {
        Self::split(Splitter::Characters(test, behavior))
    }

    fn pattern(
        pattern: &Pattern,
        behavior: Behavior,
        invert: bool,
        work: &mut Work,
    ) -> Result<Self> {
        Ok(Self::split(Splitter::Pattern { finder: Finder::new(pattern, work)?, behavior, invert }))
    }

    fn prefix(char: char, only_first: bool) -> Self {
        Self::Prefix(Prefix { text: char.into(), only_first, buffer: Vec::new() })
    }
}

pub fn steps_of(stages: Vec<PreTokenizer>, limits: Limits, work: &mut Work) -> Result<Vec<Step>> {
    let mut steps = Vec::new();
    stages.into_iter().try_for_each(|stage| add_steps(stage, &mut steps, limits, work))?;
    Ok(steps)
}

/// Appends the steps of one pre-tokenizer.
fn add_steps(
    stage: PreTokenizer,
    steps: &mut Vec<Step>,
    limits: Limits,
    work: &mut Work,
) -> Result<()> {
    let rewrite =
        |stage, work: &mut Work| Normalizers::new(vec![stage], limits, work).map(Step::Rewrite);
    let without_spaces = || Step::characters(is_space, Behavior::Removed);
    let punctuation = |behavior| Step::characters(|code| has(code, Flag::Punctuation), behavior);
    match stage {
        PreTokenizer::ByteLevel { add_prefix_space, use_regex } => {
            steps.extend(add_prefix_space.then(|| Step::prefix(' ', false)));
            if use_regex {
                let pattern = Pattern::Regex(GPT2.into(), Dialect::Oniguruma);
                steps.push(Step::pattern(&pattern, Behavior::Isolated, false, work)?);
            }
            steps.push(rewrite(Normalizer::ByteLevel, work)?);
        }
        PreTokenizer::Split { pattern, behavior, invert } => {
            steps.push(Step::pattern(&pattern, behavior, invert, work)?);
        }
        PreTokenizer::Digits { individual } => {
            let behavior = if individual { Behavior::Isolated } else { Behavior::Contiguous };
            steps.push(Step::characters(|code| class(code) == Class::Number, behavior));
        }
        PreTokenizer::Bert => {
            steps.extend([without_spaces(), punctuation(Behavior::Isolated)]);
        }
        PreTokenizer::Whitespace => {
            let words = Step::characters(|code| properties(code).is_word(), Behavior::Contiguous);
            steps.extend([without_spaces(), words]);
        }
        PreTokenizer::WhitespaceSplit => steps.push(without_spaces()),
        PreTokenizer::Punctuation(behavior) => steps.push(punctuation(behavior)),
        PreTokenizer::Metaspace(metaspace) => {
            add_steps(PreTokenizer::MetaspacePrefix(metaspace), steps, limits, work)?;
            let replacement = metaspace.replacement.to_string();
            steps.push(rewrite(Normalizer::replace(" ", &replacement), work)?);
            if metaspace.split {
                let pattern = Pattern::String(replacement);
                steps.push(Step::pattern(&pattern, Behavior::MergedWithNext, false, work)?);
            }
        }
        PreTokenizer::MetaspacePrefix(Metaspace { replacement, prepend, .. }) => {
            let prefix = || Step::prefix(replacement, prepend == PrependScheme::First);
            steps.extend((prepend != PrependScheme::Never).then(prefix));
        }
        PreTokenizer::FixedLength(length) => {
            steps.push(Step::split(Splitter::FixedLength(length as usize)));
        }
        PreTokenizer::UnicodeScripts => steps.push(Step::split(Splitter::UnicodeScripts)),
        PreTokenizer::PrefixSpace => steps.push(Step::prefix(' ', false)),
        PreTokenizer::Normalize(stage) => steps.push(rewrite(stage, work)?),
        PreTokenizer::PythonPunctuation => {
            steps.push(Step::characters(is_python_punctuation, Behavior::Isolated));
        }
        PreTokenizer::LanguageCode => steps.push(Step::split(Splitter::LanguageCode)),
        PreTokenizer::Clip { markers } => {
            let markers = ClipMarkers { tokens: markers, pattern: KnownPattern::Clip };
            steps.push(Step::split(Splitter::Clip(markers)));
        }
    }
    Ok(())
}
