//! Hosts send a batch in slices. This takes one slice from its texts to a table of columns.

use isotok_shared::messages::NO_PAD;
use isotok_shared::protocol::ROW_OPTIONS;

use super::{EncodedInput, RowTable, Rows, WidthSource};
use crate::base::error::{Error, Result, Within, fail};
use crate::base::ids::Ids;
use crate::base::json;
use crate::base::text::Text;
use crate::decode::unknown_id;
use crate::definition::rows::RowOptions;
use crate::definition::template::Slot;
use crate::model::Alignment;
use crate::pipeline::{EncodeOptions, Tokenizer};

/// The buffers for a slice. They are kept between requests, to reuse their memory.
#[derive(Default)]
pub struct Batch {
    ids: Ids,
    /// Where each text's ids end. After an error, it has the texts before the one at fault.
    ends: Vec<u32>,
    alignment: Alignment,
    rows: Rows,
    table: RowTable,
}

pub struct BatchOptions<'a> {
    /// How each text is encoded. `add_special` is off in these, since `Rows` adds the markers.
    encode_options: EncodeOptions<'a>,
    rows: RowOptions,
    width_source: WidthSource,
    add_special: bool,
    offsets: bool,
    pre_split: bool,
    pub has_pairs: bool,
    /// The row of the user's batch at which the slice starts.
    pub first_row: u32,
}

impl<'a> BatchOptions<'a> {
    pub fn read(
        json: &[u8],
        encode_options: EncodeOptions<'a>,
        tokenizer: &Tokenizer,
    ) -> Result<Self> {
        let options = json::options(json, |fields| {
            json::check_types(fields, ROW_OPTIONS)?;
            Ok(Self {
                encode_options: EncodeOptions { add_special: false, ..encode_options },
                width_source: tokenizer.row_options.width_source(fields),
                rows: tokenizer.row_options.with_options(fields)?,
                add_special: fields.flag("add_special", true)?,
                offsets: fields.flag("offsets", false)?,
                pre_split: fields.flag("pre_split", false)?,
                has_pairs: false,
                first_row: 0,
            })
        })?;
        if options.pre_split && options.rows.glues_words {
            let cure = "load it with add_prefix_space";
            fail!(Input + Argument, "this model would glue pre_split words together; {cure}");
        }
        check_pad_id(&options.rows, tokenizer).map(|()| options)
    }
}

pub fn check_pad_id(options: &RowOptions, Tokenizer { vocab, .. }: &Tokenizer) -> Result<()> {
    match options.pad_id.filter(|&id| vocab.name(id).is_none()) {
        Some(id) => unknown_id(id.min(i32::MAX as u32) as i32, vocab.size()).within("pad_id"),
        None => Ok(()),
    }
}

impl Batch {
    /// `parts` are those of a `ROWS` request after its options. `name_row` takes a row's index in
    /// the slice, and names that row in an error.
    #[inline(never)]
    pub fn lay_out<'a>(
        &mut self,
        tokenizer: &mut Tokenizer,
        parts: impl ExactSizeIterator<Item = Text<'a>>,
        options: &BatchOptions,
        name_row: impl Fn(usize, Error) -> Error,
    ) -> Result<&RowTable> {
        // An error in encoding waits: an earlier row may be too long, and is then named first.
        let encoded = self.encode(tokenizer, parts, options);
        let (template, mut start) = (&tokenizer.definition.template, 0);
        let (sides, mut layout) =
            if options.has_pairs { (2, &template.pair) } else { (1, &template.single) };
        let bare;
        if !options.add_special {
            bare = layout.iter().copied().filter(|it| matches!(it.0, Slot::A | Slot::B)).collect();
            layout = &bare;
        }
        self.rows.restart(options.rows, layout, options.offsets);
        for (index, ends) in self.ends.chunks_exact(sides).enumerate() {
            let (middle, end) = (ends[0] as usize, ends[sides - 1] as usize);
            let input = EncodedInput {
                index: options.first_row + index as u32,
                texts: [start..middle, middle..end],
                is_pair: options.has_pairs,
                ids: &self.ids,
                alignment: options.offsets.then_some(&self.alignment),
            };
            self.rows.add(&input).map_err(|error| name_row(index, error))?;
            start = end;
        }
        encoded.map_err(|error| name_row(self.ends.len() / sides, error))?;
        if options.rows.pad_id.is_none() && self.rows.need_padding() {
            fail!(Input + Argument, "{NO_PAD}");
        }
        options.width_source.check(&self.rows, tokenizer.vocab.limits())?;
        self.table = self.rows.table();
        Ok(&self.table)
    }

    fn encode<'a>(
        &mut self,
        tokenizer: &mut Tokenizer,
        mut parts: impl ExactSizeIterator<Item = Text<'a>>,
        &BatchOptions { encode_options, offsets, pre_split, .. }: &BatchOptions,
    ) -> Result<()> {
        let Self { ids, ends, alignment, .. } = self;
        ids.truncate(0);
        ends.clear();
        alignment.clear();
        if pre_split {
            let counts = parts.next().map_or(&[][..], |counts| counts.bytes().as_chunks().0);
            for &count in counts {
                // As in `tokenizers`, each word is a text of its own, and offsets count within it.
                for (index, word) in (0..u32::from_le_bytes(count)).zip(&mut parts) {
                    let first = alignment.words.len();
                    tokenizer.encode(word, encode_options, ids, offsets.then_some(alignment))?;
                    alignment.words[first..].fill(index);
                }
                ends.push(ids.len() as u32);
            }
        } else if offsets {
            for text in parts {
                tokenizer.encode(text, encode_options, ids, Some(alignment))?;
                ends.push(ids.len() as u32);
            }
        } else {
            tokenizer.encode_many(parts, encode_options, ids, ends)?;
        }
        Ok(())
    }
}
