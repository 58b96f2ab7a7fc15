//! What transformers does to a text for ALBERT and XLNet: whitespace, quotes, accents and case.

use unicode_normalization::char::{canonical_combining_class, decompose_compatible};

use super::Output;
use super::case::lowercase;
use super::chars::{Char, Origin, SpaceCollapser, substitute};
use crate::base::text::codes;
use crate::base::unicode::is_python_space;
use crate::definition::stages::Albert;

/// Goes in stretches, to save memory. Each ends with a space, which no rule reaches across.
#[inline(never)]
pub fn albert<O: Origin>(text: &[u8], flags: Albert, out: &mut Output) {
    let (mut stretch, mut spaces) = (Vec::new(), SpaceCollapser::default());
    for (code, bytes) in codes(text) {
        let is_last = bytes.end == text.len();
        stretch.push(Char { code, origin: O::at(bytes) });
        if is_last || (stretch.len() > 4096 && code == u32::from(' ')) {
            rewrite(&mut stretch, flags, &mut spaces);
            out.extend(&stretch);
            stretch.clear();
        }
    }
}

fn rewrite<O: Origin>(text: &mut Vec<Char<O>>, flags: Albert, spaces: &mut SpaceCollapser<O>) {
    if flags.remove_space {
        let whitespace = text.iter_mut().filter(|char| is_python_space(char.code));
        whitespace.for_each(|char| char.code = ' '.into());
        spaces.collapse(text);
    }
    // Two backticks or two apostrophes become one double quote.
    let is_quote = |code| code == u32::from('`') || code == u32::from('\'');
    substitute(text, is_quote, |text, at, out| {
        out.push('"'.into());
        (text.get(at + 1)?.code == text[at].code).then_some(2)
    });
    let may_lose_accent = |code| code >= 0x80 && !flags.keep_accents;
    substitute(text, may_lose_accent, |text, at, out| {
        decompose_compatible(char::from_u32(text[at].code)?, |char| {
            out.extend((canonical_combining_class(char) == 0).then_some(u32::from(char)));
        });
        Some(1)
    });
    if flags.lower_case {
        lowercase(text);
    }
}
