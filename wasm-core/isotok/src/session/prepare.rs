//! The request before loading: it sets the limits, and picks the files that the host will read.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::base::error::{Error, Result, Within, fail, printable};
use crate::base::limits::Limits;
use crate::formats::{self, KNOWN_NAMES, chat, saved};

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
}

impl Preparation {
    pub fn read(json: &[u8]) -> Result<Self> {
        let preparation: Self = serde_json::from_slice(json)
            .map_err(|error| Error::Input(printable(&error.to_string(), 300)))?;
        preparation.limits.validate().map(|()| preparation)
    }

    /// `chosen` has the place of each file to read, and the name to load it under. `lacking`
    /// names those that a partial download may have left out.
    pub fn answer(self) -> Result<Value> {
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
        let chosen: Vec<_> = places.iter().map(|&at| names[at].as_str()).collect();
        Ok(json!({
            "limits": self.limits,
            "chosen": places.iter().zip(&chosen).collect::<Vec<_>>(),
            "lacking": formats::lacking(&chosen, &names),
            "known_names": ([&KNOWN_NAMES.concat()[..], &chat::NAMES, &[saved::RECORD]].concat()),
        }))
    }
}
