//! A loaded tokenizer: it finds the added tokens, runs the stages on the text between them, and
//! applies the template.

mod added;
mod batch;
mod boundary;
mod byte_level;
pub mod chat;
mod decoding;
mod describe;
mod details;
mod general;
mod new_tokens;
mod offsets;
mod plan;
#[cfg(test)]
pub mod tests;
mod words;

use std::borrow::Cow;

use crate::base::error::{Result, Within, error, fail, quoted};
use crate::base::ids::Ids;
use crate::base::limits::{Limits, Work};
use crate::base::seed::Seed;
use crate::base::sort::sort_by_key;
use crate::base::spans::Span;
use crate::base::text::{Text, as_str, well_formed};
use crate::base::trie::Trie;
use crate::decode::{Decoders, Respacings};
use crate::definition::added::{AddedToken, Allowed, Roles};
use crate::definition::rows::RowOptions;
use crate::definition::stages::PreTokenizer;
use crate::definition::template::{Slot, Template};
use crate::definition::{Definition, Source};
use crate::model::{Alignment, ModelVocab, Sink};
use crate::normalize::{Normalizers, clip};
use crate::split::Step;
use added::Matcher;
use boundary::Boundaries;
use chat::{Guard, Markers};
use offsets::Units;
use plan::{Loop, Plan, Stages};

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
    source: Source,
    stage_details: serde_json::Value,
    pub vocab: ModelVocab,
    /// By id.
    added: Vec<AddedToken>,
    /// For the added tokens that are looked for before the normalizers, and after them.
    matchers: [Matcher; 2],
    plan: Plan,
    /// What the model gives for text that it has no token for.
    unknown: Option<u32>,
    pub template: Template,
    pub row_options: RowOptions,
    trims: Vec<bool>,
    pub roles: Roles,
    start_marker: Option<u32>,
    end_marker: Option<u32>,
    decoders: Decoders,
    limits: Limits,
    /// Finds the ordinary added tokens as they are written. It is built for the first chat.
    ordinary_tokens: Option<Trie>,
    lowered: Vec<u8>,
    joined: batch::Joined,
}

impl Tokenizer {
    /// Without `tuned`, the general loop runs, with no cache or shortcut.
    pub fn new(
        definition: Definition,
        tuned: bool,
        seed: &mut Seed,
        work: &mut Work,
    ) -> Result<Self> {
        let stage_details = details::of_stages(&definition);
        let respacings = Respacings::new(&definition);
        let Definition { source, vocab, mut added, normalizers, pre_tokenizers, model, .. } =
            definition;
        let mut markers = Vec::new();
        for stage in &pre_tokenizers {
            if let PreTokenizer::Clip { markers: more } = stage {
                markers.extend_from_slice(more);
            }
        }
        let (unknown, vocab) = (model.unknown(), ModelVocab::new(vocab, &added));
        let stages = Stages { normalizers, pre_tokenizers, model };
        let mut plan = Plan::new(stages, &vocab, &added, tuned, seed, work).within(&source.file)?;
        let matchers =
            added::matchers(&added, definition.added_search, &mut plan.normalizers, work)?;
        // A window shows the text as it is, and these are looked for after the normalizers.
        if matches!(plan.boundaries, Boundaries::Spaces(_)) && matchers[1].may_cross_spaces() {
            plan.boundaries = Boundaries::None("an added token may reach across a space");
        }
        added.append(&mut markers);
        sort_by_key(&mut added, |token| token.id);
        Ok(Self {
            decoders: Decoders::new(
                definition.decoders,
                definition.cleans_up,
                respacings,
                &vocab,
                &added,
                work,
            )
            .within(&source.file)?,
            limits: *vocab.limits(),
            source,
            stage_details,
            vocab,
            added,
            matchers,
            unknown: unknown.or(plan.last.unknown()),
            plan,
            template: definition.template,
            row_options: definition.row_options,
            trims: definition.trims,
            roles: definition.roles,
            start_marker: definition.start_marker,
            end_marker: definition.end_marker,
            ordinary_tokens: None,
            lowered: Vec::new(),
            joined: batch::Joined::default(),
        })
    }

