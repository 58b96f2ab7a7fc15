//! Answers `ROWS`: encodes one slice of a batch, and lays it out for a model.

use bytemuck::cast_slice;

use super::protocol::{PAIRS, ROW_OPTIONS};
use super::{Reply, Request, messages, options};
use crate::base::error::{Result, Within, fail};
use crate::base::ids::Ids;
use crate::base::json;
use crate::decode::unknown_id;
use crate::definition::rows::RowOptions;
use crate::pipeline::{Encoding, Tokenizer};
use crate::rows::{Rows, Table};

/// Kept between requests, for their memory.
#[derive(Default)]
pub struct Buffers {
    ends: Vec<u32>,
    rows: Rows,
    table: Table,
}

fn read_options(tokenizer: &Tokenizer, json: &[u8]) -> Result<RowOptions> {
    let options = json::options(json, |fields| {
        options::check_types(fields, ROW_OPTIONS)?;
        tokenizer.row_options.with_options(fields)
    })?;
    match options.pad_id.filter(|&id| tokenizer.vocab.name(id).is_none()) {
        Some(id) => {
            unknown_id(id.min(i32::MAX as u32) as i32, tokenizer.vocab.size()).within("pad_id")
        }
        None => Ok(options),
    }
}

pub fn answer<'a>(
    tokenizer: &mut Tokenizer,
    request: Request,
    buffer: &[u32],
    ids: &mut Ids,
    Buffers { ends, rows, table }: &'a mut Buffers,
) -> Result<Reply<'a>> {
    let options = read_options(tokenizer, request.part(buffer, 0).bytes())?;
    let how = Encoding { add_special: false, ..request.encoding() };
    ends.clear();
    // A row before the text that fails to encode may be at fault too, and is then named first.
    let encoded = tokenizer.encode_many(request.parts(buffer).skip(1), how, ids, ends);
    let (template, mut start) = (&tokenizer.template, 0);
    let (sides, layout) =
        if request.has(PAIRS) { (2, &template.pair) } else { (1, &template.single) };
    rows.clear();
    for (index, ends) in ends.chunks_exact(sides).enumerate() {
        let (split, end) = (ends[0] as usize - start, ends[sides - 1] as usize);
        let source = request.row.saturating_sub(1) + index as u32;
        rows.add(source, &ids[start..end], (sides == 2).then_some(split), layout, &options)
            .map_err(|error| request.name_row(index, error))?;
        start = end;
    }
    encoded.map_err(|error| request.name_row(ends.len() / sides, error))?;
    if options.pad_id.is_none() && rows.need_padding(&options) {
        fail!(Input, "{}", messages::NO_PAD);
    }
    *table = rows.table(&options);
    Ok(Reply::two(&table.description, cast_slice(&rows.ends)).followed_by(&table.columns))
}
