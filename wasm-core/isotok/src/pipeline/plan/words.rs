//! When the stages allow the cache to hold the words of a text before they are split. It has
//! room for one id per byte, and one more.

use super::Loop;
use crate::base::error::Result;
use crate::base::limits::Work;
use crate::base::regex::Pattern;
use crate::base::seed::Seed;
use crate::definition::added::AddedToken;
use crate::definition::model::{Bpe, Merge};
use crate::definition::stages::{
    self, Behavior, Metaspace, Normalizer, PreTokenizer, PrependScheme,
};
use crate::definition::vocab::Vocab;
use crate::model::Model;
use crate::model::bpe::CharBpe;
use crate::model::cache::Cache;
use crate::pipeline::words::Words;
use crate::split::{Cuts, Ends, steps_of};

pub struct Planner<'a> {
    pub vocab: &'a Vocab,
    pub tuned: bool,
    pub seed: &'a mut Seed,
    pub work: &'a mut Work,
}

/// As in Llama 2: the text is not split, and its spaces are written as another character.
pub struct Spaces {
    replacement: String,
    id: u32,
    cuts: Cuts,
    /// The last normalizer writes them so, and not a `Metaspace`.
    pub is_normalizer: bool,
}

impl Planner<'_> {
    /// Takes off the stages that work word by word, and returns the loop for them and the model.
    pub fn take_loop(
        &mut self,
        stages: &mut Vec<PreTokenizer>,
        model: Model,
        has_byte_fallback: bool,
    ) -> Result<Loop> {
        use PreTokenizer::*;
        let is_one_id = |it: &stages::Metaspace| {
            !has_byte_fallback || self.vocab.model_id(&it.replacement.to_string()).is_some()
        };
        let only_splits = |stage: &PreTokenizer| matches!(stage, Punctuation(_) | Digits { .. });
        let inner = match &stages[..] {
            _ if !self.tuned => None,
            [Bert | Whitespace | WhitespaceSplit, rest @ ..] if rest.iter().all(only_splits) => {
                Some(std::mem::take(stages))
            }
            [WhitespaceSplit, Metaspace(it)]
                if it.prepend != PrependScheme::First && is_one_id(it) =>
            {
                Some(std::mem::take(stages))
            }
            [.., Metaspace(it)] if it.split && is_one_id(it) => {
                Some(vec![take_metaspace(*it, stages)])
            }
            _ => None,
        };
        let Some(inner) = inner else { return Ok(Loop::general(model, self.tuned, self.seed)) };
        let isolates = |byte: u8| matches!(inner[0], Bert) && byte.is_ascii_punctuation();
        let is_safe = |before, after| {
            before != b' ' && (after == b' ' || isolates(after) || isolates(before))
        };
        let cuts = Cuts::new(true, is_safe);
        self.words(inner, model, cuts, false)
    }

    /// If BPE may take the text word by word though no stage splits it, takes off the stages
    /// that this makes needless.
    pub fn take_spaces(
        &self,
        normalizers: &[Normalizer],
        stages: &mut Vec<PreTokenizer>,
        bpe: &Bpe,
        merges: &[Merge],
    ) -> Option<Spaces> {
        // Gemma splits at spaces, of which none are left by then.
        let is_idle = |stage: &PreTokenizer| {
            matches!(stage, PreTokenizer::Split { pattern, behavior, invert: false }
                if is_space(pattern) && *behavior != Behavior::Removed)
        };
        let (replacement, metaspace) = match (normalizers.last(), &stages[..]) {
            _ if !self.tuned || bpe.ignore_merges || bpe.prefix.len() + bpe.suffix.len() > 0 => {
                None
            }
            (_, [.., PreTokenizer::Metaspace(it)]) if !it.split => {
                Some((it.replacement.to_string(), Some(*it)))
            }
            (Some(Normalizer::Replace { pattern, content }), stages)
                if is_space(pattern) && content == "▁" && stages.iter().all(is_idle) =>
            {
                Some((content.clone(), None))
            }
            _ => None,
        }?;
        let id = self.vocab.model_id(&replacement)?;
        let cuts = self.unmerged(&replacement, bpe, merges)?;
        match metaspace {
            Some(metaspace) => _ = take_metaspace(metaspace, stages),
            None => stages.clear(),
        }
        Some(Spaces { replacement, id, cuts, is_normalizer: metaspace.is_none() })
    }

    /// The places that no merge reaches across. They are unknown if a token that does not spell its
    /// text takes part in one.
    fn unmerged(&self, space: &str, bpe: &Bpe, merges: &[Merge]) -> Option<Cuts> {
        let (vocab, space) = (self.vocab, space.as_bytes());
        let byte_tokens = if bpe.byte_fallback { vocab.byte_tokens() } else { Box::new([None; _]) };
        // By id, what its first and last byte can be in the text: its own, or a space.
        let mut edges = vec![None; vocab.size() as usize];
        for (id, name) in vocab.model_tokens() {
            let name = name.as_bytes();
            let first = name.first().map(|&byte| (byte, name.starts_with(space)));
            edges[id as usize] = first.zip(name.last().map(|&byte| (byte, name.ends_with(space))));
        }
        byte_tokens
            .iter()
            .chain([&bpe.unknown])
            .flatten()
            .for_each(|&id| edges[id as usize] = None);
        let mut joins = vec![[false; 256]; 256];
        let spellings =
            |(byte, is_space)| [byte, if is_space { b' ' } else { byte }].map(usize::from);
        for merge in merges {
            let (last, first) = (edges[merge.left as usize]?.1, edges[merge.right as usize]?.0);
            for before in spellings(last) {
                spellings(first).into_iter().for_each(|after| joins[before][after] = true);
            }
        }
        // An unknown character may be dropped or fused, so it is never next to a cut.
        let is_token: [bool; 256] = std::array::from_fn(|byte| {
            byte == 0x20
                || byte < 0x80 && vocab.model_id(&(byte as u8 as char).to_string()).is_some()
        });
        let spells_all = (0..256).all(|byte| is_token[byte] || byte_tokens[byte].is_some());
        Some(Cuts::new(false, |before, after| {
            let [before, after] = [before, after].map(usize::from);
            !joins[before][after] && (spells_all || is_token[before] && is_token[after])
        }))
    }

    pub fn with_spaces(&mut self, mut model: Box<CharBpe>, spaces: Spaces) -> Result<Loop> {
        model.read_space_as(spaces.id);
        let inner = vec![PreTokenizer::Normalize(Normalizer::replace(" ", &spaces.replacement))];
        self.words(inner, Model::CharBpe(model), spaces.cuts, true)
    }

    fn words(
        &mut self,
        stages: Vec<PreTokenizer>,
        model: Model,
        cuts: Cuts,
        skips_steps: bool,
    ) -> Result<Loop> {
        Ok(Loop::Words(Box::new(Words {
            steps: steps_of(stages, *self.vocab.limits(), self.work)?,
            inner: Loop::general(model, false, self.seed),
            skips_steps,
            cuts,
            ends: Ends::default(),
            cache: Cache::new(self.seed),
            joined: Vec::new(),
        })))
    }
}

impl Spaces {
    /// Lets the loop see spaces, though the last normalizer rewrites them. Returns that one if it
    /// can be taken off, which it cannot if an added token is looked for after it.
    pub fn undo(
        &self,
        normalizers: &mut Vec<Normalizer>,
        stages: &mut Vec<PreTokenizer>,
        added: &[AddedToken],
    ) -> Vec<Normalizer> {
        if added.iter().any(|token| token.normalized) {
            stages.push(PreTokenizer::Normalize(Normalizer::replace(&self.replacement, " ")));
            return Vec::new();
        }
        normalizers.pop().into_iter().collect()
    }
}

fn is_space(pattern: &Pattern) -> bool {
    matches!(pattern, Pattern::String(text) if text == " ")
}

/// Leaves only the prefix of the last stage, which is `metaspace`, and returns the rest of it.
fn take_metaspace(metaspace: Metaspace, stages: &mut Vec<PreTokenizer>) -> PreTokenizer {
    stages.pop();
    stages.push(PreTokenizer::MetaspacePrefix(metaspace));
    PreTokenizer::Metaspace(Metaspace { prepend: PrependScheme::Never, ..metaspace })
}
