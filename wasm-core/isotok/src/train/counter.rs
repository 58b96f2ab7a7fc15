//! Splits texts as the trained tokenizer will, and counts their pieces.

use std::borrow::Cow;

use super::counts::Counts;
use super::trainer::check_room;
use super::{TrainOptions, definition};
use crate::base::error::Result;
use crate::base::limits::Limits;
use crate::base::regex::{Dialect, Finder, Pattern};
use crate::base::seed::Seed;
use crate::base::spans::range;
use crate::base::text::{Text, well_formed};
use crate::definition::stages::Behavior;
use crate::pipeline::Tokenizer;
use crate::split::{Ends, Joins, KnownPattern, Splitter};

enum PieceFinder {
    Vector(KnownPattern, Ends, Joins),
    General(Splitter),
}

pub struct Counter {
    pub counts: Counts,
    /// The tokenizer before any merge. It knows where a long text can be divided.
    untrained: Tokenizer,
    piece_finder: PieceFinder,
    /// The end of a text that arrives in parts, from its last safe boundary on.
    held: Vec<u8>,
    limits: Limits,
}

impl Counter {
    pub fn new(options: &TrainOptions, seed: &mut Seed) -> Result<Self> {
        let (limits, untrained) =
            (*options.alphabet.limits(), definition(options, &options.alphabet, &[]));
        let untrained = Tokenizer::new(untrained, true, seed, &mut limits.work_for_loading())?;
        let piece_finder = match untrained.known_pattern() {
            Some(known) => PieceFinder::Vector(known, Ends::default(), Joins::everywhere()),
            None => {
                let pattern = Pattern::Regex(options.pattern.clone(), Dialect::Oniguruma);
                let finder = Finder::new(&pattern, &mut limits.work_for_loading())?;
                let behavior = Behavior::Isolated;
                PieceFinder::General(Splitter::Pattern { finder, behavior, invert: false })
            }
        };
        Ok(Self { counts: Counts::new(seed), untrained, piece_finder, held: Vec::new(), limits })
    }

    /// Takes the next part of a long text, and counts up to its first safe boundary. The rest waits
    /// in `held`, for the next part or for `count`.
    pub fn count_part(&mut self, part: &[u8]) -> Result<()> {
        self.limits.check_text(self.held.len() + part.len())?;
        let boundary = self.untrained.safe_boundary(part)?;
        let (before, after) = part.split_at(boundary.map_or(0, |[end, _]| end as usize));
        self.held.extend(before);
        if boundary.is_some() {
            self.count(&[])?;
        }
        self.held.extend(after);
        Ok(())
    }

    /// Counts `held` and each of `texts`. If one of them is refused, none is counted.
    pub fn count(&mut self, texts: &[Text]) -> Result<()> {
        let held = std::mem::take(&mut self.held);
        let mut checked = Vec::new();
        for &text in [Text::new(&held, held.len())].iter().chain(texts) {
            self.limits.check_text(text.len())?;
            checked.push((text, well_formed(text.bytes())?));
        }
        let texts = checked.iter().map(|(text, repaired)| match repaired {
            Cow::Borrowed(_) => *text,
            Cow::Owned(repaired) => repaired.as_str().into(),
        });
        match &mut self.piece_finder {
            PieceFinder::Vector(pattern, ends, joins) => {
                for text in texts {
                    count_known(text, *pattern, ends, joins, &mut self.counts);
                }
            }
            PieceFinder::General(splitter) => {
                let mut all = Vec::new();
                for text in texts {
                    let (mut pieces, work) = (Vec::new(), &mut self.limits.work_for(text.len()));
                    splitter.split(text.bytes(), None, &mut pieces, work)?;
                    all.push((text, pieces));
                }
                for (text, pieces) in all {
                    let spans = pieces.iter().map(|piece| range(piece.span));
                    for span in spans.filter(|span| !span.is_empty()) {
                        self.counts.add(text.slice(span), 1);
                    }
                }
            }
        }
        check_room(&self.counts, &self.limits)
    }

    /// Adds counts that another instance exported.
    pub fn import(&mut self, exported: Text) -> Result<()> {
        self.counts.import(exported);
        check_room(&self.counts, &self.limits)
    }
}

#[inline(never)]
fn count_known(
    text: Text,
    pattern: KnownPattern,
    ends: &mut Ends,
    joins: &Joins,
    counts: &mut Counts,
) {
    let mut at = 0;
    while at < text.len() {
        ends.restart(at);
        at = ends.split(pattern, joins, text);
        (0..ends.count).for_each(|index| counts.add(text.slice(ends.piece(index)), 1));
    }
}
