//! A string that knows who wrote each of its bytes. Every operation on strings carries that along,
//! so the rendered chat tells the template's markers from those in a message. In the result of
//! `'<s>' + message.content`, three bytes are the template's and the rest the message's. Such a
//! stretch of one provenance is called a run.

use std::ops::{Deref, Range};
use std::sync::Arc;

use minijinja::value::{Enumerator, Object, ObjectRepr};

use super::passes::Stamp;
use super::{Result, Value};
use crate::meter;

/// Who wrote a byte. `ChatRequest::authors` reduces these to the three that the tokenizer knows.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Author {
    /// The template's own text, in which markers count.
    Template,
    /// The tools, the other variables, and the punctuation of printed lists and dicts.
    #[default]
    Caller,
    /// The content of the message with this index.
    Content(u32),
    /// Another field of the message with this index, such as its reasoning or its tool calls.
    Field(u32),
    /// What a message holds but its speaker did not say, such as its `name`.
    Metadata,
}

impl Author {
    /// The index of the message, for a message's content and its other fields.
    pub fn message(self) -> Option<usize> {
        if let Self::Content(at) | Self::Field(at) = self { Some(at as usize) } else { None }
    }
}

/// All that a `Text` knows about a byte.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Provenance {
    pub author: Author,
    /// The byte was printed inside `{% generation %}`.
    pub is_generated: bool,
    pub stamp: Stamp,
}

impl From<Author> for Provenance {
    fn from(author: Author) -> Self {
        Self { author, is_generated: false, stamp: Stamp::default() }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Text {
    string: String,
    /// The end and the provenance of each run but the last. No run is empty.
    earlier: Vec<(usize, Provenance)>,
    /// The last run's provenance. Most strings are one run, and so `earlier` allocates nothing.
    last: Provenance,
    /// The string is Jinja's `Markup`, from `safe` or `escape`: `'<' | safe + '<'` is `<&lt;`.
    pub is_markup: bool,
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.string
    }
}

impl Text {
    pub fn new(string: impl Into<String>, author: Author) -> Self {
        Self { string: string.into(), last: author.into(), ..Self::default() }
    }

    pub fn with_capacity(bytes: usize) -> Self {
        Self { string: String::with_capacity(bytes), ..Self::default() }
    }

    pub fn push(&mut self, string: &str, provenance: impl Into<Provenance>) -> Result<()> {
        meter::spend_on_copy(string.len())?;
        let mut provenance = provenance.into();
        provenance.stamp = provenance.stamp.when_copied();
        if provenance != self.last && !string.is_empty() {
            if !self.is_empty() {
                self.earlier.push((self.len(), self.last));
            }
            self.last = provenance;
        }
        self.string.push_str(string);
        Ok(())
    }

    pub fn append(&mut self, other: &Self) -> Result<()> {
        match other.earlier.is_empty() {
            true => self.push(other, other.last),
            false => self.append_part(other, 0..other.len()),
        }
    }

    pub fn append_part(&mut self, other: &Self, bytes: Range<usize>) -> Result<()> {
        meter::spend(1)?;
        other.runs_in(bytes).try_for_each(|(run, provenance)| self.push(&other[run], provenance))
    }

    /// Appends `other` to the text that a template prints.
    pub fn append_printed(&mut self, other: &Self) -> Result<()> {
        other.runs().try_for_each(|(run, provenance)| {
            self.push(
                &other[run],
                Provenance { stamp: provenance.stamp.when_printed(), ..provenance },
            )
        })
    }

    /// Appends `other` with `change` applied to each of its runs.
    pub fn append_changed(
        &mut self,
        other: &Self,
        mut change: impl FnMut(&str, &mut String),
    ) -> Result<()> {
        meter::spend_on_chars(other)?;
        let mut changed = String::new();
        other.runs().try_for_each(|(run, provenance)| {
            changed.clear();
            change(&other[run], &mut changed);
            self.push(&changed, provenance)
        })
    }

    /// Replaces each character by what `change` writes for it, which keeps the character's author.
    pub fn map_chars(&self, mut change: impl FnMut(char, &mut String)) -> Result<Self> {
        let mut copy = Self { is_markup: self.is_markup, ..Self::default() };
        copy.append_changed(self, |run, out| run.chars().for_each(|char| change(char, out)))?;
        Ok(copy)
    }

