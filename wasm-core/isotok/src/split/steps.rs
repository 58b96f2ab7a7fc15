//! Every pre-tokenizer is a few steps, each of which splits a piece, rewrites it or prefixes it.

use super::splitter::{Piece, Splitter};
use super::{ClipMarkers, KnownPattern};
use crate::base::error::Result;
use crate::base::limits::{Limits, Work};
use crate::base::newer_unicode;
use crate::base::old_unicode::{CharFlag, has};
use crate::base::regex::{Dialect, Finder, Pattern};
use crate::base::unicode::{CharClass, class, is_python_punctuation, is_space, properties};
use crate::definition::edition::Edition;
use crate::definition::patterns::GPT2;
use crate::definition::stages::{Behavior, Metaspace, Normalizer, PreTokenizer, PrependScheme};
use crate::normalize::Normalizers;

/// What is done to each piece. A step keeps the buffer that it fills.
pub enum Step {
    Split(Splitter, Vec<Piece>),
    Rewrite(Normalizers),
    Prefix(Prefix),
}

/// Puts a character, such as "▁", before a piece that starts with neither that nor a space.
pub struct Prefix {
    pub text: String,
    /// Only a piece that comes from the very start of the text gets it.
    pub only_first: bool,
    pub buffer: Vec<u8>,
}

/// Turns each pre-tokenizer into steps. `Metaspace`, for one, is a prefix, a rewrite and a split.
pub fn steps_of(
    stages: Vec<PreTokenizer>,
    edition: Edition,
    limits: Limits,
    work: &mut Work,
) -> Result<Vec<Step>> {
    let rewrite = |stage, work: &mut Work| {
        Normalizers::new(vec![stage], edition, limits, work).map(Step::Rewrite)
    };
    let without_spaces = || by_characters(is_space, Behavior::Removed);
    let punctuation = |behavior| match (edition, behavior) {
        // For the other behaviors, `tokenizers` 1.0 has kept the old table.
        (Edition::One, Behavior::Isolated | Behavior::Removed) => {
            by_characters(newer_unicode::is_punctuation, behavior)
        }
        _ => by_characters(|code| has(code, CharFlag::Punctuation), behavior),
    };
    let mut steps = Vec::new();
    for stage in stages {
        match stage {
            PreTokenizer::ByteLevel { add_prefix_space, use_regex } => {
                steps.extend(add_prefix_space.then(|| prefix(' ', false)));
                if use_regex {
                    let pattern = Pattern::Regex(GPT2.into(), Dialect::Oniguruma);
                    steps.push(by_pattern(pattern, Behavior::Isolated, false, work)?);
                }
                steps.push(rewrite(Normalizer::ByteLevel, work)?);
            }
            PreTokenizer::Split { pattern, behavior, invert } => {
                steps.push(by_pattern(pattern, behavior, invert, work)?);
            }
            PreTokenizer::Digits { individual } => {
                let behavior = if individual { Behavior::Isolated } else { Behavior::Contiguous };
                steps.push(by_characters(|code| class(code) == CharClass::Number, behavior));
            }
            PreTokenizer::Bert => steps.extend([without_spaces(), punctuation(Behavior::Isolated)]),
            PreTokenizer::Whitespace => {
                let words = by_characters(|code| properties(code).is_word(), Behavior::Contiguous);
                steps.extend([without_spaces(), words]);
            }
            PreTokenizer::WhitespaceSplit => steps.push(without_spaces()),
            PreTokenizer::Punctuation(behavior) => steps.push(punctuation(behavior)),
            PreTokenizer::Metaspace(metaspace) => {
                steps.extend(metaspace_prefix(metaspace));
                let replacement = metaspace.replacement.to_string();
                steps.push(rewrite(Normalizer::replace(" ", &replacement), work)?);
                if metaspace.split {
                    let pattern = Pattern::String(replacement);
                    steps.push(by_pattern(pattern, Behavior::MergedWithNext, false, work)?);
                }
            }
            PreTokenizer::MetaspacePrefix(metaspace) => steps.extend(metaspace_prefix(metaspace)),
            PreTokenizer::FixedLength(len) => steps.push(by(Splitter::FixedLength(len as usize))),
            PreTokenizer::UnicodeScripts => steps.push(by(Splitter::UnicodeScripts)),
            PreTokenizer::PrefixSpace => steps.push(prefix(' ', false)),
            PreTokenizer::Normalize(stage) => steps.push(rewrite(stage, work)?),
            PreTokenizer::PythonPunctuation => {
                steps.push(by_characters(is_python_punctuation, Behavior::Isolated));
            }
            PreTokenizer::LanguageCode => steps.push(by(Splitter::LanguageCode)),
            PreTokenizer::Clip { markers } => {
                let markers = ClipMarkers { tokens: markers, pattern: KnownPattern::Clip };
                steps.push(by(Splitter::Clip(markers)));
            }
        }
    }
    Ok(steps)
}

fn by(splitter: Splitter) -> Step {
    Step::Split(splitter, Vec::new())
}

fn by_characters(test: fn(u32) -> bool, behavior: Behavior) -> Step {
    by(Splitter::Characters(test, behavior))
}

fn by_pattern(pattern: Pattern, behavior: Behavior, invert: bool, work: &mut Work) -> Result<Step> {
    Ok(by(Splitter::Pattern { finder: Finder::new(&pattern, work)?, behavior, invert }))
}

fn prefix(char: char, only_first: bool) -> Step {
    Step::Prefix(Prefix { text: char.into(), only_first, buffer: Vec::new() })
}

fn metaspace_prefix(Metaspace { replacement, prepend, .. }: Metaspace) -> Option<Step> {
    (prepend != PrependScheme::Never).then(|| prefix(replacement, prepend == PrependScheme::First))
}
