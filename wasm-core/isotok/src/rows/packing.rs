//! Puts chats into as few rows of one length as it can, and splits none.
//!
//! Each row starts with the longest chat that is left, and takes long ones while two of the shortest
//! would still fit after them. It ends with the one or two that fill it best. Always taking the
//! longest would waste a tenth where the chats are alike, such as 280 to 380 ids in rows of 1,024.

use crate::base::sort::sort_by_key;

/// One chat that leaves at most this share of a row empty is better than two short ones that fill
/// it, since later rows need those.
const FULL_ENOUGH: u32 = 64;

/// The chats of one length that have no row yet, as a range of places in their sorted order.
struct Group {
    len: u32,
    places: std::ops::Range<usize>,
}

/// For each chat, the number of its row. No length may be 0, or over `width`.
pub fn rows_for(lengths: &[u32], width: u32) -> Vec<u32> {
    let mut order = Vec::from_iter(0..lengths.len());
    sort_by_key(&mut order, |&chat| lengths[chat]);
    let (mut groups, mut rows, mut row) = (Vec::<Group>::new(), vec![0; lengths.len()], 0);
    for (place, &chat) in order.iter().enumerate() {
        match groups.last_mut() {
            Some(group) if group.len == lengths[chat] => group.places.end += 1,
            _ => groups.push(Group { len: lengths[chat], places: place..place + 1 }),
        }
    }
    while !groups.is_empty() {
        let (mut room, mut next) = (width, Some(groups.len() - 1));
        while let Some(at) = next {
            room -= groups[at].len;
            rows[order[groups[at].places.start]] = row;
            groups[at].places.start += 1;
            if groups[at].places.is_empty() {
                groups.remove(at);
            }
            next = choose(&groups, room, width / FULL_ENOUGH);
        }
        row += 1;
    }
    rows
}

/// The group of a row's next chat, if any fits its `room`. So many ids as `slack` may stay empty.
fn choose(groups: &[Group], room: u32, slack: u32) -> Option<usize> {
    let longest = |most: u32| groups.partition_point(|group| group.len <= most).checked_sub(1);
    let single = longest(room)?;
    if room - groups[single].len <= slack {
        return Some(single);
    } else if let Some(before_two) = longest(room.saturating_sub(groups[0].len.saturating_mul(2))) {
        return Some(before_two);
    }
    // Of the best pair this gives one, and the next call then finds the other.
    let (mut best, mut short, mut long) = ((groups[single].len, single), 0, single);
    while best.0 < room && (short < long || short == long && groups[long].places.len() > 1) {
        match groups[short].len.saturating_add(groups[long].len) {
            sum if sum <= room => (best, short) = (best.max((sum, long)), short + 1),
            _ if long == 0 => break,
            _ => long -= 1,
        }
    }
    Some(best.1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_ends_with_the_pair_that_fills_it() {
        // Taking the longest each time gives 4 + 4, 3 + 3 + 3 and 3.
        assert_eq!(rows_for(&[4, 4, 3, 3, 3, 3], 10), [0, 1, 0, 0, 1, 1]);
    }
}
