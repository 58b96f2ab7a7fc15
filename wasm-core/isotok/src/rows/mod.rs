//! Model-ready rows: the template around each text or pair, truncated or in windows, padded.

mod aligned;
mod batch;
mod chat;
mod chunks;
mod options;
mod overflow;
mod packing;
mod table;
#[cfg(test)]
mod tests;
mod training;
mod truncate;
mod width;

use std::ops::Range;

use aligned::AlignedColumns;
pub use batch::{Batch, BatchOptions};
use bytemuck::cast_slice;
pub use chat::ChatBudget;
pub use chunks::chunks;
use table::TableBuilder;
pub use table::{Column, RowTable};
pub use training::TrainingRows;
pub use truncate::truncate;
use width::WidthSource;

use crate::base::error::{Result, fail};
use crate::definition::rows::{RowOptions, Truncation};
use crate::definition::template::{Layout, Slot};
use crate::model::Alignment;

/// One text or pair of the caller's batch, encoded without markers.
struct EncodedInput<'a> {
    /// Its index in the batch.
    index: u32,
    /// Where in `ids` each text lies. Without a pair the second range is empty.
    texts: [Range<usize>; 2],
    is_pair: bool,
    /// The ids of all the request's texts, and their alignment if the caller wants offsets.
    ids: &'a [u32],
    alignment: Option<&'a Alignment>,
}

/// The ids that one row keeps of each text, counted from the end that truncation spares.
type Kept = [Range<usize>; 2];

/// The rows of one request, end to end.
#[derive(Default)]
struct Rows {
    options: RowOptions,
    layout: Layout,
    ids: Vec<u32>,
    ends: Vec<u32>,
    types: Vec<u8>,
    /// For each row, the index of its input. One input may give several windows.
    inputs: Vec<u32>,
    aligned: Option<AlignedColumns>,
}

impl Rows {
    fn restart(&mut self, options: RowOptions, layout: &Layout, offsets: bool) {
        self.options = options;
        self.layout.clone_from(layout);
        self.aligned = offsets.then(AlignedColumns::default);
        self.ids.clear();
        self.ends.clear();
        self.types.clear();
        self.inputs.clear();
    }

    /// Adds the row, or the windows, of one text or pair.
    fn add(&mut self, input: &EncodedInput) -> Result<()> {
        let (options, [a, b]) = (self.options, input.texts.each_ref().map(Range::len));
        let markers = self.layout.len() - 1 - usize::from(input.is_pair);
        let most = options.max_length.map_or(usize::MAX, |most| most as usize);
        if options.is_like_tokenizers {
            let rows = overflow::rows([a, b], most.checked_sub(markers), &options)?;
            rows.into_iter().for_each(|kept| self.push(input, kept));
            return Ok(());
        }
        let Some(room) = most.checked_sub(markers) else {
            fail!(Input, "max_length is {most}, but the markers alone take {markers}")
        };
        if let Some(overlap) = options.windows {
            // Each window of a pair has all of the first text, such as a question.
            let (whole, long) = if input.is_pair { (a, b) } else { (0, a) };
            for window in windows(long, room.checked_sub(whole), overlap as usize)? {
                self.push(input, if input.is_pair { [0..a, window] } else { [window, 0..0] });
            }
            return Ok(());
        }
        let lens = if a + b <= room { Some([a, b]) } else { options.kept([a, b], room) };
        let Some(lens) = lens else {
            let cure = match options.truncation {
                Truncation::None => "give truncation or windows",
                _ => "the text that may not be truncated leaves no room",
            };
            fail!(Input, "{} ids are more than the max_length of {most}; {cure}", a + b + markers)
        };
        self.push(input, lens.map(|len| 0..len));
        Ok(())
    }

    /// Adds one row: the layout's markers around the `kept` ids.
    fn push(&mut self, input: &EncodedInput, kept: Kept) {
        let places = |side: usize| {
            let (text, kept) = (&input.texts[side], &kept[side]);
            match self.options.truncates_left {
                true => text.end - kept.end..text.end - kept.start,
                false => text.start + kept.start..text.start + kept.end,
            }
        };
        let mut side = 0;
        for &(slot, type_id) in &self.layout {
            side = if slot == Slot::B { 1 } else { side };
            match slot {
                Slot::Once(id) if input.ids[places(side)].last() == Some(&id) => {}
                Slot::Id(id) | Slot::Once(id) => {
                    self.ids.push(id);
                    self.aligned.iter_mut().for_each(AlignedColumns::push_marker);
                }
                Slot::A | Slot::B => {
                    let sequence = usize::from(slot == Slot::B);
                    self.ids.extend(&input.ids[places(sequence)]);
                    if let Some((aligned, alignment)) = self.aligned.as_mut().zip(input.alignment) {
                        aligned.push_text(alignment, places(sequence), sequence);
                    }
                }
            }
            if self.options.has_types {
                self.types.resize(self.ids.len(), type_id);
            }
        }
        self.ends.push(self.ids.len() as u32);
        self.inputs.push(input.index);
    }

    fn lengths(&self) -> impl Iterator<Item = usize> {
        let starts = [0].iter().chain(&self.ends);
        starts.zip(&self.ends).map(|(start, end)| (end - start) as usize)
    }

    /// The length that every row is padded to.
    fn width(&self) -> Option<usize> {
        self.options.width(self.lengths().max().unwrap_or(0))
    }

    fn need_padding(&self) -> bool {
        self.width().is_some_and(|width| self.lengths().any(|len| len < width))
    }

    /// How many pads the rows need in all.
    fn pad_count(&self) -> u64 {
        let places = |width| width as u64 * self.ends.len() as u64;
        self.width().map_or(0, places).saturating_sub(self.ids.len() as u64)
    }

    /// The arrays that the caller gets.
    fn table(&self) -> RowTable {
        let (options, is_ragged) = (&self.options, self.options.may_pass_width(self.layout.len()));
        let mut table = TableBuilder::new(&self.ends, self.width(), is_ragged, options.pads_left);
        table.per_token("input_ids", cast_slice(&self.ids), 1, options.pad_id.map(|id| id as i32));
        table.per_token("attention_mask", &vec![1u8; self.ids.len()], 1, Some(0));
        if options.has_types {
            table.per_token("token_type_ids", &self.types, 1, Some(options.pad_type));
        }
        self.aligned.iter().for_each(|aligned| aligned.add_columns(&mut table));
        if options.windows.is_some() {
            table.per_row::<i32>("rows", cast_slice(&self.inputs));
        }
        table.finish()
    }
}

/// Windows of `room` ids over `len` ids: 5 ids with room for 3 and an overlap of 1 give 0..3 and
/// 2..5. Even an empty text has one. `room` is `None` if a pair's first text alone is too long.
fn windows(
    len: usize,
    room: Option<usize>,
    overlap: usize,
) -> Result<impl Iterator<Item = Range<usize>>> {
    let Some(room) = room.filter(|&room| room > overlap || len <= room) else {
        let room = room.unwrap_or(0);
        fail!(
            Input,
            "max_length leaves a window {room} ids, which must be more than the overlap of {overlap}"
        )
    };
    let next = move |previous: &Range<usize>| {
        (previous.end < len).then(|| previous.end - overlap..len.min(previous.end - overlap + room))
    };
    Ok(std::iter::successors(Some(0..len.min(room)), next))
}
