//! Which of a SentencePiece family's files count. Some have a `vocab.json` beside their model, and
//! Marian has a model for each side of a translation.

use crate::base::error::{Result, Within, fail};
use crate::definition::Definition;
use crate::definition::sentencepiece::PieceIds;
use crate::formats::file::{File, FileKind};
use crate::formats::{Budget, sentencepiece};
use crate::transformers::Config;

pub fn read(
    files: &[(FileKind, File)],
    config: &mut Config,
    budget: &mut Budget,
) -> Result<Definition> {
    use FileKind::{SentencePiece, TokenizerJson, Vocab};
    let of = |kind| files.iter().filter(move |file| file.0 == kind).map(|file| &file.1);
    let of_side =
        |kind, is_target: bool| of(kind).find(|it| it.name.contains("target") == is_target);
    let (family, models) = (config.slow_class()?.family, of(SentencePiece).count());
    for file in of(TokenizerJson) {
        config.tokens.borrow_from(file, &budget.limits).within(&file.name)?;
    }
    let has_others = models + of(Vocab).count() + of(TokenizerJson).count() < files.len();
    if family.is_some_and(|family| family.has_two_models) {
        let (is_target, is_separate) =
            (config.settings.is_target()?, config.settings.separate_vocabs.or(false)?);
        let (decoder, vocab) =
            (of_side(SentencePiece, true), of_side(Vocab, is_target && is_separate));
        return match of_side(SentencePiece, is_target) {
            Some(model) if models == 2 && decoder.and(vocab).is_some() && !has_others => {
                sentencepiece::read(model, decoder, vocab, budget)
            }
            _ => fail!(
                Vocabulary + Folder,
                "the family marian needs source.spm, target.spm and vocab.json; load their folder"
            ),
        };
    }
    match (family.filter(|family| family.ids == PieceIds::ByName), of(Vocab).next()) {
        (needy, vocab) if models == 1 && needy.is_some() == vocab.is_some() && !has_others => {
            sentencepiece::read(&files[0].1, None, vocab, budget)
        }
        (Some(family), _) => fail!(
            Vocabulary + Vocab,
            "the family {} needs a .model file and its vocab.json; give that as vocab",
            family.name
        ),
        (None, _) => fail!(
            Vocabulary + Family,
            "a SentencePiece model goes with other files only in the families m2m_100, marian and speech_to_text; give family"
        ),
    }
}
