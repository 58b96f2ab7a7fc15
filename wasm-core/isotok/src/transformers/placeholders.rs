//! Many vocabularies reserve ids under names such as `[UNUSED_TOKEN_146]`, and a model that is tuned
//! from one names them anew in its configuration. That id counts, since the model has a row for it.

use std::sync::Arc;

use crate::base::error::Result;
use crate::base::sort::sort;
use crate::definition::Definition;
use crate::definition::added::AddedToken;
use crate::definition::model::{Bpe, Merges, Model};
use crate::definition::sentencepiece::{PieceIds, PieceKind};
use crate::definition::stages::Decoder;
use crate::definition::template::Slot;
use crate::definition::vocab::Vocab;

/// Gives each placeholder the name of the `listed` token that has its id. They are sorted by id.
pub fn rename(definition: &mut Definition, listed: &[AddedToken]) -> Result<()> {
    let renamed = renamed_tokens(definition, listed);
    if renamed.is_empty() {
        return Ok(());
    }
    let with_id = |id| renamed.binary_search_by_key(&id, |it| it.id).ok().map(|at| renamed[at]);
    let old = definition.vocab.clone();
    rename_pieces(definition, &renamed)?;
    let mut vocab = with_names(&old, |id| with_id(id).map(|token| &*token.content))?;
    vocab.has_renamed = true;
    // The tokens after the model's are numbered again, since some were copies of the renamed ones.
    let mut next_id = old.iter().find(|it| !old.is_in_model(it.0)).map_or(0, |it| it.0);
    for (id, name) in old.iter().filter(|it| !old.is_in_model(it.0)) {
        let name = with_id(id).map_or(name, |token| &token.content);
        if vocab.id(name).is_none() {
            vocab.add(name, next_id)?;
            next_id += 1;
        }
    }
    let new_id = |id: u32| {
        let name = with_id(id).map(|token| &*token.content).or(old.name(id));
        name.and_then(|name| vocab.id(name)).unwrap_or(id)
    };
    let Definition { added, template, row_options, .. } = definition;
    for token in added {
        *token = AddedToken { id: new_id(token.id), ..with_id(token.id).unwrap_or(token).clone() };
    }
    for slot in template.single.iter_mut().chain(&mut template.pair) {
        if let Slot::Id(id) = &mut slot.0 {
            *id = new_id(*id);
        }
    }
    row_options.pad_id = row_options.pad_id.map(new_id);
    definition.vocab = vocab.into();
    Ok(())
}

fn renamed_tokens<'a>(definition: &Definition, listed: &'a [AddedToken]) -> Vec<&'a AddedToken> {
    let vocab = &definition.vocab;
    let is_new_name = |token: &&AddedToken| match vocab.id(&token.content) {
        // `tokenizers` appends an added token that the model lacks, whatever id the file gives it.
        Some(id) => !vocab.is_in_model(id) && vocab.is_in_model(token.id),
        None => !token.content.is_empty(),
    };
    let has_taken_id = |token: &&AddedToken| vocab.name(token.id).is_some();
    let mut renamed = Vec::from_iter(listed.iter().filter(has_taken_id).filter(is_new_name));
    if !renamed.is_empty() {
        let mut names = Vec::from_iter(listed.iter().map(|token| Some(&*token.content)));
        sort(&mut names);
        let is_placeholder = placeholders(definition);
        renamed.retain(|token| {
            is_placeholder[token.id as usize] && names.binary_search(&vocab.name(token.id)).is_err()
        });
    }
    renamed
}

/// By id, whether no ordinary text needs the token.
fn placeholders(Definition { vocab, model, added, .. }: &Definition) -> Vec<bool> {
    let mut is_placeholder = vec![false; vocab.size() as usize];
    for (id, name) in vocab.iter() {
        is_placeholder[id as usize] = match model {
            Model::SentencePiece(model) => model.file.pieces.id(name).is_some_and(|piece| {
                use PieceKind::{Control, Unused, UserDefined};
                matches!(model.file.kinds[piece as usize], Control | UserDefined | Unused)
            }),
            _ if name.starts_with("<0x") || name.len() < 3 => false,
            _ => [['<', '>'], ['[', ']']]
                .iter()
                .any(|it| name.starts_with(it[0]) && name.ends_with(it[1])),
        };
    }
    match model {
        Model::SentencePiece(_) => return is_placeholder,
        Model::Bpe(Bpe { merges: Merges::Listed(merges), .. }) => {
            merges.iter().for_each(|merge| is_placeholder[merge.result as usize] = false);
        }
        Model::Bpe(_) => is_placeholder.fill(false),
        _ => {}
    }
    let is_appended = |token: &&AddedToken| token.special || !vocab.is_in_model(token.id);
    added.iter().filter(is_appended).for_each(|token| is_placeholder[token.id as usize] = true);
    is_placeholder
}

/// SentencePiece finds a user's piece in any text, so the old name would give the marker's id.
fn rename_pieces(definition: &mut Definition, renamed: &[&AddedToken]) -> Result<()> {
    let Definition { model: Model::SentencePiece(model), decoders, vocab, .. } = definition else {
        return Ok(());
    };
    if model.ids == PieceIds::ByName {
        return Ok(());
    }
    let file = Arc::make_mut(&mut model.file);
    let mut names = vec![None; file.kinds.len()];
    for token in renamed {
        if let Some(piece) = vocab.name(token.id).and_then(|name| file.pieces.id(name)) {
            names[piece as usize] = Some(&*token.content);
        }
    }
    file.pieces = with_names(&file.pieces, |piece| names[piece as usize])?.into();
    if let [Decoder::SentencePiece(decoder)] = &mut decoders[..] {
        decoder.file = model.file.clone();
    }
    Ok(())
}

/// The model's tokens, of which some have a new name.
fn with_names<'a>(old: &'a Vocab, new_name: impl Fn(u32) -> Option<&'a str>) -> Result<Vocab> {
    let mut vocab = old.emptied(0);
    old.model_tokens().try_for_each(|(id, name)| vocab.insert(new_name(id).unwrap_or(name), id))?;
    Ok(vocab)
}
