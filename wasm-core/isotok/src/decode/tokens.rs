//! The decoders of `tokenizers`, each of which makes one list of tokens from another.

use super::carry::{Carries, Carry};
use super::text::repeats;
use super::{CLEAN_UPS, DecodeOptions, NamedToken, Respacing, Respacings, byte_level, utf8};
use crate::base::error::Result;
use crate::base::limits::{Limits, STEPS_PER_CALL, Work};
use crate::base::regex::{Finder, Pattern};
use crate::base::text::{as_str, begun_character};
use crate::definition::sentencepiece::SPACE;
use crate::definition::stages::{Decoder, PrependScheme};
use crate::normalize::{Output, lowercase, replace};

pub struct Chain {
    /// Each decoder, with a finder for what it replaces, if it replaces anything.
    stages: Vec<(Decoder, Option<Finder>)>,
    limits: Limits,
}

/// Tokens end to end.
#[derive(Default)]
struct TokenList {
    text: Output,
    ends: Vec<usize>,
}

impl TokenList {
    fn push(&mut self, token: &[u8]) {
        self.text.keep(token, 0..token.len());
        self.end_token();
    }

    fn end_token(&mut self) {
        self.ends.push(self.text.bytes.len());
    }

    fn iter(&self) -> impl Iterator<Item = &[u8]> {
        let starts = [0].into_iter().chain(self.ends.iter().copied());
        starts.zip(&self.ends).map(|(start, &end)| &self.text.bytes[start..end])
    }
}

/// One decoder's pass over a list of tokens.
struct StageRun<'a, 'old> {
    out: TokenList,
    carries: &'a mut Carries<'old>,
    /// No decoder follows, so a stream may hand on the start of a token and hold back the rest.
    is_last_stage: bool,
    /// Later stages give the same text if a token is cut between its characters.
    may_cut: bool,
    options: DecodeOptions,
    limits: &'a Limits,
    work: &'a mut Work,
}

impl Chain {
    pub fn new(mut stages: Vec<Decoder>, limits: Limits, work: &mut Work) -> Result<Self> {
        // A last `Fuse` does nothing, since the tokens are joined in the end anyway.
        while stages.pop_if(|stage| matches!(stage, Decoder::Fuse)).is_some() {}
        let with_finder = |stage| {
            let pattern = match &stage {
                Decoder::Replace { pattern, .. } => pattern.clone(),
                Decoder::Metaspace(metaspace) => Pattern::String(metaspace.replacement.into()),
                Decoder::Bpe { suffix } => Pattern::String(suffix.clone()),
                _ => return Ok((stage, None)),
            };
            Ok((stage, Some(Finder::new(&pattern, work)?)))
        };
        Ok(Self { stages: stages.into_iter().map(with_finder).collect::<Result<_>>()?, limits })
    }

    pub fn decode(
        &self,
        tokens: &[NamedToken],
        respacings: &Respacings,
        options: DecodeOptions,
        carries: &mut Carries,
    ) -> Result<Vec<u8>> {
        let (mut list, limits) = (self.names(tokens, respacings, carries)?, &self.limits);
        let work = &mut limits.work_for(list.text.bytes.len() + tokens.len() + carries.len());
        for (at, (stage, finder)) in self.stages.iter().enumerate() {
            work.spend(list.text.bytes.len() + STEPS_PER_CALL * list.ends.len())?;
            let (out, is_last_stage) = (TokenList::default(), at + 1 == self.stages.len());
            let options = DecodeOptions { is_raw: options.is_raw && is_last_stage, ..options };
            let may_cut = self.stages[at + 1..].iter().all(|later| reads_characters(&later.0));
            let mut run = StageRun { out, carries, is_last_stage, may_cut, options, limits, work };
            run.stage(stage, finder.as_ref(), &list)?;
            list = run.out;
        }
        Ok(list.text.bytes)
    }

    /// What the first stage gets: the tokens' names, with the spaces around added tokens put right.
    fn names(
        &self,
        tokens: &[NamedToken],
        respacings: &Respacings,
        carries: &mut Carries,
    ) -> Result<TokenList> {
        let mut list = TokenList::default();
        let mut drops_space = !respacings.is_empty() && carries.take().number != 0;
        for &NamedToken { mut name, id, .. } in tokens {
            let respacing = respacings.of(id);
            let respelled;
            if respacing != Respacing::None {
                let [before, after] = respacings.around(id);
                respelled = [before, name, after].concat();
                name = &respelled;
            }
            if std::mem::replace(&mut drops_space, respacing == Respacing::DropsNextSpace) {
                name = name.strip_prefix(SPACE).unwrap_or(name);
            }
            list.push(name.as_bytes());
            self.limits.check_text(list.text.bytes.len())?;
        }
        if !respacings.is_empty() {
            carries.keep(drops_space.into(), &[]);
        }
        Ok(list)
    }
}

