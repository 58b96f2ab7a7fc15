//! The module's exports: `memory`, `call` and the address `REPLY`. It imports nothing.

#![cfg(target_arch = "wasm32")]

mod allocator;

use std::cell::RefCell;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use isotok::protocol::{MOST_PARTS, PREPARE, START_TRAINING, TRAPPED};
use isotok::{Request, Session};

/// A status, then the address and length of each part of the reply. After an error the first is its
/// message.
#[unsafe(no_mangle)]
pub static REPLY: [AtomicU32; 1 + 2 * MOST_PARTS] = [const { AtomicU32::new(0) }; _];

thread_local! {
    static STATE: RefCell<(Session, String)> = RefCell::default();
}

fn reply<'a>(status: u32, parts: impl IntoIterator<Item = &'a [u8]>) {
    REPLY[0].store(status, Relaxed);
    for (part, fields) in parts.into_iter().zip(REPLY[1..].chunks(2)) {
        fields[0].store(part.as_ptr() as u32, Relaxed);
        fields[1].store(part.len() as u32, Relaxed);
    }
}

/// Answers a request in `REPLY`. Returns the memory's size in pages, so that a host sees at no
/// cost when its view of the memory is stale.
#[unsafe(no_mangle)]
pub extern "C" fn call(op: u32, flags: u32, row: u32, parts: u32, len: u32) -> u32 {
    // What a host finds after a trap, unless the allocator knew better.
    reply(TRAPPED, []);
    STATE.with_borrow_mut(|(session, message)| {
        match session.call(Request { op, flags, row, parts, len }) {
            Ok(answer) => reply(0, answer.parts()),
            Err(error) => {
                *message = error.to_string();
                reply(error.status(), [message.as_bytes()]);
            }
        }
        if matches!(op, PREPARE | START_TRAINING) {
            allocator::set_cap(session.memory_cap());
        }
    });
    core::arch::wasm32::memory_size::<0>() as u32
}
