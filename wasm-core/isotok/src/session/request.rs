//! What hosts ask for. `protocol.rs` lists each operation's parts and reply.

use super::protocol::{ADD_SPECIAL, PARSE_LISTED, PARSE_SPECIAL, UTF16};
use crate::base::error::Error;
use crate::base::text::Text;
use crate::definition::added::Allowed;
use crate::pipeline::Encoding;

/// One call. Its data is in the buffer: `parts` byte strings, then the length of each but the last.
#[derive(Clone, Copy, Default)]
pub struct Request {
    /// What to do.
    pub op: u32,
    /// Options that are on or off.
    pub flags: u32,
    /// One more than the first text's row in the user's batch, for errors; 0 outside a batch.
    pub row: u32,
    /// The number of byte strings.
    pub parts: u32,
    /// The bytes in use, with the lengths.
    pub len: u32,
}

impl Request {
    pub(crate) fn has(self, flag: u32) -> bool {
        self.flags & flag != 0
    }

    pub(crate) fn encoding(self, allowed: Allowed) -> Encoding {
        Encoding {
            add_special: self.has(ADD_SPECIAL),
            parse_special: self.has(PARSE_SPECIAL | PARSE_LISTED),
            allowed,
            utf16: self.has(UTF16),
        }
    }

    /// Those of the operation, so without a list of markers.
    pub(crate) fn parts(self, buffer: &[u32]) -> impl ExactSizeIterator<Item = Text<'_>> {
        self.all_parts(buffer)
            .take(self.parts.saturating_sub(self.has(PARSE_LISTED).into()) as usize)
    }

    pub(crate) fn listed_markers(self, buffer: &[u32]) -> Option<Text<'_>> {
        self.has(PARSE_LISTED).then(|| self.all_parts(buffer).last())?
    }

    fn all_parts(self, buffer: &[u32]) -> impl ExactSizeIterator<Item = Text<'_>> {
        let bytes: &[u8] = bytemuck::cast_slice(buffer);
        let data_len = self.len as usize - 4 * self.parts.saturating_sub(1) as usize;
        let mut lengths = bytes[data_len..self.len as usize].as_chunks().0.iter();
        let mut at = 0;
        (0..self.parts).map(move |_| {
            let len = lengths.next().map_or(data_len - at, |&len| u32::from_le_bytes(len) as usize);
            at += len;
            Text::new(&bytes[at - len..], len)
        })
    }

    pub(crate) fn part(self, buffer: &[u32], index: usize) -> Text<'_> {
        self.parts(buffer).nth(index).unwrap_or(Text::from(""))
    }

    /// The first part, as ids.
    pub(crate) fn ids(self, buffer: &[u32]) -> &[u32] {
        &buffer[..self.part(buffer, 0).len() / 4]
    }

    pub(crate) fn name_row(self, index: usize, error: Error) -> Error {
        if self.row == 0 {
            error
        } else {
            error.at(format!("row {}", self.row as usize - 1 + index))
        }
    }
}
