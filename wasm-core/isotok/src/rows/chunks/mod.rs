//! Divides a text into stretches that each fit a model, with its markers, when encoded alone.
//!
//! Each chunk costs a few encodings of about its own size, so the time is linear in the text.

mod places;
mod search;
#[cfg(test)]
mod tests;

use std::ops::Range;

use places::{Direction, skip_whitespace, trimmed_len};
use search::{CountIds, Size, StretchSearch};

use crate::base::error::{Result, fail, quoted};
use crate::base::ids::Ids;
use crate::base::json;
use crate::base::spans::{Span, span};
use crate::base::text::{Text, is_continuation, well_formed};
use crate::pipeline::{EncodeOptions, Tokenizer};

/// Is added to a text's length for the work meter, since a large overlap encodes each byte often.
pub const SHORT_TEXT: usize = 1 << 14;
const USUAL_BYTES_PER_ID: usize = 4;

/// The chunks' spans, in code points or UTF-16 units. `json` has `max_length` and `overlap`.
#[inline(never)]
pub fn chunks(
    tokenizer: &mut Tokenizer,
    text: Text,
    options: EncodeOptions,
    json: &[u8],
    ids: &mut Ids,
) -> Result<Vec<Span>> {
    let (max_length, overlap) = json::options(json, |fields| {
        json::check_types(fields, isotok_shared::protocol::CHUNK_OPTIONS)?;
        Ok((fields.take::<u32>("max_length")?, fields.take("overlap")?.unwrap_or(0u32) as usize))
    })?;
    let room = room(tokenizer, max_length, 1, "a chunk")?;
    let limits = *tokenizer.vocab.limits();
    limits.check_text(text.len())?;
    well_formed(text.bytes())?;
    if overlap >= room {
        fail!(
            Input,
            "max_length leaves a chunk {room} ids, which must be more than the overlap of {overlap}"
        );
    }
    let mut work = limits.work_for(text.len() + SHORT_TEXT);
    let mut count = |bytes: Range<usize>| {
        work.spend(bytes.len())?;
        ids.truncate(0);
        tokenizer.encode(text.slice(bytes), options, ids, None).map(|()| ids.len())
    };
    let mut spans = divide(text.bytes(), room, overlap, &mut count)?;
    for edge in 0..2 {
        to_units(text.bytes(), options.utf16, spans.iter_mut().map(|span| &mut span[edge]));
    }
    Ok(spans)
}

/// How many ids `max_length`, or else the model, leaves a text between its markers: `least` or more.
pub fn room(
    tokenizer: &Tokenizer,
    max_length: Option<u32>,
    least: usize,
    what: &str,
) -> Result<usize> {
    let defaults = [tokenizer.row_options.max_length, tokenizer.row_options.embedder_length];
    let Some(max_length) = max_length.or(defaults.into_iter().flatten().min()) else {
        fail!(
            Input + Argument,
            "this vocabulary does not say how long {what} may be; give max_length"
        )
    };
    let markers = tokenizer.definition.template.single.len() - 1;
    match (max_length as usize).checked_sub(markers).filter(|&room| room >= least) {
        Some(room) => Ok(room),
        None => fail!(Input, "max_length is {max_length}, but the markers alone take {markers}"),
    }
}

/// Spans of at most `room` ids, each of which repeats up to `overlap` ids of the one before it.
/// Both their starts and their ends increase.
fn divide(text: &[u8], room: usize, overlap: usize, count: &mut CountIds) -> Result<Vec<Span>> {
    let text = &text[..trimmed_len(text)];
    let (mut spans, mut previous, mut bytes_per_id) = (Vec::new(), 0..0, USUAL_BYTES_PER_ID);
    let search = |from, direction, most: Size, bytes_per_id: usize| StretchSearch {
        text,
        from,
        direction,
        most,
        guess: most.ids.saturating_mul(bytes_per_id),
    };
    while previous.end < text.len() {
        let mut shared = if previous.is_empty() { 0 } else { overlap };
        let (chunk, ids) = loop {
            let mut start = skip_whitespace(text, previous.end);
            if shared > 0 {
                let most = Size { len: previous.len(), ids: shared };
                let back = search(previous.end, Direction::Backward, most, bytes_per_id);
                let len = back.longest(room, count)?.len;
                start = if len > 0 { previous.end - len } else { start };
            }
            let most = Size { len: text.len() - start, ids: room };
            let size =
                search(start, Direction::Forward, most, bytes_per_id).longest(room, count)?;
            let is_new = previous.is_empty() || start > previous.start;
            if is_new && size.len > 0 && start + size.len > previous.end {
                break (start..start + size.len, size.ids);
            } else if shared == 0 {
                return too_small(&text[start..], room);
            }
            // Retry with less: the overlap left no room for the next word, or was a whole chunk.
            shared /= 2;
        };
        bytes_per_id = chunk.len().div_ceil(ids.max(1)).min(4 * USUAL_BYTES_PER_ID);
        spans.push(span(chunk.clone()));
        previous = chunk;
    }
    Ok(spans)
}

fn too_small<T>(rest: &[u8], room: usize) -> Result<T> {
    let start = String::from_utf8_lossy(&rest[..rest.len().min(4)]);
    let shown = quoted(&start.chars().take(1).collect::<String>());
    fail!(Input, "max_length leaves a chunk {room} ids, too few for the character {shown}")
}

/// Turns increasing places from bytes into code points or UTF-16 units.
pub fn to_units<'a>(text: &[u8], utf16: bool, places: impl Iterator<Item = &'a mut u32>) {
    let (mut done, mut units) = (0, 0);
    for place in places {
        let width =
            |&byte: &u8| u32::from(!is_continuation(byte)) + u32::from(utf16 && byte >= 0xf0);
        units += text[done..*place as usize].iter().map(width).sum::<u32>();
        (done, *place) = (*place as usize, units);
    }
}
