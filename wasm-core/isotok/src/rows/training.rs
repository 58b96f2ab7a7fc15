//! Chats as rows to train on: each one's ids with those that are labels, and its place in the arrays.

use isotok_shared::messages::NO_PAD;
use isotok_shared::protocol::{ROW_OPTIONS, TRAINED};
use serde_json::{Value, json};

use super::batch::check_pad_id;
use super::{ChatBudget, packing};
use crate::base::error::{Result, fail};
use crate::base::json;
use crate::definition::rows::{Padding, RowOptions, Truncation};
use crate::pipeline::Tokenizer;

pub struct TrainingRows {
    options: RowOptions,
    packs: bool,
}

impl TrainingRows {
    pub fn read(json: &[u8], tokenizer: &Tokenizer) -> Result<Self> {
        json::options(json, |fields| {
            json::check_types(fields, ROW_OPTIONS)?;
            let (packs, model) = (fields.flag("pack", false)?, tokenizer.row_options);
            let defaults = RowOptions {
                truncation: Truncation::None,
                pad_to_multiple_of: None,
                pad_id: model.pad_id.or(tokenizer.eos_id()),
                pads_left: model.pads_left && !packs,
                ..model
            };
            let mut options = defaults.with_options(fields)?;
            check_pad_id(&options, tokenizer)?;
            if packs && options.max_length.is_none() {
                fail!(
                    Input + Argument,
                    "this vocabulary does not say how long a row may be; give max_length"
                );
            } else if packs && options.padding == Padding::Longest {
                options.padding = Padding::MaxLength;
            }
            Ok(Self { options, packs })
        })
    }

    pub fn is_too_long(&self, len: usize) -> bool {
        len > ChatBudget(self.options).max_length() as usize
    }

    /// Appends what is kept of a chat's `ids`, and returns its length.
    pub fn add(&self, ids: &[u32], is_trained: &[bool], out: &mut Vec<u32>) -> Result<usize> {
        let kept = ChatBudget(self.options).kept(ids.len())?;
        // Nothing comes before the first id, so no model learns it.
        if !is_trained[kept.clone()].iter().skip(1).any(|&is_trained| is_trained) {
            let when = if kept.len() < ids.len() { " within max_length" } else { "" };
            fail!(Input, "it has nothing to train on{when}");
        }
        out.extend(kept.clone().map(|at| ids[at] | if is_trained[at] { TRAINED } else { 0 }));
        Ok(kept.len())
    }

    /// Appends each chat's row and first column to `places`. The rows, and the chats in each, keep
    /// the order of the input as far as they can.
    pub fn place(&self, lengths: &[u32], places: &mut Vec<u32>) -> Result<Value> {
        let RowOptions { max_length, padding, pad_id, pads_left, .. } = self.options;
        let rows = match max_length.filter(|_| self.packs) {
            Some(width) => packing::rows_for(lengths, width),
            None => (0..lengths.len() as u32).collect(),
        };
        let (mut numbers, mut filled) = (vec![u32::MAX; lengths.len()], Vec::new());
        for (&row, &len) in rows.iter().zip(lengths) {
            let number = &mut numbers[row as usize];
            if *number == u32::MAX {
                *number = filled.len() as u32;
                filled.push(0);
            }
            places.extend([*number, filled[*number as usize]]);
            filled[*number as usize] += len;
        }
        let width = self.options.width(filled.iter().max().map_or(0, |&len| len as usize));
        if pad_id.is_none() && filled.iter().any(|&len| Some(len as usize) < width) {
            fail!(Input + Argument, "{NO_PAD}");
        }
        if let Some(width) = width.filter(|_| pads_left) {
            for [row, column] in places.as_chunks_mut().0 {
                *column += width as u32 - filled[*row as usize];
            }
        }
        // A loss skips only a row's first label, and a pad or another chat must not predict an id.
        let may_be_label = !(self.packs || pads_left && padding != Padding::None);
        Ok(json!({ "width": width, "pad_id": pad_id, "may_be_label": may_be_label }))
    }
}
