//! The general loop: each piece goes through the pre-tokenizers' steps in turn, and then to the
//! model. It runs any list of stages, and is the plain twin of every tuned loop.

use super::plan::Loop;
use crate::base::error::Result;
use crate::base::limits::STEPS_PER_CALL;
use crate::base::spans::{Span, range};
use crate::base::text::{Text, as_str, first_code};
use crate::model::cache::Cache;
use crate::model::{Model, Sink};
use crate::split::{Ends, Prefix, Step};

/// Encodes a normalized text that holds no added token.
#[inline]
pub fn encode(
    steps: &mut [Step],
    last: &mut Loop,
    text: Text,
    parse_special: bool,
    sink: &mut Sink,
) -> Result<()> {
    let result = run_steps(steps, last, text, parse_special, sink);
    // This also empties the block after an error.
    result.and(last.flush(sink))
}

/// Whether a rewritten text's origins matter to the caller or to the steps that follow.
#[inline]
pub fn needs_origins(later: &[Step], sink: &Sink) -> bool {
    let asks = |step: &Step| matches!(step, Step::Prefix(Prefix { only_first: true, .. }));
    sink.is_traced() || sink.from_start > 0 && later.iter().any(asks)
}

fn run_steps(
    steps: &mut [Step],
    last: &mut Loop,
    text: Text,
    parse_special: bool,
    sink: &mut Sink,
) -> Result<()> {
    let Some((step, later)) = steps.split_first_mut() else {
        return last.push(text, parse_special, sink);
    };
    let traced = matches!(step, Step::Rewrite(_)) && needs_origins(later, sink);
    let mut go_on = |last: &mut Loop, text: Text, sink: &mut Sink| match text.len() {
        0 => Ok(()),
        _ => run_steps(later, last, text, parse_special, sink),
    };
    match step {
        Step::Split(splitter, pieces) => {
            splitter.split(
                text.bytes(),
                parse_special.then_some(sink.allowed),
                pieces,
                &mut sink.work,
            )?;
            sink.work.spend(STEPS_PER_CALL * pieces.len())?;
            for piece in pieces {
                let bytes = range(piece.span);
                let name = &text.bytes()[bytes.clone()];
                let token =
                    (piece.is_token && !name.is_empty()).then(|| sink.vocab.id(as_str(name)));
                // Marian takes ">>fr<<" for a token, which its folder may call special.
                let is_withheld = |id| !parse_special && sink.vocab.is_special(id);
                if let Some(id) = token.filter(|id| !id.is_some_and(is_withheld)) {
                    last.flush(sink)?;
                    id.or(last.unknown())
                        .into_iter()
                        .for_each(|id| sink.push_as(id, bytes.clone(), name));
                    sink.end_word();
                } else {
                    sink.at(bytes.start, |sink| go_on(last, text.slice(bytes), sink))?;
                }
            }
            Ok(())
        }
        Step::Rewrite(normalizers) => {
            sink.work.spend(text.len())?;
            let (text, origins) = normalizers.run(text, traced, &mut sink.work)?;
            sink.rewritten(origins, |sink| go_on(last, text, sink))
        }
        Step::Prefix(Prefix { text: prefix, only_first, buffer }) => {
            let has_it = text.bytes()[0] == b' ' || text.bytes().starts_with(prefix.as_bytes());
            if has_it || *only_first && sink.from_start == 0 {
                return go_on(last, text, sink);
            }
            buffer.clear();
            buffer.extend(prefix.as_bytes());
            buffer.extend(text.bytes());
            // The prefix counts as part of the first character.
            let (added, first) = (prefix.len() as u32, first_code(text.bytes()).1 as u32);
            let unshift = |[start, end]: Span| {
                [start.saturating_sub(added), if end > added { end - added } else { first }]
            };
            let from_start = sink.from_start + if sink.from_start > 0 { prefix.len() } else { 0 };
            sink.mapped(unshift, from_start, |sink| go_on(last, Text::padding(buffer), sink))
        }
    }
}

/// The end of the general loop.
pub struct General {
    pub model: Model,
    pub block: Option<Block>,
}

/// Pieces wait here, end to end, until there are enough for the cache to be fast.
pub struct Block {
    bytes: Vec<u8>,
    ends: Ends,
    pub cache: Cache,
}

impl Block {
    pub fn new(cache: Cache) -> Self {
        Self { bytes: Vec::new(), ends: Ends::default(), cache }
    }
}

impl General {
    #[inline]
    pub fn push(&mut self, piece: Text, sink: &mut Sink) -> Result<()> {
        let Some(Block { bytes, ends, .. }) = self.block.as_mut().filter(|_| !sink.is_traced())
        else {
            return self.encode_alone(piece.bytes(), sink);
        };
        let end = bytes.len() + piece.len();
        match piece.len() {
            // A fixed size is one vector move, where any other is a call.
            ..=16 => bytes.extend(piece.load::<16>(0)),
            _ => bytes.extend(piece.bytes()),
        }
        bytes.truncate(end);
        ends.push(end);
        if ends.is_full() || end > 1 << 16 { self.flush(sink) } else { Ok(()) }
    }

    fn encode_alone(&mut self, piece: &[u8], sink: &mut Sink) -> Result<()> {
        let first = sink.ids.len();
        self.model.encode(piece, sink)?;
        if sink.is_traced() && matches!(self.model, Model::SentencePiece(_)) {
            // It takes many words at once, and marks the start of each.
            for place in first + 1..sink.ids.len() {
                if sink.vocab.name(sink.ids[place]).is_some_and(|name| name.starts_with('▁')) {
                    sink.end_word_at(place);
                }
            }
        }
        sink.end_word();
        Ok(())
    }

    pub fn flush(&mut self, sink: &mut Sink) -> Result<()> {
        let Some(Block { bytes, ends, cache }) = self.block.as_mut().filter(|it| it.ends.count > 0)
        else {
            return Ok(());
        };
        let result =
            cache.encode::<false>(Text::padding(bytes), ends, sink.ids, |new, ends, out| {
                self.model.encode_block(new, ends, sink.vocab, out, &mut sink.work)
            });
        bytes.clear();
        ends.restart(0);
        result
    }
}
