//! Answers a host's requests.
//!
//! A JavaScript engine compiles a function anew once it has run often, in a time that grows with its
//! size. So the functions that every request passes stay small, and the others are never inlined.

mod chats;
mod prepare;
mod reply;
mod request;
#[cfg(test)]
mod tests;
mod tokenizer;
mod train;

use bytemuck::cast_slice;
use isotok_shared::protocol::*;
use isotok_shared::{Answers, Request};
use prepare::Preparation;
pub use reply::Reply;
use request::Call;

use crate::base::error::{Error, Result, error, fail};
use crate::base::limits::Limits;
use crate::base::seed::Seed;
use crate::base::text::{SLACK, Text};
use crate::formats::Budget;
use crate::load::{self, Loaded, Source, new_tokens};
use crate::pipeline::Tokenizer;
use crate::save;

/// One tokenizer, or one vocabulary in training.
#[derive(Default)]
pub struct Session {
    /// Holds each request. It has words, so that ids can be read in place.
    buffer: Vec<u32>,
    limits: Limits,
    seed: u64,
    tokenizer: Option<Tokenizer>,
    training: Option<train::Training>,
    out: tokenizer::Buffers,
}

impl Answers for Session {
    fn answer(&mut self, request: Request) -> Result<impl Iterator<Item = &[u8]>> {
        self.call(request).map(Reply::parts)
    }

    fn memory_cap(&self) -> (u64, String) {
        let message = match self.training {
            Some(_) => crate::train::out_of_memory(&self.limits),
            None => self.limits.out_of_memory(),
        };
        (self.limits.memory, message)
    }
}

impl Session {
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
    fn call(&mut self, request: Request) -> Result<Reply<'_>> {
        match request.op {
            RESERVE => self.reserve(request.len),
            PREPARE => self.prepare(request),
            MEASURE => self.measure(request),
            LOAD => self.load(request),
            SAVE => self.save(request),
            PACK => self.pack(request),
            START_TRAINING => self.start_training(request),
            COUNT_PIECES | EXPORT_COUNTS | IMPORT_COUNTS | MERGE => self.train(request),
            ADD_TOKENS => self.add_tokens(request),
            _ => {
                let tokenizer = self.tokenizer.as_mut().ok_or_else(not_loaded)?;
                self.out.answer(tokenizer, Call { request, buffer: &self.buffer })
            }
        }
    }

    #[inline(never)]
    fn reserve(&mut self, needed: u32) -> Result<Reply<'_>> {
        // Some room to spare keeps slowly growing requests from allocating each time.
        let len = needed.saturating_add(needed / 8).max(SMALLEST_BUFFER);
        if u64::from(len) > self.limits.memory.min(i32::MAX as u64 - 2 * SLACK as u64) {
            fail!(Limit + RaiseLimit, "{}", self.limits.out_of_memory());
        }
        self.buffer = Vec::new();
        self.buffer = vec![0; (len as usize + SLACK).div_ceil(4)];
        Ok(Reply::one(&cast_slice(&self.buffer)[..len as usize]))
    }

    #[inline(never)]
    fn prepare(&mut self, request: Request) -> Result<Reply<'_>> {
        let json = Call { request, buffer: &self.buffer }.part(0).bytes();
        let preparation = Preparation::read(json)?;
        (self.limits, self.seed) = (preparation.limits, preparation.seed);
        Ok(Reply::json(&preparation.answer(json)?, &mut self.out.bytes))
    }

    fn parts(&self, request: Request) -> Vec<&[u8]> {
        Call { request, buffer: &self.buffer }.parts().map(Text::bytes).collect()
    }

    #[inline(never)]
    fn measure(&mut self, request: Request) -> Result<Reply<'_>> {
        let call = Call { request, buffer: &self.buffer };
        let (name, size): (String, u64) = prepare::parse(call.part(0).bytes())?;
        let wanted = load::start::wanted(&name, size, call.part(1).bytes(), &self.limits)?;
        Ok(Reply::json(&wanted, &mut self.out.bytes))
    }

    #[inline(never)]
    fn load(&mut self, request: Request) -> Result<Reply<'_>> {
        let (parts, mut budget) = (self.parts(request), Budget::new(self.limits, Seed(self.seed)));
        let source = Source::new(parts[0], &parts[1..], &self.limits)?;
        let Loaded { definition, is_tuned, guesses } = load::load(source, &mut budget)?;
        let tokenizer = Tokenizer::new(definition, is_tuned, &mut budget.seed, &mut budget.work)?;
        let mut description = self.tokenizer.insert(tokenizer).describe();
        description["guesses"] = serde_json::json!(guesses);
        Ok(Reply::json(&description, &mut self.out.bytes))
    }

    #[inline(never)]
    fn add_tokens(&mut self, request: Request) -> Result<Reply<'_>> {
        let list = String::from_utf8_lossy(Call { request, buffer: &self.buffer }.part(0).bytes());
        let mut tokens = new_tokens::read(&list, &self.limits)?;
        let tokenizer = self.tokenizer.take().ok_or_else(not_loaded)?;
        let tokenizer = tokenizer.with_new_tokens(&mut tokens, &mut Seed(!self.seed))?;
        self.out.bytes = self.tokenizer.insert(tokenizer).describe().to_string().into_bytes();
        self.out.second = new_tokens::write(&tokens).into_bytes();
        Ok(Reply::two(&self.out.bytes, &self.out.second))
    }

    #[inline(never)]
    fn pack(&mut self, request: Request) -> Result<Reply<'_>> {
        let tokenizer = self.tokenizer.as_ref().ok_or_else(not_loaded)?;
        let parts = self.parts(request);
        let source = Source::new(parts[0], &parts[1..], &self.limits)?;
        self.out.bytes = save::pack(&tokenizer.definition, &source, Seed(self.seed))?;
        Ok(Reply::one(&self.out.bytes))
    }

    #[inline(never)]
    fn save(&mut self, request: Request) -> Result<Reply<'_>> {
        let tokenizer = self.tokenizer.as_ref().ok_or_else(not_loaded)?;
        let parts = self.parts(request);
        let (own, existing) = parts.split_at(Source::part_count(&parts)?);
        let source = Source::new(own[0], &own[1..], &self.limits)?;
        let existing = match existing {
            [names, files @ ..] => Source::as_given(names, files, &self.limits)?,
            [] => Source::default(),
        };
        let files = save::folder(&tokenizer.definition, &source, &existing)?;
        let tokenizer::Buffers { bytes, numbers: ends, .. } = &mut self.out;
        *bytes = serde_json::Value::from_iter(files.keys().cloned()).to_string().into_bytes();
        *ends = vec![bytes.len() as u32];
        for (_, content) in files {
            bytes.extend(content);
            ends.push(bytes.len() as u32);
        }
        Ok(Reply::two(bytes, cast_slice(ends)))
    }
}

fn not_loaded() -> Error {
    error!(Input, "no vocabulary is loaded")
}
