//! The requests that a loaded tokenizer answers.

use bytemuck::cast_slice;
use isotok_shared::protocol::*;

use super::{Call, Reply};
use crate::base::error::{Result, fail};
use crate::base::ids::Ids;
use crate::base::text::{Text, well_formed};
use crate::decode::{DecodeOptions, Stream, replacement, stops};
use crate::definition::added::Allowed;
use crate::load::chat;
use crate::model::Alignment;
use crate::pipeline::{EncodeOptions, Tokenizer};
use crate::rows::{self, Batch, BatchOptions};

/// What replies are written to. Calls reuse the memory.
#[derive(Default)]
pub struct Buffers {
    pub ids: Ids,
    pub numbers: Vec<u32>,
    pub bytes: Vec<u8>,
    pub second: Vec<u8>,
    alignment: Alignment,
    batch: Batch,
}

impl Buffers {
    pub fn answer(&mut self, tokenizer: &mut Tokenizer, call: Call) -> Result<Reply<'_>> {
        self.ids.truncate(0);
        self.numbers.clear();
        self.bytes.clear();
        let listed = call.listed_markers().map(|list| tokenizer.marker_ids(list.bytes()));
        let listed = listed.transpose()?;
        let options = call.encode_options(Allowed(listed.as_deref()));
        match call.request.op {
            op @ (ENCODE | COUNT) => {
                let Self { ids, numbers, .. } = self;
                let encoded = tokenizer.encode_many(call.parts(), options, ids, numbers);
                encoded.map_err(|error| call.name_row(numbers.len(), error))?;
                let ends = cast_slice(numbers);
                Ok(if op == COUNT { Reply::one(ends) } else { Reply::two(cast_slice(ids), ends) })
            }
            ENCODE_CHAT => self.encode_chat(tokenizer, call, options),
            ENCODE_CHATS => self.encode_chats(tokenizer, call, options),
            PLACE_CHATS => self.place_chats(tokenizer, call),
            DECODE | DECODE_BATCH | JOIN | TOKEN_BYTES => self.decode(tokenizer, call),
            START_STREAM | STREAM => self.stream(tokenizer, call),
            _ => self.encode_or_look_up(tokenizer, call, options),
        }
    }

    #[inline(never)]
    fn encode_or_look_up(
        &mut self,
        tokenizer: &mut Tokenizer,
        call: Call,
        options: EncodeOptions,
    ) -> Result<Reply<'_>> {
        let Self { ids, numbers, bytes, alignment, batch, .. } = self;
        let first = call.part(0);
        Ok(match call.request.op {
            TOKENIZE => Reply::json(&tokenizer.tokenize(first, options, ids)?, bytes),
            NORMALIZE => tokenizer.normalize(first, bytes).map(|()| Reply::one(bytes))?,
            OFFSETS => {
                alignment.clear();
                tokenizer.encode(first, options, ids, Some(alignment))?;
                Reply::two(cast_slice(ids), cast_slice(&alignment.spans))
            }
            ROWS => {
                let mut options = BatchOptions::read(first.bytes(), options, tokenizer)?;
                options.has_pairs = call.has(PAIRS);
                options.first_row = call.request.row.saturating_sub(1);
                let name_row = |index, error| call.name_row(index, error);
                Reply::table(batch.lay_out(tokenizer, call.parts().skip(1), &options, name_row)?)
            }
            CHUNKS => {
                let spans = rows::chunks(tokenizer, call.part(1), options, first.bytes(), ids)?;
                *numbers = spans.into_flattened();
                Reply::one(cast_slice(numbers))
            }
            TRUNCATE => {
                let (text, has_more) = (call.part(1), call.has(MORE));
                numbers.extend(rows::truncate(
                    tokenizer,
                    text,
                    has_more,
                    options,
                    first.bytes(),
                    ids,
                )?);
                Reply::one(cast_slice(numbers))
            }
            STOP_IDS => {
                *numbers = tokenizer.stop_ids()?;
                Reply::one(cast_slice(numbers))
            }
            KEPT_WITH_TEMPLATE => {
                chat::check_given(first.bytes())?;
                let names = call.parts().skip(1).map(|name| String::from_utf8_lossy(name.bytes()));
                bytes.extend(names.map(|name| u8::from(!chat::is_template(&name))));
                Reply::one(bytes)
            }
            SAFE_BOUNDARY => {
                numbers.extend(tokenizer.safe_boundary(first.bytes())?.iter().flatten());
                Reply::one(cast_slice(numbers))
            }
            TOKEN_TO_ID => {
                let name = str::from_utf8(first.bytes()).ok();
                Reply::json(&name.and_then(|name| tokenizer.vocab.id(name)), bytes)
            }
            ID_TO_TOKEN => {
                Reply::json(&call.ids().first().and_then(|&id| tokenizer.vocab.name(id)), bytes)
            }
            VOCAB => {
                let pairs = tokenizer.vocab.iter().map(|(id, name)| (name, id));
                Reply::json(&Vec::from_iter(pairs), bytes)
            }
            DETAILS => Reply::json(&tokenizer.details(), bytes),
            other => fail!(Input, "there is no operation {other}"),
        })
    }

    #[inline(never)]
    fn decode(&mut self, tokenizer: &Tokenizer, call: Call) -> Result<Reply<'_>> {
        let Self { numbers: ends, bytes, second: text, .. } = self;
        match call.request.op {
            DECODE => {
                let options = decode_options(call, call.parts().nth(1))?;
                tokenizer.decode(call.ids(), options, &[], bytes)?;
            }
            DECODE_BATCH => {
                let options = decode_options(call, call.parts().last())?;
                let rows = call.parts().take(call.parts().len().saturating_sub(1));
                for (index, row) in rows.enumerate() {
                    let decoded = tokenizer.decode(cast_slice(row.bytes()), options, &[], text);
                    decoded.map_err(|error| call.name_row(index, error))?;
                    bytes.extend(&*text);
                    ends.push(bytes.len() as u32);
                }
            }
            JOIN => {
                let tokens = call.parts().map(|token| well_formed(token.bytes()));
                let tokens = tokens.collect::<Result<Vec<_>>>()?;
                tokenizer.join(&Vec::from_iter(tokens.iter().map(AsRef::as_ref)), bytes)?;
            }
            _ => {
                for &id in call.ids() {
                    tokenizer.token_bytes(id, text)?;
                    bytes.extend(&*text);
                    tokenizer.vocab.limits().check_text(bytes.len())?;
                    ends.push(bytes.len() as u32);
                }
            }
        }
        Ok(Reply::two(bytes, cast_slice(ends)))
    }

    #[inline(never)]
    fn stream(&mut self, tokenizer: &Tokenizer, call: Call) -> Result<Reply<'_>> {
        let Self { bytes: text, second: state, .. } = self;
        let (ids, given) = (call.ids(), call.part(1));
        let decode = &|ids: &[u32], options, held: &[u8], out: &mut Vec<u8>| {
            tokenizer.decode(ids, options, held, out)
        };
        *state = if call.request.op == START_STREAM {
            let stops = stops::list(call.parts().skip(2).map(Text::bytes))?;
            Stream::start(ids, decode_options(call, Some(given))?, stops, decode, text)?
        } else if given.bytes().is_empty() {
            Vec::new()
        } else if call.has(PROBE) {
            Stream::resume(given.bytes()).probe(ids, decode, text)?
        } else {
            let limits = tokenizer.vocab.limits();
            Stream::resume(given.bytes()).step(ids, !call.has(MORE), decode, limits, text)?
        };
        Ok(Reply::two(text, state))
    }
}

/// Without the name of an error handler, the bytes stay as they are.
fn decode_options(call: Call, errors: Option<Text>) -> Result<DecodeOptions> {
    Ok(DecodeOptions {
        skip_special: call.has(SKIP_SPECIAL),
        skip_unknown: call.has(SKIP_UNKNOWN),
        is_stream: false,
        is_reply: call.has(PROMPTED),
        is_raw: errors.is_none(),
        replacement: replacement(errors.map_or(b"replace", Text::bytes))?,
    })
}
