//! The stages of a `tokenizer.json` around its model, matched against the few shapes that the two
//! pipelines have.

use serde_json::{Value, json};

use crate::base::error::{Result, Within, fail, printable, quoted};
use crate::base::json::{Fields, typed};
use crate::base::regex::{Dialect, Pattern};
use crate::definition::Definition;
use crate::definition::patterns::*;
use crate::definition::rows::{Padding, RowOptions, Truncation};
use crate::definition::stages::{Behavior, Normalizer, PreTokenizer};
use crate::definition::template::{Layout, Slot, Template};

/// A stage's type, and its other fields.
pub type Stage = (String, Fields);

/// The stages under `key` in order, with those of a `Sequence` in its place.
pub fn flatten(fields: &mut Fields, key: &str, list_key: &str) -> Result<Vec<Stage>> {
    let (mut pending, mut stages) = (Vec::from_iter(fields.value(key)), Vec::new());
    while let Some(stage) = pending.pop() {
        let mut stage: Fields = typed(stage, key)?;
        match stage.need::<String>("type").within(key)? {
            kind if kind == "Sequence" => {
                pending.extend(stage.need::<Vec<Value>>(list_key).within(key)?.into_iter().rev());
                stage.finish().within(key)?;
            }
            kind => stages.push((kind, stage)),
        }
    }
    Ok(stages)
}

fn unsupported<T>(key: &str, stages: &[Stage]) -> Result<T> {
    let kinds: Vec<_> = stages.iter().take(8).map(|stage| quoted(&stage.0)).collect();
    match kinds.len() {
        0 => fail!(Vocabulary, "there is no {key}; only byte-level BPE and CLIP are supported"),
        _ => fail!(Vocabulary, "the {key} {} is not supported here", kinds.join(" then ")),
    }
}

fn kinds(stages: &[Stage]) -> Vec<&str> {
    stages.iter().map(|stage| stage.0.as_str()).collect()
}

/// Returns whether the pattern is CLIP's.
pub fn splitting(
    mut normalizers: Vec<Stage>,
    mut splitters: Vec<Stage>,
    definition: &mut Definition,
) -> Result<bool> {
    let (["Digits", rest @ ..] | rest) = &kinds(&splitters)[..];
    if !matches!(rest, ["ByteLevel"] | ["Split", "ByteLevel"]) {
        return unsupported("pre_tokenizer", &splitters);
    }
    let stages = splitters.iter_mut().map(read_splitter);
    definition.pre_tokenizers = stages.collect::<Result<_>>().within("pre_tokenizer")?;
    let is_clip = check_splitters(&definition.pre_tokenizers).within("pre_tokenizer")?;
    definition.normalizers = match (is_clip, &kinds(&normalizers)[..]) {
        (false, []) => Vec::new(),
        (false, ["NFC"]) => vec![Normalizer::Nfc],
        (true, ["NFC", "Replace", "Lowercase"]) => {
            let replace = ["pattern", "content"].map(|key| normalizers[1].1.value(key));
            if replace != [Some(json!({"Regex": r"\s+"})), Some(json!(" "))] {
                fail!(Vocabulary, "the normalizer \"Replace\" is supported only as CLIP has it");
            }
            let pattern = Pattern::Regex(r"\s+".into(), Dialect::Oniguruma);
            vec![
                Normalizer::Nfc,
                Normalizer::Replace { pattern, content: " ".into() },
                Normalizer::Lowercase,
            ]
        }
        _ => return unsupported("normalizer", &normalizers),
    };
    normalizers
        .into_iter()
        .chain(splitters)
        .try_for_each(|(kind, rest)| rest.finish().within(&kind))?;
    Ok(is_clip)
}

fn read_splitter((kind, fields): &mut Stage) -> Result<PreTokenizer> {
    Ok(match kind.as_str() {
        "Digits" => PreTokenizer::Digits { individual: fields.need("individual_digits")? },
        "Split" => {
            let Some(regex) = fields.need::<Fields>("pattern")?.take::<String>("Regex")? else {
                fail!(Vocabulary, "a Split on a String is not supported")
            };
            let invert = fields.need("invert")?;
            let behavior = match fields.need::<String>("behavior")?.as_str() {
                "Isolated" => Behavior::Isolated,
                "Removed" if invert => Behavior::Removed,
                other => fail!(Vocabulary, "the Split behavior {} is not supported", quoted(other)),
            };
            PreTokenizer::Split {
                pattern: Pattern::Regex(regex, Dialect::Oniguruma),
                behavior,
                invert,
            }
        }
        _ => {
            // Only the post-processor's copy of this setting has an effect.
            fields.take::<bool>("trim_offsets")?;
            let add_prefix_space = fields.need("add_prefix_space")?;
            PreTokenizer::ByteLevel { add_prefix_space, use_regex: fields.flag("use_regex", true)? }
        }
    })
}

