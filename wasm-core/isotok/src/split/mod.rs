//! Cuts text into the pieces that are merged one by one, as the references' regular expressions do.
//!
//! No pattern looks behind, so nothing carries over from one piece to the next. The fast path
//! therefore classifies 64 bytes from a piece's start (`window`), derives the starts that those
//! bytes make certain (`starts`), and goes on from the last. Where it finds none, `scalar` cuts one
//! piece; it is also the ground truth in the tests.

mod scalar;
mod starts;
mod window;

pub use scalar::{fold_case, is_clip_gap, piece_len};

use crate::text::Text;
use window::Window;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pattern {
    Gpt2,
    Cl100k,
    /// As `Cl100k`, but whitespace that ends the text is cut like any other.
    Llama3,
    /// As `Llama3`, but with single digits.
    Qwen2,
    O200k,
    /// Whitespace belongs to no piece. Here it trails the piece before it, and the caller trims it.
    Clip,
}

/// Pieces handed over at once. Splitting and encoding each run in a loop of their own.
pub const MOST_PIECES: usize = 512;

pub struct Splitter {
    pattern: Pattern,
    ends: Box<[u32; MOST_PIECES]>,
}

impl Splitter {
    pub fn new(pattern: Pattern) -> Self {
        Self { pattern, ends: Box::new([0; MOST_PIECES]) }
    }

    /// Where the next few pieces end, given that one starts at `at`. Empty at the end of the text.
    pub fn ends(&mut self, text: Text, at: usize) -> &[u32] {
        let ends = &mut *self.ends;
        let count = match self.pattern {
            Pattern::Gpt2 => fill(ends, self.pattern, text, at, starts::gpt2),
            Pattern::Clip => fill(ends, self.pattern, text, at, starts::clip),
            Pattern::O200k => fill(ends, self.pattern, text, at, starts::o200k),
            Pattern::Qwen2 => fill(ends, self.pattern, text, at, starts::cl100k::<1>),
            Pattern::Cl100k | Pattern::Llama3 => {
                fill(ends, self.pattern, text, at, starts::cl100k::<3>)
            }
        };
        &ends[..count]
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
    while at < text.len() && count < MOST_PIECES - 64 {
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
        let (mut splitter, mut ends) = (Splitter::new(pattern), vec![0]);
        while let more @ [_, ..] = splitter.ends(text, ends[ends.len() - 1] as usize) {
            ends.extend(more);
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
            for pattern in [Gpt2, Cl100k, Llama3, Qwen2, O200k, Clip] {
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
