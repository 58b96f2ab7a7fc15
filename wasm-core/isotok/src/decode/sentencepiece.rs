//! SentencePiece's decoding of each run of pieces, inside what transformers' slow classes do.
//!
//! Tokens that are decoded apart divide the text into groups. A group is stripped of whitespace,
//! and its special tokens divide it into runs. Text leaves as soon as no later token can change it.

use super::carry::Carries;
use super::utf8::for_bad_byte;
use crate::base::error::Result;
use crate::base::limits::Limits;
use crate::base::text::begun_character;
use crate::base::trie::Trie;
use crate::base::unicode::is_python_space;
use crate::definition::Definition;
use crate::definition::added::AddedToken;
use crate::definition::sentencepiece::{Detokenizer, Joining, Kind, SPACE, Spacing};
use crate::normalize::Output;
use crate::normalize::sentencepiece::SentencePieceNormalizer;

pub struct SentencePiece {
    rules: Detokenizer,
    /// In order, the ids of the added tokens that are decoded apart from their neighbours, and of
    /// those that are decoded as words among the pieces.
    apart: Vec<u32>,
    words: Vec<u32>,
    denormalizer: Option<SentencePieceNormalizer>,
    limits: Limits,
}

/// A token, with its id if it has one.
pub struct Token<'a> {
    pub name: &'a str,
    pub id: Option<u32>,
    pub is_special: bool,
}

// What a writer has seen, as bits.
const TEXT_HAS_PARTS: u32 = 1;
const GROUP_HAS_TOKENS: u32 = 2;
const GROUP_HAS_TEXT: u32 = 4;
const GROUP_HAS_SPECIAL: u32 = 8;
const RUN_HAS_TOKENS: u32 = 16;
const RUN_HAS_TEXT: u32 = 32;
const RUN_LOST_A_SPACE: u32 = 64;
/// The group is just one special token so far.
const AFTER_OPENING: u32 = 128;
/// The last token was an added word, after which encoding put a dummy space.
const AFTER_WORD: u32 = 256;
const OF_RUN: u32 = RUN_HAS_TOKENS | RUN_HAS_TEXT | RUN_LOST_A_SPACE | AFTER_WORD;

struct Writer<'a> {
    model: &'a SentencePiece,
    replacement: Option<&'a str>,
    /// No special token will come.
    skips_special: bool,
    seen: u32,
    /// Byte pieces that have not been read as characters yet.
    bytes: Vec<u8>,
    run: String,
    /// The whitespace that ends the group so far.
    spaces: String,
    out: String,
}

impl SentencePiece {
    pub fn new(rules: Detokenizer, Definition { vocab, added, roles, .. }: &Definition) -> Self {
        // transformers puts a space on each side of an ordinary added token, or in XLNet none. That
        // is right only where encoding dropped the spaces.
        let is_word = |token: &&AddedToken| {
            let keeps_spaces = !(rules.drops_spaces || token.lstrip || token.rstrip);
            !token.special && (keeps_spaces || rules.joining == Joining::Nothing)
        };
        let is_apart = |token: &&AddedToken| match token.special {
            true => {
                rules.joining != Joining::Space
                    || token.id >= rules.own_size && !roles.contains(&Some(token.id))
            }
            // The model gives a piece such as "▁the" for ordinary text, whether or not it is added.
            false => {
                !(is_word(token) || token.content.contains(SPACE) && vocab.is_in_model(token.id))
            }
        };
        let apart = added.iter().filter(is_apart).map(|token| token.id).collect();
        let words = added.iter().filter(is_word).map(|token| token.id).collect();
        let limits = *vocab.limits();
        let denormalizer = rules.file.denormalizer.as_ref();
        let denormalizer = denormalizer
            .map(|own| SentencePieceNormalizer::new(own, Trie::new(Vec::new()), limits));
        Self { rules, apart, words, denormalizer, limits }
    }

    fn kind(&self, token: &Token) -> Option<Kind> {
        let file = &self.rules.file;
        // Two pieces can have one name, so an id that is its piece's number counts first.
        let own = token.id.filter(|&id| {
            self.rules.spacing == Spacing::Plain && file.pieces.name(id) == Some(token.name)
        });
        own.or_else(|| file.pieces.id(token.name)).map(|piece| file.kinds[piece as usize])
    }

