//! Parses a regular expression. Anchors and possessive repeats become look-arounds, so that the
//! automaton has one kind of condition to know. What it cannot run exactly is refused by name.

use super::Dialect;
use super::sets::CharSet;
use crate::base::error::{Result, fail, quoted};
use crate::base::limits::Work;
use crate::base::unicode::Properties;

const DEEPEST: usize = 32;

/// A parsed expression. `Look` is a look-ahead or a look-behind, such as `(?!\S)`. Of an
/// `Alternation`, the first branch that leads to a match wins, and not the longest.
#[derive(Clone, PartialEq)]
pub enum Node {
    Set(CharSet),
    Concatenation(Vec<Node>),
    Alternation(Vec<Node>),
    Repeat { node: Box<Node>, least: u32, most: Option<u32>, is_lazy: bool },
    Look { node: Box<Node>, behind: bool, negated: bool },
}

impl Node {
    fn may_be_empty(&self) -> bool {
        match self {
            Self::Set(_) => false,
            Self::Concatenation(nodes) => nodes.iter().all(Self::may_be_empty),
            Self::Alternation(nodes) => nodes.iter().any(Self::may_be_empty),
            Self::Repeat { node, least, .. } => *least == 0 || node.may_be_empty(),
            Self::Look { .. } => true,
        }
    }

    /// Whether it can match in only one way, so that an atomic group around it changes nothing.
    fn has_no_choice(&self) -> bool {
        match self {
            Self::Set(_) | Self::Look { .. } => true,
            Self::Concatenation(nodes) => nodes.iter().all(Self::has_no_choice),
            Self::Alternation(nodes) => nodes.len() == 1 && nodes[0].has_no_choice(),
            Self::Repeat { node, least, most, .. } => Some(*least) == *most && node.has_no_choice(),
        }
    }

    fn repeated(self, least: u32, most: Option<u32>) -> Self {
        Self::Repeat { node: Box::new(self), least, most, is_lazy: false }
    }
}

fn next_is(set: &CharSet, holds: bool) -> Node {
    Node::Look { node: Box::new(Node::Set(set.clone())), behind: false, negated: !holds }
}

fn previous_is(set: &CharSet, holds: bool) -> Node {
    Node::Look { node: Box::new(Node::Set(set.clone())), behind: true, negated: !holds }
}

pub fn unsupported<T>(construct: &str) -> Result<T> {
    fail!(Vocabulary, "{construct} is not supported")
}

pub fn parse(source: &str, dialect: Dialect, work: &mut Work) -> Result<Node> {
    let mut parser = Parser::new(source, dialect, work);
    let node = parser.alternation()?;
    if !parser.rest.is_empty() {
        fail!(Vocabulary, "a ) closes no group");
    }
    Ok(node)
}

pub struct Parser<'a> {
    pub rest: &'a str,
    pub dialect: Dialect,
    pub ignores_case: bool,
    depth: usize,
    pub work: &'a mut Work,
}

impl<'a> Parser<'a> {
    pub fn new(source: &'a str, dialect: Dialect, work: &'a mut Work) -> Self {
        Self { rest: source, dialect, ignores_case: false, depth: 0, work }
    }

    pub fn eat(&mut self, start: &str) -> bool {
        self.rest.strip_prefix(start).inspect(|rest| self.rest = rest).is_some()
    }

    pub fn next(&mut self) -> Result<char> {
        let Some(char) = self.rest.chars().next() else { fail!(Vocabulary, "it ends too early") };
        self.rest = &self.rest[char.len_utf8()..];
        Ok(char)
    }

    pub fn nested<T>(&mut self, parse: fn(&mut Self) -> Result<T>) -> Result<T> {
        self.depth += 1;
        if self.depth > DEEPEST {
            fail!(Limit, "it is nested more than {DEEPEST} deep");
        }
        parse(self).inspect(|_| self.depth -= 1)
    }

    fn alternation(&mut self) -> Result<Node> {
        let mut branches = vec![self.concatenation()?];
        while self.eat("|") {
            branches.push(self.concatenation()?);
        }
        Ok(if branches.len() == 1 { branches.remove(0) } else { Node::Alternation(branches) })
    }

    fn concatenation(&mut self) -> Result<Node> {
        let mut nodes = Vec::new();
        while !self.rest.is_empty() && !self.rest.starts_with(['|', ')']) {
            let atom = self.atom()?;
            nodes.push(self.repeats(atom)?);
        }
        Ok(if nodes.len() == 1 { nodes.remove(0) } else { Node::Concatenation(nodes) })
    }

    fn atom(&mut self) -> Result<Node> {
        if self.eat("(") {
            return self.nested(Self::group);
        } else if let Some(anchor) = self.anchor()? {
            return Ok(anchor);
        } else if self.rest.starts_with(['*', '+', '?']) || self.count().is_some() {
            fail!(Vocabulary, "a repeat has nothing before it");
        }
        // Oniguruma lets two letters match one ligature, or a sharp s.
        let two = self.rest.get(..2).unwrap_or("").to_ascii_lowercase();
        if self.ignores_case
            && self.dialect == Dialect::Oniguruma
            && ["ss", "st", "ff", "fi", "fl"].contains(&two.as_str())
        {
            return unsupported(&format!("ignoring the case of {}", quoted(&two)));
        }
        self.set().map(Node::Set)
    }

