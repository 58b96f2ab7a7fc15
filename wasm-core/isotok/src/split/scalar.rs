//! The known patterns, one character at a time: the plain twin of the bit algebra in `starts`.

use super::{Case, KnownPattern};
use crate::base::text::{codes, first_code, is_continuation};
use crate::base::unicode::{CharClass, Properties, class, is_space, properties};

/// OpenAI's CLIP pattern ignores case, so this mark, which folds to a letter, matches nothing.
pub const IOTA_SUBSCRIPT: u32 = 0x345;

/// The length of the piece that starts `text`, which is not empty.
pub fn piece_len(pattern: KnownPattern, text: &[u8]) -> usize {
    match pattern {
        KnownPattern::Gpt2 => contraction(text, Case::Kept).unwrap_or_else(|| gpt2(text)),
        KnownPattern::Clip | KnownPattern::CasedClip => {
            skip(text, clip(pattern, text), |code| pattern.is_gap(code))
        }
        KnownPattern::DeepSeek | KnownPattern::GgufDeepSeek => deepseek(text, pattern.is_gguf()),
        _ if pattern.is_like_o200k() => {
            cased_word(pattern, text).unwrap_or_else(|| non_word(pattern, text))
        }
        _ => contraction(text, pattern.case())
            .or_else(|| word(text))
            .unwrap_or_else(|| non_word(pattern, text)),
    }
}

impl KnownPattern {
    /// Whether some characters belong to no piece.
    #[inline]
    pub fn has_gaps(self) -> bool {
        matches!(self, Self::Clip | Self::CasedClip)
    }

    /// Whether CLIP's pattern leaves this character out of every piece.
    pub fn is_gap(self, code: u32) -> bool {
        is_space(code) || (self == Self::Clip && code == IOTA_SUBSCRIPT)
    }
}

/// The first letter of `text` as a pattern that ignores case sees it, and its length.
pub fn fold_case(text: &[u8]) -> Option<(u8, usize)> {
    match *text {
        // The long s folds to s, so "'ſ" is a contraction.
        [0xc5, 0xbf, ..] => Some((b's', 2)),
        [byte, ..] => Some((byte.to_ascii_lowercase(), 1)),
        [] => None,
    }
}

/// `'s|'t|'m|'d|'re|'ve|'ll`
#[inline]
pub(super) fn contraction(text: &[u8], case: Case) -> Option<usize> {
    let rest = text.strip_prefix(b"'")?;
    let letter = |at: usize| match case {
        Case::Kept => Some((*rest.get(at)?, 1)),
        Case::IgnoredInAscii => Some((rest.get(at)?.to_ascii_lowercase(), 1)),
        Case::Ignored => fold_case(&rest[at..]),
    };
    match letter(0)? {
        (b's' | b't' | b'm' | b'd', len) => Some(1 + len),
        (b'r' | b'v', _) if letter(1)?.0 == b'e' => Some(3),
        (b'l', _) if letter(1)?.0 == b'l' => Some(3),
        _ => None,
    }
}

/// The end of one character that starts at `at` and passes the test.
#[inline]
fn one(text: &[u8], at: usize, test: impl Fn(u32) -> bool) -> Option<usize> {
    let (code, len) = first_code(text.get(at..).filter(|rest| !rest.is_empty())?);
    test(code).then_some(at + len)
}

/// The end of the run of characters from `at` that pass the test.
#[inline]
fn skip(text: &[u8], mut at: usize, test: impl Fn(u32) -> bool) -> usize {
    while let Some(next) = one(text, at, &test) {
        at = next;
    }
    at
}

/// Like `skip`, but the run must have at least one character.
#[inline]
fn run(text: &[u8], at: usize, test: impl Fn(u32) -> bool) -> Option<usize> {
    Some(skip(text, at, test)).filter(|&end| end > at)
}

fn is_letter(code: u32) -> bool {
    class(code).is_letter()
}

fn is_number(code: u32) -> bool {
    class(code) == CharClass::Number
}

fn is_symbol(code: u32) -> bool {
    class(code).is_symbol()
}

fn is_newline(code: u32) -> bool {
    code == 0xa || code == 0xd
}

fn gpt2(text: &[u8]) -> usize {
    let at = usize::from(text[0] == b' ');
    (run(text, at, is_letter)
        .or_else(|| run(text, at, is_number))
        .or_else(|| run(text, at, is_symbol)))
    .unwrap_or_else(|| spare_last_space(text, skip(text, 0, is_space)))
}

/// `\s+(?!\S)|\s`: of the whitespace up to `end`, the last character is left for the word after it.
fn spare_last_space(text: &[u8], end: usize) -> usize {
    let last = text[..end].iter().rposition(|&byte| !is_continuation(byte));
    last.filter(|&last| last > 0 && end < text.len()).unwrap_or(end)
}

fn clip(pattern: KnownPattern, text: &[u8]) -> usize {
    contraction(text, if pattern == KnownPattern::Clip { Case::Ignored } else { Case::Kept })
        .or_else(|| run(text, 0, is_letter))
        .or_else(|| one(text, 0, is_number))
        .unwrap_or_else(|| skip(text, 0, |code| is_symbol(code) && !pattern.is_gap(code)))
}

/// `[^\r\n\p{L}\p{N}]?`
fn prefix(text: &[u8]) -> usize {
    one(text, 0, |code| !is_newline(code) && !is_letter(code) && !is_number(code)).unwrap_or(0)
}

