//! Every pre-tokenizer is a few steps of three kinds.

use super::splitter::{Piece, Splitter};
use super::{KnownPattern, Markers};
use crate::base::error::Result;
use crate::base::limits::{Limits, Work};
use crate::base::regex::{Dialect, Finder, Pattern};
use crate::base::unicode::{Class, class, is_python_punctuation};
use crate::definition::patterns::GPT2;
use crate::definition::stages::{Behavior, Normalizer, PreTokenizer};
use crate::normalize::Normalizers;

/// What is done to each piece. A step keeps the buffer that it fills.
pub enum Step {
    Split(Splitter, Vec<Piece>),
    Rewrite(Normalizers),
    Prefix(Prefix),
}

/// Puts a character in front of a piece that does not start with it.
pub struct Prefix {
    pub text: String,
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

    fn prefix(char: char) -> Self {
        Self::Prefix(Prefix { text: char.into(), buffer: Vec::new() })
    }
}

/// Appends the steps of one pre-tokenizer.
pub fn add_steps(
    stage: PreTokenizer,
    steps: &mut Vec<Step>,
    limits: Limits,
    work: &mut Work,
) -> Result<()> {
    let rewrite =
        |stage, work: &mut Work| Normalizers::new(vec![stage], limits, work).map(Step::Rewrite);
    match stage {
        PreTokenizer::ByteLevel { add_prefix_space, use_regex } => {
            steps.extend(add_prefix_space.then(|| Step::prefix(' ')));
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
        PreTokenizer::PrefixSpace => steps.push(Step::prefix(' ')),
        PreTokenizer::Normalize(stage) => steps.push(rewrite(stage, work)?),
        PreTokenizer::PythonPunctuation => {
            steps.push(Step::characters(is_python_punctuation, Behavior::Isolated));
        }
        PreTokenizer::LanguageCode => steps.push(Step::split(Splitter::LanguageCode)),
        PreTokenizer::Clip { markers } => {
            let markers = Markers { tokens: markers, pattern: KnownPattern::Clip };
            steps.push(Step::split(Splitter::Clip(markers)));
        }
    }
    Ok(())
}
