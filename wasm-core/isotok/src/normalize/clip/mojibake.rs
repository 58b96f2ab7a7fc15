//! `ftfy.fix_encoding`: undoes UTF-8 that was read in a one-byte encoding, as "Ã©" is for "é", by
//! writing the text in each likely encoding and seeing whether the bytes are UTF-8.

use super::badness::is_bad;
use super::ftfy::{check_depth, until_stable};
use crate::base::error::Result;
use crate::base::limits::Work;
use crate::base::tables::ftfy::{CODECS, UTF8_ROLES, WINDOWS_C1};
use crate::base::tables::in_runs;
use crate::base::text::REPLACEMENT;
use crate::normalize::chars::{Char, Origin, codes, origin, same, starts_with, substitute};

/// Indices in `CODECS`. ftfy's "sloppy" Windows code pages write U+FFFD as the byte `LOST`.
const LATIN_1: usize = 0;
const WINDOWS_1252: usize = 1;
const SLOPPY: std::ops::RangeInclusive<usize> = 1..=6;
const MAC_ROMAN: usize = 8;
const LOST: u8 = 0x1a;

/// The bits of `UTF8_ROLES`, which say what a character's byte could have been in UTF-8. `FIRST_OF`
/// pairs the bit for a lead byte with the length of its sequence.
const FIRST_OF: [(u8, usize); 3] = [(1, 2), (2, 3), (4, 4)];
const CONTINUATION: u8 = 8;
const SURE_CONTINUATION: u8 = 16;

pub fn fix_encoding<O: Origin>(
    text: &mut Vec<Char<O>>,
    depth: usize,
    work: &mut Work,
) -> Result<()> {
    if !is_bad(codes(text)) {
        return Ok(());
    }
    check_depth(depth)?;
    until_stable(text, work, |text, work| {
        if is_bad(codes(text)) { undo_one_layer(text, depth, work) } else { Ok(()) }
    })
}

/// Tries three repairs in turn: the whole text as UTF-8, stretches of it as UTF-8, and C1 controls
/// as the characters that Windows-1252 has for their bytes.
fn undo_one_layer<O: Origin>(text: &mut Vec<Char<O>>, depth: usize, work: &mut Work) -> Result<()> {
    if let Some(decoded) = (0..CODECS.len()).find_map(|codec| read_as_utf8(text, codec)) {
        *text = decoded;
        return Ok(());
    }
    let fits = |text: &[Char<O>], codec| codes(text).all(|code| byte_in(codec, code).is_some());
    if fix_stretches(text, depth, work)? || (fits(text, LATIN_1) && fits(text, WINDOWS_1252)) {
        return Ok(());
    }
    for char in text.iter_mut().filter(|char| (0x80..0xa0).contains(&char.code)) {
        char.code = WINDOWS_C1[char.code as usize - 0x80];
    }
    Ok(())
}

fn byte_in(codec: usize, code: u32) -> Option<u8> {
    match code {
        REPLACEMENT if SLOPPY.contains(&codec) => Some(LOST),
        0x1a if SLOPPY.contains(&codec) => None,
        ..0x80 => Some(code as u8),
        _ => {
            let table = &CODECS[codec];
            table.binary_search_by_key(&code, |entry| entry.0.into()).ok().map(|at| table[at].1)
        }
    }
}

fn read_as_utf8<O: Origin>(text: &[Char<O>], codec: usize) -> Option<Vec<Char<O>>> {
    let to_byte = |char: &Char<O>| Some(Char { code: byte_in(codec, char.code)?.into(), ..*char });
    let mut bytes: Vec<Char<O>> = text.iter().map(to_byte).collect::<Option<_>>()?;
    if codec != MAC_ROMAN {
        restore_no_break_spaces(&mut bytes);
    }
    if SLOPPY.contains(&codec) {
        // A sequence that has lost a byte becomes U+FFFD.
        let may_start = |byte| byte >= 0xc2 || byte == u32::from(LOST);
        substitute(&mut bytes, may_start, |bytes, at, out| {
            out.extend([0xef, 0xbf, 0xbd]);
            lossy_sequence(&peek(&bytes[at..]))
        });
    }
    let mut decoded = Vec::with_capacity(bytes.len());
    let mut rest = &bytes[..];
    while !rest.is_empty() {
        let (code, len) = decode_variant(&peek(rest), rest.len())?;
        decoded.push(Char { code, origin: origin(&rest[..len]) });
        rest = &rest[len..];
    }
    Some(decoded)
}

/// The next six bytes, filled up with one that no pattern below accepts.
fn peek<O>(bytes: &[Char<O>]) -> [u8; 6] {
    std::array::from_fn(|at| bytes.get(at).map_or(0xff, |byte| byte.code as u8))
}

/// One character of UTF-8, or of the variants in which Java writes NUL and surrogate pairs.
fn decode_variant(bytes: &[u8; 6], left: usize) -> Option<(u32, usize)> {
    // ftfy's `$` also matches before a final newline, and then takes it for the missing byte.
    let final_newline = |at: usize| bytes[at] == b'\n' && left == at + 1;
    let bits = |at: usize, mask: u8| u32::from(bytes[at] & mask);
    match *bytes {
        [byte @ ..0x80, ..] => Some((byte.into(), 1)),
        [0xc0, next, ..] if next == 0x80 || final_newline(1) => Some((0, 2)),
        [0xed, 0xa0..=0xaf, 0x80..=0xbf, 0xed, 0xb0..=0xbf, last]
            if last & 0xc0 == 0x80 || final_newline(5) =>
        {
            let high = bits(1, 0xf) << 6 | bits(2, 0x3f);
            Some((0x10000 + (high << 10 | bits(4, 0xf) << 6 | bits(5, 0x3f)), 6))
        }
        _ => {
            let char = bytes.utf8_chunks().next()?.valid().chars().next()?;
            Some((char.into(), char.len_utf8()))
        }
    }
}

