//! What `AutoTokenizer` of transformers does on top of a vocabulary's files. The configuration names
//! a class, whose row in `classes.rs` says what it does with the settings.
//!
//! A SentencePiece model follows the class's slow form, in `slow.rs`. Any other file follows its fast
//! form, in `fast.rs`.

pub mod characters;
mod classes;
mod config;
pub mod converter;
mod families;
mod fast;
pub mod mistral;
mod options;
mod placeholders;
mod prefix_space;
mod series;
mod settings;
mod slow;
mod tokens;
mod whisper;

pub use classes::{Class, Rules};
pub use config::Config;
pub use families::Family;
pub use settings::Settings;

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

impl MainFile {
    pub fn of(kind: FileKind) -> Self {
        Self { kind, has_pre_tokenizer_sequence: false, has_pattern: false }
    }
}

/// Does what the class does with the settings, and with those of the caller's options that it knows.
pub fn apply(definition: &mut Definition, config: &mut Config, file: MainFile) -> Result<()> {
    definition.guesses_roles = config.class_name.is_none() && !file.kind.is_complete();
    let class = config.class();
    match file.kind {
        FileKind::SentencePiece => {
            let class = config.slow_class()?;
            return slow::apply(definition, config, class);
        }
        FileKind::Vocab => characters::apply_to_letters(definition, config, class),
        FileKind::Bytes => characters::apply_to_bytes(definition, config, class),
        _ => fast::apply(definition, config, file),
    }
    .within(CONFIGURATION)
}

/// Makes the options work that the class has ignored, or else fails.
pub fn insist_on_options(
    definition: &mut Definition,
    config: &Config,
    kind: FileKind,
) -> Result<()> {
    if !matches!(kind, FileKind::SentencePiece | FileKind::Vocab | FileKind::Bytes) {
        options::apply_unused(&config.settings, definition)?;
    }
    let Some(option) = config.settings.unused_option() else { return Ok(()) };
    match config.class().family {
        _ if kind != FileKind::SentencePiece => {
            fail!(Input, "{option} does not apply to this tokenizer, which is {kind}")
        }
        None => fail!(Input, "{option} needs a family"),
        Some(family) if family.has_legacy && option == "add_prefix_space" => {
            fail!(Input, "in the family {}, only without legacy can {option} be off", family.name)
        }
        Some(family) => fail!(Input, "{option} does not apply to the family {}", family.name),
    }
}
