//! Text to text: what is done to a text before it is split.

mod albert;
mod ascii;
mod case;
mod chars;
pub mod clip;
mod forms;
mod output;
pub mod sentencepiece;
mod simple;

pub use forms::is_stable;
pub use output::Output;
pub use simple::replace;

use crate::base::error::Result;
use crate::base::limits::{Limits, Work};
use crate::base::regex::Finder;
use crate::base::spans::{Span, trace};
use crate::base::text::Text;
use crate::definition::stages::Normalizer;

/// A list of normalizers that is ready to run.
pub struct Normalizers {
    /// Each with its pattern, if it has one.
    stages: Vec<(Normalizer, Option<Finder>)>,
    limits: Limits,
    current: Output,
    next: Output,
}

impl Normalizers {
    pub fn new(stages: Vec<Normalizer>, limits: Limits, work: &mut Work) -> Result<Self> {
        let with_finder = |stage| match &stage {
            Normalizer::Replace { pattern, .. } => {
                Finder::new(pattern, work).map(|finder| (stage, Some(finder)))
            }
            _ => Ok((stage, None)),
        };
        let stages = stages.into_iter().map(with_finder).collect::<Result<_>>()?;
        Ok(Self { stages, limits, current: Output::default(), next: Output::default() })
    }

    /// The normalized text. With `traced`, also where its bytes came from, unless none moved.
    #[inline]
    pub fn run<'a>(
        &'a mut self,
        text: Text<'a>,
        traced: bool,
        work: &mut Work,
    ) -> Result<(Text<'a>, &'a [Span])> {
        if self.stages.is_empty() || !self.rewrite(text.bytes(), traced, work)? {
            return Ok((text, &[]));
        }
        Ok((Text::padding(&mut self.current.bytes), &self.current.origins))
    }

    /// Leaves the result in `current`, or returns false if no stage changed the text.
    #[inline(never)]
    fn rewrite(&mut self, text: &[u8], traced: bool, work: &mut Work) -> Result<bool> {
        let Self { stages, limits, current, next } = self;
        let mut has_changed = false;
        for (stage, finder) in stages {
            let input = if has_changed { &current.bytes } else { text };
            work.spend(if has_changed { input.len() } else { 0 })?;
            next.restart(traced);
            if !run_stage(stage, finder.as_ref(), input, next, limits, work)? {
                continue;
            }
            if std::mem::replace(&mut has_changed, true) {
                next.origins.iter_mut().for_each(|span| *span = trace(&current.origins, *span));
            }
            std::mem::swap(current, next);
        }
        Ok(has_changed)
    }
}

/// Runs a function that hands over parts of characters, with origins only if they are wanted.
macro_rules! in_parts {
    ($out:ident, $function:path, $($argument:expr),+) => {
        match $out.is_traced {
            true => $function($($argument),+, |part| $out.extend_traced(part)),
            false => $function($($argument),+, |part| $out.extend(part)),
        }
    };
}

/// May return false, and write nothing, if the text stays as it is.
fn run_stage(
    stage: &Normalizer,
    finder: Option<&Finder>,
    text: &[u8],
    out: &mut Output,
    limits: &Limits,
    work: &mut Work,
) -> Result<bool> {
    match stage {
        // Everything below U+0300 is in normal form.
        Normalizer::Nfc if text.iter().all(|&byte| byte < 0xcc) => return Ok(false),
        Normalizer::Nfc => in_parts!(out, forms::nfc_of_unicode_9, text),
        Normalizer::Lowercase => simple::lowercase(text, out),
        Normalizer::Replace { content, .. } => {
            let finder = finder.expect("it was made from the pattern");
            return replace(text, finder, content, out, limits, work);
        }
        Normalizer::ByteLevel => simple::byte_level(text, out),
        &Normalizer::Insert(char) => {
            out.push(char, [0, 0]);
            out.keep(text, 0..text.len());
        }
        &Normalizer::Clip(mode) => in_parts!(out, clip::clean_up, mode, text, work)?,
        &Normalizer::Albert(rules) => in_parts!(out, albert::albert, text, rules),
    }
    Ok(true)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::definition::stages::{Albert, ClipCleanUp};

    pub fn ready(stages: Vec<Normalizer>) -> Normalizers {
        let limits = Limits::default();
        Normalizers::new(stages, limits, &mut limits.work_for_loading()).unwrap()
    }

    /// The text, and the origin of each character.
    pub fn normalized(stages: &mut Normalizers, text: &str) -> (String, Vec<Span>) {
        let work = &mut Limits::default().work_for(text.len());
        let untraced = stages.run(text.into(), false, work).unwrap().0.bytes().to_vec();
        let (text, origins) = stages.run(text.into(), true, work).unwrap();
        assert_eq!(text.bytes(), untraced);
        let text = String::from_utf8(untraced).unwrap();
        let origins = text.char_indices().filter_map(|(at, _)| origins.get(at).copied()).collect();
        (text, origins)
    }

    #[test]
    fn origins_lead_through_every_stage() {
        let stages = vec![Normalizer::Nfc, Normalizer::replace("É ", "XY"), Normalizer::Lowercase];
        let (text, origins) = normalized(&mut ready(stages), "aE\u{301} b");
        assert_eq!((text.as_str(), &origins[..]), ("axyb", &[[0, 1], [4, 5], [4, 5], [5, 6]][..]));
    }

    #[test]
    fn each_stage_does_its_own_job() {
        let albert = Albert { remove_space: true, keep_accents: false, lower_case: true };
        for (stage, text, expected) in [
            (Normalizer::Lowercase, "ΟΔΟΣ İ", "οδοσ i\u{307}"),
            (Normalizer::ByteLevel, " é", "ĠÃ©"),
            (Normalizer::Insert('▁'), "a", "▁a"),
            (Normalizer::Clip(ClipCleanUp::OpenAi), " CafÃ©  &amp; Bar", "café & bar"),
            (Normalizer::Clip(ClipCleanUp::Canonicalize), "A_b-c", "a bc"),
            (Normalizer::Albert(albert), " ``Él''  va", "\"el\" va"),
        ] {
            assert_eq!(normalized(&mut ready(vec![stage]), text).0, expected);
        }
    }
}
