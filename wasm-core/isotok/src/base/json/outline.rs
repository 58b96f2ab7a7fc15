//! Finds the entries of an object without parsing them. A `tokenizer.json` is mostly two lists, and
//! having the parser skip them takes as long as reading them.

use serde::Deserialize;
use serde_json::value::RawValue;

use super::{OnEntry, Str};
use crate::base::bits::positions;
use crate::base::error::{Result, fail};
use crate::base::text::Text;
use crate::base::vector::{bitmask, splat};

/// Like `entries`, but a value that is an object or a list is not checked. Its error is only
/// "bad JSON", so call `check` after one to learn what is wrong and where.
pub fn outline<'json>(json: &'json str, take: OnEntry<'_, 'json>) -> Result<()> {
    let Some(mut rest) = after(json, '{') else { return super::entries(json, take) };
    let mut is_first = true;
    while after(rest, '}') != Some("") {
        let entry = if is_first { Some(rest) } else { after(rest, ',') }.and_then(first_entry);
        let Some((Str(key), value, more)) = entry else { fail!(Vocabulary, "bad JSON") };
        take(&key, value)?;
        (rest, is_first) = (more, false);
    }
    Ok(())
}

/// The text after `sign`, if `json` starts with it. Whitespace on both sides of it is skipped.
fn after(json: &str, sign: char) -> Option<&str> {
    let whitespace = [' ', '\t', '\r', '\n'];
    Some(json.trim_start_matches(whitespace).strip_prefix(sign)?.trim_start_matches(whitespace))
}

/// Splits `"key": value, …` into the key, the value as JSON, and the text after the value.
fn first_entry(json: &str) -> Option<(Str<'_>, &str, &str)> {
    let (key, key_len) = first_value::<Str>(json)?;
    let json = after(&json[key_len..], ':')?;
    let len = match json.starts_with(['{', '[']) {
        true => bracketed_len(json.into())?,
        false => first_value::<&RawValue>(json)?.1,
    };
    Some((key, &json[..len], &json[len..]))
}

fn first_value<'json, T: Deserialize<'json>>(json: &'json str) -> Option<(T, usize)> {
    let mut values = serde_json::Deserializer::from_str(json).into_iter();
    Some((values.next()?.ok()?, values.byte_offset()))
}

/// The length of the object or list that starts `json`. 64 bytes at a time become masks of
/// backslashes, quotes and brackets, and the brackets outside strings are counted.
fn bracketed_len(json: Text) -> Option<usize> {
    let (mut depth, mut in_string, mut first_is_escaped) = (0, 0, 0);
    for at in (0..json.len()).step_by(64) {
        let bytes = bytemuck::cast(json.load::<64>(at));
        let mask = |ignored, byte| bitmask(bytes, |it| (it | splat(ignored)).simd_eq(splat(byte)));
        let mut escaped: u128 = first_is_escaped;
        for backslash in positions(mask(0, b'\\')) {
            escaped |= (!escaped & 1 << backslash) << 1;
        }
        let quotes = mask(0, b'"') & !(escaped as u64);
        // A running XOR sets the bits from each opening quote up to its closing one.
        let quoted = in_string ^ [1, 2, 4, 8, 16, 32].iter().fold(quotes, |it, by| it ^ it << by);
        (first_is_escaped, in_string) = (escaped >> 64, (quoted >> 63).wrapping_neg());
        // With bit 0x20 ignored, `[` equals `{` and `]` equals `}`.
        let [opening, closing] = [b'{', b'}'].map(|bracket| mask(0x20, bracket) & !quoted);
        for bracket in positions(opening | closing) {
            depth += if opening >> bracket & 1 != 0 { 1 } else { -1 };
            if depth == 0 {
                return Some(at + bracket + 1);
            }
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::base::json::entries;

    fn value(random: &mut fastrand::Rng, depth: u32) -> Value {
        let (len, chars) = (random.usize(..40), Vec::from_iter(r#"\\"[]{},:é "#.chars()));
        let text: String = (0..len).filter_map(|_| random.choice(&chars)).collect();
        match random.u8(..if depth == 0 { 3 } else { 6 }) {
            0 => json!(null),
            1 => json!(len),
            2 => json!(text),
            3 => json!({ text: value(random, depth - 1), "b": value(random, depth - 1) }),
            _ => (0..len % 5).map(|_| value(random, depth - 1)).collect(),
        }
    }

    #[test]
    fn it_finds_what_the_parser_finds_and_refuses_a_cut_text() {
        let mut random = fastrand::Rng::with_seed(1);
        for round in 0..2000 {
            let object = json!({ "a\n": value(&mut random, 4), "}": value(&mut random, 4) });
            let json = if round % 2 == 0 { format!("{object}") } else { format!(" {object:#}\n") };
            let [found, expected] = [true, false].map(|is_outlined| {
                let mut all = Vec::new();
                let take = &mut |key: &str, value| {
                    all.push((key.to_owned(), value));
                    Ok(())
                };
                if is_outlined { outline(&json, take) } else { entries(&json, take) }.unwrap();
                all
            });
            assert_eq!(found, expected);
            let cut = json.floor_char_boundary(random.usize(..json.len() - 1));
            assert!(outline(&json[..cut], &mut |_, _| Ok(())).is_err());
        }
    }
}
