//! What only version 2.0 has, as `tokenizers` 1.0 saves it.
//!
//! That version takes two pre-tokenizers apart. `Metaspace` becomes a `piece_normalizer` and a
//! `Split`. `ByteLevel` becomes a `piece_normalizer`, a `Split` and the model's flag `byte_level`.
//! The planner and the classes of transformers know them whole, so they are put together again.

use super::stages::{SCHEMES, read_list};
use crate::base::alphabet;
use crate::base::error::{Result, Within, fail, quoted};
use crate::base::json::{Fields, typed};
use crate::base::regex::{Dialect, Pattern};
use crate::definition::Definition;
use crate::definition::model::Model;
use crate::definition::patterns::{DEEPSEEK, GPT2, LLAMA3};
use crate::definition::roles::Role;
use crate::definition::stages::{
    Behavior, Decoder, Metaspace, Normalizer, PreTokenizer, PrependScheme,
};

/// Rewrites each stretch of text between added tokens, before the pre-tokenizers split it.
enum PieceNormalizer {
    PrefixSpace,
    /// With `takes_runs`, each run of any whitespace becomes one replacement. Without, each space.
    Metaspace {
        metaspace: Metaspace,
        takes_runs: bool,
    },
}

/// Adds the `piece_normalizer` and the model's `byte_level` to the file's pre-tokenizers.
pub fn join_stages(
    fields: &mut Fields,
    is_byte_level: bool,
    definition: &mut Definition,
) -> Result<()> {
    let stages = &mut definition.pre_tokenizers;
    check_shortcuts(stages).within("pre_tokenizer")?;
    match read_piece_normalizer(fields)? {
        Some(PieceNormalizer::Metaspace { metaspace, takes_runs }) => {
            add_metaspace(metaspace, takes_runs, stages);
        }
        Some(PieceNormalizer::PrefixSpace) => stages.insert(0, PreTokenizer::PrefixSpace),
        None => {}
    }
    if is_byte_level && matches!(definition.model, Model::Bpe(_)) {
        add_byte_level(stages);
        // Such a model decodes itself, whatever the file's decoder is.
        definition.decoders = vec![Decoder::ByteLevel];
    }
    // In version 1.0 the empty string matches everywhere, and in this one nowhere.
    let is_empty = |pattern: &Pattern| matches!(pattern, Pattern::String(text) if text.is_empty());
    let Definition { normalizers, decoders, .. } = definition;
    normalizers
        .retain(|it| !matches!(it, Normalizer::Replace { pattern, .. } if is_empty(pattern)));
    decoders.retain(|it| !matches!(it, Decoder::Replace { pattern, .. } if is_empty(pattern)));
    Ok(())
}

fn read_piece_normalizer(fields: &mut Fields) -> Result<Option<PieceNormalizer>> {
    let mut stages = read_list(fields, ["piece_normalizer", ""], |stage_type, fields| {
        Ok(Some(match stage_type {
            "PrefixSpace" => PieceNormalizer::PrefixSpace,
            "Metaspace" => {
                let matches = [("only_space", false), ("any_unicode", true)];
                let prepend = fields.choice("prepend", &SCHEMES)?;
                let Some((prepend, takes_runs)) =
                    prepend.zip(fields.choice("whitespace_match", &matches)?)
                else {
                    fail!(Vocabulary, "it needs both prepend and whitespace_match")
                };
                let replacement = fields.need("replacement")?;
                let metaspace = Metaspace { replacement, prepend, split: false };
                PieceNormalizer::Metaspace { metaspace, takes_runs }
            }
            _ => return Ok(None),
        }))
    })?;
    Ok(stages.pop())
}

fn add_metaspace(mut metaspace: Metaspace, takes_runs: bool, stages: &mut Vec<PreTokenizer>) {
    metaspace.split = matches!(stages.first(), Some(PreTokenizer::Split {
        pattern: Pattern::String(text), behavior: Behavior::MergedWithNext, invert: false
    }) if text.chars().eq([metaspace.replacement]));
    if metaspace.split {
        stages.remove(0);
    }
    stages.insert(0, PreTokenizer::Metaspace(metaspace));
    if takes_runs && metaspace.split && metaspace.prepend == PrependScheme::Always {
        // As in T5: each word gets the replacement, and is a piece of its own.
        stages.insert(0, PreTokenizer::WhitespaceSplit);
    } else if takes_runs {
        // The words stay in one piece. One that starts with the replacement gets no second one.
        let run = format!(r"\s+\x{{{:x}}}?", u32::from(metaspace.replacement));
        let (pattern, content) =
            (Pattern::Regex(run, Dialect::Oniguruma), metaspace.replacement.into());
        stages.insert(0, PreTokenizer::Normalize(Normalizer::Replace { pattern, content }));
        stages.insert(0, PreTokenizer::Normalize(Normalizer::Strip { left: true, right: true }));
    }
}

