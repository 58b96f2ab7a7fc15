//! Tells a host how much of a file to read. Of a GGUF model's many gigabytes, only the first
//! megabytes hold the tokenizer.

use serde::Serialize;

use super::shown;
use crate::base::error::{Result, Within};
use crate::base::limits::Limits;
use crate::formats::gguf::{self, Extent};

/// A request to a server costs about as much as so many bytes.
const SMALLEST_STEP: u64 = 1 << 20;

#[derive(Serialize)]
pub struct Wanted {
    /// How many of the file's first bytes. It may be fewer than the host has.
    length: u64,
    /// Otherwise the host asks again when it has them.
    is_final: bool,
}

/// `start` is what the host has read of the file so far. A `size` of 0 is unknown.
pub fn wanted(name: &str, size: u64, start: &[u8], limits: &Limits) -> Result<Wanted> {
    if !start.starts_with(gguf::MAGIC) {
        limits.check_file(size).within(&shown(name))?;
        // One byte more shows that a file without a size is too large.
        return Ok(Wanted { length: limits.file_size + 1, is_final: true });
    }
    Ok(match gguf::extent(&shown(name), start, limits)? {
        Extent::Exactly(length) => Wanted { length: length as u64, is_final: true },
        // Each round scans from the start, so the steps grow with what has been read.
        Extent::AtLeast(needed) => {
            let step = SMALLEST_STEP.max(start.len() as u64 / 4);
            Wanted { length: limits.file_size.min(needed + step), is_final: false }
        }
    })
}
