//! The requests of an instance that trains a vocabulary.

use serde_json::{Map, Value, json};

use isotok_shared::protocol::*;

use super::{Call, Reply, Request, Session};
use crate::base::error::{Result, fail};
use crate::base::json;
use crate::base::seed::Seed;
use crate::base::text::Text;
use crate::formats::new_tokens::BAD_NEW_TOKEN;
use crate::train::{Counter, Merger, Options, files};

pub struct Training {
    options: Options,
    counter: Counter,
    merger: Option<Merger>,
    seed: Seed,
}

fn by_name(files: [(&str, String); 2]) -> Value {
    let mut object = Map::new();
    for (name, text) in files {
        object.insert(name.into(), text.into());
    }
    object.into()
}

impl Session {
    pub(super) fn start_training(&mut self, request: Request) -> Result<Reply<'_>> {
        let call = Call { request, buffer: &self.buffer };
        let markers = call.parts().skip(1).map(new_token);
        let (markers, mut seed) = (markers.collect::<Result<Vec<_>>>()?, Seed(self.seed));
        let options = json::options(call.part(0).bytes(), |fields| {
            json::check_types(fields, TRAIN_OPTIONS)?;
            Options::read(fields, &markers, self.limits, &mut seed)
        })?;
        let files = files(&options, &options.alphabet, &[]);
        let parts = [br#"{"names": ["tokenizer.json"]}"#, files[0].1.as_bytes()];
        // Through its file, so that it splits exactly as the trained one will.
        let mut loading = Session { limits: self.limits, seed: self.seed, ..Session::default() };
        loading.send(Request { op: LOAD, ..Request::default() }, &parts)?;
        let untrained = loading.tokenizer.expect("it was loaded");
        let counter = Counter::new(untrained, &options.pattern, &mut seed)?;
        self.training = Some(Training { options, counter, merger: None, seed });
        Ok(Reply::json(&by_name(files), &mut self.out.bytes))
    }

    pub(super) fn train(&mut self, request: Request) -> Result<Reply<'_>> {
        let Self { buffer, out, training: Some(training), .. } = self else {
            fail!(Input, "no training has started")
        };
        let Training { options, counter, merger, seed } = training;
        let (call, bytes) = (Call { request, buffer }, &mut out.bytes);
        bytes.clear();
        match request.op {
            COUNT_PIECES if request.has(MORE) => {
                counter.count_part(call.part(0).bytes())?;
            }
            COUNT_PIECES => counter.count(&Vec::from_iter(call.parts()))?,
            EXPORT_COUNTS => counter.counts.export_some(bytes),
            IMPORT_COUNTS => counter.import(call.part(0))?,
            _ => {
                let merger = match merger {
                    Some(merger) => merger,
                    None => merger.insert(Merger::new(options, &mut counter.counts, seed)?),
                };
                let is_done = merger.step(&mut counter.counts)?;
                let mut answer = json!({ "size": merger.vocab.size(), "pieces": merger.pieces });
                if is_done {
                    answer["warnings"] = merger.warnings(options).into();
                    answer["files"] = by_name(files(options, &merger.vocab, &merger.merges));
                }
                return Ok(Reply::json(&answer, bytes));
            }
        }
        Ok(Reply::one(bytes))
    }
}

fn new_token(token: Text<'_>) -> Result<&str> {
    match str::from_utf8(token.bytes()) {
        Ok(name) if !name.is_empty() => Ok(name),
        _ => fail!(Input, "{BAD_NEW_TOKEN}"),
    }
}
