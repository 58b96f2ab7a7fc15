//! Where a running template prints. minijinja's own output is a plain string, which would lose who
//! wrote what.

use std::cell::RefCell;
use std::ops::Range;

use crate::python::{Result, Text, Value, repr};

#[derive(Default)]
pub struct RenderOutput {
    pub text: Text,
    /// The span that each pass of an outermost `for` loop printed, unless it is empty. A pass
    /// usually prints one message, which is how `turns` finds where a message ends.
    pub passes: Vec<Range<usize>>,
    pass_start: Option<usize>,
}

thread_local! {
    static OUTPUT: RefCell<RenderOutput> = RefCell::default();
}

pub fn take() -> RenderOutput {
    OUTPUT.take()
}

pub fn print(value: &Value) -> Result<()> {
    OUTPUT.with_borrow_mut(|output| repr::write_str(&mut output.text, value))
}

pub fn position() -> usize {
    OUTPUT.with_borrow(|output| output.text.len())
}

/// Removes and returns what was printed since `start`: the value of a macro or a block.
pub fn capture(start: usize) -> Result<Text> {
    OUTPUT.with_borrow_mut(|RenderOutput { text, .. }| {
        let captured = text.part(start..text.len());
        text.truncate(start);
        captured
    })
}

/// Ends the pass that is open, if any. Called at the top of an outermost loop's body, and after the
/// loop.
pub fn end_pass(starts_another: bool) {
    OUTPUT.with_borrow_mut(|output| {
        let end = output.text.len();
        let start = std::mem::replace(&mut output.pass_start, starts_another.then_some(end));
        output.passes.extend(start.map(|start| start..end).filter(|pass| !pass.is_empty()));
    });
}
