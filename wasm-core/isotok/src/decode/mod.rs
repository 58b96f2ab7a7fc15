//! Ids to text, whole or as a stream. The first decoders work on a list of tokens, until one of
//! them joins the list, and the later ones edit that text. A stream runs the same decoders, and
//! each holds back what later ids could change, such as the first byte of "é".

mod added;
mod byte_level;
mod carry;
mod sentencepiece;
pub mod stops;
mod stream;
#[cfg(test)]
mod tests;
mod text;
mod tokens;
mod utf8;

pub use added::Respacing;
use added::Respacings;
pub use stream::Stream;
pub use utf8::replacement;

use std::cell::OnceCell;

use crate::base::error::{Result, fail};
use crate::base::limits::Work;
use crate::base::spans::Span;
use crate::base::text::begun_character;
use crate::definition::Definition;
use crate::definition::stages::Decoder;
use crate::definition::vocab::Vocab;
use byte_level::{ByteTable, spell_token};
use carry::Carries;
use sentencepiece::SentencePieceDecoder;
use text::Edit;
use tokens::Chain;
use utf8::REPLACE;

/// What `clean_up_tokenization_spaces` takes the spaces out of, in this order.
const CLEAN_UPS: [&str; 10] = [" .", " ?", " !", " ,", " ' ", " n't", " 'm", " 's", " 've", " 're"];

#[derive(Clone, Copy, Default)]
pub struct DecodeOptions {
    pub skip_special: bool,
    /// Ids that have no token are left out. Otherwise they are an error.
    pub skip_unknown: bool,
    /// More ids will follow.
    pub is_stream: bool,
    /// The stream follows a prompt, so it does not wait for a space that only its end could add.
    pub is_reply: bool,
    /// Bytes that are not UTF-8 may stay.
    pub is_raw: bool,
    /// What stands for bytes that are not UTF-8. Without it they are an error.
    pub replacement: Option<&'static str>,
}

/// A token to decode. It has no id if `convert_tokens_to_string` got a name that is no token's.
struct NamedToken<'a> {
    name: &'a str,
    id: Option<u32>,
    is_special: bool,
}

/// What turns the tokens into one text, which the `Edit`s then change.
enum FirstDecoder {
    /// The table is built on first use, since many programs never decode.
    ByteLevel(OnceCell<ByteTable>),
    SentencePiece(Box<SentencePieceDecoder>),
    Chain(Chain),
}

pub struct Decoders {
    first: FirstDecoder,
    edits: Vec<Edit>,
    cleans_up: bool,
    pub respacings: Respacings,
    /// By id.
    is_special: Vec<bool>,
}

pub fn unknown_id<T>(id: i32, vocab_size: u32) -> Result<T> {
    // Hosts send the nearest id that fits in 32 bits.
    let id = match id {
        i32::MAX => "an id that large".into(),
        i32::MIN => "a negative id".into(),
        _ => format!("the id {id}"),
    };
    fail!(Input, "no token has {id}; the ids of this vocabulary are below {vocab_size}")
}

impl Decoders {
    pub fn new(definition: &Definition, work: &mut Work) -> Result<Self> {
        let (vocab, mut stages) = (&definition.vocab, definition.decoders.clone());
        let edits = Edit::take_last(&mut stages);
        let first = match stages.pop_if(|it| matches!(it, Decoder::SentencePiece(_))) {
            Some(Decoder::SentencePiece(settings)) => {
                FirstDecoder::SentencePiece(SentencePieceDecoder::new(settings, definition).into())
            }
            _ if matches!(stages[..], [Decoder::ByteLevel]) => {
                FirstDecoder::ByteLevel(OnceCell::new())
            }
            _ => FirstDecoder::Chain(Chain::new(stages, *vocab.limits(), work)?),
        };
        let mut is_special = vec![false; vocab.size() as usize];
        let added = definition.added.iter().chain(definition.clip_markers());
        added.for_each(|token| is_special[token.id as usize] = token.special);
        definition.unskipped.iter().for_each(|&id| is_special[id as usize] = false);
        if let [Decoder::Ctc { pad_token, needs_pad: true, .. }, ..] = &definition.decoders[..] {
            vocab.id(pad_token).into_iter().for_each(|id| is_special[id as usize] = false);
        }
        let (cleans_up, respacings) = (definition.cleans_up, Respacings::new(definition));
        Ok(Self { first, edits, cleans_up, respacings, is_special })
    }

