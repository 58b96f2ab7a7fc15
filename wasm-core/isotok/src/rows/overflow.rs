//! Truncation as `tokenizers` does it, for the replacement of transformers. Unlike our own, it lets
//! a row stay too long, and what it cuts off either text of a pair may follow in further rows.

use std::ops::Range;

use super::{Kept, windows};
use crate::base::error::{Result, fail};
use crate::definition::rows::{RowOptions, Truncation};

/// The rows of two texts with these `lens`. `room` is `None` if not even the markers fit.
pub fn rows(lens: [usize; 2], room: Option<usize>, options: &RowOptions) -> Result<Vec<Kept>> {
    let room =
        room.filter(|&room| options.truncation != Truncation::None && lens[0] + lens[1] > room);
    let kept =
        room.map_or(Some(lens), |room| options.kept(lens, room).or((room == 0).then_some([0, 0])));
    let Some(kept) = kept else {
        let most = options.max_length.unwrap_or(0);
        fail!(
            Input,
            "cannot bring a row down to {most} tokens, because the text to cut is too short"
        )
    };
    let stretches = |len: usize, size: usize| match options.windows {
        Some(_) if size == 0 && len > 0 => Ok(vec![0..0, 0..len]),
        Some(stride) if size < len && size <= stride as usize => {
            fail!(
                Input,
                "stride must be less than the {size} tokens of a text that fit, not {stride}"
            )
        }
        Some(stride) => windows(len, Some(size), stride as usize).map(Vec::from_iter),
        None => Ok(Vec::from_iter(Some(0..size))),
    };
    let (firsts, seconds) = (stretches(lens[0], kept[0])?, stretches(lens[1], kept[1])?);
    let with = |first: &Range<usize>, seconds: &[Range<usize>]| {
        Vec::from_iter(seconds.iter().map(|second| [first.clone(), second.clone()]))
    };
    // Each stretch of one text with each stretch of the other, in the order of `tokenizers`.
    let mut rows = with(&firsts[0], &seconds[..1]);
    rows.extend(firsts[1..].iter().flat_map(|first| with(first, &seconds)));
    rows.extend(with(&firsts[0], &seconds[1..]));
    Ok(rows)
}
