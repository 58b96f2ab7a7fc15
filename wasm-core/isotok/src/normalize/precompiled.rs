//! SentencePiece's character map as `tokenizers` applies it. A grapheme of up to five bytes that
//! starts with a key is replaced whole, by the replacement of the shortest such key. Any other
//! grapheme is looked up character by character.

use unicode_segmentation::{GraphemeCursor, UnicodeSegmentation};

use super::Output;
use crate::base::charsmap::Charsmap;
use crate::base::error::Result;
use crate::base::limits::{Limits, Work};
use crate::base::text::{as_str, codes, first_code, len_within};

/// The most bytes in a grapheme that is replaced whole.
const LONGEST_GRAPHEME: usize = 5;

pub struct Precompiled {
    map: Charsmap,
    /// No printable ASCII character is a key, so a run of them can be skipped up to its last one.
    keeps_ascii: bool,
}

impl Precompiled {
    pub fn new(map: Charsmap) -> Self {
        Self { keeps_ascii: (b' '..=b'~').all(|byte| map.shortest(&[byte]).is_none()), map }
    }

    /// Returns false if no key was found.
    #[inline(never)]
    pub fn normalize(
        &self,
        bytes: &[u8],
        out: &mut Output,
        limits: &Limits,
        work: &mut Work,
    ) -> Result<bool> {
        let (text, mut done, mut at) = (as_str(bytes), 0, 0);
        // By how many characters each new one made the text longer.
        let mut growths: Vec<isize> = Vec::new();
        while at < text.len() {
            if self.keeps_ascii && bytes[at].is_ascii() {
                at += len_within(&bytes[at..], b' ', b'~').saturating_sub(1);
            }
            let Some((len, new)) = self.replacement_at(text, at) else {
                at += first_code(&bytes[at..]).1;
                continue;
            };
            work.spend(new.len())?;
            limits.check_text(out.bytes.len() + new.len())?;
            out.bytes.extend(&bytes[done..at]);
            out.bytes.extend(new);
            if out.is_traced {
                growths.extend(codes(&bytes[done..at]).map(|_| 0));
                note_growths(codes(&bytes[at..at + len]).count(), codes(new).count(), &mut growths);
            }
            (done, at) = (at + len, at + len);
        }
        if done > 0 {
            out.bytes.extend(&bytes[done..]);
            let growths = growths.into_iter().chain(std::iter::repeat(0));
            out.note_by_position(bytes, 0..bytes.len(), growths);
        }
        Ok(done > 0)
    }

    /// How many bytes are replaced at this character, and by what.
    #[inline]
    fn replacement_at(&self, text: &str, at: usize) -> Option<(usize, &[u8])> {
        let rest = &text.as_bytes()[at..];
        // Finding graphemes is slow, and needless where no key starts.
        self.map.shortest(&rest[..rest.len().min(LONGEST_GRAPHEME)])?;
        let len = short_grapheme(text, at).unwrap_or(first_code(rest).1);
        Some((len, self.map.shortest(&rest[..len])?))
    }
}

/// The length of a short grapheme of several characters, if one starts at `at`.
fn short_grapheme(text: &str, at: usize) -> Option<usize> {
    // Spares each line end, which is a key, the slow search: of ASCII, only CR LF is one grapheme.
    if let [first @ ..0x80, second @ ..0x80, ..] = text.as_bytes()[at..]
        && [first, second] != *b"\r\n"
    {
        return None;
    }
    let mut lens = text[at..].chars().map(char::len_utf8);
    let first = lens.next()?;
    lens.next().filter(|second| first + second <= LONGEST_GRAPHEME)?;
    let window = &text[at..text.ceil_char_boundary(at + LONGEST_GRAPHEME + 1)];
    let len = window.graphemes(true).next()?.len();
    let starts = || GraphemeCursor::new(at, text.len(), true).is_boundary(text, 0) == Ok(true);
    (first < len && len <= LONGEST_GRAPHEME && starts()).then_some(len)
}

/// Notes that `old` characters became `new` ones. A loss counts towards the last character so far,
/// so one at the very start shifts all offsets, as in `tokenizers`.
fn note_growths(old: usize, new: usize, growths: &mut Vec<isize>) {
    growths.extend((0..new).map(|place| isize::from(place >= old)));
    if let Some(last) = growths.last_mut() {
        *last -= old.saturating_sub(new) as isize;
    }
}
