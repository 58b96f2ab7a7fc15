//! What `AutoTokenizer` of transformers does on top of a vocabulary's files. The configuration names
//! a class, whose row in `classes.rs` says what it does with the settings.
//!
//! A SentencePiece model follows the class's slow form, in `slow.rs`. Any other file follows its fast
//! form, in `fast.rs`.

mod classes;
mod config;
mod families;
mod fast;
mod prefix_space;
mod series;
mod settings;
mod slow;
mod tokens;
mod whisper;

pub use classes::{Class, Rules};
pub use config::Config;
pub use families::Family;

use crate::base::error::{Result, Within, fail};
use crate::definition::Definition;
use crate::formats::file::FileKind;

/// The place that errors in the settings are said to be in.
const CONFIGURATION: &str = "the model's configuration";

/// What transformers sees of the vocabulary's main file, and a `Definition` does not say.
#[derive(Clone, Copy)]
pub struct MainFile {
    pub kind: FileKind,
    /// `add_prefix_space` reaches a `ByteLevel` that stands alone, but not a `Sequence` of that one.
    pub has_pre_tokenizer_sequence: bool,
    /// The caller gives a split pattern, so the class need not know one.
    pub has_pattern: bool,
}

/// Fails if one of the caller's options has no effect on this tokenizer.
pub fn apply(definition: &mut Definition, mut config: Config, file: MainFile) -> Result<()> {
    definition.guesses_roles = config.class_name.is_none();
    if file.kind == FileKind::SentencePiece {
        let class = config.slow_class()?;
        slow::apply(definition, &mut config, class)?;
        match (config.settings.unused_option(), class.family) {
            (None, _) => Ok(()),
            (Some(option), None) => fail!(Input, "{option} needs a family"),
            (Some(option), Some(it)) => {
                fail!(Input, "{option} does not apply to the family {}", it.name)
            }
        }
    } else {
        fast::apply(definition, &mut config, file).within(CONFIGURATION)?;
        let Some(option) = config.settings.unused_option() else { return Ok(()) };
        fail!(Input, "{option} does not apply to this tokenizer, which is {}", file.kind)
    }
}
