//! Unpacks a file and tells what it is from its content.

use std::borrow::Cow;
use std::fmt;
use std::io::Read;

use crate::base::error::{Result, fail, quoted};
use crate::base::json;
use crate::base::limits::Limits;

pub struct File<'a> {
    pub name: String,
    pub bytes: Cow<'a, [u8]>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum FileKind {
    SentencePiece,
    Merges,
    Tiktoken,
    TokenizerJson,
    Vocab,
    WordList,
    Gguf,
    Tekken,
    Packed,
    /// No file: ByT5's tokens are the bytes.
    Bytes,
}

impl FileKind {
    /// Whether the file holds all of a tokenizer, to which no class of transformers adds a rule.
    pub fn is_complete(self) -> bool {
        matches!(self, Self::Gguf | Self::Tekken | Self::Packed)
    }
}

impl fmt::Display for FileKind {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::SentencePiece => "a SentencePiece model",
            Self::Merges => "a list of merges",
            Self::Tiktoken => "a .tiktoken file",
            Self::TokenizerJson => "a tokenizer.json",
            Self::Vocab => "a vocabulary JSON",
            Self::WordList => "a vocab.txt",
            Self::Gguf => "a GGUF file",
            Self::Tekken => "a tekken.json",
            Self::Packed => "a packed file",
            Self::Bytes => "ByT5's",
        })
    }
}

const LFS: &str = "a Git LFS pointer, not the file itself; run git lfs pull, or download it again";
const HTML: &str = "an HTML page, not a vocabulary; did the download fail, or need a login?";
const ARCHIVE: &str = "an archive; unpack it first, since only gzip is read";

/// The wrong files that people end up with, and how each may begin, in lower case.
const MISTAKES: [(&str, &[&[u8]]); 5] = [
    (LFS, &[b"version https://git-lfs"]),
    (HTML, &[b"<!doctype", b"<!--", b"<html", b"<head", b"<body", b"<?xml"]),
    ("UTF-16; save it as UTF-8", &[b"\xff\xfe", b"\xfe\xff"]),
    (ARCHIVE, &[b"pk\x03\x04", b"\xfd7zxz", b"\x28\xb5\x2f\xfd"]),
    ("gzipped twice; unpack it once", &[b"\x1f\x8b"]),
];

pub const JSON_START: &[u8] = br#"{"version":"1.0","truncation":"#;

fn without_bom(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)
}

/// A gzip file is a row of members, and even an empty one costs a new decoder. bgzip cuts 1 GiB
/// into fewer than this.
const MOST_GZIP_MEMBERS: usize = 20_000;

/// A stream that unpacks to more is measured before it is kept, so a zip bomb costs no memory.
const SMALL_FILE: u64 = 8 << 20;

fn gunzip(zipped: &[u8], limits: &Limits) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if inflate(zipped, SMALL_FILE, &mut |more| bytes.extend(more))? > SMALL_FILE {
        let size = inflate(zipped, limits.file_size, &mut |_| {})?;
        limits.check_file(size)?;
        bytes = Vec::with_capacity(size as usize);
        inflate(zipped, size, &mut |more| bytes.extend(more))?;
    }
    limits.check_file(bytes.len() as u64).map(|()| bytes)
}

/// Unpacks for `take`, and returns the size. It stops one byte past `most`, to show an excess.
fn inflate(mut zipped: &[u8], most: u64, take: &mut dyn FnMut(&[u8])) -> Result<u64> {
    // The decoder's fast loop stops short of a buffer's end, so a large buffer is quicker.
    let (mut size, mut buffer) = (0, vec![0; most.min(1 << 18) as usize + 1]);
    for _ in 0..MOST_GZIP_MEMBERS {
        let mut member = flate2::bufread::GzDecoder::new(&mut zipped).take(most + 1 - size);
        loop {
            match member.read(&mut buffer) {
                Ok(0) => break,
                Ok(len) => {
                    take(&buffer[..len]);
                    size += len as u64;
                }
                Err(_) => fail!(
                    Vocabulary,
                    "the gzip stream is damaged or cut short; download the file again"
                ),
            }
        }
        if zipped.is_empty() || size > most {
            return Ok(size);
        }
    }
    fail!(Limit, "the gzip stream has more than {MOST_GZIP_MEMBERS} members; unpack it first")
}

pub fn is_gzip(bytes: &[u8]) -> bool {
    bytes.starts_with(b"\x1f\x8b")
}

/// Whether a file starts with `magic`, as it is or unzipped.
pub fn has_magic(bytes: &[u8], magic: &[u8]) -> bool {
    let mut start = Vec::new();
    bytes.starts_with(magic)
        || is_gzip(bytes)
            && inflate(bytes, magic.len() as u64, &mut |more| start.extend(more)).is_ok()
            && start.starts_with(magic)
}

impl<'a> File<'a> {
    pub fn open(name: &str, bytes: &'a [u8], limits: &Limits) -> Result<Self> {
        limits.check_file(bytes.len() as u64)?;
        let bytes =
            if is_gzip(bytes) { Cow::Owned(gunzip(bytes, limits)?) } else { Cow::Borrowed(bytes) };
        let start = without_bom(&bytes).trim_ascii_start();
        if start.is_empty() {
            fail!(Vocabulary, "the file is empty");
        }
        let has = |sign: &&[u8]| sign.eq_ignore_ascii_case(&start[..sign.len().min(start.len())]);
        if let Some((mistake, _)) = MISTAKES.iter().find(|(_, signs)| signs.iter().any(has)) {
            fail!(Vocabulary, "this is {mistake}");
        }
        Ok(Self { name: name.into(), bytes })
    }

