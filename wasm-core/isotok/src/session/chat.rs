//! Encodes a chat that `chat.wasm` has rendered.

use bytemuck::cast_slice;

use super::protocol::{AUTHORS, BY_ASSISTANT, BY_OTHERS, BY_TEMPLATE, MASK};
use super::{Reply, Request};
use crate::base::error::Result;
use crate::base::ids::Ids;
use crate::base::spans::Span;
use crate::base::text::Text;
use crate::model::Alignment;
use crate::pipeline::chat::{Author, Chat};
use crate::pipeline::{Encoding, Tokenizer};

fn pairs(part: Text<'_>) -> impl Iterator<Item = [u32; 2]> {
    part.bytes().as_chunks::<8>().0.iter().map(|&pair| bytemuck::cast(pair))
}

pub fn answer<'a>(
    tokenizer: &mut Tokenizer,
    request: Request,
    how: Encoding,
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
        parsed: how.parse_special.then_some(how.allowed),
    };
    let mut alignment = request.has(MASK | AUTHORS).then(Alignment::default);
    tokenizer.encode_chat(&chat, ids, alignment.as_mut())?;
    if let Some(Alignment { spans: tokens, .. }) = alignment {
        let written = Vec::from_iter(pairs(spans));
        let starts = [0].into_iter().chain(pairs(authors).map(|stretch| stretch[0]));
        let given = starts.zip(pairs(authors)).filter(|(_, stretch)| stretch[1] != BY_TEMPLATE);
        let given = Vec::from_iter(given.map(|(start, [end, _])| [start, end]));
        bytes.extend(tokens.into_iter().map(|token| match overlaps(token, &written) {
            is_written if !request.has(AUTHORS) => is_written.into(),
            true => BY_ASSISTANT as u8,
            false => (if overlaps(token, &given) { BY_OTHERS } else { BY_TEMPLATE }) as u8,
        }));
    }
    Ok(Reply::two(cast_slice(ids), bytes))
}

/// `spans` are in order.
fn overlaps([start, end]: Span, spans: &[Span]) -> bool {
    let next = spans.get(spans.partition_point(|span| span[1] <= start));
    // A space that a tokenizer adds may have an empty span, just before its word.
    next.is_some_and(|span| span[0] < end.max(start + 1))
}
