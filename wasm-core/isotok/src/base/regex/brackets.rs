//! Parses what matches one character: a literal, an escape, or a class in brackets.

use super::Dialect;
use super::sets::CharSet;
use super::syntax::{Parser, unsupported};
use crate::base::error::{Result, fail, quoted};
use crate::base::unicode::Properties;

enum CharOrSet {
    Char(char),
    Set(CharSet),
}

impl Parser<'_> {
    pub fn set(&mut self) -> Result<CharSet> {
        if self.eat(".") {
            return Ok(CharSet::of("\n").inverted_if(true));
        }
        let is_class = self.rest.starts_with('[');
        match self.item(false)? {
            CharOrSet::Char(char) => self.folded(CharSet::range(char, char)),
            CharOrSet::Set(set) if is_class => Ok(set),
            CharOrSet::Set(set) => self.folded(set),
        }
    }

    fn item(&mut self, in_brackets: bool) -> Result<CharOrSet> {
        let item = match self.next()? {
            '[' if in_brackets && self.rest.starts_with(':') && self.rest.contains(":]") => {
                return unsupported("a POSIX class such as [:alpha:]");
            }
            '[' => CharOrSet::Set(self.nested(Self::brackets)?),
            '\\' => self.escape(in_brackets)?,
            char => CharOrSet::Char(char),
        };
        // Reading a Unicode table takes thousands of steps.
        self.work.spend(if let CharOrSet::Set(_) = item { 20_000 } else { 200 })?;
        Ok(item)
    }

    /// Parses a class after its `[`. With `&&`, as in `[\p{L}&&[^a]]`, all sides must match.
    fn brackets(&mut self) -> Result<CharSet> {
        let negated = self.eat("^");
        let (mut allowed, mut set, mut is_first) = (CharSet::all(), CharSet::default(), true);
        while std::mem::take(&mut is_first) || !self.eat("]") {
            if self.eat("&&") {
                allowed = allowed.intersection(&std::mem::take(&mut set));
                continue;
            } else if self.dialect == Dialect::Tiktoken && (self.eat("--") || self.eat("~~")) {
                return unsupported("a difference of classes");
            }
            let more = match self.item(true)? {
                CharOrSet::Set(more) => more,
                CharOrSet::Char(first) if !self.rest.starts_with("-]") && self.eat("-") => {
                    match self.item(true)? {
                        CharOrSet::Char(last) if first <= last => CharSet::range(first, last),
                        _ => fail!(Vocabulary, "a range in brackets is empty"),
                    }
                }
                CharOrSet::Char(char) => CharSet::range(char, char),
            };
            self.work.spend(4 * set.0.len())?;
            set = set.union(&more);
        }
        Ok(self.folded(allowed.intersection(&set))?.inverted_if(negated))
    }

    /// Parses an escape after its backslash.
    fn escape(&mut self, in_brackets: bool) -> Result<CharOrSet> {
        let letter = self.next()?;
        let set = match letter {
            's' | 'S' => CharSet::spaces(),
            'd' | 'D' => CharSet::having(Properties::is_decimal),
            'w' | 'W' => self.word_characters(in_brackets),
            'p' | 'P' => self.property()?,
            'x' | 'u' => return self.code_point(letter).map(CharOrSet::Char),
            '1'..='9' | 'k' => return unsupported("a back-reference"),
            _ if let Some(at) = "nrtfvae".find(letter) => {
                return Ok(CharOrSet::Char(b"\n\r\t\x0c\x0b\x07\x1b"[at].into()));
            }
            _ if !letter.is_ascii_alphanumeric() => return Ok(CharOrSet::Char(letter)),
            _ => return unsupported(&format!("the escape \\{letter}")),
        };
        Ok(CharOrSet::Set(set.inverted_if(letter.is_ascii_uppercase())))
    }

    fn braced(&mut self) -> Option<&str> {
        let inside;
        (inside, self.rest) = self.rest.strip_prefix('{')?.split_once('}')?;
        Some(inside)
    }

    fn property(&mut self) -> Result<CharSet> {
        let Some(name) = self.braced() else { fail!(Vocabulary, "\\p needs a name in braces") };
        match CharSet::property(name.trim_start_matches('^')) {
            Some(set) => Ok(set.inverted_if(name.starts_with('^'))),
            None => fail!(
                Vocabulary,
                "the property {} is not supported; general categories and scripts are",
                quoted(name)
            ),
        }
    }

    fn code_point(&mut self, letter: char) -> Result<char> {
        let hex = |digits: &str| u32::from_str_radix(digits, 16).ok().and_then(char::from_u32);
        let found = match self.braced() {
            Some(digits) => hex(digits),
            None => {
                let len = if letter == 'x' { 2 } else { 4 };
                let digits;
                (digits, self.rest) = self.rest.split_at_checked(len).unwrap_or_default();
                // To Oniguruma, `\xe9` is a byte and not a character.
                let is_byte = letter == 'x' && self.dialect == Dialect::Oniguruma;
                hex(digits).filter(|char| char.is_ascii() || !is_byte)
            }
        };
        let Some(char) = found else {
            fail!(Vocabulary, "a \\{letter} escape that names no character is not supported")
        };
        Ok(char)
    }

    /// Adds each letter's other cases, where the pattern ignores case.
    fn folded(&mut self, mut set: CharSet) -> Result<CharSet> {
        if !self.ignores_case {
            return Ok(set);
        }
        self.work.spend(40_000)?;
        let foreign = CharSet::having(Properties::is_cased).without(&CharSet::range('A', 'z'));
        if foreign.intersection(&set) != CharSet::default() {
            return unsupported("ignoring the case of letters beyond ASCII");
        }
        for lower in 'a'..='z' {
            // The long s and the Kelvin sign fold to ASCII.
            let third = [('s', "ſ"), ('k', "\u{212a}")].into_iter().find(|third| third.0 == lower);
            let cases = [lower, lower.to_ascii_uppercase()];
            if cases.iter().any(|&case| set.contains(case)) {
                let all = String::from_iter(cases) + third.map_or("", |third| third.1);
                set = set.union(&CharSet::of(&all));
            }
        }
        Ok(set)
    }
}
