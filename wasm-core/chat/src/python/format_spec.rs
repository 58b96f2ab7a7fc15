//! Prints one value by a specification such as `>8.2f`.

use super::numbers::{float_repr, scientific};
use super::{Author, Py, Result, Text, Value, access, py, raise, repr, strings};
use crate::meter;

const MOST_PRECISION: usize = 1000;

/// Python's `[[fill]align][sign][#][0][width][grouping][.precision][letter]`.
#[derive(Default)]
pub struct Spec {
    pub fill: Option<char>,
    pub align: Option<char>,
    pub sign: Option<char>,
    pub is_alternate: bool,
    pub has_zeros: bool,
    pub width: usize,
    pub grouping: Option<char>,
    pub precision: Option<usize>,
    pub letter: Option<char>,
}

/// Takes the first character of `text` if it is one of `choices`.
pub fn take(text: &mut &str, choices: &str) -> Option<char> {
    let first = text.chars().next().filter(|&char| choices.contains(char))?;
    *text = &text[first.len_utf8()..];
    Some(first)
}

pub fn take_number(text: &mut &str) -> usize {
    let digits = std::iter::from_fn(|| take(text, "0123456789")?.to_digit(10));
    digits.fold(0, |number: usize, digit| number.saturating_mul(10).saturating_add(digit as usize))
}

impl Spec {
    pub fn parse(whole: &str) -> Result<Self> {
        let (mut spec, text) = (Self::default(), &mut &*whole);
        let mut chars = text.chars();
        if let (fill, Some('<' | '>' | '^' | '=')) = (chars.next(), chars.clone().next()) {
            (spec.fill, *text) = (fill, chars.as_str());
        }
        spec.align = take(text, "<>^=");
        spec.sign = take(text, "+- ");
        spec.is_alternate = take(text, "#").is_some();
        spec.has_zeros = take(text, "0").is_some();
        spec.width = take_number(text);
        spec.grouping = take(text, ",_");
        spec.precision = take(text, ".").map(|_| take_number(text));
        spec.letter = take(text, "bcdeEfFgGnosxX%");
        if !text.is_empty() {
            raise!("the format {whole} is not valid");
        }
        Ok(spec)
    }

    pub fn apply(&self, value: &Value) -> Result<Text> {
        match (py(value), self.letter) {
            (Py::Str(text), None | Some('s')) => self.text(text),
            (number, None | Some('b' | 'c' | 'd' | 'n' | 'o' | 'x' | 'X'))
                if let Some(int) = number.int().filter(|_| self.precision.is_none()) =>
            {
                self.int(int)
            }
            (Py::Float(float), None | Some('n')) => self.float(float),
            (number, Some('e' | 'E' | 'f' | 'F' | 'g' | 'G' | '%'))
                if let Some(float) = number.float() =>
            {
                self.float(float)
            }
            (other, _) => raise!("this format does not suit {}", other.type_name()),
        }
    }

    pub fn text(&self, text: &Text) -> Result<Text> {
        let text = access::slice_text(text, [None, self.precision.map(|most| most as i128), None])?;
        self.padded(&text, self.align.unwrap_or('<'))
    }

    fn padded(&self, text: &Text, align: char) -> Result<Text> {
        let room = self.width.saturating_sub(text.count_chars()?);
        let fill = self.fill.unwrap_or(if self.has_zeros { '0' } else { ' ' });
        let before = match align {
            '<' => 0,
            '^' => room / 2,
            _ => room,
        };
        strings::pad(text, &Text::new(fill, Author::Caller), [before, room - before])
    }

    /// For an int, the precision is the least number of digits: `'%.3d' % 7` is `007`.
    pub fn int(&self, int: i128) -> Result<Text> {
        let magnitude = int.unsigned_abs();
        let (prefix, digits) = match self.letter {
            Some('b') => ("0b", format!("{magnitude:b}")),
            Some('o') => ("0o", format!("{magnitude:o}")),
            Some('x') => ("0x", format!("{magnitude:x}")),
            Some('X') => ("0X", format!("{magnitude:X}")),
            Some('c') => match u32::try_from(int).ok().and_then(char::from_u32) {
                Some(char) => {
                    return self
                        .padded(&Text::new(char, Author::Caller), self.align.unwrap_or('>'));
                }
                None => raise!("{int} is no character"),
            },
            _ => ("", magnitude.to_string()),
        };
        let digits = format!("{digits:0>0$}", self.precision()?.unwrap_or(0));
        let group = if prefix.is_empty() { 3 } else { 4 };
        self.number(int < 0, if self.is_alternate { prefix } else { "" }, [&digits, ""], group)
    }

