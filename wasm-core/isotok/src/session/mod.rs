//! Answers a host's requests.

mod chat;
mod decode;
pub mod messages;
mod options;
mod prepare;
pub mod protocol;
mod reply;
mod request;
mod rows;
mod status;
#[cfg(test)]
mod tests;
mod train;

use bytemuck::cast_slice;
use prepare::Preparation;
use protocol::*;
pub use reply::Reply;
pub use request::Request;

use crate::base::error::{Result, fail, quoted};
use crate::base::ids::Ids;
use crate::base::limits::Limits;
use crate::base::seed::Seed;
use crate::base::text::{SLACK, Text, well_formed};
use crate::definition::added::Allowed;
use crate::formats::saved::{self, Source};
use crate::formats::{Loader, new_tokens};
use crate::model::Alignment;
use crate::pipeline::Tokenizer;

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
    alignment: Alignment,
    rows: rows::Buffers,
    training: Option<train::Training>,
}

impl Session {
    /// The most memory that the instance may take, and what to say past that.
    pub fn memory_cap(&self) -> (u64, String) {
        let message = match self.training {
            Some(_) => crate::train::out_of_memory(&self.limits),
            None => self.limits.out_of_memory(),
        };
        (self.limits.memory, message)
    }

    /// For a host in the same process: copies `parts` into the buffer, and answers the request.
    pub fn send(&mut self, request: Request, parts: &[&[u8]]) -> Result<Reply<'_>> {
        let lengths: Vec<_> = parts.iter().map(|part| part.len() as u32).collect();
        let but_last: &[u8] = cast_slice(&lengths[..parts.len().saturating_sub(1)]);
        let len = parts.iter().map(|part| part.len()).sum::<usize>() + but_last.len();
        if size_of_val(&self.buffer[..]) < len + SLACK {
            self.reserve(len.try_into().unwrap_or(u32::MAX))?;
        }
        let mut rest: &mut [u8] = bytemuck::cast_slice_mut(&mut self.buffer);
        for part in parts.iter().chain([&but_last]) {
            rest.split_off_mut(..part.len()).expect("it was reserved").copy_from_slice(part);
        }
        self.call(Request { parts: parts.len() as u32, len: len as u32, ..request })
    }

    /// Answers a request whose data is in the buffer.
    pub fn call(&mut self, request: Request) -> Result<Reply<'_>> {
        match request.op {
            RESERVE => self.reserve(request.len),
            PREPARE => self.prepare(request),
            LOAD => self.load(request),
            SAVE => self.save(request),
            START_TRAINING => self.start_training(request),
            COUNT_PIECES | EXPORT_COUNTS | IMPORT_COUNTS | MERGE => self.train(request),
            _ => self.ask_tokenizer(request),
        }
    }

    fn reserve(&mut self, needed: u32) -> Result<Reply<'_>> {
        // Some room to spare keeps slowly growing requests from allocating each time.
        let len = needed.saturating_add(needed / 8).max(SMALLEST_BUFFER);
        if u64::from(len) > self.limits.memory.min(i32::MAX as u64 - 2 * SLACK as u64) {
            fail!(Limit, "{}", self.limits.out_of_memory());
        }
        self.buffer = Vec::new();
        self.buffer = vec![0; (len as usize + SLACK).div_ceil(4)];
        Ok(Reply::one(&cast_slice(&self.buffer)[..len as usize]))
    }

    fn prepare(&mut self, request: Request) -> Result<Reply<'_>> {
        let preparation = Preparation::read(request.part(&self.buffer, 0).bytes())?;
        (self.limits, self.seed) = (preparation.limits, preparation.seed);
        Ok(Reply::json(&preparation.answer()?, &mut self.bytes))
    }

    /// From the options and the files, as `LOAD` has them.
    fn source<'a>(&self, parts: &[&'a [u8]]) -> Result<(Source<'a>, Loader)> {
        let source = Source::new(parts[0], &parts[1..], &self.limits)?;
        let loader = Loader::new(source.load_options()?, self.limits, Seed(self.seed));
        Ok((source, loader))
    }

    fn save(&mut self, request: Request) -> Result<Reply<'_>> {
        let parts: Vec<_> = request.parts(&self.buffer).map(Text::bytes).collect();
        let (source, mut loader) = self.source(&parts)?;
        let files = saved::files(&source, &mut loader)?;
        let names: Vec<_> = files.iter().map(|file| file.0.clone()).collect();
        self.bytes = serde_json::json!(names).to_string().into_bytes();
        self.numbers = vec![self.bytes.len() as u32];
        for (_, content) in files {
            self.bytes.extend(content);
            self.numbers.push(self.bytes.len() as u32);
        }
        Ok(Reply::two(&self.bytes, cast_slice(&self.numbers)))
    }

    fn load(&mut self, request: Request) -> Result<Reply<'_>> {
        let parts: Vec<_> = request.parts(&self.buffer).map(Text::bytes).collect();
        let (source, mut loader) = self.source(&parts)?;
        let definition = loader.read(&source.contents())?;
        let Loader { options, seed, work, .. } = &mut loader;
        let tokenizer = Tokenizer::new(definition, !options.general_loop, seed, work)?;
        let tokenizer = self.tokenizer.insert(tokenizer);
        Ok(Reply::json(&tokenizer.describe(), &mut self.bytes))
    }

    fn ask_tokenizer(&mut self, request: Request) -> Result<Reply<'_>> {
        let Self {
            buffer,
            limits,
            tokenizer: Some(tokenizer),
            ids,
            numbers,
            bytes,
            held,
            alignment,
            rows,
            ..
        } = self
        else {
            fail!(Input, "no vocabulary is loaded")
        };
        ids.truncate(0);
        numbers.clear();
        bytes.clear();
        let listed = request.listed_markers(buffer).map(|list| marker_ids(tokenizer, list));
        let listed = listed.transpose()?;
        let how = request.encoding(Allowed(listed.as_deref()));
        match request.op {
            TOKENIZE => {
                Ok(Reply::json(&tokenizer.tokenize(request.part(buffer, 0), how, ids)?, bytes))
            }
            ENCODE | COUNT => {
                tokenizer
                    .encode_many(request.parts(buffer), how, ids, numbers)
                    .map_err(|error| request.name_row(numbers.len(), error))?;
                Ok(match request.op {
                    ENCODE => Reply::two(cast_slice(ids), cast_slice(numbers)),
                    _ => Reply::one(cast_slice(numbers)),
                })
            }
            NORMALIZE => {
                tokenizer.normalize(request.part(buffer, 0), bytes).map(|()| Reply::one(bytes))
            }
            OFFSETS => {
                alignment.clear();
                tokenizer.encode(request.part(buffer, 0), how, ids, Some(alignment))?;
                Ok(Reply::two(cast_slice(ids), cast_slice(&alignment.spans)))
            }
            ENCODE_CHAT => chat::answer(tokenizer, request, how, buffer, ids, bytes),
            ROWS => rows::answer(tokenizer, request, how, buffer, ids, rows),
            CHUNKS => rows::chunks(tokenizer, request, how, buffer, ids, numbers),
            DECODE => decode::one(tokenizer, request, buffer, bytes, held),
            DECODE_BATCH => decode::batch(tokenizer, request, buffer, bytes, numbers),
            JOIN => {
                let tokens = request.parts(buffer).map(|token| well_formed(token.bytes()));
                let tokens = tokens.collect::<Result<Vec<_>>>()?;
                let tokens: Vec<&str> = tokens.iter().map(AsRef::as_ref).collect();
                tokenizer.join(&tokens, bytes).map(|()| Reply::one(bytes))
            }
            SAFE_BOUNDARY => {
                numbers.extend(
                    tokenizer.safe_boundary(request.part(buffer, 0).bytes())?.iter().flatten(),
                );
                Ok(Reply::one(cast_slice(numbers)))
            }
            TOKEN_TO_ID => {
                let name = str::from_utf8(request.part(buffer, 0).bytes()).ok();
                Ok(Reply::json(&name.and_then(|name| tokenizer.vocab.id(name)), bytes))
            }
            ID_TO_TOKEN => Ok(Reply::json(
                &request.ids(buffer).first().and_then(|&id| tokenizer.vocab.name(id)),
                bytes,
            )),
            DETAILS => Ok(Reply::json(&tokenizer.details(), bytes)),
            VOCAB => Ok(Reply::json(
                &tokenizer.vocab.iter().map(|(id, name)| (name, id)).collect::<Vec<_>>(),
                bytes,
            )),
            TOKEN_BYTES => {
                for &id in request.ids(buffer) {
                    bytes.extend(tokenizer.token_bytes(id)?);
                    limits.check_text(bytes.len())?;
                    numbers.push(bytes.len() as u32);
                }
                Ok(Reply::two(bytes, cast_slice(numbers)))
            }
            CHECK_NEW_TOKENS => {
                let list = String::from_utf8_lossy(request.part(buffer, 0).bytes());
                let mut tokens = new_tokens::read(&list, limits)?;
                for new in &mut tokens {
                    new.has_own_id = tokenizer.needs_own_id(&new.token)?;
                }
                *bytes = new_tokens::write(&tokens).into_bytes();
                Ok(Reply::one(bytes))
            }
            other => fail!(Input, "there is no operation {other}"),
        }
    }
}

/// The ids of a JSON list of markers, in order.
fn marker_ids(tokenizer: &Tokenizer, list: Text) -> Result<Vec<u32>> {
    let Ok(names) = serde_json::from_slice::<Vec<String>>(list.bytes()) else {
        fail!(Input, "parse_special: a marker cannot hold a surrogate")
    };
    let mut ids = Vec::new();
    for name in names {
        let Some(id) = tokenizer.added_id(&name) else {
            fail!(Input, "parse_special: {} is not among the special_tokens", quoted(&name))
        };
        ids.push(id);
    }
    ids.sort_unstable();
    Ok(ids)
}
