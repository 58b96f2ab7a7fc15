//! Turns minijinja's errors, which `python`, `jinja` and `template` raise, into those of a host.

use minijinja::ErrorKind::{OutOfFuel, SyntaxError};

use crate::jinja::globals::REFUSAL;
use isotok_shared::error::{Error, error, printable};

/// `place` names what was being read or run, such as "the chat" or "tokenizer_config.json". What a
/// template says with `raise_exception` is meant for the user as it is, and so gets no place.
pub fn for_host(error: minijinja::Error, place: &str) -> Error {
    let detail = printable(error.detail().unwrap_or(&error.kind().to_string()), 1000);
    match (error.kind(), error.line()) {
        (REFUSAL, _) => error!(Input, "{detail}"),
        (OutOfFuel, _) => {
            error!(Limit + RaiseLimit, "{place} takes too much work; raise the limit work")
        }
        (_, Some(line)) => error!(Input, "{place}, line {line}: {detail}"),
        // Our own syntax errors have their line at the start of the detail.
        (SyntaxError, None) => error!(Input, "{place}, {detail}"),
        (_, None) => error!(Input, "{place}: {detail}"),
    }
}

pub fn in_template(error: minijinja::Error) -> Error {
    for_host(error, "the chat template")
}
