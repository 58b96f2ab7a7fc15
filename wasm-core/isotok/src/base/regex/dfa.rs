//! Turns instructions into a table with one step per character (the subset construction).
//!
//! A state lists the instructions that are under way (its threads) by priority, so the match is the
//! one that a backtracking engine finds. The whole table is built on loading: a pattern whose
//! automaton explodes is refused there, and matching never depends on earlier texts.

use std::collections::BTreeMap;

use super::nfa::{Classes, Condition, Instruction, Nfa, Scan};
use crate::base::error::{Result, fail};
use crate::base::limits::Work;

const LARGEST_TABLE: usize = 1 << 20;
/// The state in which nothing can match any more.
pub const DEAD: usize = 0;

pub struct Dfa {
    /// `table[state + column]` is twice the next state, plus one if a match ends before the
    /// character. The column is `class + scan_bits * classes.count()`, with a bit for each `Scan`
    /// that holds here. A state is the offset of its first column.
    table: Vec<u32>,
    /// The state in which a search starts, by the class of the character before its start.
    pub starts: Vec<usize>,
}

/// The instructions that are under way, and the class of the character before.
type State = (Vec<u32>, usize);

struct DfaBuilder<'a> {
    nfa: &'a Nfa,
    classes: &'a Classes,
    columns: usize,
    looks_behind: bool,
    is_scan: bool,
    states: Vec<State>,
    offsets: BTreeMap<State, usize>,
    /// For each instruction, the last call of `follow` that reached it. `round` counts those calls.
    visited: Vec<usize>,
    round: usize,
}

impl Dfa {
    /// The table of the pattern, or of one `scan`, whose matches may start anywhere and all count.
    pub fn new(nfa: &Nfa, classes: &Classes, scan: Option<&Scan>, work: &mut Work) -> Result<Self> {
        let (start, is_scan) = (scan.map_or(nfa.start, |scan| scan.start), scan.is_some());
        let looks_behind = nfa.instructions.iter().any(|instruction| {
            matches!(instruction, Instruction::Require { condition: Condition::Previous(_), .. })
        });
        let mut builder = DfaBuilder {
            nfa,
            classes,
            columns: classes.count() << if is_scan { 0 } else { nfa.scans.len() },
            looks_behind,
            is_scan,
            states: vec![State::default()],
            offsets: BTreeMap::new(),
            visited: vec![0; nfa.instructions.len()],
            round: 0,
        };
        let starts = (0..classes.count()).map(|class| builder.offset_of(vec![start], class));
        let (starts, mut table) = (starts.collect::<Result<_>>()?, Vec::new());
        while table.len() < builder.states.len() * builder.columns {
            let (state, column) = (table.len() / builder.columns, table.len() % builder.columns);
            let (mut threads, matched) = builder.follow(state, column, work)?;
            if is_scan {
                threads.push(start);
                threads.sort_unstable();
                threads.dedup();
            }
            let next = builder.offset_of(threads, column % classes.count())?;
            table.push(2 * next as u32 + u32::from(matched));
        }
        Ok(Self { table, starts })
    }

    /// The next state, and whether a match ends before the character.
    #[inline(always)]
    pub fn advance(&self, state: usize, column: usize) -> (usize, bool) {
        let entry = self.table[state + column];
        (entry as usize / 2, entry % 2 == 1)
    }
}

impl DfaBuilder<'_> {
    /// Where this state starts in the table. A state that is new is queued in `states`.
    fn offset_of(&mut self, threads: Vec<u32>, previous: usize) -> Result<usize> {
        if threads.is_empty() {
            return Ok(DEAD);
        }
        let state = (threads, if self.looks_behind { previous } else { 0 });
        let first = self.states.len() * self.columns;
        if first > LARGEST_TABLE {
            fail!(Limit, "its automaton needs more than {LARGEST_TABLE} transitions");
        }
        Ok(*self.offsets.entry(state).or_insert_with_key(|state| {
            self.states.push(state.clone());
            first
        }))
    }

    /// The threads of a state that survive one character, and whether a match ended before it.
    fn follow(&mut self, state: usize, column: usize, work: &mut Work) -> Result<(Vec<u32>, bool)> {
        let Self { nfa, classes, .. } = *self;
        let (class, scan_bits) = (column % classes.count(), column / classes.count());
        let holds = |set: usize, class: usize| {
            class > 0 && nfa.sets[set].contains(classes.examples[class - 1])
        };
        let (threads, previous) = &self.states[state];
        let mut pending: Vec<u32> = threads.iter().rev().copied().collect();
        let (mut taken, mut matched) = (Vec::new(), false);
        self.round += 1;
        work.spend(64)?;
        while let Some(at) = pending.pop() {
            work.spend(8)?;
            if std::mem::replace(&mut self.visited[at as usize], self.round) == self.round {
                continue;
            }
            match nfa.instructions[at as usize] {
                Instruction::Match if self.is_scan => matched = true,
                // What has a lower priority than a match cannot win.
                Instruction::Match => return Ok((taken, true)),
                Instruction::Take { set, next } => taken.extend(holds(set, class).then_some(next)),
                Instruction::Fork(first, second) => pending.extend([second, first]),
                Instruction::Require { condition, negated, next } => {
                    let is_met = match condition {
                        Condition::Next(set) => holds(set, class),
                        Condition::Previous(set) => holds(set, *previous),
                        Condition::Scanned(scan) => scan_bits >> scan & 1 == 1,
                    };
                    pending.extend((is_met != negated).then_some(next));
                }
            }
        }
        Ok((taken, matched))
    }
}
