//! The columns that tie each id of a row to its text: offsets, words and sequences.

use std::ops::Range;

use bytemuck::cast_slice;

use super::table::RowTableBuilder;
use crate::base::spans::Span;
use crate::model::Alignment;

const NONE: i32 = -1;
/// As in transformers, for markers and padding.
const NO_SPAN: Span = [0, 0];

/// For each id of a text, its span and the index of its word.
#[derive(Clone, Copy)]
pub struct Origins<'a> {
    pub spans: &'a [Span],
    pub words: &'a [u32],
    /// `tokenizers` trims spans after truncation, and may leave the first of a row its space.
    pub spans_if_first: Option<&'a [Span]>,
}

impl<'a> Origins<'a> {
    pub fn of(alignment: &'a Alignment, places: Range<usize>) -> Self {
        Self {
            spans: &alignment.spans[places.clone()],
            words: &alignment.words[places.clone()],
            spans_if_first: alignment.spans_if_first.get(places),
        }
    }
}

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
    pub fn push_text(&mut self, origins: Origins, places: Range<usize>, sequence: usize) {
        let first = &origins.spans_if_first.unwrap_or(origins.spans)[places.clone()];
        self.spans.extend(first.iter().take(1).chain(origins.spans[places.clone()].iter().skip(1)));
        self.words.extend(cast_slice::<u32, i32>(&origins.words[places]));
        self.sequences.resize(self.spans.len(), sequence as i32);
    }

    pub fn add_columns(&self, table: &mut RowTableBuilder) {
        table.per_token::<i32>("offsets", cast_slice(&self.spans), 2, Some(NO_SPAN[0] as i32));
        table.per_token("word_ids", &self.words, 1, Some(NONE));
        table.per_token("sequence_ids", &self.sequences, 1, Some(NONE));
    }
}
