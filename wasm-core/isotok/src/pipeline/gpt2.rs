//! GPT-2's byte-level BPE: split the text, and merge each piece's bytes. Its descendants add a
//! few steps before that: NFC, digits cut out, and a space in front.

use std::ops::Range;

use crate::base::error::Result;
use crate::base::seed::Seed;
use crate::base::text::{Text, codes};
use crate::base::unicode::{Class, class};
use crate::definition::{Digits, Gpt2Rules};
use crate::model::bpe::Bpe;
use crate::model::pieces::Pieces;
use crate::model::sink::{Cleaned, Sink, Span};
use crate::normalize as clean;
use crate::pipeline::plan::Purpose;

pub struct Gpt2 {
    rules: Gpt2Rules,
    pub pieces: Pieces,
}

impl Gpt2 {
    pub fn new(bpe: Bpe, rules: Gpt2Rules, seed: &mut Seed) -> Self {
        Self { rules, pieces: Pieces::new(bpe, rules.pattern, seed) }
    }

    /// Returns false if the text stays as it is.
    #[inline]
    pub fn clean(&self, text: Text, purpose: Purpose, out: &mut Cleaned) -> bool {
        // Everything below U+0300 is in normal form.
        let may_change = self.rules.nfc && text.bytes().iter().any(|&byte| byte >= 0xcc);
        match purpose {
            _ if !may_change => {}
            Purpose::Spans => clean::old_nfc(text.bytes(), |part| out.push_traced(part)),
            _ => clean::old_nfc(text.bytes(), |part| out.push(part)),
        }
        may_change
    }

    /// Whether a clean text goes straight to `pieces`.
    pub fn only_splits(&self) -> bool {
        matches!(self.rules.digits, Digits::Uncut) && !self.rules.prefix_space
    }

    pub fn has_nfc(&self) -> bool {
        self.rules.nfc
    }

    /// Whether every pattern starts a piece at the second of these, whatever lies around them.
    pub fn may_cut(&self, chars: [char; 3]) -> bool {
        let [before, first, _] = chars.map(class);
        let ends_word = (before.is_letter() || before == Class::Number)
            && matches!(first, Class::Space | Class::Other)
            && chars[1] != '\'';
        let is_cut = match chars[1] {
            ' ' => before != Class::Space,
            _ => ends_word && !self.rules.prefix_space,
        };
        is_cut && (!self.rules.nfc || chars.map(u32::from).into_iter().all(clean::is_stable))
    }

    /// `text` is clean UTF-8.
    #[inline]
    pub fn encode(&mut self, text: Text, sink: &mut Sink) -> Result<()> {
        for part in parts(text.bytes(), self.rules.digits) {
            sink.at(part.start, |sink| self.encode_part(text.slice(part), sink))?;
        }
        Ok(())
    }

    #[inline]
    fn encode_part(&mut self, text: Text, sink: &mut Sink) -> Result<()> {
        if !self.rules.prefix_space || text.bytes().starts_with(b" ") {
            return self.pieces.encode::<false>(text, sink);
        }
        let mut prefixed = [b" ", text.bytes()].concat();
        // The added space counts as part of the first character.
        let unshift = |[start, end]: Span| [start.max(1) - 1, end.max(2) - 1];
        sink.mapped(unshift, |sink| self.pieces.encode::<false>(Text::padding(&mut prefixed), sink))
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
