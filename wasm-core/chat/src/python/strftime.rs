//! `datetime.now().strftime(format)`, as on Linux in the C locale. The module has no clock, so the
//! host says what time it is.

use super::format_spec::take;
use super::{Result, Text};
use crate::meter;

const DAYS: [&str; 7] =
    ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];
const MONTHS: &str =
    "January February March April May June July August September October November December";

#[derive(Clone, Copy, Debug)]
pub struct Now {
    /// Since 1970, in UTC.
    pub microseconds: i64,
    /// How many seconds the local time is ahead of UTC.
    pub offset: i32,
}

fn is_leap(year: i64) -> bool {
    year % 4 == 0 && (year % 100 != 0 || year % 400 == 0)
}

/// The year of a day since 1970, and the days before it in that year.
fn year_and_day(days: i64) -> (i64, i64) {
    // The calendar repeats every 400 years.
    let (mut year, mut day) = (1970 + 400 * days.div_euclid(146_097), days.rem_euclid(146_097));
    while day >= 365 + i64::from(is_leap(year)) {
        (year, day) = (year + 1, day - 365 - i64::from(is_leap(year)));
    }
    (year, day)
}

impl Now {
    pub fn format(self, format: &Text) -> Result<Text> {
        meter::spend(format.matches('%').count().saturating_mul(1000))?;
        let mut text = Text::default();
        text.append_changed(format, |run, out| out.push_str(&self.fill(run))).map(|()| text)
    }

    fn fill(self, mut format: &str) -> String {
        let mut out = String::new();
        while let Some(at) = format.find('%') {
            out.push_str(&format[..at]);
            let mut rest = &format[at + 1..];
            let flag = take(&mut rest, "-_0^");
            let mut chars = rest.chars();
            let field = chars.next().and_then(|letter| self.field(letter, flag));
            let written = &format[at..format.len() - chars.as_str().len()];
            out.push_str(&match (field, flag) {
                (Some(field), Some('^')) => field.to_uppercase(),
                (field, _) => field.unwrap_or_else(|| written.into()),
            });
            format = chars.as_str();
        }
        out + format
    }

    /// What `%` with this flag and letter stands for, as in `%-d`. None if the letter is unknown.
    fn field(self, letter: char, flag: Option<char>) -> Option<String> {
        let utc = self.microseconds.div_euclid(1_000_000);
        let local = utc + i64::from(self.offset);
        let (days, second) = (local.div_euclid(86_400), local.rem_euclid(86_400));
        let ((year, year_day), weekday) = (year_and_day(days), (days + 4).rem_euclid(7));
        let lengths = [31, 28 + i64::from(is_leap(year)), 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
        let (mut month, mut day) = (0, year_day);
        while day >= lengths[month] {
            (month, day) = (month + 1, day - lengths[month]);
        }
        let (month_name, day_name) = (MONTHS.split(' ').nth(month)?, DAYS[weekday as usize]);
        let (hour, since_monday) = (second / 3600, (weekday + 6) % 7);
        // An ISO week belongs to the year of its Thursday.
        let (iso_year, thursday) = year_and_day(days - since_monday + 3);
        let number = |number: i64, width: usize, pad: char| match flag
            .filter(|&it| it != '^')
            .unwrap_or(pad)
        {
            '-' => number.to_string(),
            '_' => format!("{number:width$}"),
            _ => format!("{number:0width$}"),
        };
        Some(match letter {
            'a' => day_name[..3].into(),
            'A' => day_name.into(),
            'b' | 'h' => month_name[..3].into(),
            'B' => month_name.into(),
            'C' => number(year / 100, 2, '0'),
            'd' => number(day + 1, 2, '0'),
            'e' => number(day + 1, 2, '_'),
            'f' => number(self.microseconds.rem_euclid(1_000_000), 6, '0'),
            'g' => number(iso_year % 100, 2, '0'),
            'G' => iso_year.to_string(),
            'H' => number(hour, 2, '0'),
            'I' => number((hour + 11) % 12 + 1, 2, '0'),
            'j' => number(year_day + 1, 3, '0'),
            'k' => number(hour, 2, '_'),
            'l' => number((hour + 11) % 12 + 1, 2, '_'),
            'm' => number(month as i64 + 1, 2, '0'),
            'M' => number(second / 60 % 60, 2, '0'),
            'p' => if hour < 12 { "AM" } else { "PM" }.into(),
            'P' => if hour < 12 { "am" } else { "pm" }.into(),
            's' => utc.to_string(),
            'S' => number(second % 60, 2, '0'),
            'u' => (since_monday + 1).to_string(),
            'U' => number((year_day + 7 - weekday) / 7, 2, '0'),
            'V' => number(thursday / 7 + 1, 2, '0'),
            'w' => weekday.to_string(),
            'W' => number((year_day + 7 - since_monday) / 7, 2, '0'),
            'y' => number(year % 100, 2, '0'),
            'Y' => year.to_string(),
            '%' => "%".into(),
            _ => self.fill(match letter {
                'c' => "%a %b %e %T %Y",
                'D' | 'x' => "%m/%d/%y",
                'F' => "%Y-%m-%d",
                'n' => "\n",
                'r' => "%I:%M:%S %p",
                'R' => "%H:%M",
                't' => "\t",
                'T' | 'X' => "%H:%M:%S",
                // `datetime.now()` knows no zone.
                'z' | 'Z' => "",
                _ => return None,
            }),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::python::Author;
    use crate::testing::fill_meter;

    #[test]
    fn the_offset_may_change_the_day() {
        fill_meter();
        // 23:30 UTC on 28 February 2024, an hour east of Greenwich.
        let now = Now { microseconds: 1_709_163_000_000_000, offset: 3600 };
        let text = now.format(&Text::new("%a %-d %B %Y, %I:%M %p, day %j", Author::Template));
        assert_eq!(&*text.unwrap(), "Thu 29 February 2024, 12:30 AM, day 060");
    }
}
