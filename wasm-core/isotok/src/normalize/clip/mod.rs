//! CLIP's clean-up: `ftfy.fix_text`, `html.unescape` twice, whitespace, lower case.

mod badness;
mod entities;
mod ftfy;
mod mojibake;
mod plain;

pub use plain::{lowercase_if_plain, lowercase_if_unbroken};

use super::chars::{Char, Origin, SpaceCollapser};
use super::{Output, case};
use crate::base::error::Result;
use crate::base::limits::Work;
use crate::definition::stages::ClipCleanUp;

/// Goes stretch by stretch, so that a long text needs little memory.
#[inline(never)]
pub fn clean_up<O: Origin>(
    clean: ClipCleanUp,
    text: &[u8],
    out: &mut Output,
    work: &mut Work,
) -> Result<()> {
    let mut spaces = SpaceCollapser::default();
    let mut finish = |mut stretch: Vec<Char<O>>| {
        entities::unescape(&mut stretch);
        entities::unescape(&mut stretch);
        if matches!(clean, ClipCleanUp::WhitespaceUnderscore | ClipCleanUp::Canonicalize) {
            stretch.iter_mut().filter(|char| char.is('_')).for_each(|char| char.code = ' '.into());
        }
        if clean == ClipCleanUp::Canonicalize {
            stretch.retain(|char| !char.ascii().is_some_and(|byte| byte.is_ascii_punctuation()));
        }
        if matches!(clean, ClipCleanUp::OpenAi | ClipCleanUp::Canonicalize) {
            case::lowercase(&mut stretch);
        }
        spaces.collapse(&mut stretch);
        out.extend(&stretch);
    };
    let mut pending = Vec::new();
    ftfy::fix_text(text, work, |mut segment| {
        // No entity or word reaches across a space or a newline, so a stretch may end at one.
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
