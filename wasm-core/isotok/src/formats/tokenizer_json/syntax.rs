//! The regular expressions of version 2.0, each of which names its `syntax`.
//!
//! `tokenizers` 1.0 runs them all on fancy-regex, as tiktoken does. For "oniguruma" it uses a mode
//! that imitates that engine, though not in everything. Where our dialect of the same name would
//! match other text, the pattern is refused.

use crate::base::error::{Result, fail, quoted};
use crate::base::json::Fields;
use crate::base::regex::{Dialect, Pattern};

const SYNTAXES: [(&str, Dialect); 2] =
    [("oniguruma", Dialect::Oniguruma), ("fancy_regex", Dialect::Tiktoken)];

/// Reads `{"pattern": "a+", "syntax": "oniguruma"}`.
pub fn read(mut regex: Fields) -> Result<Pattern> {
    let source: String = regex.need("pattern")?;
    let Some(dialect) = regex.choice("syntax", &SYNTAXES)? else {
        fail!(Vocabulary, "the Regex names no syntax; add \"oniguruma\" or \"fancy_regex\"")
    };
    if let Some((construct, cure)) = first_doubtful(&source, dialect) {
        let source = quoted(&source);
        fail!(Vocabulary, "the pattern {source}: {construct} is not supported here; write {cure}");
    }
    Ok(Pattern::Regex(source, dialect))
}

/// A construct that fancy-regex reads in a way of its own, and what to write in its place.
fn first_doubtful(source: &str, dialect: Dialect) -> Option<(&'static str, &'static str)> {
    let is_oniguruma = dialect == Dialect::Oniguruma;
    let mut rest = source.strip_prefix("(?i)").unwrap_or(source).as_bytes();
    // How many brackets and groups are open, and how many groups were when a look-around began.
    let (mut brackets, mut groups, mut look) = (0, 0, None);
    let mut follows_repeat = false;
    loop {
        let (mut len, mut is_repeat) = (1, false);
        match rest {
            [] => return None,
            [b'\\', b'<' | b'>', ..] if brackets == 0 && !is_oniguruma => {
                return Some((r"\< or \>", r"\b, or the sign without its backslash"));
            }
            [b'\\', b'b', b'{', ..] if brackets == 0 => return Some((r"\b{...}", r"\b")),
            [b'\\', b'p' | b'P' | b'x' | b'u', b'{', ..] => {
                len += rest.iter().position(|&byte| byte == b'}')?;
            }
            [b'\\', _, ..] => len = 2,
            // A `]` straight after the opening bracket is a literal.
            [b'[', b'^', b']', ..] => (brackets, len) = (brackets + 1, 3),
            [b'[', b']', ..] => (brackets, len) = (brackets + 1, 2),
            [b'[', ..] => brackets += 1,
            [b']', ..] if brackets > 0 => brackets -= 1,
            [b'-', b'-', ..] | [b'~', b'~', ..] if brackets > 0 => {
                return Some(("-- or ~~ in brackets", "a backslash before each"));
            }
            _ if brackets > 0 => {}
            [b'(', b'?', b'i', b')', ..] => return Some(("(?i) after the start", "(?i:...)")),
            [b'(', after @ ..] => {
                let is_look =
                    matches!(after, [b'?', b'=' | b'!', ..] | [b'?', b'<', b'=' | b'!', ..]);
                (look, groups) = (look.or(is_look.then_some(groups)), groups + 1);
            }
            [b')', ..] => {
                groups -= 1;
                look = look.filter(|&outer| outer < groups);
            }
            [b'^', ..] if is_oniguruma && look.is_some() => {
                return Some(("^ inside a look-around", r"\A or (?<=\n)"));
            }
            [b'{', b',', b'}', ..] => return Some(("{,}", "*")),
            [b'{', after @ ..] => {
                let is_inside = |byte: &&u8| byte.is_ascii_digit() || **byte == b',';
                let (count, after) = after.split_at(after.iter().take_while(is_inside).count());
                is_repeat = !count.is_empty() && after.starts_with(b"}");
                if is_repeat && follows_repeat && !is_oniguruma {
                    return Some(("a count after a repeat", "a group around the first"));
                } else if is_oniguruma
                    && is_repeat
                    && after.starts_with(b"}?")
                    && !count.contains(&b',')
                {
                    return Some(("{n}?", "{n}, or (?:x{n})? to make it optional"));
                }
                len += if is_repeat { count.len() + 1 } else { 0 };
            }
            [sign, ..] => is_repeat = b"*+?".contains(sign),
        }
        (rest, follows_repeat) = (&rest[len..], is_repeat);
    }
}
