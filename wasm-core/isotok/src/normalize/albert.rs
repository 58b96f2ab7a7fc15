//! What transformers does to a text for ALBERT and XLNet: whitespace, quotes, accents and case.

use unicode_normalization::char::{canonical_combining_class, decompose_compatible};

use super::case::lowercase;
use super::chars::{Char, Origin, Spaces, substitute};
use crate::base::text::codes;
use crate::base::unicode::is_python_space;
use crate::definition::stages::Albert;

/// Hands over the text in parts. All but the last end with a space, which no rule reaches across.
fn in_parts<O: Origin>(text: &[u8], mut each: impl FnMut(&mut Vec<Char<O>>)) {
    let mut part = Vec::new();
    for (code, bytes) in codes(text) {
        let is_last = bytes.end == text.len();
        part.push(Char { code, origin: O::at(bytes) });
        if is_last || (part.len() > 4096 && code == u32::from(' ')) {
            each(&mut part);
            part.clear();
        }
    }
}

pub fn albert<O: Origin>(
    text: &[u8],
    Albert { remove_space, keep_accents, lower_case }: Albert,
    mut each: impl FnMut(&[Char<O>]),
) {
    let mut spaces = Spaces::default();
    in_parts(text, |part| {
        if remove_space {
            part.iter_mut()
                .filter(|char| is_python_space(char.code))
                .for_each(|char| char.code = ' '.into());
            spaces.collapse(part);
        }
        substitute(
            part,
            |code| code == u32::from('`') || code == u32::from('\''),
            |text, at, out| {
                out.push('"'.into());
                (text.get(at + 1)?.code == text[at].code).then_some(2)
            },
        );
        substitute(
            part,
            |code| code >= 0x80 && !keep_accents,
            |text, at, out| {
                decompose_compatible(char::from_u32(text[at].code)?, |part| {
                    out.extend((canonical_combining_class(part) == 0).then_some(u32::from(part)));
                });
                Some(1)
            },
        );
        if lower_case {
            lowercase(part);
        }
        each(part);
    });
}
