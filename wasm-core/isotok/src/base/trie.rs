//! Finds every key that starts a text. A node's children lie side by side, so one vector
//! comparison picks the next. Nothing is hashed, and building costs one sort.

use wide::{i8x16, u8x16};

use super::error::Result;
use super::limits::Work;
use super::vector::{bitmask, matches_nibbles, nibble_bits};

pub const NO_VALUE: u32 = u32::MAX;
/// About the size of a node in bytes, so that the limit on work bounds a trie's memory too.
const STEPS_PER_NODE: usize = 6;

#[derive(Clone)]
struct TrieNode {
    first_child: u32,
    value: u32,
}

/// A search that has read a text up to `end`.
#[derive(Clone, Copy, Default)]
pub struct Walk {
    pub node: u32,
    pub end: u32,
}

#[derive(Clone)]
pub struct Trie {
    /// In breadth-first order: the children of node `n` end where those of node `n + 1` start.
    nodes: Vec<TrieNode>,
    /// The byte that leads to each node.
    labels: Vec<u8>,
    /// The root's child for each byte, or 0.
    starts: [u16; 256],
    /// The tables with which `matches_nibbles` finds the bytes that may start a key.
    nibbles: [[u8; 16]; 2],
}

impl Trie {
    /// Of equal keys, the lowest value stays. An empty key never matches.
    pub fn new(keys: Vec<(&[u8], u32)>) -> Self {
        Self::of_sorted(&sorted(keys))
    }

    fn of_sorted(keys: &[(&[u8], u32)]) -> Self {
        let (mut nodes, mut labels) = (Vec::new(), vec![0]);
        let mut pending = std::collections::VecDeque::from([(keys, 0)]);
        while let Some((below, depth)) = pending.pop_front() {
            let (ended, longer) = below.split_at(below.partition_point(|key| key.0.len() == depth));
            let value = ended.first().map_or(NO_VALUE, |key| key.1);
            nodes.push(TrieNode { first_child: labels.len() as u32, value });
            for child in longer.chunk_by(|a, b| a.0[depth] == b.0[depth]) {
                labels.push(child[0].0[depth]);
                pending.push_back((child, depth + 1));
            }
        }
        nodes.push(TrieNode { first_child: labels.len() as u32, value: NO_VALUE });
        let (mut starts, mut nibbles) = ([0; 256], [[0; 16]; 2]);
        for (child, &byte) in (1..).zip(&labels[1..nodes[1].first_child as usize]) {
            let byte = usize::from(byte);
            starts[byte] = child;
            nibbles[0][byte % 16] |= 1 << (byte / 16 % 8);
            nibbles[1][byte / 16] = 1 << (byte / 16 % 8);
        }
        labels.extend([0; 32]);
        Self { nodes, labels, starts, nibbles }
    }

    /// Like `new`, but charges `work` first, since the keys come from a stranger's file.
    pub fn metered(keys: Vec<(&[u8], u32)>, work: &mut Work) -> Result<Self> {
        work.spend(keys.iter().map(|key| key.0.len()).sum::<usize>().saturating_mul(2))?;
        let (keys, mut previous) = (sorted(keys), &[][..]);
        for &(key, _) in &keys {
            // Each byte past the start that a key shares with the one before it takes a node.
            let shared = key.iter().zip(previous).take_while(|(a, b)| a == b).count();
            work.spend(STEPS_PER_NODE * (key.len() - shared))?;
            previous = key;
        }
        Ok(Self::of_sorted(&keys))
    }

    pub fn is_empty(&self) -> bool {
        self.nodes.len() == 2
    }

    #[inline]
    pub fn can_start(&self, byte: u8) -> bool {
        self.starts[usize::from(byte)] != 0
    }

    /// The first place at which a key may start.
    #[inline]
    pub fn next_start(&self, text: &[u8]) -> Option<usize> {
        let (nibbles, mut at) = (self.nibbles.map(u8x16::from), 0);
        while let Some(&bytes) = text[at..].first_chunk::<64>() {
            let vectors: [u8x16; 4] = bytemuck::cast(bytes);
            let starts = vectors.map(|vector| nibble_bits(vector, nibbles));
            if starts[0] | starts[1] | starts[2] | starts[3] != u8x16::ZERO {
                let others = bitmask(bytemuck::cast(starts), |it| it.simd_eq(i8x16::ZERO));
                return Some(at + others.trailing_ones() as usize);
            }
            at += 64;
        }
        while let Some(&bytes) = text[at..].first_chunk::<16>() {
            match matches_nibbles(bytes.into(), nibbles) {
                0 => at += 16,
                starts => return Some(at + starts.trailing_zeros() as usize),
            }
        }
        (at..text.len()).find(|&at| self.can_start(text[at]))
    }

