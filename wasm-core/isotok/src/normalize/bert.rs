//! BERT's four passes in one. They treat each character alone, so what they make of it is kept.

use wide::u8x16;

use super::forms::combines;
use super::{Output, forms, simple};
use crate::base::old_unicode::Flag;
use crate::base::text::{codes, first_code};
use crate::definition::stages::{Bert, Form};

/// A character's new bytes, and in the last byte their number.
type Image = [u8; 16];
/// In place of that number: the order of marks around this character matters.
const DEPENDS: u8 = 0xff;

pub struct OnePass {
    bert: Bert,
    /// By character of the basic plane: 0, or one more than its place in `images`.
    places: Vec<u16>,
    images: Vec<Image>,
}

impl OnePass {
    pub fn new(bert: Bert) -> Self {
        Self { bert, places: vec![0; 1 << 16], images: Vec::new() }
    }

    /// Returns false, and leaves `out` useless, if the text needs the passes themselves.
    #[inline(never)]
    pub fn run(&mut self, text: &[u8], out: &mut Vec<u8>) -> bool {
        let to_lower = u8x16::splat(if self.bert.lowercase { 0x20 } else { 0 });
        let within = |bytes: u8x16, low: u8, high: u8| {
            bytes.max(u8x16::splat(low)).min(u8x16::splat(high)).simd_eq(bytes)
        };
        let (mut at, mut len) = (0, 0);
        while at < text.len() {
            if out.len() < len + 16 {
                out.resize(len + 32 + (text.len() - at), 0);
            }
            let slots = &mut out[len..len + 16];
            if let Some(&bytes @ [b' '..=b'~', ..]) = text[at..].first_chunk::<16>() {
                let bytes = u8x16::from(bytes);
                slots.copy_from_slice(&(bytes | within(bytes, b'A', b'Z') & to_lower).to_array());
                let plain = within(bytes, b' ', b'~').to_bitmask().trailing_ones() as usize;
                (at, len) = (at + plain, len + plain);
                continue;
            }
            let (code, width) = first_code(&text[at..]);
            let image = match self.places.get(code as usize) {
                Some(&place @ 1..) => self.images[usize::from(place) - 1],
                _ => self.new_image(code, &text[at..at + width]),
            };
            if image[15] == DEPENDS {
                return false;
            }
            slots.copy_from_slice(&image);
            (at, len) = (at + width, len + usize::from(image[15]));
        }
        out.truncate(len);
        true
    }

    #[cold]
    fn new_image(&mut self, code: u32, char: &[u8]) -> Image {
        let Bert { strip_accents, lowercase, .. } = self.bert;
        let (mut bytes, strips) = (char.to_vec(), strip_accents.unwrap_or(lowercase));
        let mut apply = |pass: &dyn Fn(&[u8], &mut Output) -> bool| {
            let mut out = Output::default();
            if pass(&bytes, &mut out) {
                bytes = out.bytes;
            }
        };
        apply(&|text, out| simple::bert_clean_up(text, self.bert, out));
        apply(&|text, out| strips && forms::normalize(Form::Nfd, text, out));
        apply(&|text, out| strips && simple::remove(text, Flag::NonspacingMark, out));
        let depends = strips && codes(&bytes).any(|(code, _)| combines(code));
        if lowercase {
            let mut out = Output::default();
            simple::lowercase(&bytes, &mut out);
            bytes = out.bytes;
        }
        let mut image = [DEPENDS; 16];
        if !depends && bytes.len() < 16 {
            image[..bytes.len()].copy_from_slice(&bytes);
            image[15] = bytes.len() as u8;
        }
        // Surrogates never come, so the places do not run out.
        if let Some(place) = self.places.get_mut(code as usize) {
            self.images.push(image);
            *place = self.images.len() as u16;
        }
        image
    }
}
