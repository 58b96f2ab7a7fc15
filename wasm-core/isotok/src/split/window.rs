//! 64 bytes of text as bit masks, one per class of character. Bit 0 is the first byte, and all
//! the bytes of a character are in its class.

use wide::i8x16;

use super::Joins;
use super::scalar::IOTA_SUBSCRIPT;
use crate::base::bits::positions;
use crate::base::text::{Text, first_code};
use crate::base::unicode::{CharClass, Properties, properties};
use crate::base::vector::bitmask;

#[derive(Default)]
pub struct Window<'a> {
    /// The text from the window's start on, which may be longer than the window.
    pub rest: &'a [u8],
    vectors: [i8x16; 4],
    /// The bytes that belong to the text. The masks hold no others.
    pub inside: u64,
    pub letter: u64,
    pub number: u64,
    pub space: u64,
    /// The bytes of a character after its first.
    pub continuation: u64,
    pub caseless: u64,
    pub mark: u64,
    upper_beyond_ascii: u64,
    control_beyond_ascii: u64,
    /// The first byte of each character beyond ASCII that no merge joins to the byte before it.
    pub apart: u64,
}

#[inline(always)]
fn within(bytes: i8x16, low: u8, high: u8) -> i8x16 {
    // Shifts `low` to the least signed byte, so that one comparison tests both ends.
    let shifted = bytes + i8x16::splat(0x80u8.wrapping_sub(low) as i8);
    shifted.simd_lt(i8x16::splat((0x81 + (high - low)) as i8))
}

#[inline(always)]
fn equal(bytes: i8x16, byte: u8) -> i8x16 {
    bytes.simd_eq(i8x16::splat(byte as i8))
}

/// The runs of `mask`, each from its first bit in `seeds` on: `0b0110` for `0b0010` in `0b0111`.
#[inline(always)]
pub fn runs_from(seeds: u64, mask: u64) -> u64 {
    let seeds = seeds & mask;
    (mask.wrapping_add(seeds) ^ mask) & mask | seeds
}

impl<'a> Window<'a> {
    #[inline(always)]
    pub fn at(text: Text<'a>, at: usize, joins: Option<&Joins>) -> Self {
        let rest = &text.bytes()[at..];
        let vectors = bytemuck::cast(text.load::<64>(at));
        let inside = if rest.len() < 64 { (1 << rest.len()) - 1 } else { !0 };
        let mut window = Self { rest, vectors, inside, ..Self::default() };
        window.letter = window.mask(ascii_letters);
        window.number = window.mask(|bytes| within(bytes, b'0', b'9'));
        window.space = window.mask(|bytes| within(bytes, b'\t', b'\r')) | window.bytes(b' ');
        let [a, b, c, d] = window.vectors;
        if (a | b | c | d).to_bitmask() != 0 {
            window.classify_beyond_ascii(text.load::<68>(at), joins);
        }
        window
    }

    #[inline(always)]
    fn classify_beyond_ascii(&mut self, bytes: [u8; 68], joins: Option<&Joins>) {
        self.continuation = self.mask(|bytes| within(bytes, 0x80, 0xbf));
        let classes = classes_at(&bytes, self.mask(|bytes| bytes) & !self.continuation, joins);
        let continuation = self.continuation;
        let whole = |low: CharClass, high: CharClass| {
            let firsts = bitmask(classes, |classes| {
                within(classes & i8x16::splat(7), low as u8, high as u8)
            });
            firsts | runs_from(firsts << 1, continuation)
        };
        let only = |class| whole(class, class);
        self.letter |= whole(CharClass::Upper, CharClass::Caseless);
        self.number |= only(CharClass::Number);
        self.space |= only(CharClass::Space);
        self.mark = only(CharClass::Mark);
        self.caseless = only(CharClass::Caseless);
        self.upper_beyond_ascii = only(CharClass::Upper);
        let control = i8x16::splat(Properties::CONTROL as i8);
        self.control_beyond_ascii =
            bitmask(classes, |classes| (classes & control).simd_eq(control));
        self.apart = bitmask(classes, |classes| classes);
    }

    #[inline(always)]
    fn mask(&self, test: impl Fn(i8x16) -> i8x16) -> u64 {
        bitmask(self.vectors, test) & self.inside
    }

    #[inline(always)]
    pub fn bytes(&self, byte: u8) -> u64 {
        self.mask(|bytes| equal(bytes, byte))
    }

