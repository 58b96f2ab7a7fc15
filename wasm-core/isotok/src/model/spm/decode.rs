//! Tokens back to text: SentencePiece's own decoding of each run of pieces, and around the runs
//! what each family of transformers does with its special tokens.

use super::{Kind, Model, SPACE};
use crate::base::error::{Result, fail};
use crate::base::limits::Limits;
use crate::base::unicode::is_python_space;
use crate::definition::vocab::Vocab;
use crate::model::sink::Cleaned;

/// Where spaces go around a special token.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Spacing {
    /// There is no family, so SentencePiece sees every token, and nothing is stripped.
    #[default]
    Plain,
    None,
    /// Where the pieces have them.
    AsSpelled,
    After,
    /// Before the run of pieces that the token ends.
    BeforeRun,
}

/// What `decode` does with added tokens.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Added {
    /// Those that are ordinary, or extra and past the vocabulary, stand between spaces.
    #[default]
    SomeApart,
    /// All do, but `[MASK]` and `[SEP]` have none in front.
    AllApart,
    /// All end a run, with no spaces.
    AllGlued,
}

#[derive(Clone, Copy, Default)]
pub struct Style {
    pub spacing: Spacing,
    pub added: Added,
    pub upper_case: bool,
    /// Marian's pieces of the source side are unknown to the target's model.
    pub unescapes_all: bool,
    /// `clean_up_tokenization_spaces`
    pub cleans_up: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Role {
    pub is_special: bool,
    pub is_apart: bool,
}

pub struct Detokenizer {
    pub model: Model,
    pub style: Style,
    /// By id.
    pub roles: Vec<Role>,
    pub limits: Limits,
}

/// With the kind of the model's piece, if it is one.
pub type Token<'a> = (&'a str, Role, Option<Kind>);

const CLEAN_UPS: [&str; 10] = [" .", " ?", " !", " ,", " ' ", " n't", " 'm", " 's", " 've", " 're"];

impl Detokenizer {
    pub fn token<'a>(&self, name: &'a str, vocab: &Vocab) -> Token<'a> {
        (
            name,
            vocab.id(name).map_or(Role::default(), |id| self.roles[id as usize]),
            self.kind(name),
        )
    }

    pub fn kind(&self, piece: &str) -> Option<Kind> {
        self.model.pieces.id(piece).map(|id| self.model.kinds[id as usize])
    }

    /// `replacement` stands for each byte that is not UTF-8. Without one that is an error.
    pub fn decode(&self, tokens: &[Token], replacement: Option<&str>) -> Result<String> {
        let (mut parts, mut size) = (Vec::new(), 0);
        let mut groups = tokens.chunk_by(|a, b| !a.1.is_apart && !b.1.is_apart).peekable();
        while let Some(group) = groups.next() {
            let text = if group[0].1.is_apart {
                group[0].0.into()
            } else {
                self.join(group, replacement)?
            };
            size += text.len();
            self.limits.check_text(size)?;
            if !text.is_empty() || groups.peek().is_none() || self.style.added == Added::AllApart {
                parts.push(text);
            }
        }
        let mut text = parts.join(if self.style.added == Added::AllGlued { "" } else { " " });
        let glued =
            if self.style.added == Added::AllApart { &[" [MASK]", " [SEP]"][..] } else { &[] };
        for spaced in glued.iter().chain(CLEAN_UPS.iter().filter(|_| self.style.cleans_up)) {
            text = text.replace(spaced, spaced.trim_ascii());
        }
        self.limits.check_text(text.len()).map(|()| text)
    }

    /// `convert_tokens_to_string`
    pub fn join(&self, tokens: &[Token], replacement: Option<&str>) -> Result<String> {
        let spacing = self.style.spacing;
        if spacing == Spacing::Plain {
            return self.decode_run(tokens, replacement);
        }
        let mut text = String::new();
        for (index, run) in tokens.split_inclusive(|token| token.1.is_special).enumerate() {
            let special = run.last().filter(|token| token.1.is_special).map(|token| token.0);
            let run = &run[..run.len() - usize::from(special.is_some())];
            if spacing == Spacing::BeforeRun && special.is_some() && (index == 0 || !run.is_empty())
            {
                text.push(' ');
            }
            let decoded = self.decode_run(run, replacement)?;
            text += &if self.style.upper_case { decoded.to_uppercase() } else { decoded };
            text.extend(special);
            text.extend(special.filter(|_| spacing == Spacing::After).map(|_| ' '));
            self.limits.check_text(text.len())?;
        }
        if self.style.unescapes_all {
            text = text.replace(SPACE, " ");
        }
        Ok(text.trim_matches(|char| is_python_space(char as u32)).into())
    }

    fn decode_run(&self, tokens: &[Token], replacement: Option<&str>) -> Result<String> {
        let spaces = self.model.normalizer.spaces;
        let mut drops_space =
            (spaces.add_dummy || spaces.remove_extra) && self.style.spacing != Spacing::AsSpelled;
        let (mut text, mut bytes) = (String::new(), Vec::new());
        for &(piece, _, kind) in tokens {
            if let Some(Kind::Byte(byte)) = kind {
                bytes.push(byte);
                continue;
            }
            drain_bytes(&mut bytes, replacement, &mut text)?;
            let without_space =
                piece.strip_prefix(SPACE).filter(|_| drops_space && text.is_empty());
            match kind {
                Some(Kind::Control) => continue,
                Some(Kind::Unknown) => text += &self.model.unknown_surface,
                None => text += piece,
                _ => text.extend(
                    without_space
                        .unwrap_or(piece)
                        .chars()
                        .map(|char| if char == SPACE { ' ' } else { char }),
                ),
            }
            drops_space &= spaces.remove_extra || without_space.is_none();
            self.limits.check_text(text.len())?;
        }
        drain_bytes(&mut bytes, replacement, &mut text)?;
        self.limits.check_text(text.len())?;
        let Some(denormalizer) = &self.model.denormalizer else { return Ok(text) };
        let mut out = Cleaned::default();
        denormalizer.run(
            text.as_bytes(),
            false,
            &mut out,
            &mut self.limits.work_for(text.len()),
        )?;
        Ok(denormalizer.spell(&out.bytes))
    }
}

fn drain_bytes(bytes: &mut Vec<u8>, replacement: Option<&str>, text: &mut String) -> Result<()> {
    for chunk in bytes.utf8_chunks() {
        *text += chunk.valid();
        match replacement {
            Some(replacement) => text.extend(chunk.invalid().iter().map(|_| replacement)),
            None if chunk.invalid().is_empty() => {}
            None => fail!(Input, "the ids do not spell UTF-8, from byte {} on", text.len()),
        }
    }
    bytes.clear();
    Ok(())
}
