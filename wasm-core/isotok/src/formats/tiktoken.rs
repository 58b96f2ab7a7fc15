//! `.tiktoken` files: a token in base64 and its rank on each line.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::file::{File, two_fields};
use super::{Loader, tokens};
use crate::base::alphabet;
use crate::base::error::{Result, Within, fail, quoted};
use crate::definition::vocab::Vocab;
use crate::definition::{Definition, Gpt2Rules, Merges, Model};
use crate::model::bpe::merges_from_ranks;
use crate::pipeline::added::AddedToken;
use crate::split::Pattern;

const END: &str = "<|endoftext|>";
const END_OF_PROMPT: &str = "<|endofprompt|>";

type Encoding = (&'static str, Pattern, &'static [(&'static str, u32)]);

/// What the standard names imply, as tiktoken defines it.
const ENCODINGS: [Encoding; 4] = [
    ("r50k_base.tiktoken", Pattern::Gpt2, &[(END, 50256)]),
    ("p50k_base.tiktoken", Pattern::Gpt2, &[(END, 50256)]),
    (
        "cl100k_base.tiktoken",
        Pattern::Cl100k,
        &[
            (END, 100257),
            ("<|fim_prefix|>", 100258),
            ("<|fim_middle|>", 100259),
            ("<|fim_suffix|>", 100260),
            (END_OF_PROMPT, 100276),
        ],
    ),
    ("o200k_base.tiktoken", Pattern::O200k, &[(END, 199999), (END_OF_PROMPT, 200018)]),
];

pub fn read(file: &File, loader: &mut Loader) -> Result<Definition> {
    let mut vocab = loader.new_vocab(file.text()?.len() / 18);
    for (number, line) in file.lines()? {
        read_line(line, &mut vocab).map_err(|error| error.at(file.place(number)))?;
    }
    let merges = find_merges(&vocab, loader).within(&file.name)?;
    let standard = ENCODINGS.iter().find(|known| known.0 == file.name.trim_end_matches(".gz"));
    let Some(pattern) = loader.options.pattern.or(standard.map(|known| known.1)) else {
        fail!(
            Vocabulary,
            "{}: a .tiktoken file does not say how to split text; give pattern as \"gpt2\", \"cl100k\", \"o200k\", \"llama3\" or \"qwen2\"",
            file.name
        )
    };
    let model = Model::Gpt2(merges, Gpt2Rules { pattern, ..Gpt2Rules::default() });
    let mut definition = Definition::new("tiktoken", vocab, model);
    for &(name, id) in standard.map_or(&[][..], |known| known.2) {
        tokens::add_at(&mut definition, AddedToken::special(name, id)).within(&file.name)?;
    }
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

fn find_merges(vocab: &Vocab, loader: &mut Loader) -> Result<Merges> {
    let mut bytes = [0; 256];
    for (id, byte) in bytes.iter_mut().zip(0..=255) {
        let Some(found) = vocab.id(&alphabet::letter(byte).to_string()) else {
            fail!(Vocabulary, "the byte {byte:#04x} has no token; is the file whole?")
        };
        *id = found;
    }
    let (list, unreached) = merges_from_ranks(vocab, &bytes, &mut loader.seed, &mut loader.work)?;
    let mut whole_pieces = None;
    for (id, name) in unreached {
        whole_pieces.get_or_insert_with(|| loader.new_vocab(0)).insert(name, id)?;
    }
    Ok(Merges { list, whole_pieces, unknown: None })
}
