//! What becomes of bytes that are not UTF-8.

use crate::base::error::{Result, error, fail};

pub const REPLACE: Option<&str> = Some("\u{fffd}");

/// What Python's error handler with the name `errors` puts for bytes that are not UTF-8.
pub fn replacement(errors: &[u8]) -> Result<Option<&'static str>> {
    match errors {
        b"replace" => Ok(REPLACE),
        b"ignore" => Ok(Some("")),
        b"strict" => Ok(None),
        _ => fail!(Input, "errors must be \"replace\", \"ignore\" or \"strict\""),
    }
}

/// Makes `bytes` UTF-8.
pub fn to_text(bytes: &mut Vec<u8>, replacement: Option<&str>) -> Result<()> {
    let Err(error) = simdutf8::compat::from_utf8(bytes) else { return Ok(()) };
    let replacement = for_bad_byte(replacement, error.valid_up_to())?;
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text += chunk.valid();
        text += if chunk.invalid().is_empty() { "" } else { replacement };
    }
    *bytes = text.into_bytes();
    Ok(())
}

/// What stands for one bad byte, which would come at `at` in the text.
pub fn for_bad_byte(replacement: Option<&str>, at: usize) -> Result<&str> {
    replacement.ok_or_else(|| error!(Input, "the ids do not spell UTF-8, from byte {at} on"))
}
