//! `fix_mistral_regex`. Mistral Small 3.1's `tokenizer.json` was published with Llama 3's split
//! pattern, and many models that were made from it have that file too.

use super::Config;
use crate::base::regex::Pattern;
use crate::definition::Definition;
use crate::definition::patterns::TEKKEN;
use crate::definition::stages::PreTokenizer;

pub const WARNING: &str = "this tokenizer.json does not split text as Mistral's own tokenizer does, \
    so some ids differ; give fix_mistral_regex as true to mend it, or as false to keep it";
const MODEL_TYPES: [&str; 5] = ["mistral", "mistral3", "voxtral", "ministral", "pixtral"];

/// Whether this is one of Mistral's byte-level vocabularies. Those from SentencePiece are smaller.
pub fn can_fix(config: &Config, definition: &Definition) -> bool {
    let is_mistral = match &config.model_type {
        Some(name) => MODEL_TYPES.contains(&name.as_str()),
        None => ["[INST]", "[/INST]"].map(|name| definition.vocab.id(name)) == [Some(3), Some(4)],
    };
    is_mistral && definition.vocab.size() > 100_000 && definition.is_like_gpt2()
}

pub fn asks_for_fix(config: &Config) -> bool {
    config.written.get("fix_mistral_regex").is_some_and(|value| value == true)
}

/// Whether nobody has said what to do about a wrong pattern. A model that transformers 5 saved was
/// trained on the pattern that it has.
pub fn needs_warning(config: &Config, definition: &Definition) -> bool {
    let is_right = matches!(&definition.pre_tokenizers[..],
        [PreTokenizer::Split { pattern: Pattern::Regex(regex, _), .. }, ..] if regex == TEKKEN);
    config.is_model_before_5
        && !config.written.contains_key("fix_mistral_regex")
        && !config.settings.fix_mistral_regex.is_present()
        && !is_right
        && can_fix(config, definition)
}

pub fn fix(definition: &mut Definition) {
    let (stages, right) = (&mut definition.pre_tokenizers, PreTokenizer::isolating(TEKKEN));
    match &mut stages[..] {
        [wrong @ PreTokenizer::Split { .. }, ..] => *wrong = right,
        _ => stages.insert(0, right),
    }
}
