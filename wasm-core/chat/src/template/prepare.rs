//! Rewrites a template's text wherever minijinja would read it otherwise than Jinja does.

use minijinja::machinery::{Span, Token, tokenize};
use minijinja::syntax::SyntaxConfig;
use minijinja::{Error, ErrorKind};

use super::nesting::Nesting;
use crate::python::{Result, repr};

/// minijinja has no `{% generation %}`, so that tag becomes `{% filter __generation__ %}`.
pub const GENERATION: &str = "__generation__";

/// minijinja compares names whenever it reads a variable and charges nothing for their length, so a
/// huge name would be unmetered work.
pub const LONGEST_NAME: usize = 100;

/// The settings of transformers' Jinja environment.
pub fn syntax() -> Result<SyntaxConfig> {
    SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build()
}

pub fn refuse<T>(span: Span, reason: &str) -> Result<T> {
    Err(Error::new(ErrorKind::SyntaxError, format!("line {}: {reason}", span.start_line)))
}

pub struct Prepared {
    pub source: String,
    pub has_generation_blocks: bool,
    /// See `ChatTemplate::literals`.
    pub literals: String,
}

pub fn prepare(text: &str) -> Result<Prepared> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let (mut source, mut done, mut has_generation_blocks) = (String::new(), 0, false);
    let mut literals = String::new();
    let (mut nesting, mut before) = (Nesting::default(), Token::BlockEnd);
    let mut tokens = tokenize(&text, false, syntax()?).peekable();
    while let Some((token, span)) = tokens.next().transpose()? {
        nesting.read(&before, &token, span)?;
        let (start, end) = (span.start_offset as usize, span.end_offset as usize);
        let ends_tag = matches!(tokens.peek(), Some(Ok((Token::BlockEnd, _))));
        match &token {
            Token::TemplateData(own) | Token::Str(own) => literals.extend([own, "\n"]),
            Token::String(own) => literals.extend([own, "\n"]),
            _ => {}
        }
        let replacement = match (&before, &token) {
            (Token::BlockStart, Token::Ident("generation")) => {
                has_generation_blocks = true;
                Some(format!("filter {GENERATION}"))
            }
            (Token::BlockStart, Token::Ident("endgeneration")) => Some("endfilter".into()),
            (_, Token::Ident(name)) if name.len() > LONGEST_NAME => {
                return refuse(span, "a name is too long");
            }
            // minijinja has no unary plus, so `+x` becomes `- - x`.
            (
                Token::VariableStart
                | Token::ParenOpen
                | Token::BracketOpen
                | Token::Comma
                | Token::Assign,
                Token::Plus,
            ) => Some(" - - ".into()),
            // Jinja allows Python's colon, as in `{% else: %}`.
            (_, Token::Colon) if ends_tag => Some(" ".into()),
            (_, Token::String(_)) => Some(with_common_escapes(&text[start..end], span)?),
            // `trim_blocks` drops the line break after a tag. Jinja keeps it after `{% raw %}`.
            (_, Token::TemplateData(data)) if follows_raw_tag(&text[..start]) => {
                Some(format!("\n{data}"))
            }
            _ => None,
        };
        if let Some(replacement) = replacement {
            source.extend([&text[done..start], &replacement]);
            done = end;
        }
        before = token;
    }
    Ok(Prepared { source: source + &text[done..], has_generation_blocks, literals })
}

fn follows_raw_tag(before: &str) -> bool {
    let opening = before.strip_suffix("%}\n").and_then(|tag| tag.trim_end().strip_suffix("raw"));
    opening.is_some_and(|opening| opening.trim_end().ends_with(['%', '-', '+']))
}

/// Respells a string literal so that minijinja reads what Python would. For example, minijinja
/// knows no `\U0001f600`, and takes `\/` for `/` where Python keeps the backslash.
fn with_common_escapes(literal: &str, span: Span) -> Result<String> {
    let (mut out, mut rest) = (String::new(), literal);
    while let Some((plain, escaped)) = rest.split_once('\\') {
        out.push_str(plain);
        let mut chars = escaped.chars();
        let letter = chars.next().expect("a literal ends with its quote");
        rest = chars.as_str();
        match letter {
            '\n' => {}
            '/' => out.push_str("\\\\/"),
            'a' => out.push('\x07'),
            'v' => out.push('\x0b'),
            'N' => return refuse(span, "characters by name are not supported"),
            'U' => {
                let code = rest.get(..8).and_then(|digits| u32::from_str_radix(digits, 16).ok());
                let Some(char) = code.and_then(char::from_u32) else {
                    return refuse(span, "\\U needs the eight digits of a character");
                };
                out.extend(
                    char.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")),
                );
                rest = &rest[8..];
            }
            // Jinja turns `é` into `\xe9` before it reads escapes. So `\é` becomes `\\xe9`, which
            // is the four characters `\xe9`.
            '\u{80}'.. => {
                out.push('\\');
                repr::write_escape(letter, &mut out);
            }
            _ => out.extend(['\\', letter]),
        }
    }
    Ok(out + rest)
}

#[cfg(test)]
mod tests {
    use super::prepare;
    use crate::testing::{assert_renders, error_of, render};

    #[test]
    fn jinjas_syntax_is_read_where_minijinjas_differs() {
        assert_renders(&[
            ("{{ +1 }}{% if 0: %}{% else: %}b{% endif %}", "1b"),
            (r"{{ '\U0001f600 \/ \é' }}", r"😀 \/ \xe9"),
            ("  {% if 1 %}\r\na{% endif %}{% raw %}\nb{% endraw %}", "a\nb"),
        ]);
    }

    #[test]
    fn the_literals_are_all_that_the_template_can_print_of_its_own() {
        assert_eq!(prepare("<a>{{ name ~ '<b>' }}{# <c> #}").unwrap().literals, "<a>\n<b>\n");
    }

    #[test]
    fn a_long_chain_of_attributes_is_too_deep() {
        let error = error_of(render(&format!("\n{{{{ a{} }}}}", ".a".repeat(1000))));
        assert_eq!(error, "the chat template, line 2: the template is nested too deeply");
    }
}