    #[inline]
    fn child(&self, node: usize, byte: u8) -> Option<usize> {
        let end = self.nodes[node + 1].first_child as usize;
        let mut at = self.nodes[node].first_child as usize;
        while at < end {
            let labels = u8x16::from(*self.labels[at..].first_chunk()?);
            let equal = labels.simd_eq(u8x16::splat(byte)).to_bitmask();
            if equal != 0 {
                return Some(at + equal.trailing_zeros() as usize).filter(|&child| child < end);
            }
            at += 16;
        }
        None
    }

    /// For each two bytes, the node that a search reaches by them, or 0 if no key starts so.
    pub fn nodes_of_pairs(&self) -> Box<[[u32; 256]; 256]> {
        let row = |&start: &u16| {
            let (mut row, node) = ([0; 256], usize::from(start));
            let children = self.nodes[node].first_child..self.nodes[node + 1].first_child;
            for child in children.filter(|_| node != 0) {
                row[usize::from(self.labels[child as usize])] = child;
            }
            row
        };
        Vec::from_iter(self.starts.iter().map(row)).try_into().expect("there are 256 bytes")
    }

    /// Gives `reached` each walk's end and the value there, or `NO_VALUE`. Then each reads one more
    /// byte, and those that can still find a key stay. `text` must end with a byte that no key has.
    ///
    /// One search alone waits for memory at each byte, and its end cannot be predicted. Here no walk
    /// depends on another, and hardly a branch on a walk.
    #[inline(always)]
    pub fn step(&self, text: &[u8], walks: &mut Vec<Walk>, mut reached: impl FnMut(usize, u32)) {
        let (nodes, labels, all, mut kept) = (&self.nodes[..], &self.labels[..], &mut walks[..], 0);
        for nth in 0..all.len() {
            let Walk { node, end } = all[nth];
            let [this, next] = nodes[node as usize..].first_chunk().expect("one node is spare");
            let (first, byte) = (this.first_child, text[end as usize]);
            reached(end as usize, this.value);
            let halves: [u8x16; 2] =
                bytemuck::cast(*labels[first as usize..].first_chunk::<32>().expect("padding"));
            let [low, high] = halves.map(|half| half.simd_eq(u8x16::splat(byte)).to_bitmask());
            let mut child = first + (low | high << 16).trailing_zeros();
            if next.first_child - first > 32 {
                child = self.child(node as usize, byte).map_or(u32::MAX, |child| child as u32);
            }
            all[kept] = Walk { node: child, end: end + 1 };
            kept += usize::from(child < next.first_child);
        }
        walks.truncate(kept);
    }

    /// Reports the length and value of each key that starts `text`, shortest first.
    /// Returns the number of steps taken.
    #[inline]
    pub fn prefixes(&self, text: &[u8], mut found: impl FnMut(usize, u32)) -> usize {
        let mut node = text.first().map_or(0, |&byte| usize::from(self.starts[usize::from(byte)]));
        let mut len = 1;
        while node != 0 {
            if self.nodes[node].value != NO_VALUE {
                found(len, self.nodes[node].value);
            }
            node = text.get(len).and_then(|&byte| self.child(node, byte)).unwrap_or(0);
            len += 1;
        }
        len
    }
}

/// Comparing slices goes byte by byte, so this sorts by the first eight bytes as one number first.
fn sorted(keys: Vec<(&[u8], u32)>) -> Vec<(&[u8], u32)> {
    let head =
        |key: &[u8]| (0..8).fold(0, |head, at| head << 8 | u64::from(*key.get(at).unwrap_or(&0)));
    let mut headed: Vec<_> = keys.into_iter().map(|key| (head(key.0), key)).collect();
    headed.sort_unstable();
    headed.into_iter().map(|(_, key)| key).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_what_a_scan_of_all_keys_finds() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut word =
            |most| -> Vec<u8> { (0..random.usize(1..most)).map(|_| random.u8(..40)).collect() };
        let keys: std::collections::BTreeSet<Vec<u8>> = (0..5000).map(|_| word(5)).collect();
        let numbered: Vec<(&[u8], u32)> = keys.iter().map(Vec::as_slice).zip(0..).collect();
        let trie = Trie::new(numbered.clone());
        for _ in 0..2000 {
            let text = word(7);
            let mut found = Vec::new();
            trie.prefixes(&text, |len, value| found.push((&text[..len], value)));
            let expected: Vec<_> =
                numbered.iter().copied().filter(|key| text.starts_with(key.0)).collect();
            assert_eq!(found, expected);
        }
    }
}
