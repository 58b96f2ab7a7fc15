//! BERT's `vocab.txt`: one token on each line, whose number is its id.

use super::file::File;
use super::{Budget, tokens};
use crate::base::error::Result;
use crate::definition::Definition;
use crate::definition::model::{Model, WordPiece};
use crate::definition::stages::{Bert, Decoder, Normalizer, PreTokenizer};

const PREFIX: &str = "##";

/// Lines end as in Python's text files. Some tokens hold U+2028, and a blank line takes an id.
pub fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().flat_map(|line| line.strip_suffix('\r').unwrap_or(line).split('\r'))
}

/// `unknown` names the unknown token.
pub fn read(file: &File, unknown: &str, budget: &mut Budget) -> Result<Definition> {
    let mut vocab = budget.new_vocab(file.bytes.len() / 8);
    let text = file.text()?;
    // transformers keeps spaces at a line's end, so they go only where no token could have them.
    let is_padded = !lines(text).any(|line| line == unknown);
    for (line, token) in (1..).zip(lines(text)) {
        let token = if is_padded { token.trim_ascii_end() } else { token };
        vocab.push(token).map_err(|error| error.at(format!("line {line}")))?;
    }
    let unknown = tokens::unk_token_id(unknown, &vocab)?;
    let model = WordPiece { unknown, prefix: PREFIX.into(), most_characters: 100 };
    let bert =
        Bert { clean_text: true, handle_chinese_chars: true, strip_accents: None, lowercase: true };
    let mut definition = Definition {
        normalizers: vec![Normalizer::Bert(bert)],
        pre_tokenizers: vec![PreTokenizer::Bert],
        decoders: vec![Decoder::WordPiece { prefix: PREFIX.into(), cleanup: true }],
        ..Definition::new(vocab, Model::WordPiece(model))
    };
    definition.provenance.format = "vocab.txt";
    definition.row_options.has_types = true;
    Ok(definition)
}
