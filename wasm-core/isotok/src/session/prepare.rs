//! The request before loading: it sets the limits, and picks the files that the host will read. It
//! also answers a host's other questions about the names of files.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::base::error::{Result, error, printable};
use crate::base::limits::Limits;
use crate::load::cached::Cached;
use crate::load::choose::{self, Offers};
use crate::save;

#[derive(Deserialize)]
pub struct Preparation {
    pub limits: Limits,
    /// Random, so that no file can aim at the hash tables.
    pub seed: u64,
    /// Asked in place of which files to read.
    question: Option<Question>,
}

/// The reply's `names` answers each of these.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Question {
    /// Which of these names may be those of a tokenizer's files?
    Known(Vec<String>),
    /// Which of the tokenizer's files that a model may have are not among these?
    Absent(Vec<String>),
    /// Which of a folder's files must a save move aside?
    InTheWay { existing: Vec<String>, written: Vec<String> },
    /// Which files that may change the ids does the hub's cache lack?
    Lacking(Cached),
}

impl Question {
    fn answer(self, limits: &Limits) -> Result<Vec<String>> {
        match self {
            Self::Known(names) => Ok(names.into_iter().filter(|it| choose::is_known(it)).collect()),
            Self::Absent(names) => Ok(choose::absent(&names)),
            Self::InTheWay { existing, written } => save::in_the_way(existing, &written),
            Self::Lacking(cached) => cached.lacking(limits),
        }
    }
}

pub fn parse<T: serde::de::DeserializeOwned>(json: &[u8]) -> Result<T> {
    serde_json::from_slice(json).map_err(|it| error!(Input, "{}", printable(&it.to_string(), 300)))
}

impl Preparation {
    pub fn read(json: &[u8]) -> Result<Self> {
        let preparation: Self = parse(json)?;
        preparation.limits.validate().map(|()| preparation)
    }

    /// Without a question, the same `json` has the `Offers`.
    pub fn answer(self, json: &[u8]) -> Result<Value> {
        if let Some(question) = self.question {
            return Ok(json!({ "limits": self.limits, "names": question.answer(&self.limits)? }));
        }
        Ok(json!({ "limits": self.limits, "chosen": parse::<Offers>(json)?.choose(&self.limits)? }))
    }
}
