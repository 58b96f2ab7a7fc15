//! The requests about chats, whose texts `chat.wasm` has rendered.

use bytemuck::cast_slice;
use isotok_shared::protocol::*;
use serde_json::{Value, json};

use super::tokenizer::Buffers;
use super::{Call, Reply};
use crate::base::error::Result;
use crate::base::spans::Span;
use crate::base::text::Text;
use crate::pipeline::chat::{Author, Chat, overlaps};
use crate::pipeline::{EncodeOptions, Tokenizer};
use crate::rows::{ChatBudget, TrainingRows};

fn pairs(part: Text) -> Vec<[u32; 2]> {
    part.bytes().as_chunks::<8>().0.iter().map(|&pair| bytemuck::cast(pair)).collect()
}

/// The chat in the parts of a reply to `RENDER_CHAT`, and the assistant's spans.
fn rendered<'a>(
    [text, authors, spans, literals]: [Text<'a>; 4],
    options: EncodeOptions<'a>,
) -> (Chat<'a>, Vec<Span>) {
    let stretch = |[end, author]: [u32; 2]| match author {
        BY_TEMPLATE => (end, Author::Template),
        BY_ASSISTANT => (end, Author::Assistant),
        _ => (end, Author::Others),
    };
    let authors = pairs(authors).into_iter().map(stretch).collect();
    let parsed = options.parse_special.then_some(options.allowed);
    (Chat { text, authors, template: literals.bytes(), parsed }, pairs(spans))
}

impl Buffers {
    #[inline(never)]
    pub fn encode_chat(
        &mut self,
        tokenizer: &mut Tokenizer,
        call: Call,
        options: EncodeOptions,
    ) -> Result<Reply<'_>> {
        let ((chat, turns), mut spans) =
            (rendered([0, 1, 2, 3].map(|at| call.part(at)), options), Vec::new());
        tokenizer.encode_chat(
            &chat,
            &mut self.ids,
            call.has(MASK | AUTHORS).then_some(&mut spans),
        )?;
        let is_shown = |author| call.has(AUTHORS) || author == Author::Assistant;
        let authors = chat.authors_of(&spans, &turns).into_iter();
        self.bytes.extend(authors.map(|author| if is_shown(author) { author as u8 } else { 0 }));
        let mut kept = 0..self.ids.len();
        if let budget @ [_, ..] = call.part(4).bytes() {
            let budget = ChatBudget::read(budget, tokenizer.row_options)?;
            if call.has(FIT) {
                self.numbers.extend([kept.end as u32, budget.max_length()]);
                return Ok(Reply::one(cast_slice(&self.numbers)));
            }
            kept = budget.kept(kept.end)?;
        }
        Ok(Reply::two(
            cast_slice(&self.ids[kept.clone()]),
            self.bytes.get(kept).unwrap_or_default(),
        ))
    }

    #[inline(never)]
    pub fn encode_chats(
        &mut self,
        tokenizer: &mut Tokenizer,
        call: Call,
        options: EncodeOptions,
    ) -> Result<Reply<'_>> {
        let rows = TrainingRows::read(call.part(0).bytes(), tokenizer)?;
        let (mut records, mut spans, mut notes) = (call.part(1), Vec::new(), Vec::new());
        while records.len() > 0 {
            let [parts @ .., is_inverse] = [(); 5].map(|()| {
                let len = records.bytes().first_chunk().map_or(0, |&len| u32::from_le_bytes(len));
                let (all, end) = (records, 4 + len as usize);
                records = all.slice(end..all.len());
                all.slice(4..end)
            });
            let ((chat, marked), is_inverse) =
                (rendered(parts, options), is_inverse.bytes() == [1]);
            let added =
                tokenizer.encode_chat(&chat, &mut self.ids, Some(&mut spans)).and_then(|()| {
                    let is_trained =
                        spans.iter().map(|&span| overlaps(span, &marked) != is_inverse);
                    rows.add(&self.ids, &Vec::from_iter(is_trained), &mut self.numbers)
                });
            notes.push(match added {
                Ok(len) => Value::from(len),
                Err(error) => json!([rows.is_too_long(self.ids.len()), error.to_string()]),
            });
        }
        self.bytes = Value::Array(notes).to_string().into_bytes();
        Ok(Reply::two(cast_slice(&self.numbers), &self.bytes))
    }

    #[inline(never)]
    pub fn place_chats(&mut self, tokenizer: &Tokenizer, call: Call) -> Result<Reply<'_>> {
        let rows = TrainingRows::read(call.part(1).bytes(), tokenizer)?;
        self.bytes = rows.place(call.ids(), &mut self.numbers)?.to_string().into_bytes();
        Ok(Reply::two(cast_slice(&self.numbers), &self.bytes))
    }
}
