//! The normalizers that need no context beyond a character or a match. Origins are as in
//! `tokenizers`.

use super::Output;
use crate::base::alphabet;
use crate::base::error::Result;
use crate::base::limits::{Limits, Work};
use crate::base::regex::Finder;
use crate::base::spans::span;
use crate::base::text::{code_before, codes, first_code};
use crate::base::unicode::properties;

/// So a chain of replacements that each double the text runs out of work early.
const STEPS_PER_NEW_BYTE: usize = 4;

/// Each character on its own, so a final Σ is like any other.
pub fn lowercase(text: &[u8], out: &mut Output) {
    let mut at = 0;
    while at < text.len() {
        let (ascii, start) = (ascii_len(&text[at..]), out.bytes.len());
        out.keep(text, at..at + ascii);
        out.bytes[start..].make_ascii_lowercase();
        at += ascii;
        while text.get(at).is_some_and(|byte| !byte.is_ascii()) {
            let (code, len) = first_code(&text[at..]);
            each_lowercase(code, |lower| out.push(lower, span(at..at + len)));
            at += len;
        }
    }
}

#[inline]
pub fn each_lowercase(code: u32, mut each: impl FnMut(u32)) {
    match char::from_u32(code).filter(|_| properties(code).changes_when_lowercased()) {
        Some(upper) => upper.to_lowercase().for_each(|lower| each(lower.into())),
        None => each(code),
    }
}

/// How many bytes of ASCII start the text.
#[inline]
pub fn ascii_len(text: &[u8]) -> usize {
    let is_ascii = |&&sixteen: &&[u8; 16]| wide::u8x16::from(sixteen).to_bitmask() == 0;
    let whole = 16 * text.as_chunks().0.iter().take_while(is_ascii).count();
    whole + text[whole..].iter().take_while(|byte| byte.is_ascii()).count()
}

pub fn byte_level(text: &[u8], out: &mut Output) {
    for (_, bytes) in codes(text) {
        let origin = span(bytes.clone());
        text[bytes].iter().for_each(|&byte| out.push(alphabet::letter(byte), origin));
    }
}

/// A replacement comes from the last character of its match. Returns false if nothing matched.
pub fn replace(
    text: &[u8],
    finder: &Finder,
    content: &str,
    out: &mut Output,
    limits: &Limits,
    work: &mut Work,
) -> Result<bool> {
    let mut done = None;
    finder.find_all(text, work, &mut |found, work| {
        work.spend(STEPS_PER_NEW_BYTE * content.len())?;
        limits.check_text(out.bytes.len() + content.len())?;
        out.keep(text, done.unwrap_or(0)..found.start);
        let last = code_before(text, found.end).map_or(0, |(_, len)| len);
        out.push_str(content.as_bytes(), span(found.end - last..found.end));
        done = Some(found.end);
        Ok(())
    })?;
    Ok(done.inspect(|&done| out.keep(text, done..text.len())).is_some())
}
