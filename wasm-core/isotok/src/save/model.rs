//! Writes the model of a `tokenizer.json`.

use serde_json::{Value, json};

use crate::base::error::Result;
use crate::base::limits::Work;
use crate::base::sort::{sort, sort_by};
use crate::definition::Definition;
use crate::definition::model::{Merges, Model};
use crate::definition::sentencepiece::PieceKind;
use crate::definition::vocab::Vocab;

/// With `holds_added`, its vocabulary has the added tokens too.
pub fn write(
    Definition { model, vocab, .. }: &Definition,
    holds_added: bool,
    work: &mut Work,
) -> Result<String> {
    let name = |id: u32| vocab.name(id).unwrap_or_default();
    let tokens = vocab.iter().filter(|&(id, name)| {
        vocab.is_in_model(id) || holds_added && vocab.model_id(name).is_none()
    });
    let map = || ids_by_name(tokens.clone());
    let scored = |score: &dyn Fn(usize) -> f64| {
        let piece = |(id, name)| json!([name, score(id as usize)]).to_string();
        list(tokens.clone().map(piece), ['[', ']'])
    };
    let (settings, tokens, merges) = match model {
        Model::Bpe(bpe) => {
            let merges = match bpe.merges.list() {
                Some(merges) => merges.iter().map(|it| [it.left, it.right]).collect(),
                None => halves(vocab.model_tokens(), vocab, work)?,
            };
            let settings = json!({
                "type": "BPE",
                "unk_token": bpe.unknown.map(name),
                "continuing_subword_prefix": bpe.prefix,
                "end_of_word_suffix": bpe.suffix,
                "fuse_unk": bpe.fuse_unknown,
                "byte_fallback": bpe.byte_fallback,
                "ignore_merges": bpe.ignore_merges || matches!(bpe.merges, Merges::ByTokenId),
            });
            (settings, map(), Some(merges))
        }
        Model::WordPiece(model) => {
            let settings = json!({
                "type": "WordPiece",
                "unk_token": name(model.unknown),
                "continuing_subword_prefix": model.prefix,
                "max_input_chars_per_word": model.most_characters,
            });
            (settings, map(), None)
        }
        &Model::WordLevel(unknown) => {
            (json!({ "type": "WordLevel", "unk_token": name(unknown) }), map(), None)
        }
        Model::Unigram(model) => (
            unigram(model.unknown, model.byte_fallback),
            scored(&|id| model.scores[id].max(f32::MIN.into())),
            None,
        ),
        Model::SentencePiece(model) if !model.file.is_bpe => {
            let file = &model.file;
            (
                unigram(file.unknown, !file.bytes.is_empty()),
                scored(&|id| file.scores[id].into()),
                None,
            )
        }
        Model::SentencePiece(model) => {
            let file = &model.file;
            let mut pieces: Vec<_> = file.pieces.iter().collect();
            pieces.retain(|piece| file.kinds[piece.0 as usize] == PieceKind::Normal);
            sort_by(&mut pieces, |a, b| {
                file.scores[b.0 as usize].total_cmp(&file.scores[a.0 as usize])
            });
            let settings = json!({
                "type": "BPE",
                "unk_token": file.unknown.map(name),
                "fuse_unk": true,
                "byte_fallback": !file.bytes.is_empty(),
            });
            (settings, map(), Some(halves(pieces, vocab, work)?))
        }
    };
    let mut json = settings.to_string();
    json.pop();
    json.extend([",\"vocab\":", &tokens]);
    if let Some(merges) = merges {
        let pairs = merges.into_iter().map(|pair: [u32; 2]| json!(pair.map(name)).to_string());
        json.extend([",\"merges\":", &list(pairs, ['[', ']'])]);
    }
    Ok(json + "}")
}

/// `vocab.json` and `merges.txt`, for a BPE that lists its merges.
pub fn slow_files(Definition { model, vocab, .. }: &Definition) -> Vec<(&'static str, String)> {
    let Model::Bpe(bpe) = model else { return Vec::new() };
    let Some(merges) = bpe.merges.list() else { return Vec::new() };
    let mut lines = String::from("#version: 0.2\n");
    for merge in merges {
        let [left, right] = [merge.left, merge.right].map(|id| vocab.name(id).unwrap_or_default());
        lines.extend([left, " ", right, "\n"]);
    }
    vec![("vocab.json", ids_by_name(vocab.model_tokens())), ("merges.txt", lines)]
}

fn ids_by_name<'a>(tokens: impl Iterator<Item = (u32, &'a str)>) -> String {
    list(tokens.map(|(id, name)| format!("{}:{id}", json!(name))), ['{', '}'])
}

fn unigram(unknown: Option<u32>, byte_fallback: bool) -> Value {
    json!({ "type": "Unigram", "unk_id": unknown, "byte_fallback": byte_fallback })
}

fn list(items: impl Iterator<Item = String>, [open, close]: [char; 2]) -> String {
    let mut text = String::from(open);
    for (index, item) in items.enumerate() {
        text.extend([if index == 0 { "\n" } else { ",\n" }, &item]);
    }
    text.push(close);
    text
}

/// The merges of a model that ranks its tokens: each way to make each of them out of two others.
fn halves<'a>(
    ranked: impl IntoIterator<Item = (u32, &'a str)>,
    vocab: &Vocab,
    work: &mut Work,
) -> Result<Vec<[u32; 2]>> {
    let mut merges = Vec::new();
    for (_, name) in ranked {
        work.spend(name.len() * name.len() / 8)?;
        let first = merges.len();
        let splits = name.char_indices().skip(1).map(|(at, _)| name.split_at(at));
        merges.extend(
            splits
                .filter_map(|(left, right)| Some([vocab.model_id(left)?, vocab.model_id(right)?])),
        );
        sort(&mut merges[first..]);
    }
    Ok(merges)
}
