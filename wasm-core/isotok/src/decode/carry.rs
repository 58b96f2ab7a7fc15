//! What a stream's decoders remember from one call to the next. The host keeps it as bytes, so the
//! core has no state for a stream. Every call must take and keep carries in the same order.

use crate::base::text::is_continuation;

/// No stage looks further back than this to tell whether its text is settled.
const LOOKED_AT: usize = 64;

/// What one decoder remembers: mostly a flag or a count, and the text that it holds back.
#[derive(Clone, Default)]
pub struct Carry {
    pub number: u32,
    pub bytes: Vec<u8>,
}

/// Hands out the previous call's carries in order, and collects those for the next call.
pub struct Carries<'a> {
    previous: &'a [u8],
    pub next: Vec<u8>,
    /// No ids will follow, so nothing may be held back.
    pub is_end: bool,
    /// For `token_bytes`: the tokens come from the middle of a text, so nothing is stripped.
    pub is_midway: bool,
}

impl<'a> Carries<'a> {
    pub fn new(previous: &'a [u8], is_end: bool) -> Self {
        Self { previous, next: Vec::new(), is_end, is_midway: false }
    }

    pub fn midway() -> Self {
        Self { is_midway: true, ..Self::new(&[], true) }
    }

    /// How many bytes are still to be handed out.
    pub fn len(&self) -> usize {
        self.previous.len()
    }

    pub fn take(&mut self) -> Carry {
        let mut word =
            || self.previous.split_off(..4)?.first_chunk().copied().map(u32::from_le_bytes);
        let (number, len) = (word().unwrap_or(0), word().unwrap_or(0));
        Carry { number, bytes: self.previous.split_off(..len as usize).unwrap_or_default().into() }
    }

    pub fn keep(&mut self, number: u32, bytes: &[u8]) {
        if !self.is_end {
            self.next.extend([number, bytes.len() as u32].map(u32::to_le_bytes).as_flattened());
            self.next.extend(bytes);
        }
    }

    /// Puts what was held back in front of `text`, and returns the carry's number.
    pub fn resume(&mut self, text: &mut Vec<u8>) -> u32 {
        let Carry { number, mut bytes } = self.take();
        if !bytes.is_empty() {
            bytes.append(text);
            *text = bytes;
        }
        number
    }

    /// Holds back the last `len` bytes of `text`, unless this is the end.
    pub fn hold(&mut self, number: u32, text: &mut Vec<u8>, len: usize) {
        let settled = text.len() - if self.is_end { 0 } else { len };
        self.keep(number, &text[settled..]);
        text.truncate(settled);
    }
}

/// Cuts each carry down to the end of its bytes. With these a host can cheaply ask whether the next
/// id releases any text, though the text itself would be wrong. See `PROBE` in the protocol.
pub fn abridged(held: &[u8]) -> Vec<u8> {
    let mut carries = Carries::new(held, false);
    while carries.len() >= 8 {
        let Carry { number, bytes } = carries.take();
        let mut starts = (0..bytes.len().saturating_sub(LOOKED_AT)).rev();
        let start = starts.find(|&at| !is_continuation(bytes[at])).unwrap_or(0);
        carries.keep(number, &bytes[start..]);
    }
    carries.next
}
