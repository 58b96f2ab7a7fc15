//! Decodes ids as they arrive. A token's text depends on its neighbours, so each step decodes the
//! last few ids again, and hands over what is new and can no longer change.

use super::decode::{Added, Detokenizer, Spacing, Token};
use super::{Kind, SPACE};
use crate::base::error::Result;
use crate::decode::{begun_character, unknown_id};
use crate::definition::vocab::Vocab;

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
        let is_plain = self.style.spacing == Spacing::Plain;
        for &id in held.iter().chain(new) {
            let Some(name) = vocab.name(id) else { return unknown_id(id as i32, vocab.size()) };
            let role = self.roles[id as usize];
            // Two pieces can have one name, and only a plain model's ids are those of its pieces.
            let own = self.model.kinds.get(id as usize).filter(|_| is_plain);
            let kind = own.copied().or_else(|| self.kind(name));
            // Padding has no text, and would pile up in what is held.
            let is_idle = |token: &Token| token.2 == Some(Kind::Control) && !token.1.is_apart;
            let token = (name, role, kind);
            let repeats = is_plain && is_idle(&token) && tokens.last().is_some_and(is_idle);
            if !(repeats || (skip_special && role.is_special)) {
                ids.extend(more.then_some(id));
                tokens.push(token);
            }
        }
        if !more {
            return Ok((self.decode(&tokens, replacement)?.split_off(given), Vec::new()));
        }
        let tokens = &tokens[..self.settled(&tokens)];
        let text = self.decode(tokens, replacement)?;
        let end = self.settled_text(&text).max(given);
        // Starting again from such a token changes only the text's beginning. The clean-up takes
        // spaces around quotes in turns, so it must not start among those.
        let can_start = |&(name, role, kind): &Token| match self.style.cleans_up {
            true => {
                kind == Some(Kind::Normal)
                    && !role.is_special
                    && !name.ends_with([' ', SPACE, '\''])
            }
            false => !matches!(kind, Some(Kind::Byte(0x80..0xc0))),
        };
        let first = tokens[..tokens.len().saturating_sub(2 * REACH)]
            .iter()
            .rposition(can_start)
            .unwrap_or(0);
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
            if let Some(Kind::Byte(byte)) = token.2 { Some(byte) } else { None }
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
