//! Text to text: what is done to a text before it is split.

mod albert;
mod ascii;
mod bert;
mod case;
mod chars;
mod clip;
mod forms;
mod llama_cpp;
mod output;
mod precompiled;
pub mod sentencepiece;
mod simple;

pub use forms::is_stable;
pub use output::Output;
pub use simple::{lowercase, replace};

use crate::base::error::Result;
use crate::base::limits::{Limits, STEPS_PER_CALL, Work};
use crate::base::old_unicode::CharFlag;
use crate::base::regex::Finder;
use crate::base::spans::{Span, span, trace};
use crate::base::text::{Text, first_code};
use crate::base::trie::Trie;
use crate::definition::edition::Edition;
use crate::definition::stages::{Form, Normalizer};
use precompiled::Precompiled;
use sentencepiece::SentencePieceNormalizer;
use simple::remove;

/// A list of normalizers that is ready to run.
#[derive(Default)]
pub struct Normalizers {
    passes: Vec<Pass>,
    /// Runs in place of the passes if the text is not traced.
    shortcut: Option<Box<bert::BertShortcut>>,
    /// CLIP's pattern drops whitespace, so on text that needs no repair its whole clean-up comes
    /// down to lower-casing. The planner turns this on where that holds.
    pub may_only_lowercase: bool,
    edition: Edition,
    limits: Limits,
    /// The text so far. A pass writes to `next`, and then the two are swapped.
    current: Output,
    next: Output,
}

/// One pass over the text. A normalizer is one pass, except for BERT's, which is up to four.
enum Pass {
    Precompiled(Precompiled),
    Replace(Finder, String),
    SentencePiece(Box<SentencePieceNormalizer>),
    RemoveNonspacingMarks,
    /// A normalizer that needs no preparing. Of BERT's, this is only the clean-up.
    Plain(Normalizer),
}

impl Normalizers {
    pub fn new(
        stages: Vec<Normalizer>,
        edition: Edition,
        limits: Limits,
        work: &mut Work,
    ) -> Result<Self> {
        let mut passes = Vec::new();
        for stage in stages {
            passes.push(match stage {
                Normalizer::Precompiled(map) => Pass::Precompiled(Precompiled::new(map)),
                Normalizer::Replace { pattern, content } => {
                    Pass::Replace(Finder::new(&pattern, work)?, content)
                }
                Normalizer::SentencePiece(rules) => Pass::SentencePiece(
                    SentencePieceNormalizer::new(&rules, Trie::new(Vec::new()), limits).into(),
                ),
                plain => Pass::Plain(plain),
            });
            if let Some(&Pass::Plain(Normalizer::Bert(bert))) = passes.last() {
                if bert.strips_accents() {
                    let decompose = Pass::Plain(Normalizer::Form(Form::Nfd));
                    passes.extend([decompose, Pass::RemoveNonspacingMarks]);
                }
                passes.extend(bert.lowercase.then_some(Pass::Plain(Normalizer::Lowercase)));
            }
        }
        Ok(Self { passes, edition, limits, ..Self::default() })
    }

    /// Like `new`, but BERT's normalizer gets its shortcut if it is the only stage.
    pub fn tuned(
        stages: Vec<Normalizer>,
        edition: Edition,
        limits: Limits,
        work: &mut Work,
    ) -> Result<Self> {
        let shortcut = match stages[..] {
            [Normalizer::Bert(bert)] => {
                let passes = Self::new(vec![Normalizer::Bert(bert)], edition, limits, work)?;
                Some(Box::new(bert::BertShortcut::new(bert, passes)))
            }
            _ => None,
        };
        Ok(Self { shortcut, ..Self::new(stages, edition, limits, work)? })
    }

    /// The normalized text and its origins, which are empty if not `traced` or if nothing changed.
    #[inline]
    pub fn run<'a>(
        &'a mut self,
        text: Text<'a>,
        traced: bool,
        work: &mut Work,
    ) -> Result<(Text<'a>, &'a [Span])> {
        if self.passes.is_empty() || !self.rewrite(text.bytes(), traced, work)? {
            return Ok((text, &[]));
        }
        Ok((Text::padding(&mut self.current.bytes), &self.current.origins))
    }

    /// Like `run`, for a text that is split next. It may keep whitespace that CLIP's pattern drops.
    #[inline]
    pub fn run_for_splitting<'a>(
        &'a mut self,
        text: Text<'a>,
        traced: bool,
        work: &mut Work,
    ) -> Result<(Text<'a>, &'a [Span])> {
        if self.may_only_lowercase {
            let lowered = &mut self.current.bytes;
            lowered.clear();
            if clip::lowercase_if_plain(text, lowered)
                || !traced && clip::lowercase_if_unbroken(text.bytes(), lowered)
            {
                return Ok((Text::padding(&mut self.current.bytes), &[]));
            }
        }
        self.run(text, traced, work)
    }

    /// Appends what `run_for_splitting` gives, if `text` is a plain ASCII caption for CLIP, and
    /// else returns false. `text` need not have been checked for UTF-8.
    #[inline]
    pub fn append_if_plain(&self, text: Text, out: &mut Vec<u8>) -> bool {
        self.may_only_lowercase && clip::lowercase_if_plain(text, out)
    }

    /// Leaves the result in `current`, or returns false if no stage changed the text.
    #[inline(never)]
    fn rewrite(&mut self, text: &[u8], traced: bool, work: &mut Work) -> Result<bool> {
        let Self { passes, shortcut, edition, limits, current, next, .. } = self;
        if let Some(shortcut) = shortcut.as_mut().filter(|_| !traced) {
            current.restart(false);
            if shortcut.run(text, &mut current.bytes) {
                return limits.check_text(current.bytes.len()).map(|()| true);
            }
        }
        let mut has_changed = false;
        for pass in passes {
            let input = if has_changed { &current.bytes } else { text };
            work.spend(input.len() + STEPS_PER_CALL)?;
            next.restart(traced);
            if !pass.run(input, next, *edition, limits, work)? {
                continue;
            }
            if next.bytes.len() > input.len() {
                limits.check_text(next.bytes.len())?;
                work.spend(STEPS_PER_CALL * (next.bytes.len() - input.len()))?;
            }
            if std::mem::replace(&mut has_changed, true) {
                next.origins.iter_mut().for_each(|span| *span = trace(&current.origins, *span));
            }
            std::mem::swap(current, next);
        }
        Ok(has_changed)
    }
}

