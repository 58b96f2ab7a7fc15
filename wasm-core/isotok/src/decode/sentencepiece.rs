//! SentencePiece's decoder, inside what transformers' slow classes do around it.
//!
//! The classes decode most added tokens apart: each is written by its name, and the tokens between
//! two of them form a group. Such names and groups are the text's sections, which `Joining` joins.
//! A group's special tokens, such as `</s>`, divide it into runs, which SentencePiece decodes and
//! `Spacing` joins. Most classes strip each group of whitespace. A stream gets text as soon as no
//! later token can change it.

use super::carry::Carries;
use super::utf8::for_bad_byte;
use super::{DecodeOptions, NamedToken};
use crate::base::error::Result;
use crate::base::limits::Limits;
use crate::base::text::begun_character;
use crate::base::trie::Trie;
use crate::base::unicode::is_python_space;
use crate::definition::Definition;
use crate::definition::added::AddedToken;
use crate::definition::sentencepiece::{Detokenizer, Joining, PieceKind, SPACE, Spacing};
use crate::normalize::Output;
use crate::normalize::sentencepiece::SentencePieceNormalizer;

pub struct SentencePieceDecoder {
    settings: Detokenizer,
    /// The sorted ids of the added tokens that are decoded apart, and of those that stay in their
    /// run as words, so that a text keeps its own spaces around them.
    apart: Vec<u32>,
    words: Vec<u32>,
    denormalizer: Option<SentencePieceNormalizer>,
    limits: Limits,
}

// What a `Writer` has seen so far, as bits of `seen`, which a stream carries from call to call.
const HAS_SECTIONS: u32 = 1;
const GROUP_HAS_TOKENS: u32 = 2;
const GROUP_HAS_TEXT: u32 = 4;
const GROUP_HAS_SPECIAL: u32 = 8;
const RUN_HAS_TOKENS: u32 = 16;
const RUN_HAS_TEXT: u32 = 32;
/// The run has dropped the dummy space at its start, so further spaces stay.
const RUN_LOST_A_SPACE: u32 = 64;
/// The group is just one special token so far.
const AFTER_OPENING: u32 = 128;
/// The last token was an added word, after which encoding put a dummy space.
const AFTER_WORD: u32 = 256;
const OF_RUN: u32 = RUN_HAS_TOKENS | RUN_HAS_TEXT | RUN_LOST_A_SPACE | AFTER_WORD;

struct Writer<'a> {
    decoder: &'a SentencePieceDecoder,
    options: DecodeOptions,
    seen: u32,
    /// Byte pieces that have not been read as characters yet.
    bytes: Vec<u8>,
    /// Those that were part of no character.
    bad_bytes: Vec<u8>,
    run: String,
    /// The whitespace that ends the group so far. It is written only if more text follows.
    spaces: String,
    out: String,
}

impl SentencePieceDecoder {
    pub fn new(settings: Detokenizer, Definition { vocab, added, roles, .. }: &Definition) -> Self {
        // transformers puts a space on each side of an ordinary added token, or in XLNet none. We
        // follow it only where encoding dropped the spaces, since elsewhere that changes the text.
        let is_word = |token: &&AddedToken| {
            let keeps_spaces = !(settings.drops_spaces || token.lstrip || token.rstrip);
            !token.special && (keeps_spaces || settings.joining == Joining::Nothing)
        };
        let is_apart = |token: &&AddedToken| match token.special {
            true => {
                settings.joining != Joining::Space
                    || token.id >= settings.own_size && !roles.contains(&Some(token.id))
            }
            // The model gives a piece such as "▁the" for ordinary text, whether or not it is added.
            false => {
                !(is_word(token) || token.content.contains(SPACE) && vocab.is_in_model(token.id))
            }
        };
        let apart = added.iter().filter(is_apart).map(|token| token.id).collect();
        let words = added.iter().filter(is_word).map(|token| token.id).collect();
        let limits = *vocab.limits();
        let denormalizer = settings.file.denormalizer.as_ref();
        let denormalizer = denormalizer
            .map(|own| SentencePieceNormalizer::new(own, Trie::new(Vec::new()), limits));
        Self { settings, apart, words, denormalizer, limits }
    }

    fn kind(&self, token: &NamedToken) -> Option<PieceKind> {
        let file = &self.settings.file;
        // Two pieces can have one name, so the id decides where it is the piece's own number.
        let own = token.id.filter(|&id| {
            self.settings.spacing == Spacing::Plain && file.pieces.name(id) == Some(token.name)
        });
        own.or_else(|| file.pieces.id(token.name)).map(|piece| file.kinds[piece as usize])
    }

    /// What a token stands for in the middle of a text.
    pub fn token_bytes(&self, token: &NamedToken) -> Vec<u8> {
        match self.kind(token) {
            Some(PieceKind::Byte(byte)) => vec![byte],
            _ if token.is_special => token.name.into(),
            _ => token.name.replace(SPACE, " ").into(),
        }
    }