    /// Appends the ids of `text`, which is as hosts send it, and aligns them if asked.
    pub fn encode(
        &mut self,
        text: Text,
        options: EncodeOptions,
        out: &mut Ids,
        mut alignment: Option<&mut Alignment>,
    ) -> Result<()> {
        if !options.add_special {
            return self.encode_text(text, options, None, out, alignment);
        }
        let first = out.len();
        for at in 0..self.template.single.len() {
            match self.template.single[at].0 {
                Slot::Once(id) if out[first..].last() == Some(&id) => {}
                Slot::Id(id) | Slot::Once(id) => {
                    out.push(id);
                    alignment.iter_mut().for_each(|alignment| alignment.push_marker());
                }
                _ => self.encode_text(text, options, None, out, alignment.as_deref_mut())?,
            }
        }
        Ok(())
    }

    #[inline]
    fn withhold_special(&mut self, is_on: bool) {
        if self.vocab.set_withholding(is_on) {
            self.plan.last.clear_cache();
        }
    }

    #[inline(never)]
    fn encode_text(
        &mut self,
        given: Text,
        options: EncodeOptions,
        chat: Option<&Markers>,
        ids: &mut Ids,
        mut alignment: Option<&mut Alignment>,
    ) -> Result<()> {
        self.limits.check_text(given.len())?;
        self.withhold_special(!chat.map_or(options.parses_all(), Markers::parses_all));
        let Self { matchers: [early, late], plan, lowered, vocab, added, .. } = self;
        let guard = chat.map(|chat| Guard::new(chat, added, vocab));
        let Plan { normalizers, steps, last, may_only_lowercase, .. } = plan;
        let (mut repaired, first_id) = (Vec::new(), ids.len());
        let text = checked(given, plan.takes_surrogates, &mut repaired)?;
        let mut sink = Sink::new(ids, vocab, self.limits.work_for(text.len()));
        (sink.alignment, sink.allowed) = (alignment.as_deref_mut(), options.allowed);
        if let Loop::Words(words) = last
            && plan.takes_added
            && guard.is_none()
            && !sink.is_traced()
            && early.may_match(options.parse_special)
            && !late.may_match(options.parse_special)
        {
            return words.encode_with_tokens(text, early, options.parse_special, &mut sink);
        }
        early.split(text, options.parse_special, guard, &mut sink, |part, sink| {
            let lowered = may_only_lowercase.then_some(&mut *lowered);
            let traced =
                general::needs_origins(steps, sink) || guard.is_some() && late.may_match(true);
            let (text, origins) = normalized(part, normalizers, lowered, traced, &mut sink.work)?;
            let guard = guard.map(|guard| guard.normalized(part, origins));
            sink.rewritten(origins, |sink| {
                late.split(text, options.parse_special, guard, sink, |piece, sink| match guard {
                    None => general::encode(steps, last, piece, options.parse_special, sink),
                    Some(guard) => {
                        guard.encode([text, piece], self.unknown, sink, |piece, sink| {
                            general::encode(steps, last, piece, true, sink)
                        })
                    }
                })
            })
        })?;
        if let Some(space) = plan.lone_space
            && let [first, second, ..] = sink.ids[first_id..]
            && first == space
            && let Ok(at) = added.binary_search_by_key(&second, |token| token.id)
            && added[at].special
            && (options.parse_special || guard.is_some())
            // The model may have given that id itself, to an unknown character.
            && as_str(text.bytes()).trim_start_matches([' ', '▁']).starts_with(&added[at].content)
        {
            sink.remove(first_id..first_id + 1);
        }
        if let Some(alignment) = alignment.filter(|_| chat.is_none()) {
            let units = Units::new(given.bytes(), text.len() != given.len(), options.utf16);
            self.finish_spans(&units, ids, first_id, alignment);
        }
        Ok(())
    }

