//! BERT's four passes in one: clean-up, NFD, dropping accents and lower case. They treat nearly
//! every character on its own, so they run once for each distinct one, and the result is kept.

use wide::i8x16;

use super::Normalizers;
use super::forms::combines;
use crate::base::limits::Work;
use crate::base::text::{Text, codes, first_code};
use crate::base::vector::{lowercase, splat};
use crate::definition::stages::Bert;

/// A character's new bytes, and in the last byte their number.
type Replacement = [u8; 16];
/// In place of that number: the passes must see the whole text, as for a mark that NFD may move.
const DEPENDS: u8 = 0xff;

pub struct BertShortcut {
    bert: Bert,
    passes: Normalizers,
    /// By character of the basic plane: 0 until it is seen, then 1 + its index in `replacements`.
    places: Vec<u16>,
    replacements: Vec<Replacement>,
}

impl BertShortcut {
    pub fn new(bert: Bert, passes: Normalizers) -> Self {
        Self { bert, passes, places: vec![0; 1 << 16], replacements: Vec::new() }
    }

    /// Returns false, and leaves `out` useless, if the text needs the passes themselves.
    #[inline(never)]
    pub fn run(&mut self, text: &[u8], out: &mut Vec<u8>) -> bool {
        let (mut at, mut len) = (0, 0);
        while at < text.len() {
            if out.len() < len + 16 {
                out.resize(len + 32 + (text.len() - at), 0);
            }
            let slots = &mut out[len..len + 16];
            if let Some(&bytes @ [b' '..=b'~', ..]) = text[at..].first_chunk::<16>() {
                let bytes: i8x16 = bytemuck::cast(bytes);
                let cased = if self.bert.lowercase { lowercase(bytes) } else { bytes };
                slots.copy_from_slice(bytemuck::bytes_of(&cased));
                let printable = bytes.simd_gt(splat(b' ' - 1)) & bytes.simd_lt(splat(b'~' + 1));
                let plain = printable.to_bitmask().trailing_ones() as usize;
                (at, len) = (at + plain, len + plain);
                continue;
            }
            let (code, width) = first_code(&text[at..]);
            let replacement = match self.places.get(code as usize) {
                Some(&place @ 1..) => self.replacements[usize::from(place) - 1],
                _ => self.new_replacement(code, &text[at..at + width]),
            };
            if replacement[15] == DEPENDS {
                return false;
            }
            slots.copy_from_slice(&replacement);
            (at, len) = (at + width, len + usize::from(replacement[15]));
        }
        out.truncate(len);
        true
    }

    #[cold]
    fn new_replacement(&mut self, code: u32, char: &[u8]) -> Replacement {
        let mut replacement = [DEPENDS; 16];
        // An error is dropped here: it comes again when the passes run on the whole text.
        if let Ok((new, _)) = self.passes.run(Text::new(char, char.len()), false, &mut Work::paid())
            && let bytes = new.bytes()
            && bytes.len() < 16
            && !(self.bert.strips_accents() && codes(bytes).any(|(code, _)| combines(code)))
        {
            replacement[..bytes.len()].copy_from_slice(bytes);
            replacement[15] = bytes.len() as u8;
        }
        // The text has no surrogates, so fewer than 65,535 characters need an index.
        if let Some(place) = self.places.get_mut(code as usize) {
            self.replacements.push(replacement);
            *place = self.replacements.len() as u16;
        }
        replacement
    }
}
