//! The memory cap. It judges the memory's real size, so fragmentation counts too.

use std::alloc::{GlobalAlloc, Layout, System};
use std::arch::wasm32::{memory_size, unreachable};
use std::cell::Cell;

use crate::error::Cure;
use crate::protocol::LIMIT_ERROR;

const PAGE: u64 = 1 << 16;

thread_local! {
    static CAP: Cell<(u64, &'static str)> = const { Cell::new((u64::MAX, "out of memory")) };
    /// The memory's pages after the last allocation.
    static PAGES: Cell<usize> = const { Cell::new(0) };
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
        super::reply(LIMIT_ERROR, [message.as_bytes(), Cure::RaiseLimit.code().as_bytes()]);
        unreachable();
    }
    block
}

/// `System` grows the memory by as little as a page, and in V8 each growth costs more the larger
/// the memory is. So when a small block made it grow, this has it grow by a sixteenth more.
fn grow_ahead(block: Layout) {
    let pages = memory_size::<0>();
    let (has_grown, bytes) = (PAGES.replace(pages) != pages, pages as u64 * PAGE);
    let ahead = bytes / 16;
    if has_grown
        && (block.size() as u64) < PAGE
        && bytes + 2 * ahead < CAP.get().0
        && let Ok(layout) = Layout::from_size_align(ahead as usize, 8)
    {
        // SAFETY: the size is not 0, and the block is freed with the layout that it was made with.
        unsafe {
            let spare = System.alloc(layout);
            if !spare.is_null() {
                System.dealloc(spare, layout);
            }
        }
        PAGES.set(memory_size::<0>());
    }
}

// SAFETY: each method hands its arguments to `System`, whose contract is the same. The default
// `alloc_zeroed` goes through `alloc`, so no page past the cap is touched.
unsafe impl GlobalAlloc for Capped {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let block = checked(unsafe { System.alloc(layout) });
        grow_ahead(layout);
        block
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        checked(unsafe { System.realloc(block, layout, size) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}
