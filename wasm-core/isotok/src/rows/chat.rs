//! A chat's `max_length` and `truncation`. Without either, a chat may have any length.

use std::ops::Range;

use isotok_shared::protocol::ROW_OPTIONS;

use crate::base::error::{Result, fail};
use crate::base::json;
use crate::definition::rows::{Padding, RowOptions, Truncation};

pub struct ChatBudget(pub(super) RowOptions);

impl ChatBudget {
    /// `model` has the length that holds if the caller gives none, and the side to cut.
    pub fn read(json: &[u8], model: RowOptions) -> Result<Self> {
        let defaults = RowOptions { truncation: Truncation::None, padding: Padding::None, ..model };
        json::options(json, |fields| {
            json::check_types(fields, ROW_OPTIONS)?;
            defaults.with_options(fields).map(Self)
        })
    }

    pub fn max_length(&self) -> u32 {
        self.0.max_length.unwrap_or(u32::MAX)
    }

    /// Which of a chat's `len` ids stay.
    pub fn kept(&self, len: usize) -> Result<Range<usize>> {
        let most = self.max_length() as usize;
        match if len <= most { Some([len, 0]) } else { self.0.kept([len, 0], most) } {
            Some([kept, _]) if self.0.truncates_left => Ok(len - kept..len),
            Some([kept, _]) => Ok(0..kept),
            None => {
                fail!(Input, "{len} ids are more than the max_length of {most}; give truncation")
            }
        }
    }
}
