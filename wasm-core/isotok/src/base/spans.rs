//! Where a token or a character came from, in bytes.

use std::ops::Range;

/// A start and an end.
pub type Span = [u32; 2];

#[inline(always)]
pub fn span(bytes: Range<usize>) -> Span {
    [bytes.start as u32, bytes.end as u32]
}

#[inline(always)]
pub fn range([start, end]: Span) -> Range<usize> {
    start as usize..end as usize
}

/// The smallest span that covers both.
pub fn join(a: Span, b: Span) -> Span {
    [a[0].min(b[0]), a[1].max(b[1])]
}

/// Takes a span of a rewritten text back to the earlier text. `origins` has the earlier span of
/// each rewritten byte, or is empty if no byte moved. An empty span stays empty.
pub fn trace(origins: &[Span], span: Span) -> Span {
    let Some(&[_, last]) = origins.last() else { return span };
    let joined = origins[range(span)].iter().copied().reduce(join);
    joined.unwrap_or([origins.get(span[0] as usize).map_or(last, |next| next[0]); 2])
}
