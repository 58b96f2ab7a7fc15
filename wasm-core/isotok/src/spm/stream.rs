//! Decodes ids as they arrive. A token's text depends on its neighbours, so each step decodes the
//! last few ids again, and hands over what is new and can no longer change.

use super::Kind;
use super::decode::{Added, Detokenizer, Spacing, Token};
use crate::decode::{begun_character, unknown_id};
use crate::error::Result;
use crate::vocab::Vocab;

/// The clean-ups of spaces reach back no further, even one after another.
const REACH: usize = 12;

impl Detokenizer {
    /// `held` is what the step before returned: the bytes that were handed over, then the ids that
    /// they count from. Returns the new text, and what to hold if `more` ids will follow.
    pub fn step(
        &self,
        vocab: &Vocab,
        held: &[u32],
        new: &[u32],
        [skip_special, more]: [bool; 2],
        replacement: Option<&str>,
    ) -> Result<(String, Vec<u32>)> {
        let (given, held) =
            held.split_first().map_or((0, held), |(&given, ids)| (given as usize, ids));
        let (mut ids, mut tokens) = (Vec::new(), Vec::new());
        for &id in held.iter().chain(new) {
            let Some(name) = vocab.name(id) else { return unknown_id(id as i32, vocab.size()) };
            let role = self.roles[id as usize];
            if !(skip_special && role.is_special) {
                ids.extend(more.then_some(id));
                tokens.push((name, role));
            }
        }
        if !more {
            return Ok((self.decode(&tokens, replacement)?.split_off(given), Vec::new()));
        }
        let tokens = &tokens[..self.settled(&tokens)];
        let text = self.decode(tokens, replacement)?;
        let end = self.settled_text(&text).max(given);
        // Starting again from a plain word changes only the text's beginning.
        let is_word = |token: &Token| {
            self.kind(token.0) == Some(Kind::Normal)
                && !token.1.is_special
                && token.0.ends_with(char::is_alphanumeric)
        };
        let first =
            tokens[..tokens.len().saturating_sub(2 * REACH)].iter().rposition(is_word).unwrap_or(0);
        let kept =
            if first == 0 { text.len() } else { self.decode(&tokens[first..], replacement)?.len() };
        let held = match kept.checked_sub(text.len() - end).filter(|&given| given > REACH) {
            Some(given) => [&[given as u32], &ids[first..]].concat(),
            None => [&[end as u32], &ids[..]].concat(),
        };
        Ok((text[given..end].into(), held))
    }

    /// How many tokens have a text that later ones can only add to.
    fn settled(&self, tokens: &[Token]) -> usize {
        if self.model.denormalizer.is_some() {
            return 0;
        }
        let last_added = tokens.iter().rposition(|token| token.1.is_special || token.1.is_apart);
        if self.style.spacing == Spacing::BeforeRun
            && let Some(at) = last_added.filter(|&at| !tokens[at].1.is_apart)
        {
            // The run gains a space in front if another special token ends it.
            return at + 1;
        }
        let byte = |token: &Token| {
            if let Some(Kind::Byte(byte)) = self.kind(token.0) { Some(byte) } else { None }
        };
        let mut last: Vec<u8> = tokens.iter().rev().take(3).map_while(byte).collect();
        last.reverse();
        tokens.len() - begun_character(&last)
    }

    fn settled_text(&self, text: &str) -> usize {
        let may_lose_spaces = self.style.cleans_up || self.style.added == Added::AllApart;
        let from = text.len().saturating_sub(if may_lose_spaces { REACH } else { 0 });
        text.bytes().skip(from).position(|byte| byte == b' ').map_or(text.len(), |at| from + at)
    }
}
