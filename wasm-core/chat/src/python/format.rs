//! `pattern % values` and `pattern.format(values)`.

use super::args::{Args, size};
use super::format_spec::{Spec, convert, take, take_number};
use super::{Author, Dict, Py, Result, Text, Value, access, numbers, py, raise, repr, strings};
use crate::meter;

pub fn percent(pattern: &Text, values: &Value) -> Result<Text> {
    strings::spend_on_search(pattern, "")?;
    let (listed, may_go_unused) = match py(values) {
        Py::List(list) if list.kind.is_tuple() => (&list.items[..], false),
        one => {
            (std::slice::from_ref(values), matches!(one, Py::Dict(_) | Py::List(_) | Py::Undefined))
        }
    };
    let (mut listed, mut out, mut rest) = (listed.iter(), pattern.empty_like()?, &**pattern);
    let mut next =
        || listed.next().ok_or_else(|| super::error("a format lacks an argument".into()));
    while let Some((before, after)) = rest.split_once('%') {
        out.append(&pattern.substring(before)?)?;
        rest = after;
        if take(&mut rest, "%").is_some() {
            out.append(&pattern.substring(&after[..1])?)?;
            continue;
        }
        let mut named = None;
        if let Some((name, after)) = rest.strip_prefix('(').and_then(|rest| rest.split_once(')')) {
            (named, rest) = (py(values).dict().and_then(|dict| dict.field(name)), after);
            if named.is_none() {
                raise!("a format lacks the argument {name}");
            }
        }
        let spec = percent_spec(&mut rest, &mut next)?;
        strings::append_escaping(
            &mut out,
            &percent_field(spec, named.map_or_else(&mut next, Ok)?)?,
        )?;
    }
    if next().is_ok() && !may_go_unused {
        raise!("a format has too many arguments");
    }
    out.append(&pattern.substring(rest)?).map(|()| out)
}

/// Reads what follows a `%`, such as `-8.2f`. `next` gives the argument that a `*` stands for.
fn percent_spec<'a>(rest: &mut &str, next: &mut impl FnMut() -> Result<&'a Value>) -> Result<Spec> {
    let flags = String::from_iter(std::iter::from_fn(|| take(rest, "-+ #0")));
    let mut number = |rest: &mut &str| match take(rest, "*").map(|_| next()).transpose()? {
        Some(given) => py(given).int().ok_or_else(|| super::error("* needs an int".into())),
        None => Ok(take_number(rest) as i128),
    };
    let width = number(rest)?;
    let precision = take(rest, ".").map(|_| number(rest)).transpose()?.map(size);
    take(rest, "hlL");
    let is_left = flags.contains('-') || width < 0;
    Ok(Spec {
        align: is_left.then_some('<'),
        sign: ['+', ' '].into_iter().find(|&sign| flags.contains(sign)),
        is_alternate: flags.contains('#'),
        has_zeros: flags.contains('0') && !is_left,
        width: size(width.saturating_abs()),
        precision,
        letter: take(rest, "acdeEfFgGiorsuxX"),
        ..Spec::default()
    })
}

fn percent_field(spec: Spec, value: &Value) -> Result<Text> {
    let as_text = Spec { align: spec.align.or(Some('>')), has_zeros: false, ..spec };
    match (spec.letter, py(value)) {
        (Some(kind @ ('s' | 'r' | 'a')), _) => as_text.text(&convert(value, kind)?),
        (Some('c'), Py::Str(text)) if text.count_chars()? == 1 => as_text.text(text),
        (Some('d' | 'i' | 'u'), Py::Float(float)) => spec.int(numbers::truncate(float)?),
        (Some('c' | 'd' | 'i' | 'u' | 'o' | 'x' | 'X'), number) if let Some(int) = number.int() => {
            spec.int(int)
        }
        (Some('e' | 'E' | 'f' | 'F' | 'g' | 'G'), _) => spec.apply(value),
        (Some(kind), other) => raise!("%{kind} does not suit {}", other.type_name()),
        (None, _) => raise!("a format has a % that is not valid"),
    }
}

