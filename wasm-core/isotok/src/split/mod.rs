//! Cuts text into the pieces that are merged one by one, as the references' regular expressions do.
//!
//! No pattern looks behind, so nothing carries over from one piece to the next. The fast path
//! therefore classifies 64 bytes from a piece's start (`window`), derives the starts that those
//! bytes make certain (`starts`), and goes on from the last. Where it finds none, `scalar` cuts one
//! piece; it is also the ground truth in the tests.

mod scalar;
mod starts;
mod window;

pub use scalar::{fold_case, piece_len};

use crate::text::Text;
use window::Window;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Pattern {
    #[default]
    Gpt2,
    Cl100k,
    /// tiktoken's spelling of cl100k as `tokenizers` reads it: there `{1,3}+` takes any number of digits.
    Cl100kWholeNumbers,
    /// As `Cl100k`, but whitespace that ends the text is cut like any other.
    Llama3,
    /// As `Llama3`, but with single digits.
    Qwen2,
    O200k,
    /// Whitespace belongs to no piece. Here it trails the piece before it, and the caller trims it.
    Clip,
    /// As `Clip`, but it does not ignore case.
    CasedClip,
}

impl Pattern {
    pub const NAMES: [(&str, Self); 5] = [
        ("gpt2", Self::Gpt2),
        ("cl100k", Self::Cl100k),
        ("o200k", Self::O200k),
        ("llama3", Self::Llama3),
        ("qwen2", Self::Qwen2),
    ];
}

/// Pieces handed over at once. Splitting and encoding each run in a loop of their own.
pub const MOST_PIECES: usize = 512;

/// Where some pieces in a row end.
pub struct Ends {
    pub start: usize,
    pub count: usize,
    /// Those past `count` are arbitrary.
    pub all: Box<[u32; MOST_PIECES]>,
}

impl Default for Ends {
    fn default() -> Self {
        Self { start: 0, count: 0, all: Box::new([0; MOST_PIECES]) }
    }
}

impl Ends {
    /// Cuts the next few pieces, given that one starts at `at`, and returns where they end.
    #[inline]
    pub fn cut(&mut self, pattern: Pattern, text: Text, at: usize) -> usize {
        let ends = &mut *self.all;
        self.start = at;
        self.count = match pattern {
            Pattern::Gpt2 => fill(ends, pattern, text, at, starts::gpt2),
            Pattern::Clip => fill(ends, pattern, text, at, starts::clip::<true>),
            Pattern::CasedClip => fill(ends, pattern, text, at, starts::clip::<false>),
            Pattern::Cl100kWholeNumbers => fill(ends, pattern, text, at, starts::cl100k::<0>),
            Pattern::O200k => fill(ends, pattern, text, at, starts::o200k),
            Pattern::Qwen2 => fill(ends, pattern, text, at, starts::cl100k::<1>),
            Pattern::Cl100k | Pattern::Llama3 => fill(ends, pattern, text, at, starts::cl100k::<3>),
        };
        self.start_of(self.count)
    }

    /// Cuts the next few words, each of which starts with a space, and returns where they end.
    #[inline(never)]
    pub fn cut_before_spaces(&mut self, text: Text, at: usize) -> usize {
        (self.start, self.count) = (at, 0);
        let mut next = at + 1;
        while self.count < MOST_PIECES - 72 {
            if next >= text.len() {
                self.all[self.count] = text.len() as u32;
                self.count += 1;
                break;
            }
            for place in window::positions(window::spaces(text, next)) {
                self.all[self.count] = (next + place) as u32;
                self.count += 1;
            }
            next += 64;
        }
        self.start_of(self.count)
    }

    /// Holds just this piece, and returns where it ends.
    pub fn only(&mut self, piece: std::ops::Range<usize>) -> usize {
        (self.start, self.count, self.all[0]) = (piece.start, 1, piece.end as u32);
        piece.end
    }

    #[inline]
    fn start_of(&self, piece: usize) -> usize {
        piece.checked_sub(1).map_or(self.start, |before| self.all[before] as usize)
    }

    #[inline]
    pub fn piece(&self, index: usize) -> std::ops::Range<usize> {
        self.start_of(index)..self.all[index] as usize
    }
}

