//! Refuses a template whose syntax tree would be too deep for the stack, before it is parsed.
//! minijinja guards only against nested brackets, but `a.b.c…` and `not not…` nest too. The depth
//! is estimated from the tokens: in `a.b.c - d`, the two dots and the minus each add a level.

use minijinja::machinery::{Span, Token};

use super::prepare::refuse;
use crate::python::Result;

const MOST_DEPTH: u32 = 1000;

// What one level costs, in proportion to the stack that it takes.
const BRACKET: u32 = 24;
const BLOCK: u32 = 12;
const OPERATOR: u32 = 6;
/// `+` and `~` cost less, since a chain like `a + b + c` is lowered to one call.
const FLAT_OPERATOR: u32 = 1;

/// The depths of what has been read inside one pair of brackets, or in a tag outside any. A term is
/// what stands between two operators, such as `a.b | trim`.
#[derive(Default)]
struct Level {
    /// The operators between terms, since the last comma.
    chain: u32,
    /// The filters, attributes and brackets of the current term.
    term: u32,
    /// The deepest term since the last comma.
    deepest_term: u32,
    /// The deepest of what came before the last comma.
    deepest: u32,
}

impl Level {
    fn depth(&self) -> u32 {
        self.deepest.max(self.chain + self.deepest_term.max(self.term))
    }

    fn end_term(&mut self, cost: u32) {
        self.deepest_term = self.deepest_term.max(std::mem::take(&mut self.term));
        self.chain += cost;
    }
}

#[derive(Default)]
pub struct Nesting {
    level: Level,
    /// The levels around `level`, one for each open bracket.
    outer: Vec<Level>,
    /// The depth that the open blocks, such as `if` and `for`, add up to.
    blocks: u32,
    /// What `blocks` was before each of them opened.
    before_blocks: Vec<u32>,
    /// The current tag is a `set` with no `=` so far. If it ends so, as `{% set x %}`, it opens a
    /// block.
    may_open_set: bool,
}

impl Nesting {
    pub fn read(&mut self, before: &Token, token: &Token, span: Span) -> Result<()> {
        use Token::*;
        let level = &mut self.level;
        match token {
            Ident(word) if matches!(before, BlockStart) => self.read_keyword(word),
            BlockEnd | VariableEnd => {
                *level = Level::default();
                if std::mem::take(&mut self.may_open_set) {
                    self.read_keyword("filter");
                }
            }
            Assign if self.outer.is_empty() => self.may_open_set = false,
            ParenOpen | BracketOpen | BraceOpen => self.outer.push(std::mem::take(level)),
            ParenClose | BracketClose | BraceClose => {
                let inner = std::mem::replace(level, self.outer.pop().unwrap_or_default());
                level.term = level.term.max(inner.depth() + BRACKET) + OPERATOR;
            }
            Comma => *level = Level { deepest: level.depth(), ..Level::default() },
            Dot | Pipe | Ident("is") => level.term += OPERATOR,
            Plus | Tilde => level.end_term(FLAT_OPERATOR),
            Minus | Mul | Div | FloorDiv | Mod | Pow | Ident("and" | "or" | "not" | "if") => {
                level.end_term(OPERATOR)
            }
            _ => {}
        }
        if self.blocks + BRACKET * self.outer.len() as u32 + self.level.depth() > MOST_DEPTH {
            return refuse(span, "the template is nested too deeply");
        }
        Ok(())
    }

    fn read_keyword(&mut self, word: &str) {
        match word {
            "set" => self.may_open_set = true,
            "elif" => self.blocks += OPERATOR,
            "else" | "break" | "continue" => {}
            _ if word.starts_with("end") => self.blocks = self.before_blocks.pop().unwrap_or(0),
            _ => {
                self.before_blocks.push(self.blocks);
                self.blocks += BLOCK;
            }
        }
    }
}