fn word(text: &[u8]) -> Option<usize> {
    run(text, prefix(text), is_letter)
}

/// o200k's words: capitals and then lower case ("HTTPServer"), or else only capitals, each with any
/// contraction. Marks and caseless letters count as upper and as lower case.
fn cased_word(pattern: KnownPattern, text: &[u8]) -> Option<usize> {
    let class = |code: u32| match class(code) {
        class if code < 0x80 || !pattern.is_gguf() => class,
        class if class.is_letter() => CharClass::Caseless,
        _ => CharClass::Other,
    };
    let is_upper =
        |code| matches!(class(code), CharClass::Upper | CharClass::Caseless | CharClass::Mark);
    let is_lower =
        |code| matches!(class(code), CharClass::Lower | CharClass::Caseless | CharClass::Mark);
    let ending_in_lower = |mut at| {
        let mut last_lower = None;
        while let Some(next) = one(text, at, is_upper) {
            last_lower = one(text, at, is_lower).or(last_lower);
            at = next;
        }
        run(text, at, is_lower).or(last_lower)
    };
    let start = prefix(text);
    let end = ending_in_lower(start)
        .or_else(|| ending_in_lower(0))
        .or_else(|| run(text, start, is_upper))?;
    Some(
        end + contraction(&text[end..], pattern.case())
            .filter(|_| !pattern.is_tekken())
            .unwrap_or(0),
    )
}

/// DeepSeek's three patterns in one. The first two cut out numbers and Chinese or Japanese text, so
/// the third sees only the characters up to the next such cut, which `is_inside` accepts.
fn deepseek(text: &[u8], tilde_is_control: bool) -> usize {
    let is_cjk = |code| matches!(code, 0x3040..=0x30ff | 0x4e00..=0x9fa5);
    let first = first_code(text).0;
    if is_number(first) {
        return non_word(KnownPattern::Llama3, text);
    }
    let is_inside = |code| !is_number(code) && is_cjk(code) == is_cjk(first);
    let is_control = |code| {
        properties(code).class_index() == Properties::CONTROL
            || tilde_is_control && code == u32::from(b'~')
    };
    let is_word = |code| is_inside(code) && (is_letter(code) || class(code) == CharClass::Mark);
    let is_sign = |code| is_inside(code) && class(code) == CharClass::Other && !is_control(code);
    let is_prefix = |code| is_control(code) || is_space(code) && !is_newline(code);
    let after_sign = || run(text, 1, |code| code < 0x80 && is_letter(code));
    let word = || run(text, one(text, 0, is_prefix).unwrap_or(0), is_word);
    let signs = || run(text, usize::from(text[0] == b' '), is_sign);
    let with_newlines = |end| skip(text, end, |code| is_newline(code) && is_inside(code));
    let matched = text[0].is_ascii_punctuation().then(after_sign).flatten();
    if let Some(end) = matched.or_else(word).or_else(|| signs().map(with_newlines)) {
        return end;
    }
    // Whitespace is left, or controls, which no alternative matches and which stay together.
    let end = run(text, 0, is_space)
        .unwrap_or_else(|| skip(text, 0, |code| is_control(code) && is_inside(code)));
    let is_followed_by = |test: &dyn Fn(u32) -> bool| one(text, end, test).is_some();
    let spares_last = || is_followed_by(if is_space(first) { &is_inside } else { &is_word });
    match text[..end].iter().rposition(|&byte| is_newline(byte.into())) {
        Some(newline) => newline + 1,
        None if spares_last() => spare_last_space(text, end),
        None => end,
    }
}

/// The numbers, punctuation and whitespace of cl100k and its relatives.
fn non_word(pattern: KnownPattern, text: &[u8]) -> usize {
    if let Some(first) = one(text, 0, is_number) {
        let more = match pattern {
            KnownPattern::Cl100kWholeNumbers => return skip(text, first, is_number),
            KnownPattern::Qwen2 | KnownPattern::GgufQwen2 => 0,
            _ if pattern.is_tekken() => 0,
            _ => 2,
        };
        return (0..more).fold(first, |at, _| one(text, at, is_number).unwrap_or(at));
    }
    if let Some(end) = run(text, usize::from(text[0] == b' '), is_symbol) {
        let slashes = pattern.is_like_o200k();
        return skip(text, end, |code| is_newline(code) || (slashes && code == u32::from(b'/')));
    }
    let end = skip(text, 0, is_space);
    // cl100k's `\s++$` keeps the whitespace at the end of a text together.
    let keeps_end = matches!(pattern, KnownPattern::Cl100k | KnownPattern::Cl100kWholeNumbers);
    match text[..end].iter().rposition(|&byte| is_newline(byte.into())) {
        _ if keeps_end && end == text.len() => end,
        Some(newline) => newline + 1,
        None => spare_last_space(text, end),
    }
}

/// A piece without the whitespace that trails it.
#[inline]
pub fn without_gap(piece: &[u8], pattern: KnownPattern) -> &[u8] {
    let piece = piece.strip_suffix(b" ").unwrap_or(piece);
    if piece.last().is_some_and(u8::is_ascii_graphic) {
        return piece;
    }
    let gap = codes(piece).find(|&(code, _)| pattern.is_gap(code));
    &piece[..gap.map_or(piece.len(), |(_, bytes)| bytes.start)]
}