    /// Converts and trims the spans of the ids from `first` on.
    fn finish_spans(&self, units: &Units, ids: &[u32], first: usize, alignment: &mut Alignment) {
        let Alignment { spans, spans_if_first, surfaces, .. } = alignment;
        for (place, span) in spans.iter_mut().enumerate().skip(first) {
            let trimmed = |span, is_first: bool| {
                self.trims.iter().fold(span, |span: Span, &prefix_space| {
                    let token = match surfaces.binary_search_by_key(&place, |surface| surface.0) {
                        Ok(at) => &surfaces[at].1,
                        Err(_) => self.vocab.name(ids[place]).unwrap_or(""),
                    };
                    offsets::trim(span, token, prefix_space && (is_first || span[0] == 0))
                })
            };
            let whole = units.convert(*span);
            *span = trimmed(whole, place == first);
            if self.trims.contains(&true) {
                spans_if_first.push(trimmed(whole, true));
            }
        }
    }

    /// The id of an added token, special or not.
    pub fn added_id(&self, name: &str) -> Option<u32> {
        let id = self.vocab.id(name)?;
        self.added.binary_search_by_key(&id, |token| token.id).ok().map(|_| id)
    }

    /// The ids of a JSON list of markers, in order, as `Allowed` takes them.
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
    pub fn normalize(&mut self, text: Text, out: &mut Vec<u8>) -> Result<()> {
        self.limits.check_text(text.len())?;
        let (mut repaired, work) = (Vec::new(), &mut self.limits.work_for(text.len()));
        let text = checked(text, self.plan.takes_surrogates, &mut repaired)?;
        let (mut text, _) = self.plan.normalizers.run(text, false, work)?;
        (text, _) = self.plan.deferred.run(text, false, work)?;
        let Some(model) = self.plan.last.sentencepiece() else {
            out.extend(text.bytes());
            return Ok(());
        };
        if let [Step::Rewrite(normalizers)] = &mut self.plan.steps[..] {
            (text, _) = normalizers.run(text, false, work)?;
        }
        model.normalize(text.bytes(), work).map(|text| *out = text.into())
    }

    /// An added or unknown token may be spelled as the text that it stands for.
    pub fn tokenize(
        &mut self,
        text: Text,
        options: EncodeOptions,
        ids: &mut Ids,
    ) -> Result<Vec<Cow<'_, str>>> {
        let mut alignment = Alignment::default();
        let has_surfaces = self.plan.has_surfaces || self.matchers.iter().any(|it| it.shows_match);
        self.encode(text, options, ids, has_surfaces.then_some(&mut alignment))?;
        let mut tokens: Vec<_> =
            ids.iter().map(|&id| self.vocab.name(id).unwrap_or("").into()).collect();
        alignment.surfaces.into_iter().for_each(|(at, surface)| tokens[at] = Cow::Owned(surface));
        Ok(tokens)
    }
}

/// Refuses bytes that are no text. Unless it `keeps_surrogates`, it joins or replaces those.
#[inline]
fn checked<'a>(
    text: Text<'a>,
    keeps_surrogates: bool,
    scratch: &'a mut Vec<u8>,
) -> Result<Text<'a>> {
    if text.is_short_ascii() {
        return Ok(text);
    }
    Ok(match well_formed(text.bytes())? {
        Cow::Owned(repaired) if !keeps_surrogates => {
            *scratch = repaired.into_bytes();
            Text::padding(scratch)
        }
        _ => text,
    })
}

/// Runs the normalizers. Given `lowered`, it first tries whether lower case is enough.
#[inline]
fn normalized<'a>(
    text: Text<'a>,
    normalizers: &'a mut Normalizers,
    lowered: Option<&'a mut Vec<u8>>,
    traced: bool,
    work: &mut Work,
) -> Result<(Text<'a>, &'a [Span])> {
    if let Some(lowered) = lowered {
        lowered.clear();
        if clip::lowercase_if_plain(text, lowered)
            || !traced && clip::lowercase_if_unbroken(text.bytes(), lowered)
        {
            return Ok((Text::padding(lowered), &[]));
        }
    }
    normalizers.run(text, traced, work)
}
