//! BERT's `vocab.txt`: one token on each line, whose number is its id.

use super::file::File;
use super::{Budget, tokens};
use crate::base::error::Result;
use crate::definition::Definition;
use crate::definition::model::{Model, WordPiece};
use crate::definition::stages::{Bert, Decoder, Normalizer, PreTokenizer};

const PREFIX: &str = "##";

/// Lines end at LF, CR or CRLF, as in Python, and not at the U+2028 that some tokens hold. Blank
/// lines stay, since each takes an id.
pub fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().flat_map(|line| line.strip_suffix('\r').unwrap_or(line).split('\r'))
}

/// `unknown` names the unknown token.
pub fn read(file: &File, unknown: &str, budget: &mut Budget) -> Result<Definition> {
    let mut vocab = budget.new_vocab(file.bytes.len() / 8);
    let text = file.text()?;
    // transformers keeps the spaces at a line's end as part of the token. We trim them only if even
    // the unknown token is not found as it stands, as in "[UNK] ".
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
