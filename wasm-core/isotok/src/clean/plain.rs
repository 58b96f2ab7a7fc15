//! One vector scan proves that most captions need no repair.

use wide::i8x16;

use crate::text::Text;

/// Puts the lower-cased text in `out` if that is all the clean-up would do besides collapsing
/// whitespace: the text is printable ASCII, tabs and line breaks, with no `&`.
#[inline]
pub fn lowercase_if_plain(text: Text, out: &mut Vec<u8>) -> bool {
    let splat = |byte: u8| i8x16::splat(byte as i8);
    out.clear();
    out.reserve(text.len() + 16);
    for at in (0..text.len()).step_by(16) {
        let bytes: i8x16 = bytemuck::cast(text.load::<16>(at));
        let is = |byte| bytes.simd_eq(splat(byte));
        // Bytes beyond ASCII are negative, so they are below the space too.
        let odd =
            bytes.simd_lt(splat(b' ')) & !(is(b'\t') | is(b'\n') | is(b'\r')) | is(b'&') | is(0x7f);
        if at + ((odd.to_bitmask() | 1 << 16).trailing_zeros() as usize) < text.len().min(at + 16) {
            return false;
        }
        let upper = bytes.simd_gt(splat(b'A' - 1)) & bytes.simd_lt(splat(b'Z' + 1));
        out.extend(bytemuck::cast::<_, [u8; 16]>(bytes | upper & splat(0x20)));
    }
    out.truncate(text.len());
    true
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::limits::Limits;

    #[test]
    fn plain_text_is_what_the_full_clean_up_makes_of_it() {
        let mut random = fastrand::Rng::with_seed(6);
        let mut plain = 0;
        for _ in 0..20_000 {
            let mut pick = || {
                if random.u8(..40) == 0 { random.char('\0'..'Ā') } else { random.char(' '..='~') }
            };
            let text: String = (0..40).map(|_| pick()).collect();
            let len = text.floor_char_boundary(random.usize(..=40));
            let (mut fast, mut full) = (Vec::new(), String::new());
            let is_plain = lowercase_if_plain(Text::new(text.as_bytes(), len), &mut fast);
            let allowed =
                |byte| matches!(byte, b'\t' | b'\n' | b'\r' | b' '..=b'~') && byte != b'&';
            assert_eq!(is_plain, text[..len].bytes().all(allowed));
            if is_plain {
                plain += 1;
                let work = &mut Limits::default().work_for(len);
                crate::clean::Clean::OpenAi
                    .run::<()>(&text.as_bytes()[..len], work, |part| {
                        full.extend(part.iter().filter_map(|char| char::from_u32(char.code)));
                    })
                    .unwrap();
                assert_eq!(
                    str::from_utf8(&fast).unwrap().split_whitespace().collect::<Vec<_>>().join(" "),
                    full
                );
            }
        }
        assert!(plain > 5000);
    }
}
