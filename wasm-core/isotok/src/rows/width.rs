//! Bounds the padding that a model's files ask for. One number there, such as
//! `pad_to_multiple_of: 200000000`, would otherwise take gigabytes for the shortest text.

use super::Rows;
use crate::base::error::{Result, fail};
use crate::base::json::Fields;
use crate::base::limits::Limits;
use crate::definition::rows::{Padding, RowOptions};

/// A request may have this many pads, and `PADS_PER_ROW` more for each row, times the limit `work`.
const PADS_PER_REQUEST: u64 = 1 << 14;
const PADS_PER_ROW: u64 = 64;
/// What a pad takes in a host: 8 bytes among the ids, and as many in the mask.
const BYTES_PER_PAD: u64 = 16;

/// Who decided how wide the padded rows are.
#[derive(Clone, Copy)]
pub enum WidthSource {
    /// The caller's numbers, or the longest text.
    Caller,
    /// The caller asked for the model's `max_length`, whatever that is.
    ModelOnRequest,
    /// The model's files ask for the padding, and the caller may not know of it.
    Files,
}

impl RowOptions {
    /// `self` holds the model's defaults, and `options` are a call's, before any is taken out.
    pub fn width_source(&self, options: &Fields) -> WidthSource {
        let given = |key| options.0.get(key).filter(|value| !value.is_null());
        let takes_length = given("max_length").is_none();
        match given("padding") {
            _ if self.pad_to_multiple_of > Some(PADS_PER_ROW as u32)
                && given("pad_to_multiple_of").is_none() =>
            {
                WidthSource::Files
            }
            None if takes_length && self.padding == Padding::MaxLength => WidthSource::Files,
            Some(padding) if takes_length && padding == "max_length" => WidthSource::ModelOnRequest,
            _ => WidthSource::Caller,
        }
    }
}

impl WidthSource {
    pub(super) fn check(self, rows: &Rows, limits: &Limits) -> Result<()> {
        let (most, limit) = match self {
            Self::Caller => return Ok(()),
            Self::ModelOnRequest => (limits.memory / BYTES_PER_PAD, "memory"),
            Self::Files => {
                (limits.work * (PADS_PER_REQUEST + PADS_PER_ROW * rows.ends.len() as u64), "work")
            }
        };
        if rows.pad_count() > most {
            fail!(
                Limit + Argument,
                "the model's files ask for rows of {} ids, which is too much padding; give max_length and pad_to_multiple_of, or raise the limit {limit}",
                rows.width().unwrap_or(0)
            );
        }
        Ok(())
    }
}
