//! The columns that tie each id of a row to its text: offsets, words and sequences.

use std::ops::Range;

use bytemuck::cast_slice;

use super::table::TableBuilder;
use crate::base::spans::Span;
use crate::model::Alignment;

const NONE: i32 = -1;
/// As in transformers, for markers and padding.
const NO_SPAN: Span = [0, 0];

#[derive(Default)]
pub struct AlignedColumns {
    spans: Vec<Span>,
    words: Vec<i32>,
    sequences: Vec<i32>,
}

impl AlignedColumns {
    pub fn push_marker(&mut self) {
        self.spans.push(NO_SPAN);
        self.words.push(NONE);
        self.sequences.push(NONE);
    }

    /// `sequence` is 0 for the first text, and 1 for the second.
    pub fn push_text(&mut self, alignment: &Alignment, places: Range<usize>, sequence: usize) {
        let spans = &alignment.spans[places.clone()];
        // `tokenizers` trims spans after truncation, and may leave the first of a row its space.
        let if_first = alignment.spans_if_first.get(places.clone()).unwrap_or(spans);
        self.spans.extend(if_first.iter().take(1).chain(spans.iter().skip(1)));
        self.words.extend(cast_slice::<u32, i32>(&alignment.words[places]));
        self.sequences.resize(self.spans.len(), sequence as i32);
    }

    pub fn add_columns(&self, table: &mut TableBuilder) {
        table.per_token::<i32>("offsets", cast_slice(&self.spans), 2, Some(NO_SPAN[0] as i32));
        table.per_token("word_ids", &self.words, 1, Some(NONE));
        table.per_token("sequence_ids", &self.sequences, 1, Some(NONE));
    }
}
