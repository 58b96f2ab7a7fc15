//! Model-ready rows: the template around each text or pair, cut to length or into windows, padded.

use std::ops::Range;

use crate::base::error::{Result, fail};
use crate::base::json::Fields;
use crate::definition::rows::{Padding, RowOptions, Truncation};
use crate::definition::template::{Layout, Slot};

/// Padding to more is surely a mistake, and the product with the rows must not overflow.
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

        let cuts = self.windows.is_some() || self.truncation != Truncation::None;
        if self.windows.is_some() && truncation.is_some_and(|how| how != Truncation::None) {
            fail!(Input, "give windows or truncation, not both");
        } else if overlap > 0 && self.windows.is_none() {
            fail!(Input, "overlap needs windows");
        } else if self.max_length.is_none() && (cuts || self.padding == Padding::MaxLength) {
            fail!(Input, "this vocabulary does not say how long a row may be; give max_length");
        } else if self.max_length > Some(LONGEST_ROW) && self.padding == Padding::MaxLength {
            fail!(Input, "max_length must be at most {LONGEST_ROW} for padding");
        } else if self.pad_id.is_none() && self.padding != Padding::None {
            fail!(
                Input,
                "this vocabulary has no token to pad with; give pad_id, or turn padding off"
            );
        }
        Ok(self)
    }

    /// How many ids of each text stay, where `room` do in all.
    fn kept(&self, [a, b]: [usize; 2], room: usize) -> Option<[usize; 2]> {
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

/// The rows of one request, end to end.
#[derive(Default)]
pub struct Rows {
    pub ids: Vec<u32>,
    pub ends: Vec<u32>,
    pub mask: Vec<u8>,
    pub types: Vec<u8>,
    /// The row of the user's batch that each came from.
    pub sources: Vec<u32>,
    /// The width (all ones without padding), the pad's id and type, and whether it is on the left
    /// and types are wanted: what a host needs to put the replies to several requests together.
    pub header: [u32; 5],
}

impl Rows {
    pub fn clear(&mut self) {
        self.ids.clear();
        self.ends.clear();
        self.types.clear();
        self.sources.clear();
    }

    /// Adds the row, or the windows, of one text or pair. The second text's ids begin at `split`.
    pub fn add(
        &mut self,
        source: u32,
        ids: &[u32],
        split: Option<usize>,
        layout: &Layout,
        shape: &RowOptions,
    ) -> Result<()> {
        let (a, b) = ids.split_at(split.unwrap_or(ids.len()));
        let markers = layout.len() - 1 - usize::from(split.is_some());
        let most = shape.max_length.map_or(usize::MAX, |most| most as usize);
        let Some(room) = most.checked_sub(markers) else {
            fail!(Input, "max_length is {most}, but the markers alone take {markers}")
        };
        if let Some(overlap) = shape.windows {
            let (whole, long) = if split.is_some() { (a, b) } else { (b, a) };
            for window in windows(long.len(), room.checked_sub(whole.len()), overlap as usize)? {
                let window = match shape.truncates_left {
                    true => &long[long.len() - window.end..long.len() - window.start],
                    false => &long[window],
                };
                self.push(
                    source,
                    if split.is_some() { [a, window] } else { [window, b] },
                    layout,
                    shape,
                );
            }
            return Ok(());
        }
        let lens = [a.len(), b.len()];
        let Some([a_len, b_len]) =
            (ids.len() <= room).then_some(lens).or_else(|| shape.kept(lens, room))
        else {
            let cure = match shape.truncation {
                Truncation::None => "give truncation or windows",
                _ => "the text that may not be truncated leaves no room",
            };
            fail!(
                Input,
                "{} ids are more than the max_length of {most}; {cure}",
                ids.len() + markers
            )
        };
        let texts = match shape.truncates_left {
            true => [&a[a.len() - a_len..], &b[b.len() - b_len..]],
            false => [&a[..a_len], &b[..b_len]],
        };
        self.push(source, texts, layout, shape);
        Ok(())
    }

    fn push(&mut self, source: u32, [a, b]: [&[u32]; 2], layout: &Layout, shape: &RowOptions) {
        let mut text = a;
        for &(slot, kind) in layout {
            text = if slot == Slot::B { b } else { text };
            match slot {
                Slot::Once(id) if text.last() == Some(&id) => {}
                Slot::Id(id) | Slot::Once(id) => self.ids.push(id),
                Slot::A => self.ids.extend(a),
                Slot::B => self.ids.extend(b),
            }
            if shape.has_types {
                self.types.resize(self.ids.len(), kind);
            }
        }
        self.ends.push(self.ids.len() as u32);
        self.sources.push(source);
    }

    pub fn pad(&mut self, shape: &RowOptions) {
        let starts = [0].into_iter().chain(self.ends.iter().copied());
        let rows: Vec<_> =
            starts.zip(&self.ends).map(|(start, &end)| start as usize..end as usize).collect();
        let width = match shape.padding {
            Padding::None => None,
            Padding::Longest => Some(rows.iter().map(Range::len).max().unwrap_or(0)),
            Padding::MaxLength => shape.max_length.map(|most| most as usize),
        };
        let pad_id = shape.pad_id.unwrap_or(0);
        self.header = [
            width.map_or(u32::MAX, |width| width as u32),
            pad_id,
            shape.pad_type.into(),
            shape.pads_left.into(),
            shape.has_types.into(),
        ];
        self.mask.clear();
        self.mask.resize(self.ids.len(), 1);
        if let Some(width) = width {
            self.ids = spread(&self.ids, &rows, width, pad_id, shape.pads_left);
            self.mask = spread(&self.mask, &rows, width, 0, shape.pads_left);
            if shape.has_types {
                self.types = spread(&self.types, &rows, width, shape.pad_type, shape.pads_left);
            }
        }
    }
}

fn spread<T: Copy>(
    values: &[T],
    rows: &[Range<usize>],
    width: usize,
    pad: T,
    left: bool,
) -> Vec<T> {
    // The cap on memory refuses the largest size, where an overflow would trap.
    let mut padded =
        vec![pad; rows.len().saturating_mul(width).min(i32::MAX as usize / size_of::<T>())];
    for (index, row) in rows.iter().enumerate() {
        let at = index * width + if left { width - row.len() } else { 0 };
        padded[at..at + row.len()].copy_from_slice(&values[row.clone()]);
    }
    padded
}

/// There is always one, and the last is the first that reaches the end.
fn windows(
    len: usize,
    room: Option<usize>,
    overlap: usize,
) -> Result<impl Iterator<Item = Range<usize>>> {
    let Some(room) = room.filter(|&room| room > overlap || len <= room) else {
        let room = room.unwrap_or(0);
        fail!(
            Input,
            "max_length leaves a window {room} ids, which must be more than the overlap of {overlap}"
        )
    };
    let next = move |last: &Range<usize>| {
        (last.end < len).then(|| last.end - overlap..len.min(last.end - overlap + room))
    };
    Ok(std::iter::successors(Some(0..len.min(room)), next))
}
