//! Tells whether a `tokenizer.json` is what transformers' `convert_slow_tokenizer.py` makes of a
//! `.model` file. The converter's versions treat whitespace differently, and any of them counts.

use super::families::{Family, Series};
use crate::base::regex::Pattern;
use crate::definition::Definition;
use crate::definition::added::AddedToken;
use crate::definition::edition::Edition;
use crate::definition::model::{Bpe, Merges, Model};
use crate::definition::sentencepiece::{PieceKind, SPACE, SentencePiece};
use crate::definition::stages::{
    Behavior, Decoder, Form, Metaspace, Normalizer, PreTokenizer, PrependScheme,
};

/// ALBERT's converter takes this off the score of a piece such as "▁9,".
const COMMA_PENALTY: f64 = 100.0;

/// `fast` is the JSON alone, and `slow` the `.model` file with its family's rules.
pub fn makes(fast: &Definition, slow: &Definition, family: &Family) -> bool {
    let Model::SentencePiece(model) = &slow.model else { return false };
    // The converter saves version 1.0, and a class with languages makes its own template.
    fast.edition == Edition::Zero
        && (family.series == Series::Mbart || fast.template.has_slots_of(&slow.template))
        && has_same_tokens(fast, slow, model)
        && has_same_scores(fast, slow, model)
        && has_same_normalizers(fast, slow, model, family)
        && has_same_splitting(fast, slow, model)
        && matches!(fast.decoders[..], [Decoder::Metaspace(_)])
}

fn has_same_tokens(fast: &Definition, slow: &Definition, model: &SentencePiece) -> bool {
    let mut is_added = vec![false; slow.vocab.size() as usize];
    slow.added.iter().for_each(|token| is_added[token.id as usize] = true);
    // The converter also makes added tokens of the control pieces and the user's.
    let is_expected = |token: &AddedToken| {
        let kind = model.file.pieces.id(&token.content).map(|it| model.file.kinds[it as usize]);
        is_added[token.id as usize] || kind != Some(PieceKind::Normal)
    };
    fast.vocab.iter().all(|(id, name)| slow.vocab.name(id) == Some(name))
        && slow.vocab.model_tokens().all(|(id, _)| fast.vocab.name(id).is_some())
        && fast.added.iter().all(is_expected)
}

fn has_same_scores(fast: &Definition, slow: &Definition, model: &SentencePiece) -> bool {
    let file = &model.file;
    // A family's first tokens take the place of some pieces.
    let mut pieces = file.pieces.iter().filter(|&(piece, name)| {
        file.kinds[piece as usize] == PieceKind::Normal
            && slow.vocab.name(model.id_of(piece, &slow.vocab)) == Some(name)
    });
    match &fast.model {
        Model::Unigram(unigram) if !file.is_bpe => pieces.all(|(piece, name)| {
            let score = unigram.scores.get(model.id_of(piece, &slow.vocab) as usize);
            let loss = f64::from(file.scores[piece as usize]) - score.unwrap_or(&f64::NAN);
            let is_penalized = model.splits_commas && name.ends_with(',');
            loss.abs() < 1e-4 || is_penalized && (loss - COMMA_PENALTY).abs() < 1e-4
        }),
        // The merges are all the ways to make each piece, the best piece first.
        Model::Bpe(Bpe { merges: Merges::Listed(merges), .. }) if file.is_bpe => {
            let score = |id| Some(file.scores[file.pieces.id(fast.vocab.name(id)?)? as usize]);
            let mut is_made = vec![false; fast.vocab.size() as usize];
            merges.iter().for_each(|merge| is_made[merge.result as usize] = true);
            merges.is_sorted_by(|a, b| score(a.result) >= score(b.result))
                && pieces.all(|(piece, name)| {
                    is_made[model.id_of(piece, &slow.vocab) as usize] || name.chars().count() == 1
                })
        }
        _ => false,
    }
}

fn has_same_normalizers(
    fast: &Definition,
    slow: &Definition,
    model: &SentencePiece,
    family: &Family,
) -> bool {
    let mut expected = Vec::new();
    if let [PreTokenizer::Normalize(Normalizer::Albert(albert)), ..] = slow.pre_tokenizers[..] {
        expected.extend(["``", "''"].map(|quotes| Normalizer::replace(quotes, "\"")));
        if !albert.keep_accents {
            expected.extend([Normalizer::Form(Form::Nfkd), Normalizer::StripAccents]);
        }
    }
    expected.extend(slow.normalizers.iter().filter(|it| **it == Normalizer::Lowercase).cloned());
    let charsmap = &model.file.normalizer.charsmap;
    expected.extend((!charsmap.is_empty()).then(|| Normalizer::Precompiled(charsmap.clone())));
    let is_for_spaces = |stage: &Normalizer| match stage {
        Normalizer::Strip { left, right: true } => *left == family.converter_strips_left,
        Normalizer::Replace { pattern: Pattern::Regex(regex, _), content } => {
            regex == " {2,}" && [" ", "▁"].contains(&content.as_str())
        }
        _ => false,
    };
    fast.normalizers.iter().filter(|stage| !is_for_spaces(stage)).eq(&expected)
}

fn has_same_splitting(fast: &Definition, slow: &Definition, model: &SentencePiece) -> bool {
    use PreTokenizer::{Punctuation, PythonPunctuation, WhitespaceSplit};
    let [earlier @ .., PreTokenizer::Metaspace(last)] = &fast.pre_tokenizers[..] else {
        return false;
    };
    let Metaspace { replacement: SPACE, split: true, prepend } = *last else { return false };
    let is_legacy = model.anchor.is_none();
    let has_prefix = is_legacy || slow.normalizers.contains(&Normalizer::Insert(SPACE));
    let prepends_alike = match prepend {
        PrependScheme::Always => has_prefix,
        PrependScheme::First => has_prefix && !is_legacy,
        PrependScheme::Never => !has_prefix,
    };
    prepends_alike
        && match slow.pre_tokenizers[..] {
            [.., PythonPunctuation] => matches!(earlier, [Punctuation(Behavior::Isolated)]),
            _ => matches!(earlier, [] | [WhitespaceSplit]),
        }
}
