//! The stages of a `tokenizer.json` around its model, matched against the few shapes that the two
//! pipelines have.

use serde_json::{Value, json};

use super::tokens::CLIP_MARKERS;
use crate::base::error::{Result, Within, fail, printable, quoted};
use crate::base::json::{Fields, typed};
use crate::definition::rows::{Padding, RowOptions, Truncation};
use crate::definition::template::{Layout, Slot, Template};
use crate::definition::{ClipRules, Definition, Digits, Gpt2Rules};
use crate::normalize::Clean;
use crate::pipeline::added::AddedToken;
use crate::split::Pattern;

/// The spellings of each pattern, and what the regex engine of `tokenizers` makes of them.
#[rustfmt::skip]
const PATTERNS: [(&str, Pattern); 8] = [
    (r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+", Pattern::Gpt2),
    (r"'(?:[sdmt]|ll|ve|re)| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+", Pattern::Gpt2),
    (r"'(?:[sdmt]|ll|ve|re)| ?\p{L}++| ?\p{N}++| ?[^\s\p{L}\p{N}]++|\s++$|\s+(?!\S)|\s", Pattern::Gpt2),
    (r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+", Pattern::Llama3),
    (r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]++[\r\n]*|\s*[\r\n]|\s+(?!\S)|\s+", Pattern::Llama3),
    (r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}++|\p{N}{1,3}+| ?[^\s\p{L}\p{N}]++[\r\n]*+|\s++$|\s*[\r\n]|\s+(?!\S)|\s", Pattern::Cl100kWholeNumbers),
    (r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+", Pattern::Qwen2),
    (r"[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]*[\p{Ll}\p{Lm}\p{Lo}\p{M}]+(?i:'s|'t|'re|'ve|'m|'ll|'d)?|[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]+[\p{Ll}\p{Lm}\p{Lo}\p{M}]*(?i:'s|'t|'re|'ve|'m|'ll|'d)?|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+", Pattern::O200k),
];
const CLIP_PATTERN: &str = r"'s|'t|'re|'ve|'m|'ll|'d|[\p{L}]+|[\p{N}]|[^\s\p{L}\p{N}]+";
const CLIP_MARKER_PATTERN: &str = r"<\|startoftext\|>|<\|endoftext\|>|";

/// A stage's type, and its other fields.
pub type Stage = (String, Fields);

pub enum Splitting {
    Gpt2(Gpt2Rules),
    Clip(ClipRules),
}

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

pub fn splitting(mut normalizers: Vec<Stage>, mut splitters: Vec<Stage>) -> Result<Splitting> {
    let (["Digits", rest @ ..] | rest) = &kinds(&splitters)[..];
    if !matches!(rest, ["ByteLevel"] | ["Split", "ByteLevel"]) {
        return unsupported("pre_tokenizer", &splitters);
    }
    let splitting = read_splitters(&mut splitters).within("pre_tokenizer")?;
    let splitting = match (splitting, &kinds(&normalizers)[..]) {
        (Splitting::Gpt2(rules), kinds @ ([] | ["NFC"])) => {
            Splitting::Gpt2(Gpt2Rules { nfc: !kinds.is_empty(), ..rules })
        }
        (clip @ Splitting::Clip(_), ["NFC", "Replace", "Lowercase"]) => {
            let replace = ["pattern", "content"].map(|key| normalizers[1].1.value(key));
            if replace != [Some(json!({"Regex": r"\s+"})), Some(json!(" "))] {
                fail!(Vocabulary, "the normalizer \"Replace\" is supported only as CLIP has it");
            }
            clip
        }
        _ => return unsupported("normalizer", &normalizers),
    };
    normalizers
        .into_iter()
        .chain(splitters)
        .try_for_each(|(kind, rest)| rest.finish().within(&kind))?;
    Ok(splitting)
}

fn read_splitters(stages: &mut [Stage]) -> Result<Splitting> {
    let (mut rules, mut split, mut use_regex) = (Gpt2Rules::default(), None, true);
    for (kind, fields) in stages {
        match kind.as_str() {
            "Digits" if fields.need("individual_digits")? => rules.digits = Digits::Single,
            "Digits" => rules.digits = Digits::Runs,
            "Split" => split = Some(read_split(fields)?),
            _ => {
                rules.prefix_space = fields.need("add_prefix_space")?;
                use_regex = fields.flag("use_regex", true)?;
                // Only the post-processor's copy of this setting has an effect.
                fields.take::<bool>("trim_offsets")?;
            }
        }
    }
    let Some((regex, keeps_gaps)) = split else {
        if !use_regex {
            fail!(Vocabulary, "ByteLevel without use_regex is supported only after a Split");
        }
        return Ok(Splitting::Gpt2(rules));
    };
    if rules.prefix_space {
        fail!(Vocabulary, "add_prefix_space after a Split is not supported");
    }
    let without_markers = regex.strip_prefix(CLIP_MARKER_PATTERN);
    if without_markers.unwrap_or(&regex) == CLIP_PATTERN {
        if keeps_gaps || rules.digits != Digits::Uncut || (without_markers.is_some() && !use_regex)
        {
            fail!(Vocabulary, "CLIP's pattern is supported only as transformers saves it");
        }
        let markers = without_markers.iter().flat_map(|_| CLIP_MARKERS);
        let markers = markers.map(|name| AddedToken::special(name, 0)).collect();
        return Ok(Splitting::Clip(ClipRules { clean: Clean::Light, markers }));
    }
    match PATTERNS.iter().find(|known| known.0 == regex) {
        Some(&(_, pattern)) if !use_regex => Ok(Splitting::Gpt2(Gpt2Rules { pattern, ..rules })),
        Some(_) => fail!(Vocabulary, "use_regex after a Split is not supported"),
        None => fail!(
            Vocabulary,
            "the Split pattern {} is not supported; those of GPT-2, cl100k, o200k, Llama 3, Qwen 2 and CLIP are",
            printable(&regex, 100)
        ),
    }
}

/// The regex, and whether text that it does not match is kept.
fn read_split(fields: &mut Fields) -> Result<(String, bool)> {
    let Some(regex) = fields.need::<Fields>("pattern")?.take::<String>("Regex")? else {
        fail!(Vocabulary, "a Split on a String is not supported")
    };
    let keeps_gaps = match (fields.need::<String>("behavior")?.as_str(), fields.need("invert")?) {
        ("Isolated", _) => true,
        ("Removed", true) => false,
        (other, _) => fail!(Vocabulary, "the Split behavior {} is not supported", quoted(other)),
    };
    Ok((regex.replace('\r', r"\r").replace('\n', r"\n"), keeps_gaps))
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
pub fn read_shape(fields: &mut Fields, shape: &mut RowOptions) -> Result<()> {
    let sides = [("Right", false), ("Left", true)];
    if let Some(mut cut) = fields.take::<Fields>("truncation")? {
        let strategies = [
            ("LongestFirst", Truncation::LongestFirst),
            ("OnlyFirst", Truncation::OnlyFirst),
            ("OnlySecond", Truncation::OnlySecond),
        ];
        shape.max_length = Some(cut.need("max_length")?);
        shape.truncation = cut.choice("strategy", &strategies)?.unwrap_or(Truncation::LongestFirst);
        shape.truncates_left = cut.choice("direction", &sides)?.unwrap_or(false);
        // This shapes only what is cut off.
        cut.value("stride");
        cut.finish().within("truncation")?;
    }
    if let Some(mut pad) = fields.take::<Fields>("padding")? {
        if let Some(Value::Object(strategy)) = pad.value("strategy") {
            let width = Fields(strategy).need("Fixed")?;
            if *shape.max_length.get_or_insert(width) != width {
                fail!(Vocabulary, "padding and truncation to different lengths are not supported");
            }
            shape.padding = Padding::MaxLength;
        }
        shape.pads_left = pad.choice("direction", &sides)?.unwrap_or(false);
        (shape.pad_id, shape.pad_type) = (Some(pad.need("pad_id")?), pad.need("pad_type_id")?);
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
