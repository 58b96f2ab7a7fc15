//! Pads the columns of a slice to one width and describes them, so that no host has a list of them.
//!
//! The description is JSON. It has `width` (null if rows may differ in length), `pads_left`, and
//! for each of the `columns` its `name`, its element `type`, its values `per_token` (null for one
//! value per row) and its `pad` (null if there is none).

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use serde::Serialize;

/// The type of a column's values. Hosts widen them to the caller's `dtype`.
pub trait Element: Pod + Serialize {
    const NAME: &str;
}

impl Element for i32 {
    const NAME: &str = "int32";
}

impl Element for u8 {
    const NAME: &str = "uint8";
}

/// Values of any type. They are kept in `u32`s, which aligns them for a host to read in place.
pub struct Column {
    words: Vec<u32>,
    size: usize,
}

impl Column {
    fn filled<T: Element>(len: usize, value: T) -> Self {
        // An overflow would trap, while a capped size gets the error of the limit on memory.
        let size = len.saturating_mul(size_of::<T>()).min(i32::MAX as usize - 3);
        let mut word = [0];
        cast_slice_mut(&mut word).fill(value);
        // `repeat` doubles by bulk copies, where `fill` would store one value at a time.
        Self { words: word.repeat(size.div_ceil(4)), size }
    }

    fn copy_of<T: Element>(values: &[T]) -> Self {
        let mut column = Self::filled(values.len(), T::zeroed());
        cast_slice_mut(&mut column.words)[..values.len()].copy_from_slice(values);
        column
    }

    pub fn bytes(&self) -> &[u8] {
        &cast_slice(&self.words)[..self.size]
    }
}

#[derive(Default)]
pub struct RowTable {
    pub description: Vec<u8>,
    /// Where each row ends, in tokens. Pads count only where the description has no `width`.
    pub ends: Vec<u32>,
    pub columns: Vec<Column>,
}

pub struct TableBuilder<'a> {
    table: RowTable,
    /// Where each row ends, in tokens.
    ends: &'a [u32],
    width: Option<usize>,
    pads_left: bool,
}

impl<'a> TableBuilder<'a> {
    /// With `is_ragged`, a row may be longer than `width`.
    pub fn new(ends: &'a [u32], width: Option<usize>, is_ragged: bool, pads_left: bool) -> Self {
        let least = width.filter(|_| is_ragged).unwrap_or(0) as u32;
        let padded_ends = ends.iter().scan((0, 0u32), |(start, total), &end| {
            *total = total.saturating_add(least.max(end - std::mem::replace(start, end)));
            Some(*total)
        });
        let (description, columns) = (Vec::with_capacity(512), Vec::new());
        let table = RowTable { description, ends: padded_ends.collect(), columns };
        let mut builder = Self { table, ends, width, pads_left };
        builder.describe(r#"{"width":"#, width.filter(|_| !is_ragged));
        builder.describe(r#","pads_left":"#, pads_left);
        builder.table.description.extend(br#","columns":["#);
        builder
    }

    /// Adds a column with `count` values for each token. Without a `pad`, every row must be full.
    pub fn per_token<T: Element>(
        &mut self,
        name: &str,
        values: &[T],
        count: usize,
        pad: Option<T>,
    ) {
        let column = match self.width {
            Some(width) => self.padded(values, count, width * count, pad.unwrap_or(T::zeroed())),
            None => Column::copy_of(values),
        };
        self.push(name, column, Some(count), pad);
    }

    pub fn per_row<T: Element>(&mut self, name: &str, values: &[T]) {
        self.push::<T>(name, Column::copy_of(values), None, None);
    }

    pub fn finish(mut self) -> RowTable {
        self.table.description.extend(b"]}");
        self.table
    }

    fn push<T: Element>(
        &mut self,
        name: &str,
        column: Column,
        count: Option<usize>,
        pad: Option<T>,
    ) {
        self.table.description.extend((!self.table.columns.is_empty()).then_some(b','));
        self.describe(r#"{"name":"#, name);
        self.describe(r#","type":"#, T::NAME);
        self.describe(r#","per_token":"#, count);
        self.describe(r#","pad":"#, pad);
        self.table.description.push(b'}');
        self.table.columns.push(column);
    }

    /// Writes the JSON directly, since a tree of values would slow a call with one short text.
    fn describe(&mut self, key: &str, value: impl Serialize) {
        self.table.description.extend(key.as_bytes());
        serde_json::to_writer(&mut self.table.description, &value).expect("memory takes any JSON");
    }

    /// `full` is the number of values in a padded row.
    fn padded<T: Element>(&self, values: &[T], count: usize, full: usize, pad: T) -> Column {
        let ragged = self.table.ends.last().map_or(0, |&end| (end as usize).saturating_mul(count));
        let mut column = Column::filled(self.ends.len().saturating_mul(full).max(ragged), pad);
        let (padded, mut start, mut written) = (cast_slice_mut(&mut column.words), 0, 0);
        for &end in self.ends {
            let row = &values[start..end as usize * count];
            let pads = full.saturating_sub(row.len());
            let at = written + if self.pads_left { pads } else { 0 };
            padded[at..at + row.len()].copy_from_slice(row);
            (start, written) = (start + row.len(), written + row.len() + pads);
        }
        column
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn a_column_may_have_two_values_per_token_and_a_negative_pad() {
        let mut builder = TableBuilder::new(&[1, 3], Some(2), false, true);
        builder.per_token("spans", &[0, 1, 2, 3, 4, 5], 2, Some(-1));
        builder.per_row("rows", &[7u8, 8]);
        let table = builder.finish();
        assert_eq!(table.columns[0].bytes(), cast_slice::<i32, u8>(&[-1, -1, 0, 1, 2, 3, 4, 5]));
        assert_eq!(table.columns[1].bytes(), [7, 8]);
        assert_eq!(
            serde_json::from_slice::<Value>(&table.description).unwrap(),
            json!({ "width": 2, "pads_left": true, "columns": [
                { "name": "spans", "type": "int32", "per_token": 2, "pad": -1 },
                { "name": "rows", "type": "uint8", "per_token": null, "pad": null },
            ]})
        );
    }
}
