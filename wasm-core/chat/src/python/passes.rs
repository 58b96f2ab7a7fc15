//! Notes for which message a template printed each byte, so that `turns` can make a mask.
//!
//! A byte's author does not tell that: the template is the author of every `<|im_end|>`, whoever's
//! turn it closes. But most templates handle one message in each pass of a loop such as
//! `{% for message in messages %}`. So while `record` runs, each byte is stamped with the pass in
//! which it is printed. A template that gathers its text in a variable prints it after the loop,
//! and there a byte keeps the stamp of the pass that first copied it.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use minijinja::value::Object;

use super::{Author, Dict, Py, Value, py};

/// The roles of a message that holds a tool's result.
pub const TOOL_ROLES: [&str; 7] =
    ["tool", "ipython", "function", "observation", "tool_results", "tool_response", "environment"];

/// The types of a part that holds a tool's result inside the assistant's own message.
const RESULT_TYPES: [&str; 5] =
    ["tool_outputs", "tool_output", "tool_result", "tool_response", "function_response"];

/// The number of a pass, from 1, above one bit for `is_in_result`. 0 stands for no pass.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Stamp(u32);

impl Stamp {
    /// The index in the list of passes that `take` returns.
    pub fn pass(self) -> Option<usize> {
        (self.0 as usize / 2).checked_sub(1)
    }

    /// Whether an inner loop was at a tool's result, as Gemma 4's is in the pass of a call.
    pub fn is_in_result(self) -> bool {
        self.0 & 1 == 1
    }

    /// The stamp of a byte that is copied now.
    pub fn when_copied(self) -> Self {
        if self.0 == 0 { CURRENT.get() } else { self }
    }

    /// The stamp of a byte that is printed now. An earlier pass may have put the text together, as
    /// when a result repeats the id of its call. That stamp gives way to the present one.
    pub fn when_printed(self) -> Self {
        let current = CURRENT.get();
        match current.0 == 0 || current.pass() == self.pass() {
            true => Self(self.0 | current.0),
            false => current,
        }
    }
}

/// One pass of a loop over the messages.
pub struct Pass {
    /// The `role` of the pass's message. It is the very string of the request, also in a dict that
    /// the template has built from the message, so its address tells which message that is.
    pub role: Option<Value>,
    /// The loop's item is no message but, say, an index. `role` is then that of the first message
    /// that the pass read.
    pub is_guessed: bool,
}

#[derive(Default)]
struct Recording {
    passes: Vec<Pass>,
    /// How many loops are running.
    depth: usize,
    /// The depth of the loop whose pass is open, and of the inner loop that is at a result.
    pass_depth: Option<usize>,
    result_depth: Option<usize>,
}

thread_local! {
    static IS_ON: Cell<bool> = const { Cell::new(false) };
    static CURRENT: Cell<Stamp> = const { Cell::new(Stamp(0)) };
    /// The innermost loop's item is an index, and no message has been read for it yet.
    static AWAITS_MESSAGE: Cell<bool> = const { Cell::new(false) };
    static RECORDING: RefCell<Recording> = RefCell::default();
}

/// Runs `body` with stamps on. They are off otherwise, since they cut a text into more runs.
pub fn record<T>(body: impl FnOnce() -> T) -> T {
    IS_ON.set(true);
    let result = body();
    IS_ON.set(false);
    result
}

/// True while `record` runs. A template tests it before it calls `enter_loop`, `next_item` or
/// `leave_loop`, so that a render without a mask is spared the calls.
#[derive(Debug)]
pub struct IsRecording;

impl Object for IsRecording {
    fn is_true(self: &Arc<Self>) -> bool {
        IS_ON.get()
    }
}

/// Ends a render, and returns its passes.
pub fn take() -> Vec<Pass> {
    CURRENT.take();
    AWAITS_MESSAGE.take();
    RECORDING.take().passes
}

pub fn is_in_pass() -> bool {
    CURRENT.get().0 != 0
}

pub fn enter_loop() {
    update(|recording| recording.depth += 1);
}

pub fn leave_loop() {
    update(|recording| {
        recording.leave_item();
        recording.depth -= 1;
    });
}

