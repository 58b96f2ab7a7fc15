//! Finds added tokens in a text, by the rules of Hugging Face's `tokenizers`.

use std::ops::Range;

use super::chat::Guard;
use crate::base::error::Result;
use crate::base::limits::{STEPS_PER_CALL, Work};
use crate::base::newer_unicode;
use crate::base::text::{Text, code_before, first_code};
use crate::base::trie::Trie;
use crate::base::unicode::{is_space, properties};
use crate::definition::Definition;
use crate::definition::added::{AddedSearch, AddedToken};
use crate::definition::edition::Edition;
use crate::loops::Encoder;
use crate::model::Sink;
use crate::normalize::Normalizers;

/// `unbeaten_at` follows a chain of ever longer tokens that overlap only so far, to bound the stack.
const MOST_OVERLAPS: usize = 64;

/// Two matchers: for the text as it is given, and for the normalized text.
pub fn matchers(
    definition: &Definition,
    normalizers: &mut Normalizers,
    work: &mut Work,
) -> Result<[Matcher; 2]> {
    let (search, mut raw, mut normalized) = (definition.added_search, Vec::new(), Vec::new());
    for mut token in definition.added.iter().cloned() {
        match search {
            AddedSearch::LikeLlamaCpp | AddedSearch::BeforeNormalizers => raw.push(token),
            AddedSearch::ByToken if !token.normalized => raw.push(token),
            AddedSearch::AfterNormalizers => normalized.push(token),
            AddedSearch::SpecialTwice if token.special => {
                raw.push(token.clone());
                normalized.push(token);
            }
            AddedSearch::ByToken | AddedSearch::SpecialTwice => {
                let (content, _) = normalizers.run(token.content.as_str().into(), false, work)?;
                token.content = String::from_utf8_lossy(content.bytes()).into_owned();
                normalized.push(token);
            }
        }
    }
    Ok([Matcher::new(raw, search, work)?, Matcher::new(normalized, search, work)?])
}

/// Which of the added tokens count in one call.
#[derive(Clone, Copy)]
pub struct Search<'a> {
    pub parse_special: bool,
    /// In a chat, it judges each token by who wrote it.
    pub guard: Option<Guard<'a>>,
}

pub struct Matcher {
    tokens: Vec<AddedToken>,
    trie: Trie,
    all_special: bool,
    is_like_llama_cpp: bool,
    /// `tokenize` shows a token as the text that it took, such as " <mask>" with its space.
    pub shows_match: bool,
    /// The most bytes in a token.
    pub longest: usize,
}

impl Matcher {
    fn new(tokens: Vec<AddedToken>, search: AddedSearch, work: &mut Work) -> Result<Self> {
        let keys = tokens.iter().map(|token| token.content.as_bytes()).zip(0..);
        let trie = Trie::metered(keys.collect(), work)?;
        let longest = tokens.iter().map(|token| token.content.len()).max().unwrap_or(0);
        let all_special = tokens.iter().all(|token| token.special);
        let may_differ = |token: &AddedToken| token.lstrip || token.rstrip || token.normalized;
        let shows_match = search == AddedSearch::ByToken && tokens.iter().any(may_differ);
        let is_like_llama_cpp = search == AddedSearch::LikeLlamaCpp;
        Ok(Self { is_like_llama_cpp, longest, all_special, shows_match, tokens, trie })
    }

    #[inline(always)]
    pub fn may_match(&self, parse_special: bool) -> bool {
        !self.trie.is_empty() && (parse_special || !self.all_special)
    }

    /// Whether dividing a text at a space could change where an ordinary token is found. It could
    /// if the token holds a space, swallows one, or looks at its neighbours.
    pub fn may_cross_spaces(&self) -> bool {
        let is_space = |char: char| char == '▁' || is_space(char);
        self.tokens.iter().filter(|token| !token.special).any(|token| {
            let has_rules = token.lstrip || token.rstrip || token.single_word;
            has_rules || token.content.chars().skip(1).any(is_space)
        })
    }

    /// The longest token that starts `text`, with its length.
    #[inline]
    pub fn longest_at(&self, text: &[u8], work: &mut Work) -> Result<Option<(usize, &AddedToken)>> {
        let mut longest = None;
        work.spend(self.trie.prefixes(text, |len, index| longest = Some((len, index))))?;
        Ok(longest.map(|(len, index)| (len, &self.tokens[index as usize])))
    }

