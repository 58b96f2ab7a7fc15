//! The request before loading: it sets the limits, and picks the files that the host will read. It
//! also answers a host's other questions about the names of files.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::base::error::{Result, Within, error, fail, printable};
use crate::base::limits::Limits;
use crate::formats::cached::Cached;
use crate::formats::{self, chat, saved};

#[derive(Deserialize)]
pub struct Preparation {
    pub limits: Limits,
    /// Random, so that no file can aim at the hash tables.
    pub seed: u64,
    /// The name and size of each file on offer.
    #[serde(default)]
    files: Vec<(String, u64)>,
    /// The path, if the files are a folder's listing.
    folder: Option<String>,
    /// The last file was given as `vocab`.
    #[serde(default)]
    has_vocab: bool,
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
            Self::Known(names) => {
                Ok(names.into_iter().filter(|it| formats::is_known(it)).collect())
            }
            Self::Absent(names) => Ok(formats::absent(&names)),
            Self::InTheWay { existing, written } => saved::in_the_way(existing, &written),
            Self::Lacking(cached) => cached.lacking(limits),
        }
    }
}

impl Preparation {
    pub fn read(json: &[u8]) -> Result<Self> {
        let preparation: Self = serde_json::from_slice(json)
            .map_err(|error| error!(Input, "{}", printable(&error.to_string(), 300)))?;
        preparation.limits.validate().map(|()| preparation)
    }

    /// `chosen` has the place of each file to read, and the name to load it under.
    pub fn answer(self) -> Result<Value> {
        if let Some(question) = self.question {
            return Ok(json!({ "limits": self.limits, "names": question.answer(&self.limits)? }));
        }
        let (mut names, sizes): (Vec<_>, Vec<_>) = self.files.into_iter().unzip();
        if self.has_vocab {
            let ([merges, vocab], None) = (&mut names[..], &self.folder) else {
                fail!(Type, "vocab goes with one merges file")
            };
            // Hosts keep the files by name.
            if vocab == merges {
                *vocab = "vocab".into();
            }
        }
        let places = match &self.folder {
            Some(folder) => formats::choose(&names, true).within(&printable(folder, 4096))?,
            None => formats::choose(&names, false)?,
        };
        for &at in places.iter().filter(|&&at| !chat::is_template(&names[at])) {
            self.limits.check_file(sizes[at]).within(&printable(&names[at], 200))?;
        }
        let chosen: Vec<_> = places.iter().map(|&at| (at, &names[at])).collect();
        Ok(json!({ "limits": self.limits, "chosen": chosen }))
    }
}
