//! The stages around a model, named as in `tokenizer.json`. Those that no such file can hold come
//! last in each list.

use super::added::AddedToken;
use super::sentencepiece::{Detokenizer, NormalizerSpec};
use crate::base::charsmap::Charsmap;
use crate::base::regex::{Dialect, Pattern};

/// The most stages in one of a file's lists, since each costs a pass over the text.
pub const MOST_STAGES: usize = 64;

/// Text to text.
#[derive(Clone, PartialEq)]
#[rustfmt::skip]
pub enum Normalizer {
    Form(Form),
    Lowercase,
    Strip { left: bool, right: bool },
    StripAccents,
    Nmt,
    Bert(Bert),
    Prepend(String),
    Precompiled(Charsmap),
    Replace { pattern: Pattern, content: String },
    /// Spells each byte as a letter of GPT-2's alphabet.
    ByteLevel,
    /// Puts a character in front. Its span is empty, while `Prepend`'s is the first character's.
    Insert(char),
    Uppercase,
    Clip(ClipCleanUp),
    Albert(Albert),
    /// By the longest keys of its map, where `Precompiled` goes by graphemes.
    SentencePiece(NormalizerSpec),
    LlamaCppBert,
}

/// Unicode's normal forms.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Nfc,
    Nfd,
    Nfkc,
    Nfkd,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Bert {
    pub clean_text: bool,
    pub handle_chinese_chars: bool,
    /// Follows `lowercase` unless it is given.
    pub strip_accents: Option<bool>,
    pub lowercase: bool,
}

impl Bert {
    pub fn strips_accents(self) -> bool {
        self.strip_accents.unwrap_or(self.lowercase)
    }
}

/// The option `clean`. All repair the text with ftfy, read HTML entities and collapse whitespace.
#[derive(Clone, Copy, PartialEq)]
pub enum ClipCleanUp {
    /// Also lower-cases.
    OpenAi,
    Whitespace,
    /// Also turns `_` into a space.
    WhitespaceUnderscore,
    /// Also turns `_` into a space, drops other ASCII punctuation, and lower-cases.
    Canonicalize,
}

/// The settings of the clean-up that ALBERT's and XLNet's slow classes run before SentencePiece.
#[derive(Clone, Copy, PartialEq)]
pub struct Albert {
    pub remove_space: bool,
    pub keep_accents: bool,
    pub lower_case: bool,
}

/// Text to pieces. Each stage takes the pieces of the one before it, one at a time.
#[derive(Clone)]
#[rustfmt::skip]
pub enum PreTokenizer {
    ByteLevel { add_prefix_space: bool, use_regex: bool },
    Split { pattern: Pattern, behavior: Behavior, invert: bool },
    Digits { individual: bool },
    Bert,
    Whitespace,
    WhitespaceSplit,
    Punctuation(Behavior),
    Metaspace(Metaspace),
    FixedLength(u32),
    UnicodeScripts,
    /// The part of `Metaspace` that puts its replacement in front.
    MetaspacePrefix(Metaspace),
    /// What `add_prefix_space` does, as a stage of its own.
    PrefixSpace,
    /// A normalizer that runs on each piece, and so only after all added tokens are taken out.
    Normalize(Normalizer),
    /// Isolates punctuation, as Python 3.11 knows it.
    PythonPunctuation,
    /// Marian's: a leading `>>fr<<`, which names the target language, is one token.
    LanguageCode,
    /// OpenAI's pattern for CLIP. The markers are alternatives of it, so each counts only where a
    /// piece starts.
    Clip { markers: Vec<AddedToken> },
}

/// What becomes of a `Split`'s matches.
#[derive(Clone, Copy, PartialEq)]
pub enum Behavior {
    Removed,
    Isolated,
    MergedWithPrevious,
    MergedWithNext,
    /// Matches in a row make one piece.
    Contiguous,
}

/// Writes spaces as another character, usually `▁`.
#[derive(Clone, Copy)]
pub struct Metaspace {
    pub replacement: char,
    pub prepend: PrependScheme,
    /// The text is also split before each replacement: "a▁b" gives "a" and "▁b".
    pub split: bool,
}

/// Which pieces get the replacement in front, if they lack it.
#[derive(Clone, Copy, PartialEq)]
pub enum PrependScheme {
    Always,
    /// Only a piece from the very start of the text, and so none after an added token.
    First,
    Never,
}

/// Tokens to text.
#[derive(Clone)]
#[rustfmt::skip]
pub enum Decoder {
    ByteLevel,
    Replace { pattern: Pattern, content: String },
    WordPiece { prefix: String, cleanup: bool },
    Metaspace(Metaspace),
    Bpe { suffix: String },
    /// With `needs_pad`, `skip_special` leaves the pad to this stage, where it parts the two L of
    /// "HELLO".
    Ctc { pad_token: String, word_delimiter: String, cleanup: bool, needs_pad: bool },
    ByteFallback,
    Fuse,
    /// Takes up to `start` and `stop` of these characters off each token's two ends.
    Strip { content: char, start: u32, stop: u32 },
    /// What `tokenizers` does if a file has no decoder.
    JoinWithSpaces,
    Lowercase,
    SentencePiece(Detokenizer),
}

impl Normalizer {
    pub const NFC: Self = Self::Form(Form::Nfc);

    pub fn replace(text: &str, content: &str) -> Self {
        Self::Replace { pattern: Pattern::String(text.into()), content: content.into() }
    }
}

impl PreTokenizer {
    /// Spells each byte as a letter of GPT-2's alphabet, and splits nothing.
    pub const BYTES: Self = Self::ByteLevel { add_prefix_space: false, use_regex: false };

    /// Each match is a piece, and so is each stretch between two, as in most `tokenizer.json`.
    pub fn isolating(regex: &str) -> Self {
        let pattern = Pattern::Regex(regex.into(), Dialect::Oniguruma);
        Self::Split { pattern, behavior: Behavior::Isolated, invert: false }
    }

    /// Whether it leaves a text without spaces as it is.
    pub fn only_splits_at_spaces(&self) -> bool {
        matches!(self, Self::Split { pattern: Pattern::String(text), behavior, invert: false }
            if text == " " && *behavior != Behavior::Removed)
    }

    /// Keeps the matches and nothing else, as tiktoken does.
    pub fn matches_of(regex: &str) -> Self {
        let pattern = Pattern::Regex(regex.into(), Dialect::Tiktoken);
        Self::Split { pattern, behavior: Behavior::Removed, invert: true }
    }
}

impl Decoder {
    pub fn replace(text: &str, content: &str) -> Self {
        Self::Replace { pattern: Pattern::String(text.into()), content: content.into() }
    }
}
