//! SentencePiece: normalize the text, cut it into pieces, and number those as the family does.
//! Some families of transformers prepare the text first.

use std::ops::Range;

use wide::u32x4;

use crate::base::error::Result;
use crate::base::ids::Ids;
use crate::base::limits::Work;
use crate::base::seed::Seed;
use crate::base::text::{Text, codes};
use crate::base::unicode::{is_punctuation, is_python_digit};
use crate::definition::vocab::Vocab;
use crate::definition::{SentencePieceRules, Step};
use crate::model::sink::{Cleaned, Sink, Span, trace};
use crate::model::spm::normalizer::Normalizer;
use crate::model::spm::segmenter::Segmenter;
use crate::model::spm::{Model, SPACE};
use crate::normalize as clean;
use crate::pipeline::added::AddedToken;
use crate::pipeline::plan::Purpose;

/// Set on a piece's id if it stands for the replacement with that number.
const REPLACED: u32 = 1 << 31;
/// A piece's id if it is an unknown character.
const UNKNOWN: u32 = u32::MAX;

pub struct SentencePiece {
    rules: SentencePieceRules,
    normalizer: Normalizer,
    segmenter: Segmenter,
    /// The id of each piece, of each byte, and of what is unknown.
    ids: Vec<u32>,
    bytes: Vec<u32>,
    unknown: u32,
    /// So many of the first pieces have their own number as their id.
    own_ids: u32,
    replacements: Vec<Vec<u32>>,
    /// How many ids T5's anchor takes.
    anchor_ids: usize,
    normalized: Cleaned,
    pieces: Ids,
    /// If wanted, the text behind each unknown id, by its place in the output.
    pub surfaces: Option<Vec<(usize, String)>>,
}

impl SentencePiece {
    pub fn new(
        model: &Model,
        mut rules: SentencePieceRules,
        vocab: &Vocab,
        seed: &mut Seed,
        work: &mut Work,
    ) -> Result<Self> {
        let mut ids = std::mem::take(&mut rules.ids);
        let unknown =
            rules.unknown.or(model.unknown.map(|piece| ids[piece as usize])).unwrap_or(UNKNOWN);
        ids.extend([UNKNOWN; 4]);
        let mut this = Self {
            normalizer: model.normalizer.clone(),
            segmenter: Segmenter::new(model, seed, work)?,
            bytes: model.bytes.iter().map(|&piece| ids[piece as usize]).collect(),
            own_ids: ids.iter().zip(0..).take_while(|&(&id, piece)| id == piece).count() as u32,
            rules,
            ids,
            unknown,
            replacements: Vec::new(),
            anchor_ids: 0,
            normalized: Cleaned::default(),
            pieces: Ids::default(),
            surfaces: None,
        };
        match this.rules.step.clone() {
            Step::Albert { .. } => this.split_commas_from_digits(model, vocab, work)?,
            Step::T5 { anchor, .. } => this.anchor_ids = this.ids_of(&anchor, vocab, work)?.len(),
            _ => {}
        }
        Ok(this)
    }

    fn ids_of(&mut self, text: &str, vocab: &Vocab, work: &mut Work) -> Result<Vec<u32>> {
        let mut ids = Ids::default();
        let mut sink = Sink { ids: &mut ids, spans: None, vocab, work: work.clone() };
        self.encode_prepared(text.as_bytes(), &mut sink)?;
        *work = sink.work;
        Ok(ids.to_vec())
    }

    /// Albert and XLNet encode a piece such as "▁9," again, without its comma.
    fn split_commas_from_digits(
        &mut self,
        model: &Model,
        vocab: &Vocab,
        work: &mut Work,
    ) -> Result<()> {
        let (id_of, unknown) = (|name| vocab.id(name), self.unknown);
        let mut replaced = Vec::new();
        for (piece, name) in model.pieces.iter() {
            let Some(number) =
                name.strip_suffix(',').filter(|rest| rest.ends_with(is_python_digit))
            else {
                continue;
            };
            let mut ids = self.ids_of(&number.replace(SPACE, ""), vocab, work)?;
            let first = ids.first().and_then(|&id| vocab.name(id)?.strip_prefix(SPACE));
            if let Some(rest) = first.filter(|_| !name.starts_with(SPACE)) {
                ids.splice(..1, (!rest.is_empty()).then(|| id_of(rest).unwrap_or(unknown)));
            }
            ids.push(id_of(",").unwrap_or(unknown));
            replaced.push(piece as usize);
            self.replacements.push(ids);
        }
        replaced
            .into_iter()
            .zip(0..)
            .for_each(|(piece, number)| self.ids[piece] = REPLACED | number);
        Ok(())
    }

