//! `.tiktoken` files: a token in base64 and its rank on each line.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::encodings::TiktokenEncoding;
use super::file::{File, two_fields};
use super::{Budget, tokens};
use crate::base::alphabet;
use crate::base::error::{Result, Within, fail, quoted};
use crate::definition::Definition;
use crate::definition::model::{Bpe, Merges};
use crate::definition::vocab::Vocab;

pub fn read(file: &File, pattern: Option<&str>, budget: &mut Budget) -> Result<Definition> {
    let mut vocab = budget.new_vocab(file.text()?.len() / 15);
    for (number, line) in file.lines()? {
        read_line(line, &mut vocab).map_err(|error| error.at(file.place(number)))?;
    }
    define(vocab, &file.name, pattern, TiktokenEncoding::of_file(&file.name))
}

/// One of the encodings that have GPT-2's tokens. `gpt2` is what the shipped merges define.
pub fn of_gpt2(gpt2: &Definition, name: &str, encoding: &TiktokenEncoding) -> Result<Definition> {
    let mut vocab = gpt2.vocab.emptied(0);
    let is_ordinary = |token: &(u32, &str)| gpt2.added.iter().all(|added| added.id != token.0);
    gpt2.vocab.iter().filter(is_ordinary).try_for_each(|(id, name)| vocab.insert(name, id))?;
    encoding.runs_of_spaces().try_for_each(|(id, name)| vocab.insert(&name, id))?;
    define(vocab, name, None, Some(encoding))
}

fn define(
    vocab: Vocab,
    file: &str,
    pattern: Option<&str>,
    standard: Option<&TiktokenEncoding>,
) -> Result<Definition> {
    let is_missing = |&byte: &u8| vocab.id(&alphabet::letter(byte).to_string()).is_none();
    if let Some(byte) = (0..=255).find(is_missing) {
        fail!(Vocabulary, "{file}: the byte {byte:#04x} has no token; is the file whole?");
    }
    let Some(pattern) = pattern.or(standard.map(|known| known.pattern)) else {
        fail!(
            Vocabulary + Pattern,
            "{file}: a .tiktoken file does not say how to split text; give pattern as \"gpt2\", \"cl100k\", \"o200k\", \"llama3\" or \"qwen2\""
        )
    };
    let mut definition =
        Definition::gpt2(vocab, Bpe { merges: Merges::ByTokenId, ..Bpe::default() });
    definition.provenance.format = "tiktoken";
    definition.set_pattern(pattern)?;
    standard.iter().try_for_each(|known| known.add_special_tokens(&mut definition)).within(file)?;
    Ok(definition)
}

fn read_line(line: &str, vocab: &mut Vocab) -> Result<()> {
    // Whisper's file has an empty token, which it spells "=".
    let decode = |token| STANDARD.decode(if token == "=" { "" } else { token }).ok();
    let fields = two_fields(line).and_then(|(token, rank)| Some((decode(token)?, rank)));
    let Some((bytes, rank)) = fields else {
        fail!(Vocabulary, "a line is a token in base64 and its rank, not {}", quoted(line))
    };
    let name: String = bytes.into_iter().map(alphabet::letter).collect();
    if vocab.id(&name).is_some() {
        fail!(Vocabulary, "{} is listed twice", quoted(&name));
    }
    vocab.insert(&name, tokens::parse_id(rank, &name)?)
}
