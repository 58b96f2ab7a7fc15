//! OpenAI's clean-up for CLIP: `ftfy.fix_text`, `html.unescape` twice, whitespace, lower case.

mod badness;
mod case;
mod chars;
mod entities;
mod ftfy;
mod mojibake;
mod nfc;
mod plain;

pub use chars::{Char, Origin};
pub use plain::lowercase_if_plain;

use crate::error::Result;
use crate::limits::Work;
use crate::unicode::is_space;

/// Hands over the cleaned text part by part, so that a long text needs little memory.
pub fn openai<O: Origin>(
    text: &[u8],
    work: &mut Work,
    mut each: impl FnMut(&[Char<O>]),
) -> Result<()> {
    let mut spaces = Spaces::default();
    let mut finish = |mut part: Vec<Char<O>>| {
        entities::unescape(&mut part);
        entities::unescape(&mut part);
        case::lowercase(&mut part, true);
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
