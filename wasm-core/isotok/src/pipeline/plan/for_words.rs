//! Decides when the cache may hold whole words, before the pre-tokenizers see them. The cache has
//! room for one id for each byte of a word and one more, so an added `▁` must be a single token.

use crate::base::error::Result;
use crate::base::limits::Work;
use crate::base::regex::Pattern;
use crate::base::seed::Seed;
use crate::definition::added::AddedToken;
use crate::definition::edition::Edition;
use crate::definition::model::{Bpe, Merge};
use crate::definition::stages::{self, Metaspace, Normalizer, PreTokenizer, PrependScheme};
use crate::loops::{Encoder, ModelLoop, Words};
use crate::model::bpe::CharBpe;
use crate::model::cache::Cache;
use crate::model::{ModelEncoder, ModelVocab};
use crate::split::{Cuts, Ends, Joins, steps_of};

/// The stages that are still to be planned, and what planning them needs.
pub struct Planner<'a> {
    pub normalizers: Vec<Normalizer>,
    pub stages: Vec<PreTokenizer>,
    /// See `Plan::deferred`.
    pub deferred: Vec<Normalizer>,
    pub vocab: &'a ModelVocab,
    pub added: &'a [AddedToken],
    pub edition: Edition,
    pub is_tuned: bool,
    pub seed: &'a mut Seed,
    pub work: &'a mut Work,
}

/// As in Llama 2: the text is not split, and its spaces are written as another character.
pub struct ReplacedSpaces {
    replacement: String,
    id: u32,
    cuts: Cuts,
}

impl Planner<'_> {
    /// Takes off the stages that work word by word, and returns the loop for them and the model.
    pub fn take_loop(&mut self, model: ModelEncoder, has_byte_fallback: bool) -> Result<ModelLoop> {
        use PreTokenizer::*;
        let stages = &mut self.stages;
        let is_one_id = |it: &stages::Metaspace| {
            !has_byte_fallback || self.vocab.model_id(&it.replacement.to_string()).is_some()
        };
        let only_splits = |stage: &PreTokenizer| matches!(stage, Punctuation(_) | Digits { .. });
        let inner = match &stages[..] {
            _ if !self.is_tuned => None,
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
        let Some(inner) = inner else {
            return Ok(ModelLoop::general(model, self.is_tuned, self.seed));
        };
        let isolates = |byte: u8| matches!(inner[0], Bert) && byte.is_ascii_punctuation();
        let is_safe = |before, after| {
            before != b' ' && (after == b' ' || isolates(after) || isolates(before))
        };
        let cuts = Cuts::new(true, is_safe);
        self.words(inner, model, cuts, false)
    }

    /// Llama 2 and Gemma do not split their text, but no merge reaches across most spaces, so BPE
    /// can take it word by word. If that holds here, this takes off the stages that replace spaces.
    #[inline(never)]
    pub fn take_spaces(&mut self, bpe: &Bpe, merges: &[Merge]) -> Option<ReplacedSpaces> {
        // Gemma splits at spaces, but its normalizer has replaced them all by then.
        let is_idle = PreTokenizer::only_splits_at_spaces;
        let (replacement, metaspace) = match (self.normalizers.last(), &self.stages[..]) {
            _ if !self.is_tuned || bpe.ignore_merges || bpe.prefix.len() + bpe.suffix.len() > 0 => {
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
            Some(metaspace) => _ = take_metaspace(metaspace, &mut self.stages),
            // The loop must see spaces. An added token that is looked for in the normalized text must
            // see their replacements, so then a step turns those back.
            None if self.added.iter().any(|token| token.normalized) => {
                self.stages = vec![PreTokenizer::Normalize(Normalizer::replace(&replacement, " "))];
            }
            None => {
                (self.stages, self.deferred) = (Vec::new(), Vec::from_iter(self.normalizers.pop()))
            }
        }
        Some(ReplacedSpaces { replacement, id, cuts })
    }

    /// The places that no merge reaches across, unless a merge takes a byte token or the unknown
    /// one.
    fn unmerged(&self, space: &str, bpe: &Bpe, merges: &[Merge]) -> Option<Cuts> {
        let vocab = self.vocab;
        let byte_tokens = if bpe.byte_fallback { vocab.byte_tokens() } else { Box::new([None; _]) };
        let unspelled = Vec::from_iter(byte_tokens.iter().chain([&bpe.unknown]).flatten().copied());
        let joins = Joins::of_characters(merges, vocab, space, &unspelled)?;
        // An unknown character may be dropped or fused, so it is never next to a cut.
        let is_token: [bool; 256] = std::array::from_fn(|byte| {
            byte == 0x20
                || byte < 0x80 && vocab.model_id(&(byte as u8 as char).to_string()).is_some()
        });
        let spells_all = (0..256).all(|byte| is_token[byte] || byte_tokens[byte].is_some());
        Some(Cuts::new(false, |before, after| {
            let are_tokens = [before, after].into_iter().all(|byte| is_token[usize::from(byte)]);
            !joins.may_join(before, after) && (spells_all || are_tokens)
        }))
    }

    pub fn with_spaces(
        &mut self,
        mut model: Box<CharBpe>,
        spaces: ReplacedSpaces,
    ) -> Result<ModelLoop> {
        model.read_space_as(spaces.id);
        let inner = vec![PreTokenizer::Normalize(Normalizer::replace(" ", &spaces.replacement))];
        self.words(inner, ModelEncoder::CharBpe(model), spaces.cuts, true)
    }

    fn words(
        &mut self,
        stages: Vec<PreTokenizer>,
        model: ModelEncoder,
        cuts: Cuts,
        skips_steps: bool,
    ) -> Result<ModelLoop> {
        let steps = steps_of(stages, self.edition, *self.vocab.limits(), self.work)?;
        Ok(ModelLoop::Words(Box::new(Words {
            inner: Encoder { steps, model_loop: ModelLoop::general(model, false, self.seed) },
            skips_steps,
            cuts,
            ends: Ends::default(),
            cache: Cache::new(self.seed),
            joined: Vec::new(),
        })))
    }
}

fn is_space(pattern: &Pattern) -> bool {
    matches!(pattern, Pattern::String(text) if text == " ")
}

/// Divides the last stage, a `Metaspace`: adding the prefix stays in `stages`, and the rest is
/// returned.
fn take_metaspace(metaspace: Metaspace, stages: &mut Vec<PreTokenizer>) -> PreTokenizer {
    stages.pop();
    stages.push(PreTokenizer::MetaspacePrefix(metaspace));
    PreTokenizer::Metaspace(Metaspace { prepend: PrependScheme::Never, ..metaspace })
}
