//! Answers a host's requests.

pub mod request;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::base::error::{Error, Result, Within, fail, printable};
use crate::base::ids::Ids;
use crate::base::json;
use crate::base::limits::Limits;
use crate::base::seed::Seed;
use crate::base::text::{SLACK, Text, well_formed};
use crate::decode::unknown_id;
use crate::formats::{self, KNOWN_NAMES, Loader};
use crate::model::sink::Span;
use crate::pipeline::{Encoding, Tokenizer};
use crate::rows::Rows;
use crate::session::request::*;
use bytemuck::cast_slice;

/// Up to six byte strings, valid until the next call.
pub type Reply<'a> = [&'a [u8]; 6];

/// One tokenizer, with the buffers that its calls reuse.
#[derive(Default)]
pub struct Session {
    /// Words, so that ids can be read in place.
    buffer: Vec<u32>,
    limits: Limits,
    seed: u64,
    tokenizer: Option<Tokenizer>,
    ids: Ids,
    numbers: Vec<u32>,
    bytes: Vec<u8>,
    held: Vec<u8>,
    spans: Vec<Span>,
    rows: Rows,
}

#[derive(Deserialize)]
struct Preparation {
    limits: Limits,
    seed: u64,
    /// The name and size of each file on offer.
    #[serde(default)]
    files: Vec<(String, u64)>,
    #[serde(default)]
    folder: bool,
}

fn options<T: DeserializeOwned>(part: Text) -> Result<T> {
    serde_json::from_slice(part.bytes())
        .map_err(|error| Error::Input(printable(&error.to_string(), 300)))
}

fn one(part: &[u8]) -> Reply<'_> {
    two(part, &[])
}

fn two<'a>(first: &'a [u8], second: &'a [u8]) -> Reply<'a> {
    [first, second, &[], &[], &[], &[]]
}

fn json_reply<'a>(value: &impl Serialize, bytes: &'a mut Vec<u8>) -> Reply<'a> {
    *bytes = serde_json::to_vec(value).unwrap_or_default();
    one(bytes)
}

impl Session {
    /// Where the host writes a request's data.
    pub fn buffer(&mut self) -> &mut [u8] {
        bytemuck::cast_slice_mut(&mut self.buffer)
    }

    /// The most memory that the instance may take, and what to say past that.
    pub fn memory_cap(&self) -> (u64, String) {
        (self.limits.memory, self.limits.out_of_memory())
    }

