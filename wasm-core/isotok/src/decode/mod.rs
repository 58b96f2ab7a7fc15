//! Ids back to bytes, and bytes to text.

use crate::base::alphabet::{self, END_OF_WORD};
use crate::base::error::{Result, fail};
use crate::base::limits::Limits;
use crate::definition::vocab::Vocab;
use crate::pipeline::added::AddedToken;

#[derive(Clone, Copy, Default)]
struct Token {
    start: u32,
    len: u32,
    kind: Kind,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Kind {
    #[default]
    Unused,
    Ordinary,
    Special,
}

/// Up to 15 bytes, then their number.
type Short = [u8; 16];
/// In place of that number: the token is long, special or unused.
const NOT_SHORT: u8 = 0x80;
/// So many ids are copied at once, unless one of them is not short.
const BLOCK: usize = 16;

/// Each token's bytes, ready to copy.
pub struct Decoder {
    bytes: Vec<u8>,
    tokens: Vec<Token>,
    /// After the last token's comes one for every higher id.
    shorts: Vec<Short>,
    marks_words: bool,
    limits: Limits,
}

pub fn unknown_id<T>(id: i32, vocab_size: u32) -> Result<T> {
    // Hosts send the nearest id that fits in 32 bits.
    let id = match id {
        i32::MAX => "an id that large".into(),
        i32::MIN => "a negative id".into(),
        _ => format!("the id {id}"),
    };
    fail!(Input, "no token has {id}; the ids of this vocabulary are below {vocab_size}")
}

impl Decoder {
    pub fn new(vocab: &Vocab, added: &[AddedToken], marks_words: bool, limits: Limits) -> Self {
        let (mut bytes, mut tokens) = (Vec::new(), vec![Token::default(); vocab.size() as usize]);
        let mut store = |id: u32, name: &str, spelled: bool, kind: Kind| {
            let start = bytes.len();
            spell(name, spelled, &mut bytes);
            tokens[id as usize] =
                Token { start: start as u32, len: (bytes.len() - start) as u32, kind };
        };
        vocab.iter().for_each(|(id, name)| store(id, name, true, Kind::Ordinary));
        for token in added {
            store(
                token.id,
                &token.content,
                false,
                if token.special { Kind::Special } else { Kind::Ordinary },
            );
        }
        bytes.extend([0; 16]);
        let short = |token: &Token| {
            let mut short: Short = *bytes[token.start as usize..].first_chunk().expect("padded");
            let is_short = token.kind == Kind::Ordinary && token.len < 16;
            short[15] = if is_short { token.len as u8 } else { NOT_SHORT };
            short
        };
        let shorts = tokens.iter().map(short).chain([[NOT_SHORT; 16]]).collect();
        Self { bytes, tokens, shorts, marks_words, limits }
    }

    /// Replaces `out`, which holds what an earlier step held back, with that and the ids' bytes.
    /// If `more` ids will follow, returns the end that they could still change.
    pub fn decode(
        &self,
        ids: &[u32],
        skip_special: bool,
        more: bool,
        out: &mut Vec<u8>,
    ) -> Result<Vec<u8>> {
        let mut len = out.len();
        for block in ids.chunks(BLOCK) {
            if out.len() < len + 16 * (BLOCK + 1) {
                self.limits.check_text(len)?;
                out.resize(len + 16 * (BLOCK + 1) + 4 * ids.len().min(1 << 14), 0);
            }
            len = match self.copy_short(block, &mut out[len..]) {
                Some(count) => len + count,
                None => self.copy_any(block, skip_special, out, len)?,
            };
        }
        self.limits.check_text(len)?;
        out.truncate(len);
        let held = out.split_off(len - if more { self.unsettled(out) } else { 0 });
        if self.marks_words {
            spaces_for_word_ends(out);
        }
        Ok(held)
    }

    /// Returns the number of bytes, unless the block needs `copy_any`.
    #[inline(never)]
    fn copy_short(&self, block: &[u32], out: &mut [u8]) -> Option<usize> {
        let (block, out): (&[u32; BLOCK], &mut [u8; 16 * (BLOCK + 1)]) =
            (block.first_chunk()?, out.first_chunk_mut()?);
        let (last, mut len, mut seen) = (self.shorts.len().checked_sub(1)?, 0, 0);
        for &id in block {
            let short = &self.shorts[last.min(id as usize)];
            // A fixed size is one vector move, where any other is a call.
            out[len % (16 * BLOCK)..][..16].copy_from_slice(short);
            (len, seen) = (len + usize::from(short[15]), seen | short[15]);
        }
        (seen < NOT_SHORT).then_some(len)
    }

