//! A list of ids with writable room after its end, so that four can be stored at once.

#[derive(Default)]
pub struct Ids {
    buffer: Vec<u32>,
    len: usize,
}

impl Ids {
    /// At least `count` slots after the last id. `advance` keeps what was written there.
    #[inline]
    pub fn room(&mut self, count: usize) -> &mut [u32] {
        if self.buffer.len() - self.len < count {
            self.buffer.resize(self.len + count + 4096, 0);
        }
        &mut self.buffer[self.len..]
    }

    /// Like `room`, but the slice starts with the ids so far.
    #[inline]
    pub fn with_room(&mut self, count: usize) -> &mut [u32] {
        self.room(count);
        &mut self.buffer
    }

    #[inline]
    pub fn advance(&mut self, count: usize) {
        self.len += count;
    }

    #[inline]
    pub fn push(&mut self, id: u32) {
        self.room(1)[0] = id;
        self.len += 1;
    }

    pub fn extend(&mut self, ids: &[u32]) {
        self.room(ids.len())[..ids.len()].copy_from_slice(ids);
        self.len += ids.len();
    }

    #[inline]
    pub fn since(&mut self, start: usize) -> &mut [u32] {
        &mut self.buffer[start..self.len]
    }

    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }
}

impl std::ops::Deref for Ids {
    type Target = [u32];

    #[inline]
    fn deref(&self) -> &[u32] {
        &self.buffer[..self.len]
    }
}
