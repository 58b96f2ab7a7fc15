//! WebAssembly has no instruction that prefetches. But in a loop that only reads, the processor has
//! many slow reads under way at once, and the loop after it finds the memory in its cache.

/// Has the processor fetch the word that `read` finds for each item.
#[inline(always)]
pub fn prefetch<T>(items: &[T], read: impl Fn(&T) -> u32) {
    let (fours, rest) = items.as_chunks::<4>();
    let sum =
        fours.iter().fold(0, |sum, [a, b, c, d]| sum ^ (read(a) ^ read(b)) ^ (read(c) ^ read(d)));
    std::hint::black_box(rest.iter().fold(sum, |sum, item| sum ^ read(item)));
}
