//! Caps on what a file or a text may cost. They live here because JavaScript has no fuel.

use serde::{Deserialize, Serialize};

use crate::error::{Result, fail};

/// Ids and ranks are packed into this many bits.
pub const ID_BITS: u32 = 21;

/// `isotok.Limits`.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    /// Bytes in one file, after decompression.
    pub file_size: u64,
    /// Tokens or merges in a vocabulary, and so the highest id.
    pub entries: u64,
    /// Bytes in one token.
    pub token_length: u64,
    /// Bytes in one text.
    pub text_size: u64,
    /// Bytes of memory in one instance of the module.
    pub memory: u64,
    /// Steps per byte of input.
    pub work: u64,
}

// `scripts/generate_protocol.py` copies these values to the hosts.
impl Default for Limits {
    fn default() -> Self {
        Self {
            file_size: 128 << 20,
            entries: 1_000_000,
            token_length: 4096,
            text_size: 256 << 20,
            memory: 2 << 30,
            work: 256,
        }
    }
}

#[allow(missing_docs, reason = "each check is named after its limit")]
impl Limits {
    pub fn validate(&self) -> Result<()> {
        for (name, value, most) in [
            ("file_size", self.file_size, 1 << 30),
            ("entries", self.entries, 2_000_000),
            ("token_length", self.token_length, 1 << 20),
            ("text_size", self.text_size, 1 << 30),
            ("memory", self.memory, 1 << 32),
            ("work", self.work, 1 << 20),
        ] {
            if !(1..=most).contains(&value) {
                fail!(Input, "the limit {name} must be from 1 to {most}, not {value}");
            }
        }
        Ok(())
    }

    pub fn check_file(&self, bytes: u64) -> Result<()> {
        check(bytes, self.file_size, "the file holds", "bytes", "file_size")
    }

    #[inline]
    pub fn check_entries(&self, count: usize) -> Result<()> {
        check(count as u64, self.entries, "the vocabulary needs", "entries", "entries")
    }

    #[inline]
    pub fn check_token(&self, bytes: usize) -> Result<()> {
        check(bytes as u64, self.token_length, "a token holds", "bytes", "token_length")
    }

    #[inline]
    pub fn check_text(&self, bytes: usize) -> Result<()> {
        check(bytes as u64, self.text_size, "the text holds", "bytes", "text_size")
    }

    /// The steps allowed for this much input. Short inputs get a little extra.
    #[inline]
    pub fn work_for(&self, bytes: usize) -> Work {
        Work { left: self.work * (bytes as u64 + 64) }
    }

    /// The steps allowed for what loading does besides reading each byte a few times.
    pub fn work_for_loading(&self) -> Work {
        self.work_for(1 << 18)
    }

    pub fn out_of_memory(&self) -> String {
        format!("this needs more than {} bytes of memory; raise the limit memory", self.memory)
    }
}

#[inline]
fn check(value: u64, most: u64, subject: &str, unit: &str, name: &str) -> Result<()> {
    if value > most {
        fail!(
            Limit + RaiseLimit,
            "{subject} more than {most} {unit}; raise the limit {name} if you trust it"
        );
    }
    Ok(())
}

const OUT_OF_WORK: &str = "this takes too much work for its size; raise the limit work";

/// What it costs to hand a stage a piece or a token, however short that is.
pub const STEPS_PER_CALL: usize = 2;

/// A meter on every loop whose cost a file or a text can inflate.
#[derive(Clone)]
pub struct Work {
    left: u64,
}

impl Work {
    /// A meter that never runs out, for work that another one has been charged for.
    pub fn paid() -> Self {
        Self { left: u64::MAX }
    }

    /// BPE takes n log n steps for n symbols.
    #[inline]
    pub fn spend_on_merging(&mut self, symbols: usize) -> Result<()> {
        self.spend(symbols.saturating_mul((symbols | 1).ilog2() as usize))
    }

    /// Call it before the work is done.
    #[inline]
    pub fn spend(&mut self, steps: usize) -> Result<()> {
        let Some(left) = self.left.checked_sub(steps as u64) else {
            fail!(Limit + RaiseLimit, "{OUT_OF_WORK}")
        };
        self.left = left;
        Ok(())
    }
}
