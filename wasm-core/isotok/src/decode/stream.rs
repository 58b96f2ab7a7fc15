//! Decoding ids as they arrive. The decoders' text loses the end of the prompt, and then all from
//! the first stop string on. A stream's state is a row of carries: its own three, and the decoders'.

use super::carry::{Carries, Carry, abridged};
use super::utf8::REPLACE;
use super::{DecodeOptions, stops};
use crate::base::error::Result;
use crate::base::limits::Limits;
use crate::base::text::{as_str, is_continuation};

/// Replaces its last argument with the text of ids. Takes and returns the decoders' carries.
pub type Decode<'a> = &'a dyn Fn(&[u32], DecodeOptions, &[u8], &mut Vec<u8>) -> Result<Vec<u8>>;

const REPLACEMENTS: [Option<&str>; 3] = [REPLACE, Some(""), None];

#[derive(Default)]
pub struct Stream {
    options: DecodeOptions,
    /// As `stops::list` makes them.
    stops: Vec<u8>,
    /// The end of the prompt's text that the decoders still hold back, such as a last space.
    of_prompt: Vec<u8>,
    /// Text that may yet become a stop string.
    doubtful: Vec<u8>,
    carries: Vec<u8>,
}

impl Stream {
    /// `prompt` may be just the end of one. That serves if `text` is not empty afterwards, since no
    /// decoder's state depends on what came before some settled text that is not blank.
    pub fn start(
        prompt: &[u32],
        options: DecodeOptions,
        stops: Vec<u8>,
        decode: Decode,
        text: &mut Vec<u8>,
    ) -> Result<Vec<u8>> {
        // A prompt may be cut inside a character at either end, also where errors are strict.
        let lenient = DecodeOptions { replacement: options.replacement.or(Some("")), ..options };
        let carries = decode(prompt, DecodeOptions { is_stream: true, ..lenient }, &[], text)?;
        let mut of_prompt = Vec::new();
        decode(&[], lenient, &carries, &mut of_prompt)?;
        if as_str(text).trim().is_empty() {
            text.clear();
        }
        Ok(Self { options, stops, of_prompt, carries, ..Self::default() }.state())
    }

    pub fn resume(state: &[u8]) -> Self {
        let mut own = Carries::new(state, false);
        let Carry { number, bytes: stops } = own.take();
        let options = DecodeOptions {
            skip_special: number & 1 != 0,
            skip_unknown: number & 2 != 0,
            is_reply: number & 4 != 0,
            replacement: REPLACEMENTS[(number >> 3) as usize % REPLACEMENTS.len()],
            is_stream: true,
            is_raw: false,
        };
        let (of_prompt, doubtful) = (own.take().bytes, own.take().bytes);
        Self {
            options,
            stops,
            of_prompt,
            doubtful,
            carries: state[state.len() - own.len()..].into(),
        }
    }

    fn state(&self) -> Vec<u8> {
        let DecodeOptions { skip_special, skip_unknown, is_reply, replacement, .. } = self.options;
        let handler = REPLACEMENTS.iter().take_while(|&&it| it != replacement).count() as u32;
        let flags =
            u32::from(skip_special) | u32::from(skip_unknown) << 1 | u32::from(is_reply) << 2;
        let mut own = Carries::new(&[], false);
        own.keep(flags | handler << 3, &self.stops);
        own.keep(0, &self.of_prompt);
        own.keep(0, &self.doubtful);
        own.next.extend(&self.carries);
        own.next
    }

    /// Leaves `text` empty only if `step` would give none. See `PROBE` in the protocol.
    pub fn probe(mut self, ids: &[u32], decode: Decode, text: &mut Vec<u8>) -> Result<Vec<u8>> {
        self.carries = decode(ids, self.options, &self.carries, text)?;
        Ok(abridged(&self.state()))
    }

    /// Replaces `text` with what the `ids` settle. Returns the next state, or none after a stop.
    pub fn step(
        mut self,
        ids: &[u32],
        is_end: bool,
        decode: Decode,
        limits: &Limits,
        text: &mut Vec<u8>,
    ) -> Result<Vec<u8>> {
        let options = DecodeOptions { is_stream: !is_end, ..self.options };
        self.carries = decode(ids, options, &self.carries, text)?;
        self.drop_prompt(text);
        if !self.stops.is_empty() {
            self.doubtful.append(text);
            let (len, has_stopped) = stops::free_len(&self.doubtful, &self.stops, is_end, limits)?;
            text.extend(self.doubtful.drain(..len));
            if has_stopped {
                return Ok(Vec::new());
            }
        }
        Ok(self.state())
    }

    /// The reply starts where the text leaves the prompt's. So a character that the prompt began,
    /// and that alone would be U+FFFD, belongs to the reply.
    fn drop_prompt(&mut self, text: &mut Vec<u8>) {
        let mut shared = text.iter().zip(&self.of_prompt).take_while(|(a, b)| a == b).count();
        while shared > 0 && text.get(shared).is_some_and(|&byte| is_continuation(byte)) {
            shared -= 1;
        }
        text.drain(..shared);
        self.of_prompt.drain(..if text.is_empty() { shared } else { self.of_prompt.len() });
    }
}
