//! Text as hosts send it and as the vector code reads it.
//!
//! Hosts send UTF-8 in which a surrogate is written like any other code point, because the
//! references differ in what they do with one.

use std::borrow::Cow;
use std::ops::Range;

use wide::u8x16;

use crate::base::error::{Result, fail};

/// Readable bytes that a buffer keeps after its text, so that vector loads need no special case.
pub const SLACK: usize = 64;

/// A text of `len` bytes and whatever follows it in memory, so that a load may read past its end.
#[derive(Clone, Copy)]
pub struct Text<'a> {
    padded: &'a [u8],
    len: usize,
}

impl<'a> Text<'a> {
    pub fn new(padded: &'a [u8], len: usize) -> Self {
        Self { padded, len }
    }

    /// Appends `SLACK` zeros to `buffer`, and returns the text that it held before.
    #[inline]
    pub fn padding(buffer: &'a mut Vec<u8>) -> Self {
        let len = buffer.len();
        buffer.extend([0; SLACK]);
        Self::new(buffer, len)
    }

    pub fn len(self) -> usize {
        self.len
    }

    #[inline]
    pub fn bytes(self) -> &'a [u8] {
        &self.padded[..self.len]
    }

    pub fn padded(self) -> &'a [u8] {
        self.padded
    }

    #[inline]
    pub fn slice(self, range: Range<usize>) -> Self {
        Self::new(&self.padded[range.start..], range.len())
    }

    /// Whether this is at most 64 bytes of ASCII, on which the validator of UTF-8 would be slow.
    #[inline(always)]
    pub fn is_short_ascii(self) -> bool {
        let vectors: [u8x16; 4] = bytemuck::cast(self.load::<64>(0));
        let high = vectors.iter().rev().fold(0, |bits, v| bits << 16 | u64::from(v.to_bitmask()));
        high.trailing_zeros() as usize >= self.len
    }

    /// `N` bytes from `at`. Those past the end of the text are arbitrary.
    #[inline(always)]
    pub fn load<const N: usize>(self, at: usize) -> [u8; N] {
        let rest = &self.padded[at..];
        rest.first_chunk().copied().unwrap_or_else(|| zero_filled(rest))
    }
}

/// The result has no `SLACK`. The normalizers and splitters accept that, but the cache does not.
impl<'a> From<&'a str> for Text<'a> {
    fn from(text: &'a str) -> Self {
        Self::new(text.as_bytes(), text.len())
    }
}

#[cold]
fn zero_filled<const N: usize>(bytes: &[u8]) -> [u8; N] {
    let mut filled = [0; N];
    filled[..bytes.len()].copy_from_slice(bytes);
    filled
}

pub const REPLACEMENT: u32 = 0xfffd;

/// The first code point of `bytes`, and its length. They must be UTF-8, but may hold surrogates.
#[inline(always)]
pub fn first_code(bytes: &[u8]) -> (u32, usize) {
    let tail = |byte: u8| u32::from(byte & 0x3f);
    match *bytes {
        [a @ ..0x80, ..] => (a.into(), 1),
        [a @ ..0xe0, b, ..] => (u32::from(a & 0x1f) << 6 | tail(b), 2),
        [a @ ..0xf0, b, c, ..] => (u32::from(a & 0xf) << 12 | tail(b) << 6 | tail(c), 3),
        [a, b, c, d, ..] => (u32::from(a & 7) << 18 | tail(b) << 12 | tail(c) << 6 | tail(d), 4),
        _ => (REPLACEMENT, 1),
    }
}

/// Each code point, as `first_code` reads it, with the range of its bytes.
pub fn codes(bytes: &[u8]) -> impl Iterator<Item = (u32, Range<usize>)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let (code, len) = first_code(bytes.get(at..).filter(|rest| !rest.is_empty())?);
        at += len;
        Some((code, at - len..at))
    })
}

#[inline]
pub fn is_continuation(byte: u8) -> bool {
    byte & 0xc0 == 0x80
}

/// The code point that ends at `at`, and its length.
#[inline]
pub fn code_before(text: &[u8], at: usize) -> Option<(u32, usize)> {
    let start = text[..at].iter().rposition(|&byte| !is_continuation(byte))?;
    Some(first_code(&text[start..]))
}