/// Returns whether the pattern is CLIP's.
fn check_splitters(stages: &[PreTokenizer]) -> Result<bool> {
    use PreTokenizer::{ByteLevel, Split};
    let [
        ..,
        Split { pattern: Pattern::Regex(regex, _), .. },
        ByteLevel { add_prefix_space, use_regex },
    ] = stages
    else {
        if let [.., ByteLevel { use_regex: false, .. }] = stages {
            fail!(Vocabulary, "ByteLevel without use_regex is supported only after a Split");
        }
        return Ok(false);
    };
    let regex = regex.replace('\r', r"\r").replace('\n', r"\n");
    match regex.trim_start_matches(CLIP_MARKER_ALTERNATIVES) {
        _ if *add_prefix_space => {
            fail!(Vocabulary, "add_prefix_space after a Split is not supported")
        }
        CLIP => Ok(true),
        _ if *use_regex => fail!(Vocabulary, "use_regex after a Split is not supported"),
        GPT2 | GPT2_SHORT | GPT2_POSSESSIVE | LLAMA3 | CL100K_OLD | CL100K | QWEN2 | O200K => {
            Ok(false)
        }
        _ => fail!(
            Vocabulary,
            "the Split pattern {} is not supported; those of GPT-2, cl100k, o200k, Llama 3, Qwen 2 and CLIP are",
            printable(&regex, 100)
        ),
    }
}

pub fn check_decoder(stages: Vec<Stage>) -> Result<()> {
    if matches!(kinds(&stages)[..], [] | ["ByteLevel"]) {
        Ok(())
    } else {
        unsupported("decoder", &stages)
    }
}

pub fn post_process(stages: Vec<Stage>, definition: &mut Definition) -> Result<()> {
    if stages.iter().filter(|stage| stage.0 != "ByteLevel").count() > 1 || stages.len() > 2 {
        return unsupported("sequence", &stages);
    }
    for (kind, mut fields) in stages {
        match kind.as_str() {
            "ByteLevel" => _ = fields.take::<bool>("use_regex")?,
            "RobertaProcessing" => {
                let mut id =
                    |key| typed(fields.need::<Vec<Value>>(key)?.pop().unwrap_or_default(), key);
                definition.template = Template::roberta(id("cls")?, id("sep")?);
            }
            "TemplateProcessing" => {
                let tokens = fields.need::<Fields>("special_tokens")?;
                let mut layout = |key| read_layout(fields.need(key)?, &tokens).within(key);
                definition.template = Template { single: layout("single")?, pair: layout("pair")? };
                definition.row_options.has_types =
                    definition.template.pair.iter().any(|slot| slot.1 != 0);
            }
            _ => return unsupported("type", &[(kind, fields)]),
        }
        let prefix_space = fields.flag("add_prefix_space", true)?;
        definition.trims.extend(fields.flag("trim_offsets", false)?.then_some(prefix_space));
        fields.finish()?;
    }
    Ok(())
}

/// A file's truncation and padding become the defaults for batches.
pub fn read_row_options(fields: &mut Fields, rows: &mut RowOptions) -> Result<()> {
    let sides = [("Right", false), ("Left", true)];
    if let Some(mut cut) = fields.take::<Fields>("truncation")? {
        let strategies = [
            ("LongestFirst", Truncation::LongestFirst),
            ("OnlyFirst", Truncation::OnlyFirst),
            ("OnlySecond", Truncation::OnlySecond),
        ];
        rows.max_length = Some(cut.need("max_length")?);
        rows.truncation = cut.choice("strategy", &strategies)?.unwrap_or(Truncation::LongestFirst);
        rows.truncates_left = cut.choice("direction", &sides)?.unwrap_or(false);
        // This shapes only what is cut off.
        cut.value("stride");
        cut.finish().within("truncation")?;
    }
    if let Some(mut pad) = fields.take::<Fields>("padding")? {
        if let Some(Value::Object(strategy)) = pad.value("strategy") {
            let width = Fields(strategy).need("Fixed")?;
            if *rows.max_length.get_or_insert(width) != width {
                fail!(Vocabulary, "padding and truncation to different lengths are not supported");
            }
            rows.padding = Padding::MaxLength;
        }
        rows.pads_left = pad.choice("direction", &sides)?.unwrap_or(false);
        (rows.pad_id, rows.pad_type) = (Some(pad.need("pad_id")?), pad.need("pad_type_id")?);
        pad.value("pad_token");
        pad.finish().within("padding")?;
    }
    Ok(())
}

fn read_layout(pieces: Vec<Value>, tokens: &Fields) -> Result<Layout> {
    let mut layout = Layout::new();
    for piece in pieces {
        let mut piece: Fields = typed(piece, "a piece")?;
        if let Some(mut text) = piece.take::<Fields>("Sequence")? {
            let slot = text.choice("id", &[("A", Slot::A), ("B", Slot::B)])?;
            layout.extend(slot.zip(Some(text.need("type_id")?)));
        } else {
            let mut token: Fields = piece.need("SpecialToken")?;
            let (name, type_id) = (token.need::<String>("id")?, token.need("type_id")?);
            let Some(ids) = tokens.0.get(&name).and_then(|token| token["ids"].as_array()) else {
                fail!(Vocabulary, "{} has no ids in special_tokens", quoted(&name))
            };
            for id in ids {
                layout.push((Slot::Id(typed(id.clone(), "an id")?), type_id));
            }
        }
        Template::check_size(&layout)?;
    }
    Ok(layout)
}
