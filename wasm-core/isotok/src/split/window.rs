//! 64 bytes of text as bit masks, one per class of character. Bit 0 is the first byte, and all
//! the bytes of a character are in its class.

use wide::i8x16;

use super::scalar::IOTA_SUBSCRIPT;
use crate::text::{Text, first_code};
use crate::unicode::{Class, properties};

pub struct Window<'a> {
    /// The text from the window's start to its own end.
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

/// The runs of `mask`, each from its first bit in `seeds` on.
#[inline(always)]
pub fn runs_from(seeds: u64, mask: u64) -> u64 {
    let seeds = seeds & mask;
    (mask.wrapping_add(seeds) ^ mask) & mask | seeds
}

impl<'a> Window<'a> {
    #[inline(always)]
    pub fn at(text: Text<'a>, at: usize) -> Self {
        let rest = &text.bytes()[at..];
        let mut window = Self {
            rest,
            vectors: bytemuck::cast(text.load::<64>(at)),
            inside: if rest.len() < 64 { (1 << rest.len()) - 1 } else { !0 },
            letter: 0,
            number: 0,
            space: 0,
            continuation: 0,
            caseless: 0,
            mark: 0,
            upper_beyond_ascii: 0,
        };
        window.letter = window.mask(|bytes| within(bytes | i8x16::splat(0x20), b'a', b'z'));
        window.number = window.mask(|bytes| within(bytes, b'0', b'9'));
        window.space = window.mask(|bytes| within(bytes, b'\t', b'\r')) | window.bytes(b' ');
        let [a, b, c, d] = window.vectors;
        if (a | b | c | d).to_bitmask() != 0 {
            window.classify_beyond_ascii();
        }
        window
    }

    #[inline(always)]
    fn classify_beyond_ascii(&mut self) {
        self.continuation = self.mask(|bytes| within(bytes, 0x80, 0xbf));
        let firsts = firsts_by_class(self.rest, self.mask(|bytes| bytes) & !self.continuation);
        let continuation = self.continuation;
        let whole = |firsts: u64| firsts | runs_from(firsts << 1, continuation);
        let [upper, lower, caseless] =
            [Class::Upper, Class::Lower, Class::Caseless].map(|class| firsts[class as usize]);
        self.letter |= whole(upper | lower | caseless);
        self.number |= whole(firsts[Class::Number as usize]);
        self.space |= whole(firsts[Class::Space as usize]);
        self.mark = whole(firsts[Class::Mark as usize]);
        self.caseless = whole(caseless);
        self.upper_beyond_ascii = whole(upper);
    }

    #[inline(always)]
    fn mask(&self, test: impl Fn(i8x16) -> i8x16) -> u64 {
        let bits = |index: usize| u64::from(test(self.vectors[index]).to_bitmask()) << (16 * index);
        (bits(0) | bits(1) | bits(2) | bits(3)) & self.inside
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

/// The plain spaces among 64 bytes, with no other class worked out.
#[inline(always)]
pub fn spaces(text: Text, at: usize) -> u64 {
    let vectors: [i8x16; 4] = bytemuck::cast(text.load::<64>(at));
    let bits = |index: usize| u64::from(equal(vectors[index], b' ').to_bitmask()) << (16 * index);
    (bits(0) | bits(1) | bits(2) | bits(3)) & u64::MAX >> 64usize.saturating_sub(text.len() - at)
}

#[inline(always)]
pub fn positions(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let at = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        at
    })
}

/// Sorts the first bytes of characters by class.
#[inline(always)]
fn firsts_by_class(text: &[u8], firsts: u64) -> [u64; 8] {
    let mut by_class = [0; 8];
    for at in positions(firsts) {
        by_class[properties(first_code(&text[at..]).0).class_index()] |= 1 << at;
    }
    by_class
}
