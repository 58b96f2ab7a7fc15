//! The other formats' readers build only definitions that make sense. A packed file states its own,
//! so this checks all that the stages take for granted.

use crate::base::error::{Result, fail};
use crate::definition::Definition;
use crate::definition::added::AddedToken;
use crate::definition::model::Model;
use crate::definition::stages::{MOST_STAGES, PreTokenizer};

pub fn definition(definition: &Definition) -> Result<()> {
    let Definition { vocab, model, normalizers, pre_tokenizers, decoders, .. } = definition;
    let limits = vocab.limits();
    limits.check_entries(definition.added.len())?;
    // A class or an option may add a few stages to a file's own.
    if normalizers.len().max(pre_tokenizers.len()).max(decoders.len()) > 2 * MOST_STAGES {
        fail!(Limit, "a list of more than {MOST_STAGES} stages is not run");
    }
    let is_named = |token: &AddedToken| {
        !token.content.is_empty() && vocab.name(token.id) == Some(&token.content)
    };
    let is_sound = |stage: &PreTokenizer| match stage {
        PreTokenizer::FixedLength(length) => *length > 0,
        PreTokenizer::Clip { markers } => markers.iter().all(is_named),
        _ => true,
    };
    let has_scores = match model {
        Model::Bpe(bpe) => {
            limits.check_token(bpe.prefix.len().max(bpe.suffix.len())).map(|()| true)?
        }
        Model::Unigram(unigram) => {
            vocab.model_tokens().all(|(id, _)| (id as usize) < unigram.scores.len())
        }
        _ => true,
    };
    let rows = &definition.row_options;
    let mut roles = definition.roles.into_iter().chain([model.unknown(vocab)]).flatten();
    let mut lists = definition.unskipped.iter().chain(definition.stop_ids.iter().flatten());
    if !(has_scores
        && definition.added.iter().all(is_named)
        && pre_tokenizers.iter().all(is_sound)
        && rows.pad_to_multiple_of != Some(0)
        && roles.all(|id| vocab.name(id).is_some())
        && lists.all(|&id| id < vocab.size()))
    {
        return Err(super::damaged());
    }
    Ok(())
}
