//! One call's options for rows, on top of the model's defaults.

use crate::base::error::{Result, fail};
use crate::base::json::Fields;
use crate::definition::rows::{Padding, RowOptions, Truncation};

/// Padding to more is surely a mistake, and this times the number of rows must not overflow.
const LONGEST_ROW: u32 = 1 << 24;

impl RowOptions {
    pub fn with_options(mut self, options: &mut Fields) -> Result<Self> {
        let paddings = [("longest", Padding::Longest), ("max_length", Padding::MaxLength)];
        let truncations = [
            ("longest_first", Truncation::LongestFirst),
            ("only_first", Truncation::OnlyFirst),
            ("only_second", Truncation::OnlySecond),
        ];
        let truncation = options.switch("truncation", Truncation::None, &truncations)?;
        self.truncation = truncation.unwrap_or(self.truncation);
        self.padding = options.switch("padding", Padding::None, &paddings)?.unwrap_or(self.padding);
        self.max_length = options.take("max_length")?.or(self.max_length);
        self.pad_id = options.take("pad_id")?.or(self.pad_id);
        self.pads_left = options.choice("padding_side", &Self::SIDES)?.unwrap_or(self.pads_left);
        self.truncates_left =
            options.choice("truncation_side", &Self::SIDES)?.unwrap_or(self.truncates_left);
        options.choice("dtype", &[("int64", ()), ("int32", ())])?;
        let overlap = options.take("overlap")?.unwrap_or(0);
        self.windows = options.flag("windows", false)?.then_some(overlap);
        let multiple = options.take("pad_to_multiple_of")?;
        self.pad_to_multiple_of = multiple.or(self.pad_to_multiple_of);

        self.is_like_tokenizers = options.flag("like_tokenizers", false)?;

        let has_both =
            self.windows.is_some() && truncation.is_some_and(|it| it != Truncation::None);
        let shortens = self.windows.is_some() || self.truncation != Truncation::None;
        if has_both && !self.is_like_tokenizers {
            fail!(Input, "give windows or truncation, not both");
        } else if overlap > 0 && self.windows.is_none() {
            fail!(Input, "overlap needs windows");
        } else if self.max_length.is_none() && (shortens || self.padding == Padding::MaxLength) {
            fail!(
                Input + Argument,
                "this vocabulary does not say how long a row may be; give max_length"
            );
        } else if self.max_length > Some(LONGEST_ROW) && self.padding == Padding::MaxLength {
            fail!(Input, "max_length must be at most {LONGEST_ROW} for padding");
        }
        multiple.into_iter().try_for_each(|multiple| self.check_multiple(multiple, shortens))?;
        Ok(self)
    }

    /// The length that every row is padded to, if the `longest` has so many ids.
    pub(super) fn width(&self, longest: usize) -> Option<usize> {
        let width = match self.padding {
            Padding::None => return None,
            Padding::Longest => longest,
            Padding::MaxLength => self.max_length? as usize,
        };
        let multiple = self.pad_to_multiple_of.unwrap_or(1) as usize;
        Some(width.checked_next_multiple_of(multiple).unwrap_or(width))
    }

    /// Whether a row may be longer than the padded width, as `tokenizers` allows where it does not
    /// truncate. `slots` is the length of the template.
    pub(super) fn may_pass_width(&self, slots: usize) -> bool {
        let is_always_cut = self.truncation != Truncation::None
            && self.windows.is_none()
            && self.max_length >= Some(slots as u32);
        self.is_like_tokenizers && self.padding == Padding::MaxLength && !is_always_cut
    }

    fn check_multiple(&self, multiple: u32, shortens: bool) -> Result<()> {
        if !(1..=LONGEST_ROW).contains(&multiple) {
            fail!(Input, "pad_to_multiple_of must be from 1 to {LONGEST_ROW}, not {multiple}");
        } else if self.padding == Padding::None {
            fail!(Input, "pad_to_multiple_of needs padding");
        } else if let Some(most) = self.max_length.filter(|most| shortens && most % multiple != 0) {
            fail!(
                Input,
                "a full row would be padded past the max_length of {most}; make that a multiple of {multiple}"
            );
        }
        Ok(())
    }

    /// Truncates texts of `a` and `b` ids to `room` in all. Returns their new lengths, if it can.
    pub(super) fn kept(&self, [a, b]: [usize; 2], room: usize) -> Option<[usize; 2]> {
        match self.truncation {
            Truncation::None => None,
            Truncation::OnlyFirst => room.checked_sub(b).filter(|&a| a > 0).map(|a| [a, b]),
            Truncation::OnlySecond => room.checked_sub(a).filter(|&b| b > 0).map(|b| [a, b]),
            Truncation::LongestFirst => {
                let shorter = a.min(b).min(room / 2);
                Some(if a > b || (self.first_keeps_odd && a > shorter) {
                    [room - shorter, shorter]
                } else {
                    [shorter, room - shorter]
                })
            }
        }
    }
}
