//! The requests that hosts send and the replies that they read. `docs/architecture.md` lists them.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::decode::to_text;
use crate::error::{Error, Result, Within, fail, printable};
use crate::formats::{self, KNOWN_NAMES, Loader};
use crate::ids::Ids;
use crate::json;
use crate::limits::Limits;
use crate::seed::Seed;
use crate::text::{SLACK, Text};
use crate::tokenizer::{Encoding, Tokenizer};

const RESERVE: u32 = 0;
const PREPARE: u32 = 1;
const LOAD: u32 = 2;
const ENCODE: u32 = 3;
const COUNT: u32 = 4;
const TOKENIZE: u32 = 5;
const NORMALIZE: u32 = 6;
const DECODE: u32 = 7;
const TOKEN_TO_ID: u32 = 8;
const ID_TO_TOKEN: u32 = 9;
const VOCAB: u32 = 10;

const ADD_SPECIAL: u32 = 1;
const PARSE_SPECIAL: u32 = 2;
const SKIP_SPECIAL: u32 = 4;

/// One call. Its data is in the buffer: `parts` byte strings, then the length of each but the last.
#[derive(Clone, Copy, Default)]
pub struct Request {
    /// What to do.
    pub op: u32,
    /// Options that are on or off.
    pub flags: u32,
    /// One more than the first text's row in the user's batch, for errors; 0 outside a batch.
    pub row: u32,
    /// The number of byte strings.
    pub parts: u32,
    /// The bytes in use, with the lengths.
    pub len: u32,
}

/// Up to four byte strings, valid until the next call.
pub type Reply<'a> = [&'a [u8]; 4];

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

impl Request {
    fn encoding(self) -> Encoding {
        Encoding {
            add_special: self.flags & ADD_SPECIAL != 0,
            parse_special: self.flags & PARSE_SPECIAL != 0,
        }
    }

    fn parts(self, buffer: &[u32]) -> impl Iterator<Item = Text<'_>> {
        let bytes: &[u8] = bytemuck::cast_slice(buffer);
        let data_len = self.len as usize - 4 * self.parts.saturating_sub(1) as usize;
        let mut lengths = bytes[data_len..self.len as usize].as_chunks().0.iter();
        let mut at = 0;
        (0..self.parts).map(move |_| {
            let len = lengths.next().map_or(data_len - at, |&len| u32::from_le_bytes(len) as usize);
            at += len;
            Text::new(&bytes[at - len..], len)
        })
    }

    fn part(self, buffer: &[u32], index: usize) -> Text<'_> {
        self.parts(buffer).nth(index).unwrap_or(Text::from(""))
    }

    /// The first part, as ids.
    fn ids(self, buffer: &[u32]) -> &[u32] {
        &buffer[..self.part(buffer, 0).len() / 4]
    }

    fn name_row(self, index: usize, error: Error) -> Error {
        if self.row == 0 {
            error
        } else {
            error.at(format!("row {}", self.row as usize - 1 + index))
        }
    }
}

fn options<T: DeserializeOwned>(part: Text) -> Result<T> {
    serde_json::from_slice(part.bytes())
        .map_err(|error| Error::Input(printable(&error.to_string(), 300)))
}

fn one(part: &[u8]) -> Reply<'_> {
    [part, &[], &[], &[]]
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
        let Self { buffer, tokenizer: Some(tokenizer), ids, numbers, bytes, .. } = self else {
            fail!(Input, "no vocabulary is loaded")
        };
        ids.truncate(0);
        numbers.clear();
        match request.op {
            ENCODE | COUNT | TOKENIZE => {
                for (index, text) in request.parts(buffer).enumerate() {
                    tokenizer
                        .encode(text, request.encoding(), ids)
                        .map_err(|error| request.name_row(index, error))?;
                    numbers.push(ids.len() as u32);
                }
                Ok(match request.op {
                    ENCODE => [bytemuck::cast_slice(ids), bytemuck::cast_slice(numbers), &[], &[]],
                    COUNT => one(bytemuck::cast_slice(numbers)),
                    _ => json_reply(
                        &ids.iter().map(|&id| tokenizer.vocab.name(id)).collect::<Vec<_>>(),
                        bytes,
                    ),
                })
            }
            NORMALIZE => tokenizer.normalize(request.part(buffer, 0), bytes).map(|()| one(bytes)),
            DECODE => {
                tokenizer.decode(request.ids(buffer), request.flags & SKIP_SPECIAL != 0, bytes)?;
                if request.parts > 1 {
                    to_text(bytes, &String::from_utf8_lossy(request.part(buffer, 1).bytes()))?;
                }
                Ok(one(bytes))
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
