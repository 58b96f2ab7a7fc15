//! Normal form C. Only stretches that may change are normalized, so the rest keeps its origin.

use unicode_normalization::char::canonical_combining_class;
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

use super::chars::{Char, Origin, codes, origin};
use crate::tables::unicode::COMBINING_SINCE_10;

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
pub fn is_newer_than_9(code: u32) -> bool {
    code >= COMBINING_SINCE_10[0]
        && !is_stable(code)
        && COMBINING_SINCE_10.binary_search(&code).is_ok()
}

pub fn normalize<O: Origin>(text: &mut Vec<Char<O>>) {
    if codes(text).all(is_stable) {
        return;
    }
    let mut out = Vec::with_capacity(text.len());
    for stretch in text.chunk_by(|_, next| !is_stable(next.code)) {
        if stretch.len() == 1 && is_stable(stretch[0].code) {
            out.push(stretch[0]);
            continue;
        }
        let (start, origin) = (out.len(), origin(stretch));
        out.extend(
            codes(stretch)
                .filter_map(char::from_u32)
                .nfc()
                .map(|char| Char { code: char.into(), origin }),
        );
        if super::chars::same(&out[start..], stretch) {
            out[start..].copy_from_slice(stretch);
        }
    }
    *text = out;
}
