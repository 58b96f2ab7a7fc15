//! Compiles a parsed expression into instructions (Thompson's construction), and sorts characters
//! into classes, within which no instruction tells them apart.

use super::sets::CharSet;
use super::syntax::{Node, unsupported};
use crate::base::error::{Result, fail};
use crate::base::limits::Work;
use crate::base::tables::in_runs;

const MOST_INSTRUCTIONS: usize = 20_000;
/// Each scan doubles the automaton's table.
const MOST_SCANS: usize = 4;

/// `Take` reads a character of `Nfa::sets[set]`, `Require` only tests, and `Fork` goes two ways, of
/// which the first has priority. Each `u32` is the index of the instruction to go on with.
#[derive(Clone, Copy)]
pub enum Instruction {
    Match,
    Take { set: usize, next: u32 },
    Fork(u32, u32),
    Require { condition: Condition, negated: bool, next: u32 },
}

#[derive(Clone, Copy)]
pub enum Condition {
    /// The next character is in the set with this index.
    Next(usize),
    Previous(usize),
    /// The look-around of `Nfa::scans[index]` holds here.
    Scanned(usize),
}

/// A look-around of more than one character, such as `(?<=ab)`. An automaton of its own first reads
/// the whole text, and notes each place where the look-around holds.
pub struct Scan {
    pub start: u32,
    /// A look-ahead is read from the text's end, so that a match ends where it is needed.
    pub backwards: bool,
}

#[derive(Default)]
pub struct Nfa {
    pub instructions: Vec<Instruction>,
    pub sets: Vec<CharSet>,
    pub scans: Vec<Scan>,
    pub start: u32,
    /// While a scan is being compiled, its `backwards`.
    scanning: Option<bool>,
}

impl Nfa {
    pub fn new(node: &Node, work: &mut Work) -> Result<Self> {
        let mut nfa = Self { instructions: vec![Instruction::Match], ..Self::default() };
        nfa.start = nfa.compile(node, 0, work)?;
        Ok(nfa)
    }

    fn push(&mut self, instruction: Instruction) -> Result<u32> {
        if self.instructions.len() == MOST_INSTRUCTIONS {
            fail!(Limit, "it needs more than {MOST_INSTRUCTIONS} instructions");
        }
        self.instructions.push(instruction);
        Ok(self.instructions.len() as u32 - 1)
    }

    fn index_of(&mut self, set: &CharSet, work: &mut Work) -> Result<usize> {
        work.spend(self.sets.len() + set.0.len())?;
        Ok(self.sets.iter().position(|known| known == set).unwrap_or_else(|| {
            self.sets.push(set.clone());
            self.sets.len() - 1
        }))
    }

    /// Adds instructions that match `node` and go on to `next`, and returns the first of them. So a
    /// sequence is compiled from its end.
    fn compile(&mut self, node: &Node, mut next: u32, work: &mut Work) -> Result<u32> {
        work.spend(16)?;
        let backwards = self.scanning == Some(true);
        match node {
            Node::Set(set) => {
                let set = self.index_of(set, work)?;
                next = self.push(Instruction::Take { set, next })?;
            }
            Node::Concatenation(nodes) => {
                for at in 0..nodes.len() {
                    let node = &nodes[if backwards { at } else { nodes.len() - 1 - at }];
                    next = self.compile(node, next, work)?;
                }
            }
            Node::Alternation(nodes) => {
                let exit = next;
                for (at, node) in nodes.iter().rev().enumerate() {
                    let start = self.compile(node, exit, work)?;
                    next = if at == 0 { start } else { self.push(Instruction::Fork(start, next))? };
                }
            }
            &Node::Repeat { ref node, least, most, is_lazy } => {
                let exit = next;
                let fork = |more| match is_lazy {
                    true => Instruction::Fork(exit, more),
                    false => Instruction::Fork(more, exit),
                };
                if most.is_none() {
                    next = self.push(Instruction::Match)?;
                    self.instructions[next as usize] = fork(self.compile(node, next, work)?);
                }
                for _ in least..most.unwrap_or(0) {
                    let more = self.compile(node, next, work)?;
                    next = self.push(fork(more))?;
                }
                for _ in 0..least {
                    next = self.compile(node, next, work)?;
                }
            }
            &Node::Look { ref node, behind, negated } => {
                let condition = match &**node {
                    Node::Set(set) if behind == backwards => {
                        Condition::Next(self.index_of(set, work)?)
                    }
                    Node::Set(set) => Condition::Previous(self.index_of(set, work)?),
                    longer => Condition::Scanned(self.add_scan(longer, !behind, work)?),
                };
                next = self.push(Instruction::Require { condition, negated, next })?;
            }
        }
        Ok(next)
    }

    fn add_scan(&mut self, node: &Node, backwards: bool, work: &mut Work) -> Result<usize> {
        if self.scanning.replace(backwards).is_some() {
            return unsupported("a look-around of several characters inside another");
        } else if self.scans.len() == MOST_SCANS {
            fail!(Limit, "it has more than {MOST_SCANS} look-arounds of several characters");
        }
        let start = self.compile(node, 0, work)?;
        self.scanning = None;
        self.scans.push(Scan { start, backwards });
        Ok(self.scans.len() - 1)
    }
}

/// Characters that are in the same sets share a class, and so a column of the automaton's table.
/// `[a-z]+\d` has three: a to z, the digits, and the rest. Class 0 stands for the edge of the text.
pub struct Classes {
    basic_plane: Vec<u16>,
    runs: Vec<(u32, u16)>,
    /// A character of each class from 1 on.
    pub examples: Vec<u32>,
}

impl Classes {
    /// Starts with one class, and lets each set divide each class into its members and the others.
    pub fn new(sets: &[CharSet], work: &mut Work) -> Result<Self> {
        let mut edges: Vec<u32> = sets.iter().flat_map(|set| set.0.iter().copied()).collect();
        edges.push(0);
        edges.sort_unstable();
        edges.dedup();
        let mut runs: Vec<(u32, u16)> = edges.into_iter().map(|edge| (edge, 1)).collect();
        let mut examples = vec![0];
        for set in sets {
            work.spend(runs.len().saturating_mul(16))?;
            let mut renamed = vec![[0; 2]; examples.len() + 1];
            examples.clear();
            for (first, class) in &mut runs {
                let new = &mut renamed[usize::from(*class)][usize::from(set.contains(*first))];
                if *new == 0 {
                    examples.push(*first);
                    let Ok(count) = u16::try_from(examples.len()) else {
                        fail!(Limit, "it tells too many characters apart")
                    };
                    *new = count;
                }
                *class = *new;
            }
        }
        let mut basic_plane = Vec::with_capacity(0x10000);
        for (at, &(_, class)) in runs.iter().enumerate() {
            let end = runs.get(at + 1).map_or(0x10000, |next| next.0.min(0x10000));
            basic_plane.resize(end as usize, class);
        }
        Ok(Self { basic_plane, runs, examples })
    }

    pub fn count(&self) -> usize {
        self.examples.len() + 1
    }

    #[inline(always)]
    pub fn of(&self, code: u32) -> usize {
        let near = self.basic_plane.get(code as usize).copied();
        near.unwrap_or_else(|| in_runs(&self.runs, code)).into()
    }
}
