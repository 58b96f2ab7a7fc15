//! The known patterns as bit algebra. Each public function returns a bit for each piece start that
//! one window makes certain, and for the end of the text if that is in the window. `mask << 1` has
//! the bytes that follow one of `mask`: `letter & space << 1` is each letter after whitespace.

use super::scalar::contraction;
use super::window::{Window, runs_from};
use super::{Case, KnownPattern};
use crate::base::bits::positions;

/// The first bit of each run.
#[inline(always)]
fn firsts(mask: u64) -> u64 {
    mask & !(mask << 1)
}

/// Adds the end of the text to `starts`, and drops those within whitespace that reaches the end of
/// the window, since where whitespace is cut depends on what follows it.
#[inline(always)]
fn certain(window: &Window, starts: u64) -> u64 {
    let solid = window.inside & !window.space;
    (starts | window.inside.wrapping_add(1)) & (up_to_last(solid) << 1 | 1)
}

/// Every bit up to the highest one of `mask`: `0b0111` for `0b0100`.
#[inline(always)]
fn up_to_last(mask: u64) -> u64 {
    u64::MAX.checked_shr(mask.leading_zeros()).unwrap_or(0)
}

/// The first byte of each character of `spaces` that no whitespace follows.
#[inline(always)]
fn last_spaces(window: &Window, spaces: u64) -> u64 {
    let back = |bits: u64| bits & !window.continuation | (bits & window.continuation) >> 1;
    // Whitespace is at most three bytes long.
    back(back(spaces & !(window.space >> 1)))
}

/// Makes a piece of each contraction whose apostrophe starts a piece.
#[inline(always)]
fn with_contractions(window: &Window, mut starts: u64, case: Case) -> u64 {
    for at in positions(window.bytes(b'\'') & starts) {
        if let Some(len) = contraction(&window.rest[at..], case) {
            starts = starts & !(2 << at) | (1 << len) << at;
        }
    }
    starts
}

#[inline(always)]
pub fn gpt2(window: &Window) -> u64 {
    let runs = firsts(window.letter) | firsts(window.number) | firsts(window.symbol());
    let spaces = firsts(window.space) | last_spaces(window, window.space);
    let starts = runs & !(window.bytes(b' ') << 1) | spaces;
    certain(window, with_contractions(window, starts, Case::Kept) | window.apart & window.letter)
}

#[inline(always)]
pub fn clip<const IGNORE_CASE: bool>(window: &Window) -> u64 {
    let gap = window.space | if IGNORE_CASE { window.iota_subscript() } else { 0 };
    let starts = firsts(window.letter)
        | window.number & !window.continuation
        | firsts(window.symbol() & !gap);
    // A contraction that whitespace follows ends where the next piece starts.
    with_contractions(window, starts, if IGNORE_CASE { Case::Ignored } else { Case::Kept }) & !gap
        | window.inside.wrapping_add(1)
}

#[inline(always)]
pub fn cl100k<const DIGITS: usize>(window: &Window, pattern: KnownPattern) -> u64 {
    let starts = prefixed::<DIGITS>(window, window.letter, 0);
    certain(window, with_contractions(window, starts, pattern.case()))
}

#[inline(always)]
pub fn o200k<const DIGITS: usize>(window: &Window, pattern: KnownPattern) -> u64 {
    let (upper, caseless, mark) = match pattern.is_gguf() {
        true => (window.upper() & !window.beyond_ascii(), window.letter & window.beyond_ascii(), 0),
        false => (window.upper(), window.caseless, window.mark),
    };
    let word = window.letter | mark;
    let mut starts =
        prefixed::<DIGITS>(window, word, window.bytes(b'/')) | upper & (word & !upper) << 1;
    let mut after_contraction = 0;
    // Tekken, which has single digits, has no contractions.
    for at in positions(if DIGITS == 1 { 0 } else { window.bytes(b'\'') & word << 1 }) {
        if after_contraction != 1 << at
            && let Some(len) = contraction(&window.rest[at..], pattern.case())
        {
            after_contraction = (1 << len) << at;
            starts = starts & !(((1 << len) - 1) << at) | after_contraction;
        }
    }
    // The pattern backtracks at a capital after a caseless letter or a mark, and may read a mark as
    // punctuation. Both are rare, so only the starts before the first such place are returned.
    let doubtful = upper & (caseless | mark) << 1 | mark & (!(word << 1) | starts);
    certain(window, starts) & doubtful.wrapping_sub(1) & !doubtful
}

