//! GPT-2's byte-level BPE: split the text, and merge each piece's bytes. Its descendants add a
//! few steps before that: NFC, digits cut out, and a space in front.

use std::ops::Range;

use crate::bpe::Bpe;
use crate::cache::Cache;
use crate::clean;
use crate::definition::{Digits, Gpt2Rules};
use crate::error::Result;
use crate::ids::Ids;
use crate::limits::Work;
use crate::seed::Seed;
use crate::split::Ends;
use crate::text::{Text, codes};
use crate::unicode::{Class, class};

pub struct Gpt2 {
    pub rules: Gpt2Rules,
    pub bpe: Bpe,
    ends: Ends,
    cache: Cache,
}

impl Gpt2 {
    pub fn new(bpe: Bpe, rules: Gpt2Rules, seed: &mut Seed) -> Self {
        Self { rules, bpe, ends: Ends::default(), cache: Cache::new(seed) }
    }

    #[inline]
    pub fn clean<'a>(&self, text: Text<'a>, scratch: &'a mut Vec<u8>) -> Text<'a> {
        // Everything below U+0300 is in normal form.
        if !self.rules.nfc || text.bytes().iter().all(|&byte| byte < 0xcc) {
            return text;
        }
        scratch.clear();
        clean::old_nfc::<()>(text.bytes(), |part| clean::push_chars(scratch, part));
        Text::padding(scratch)
    }

    /// `text` is clean UTF-8, and not empty.
    #[inline]
    pub fn encode(&mut self, text: Text, out: &mut Ids, work: &mut Work) -> Result<()> {
        for part in parts(text.bytes(), self.rules.digits) {
            let mut prefixed;
            let mut part = text.slice(part);
            if self.needs_space(part) {
                prefixed = [b" ", part.bytes()].concat();
                part = Text::padding(&mut prefixed);
            }
            let mut at = 0;
            while at < part.len() {
                at = self.ends.cut(self.rules.pattern, part, at);
                self.cache.encode::<false>(part, &self.ends, out, |pieces, ends, out| {
                    self.bpe.encode(pieces, ends, out, work)
                })?;
            }
        }
        Ok(())
    }

    fn needs_space(&self, part: Text) -> bool {
        self.rules.prefix_space && !part.bytes().starts_with(b" ")
    }
}

/// Cuts the digits out of a text.
#[inline]
fn parts(text: &[u8], digits: Digits) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let (start, rest) = (end, &text[end..]);
        let mut kinds = codes(rest).map(|(code, bytes)| (class(code) == Class::Number, bytes));
        let (is_digit, first) = kinds.next()?;
        end += match digits {
            Digits::Uncut => rest.len(),
            Digits::Single if is_digit => first.end,
            _ => kinds.find(|next| next.0 != is_digit).map_or(rest.len(), |next| next.1.start),
        };
        Some(start..end)
    })
}
