//! Respells a pattern, so that `tokenizers` reads it as tiktoken reads the original.

use super::Dialect;
use super::syntax::{Parser, parse};
use crate::base::error::{Result, fail};
use crate::base::limits::Work;

/// tiktoken's `\w` in Oniguruma's spelling. See `Parser::word_characters`.
const WORD: &str = r"[\w\x{200c}\x{200d}]";
const NOT_WORD: &str = r"[^\w\x{200c}\x{200d}]";

/// Both spellings are parsed and compared, so a difference that no rule here covers is refused.
pub fn for_oniguruma(source: &str, work: &mut Work) -> Result<String> {
    let source = source.strip_prefix("(?i)").map_or(source.into(), |rest| format!("(?i:{rest})"));
    let wanted = parse(&source, Dialect::Tiktoken, work)?;
    let respelled = respell(&mut Parser::new(&source, Dialect::Tiktoken, work))?;
    if parse(&respelled, Dialect::Oniguruma, work)? != wanted {
        fail!(
            Vocabulary,
            "tokenizers would read it in another way; write (?i:...) for an inner (?i), and {{n}} for {{n}}?"
        );
    }
    Ok(respelled)
}

/// Copies a valid pattern, with new spellings for possessive counts, anchors and some escapes.
fn respell(parser: &mut Parser) -> Result<String> {
    // A possessive repeat follows a single set, which starts here in `out`.
    let (mut out, mut set_start) = (String::new(), 0);
    while !parser.rest.is_empty() {
        let before = parser.rest;
        let taken = |parser: &Parser| &before[..before.len() - parser.rest.len()];
        if let Some((least, most, _)) = parser.count() {
            let count = taken(parser);
            if parser.eat("+") {
                let set = out.split_off(set_start);
                out += &match most {
                    Some(most) => format!("(?:{set}{{{most}}}|{set}{{{least},{most}}}(?!{set}))"),
                    None => format!("(?:{set}{count}(?!{set}))"),
                };
            } else {
                out += count;
            }
        } else if let Some(anchor) = anchor(parser) {
            out += &anchor;
        } else if parser.eat("(?P<") {
            out += "(?<";
        } else {
            // Signs such as `(`, `|` and `*` are read like literals here, and so are copied.
            parser.set()?;
            set_start = out.len();
            respell_escapes(taken(parser), &mut out);
        }
    }
    Ok(out)
}

fn anchor(parser: &mut Parser) -> Option<String> {
    let sign = ["^", "$", r"\A", r"\z", r"\b", r"\B"].into_iter().find(|sign| parser.eat(sign))?;
    Some(match sign {
        "^" | r"\A" => r"\A".into(),
        "$" | r"\z" => r"\z".into(),
        r"\b" => format!("(?:(?<={WORD})(?!{WORD})|(?<!{WORD})(?={WORD}))"),
        _ => format!("(?:(?<={WORD})(?={WORD})|(?<!{WORD})(?!{WORD}))"),
    })
}

fn respell_escapes(set: &str, out: &mut String) {
    let mut chars = set.chars();
    while let Some(char) = chars.next() {
        match (char == '\\').then(|| chars.next()).flatten() {
            None => out.push(char),
            Some('w') => *out += WORD,
            Some('W') => *out += NOT_WORD,
            // To Oniguruma, `\xe9` is a byte and not a character.
            Some('x') if !chars.as_str().starts_with('{') => {
                *out += &format!(r"\x{{{}}}", String::from_iter(chars.by_ref().take(2)));
            }
            Some('u') if chars.as_str().starts_with('{') => *out += r"\x",
            Some(letter) => out.extend([char, letter]),
        }
    }
}
