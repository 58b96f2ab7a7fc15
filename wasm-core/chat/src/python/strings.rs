//! The operations on strings that methods and filters share.

use super::args::size;
use super::unicode::{Case, change_case, is_line_break, is_space};
use super::{Author, Result, Text, raise};
use crate::meter;

/// Python's `strip()`, on a plain `&str`.
pub fn stripped(text: &str) -> &str {
    text.trim_matches(is_space)
}

/// `sides` says whether to strip the start and the end.
pub fn strip(text: &Text, chars: Option<&Text>, sides: [bool; 2]) -> Result<Text> {
    let cost = 1 + chars.map_or(0, |chars| chars.len() / 16);
    let is_stripped = |char| {
        meter::spend(cost).is_ok() && chars.map_or(is_space(char), |chars| chars.contains(char))
    };
    let rest = if sides[0] { text.trim_start_matches(is_stripped) } else { text };
    // The closure cannot return the meter's error, and only stops. `substring` then fails with it.
    text.substring(if sides[1] { rest.trim_end_matches(is_stripped) } else { rest })
}

pub fn lower(text: &Text) -> Result<Text> {
    change_case(text, |_, _| Case::Lower)
}

pub fn repeat(text: &Text, times: usize) -> Result<Text> {
    meter::spend_on_bytes(text.len().saturating_mul(times))?;
    let mut repeated = text.empty_like()?;
    match text.runs().next() {
        None => {}
        Some((run, provenance)) if run.len() == text.len() => {
            repeated.push(&text.repeat(times), provenance)?
        }
        Some(_) => (0..times).try_for_each(|_| repeated.append(text))?,
    }
    Ok(repeated)
}

pub fn spaces(count: i64) -> Result<Text> {
    repeat(&Text::new(" ", Author::Template), size(count))
}

/// Puts `before` copies of `fill` in front of `text`, and `after` copies behind it.
pub fn pad(text: &Text, fill: &Text, [before, after]: [usize; 2]) -> Result<Text> {
    let mut padded = repeat(fill, before)?.with_markup(text.is_markup);
    padded.append(text)?;
    padded.append(&repeat(fill, after)?).map(|()| padded)
}

pub fn center(text: &Text, width: i64, fill: &Text) -> Result<Text> {
    let room = size(width).saturating_sub(text.count_chars()?);
    // Python puts an odd space on the left only if the width is odd.
    let before = room / 2 + (room & size(width) & 1);
    pad(text, fill, [before, room - before])
}

/// markupsafe's `escape`, whether or not `text` is markup already.
pub fn escape(text: &Text) -> Result<Text> {
    let escaped = text.map_chars(|char, out| match char {
        '&' => out.push_str("&amp;"),
        '<' => out.push_str("&lt;"),
        '>' => out.push_str("&gt;"),
        '\'' => out.push_str("&#39;"),
        '"' => out.push_str("&#34;"),
        _ => out.push(char),
    })?;
    Ok(escaped.with_markup(true))
}

/// Appends `text`, escaped if it is plain and `out` is markup.
pub fn append_escaping(out: &mut Text, text: &Text) -> Result<()> {
    if out.is_markup && !text.is_markup { out.append(&escape(text)?) } else { out.append(text) }
}

pub fn spend_on_search(text: &str, part: &str) -> Result<()> {
    meter::spend_on_bytes(4 * (text.len() + part.len()))
}

pub fn replace(text: &Text, old: &str, new: &Text, most: usize) -> Result<Text> {
    spend_on_search(text, old)?;
    let (mut replaced, mut done) = (text.empty_like()?, 0);
    for (at, _) in text.match_indices(old).take(most) {
        replaced.append_part(text, done..at)?;
        append_escaping(&mut replaced, new)?;
        done = at + old.len();
    }
    replaced.append_part(text, done..text.len()).map(|()| replaced)
}

/// Checks the separator of `split` or `partition`, and pays for finding it.
pub fn start_split(text: &str, separator: &str) -> Result<()> {
    if separator.is_empty() {
        raise!("cannot split at an empty separator");
    }
    spend_on_search(text, separator)
}

/// Python's `split`, or with `backwards` its `rsplit`. With no `by`, it splits at runs of
/// whitespace.
pub fn split(text: &Text, by: Option<&Text>, most: usize, backwards: bool) -> Result<Vec<Text>> {
    let Some(by) = by else { return split_at_spaces(text, most, backwards) };
    start_split(text, by)?;
    let (count, part) = (most.saturating_add(1), |part| text.substring(part));
    if !backwards {
        return text.splitn(count, &**by).map(part).collect();
    }
    let mut parts = text.rsplitn(count, &**by).map(part).collect::<Result<Vec<_>>>()?;
    parts.reverse();
    Ok(parts)
}

fn split_at_spaces(text: &Text, most: usize, backwards: bool) -> Result<Vec<Text>> {
    meter::spend_on_chars(text)?;
    let (mut parts, mut rest) = (Vec::new(), &**text);
    loop {
        rest = if backwards {
            rest.trim_end_matches(is_space)
        } else {
            rest.trim_start_matches(is_space)
        };
        if rest.is_empty() {
            break;
        }
        let halves = match backwards {
            _ if parts.len() == most => None,
            true => rest.rsplit_once(is_space).map(|(before, word)| (word, before)),
            false => rest.split_once(is_space),
        };
        let (word, others) = halves.unwrap_or((rest, ""));
        parts.push(text.substring(word)?);
        rest = others;
    }
    if backwards {
        parts.reverse();
    }
    Ok(parts)
}

pub fn lines(text: &Text, keeps_ends: bool) -> Result<Vec<Text>> {
    meter::spend_on_chars(text)?;
    let (mut lines, mut rest) = (Vec::new(), &**text);
    while !rest.is_empty() {
        let (end, line_break) =
            rest.match_indices(is_line_break).next().unwrap_or((rest.len(), ""));
        let next = end + if rest[end..].starts_with("\r\n") { 2 } else { line_break.len() };
        lines.push(text.substring(&rest[..if keeps_ends { next } else { end }])?);
        rest = &rest[next..];
    }
    Ok(lines)
}

pub fn expand_tabs(text: &Text, width: usize) -> Result<Text> {
    meter::spend_on_bytes(text.matches('\t').count().saturating_mul(width).saturating_mul(8))?;
    let mut column = 0;
    text.map_chars(|char, out| {
        let count = if char == '\t' { width - column % width.max(1) * width.min(1) } else { 1 };
        out.extend(std::iter::repeat_n(if char == '\t' { ' ' } else { char }, count));
        column = if matches!(char, '\n' | '\r') { 0 } else { column + count };
    })
}
