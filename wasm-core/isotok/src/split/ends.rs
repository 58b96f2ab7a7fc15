//! A block of pieces, and the vector splitters that fill it.
//!
//! No pattern looks behind, so nothing carries over from one piece to the next. A splitter
//! therefore classifies 64 bytes from a piece's start (`window`), derives the starts that those
//! bytes make certain (`starts`), and goes on from the last of them. Where it finds none, `scalar`
//! finds one piece. The tests compare the two.

use super::scalar::piece_len;
use super::window::{self, Window};
use super::{Cuts, Joins, KnownPattern, starts};
use crate::base::text::Text;

/// The most pieces in one block. A whole block is split first, and then encoded. Only one piece in
/// fifty is new, and merging is fast only on many at once.
pub const MOST_PIECES: usize = 4096;
/// The most bytes in a block, without its last piece. No piece starts further in than this.
pub const MOST_BYTES: usize = MOST_PIECES * 16;
const FULL: usize = MOST_PIECES - 64;

/// A block: pieces that follow one another in a text, given by where they end.
pub struct Ends {
    pub count: usize,
    /// Piece `n` is `bounds[n]..bounds[n + 1]`. The entries after `bounds[count]` are arbitrary.
    pub bounds: Box<[u32; MOST_PIECES + 1]>,
}

impl Default for Ends {
    fn default() -> Self {
        Self { count: 0, bounds: Box::new([0; _]) }
    }
}

impl Ends {
    /// Empties the block. Its first piece will start at `at`.
    pub fn restart(&mut self, at: usize) {
        (self.bounds[0], self.count) = (at as u32, 0);
    }

    /// Whether there may be no room for another window's pieces.
    #[inline(always)]
    pub fn is_full(&self) -> bool {
        self.count >= FULL || self.start_of(self.count) >= self.stop()
    }

    /// No window starts here or later.
    #[inline(always)]
    fn stop(&self) -> usize {
        self.start_of(0) + MOST_BYTES - 64
    }

    /// Adds pieces until the block is full or `text` ends, and returns where the last one ends.
    /// GPT-2's words are also split before each letter beyond ASCII that no merge `joins` to them.
    #[inline]
    pub fn split(&mut self, pattern: KnownPattern, joins: &Joins, text: Text) -> usize {
        use KnownPattern::*;
        match pattern {
            Gpt2 => self.fill(pattern, text, Some(joins), |window, _| starts::gpt2(window)),
            Clip => self.fill(pattern, text, None, |window, _| starts::clip::<true>(window)),
            CasedClip => self.fill(pattern, text, None, |window, _| starts::clip::<false>(window)),
            Cl100kWholeNumbers => self.fill(pattern, text, None, starts::cl100k::<0>),
            O200k | GgufO200k => self.fill(pattern, text, None, starts::o200k::<3>),
            Tekken | GgufTekken => self.fill(pattern, text, None, starts::o200k::<1>),
            DeepSeek | GgufDeepSeek => self.fill(pattern, text, None, starts::deepseek),
            Qwen2 | GgufQwen2 => self.fill(pattern, text, None, starts::cl100k::<1>),
            Cl100k | Llama3 | GgufLlama3 => self.fill(pattern, text, None, starts::cl100k::<3>),
        }
    }

    #[inline(never)]
    fn fill(
        &mut self,
        pattern: KnownPattern,
        text: Text,
        joins: Option<&Joins>,
        starts: impl Fn(&Window, KnownPattern) -> u64,
    ) -> usize {
        let (mut at, mut count) = (self.start_of(self.count), self.count);
        let (stop, ends) = (text.len().min(self.stop()), &mut self.bounds[1..]);
        while at < stop && count < FULL {
            let bits = starts(&Window::at(text, at, joins), pattern) & !1;
            if bits == 0 {
                at += piece_len(pattern, &text.bytes()[at..]);
                ends[count] = at as u32;
                count += 1;
            } else {
                count += write_ends(&mut ends[count..], at, bits);
                at += bits.ilog2() as usize;
            }
        }
        self.count = count;
        at
    }

    /// Refills the block with words from `at` on, and returns where the last ends. A word starts at
    /// each run of spaces, and with `edges` where a letter meets other ASCII: "a-b" is three words.
    #[inline(never)]
    pub fn split_words(&mut self, text: Text, at: usize, edges: bool) -> usize {
        let (mut base, mut count) = (at, 0);
        while base < text.len() && count < FULL && (count == 0 || base < at + MOST_BYTES - 64) {
            let [spaces, letters, others] = window::ascii_classes(text, base);
            let turns = letters & others << 1 | others & letters << 1;
            let end = 1u64.unbounded_shl((text.len() - base) as u32);
            let starts = (spaces & !(spaces << 1) | if edges { turns } else { 0 })
                & end.wrapping_sub(1)
                | end;
            count += write_ends(&mut self.bounds[count + 1..], base, starts & !1);
            // The next window's first byte is only there to be looked back at.
            base += if end == 0 { 63 } else { 64 };
        }
        (self.bounds[0], self.count) = (at as u32, count);
        self.start_of(count)
    }

