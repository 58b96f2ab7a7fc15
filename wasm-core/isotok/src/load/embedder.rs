//! The file in which sentence-transformers notes how many ids it gives its model. That may be fewer
//! than the tokenizer's `model_max_length`: all-MiniLM-L6-v2 reads 256 of 512.

use crate::base::error::Result;
use crate::base::json::{self, Fields};
use crate::formats::file::File;

/// Today's name and those of early models. The corpus job leaves these out of its fingerprint.
pub const NAMES: [&str; 7] = [
    "sentence_bert_config.json",
    "sentence_roberta_config.json",
    "sentence_distilbert_config.json",
    "sentence_camembert_config.json",
    "sentence_albert_config.json",
    "sentence_xlm-roberta_config.json",
    "sentence_xlnet_config.json",
];

pub fn is_config(name: &str) -> bool {
    NAMES.contains(&name)
}

pub fn read_length(file: &File) -> Result<Option<u32>> {
    let mut fields = Fields::parse(&json::without_non_finite(file.text()?), "the file")?;
    // A model without a limit has null here, or transformers' 1e30.
    let length = fields.take::<f64>("max_seq_length")?;
    Ok(length.filter(|length| (1.0..=u32::MAX.into()).contains(length)).map(|it| it as u32))
}
