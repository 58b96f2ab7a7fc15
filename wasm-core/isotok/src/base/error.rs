//! Every way that a call can fail. Hosts raise one class per variant, with these words.

use std::fmt::Display;

/// Why a request was refused.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Error {
    /// A vocabulary file is broken, or needs something that is not implemented.
    #[error("{0}")]
    Vocabulary(String),
    /// The input is past a limit.
    #[error("{0}")]
    Limit(String),
    /// An id or an option has a value that makes no sense.
    #[error("{0}")]
    Input(String),
    /// An argument has the wrong type.
    #[error("{0}")]
    Type(String),
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// Says where it happened.
    pub(crate) fn at(mut self, place: impl Display) -> Self {
        let (Self::Vocabulary(message)
        | Self::Limit(message)
        | Self::Input(message)
        | Self::Type(message)) = &mut self;
        *message = format!("{place}: {message}");
        self
    }
}

/// Says in which file or part of one an error happened.
pub trait Within {
    fn within(self, place: &str) -> Self;
}

impl<T> Within for Result<T> {
    fn within(self, place: &str) -> Self {
        self.map_err(|error| error.at(place))
    }
}

/// Returns an error of the given variant with a formatted message.
macro_rules! fail {
    ($variant:ident, $($message:tt)+) => {
        return Err($crate::base::error::Error::$variant(format!($($message)+)))
    };
}
pub(crate) use fail;

/// A stranger's text made fit for a message: short, on one line, and inert in a terminal.
pub fn printable(text: &str, most: usize) -> String {
    let mut shown = String::new();
    for char in text.chars().take(most) {
        match char {
            '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
                shown.extend(char.escape_default())
            }
            _ if char.is_control() => shown.extend(char.escape_default()),
            _ => shown.push(char),
        }
    }
    if text.chars().nth(most).is_some() {
        shown.push('…');
    }
    shown
}

pub fn quoted(text: &str) -> String {
    format!("\"{}\"", printable(text, 60))
}