    #[inline(always)]
    pub fn newline(&self) -> u64 {
        self.mask(|bytes| equal(bytes, b'\n') | equal(bytes, b'\r'))
    }

    #[inline(always)]
    pub fn upper(&self) -> u64 {
        self.mask(|bytes| within(bytes, b'A', b'Z')) | self.upper_beyond_ascii
    }

    #[inline(always)]
    pub fn ascii_letter(&self) -> u64 {
        self.mask(ascii_letters)
    }

    #[inline(always)]
    pub fn beyond_ascii(&self) -> u64 {
        self.mask(|bytes| bytes)
    }

    /// The first byte of each character of `\p{C}` that is no whitespace.
    #[inline(always)]
    pub fn control(&self) -> u64 {
        let ascii = self.mask(|bytes| within(bytes, 0, 0x1f) | equal(bytes, 0x7f));
        ascii & !self.space | self.control_beyond_ascii
    }

    /// DeepSeek's Chinese and Japanese: U+3040 to U+30FF and U+4E00 to U+9FA5. The bits of the
    /// window's last two bytes may be wrong, since their character may end outside it.
    #[inline(always)]
    pub fn cjk(&self) -> u64 {
        if self.continuation == 0 {
            return 0;
        }
        let range = |low, high| self.mask(|bytes| within(bytes, low, high));
        let before_last = range(0x80, 0xbd) | self.bytes(0xbe) & range(0x80, 0xa5) >> 1;
        let firsts = self.bytes(0xe3) & range(0x81, 0x83) >> 1
            | self.bytes(0xe4) & range(0xb8, 0xbf) >> 1
            | range(0xe5, 0xe8)
            | self.bytes(0xe9) & before_last >> 1;
        firsts | firsts << 1 | firsts << 2
    }

    /// Whatever is no letter, number or space.
    #[inline(always)]
    pub fn symbol(&self) -> u64 {
        self.inside & !(self.letter | self.number | self.space)
    }

    /// Both bytes of each U+0345.
    #[inline(always)]
    pub fn iota_subscript(&self) -> u64 {
        let marks = positions(self.mark & !self.continuation);
        let found = marks.filter(|&at| first_code(&self.rest[at..]).0 == IOTA_SUBSCRIPT);
        found.fold(0, |bits, at| bits | 3 << at)
    }

    /// Moves each bit from a character's first byte to the next character's.
    #[inline(always)]
    pub fn next_character(&self, firsts: u64) -> u64 {
        (firsts << 1).wrapping_add(self.continuation) & !self.continuation
    }
}

/// The plain spaces, the ASCII letters and the rest of ASCII among 64 bytes.
#[inline(always)]
pub fn ascii_classes(text: Text, at: usize) -> [u64; 3] {
    let vectors = bytemuck::cast(text.load::<64>(at));
    let spaces = bitmask(vectors, |bytes| equal(bytes, b' '));
    let letters = bitmask(vectors, ascii_letters);
    [spaces, letters, !(spaces | letters | bitmask(vectors, |bytes| bytes))]
}

#[inline(always)]
fn ascii_letters(bytes: i8x16) -> i8x16 {
    within(bytes | i8x16::splat(0x20), b'a', b'z')
}

/// At each of `firsts`, the `class_index` of the character there, plus 0x80 if it is `apart`.
#[inline(always)]
fn classes_at(bytes: &[u8; 68], firsts: u64, joins: Option<&Joins>) -> [i8x16; 4] {
    let mut classes = [0u8; 64];
    for at in positions(firsts).map(|at| at % 64) {
        let [a, b, c] = [0, 1, 2].map(|step| u32::from(bytes[at + step]));
        let two = (a & 0x1f) << 6 | b & 0x3f;
        // Scripts of two and of three bytes mix too freely for a branch.
        let code = std::hint::select_unpredictable(a < 0xe0, two, (two << 6 | c & 0x3f) & 0xffff);
        let found =
            if a < 0xf0 { properties(code) } else { properties(first_code(&bytes[at..]).0) };
        let before = bytes[at.wrapping_sub(1) % 64];
        let is_apart = joins.is_some_and(|joins| !joins.may_join(before, bytes[at]));
        classes[at] = found.class_index() as u8 | u8::from(is_apart) << 7;
    }
    bytemuck::cast(classes)
}
