//! The normalizers that need no context beyond a character or a match. Origins are as in
//! `tokenizers`.

use super::Output;
use crate::base::alphabet;
use crate::base::error::Result;
use crate::base::limits::{Limits, Work};
use crate::base::old_unicode::{CharFlag, has};
use crate::base::regex::Finder;
use crate::base::spans::{Span, span};
use crate::base::text::{code_before, codes, first_code, len_within};
use crate::base::unicode::{is_space, properties};
use crate::definition::stages::Bert;

/// Charged for writing, so that a chain of replacements that each double the text ends early.
const STEPS_PER_NEW_BYTE: usize = 4;

/// Lower-cases each character on its own, as `tokenizers` does, so a final Σ becomes σ and not ς.
#[inline(never)]
pub fn lowercase(text: &[u8], out: &mut Output) {
    let mut at = 0;
    while at < text.len() {
        let (ascii, start) = (len_within(&text[at..], 0, 0x7f), out.bytes.len());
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

#[inline(never)]
pub fn uppercase(text: &[u8], out: &mut Output) {
    for (code, bytes) in codes(text) {
        let capitals = char::from_u32(code).into_iter().flat_map(char::to_uppercase);
        capitals.for_each(|capital| out.push(capital, span(bytes.clone())));
    }
}

#[inline]
pub fn each_lowercase(code: u32, mut each: impl FnMut(u32)) {
    match char::from_u32(code).filter(|_| properties(code).changes_when_lowercased()) {
        Some(upper) => upper.to_lowercase().for_each(|lower| each(lower.into())),
        None => each(code),
    }
}

/// Copies the text, but lets `edit` write in place of each character for which `changes` holds.
/// Printable ASCII is never asked about. Returns false, and writes nothing, if there was no edit.
#[inline]
fn edit_each(
    text: &[u8],
    out: &mut Output,
    changes: impl Fn(u32) -> bool,
    edit: impl Fn(u32, Span, &mut Output),
) -> bool {
    let (mut done, mut at) = (0, 0);
    while at < text.len() {
        match first_code(&text[at..]) {
            (0x20..0x7f, _) => at += len_within(&text[at..], b' ', b'~'),
            (code, len) if changes(code) => {
                out.keep(text, done..at);
                edit(code, span(at..at + len), out);
                (done, at) = (at + len, at + len);
            }
            (_, len) => at += len,
        }
    }
    out.keep_rest(text, done)
}

pub fn remove(text: &[u8], flag: CharFlag, out: &mut Output) -> bool {
    edit_each(text, out, |code| has(code, flag), |_, _, _| {})
}

/// Drops control characters, and turns some others into a space.
#[inline(never)]
pub fn nmt(text: &[u8], out: &mut Output) -> bool {
    let is_dropped = |code| matches!(code, 1..=8 | 0xb | 0xe..=0x1f | 0x7f | 0x8f | 0x9f);
    let is_blank = |code| {
        matches!(code, 9 | 0xa | 0xc | 0xd | 0x1680 | 0x200b..=0x200f | 0x2028 | 0x2029)
            || matches!(code, 0x2581 | 0xfeff | 0xfffd)
    };
    let edit = |code, origin, out: &mut Output| {
        if is_blank(code) {
            out.push(' ', origin);
        }
    };
    edit_each(text, out, |code| is_dropped(code) || is_blank(code), edit)
}

/// The ideographs that BERT makes a word of each.
#[inline]
pub fn is_chinese(code: u32) -> bool {
    matches!(code, 0x3400..=0x4dbf | 0x4e00..=0x9fff | 0xf900..=0xfaff)
        || matches!(code, 0x20000..=0x2a6df | 0x2a700..=0x2b81f | 0x2b920..=0x2ceaf)
        || matches!(code, 0x2f800..=0x2fa1f)
}

/// The first two steps of BERT's normalizer: `clean_text` and `handle_chinese_chars`.
#[inline(never)]
pub fn bert_clean_up(text: &[u8], bert: Bert, out: &mut Output) -> bool {
    let is_unclean = |code| bert.clean_text && (has(code, CharFlag::Control) || is_space(code));
    let is_chinese = |code| bert.handle_chinese_chars && is_chinese(code);
    let edit = |code, origin, out: &mut Output| match code {
        _ if is_chinese(code) => [0x20, code, 0x20].into_iter().for_each(|it| out.push(it, origin)),
        _ if has(code, CharFlag::Control) => {}
        _ => out.push(' ', origin),
    };
    edit_each(text, out, |code| is_unclean(code) || is_chinese(code), edit)
}

pub fn strip(text: &[u8], left: bool, right: bool, out: &mut Output) -> bool {
    let (mut start, mut end) = (0, text.len());
    let space = |(code, len): (u32, usize)| is_space(code).then_some(len);
    while right && let Some(len) = code_before(text, end).and_then(space) {
        end -= len;
    }
    while left
        && start < end
        && let Some(len) = space(first_code(&text[start..]))
    {
        start += len;
    }
    let has_changed = end - start < text.len();
    if has_changed {
        out.keep(text, start..end);
    }
    has_changed
}

#[inline(never)]
pub fn byte_level(text: &[u8], out: &mut Output) {
    for (_, bytes) in codes(text) {
        let origin = span(bytes.clone());
        text[bytes].iter().for_each(|&byte| out.push(alphabet::letter(byte), origin));
    }
}

/// Replaces each match, and returns false if there is none. The origin of `content` is the last
/// character of the match.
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