#[inline(never)]
fn fill(
    ends: &mut [u32; MOST_PIECES],
    pattern: Pattern,
    text: Text,
    mut at: usize,
    starts: impl Fn(&Window) -> u64,
) -> usize {
    let mut count = 0;
    while at < text.len() && count < MOST_PIECES - 72 {
        let mut bits = starts(&Window::at(text, at)) & !1;
        if bits == 0 {
            at += piece_len(pattern, &text.bytes()[at..]);
            ends[count] = at as u32;
            count += 1;
            continue;
        }
        let (base, found) = (at as u32, bits.count_ones() as usize);
        at += bits.ilog2() as usize;
        // Writing too many is cheaper than a loop whose end cannot be predicted.
        let mut write = |slots: &mut [u32]| {
            for slot in slots {
                *slot = base + bits.trailing_zeros();
                bits &= bits.wrapping_sub(1);
            }
        };
        write(&mut ends[count..count + 16]);
        if found > 16 {
            write(&mut ends[count + 16..count + 24]);
            if found > 24 {
                write(&mut ends[count + 24..count + found]);
            }
        }
        count += found;
    }
    count
}

#[cfg(test)]
mod tests {
    use super::Pattern::*;
    use super::*;

    fn fast(pattern: Pattern, text: Text) -> Vec<u32> {
        let (mut some, mut ends, mut at) = (Ends::default(), vec![0], 0);
        while at < text.len() {
            at = some.cut(pattern, text, at);
            ends.extend(&some.all[..some.count]);
        }
        ends
    }

    fn plain(pattern: Pattern, text: &[u8]) -> Vec<u32> {
        let next = |&at: &usize| (at < text.len()).then(|| at + piece_len(pattern, &text[at..]));
        std::iter::successors(Some(0), next).map(|end| end as u32).collect()
    }

    #[test]
    fn windows_cut_where_the_scalar_scanner_does() {
        let parts = [
            " ", " ", "\n", "\r", "\t", "\u{a0}", "\u{3000}", "\u{85}", "a", "word", "A", "Z", "é",
            "É", "ǅ", "中", "𝒜", "\u{301}", "\u{345}", "7", "٣", "½", "𝟘", "'", "'s", "'S", "'ſ",
            "'ll", "'rE", "'l", ".", "/", "—", "😀", "\0", "\u{1c}", "@", "[", "`", "{", ":",
        ];
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..30_000 {
            // A few kinds per text make the rare neighbourhoods common.
            let few = random.choose_multiple(parts, random.clone().usize(2..9));
            let mut text = String::new();
            for _ in 0..random.usize(..90) {
                let times = if random.u8(..30) == 0 { random.usize(..70) } else { 1 };
                text += &few[random.usize(..few.len())].repeat(times);
            }
            let len = text.len();
            text += &parts[random.usize(..parts.len())].repeat(random.usize(..70));
            let (padded, bytes) = (Text::new(text.as_bytes(), len), &text.as_bytes()[..len]);
            for pattern in [Gpt2, Cl100k, Cl100kWholeNumbers, Llama3, Qwen2, O200k, Clip, CasedClip]
            {
                assert_eq!(
                    fast(pattern, padded),
                    plain(pattern, bytes),
                    "{pattern:?} {:?}",
                    &text[..len]
                );
            }
        }
    }

    #[test]
    fn the_scalar_scanner_follows_the_patterns() {
        for (pattern, pieces) in [
            (Gpt2, &["it", "'s", " ", " 2024", "!'", "s", "\n", "\n", "IT", "'", "S", "  "][..]),
            (Cl100k, &["IT", "'S", " ", "202", "4", "(a", " ?!\n\n", " \n", " ", " b", " \n "]),
            (Llama3, &["b", " \n", " "]),
            (Qwen2, &["2", "0"]),
            (O200k, &["camel", "Case's", " HTTPServer中", "AB", ".\n/", "x"]),
            (Clip, &[" ", "it", "'ſ ", "4", "2", "!'", "s\u{345}", "a"]),
        ] {
            let text = pieces.concat();
            let ends = plain(pattern, text.as_bytes());
            let cut: Vec<_> =
                ends.windows(2).map(|end| &text[end[0] as usize..end[1] as usize]).collect();
            assert_eq!(cut, pieces);
        }
    }
}
