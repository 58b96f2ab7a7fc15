//! Reads vocabulary files into a `Definition`.

use std::io::Read;

use crate::added::AddedToken;
use crate::alphabet::{self, END_OF_WORD};
use crate::definition::{Definition, Merge, Model};
use crate::error::{Error, Result, fail};
use crate::limits::Limits;
use crate::seed::Seed;
use crate::split::Pattern;
use crate::vocab::Vocab;

/// Reads a gzipped list of merges, such as the shipped ones.
pub fn read(file: &[u8], limits: Limits, seed: &mut Seed) -> Result<Definition> {
    let mut text = String::new();
    let unzipped =
        flate2::bufread::GzDecoder::new(file).take(limits.file_size + 1).read_to_string(&mut text);
    limits.check_file(unzipped.map_err(|error| Error::Vocabulary(error.to_string()))? as u64)?;
    let is_clip = text.contains(END_OF_WORD);
    let mut vocab = Vocab::new(text.len() / 8, limits, seed);
    for suffix in &["", END_OF_WORD][..=usize::from(is_clip)] {
        for letter in alphabet::in_id_order() {
            vocab.push(&format!("{letter}{suffix}"))?;
        }
    }
    let mut merges = Vec::new();
    for line in text.lines().skip(1) {
        let ids =
            line.split_once(' ').and_then(|(left, right)| vocab.id(left).zip(vocab.id(right)));
        let Some((left, right)) = ids else {
            fail!(Vocabulary, "a line is not a merge of two tokens")
        };
        merges.push(Merge { left, right, result: vocab.push(&line.replace(' ', ""))? });
    }
    let mut marker = |name| vocab.push(name).map(|id| AddedToken::special(name, id));
    let (model, added, template) = if is_clip {
        let markers = [marker("<|startoftext|>")?, marker("<|endoftext|>")?];
        let template = markers.each_ref().map(|marker| vec![marker.id]);
        (Model::Clip { merges, markers: markers.into() }, Vec::new(), template)
    } else {
        (
            Model::Gpt2 { merges, pattern: Pattern::Gpt2 },
            vec![marker("<|endoftext|>")?],
            Default::default(),
        )
    };
    Ok(Definition { vocab, model, added, template })
}
