//! Where a running template prints. minijinja's own output is a plain string, which would lose who
//! wrote what.

use std::cell::RefCell;

use crate::python::passes::{self, Pass};
use crate::python::{Py, Result, Text, Value, py, repr};

pub struct RenderOutput {
    pub text: Text,
    /// What the stamps in `text` refer to. Empty unless `passes::record` is running.
    pub passes: Vec<Pass>,
}

thread_local! {
    static OUTPUT: RefCell<Text> = RefCell::default();
}

pub fn take() -> RenderOutput {
    RenderOutput { text: OUTPUT.take(), passes: passes::take() }
}

pub fn print(value: &Value) -> Result<()> {
    OUTPUT.with_borrow_mut(|text| match py(value) {
        Py::Str(printed) if passes::is_in_pass() => text.append_printed(printed),
        _ => repr::write_str(text, value),
    })
}

pub fn position() -> usize {
    OUTPUT.with_borrow(|text| text.len())
}

/// Removes and returns what was printed since `start`: the value of a macro or a block.
pub fn capture(start: usize) -> Result<Text> {
    OUTPUT.with_borrow_mut(|text| {
        let captured = text.part(start..text.len());
        text.truncate(start);
        captured
    })
}