/// The innermost loop goes on to `item`, which is undefined if the loop unpacks its items.
pub fn next_item(item: &Value) {
    update(|recording| {
        recording.leave_item();
        let (dict, is_index) = (py(item).dict(), matches!(py(item), Py::Int(_) | Py::Undefined));
        AWAITS_MESSAGE.set(is_index);
        if recording.pass_depth.is_some() {
            recording.enter_if_result(dict);
        } else if let role = dict.and_then(role_of)
            && (is_index || role.is_some())
        {
            recording.passes.push(Pass { role: role.cloned(), is_guessed: is_index });
            recording.pass_depth = Some(recording.depth);
        }
    });
}

/// The template looks up a field of `dict`.
pub fn note_read(dict: &Dict) {
    if AWAITS_MESSAGE.get()
        && let Some(role) = role_of(dict)
    {
        AWAITS_MESSAGE.set(false);
        update(|recording| match recording.passes.last_mut() {
            Some(pass) if recording.pass_depth == Some(recording.depth) => {
                pass.role = Some(role.clone());
            }
            _ => recording.enter_if_result(Some(dict)),
        });
    }
}

fn update(change: impl FnOnce(&mut Recording)) {
    RECORDING.with_borrow_mut(|recording| {
        change(recording);
        let pass = recording.pass_depth.map_or(0, |_| recording.passes.len() as u32);
        CURRENT.set(Stamp(pass << 1 | u32::from(recording.result_depth.is_some())));
    });
}

impl Recording {
    fn leave_item(&mut self) {
        self.pass_depth.take_if(|depth| *depth == self.depth);
        self.result_depth.take_if(|depth| *depth == self.depth);
        AWAITS_MESSAGE.set(false);
    }

    fn enter_if_result(&mut self, item: Option<&Dict>) {
        if self.result_depth.is_none() && item.is_some_and(is_result) {
            self.result_depth = Some(self.depth);
        }
    }
}

fn role_of(dict: &Dict) -> Option<&Value> {
    dict.field("role").filter(|role| py(role).text().is_some())
}

fn is_result(item: &Dict) -> bool {
    let is_among = |name, known: &[&str]| {
        let text = item.field(name).and_then(|value| py(value).text());
        text.is_some_and(|text| known.iter().any(|one| one.eq_ignore_ascii_case(text)))
    };
    // Only in a message's `tool_responses` do even the keys count as metadata.
    let first_key = item.entries().first().and_then(|entry| py(&entry.0).text()?.runs().next());
    is_among("role", &TOOL_ROLES)
        || is_among("type", &RESULT_TYPES)
        || first_key.is_some_and(|run| run.1.author == Author::Metadata)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{request, with_renderer};

    /// For each byte of the text, the first letter of its pass's role: a capital in a result, and
    /// a dot outside the passes.
    fn roles(source: &str) -> String {
        let chat = request(&[("user", "Q"), ("assistant", "A"), ("tool", "")], "");
        let output = with_renderer(source, &chat, |it| record(|| it.render())).unwrap();
        let letters = output.text.runs().map(|(span, provenance)| {
            let role = provenance.stamp.pass().and_then(|at| output.passes[at].role.as_ref());
            let letter = role.map_or(".", |role| &py(role).text().unwrap()[..1]).repeat(span.len());
            if provenance.stamp.is_in_result() { letter.to_uppercase() } else { letter }
        });
        letters.collect()
    }

    #[test]
    fn a_byte_belongs_to_the_pass_that_prints_it() {
        let each = "{% for m in messages %}{% for _ in 'xy' %}-{% endfor %}{% endfor %}";
        assert_eq!(roles(&format!("<{each}>")), ".uuaatt.");
        assert_eq!(
            roles(&format!("{{% macro all() %}}{each}{{% endmacro %}}{{{{ all() }}}}")),
            "uuaatt"
        );
        let late = "{% set ns = namespace(x='') %}{% for m in messages %}{{ ns.x }}\
            {% set ns.x = '-' ~ '-' ~ m.content %}{% endfor %}";
        assert_eq!(roles(late), "aaattt");
    }

    #[test]
    fn gathered_text_belongs_to_the_pass_that_added_it() {
        let source = "{% set ns = namespace(x='') %}{% for at in range(3) %}\
            {% set ns.x = ns.x ~ '-' ~ messages[at].content %}{% endfor %}{{ ns.x }}!";
        assert_eq!(roles(source), "uuaat.");
    }

    #[test]
    fn an_inner_loop_tells_where_it_is_at_a_result() {
        let source = "{% for m in messages[1:2] %}<{% for at in range(3) %}\
            {% if messages[at].role %}-{% endif %}{% endfor %}>{% endfor %}";
        assert_eq!(roles(source), "aaaAa");
    }
}