    fn token<'a>(&self, name: &'a str, id: Option<u32>) -> NamedToken<'a> {
        NamedToken { name, id, is_special: id.is_some_and(|id| self.is_special[id as usize]) }
    }

    fn token_of<'a>(&self, id: u32, vocab: &'a Vocab) -> Result<NamedToken<'a>> {
        match vocab.name(id) {
            Some(name) => Ok(self.token(name, Some(id))),
            None => unknown_id(id as i32, vocab.size()),
        }
    }

    /// Replaces `out` with the text of `ids`. For a stream, `held` is what the last call returned,
    /// and the result is what the decoders hold back now.
    pub fn decode(
        &self,
        ids: &[u32],
        vocab: &Vocab,
        options: DecodeOptions,
        held: &[u8],
        out: &mut Vec<u8>,
    ) -> Result<Vec<u8>> {
        let carries = &mut Carries::new(held, !options.is_stream);
        out.clear();
        let tokens = || {
            let tokens = ids.iter().map(|&id| self.token_of(id, vocab));
            let mut tokens = tokens.collect::<Result<Vec<_>>>()?;
            tokens.retain(|token| !(options.skip_special && token.is_special));
            Ok(tokens)
        };
        match &self.first {
            FirstDecoder::ByteLevel(table) => {
                carries.resume(out);
                self.filled(table, vocab).decode(ids, options.skip_special, out)?;
                let begun = begun_character(out);
                carries.hold(0, out, begun);
                if !options.is_raw {
                    utf8::to_text(out, options.replacement)?;
                }
            }
            FirstDecoder::SentencePiece(decoder) if options.is_raw => {
                *out = decoder.decode_raw(&tokens()?, options)?
            }
            FirstDecoder::SentencePiece(decoder) => {
                *out = decoder.decode(&tokens()?, true, options, carries)?
            }
            FirstDecoder::Chain(chain) => {
                *out = chain.decode(&tokens()?, &self.respacings, options, carries)?
            }
        }
        self.edit(out, vocab, carries)?;
        for spaced in CLEAN_UPS.iter().filter(|_| self.cleans_up).map(|spaced| spaced.as_bytes()) {
            text::replace(out, spaced, spaced.trim_ascii(), carries, vocab.limits())?;
        }
        Ok(std::mem::take(&mut carries.next))
    }

    fn filled<'a>(&self, table: &'a OnceCell<ByteTable>, vocab: &Vocab) -> &'a ByteTable {
        table.get_or_init(|| ByteTable::new(vocab, &self.is_special, &self.respacings))
    }

    /// Replaces `spans` with the bytes of each id, if the ids are byte-level and spell just `text`.
    pub fn find_spans(
        &self,
        ids: &[u32],
        text: &[u8],
        vocab: &Vocab,
        spans: &mut Vec<Span>,
    ) -> bool {
        let (FirstDecoder::ByteLevel(table), [_, ..]) = (&self.first, ids) else { return false };
        let (table, mut spelled, mut end) = (self.filled(table, vocab), Vec::new(), 0);
        spans.clear();
        for &id in ids {
            spans.push([end, end + table.len_of(id)]);
            end += table.len_of(id);
        }
        end as usize == text.len()
            && table.decode(ids, false, &mut spelled).is_ok()
            && spelled == text
    }

    fn edit(&self, text: &mut Vec<u8>, vocab: &Vocab, carries: &mut Carries) -> Result<()> {
        let mut work = vocab.limits().work_for(text.len() + carries.len());
        self.edits.iter().try_for_each(|edit| edit.run(text, carries, vocab.limits(), &mut work))
    }

    /// `convert_tokens_to_string`: decodes tokens by name, also those that the vocabulary lacks.
    pub fn join(&self, names: &[&str], vocab: &Vocab, out: &mut Vec<u8>) -> Result<()> {
        let options = DecodeOptions { replacement: REPLACE, ..DecodeOptions::default() };
        let carries = &mut Carries::new(&[], true);
        let tokens: Vec<_> = names.iter().map(|name| self.token(name, vocab.id(name))).collect();
        match &self.first {
            FirstDecoder::ByteLevel(_) => {
                tokens.iter().for_each(|token| spell_token(token, vocab, &self.respacings, out));
                utf8::to_text(out, REPLACE)?;
            }
            FirstDecoder::SentencePiece(decoder) => {
                return decoder.decode(&tokens, false, options, carries).map(|text| *out = text);
            }
            FirstDecoder::Chain(chain) => {
                *out = chain.decode(&tokens, &self.respacings, options, carries)?
            }
        }
        self.edit(out, vocab, carries)
    }

    /// Replaces `out` with what a token stands for in the middle of a text: " a" for `▁a`, which alone
    /// decodes to "a". A gap in the ids stands for nothing.
    pub fn token_bytes(&self, id: u32, vocab: &Vocab, out: &mut Vec<u8>) -> Result<()> {
        out.clear();
        let token = match vocab.name(id) {
            Some(name) => self.token(name, Some(id)),
            None if id < vocab.size() => return Ok(()),
            None => return unknown_id(id as i32, vocab.size()),
        };
        let options = DecodeOptions { is_raw: true, replacement: REPLACE, ..Default::default() };
        let carries = &mut Carries::midway();
        match &self.first {
            FirstDecoder::ByteLevel(_) => spell_token(&token, vocab, &self.respacings, out),
            FirstDecoder::SentencePiece(decoder) => {
                *out = decoder.token_bytes(&token);
                return Ok(());
            }
            FirstDecoder::Chain(chain) => {
                *out = chain.decode(&[token], &self.respacings, options, carries)?
            }
        }
        self.edit(out, vocab, carries)
    }
}