    /// Without `in_groups` no token is decoded apart, as in `convert_tokens_to_string`.
    pub fn decode(
        &self,
        tokens: &[NamedToken],
        in_groups: bool,
        options: DecodeOptions,
        carries: &mut Carries,
    ) -> Result<Vec<u8>> {
        self.write(tokens, in_groups, options, carries).map(|writer| writer.out.into())
    }

    /// Keeps the bytes that are part of no character. The rules work on text, so such tokens are
    /// decoded with two different stand-ins, and the bytes go where the two texts differ.
    pub fn decode_raw(&self, tokens: &[NamedToken], options: DecodeOptions) -> Result<Vec<u8>> {
        let with = |stand_in| {
            let options = DecodeOptions { replacement: Some(stand_in), ..options };
            self.write(tokens, true, options, &mut Carries::new(&[], true))
        };
        let Writer { out, bad_bytes, .. } = with("\u{1}")?;
        let mut out = out.into_bytes();
        if !bad_bytes.is_empty() {
            let other = with("\u{2}")?.out;
            let places = out.iter_mut().zip(other.bytes()).filter(|(one, other)| **one != *other);
            places.zip(bad_bytes).for_each(|((place, _), byte)| *place = byte);
        }
        Ok(out)
    }

    fn write(
        &self,
        tokens: &[NamedToken],
        in_groups: bool,
        options: DecodeOptions,
        carries: &mut Carries,
    ) -> Result<Writer<'_>> {
        let first = carries.take();
        let [run, spaces] = [(); 2].map(|()| String::from_utf8_lossy(&carries.take().bytes).into());
        let (seen, bytes, bad_bytes, out) = (first.number, first.bytes, Vec::new(), String::new());
        let mut writer =
            Writer { decoder: self, options, seen, bytes, bad_bytes, run, spaces, out };
        let Detokenizer { spacing, unescapes_all, .. } = self.settings;
        let in_groups = in_groups || spacing == Spacing::Plain && unescapes_all;
        for token in tokens {
            match in_groups && token.id.is_some_and(|id| self.apart.binary_search(&id).is_ok()) {
                true => writer.add_apart(token.name)?,
                false => writer.add(token)?,
            }
            self.limits.check_text(writer.out.len() + writer.run.len())?;
        }
        match carries.is_end {
            true => writer.end_group(true)?,
            false => writer.write_settled()?,
        }
        carries.keep(writer.seen, &writer.bytes);
        carries.keep(0, writer.run.as_bytes());
        carries.keep(0, writer.spaces.as_bytes());
        Ok(writer)
    }
}

