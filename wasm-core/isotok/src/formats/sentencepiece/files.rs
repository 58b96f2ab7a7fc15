//! Which of the files is the model, and which the vocabulary.

use super::families::{Family, Numbering};
use crate::base::error::{Result, fail};
use crate::formats::file::{File, Kind as FileKind};

pub struct Picked<'a> {
    pub encoder: &'a File<'a>,
    /// Marian decodes with the model of its target side.
    pub decoder: Option<&'a File<'a>>,
    pub vocab: Option<&'a File<'a>>,
}

pub fn pick<'a>(
    family: &Family,
    files: &'a [(FileKind, File)],
    is_target: bool,
    separate: bool,
) -> Result<Picked<'a>> {
    let of = |kind| files.iter().filter(move |file| file.0 == kind).map(|file| &file.1);
    let named = |kind, target: bool| of(kind).find(|file| file.name.contains("target") == target);
    let (models, has_sides) =
        (of(FileKind::SentencePiece).count(), family.default_of("separate_vocabs").is_some());
    let wants_json = family.numbering == Numbering::Json;
    let picked = match has_sides {
        true if models == 2 => named(FileKind::SentencePiece, is_target)
            .zip(named(FileKind::SentencePiece, true))
            .map(|(model, target)| {
                (model, Some(target), named(FileKind::Vocab, is_target && separate))
            }),
        false if models == 1 => of(FileKind::SentencePiece)
            .next()
            .map(|model| (model, None, of(FileKind::Vocab).next())),
        _ => None,
    };
    match picked {
        Some((encoder, decoder, vocab))
            if vocab.is_some() == wants_json
                && models + of(FileKind::Vocab).count() + of(FileKind::TokenizerJson).count()
                    == files.len() =>
        {
            Ok(Picked { encoder, decoder, vocab })
        }
        _ if has_sides => fail!(
            Vocabulary + Folder,
            "the family marian needs source.spm, target.spm and vocab.json; load their folder"
        ),
        _ if wants_json => fail!(
            Vocabulary + Vocab,
            "the family {} needs a .model file and its vocab.json; give that as vocab",
            family.name
        ),
        _ => fail!(
            Vocabulary + Family,
            "a SentencePiece model goes with other files only in the families m2m_100, marian and speech_to_text; give family"
        ),
    }
}