    /// Answers one request.
    pub fn call(&mut self, request: Request) -> Result<Reply<'_>> {
        match request.op {
            RESERVE => self.reserve(request.len),
            PREPARE => self.prepare(request),
            LOAD => self.load(request),
            _ => self.ask_tokenizer(request),
        }
    }

    fn reserve(&mut self, len: u32) -> Result<Reply<'_>> {
        if u64::from(len) > self.limits.memory.min(i32::MAX as u64 - 2 * SLACK as u64) {
            fail!(Limit, "{}", self.limits.out_of_memory());
        }
        self.buffer = Vec::new();
        self.buffer = vec![0; (len as usize + SLACK).div_ceil(4)];
        Ok(one(&self.buffer()[..len as usize]))
    }

    fn prepare(&mut self, request: Request) -> Result<Reply<'_>> {
        let Preparation { limits, seed, files, folder } = options(request.part(&self.buffer, 0))?;
        limits.validate()?;
        (self.limits, self.seed) = (limits, seed);
        let (names, sizes): (Vec<_>, Vec<_>) = files.into_iter().unzip();
        let chosen = formats::choose(&names, folder)?;
        for &file in &chosen {
            limits.check_file(sizes[file]).within(&printable(&names[file], 200))?;
        }
        let reply =
            json!({ "limits": limits, "chosen": chosen, "known_names": KNOWN_NAMES.concat() });
        Ok(json_reply(&reply, &mut self.bytes))
    }

    fn load(&mut self, request: Request) -> Result<Reply<'_>> {
        let parts: Vec<_> = request.parts(&self.buffer).map(Text::bytes).collect();
        let mut loader = Loader {
            options: json::options(parts[0], formats::Options::read)?,
            limits: self.limits,
            seed: Seed(self.seed),
            work: self.limits.work_for_loading(),
        };
        let definition = loader.read(&parts[1..])?;
        let tokenizer = self.tokenizer.insert(Tokenizer::new(definition, loader)?);
        Ok(json_reply(&tokenizer.describe(), &mut self.bytes))
    }

    fn ask_tokenizer(&mut self, request: Request) -> Result<Reply<'_>> {
        let Self {
            buffer, tokenizer: Some(tokenizer), ids, numbers, bytes, held, spans, rows, ..
        } = self
        else {
            fail!(Input, "no vocabulary is loaded")
        };
        ids.truncate(0);
        numbers.clear();
        bytes.clear();
        match request.op {
            TOKENIZE => Ok(json_reply(
                &tokenizer.tokenize(request.part(buffer, 0), request.encoding(), ids)?,
                bytes,
            )),
            ENCODE | COUNT => {
                tokenizer
                    .encode_many(request.parts(buffer), request.encoding(), ids, numbers)
                    .map_err(|error| request.name_row(numbers.len(), error))?;
                Ok(match request.op {
                    ENCODE => two(cast_slice(ids), cast_slice(numbers)),
                    _ => one(cast_slice(numbers)),
                })
            }
            NORMALIZE => tokenizer.normalize(request.part(buffer, 0), bytes).map(|()| one(bytes)),
            OFFSETS => {
                spans.clear();
                tokenizer.encode(request.part(buffer, 0), request.encoding(), ids, Some(spans))?;
                Ok(two(cast_slice(ids), cast_slice(spans)))
            }
            ROWS => make_rows(tokenizer, request, buffer, ids, numbers, rows),
            DECODE => {
                let errors = (request.parts > 1).then(|| request.part(buffer, 1).bytes());
                let flags = [request.has(SKIP_SPECIAL), request.has(MORE)];
                bytes.extend(request.part(buffer, 2).bytes());
                *held = tokenizer.decode(request.ids(buffer), flags, errors, bytes)?;
                Ok(two(bytes, held))
            }
            JOIN => {
                let tokens = request.parts(buffer).map(|token| well_formed(token.bytes()));
                let tokens = tokens.collect::<Result<Vec<_>>>()?;
                let tokens: Vec<&str> = tokens.iter().map(AsRef::as_ref).collect();
                tokenizer.join(&tokens, bytes).map(|()| one(bytes))
            }
            CUT => {
                numbers.extend(tokenizer.cut(request.part(buffer, 0).bytes())?.iter().flatten());
                Ok(one(cast_slice(numbers)))
            }
            TOKEN_TO_ID => {
                let name = str::from_utf8(request.part(buffer, 0).bytes()).ok();
                Ok(json_reply(&name.and_then(|name| tokenizer.vocab.id(name)), bytes))
            }
            ID_TO_TOKEN => Ok(json_reply(
                &request.ids(buffer).first().and_then(|&id| tokenizer.vocab.name(id)),
                bytes,
            )),
            VOCAB => Ok(json_reply(
                &tokenizer.vocab.iter().map(|(id, name)| (name, id)).collect::<Vec<_>>(),
                bytes,
            )),
            other => fail!(Input, "there is no operation {other}"),
        }
    }
}

/// The request holds the options, then each text, or the two texts of each pair in turn.
fn make_rows<'a>(
    tokenizer: &mut Tokenizer,
    request: Request,
    buffer: &[u32],
    ids: &mut Ids,
    ends: &mut Vec<u32>,
    rows: &'a mut Rows,
) -> Result<Reply<'a>> {
    let shape = json::options(request.part(buffer, 0).bytes(), |options| {
        tokenizer.row_options.with_options(options)
    })?;
    if let Some(id) = shape.pad_id.filter(|&id| tokenizer.vocab.name(id).is_none()) {
        return unknown_id(id.min(i32::MAX as u32) as i32, tokenizer.vocab.size()).within("pad_id");
    }
    let how = Encoding { add_special: false, ..request.encoding() };
    let encoded = tokenizer.encode_many(request.parts(buffer).skip(1), how, ids, ends);
    let (template, mut start) = (&tokenizer.template, 0);
    let (sides, layout) =
        if request.has(PAIRS) { (2, &template.pair) } else { (1, &template.single) };
    rows.clear();
    for (index, ends) in ends.chunks_exact(sides).enumerate() {
        let (split, end) = (ends[0] as usize - start, ends[sides - 1] as usize);
        let source = request.row.saturating_sub(1) + index as u32;
        rows.add(source, &ids[start..end], (sides == 2).then_some(split), layout, &shape)
            .map_err(|error| request.name_row(index, error))?;
        start = end;
    }
    encoded.map_err(|error| request.name_row(ends.len() / sides, error))?;
    rows.pad(&shape);
    let Rows { ids, ends, mask, types, sources, header } = rows;
    Ok([cast_slice(ids), cast_slice(ends), mask, types, cast_slice(sources), cast_slice(header)])
}