impl Writer<'_> {
    fn has(&self, bits: u32) -> bool {
        self.seen & bits != 0
    }

    fn start_section(&mut self) {
        if self.has(HAS_SECTIONS) && self.decoder.settings.joining != Joining::Nothing {
            self.out.push(' ');
        }
        self.seen |= HAS_SECTIONS;
    }

    fn add_apart(&mut self, name: &str) -> Result<()> {
        self.end_group(false)?;
        self.start_section();
        let Detokenizer { spacing, unescapes_all, .. } = self.decoder.settings;
        match unescapes_all && spacing == Spacing::Plain {
            true => self.out += &name.replace(SPACE, " "),
            false => self.out += name,
        }
        Ok(())
    }

    fn end_group(&mut self, is_last: bool) -> Result<()> {
        self.end_run(false)?;
        let counts_if_empty = is_last || self.decoder.settings.joining == Joining::SpaceAlways;
        if counts_if_empty && self.has(GROUP_HAS_TOKENS) && !self.has(GROUP_HAS_TEXT) {
            self.start_section();
        }
        self.spaces.clear();
        self.seen &= HAS_SECTIONS;
        Ok(())
    }

    fn add(&mut self, token: &NamedToken) -> Result<()> {
        let spacing = self.decoder.settings.spacing;
        let (is_first, is_after_opening) = (!self.has(GROUP_HAS_TOKENS), self.has(AFTER_OPENING));
        self.seen = self.seen & !AFTER_OPENING | GROUP_HAS_TOKENS;
        if token.id.is_some_and(|id| self.decoder.words.binary_search(&id).is_ok()) {
            return self.add_word(token.name);
        }
        if matches!(spacing, Spacing::Llama { has_prefix: true, .. }) && !token.is_special {
            match token.name.strip_prefix(SPACE) {
                Some(name) if is_first => {
                    let shorter = NamedToken { name, id: None, is_special: false };
                    return self.add_piece(name, self.decoder.kind(&shorter));
                }
                None if is_after_opening => self.write(" "),
                _ => {}
            }
        }
        if !token.is_special || spacing == Spacing::Plain {
            return self.add_piece(token.name, self.decoder.kind(token));
        }
        self.seen |= if is_first { AFTER_OPENING } else { 0 };
        self.end_run(self.may_gain_a_space() && self.has(RUN_HAS_TOKENS))?;
        self.write(token.name);
        self.write(if spacing == Spacing::After { " " } else { "" });
        self.seen |= GROUP_HAS_SPECIAL;
        Ok(())
    }

    fn add_word(&mut self, name: &str) -> Result<()> {
        let Detokenizer { ref file, drops_spaces, .. } = self.decoder.settings;
        self.read_bytes(self.bytes.len())?;
        self.run.extend(drops_spaces.then_some(' '));
        self.run += &name.replace(SPACE, " ");
        self.seen |= RUN_HAS_TOKENS | RUN_HAS_TEXT;
        self.seen |= if file.normalizer.spaces.add_dummy && !drops_spaces { AFTER_WORD } else { 0 };
        Ok(())
    }

    /// Whether the run gets a space in front if a special token ends it.
    fn may_gain_a_space(&self) -> bool {
        match self.decoder.settings.spacing {
            _ if self.options.is_reply => false,
            Spacing::BeforeRun => self.has(GROUP_HAS_SPECIAL),
            Spacing::Llama { is_legacy, .. } => is_legacy && !self.options.skip_special,
            _ => false,
        }
    }

    /// SentencePiece's own decoding of one piece. `kind` is `None` for a token that the file lacks.
    fn add_piece(&mut self, piece: &str, kind: Option<PieceKind>) -> Result<()> {
        let Detokenizer { file, spacing, .. } = &self.decoder.settings;
        let is_after_word = self.has(AFTER_WORD);
        self.seen = self.seen & !AFTER_WORD | RUN_HAS_TOKENS;
        if let Some(PieceKind::Byte(byte)) = kind {
            self.bytes.push(byte);
            return Ok(());
        }
        self.read_bytes(self.bytes.len())?;
        let spaces = file.normalizer.spaces;
        let drops_space = (spaces.add_dummy || spaces.remove_extra)
            && *spacing != Spacing::AsSpelled
            && !self.has(RUN_HAS_TEXT | RUN_LOST_A_SPACE);
        let without_space = piece.strip_prefix(SPACE).filter(|_| drops_space || is_after_word);
        let unescape = |char| if char == SPACE { ' ' } else { char };
        match kind {
            Some(PieceKind::Control) => return Ok(()),
            Some(PieceKind::Unknown) => self.run += &file.unknown_surface,
            None => self.run += piece,
            _ => self.run.extend(without_space.unwrap_or(piece).chars().map(unescape)),
        }
        self.seen |= if self.run.is_empty() { 0 } else { RUN_HAS_TEXT };
        let is_spent = without_space.is_some() && !spaces.remove_extra;
        self.seen |= if is_spent { RUN_LOST_A_SPACE } else { 0 };
        Ok(())
    }

    /// Moves the first `len` of the waiting bytes into the run, as UTF-8.
    fn read_bytes(&mut self, len: usize) -> Result<()> {
        for chunk in self.bytes[..len].utf8_chunks() {
            self.run += chunk.valid();
            for &byte in chunk.invalid() {
                self.bad_bytes.push(byte);
                self.run += for_bad_byte(self.options.replacement, self.run.len())?;
            }
        }
        self.bytes.drain(..len);
        self.seen |= if self.run.is_empty() { 0 } else { RUN_HAS_TEXT };
        Ok(())
    }

    /// Ends a stream's call: writes the run, unless a denormalizer or a space may still change it.
    fn write_settled(&mut self) -> Result<()> {
        self.read_bytes(self.bytes.len() - begun_character(&self.bytes))?;
        if self.decoder.denormalizer.is_none() && !self.may_gain_a_space() {
            self.write_run();
        }
        Ok(())
    }

    fn end_run(&mut self, gains_a_space: bool) -> Result<()> {
        self.read_bytes(self.bytes.len())?;
        if let Some(denormalizer) = &self.decoder.denormalizer {
            let (mut out, text) = (Output::default(), self.run.as_bytes());
            let mut work = self.decoder.limits.work_for(text.len());
            denormalizer.run(text, false, &mut out, &mut work)?;
            self.run = denormalizer.spell(&out.bytes);
        }
        self.write(if gains_a_space { " " } else { "" });
        self.write_run();
        self.seen &= !OF_RUN;
        self.decoder.limits.check_text(self.out.len())
    }

    fn write_run(&mut self) {
        let run = std::mem::take(&mut self.run);
        self.write(&if self.decoder.settings.upper_case { run.to_uppercase() } else { run });
    }

    /// Adds text to the group. Most classes strip the whitespace at the group's two ends.
    fn write(&mut self, text: &str) {
        let settings = &self.decoder.settings;
        let unescaped = settings.unescapes_all.then(|| text.replace(SPACE, " "));
        let mut text = unescaped.as_deref().unwrap_or(text);
        let strips = !matches!(settings.spacing, Spacing::Plain | Spacing::Llama { .. });
        let is_stripped = |char| strips && is_python_space(char as u32);
        if !self.has(GROUP_HAS_TEXT) {
            text = text.trim_start_matches(is_stripped);
        }
        let (solid, spaces) = text.split_at(text.trim_end_matches(is_stripped).len());
        if !solid.is_empty() {
            if !self.has(GROUP_HAS_TEXT) {
                self.start_section();
            }
            self.seen |= GROUP_HAS_TEXT;
            self.out.extend([&std::mem::take(&mut self.spaces), solid]);
        }
        self.spaces += spaces;
    }
}