    /// The tokens to look for before `clean` and after it, as transformers' slow classes do.
    pub fn stages(&self, added: &[AddedToken]) -> [Vec<AddedToken>; 2] {
        let all = added.iter().cloned();
        match self.rules.step {
            Step::T5 { .. } => [Vec::new(), all.collect()],
            _ if self.rules.lower_case => {
                let lowered = |token: AddedToken| match token.special {
                    true => token,
                    false => AddedToken { content: token.content.to_lowercase(), ..token },
                };
                [all.clone().filter(|token| token.special).collect(), all.map(lowered).collect()]
            }
            _ => [all.collect(), Vec::new()],
        }
    }

    /// Returns false if the text stays as it is.
    pub fn clean(&self, text: Text, purpose: Purpose, out: &mut Cleaned) -> bool {
        match (&self.rules.step, purpose) {
            (&Step::T5 { prefix_space, .. }, Purpose::Spans) => {
                clean::t5(text.bytes(), prefix_space, |part| out.push_traced(part))
            }
            (&Step::T5 { prefix_space, .. }, _) => {
                clean::t5(text.bytes(), prefix_space, |part| out.push(part))
            }
            _ if !self.rules.lower_case => return false,
            (_, Purpose::Spans) => {
                clean::each_lowercase(text.bytes(), |part| out.push_traced(part))
            }
            _ => clean::each_lowercase(text.bytes(), |part| out.push(part)),
        }
        true
    }

    /// A cleaned text as the model sees it.
    pub fn normalize(&mut self, text: &[u8], work: &mut Work) -> Result<String> {
        let prepared = self.prepare_like_albert(text, false);
        let text = prepared.as_ref().map_or(text, |prepared| &prepared.bytes);
        self.normalizer.run(text, false, &mut self.normalized, work)?;
        Ok(self.normalizer.spell(&self.normalized.bytes))
    }

    fn prepare_like_albert(&self, text: &[u8], traced: bool) -> Option<Cleaned> {
        let Step::Albert { remove_space, keep_accents } = self.rules.step else { return None };
        let (how, mut out) =
            ([remove_space, keep_accents, self.rules.lower_case], Cleaned::default());
        match traced {
            true => clean::albert(text, how, |part| out.push_traced(part)),
            false => clean::albert(text, how, |part| out.push(part)),
        }
        Some(out)
    }

