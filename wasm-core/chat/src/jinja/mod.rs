//! Jinja's filters, tests and functions, on Python's values.

pub mod filters;
pub mod globals;
pub mod predicates;
mod sequences;
mod texts;

use std::fmt;
use std::sync::Arc;

use minijinja::State;
use minijinja::value::{Object, ObjectRepr};

use crate::python::{Result, Value};

type Body = dyn Fn(&mut State, &[Value]) -> Result<Value> + Send + Sync;

struct Function(Box<Body>);

impl fmt::Debug for Function {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a function")
    }
}

impl Object for Function {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn call(self: &Arc<Self>, state: &mut State, args: &[Value]) -> Result<Value> {
        (self.0)(state, args)
    }
}

/// A value that a template can call.
pub fn function(
    body: impl Fn(&mut State, &[Value]) -> Result<Value> + Send + Sync + 'static,
) -> Value {
    Value::from_object(Function(Box::new(body)))
}

pub fn is_function(value: &Value) -> bool {
    value.downcast_object_ref::<Function>().is_some()
}
