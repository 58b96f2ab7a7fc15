//! Turns the tokens' spans from bytes into the units in which a host counts its strings.

use crate::base::spans::Span;
use crate::base::text::{codes, join_surrogates};
use crate::base::unicode::is_space;
use crate::definition::Definition;
use crate::model::Alignment;

/// For each byte of a text, the span of its character in code points or in UTF-16 units.
pub struct Units {
    of_byte: Vec<Span>,
    total: u32,
}

impl Units {
    /// With `joined`, spans refer to a copy of `text` in which surrogate pairs became characters.
    pub fn new(text: &[u8], joined: bool, utf16: bool) -> Self {
        let (mut of_byte, mut total) = (Vec::with_capacity(text.len()), 0);
        let mut codes = codes(text).peekable();
        while let Some((code, bytes)) = codes.next() {
            let is_pair =
                joined && codes.next_if(|next| join_surrogates(code, next.0).is_some()).is_some();
            let width = 1 + u32::from(is_pair || (utf16 && code > 0xffff));
            of_byte.resize(
                of_byte.len() + if is_pair { 4 } else { bytes.len() },
                [total, total + width],
            );
            total += width;
        }
        Self { of_byte, total }
    }

    /// A span that holds part of a character takes all of it.
    fn convert(&self, [start, end]: Span) -> Span {
        let first = self.of_byte.get(start as usize).map_or(self.total, |units| units[0]);
        [first, if start < end { self.of_byte[end as usize - 1][1] } else { first }]
    }
}

/// Converts and trims the spans of `ids`, which are the last in `alignment`.
#[inline(never)]
pub fn finish(alignment: &mut Alignment, ids: &[u32], units: &Units, definition: &Definition) {
    let Alignment { spans, spans_if_first, surfaces, .. } = alignment;
    let first = spans.len() - ids.len();
    for (place, span) in spans.iter_mut().enumerate().skip(first) {
        let trimmed = |span, is_first: bool| {
            definition.trims.iter().fold(span, |span: Span, &prefix_space| {
                let token = match surfaces.binary_search_by_key(&place, |surface| surface.0) {
                    Ok(at) => &surfaces[at].1,
                    Err(_) => definition.vocab.name(ids[place - first]).unwrap_or(""),
                };
                trim(span, token, prefix_space && (is_first || span[0] == 0))
            })
        };
        let whole = units.convert(*span);
        *span = trimmed(whole, place == first);
        if definition.trims.contains(&true) {
            spans_if_first.push(trimmed(whole, true));
        }
    }
}

/// `trim_offsets` of `tokenizers`: the spaces at a token's edges leave its span. With
/// `keeps_one`, a single space in front stays, as one that was added to the text.
fn trim([start, end]: Span, token: &str, keeps_one: bool) -> Span {
    let is_blank = |char: &char| *char == 'Ġ' || is_space(*char);
    let leading = token.chars().take_while(is_blank).count() as u32;
    let trailing = token.chars().rev().take_while(is_blank).count() as u32;
    let start = if keeps_one && leading == 1 { start } else { end.min(start + leading) };
    [start, end.checked_sub(trailing).map_or(end, |end| end.max(start))]
}