    pub fn why_uncuttable(&self) -> Option<&'static str> {
        let is_plain = matches!(self.rules.step, Step::None) && !self.rules.lower_case;
        if !self.segmenter.is_bpe {
            Some("Unigram's choice of pieces depends on the score of all the text before them")
        } else if !(is_plain
            && self.segmenter.keeps_words_apart()
            && self.normalizer.keeps_spaces())
        {
            Some("this model's pieces or its clean-up may reach across a space")
        } else {
            None
        }
    }

    /// If a text may be cut before the second of these, how many bytes the second part skips.
    pub fn cut(&self, [before, space, after]: [char; 3]) -> Option<usize> {
        let is_solid = |char| self.normalizer.is_solid(char);
        (space == ' ' && is_solid(before) && is_solid(after))
            .then_some(self.normalizer.spaces.add_dummy.into())
    }

    /// Encodes a stretch between added tokens.
    pub fn encode(&mut self, text: Text, sink: &mut Sink) -> Result<()> {
        let text = text.bytes();
        if let Some(Cleaned { bytes, origins }) =
            self.prepare_like_albert(text, sink.spans.is_some())
        {
            return sink
                .mapped(|span| trace(&origins, span), |sink| self.encode_prepared(&bytes, sink));
        }
        let mut done = 0;
        match &self.rules.step {
            Step::SplitPunctuation => {
                for (_, mark) in codes(text).filter(|&(code, _)| is_punctuation(code)) {
                    self.encode_part(text, done..mark.start, sink)?;
                    done = mark.end;
                    self.encode_part(text, mark, sink)?;
                }
            }
            Step::LanguageCode if text.starts_with(b">>") => {
                if let Some(at) = text.windows(2).position(|two| two == b"<<") {
                    done = at + 2;
                    self.push_unknown(&text[..done], 0..done, sink);
                }
            }
            // The space that was put in front of a special token.
            Step::T5 { .. } if text == "▁".as_bytes() => return Ok(()),
            Step::T5 { anchor, .. }
                if text.starts_with(b" ") || text.starts_with("▁".as_bytes()) =>
            {
                return self.encode_anchored(
                    &[anchor.as_bytes(), text].concat(),
                    anchor.len(),
                    sink,
                );
            }
            _ => {}
        }
        self.encode_part(text, done..text.len(), sink)
    }

    /// T5 keeps a leading space by encoding a word in front of it, and dropping that word's ids.
    fn encode_anchored(&mut self, text: &[u8], anchor: usize, sink: &mut Sink) -> Result<()> {
        let first = sink.ids.len();
        let unshift = |span: Span| span.map(|at| at.saturating_sub(anchor as u32));
        sink.mapped(unshift, |sink| self.encode_prepared(text, sink))?;
        let count = if sink.ids.len() - first >= self.anchor_ids { self.anchor_ids } else { 0 };
        sink.ids.since(first).rotate_left(count);
        sink.ids.truncate(sink.ids.len() - count);
        sink.spans.iter_mut().for_each(|spans| drop(spans.drain(first..first + count)));
        if let Some(surfaces) = &mut self.surfaces {
            let mut later =
                surfaces.split_off(surfaces.partition_point(|surface| surface.0 < first));
            later.retain(|surface| surface.0 >= first + count);
            surfaces.extend(later.into_iter().map(|(at, text)| (at - count, text)));
        }
        Ok(())
    }

    fn encode_part(&mut self, text: &[u8], part: Range<usize>, sink: &mut Sink) -> Result<()> {
        sink.at(part.start, |sink| self.encode_prepared(&text[part], sink))
    }

    fn encode_prepared(&mut self, text: &[u8], sink: &mut Sink) -> Result<()> {
        let (mut normalized, mut pieces) =
            (std::mem::take(&mut self.normalized), std::mem::take(&mut self.pieces));
        self.normalizer.run(text, sink.spans.is_some(), &mut normalized, &mut sink.work)?;
        let text = Text::padding(&mut normalized.bytes);
        pieces.truncate(0);
        self.segmenter.cut(text, &mut pieces, &mut sink.work)?;
        let needs_text = sink.spans.is_some()
            || self.surfaces.is_some()
            || self.rules.unknown.is_some()
            || !self.bytes.is_empty();
        if needs_text || !self.replacements.is_empty() {
            let number = |sink: &mut Sink| self.number(text.bytes(), &pieces, sink);
            sink.mapped(|span| trace(&normalized.origins, span), number);
        } else {
            self.number_plainly(&pieces, sink.ids);
        }
        (self.normalized, self.pieces) = (normalized, pieces);
        Ok(())
    }

    /// `number`, where each piece has one id and a run of unknown characters has one in all.
    #[inline(never)]
    fn number_plainly(&self, pieces: &[u32], out: &mut Ids) {
        let (ids, unknown) = (&self.ids[..], self.unknown);
        let (room, mut count, mut last) = (out.room(pieces.len()), 0, 0);
        for four in pieces.chunks(4) {
            if let Some(&four) = four.first_chunk()
                && u32x4::from(four).simd_lt(u32x4::splat(self.own_ids)).all()
            {
                room[count..count + 4].copy_from_slice(&four);
                (count, last) = (count + 4, 0);
                continue;
            }
            for id in four.iter().map(|&piece| ids[piece as usize]) {
                room[count] = if id == UNKNOWN { unknown } else { id };
                (count, last) = (count + usize::from(id & last != UNKNOWN), id);
            }
        }
        out.advance(count);
    }

    #[inline(never)]
    fn number(&mut self, text: &[u8], mut pieces: &[u32], sink: &mut Sink) {
        let mut end = 0;
        while let Some(&piece) = pieces.split_off_first() {
            let len = |piece: u32| self.segmenter.lexicon.pieces[piece as usize].len as usize;
            let (id, start) = (self.ids[piece as usize], end);
            end += len(piece);
            if id < REPLACED && id != self.unknown {
                sink.push(id, start..end);
            } else if id != UNKNOWN && id >= REPLACED {
                self.replacements[(id - REPLACED) as usize]
                    .iter()
                    .for_each(|&id| sink.push(id, start..end));
            } else if id == UNKNOWN && !self.bytes.is_empty() {
                let spelled = self.normalizer.spell(&text[start..end]);
                spelled
                    .bytes()
                    .for_each(|byte| sink.push(self.bytes[usize::from(byte)], start..end));
            } else {
                // A run of unknown characters is one piece.
                while id == UNKNOWN
                    && let [next, rest @ ..] = pieces
                    && self.ids[*next as usize] == UNKNOWN
                {
                    (end, pieces) = (end + len(*next), rest);
                }
                match self.surfaces.is_some() || self.rules.unknown.is_some() {
                    true => self.push_unknown(
                        self.normalizer.spell(&text[start..end]).as_bytes(),
                        start..end,
                        sink,
                    ),
                    false => sink.push(self.unknown, start..end),
                }
            }
        }
    }

    /// A `vocab.json` may know a token that the model does not.
    fn push_unknown(&mut self, token: &[u8], bytes: Range<usize>, sink: &mut Sink) {
        let token = String::from_utf8_lossy(token);
        let id = self.rules.unknown.and_then(|_| sink.vocab.id(&token)).unwrap_or(self.unknown);
        if let Some(surfaces) = &mut self.surfaces {
            surfaces.push((sink.ids.len(), token.into_owned()));
        }
        sink.push(id, bytes);
    }
}
