//! Unicode's normal forms. Only stretches that may change are normalized, so the rest keeps its
//! origin.

use unicode_normalization::char::{
    canonical_combining_class, compose, decompose_canonical, decompose_compatible,
};
use unicode_normalization::{IsNormalized, is_nfc_quick};

use super::Output;
use super::chars::{Char, Origin, codes, origin};
use crate::base::newer_unicode::may_be_unstable;
use crate::base::old_unicode::{CharFlag, find_unstable, has};
use crate::base::sort::sort_by_key;
use crate::base::text::{self, code_before, push_code};
use crate::definition::edition::Edition;
use crate::definition::stages::Form;

/// Whether nothing before this character can combine with it or with anything after it.
#[inline]
pub fn is_stable(code: u32) -> bool {
    code < 0x300
        || char::from_u32(code).is_none_or(|char| {
            canonical_combining_class(char) == 0
                && is_nfc_quick([char].into_iter()) == IsNormalized::Yes
        })
}

/// Whether a normal form may move this character past its neighbour.
pub fn combines(code: u32) -> bool {
    char::from_u32(code).is_some_and(|char| canonical_combining_class(char) != 0)
}

/// A character of the result, and by how many characters it made the text longer: 0 if it replaces
/// one, 1 for the accent that NFD takes off "é", and -1 for an "é" that NFC makes of two.
type NewChar = (char, isize);

/// A normal form as `tokenizers` has it: by Unicode 9 before 1.0. Returns false if nothing changes.
#[inline(never)]
pub fn normalize(form: Form, edition: Edition, text: &[u8], out: &mut Output) -> bool {
    let (unstable, decomposed) = match form {
        Form::Nfc => (CharFlag::UnstableInNfc, CharFlag::UnstableInNfd),
        Form::Nfd => (CharFlag::UnstableInNfd, CharFlag::UnstableInNfd),
        Form::Nfkc => (CharFlag::UnstableInNfkc, CharFlag::UnstableInNfkd),
        Form::Nfkd => (CharFlag::UnstableInNfkd, CharFlag::UnstableInNfkd),
    };
    let has = |code: u32, flag| has(code, flag) || edition == Edition::One && may_be_unstable(code);
    let decomposes = |char: char| has(char.into(), decomposed);
    let (mut chars, mut done, mut at) = (Vec::new(), 0, 0);
    while let Some(first) = find_unstable(text, at, unstable, |code| has(code, unstable)) {
        // The stable character in front may take up the marks that follow it.
        let start = first - code_before(text, first).map_or(0, |(_, len)| len);
        let run = text::codes(&text[first..]).take_while(|char| has(char.0, unstable));
        at = first + run.last().map_or(0, |(_, bytes)| bytes.end);
        let old = || text::codes(&text[start..at]).filter_map(|char| char::from_u32(char.0));
        chars.clear();
        for char in old() {
            let first = chars.len();
            let mut push = |new| chars.push((new, (chars.len() > first).into()));
            match form {
                _ if !decomposes(char) => push(char),
                Form::Nfc | Form::Nfd => decompose_canonical(char, push),
                Form::Nfkc | Form::Nfkd => decompose_compatible(char, push),
            }
        }
        // A character that Unicode 9 lacks combines with nothing.
        let class = |char| if decomposes(char) { canonical_combining_class(char) } else { 0 };
        reorder(&mut chars, class);
        if matches!(form, Form::Nfc | Form::Nfkc) {
            recompose(&mut chars, class, |a, b| compose(a, b).filter(|&it| decomposes(it)));
        }
        let is_same = chars.iter().all(|it| it.1 == 0) && chars.iter().map(|it| it.0).eq(old());
        if !is_same {
            out.keep(text, done..start);
            chars.iter().for_each(|it| push_code(&mut out.bytes, it.0.into()));
            out.note_by_position(text, start..at, chars.iter().map(|it| it.1));
            done = at;
        }
    }
    out.keep_rest(text, done)
}

/// NFC by Unicode 16, for ftfy. Each character of a changed stretch has that stretch as its origin.
pub fn to_nfc<O: Origin>(text: &mut Vec<Char<O>>) {
    if codes(text).all(is_stable) {
        return;
    }
    let (mut out, mut chars) = (Vec::with_capacity(text.len()), Vec::new());
    for stretch in text.chunk_by(|_, next| !is_stable(next.code)) {
        if stretch.len() == 1 && is_stable(stretch[0].code) {
            out.push(stretch[0]);
            continue;
        }
        chars.clear();
        for char in codes(stretch).filter_map(char::from_u32) {
            decompose_canonical(char, |new| chars.push((new, 0)));
        }
        reorder(&mut chars, canonical_combining_class);
        recompose(&mut chars, canonical_combining_class, compose);
        let new = chars.iter().map(|it| u32::from(it.0));
        if codes(stretch).eq(new.clone()) {
            out.extend_from_slice(stretch);
        } else {
            let origin = origin(stretch);
            out.extend(new.map(|code| Char { code, origin }));
        }
    }
    *text = out;
}

/// Sorts each run of marks by their combining class.
fn reorder(chars: &mut [NewChar], class: impl Fn(char) -> u8) {
    for marks in chars.split_mut(|it| class(it.0) == 0).filter(|run| run.len() > 1) {
        if !marks.is_sorted_by_key(|it| class(it.0)) {
            let mut classed = Vec::from_iter(marks.iter().map(|&it| (class(it.0), it)));
            sort_by_key(&mut classed, |it| it.0);
            marks.iter_mut().zip(classed).for_each(|(mark, sorted)| *mark = sorted.1);
        }
    }
}

/// Unicode's canonical composition: joins each character to the last starter (of class 0), unless a
/// mark between the two has the same class or a higher one.
fn recompose(
    chars: &mut Vec<NewChar>,
    class: impl Fn(char) -> u8,
    compose: impl Fn(char, char) -> Option<char>,
) {
    let class = |it: &NewChar| class(it.0);
    let (mut kept, mut starter) = (0, None);
    for next in 0..chars.len() {
        let (char, grown) = chars[next];
        let is_open = |&at: &usize| at + 1 == kept || class(&chars[kept - 1]) < class(&chars[next]);
        match starter.filter(is_open).and_then(|at| Some((at, compose(chars[at].0, char)?))) {
            Some((at, composed)) => chars[at] = (composed, chars[at].1 + grown - 1),
            None => {
                starter = if class(&chars[next]) == 0 { Some(kept) } else { starter };
                chars[kept] = chars[next];
                kept += 1;
            }
        }
    }
    chars.truncate(kept);
}
