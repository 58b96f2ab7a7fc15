//! One sort for all lists whose sorting takes no time to speak of. The standard sort is compiled
//! anew for each type and comparison, which would add a tenth to the module and to the first start.
//! Collecting into a `BTreeMap`, which a JSON object is, compiles one too, so we extend an empty map.

use std::cmp::Ordering;

/// Equal items keep their order.
pub fn sort_by<T>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    let swaps = swaps(items.len(), &|a, b| compare(&items[a], &items[b]));
    swaps.into_iter().enumerate().for_each(|(at, other)| items.swap(at, other));
}

pub fn sort_by_key<T, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) {
    sort_by(items, |a, b| key(a).cmp(&key(b)));
}

pub fn sort<T: Ord>(items: &mut [T]) {
    sort_by(items, T::cmp);
}

/// The places of `counts`, the smallest count first and of equal ones the last first. It takes a
/// step for each place and for each number up to the largest, so it suits the lengths of tokens.
pub fn order_by_count(counts: &[u32]) -> Vec<u32> {
    let mut ends = vec![0u32; counts.iter().copied().max().unwrap_or(0) as usize + 1];
    counts.iter().for_each(|&count| ends[count as usize] += 1);
    (1..ends.len()).for_each(|count| ends[count] += ends[count - 1]);
    let mut places = vec![0; counts.len()];
    for (&count, place) in counts.iter().zip(0..) {
        ends[count as usize] -= 1;
        places[ends[count as usize] as usize] = place;
    }
    places
}

/// The swaps that sort `len` items: item 0 with item `swaps[0]`, then item 1 with `swaps[1]`, …
#[inline(never)]
fn swaps(len: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut order: Vec<_> = (0..len).collect();
    let (mut item_at, mut place_of) = (order.clone(), order.clone());
    order.sort_unstable_by(|&a, &b| compare(a, b).then(a.cmp(&b)));
    for (at, wanted) in order.iter_mut().enumerate() {
        let (other, displaced) = (place_of[*wanted], item_at[at]);
        (item_at[other], place_of[displaced], *wanted) = (displaced, other, other);
    }
    order
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_sorts_as_the_standard_stable_sort() {
        let mut random = fastrand::Rng::with_seed(1);
        for len in 0..200 {
            let mut items: Vec<_> = (0..len).map(|at| (random.u8(..20), at)).collect();
            let mut expected = items.clone();
            expected.sort_by_key(|item| item.0);
            sort_by_key(&mut items, |item| item.0);
            assert_eq!(items, expected);
        }
    }
}