    fn precision(&self) -> Result<Option<usize>> {
        match self.precision {
            Some(places) if places > MOST_PRECISION => {
                raise!("a precision may be up to {MOST_PRECISION}")
            }
            places => meter::spend(16 + 16 * places.unwrap_or(0)).map(|()| places),
        }
    }

    pub fn float(&self, float: f64) -> Result<Text> {
        meter::spend(1000)?;
        let (magnitude, precision) = (float.abs(), self.precision()?);
        let places = precision.unwrap_or(6);
        let mut body = match self.letter.map(|letter| letter.to_ascii_lowercase()) {
            _ if !magnitude.is_finite() => float_repr(magnitude)?,
            None if precision.is_none() => float_repr(magnitude)?,
            Some('f') => format!("{magnitude:.places$}"),
            Some('%') => format!("{:.places$}", magnitude * 100.0),
            Some('e') => {
                let text = format!("{magnitude:.places$e}");
                format!("{}e{:+03}", scientific(&text).0, scientific(&text).1)
            }
            _ => self.general(magnitude, places.max(1)),
        };
        if self.is_alternate && magnitude.is_finite() && !body.contains('.') {
            body.insert(body.find('e').unwrap_or(body.len()), '.');
        }
        match self.letter {
            Some('%') => body.push('%'),
            Some('E' | 'F' | 'G') => body.make_ascii_uppercase(),
            _ => {}
        }
        let (whole, rest) = body.split_at(body.bytes().take_while(u8::is_ascii_digit).count());
        self.number(float.is_sign_negative() && !float.is_nan(), "", [whole, rest], 3)
    }

    /// The letter `g`: `digits` significant digits, with an exponent only if the number is very
    /// large or very small.
    fn general(&self, magnitude: f64, digits: usize) -> String {
        let text = format!("{magnitude:.*e}", digits - 1);
        let (mantissa, exponent) = scientific(&text);
        let trimmed = |text: &str| match text.contains('.') && !self.is_alternate {
            true => text.trim_end_matches('0').trim_end_matches('.').to_string(),
            false => text.to_string(),
        };
        // With no letter, a float keeps a digit after its point: `'{:.3}'.format(1.0)` is `1.0`.
        let keeps_point = self.letter.is_none();
        if exponent < -4 || exponent >= digits as i32 - i32::from(keeps_point) {
            return format!("{}e{exponent:+03}", trimmed(mantissa));
        }
        let fixed = trimmed(&format!("{magnitude:.*}", (digits as i32 - 1 - exponent) as usize));
        if keeps_point && !fixed.contains('.') { fixed + ".0" } else { fixed }
    }

    /// Adds the sign, the grouping and the padding to a number. For `0x1f`, `prefix` is `0x`. For
    /// `1234.5`, `whole` is `1234` and `rest` is `.5`. `group` is the digits between two
    /// separators.
    fn number(
        &self,
        is_negative: bool,
        prefix: &str,
        [whole, rest]: [&str; 2],
        group: usize,
    ) -> Result<Text> {
        meter::spend(self.width)?;
        let sign = if is_negative { Some('-') } else { self.sign.filter(|&sign| sign != '-') };
        let head = String::from_iter(sign) + prefix;
        let align = self.align.unwrap_or(if self.has_zeros { '=' } else { '>' });
        let is_zero_filled = align == '=' && self.fill.map_or(self.has_zeros, |fill| fill == '0');
        let least =
            if is_zero_filled { self.width.saturating_sub(head.len() + rest.len()) } else { 0 };
        // Leading zeros are grouped too, so the digits are written from the right.
        let (mut backwards, mut digits, mut count) = (String::new(), whole.chars().rev(), 0);
        while let Some(digit) = digits.next().or((backwards.len() < least).then_some('0')) {
            backwards.extend(self.grouping.filter(|_| count > 0 && count % group == 0));
            backwards.push(digit);
            count += 1;
        }
        let body = String::from_iter(backwards.chars().rev()) + rest;
        if align != '=' {
            return self.padded(&Text::new(head + &body, Author::Template), align);
        }
        let inner = Self { width: self.width.saturating_sub(head.len()), ..*self };
        let mut text = Text::new(head, Author::Template);
        text.append(&inner.padded(&Text::new(body, Author::Template), '>')?).map(|()| text)
    }
}

/// `str`, `repr` or `ascii`, by the letter in `{!r}` or `%r`.
pub fn convert(value: &Value, conversion: char) -> Result<Text> {
    match conversion {
        's' => repr::str(value)?.copy(),
        'r' => repr::repr(value),
        'a' => repr::repr(value)?.map_chars(|char, out| match char.is_ascii() {
            true => out.push(char),
            false => repr::write_escape(char, out),
        }),
        _ => raise!("there is no conversion {conversion}"),
    }
}
