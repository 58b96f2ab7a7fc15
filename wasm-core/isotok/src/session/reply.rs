//! What a request is answered with.

use serde::Serialize;

use crate::rows::{Column, RowTable};

/// Byte strings, valid until the next call.
pub struct Reply<'a> {
    first: [&'a [u8]; 2],
    columns: &'a [Column],
}

impl<'a> Reply<'a> {
    pub(crate) fn one(part: &'a [u8]) -> Self {
        Self::two(part, &[])
    }

    pub(crate) fn two(first: &'a [u8], second: &'a [u8]) -> Self {
        Self { first: [first, second], columns: &[] }
    }

    pub(crate) fn json(value: &impl Serialize, bytes: &'a mut Vec<u8>) -> Self {
        *bytes = serde_json::to_vec(value).unwrap_or_default();
        Self::one(bytes)
    }

    pub(crate) fn table(RowTable { description, ends, columns }: &'a RowTable) -> Self {
        Self { first: [description, bytemuck::cast_slice(ends)], columns }
    }

    /// There are at least two, of which the second may be empty.
    pub fn parts(self) -> impl Iterator<Item = &'a [u8]> {
        self.first.into_iter().chain(self.columns.iter().map(Column::bytes))
    }
}