fn add_byte_level(stages: &mut Vec<PreTokenizer>) {
    let is_gpt2s = |stage: &mut PreTokenizer| isolated_by(stage) == Some(GPT2);
    let use_regex = stages.pop_if(is_gpt2s).is_some();
    // `ByteLevel` would put a space before each piece of an earlier stage.
    let add_prefix_space = matches!(stages[..], [PreTokenizer::PrefixSpace]);
    if add_prefix_space {
        stages.clear();
    }
    stages.push(PreTokenizer::ByteLevel { add_prefix_space, use_regex });
}

/// The regular expression of a `Split` that makes a piece of each match and of each gap.
fn isolated_by(stage: &PreTokenizer) -> Option<&str> {
    match stage {
        PreTokenizer::Split {
            pattern: Pattern::Regex(regex, _),
            behavior: Behavior::Isolated,
            invert: false,
        } => Some(regex),
        _ => None,
    }
}

/// Refuses the two cases in which `tokenizers` 1.0.1 takes a shortcut that does not do what the file
/// says. Either reading could be the one that the model was trained with.
fn check_shortcuts(stages: &[PreTokenizer]) -> Result<()> {
    for stage in stages {
        if let PreTokenizer::Split { pattern: Pattern::Regex(regex, _), behavior, invert } = stage
            && matches!((behavior, invert), (Behavior::Isolated, false) | (Behavior::Removed, true))
            && let Some(digits) = [r"|\p{N}+|", r"|\p{N}{1,2}|"]
                .into_iter()
                .find(|digits| LLAMA3.replace(r"|\p{N}{1,3}|", digits) == *regex)
        {
            fail!(
                Vocabulary,
                r"tokenizers 1.0.1 takes this pattern for Llama 3's, and reads its {digits} as |\p{{N}}{{1,3}}|; write that for its ids, or put (?:...) around the pattern for the file's"
            );
        }
    }
    let is_deepseeks = |(stage, regex): (&PreTokenizer, &str)| {
        isolated_by(stage) == Some(&regex.replace(r"\r\n", "\r\n"))
    };
    if stages.len() > DEEPSEEK.len() && stages.iter().zip(DEEPSEEK).all(is_deepseeks) {
        fail!(
            Vocabulary,
            "tokenizers 1.0.1 skips the stages after DeepSeek's three patterns; remove them for its ids, or put (?:...) around the first pattern for the file's"
        );
    }
    Ok(())
}

/// A byte-level model of this version reads a letter outside GPT-2's alphabet as its own bytes, so
/// that "\n" is a second name for "Ċ". That shows only in a token that is found without merges.
pub fn check_spelling(definition: &Definition) -> Result<()> {
    let Some(bpe) = definition.byte_bpe() else { return Ok(()) };
    let mut is_added = vec![false; definition.vocab.size() as usize];
    definition.added.iter().for_each(|token| is_added[token.id as usize] = true);
    for (id, name) in definition.vocab.model_tokens() {
        let may_be_one_byte = name.len() <= 1 + bpe.prefix.len() + bpe.suffix.len();
        if (bpe.ignore_merges || may_be_one_byte)
            && name.chars().any(|letter| alphabet::byte(letter).is_none())
            && !is_added[id as usize]
        {
            fail!(
                Vocabulary,
                "the model is byte_level, but its token {} is not spelled in bytes; respell it, or list it in added_tokens",
                quoted(name)
            );
        }
    }
    Ok(())
}

/// Reads `role_to_token`. A role that only some models have, such as `image_token`, is left out.
pub fn read_roles(names: Fields, definition: &mut Definition) -> Result<()> {
    for (key, name) in names.0 {
        let Some(&(role, _)) = Role::ALL.iter().find(|role| role.1 == key) else { continue };
        let name: String = typed(name, &key)?;
        let Some(id) = definition.vocab.id(&name) else {
            fail!(Vocabulary, "the {key} {} is no token; add it to added_tokens", quoted(&name))
        };
        // `tokenizers` pads with the id in `padding`, whatever has the role.
        let pad_id = definition.row_options.pad_id.filter(|_| role == Role::Pad);
        definition.roles[role as usize] = pad_id.or(Some(id));
    }
    Ok(())
}
