//! A host for the fuzz targets. Any error is a fine answer; a panic, a hang or a swelling is not.
//!
//! An input is a byte that picks the options, a text, and then files, each after `SEPARATOR`.

use isotok::{Request, Session};
use serde_json::{Value, json};

const SEPARATOR: &[u8] = b"\n=====\n";

const RESERVE: u32 = 0;
const PREPARE: u32 = 1;
const LOAD: u32 = 2;
const ENCODE: u32 = 3;
const NORMALIZE: u32 = 6;
const DECODE: u32 = 7;
const VOCAB: u32 = 10;

/// A loaded tokenizer.
pub struct Host(Session);

impl Host {
    pub fn load(options: &Value, files: &[&[u8]]) -> Option<Self> {
        // Small limits keep each run short, and let the fuzzer reach them.
        let limits = json!({ "file_size": 1 << 20, "entries": 2000, "token_length": 200 });
        let preparation = json!({ "limits": limits, "seed": 1 }).to_string();
        let mut host = Self(Session::default());
        host.ask(PREPARE, 0, &[preparation.as_bytes()]).expect("the limits are valid");
        host.ask(LOAD, 0, &[&[options.to_string().as_bytes()], files].concat())?;
        Some(host)
    }

    /// The first part of the reply.
    fn ask(&mut self, op: u32, flags: u32, parts: &[&[u8]]) -> Option<Vec<u8>> {
        let mut data = parts.concat();
        for part in &parts[..parts.len() - 1] {
            data.extend((part.len() as u32).to_le_bytes());
        }
        let len = data.len() as u32;
        self.0.call(Request { op: RESERVE, len, ..Request::default() }).ok()?;
        self.0.buffer()[..data.len()].copy_from_slice(&data);
        let request = Request { op, flags, row: 0, parts: parts.len() as u32, len };
        self.0.call(request).ok().map(|reply| reply[0].to_vec())
    }

    /// Cleans, encodes and decodes a text, with each flag on and off.
    pub fn exercise(&mut self, text: &[u8]) {
        if let Some(cleaned) = self.ask(NORMALIZE, 0, &[text]) {
            str::from_utf8(&cleaned).expect("cleaned text is UTF-8");
        }
        for flags in 0..4 {
            let Some(ids) = self.ask(ENCODE, flags, &[text]) else { continue };
            if let Some(again) = self.ask(ENCODE, flags, &[text]) {
                assert_eq!(ids, again, "the cache changes no id");
            }
            let skip_special = 4 * (flags & 1);
            let decoded = self.ask(DECODE, skip_special, &[&ids, b"replace"]);
            String::from_utf8(decoded.expect("our own ids decode")).expect("decoded text is UTF-8");
        }
    }
}

fn sections(mut data: &[u8]) -> Vec<&[u8]> {
    let mut sections = Vec::new();
    while let Some(at) = data.windows(SEPARATOR.len()).position(|window| window == SEPARATOR) {
        sections.push(&data[..at]);
        data = &data[at + SEPARATOR.len()..];
    }
    sections.push(data);
    sections
}

/// Loads an input's files under `names` with one of `choices` as options, and tries its text.
pub fn load_and_exercise(input: &[u8], names: &[&str], choices: &[Value]) {
    let Some((&choice, rest)) = input.split_first() else { return };
    let sections = sections(rest);
    let files = &sections[1..sections.len().min(1 + names.len())];
    let mut options = choices[usize::from(choice) % choices.len()].clone();
    options["names"] = json!(names[..files.len()]);
    if let Some(mut host) = Host::load(&options, files) {
        host.exercise(sections[0]);
        host.ask(VOCAB, 0, &[b""]).expect("the vocabulary can be listed");
    }
}
