//! SentencePiece's `.model` files. Their protobuf is read field by field, so that the limits hold
//! before anything is allocated.

use std::sync::Arc;

use super::file::File;
use super::{Budget, tokens};
use crate::base::charsmap::Charsmap;
use crate::base::error::{Result, Within, fail, quoted};
use crate::definition::Definition;
use crate::definition::added::AddedToken;
use crate::definition::model::Model;
use crate::definition::sentencepiece::{PieceKind::*, *};
use crate::definition::stages::Decoder;
use crate::definition::vocab::Vocab;

/// Reads the tokenizer as SentencePiece itself runs it, with no class. `vocab` is a `vocab.json`
/// that gives the pieces other ids. `decoder` is the model of the other language, as in Marian.
pub fn read(
    encoder: &File,
    decoder: Option<&File>,
    vocab: Option<&File>,
    budget: &mut Budget,
) -> Result<Definition> {
    let mut open = |file: &File| read_model(&file.bytes, budget).within(&file.name).map(Arc::new);
    let (file, decoder) = (open(encoder)?, decoder.map(open).transpose()?);
    let vocab = vocab.map(|file| tokens::read_vocab_file(file, budget)).transpose()?;
    Ok(define(file, decoder, vocab))
}

/// As `read`, for files that have been read.
pub fn define(
    file: Arc<ModelFile>,
    decoder: Option<Arc<ModelFile>>,
    vocab: Option<Vocab>,
) -> Definition {
    let (vocab, ids) = match vocab {
        Some(vocab) => (vocab.into(), PieceIds::ByName),
        None => (file.pieces.clone(), PieceIds::Own),
    };
    let detokenizer = Detokenizer {
        file: decoder.unwrap_or(file.clone()),
        spacing: Spacing::Plain,
        joining: Joining::Space,
        own_size: vocab.size(),
        drops_spaces: file.normalizer.spaces.remove_extra,
        upper_case: false,
        unescapes_all: false,
    };
    let is_control =
        |&(piece, name): &(u32, &str)| file.kinds[piece as usize] == Control && name != "\0";
    let marker = |(_, name)| Some(AddedToken::special(name, vocab.id(name)?));
    let added = file.pieces.iter().filter(is_control).filter_map(marker).collect();
    let model = SentencePiece { file, ids, unknown: None, splits_commas: false, anchor: None };
    let mut definition = Definition::new(vocab, Model::SentencePiece(model));
    (definition.added, definition.decoders) = (added, vec![Decoder::SentencePiece(detokenizer)]);
    definition.provenance.format = "SentencePiece";
    definition
}

/// SentencePiece refuses pieces of this many bytes.
pub const TOO_LONG: usize = 8000;

enum WireValue<'a> {
    Number(u64),
    Bytes(&'a [u8]),
    Float(f32),
    Other,
}
use WireValue::{Bytes, Float, Number};

fn varint(bytes: &mut &[u8]) -> Option<u64> {
    let len = 1 + bytes.iter().take(10).position(|&byte| byte < 0x80)?;
    let digits = bytes.split_off(..len)?.iter().rev();
    Some(digits.fold(0, |number, &byte| number << 7 | u64::from(byte & 0x7f)))
}

/// Takes one protobuf field off `bytes`: its number, and its value by the tag's wire type.
fn field<'a>(bytes: &mut &'a [u8]) -> Option<(u64, WireValue<'a>)> {
    let tag = varint(bytes).filter(|tag| (8..1 << 32).contains(tag))?;
    let value = match tag & 7 {
        0 => Number(varint(bytes)?),
        1 => bytes.split_off(..8).map(|_| WireValue::Other)?,
        2 => Bytes(varint(bytes)?.try_into().ok().and_then(|len| bytes.split_off(..len))?),
        5 => Float(f32::from_le_bytes(bytes.split_off(..4)?.try_into().ok()?)),
        _ => return None,
    };
    Some((tag >> 3, value))
}

/// Hands over each field of a message. The callers' numbers are from `sentencepiece_model.proto`.
fn fields<'a>(
    mut message: &'a [u8],
    mut each: impl FnMut(u64, WireValue<'a>) -> Result<()>,
) -> Result<()> {
    while !message.is_empty() {
        let Some((number, value)) = field(&mut message) else {
            fail!(Vocabulary, "the SentencePiece model is damaged or cut short; download it again")
        };
        each(number, value)?;
    }
    Ok(())
}

fn text(bytes: &[u8]) -> Result<&str> {
    str::from_utf8(bytes).or_else(|_| fail!(Vocabulary, "it is not UTF-8"))
}

/// A `NormalizerSpec` whose map of characters has not been validated yet.
#[derive(Clone, Copy)]
struct RawSpec<'a> {
    charsmap: &'a [u8],
    spaces: SpaceFlags,
}

impl<'a> RawSpec<'a> {
    fn read(&mut self, message: &'a [u8]) -> Result<()> {
        fields(message, |number, value| {
            match (number, value) {
                (2, Bytes(blob)) => self.charsmap = blob,
                (3, Number(flag)) => self.spaces.add_dummy = flag != 0,
                (4, Number(flag)) => self.spaces.remove_extra = flag != 0,
                (5, Number(flag)) => self.spaces.escape = flag != 0,
                _ => {}
            }
            Ok(())
        })
    }

    fn build(self) -> Result<NormalizerSpec> {
        Ok(NormalizerSpec { charsmap: Charsmap::new(self.charsmap)?, spaces: self.spaces })
    }
}

