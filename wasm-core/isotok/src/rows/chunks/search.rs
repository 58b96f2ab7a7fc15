//! Finds how far a stretch can grow within a budget of ids, by encoding a few candidates.
//!
//! A stretch's ids cannot be read off the whole text's, since a word at its edge may be encoded
//! differently alone. So each candidate is encoded, and the counts so far tell where to try next.

use std::ops::Range;

use super::places::{Between, Direction, has_unspaced_script, may_stop};
use crate::base::error::Result;

/// Counts the ids of a stretch.
pub type CountIds<'a> = dyn FnMut(Range<usize>) -> Result<usize> + 'a;

/// A candidate grows by up to this many bytes to end a word, since half a word may take more ids.
const USUAL_WORD: usize = 64;
/// After this many estimates every other attempt bisects, which bounds the search on uneven text.
const ESTIMATES: usize = 4;

/// A candidate's bytes, and its ids.
#[derive(Clone, Copy, Default)]
pub struct Size {
    pub len: usize,
    pub ids: usize,
}

/// The search for a stretch that has one edge fixed at `from`, and grows in `direction`.
#[derive(Clone, Copy)]
pub struct StretchSearch<'a> {
    pub text: &'a [u8],
    pub from: usize,
    pub direction: Direction,
    /// The most bytes, and the most ids.
    pub most: Size,
    /// A first guess at the bytes.
    pub guess: usize,
}

/// The longest candidate that is known to fit, and the shortest that is known not to.
#[derive(Clone, Copy)]
pub struct Bracket {
    pub fits: Size,
    pub exceeds: Size,
}

impl StretchSearch<'_> {
    pub fn range(&self, len: usize) -> Range<usize> {
        match self.direction {
            Direction::Forward => self.from..self.from + len,
            Direction::Backward => self.from - len..self.from,
        }
    }

    fn may_stop(&self, len: usize, between: Between) -> bool {
        let Range { start, end } = self.range(len);
        let at = if self.direction == Direction::Forward { end } else { start };
        len == self.most.len || may_stop(self.text, at, self.direction, between)
    }

    fn next_stop(&self, mut lens: impl Iterator<Item = usize>, between: Between) -> Option<usize> {
        lens.find(|&len| self.may_stop(len, between))
    }

    fn measure(&self, len: usize, count: &mut CountIds) -> Result<Size> {
        Ok(Size { len, ids: count(self.range(len))? })
    }

    /// The longest stretch that fits. It stops inside a word only if that word takes more than
    /// `longest_word` ids, or is in a script without spaces. It is empty if not one character fits.
    pub fn longest(&self, longest_word: usize, count: &mut CountIds) -> Result<Size> {
        let mut bracket = self.grow(count)?;
        self.narrow(&mut bracket, Between::Words, count)?;
        let words = bracket.fits;
        let is_nearly_full = |size: Size| size.ids >= self.most.ids - self.most.ids / 10;
        if words.len == self.most.len
            || words.len > 0 && is_nearly_full(words)
            || self.is_before_whole_word(words.len, longest_word, count)?
        {
            return Ok(words);
        }
        for between in [Between::Phrases, Between::Clusters] {
            self.narrow(&mut bracket, between, count)?;
            if bracket.fits.len > 0 && is_nearly_full(bracket.fits) {
                break;
            }
        }
        if bracket.fits.len == 0 {
            self.narrow(&mut bracket, Between::Characters, count)?;
        }
        Ok(bracket.fits)
    }

    /// Tries longer and longer candidates, until one exceeds the budget or is all that there is.
    fn grow(&self, count: &mut CountIds) -> Result<Bracket> {
        let (mut fits, mut len) = (Size::default(), self.guess);
        loop {
            let lens = len.clamp(1, self.most.len)..=self.most.len;
            let word_end = self.next_stop(lens.clone().take(USUAL_WORD), Between::Words);
            len = word_end.or_else(|| self.next_stop(lens, Between::Characters)).unwrap_or(len);
            let size = self.measure(len, count)?;
            if size.ids > self.most.ids {
                return Ok(Bracket { fits, exceeds: size });
            } else if len == self.most.len {
                return Ok(Bracket { fits: size, exceeds: size });
            } else if word_end.is_some() {
                fits = size;
            }
            let factor = (self.most.ids as f64 / size.ids.max(1) as f64).min(4.0) + 0.25;
            len = ((len as f64 * factor) as usize).saturating_add(1);
        }
    }

    /// Tries places inside the bracket until none is left, guessing as if ids were spread evenly.
    fn narrow(&self, bracket: &mut Bracket, between: Between, count: &mut CountIds) -> Result<()> {
        for attempt in 0.. {
            let Bracket { fits, exceeds } = *bracket;
            if exceeds.len <= fits.len + 1 || fits.len > 0 && fits.ids == self.most.ids {
                break;
            }
            let share = match attempt < ESTIMATES || attempt % 2 == 1 {
                true => ((self.most.ids - fits.ids) as f64 + 0.5) / (exceeds.ids - fits.ids) as f64,
                false => 0.5,
            };
            let guess = fits.len + ((exceeds.len - fits.len) as f64 * share) as usize;
            let guess = guess.min(exceeds.len - 1);
            let below = self.next_stop((fits.len + 1..=guess).rev(), between);
            let Some(len) = below.or_else(|| self.next_stop(guess + 1..exceeds.len, between))
            else {
                break;
            };
            match self.measure(len, count)? {
                size if size.ids <= self.most.ids => bracket.fits = size,
                size => bracket.exceeds = size,
            }
        }
        Ok(())
    }

    /// Whether the word after the first `len` bytes takes at most `ids` ids, and so fits a chunk.
    fn is_before_whole_word(&self, len: usize, ids: usize, count: &mut CountIds) -> Result<bool> {
        let is_inside_word = |&len: &usize| self.may_stop(len, Between::Characters);
        let first = (len + 1..=self.most.len).find(is_inside_word).unwrap_or(self.most.len);
        let (passed, is_forward) = (self.range(first), self.direction == Direction::Forward);
        // Back over that first character, to the word's edge.
        let turned = if is_forward { Direction::Backward } else { Direction::Forward };
        let edge =
            |skipped: usize| if is_forward { passed.start + skipped } else { passed.end - skipped };
        let is_edge = |&skipped: &usize| may_stop(self.text, edge(skipped), turned, Between::Words);
        let skipped = (len..first).rfind(is_edge).unwrap_or(len);
        let most = Size { len: self.most.len - skipped, ids };
        let word = Self { from: edge(skipped), most, guess: 1, ..*self };
        // No vocabulary's tokens are that long on average, and the word may be huge.
        let lens = (1..=most.len).take(ids.saturating_mul(USUAL_WORD));
        let Some(len) = word.next_stop(lens, Between::Words) else { return Ok(false) };
        Ok(!has_unspaced_script(&self.text[word.range(len)])
            && word.measure(len, count)?.ids <= ids)
    }
}
