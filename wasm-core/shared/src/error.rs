//! Every way that a call can fail. Hosts raise one class for each kind, with these words.

use std::fmt::{self, Display};

use crate::protocol;

/// Why a request was refused. It is boxed, so that a `Result` fits in a register.
#[derive(Clone, Debug, PartialEq)]
pub struct Error(Box<(ErrorKind, Option<Cure>, String)>);

/// The class that a host raises. Each number is a status in `protocol.rs`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(u32)]
pub enum ErrorKind {
    /// A vocabulary file is broken, or needs something that is not implemented.
    Vocabulary = protocol::VOCABULARY_ERROR,
    /// The input is past a limit.
    Limit = protocol::LIMIT_ERROR,
    /// An id or an option has a value that makes no sense.
    Input = protocol::INPUT_ERROR,
    /// An argument has the wrong type.
    Type = protocol::TYPE_ERROR,
}

/// What the caller can do about an error. The message says it in words, after its last semicolon.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "docs/api.md explains each by its code")]
pub enum Cure {
    Argument,
    Family,
    Folder,
    Merges,
    NumMerges,
    Path,
    Pattern,
    RaiseLimit,
    Template,
    Vocab,
}

impl Cure {
    /// The `code` of the error in a host.
    pub const fn code(self) -> &'static str {
        match self {
            Self::Argument => "give_argument",
            Self::Family => "give_family",
            Self::Folder => "give_folder",
            Self::Merges => "give_merges",
            Self::NumMerges => "give_num_merges",
            Self::Path => "give_path",
            Self::Pattern => "give_pattern",
            Self::RaiseLimit => "raise_limit",
            Self::Template => "give_template",
            Self::Vocab => "give_vocab",
        }
    }
}

/// A value, or why there is none.
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// `error!` and `fail!` are shorter.
    #[cold]
    pub fn new(kind: ErrorKind, cure: Option<Cure>, message: fmt::Arguments) -> Self {
        Self(Box::new((kind, cure, fmt::format(message))))
    }

    /// Which class a host raises.
    pub fn kind(&self) -> ErrorKind {
        self.0.0
    }

    /// Empty if the error has no `Cure`.
    pub fn code(&self) -> &'static str {
        self.0.1.map_or("", Cure::code)
    }

    /// The same error as another's fault: bad JSON is a file's, unless the caller wrote it.
    pub fn blamed(mut self, from: ErrorKind, to: ErrorKind) -> Self {
        if self.kind() == from {
            self.0.0 = to;
        }
        self
    }

    /// Says where it happened.
    pub fn at(mut self, place: impl Display) -> Self {
        self.0.2 = format!("{place}: {self}");
        self
    }
}

impl Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0.2)
    }
}

/// Says in which file or part of one an error happened.
pub trait Within {
    /// Puts `place` and a colon before the message.
    fn within(self, place: &str) -> Self;
}

impl<T> Within for Result<T> {
    fn within(self, place: &str) -> Self {
        self.map_err(|error| error.at(place))
    }
}

/// An error of a kind, perhaps with a cure: `error!(Input, "…")` or `error!(Input + Family, "…")`.
#[macro_export]
macro_rules! error {
    ($kind:ident $(+ $cure:ident)?, $($message:tt)+) => {
        $crate::error::Error::new(
            $crate::error::ErrorKind::$kind,
            Option::None$(.or(Some($crate::error::Cure::$cure)))?,
            format_args!($($message)+),
        )
    };
}

/// Returns an `error!`.
#[macro_export]
macro_rules! fail {
    ($($error:tt)+) => { return Err($crate::error!($($error)+)) };
}
pub use {error, fail};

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

/// `printable`, in quotation marks.
pub fn quoted(text: &str) -> String {
    format!("\"{}\"", printable(text, 60))
}