/// For a text that `well_formed` has passed, or that a stage has made from one.
pub fn as_str(text: &[u8]) -> &str {
    simdutf8::basic::from_utf8(text).expect("stages pass UTF-8 on")
}

/// The length of an unfinished character at the end of `bytes`: 2 for the E2 82 of "€" (E2 82 AC).
pub fn begun_character(bytes: &[u8]) -> usize {
    let is_begun = |len: &usize| {
        str::from_utf8(&bytes[bytes.len() - len..])
            .is_err_and(|error| error.valid_up_to() == 0 && error.error_len().is_none())
    };
    (1..=bytes.len().min(3)).rfind(is_begun).unwrap_or(0)
}

#[inline]
pub fn push_code(bytes: &mut Vec<u8>, code: u32) {
    match char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER) {
        char if char.is_ascii() => bytes.push(char as u8),
        char => char.encode_utf8(&mut [0; 4]).bytes().for_each(|byte| bytes.push(byte)),
    }
}

/// The code point that two surrogates stand for.
pub fn join_surrogates(high: u32, low: u32) -> Option<u32> {
    ((0xd800..0xdc00).contains(&high) && (0xdc00..0xe000).contains(&low))
        .then(|| 0x10000 + ((high - 0xd800) << 10) + (low - 0xdc00))
}

/// Joins surrogate pairs and replaces lone ones, as tiktoken does. Fails on other bad bytes.
pub fn well_formed(mut bytes: &[u8]) -> Result<Cow<'_, str>> {
    let mut repaired = String::new();
    loop {
        let valid = match simdutf8::compat::from_utf8(bytes) {
            Ok(text) if repaired.is_empty() => return Ok(text.into()),
            Ok(text) => return Ok((repaired + text).into()),
            Err(error) => error.valid_up_to(),
        };
        repaired += &String::from_utf8_lossy(&bytes[..valid]);
        let surrogate = |at: usize| match bytes[at..] {
            [0xed, 0xa0..=0xbf, 0x80..=0xbf, ..] => Some(first_code(&bytes[at..]).0),
            _ => None,
        };
        let Some(first) = surrogate(valid) else { fail!(Input, "the text is not UTF-8") };
        let pair = surrogate(valid + 3).and_then(|second| join_surrogates(first, second));
        repaired.push(pair.and_then(char::from_u32).unwrap_or(char::REPLACEMENT_CHARACTER));
        bytes = &bytes[valid + if pair.is_some() { 6 } else { 3 }..];
    }
}

/// The length of the run of bytes in `first..=last` at the start of `text`.
#[inline]
pub fn len_within(text: &[u8], first: u8, last: u8) -> usize {
    let (vectors, rest) = text.as_chunks::<16>();
    for (at, &vector) in vectors.iter().enumerate() {
        let above = u8x16::from(vector) - u8x16::splat(first);
        let within = above.min(u8x16::splat(last - first)).simd_eq(above).to_bitmask();
        if within != 0xffff {
            return 16 * at + within.trailing_ones() as usize;
        }
    }
    16 * vectors.len() + rest.iter().take_while(|byte| (first..=last).contains(byte)).count()
}

#[inline]
pub fn find_byte(text: &[u8], byte: u8) -> Option<usize> {
    let (vectors, rest) = text.as_chunks::<16>();
    for (at, &vector) in vectors.iter().enumerate() {
        let equal = u8x16::from(vector).simd_eq(u8x16::splat(byte)).to_bitmask();
        if equal != 0 {
            return Some(16 * at + equal.trailing_zeros() as usize);
        }
    }
    Some(16 * vectors.len() + rest.iter().position(|&other| other == byte)?)
}

/// Where `byte` first stands twice in a row.
#[inline]
pub fn find_twice(text: &[u8], byte: u8) -> Option<usize> {
    let mut at = 0;
    while let Some(&vector) = text[at..].first_chunk::<16>() {
        let equal = u8x16::from(vector).simd_eq(u8x16::splat(byte)).to_bitmask();
        if equal & equal >> 1 != 0 {
            return Some(at + (equal & equal >> 1).trailing_zeros() as usize);
        }
        at += 15;
    }
    Some(at + text[at..].windows(2).position(|two| two == [byte; 2])?)
}
