//! The bytes that stand for each part of a `Definition`. Files hold these numbers and orders, so a
//! variant keeps its number for good, and a new field needs a new `VERSION`.

use super::field::{Field, fields, read_bytes, variants, write_bytes};
use crate::base::charsmap::Charsmap;
use crate::base::regex::{Dialect, Pattern};
use crate::definition::added::{AddedSearch, AddedToken};
use crate::definition::edition::Edition;
use crate::definition::model::{Bpe, Merges, Model, Unigram, WordPiece};
use crate::definition::roles::Roles;
use crate::definition::rows::{Padding, RowOptions, Truncation};
use crate::definition::sentencepiece::{NormalizerSpec, SpaceFlags};
use crate::definition::stages::*;
use crate::definition::template::{Slot, Template};

fields! {
    AddedToken { content, id, special, lstrip, rstrip, single_word, normalized }
    Albert { remove_space, keep_accents, lower_case }
    Bert { clean_text, handle_chinese_chars, strip_accents, lowercase }
    Bpe { merges, unknown, fuse_unknown, byte_fallback, prefix, suffix, ignore_merges, keeps_gaps }
    Metaspace { replacement, prepend, split }
    NormalizerSpec { charsmap, spaces }
    RowOptions {
        max_length, embedder_length, padding, truncation, pads_left, truncates_left, pad_id,
        pad_type, pad_to_multiple_of, has_types, first_keeps_odd, glues_words, windows,
        is_like_tokenizers
    }
    SpaceFlags { add_dummy, dummy_is_suffix, remove_extra, escape }
    Template { single, pair }
    Unigram { scores, unknown, byte_fallback, lowest_score }
    WordPiece { unknown, prefix, most_characters }
}

variants! {
    AddedSearch {
        0 => ByToken, 1 => BeforeNormalizers, 2 => AfterNormalizers, 3 => SpecialTwice,
        4 => LikeLlamaCpp,
    }
    Behavior {
        0 => Removed, 1 => Isolated, 2 => MergedWithPrevious, 3 => MergedWithNext, 4 => Contiguous,
    }
    ClipCleanUp { 0 => OpenAi, 1 => Whitespace, 2 => WhitespaceUnderscore, 3 => Canonicalize, }
    Decoder {
        0 => ByteLevel,
        1 => Replace { pattern, content },
        2 => WordPiece { prefix, cleanup },
        3 => Metaspace(metaspace),
        4 => Bpe { suffix },
        5 => Ctc { pad_token, word_delimiter, cleanup, needs_pad },
        6 => ByteFallback,
        7 => Fuse,
        8 => Strip { content, start, stop },
        9 => JoinWithSpaces,
        10 => Lowercase,
        never Decoder::SentencePiece(_),
    }
    Dialect { 0 => Oniguruma, 1 => Tiktoken, }
    Edition { 0 => Zero, 1 => One, }
    Form { 0 => Nfc, 1 => Nfd, 2 => Nfkc, 3 => Nfkd, }
    Model {
        0 => Bpe(model), 1 => WordPiece(model), 2 => WordLevel(unknown), 3 => Unigram(model),
        never Model::SentencePiece(_),
    }
    Normalizer {
        0 => Form(form),
        1 => Lowercase,
        2 => Strip { left, right },
        3 => StripAccents,
        4 => Nmt,
        5 => Bert(bert),
        6 => Prepend(text),
        7 => Precompiled(charsmap),
        8 => Replace { pattern, content },
        9 => ByteLevel,
        10 => Insert(char),
        11 => Uppercase,
        12 => Clip(clean_up),
        13 => Albert(albert),
        14 => SentencePiece(spec),
        15 => LlamaCppBert,
    }
    Padding { 0 => None, 1 => Longest, 2 => MaxLength, }
    Pattern { 0 => String(text), 1 => Regex(source, dialect), }
    PrependScheme { 0 => Always, 1 => First, 2 => Never, }
    PreTokenizer {
        0 => ByteLevel { add_prefix_space, use_regex },
        1 => Split { pattern, behavior, invert },
        2 => Digits { individual },
        3 => Bert,
        4 => Whitespace,
        5 => WhitespaceSplit,
        6 => Punctuation(behavior),
        7 => Metaspace(metaspace),
        8 => FixedLength(length),
        9 => UnicodeScripts,
        10 => MetaspacePrefix(metaspace),
        11 => PrefixSpace,
        12 => Normalize(normalizer),
        13 => PythonPunctuation,
        14 => LanguageCode,
        15 => Clip { markers },
    }
    Slot { 0 => Id(id), 1 => Once(id), 2 => A, 3 => B, }
    Truncation { 0 => None, 1 => LongestFirst, 2 => OnlyFirst, 3 => OnlySecond, }
}

/// Only whether the list is `Live`. The merges themselves lie with the tokens that they spell.
impl Field for Merges {
    fn write(&self, out: &mut Vec<u8>) {
        matches!(self, Self::Live(_)).write(out);
    }

    fn read(input: &mut &[u8]) -> Option<Self> {
        Some(if bool::read(input)? { Self::Live(Default::default()) } else { Self::default() })
    }
}

impl Field for Charsmap {
    fn write(&self, out: &mut Vec<u8>) {
        write_bytes(&if self.is_empty() { Vec::new() } else { self.to_blob() }, out);
    }

    fn read(input: &mut &[u8]) -> Option<Self> {
        Self::new(read_bytes(input)?).ok()
    }
}

impl Field for Roles {
    fn write(&self, out: &mut Vec<u8>) {
        self.iter().for_each(|id| id.write(out));
    }

    fn read(input: &mut &[u8]) -> Option<Self> {
        let mut roles = Self::default();
        for id in &mut roles {
            *id = Field::read(input)?;
        }
        Some(roles)
    }
}
