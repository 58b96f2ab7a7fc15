//! Normal form C. Only stretches that may change are normalized, so the rest keeps its origin.

use unicode_normalization::char::{canonical_combining_class, compose, decompose_canonical};
use unicode_normalization::{IsNormalized, is_nfc_quick};

use super::chars::{Char, Origin, codes, origin};
use crate::base::tables::unicode::COMBINING_SINCE_10;
use crate::base::text;

/// Whether nothing before this character can combine with it or with anything after it.
#[inline]
pub fn is_stable(code: u32) -> bool {
    code < 0x300
        || char::from_u32(code).is_none_or(|char| {
            canonical_combining_class(char) == 0
                && is_nfc_quick([char].into_iter()) == IsNormalized::Yes
        })
}

/// Whether the character combines now, but was unknown to Unicode 9.
#[inline]
fn is_newer_than_9(code: u32) -> bool {
    code >= COMBINING_SINCE_10[0]
        && !is_stable(code)
        && COMBINING_SINCE_10.binary_search(&code).is_ok()
}

/// A character, and by how many it made the text longer.
type Change = (char, isize);
/// Appends a normalized stretch, with the origins that it takes from the old one.
type Align<O> = fn(&[Char<O>], &[Change], &mut Vec<Char<O>>);

/// NFC as `tokenizers` has it, by Unicode 9.
pub fn nfc_of_unicode_9<O: Origin>(text: &[u8], mut each: impl FnMut(&[Char<O>])) {
    let mut part = Vec::new();
    let mut finish = |part: &mut Vec<Char<O>>| {
        to_nfc(part, by_position);
        each(part);
        part.clear();
    };
    for (code, bytes) in text::codes(text) {
        let is_new = is_newer_than_9(code);
        if is_new || (part.len() > 4096 && is_stable(code)) {
            finish(&mut part);
        }
        part.push(Char { code, origin: O::at(bytes) });
        if is_new {
            finish(&mut part);
        }
    }
    finish(&mut part);
}

pub fn to_nfc<O: Origin>(text: &mut Vec<Char<O>>, align: Align<O>) {
    if codes(text).all(is_stable) {
        return;
    }
    let (mut out, mut changes) = (Vec::with_capacity(text.len()), Vec::new());
    for stretch in text.chunk_by(|_, next| !is_stable(next.code)) {
        if stretch.len() == 1 && is_stable(stretch[0].code) {
            out.push(stretch[0]);
            continue;
        }
        changes.clear();
        for char in codes(stretch).filter_map(char::from_u32) {
            let first = changes.len();
            decompose_canonical(char, |part| changes.push((part, (changes.len() > first).into())));
        }
        recompose(&mut changes);
        align(stretch, &changes, &mut out);
    }
    *text = out;
}

fn recompose(changes: &mut Vec<Change>) {
    let class = |change: &Change| canonical_combining_class(change.0);
    for marks in changes.split_mut(|change| class(change) == 0) {
        marks.sort_by_key(class);
    }
    let (mut kept, mut starter) = (0, None);
    for next in 0..changes.len() {
        let (char, grown) = changes[next];
        let is_open =
            |&at: &usize| at + 1 == kept || class(&changes[kept - 1]) < class(&changes[next]);
        match starter.filter(is_open).and_then(|at| Some((at, compose(changes[at].0, char)?))) {
            Some((at, composed)) => changes[at] = (composed, changes[at].1 + grown - 1),
            None => {
                starter = if class(&changes[next]) == 0 { Some(kept) } else { starter };
                changes[kept] = changes[next];
                kept += 1;
            }
        }
    }
    changes.truncate(kept);
}

/// All of a stretch that changed comes from all of the old one.
pub fn as_a_whole<O: Origin>(old: &[Char<O>], new: &[Change], out: &mut Vec<Char<O>>) {
    let origin = origin(old);
    if codes(old).eq(new.iter().map(|change| u32::from(change.0))) {
        out.extend_from_slice(old);
    } else {
        out.extend(new.iter().map(|change| Char { code: change.0.into(), origin }));
    }
}

/// As `tokenizers` does: each character comes from the one old character at its place.
fn by_position<O: Origin>(old: &[Char<O>], new: &[Change], out: &mut Vec<Char<O>>) {
    let mut used = 0;
    for &(char, grown) in new {
        let place = (used - grown.max(0)).clamp(0, old.len() as isize - 1);
        out.push(Char { code: char.into(), origin: old[place as usize].origin });
        used += 1 - grown;
    }
}
