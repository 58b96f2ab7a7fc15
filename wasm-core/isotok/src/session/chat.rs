//! Encodes a chat that `chat.wasm` has rendered.

use bytemuck::cast_slice;

use super::protocol::{BY_ASSISTANT, BY_TEMPLATE, MASK, PARSE_SPECIAL};
use super::{Reply, Request};
use crate::base::error::Result;
use crate::base::ids::Ids;
use crate::base::text::Text;
use crate::model::Alignment;
use crate::pipeline::Tokenizer;
use crate::pipeline::chat::{Author, Chat};

fn pairs(part: Text<'_>) -> impl Iterator<Item = [u32; 2]> {
    part.bytes().as_chunks::<8>().0.iter().map(|&pair| bytemuck::cast(pair))
}

pub fn answer<'a>(
    tokenizer: &mut Tokenizer,
    request: Request,
    buffer: &[u32],
    ids: &'a mut Ids,
    bytes: &'a mut Vec<u8>,
) -> Result<Reply<'a>> {
    let [text, authors, spans, template] = [0, 1, 2, 3].map(|at| request.part(buffer, at));
    let stretch = |[end, author]: [u32; 2]| match author {
        BY_TEMPLATE => (end, Author::Template),
        BY_ASSISTANT => (end, Author::Assistant),
        _ => (end, Author::Others),
    };
    let chat = Chat {
        text,
        authors: pairs(authors).map(stretch).collect(),
        template: template.bytes(),
        parses_all: request.has(PARSE_SPECIAL),
        parsed: request.parts(buffer).skip(4).map(Text::bytes).collect(),
    };
    let mut alignment = request.has(MASK).then(Alignment::default);
    tokenizer.encode_chat(&chat, ids, alignment.as_mut())?;
    if let Some(Alignment { spans: tokens, .. }) = alignment {
        bytes.extend(overlaps(&tokens, &Vec::from_iter(pairs(spans))));
    }
    Ok(Reply::two(cast_slice(ids), bytes))
}

/// 1 for each token that overlaps one of `spans`, which are in order.
fn overlaps(tokens: &[[u32; 2]], spans: &[[u32; 2]]) -> impl Iterator<Item = u8> {
    tokens.iter().map(|&[start, end]| {
        let next = spans.get(spans.partition_point(|span| span[1] <= start));
        // A space that a tokenizer adds may have an empty span, just before its word.
        next.is_some_and(|span| span[0] < end.max(start + 1)).into()
    })
}