    /// Refills the block with the pieces that `cuts` makes, and returns where the last one ends.
    #[inline(never)]
    pub fn split_at(&mut self, cuts: &Cuts, text: Text, at: usize) -> usize {
        let (mut base, mut count) = (at, 0);
        while base < text.len() && count < FULL && (count == 0 || base < at + MOST_BYTES - 64) {
            let end = 1u64.unbounded_shl((text.len() - base) as u32);
            let starts = cuts.starts(text, base) & end.wrapping_sub(1) | end;
            count += write_ends(&mut self.bounds[count + 1..], base, starts & !1);
            base += if end == 0 { 63 } else { 64 };
        }
        (self.bounds[0], self.count) = (at as u32, count);
        self.start_of(count)
    }

    /// Adds one piece. The block must not be full.
    #[inline(always)]
    pub fn push(&mut self, end: usize) {
        self.count += 1;
        self.bounds[self.count] = end as u32;
    }

    /// `push` if `is_end`, without a branch.
    #[inline(always)]
    pub fn push_if(&mut self, is_end: bool, end: usize) {
        self.bounds[self.count + 1] = end as u32;
        self.count += usize::from(is_end);
    }

    /// Makes this the block's only piece, and returns where it ends.
    pub fn only(&mut self, piece: std::ops::Range<usize>) -> usize {
        (self.bounds[0], self.bounds[1], self.count) = (piece.start as u32, piece.end as u32, 1);
        piece.end
    }

    #[inline]
    pub fn start_of(&self, piece: usize) -> usize {
        self.bounds[piece] as usize
    }

    #[inline]
    pub fn piece(&self, index: usize) -> std::ops::Range<usize> {
        self.start_of(index)..self.start_of(index + 1)
    }
}

/// Writes `base` plus the position of each set bit, and returns their number.
#[inline(always)]
fn write_ends(ends: &mut [u32], base: usize, mut bits: u64) -> usize {
    let found = bits.count_ones() as usize;
    // Writing too many is cheaper than a loop whose end cannot be predicted.
    let mut write = |slots: &mut [u32]| {
        for slot in slots {
            *slot = base as u32 + bits.trailing_zeros();
            bits &= bits.wrapping_sub(1);
        }
    };
    write(&mut ends[..12]);
    if found > 8 {
        write(&mut ends[12..20]);
        if found > 20 {
            write(&mut ends[20..28]);
            write(&mut ends[28..found.max(28)]);
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::split::KnownPattern::*;

    fn fast(pattern: KnownPattern, text: Text) -> Vec<u32> {
        let (mut some, mut ends, mut at) = (Ends::default(), vec![0], 0);
        while at < text.len() {
            some.restart(at);
            at = some.split(pattern, &Joins::everywhere(), text);
            ends.extend(&some.bounds[1..=some.count]);
        }
        ends
    }

    fn plain(pattern: KnownPattern, text: &[u8]) -> Vec<u32> {
        let next = |&at: &usize| (at < text.len()).then(|| at + piece_len(pattern, &text[at..]));
        std::iter::successors(Some(0), next).map(|end| end as u32).collect()
    }

    #[test]
    fn windows_cut_where_the_scalar_scanner_does() {
        let parts = [
            " ", " ", "\n", "\r", "\t", "\u{a0}", "\u{3000}", "\u{85}", "a", "word", "A", "Z", "é",
            "É", "ǅ", "中", "𝒜", "\u{301}", "\u{345}", "7", "٣", "½", "𝟘", "'", "'s", "'S", "'ſ",
            "'ll", "'rE", "'l", ".", "/", "—", "😀", "\0", "\u{1c}", "@", "[", "`", "{", ":", "か",
            "・", "\u{3040}", "\u{3099}", "龥", "龦", "䷿", "\u{200b}", "~",
        ];
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..20_000 {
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
            for pattern in
                [Gpt2, Cl100k, Cl100kWholeNumbers, Llama3, Qwen2, O200k, DeepSeek, Clip, CasedClip]
                    .into_iter()
                    .chain([Tekken, GgufLlama3, GgufQwen2, GgufO200k, GgufTekken, GgufDeepSeek])
            {
                let found = fast(pattern, padded);
                assert_eq!(found, plain(pattern, bytes), "{pattern:?} {:?}", &text[..len]);
            }
        }
    }

    #[test]
    fn words_are_cut_at_spaces_and_at_the_edges_of_letters() {
        let mut random = fastrand::Rng::with_seed(3);
        for len in (1..300).chain([5000]) {
            let bytes: Vec<u8> = (0..len + 70).map(|_| b"aZ7- \xc3"[random.usize(..6)]).collect();
            for edges in [false, true] {
                let (mut some, mut ends, mut at) = (Ends::default(), Vec::new(), 0);
                while at < len {
                    at = some.split_words(Text::new(&bytes, len), at, edges);
                    ends.extend(some.bounds[1..=some.count].iter().map(|&end| end as usize));
                }
                let is_cut = |&at: &usize| match bytes[at - 1..=at] {
                    [b'a' | b'Z', b'7' | b'-'] | [b'7' | b'-', b'a' | b'Z'] => edges,
                    _ => bytes[at] == b' ' && bytes[at - 1] != b' ',
                };
                assert_eq!(ends, (1..len).filter(is_cut).chain([len]).collect::<Vec<_>>());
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
