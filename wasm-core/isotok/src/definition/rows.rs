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
    /// sentence-transformers' own limit, which may be below `max_length`. Rows ignore it.
    pub embedder_length: Option<u32>,
    pub padding: Padding,
    pub truncation: Truncation,
    pub pads_left: bool,
    pub truncates_left: bool,
    pub pad_id: Option<u32>,
    pub pad_type: u8,
    pub pad_to_multiple_of: Option<u32>,
    /// The result has `token_type_ids`.
    pub has_types: bool,
    /// Where both texts of a pair are cut to an odd total, the first keeps the spare id, as in the
    /// slow classes. Otherwise the longer text does.
    pub first_keeps_odd: bool,
    /// `pre_split` is refused, since without `add_prefix_space` no space would divide the words.
    pub glues_words: bool,
    /// A long text becomes several rows, which overlap by this many ids.
    pub windows: Option<u32>,
    /// Truncates by the rules in `rows/overflow.rs`.
    pub is_like_tokenizers: bool,
}

impl RowOptions {
    pub const SIDES: [(&str, bool); 2] = [("right", false), ("left", true)];
}