    /// What a token stands for in the middle of a text.
    pub fn token_bytes(&self, token: &Token) -> Vec<u8> {
        match self.kind(token) {
            Some(Kind::Byte(byte)) => vec![byte],
            _ if token.is_special => token.name.into(),
            _ => token.name.replace(SPACE, " ").into(),
        }
    }

    /// Without `in_groups` no token is decoded apart, as in `convert_tokens_to_string`.
    pub fn decode(
        &self,
        tokens: &[Token],
        in_groups: bool,
        skips_special: bool,
        replacement: Option<&str>,
        carries: &mut Carries,
    ) -> Result<Vec<u8>> {
        let first = carries.take();
        let [run, spaces] = [(); 2].map(|()| String::from_utf8_lossy(&carries.take().bytes).into());
        let (seen, bytes, out) = (first.number, first.bytes, String::new());
        let mut writer =
            Writer { model: self, replacement, skips_special, seen, bytes, run, spaces, out };
        for token in tokens {
            let is_apart = token.id.is_some_and(|id| self.apart.binary_search(&id).is_ok());
            match is_apart
                && (in_groups || self.rules.spacing == Spacing::Plain && self.rules.unescapes_all)
            {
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
        Ok(writer.out.into())
    }
}

impl Writer<'_> {
    fn has(&self, bits: u32) -> bool {
        self.seen & bits != 0
    }

    fn start_part(&mut self) {
        if self.has(TEXT_HAS_PARTS) && self.model.rules.joining != Joining::Nothing {
            self.out.push(' ');
        }
        self.seen |= TEXT_HAS_PARTS;
    }

    fn add_apart(&mut self, name: &str) -> Result<()> {
        self.end_group(false)?;
        self.start_part();
        let Detokenizer { spacing, unescapes_all, .. } = self.model.rules;
        match unescapes_all && spacing == Spacing::Plain {
            true => self.out += &name.replace(SPACE, " "),
            false => self.out += name,
        }
        Ok(())
    }

    fn end_group(&mut self, is_last: bool) -> Result<()> {
        self.end_run(false)?;
        let counts_if_empty = is_last || self.model.rules.joining == Joining::SpaceAlways;
        if counts_if_empty && self.has(GROUP_HAS_TOKENS) && !self.has(GROUP_HAS_TEXT) {
            self.start_part();
        }
        self.spaces.clear();
        self.seen &= TEXT_HAS_PARTS;
        Ok(())
    }

    fn add(&mut self, token: &Token) -> Result<()> {
        let spacing = self.model.rules.spacing;
        let (is_first, is_after_opening) = (!self.has(GROUP_HAS_TOKENS), self.has(AFTER_OPENING));
        self.seen = self.seen & !AFTER_OPENING | GROUP_HAS_TOKENS;
        if token.id.is_some_and(|id| self.model.words.binary_search(&id).is_ok()) {
            return self.add_word(token.name);
        }
        if matches!(spacing, Spacing::Llama { has_prefix: true, .. }) && !token.is_special {
            match token.name.strip_prefix(SPACE) {
                Some(name) if is_first => {
                    let shorter = Token { name, id: None, is_special: false };
                    return self.add_piece(name, self.model.kind(&shorter));
                }
                None if is_after_opening => self.write(" "),
                _ => {}
            }
        }
        if !token.is_special || spacing == Spacing::Plain {
            return self.add_piece(token.name, self.model.kind(token));
        }
        self.seen |= if is_first { AFTER_OPENING } else { 0 };
        self.end_run(self.may_gain_a_space() && self.has(RUN_HAS_TOKENS))?;
        self.write(token.name);
        self.write(if spacing == Spacing::After { " " } else { "" });
        self.seen |= GROUP_HAS_SPECIAL;
        Ok(())
    }

    fn add_word(&mut self, name: &str) -> Result<()> {
        let Detokenizer { ref file, drops_spaces, .. } = self.model.rules;
        self.read_bytes(self.bytes.len())?;
        self.run.extend(drops_spaces.then_some(' '));
        self.run += &name.replace(SPACE, " ");
        self.seen |= RUN_HAS_TOKENS | RUN_HAS_TEXT;
        self.seen |= if file.normalizer.spaces.add_dummy && !drops_spaces { AFTER_WORD } else { 0 };
        Ok(())
    }

    /// Whether the run gets a space in front if a special token ends it.
    fn may_gain_a_space(&self) -> bool {
        match self.model.rules.spacing {
            Spacing::BeforeRun => self.has(GROUP_HAS_SPECIAL),
            Spacing::Llama { is_legacy, .. } => is_legacy && !self.skips_special,
            _ => false,
        }
    }

    fn add_piece(&mut self, piece: &str, kind: Option<Kind>) -> Result<()> {
        let Detokenizer { file, spacing, .. } = &self.model.rules;
        let is_after_word = self.has(AFTER_WORD);
        self.seen = self.seen & !AFTER_WORD | RUN_HAS_TOKENS;
        if let Some(Kind::Byte(byte)) = kind {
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
            Some(Kind::Control) => return Ok(()),
            Some(Kind::Unknown) => self.run += &file.unknown_surface,
            None => self.run += piece,
            _ => self.run.extend(without_space.unwrap_or(piece).chars().map(unescape)),
        }
        self.seen |= if self.run.is_empty() { 0 } else { RUN_HAS_TEXT };
        let is_spent = without_space.is_some() && !spaces.remove_extra;
        self.seen |= if is_spent { RUN_LOST_A_SPACE } else { 0 };
        Ok(())
    }

    /// Moves the first `len` bytes into the run.
    fn read_bytes(&mut self, len: usize) -> Result<()> {
        for chunk in self.bytes[..len].utf8_chunks() {
            self.run += chunk.valid();
            for _ in chunk.invalid() {
                self.run += for_bad_byte(self.replacement, self.run.len())?;
            }
        }
        self.bytes.drain(..len);
        self.seen |= if self.run.is_empty() { 0 } else { RUN_HAS_TEXT };
        Ok(())
    }

    fn write_settled(&mut self) -> Result<()> {
        self.read_bytes(self.bytes.len() - begun_character(&self.bytes))?;
        if self.model.denormalizer.is_none() && !self.may_gain_a_space() {
            self.write_run();
        }
        Ok(())
    }

    fn end_run(&mut self, gains_a_space: bool) -> Result<()> {
        self.read_bytes(self.bytes.len())?;
        if let Some(denormalizer) = &self.model.denormalizer {
            let (mut out, text) = (Output::default(), self.run.as_bytes());
            denormalizer.run(text, false, &mut out, &mut self.model.limits.work_for(text.len()))?;
            self.run = denormalizer.spell(&out.bytes);
        }
        self.write(if gains_a_space { " " } else { "" });
        self.write_run();
        self.seen &= !OF_RUN;
        self.model.limits.check_text(self.out.len())
    }

    fn write_run(&mut self) {
        let run = std::mem::take(&mut self.run);
        self.write(&if self.model.rules.upper_case { run.to_uppercase() } else { run });
    }

    /// Adds text to the group.
    fn write(&mut self, text: &str) {
        let rules = &self.model.rules;
        let unescaped = rules.unescapes_all.then(|| text.replace(SPACE, " "));
        let mut text = unescaped.as_deref().unwrap_or(text);
        let strips = !matches!(rules.spacing, Spacing::Plain | Spacing::Llama { .. });
        let is_stripped = |char| strips && is_python_space(char as u32);
        if !self.has(GROUP_HAS_TEXT) {
            text = text.trim_start_matches(is_stripped);
        }
        let (solid, spaces) = text.split_at(text.trim_end_matches(is_stripped).len());
        if !solid.is_empty() {
            if !self.has(GROUP_HAS_TEXT) {
                self.start_part();
            }
            self.seen |= GROUP_HAS_TEXT;
            self.out.extend([&std::mem::take(&mut self.spaces), solid]);
        }
        self.spaces += spaces;
    }
}
