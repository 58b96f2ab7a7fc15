//! What a running template leaves behind, so that an error can name the field that caused it.
//!
//! `chat/blame.rs` reads it. A dict or a field is noted by its address, which keeps nothing alive.
//! The chat outlives the render, so the address is enough to find the value there again.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use minijinja::value::{Object, ObjectRepr};

use super::{Dict, Value, passes};

/// An undefined value that knows what was asked for.
#[derive(Debug)]
pub struct Missing {
    /// The address of the dict that lacks the field, or None for a variable that is not set.
    pub owner: Option<usize>,
    pub name: Arc<str>,
}

impl Missing {
    pub fn field(dict: &Dict, name: Arc<str>) -> Value {
        Value::from_object(Self { owner: Some(std::ptr::from_ref(dict).addr()), name })
    }

    pub fn variable(name: Arc<str>) -> Value {
        Value::from_object(Self { owner: None, name })
    }
}

impl Object for Missing {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn is_true(self: &Arc<Self>) -> bool {
        false
    }
}

pub struct Trail {
    /// The operands of the innermost operation that failed.
    pub operands: Option<Vec<Value>>,
    /// The address of the last dict in which a field was looked up.
    pub last_dict: Option<usize>,
    /// The address of the last field that was read and held None, a bool or a number. Such a value
    /// is copied when it is read, so an operand's own address would not lead back to the field.
    pub last_scalar: Option<usize>,
}

thread_local! {
    static OPERANDS: RefCell<Option<Vec<Value>>> = const { RefCell::new(None) };
    static LAST_DICT: Cell<Option<usize>> = const { Cell::new(None) };
    static LAST_SCALAR: Cell<Option<usize>> = const { Cell::new(None) };
}

/// Notes that the template has looked for a field in `dict`, and returns what it found.
pub fn read(dict: &Dict, found: Option<&Value>) -> Option<Value> {
    LAST_DICT.set(Some(std::ptr::from_ref(dict).addr()));
    passes::note_read(dict);
    if let Some(scalar) = found.filter(|found| found.as_object().is_none()) {
        LAST_SCALAR.set(Some(std::ptr::from_ref(scalar).addr()));
    }
    found.cloned()
}

pub fn note_failure(operands: &[Value]) {
    OPERANDS.with_borrow_mut(|noted| _ = noted.get_or_insert_with(|| operands.to_vec()));
}

pub fn has_failure() -> bool {
    OPERANDS.with_borrow(Option::is_some)
}

pub fn take() -> Trail {
    Trail {
        operands: OPERANDS.take(),
        last_dict: LAST_DICT.take(),
        last_scalar: LAST_SCALAR.take(),
    }
}