/// Puts byte A0 back into UTF-8 sequences. It reads as a no-break space, which other programs often
/// turn into a plain one: "à" (C3 A0) ends up as "Ã ".
fn restore_no_break_spaces<O: Origin>(bytes: &mut Vec<Char<O>>) {
    let (is_lead, is_c3) = (|byte| byte >= 0xc2, |byte| byte == 0xc3);
    let is_spaced = |at: usize| spaced_sequence(&peek(&bytes[at..])).is_some();
    if !(0..bytes.len()).any(|at| is_lead(bytes[at].code) && is_spaced(at)) {
        return;
    }
    // C3 A0 is "à", a word of its own, so its space stays too, except in a few Portuguese words.
    substitute(bytes, is_c3, |bytes, at, out| {
        let joined = [" ", "quele", "quela", "quilo", "s "];
        let is_word = starts_with(&bytes[at + 1..], b" ")
            && !joined.iter().any(|rest| starts_with(&bytes[at + 2..], rest.as_bytes()));
        out.extend([0xc3, 0xa0]);
        is_word.then_some(1)
    });
    substitute(bytes, is_lead, |bytes, at, out| {
        let len = spaced_sequence(&peek(&bytes[at..]))?;
        out.extend(codes(&bytes[at..at + len]).map(|byte| if byte == 0x20 { 0xa0 } else { byte }));
        Some(len)
    });
}

/// The length of a likely UTF-8 sequence that has a space for one of its bytes.
fn spaced_sequence(bytes: &[u8; 6]) -> Option<usize> {
    let likely = |byte| matches!(byte, 0x80..=0xbf) && byte != 0x85 && byte != 0xa0;
    match *bytes {
        [0xc2 | 0xc3 | 0xc5 | 0xce | 0xd0 | 0xd9, b' ', ..] => Some(2),
        [0xe2 | 0xe3, b' ', other, ..] | [0xe0..=0xe3, other, b' ', ..] if likely(other) => Some(3),
        [0xf0, b' ', 0x80..=0xbf, 0x80..=0xbf, ..]
        | [0xf0, 0x80..=0xbf, b' ', 0x80..=0xbf, ..]
        | [0xf0, 0x80..=0xbf, 0x80..=0xbf, b' ', ..] => Some(4),
        _ => None,
    }
}

/// The length of a UTF-8 sequence in which a byte was lost, or replaced by one question mark.
fn lossy_sequence(bytes: &[u8; 6]) -> Option<usize> {
    let damaged = |tail: &[u8], most_marks: usize| {
        tail.iter().all(|byte| matches!(*byte, LOST | b'?' | 0x80..=0xbf))
            && tail.iter().any(|&byte| byte < 0x80)
            && tail.iter().filter(|&&byte| byte == b'?').count() <= most_marks
    };
    match *bytes {
        [LOST, ..] => Some(1),
        [0xc2..=0xdf, LOST, ..] | [0xc2 | 0xc3, b'?', ..] => Some(2),
        [0xed, 0xa0..=0xaf, high, 0xed, 0xb0..=0xbf, low] if damaged(&[high, low], 2) => Some(6),
        [0xe0..=0xef, ..] if damaged(&bytes[1..3], 1) => Some(3),
        [0xf0..=0xf4, ..] if damaged(&bytes[1..4], 1) => Some(4),
        _ => None,
    }
}

/// Repairs stretches that look like UTF-8 inside text that does not. Says whether any changed.
fn fix_stretches<O: Origin>(
    text: &mut Vec<Char<O>>,
    depth: usize,
    work: &mut Work,
) -> Result<bool> {
    let uses: Vec<u8> = codes(text).map(|code| in_runs(&UTF8_ROLES, code)).collect();
    let continues = |tail: &[u8]| tail.iter().all(|bits| bits & CONTINUATION != 0);
    // The end of what may be one character of UTF-8, from `at` on.
    let sequence = |at: usize| {
        FIRST_OF.iter().find_map(|&(bit, len)| {
            (continues(uses.get(at + 1..at + len)?) && uses[at] & bit != 0).then_some(at + len)
        })
    };
    let (mut out, mut at) = (Vec::with_capacity(text.len()), 0);
    while at < text.len() {
        let first_end = sequence(at).filter(|_| at == 0 || uses[at - 1] & SURE_CONTINUATION == 0);
        let Some(end) = std::iter::successors(first_end, |&end| sequence(end)).last() else {
            out.push(text[at]);
            at += 1;
            continue;
        };
        let mut stretch = text[at..end].to_vec();
        if stretch.len() < text.len() {
            fix_encoding(&mut stretch, depth + 1, work)?;
        }
        out.append(&mut stretch);
        at = end;
    }
    let changed = !same(text, &out);
    *text = out;
    Ok(changed)
}
