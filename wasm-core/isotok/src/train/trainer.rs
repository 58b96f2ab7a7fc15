//! Merges the most frequent pair, again and again.
//!
//! The distinct pieces lie end to end in `symbols`, one entry (a place) for each byte. A token's id
//! stands at its first and its last byte, so both its neighbours are next to it and nothing is ever
//! moved. A merge visits only the places of its pair, however long their pieces are.

use super::TrainOptions;
use super::counts::Counts;
use super::pairs::{Candidate, Occurrences, Pair, PairQueue};
use crate::base::alphabet;
use crate::base::error::{Result, fail, quoted};
use crate::base::limits::{ID_BITS, Limits};
use crate::base::seed::Seed;
use crate::definition::vocab::Vocab;

/// In place of an id: between two pieces, or inside a token.
const NO_TOKEN: u32 = (1 << ID_BITS) - 1;
/// About how many places one call of `advance` visits.
const PLACES_PER_CALL: usize = 1 << 19;
/// Taking one entry from the queue counts as visiting so many places.
const POP_COST: usize = 8;

/// An id, and in the higher bits the count of its piece, so that one read from memory gives both.
#[derive(Clone, Copy)]
struct CountedSymbol(u64);

impl CountedSymbol {
    fn new(id: u32, count: u64) -> Self {
        Self(count << ID_BITS | u64::from(id))
    }

    fn id(self) -> u32 {
        self.0 as u32 & NO_TOKEN
    }

    fn count(self) -> u64 {
        self.0 >> ID_BITS
    }
}

/// Fails once the symbols and their first pairs cannot fit, so that a hopeless run ends before its
/// last text.
pub fn check_room(counts: &Counts, limits: &Limits) -> Result<()> {
    let symbols = (counts.bytes + counts.pieces + 1) * size_of::<CountedSymbol>() as u64;
    let places = (counts.bytes - counts.pieces) * size_of::<u32>() as u64;
    // No allocation may pass 2 GiB.
    if symbols > i32::MAX as u64 {
        fail!(
            Limit,
            "the texts have more distinct pieces than fit in the module; train on a sample"
        );
    } else if symbols + places > limits.memory {
        fail!(
            Limit + RaiseLimit,
            "the texts' distinct pieces need more than {} bytes of memory, whatever min_frequency is; raise the limit memory, or train on a sample",
            limits.memory
        );
    }
    Ok(())
}

/// The error for a host to give if the module runs out of memory while it trains.
pub fn out_of_memory(limits: &Limits) -> String {
    format!(
        "the texts' distinct pieces and their pairs need more than {} bytes of memory; raise min_frequency so that rare pairs are not kept, raise the limit memory, or train on a sample",
        limits.memory
    )
}

/// The new pairs on one side of a merged token, by the id of the neighbour. `ids` lists those used.
#[derive(Default)]
struct Neighbours {
    by_id: Vec<Occurrences>,
    ids: Vec<u32>,
}

impl Neighbours {
    fn new(tokens: usize) -> Self {
        Self { by_id: vec![Occurrences::default(); tokens], ids: Vec::new() }
    }

    #[inline]
    fn add(&mut self, id: u32, place: usize, count: u64) {
        let occurrences = &mut self.by_id[id as usize];
        if occurrences.places.is_empty() {
            self.ids.push(id);
        }
        occurrences.count += count;
        occurrences.places.push(place as u32);
    }

    fn pop(&mut self) -> Option<(u32, Occurrences)> {
        self.ids.pop().map(|id| (id, std::mem::take(&mut self.by_id[id as usize])))
    }
}

pub struct Trainer {
    pub vocab: Vocab,
    pub merges: Vec<Pair>,
    /// How many distinct pieces the texts have.
    pub pieces: u64,
    /// By id, a token's length in bytes. It is 0 for a marker, unless a byte or a merge spells it.
    lens: Vec<u32>,
    byte_ids: [u32; 256],
    symbols: Vec<CountedSymbol>,
    /// The pairs of single bytes, by `left << 8 | right`, until all pieces are laid out.
    first_pairs: Neighbours,
    pairs: PairQueue,
    before: Neighbours,
    after: Neighbours,
    has_passed_over: bool,
}

impl Trainer {
    pub fn new(options: &TrainOptions, counts: &mut Counts, seed: &mut Seed) -> Result<Self> {
        counts.flush();
        check_room(counts, options.alphabet.limits())?;
        if counts.pieces == 0 {
            fail!(Input, "there is no text to train on");
        }
        let (vocab, tokens) = (options.alphabet.clone(), options.vocab_size as usize);
        let byte_ids = std::array::from_fn(|byte| {
            vocab.id(&alphabet::letter(byte as u8).to_string()).expect("it has every byte")
        });
        let mut lens = vec![0; tokens];
        byte_ids.iter().for_each(|&id| lens[id as usize] = 1);
        let mut symbols = Vec::with_capacity((counts.bytes + counts.pieces + 1) as usize);
        symbols.push(CountedSymbol::new(NO_TOKEN, 0));
        Ok(Self {
            vocab,
            merges: Vec::new(),
            pieces: counts.pieces,
            lens,
            byte_ids,
            symbols,
            first_pairs: Neighbours::new(1 << 16),
            pairs: PairQueue::new(tokens, options.min_frequency, seed.hasher()),
            before: Neighbours::new(tokens),
            after: Neighbours::new(tokens),
            has_passed_over: false,
        })
    }

