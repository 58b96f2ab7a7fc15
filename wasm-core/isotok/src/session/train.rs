//! The requests of an instance that trains a vocabulary.

use serde_json::{Value, json};

use isotok_shared::protocol::*;

use super::{Call, Reply, Request, Session};
use crate::base::error::{Result, fail};
use crate::base::json;
use crate::base::seed::Seed;
use crate::base::text::Text;
use crate::definition::vocab::Vocab;
use crate::load::new_tokens::BAD_NEW_TOKEN;
use crate::save;
use crate::train::{Counter, TrainOptions, Trainer, definition};

pub struct Training {
    options: TrainOptions,
    counter: Counter,
    trainer: Option<Trainer>,
    seed: Seed,
}

/// The text of each file, by its name.
fn files(options: &TrainOptions, vocab: &Vocab, merges: &[[u32; 2]]) -> Result<Value> {
    Ok(save::plain_files(&definition(options, vocab, merges))?.into_iter().collect())
}

impl Session {
    #[inline(never)]
    pub(super) fn start_training(&mut self, request: Request) -> Result<Reply<'_>> {
        let call = Call { request, buffer: &self.buffer };
        let markers = call.parts().skip(1).map(new_token);
        let (markers, mut seed) = (markers.collect::<Result<Vec<_>>>()?, Seed(self.seed));
        let options = json::options(call.part(0).bytes(), |fields| {
            json::check_types(fields, TRAIN_OPTIONS)?;
            TrainOptions::read(fields, &markers, self.limits, &mut seed)
        })?;
        let (counter, files) =
            (Counter::new(&options, &mut seed)?, files(&options, &options.alphabet, &[])?);
        self.training = Some(Training { options, counter, trainer: None, seed });
        Ok(Reply::json(&files, &mut self.out.bytes))
    }

    #[inline(never)]
    pub(super) fn train(&mut self, request: Request) -> Result<Reply<'_>> {
        let Self { buffer, out, training: Some(training), .. } = self else {
            fail!(Input, "no training has started")
        };
        let Training { options, counter, trainer, seed } = training;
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
                let trainer = match trainer {
                    Some(trainer) => trainer,
                    None => trainer.insert(Trainer::new(options, &mut counter.counts, seed)?),
                };
                let is_done = trainer.advance(&mut counter.counts)?;
                let mut answer = json!({ "size": trainer.vocab.size(), "pieces": trainer.pieces });
                if is_done {
                    answer["warnings"] = trainer.warnings(options).into();
                    answer["files"] = files(options, &trainer.vocab, &trainer.merges)?;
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
