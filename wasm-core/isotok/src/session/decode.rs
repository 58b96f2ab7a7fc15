//! Answers `DECODE` and `DECODE_BATCH`.

use bytemuck::cast_slice;

use super::protocol::{MORE, PROBE, SKIP_SPECIAL, SKIP_UNKNOWN};
use super::{Reply, Request};
use crate::base::error::{Error, Result};
use crate::decode::{DecodeOptions, abridged, replacement, unknown_id};
use crate::pipeline::Tokenizer;

/// Without `errors`, the bytes stay as they are.
fn options(request: Request, errors: Option<&[u8]>) -> Result<DecodeOptions> {
    Ok(DecodeOptions {
        skip_special: request.has(SKIP_SPECIAL),
        is_stream: request.has(MORE),
        is_raw: errors.is_none(),
        replacement: replacement(errors.unwrap_or(b"replace"))?,
    })
}

/// Has `decode` take the ids that have a token. Any other is an error, unless it is to be skipped.
fn with_known<T>(
    tokenizer: &Tokenizer,
    request: Request,
    ids: &[u32],
    decode: impl FnOnce(&[u32]) -> Result<T>,
) -> Result<T> {
    let is_known = |id: &u32| tokenizer.vocab.name(*id).is_some();
    if request.has(SKIP_UNKNOWN) {
        return decode(&ids.iter().copied().filter(is_known).collect::<Vec<_>>());
    }
    // Looking only after an error costs the usual call nothing.
    decode(ids).or_else(|error| match ids.iter().find(|id| !is_known(id)) {
        Some(&id) => unknown_id(id as i32, tokenizer.vocab.size())
            .map_err(|error| Error::Input(format!("{error}; skip_unknown leaves such ids out"))),
        None => Err(error),
    })
}

pub fn one<'a>(
    tokenizer: &Tokenizer,
    request: Request,
    buffer: &[u32],
    text: &'a mut Vec<u8>,
    held: &'a mut Vec<u8>,
) -> Result<Reply<'a>> {
    let options = options(request, (request.parts > 1).then(|| request.part(buffer, 1).bytes()))?;
    let earlier = request.part(buffer, 2).bytes();
    *held = with_known(tokenizer, request, request.ids(buffer), |ids| {
        tokenizer.decode(ids, options, earlier, text)
    })?;
    if request.flags & PROBE != 0 {
        *held = abridged(held);
    }
    Ok(Reply::two(text, held))
}

pub fn batch<'a>(
    tokenizer: &Tokenizer,
    request: Request,
    buffer: &[u32],
    texts: &'a mut Vec<u8>,
    ends: &'a mut Vec<u32>,
) -> Result<Reply<'a>> {
    let rows = request.parts.saturating_sub(1) as usize;
    let options = options(request, Some(request.part(buffer, rows).bytes()))?;
    let (mut rest, mut text) = (buffer, Vec::new());
    for (index, row) in request.parts(buffer).take(rows).enumerate() {
        let ids;
        (ids, rest) = rest.split_at(row.len() / 4);
        with_known(tokenizer, request, ids, |ids| tokenizer.decode(ids, options, &[], &mut text))
            .map_err(|error| request.name_row(index, error))?;
        texts.extend(&text);
        ends.push(texts.len() as u32);
    }
    Ok(Reply::two(texts, cast_slice(ends)))
}
