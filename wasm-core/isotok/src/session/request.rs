//! A request's parts, as the tokenizer reads them.

use isotok_shared::Request;
use isotok_shared::protocol::{ADD_SPECIAL, PARSE_LISTED, PARSE_SPECIAL, UTF16};

use crate::base::error::Error;
use crate::base::text::Text;
use crate::definition::added::Allowed;
use crate::pipeline::EncodeOptions;

/// A request, with the buffer that holds its data.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub request: Request,
    pub buffer: &'a [u32],
}

impl<'a> Call<'a> {
    pub fn has(self, flags: u32) -> bool {
        self.request.has(flags)
    }

    pub fn encode_options(self, allowed: Allowed) -> EncodeOptions {
        EncodeOptions {
            add_special: self.has(ADD_SPECIAL),
            parse_special: self.has(PARSE_SPECIAL | PARSE_LISTED),
            allowed,
            utf16: self.has(UTF16),
        }
    }

    /// The operation's own parts, so without the list of markers that `PARSE_LISTED` adds.
    pub fn parts(self) -> impl ExactSizeIterator<Item = Text<'a>> {
        let count = self.request.parts.saturating_sub(self.has(PARSE_LISTED).into());
        self.all_parts().take(count as usize)
    }

    pub fn listed_markers(self) -> Option<Text<'a>> {
        self.has(PARSE_LISTED).then(|| self.all_parts().last())?
    }

    fn all_parts(self) -> impl ExactSizeIterator<Item = Text<'a>> {
        let bytes: &[u8] = bytemuck::cast_slice(self.buffer);
        self.request.ranges(bytes).map(|part| Text::new(&bytes[part.start..], part.len()))
    }

    pub fn part(self, index: usize) -> Text<'a> {
        self.parts().nth(index).unwrap_or(Text::from(""))
    }

    /// The first part, as ids.
    pub fn ids(self) -> &'a [u32] {
        &self.buffer[..self.part(0).len() / 4]
    }

    /// Says in which row of the user's batch the error of the text `index` happened.
    pub fn name_row(self, index: usize, error: Error) -> Error {
        match self.request.row as usize {
            0 => error,
            row => error.at(format!("row {}", row - 1 + index)),
        }
    }
}
