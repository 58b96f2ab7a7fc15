use super::*;
use crate::definition::template::Template;

const START: i32 = 100;
const END: i32 = 101;

/// Adds one text or a pair.
fn add(rows: &mut Rows, texts: &[&[u32]], alignment: Option<&Alignment>) -> Result<()> {
    let (ids, middle, is_pair) = (&texts.concat(), texts[0].len(), texts.len() == 2);
    let texts = [0..middle, middle..ids.len()];
    rows.add(&EncodedInput { index: 0, texts, is_pair, ids, alignment })
}

/// Empty rows that put one text, or a pair, between the markers `START` and `END`.
fn marked(is_pair: bool, options: RowOptions) -> Rows {
    let Template { single, pair } = Template::around(&[START as u32], &[], &[END as u32]);
    Rows { options, layout: if is_pair { pair } else { single }, ..Rows::default() }
}

fn rows_of(texts: &[&[u32]], options: RowOptions) -> Result<Vec<Vec<i32>>> {
    let mut rows = marked(texts.len() == 2, options);
    add(&mut rows, texts, None)?;
    let mut ids = rows.ids.iter().map(|&id| id as i32);
    Ok(rows.lengths().map(|len| ids.by_ref().take(len).collect()).collect())
}

fn at_most(max_length: u32, truncation: Truncation) -> RowOptions {
    RowOptions { max_length: Some(max_length), truncation, ..RowOptions::default() }
}

#[test]
fn the_longer_text_is_truncated_first() {
    let rows = rows_of(&[&[1, 2, 3, 4], &[5]], at_most(5, Truncation::LongestFirst));
    assert_eq!(rows.unwrap(), [[START, 1, 2, 5, END]]);
}

#[test]
fn truncating_on_the_left_keeps_the_end() {
    let options = RowOptions { truncates_left: true, ..at_most(4, Truncation::OnlyFirst) };
    assert_eq!(rows_of(&[&[1, 2, 3]], options).unwrap(), [[START, 2, 3, END]]);
}

#[test]
fn a_row_is_never_truncated_unasked() {
    let error = rows_of(&[&[1, 2, 3]], at_most(4, Truncation::None)).unwrap_err();
    assert!(error.to_string().starts_with("5 ids are more than the max_length of 4"));
}

#[test]
fn windows_repeat_the_first_text_and_overlap_in_the_second() {
    let options = RowOptions { windows: Some(1), ..at_most(5, Truncation::None) };
    let rows = rows_of(&[&[9], &[1, 2, 3]], options);
    assert_eq!(rows.unwrap(), [[START, 9, 1, 2, END], [START, 9, 2, 3, END]]);
}

#[test]
fn the_mask_tells_padding_from_a_token_with_the_same_id() {
    let options = RowOptions { pad_id: Some(7), ..RowOptions::default() };
    let mut rows = Rows { options, layout: Template::default().single, ..Rows::default() };
    add(&mut rows, &[&[7]], None).unwrap();
    assert!(!rows.need_padding());
    add(&mut rows, &[&[1, 2]], None).unwrap();
    assert!(rows.need_padding());
    let columns = rows.table().columns;
    assert_eq!(columns[0].bytes(), cast_slice::<i32, u8>(&[7, 7, 1, 2]));
    assert_eq!(columns[1].bytes(), [1, 0, 1, 1]);
}

#[test]
fn alignment_follows_truncation_and_padding() {
    let options = RowOptions {
        truncates_left: true,
        pad_id: Some(0),
        pad_to_multiple_of: Some(5),
        ..at_most(4, Truncation::OnlyFirst)
    };
    let (spans, words) = (vec![[0, 1], [2, 3], [0, 4]], vec![0, 1, 0]);
    let alignment = Alignment { spans, words, ..Alignment::default() };
    let mut rows = Rows { aligned: Some(AlignedColumns::default()), ..marked(true, options) };
    add(&mut rows, &[&[1, 2], &[3]], Some(&alignment)).unwrap();
    let columns = rows.table().columns;
    let column = |at: usize| cast_slice::<u8, i32>(columns[at].bytes());
    assert_eq!(column(0), [START, 2, 3, END, 0]);
    assert_eq!(column(2), [0, 0, 2, 3, 0, 4, 0, 0, 0, 0]);
    assert_eq!([column(3), column(4)], [[-1, 1, 0, -1, -1], [-1, 0, 1, -1, -1]]);
}
