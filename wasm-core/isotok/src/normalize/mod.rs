//! What is done to a text before it is split. Each function hands over its result part by part, so
//! that a long text needs little memory.

mod badness;
mod case;
mod chars;
mod entities;
mod families;
mod ftfy;
mod mojibake;
mod nfc;
mod plain;

pub use chars::{Char, Origin};
pub use families::{albert, each_lowercase, t5};
pub use nfc::is_stable;
pub use plain::{lowercase_if_calm, lowercase_if_plain};

use crate::base::error::Result;
use crate::base::limits::Work;
use crate::base::text::codes;
use crate::base::unicode::is_space;

/// CLIP's clean-ups.
#[derive(Clone, Copy, PartialEq)]
pub enum Clean {
    /// `ftfy.fix_text`, `html.unescape` twice, whitespace, lower case.
    OpenAi,
    /// What a `tokenizer.json` defines: NFC, whitespace, lower case.
    Light,
    /// open_clip's variants of OpenAI's: no lower case,
    Whitespace,
    /// that with spaces for underscores,
    WhitespaceUnderscore,
    /// and that in lower case and without ASCII punctuation.
    Canonicalize,
}

impl Clean {
    pub const NAMES: [(&str, Self); 4] = [
        ("openai", Self::OpenAi),
        ("whitespace", Self::Whitespace),
        ("whitespace_underscore", Self::WhitespaceUnderscore),
        ("canonicalize", Self::Canonicalize),
    ];

    pub fn run<O: Origin>(
        self,
        text: &[u8],
        work: &mut Work,
        each: impl FnMut(&[Char<O>]),
    ) -> Result<()> {
        match self {
            Self::Light => light(text, each),
            _ => openai(self, text, work, each)?,
        }
        Ok(())
    }
}

/// NFC as `tokenizers` has it, by Unicode 9.
pub fn old_nfc<O: Origin>(text: &[u8], mut each: impl FnMut(&mut Vec<Char<O>>)) {
    let mut part = Vec::new();
    let mut finish = |part: &mut Vec<Char<O>>| {
        nfc::normalize(part, nfc::by_position);
        each(part);
        part.clear();
    };
    for (code, bytes) in codes(text) {
        let is_new = nfc::is_newer_than_9(code);
        if is_new || (part.len() > 4096 && nfc::is_stable(code)) {
            finish(&mut part);
        }
        part.push(Char { code, origin: O::at(bytes) });
        if is_new {
            finish(&mut part);
        }
    }
    finish(&mut part);
}

fn light<O: Origin>(text: &[u8], mut each: impl FnMut(&[Char<O>])) {
    let mut after_space = false;
    old_nfc::<O>(text, |part| {
        part.retain_mut(|char| {
            let was_space = std::mem::replace(&mut after_space, is_space(char.code));
            char.code = if after_space { ' '.into() } else { char.code };
            !(was_space && after_space)
        });
        case::lowercase(part, false);
        each(part);
    });
}

fn openai<O: Origin>(
    clean: Clean,
    text: &[u8],
    work: &mut Work,
    mut each: impl FnMut(&[Char<O>]),
) -> Result<()> {
    let mut spaces = Spaces::default();
    let mut finish = |mut part: Vec<Char<O>>| {
        entities::unescape(&mut part);
        entities::unescape(&mut part);
        if matches!(clean, Clean::WhitespaceUnderscore | Clean::Canonicalize) {
            part.iter_mut().filter(|char| char.is('_')).for_each(|char| char.code = ' '.into());
        }
        if clean == Clean::Canonicalize {
            part.retain(|char| !char.ascii().is_some_and(|byte| byte.is_ascii_punctuation()));
        }
        if matches!(clean, Clean::OpenAi | Clean::Canonicalize) {
            case::lowercase(&mut part, true);
        }
        spaces.collapse(&mut part);
        each(&part);
    };
    let mut pending = Vec::new();
    ftfy::fix_text(text, work, |mut segment| {
        // No entity and no word reaches across a space or a newline.
        match segment.iter().rposition(|char| char.is(' ') || char.is('\n')) {
            _ if pending.is_empty() && segment.last().is_some_and(|char| char.is('\n')) => {
                finish(segment)
            }
            Some(gap) => {
                let rest = segment.split_off(gap);
                pending.append(&mut segment);
                finish(std::mem::replace(&mut pending, rest));
            }
            None => pending.append(&mut segment),
        }
    })?;
    finish(pending);
    Ok(())
}

/// Turns each run of whitespace into one space, and drops those at the ends of the whole text.
#[derive(Default)]
struct Spaces<O> {
    started: bool,
    owed: Option<O>,
}

impl<O: Origin> Spaces<O> {
    fn collapse(&mut self, text: &mut Vec<Char<O>>) {
        let mut collapsed = Vec::with_capacity(text.len() + 1);
        for &char in text.iter() {
            if is_space(char.code) {
                self.owed = self.started.then_some(char.origin);
            } else {
                collapsed.extend(self.owed.take().map(|origin| Char { code: ' '.into(), origin }));
                collapsed.push(char);
                self.started = true;
            }
        }
        *text = collapsed;
    }
}