/// `pattern.format(args)`
pub fn braces(pattern: &Text, args: &Args) -> Result<Text> {
    BraceFormatter { args, mapping: None, next: 0 }.fill(pattern, 0)
}

/// `pattern.format_map(mapping)`
pub fn braces_from(pattern: &Text, mapping: Option<&Dict>) -> Result<Text> {
    BraceFormatter { args: &Args::default(), mapping, next: 0 }.fill(pattern, 0)
}

struct BraceFormatter<'a> {
    args: &'a Args<'a>,
    /// For `format_map`, the dict in which `{name}` is looked up in place of the keywords.
    mapping: Option<&'a Dict>,
    /// The argument that the next `{}` takes.
    next: usize,
}

impl BraceFormatter<'_> {
    /// `depth` is 1 inside a field's specification, which may hold fields too: `{:{width}}`.
    fn fill(&mut self, pattern: &Text, depth: u8) -> Result<Text> {
        meter::spend_on_chars(pattern)?;
        let (mut out, mut done) = (pattern.empty_like()?, 0);
        while let Some(at) = pattern[done..].find(['{', '}']).map(|found| done + found) {
            let is_doubled = pattern[at + 1..].starts_with(&pattern[at..=at]);
            out.append_part(pattern, done..at + usize::from(is_doubled))?;
            done = at + 2;
            if is_doubled {
                continue;
            }
            let mut open = 0;
            let end = pattern[at..].bytes().position(|byte| {
                open += i32::from(byte == b'{') - i32::from(byte == b'}');
                open <= 0
            });
            let Some(end) = end.filter(|&end| end > 0 && depth < 2) else {
                raise!("the braces of a format do not match")
            };
            strings::append_escaping(&mut out, &self.field(&pattern[at + 1..at + end], depth)?)?;
            done = at + end + 1;
        }
        out.append_part(pattern, done..pattern.len()).map(|()| out)
    }

    fn field(&mut self, field: &str, depth: u8) -> Result<Text> {
        let (path, spec) = field.split_once(':').unwrap_or((field, ""));
        let (path, conversion) = path.split_once('!').unwrap_or((path, ""));
        let mut value = self.look_up(path)?;
        if let Some(conversion) = conversion.chars().next() {
            value = convert(&value, conversion)?.into();
        }
        match spec {
            "" => repr::str(&value)?.copy(),
            _ => {
                Spec::parse(&self.fill(&Text::new(spec, Author::Caller), depth + 1)?)?.apply(&value)
            }
        }
    }

    /// `path` is like `0`, `name.key` or `name[1]`.
    fn look_up(&mut self, path: &str) -> Result<Value> {
        meter::spend(self.args.keywords.len())?;
        let mut parts = path.split(['.', '[']);
        let name = parts.next().unwrap_or("");
        self.next += usize::from(name.is_empty());
        let found = match name.parse::<usize>() {
            _ if name.is_empty() => self.args.positional.get(self.next - 1),
            Ok(index) => self.args.positional.get(index),
            Err(_) => self.mapping.map_or_else(|| self.args.keyword(name), |dict| dict.field(name)),
        };
        let Some(found) = found else { raise!("a format lacks the argument {{{name}}}") };
        parts.try_fold(found.clone(), |value, part| match part.strip_suffix(']') {
            Some(key) => access::item(&value, &access::key_of(key)),
            None => access::attribute(&value, &part.into()),
        })
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::assert_prints;

    #[test]
    fn both_kinds_of_format_are_pythons() {
        assert_prints(&[
            ("'%-4s|%.3d|%#x|%r' % ('a', 7, 255, 'b')", "a   |007|0xff|'b'"),
            ("'{:08,.1f} {:.3} {:g}'.format(1234.56, 1.0, 1e6)", "01,234.6 1.0 1e+06"),
            ("'{{{0[a]:>{width}}}}'.format({'a': 1}, width=3)", "{  1}"),
        ]);
    }
}