    pub fn part(&self, bytes: Range<usize>) -> Result<Self> {
        // A new string takes two allocations or more.
        meter::spend(6)?;
        let mut part = Self { is_markup: self.is_markup, ..Self::default() };
        part.append_part(self, bytes).map(|()| part)
    }

    /// The start of a result that is built from this text: empty, and markup if this text is.
    pub fn empty_like(&self) -> Result<Self> {
        self.part(0..0)
    }

    pub fn copy(&self) -> Result<Self> {
        self.part(0..self.len())
    }

    /// Gives a `&str` such as `text.trim()` its authors back. `inner` must be borrowed from this
    /// text.
    pub fn substring(&self, inner: &str) -> Result<Self> {
        let start = inner.as_ptr() as usize - self.as_ptr() as usize;
        self.part(start..start + inner.len())
    }

    pub fn characters(&self) -> Result<Vec<Value>> {
        let one = |(at, char): (usize, char)| self.part(at..at + char.len_utf8()).map(Value::from);
        self.char_indices().map(one).collect()
    }

    pub fn count_chars(&self) -> Result<usize> {
        meter::spend_on_bytes(self.len()).map(|()| self.chars().count())
    }

    pub fn truncate(&mut self, len: usize) {
        self.string.truncate(len);
        let whole = self.earlier.partition_point(|run| run.0 < len);
        self.last = self.earlier.get(whole).map_or(self.last, |run| run.1);
        self.earlier.truncate(whole);
    }

    pub fn into_string(self) -> String {
        self.string
    }

    pub fn into_generated(mut self) -> Self {
        self.earlier.iter_mut().for_each(|run| run.1.is_generated = true);
        self.last.is_generated = true;
        self
    }

    pub fn with_markup(self, is_markup: bool) -> Self {
        Self { is_markup, ..self }
    }

    pub fn runs(&self) -> impl Iterator<Item = (Range<usize>, Provenance)> {
        self.runs_in(0..self.len())
    }

    /// The runs that overlap `bytes`, each cut to fit. Their spans are offsets in the whole text.
    pub fn runs_in(&self, bytes: Range<usize>) -> impl Iterator<Item = (Range<usize>, Provenance)> {
        let Range { mut start, end } = bytes;
        let first = self.earlier.partition_point(|run| run.0 <= start);
        let runs = self.earlier[first..].iter().copied().chain([(self.len(), self.last)]);
        runs.map_while(move |(run_end, provenance)| {
            let run = start..run_end.min(end);
            start = run.end;
            (!run.is_empty()).then_some((run, provenance))
        })
    }
}

impl From<Text> for Value {
    fn from(text: Text) -> Self {
        Self::from_object(text)
    }
}

impl Object for Text {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Iterable
    }

    fn is_true(self: &Arc<Self>) -> bool {
        !self.is_empty()
    }

    /// minijinja calls this only to unpack, as in `{% set a, b = "xy" %}`.
    fn enumerate(self: &Arc<Self>) -> Enumerator {
        self.characters().map_or(Enumerator::NonEnumerable, Enumerator::Values)
    }
}

#[cfg(test)]
mod tests {
    use super::Author::{Content, Template};
    use super::*;
    use crate::testing::{authors, fill_meter};

    fn tagged() -> Text {
        fill_meter();
        let mut text = Text::new("<a>", Template);
        for (string, author) in
            [("H", Content(0)), ("", Template), ("i", Content(0)), ("</a>", Template)]
        {
            text.push(string, author).unwrap();
        }
        text
    }

    #[test]
    fn neighbours_with_one_author_form_one_run() {
        assert_eq!(authors(&tagged()), [("<a>", Template), ("Hi", Content(0)), ("</a>", Template)]);
    }

    #[test]
    fn a_part_keeps_its_authors() {
        assert_eq!(authors(&tagged().part(2..4).unwrap()), [(">", Template), ("H", Content(0))]);
    }

    #[test]
    fn truncating_at_the_end_of_a_run_forgets_the_next_author() {
        let mut text = tagged();
        text.truncate(5);
        text.push("!", Content(0)).unwrap();
        assert_eq!(authors(&text), [("<a>", Template), ("Hi!", Content(0))]);
    }
}