impl Pass {
    /// May return false, and write nothing, if the text stays as it is.
    fn run(
        &self,
        text: &[u8],
        out: &mut Output,
        edition: Edition,
        limits: &Limits,
        work: &mut Work,
    ) -> Result<bool> {
        use Normalizer::*;
        let plain = match self {
            Self::Precompiled(map) => return map.normalize(text, out, limits, work),
            Self::Replace(finder, with) if text.is_empty() && edition == Edition::One => {
                out.push_str(with.as_bytes(), [0, 0]);
                return finder.matches_empty_text(work);
            }
            Self::Replace(finder, with) => return replace(text, finder, with, out, limits, work),
            Self::SentencePiece(rules) => {
                return rules.run(text, out.is_traced, out, work).map(|()| true);
            }
            Self::RemoveNonspacingMarks => return Ok(remove(text, CharFlag::NonspacingMark, out)),
            Self::Plain(plain) => plain,
        };
        match *plain {
            Form(form) => return Ok(forms::normalize(form, edition, text, out)),
            Strip { left, right } => return Ok(simple::strip(text, left, right, out)),
            StripAccents => return Ok(remove(text, CharFlag::Mark, out)),
            Nmt => return Ok(simple::nmt(text, out)),
            Bert(bert) => return Ok(simple::bert_clean_up(text, bert, out)),
            Prepend(_) if text.is_empty() => return Ok(false),
            Prepend(ref prefix) => {
                work.spend(prefix.len())?;
                out.push_str(prefix.as_bytes(), span(0..first_code(text).1));
                out.keep(text, 0..text.len());
            }
            Lowercase => simple::lowercase(text, out),
            Uppercase => simple::uppercase(text, out),
            ByteLevel => simple::byte_level(text, out),
            Insert(char) => {
                out.push(char, [0, 0]);
                out.keep(text, 0..text.len());
            }
            Clip(mode) if out.is_traced => clip::clean_up::<Span>(mode, text, out, work)?,
            Clip(mode) => clip::clean_up::<()>(mode, text, out, work)?,
            Albert(flags) if out.is_traced => albert::albert::<Span>(text, flags, out),
            Albert(flags) => albert::albert::<()>(text, flags, out),
            LlamaCppBert => llama_cpp::bert(text, out, work)?,
            Precompiled(_) | Replace { .. } | SentencePiece(_) => {
                unreachable!("they have passes of their own")
            }
        }
        Ok(true)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::definition::stages::{Albert, Bert, ClipCleanUp};

    pub fn ready(stages: Vec<Normalizer>) -> Normalizers {
        let limits = Limits::default();
        Normalizers::new(stages, Edition::Zero, limits, &mut limits.work_for_loading()).unwrap()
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
        let stages = vec![Normalizer::NFC, Normalizer::replace("É ", "XY"), Normalizer::Lowercase];
        let (text, origins) = normalized(&mut ready(stages), "aE\u{301} b");
        assert_eq!((text.as_str(), &origins[..]), ("axyb", &[[0, 1], [4, 5], [4, 5], [5, 6]][..]));
    }

    #[test]
    fn each_stage_does_its_own_job() {
        let albert = Albert { remove_space: true, keep_accents: false, lower_case: true };
        let bert = Bert {
            clean_text: true,
            handle_chinese_chars: true,
            strip_accents: None,
            lowercase: true,
        };
        for (stage, text, expected) in [
            (Normalizer::Lowercase, "ΟΔΟΣ İ", "οδοσ i\u{307}"),
            (Normalizer::Form(Form::Nfkd), "ﬁé", "fie\u{301}"),
            (Normalizer::StripAccents, "e\u{301}é", "eé"),
            (Normalizer::Strip { left: true, right: false }, "\n a ", "a "),
            (Normalizer::Nmt, "a\u{1}\tb", "a b"),
            (Normalizer::Bert(bert), "É\0日\tB", "e 日  b"),
            (Normalizer::Prepend("▁".into()), "", ""),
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