#[inline(always)]
pub fn deepseek(window: &Window, pattern: KnownPattern) -> u64 {
    let (word, newline, cjk) = (window.letter | window.mark, window.newline(), window.cjk());
    let (symbol, blank) = (window.symbol() & !word, window.space & !newline);
    // No piece reaches across the places where the first two patterns split.
    let edges = cjk ^ cjk << 1 | window.number ^ window.number << 1;
    let after = |mask: u64| mask << 1 & !edges;
    let tail = runs_from(newline & after(symbol), newline);
    let symbols = symbol & !after(symbol) & !after(window.bytes(b' '));
    // One ASCII symbol takes the ASCII letters after it, and no others.
    let ascii = window.ascii_letter();
    let taken = runs_from((symbols & !window.beyond_ascii()) << 1, ascii);
    let words = word & !taken & !after(word & !taken) & !after(blank);
    let spaces = space_starts(window, tail, blank) | last_spaces(window, blank & !(edges >> 1));
    let starts = words | symbols | number_starts::<3>(window) | spaces;
    // Stop at a control character, which is rare, and before the last bytes, where `cjk` may err.
    let control = window.control() | if pattern.is_gguf() { window.bytes(b'~') } else { 0 };
    let doubtful = control | if window.rest.len() > 61 { 1 << 61 } else { 0 };
    let sure = doubtful.wrapping_sub(1) & !doubtful;
    let solid = window.inside & !window.space & sure;
    certain(window, starts) & sure & if doubtful == 0 { !0 } else { up_to_last(solid) }
}

/// What cl100k and its relatives share. A word takes one character before it. Digits come in groups
/// of `DIGITS`, or of any size for 0. Punctuation takes the newlines and `slash` after it, which
/// are its `tail`. Whitespace breaks after its last newline; `blank` is the rest of whitespace.
#[inline(always)]
fn prefixed<const DIGITS: usize>(window: &Window, word: u64, slash: u64) -> u64 {
    let newline = window.newline();
    let symbol = window.symbol() & !word;
    let tail = runs_from(newline & symbol << 1, newline | slash);
    let blank = window.space & !newline;

    let symbols = firsts(symbol & !tail) & !(window.bytes(b' ') << 1);
    let words = firsts(word) & !(blank << 1) & !window.next_character(symbols);
    let spaces = space_starts(window, tail, blank) | last_spaces(window, blank);
    words | number_starts::<DIGITS>(window) | symbols | spaces
}

#[inline(always)]
fn number_starts<const DIGITS: usize>(window: &Window) -> u64 {
    let mut numbers = firsts(window.number);
    let mut group = numbers;
    while DIGITS != 0 && group != 0 {
        for _ in 0..DIGITS {
            group = window.next_character(group) & window.number;
        }
        numbers |= group;
    }
    numbers
}

/// Where whitespace starts, and where it goes on after its last newline. The newlines in `tail`
/// belong to the punctuation before them.
#[inline(always)]
fn space_starts(window: &Window, tail: u64, blank: u64) -> u64 {
    let newline = window.space & !blank;
    let mut indents = blank & newline << 1;
    // The addition carries through each indent. One that ends at a newline was not the last.
    for line_end in positions(blank.wrapping_add(indents) & newline) {
        let before = indents & ((1 << line_end) - 1);
        indents &= !(1 << before.ilog2());
    }
    firsts(window.space & !tail) | indents
}
