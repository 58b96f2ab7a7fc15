//! Text as a list of code points with their origins, for CLIP's and ALBERT's many small edits.
//! While mojibake is undone, a `Char` may hold a byte instead.

use std::ops::Range;

use super::Output;
use crate::base::spans::{self, Span};
use crate::base::unicode::is_space;

/// Where a character came from: a `Span` if the text is traced, and else `()`, which costs nothing.
pub trait Origin: Copy + Default {
    fn at(bytes: Range<usize>) -> Self;
    fn join(self, other: Self) -> Self;
    /// Records this as the origin of the bytes that `out` has just been given.
    fn note(self, _: &mut Output) {}
}

impl Origin for () {
    fn at(_: Range<usize>) {}
    fn join(self, (): Self) {}
}

impl Origin for Span {
    fn at(bytes: Range<usize>) -> Self {
        spans::span(bytes)
    }

    fn join(self, other: Self) -> Self {
        spans::join(self, other)
    }

    fn note(self, out: &mut Output) {
        out.note(self);
    }
}

#[derive(Clone, Copy)]
pub struct Char<O> {
    pub code: u32,
    pub origin: O,
}

impl<O> Char<O> {
    pub fn is(&self, char: char) -> bool {
        self.code == u32::from(char)
    }

    pub fn ascii(&self) -> Option<u8> {
        (self.code < 0x80).then_some(self.code as u8)
    }
}

pub fn codes<O>(text: &[Char<O>]) -> impl Iterator<Item = u32> + Clone {
    text.iter().map(|char| char.code)
}

pub fn same<O>(a: &[Char<O>], b: &[Char<O>]) -> bool {
    a.len() == b.len() && codes(a).eq(codes(b))
}

pub fn starts_with<O>(text: &[Char<O>], start: &[u8]) -> bool {
    text.len() >= start.len() && codes(text).zip(start).all(|(code, &byte)| code == u32::from(byte))
}

/// The origin of a whole stretch.
pub fn origin<O: Origin>(stretch: &[Char<O>]) -> O {
    stretch.iter().map(|char| char.origin).reduce(O::join).unwrap_or_default()
}

/// Replaces matches from left to right, like `re.sub`. At each character that passes `may_start`,
/// `rewrite` may push a replacement and return the length of what it replaces.
#[inline]
pub fn substitute<O: Origin>(
    text: &mut Vec<Char<O>>,
    may_start: impl Fn(u32) -> bool,
    mut rewrite: impl FnMut(&[Char<O>], usize, &mut Vec<u32>) -> Option<usize>,
) {
    let (mut out, mut replacement) = (Vec::new(), Vec::new());
    let (mut copied, mut at) = (0, 0);
    while let Some(skipped) = text[at..].iter().position(|char| may_start(char.code)) {
        at += skipped;
        replacement.clear();
        let Some(len) = rewrite(text, at, &mut replacement) else {
            at += 1;
            continue;
        };
        let origin = origin(&text[at..at + len]);
        out.reserve(text.len() - copied);
        out.extend_from_slice(&text[copied..at]);
        out.extend(replacement.iter().map(|&code| Char { code, origin }));
        at += len;
        copied = at;
    }
    if copied > 0 {
        out.extend_from_slice(&text[copied..]);
        *text = out;
    }
}

/// Turns each run of whitespace into one space, and drops those at the ends of the whole text.
#[derive(Default)]
pub struct SpaceCollapser<O> {
    started: bool,
    /// The origin of a space that is written only if more text follows, perhaps in a later stretch.
    owed: Option<O>,
}

impl<O: Origin> SpaceCollapser<O> {
    pub fn collapse(&mut self, text: &mut Vec<Char<O>>) {
        let mut collapsed = Vec::with_capacity(text.len() + 1);
        for &char in text.iter() {
            if is_space(char.code) {
                self.owed = self.started.then_some(char.origin);
            } else {
                collapsed.extend(self.owed.take().map(|origin| Char { code: ' '.into(), origin }));
                collapsed.push(char);
                self.started = true;
            }
        }
        *text = collapsed;
    }
}
