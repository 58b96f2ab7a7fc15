//! The places in a text at which a chunk may start or end.

use crate::base::text::{code_before, codes, first_code, is_continuation, join_surrogates};
use crate::base::unicode::{CharClass, class, is_space};

/// What a chunk may end between, the best first. Each variant includes those above it.
#[derive(Clone, Copy, PartialEq)]
pub enum Between {
    /// At whitespace.
    Words,
    /// Also after punctuation or a symbol.
    Phrases,
    /// Wherever no accent, joined emoji or flag is taken apart.
    Clusters,
    Characters,
}

/// In which direction a stretch grows from its fixed edge.
#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Forward,
    Backward,
}

/// Whether a stretch that grows in `direction` may stop at `at`. Its edge is never whitespace.
pub fn may_stop(text: &[u8], at: usize, direction: Direction, between: Between) -> bool {
    if at == 0 || at == text.len() {
        return true;
    }
    if is_continuation(text[at]) {
        return false;
    }
    let (before, after) = (code_before(text, at).map_or(0, |it| it.0), first_code(&text[at..]).0);
    let (inside, outside) =
        if direction == Direction::Forward { (before, after) } else { (after, before) };
    match between {
        _ if is_space(inside) || join_surrogates(before, after).is_some() => false,
        _ if is_space(outside) => true,
        Between::Words => false,
        Between::Phrases => {
            class(before) == CharClass::Other && !is_in_cluster(text, at, before, after)
        }
        Between::Clusters => !is_in_cluster(text, at, before, after),
        Between::Characters => true,
    }
}

const ZERO_WIDTH_JOINER: u32 = 0x200d;

/// Whether `before` and `after`, which meet at `at`, show as one sign, like "e" and an accent.
fn is_in_cluster(text: &[u8], at: usize, before: u32, after: u32) -> bool {
    let is_flag_letter = |code| (0x1f1e6..=0x1f1ff).contains(&code);
    // A flag is two letters of four bytes each. Looking back 64 at most keeps a huge run linear.
    let letters = text[..at].rchunks_exact(4).take(64);
    let is_flag = is_flag_letter(after)
        && letters.take_while(|bytes| is_flag_letter(first_code(bytes).0)).count() % 2 == 1;
    // Hangul's vowels and finals, skin tones, and the tags of regional flags.
    let extends = matches!(after, 0x1160..=0x11ff | 0x1f3fb..=0x1f3ff | 0xe0020..=0xe007f);
    is_flag
        || extends
        || class(after) == CharClass::Mark
        || [before, after].contains(&ZERO_WIDTH_JOINER)
}

/// Whether `text` is in a script without spaces, such as Chinese, and so may be many words.
pub fn has_unspaced_script(text: &[u8]) -> bool {
    codes(text).any(|(code, _)| {
        // Thai to Tibetan, Myanmar, Khmer, kana to ideographs, their wide forms, rare ideographs.
        matches!(code, 0xe00..=0x109f | 0x1780..=0x17ff | 0x3001..=0x9fff | 0xf900..=0xfaff
            | 0xff00..=0xffef | 0x20000..=0x3ffff)
    })
}

/// The first place from `at` on that no whitespace follows.
pub fn skip_whitespace(text: &[u8], at: usize) -> usize {
    codes(&text[at..]).find(|(code, _)| !is_space(*code)).map_or(text.len(), |it| at + it.1.start)
}

/// The length of `text` without the whitespace at its end.
pub fn trimmed_len(text: &[u8]) -> usize {
    let mut end = text.len();
    while let Some((_, len)) = code_before(text, end).filter(|it| is_space(it.0)) {
        end -= len;
    }
    end
}
