//! Counts the work of one request, in steps. An instruction is one, and an operation pays for what
//! it costs beyond that, before the time or the memory is spent.

use std::cell::Cell;

use minijinja::{Error, ErrorKind, State};

/// Comparing or counting so many bytes takes about as long as one step.
const BYTES_PER_STEP: usize = 16;
const MOST_COPIED_PER_STEP: usize = 256;

thread_local! {
    static LEFT: Cell<u64> = const { Cell::new(0) };
    static COPIED_PER_STEP: Cell<usize> = const { Cell::new(BYTES_PER_STEP) };
    /// How many of the running render's instructions have been paid for.
    static PAID: Cell<u64> = const { Cell::new(0) };
}

pub fn fill(steps: u64) {
    LEFT.set(steps);
    COPIED_PER_STEP.set(BYTES_PER_STEP);
}

/// Copying is far quicker than it is charged, so that a template cannot fill the memory for a short
/// chat. But some build their whole text as `set ns.out = ns.out + ...`, and so copy it for each
/// message. This brings the price down to the true one as the messages grow in number.
pub fn allow_copies_for(messages: usize) {
    COPIED_PER_STEP.set(messages.clamp(BYTES_PER_STEP, MOST_COPIED_PER_STEP));
}

pub fn left() -> u64 {
    LEFT.get()
}

pub fn start_render() {
    PAID.set(0);
}

/// Pays for the instructions that minijinja's fuel has counted since the last such call.
pub fn spend_on_instructions(state: &State) -> Result<(), Error> {
    let (counted, _) = state.fuel_levels().unwrap_or_default();
    spend((counted - PAID.replace(counted)).try_into().unwrap_or(usize::MAX))
}

pub fn spend(steps: usize) -> Result<(), Error> {
    let left = LEFT.get().checked_sub(steps as u64);
    LEFT.set(left.unwrap_or(0));
    left.map(drop).ok_or_else(|| ErrorKind::OutOfFuel.into())
}

pub fn spend_on_bytes(bytes: usize) -> Result<(), Error> {
    spend(1 + bytes / BYTES_PER_STEP)
}

pub fn spend_on_copy(bytes: usize) -> Result<(), Error> {
    spend(1 + bytes / COPIED_PER_STEP.get())
}

/// For work that looks at each character in turn.
pub fn spend_on_chars(text: &str) -> Result<(), Error> {
    spend(1 + text.len() / 2)
}
