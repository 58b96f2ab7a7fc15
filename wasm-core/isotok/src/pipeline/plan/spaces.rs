//! Decides at which spaces a huge text may be divided, for stages that take it word by word. The
//! normalizers must keep that space, and look no further than the characters around it.

use std::ops::RangeInclusive;

use crate::base::regex::Pattern;
use crate::definition::stages::{Normalizer, PreTokenizer};

/// Small letters and digits that no normal form or case changes, and that are graphemes of their
/// own among each other: Latin, Greek, Cyrillic, Hebrew and Arabic.
const PLAIN: [RangeInclusive<char>; 8] = [
    '0'..='9',
    'a'..='z',
    '\u{3b1}'..='\u{3c9}',
    '\u{430}'..='\u{438}',
    '\u{43a}'..='\u{44f}',
    '\u{5d0}'..='\u{5ea}',
    '\u{627}'..='\u{63a}',
    '\u{641}'..='\u{64a}',
];

pub fn is_plain(char: char) -> bool {
    PLAIN.iter().any(|range| range.contains(&char))
}

/// Which spaces are safe.
#[derive(Clone, Copy)]
pub enum SafeSpaces {
    /// Any whitespace ends a word, so a line end will do too.
    All,
    /// A space after two `PLAIN` characters and before one.
    AmongPlain,
    /// No stage splits the text, so a space is safe if no merge joins it to the character before.
    /// With `prepends`, encoding adds a space in front, so the second part starts after the space.
    Unmerged { prepends: bool },
}

impl SafeSpaces {
    pub fn of(normalizers: &[Normalizer], pre_tokenizers: &[PreTokenizer]) -> Option<Self> {
        use PreTokenizer::*;
        // `starters` are the characters that start a word, into which a normalizer may turn spaces.
        let (starters, drops_spaces) = match (normalizers, pre_tokenizers) {
            (_, [Bert | Whitespace | WhitespaceSplit, ..]) => ([' '; 2], true),
            (_, [Metaspace(it)]) if it.split => ([' ', it.replacement], false),
            ([], [Metaspace(_)]) => return Some(Self::Unmerged { prepends: false }),
            (_, [] | [Split { .. }]) => return Self::unmerged(normalizers),
            _ => return None,
        };
        if drops_spaces && normalizers.iter().all(keeps_whitespace) {
            return Some(Self::All);
        }
        let is_safe = |stage| keeps_whitespace(stage) || keeps_plain(stage, starters);
        normalizers.iter().all(is_safe).then_some(Self::AmongPlain)
    }

    fn unmerged(normalizers: &[Normalizer]) -> Option<Self> {
        let (last, earlier) = normalizers.split_last()?;
        let prepends = *earlier == [Normalizer::Prepend("▁".into())];
        let is_safe = *last == Normalizer::replace(" ", "▁") && (prepends || earlier.is_empty());
        is_safe.then_some(Self::Unmerged { prepends })
    }
}

/// Whether the stage treats the text on each side of whitespace alone, and leaves whitespace there.
fn keeps_whitespace(stage: &Normalizer) -> bool {
    use Normalizer::*;
    matches!(stage, Form(_) | Lowercase | StripAccents | Nmt | Bert(_) | LlamaCppBert)
}

/// Whether the stage keeps `PLAIN` characters, and a space between them still starts a word.
fn keeps_plain(stage: &Normalizer, starters: [char; 2]) -> bool {
    match stage {
        Normalizer::Strip { left, .. } => !left,
        Normalizer::Precompiled(map) => {
            let is_kept = |char: char| map.shortest(char.to_string().as_bytes()).is_none();
            is_kept(' ') && PLAIN.into_iter().flatten().all(is_kept)
        }
        Normalizer::Replace { pattern: Pattern::String(text), .. } => {
            !text.is_empty() && !text.contains(|char| char == ' ' || is_plain(char))
        }
        Normalizer::Replace { pattern: Pattern::Regex(source, _), content } => {
            source == " {2,}" && content.starts_with(starters)
        }
        _ => false,
    }
}
