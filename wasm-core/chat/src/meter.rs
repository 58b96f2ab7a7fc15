//! Counts the work of one request. minijinja's fuel counts a template's instructions; this counts
//! what each costs beyond that, before the time or the memory is spent.

use std::cell::Cell;

use minijinja::{Error, ErrorKind};

/// Copying or searching so many bytes takes about as long as one step.
const BYTES_PER_STEP: usize = 16;

thread_local! {
    static LEFT: Cell<u64> = const { Cell::new(0) };
}

pub fn fill(steps: u64) {
    LEFT.set(steps);
}

pub fn spend(steps: usize) -> Result<(), Error> {
    let left = LEFT.get().checked_sub(steps as u64);
    LEFT.set(left.unwrap_or(0));
    left.map(drop).ok_or_else(|| ErrorKind::OutOfFuel.into())
}

pub fn spend_on_bytes(bytes: usize) -> Result<(), Error> {
    spend(1 + bytes / BYTES_PER_STEP)
}

/// For work that looks at each character in turn.
pub fn spend_on_chars(text: &str) -> Result<(), Error> {
    spend(1 + text.len() / 2)
}
