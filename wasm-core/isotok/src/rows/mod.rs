//! Model-ready rows: the template around each text or pair, truncated or in windows, padded.

mod aligned;
mod batch;
mod chunks;
mod options;
mod overflow;
mod table;
#[cfg(test)]
mod tests;
mod width;

use std::ops::Range;

use aligned::AlignedColumns;
use aligned::Origins;
pub use batch::{Batch, BatchOptions};
use bytemuck::cast_slice;
pub use chunks::chunks;
use table::RowTableBuilder;
pub use table::{Column, RowTable};
use width::WidthSource;

use crate::base::error::{Result, fail};
use crate::definition::rows::{Padding, RowOptions, Truncation};
use crate::definition::template::{Layout, Slot};

/// The ids of one text or pair, without markers.
#[derive(Clone, Copy)]
pub struct EncodedInput<'a> {
    pub ids: &'a [u32],
    /// Where the second text's ids begin.
    pub split: Option<usize>,
    /// If the caller wants offsets.
    pub origins: Option<Origins<'a>>,
}

/// The rows of one request, end to end.
#[derive(Default)]
pub struct Rows {
    ids: Vec<u32>,
    ends: Vec<u32>,
    types: Vec<u8>,
    /// The row of the user's batch that each came from.
    input_rows: Vec<u32>,
    aligned: Option<AlignedColumns>,
}

impl Rows {
    pub fn restart(&mut self, offsets: bool) {
        self.aligned = offsets.then(AlignedColumns::default);
        self.ids.clear();
        self.ends.clear();
        self.types.clear();
        self.input_rows.clear();
    }

    /// Adds the row, or the windows, of one text or pair.
    pub fn add(
        &mut self,
        input_row: u32,
        encoded: EncodedInput,
        layout: &Layout,
        options: &RowOptions,
    ) -> Result<()> {
        let EncodedInput { ids, split, .. } = encoded;
        let middle = split.unwrap_or(ids.len());
        let (a, b) = (0..middle, middle..ids.len());
        // A part of a text, counted from the side that truncation keeps.
        let part = |text: &Range<usize>, part: Range<usize>| match options.truncates_left {
            true => text.end - part.end..text.end - part.start,
            false => text.start + part.start..text.start + part.end,
        };
        let markers = layout.len() - 1 - usize::from(split.is_some());
        let most = options.max_length.map_or(usize::MAX, |most| most as usize);
        if options.is_like_tokenizers {
            let rows = overflow::rows([a.len(), b.len()], most.checked_sub(markers), options)?;
            for [of_a, of_b] in rows {
                self.push(input_row, encoded, [part(&a, of_a), part(&b, of_b)], layout, options);
            }
            return Ok(());
        }
        let Some(room) = most.checked_sub(markers) else {
            fail!(Input, "max_length is {most}, but the markers alone take {markers}")
        };
        if let Some(overlap) = options.windows {
            let (whole, long) = if split.is_some() { (&a, &b) } else { (&b, &a) };
            for window in windows(long.len(), room.checked_sub(whole.len()), overlap as usize)? {
                let mut texts = [a.clone(), b.clone()];
                texts[usize::from(split.is_some())] = part(long, window);
                self.push(input_row, encoded, texts, layout, options);
            }
            return Ok(());
        }
        let lens = [a.len(), b.len()];
        let Some([a_len, b_len]) =
            (ids.len() <= room).then_some(lens).or_else(|| options.kept(lens, room))
        else {
            let cure = match options.truncation {
                Truncation::None => "give truncation or windows",
                _ => "the text that may not be truncated leaves no room",
            };
            fail!(
                Input,
                "{} ids are more than the max_length of {most}; {cure}",
                ids.len() + markers
            )
        };
        self.push(input_row, encoded, [part(&a, 0..a_len), part(&b, 0..b_len)], layout, options);
        Ok(())
    }

    /// `texts` are the places of the ids that the row keeps of each.
    fn push(
        &mut self,
        input_row: u32,
        EncodedInput { ids, origins, .. }: EncodedInput,
        texts: [Range<usize>; 2],
        layout: &Layout,
        options: &RowOptions,
    ) {
        let mut side = 0;
        for &(slot, type_id) in layout {
            side = if slot == Slot::B { 1 } else { side };
            match slot {
                Slot::Once(id) if ids[texts[side].clone()].last() == Some(&id) => {}
                Slot::Id(id) | Slot::Once(id) => {
                    self.ids.push(id);
                    self.aligned.iter_mut().for_each(AlignedColumns::push_marker);
                }
                Slot::A | Slot::B => {
                    let sequence = usize::from(slot == Slot::B);
                    self.ids.extend(&ids[texts[sequence].clone()]);
                    if let Some((aligned, origins)) = self.aligned.as_mut().zip(origins) {
                        aligned.push_text(origins, texts[sequence].clone(), sequence);
                    }
                }
            }
            if options.has_types {
                self.types.resize(self.ids.len(), type_id);
            }
        }
        self.ends.push(self.ids.len() as u32);
        self.input_rows.push(input_row);
    }

    fn lengths(&self) -> impl Iterator<Item = usize> {
        let starts = [0].iter().chain(&self.ends);
        starts.zip(&self.ends).map(|(start, end)| (end - start) as usize)
    }

    /// The length that every row is padded to.
    fn width(&self, options: &RowOptions) -> Option<usize> {
        let width = match options.padding {
            Padding::None => return None,
            Padding::Longest => self.lengths().max().unwrap_or(0),
            Padding::MaxLength => options.max_length? as usize,
        };
        let multiple = options.pad_to_multiple_of.unwrap_or(1) as usize;
        Some(width.checked_next_multiple_of(multiple).unwrap_or(width))
    }

    pub fn need_padding(&self, options: &RowOptions) -> bool {
        self.width(options).is_some_and(|width| self.lengths().any(|len| len < width))
    }

    /// How many pads the rows need in all.
    pub fn pad_count(&self, options: &RowOptions) -> u64 {
        let places = |width| width as u64 * self.ends.len() as u64;
        self.width(options).map_or(0, places).saturating_sub(self.ids.len() as u64)
    }

    /// The arrays that the caller gets, for a template of so many `slots`.
    pub fn table(&self, options: &RowOptions, slots: usize) -> RowTable {
        let (width, is_ragged) = (self.width(options), options.may_pass_width(slots));
        let mut table = RowTableBuilder::new(&self.ends, width, is_ragged, options.pads_left);
        table.per_token("input_ids", cast_slice(&self.ids), 1, options.pad_id.map(|id| id as i32));
        table.per_token("attention_mask", &vec![1u8; self.ids.len()], 1, Some(0));
        if options.has_types {
            table.per_token("token_type_ids", &self.types, 1, Some(options.pad_type));
        }
        self.aligned.iter().for_each(|aligned| aligned.add_columns(&mut table));
        if options.windows.is_some() {
            table.per_row::<i32>("rows", cast_slice(&self.input_rows));
        }
        table.finish()
    }
}

/// There is always one, and the last is the first that reaches the end.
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
