//! As much of a text's start, or of its end, as fits a model with its markers.
//!
//! Only a window at that end is read, which grows until it has too many ids. Its tokens tell about
//! where to cut. But a text that is cut may be split otherwise, so each cut is checked by counting.

use std::ops::Range;

use isotok_shared::protocol::TRUNCATE_OPTIONS;

use super::chunks::{SHORT_TEXT, room, to_units};
use crate::base::error::Result;
use crate::base::ids::Ids;
use crate::base::json;
use crate::base::text::{Text, code_before, first_code, is_continuation, join_surrogates};
use crate::definition::rows::RowOptions;
use crate::model::Alignment;
use crate::pipeline::{EncodeOptions, Tokenizer};

/// A window goes on for so many characters after the cut, so that its own end changes no id there.
const MARGIN: usize = 512;
/// A longer text may have fewer ids, as "Hello world" has than "Hello worl". So the search ends
/// only if none of so many further characters fits.
const LOOK_AHEAD: usize = 24;
/// Within so many characters before the cut, a place is sought up to which ids are counted just once.
const NEAR: usize = 256;

/// The part of a text that is read. A length in it counts characters from the end that is kept.
struct Window<'a> {
    text: Text<'a>,
    /// By length, the byte at which the text is cut.
    cuts: Vec<usize>,
}

/// The length that fits, and 0. If the text `has_more` and that may matter, 0 and the length of the
/// part that the host must send. Both count code points or UTF-16 units.
#[inline(never)]
pub fn truncate(
    tokenizer: &mut Tokenizer,
    text: Text,
    has_more: bool,
    options: EncodeOptions,
    json: &[u8],
    ids: &mut Ids,
) -> Result<[u32; 2]> {
    let (max_length, cuts_left) = json::options(json, |fields| {
        json::check_types(fields, TRUNCATE_OPTIONS)?;
        Ok((fields.take("max_length")?, fields.choice("side", &RowOptions::SIDES)? == Some(true)))
    })?;
    let room = room(tokenizer, max_length, 0, "a text")?;
    // Hosts count a text in different units, so windows have sizes in bytes that no host decides.
    let mut size = room.saturating_mul(5).saturating_add(4 * MARGIN);
    loop {
        if has_more && size >= text.len() {
            return Ok([0, u32::try_from(size).unwrap_or(u32::MAX).saturating_add(4)]);
        }
        let (window, is_whole) = (Window::new(text, size, cuts_left), size >= text.len());
        let (guess, all) = (window.guess(tokenizer, room, ids)?, window.cuts.len() - 1);
        if is_whole || guess + MARGIN <= all {
            let len = window.longest(guess, tokenizer, room, ids)?;
            if is_whole || len + LOOK_AHEAD < all {
                let kept = window.text.slice(window.between(0, len)).bytes();
                let mut units = kept.len() as u32;
                to_units(kept, options.utf16, [&mut units].into_iter());
                return Ok([units, 0]);
            }
        }
        size = size.saturating_mul(3);
    }
}

impl<'a> Window<'a> {
    fn new(text: Text<'a>, size: usize, cuts_left: bool) -> Self {
        let (bytes, mut cuts) = (text.bytes(), Vec::new());
        for len in 0..=size.min(bytes.len()) {
            let at = if cuts_left { bytes.len() - len } else { len };
            // Python may hold one character as two surrogates, which both start with 0xed.
            let is_inside = bytes.get(at).is_some_and(|&byte| match byte {
                0xed => code_before(bytes, at)
                    .is_some_and(|it| join_surrogates(it.0, first_code(&bytes[at..]).0).is_some()),
                _ => at > 0 && is_continuation(byte),
            });
            if !is_inside {
                cuts.push(at);
            }
        }
        Self { text, cuts }
    }

    fn cuts_left(&self) -> bool {
        self.cuts[0] > 0
    }

    /// The bytes between two lengths.
    fn between(&self, short: usize, long: usize) -> Range<usize> {
        let (one, other) = (self.cuts[short], self.cuts[long]);
        one.min(other)..one.max(other)
    }

    /// The length that the window's `room` ids at the kept end stand for: all only if all fits.
    fn guess(&self, tokenizer: &mut Tokenizer, room: usize, ids: &mut Ids) -> Result<usize> {
        let (all, mut alignment) = (self.cuts.len() - 1, Alignment::default());
        let text = self.text.slice(self.between(0, all));
        ids.truncate(0);
        tokenizer.encode(text, EncodeOptions::default(), ids, Some(&mut alignment))?;
        let Some(last_cut) = ids.len().checked_sub(room).and_then(|it| it.checked_sub(1)) else {
            return Ok(all);
        };
        let guess = match self.cuts_left() {
            true => all.saturating_sub(alignment.spans[last_cut][1] as usize),
            false => alignment.spans[room][0] as usize,
        };
        Ok(guess.min(all.saturating_sub(1)))
    }

    /// From a `guess`, goes back until the text fits, and then on for as long as it does.
    fn longest(
        &self,
        guess: usize,
        tokenizer: &mut Tokenizer,
        room: usize,
        ids: &mut Ids,
    ) -> Result<usize> {
        let all = self.cuts.len() - 1;
        if guess == all {
            return Ok(all);
        }
        let sure = guess.saturating_sub(LOOK_AHEAD);
        let near = self.between(guess.saturating_sub(NEAR), sure);
        let boundary = tokenizer.safe_boundary(&self.text.bytes()[near.clone()])?;
        let boundary = boundary.map(|places| places.map(|at| near.start + at as usize));
        let mut work = tokenizer.vocab.limits().work_for(self.between(0, all).len() + SHORT_TEXT);
        let mut count = |bytes: Range<usize>| {
            work.spend(bytes.len())?;
            ids.truncate(0);
            let text = self.text.slice(bytes);
            tokenizer.encode(text, EncodeOptions::default(), ids, None).map(|()| ids.len())
        };
        // The text's two parts around the boundary: the one at the kept end, and the one that varies.
        let parts = |[end, start]: [usize; 2], bytes: Range<usize>| match self.cuts_left() {
            true => (start..bytes.end, bytes.start..end),
            false => (bytes.start..end, start..bytes.end),
        };
        let settled = boundary.map_or(Ok(0), |it| count(parts(it, self.between(0, sure)).0))?;
        let mut fits = |len: usize| match boundary.filter(|_| len >= sure) {
            Some(it) => count(parts(it, self.between(0, len)).1).map(|ids| settled + ids <= room),
            None => count(self.between(0, len)).map(|ids| ids <= room),
        };
        let (mut len, mut stride) = (guess, 1);
        while len > 0 && !fits(len)? {
            (len, stride) = (len.saturating_sub(stride), 2 * stride);
        }
        stride = LOOK_AHEAD;
        while stride > 0 {
            if len + stride <= all && fits(len + stride)? {
                (len, stride) = (len + stride, LOOK_AHEAD.max(2 * stride));
            } else {
                stride = if stride > LOOK_AHEAD { LOOK_AHEAD.max(stride / 2) } else { stride - 1 };
            }
        }
        Ok(len)
    }
}
