//! How a model's rows are truncated and padded.

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Padding {
    None,
    #[default]
    Longest,
    MaxLength,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Truncation {
    #[default]
    None,
    LongestFirst,
    OnlyFirst,
    OnlySecond,
}

/// A model's defaults, or those with one call's options on top.
#[derive(Clone, Copy, Default)]
pub struct RowOptions {
    pub max_length: Option<u32>,
    /// The most ids that sentence-transformers gives the model, which may be fewer.
    pub embedder_length: Option<u32>,
    pub padding: Padding,
    pub truncation: Truncation,
    pub pads_left: bool,
    pub truncates_left: bool,
    pub pad_id: Option<u32>,
    pub pad_type: u8,
    pub pad_to_multiple_of: Option<u32>,
    pub has_types: bool,
    /// When both texts are cut, the first keeps an odd id, not the longer.
    pub first_keeps_odd: bool,
    /// The class refuses lists of words, since it would put no space between them.
    pub glues_words: bool,
    /// Splits into windows that overlap by so many ids.
    pub windows: Option<u32>,
    /// Truncates by the rules in `rows/overflow.rs`.
    pub is_like_tokenizers: bool,
}

impl RowOptions {
    pub const SIDES: [(&str, bool); 2] = [("right", false), ("left", true)];
}
