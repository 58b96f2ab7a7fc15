//! Ints and floats: their arithmetic, and how they are read and printed.

use super::operators::Operator;
use super::{Result, Value, raise, strings, unicode};
use crate::meter;

pub fn too_large<T>() -> Result<T> {
    raise!("ints of more than 127 bits are not supported")
}

pub fn on_ints(operator: Operator, left: i128, right: i128) -> Result<Value> {
    // Python rounds a quotient down, and Rust towards zero: `-7 // 2` is -4, and `-7 % 2` is 1.
    let floored = || {
        let (quotient, rest) = (left.checked_div(right)?, left.checked_rem(right)?);
        let is_off = rest != 0 && (rest < 0) != (right < 0);
        Some(if is_off { (quotient - 1, rest + right) } else { (quotient, rest) })
    };
    let result = match operator {
        Operator::Add => left.checked_add(right),
        Operator::Subtract => left.checked_sub(right),
        Operator::Multiply => left.checked_mul(right),
        Operator::FloorDivide if right != 0 => floored().map(|both| both.0),
        Operator::Modulo if right != 0 => floored().map(|both| both.1),
        Operator::Power if right >= 0 => right.try_into().ok().and_then(|to| left.checked_pow(to)),
        _ => return on_floats(operator, left as f64, right as f64).map(Value::from),
    };
    result.map_or_else(too_large, |int| Ok(int.into()))
}

pub fn on_floats(operator: Operator, left: f64, right: f64) -> Result<f64> {
    let modulo = || match left % right {
        0.0 => 0f64.copysign(right),
        rest if (rest < 0.0) != (right < 0.0) => rest + right,
        rest => rest,
    };
    // A float's remainder is slow: it loops once for each power of two between the operands.
    meter::spend(if matches!(operator, Operator::Modulo | Operator::FloorDivide) {
        64
    } else {
        1
    })?;
    Ok(match operator {
        Operator::Add => left + right,
        Operator::Subtract => left - right,
        Operator::Multiply => left * right,
        Operator::Power => match left.powf(right) {
            power if power.is_finite() || !(left.is_finite() && right.is_finite()) => power,
            _ => raise!("{left} ** {right} is no finite real number"),
        },
        _ if right == 0.0 => raise!("division by zero"),
        Operator::Divide => left / right,
        Operator::Modulo => modulo(),
        Operator::FloorDivide => match ((left - modulo()) / right).round() {
            0.0 => 0f64.copysign(left / right),
            quotient => quotient,
        },
    })
}

pub fn truncate(float: f64) -> Result<i128> {
    if float.abs() < i128::MAX as f64 { Ok(float as i128) } else { too_large() }
}

/// Python's `round(float, places)`. It rounds the exact binary value, with ties to even, so 2.675
/// becomes 2.67.
pub fn round_float(float: f64, places: i64) -> Result<f64> {
    meter::spend(2000)?;
    Ok(match places {
        _ if !float.is_finite() => float,
        0.. => format!("{float:.*}", places.min(350) as usize).parse().unwrap_or(float),
        _ => {
            let unit = 10f64.powi(-places.max(-308) as i32);
            (float / unit).round_ties_even() * unit
        }
    })
}

pub fn round_int(int: i128, places: i64) -> i128 {
    let Some(unit) = 10i128.checked_pow(-places.clamp(-99, 0) as u32) else { return 0 };
    let (units, rest) = (int.div_euclid(unit), int.rem_euclid(unit));
    let is_up = rest > unit - rest || rest == unit - rest && units % 2 != 0;
    (units + i128::from(is_up)).saturating_mul(unit)
}

/// Respells a number that Python can parse so that Rust can: `" ١_000 "` becomes `"1000"`. None if
/// an underscore is misplaced.
fn in_plain_digits(text: &str) -> Option<String> {
    let text: String = strings::stripped(text).chars().map(unicode::ascii_digit).collect();
    let is_inner = |part: &str| {
        part.starts_with(|char: char| char.is_ascii_alphanumeric() || "+-.".contains(char))
    };
    text.split('_').all(is_inner).then(|| text.replace('_', ""))
}

pub fn parse_float(text: &str) -> Option<f64> {
    in_plain_digits(text)?.parse().ok()
}

pub fn parse_int(text: &str, base: i64) -> Option<i128> {
    let text = in_plain_digits(text)?.to_ascii_lowercase();
    let (sign, digits) = text.split_at(usize::from(text.starts_with(['+', '-'])));
    let prefixed = [("0b", 2), ("0o", 8), ("0x", 16)].into_iter().find_map(|(prefix, its_base)| {
        digits.strip_prefix(prefix).filter(|_| base == 0 || base == its_base).zip(Some(its_base))
    });
    let (digits, base) = prefixed.unwrap_or((digits, if base == 0 { 10 } else { base }));
    let base = (2..=36).contains(&base).then_some(base as u32)?;
    i128::from_str_radix(&format!("{sign}{digits}"), base).ok()
}

/// Splits Rust's `1.5e3` into its mantissa and exponent.
pub fn scientific(text: &str) -> (&str, i32) {
    let (mantissa, exponent) = text.split_once('e').expect("the float is finite");
    (mantissa, exponent.parse().expect("an exponent is small"))
}

pub fn float_repr(float: f64) -> Result<String> {
    meter::spend(64)?;
    if !float.is_finite() {
        return Ok(float.to_string().to_lowercase());
    }
    let shortest = format!("{:e}", float.abs());
    // Of two shortest spellings that are equally near, Rust takes the greater and Python the even.
    let places = scientific(&shortest).0.len().saturating_sub(2);
    let even = format!("{:.places$e}", float.abs());
    let (mantissa, exponent) =
        scientific(if even.parse() == Ok(float.abs()) { &even } else { &shortest });
    let (sign, digits) =
        (if float.is_sign_negative() { "-" } else { "" }, mantissa.replace('.', ""));
    Ok(match exponent {
        -4..0 => format!("{sign}0.{}{digits}", "0".repeat((-exponent - 1) as usize)),
        0..16 => {
            let point = exponent as usize + 1;
            let digits = format!("{digits:0<0$}", point + 1);
            format!("{sign}{}.{}", &digits[..point], &digits[point..])
        }
        _ => format!("{sign}{mantissa}e{exponent:+03}"),
    })
}
