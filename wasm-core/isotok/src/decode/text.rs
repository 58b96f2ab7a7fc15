//! Decoders that edit the joined text. In a stream each holds back only the end that later text
//! could change: for CLIP's `</w>`, a trailing "</".

use super::carry::Carries;
use crate::base::error::Result;
use crate::base::limits::{Limits, Work};
use crate::base::regex::Pattern;
use crate::definition::stages::Decoder;

/// `replace` compares at every place, which is linear only for short patterns.
const LONGEST_PATTERN: usize = 16;

pub enum Edit {
    Replace { pattern: String, content: String },
    Strip { content: String, start: usize, stop: usize },
}

impl Edit {
    /// Takes off the decoders after the last one that joins the tokens, if each can be an edit.
    pub fn take_last(stages: &mut Vec<Decoder>) -> Vec<Self> {
        let makes_one_text = |stage: &Decoder| {
            matches!(stage, Decoder::Fuse | Decoder::ByteLevel | Decoder::SentencePiece(_))
        };
        let Some(last) = stages.iter().rposition(makes_one_text) else { return Vec::new() };
        let edits: Option<Vec<_>> = stages[last + 1..].iter().map(Self::new).collect();
        edits.inspect(|_| stages.truncate(last + 1)).unwrap_or_default()
    }

    fn new(stage: &Decoder) -> Option<Self> {
        match stage {
            Decoder::Replace { pattern: Pattern::String(pattern), content }
                if (1..=LONGEST_PATTERN).contains(&pattern.len())
                    && content.len() <= LONGEST_PATTERN =>
            {
                Some(Self::Replace { pattern: pattern.clone(), content: content.clone() })
            }
            &Decoder::Strip { content, start, stop } => {
                let (start, stop) = (start as usize, stop as usize);
                Some(Self::Strip { content: content.into(), start, stop })
            }
            _ => None,
        }
    }

    pub fn run(
        &self,
        text: &mut Vec<u8>,
        carries: &mut Carries,
        limits: &Limits,
        work: &mut Work,
    ) -> Result<()> {
        work.spend(text.len())?;
        match self {
            Self::Replace { pattern, content } => {
                replace(text, pattern.as_bytes(), content.as_bytes(), carries, limits)?;
            }
            Self::Strip { .. } if carries.is_midway => {}
            &Self::Strip { ref content, start, stop } => {
                // The carry counts the characters stripped in front, or is `start` after any text.
                let (content, stripped) = (content.as_bytes(), carries.resume(text) as usize);
                let leading =
                    repeats(text.chunks(content.len()), content, start - stripped.min(start));
                text.drain(..leading);
                let stripped =
                    if text.is_empty() { stripped + leading / content.len() } else { start };
                let trailing = repeats(text.rchunks(content.len()), content, stop);
                carries.keep(stripped as u32, &text[text.len() - trailing..]);
                text.truncate(text.len() - trailing);
            }
        }
        Ok(())
    }
}

/// The total length of the leading `chunks` that equal `content`, counting `most` of them at most.
pub fn repeats<'a>(chunks: impl Iterator<Item = &'a [u8]>, content: &[u8], most: usize) -> usize {
    content.len() * chunks.take(most).take_while(|&chunk| chunk == content).count()
}

/// Replaces each `pattern` in `text`, and holds back an end of the text that may begin one.
pub fn replace(
    text: &mut Vec<u8>,
    pattern: &[u8],
    content: &[u8],
    carries: &mut Carries,
    limits: &Limits,
) -> Result<()> {
    carries.resume(text);
    let (mut out, mut done, mut at) = (Vec::with_capacity(text.len()), 0, 0);
    let mut begun = 0;
    while let Some(skipped) = text[at..].iter().position(|&byte| byte == pattern[0]) {
        at += skipped;
        let same = text[at..].iter().zip(pattern).take_while(|(a, b)| a == b).count();
        if same == pattern.len() {
            limits.check_text(out.len() + content.len())?;
            out.extend(text[done..at].iter().chain(content));
            (done, at) = (at + same, at + same);
        } else if at + same == text.len() {
            begun = same;
            break;
        } else {
            at += 1;
        }
    }
    if done > 0 {
        out.extend(&text[done..]);
        *text = out;
    }
    carries.hold(0, text, begun);
    Ok(())
}
