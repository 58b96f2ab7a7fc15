//! When the stages allow the cache to hold whole words, each with the spaces before it. It has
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
use crate::pipeline::words::{Joining, Words};
use crate::split::{Ends, steps_of};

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
    joining: Joining,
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
        match inner {
            Some(inner) => self.words(inner, model, None),
            None => Ok(Loop::general(model, self.tuned, self.seed)),
        }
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
        let joining = self.joining(&replacement, bpe, merges)?;
        match metaspace {
            Some(metaspace) => _ = take_metaspace(metaspace, stages),
            None => stages.clear(),
        }
        Some(Spaces { replacement, id, joining, is_normalizer: metaspace.is_none() })
    }

    /// There is none if a token that does not spell its text takes part in such a merge, or if
    /// unknown characters are dropped, which lets their neighbours merge.
    fn joining(&self, space: &str, bpe: &Bpe, merges: &[Merge]) -> Option<Joining> {
        let has_all_bytes = || bpe.byte_fallback && !self.vocab.byte_tokens().contains(&None);
        if bpe.unknown.is_none() && !has_all_bytes() {
            return None;
        }
        let name = |id| self.vocab.name(id).unwrap_or("");
        let is_stand_in = |left: &str| {
            let byte = left.len().checked_sub("<0x00>".len()).and_then(|at| left.get(at..));
            byte.is_some_and(|byte| byte.starts_with("<0x"))
                || bpe.unknown.is_some_and(|id| left.ends_with(name(id)))
        };
        let before_space = merges.iter().filter(|merge| name(merge.right).starts_with(space));
        let lefts = before_space.map(|merge| name(merge.left));
        let chars = lefts.map(|left| left.chars().next_back().filter(|_| !is_stand_in(left)));
        chars.collect::<Option<_>>().map(Joining::new)
    }

    pub fn with_spaces(&mut self, mut model: Box<CharBpe>, spaces: Spaces) -> Result<Loop> {
        model.read_space_as(spaces.id);
        let inner = vec![PreTokenizer::Normalize(Normalizer::replace(" ", &spaces.replacement))];
        self.words(inner, Model::CharBpe(model), Some(spaces.joining))
    }

    fn words(
        &mut self,
        stages: Vec<PreTokenizer>,
        model: Model,
        joining: Option<Joining>,
    ) -> Result<Loop> {
        Ok(Loop::Words(Box::new(Words {
            steps: steps_of(stages, *self.vocab.limits(), self.work)?,
            inner: Loop::general(model, false, self.seed),
            joining,
            ends: Ends::default(),
            cache: Cache::new(self.seed),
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
