//! Who wrote each token of a chat.

use super::{Author, Chat};
use crate::base::spans::Span;

impl Chat<'_> {
    /// The author of each of the `tokens`. One that overlaps any of the assistant's `turns` is the
    /// assistant's, also if the template printed it, as it does the marker that ends a turn.
    pub fn authors_of(&self, tokens: &[Span], turns: &[Span]) -> Vec<Author> {
        let starts = [0].into_iter().chain(self.authors.iter().map(|stretch| stretch.0));
        let given = starts.zip(&self.authors).filter(|(_, stretch)| stretch.1 != Author::Template);
        let given = Vec::from_iter(given.map(|(start, &(end, _))| [start, end]));
        let author = |&token: &Span| match overlaps(token, turns) {
            true => Author::Assistant,
            false if overlaps(token, &given) => Author::Others,
            false => Author::Template,
        };
        tokens.iter().map(author).collect()
    }
}

/// `spans` are in order.
pub fn overlaps([start, end]: Span, spans: &[Span]) -> bool {
    let next = spans.get(spans.partition_point(|span| span[1] <= start));
    // A space that a tokenizer adds may have an empty span, just before its word.
    next.is_some_and(|span| span[0] < end.max(start + 1))
}
