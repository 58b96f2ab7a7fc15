//! How a host frames a request. `protocol.rs` lists each operation's parts and its reply.

use crate::error::Result;

/// One call. Its data is in the buffer: `parts` byte strings, then the length of each but the last.
#[derive(Clone, Copy, Default)]
pub struct Request {
    /// What to do.
    pub op: u32,
    /// Options that are on or off.
    pub flags: u32,
    /// One more than the first text's row in the user's batch, for errors; 0 outside a batch.
    pub row: u32,
    /// The number of byte strings.
    pub parts: u32,
    /// The bytes in use, with the lengths.
    pub len: u32,
}

impl Request {
    /// Whether any of these flags is on.
    #[inline]
    pub fn has(self, flags: u32) -> bool {
        self.flags & flags != 0
    }

    /// Where in the buffer each part lies.
    #[inline]
    pub fn ranges(self, buffer: &[u8]) -> impl ExactSizeIterator<Item = std::ops::Range<usize>> {
        let data_len = self.len as usize - 4 * self.parts.saturating_sub(1) as usize;
        let mut lengths = buffer[data_len..self.len as usize].as_chunks().0.iter();
        let mut at = 0;
        (0..self.parts).map(move |_| {
            let len = lengths.next().map_or(data_len - at, |&len| u32::from_le_bytes(len) as usize);
            at += len;
            at - len..at
        })
    }
}

/// The state of a module, which answers its host.
pub trait Answers: Default {
    /// The parts of the reply to a request whose data is in the buffer.
    fn answer(&mut self, request: Request) -> Result<impl Iterator<Item = &[u8]>>;

    /// The most memory that the instance may take, and the message for needing more.
    fn memory_cap(&self) -> (u64, String);
}
