//! The options of `train`. All are checked before any text is read.

use crate::base::alphabet;
use crate::base::error::{Result, Within, fail, quoted};
use crate::base::json::Fields;
use crate::base::limits::Limits;
use crate::base::regex::{Dialect, Finder, Pattern};
use crate::base::seed::Seed;
use crate::definition::patterns;
use crate::definition::vocab::Vocab;
use crate::load::read_pattern;

pub struct TrainOptions {
    pub vocab_size: u32,
    pub min_frequency: u64,
    /// A regular expression, as `tokenizers` reads it.
    pub pattern: String,
    /// The number of markers, which take the first ids.
    pub markers: u32,
    /// The markers, then the 256 bytes.
    pub alphabet: Vocab,
}

impl TrainOptions {
    pub fn read(
        fields: &mut Fields,
        markers: &[&str],
        limits: Limits,
        seed: &mut Seed,
    ) -> Result<Self> {
        let alphabet = alphabet_of(markers, limits, seed)?;
        let Some(vocab_size) = fields.value("vocab_size").and_then(|size| size.as_i64()) else {
            fail!(Type, "vocab_size must be an integer")
        };
        let least = alphabet.size();
        if vocab_size < least.into() {
            fail!(
                Input,
                "vocab_size must be at least {least}, for the 256 bytes and the markers, not {vocab_size}"
            );
        }
        limits.check_entries(vocab_size.try_into().unwrap_or(usize::MAX))?;
        let Some(min_frequency) = fields.value("min_frequency").map_or(Some(0), |it| it.as_u64())
        else {
            fail!(Input, "min_frequency must not be negative")
        };
        let pattern = pattern_of(fields, &limits)?;
        let (vocab_size, markers) = (vocab_size as u32, markers.len() as u32);
        Ok(Self { vocab_size, min_frequency, pattern, markers, alphabet })
    }
}

/// The option `pattern` is read as tiktoken would, as in `load`. It is respelled for Oniguruma,
/// since `tokenizers` must read the trained files too.
fn pattern_of(fields: &mut Fields, limits: &Limits) -> Result<String> {
    let source = read_pattern(fields)?.unwrap_or(patterns::GPT2.into());
    let (place, work) = (format!("the pattern {}", quoted(&source)), limits.work_for_loading());
    // Compiled before it is respelled, so that an error quotes what the user wrote.
    Finder::new(&Pattern::Regex(source.clone(), Dialect::Tiktoken), &mut work.clone())?;
    patterns::for_oniguruma(&source, &mut work.clone()).within(&place)
}

/// As in `BpeTrainer`, a marker that is spelled like a byte stands for that byte too.
fn alphabet_of(markers: &[&str], limits: Limits, seed: &mut Seed) -> Result<Vocab> {
    let mut vocab = Vocab::new(0, limits, seed);
    for marker in markers {
        if vocab.id(marker).is_some() {
            fail!(Input, "the marker {} is given twice", quoted(marker));
        }
        vocab.push(marker)?;
    }
    for letter in alphabet::in_id_order().map(String::from) {
        if vocab.id(&letter).is_none() {
            vocab.push(&letter)?;
        }
    }
    Ok(vocab)
}