/// Whether a stage takes each character on its own, wherever the tokens end.
fn reads_characters(stage: &Decoder) -> bool {
    match stage {
        Decoder::Replace { pattern: Pattern::String(text), .. } => text.chars().count() == 1,
        other => matches!(other, Decoder::Metaspace(_)),
    }
}

impl StageRun<'_, '_> {
    fn stage(&mut self, stage: &Decoder, finder: Option<&Finder>, list: &TokenList) -> Result<()> {
        let finder = || finder.expect("it was made with the stage");
        match stage {
            Decoder::Replace { content, .. } => {
                list.iter().try_for_each(|token| self.push_replaced(token, finder(), content))?;
            }
            Decoder::Metaspace(metaspace) => {
                let mut is_first = self.is_first(list) && metaspace.prepend != PrependScheme::Never;
                for token in list.iter() {
                    let space = if std::mem::take(&mut is_first) { "" } else { " " };
                    self.push_replaced(token, finder(), space)?;
                }
            }
            Decoder::WordPiece { prefix, cleanup } => {
                self.wordpiece(list, Some(prefix), *cleanup)?
            }
            Decoder::JoinWithSpaces => self.wordpiece(list, None, false)?,
            Decoder::Bpe { suffix } => self.end_of_word(list, finder(), suffix)?,
            Decoder::Ctc { pad_token, word_delimiter, cleanup, .. } => {
                self.ctc(list, pad_token, cleanup.then_some(word_delimiter))?;
            }
            Decoder::Lowercase => {
                for token in list.iter() {
                    lowercase(token, &mut self.out.text);
                    self.out.end_token();
                }
            }
            Decoder::ByteFallback => self.byte_fallback(list)?,
            &Decoder::Strip { content, start, stop } => {
                let content = String::from(content).into_bytes();
                for token in list.iter() {
                    let rest =
                        &token[repeats(token.chunks(content.len()), &content, start as usize)..];
                    let last = repeats(rest.rchunks(content.len()), &content, stop as usize);
                    self.out.push(&rest[..rest.len() - last]);
                }
            }
            Decoder::Fuse => self.fuse(list, false)?,
            Decoder::ByteLevel => self.fuse(list, true)?,
            Decoder::SentencePiece(_) => unreachable!("it is never part of a chain"),
        }
        Ok(())
    }

    /// Whether the list starts the text, and so no earlier call of a stream had a token.
    fn is_first(&mut self, list: &TokenList) -> bool {
        let has_begun = self.carries.take().number != 0 || self.carries.is_midway;
        self.carries.keep((has_begun || !list.ends.is_empty()).into(), &[]);
        !has_begun
    }

    fn push_replaced(&mut self, token: &[u8], finder: &Finder, content: &str) -> Result<()> {
        match replace(token, finder, content, &mut self.out.text, self.limits, self.work)? {
            true => self.out.end_token(),
            false => self.out.push(token),
        }
        Ok(())
    }

    /// A space goes between tokens, unless the later one has the prefix.
    fn wordpiece(&mut self, list: &TokenList, prefix: Option<&str>, cleans_up: bool) -> Result<()> {
        let (mut is_first, mut spaced) = (self.is_first(list), Vec::new());
        for token in list.iter() {
            spaced.clear();
            match prefix.and_then(|prefix| token.strip_prefix(prefix.as_bytes())) {
                _ if std::mem::take(&mut is_first) => spaced.extend(token),
                Some(rest) => spaced.extend(rest),
                None => spaced.extend(b" ".iter().chain(token)),
            }
            // Each rule of the clean-up starts with a space and one of these bytes.
            let may_change = |two: &[u8]| two[0] == b' ' && b".?!,'nd".contains(&two[1]);
            match cleans_up && spaced.windows(2).any(may_change) {
                true => self.out.push(cleaned_up(as_str(&spaced).into(), self.work)?.as_bytes()),
                false => self.out.push(&spaced),
            }
        }
        Ok(())
    }

    /// Turns a suffix such as `</w>` into a space, but into nothing in the text's last token. A
    /// stream therefore holds back its latest token, or at least the suffix.
    fn end_of_word(&mut self, list: &TokenList, finder: &Finder, suffix: &str) -> Result<()> {
        let Carry { number: is_held, bytes: held } = self.carries.take();
        let mut tokens = (is_held != 0).then_some(&held[..]).into_iter().chain(list.iter());
        let mut last = tokens.next();
        for token in tokens {
            self.push_replaced(last.replace(token).unwrap_or_default(), finder, " ")?;
        }
        match last {
            Some(last) if self.carries.is_end => {
                self.push_replaced(last, finder, if self.carries.is_midway { " " } else { "" })?;
            }
            Some(last) if self.is_last_stage => {
                let (settled, rest) =
                    last.split_at(as_str(last).find(suffix).unwrap_or(last.len()));
                self.out.push(settled);
                self.carries.keep(1, rest);
            }
            _ => self.carries.keep(last.is_some().into(), last.unwrap_or_default()),
        }
        Ok(())
    }

