//! Which added tokens are markers in a chat, and so who may write each of them.
//!
//! Being special is not enough of a test. DeepSeek's `<｜User｜>` and `｜DSML｜` are ordinary added
//! tokens, and steer the model. But so are Gemma's `<b>` and its runs of spaces, which are text.

use std::collections::BTreeSet;

use super::{Author, Chat, by_id};
use crate::base::error::{Result, Within};
use crate::base::limits::Work;
use crate::base::text::{code_before, first_code};
use crate::base::trie::Trie;
use crate::definition::added::AddedToken;
use crate::definition::sentencepiece::SPACE;
use crate::model::{ModelVocab, is_one_character};
use crate::pipeline::Tokenizer;

impl Tokenizer {
    /// The ordinary added tokens that have a role, or that the template writes.
    pub(super) fn ordinary_markers(&mut self, chat: &Chat) -> Result<BTreeSet<u32>> {
        let trie = match &mut self.ordinary_tokens {
            Some(trie) => trie,
            empty => {
                let tokens =
                    self.added.iter().filter(|it| !it.special && !is_text(it, &self.vocab));
                let keys = tokens.map(|token| (token.content.as_bytes(), token.id)).collect();
                empty.insert(Trie::metered(keys, &mut self.limits.work_for_loading())?)
            }
        };
        let mut markers = BTreeSet::new();
        markers.extend(self.roles.ids.into_iter().flatten());
        if trie.is_empty() {
            return Ok(markers);
        }
        let work = &mut self.limits.work_for(chat.template.len() + chat.text.len());
        find_whole(trie, chat.template, &mut markers, work).within("the chat template")?;
        // A template may also put a marker together, as in `'<' + role + '>'`.
        let mut start = 0;
        for &(end, author) in &chat.authors {
            if author == Author::Template {
                let written = chat.text.bytes().get(start..end as usize).unwrap_or_default();
                find_whole(trie, written, &mut markers, work)?;
            }
            start = end as usize;
        }
        Ok(markers)
    }
}

/// Whether an ordinary token is text even if a template writes it: whitespace, or a word such as
/// "user" that the model has as any other.
fn is_text(token: &AddedToken, vocab: &ModelVocab) -> bool {
    let mut solid = token.content.chars().filter(|&char| !char.is_whitespace() && char != SPACE);
    solid.all(|char| char.is_alphanumeric() && vocab.is_in_model(token.id))
}

/// Adds the tokens in `text` to `found`, but none that is just a part of a word there.
fn find_whole(trie: &Trie, text: &[u8], found: &mut BTreeSet<u32>, work: &mut Work) -> Result<()> {
    let is_letter = |code| char::from_u32(code).is_some_and(|char| char.is_ascii_lowercase());
    let is_in_word = |at: usize| {
        let before = code_before(text, at).is_some_and(|(code, _)| is_letter(code));
        before && at < text.len() && is_letter(first_code(&text[at..]).0)
    };
    let mut at = 0;
    while let Some(skipped) = trie.next_start(&text[at..]) {
        at += skipped;
        if !is_in_word(at) {
            let mut count = 0;
            let steps = trie.prefixes(&text[at..], |len, id| {
                found.extend((!is_in_word(at + len)).then_some(id));
                count += 1;
            });
            work.spend(steps + STEPS_PER_TOKEN * count)?;
        }
        at += 1;
    }
    Ok(())
}

/// What putting a token into a set costs, beside a step in a trie.
const STEPS_PER_TOKEN: usize = 4;

/// What is known about a chat's added tokens.
#[derive(Clone, Copy)]
pub struct Reach<'a> {
    pub chat: &'a Chat<'a>,
    /// From `ordinary_markers`.
    pub ordinary_markers: &'a BTreeSet<u32>,
    /// By id.
    pub added: &'a [AddedToken],
    pub vocab: &'a ModelVocab,
}

impl Reach<'_> {
    /// The least trusted author who may write this token: the template for `<|im_end|>`, the
    /// assistant for `<think>`, and anyone for a token that is no marker.
    pub fn of(self, token: &AddedToken) -> Author {
        let name = token.content.as_str();
        let is_parsed = self.chat.parsed.is_some_and(|parsed| parsed.contains(token.id));
        if is_parsed || is_one_character(name) && self.vocab.is_in_model(token.id) {
            return Author::Others;
        } else if token.special {
            return Author::Template;
        }
        let has_bar = ["<|", "<｜", "[|", "[｜"].iter().any(|start| name.starts_with(start));
        let is_marker = has_bar || self.ordinary_markers.contains(&token.id);
        match self.other_tag(name) {
            // Phi-3 calls `<s>` special, and not the `</s>` that ends what it starts.
            Some(other) if other.special => Author::Template,
            // A model writes pairs such as `<think>` and `</think>` inside its own turn.
            Some(_) if is_marker => Author::Assistant,
            _ if is_marker => Author::Template,
            _ => Author::Others,
        }
    }

    /// The added token that closes the tag `name`, or opens it.
    fn other_tag(&self, name: &str) -> Option<&AddedToken> {
        let rest = name.strip_prefix('<')?;
        let other =
            rest.strip_prefix('/').map_or_else(|| format!("</{rest}"), |it| format!("<{it}"));
        by_id(self.added, self.vocab.id(&other)?)
    }
}
