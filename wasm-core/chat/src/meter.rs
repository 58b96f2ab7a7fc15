//! Counts the work of one request, so that a stranger's template cannot hang the host.
//!
//! The unit is a step, the time of one of minijinja's instructions. minijinja's "fuel" counts
//! those, but `'a' * 10**9` is only a few of them. So each operation of ours also calls `spend` for
//! its size, before it takes the time or the memory.

use std::cell::Cell;

use minijinja::{Error, ErrorKind, State};

/// Comparing or counting this many bytes takes about as long as one step.
const BYTES_PER_STEP: usize = 16;
const MOST_COPIED_PER_STEP: usize = 256;

thread_local! {
    /// The steps that the request may still take.
    static LEFT: Cell<u64> = const { Cell::new(0) };
    /// How many bytes one step may copy. See `allow_copies_for`.
    static COPIED_PER_STEP: Cell<usize> = const { Cell::new(BYTES_PER_STEP) };
    /// How many of the running render's instructions have been paid for.
    static PAID: Cell<u64> = const { Cell::new(0) };
}

/// Starts counting anew, with `steps` to spend.
pub fn fill(steps: u64) {
    LEFT.set(steps);
    COPIED_PER_STEP.set(BYTES_PER_STEP);
}

/// Makes copying cheaper for a chat of many messages.
///
/// A copy is charged far more than its time, so that a template cannot fill the memory for a short
/// chat. But some templates build their whole text as `set ns.out = ns.out + ...`, which copies it
/// once for each message. So a step copies one byte for each message, from 16 up to the true 256.
pub fn allow_copies_for(messages: usize) {
    COPIED_PER_STEP.set(messages.clamp(BYTES_PER_STEP, MOST_COPIED_PER_STEP));
}

pub fn left() -> u64 {
    LEFT.get()
}

/// minijinja counts each render's instructions from zero, and a request may render many times.
pub fn start_render() {
    PAID.set(0);
}

/// Pays for the instructions that minijinja has run since this function was last called.
pub fn spend_on_instructions(state: &State) -> Result<(), Error> {
    let (counted, _) = state.fuel_levels().unwrap_or_default();
    spend((counted - PAID.replace(counted)).try_into().unwrap_or(usize::MAX))
}

pub fn spend(steps: usize) -> Result<(), Error> {
    let left = LEFT.get().checked_sub(steps as u64);
    LEFT.set(left.unwrap_or(0));
    left.map(drop).ok_or_else(|| ErrorKind::OutOfFuel.into())
}

/// For work that runs over bytes in bulk, such as comparing two strings.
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_charge_past_the_budget_fails_and_leaves_nothing() {
        fill(10);
        assert!(spend(4).is_ok());
        assert_eq!(left(), 6);
        assert_eq!(spend(7).unwrap_err().kind(), ErrorKind::OutOfFuel);
        assert!(spend(1).is_err());
    }

    #[test]
    fn copies_get_cheaper_with_more_messages_up_to_a_cap() {
        let cost = |messages| {
            fill(1000);
            allow_copies_for(messages);
            spend_on_copy(1024).unwrap();
            1000 - left()
        };
        assert_eq!([cost(1), cost(64), cost(9999)], [1 + 1024 / 16, 1 + 1024 / 64, 1 + 1024 / 256]);
    }

    #[test]
    fn a_request_does_not_inherit_cheap_copies() {
        allow_copies_for(256);
        fill(10);
        assert!(spend_on_copy(1024).is_err());
    }
}
