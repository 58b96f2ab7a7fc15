//! Normalizes plain ASCII 16 bytes at a time: a table maps each byte, and repeated spaces drop out.

use wide::{ShuffleExt, u8x16};

/// In an `AsciiMap`, for a byte that the table cannot rewrite. All other bytes are "plain".
pub const SLOW: u8 = 0x80;
/// `copy` returns after this many bytes, so that its caller can check the output's size.
const MOST_PER_CALL: usize = 4096;

/// For each mask of bytes to drop among eight, the shuffle that moves the others to the front.
static KEPT: [[u8; 8]; 256] = {
    let mut kept = [[0; 8]; 256];
    let mut dropped = 0;
    while dropped < 256 {
        let (mut at, mut count) = (0, 0);
        while at < 8 {
            kept[dropped][count] = at;
            count += 1 - (dropped >> at & 1);
            at += 1;
        }
        dropped += 1;
    }
    kept
};

/// What each ASCII byte becomes when ASCII follows it.
#[derive(Clone)]
pub struct AsciiMap {
    pub table: [u8; 128],
    /// Most maps change only control characters, which takes a quarter of the look-ups.
    keeps_printable: bool,
}

impl AsciiMap {
    pub fn new(table: [u8; 128]) -> Self {
        let keeps_printable = (b' '..=b'~').all(|byte| table[usize::from(byte)] == byte);
        Self { table, keeps_printable }
    }

    #[inline]
    pub fn is_plain(&self, byte: u8) -> bool {
        self.table.get(usize::from(byte)).is_some_and(|&mapped| mapped != SLOW)
    }

    /// Rewrites plain bytes from the start of `text`, never its last one, and returns how many.
    /// `after_space` tracks whether the output ends with a space. With `None`, spaces may repeat.
    #[inline(never)]
    pub fn copy(&self, text: &[u8], after_space: Option<&mut bool>, out: &mut Vec<u8>) -> usize {
        let [low, high]: [[u8x16; 4]; 2] = bytemuck::cast(self.table);
        let collapsed = if after_space.is_some() { 0xffff } else { 0 };
        let (mut done, mut carry) = (0, after_space.as_ref().map_or(0, |after| u32::from(**after)));
        let mut len = out.len();
        while done < MOST_PER_CALL
            && let Some(&[ref bytes @ .., next]) = text[done..].first_chunk::<17>()
        {
            // Most runs are short, so the room grows with the run.
            if out.len() < len + 16 {
                out.resize(len + 64 + 4 * done, 0);
            }
            let slots = out[len..].first_chunk_mut().expect("there is room");
            let bytes = u8x16::from(*bytes);
            let mapped = if self.keeps_printable {
                let is_delete = bytes.simd_eq(u8x16::splat(0x7f));
                let is_printable = bytes.simd_ge(u8x16::splat(b' ')) & !is_delete;
                [low[0], low[1]].shuffle_zeroing(bytes)
                    | bytes & is_printable
                    | u8x16::splat(self.table[0x7f]) & is_delete
            } else {
                low.shuffle_zeroing(bytes) | high.shuffle_zeroing(bytes ^ u8x16::splat(64))
            };
            // A byte before a character beyond ASCII is not plain: "e" may combine with an accent.
            let before_non_ascii = (bytes.to_bitmask() | u32::from(next >> 7) << 16) >> 1;
            let slow = (mapped | bytes).to_bitmask() | before_non_ascii;
            let spaces = mapped.simd_eq(u8x16::splat(b' ')).to_bitmask() & collapsed;
            let follows_space = spaces << 1 | carry;
            if slow != 0 {
                let plain = slow.trailing_zeros();
                len += write_kept(mapped, spaces & follows_space | !0 << plain, slots);
                (done, carry) = (done + plain as usize, follows_space >> plain & 1);
                break;
            }
            len += write_kept(mapped, spaces & follows_space, slots);
            (done, carry) = (done + 16, spaces >> 15);
        }
        out.truncate(len);
        after_space.into_iter().for_each(|after| *after = carry != 0);
        done
    }
}

/// Writes the bytes whose bit in `dropped` is clear, and returns their number.
#[inline(always)]
fn write_kept(bytes: u8x16, dropped: u32, out: &mut [u8; 16]) -> usize {
    let halves = [dropped as u8, (dropped >> 8) as u8];
    let [low, high] = halves.map(|half| u64::from_ne_bytes(KEPT[usize::from(half)]));
    let places = bytemuck::cast([low, high | 0x0808_0808_0808_0808]);
    let kept: [[u8; 8]; 2] = bytemuck::cast(bytes.shuffle_zeroing(places));
    let middle = 8 - halves[0].count_ones() as usize;
    out[..8].copy_from_slice(&kept[0]);
    out[middle..][..8].copy_from_slice(&kept[1]);
    16 - (dropped as u16).count_ones() as usize
}
