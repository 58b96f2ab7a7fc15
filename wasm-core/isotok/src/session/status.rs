//! The status of a reply that failed.

use super::protocol::{INPUT_ERROR, LIMIT_ERROR, TYPE_ERROR, VOCABULARY_ERROR};
use crate::base::error::Error;

impl Error {
    /// The number by which hosts tell the variants apart.
    pub fn status(&self) -> u32 {
        match self {
            Self::Vocabulary(_) => VOCABULARY_ERROR,
            Self::Limit(_) => LIMIT_ERROR,
            Self::Input(_) => INPUT_ERROR,
            Self::Type(_) => TYPE_ERROR,
        }
    }
}
