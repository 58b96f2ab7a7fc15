//! Sends each piece through the pre-tokenizers' steps in turn, and then to the model's loop.

use super::ModelLoop;
use crate::base::error::Result;
use crate::base::limits::STEPS_PER_CALL;
use crate::base::spans::{Span, range};
use crate::base::text::{Text, as_str, first_code};
use crate::model::Sink;
use crate::split::{Prefix, Step};

/// Whether the caller or the `later` steps need to know where a rewritten text's bytes came from.
#[inline]
pub fn needs_origins(later: &[Step], sink: &Sink) -> bool {
    let asks = |step: &Step| matches!(step, Step::Prefix(Prefix { only_first: true, .. }));
    sink.is_traced() || sink.from_start > 0 && later.iter().any(asks)
}

pub fn run(
    steps: &mut [Step],
    model_loop: &mut ModelLoop,
    text: Text,
    parse_special: bool,
    sink: &mut Sink,
) -> Result<()> {
    let Some((step, later)) = steps.split_first_mut() else {
        return model_loop.push(text, parse_special, sink);
    };
    let traced = matches!(step, Step::Rewrite(_)) && needs_origins(later, sink);
    let mut go_on = |model_loop: &mut ModelLoop, text: Text, sink: &mut Sink| match text.len() {
        0 => Ok(()),
        _ => run(later, model_loop, text, parse_special, sink),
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
                    model_loop.flush(sink)?;
                    id.or(model_loop.unknown())
                        .into_iter()
                        .for_each(|id| sink.push_as(id, bytes.clone(), name));
                    sink.end_word();
                } else {
                    sink.at(bytes.start, |sink| go_on(model_loop, text.slice(bytes), sink))?;
                }
            }
            Ok(())
        }
        Step::Rewrite(normalizers) => {
            sink.work.spend(text.len())?;
            let (text, origins) = normalizers.run(text, traced, &mut sink.work)?;
            sink.rewritten(origins, |sink| go_on(model_loop, text, sink))
        }
        Step::Prefix(Prefix { text: prefix, only_first, buffer }) => {
            let has_it = text.bytes()[0] == b' ' || text.bytes().starts_with(prefix.as_bytes());
            if has_it || *only_first && sink.from_start == 0 {
                return go_on(model_loop, text, sink);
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
            sink.mapped(unshift, from_start, |sink| go_on(model_loop, Text::padding(buffer), sink))
        }
    }
}
