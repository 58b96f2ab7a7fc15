//! Finds the stop string that starts first in a stream's text, however the text is cut into steps.

use crate::base::error::{Result, fail};
use crate::base::limits::Limits;
use crate::base::text::well_formed;

/// Ends each string in a list. No UTF-8 has this byte.
const END: u8 = 0xff;
/// So many bytes are compared in one step of the work meter.
const BYTES_PER_STEP: usize = 16;

/// The caller's strings, end to end.
pub fn list<'a>(stops: impl Iterator<Item = &'a [u8]>) -> Result<Vec<u8>> {
    let mut list = Vec::new();
    for stop in stops {
        if stop.is_empty() {
            fail!(Input, "a stop string cannot be empty");
        }
        list.extend(well_formed(stop)?.as_bytes());
        list.push(END);
    }
    Ok(list)
}

/// How much of `text` comes before any stop string, and whether one is sure to start there. With
/// "abcd" and "bc" as stops, the text "abc" has none free yet, since a "d" may follow.
pub fn free_len(text: &[u8], list: &[u8], is_end: bool, limits: &Limits) -> Result<(usize, bool)> {
    let (mut work, mut may_start) = (limits.work_for(text.len() + list.len()), [false; 256]);
    let stops = Vec::from_iter(list.split(|&byte| byte == END).filter(|stop| !stop.is_empty()));
    stops.iter().for_each(|stop| may_start[usize::from(stop[0])] = true);
    for at in (0..text.len()).filter(|&at| may_start[usize::from(text[at])]) {
        work.spend(stops.len() + list.len() / BYTES_PER_STEP)?;
        let rest = &text[at..];
        let is_whole = stops.iter().any(|stop| rest.starts_with(stop));
        if is_whole || !is_end && stops.iter().any(|stop| stop.starts_with(rest)) {
            return Ok((at, is_whole));
        }
    }
    Ok((text.len(), false))
}
