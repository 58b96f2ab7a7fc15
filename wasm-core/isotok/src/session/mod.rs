//! Answers a host's requests.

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

use crate::base::error::{Result, fail};
use crate::base::limits::Limits;
use crate::base::seed::Seed;
use crate::base::text::{SLACK, Text};
use crate::formats::saved::{self, Source};
use crate::formats::{Loader, new_tokens};
use crate::pipeline::Tokenizer;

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
            LOAD => self.load(request),
            SAVE => self.save(request),
            START_TRAINING => self.start_training(request),
            COUNT_PIECES | EXPORT_COUNTS | IMPORT_COUNTS | MERGE => self.train(request),
            CHECK_NEW_TOKENS => self.check_new_tokens(request),
            _ => match &mut self.tokenizer {
                Some(tokenizer) => {
                    self.out.answer(tokenizer, Call { request, buffer: &self.buffer })
                }
                None => fail!(Input, "no vocabulary is loaded"),
            },
        }
    }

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

    fn prepare(&mut self, request: Request) -> Result<Reply<'_>> {
        let preparation =
            Preparation::read(Call { request, buffer: &self.buffer }.part(0).bytes())?;
        (self.limits, self.seed) = (preparation.limits, preparation.seed);
        Ok(Reply::json(&preparation.answer()?, &mut self.out.bytes))
    }

    /// From the options and the files, as `LOAD` has them.
    fn source<'a>(&self, parts: &[&'a [u8]]) -> Result<(Source<'a>, Loader)> {
        let source = Source::new(parts[0], &parts[1..], &self.limits)?;
        let loader = Loader::new(source.load_options()?, self.limits, Seed(self.seed));
        Ok((source, loader))
    }

    fn save(&mut self, request: Request) -> Result<Reply<'_>> {
        let parts: Vec<_> =
            Call { request, buffer: &self.buffer }.parts().map(Text::bytes).collect();
        let (source, mut loader) = self.source(&parts)?;
        let files = saved::files(&source, &mut loader)?;
        let names: Vec<_> = files.iter().map(|file| file.0.clone()).collect();
        self.out.bytes = serde_json::json!(names).to_string().into_bytes();
        self.out.numbers = vec![self.out.bytes.len() as u32];
        for (_, content) in files {
            self.out.bytes.extend(content);
            self.out.numbers.push(self.out.bytes.len() as u32);
        }
        Ok(Reply::two(&self.out.bytes, cast_slice(&self.out.numbers)))
    }

    fn load(&mut self, request: Request) -> Result<Reply<'_>> {
        let parts: Vec<_> =
            Call { request, buffer: &self.buffer }.parts().map(Text::bytes).collect();
        let (source, mut loader) = self.source(&parts)?;
        let definition = loader.read(&source.contents())?;
        let Loader { options, seed, work, .. } = &mut loader;
        let tokenizer = Tokenizer::new(definition, !options.general_loop, seed, work)?;
        let tokenizer = self.tokenizer.insert(tokenizer);
        Ok(Reply::json(&tokenizer.describe(), &mut self.out.bytes))
    }

    fn check_new_tokens(&mut self, request: Request) -> Result<Reply<'_>> {
        let Some(tokenizer) = &self.tokenizer else { fail!(Input, "no vocabulary is loaded") };
        let list = String::from_utf8_lossy(Call { request, buffer: &self.buffer }.part(0).bytes());
        let mut tokens = new_tokens::read(&list, &self.limits)?;
        for new in &mut tokens {
            new.has_own_id = tokenizer.needs_own_id(&new.token)?;
        }
        self.out.bytes = new_tokens::write(&tokens).into_bytes();
        Ok(Reply::one(&self.out.bytes))
    }
}
