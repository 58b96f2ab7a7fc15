//! A module's exports: `memory`, `call` and the address `REPLY`. It imports nothing.

mod allocator;

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use crate::protocol::{MOST_PARTS, PREPARE, START_TRAINING, TRAPPED};
use crate::{Answers, Request};

/// A status, then the address and length of each part of the reply. After an error the parts are
/// its message and its code.
#[unsafe(no_mangle)]
pub static REPLY: [AtomicU32; 1 + 2 * MOST_PARTS] = [const { AtomicU32::new(0) }; _];

fn reply<'a>(status: u32, parts: impl IntoIterator<Item = &'a [u8]>) {
    REPLY[0].store(status, Relaxed);
    for (part, fields) in parts.into_iter().zip(REPLY[1..].chunks(2)) {
        fields[0].store(part.as_ptr() as u32, Relaxed);
        fields[1].store(part.len() as u32, Relaxed);
    }
}

/// Answers a request in `REPLY`. An error's words are kept in `message`. Returns the memory's size
/// in pages, so that a host sees at no cost when its view of the memory is stale.
#[inline]
pub fn call(session: &mut impl Answers, message: &mut String, request: Request) -> u32 {
    // What a host finds after a trap, unless the allocator knew better.
    reply(TRAPPED, []);
    match session.answer(request) {
        Ok(parts) => reply(0, parts),
        Err(error) => {
            *message = error.to_string();
            reply(error.kind() as u32, [message.as_bytes(), error.code().as_bytes()]);
        }
    }
    if matches!(request.op, PREPARE | START_TRAINING) {
        allocator::set_cap(session.memory_cap());
    }
    core::arch::wasm32::memory_size::<0>() as u32
}

/// Exports `call` for a type that `Answers`.
#[macro_export]
macro_rules! export {
    ($session:ty) => {
        thread_local! {
            static STATE: std::cell::RefCell<($session, String)> = Default::default();
        }

        /// The arguments are the fields of a `Request`.
        #[unsafe(no_mangle)]
        pub extern "C" fn call(op: u32, flags: u32, row: u32, parts: u32, len: u32) -> u32 {
            let request = $crate::Request { op, flags, row, parts, len };
            STATE.with_borrow_mut(|state| $crate::abi::call(&mut state.0, &mut state.1, request))
        }
    };
}