    /// Writes after the first `len` bytes of `out`, and returns the new length.
    fn copy_any(
        &self,
        ids: &[u32],
        skip_special: bool,
        out: &mut Vec<u8>,
        mut len: usize,
    ) -> Result<usize> {
        for &id in ids {
            let token = self.tokens.get(id as usize).copied().unwrap_or_default();
            match token.kind {
                Kind::Unused => return unknown_id(id as i32, self.tokens.len() as u32),
                Kind::Special if skip_special => continue,
                _ => {}
            }
            let end = len + token.len as usize;
            out.resize(out.len().max(end), 0);
            out[len..end].copy_from_slice(&self.bytes[token.start as usize..][..end - len]);
            len = end;
        }
        Ok(len)
    }

    /// How many of the last bytes begin a character, or a `</w>`.
    fn unsettled(&self, bytes: &[u8]) -> usize {
        let begins_end =
            |&len: &usize| self.marks_words && bytes.ends_with(&END_OF_WORD.as_bytes()[..len]);
        (1..END_OF_WORD.len()).find(begins_end).unwrap_or_else(|| begun_character(bytes))
    }

    /// A token that the vocabulary lacks is spelled like one that it has.
    pub fn join(&self, tokens: &[&str], vocab: &Vocab, out: &mut Vec<u8>) {
        for name in tokens {
            match vocab.id(name).map(|id| self.tokens[id as usize]) {
                Some(token) => {
                    out.extend(&self.bytes[token.start as usize..][..token.len as usize])
                }
                None => spell(name, true, out),
            }
        }
        if self.marks_words {
            spaces_for_word_ends(out);
        }
    }
}

/// Appends the bytes that a token stands for. A name outside the alphabet stands for itself.
fn spell(name: &str, in_alphabet: bool, out: &mut Vec<u8>) {
    if in_alphabet && name.chars().all(|letter| alphabet::byte(letter).is_some()) {
        out.extend(name.chars().filter_map(alphabet::byte));
    } else {
        out.extend(name.as_bytes());
    }
}

/// OpenAI replaces `</w>` in the joined text, so also where several tokens spell it.
fn spaces_for_word_ends(bytes: &mut Vec<u8>) {
    let (mut read, mut written) = (0, 0);
    while read < bytes.len() {
        let ends_word = bytes[read..].starts_with(END_OF_WORD.as_bytes());
        bytes[written] = if ends_word { b' ' } else { bytes[read] };
        read += if ends_word { END_OF_WORD.len() } else { 1 };
        written += 1;
    }
    bytes.truncate(written);
}

/// How many of the last bytes begin a character that they do not finish.
pub fn begun_character(bytes: &[u8]) -> usize {
    let is_begun = |len: &usize| {
        str::from_utf8(&bytes[bytes.len() - len..])
            .is_err_and(|error| error.valid_up_to() == 0 && error.error_len().is_none())
    };
    (1..=bytes.len().min(3)).rfind(is_begun).unwrap_or(0)
}

/// What the error handler of that name in Python puts for bytes that are not UTF-8.
pub fn replacement(errors: &[u8]) -> Result<Option<&'static str>> {
    match errors {
        b"replace" => Ok(Some("\u{fffd}")),
        b"ignore" => Ok(Some("")),
        b"strict" => Ok(None),
        _ => fail!(Input, "errors must be \"replace\", \"ignore\" or \"strict\""),
    }
}

/// Makes `bytes` UTF-8.
pub fn to_text(bytes: &mut Vec<u8>, replacement: Option<&str>) -> Result<()> {
    let Err(error) = simdutf8::compat::from_utf8(bytes) else { return Ok(()) };
    let Some(replacement) = replacement else {
        fail!(Input, "the ids do not spell UTF-8, from byte {} on", error.valid_up_to())
    };
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text += chunk.valid();
        text += if chunk.invalid().is_empty() { "" } else { replacement };
    }
    *bytes = text.into_bytes();
    Ok(())
}