    pub fn text(&self) -> Result<&str> {
        let bytes = without_bom(&self.bytes);
        simdutf8::compat::from_utf8(bytes).or_else(|error| {
            let line =
                1 + bytes[..error.valid_up_to()].iter().filter(|&&byte| byte == b'\n').count();
            fail!(Vocabulary, "line {line} is not UTF-8; is this a vocabulary, and saved as UTF-8?")
        })
    }

    /// The lines that are not blank, trimmed, with their numbers.
    pub fn lines(&self) -> Result<impl Iterator<Item = (usize, &str)> + Clone> {
        let text = self.text()?;
        let line_end = if text.contains('\n') { b'\n' } else { b'\r' };
        let mut at = 0;
        // `str::lines` searches with `memchr`, whose set-up costs more than these short lines.
        let lines = text.as_bytes().split(move |&byte| byte == line_end).map(move |line| {
            at += line.len() + 1;
            text[at - line.len() - 1..at - 1].trim_ascii()
        });
        Ok((1..).zip(lines).filter(|(_, line)| !line.is_empty()))
    }

    pub fn place(&self, line: usize) -> String {
        format!("{}, line {line}", self.name)
    }

    pub fn kind(&self) -> Result<FileKind> {
        if self.bytes.starts_with(super::gguf::MAGIC) {
            return Ok(FileKind::Gguf);
        }
        if self.bytes.starts_with(super::packed::MAGIC) {
            return Ok(FileKind::Packed);
        }
        // The first protobuf tag, 0x0a, is also a line break, but no text holds the later tags.
        if let [0x0a | 0x12 | 0x1a, rest @ ..] = &self.bytes[..]
            && rest.iter().any(|byte| matches!(byte, 0x12 | 0x15 | 0x18 | 0x1a))
        {
            return Ok(FileKind::SentencePiece);
        }
        // A file that `tokenizers` wrote is known by its start, which spares reading all of it.
        let start =
            without_bom(&self.bytes).iter().take(99).filter(|byte| !byte.is_ascii_whitespace());
        if start.take(JSON_START.len()).eq(JSON_START) {
            return Ok(FileKind::TokenizerJson);
        }
        let first = self.lines()?.next().map_or("", |line| line.1);
        // Merges can begin with "{ }" or "{ {", but JSON goes on with a quoted key.
        let after_brace =
            self.text()?.trim_ascii_start().strip_prefix('{').map(str::trim_ascii_start);
        if after_brace.is_some_and(|rest| rest.starts_with('"') || rest.trim_ascii_end() == "}")
            && two_fields(first) != Some(("{", "\""))
        {
            return self.json_kind();
        }
        Ok(match two_fields(first) {
            Some((token, rank)) if token.len() % 4 == 0 && rank.parse::<i128>().is_ok() => {
                FileKind::Tiktoken
            }
            Some(_) => FileKind::Merges,
            None if first.contains("#version") => FileKind::Merges,
            None if self.is_word_list(first)? => FileKind::WordList,
            None => fail!(
                Vocabulary,
                "this is no vocabulary file that isotok knows; it begins with {}",
                quoted(first)
            ),
        })
    }

    /// Any text could be a list of words, so the file must be named `vocab.txt` or hold `[UNK]`.
    fn is_word_list(&self, first: &str) -> Result<bool> {
        let is_named = self.name.trim_end_matches(".gz").ends_with("vocab.txt");
        Ok(!first.contains(' ') && (is_named || self.lines()?.any(|line| line.1 == "[UNK]")))
    }

    /// A `tokenizer.json` has a `model` object, and a `tekken.json` a `config` object beside its
    /// list `vocab`. In a vocabulary nearly all values are numbers.
    fn json_kind(&self) -> Result<FileKind> {
        let (mut has_model, mut ids, mut others) = (false, 0, 0);
        let (mut has_config, mut has_list) = (false, false);
        let text = self.text()?;
        let outlined = json::outline(text, &mut |key, value| {
            has_model |= key == "model" && value.starts_with('{');
            has_config |= key == "config" && value.starts_with('{');
            has_list |= key == "vocab" && value.starts_with('[');
            let is_number = value.starts_with(|first: char| first == '-' || first.is_ascii_digit());
            *if is_number { &mut ids } else { &mut others } += 1;
            Ok(())
        });
        let is_tekken = has_config && has_list;
        if outlined.is_err() || !(has_model || is_tekken) {
            json::check(text).and(outlined)?;
        }
        match has_model {
            true => Ok(FileKind::TokenizerJson),
            false if is_tekken => Ok(FileKind::Tekken),
            false if ids > 10 * others => Ok(FileKind::Vocab),
            false => fail!(
                Vocabulary,
                "this JSON is neither a tokenizer.json nor a map from tokens to ids; if it is a model's configuration, load its folder"
            ),
        }
    }
}

/// The fields of a trimmed line, if there are just two.
pub fn two_fields(line: &str) -> Option<(&str, &str)> {
    let mut fields = line.split_ascii_whitespace();
    fields.next().zip(fields.next()).filter(|_| fields.next().is_none())
}