    fn anchor(&mut self) -> Result<Option<Node>> {
        let (any, by_lines) = (CharSet::all(), self.dialect == Dialect::Oniguruma);
        let newline = || CharSet::of("\n");
        let is_boundary = self.rest.starts_with(r"\b");
        Ok(Some(if self.eat(r"\A") || !by_lines && self.eat("^") {
            previous_is(&any, false)
        } else if self.eat(r"\z") || !by_lines && self.eat("$") {
            next_is(&any, false)
        } else if self.eat("^") {
            let inner = vec![previous_is(&newline(), true), next_is(&any, true)];
            Node::Alternation(vec![previous_is(&any, false), Node::Concatenation(inner)])
        } else if self.eat("$") {
            next_is(&newline().inverted_if(true), false)
        } else if self.eat(r"\b") || self.eat(r"\B") {
            let word = self.word_characters(false);
            self.work.spend(16 * word.0.len())?;
            Node::Alternation(Vec::from([true, false].map(|before| {
                let after = before != is_boundary;
                Node::Concatenation(vec![previous_is(&word, before), next_is(&word, after)])
            })))
        } else {
            return Ok(None);
        }))
    }

    /// `\w`
    pub fn word_characters(&self, in_brackets: bool) -> CharSet {
        let word = CharSet::having(Properties::is_word);
        if self.dialect == Dialect::Tiktoken {
            return word;
        }
        // Oniguruma leaves out the zero-width joiners, and outside brackets adds six of Latin-1.
        let latin = CharSet::of(if in_brackets { "" } else { "²³¹¼½¾" });
        word.without(&CharSet::of("\u{200c}\u{200d}")).union(&latin)
    }

    /// Parses a group after its `(`.
    fn group(&mut self) -> Result<Node> {
        let outer_case = self.ignores_case;
        if self.eat("?i)") {
            self.ignores_case = true;
            // To Oniguruma, `a(?i)b|c` is `a(?i:b|c)`.
            return match self.dialect {
                Dialect::Oniguruma => self.alternation(),
                Dialect::Tiktoken => Ok(Node::Concatenation(Vec::new())),
            };
        }
        let looks =
            [("?=", false, false), ("?!", false, true), ("?<=", true, false), ("?<!", true, true)];
        let look = looks.into_iter().find(|look| self.eat(look.0));
        let is_atomic = look.is_none() && self.eat("?>");
        if is_atomic || look.is_some() || self.eat("?:") {
        } else if self.eat("?i:") {
            self.ignores_case = true;
        } else if self.eat("?<") || self.eat("?P<") {
            while self.next()? != '>' {}
        } else if self.rest.starts_with('?') {
            let start: String = self.rest.chars().take(2).collect();
            return unsupported(&format!("the group {}", quoted(&format!("({start}"))));
        }
        let node = self.alternation()?;
        if !self.eat(")") {
            fail!(Vocabulary, "a group is not closed");
        } else if is_atomic && !node.has_no_choice() {
            return unsupported("an atomic group around a choice");
        }
        self.ignores_case = outer_case;
        Ok(match look {
            Some((_, behind, negated)) => Node::Look { node: Box::new(node), behind, negated },
            None => node,
        })
    }

    /// Takes `{2}`, `{2,}`, `{,3}` or `{2,3}`. Also says whether it has a comma.
    pub fn count(&mut self) -> Option<(u32, Option<u32>, bool)> {
        let inside = self.rest.strip_prefix('{')?;
        let len = inside.find(|char: char| !char.is_ascii_digit() && char != ',')?;
        let (inside, rest) = (&inside[..len], inside[len..].strip_prefix('}')?);
        let (least, most) = match inside.split_once(',').unwrap_or((inside, inside)) {
            (least, "") => (least.parse().ok()?, None),
            ("", most) => (0, Some(most.parse().ok()?)),
            (least, most) => (least.parse().ok()?, Some(most.parse().ok()?)),
        };
        self.rest = rest;
        Some((least, most, inside.contains(',')))
    }

    /// Applies the repeats that follow `node`, such as `*?` or `{2,3}`, if there are any.
    fn repeats(&mut self, mut node: Node) -> Result<Node> {
        // In Oniguruma, `{1,3}+` and `{2}?` are one repeat of another. In tiktoken they are a
        // possessive and a lazy repeat.
        let is_tiktoken = self.dialect == Dialect::Tiktoken;
        let signs = [("?", 0, Some(1)), ("*", 0, None), ("+", 1, None)];
        for _ in 0..3 {
            let sign = signs.into_iter().find(|sign| self.eat(sign.0));
            let (least, most, may_be_lazy, may_possess) = if let Some((_, least, most)) = sign {
                (least, most, true, true)
            } else if let Some((least, most, has_comma)) = self.count() {
                (least, most, has_comma || is_tiktoken, is_tiktoken)
            } else {
                return Ok(node);
            };
            if most.is_some_and(|most| most < least) {
                return unsupported("a repeat that counts down");
            } else if most != Some(1) && node.may_be_empty() {
                return unsupported("a repeat of what may be empty");
            }
            node = if may_possess && self.eat("+") {
                possessive(node, least, most)?
            } else {
                let is_lazy = may_be_lazy && self.eat("?");
                Node::Repeat { node: Box::new(node), least, most, is_lazy }
            };
        }
        unsupported("a repeat of a repeat of a repeat")
    }
}

/// Writes a possessive repeat as a plain one that may stop only at its limit, or where no more
/// would match: `a++` is `a+(?!a)`, and `a{1,3}+` is `a{3}|a{1,3}(?!a)`.
fn possessive(node: Node, least: u32, most: Option<u32>) -> Result<Node> {
    let Node::Set(set) = &node else { return unsupported("a possessive repeat of a group") };
    let stop = next_is(set, false);
    let stopped = Node::Concatenation(vec![node.clone().repeated(least, most), stop]);
    Ok(match most {
        Some(most) => Node::Alternation(vec![node.repeated(most, Some(most)), stopped]),
        None => stopped,
    })
}
