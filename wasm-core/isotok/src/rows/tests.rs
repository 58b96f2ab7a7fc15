use super::*;
use crate::definition::template::Template;

const START: i32 = 100;
const END: i32 = 101;

fn single(ids: &[u32]) -> EncodedInput<'_> {
    EncodedInput { ids, split: None, origins: None }
}

/// The rows that `a` and `b` give between the markers `START` and `END`.
fn rows_of(a: &[u32], b: Option<&[u32]>, options: RowOptions) -> Result<Vec<Vec<i32>>> {
    let template = Template::around(&[START as u32], &[], &[END as u32]);
    let layout = if b.is_some() { &template.pair } else { &template.single };
    let mut rows = Rows::default();
    let ids = &[a, b.unwrap_or(&[])].concat();
    rows.add(0, EncodedInput { split: b.map(|_| a.len()), ..single(ids) }, layout, &options)?;
    let mut ids = rows.ids.iter().map(|&id| id as i32);
    Ok(rows.lengths().map(|len| ids.by_ref().take(len).collect()).collect())
}

fn at_most(max_length: u32, truncation: Truncation) -> RowOptions {
    RowOptions { max_length: Some(max_length), truncation, ..RowOptions::default() }
}

#[test]
fn the_longer_text_is_truncated_first() {
    let rows = rows_of(&[1, 2, 3, 4], Some(&[5]), at_most(5, Truncation::LongestFirst));
    assert_eq!(rows.unwrap(), [[START, 1, 2, 5, END]]);
}

#[test]
fn truncating_on_the_left_keeps_the_end() {
    let options = RowOptions { truncates_left: true, ..at_most(4, Truncation::OnlyFirst) };
    assert_eq!(rows_of(&[1, 2, 3], None, options).unwrap(), [[START, 2, 3, END]]);
}

#[test]
fn a_row_is_never_truncated_unasked() {
    let error = rows_of(&[1, 2, 3], None, at_most(4, Truncation::None)).unwrap_err();
    assert!(error.to_string().starts_with("5 ids are more than the max_length of 4"));
}

#[test]
fn windows_repeat_the_first_text_and_overlap_in_the_second() {
    let options = RowOptions { windows: Some(1), ..at_most(5, Truncation::None) };
    let rows = rows_of(&[9], Some(&[1, 2, 3]), options);
    assert_eq!(rows.unwrap(), [[START, 9, 1, 2, END], [START, 9, 2, 3, END]]);
}

#[test]
fn the_mask_tells_padding_from_a_token_with_the_same_id() {
    let options = RowOptions { pad_id: Some(7), ..RowOptions::default() };
    let (mut rows, layout) = (Rows::default(), Template::default().single);
    rows.add(0, single(&[7]), &layout, &options).unwrap();
    assert!(!rows.need_padding(&options));
    rows.add(1, single(&[1, 2]), &layout, &options).unwrap();
    assert!(rows.need_padding(&options));
    let columns = rows.table(&options, 1).columns;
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
    let origins =
        Some(Origins { spans: &[[0, 1], [2, 3], [0, 4]], words: &[0, 1, 0], spans_if_first: None });
    let (mut rows, layout) = (Rows::default(), Template::around(&[100], &[], &[101]).pair);
    rows.restart(true);
    rows.add(0, EncodedInput { ids: &[1, 2, 3], split: Some(2), origins }, &layout, &options)
        .unwrap();
    let columns = rows.table(&options, 1).columns;
    let column = |at: usize| cast_slice::<u8, i32>(columns[at].bytes());
    assert_eq!(column(0), [START, 2, 3, END, 0]);
    assert_eq!(column(2), [0, 0, 2, 3, 0, 4, 0, 0, 0, 0]);
    assert_eq!([column(3), column(4)], [[-1, 1, 0, -1, -1], [-1, 0, 1, -1, -1]]);
}