    /// Drops repeated tokens and padding. With `word_delimiter`, it also does CTC's `cleanup`.
    fn ctc(&mut self, list: &TokenList, pad: &str, word_delimiter: Option<&String>) -> Result<()> {
        let Carry { number: has_begun, bytes: held } = self.carries.take();
        let mut last = (has_begun != 0).then_some(&held[..]);
        for token in list.iter().filter(|&token| last.replace(token) != Some(token)) {
            let mut text = replaced(as_str(token), pad, "");
            if let Some(delimiter) = word_delimiter {
                text = replaced(&cleaned_up(text, self.work)?, delimiter, " ");
            }
            if !text.is_empty() {
                self.out.push(text.as_bytes());
            }
        }
        self.carries.keep(last.is_some().into(), last.unwrap_or_default());
        Ok(())
    }

    /// Reads each run of tokens such as `<0xE2>` as UTF-8. As in SentencePiece, only the bytes
    /// that are part of no character are replaced. `tokenizers` replaces the whole run.
    fn byte_fallback(&mut self, list: &TokenList) -> Result<()> {
        let mut run = self.carries.take().bytes;
        for token in list.iter() {
            match byte_of(token) {
                Some(byte) if self.options.is_raw => self.out.push(&[byte]),
                Some(byte) => run.push(byte),
                None => {
                    if !run.is_empty() {
                        self.push_utf8(&std::mem::take(&mut run))?;
                    }
                    self.out.push(token);
                }
            }
        }
        let mut settled = run.len();
        if !self.carries.is_end {
            settled -= begun_character(&run);
            // Later stages may need the run's last token whole, and more byte tokens can extend it.
            let last = run[..settled].utf8_chunks().last().filter(|_| !self.may_cut);
            settled -= last.filter(|it| it.invalid().is_empty()).map_or(0, |it| it.valid().len());
        }
        self.carries.keep(0, &run[settled..]);
        self.push_utf8(&run[..settled])
    }

    fn push_utf8(&mut self, run: &[u8]) -> Result<()> {
        for chunk in run.utf8_chunks() {
            let text = chunk.valid();
            // `Metaspace` drops the first token's spaces, so streams and whole lists cut alike.
            if self.may_cut && !self.is_last_stage {
                text.split_inclusive(|_| true).for_each(|char| self.out.push(char.as_bytes()));
            } else if !text.is_empty() {
                self.out.push(text.as_bytes());
            }
            for _ in chunk.invalid() {
                let at = self.out.text.bytes.len();
                self.out.push(utf8::for_bad_byte(self.options.replacement, at)?.as_bytes());
            }
        }
        Ok(())
    }

    /// Makes one token of all. Later stages need it whole, so a stream holds it back for them.
    fn fuse(&mut self, list: &TokenList, is_byte_level: bool) -> Result<()> {
        let text = &mut self.out.text.bytes;
        self.carries.resume(text);
        match is_byte_level {
            true => list.iter().for_each(|token| byte_level::spell(as_str(token), text)),
            false => text.extend(&list.text.bytes),
        }
        let held = if self.is_last_stage { begun_character(text) } else { text.len() };
        self.carries.hold(0, text, held);
        if !self.options.is_raw {
            utf8::to_text(text, self.options.replacement)?;
        }
        if self.is_last_stage || self.carries.is_end {
            self.out.end_token();
        }
        Ok(())
    }
}

/// `str::replace` first reads all of the pattern, which a file can make far longer than any token.
fn replaced(token: &str, pattern: &str, content: &str) -> String {
    if pattern.len() > token.len() { token.into() } else { token.replace(pattern, content) }
}

fn byte_of(token: &[u8]) -> Option<u8> {
    let digits = token.strip_prefix(b"<0x")?.strip_suffix(b">").filter(|it| it.len() == 2)?;
    u8::from_str_radix(as_str(digits), 16).ok()
}

/// WordPiece's `cleanup`, which is `clean_up_tokenization_spaces` with one more rule.
fn cleaned_up(token: String, work: &mut Work) -> Result<String> {
    if !token.contains(' ') {
        return Ok(token);
    }
    work.spend(CLEAN_UPS.len() * (STEPS_PER_CALL + token.len()))?;
    Ok(CLEAN_UPS.iter().fold(token, |token, &spaced| {
        let token = token.replace(spaced, spaced.trim_ascii());
        if spaced == " 'm" { token.replace(" do not", " don't") } else { token }
    }))
}
