//! Pads a slice's columns to one width, and describes them, so that hosts need to know none.
//!
//! The description is JSON. It has the `width`, which is null without padding, `pads_left`, and for
//! each of the `columns` its `name`, its element `type`, its values `per_token` (null for one value
//! per row) and its `pad` (null if there is none).

use std::fmt::{self, Display, Write};

use bytemuck::{Pod, bytes_of, cast_slice};

/// The type of a column's values. Hosts widen them to the caller's `dtype`.
pub trait Element: Pod + Display {
    const NAME: &str;
}

impl Element for i32 {
    const NAME: &str = "int32";
}

impl Element for u8 {
    const NAME: &str = "uint8";
}

#[derive(Default)]
pub struct Table {
    pub description: String,
    pub columns: Vec<Vec<u8>>,
}

pub struct TableBuilder<'a> {
    table: Table,
    /// Where each row ends, in tokens.
    ends: &'a [u32],
    width: Option<usize>,
    pads_left: bool,
}

struct OrNull<T>(Option<T>);

impl<T: Display> Display for OrNull<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match &self.0 {
            Some(value) => value.fmt(formatter),
            None => formatter.write_str("null"),
        }
    }
}

impl<'a> TableBuilder<'a> {
    pub fn new(ends: &'a [u32], width: Option<usize>, pads_left: bool) -> Self {
        let description =
            format!(r#"{{"width":{},"pads_left":{pads_left},"columns":["#, OrNull(width));
        Self { table: Table { description, columns: Vec::new() }, ends, width, pads_left }
    }

    /// Adds a column with `count` values for each token. Without a `pad`, every row must be full.
    pub fn per_token<T: Element>(
        &mut self,
        name: &str,
        values: &[T],
        count: usize,
        pad: Option<T>,
    ) {
        let token = bytes_of(&pad.unwrap_or(T::zeroed())).repeat(count);
        let column = match self.width {
            Some(width) => self.padded(cast_slice(values), &token, width),
            None => cast_slice(values).to_vec(),
        };
        self.push(name, column, Some(count), pad);
    }

    pub fn per_row<T: Element>(&mut self, name: &str, values: &[T]) {
        self.push::<T>(name, cast_slice(values).to_vec(), None, None);
    }

    pub fn finish(mut self) -> Table {
        self.table.description += "]}";
        self.table
    }

    fn push<T: Element>(
        &mut self,
        name: &str,
        bytes: Vec<u8>,
        count: Option<usize>,
        pad: Option<T>,
    ) {
        let comma = if self.table.columns.is_empty() { "" } else { "," };
        let (kind, count, pad) = (T::NAME, OrNull(count), OrNull(pad));
        write!(
            self.table.description,
            r#"{comma}{{"name":"{name}","type":"{kind}","per_token":{count},"pad":{pad}}}"#
        )
        .expect("a string takes any text");
        self.table.columns.push(bytes);
    }

    /// `pad` is the bytes of one token of padding.
    fn padded(&self, values: &[u8], pad: &[u8], width: usize) -> Vec<u8> {
        // The cap on memory refuses the largest size, where an overflow would trap.
        let tokens = self.ends.len().saturating_mul(width).min(i32::MAX as usize / pad.len());
        let (mut padded, mut start, width) = (pad.repeat(tokens), 0, width * pad.len());
        for (index, &end) in self.ends.iter().enumerate() {
            let row = &values[start..end as usize * pad.len()];
            let at = index * width + if self.pads_left { width - row.len() } else { 0 };
            padded[at..at + row.len()].copy_from_slice(row);
            start += row.len();
        }
        padded
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn a_column_may_have_two_values_per_token_and_a_negative_pad() {
        let mut builder = TableBuilder::new(&[1, 3], Some(2), true);
        builder.per_token("spans", &[0, 1, 2, 3, 4, 5], 2, Some(-1));
        builder.per_row("rows", &[7u8, 8]);
        let table = builder.finish();
        assert_eq!(table.columns[0], cast_slice::<i32, u8>(&[-1, -1, 0, 1, 2, 3, 4, 5]));
        assert_eq!(table.columns[1], [7, 8]);
        assert_eq!(
            serde_json::from_str::<Value>(&table.description).unwrap(),
            json!({ "width": 2, "pads_left": true, "columns": [
                { "name": "spans", "type": "int32", "per_token": 2, "pad": -1 },
                { "name": "rows", "type": "uint8", "per_token": null, "pad": null },
            ]})
        );
    }
}