fn read_piece(message: &[u8], byte_fallback: bool) -> Result<(&str, f32, PieceKind)> {
    let (mut name, mut score, mut kind) = ("", 0.0, 1);
    fields(message, |number, value| {
        match (number, value) {
            (1, Bytes(bytes)) => name = text(bytes)?,
            (2, Float(number)) => score = number,
            (3, Number(number @ 1..=6)) => kind = number,
            _ => {}
        }
        Ok(())
    })?;
    let kind = match kind {
        _ if name.is_empty() => fail!(Vocabulary, "it is empty"),
        _ if name.len() >= TOO_LONG => fail!(Vocabulary, "it has {TOO_LONG} bytes or more"),
        _ if name == "\0" && (kind == 5 || byte_fallback) => Unused,
        _ if name.contains('\0') => fail!(Vocabulary, "it holds a NUL"),
        1 => Normal,
        2 => Unknown,
        3 => Control,
        4 => UserDefined,
        5 => Unused,
        _ => match name.get(3..5).and_then(|hex| u8::from_str_radix(hex, 16).ok()) {
            _ if !byte_fallback => fail!(Vocabulary, "it is a byte, but byte_fallback is off"),
            Some(byte) if name == format!("<0x{byte:02X}>") => Byte(byte),
            _ => fail!(Vocabulary, "{} is no byte", quoted(name)),
        },
    };
    Ok((name, score, kind))
}

fn read_model(file: &[u8], budget: &mut Budget) -> Result<ModelFile> {
    let spaces =
        SpaceFlags { add_dummy: true, dummy_is_suffix: false, remove_extra: true, escape: true };
    let [mut normalizer, mut denormalizer] = [RawSpec { charsmap: &[], spaces }; 2];
    let (mut messages, mut model_type, mut byte_fallback, mut surface) =
        (Vec::new(), 1, false, " ⁇ ");
    fields(file, |number, value| match (number, value) {
        (1, Bytes(piece)) => {
            messages.push(piece);
            budget.limits.check_entries(messages.len())
        }
        (2, Bytes(trainer)) => fields(trainer, |number, value| {
            match (number, value) {
                (3, Number(number @ 1..=4)) => model_type = number,
                (24, Number(flag)) => normalizer.spaces.dummy_is_suffix = flag != 0,
                (35, Number(flag)) => byte_fallback = flag != 0,
                (44, Bytes(bytes)) => surface = text(bytes).within("unk_surface")?,
                _ => {}
            }
            Ok(())
        }),
        (3, Bytes(spec)) => normalizer.read(spec),
        (5, Bytes(spec)) => denormalizer.read(spec),
        _ => Ok(()),
    })?;
    if model_type > 2 {
        let name = if model_type == 3 { "word" } else { "char" };
        fail!(Vocabulary, "the model type \"{name}\" is not supported; Unigram and BPE are");
    }
    budget.limits.check_token(surface.len())?;

    let (is_bpe, mut pieces) = (model_type == 2, budget.new_vocab(messages.len()));
    let (mut scores, mut kinds) = (Vec::new(), Vec::new());
    let is_reserved = |kind| matches!(kind, Unknown | Control | Byte(_));
    for (message, id) in messages.into_iter().zip(0..) {
        let mut add = || {
            let (name, score, kind) = read_piece(message, byte_fallback)?;
            if !is_bpe && !score.is_finite() {
                let score = if score.is_nan() { "NaN" } else { "infinite" };
                fail!(Vocabulary, "its score is {score}");
            }
            // Unigram lets a reserved piece share its name with an ordinary one.
            let clashes =
                |other: u32| is_bpe || is_reserved(kinds[other as usize]) == is_reserved(kind);
            if pieces.id(name).is_some_and(clashes) && name != "\0" {
                fail!(Vocabulary, "{} is listed twice", quoted(name));
            }
            if kind == UserDefined {
                budget.work.spend(8 * name.len())?;
            }
            scores.push(score);
            kinds.push(kind);
            pieces.insert(name, id)
        };
        add().map_err(|error| error.at(format!("piece {id}")))?;
    }

    let place = |wanted| kinds.iter().position(|&kind| kind == wanted).map(|at| at as u32);
    let bytes: Vec<u32> =
        (0..=255).filter(|_| byte_fallback).map_while(|byte| place(Byte(byte))).collect();
    let is_ordinary = |(id, name): (u32, &str)| !is_reserved(kinds[id as usize]) && name != "\0";
    match kinds.iter().filter(|&&kind| kind == Unknown).count() {
        0 if !byte_fallback => fail!(Vocabulary, "there is no unknown piece"),
        2.. => fail!(Vocabulary, "there is more than one unknown piece"),
        _ if byte_fallback && bytes.len() < 256 => {
            fail!(Vocabulary, "byte_fallback lacks the piece <0x{:02X}>", bytes.len())
        }
        _ if !is_bpe && !pieces.iter().any(is_ordinary) => {
            fail!(Vocabulary, "there is no ordinary piece")
        }
        _ => {}
    }
    let normalizer = normalizer.build()?;
    let denormalizer = (!denormalizer.charsmap.is_empty()).then(|| denormalizer.build());
    Ok(ModelFile {
        normalizer,
        denormalizer: denormalizer.transpose().within("the denormalizer")?,
        unknown: place(Unknown),
        unknown_surface: surface.into(),
        pieces: pieces.into(),
        scores,
        kinds,
        is_bpe,
        bytes,
    })
}
