//! Shortcuts for the captions that need no repair, so that CLIP's clean-up only lower-cases them.

use wide::i8x16;

use super::{badness, ftfy};
use crate::base::text::{Text, codes, first_code, push_code};
use crate::base::unicode::is_space;
use crate::base::vector::{lowercase, splat};
use crate::normalize::simple::each_lowercase;

/// Appends the lower-cased text to `out` if that is all the clean-up would do besides collapsing
/// whitespace: the text is printable ASCII, tabs and line breaks, with no `&`.
#[inline(always)]
pub fn lowercase_if_plain(text: Text, out: &mut Vec<u8>) -> bool {
    let start = out.len();
    out.reserve(text.len() + 64);
    for at in (0..text.len()).step_by(64) {
        let mut odd = 0;
        let mut lowered: [i8x16; 4] = bytemuck::cast(text.load::<64>(at));
        for lower in &mut lowered {
            let bytes = *lower;
            let is = |byte| bytes.simd_eq(splat(byte));
            // Bytes beyond ASCII are below the space too.
            let control = bytes.simd_lt(splat(b' ')) & !(is(b'\t') | is(b'\n') | is(b'\r'));
            odd = odd >> 16 | u64::from((control | is(b'&') | is(0x7f)).to_bitmask()) << 48;
            *lower = lowercase(bytes);
        }
        if (odd.trailing_zeros() as usize) < (text.len() - at).min(64) {
            out.truncate(start);
            return false;
        }
        out.extend(bytemuck::cast::<_, [u8; 64]>(lowered));
    }
    out.truncate(start + text.len());
    true
}

/// A second, slower try after `lowercase_if_plain`, for one line in which ftfy would repair
/// nothing. It may hold an `&` that starts no entity, and characters beyond ASCII, whose lower case
/// may be of another length. `out` must be empty, and is useless if the result is false.
#[inline(never)]
pub fn lowercase_if_unbroken(text: &[u8], out: &mut Vec<u8>) -> bool {
    let mut rest = text;
    while let [byte, after @ ..] = rest {
        rest = match (byte, after) {
            (b'&', [next, ..]) if next.is_ascii_alphanumeric() || *next == b'#' => return false,
            (b' '..=b'~', _) => {
                out.push(byte.to_ascii_lowercase());
                &after[lowercase_run(after, out)..]
            }
            _ => {
                let (code, len) = first_code(rest);
                // A sigma's lower case depends on its neighbours.
                if byte.is_ascii() || is_space(code) || code == u32::from('Σ') || !ftfy::keeps(code)
                {
                    return false;
                }
                each_lowercase(code, |lower| push_code(out, lower));
                &rest[len..]
            }
        };
    }
    text.is_ascii() || !badness::is_bad(codes(text).map(|(code, _)| code))
}

/// Appends up to 16 bytes of printable ASCII other than `&` in lower case, and returns how many.
#[inline(always)]
fn lowercase_run(text: &[u8], out: &mut Vec<u8>) -> usize {
    let Some(&bytes) = text.first_chunk::<16>() else { return 0 };
    let (bytes, start): (i8x16, _) = (bytemuck::cast(bytes), out.len());
    let odd = bytes.simd_lt(splat(b' ')) | bytes.simd_eq(splat(b'&')) | bytes.simd_eq(splat(0x7f));
    let len = (odd.to_bitmask() | 1 << 16).trailing_zeros() as usize;
    out.extend(bytemuck::cast::<_, [u8; 16]>(lowercase(bytes)));
    out.truncate(start + len);
    len
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::regex::{Dialect, Pattern};
    use crate::definition::stages::{ClipCleanUp, Normalizer};
    use crate::normalize::Normalizers;
    use crate::normalize::tests::{normalized, ready};

    fn agrees(fast: &[u8], text: &str, stages: &mut Normalizers) {
        let words: Vec<_> = str::from_utf8(fast).unwrap().split_ascii_whitespace().collect();
        assert_eq!(words.join(" "), normalized(stages, text).0.trim_matches(' '), "{text:?}");
    }

    /// OpenAI's clean-up, and the lighter one of CLIP's `tokenizer.json`.
    fn clean_ups() -> [Normalizers; 2] {
        let pattern = Pattern::Regex(r"\s+".into(), Dialect::Oniguruma);
        let spaces = Normalizer::Replace { pattern, content: " ".into() };
        let light = vec![Normalizer::NFC, spaces, Normalizer::Lowercase];
        [vec![Normalizer::Clip(ClipCleanUp::OpenAi)], light].map(ready)
    }

    #[test]
    fn plain_text_is_what_the_full_clean_up_makes_of_it() {
        let mut random = fastrand::Rng::with_seed(6);
        let (mut plain, [mut openai, _]) = (0, clean_ups());
        for _ in 0..20_000 {
            let mut pick = || {
                if random.u8(..40) == 0 { random.char('\0'..'Ā') } else { random.char(' '..='~') }
            };
            let text: String = (0..40).map(|_| pick()).collect();
            let (len, mut fast) = (text.floor_char_boundary(random.usize(..=40)), Vec::new());
            let is_plain = lowercase_if_plain(Text::new(text.as_bytes(), len), &mut fast);
            let allowed =
                |byte| matches!(byte, b'\t' | b'\n' | b'\r' | b' '..=b'~') && byte != b'&';
            assert_eq!(is_plain, text[..len].bytes().all(allowed));
            if is_plain {
                plain += 1;
                agrees(&fast, &text[..len], &mut openai);
            }
        }
        assert!(plain > 5000);
    }

    #[test]
    fn unbroken_text_is_what_the_full_clean_up_makes_of_it() {
        let parts = ["a", "B", " ", "&", "amp;", "#", "38", "Ã", "©", "â", "€", "™", "İ", "Σ", "é"];
        let mut random = fastrand::Rng::with_seed(8);
        let (mut unbroken, [mut openai, mut light]) = (0, clean_ups());
        for char in '\0'..'\u{20000}' {
            let [before, after] = [0; 2].map(|_| -> String {
                (0..random.usize(..4)).map(|_| parts[random.usize(..parts.len())]).collect()
            });
            let long = format!("A Caption{before}{char}{after} THAT fills a vector");
            for text in
                [format!("E{char}x"), long, format!("{before}{char}{after}"), before + &after]
            {
                let mut fast = Vec::new();
                if lowercase_if_unbroken(text.as_bytes(), &mut fast) {
                    unbroken += 1;
                    agrees(&fast, &text, &mut openai);
                    agrees(&fast, &text, &mut light);
                }
            }
        }
        assert!(unbroken > 200_000);
    }
}