    /// Gives `encoder` the tokens in `text`, and has `push` take each stretch between them.
    #[inline(always)]
    pub fn split(
        &self,
        text: Text,
        search: Search,
        encoder: &mut Encoder,
        sink: &mut Sink,
        mut push: impl FnMut(Text, &mut Encoder, &mut Sink) -> Result<()>,
    ) -> Result<()> {
        let (may_match, mut searched, mut done) = (self.may_match(search.parse_special), 0, 0);
        loop {
            let found = match may_match {
                true => self.next(text.bytes(), &mut searched, done, search, sink)?,
                false => None,
            };
            let end = found.as_ref().map_or(text.len(), |found| found.0.start);
            if done < end {
                sink.at(done, |sink| push(text.slice(done..end), encoder, sink))?;
            }
            let Some((bytes, token)) = found else { return Ok(()) };
            done = bytes.end;
            let surface = self.shows_match.then(|| &text.bytes()[bytes.clone()]);
            encoder.push_token(token, bytes, surface, sink)?;
        }
    }

    /// The next token that counts from `searched` on, with the whitespace that it swallows. It
    /// swallows none before `done`, where the last token ended.
    fn next(
        &self,
        text: &[u8],
        searched: &mut usize,
        done: usize,
        Search { parse_special, guard }: Search,
        Sink { allowed, work, edition, .. }: &mut Sink,
    ) -> Result<Option<(Range<usize>, &AddedToken)>> {
        let counts =
            |token: &AddedToken| !token.special || parse_special && allowed.contains(token.id);
        while let Some((found, token)) = self.find(text, *searched, &counts, work)? {
            if let Some(guard) = guard
                && !guard.allows(token.id, found.clone(), work)?
            {
                *searched = found.start + 1;
                continue;
            }
            *searched = found.end;
            if counts(token) && !(token.single_word && in_word(text, &found, *edition)) {
                let taken = with_whitespace(text, found, token, done, self.is_like_llama_cpp);
                work.spend(taken.len() + STEPS_PER_CALL)?;
                if *edition == Edition::One {
                    *searched = taken.end;
                }
                return Ok(Some((taken, token)));
            } else if counts(token) && *edition == Edition::One {
                *searched = found.start + 1;
            }
        }
        Ok(None)
    }

    /// The leftmost token from `at` on, and the longest of those.
    fn find(
        &self,
        text: &[u8],
        mut at: usize,
        counts: &dyn Fn(&AddedToken) -> bool,
        work: &mut Work,
    ) -> Result<Option<(Range<usize>, &AddedToken)>> {
        while let Some(skipped) = self.trie.next_start(&text[at..]) {
            at += skipped;
            let found = match self.is_like_llama_cpp {
                true => self.unbeaten_at(&text[at..], 0, MOST_OVERLAPS, counts, work)?,
                false => self.longest_at(&text[at..], work)?,
            };
            if let Some((len, token)) = found {
                return Ok(Some((at..at + len, token)));
            }
            at += 1;
        }
        Ok(None)
    }

    /// The longest token of more than `least` bytes that `counts` and starts `text`, and inside
    /// which no longer one starts that is unbeaten itself. llama.cpp would take that one out first.
    fn unbeaten_at(
        &self,
        text: &[u8],
        least: usize,
        depth: usize,
        counts: &dyn Fn(&AddedToken) -> bool,
        work: &mut Work,
    ) -> Result<Option<(usize, &AddedToken)>> {
        let mut found = Vec::new();
        work.spend(self.trie.prefixes(text, |len, index| {
            found.extend(
                Some((len, &self.tokens[index as usize])).filter(|it| len > least && counts(it.1)),
            );
        }))?;
        'candidates: while let Some((len, token)) = found.pop() {
            for at in (1..len).filter(|_| depth > 0 && len < self.longest) {
                work.spend(1)?;
                if self.unbeaten_at(&text[at..], len, depth - 1, counts, work)?.is_some() {
                    continue 'candidates;
                }
            }
            return Ok(Some((len, token)));
        }
        Ok(None)
    }
}

fn code_after(text: &[u8], at: usize) -> Option<(u32, usize)> {
    (at < text.len()).then(|| first_code(&text[at..]))
}

fn in_word(text: &[u8], found: &Range<usize>, edition: Edition) -> bool {
    let neighbours = [code_before(text, found.start), code_after(text, found.end)];
    neighbours.into_iter().flatten().any(|(code, _)| match edition {
        Edition::Zero => properties(code).is_word(),
        Edition::One => newer_unicode::is_word(code),
    })
}

fn with_whitespace(
    text: &[u8],
    found: Range<usize>,
    token: &AddedToken,
    done: usize,
    only_ascii: bool,
) -> Range<usize> {
    let Range { mut start, mut end } = found;
    let space =
        |(code, len): (u32, usize)| (is_space(code) && (len == 1 || !only_ascii)).then_some(len);
    while token.lstrip
        && start > done
        && let Some(len) = code_before(text, start).and_then(space)
    {
        start -= len;
    }
    while token.rstrip
        && let Some(len) = code_after(text, end).and_then(space)
    {
        end += len;
    }
    start..end
}
