//! Here each byte is one id.

use super::*;
use crate::base::spans::range;

fn stretches(text: &str, room: usize, overlap: usize) -> Result<Vec<&str>> {
    let spans = divide(text.as_bytes(), room, overlap, &mut |bytes| Ok(bytes.len()))?;
    Ok(spans.into_iter().map(|span| &text[range(span)]).collect())
}

#[test]
fn a_word_that_fits_a_chunk_stays_whole() {
    assert_eq!(stretches(" a bcdefg  h i\n", 6, 0).unwrap(), ["a", "bcdefg", "h i"]);
    assert_eq!(stretches("a bcdefghi j", 6, 0).unwrap(), ["a bcde", "fghi j"]);
    assert!(stretches(" \n", 6, 0).unwrap().is_empty());
}

#[test]
fn the_overlap_is_whole_words_and_gives_way_to_a_long_one() {
    assert_eq!(stretches("aa bb cc dd", 8, 3).unwrap(), ["aa bb cc", "cc dd"]);
    assert_eq!(stretches("aa bb cdefghi", 8, 3).unwrap(), ["aa bb", "cdefghi"]);
}

#[test]
fn a_script_without_spaces_fills_each_chunk() {
    assert_eq!(stretches("a 雨の日", 9, 0).unwrap(), ["a 雨の", "日"]);
}

#[test]
fn clusters_stay_whole_where_they_fit() {
    assert_eq!(stretches("abe\u{301}", 4, 0).unwrap(), ["ab", "e\u{301}"]);
    assert_eq!(stretches("🇩🇪🇫🇷", 12, 0).unwrap(), ["🇩🇪", "🇫🇷"]);
    assert_eq!(stretches("e\u{301}", 2, 0).unwrap(), ["e", "\u{301}"]);
    let error = stretches("a🙂", 3, 0).unwrap_err().to_string();
    assert_eq!(error, "max_length leaves a chunk 3 ids, too few for the character \"🙂\"");
}

#[test]
fn each_byte_is_encoded_a_few_times_whatever_the_length() {
    for unit in ["some words of a text ", "x", "雨", "a                                    "] {
        let (text, mut encoded) = (unit.repeat(50_000), 0);
        let mut count = |bytes: Range<usize>| {
            encoded += bytes.len();
            Ok(bytes.len().div_ceil(3))
        };
        divide(text.as_bytes(), 100, 10, &mut count).unwrap();
        assert!(encoded < 10 * text.len(), "{unit}: {encoded}");
    }
}
