//! The memory cap. It judges the memory's real size, so fragmentation counts too.

use std::alloc::{GlobalAlloc, Layout, System};
use std::arch::wasm32::{memory_size, unreachable};
use std::cell::Cell;

use isotok::protocol::LIMIT_ERROR;

const PAGE: u64 = 1 << 16;

thread_local! {
    static CAP: Cell<(u64, &'static str)> = const { Cell::new((u64::MAX, "out of memory")) };
}

pub fn set_cap((bytes, message): (u64, String)) {
    CAP.set((bytes, message.leak()));
}

struct Capped;

#[global_allocator]
static ALLOCATOR: Capped = Capped;

/// Rust cannot recover from a failed allocation, so this leaves the reason for the host and traps.
fn checked(block: *mut u8) -> *mut u8 {
    let (cap, message) = CAP.get();
    if block.is_null() || memory_size::<0>() as u64 * PAGE > cap {
        crate::reply(LIMIT_ERROR, [message.as_bytes()]);
        unreachable();
    }
    block
}

// SAFETY: each method hands its arguments to `System`, whose contract is the same. The default
// `alloc_zeroed` goes through `alloc`, so no page past the cap is touched.
unsafe impl GlobalAlloc for Capped {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        checked(unsafe { System.alloc(layout) })
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        checked(unsafe { System.realloc(block, layout, size) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}
