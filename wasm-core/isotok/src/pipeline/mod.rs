//! A loaded tokenizer: a `Definition`, with the plan that runs it.

mod added;
mod batch;
mod boundary;
pub mod chat;
mod decoding;
mod describe;
mod encode;
mod new_tokens;
mod offsets;
mod plan;
#[cfg(test)]
pub mod tests;

use std::borrow::Cow;

use added::Matcher;
use plan::{Boundaries, Plan};

use crate::base::error::{Result, Within, error, fail, quoted};
use crate::base::ids::Ids;
use crate::base::limits::{Limits, Work};
use crate::base::seed::Seed;
use crate::base::sort::sort_by_key;
use crate::base::text::Text;
use crate::base::trie::Trie;
use crate::decode::Decoders;
use crate::definition::Definition;
use crate::definition::added::{AddedToken, Allowed};
use crate::definition::roles::{AllRoles, Role};
use crate::definition::rows::RowOptions;
use crate::model::{Alignment, ModelVocab};
use crate::split::Step;

#[derive(Clone, Copy, Default)]
pub struct EncodeOptions<'a> {
    pub add_special: bool,
    pub parse_special: bool,
    pub allowed: Allowed<'a>,
    /// Spans count UTF-16 units, not code points.
    pub utf16: bool,
}

impl EncodeOptions<'_> {
    #[inline]
    fn parses_all(&self) -> bool {
        self.parse_special && self.allowed.0.is_none()
    }
}

pub struct Tokenizer {
    pub definition: Definition,
    pub vocab: ModelVocab,
    /// The definition's, with the pad that is guessed where it has none.
    pub row_options: RowOptions,
    roles: AllRoles,
    /// By id, with CLIP's markers.
    added: Vec<AddedToken>,
    /// They find the added tokens in the text as it is given, and in the normalized one.
    before_normalizing: Matcher,
    after_normalizing: Matcher,
    /// If this is off, the general loop runs, with no cache or shortcut. Tests compare the two.
    is_tuned: bool,
    plan: Plan,
    /// What the model gives for text that it has no token for.
    unknown: Option<u32>,
    decoders: Decoders,
    limits: Limits,
    /// Finds the ordinary added tokens as they are written. It is built for the first chat.
    ordinary_tokens: Option<Trie>,
    joined: batch::Joined,
}

impl Tokenizer {
    pub fn new(
        definition: Definition,
        is_tuned: bool,
        seed: &mut Seed,
        work: &mut Work,
    ) -> Result<Self> {
        let (file, roles) = (&definition.provenance.file, definition.all_roles());
        let vocab = ModelVocab::new(definition.vocab.clone(), &definition.added);
        let mut plan = Plan::new(&definition, &vocab, is_tuned, seed, work).within(file)?;
        let [before_normalizing, after_normalizing] =
            added::matchers(&definition, &mut plan.normalizers, work)?;
        // A boundary is sought in the text as it is given, where these tokens may look otherwise.
        if matches!(plan.boundaries, Boundaries::Spaces(_)) && after_normalizing.may_cross_spaces()
        {
            plan.boundaries = Boundaries::None("an added token may reach across a space");
        }
        let mut added = [&definition.added, definition.clip_markers()].concat();
        sort_by_key(&mut added, |token| token.id);
        Ok(Self {
            decoders: Decoders::new(&definition, work).within(file)?,
            unknown: definition.model.unknown(&vocab).or(plan.encoder.model_loop.unknown()),
            row_options: RowOptions {
                pad_id: roles.ids[Role::Pad as usize],
                ..definition.row_options
            },
            limits: *vocab.limits(),
            ordinary_tokens: None,
            joined: batch::Joined::default(),
            definition,
            vocab,
            roles,
            added,
            before_normalizing,
            after_normalizing,
            is_tuned,
            plan,
        })
    }

    fn matchers(&self) -> [&Matcher; 2] {
        [&self.before_normalizing, &self.after_normalizing]
    }

    /// The id of an added token, special or not.
    pub fn added_id(&self, name: &str) -> Option<u32> {
        let id = self.vocab.id(name)?;
        self.added.binary_search_by_key(&id, |token| token.id).ok().map(|_| id)
    }

    /// The ids of a JSON list of markers, in order, as `Allowed` takes them.
    #[inline(never)]
    pub fn marker_ids(&self, list: &[u8]) -> Result<Vec<u32>> {
        let Ok(names) = serde_json::from_slice::<Vec<String>>(list) else {
            fail!(Input, "parse_special: a marker cannot hold a surrogate")
        };
        let unknown =
            |name| error!(Input, "parse_special: {} is not among the special_tokens", quoted(name));
        let ids = names.iter().map(|name| self.added_id(name).ok_or_else(|| unknown(name)));
        let mut ids = ids.collect::<Result<Vec<_>>>()?;
        ids.sort_unstable();
        Ok(ids)
    }

    /// The text as it is split, or as SentencePiece segments it.
    #[inline(never)]
    pub fn normalize(&mut self, text: Text, out: &mut Vec<u8>) -> Result<()> {
        self.limits.check_text(text.len())?;
        let (mut repaired, work) = (Vec::new(), &mut self.limits.work_for(text.len()));
        let text = encode::checked(text, self.plan.takes_surrogates, &mut repaired)?;
        let (mut text, _) = self.plan.normalizers.run(text, false, work)?;
        (text, _) = self.plan.deferred.run(text, false, work)?;
        let Some(model) = self.plan.encoder.model_loop.sentencepiece() else {
            out.extend(text.bytes());
            return Ok(());
        };
        if let [Step::Rewrite(normalizers)] = &mut self.plan.encoder.steps[..] {
            (text, _) = normalizers.run(text, false, work)?;
        }
        model.normalize(text.bytes(), work).map(|text| *out = text.into())
    }

    /// Each token's name. As in `tokenizers`, an added or unknown token may show as the text that
    /// it took.
    #[inline(never)]
    pub fn tokenize(
        &mut self,
        text: Text,
        options: EncodeOptions,
        ids: &mut Ids,
    ) -> Result<Vec<Cow<'_, str>>> {
        let mut alignment = Alignment::default();
        let has_surfaces =
            self.plan.has_surfaces || self.matchers().iter().any(|it| it.shows_match);
        self.encode(text, options, ids, has_surfaces.then_some(&mut alignment))?;
        let mut tokens: Vec<_> =
            ids.iter().map(|&id| self.vocab.name(id).unwrap_or("").into()).collect();
        alignment.surfaces.into_iter().for_each(|(at, surface)| tokens[at] = Cow::Owned(surface));
        Ok(tokens)
    }
}
