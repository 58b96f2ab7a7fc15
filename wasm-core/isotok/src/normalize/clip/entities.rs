//! HTML character references, by Python's rules and by ftfy's stricter ones.

use std::sync::LazyLock;

use crate::base::tables::ftfy::WINDOWS_C1;
use crate::base::tables::{ENTITIES, UPPER_ENTITIES};
use crate::base::text::REPLACEMENT;
use crate::normalize::chars::{Char, Origin, codes, substitute};

type Names = LazyLock<Vec<(&'static str, &'static str)>>;

static STANDARD: Names = LazyLock::new(|| index(ENTITIES));
static UPPER: Names = LazyLock::new(|| index(UPPER_ENTITIES));

/// The length of the longest name that needs no semicolon, such as `&eacute`.
const LONGEST_BARE_NAME: usize = 6;
const LONGEST_NAME: usize = 32;

fn index(table: &'static str) -> Vec<(&'static str, &'static str)> {
    table.lines().filter_map(|line| line.split_once(' ')).collect()
}

/// If `name`, such as "amp;", is known, pushes its characters and returns its length with the `&`.
fn named<O>(names: &Names, name: &[Char<O>], out: &mut Vec<u32>) -> Option<usize> {
    let found = names.binary_search_by(|entry| entry.0.bytes().map(u32::from).cmp(codes(name)));
    let code_points = names[found.ok()?].1.split(' ');
    out.extend(code_points.filter_map(|hex| u32::from_str_radix(hex, 16).ok()));
    Some(1 + name.len())
}

fn alphanumerics<O>(text: &[Char<O>], most: usize) -> usize {
    let bytes = text.iter().take(most).map_while(Char::ascii);
    bytes.take_while(u8::is_ascii_alphanumeric).count()
}

fn has<O>(text: &[Char<O>], at: usize, wanted: char) -> bool {
    text.get(at).is_some_and(|char| char.is(wanted))
}

/// Pushes what the `&#…` that starts `text` stands for, and returns its length.
fn numeric<O>(text: &[Char<O>], out: &mut Vec<u32>) -> Option<usize> {
    let (start, radix) = if has(text, 2, 'x') || has(text, 2, 'X') { (3, 16) } else { (2, 10) };
    let digits = text[start..].iter().map_while(|char| char::from(char.ascii()?).to_digit(radix));
    let (count, code) = digits
        .fold((0, 0), |(count, code), digit| (count + 1, (code * radix + digit).min(0x110000)));
    match code {
        _ if count == 0 => return None,
        0 | 0xd800..=0xdfff | 0x110000 => out.push(REPLACEMENT),
        0x80..=0x9f => out.push(WINDOWS_C1[code as usize - 0x80]),
        1..=8 | 0xb | 0xe..=0x1f | 0x7f | 0xfdd0..=0xfdef => {}
        _ if code & 0xfffe == 0xfffe => {}
        _ => out.push(code),
    }
    Some(start + count + usize::from(has(text, start + count, ';')))
}

fn is_ampersand(code: u32) -> bool {
    code == u32::from('&')
}

/// `html.unescape`: the longest name wins, and a few old ones need no semicolon.
pub fn unescape<O: Origin>(text: &mut Vec<Char<O>>) {
    substitute(text, is_ampersand, |text, at, out| {
        if has(text, at + 1, '#') {
            return numeric(&text[at..], out);
        }
        let name = &text[at + 1..];
        let len = alphanumerics(name, LONGEST_NAME);
        let closed = has(name, len, ';').then_some(len + 1);
        let bare = (2..=len.min(LONGEST_BARE_NAME)).rev();
        closed.into_iter().chain(bare).find_map(|len| named(&STANDARD, &name[..len], out))
    });
}

/// ftfy's pass: only short references that end in a semicolon, but in upper case too.
pub fn unescape_closed<O: Origin>(text: &mut Vec<Char<O>>) {
    substitute(text, is_ampersand, |text, at, out| {
        let text = &text[at..];
        let is_numeric = has(text, 1, '#');
        let start = 1 + usize::from(is_numeric);
        let end = start + alphanumerics(&text[start..], 24);
        if !has(text, end, ';') {
            None
        } else if is_numeric {
            // ftfy leaves a reference alone if it is read only in part, or stands for a semicolon.
            numeric(text, out).filter(|&len| len == end + 1 && *out != [u32::from(';')])
        } else {
            named(&STANDARD, &text[1..=end], out).or_else(|| named(&UPPER, &text[1..=end], out))
        }
    });
}
