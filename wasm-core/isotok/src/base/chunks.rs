//! A JavaScript engine first compiles a function quickly into slow code, and uses its better code
//! only from a later call on. So a long loop of loading is many calls, each on a chunk.

/// Few enough that what a chunk has prefetched stays in the processor's first cache.
pub const CHUNK: usize = 64;

pub fn in_chunks<T>(items: &[T], mut each: impl FnMut(&[T])) {
    #[inline(never)]
    fn call<T>(chunk: &[T], each: &mut impl FnMut(&[T])) {
        each(chunk);
    }
    items.chunks(CHUNK).for_each(|chunk| call(chunk, &mut each));
}
