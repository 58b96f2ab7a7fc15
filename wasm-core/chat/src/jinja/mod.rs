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

use crate::meter;
use crate::python::{Result, Value, trail};

type FunctionBody = dyn Fn(&mut State, &[Value]) -> Result<Value> + Send + Sync;

struct Function {
    body: Box<FunctionBody>,
    /// The name and the value of an attribute. Only `dict` has one, for `dict.fromkeys(...)`.
    attribute: Option<(&'static str, Value)>,
}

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
        let result = (self.body)(state, args);
        if result.is_err() {
            trail::note_failure(args);
        }
        meter::spend_on_instructions(state).and(result)
    }

    fn get_value(self: &Arc<Self>, name: &Value) -> Option<Value> {
        self.attribute.as_ref().filter(|it| Some(it.0) == name.as_str()).map(|it| it.1.clone())
    }
}

/// A value that a template can call. Each call also pays for the instructions since the last one,
/// and if it fails, leaves its arguments in the trail.
pub fn function(
    body: impl Fn(&mut State, &[Value]) -> Result<Value> + Send + Sync + 'static,
) -> Value {
    Value::from_object(Function { body: Box::new(body), attribute: None })
}

fn function_with(
    attribute: (&'static str, Value),
    body: impl Fn(&mut State, &[Value]) -> Result<Value> + Send + Sync + 'static,
) -> Value {
    Value::from_object(Function { body: Box::new(body), attribute: Some(attribute) })
}

pub fn is_function(value: &Value) -> bool {
    value.downcast_object_ref::<Function>().is_some()
}
