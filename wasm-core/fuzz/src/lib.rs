//! A host for the fuzz targets. Any error is a fine answer; a panic, a hang or a swelling is not.
//!
//! An input is a byte that picks the options, a text, and then files, each after `SEPARATOR`.

use isotok::protocol::*;
use isotok::{Request, Session};
use serde_json::{Value, json};

const SEPARATOR: &[u8] = b"\n=====\n";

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
        self.ask_for_two(op, flags, parts).map(|[first, _]| first)
    }

    fn ask_for_two(&mut self, op: u32, flags: u32, parts: &[&[u8]]) -> Option<[Vec<u8>; 2]> {
        let reply = self.0.send(Request { op, flags, ..Request::default() }, parts).ok()?;
        let mut parts = reply.parts().map(Vec::from);
        Some([parts.next()?, parts.next()?])
    }

    /// Our own ids decode, unless a file's decoder makes that too costly.
    fn expect_answer(&mut self, op: u32, parts: &[&[u8]]) {
        if let Err(error) = self.0.send(Request { op, ..Request::default() }, parts) {
            assert!(error.to_string().contains("raise the limit"), "{error}");
        }
    }

    /// Cleans, encodes and decodes a text, with each flag on and off.
    pub fn exercise(&mut self, text: &[u8]) {
        if let Some(cleaned) = self.ask(NORMALIZE, 0, &[text]) {
            str::from_utf8(&cleaned).expect("cleaned text is UTF-8");
        }
        for flags in [0, ADD_SPECIAL, PARSE_SPECIAL, ADD_SPECIAL | PARSE_SPECIAL] {
            let Some(ids) = self.ask(ENCODE, flags, &[text]) else { continue };
            if let Some(again) = self.ask(ENCODE, flags, &[text]) {
                assert_eq!(ids, again, "the cache changes no id");
            }
            self.check_offsets(text, flags, &ids);
            self.expect_answer(DECODE, &[&ids, b"replace"]);
            self.check_decoding(&ids, if flags & ADD_SPECIAL == 0 { 0 } else { SKIP_SPECIAL });
            self.expect_answer(TOKEN_BYTES, &[&ids]);
        }
        self.check_safe_boundary(text);
        self.check_batch(text);
        // Ids in an order that no text gives.
        let ids: Vec<u8> = text.iter().flat_map(|byte| [byte % 32, 0, 0, 0]).collect();
        self.check_decoding(&ids, 0);
        let (first, second) = text.split_at(text.len() / 2);
        let truncated =
            json!({ "max_length": 16, "truncation": true, "padding": true, "pad_id": 0 });
        let windows = json!({ "max_length": 16, "truncation": true, "windows": true });
        self.ask(ROWS, PAIRS, &[truncated.to_string().as_bytes(), first, second]);
        self.ask(ROWS, 0, &[windows.to_string().as_bytes(), first, second]);
        let aligned = json!({ "max_length": 16, "windows": true, "offsets": true, "pad_id": 0 });
        self.ask(ROWS, PAIRS, &[aligned.to_string().as_bytes(), first, second]);
        self.check_chunks(text);
        self.check_truncation(text);
    }

    fn check_truncation(&mut self, text: &[u8]) -> Option<()> {
        let chars: Vec<_> = str::from_utf8(text).ok()?.chars().collect();
        for side in ["left", "right"] {
            let options = json!({ "max_length": 24, "side": side }).to_string();
            let reply = self.ask(TRUNCATE, 0, &[options.as_bytes(), text])?;
            let len = u32::from_le_bytes(*reply.first_chunk()?) as usize;
            let kept = if side == "left" { &chars[chars.len() - len..] } else { &chars[..len] };
            let ids = self.ask(ENCODE, ADD_SPECIAL, &[String::from_iter(kept).as_bytes()])?;
            assert!(ids.len() <= 4 * 24, "a truncated text fits");
        }
        Some(())
    }

    fn check_chunks(&mut self, text: &[u8]) -> Option<()> {
        let spans = self.ask(CHUNKS, 0, &[br#"{"max_length": 12, "overlap": 3}"#, text])?;
        let chars: Vec<_> = str::from_utf8(text).ok()?.chars().collect();
        for span in spans.as_chunks().0.chunks(2) {
            let [start, end] = [span[0], span[1]].map(|edge| u32::from_le_bytes(edge) as usize);
            let chunk = String::from_iter(&chars[start..end]);
            let ids = self.ask(ENCODE, ADD_SPECIAL, &[chunk.as_bytes()])?;
            assert!(ids.len() <= 4 * 12, "a chunk fits");
        }
        Some(())
    }

    /// Saves the tokenizer that `source` loaded, and loads the folder's files.
    fn check_saving(&mut self, source: &[&[u8]], text: &[u8]) -> Option<()> {
        let [items, ends] = self.ask_for_two(SAVE, 0, source)?;
        let ends = ends.as_chunks().0.iter().map(|&end| u32::from_le_bytes(end) as usize);
        let edges: Vec<_> = [0].into_iter().chain(ends).collect();
        let items: Vec<_> = edges.windows(2).map(|edges| &items[edges[0]..edges[1]]).collect();
        let names: Value = serde_json::from_slice(items[0]).expect("the names are JSON");
        let mut again = Self::load(&json!({ "names": names }), &items[1..])?;
        let ids = again.ask(ENCODE, ADD_SPECIAL, &[text])?;
        assert_eq!(ids, self.ask(ENCODE, ADD_SPECIAL, &[text])?, "saving changes no id");
        Some(())
    }

    fn check_packing(&mut self, source: &[&[u8]], text: &[u8]) -> Option<()> {
        let packed = self.ask(PACK, 0, source)?;
        let again = Self::load(&json!({ "names": ["packed"] }), &[&packed]);
        let ids = again.expect("a packed file loads").ask(ENCODE, ADD_SPECIAL, &[text])?;
        assert_eq!(ids, self.ask(ENCODE, ADD_SPECIAL, &[text])?, "packing changes no id");
        Some(())
    }

    fn check_safe_boundary(&mut self, text: &[u8]) -> Option<()> {
        let places = self.ask(SAFE_BOUNDARY, 0, &[text])?;
        let [end, start] = places.as_chunks().0.first_chunk()?.map(u32::from_le_bytes);
        let parts = self.ask(ENCODE, 0, &[&text[..end as usize], &text[start as usize..]])?;
        assert_eq!(parts, self.ask(ENCODE, 0, &[text])?, "splitting there changes no id");
        Some(())
    }

    fn check_batch(&mut self, text: &[u8]) -> Option<()> {
        let lines: Vec<_> = text.splitn(4, |&byte| byte == b'\n').chain([text]).collect();
        let alone: Option<Vec<_>> = lines.iter().map(|line| self.ask(ENCODE, 0, &[line])).collect();
        assert_eq!(alone?.concat(), self.ask(ENCODE, 0, &lines)?, "a batch changes no id");
        Some(())
    }

    fn check_offsets(&mut self, text: &[u8], flags: u32, ids: &[u8]) {
        let Some([same, spans]) = self.ask_for_two(OFFSETS, flags, &[text]) else { return };
        assert_eq!(ids, same, "offsets change no id");
        assert_eq!(spans.len(), 2 * ids.len(), "each id has a span");
        for span in spans.as_chunks().0.chunks(2) {
            let [start, end] = [span[0], span[1]].map(u32::from_le_bytes);
            assert!(start <= end && end as usize <= text.len(), "a span lies in the text");
        }
    }

    /// Decodes the first ids at once and as a stream.
    fn check_decoding(&mut self, ids: &[u8], flags: u32) -> Option<()> {
        let ids = &ids[..ids.len().min(4 * 80)];
        let whole = self.ask(DECODE, flags, &[ids, b"replace"])?;
        let (mut streamed, [_, mut state]) =
            (Vec::new(), self.ask_for_two(START_STREAM, flags, &[b"", b"replace"])?);
        for id in ids.chunks(4) {
            let [text, next] = self.ask_for_two(STREAM, MORE, &[id, &state])?;
            streamed.push(String::from_utf8(text).expect("a stream's pieces are UTF-8"));
            state = next;
        }
        let last = self.ask(STREAM, 0, &[b"", &state])?;
        assert_eq!([streamed.concat().as_bytes(), &last].concat(), whole, "a stream adds up");
        String::from_utf8(whole).expect("decoded text is UTF-8");
        Some(())
    }
}

/// The text, and then each file.
pub fn sections(mut data: &[u8]) -> Vec<&[u8]> {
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
        let options = options.to_string();
        let source = [&[options.as_bytes()], files].concat();
        host.check_saving(&source, sections[0]);
        host.check_packing(&source, sections[0]);
    }
}
