//! The `ByteLevel` decoder as a table from ids to bytes.

use super::{NamedToken, Respacings, unknown_id};
use crate::base::alphabet;
use crate::base::error::Result;
use crate::base::limits::Limits;
use crate::definition::vocab::Vocab;

#[derive(Clone, Copy, Default)]
struct TokenBytes {
    start: u32,
    len: u32,
    kind: TokenKind,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum TokenKind {
    #[default]
    Unused,
    Ordinary,
    Special,
}

/// A token of up to 15 bytes, with its length in the last byte.
type Short = [u8; 16];
/// In place of that length: the token is long or special, or the id has no token.
const NOT_SHORT: u8 = 0x80;
/// So many ids are copied at once, unless one of them is not short.
const AT_ONCE: usize = 16;

/// Each token's bytes, ready to copy.
pub struct ByteTable {
    bytes: Vec<u8>,
    tokens: Vec<TokenBytes>,
    /// By id, with one more entry at the end that stands for every higher id.
    shorts: Vec<Short>,
    limits: Limits,
}

impl ByteTable {
    pub fn new(vocab: &Vocab, is_special: &[bool], respacings: &Respacings) -> Self {
        let (mut bytes, mut tokens) =
            (Vec::new(), vec![TokenBytes::default(); vocab.size() as usize]);
        for (id, name) in vocab.iter() {
            let (start, is_special) = (bytes.len(), is_special[id as usize]);
            let token = NamedToken { name, id: Some(id), is_special };
            spell_token(&token, vocab, respacings, &mut bytes);
            let kind = if is_special { TokenKind::Special } else { TokenKind::Ordinary };
            tokens[id as usize] =
                TokenBytes { start: start as u32, len: (bytes.len() - start) as u32, kind };
        }
        bytes.extend([0; 16]);
        let short = |token: &TokenBytes| {
            let mut short: Short = *bytes[token.start as usize..].first_chunk().expect("padded");
            let is_short = token.kind == TokenKind::Ordinary && token.len < 16;
            short[15] = if is_short { token.len as u8 } else { NOT_SHORT };
            short
        };
        let shorts = tokens.iter().map(short).chain([[NOT_SHORT; 16]]).collect();
        Self { bytes, tokens, shorts, limits: *vocab.limits() }
    }

    pub fn len_of(&self, id: u32) -> u32 {
        // `decode` reads the same entry next, and `tokens` would be one more miss of the cache.
        match self.shorts.get(id as usize) {
            Some(&[.., len]) if len < NOT_SHORT => len.into(),
            _ => self.tokens.get(id as usize).map_or(0, |token| token.len),
        }
    }

    /// Appends the ids' bytes.
    pub fn decode(&self, ids: &[u32], skip_special: bool, out: &mut Vec<u8>) -> Result<()> {
        let mut len = out.len();
        for chunk in ids.chunks(AT_ONCE) {
            if out.len() < len + 16 * (AT_ONCE + 1) {
                self.limits.check_text(len)?;
                out.resize(len + 16 * (AT_ONCE + 1) + 4 * ids.len().min(1 << 14), 0);
            }
            len = match self.copy_short(chunk, &mut out[len..]) {
                Some(count) => len + count,
                None => self.copy_any(chunk, skip_special, out, len)?,
            };
        }
        self.limits.check_text(len)?;
        out.truncate(len);
        Ok(())
    }

    /// Copies `AT_ONCE` short tokens, and returns their length. `None` leaves them to `copy_any`.
    #[inline(never)]
    fn copy_short(&self, chunk: &[u32], out: &mut [u8]) -> Option<usize> {
        let (chunk, out): (&[u32; AT_ONCE], &mut [u8; 16 * (AT_ONCE + 1)]) =
            (chunk.first_chunk()?, out.first_chunk_mut()?);
        let (last, mut len, mut seen) = (self.shorts.len().checked_sub(1)?, 0, 0);
        for &id in chunk {
            let short = &self.shorts[last.min(id as usize)];
            // A fixed size is one vector move, where any other is a call.
            out[len % (16 * AT_ONCE)..][..16].copy_from_slice(short);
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
                TokenKind::Unused => return unknown_id(id as i32, self.tokens.len() as u32),
                TokenKind::Special if skip_special => continue,
                _ => {}
            }
            let end = len + token.len as usize;
            out.resize(out.len().max(end), 0);
            out[len..end].copy_from_slice(&self.bytes[token.start as usize..][..end - len]);
            len = end;
        }
        Ok(len)
    }
}

/// Appends the bytes that a token stands for. An added token that the model lacks stands for itself.
pub fn spell_token(token: &NamedToken, vocab: &Vocab, respacings: &Respacings, out: &mut Vec<u8>) {
    if token.id.is_none_or(|id| vocab.is_in_model(id)) {
        return spell(token.name, out);
    }
    let [before, after] = respacings.around(token.id);
    [before, token.name, after].iter().for_each(|text| out.extend(text.as_bytes()));
}

/// Appends the bytes that a name spells in GPT-2's alphabet. Any other name stands for itself.
pub fn spell(name: &str, out: &mut Vec<u8>) {
    if name.chars().all(|letter| alphabet::byte(letter).is_some()) {
        out.extend(name.chars().filter_map(alphabet::byte));
    } else {
        out.extend(name.as_bytes());
    }
}
