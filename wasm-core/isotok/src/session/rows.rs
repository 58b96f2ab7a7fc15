//! Answers `ROWS`, which lays out one slice of a batch for a model, and `CHUNKS`.

use bytemuck::cast_slice;

use super::protocol::{CHUNK_OPTIONS, PAIRS, ROW_OPTIONS};
use super::{Reply, Request, messages, options};
use crate::base::error::{Result, Within, fail};
use crate::base::ids::Ids;
use crate::base::json;
use crate::base::text::Text;
use crate::decode::unknown_id;
use crate::definition::rows::RowOptions;
use crate::definition::template::Slot;
use crate::model::Alignment;
use crate::pipeline::{Encoding, Tokenizer};
use crate::rows::{self, Encoded, Origins, Rows, Table, WidthSource};

/// Kept between requests, for their memory.
#[derive(Default)]
pub struct Buffers {
    texts: Texts,
    rows: Rows,
    table: Table,
}

/// What goes with the ids of a slice's texts.
#[derive(Default)]
struct Texts {
    /// Where each text's ids end. After an error, it has the texts before the one at fault.
    ends: Vec<u32>,
    alignment: Alignment,
}

struct Options {
    rows: RowOptions,
    width_source: WidthSource,
    add_special: bool,
    offsets: bool,
    pre_split: bool,
}

fn read_options(tokenizer: &Tokenizer, json: &[u8]) -> Result<Options> {
    let options = json::options(json, |fields| {
        options::check_types(fields, ROW_OPTIONS)?;
        Ok(Options {
            width_source: tokenizer.row_options.width_source(fields),
            rows: tokenizer.row_options.with_options(fields)?,
            add_special: fields.flag("add_special", true)?,
            offsets: fields.flag("offsets", false)?,
            pre_split: fields.flag("pre_split", false)?,
        })
    })?;
    if options.pre_split && options.rows.glues_words {
        fail!(
            Input,
            "this model would glue pre_split words together; load it with add_prefix_space"
        );
    }
    match options.rows.pad_id.filter(|&id| tokenizer.vocab.name(id).is_none()) {
        Some(id) => {
            unknown_id(id.min(i32::MAX as u32) as i32, tokenizer.vocab.size()).within("pad_id")
        }
        None => Ok(options),
    }
}

impl Texts {
    fn encode<'a>(
        &mut self,
        tokenizer: &mut Tokenizer,
        mut parts: impl ExactSizeIterator<Item = Text<'a>>,
        how: Encoding,
        options: &Options,
        ids: &mut Ids,
    ) -> Result<()> {
        self.ends.clear();
        self.alignment.clear();
        if options.pre_split {
            let counts = parts.next().map_or(&[][..], |counts| counts.bytes().as_chunks().0);
            for &count in counts {
                // As in `tokenizers`, each word is a text of its own, and offsets count within it.
                for (index, word) in (0..u32::from_le_bytes(count)).zip(&mut parts) {
                    let (first, alignment) = (self.alignment.words.len(), &mut self.alignment);
                    tokenizer.encode(word, how, ids, options.offsets.then_some(alignment))?;
                    self.alignment.words[first..].fill(index);
                }
                self.ends.push(ids.len() as u32);
            }
        } else if options.offsets {
            for text in parts {
                tokenizer.encode(text, how, ids, Some(&mut self.alignment))?;
                self.ends.push(ids.len() as u32);
            }
        } else {
            tokenizer.encode_many(parts, how, ids, &mut self.ends)?;
        }
        Ok(())
    }
}

pub fn answer<'a>(
    tokenizer: &mut Tokenizer,
    request: Request,
    how: Encoding,
    buffer: &[u32],
    ids: &mut Ids,
    Buffers { texts, rows, table }: &'a mut Buffers,
) -> Result<Reply<'a>> {
    let options = read_options(tokenizer, request.part(buffer, 0).bytes())?;
    let how = Encoding { add_special: false, ..how };
    // A row before the text that fails to encode may be at fault too, and is then named first.
    let encoded = texts.encode(tokenizer, request.parts(buffer).skip(1), how, &options, ids);
    let (template, mut start) = (&tokenizer.template, 0);
    let (sides, mut layout) =
        if request.has(PAIRS) { (2, &template.pair) } else { (1, &template.single) };
    let bare;
    if !options.add_special {
        bare = layout.iter().copied().filter(|slot| matches!(slot.0, Slot::A | Slot::B)).collect();
        layout = &bare;
    }
    rows.restart(options.offsets);
    for (index, ends) in texts.ends.chunks_exact(sides).enumerate() {
        let end = ends[sides - 1] as usize;
        let encoded = Encoded {
            ids: &ids[start..end],
            split: (sides == 2).then_some(ends[0] as usize - start),
            origins: options.offsets.then(|| Origins::of(&texts.alignment, start..end)),
        };
        let source = request.row.saturating_sub(1) + index as u32;
        rows.add(source, encoded, layout, &options.rows)
            .map_err(|error| request.name_row(index, error))?;
        start = end;
    }
    encoded.map_err(|error| request.name_row(texts.ends.len() / sides, error))?;
    if options.rows.pad_id.is_none() && rows.need_padding(&options.rows) {
        fail!(Input, "{}", messages::NO_PAD);
    }
    options.width_source.check(rows, &options.rows, tokenizer.vocab.limits())?;
    *table = rows.table(&options.rows);
    Ok(Reply::two(&table.description, cast_slice(&rows.ends)).followed_by(&table.columns))
}

pub fn chunks<'a>(
    tokenizer: &mut Tokenizer,
    request: Request,
    how: Encoding,
    buffer: &[u32],
    ids: &mut Ids,
    edges: &'a mut Vec<u32>,
) -> Result<Reply<'a>> {
    let (max_length, overlap) = json::options(request.part(buffer, 0).bytes(), |fields| {
        options::check_types(fields, CHUNK_OPTIONS)?;
        Ok((fields.take::<u32>("max_length")?, fields.take::<u32>("overlap")?.unwrap_or(0)))
    })?;
    let Some(max_length) = max_length.or(tokenizer.row_options.chunk_length()) else {
        fail!(Input, "this vocabulary does not say how long a chunk may be; give max_length")
    };
    let text = request.part(buffer, 1);
    *edges = rows::chunks(tokenizer, text, how, max_length as usize, overlap as usize, ids)?
        .into_flattened();
    Ok(Reply::one(cast_slice(edges)))
}
