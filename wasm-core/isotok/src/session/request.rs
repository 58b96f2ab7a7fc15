//! What hosts ask for. `docs/architecture.md` lists each operation's parts and reply.

use crate::base::error::Error;
use crate::base::text::Text;
use crate::pipeline::Encoding;

pub const RESERVE: u32 = 0;
pub const PREPARE: u32 = 1;
pub const LOAD: u32 = 2;
pub const ENCODE: u32 = 3;
pub const COUNT: u32 = 4;
pub const TOKENIZE: u32 = 5;
pub const NORMALIZE: u32 = 6;
pub const DECODE: u32 = 7;
pub const TOKEN_TO_ID: u32 = 8;
pub const ID_TO_TOKEN: u32 = 9;
pub const VOCAB: u32 = 10;
pub const OFFSETS: u32 = 11;
pub const ROWS: u32 = 12;
pub const JOIN: u32 = 13;
pub const CUT: u32 = 14;

pub const ADD_SPECIAL: u32 = 1;
pub const PARSE_SPECIAL: u32 = 2;
pub const SKIP_SPECIAL: u32 = 4;
pub const UTF16: u32 = 8;
pub const PAIRS: u32 = 16;
pub const MORE: u32 = 32;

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

    pub(crate) fn encoding(self) -> Encoding {
        Encoding {
            add_special: self.has(ADD_SPECIAL),
            parse_special: self.has(PARSE_SPECIAL),
            utf16: self.has(UTF16),
        }
    }

    pub(crate) fn parts(self, buffer: &[u32]) -> impl ExactSizeIterator<Item = Text<'_>> {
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
