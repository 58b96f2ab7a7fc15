//! What a `tokenizer.json` does after its model: the post-processors, truncation and padding.

use serde_json::Value;

use super::stages::read_list;
use crate::base::error::{Result, Within, fail, quoted};
use crate::base::json::{Fields, typed};
use crate::definition::Definition;
use crate::definition::edition::Edition;
use crate::definition::rows::{Padding, RowOptions, Truncation};
use crate::definition::template::{Layout, Slot, Template};

pub fn post_process(fields: &mut Fields, definition: &mut Definition) -> Result<()> {
    let processors = read_list(fields, ["post_processor", "processors"], |stage_type, fields| {
        let mut id = |key| typed(fields.need::<Vec<Value>>(key)?.pop().unwrap_or_default(), key);
        let template = match stage_type {
            "TemplateProcessing" if definition.edition == Edition::One => {
                let mut layout = |key| read_flat_layout(fields.need(key)?).within(key);
                Some(Template { single: layout("single")?, pair: layout("pair")? })
            }
            _ if definition.edition == Edition::One => return Ok(None),
            "ByteLevel" => None,
            "BertProcessing" => Some(Template::bert(id("cls")?, id("sep")?)),
            "RobertaProcessing" => Some(Template::roberta(id("cls")?, id("sep")?)),
            "TemplateProcessing" => {
                let tokens = fields.need::<Fields>("special_tokens")?;
                let mut layout = |key| read_layout(fields.need(key)?, &tokens).within(key);
                Some(Template { single: layout("single")?, pair: layout("pair")? })
            }
            _ => return Ok(None),
        };
        if matches!(stage_type, "ByteLevel" | "RobertaProcessing")
            && fields.flag("trim_offsets", false)?
        {
            definition.trims.push(fields.flag("add_prefix_space", true)?);
        }
        Ok(Some(template))
    })?;
    let mut templates = processors.into_iter().flatten();
    if let Some(template) = templates.next() {
        definition.row_options.has_types = template.pair.iter().any(|slot| slot.1 != 0);
        definition.template = template;
    }
    if templates.next().is_some() {
        fail!(Vocabulary, "two post-processors add special tokens; make one template of them");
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
        rows.pad_to_multiple_of = pad.take("pad_to_multiple_of")?.filter(|&multiple| multiple > 0);
        (rows.pad_id, rows.pad_type) = (Some(pad.need("pad_id")?), pad.need("pad_type_id")?);
    }
    Ok(())
}

/// Reads a template's `single` or `pair`. `tokens` gives the ids of each marker that it names.
fn read_layout(items: Vec<Value>, tokens: &Fields) -> Result<Layout> {
    let mut layout = Layout::new();
    for item in items {
        let mut item: Fields = typed(item, "a piece")?;
        if let Some(mut text) = item.take::<Fields>("Sequence")? {
            let slot = text.choice("id", &[("A", Slot::A), ("B", Slot::B)])?;
            layout.extend(slot.zip(Some(text.need("type_id")?)));
        } else {
            let mut token: Fields = item.need("SpecialToken")?;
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

/// The same in version 2.0, where a piece is `{"seq": "A"}` or has its own ids: `{"ids": [1, 2]}`.
fn read_flat_layout(items: Vec<Value>) -> Result<Layout> {
    let mut layout = Layout::new();
    for item in items {
        let mut item: Fields = typed(item, "a piece")?;
        let type_id = item.take("type_id")?.unwrap_or(0);
        if let Some(text) = item.choice("seq", &[("A", Slot::A), ("B", Slot::B)])? {
            layout.push((text, type_id));
        } else if let Some(ids) = item.take::<Vec<Value>>("ids")? {
            for id in ids {
                layout.push((Slot::Id(typed(id, "an id")?), type_id));
            }
        } else {
            fail!(Vocabulary, "in version 2.0, a piece must have seq or ids");
        }
        Template::check_size(&layout)?;
    }
    Ok(layout)
}
