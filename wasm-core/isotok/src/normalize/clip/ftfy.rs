//! `ftfy.fix_text` 6.3.1 with its defaults: each line is repaired until nothing changes.

use super::{entities, mojibake};
use crate::base::error::{Result, fail};
use crate::base::limits::Work;
use crate::base::tables::ftfy::{PLAIN_FORMS, WINDOWS_C1};
use crate::base::text::{self, REPLACEMENT, join_surrogates};
use crate::base::unicode::properties;
use crate::normalize::chars::{Char, Origin, codes, same, substitute};
use crate::normalize::forms;

/// Each pass undoes one layer of damage, so endless layers would take quadratic time.
const MOST_PASSES: usize = 64;
/// ftfy repairs a text line by line, and cuts longer lines into segments of this many code points.
const LONGEST_SEGMENT: usize = 1_000_000;

pub fn fix_text<O: Origin>(
    text: &[u8],
    work: &mut Work,
    mut each: impl FnMut(Vec<Char<O>>),
) -> Result<()> {
    let mut chars = text::codes(text).map(|(code, bytes)| Char { code, origin: O::at(bytes) });
    // From the first line with a "<" on, the text may be HTML, and ftfy leaves its entities alone.
    let mut unescape = true;
    loop {
        let mut segment = Vec::with_capacity(text.len().min(256));
        for char in chars.by_ref().take(LONGEST_SEGMENT) {
            segment.push(char);
            unescape &= !char.is('<');
            if char.is('\n') {
                break;
            }
        }
        if segment.is_empty() {
            return Ok(());
        }
        until_stable(&mut segment, work, |segment, work| fix_once(segment, unescape, work))?;
        each(segment);
    }
}

pub fn until_stable<O: Origin>(
    text: &mut Vec<Char<O>>,
    work: &mut Work,
    mut pass: impl FnMut(&mut Vec<Char<O>>, &mut Work) -> Result<()>,
) -> Result<()> {
    for passes in 0.. {
        check_depth(passes)?;
        work.spend(text.len())?;
        let before = text.clone();
        pass(text, work)?;
        if same(text, &before) {
            break;
        }
    }
    Ok(())
}

pub fn check_depth(depth: usize) -> Result<()> {
    if depth >= MOST_PASSES {
        fail!(
            Limit,
            "the text is still changing after {MOST_PASSES} passes of CLIP's clean-up; its entities or mojibake are nested too deeply"
        );
    }
    Ok(())
}

fn fix_once<O: Origin>(text: &mut Vec<Char<O>>, unescape: bool, work: &mut Work) -> Result<()> {
    if unescape {
        entities::unescape_closed(text);
    }
    if codes(text).all(|code| matches!(code, 0x20..0x7f | 0x9 | 0xa)) {
        return Ok(());
    }
    mojibake::fix_encoding(text, 0, work)?;
    substitute(text, |code| code >= 0x80 || code == 0xd, fix_character);
    substitute(text, |code| code == 0x1b, |text, at, _| terminal_escape(&text[at..]));
    text.retain(|char| !is_control(char.code));
    forms::to_nfc(text);
    Ok(())
}

/// Replaces a C1 control, ligature, full-width form, curly quote, line break or surrogate. ftfy has
/// a pass for each, but one does here: only a quote can come out of one and be changed by the next.
fn fix_character<O>(text: &[Char<O>], at: usize, out: &mut Vec<u32>) -> Option<usize> {
    let (code, next) = (text[at].code, text.get(at + 1).map_or(0, |char| char.code));
    let mut len = 1;
    match code {
        0x80..=0x9f => out.push(uncurl(WINDOWS_C1[code as usize - 0x80])),
        0xd | 0x2028 | 0x2029 => {
            len += usize::from(code == 0xd && next == 0xa);
            out.push(0xa);
        }
        0xd800..=0xdfff => {
            let joined = join_surrogates(code, next);
            len += usize::from(joined.is_some());
            out.push(joined.unwrap_or(REPLACEMENT));
        }
        _ if uncurl(code) != code => out.push(uncurl(code)),
        _ => {
            let form = PLAIN_FORMS.binary_search_by_key(&code, |form| form.0).ok()?;
            out.extend(PLAIN_FORMS[form].1.chars().map(|char| uncurl(char.into())));
        }
    }
    Some(len)
}

/// Whether ftfy leaves a line of only such characters as it is, provided that it is no mojibake.
pub fn keeps(code: u32) -> bool {
    let alone = [Char { code, origin: () }];
    !is_control(code)
        && forms::is_stable(code)
        && fix_character(&alone, 0, &mut Vec::new()).is_none()
}

fn uncurl(code: u32) -> u32 {
    match code {
        0x2bc | 0x2018..=0x201b => '\''.into(),
        0x201c..=0x201f => '"'.into(),
        _ => code,
    }
}

/// The length of an ANSI escape such as `ESC[1;31m`.
fn terminal_escape<O>(text: &[Char<O>]) -> Option<usize> {
    text.get(1).filter(|char| char.is('['))?;
    let ends_numbers = |char: &Char<O>| !char.is(';') && !properties(char.code).is_decimal();
    let end = 2 + text[2..].iter().position(ends_numbers)?;
    text[end].ascii()?.is_ascii_alphabetic().then_some(end + 1)
}

fn is_control(code: u32) -> bool {
    matches!(code, 0..=8 | 0xb | 0xe..=0x1f | 0x7f | 0x206a..=0x206f | 0xfeff | 0xfff9..=0xfffc)
}
