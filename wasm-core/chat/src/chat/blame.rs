//! Adds to a template's error the place in the chat that caused it, so that "a string + an
//! undefined value" goes on with "messages[2] has no content".

use super::ChatRequest;
use crate::errors::in_template;
use crate::jinja::globals::REFUSAL;
use crate::python::compare::address;
use crate::python::trail::{self, Missing, Trail};
use crate::python::{Py, Value, py};
use isotok_shared::error::{Error, ErrorKind, error, printable};

/// The host's error for the render that has just failed on `messages`. Call it before any other
/// render, which would replace the trail that it reads.
pub fn with_cause(error: minijinja::Error, messages: &[Value], chat: &ChatRequest) -> Error {
    let (trail, detail) = (trail::take(), printable(error.detail().unwrap_or_default(), 200));
    let cause = (error.kind() != REFUSAL).then(|| Inputs { messages, chat }.cause(&trail, &detail));
    match (in_template(error), cause.flatten()) {
        (error, Some(cause)) if error.kind() == ErrorKind::Input => {
            error!(Input, "{error}; {cause}")
        }
        (error, _) => error,
    }
}

/// All that the caller gave to a template.
struct Inputs<'a> {
    messages: &'a [Value],
    chat: &'a ChatRequest,
}

impl Inputs<'_> {
    fn cause(&self, trail: &Trail, detail: &str) -> Option<String> {
        // Any operand of the failed operation may be at fault. Try first those whose type the error
        // names, and strings last: if `role + ": " + content` fails, `role` is not the cause.
        let mut suspects = Vec::from_iter(trail.operands.iter().flatten());
        suspects.sort_by_cached_key(|it| {
            (!detail.contains(py(it).type_name()), py(it).text().is_some())
        });
        let found = suspects.iter().take(8).find_map(|suspect| self.describe(suspect, trail));
        found.or_else(|| {
            Some(format!("the last field that it read is in {}", self.path_of(trail.last_dict?)?))
        })
    }

    /// Such as "messages[2].content is None". None if the caller did not give `value`.
    fn describe(&self, value: &Value, trail: &Trail) -> Option<String> {
        if let Some(Missing { owner, name }) = value.downcast_object_ref() {
            let name = printable(name, 60);
            return Some(match owner {
                Some(owner) => format!("{} has no {name}", self.path_of(*owner)?),
                None => format!("the variable {name} is not set"),
            });
        }
        let kind = py(value).type_name();
        let path = match address(value) {
            Some(object) => self.path_of(object),
            None => self.find(&|field| {
                trail.last_scalar == Some(std::ptr::from_ref(field).addr())
                    && py(field).type_name() == kind
            }),
        };
        Some(format!("{} is {kind}", path?))
    }

    fn path_of(&self, object: usize) -> Option<String> {
        self.find(&|value| address(value) == Some(object))
    }

    /// The path of the first value that passes `is_wanted`, such as `messages[2].tool_calls[0]`.
    fn find(&self, is_wanted: &dyn Fn(&Value) -> bool) -> Option<String> {
        let named = self.chat.variables.iter().map(|(name, value)| (&**name, value));
        let mut others = [("tools", &self.chat.tools)].into_iter().chain(named);
        find_in_items(self.messages, is_wanted).map(|path| format!("messages{path}")).or_else(
            || {
                others.find_map(|(name, value)| {
                    find_in(value, is_wanted).map(|path| printable(name, 60) + &path)
                })
            },
        )
    }
}

fn find_in(value: &Value, is_wanted: &dyn Fn(&Value) -> bool) -> Option<String> {
    match py(value) {
        _ if is_wanted(value) => Some(String::new()),
        Py::List(list) => find_in_items(&list.items, is_wanted),
        Py::Dict(dict) => dict.entries().iter().find_map(|(key, value)| {
            let path = find_in(value, is_wanted)?;
            Some(format!(".{}{path}", printable(py(key).text()?, 60)))
        }),
        _ => None,
    }
}

fn find_in_items(items: &[Value], is_wanted: &dyn Fn(&Value) -> bool) -> Option<String> {
    let (at, path) = (0..).zip(items).find_map(|(at, it)| Some((at, find_in(it, is_wanted)?)))?;
    Some(format!("[{at}]{path}"))
}