    /// Does a little of the work, and returns whether all is done. The first calls move the pieces
    /// from `counts` to `symbols`, and the later ones merge.
    pub fn advance(&mut self, counts: &mut Counts) -> Result<bool> {
        let end = self.symbols.len() + PLACES_PER_CALL;
        while counts.pieces > 0 {
            counts.take_some(&mut |piece, count| self.lay_out(piece, count));
            if self.symbols.len() > end {
                return Ok(false);
            }
        }
        while let Some((bytes, occurrences)) = self.first_pairs.pop() {
            let pair = [bytes >> 8, bytes & 0xff].map(|byte| self.byte_ids[byte as usize]);
            self.pairs.insert(pair, occurrences);
        }
        let mut done = 0;
        while (self.vocab.size() as usize) < self.lens.len() && !self.pairs.is_empty() {
            if done > PLACES_PER_CALL {
                return Ok(false);
            }
            done += POP_COST;
            if let Some(best) = self.pairs.try_pop()
                && let Some(id) = self.add_token(best.pair.0)?
            {
                done += best.places.len();
                self.merge(&best, id);
            }
        }
        Ok(true)
    }

    fn lay_out(&mut self, piece: &[u8], count: u64) {
        for (place, two) in (self.symbols.len()..).zip(piece.windows(2)) {
            self.first_pairs.add(u32::from(two[0]) << 8 | u32::from(two[1]), place, count);
        }
        let ids = piece.iter().map(|&byte| self.byte_ids[usize::from(byte)]);
        self.symbols.extend(ids.chain([NO_TOKEN]).map(|id| CountedSymbol::new(id, count)));
    }

    /// Records a merge and returns its token's id, unless `load` would refuse so long a token.
    fn add_token(&mut self, pair @ [left, right]: Pair) -> Result<Option<u32>> {
        let [start, end] = pair.map(|id| self.vocab.name(id).unwrap_or(""));
        if (start.len() + end.len()) as u64 > self.vocab.limits().token_length {
            self.has_passed_over = true;
            return Ok(None);
        }
        // Only a marker can have this name already: equal bytes are merged alike everywhere.
        let name = [start, end].concat();
        let id = self.vocab.id(&name).map_or_else(|| self.vocab.push(&name), Ok)?;
        self.lens[id as usize] = self.lens[left as usize] + self.lens[right as usize];
        self.merges.push(pair);
        Ok(Some(id))
    }

    /// Writes `id` wherever the pair still stands, and moves the counts of the pairs on either side
    /// to the new token: in "xab", merging "a" and "b" turns (x, a) into (x, ab).
    #[inline(never)]
    fn merge(&mut self, best: &Candidate, id: u32) {
        let Self { symbols, lens, pairs, before, after, .. } = self;
        let ([left, right], len) = (best.pair.0, |id: u32| lens[id as usize] as usize);
        for start in best.places.iter().map(|&place| place as usize) {
            let (middle, end) = (start + len(left), start + len(id));
            if symbols[start].id() != left || symbols[middle].id() != right {
                continue;
            }
            let count = symbols[start].count();
            let (previous, next) = (symbols[start - 1].id(), symbols[end].id());
            symbols[middle] = CountedSymbol::new(NO_TOKEN, count);
            symbols[start] = CountedSymbol::new(id, count);
            symbols[end - 1] = symbols[start];
            if previous != NO_TOKEN {
                before.add(previous, start - len(previous), count);
            }
            if next != NO_TOKEN {
                after.add(next, start, count);
            }
        }
        // In "abab", the first merge makes (ab, a), which the second takes away again. A pair must
        // be inserted before it is subtracted from, so `after` goes first.
        while let Some((next, occurrences)) = after.pop() {
            pairs.subtract([right, next], occurrences.count);
            pairs.insert([id, next], occurrences);
        }
        while let Some((previous, occurrences)) = before.pop() {
            pairs.subtract([previous, left], occurrences.count);
            pairs.insert([previous, id], occurrences);
        }
    }

    /// Says where the result differs from what a user would expect.
    pub fn warnings(&self, options: &TrainOptions) -> Vec<String> {
        let (size, wanted, mut warnings) = (self.vocab.size(), options.vocab_size, Vec::new());
        if size < wanted {
            let cure = if options.min_frequency > 1 { ", or lower min_frequency" } else { "" };
            warnings.push(format!(
                "the vocabulary has {size} tokens, not {wanted}: the texts have too few pairs; give more text{cure}"
            ));
        }
        if self.has_passed_over {
            warnings.push(format!(
                "pairs that make a token of more than {} bytes were passed over; to merge them, raise the limit token_length",
                self.vocab.limits().token_length
            ));
        }
        if let Some(id) = (0..options.markers).find(|&id| self.lens[id as usize] > 0) {
            warnings.push(format!(
                "the marker {} is spelled like an ordinary token, so plain text can give its id; choose another, such as <|end|>",
                quoted(self.vocab.name(id).unwrap_or(""))
            ));
        }
        warnings
    }
}
