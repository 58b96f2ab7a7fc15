//! Turns the tokens' spans from bytes into the units in which a host counts its strings.

use crate::base::spans::Span;
use crate::base::text::{codes, join_surrogates};
use crate::base::unicode::is_space;

/// For each byte of a text, the units of the character that it belongs to.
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
    pub fn convert(&self, [start, end]: Span) -> Span {
        let first = self.of_byte.get(start as usize).map_or(self.total, |units| units[0]);
        [first, if start < end { self.of_byte[end as usize - 1][1] } else { first }]
    }
}

/// `trim_offsets` of `tokenizers`: the spaces at a token's edges leave its span. With
/// `keeps_one`, a single space in front stays, as one that was added to the text.
pub fn trim([start, end]: Span, token: &str, keeps_one: bool) -> Span {
    let is_blank = |char: &char| *char == 'Ġ' || is_space(*char);
    let leading = token.chars().take_while(is_blank).count() as u32;
    let trailing = token.chars().rev().take_while(is_blank).count() as u32;
    let start = if keeps_one && leading == 1 { start } else { end.min(start + leading) };
    [start, end.checked_sub(trailing).map_or(end, |end| end.max(start))]
}
